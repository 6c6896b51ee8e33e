"""One's own name, password, mail, sessions and API tokens."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from inspector.accounts import credentials, passwords
from inspector.duties.people import CITY_TOPICS, CREW_TOPICS
from inspector.errors import Invalid, NotFound
from inspector.models.tables import User
from inspector.web import guard
from inspector.web.context import now, read, runtime, write
from inspector.web.desk.base import choices, form_page, refusals_on, saving
from inspector.web.desk.people import ChangePasswordForm, MailForm, NameForm, TokenForm

blueprint = Blueprint("account", __name__, url_prefix="/account")
# In the order to try them: Edge says that it is Chrome, which says that it is Safari.
BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari"}
DEVICES = ("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")


@blueprint.app_template_filter()
def device(agent: str) -> str:
    browser = next((name for mark, name in BROWSERS.items() if mark in agent), "A browser")
    return next((f"{browser} on {name}" for name in DEVICES if name in agent), browser)


@blueprint.route("", methods=["GET", "POST"])
def overview() -> ResponseReturnValue:
    form = NameForm(name=g.user.name)
    if form.is_valid_post():
        with saving(form) as db:
            db.get_one(User, g.user.id).name = form.data["name"]
            flash("Your name is changed.")
            return redirect(url_for(".overview"))
    sessions = credentials.held_by(read(), "session", g.user.id, now())
    tokens = credentials.held_by(read(), "token", g.user.id, now())
    feeds = credentials.held_by(read(), "calendar", g.user.id, now())
    return form_page("account/overview.html", form, sessions=sessions, tokens=tokens, feeds=feeds)


@blueprint.route("/mail", methods=["GET", "POST"])
def mail() -> ResponseReturnValue:
    topics = CITY_TOPICS if g.actor.staff else CREW_TOPICS
    form = MailForm(topics=[topic for topic in topics if topic not in g.user.muted])
    form.topics.choices = choices(topics)
    if form.is_valid_post():
        with saving(form) as db:
            db.get_one(User, g.user.id).muted = sorted(set(topics) - set(form.topics.data or ()))
            flash("Your choice of mail is saved.")
            return redirect(url_for(".overview"))
    return form_page("account/mail.html", form)


@blueprint.route("/password", methods=["GET", "POST"])
def change_password() -> ResponseReturnValue:
    form = ChangePasswordForm()
    if form.is_valid_post():
        with refusals_on(form):
            given = (g.user.email, form.data["current"], request.remote_addr or "")
            if passwords.check_password(runtime().database, *given, now()) is None:
                raise Invalid.field("current", "That is not your current password.")
            password_hash = passwords.hash_password(form.data["password"])
            with write() as db:
                passwords.set_password(db, db.get_one(User, g.user.id), password_hash)
                guard.sign_in(db, g.user)
            flash("Your password is changed, and your other devices are signed out.")
            return redirect(url_for(".overview"))
    return form_page("account/password.html", form)


@blueprint.route("/tokens", methods=["GET", "POST"])
def new_token() -> ResponseReturnValue:
    form = TokenForm()
    if form.is_valid_post():
        with write() as db:
            token = credentials.issue(db, "token", g.user.id, now(), label=form.data["label"])
        return render_template("account/token.html", token=token)
    return form_page("account/token.html", form, token=None)


@blueprint.post("/credentials/<int(max=2147483647):credential_id>/revoke")
def revoke(credential_id: int) -> ResponseReturnValue:
    with write() as db:
        if not credentials.revoke(db, g.user.id, credential_id):
            raise NotFound("That session or token is not yours, or has ended already.")
    flash("Revoked.")
    return redirect(url_for(".overview"))
