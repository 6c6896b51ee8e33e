"""Self-registration pages for applicants."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from inspector.accounts import passwords, registration
from inspector.core.languages import tr
from inspector.duties import paths
from inspector.models.values import clean_email
from inspector.web import access
from inspector.web.access import public
from inspector.web.accounts.forms import ConfirmForm, ForgotForm
from inspector.web.context import can_mail, installation, now, read, write
from inspector.web.device_cookie import this_device
from inspector.web.forms.base import form_page, refusals_on, saving

blueprint = Blueprint("registration", __name__, url_prefix=paths.REGISTER)


@blueprint.route("", methods=["GET", "POST"])
@public
def start() -> ResponseReturnValue:
    registration.check_open(read())
    form = ForgotForm()
    if can_mail() and form.is_valid_post():
        email = clean_email(form.data["email"])
        with saving(form) as db:
            registration.register(db, email, this_device(), now())
            return render_template("accounts/link_sent.html", email=email)
    return form_page("accounts/register.html", form, email=None)


@blueprint.route(paths.CONFIRM, methods=["GET", "POST"])
@public
def confirm(secret: str) -> ResponseReturnValue:
    form, email = ConfirmForm(), registration.address_of(read(), secret, now())
    if form.is_valid_post():
        with refusals_on(form):
            name, city = form.data["name"], installation().name
            password_hash = passwords.hash_password(form.data["password"], name, email, city)
            with write() as db:
                access.sign_in(db, registration.confirm(db, secret, name, password_hash, now()))
            flash(tr("Your account is ready."))
            return redirect(url_for("applications.new"))
    return form_page("accounts/register.html", form, email=email)
