"""Getting in and out: set-up, sign-in, and passwords from links."""

from flask import Blueprint, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from inspector.accounts import passwords, setup
from inspector.accounts.users import Person, has_users
from inspector.errors import Invalid
from inspector.models.parsing import validate
from inspector.web import guard
from inspector.web.context import letterhead, now, read, runtime, write
from inspector.web.desk.base import form_page, refusals_on, saving
from inspector.web.desk.people import ForgotForm, PasswordForm, SetupForm, SignInForm
from inspector.web.guard import public

blueprint = Blueprint("entrance", __name__)


def destination() -> str:
    """Where they were going, provided that it is on this site."""
    wanted = request.args.get("next", "")
    local = wanted.startswith("/") and wanted[1:2] not in ("/", "\\") and wanted.isprintable()
    return wanted if local else url_for("home.home")


@blueprint.route("/sign-in", methods=["GET", "POST"])
@public
def sign_in() -> ResponseReturnValue:
    form = SignInForm()
    if form.is_valid_post():
        with refusals_on(form):
            given = (form.data["email"], form.data["password"], request.remote_addr or "")
            user = passwords.check_password(runtime().database, *given, now())
            if user is None:
                raise Invalid.field("", "That email and password do not match an account.")
            with write() as db:
                guard.sign_in(db, user)
            return redirect(destination())
    if "user" in g and request.method == "GET":
        return redirect(destination())
    return form_page("entrance/sign_in.html", form, set_up=has_users(read()))


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    with write() as db:
        guard.sign_out(db)
    return redirect(url_for(".sign_in"))


@blueprint.route("/forgot", methods=["GET", "POST"])
@public
def forgot() -> ResponseReturnValue:
    form, head = ForgotForm(), letterhead()
    if form.is_valid_post():
        with saving(form) as db:
            passwords.request_reset(db, head, form.data["email"], request.remote_addr or "", now())
            flash("If that address has an account, a link is on its way. It works for two hours.")
            return redirect(url_for(".sign_in"))
    return form_page("entrance/forgot.html", form)


@blueprint.route("/password/<secret>", methods=["GET", "POST"])
@public
def choose_password(secret: str) -> ResponseReturnValue:
    form, holder = PasswordForm(), passwords.link_holder(read(), secret, now())
    if form.is_valid_post():
        password_hash = passwords.hash_password(form.data["password"])
        with saving(form) as db:
            user = passwords.link_holder(db, secret, now())
            passwords.set_password(db, user, password_hash)
            guard.sign_in(db, user)
            flash("Your password is set.")
            return redirect(url_for("home.home"))
    return form_page("entrance/password.html", form, holder=holder)


@blueprint.route("/setup/<secret>", methods=["GET", "POST"])
@public
def first_run(secret: str) -> ResponseReturnValue:
    setup.check_setup_link(read(), secret, now())
    form = SetupForm()
    if form.is_valid_post():
        password_hash = passwords.hash_password(form.data["password"])
        given = {name: form.data[name] for name in ("name", "email", "role", "designee")}
        with saving(form) as db:
            admin = validate(Person, {**given, "admin": True})
            user = setup.set_up(db, secret, form.data["organization"], admin, password_hash, now())
            guard.sign_in(db, user)
            flash("Set-up is done. Add a site, or invite people under Admin.")
            return redirect(url_for("home.home"))
    return form_page("entrance/setup.html", form)
