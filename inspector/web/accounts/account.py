"""The user's own account: name, password, sessions and API tokens."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from inspector.accounts import access_log, credentials, passwords, sessions, two_step, users
from inspector.accounts.locks import lock_unchanged, lock_user
from inspector.core.errors import Invalid, NotFound
from inspector.core.languages import tr
from inspector.web import access
from inspector.web.access import before_enrolment, sensitive
from inspector.web.accounts import forms
from inspector.web.accounts.auth import destination
from inspector.web.context import installation, now, read, runtime, write
from inspector.web.device_cookie import this_device
from inspector.web.forms.base import form_page, refusals_on, saving
from inspector.web.forms.repeats import TOKEN_ALREADY_MADE, claim_form

blueprint = Blueprint("account", __name__, url_prefix="/account")
blueprint.add_app_template_filter(sessions.device)


@blueprint.route("", methods=["GET", "POST"])
def overview() -> ResponseReturnValue:
    form = forms.NameForm(name=g.user.name)
    form.watch({"name": g.user.name})
    if form.is_valid_post():
        with saving(form) as db:
            form.check_unchanged({"name": lock_user(db, g.user.id).name})
            users.rename(db, g.user.id, form.data["name"], now())
            flash(tr("Your name is changed."))
            return redirect(url_for(".overview"))
    return form_page(
        "accounts/overview.html",
        form,
        sessions=credentials.held_by(read(), "session", g.user.id, now()),
        tokens=credentials.held_by(read(), "token", g.user.id, now()),
        feeds=credentials.held_by(read(), "calendar", g.user.id, now()),
        sign_ins=access_log.sign_ins_of(read(), g.user),
    )


def _check_password(form: forms.ProofForm) -> None:
    given = (g.user.email, form.data["current"], this_device())
    if passwords.check_password(runtime().database, *given, now()) is None:
        raise Invalid.field("current", tr("That is not your current password."))


@blueprint.route("/confirm", methods=["GET", "POST"])
@before_enrolment
def confirm() -> ResponseReturnValue:
    form = forms.AgainForm(g.user)
    if form.is_valid_post():
        with refusals_on(form):
            _check_password(form)
            two_step.check_code(runtime(), g.user, form.typed_code, this_device(), now())
            with write() as db:
                access.sign_in(db, g.user, "Signed in again for a sensitive change")
            if "unsent" in request.args:
                flash(tr("Nothing has been changed yet. Now make the change again."), "warn")
            return redirect(destination(".overview"))
    return form_page("accounts/confirm.html", form)


@blueprint.route("/password", methods=["GET", "POST"])
def change_password() -> ResponseReturnValue:
    form = forms.ChangePasswordForm(g.user)
    if form.is_valid_post():
        with refusals_on(form):
            _check_password(form)
            about = (g.user.name, g.user.email, installation().name)
            password_hash = passwords.hash_password(form.data["password"], *about)
            two_step.check_code(runtime(), g.user, form.typed_code, this_device(), now())
            with write() as db:
                user = lock_unchanged(db, g.user)
                passwords.set_password(db, user, password_hash, this_device(), now())
                access.sign_in(db, user, "Signed in with a new password")
            flash(tr("Your password is changed, and your other devices are signed out."))
            return redirect(url_for(".overview"))
    return form_page("accounts/change_password.html", form)


@blueprint.route("/tokens", methods=["GET", "POST"])
@sensitive
def new_token() -> ResponseReturnValue:
    form = forms.TokenForm()
    if form.is_valid_post():
        with saving(form) as db:
            claim_form(db, url_for(".overview"), TOKEN_ALREADY_MADE)
            user = lock_unchanged(db, g.user)
            token = credentials.issue(db, "token", user.id, now(), label=form.data["label"])
            return render_template("accounts/token.html", token=token)
    return form_page("accounts/token.html", form, token=None)


@blueprint.post("/credentials/<int(max=2147483647):credential_id>/revoke")
@sensitive
def revoke(credential_id: int) -> ResponseReturnValue:
    with write() as db:
        claim_form(db, url_for(".overview"))
        if not credentials.revoke(db, g.user.id, credential_id):
            raise NotFound(tr("That session or token is not yours, or has ended already."))
    flash(tr("Revoked."))
    return redirect(url_for(".overview"))


@blueprint.post("/sessions/end")
@sensitive
def end_other_sessions() -> ResponseReturnValue:
    with write() as db:
        sessions.end_others(db, g.credential, now())
    flash(tr("Your other devices are signed out. Any unsent work stays on them."))
    return redirect(url_for(".overview"))
