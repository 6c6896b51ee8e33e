"""Set-up, sign-in, sign-out and password links."""

from contextlib import suppress

from flask import Blueprint, flash, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from inspector.accounts import credentials, passwords, sessions, setup, two_step
from inspector.accounts.city_settings import change_city, confirm_address
from inspector.accounts.locks import lock_unchanged
from inspector.accounts.users import Person, actor_for, has_users
from inspector.companies import invitations
from inspector.core.errors import Invalid
from inspector.core.languages import ENGLISH, speaking, tr
from inspector.duties import paths
from inspector.models.parsing import validate
from inspector.models.tables import User
from inspector.rulebooks.town import choose_town_rulebook, town_options
from inspector.web import access
from inspector.web.access import before_enrolment, public
from inspector.web.accounts.forms import CodeForm, ForgotForm, PasswordForm, SetupForm, SignInForm
from inspector.web.context import can_mail, installation, now, read, runtime, write
from inspector.web.device_cookie import this_device
from inspector.web.forms.base import choices, form_page, refusals_on, saving
from inspector.web.forms.server_address import address_in_use, confirmed_address
from inspector.web.maps import OPENSTREETMAP

blueprint = Blueprint("auth", __name__)


def destination(otherwise: str = "home.home") -> str:
    """Return the `next` parameter if it is a local path, or else the URL of `otherwise`."""
    wanted = request.args.get("next", "")
    local = wanted.startswith("/") and wanted[1:2] not in ("/", "\\") and wanted.isprintable()
    return wanted if local else url_for(otherwise)


@blueprint.route("/sign-in", methods=["GET", "POST"])
@public
def sign_in() -> ResponseReturnValue:
    form = SignInForm()
    if form.is_valid_post():
        with refusals_on(form):
            given = (form.data["email"], form.data["password"], this_device())
            user = passwords.check_password(runtime().database, *given, now())
            if user is None:
                raise Invalid.field("", tr("That email and password do not match an account."))
            return _after_password(user)
    if "user" in g and request.method == "GET":
        return redirect(destination())
    return form_page("accounts/sign_in.html", form, set_up=has_users(read()))


def _after_password(user: User) -> ResponseReturnValue:
    with write() as db:
        if user.totp_key is None:
            access.sign_in(db, user)
            return redirect(destination())
        session["halfway"] = sessions.await_code(db, user, now())
    return redirect(url_for(".code", next=request.args.get("next")))


@blueprint.route("/sign-in/code", methods=["GET", "POST"])
@public
def code() -> ResponseReturnValue:
    halfway = credentials.find(read(), "halfway", session.get("halfway", ""), now())
    if halfway is None:
        if session.pop("halfway", None):
            flash(tr("That took too long. Give your password again."), "warn")
        return redirect(url_for(".sign_in", next=request.args.get("next")))
    form, user = CodeForm(), read().get_one(User, halfway.user_id)
    if form.is_valid_post():
        with refusals_on(form):
            two_step.check_code(runtime(), user, form.data["code"], this_device(), now())
            with write() as db:
                lock_unchanged(db, user)
                if not credentials.use_up(db, "halfway", user.id, session["halfway"]):
                    raise Invalid.field("", tr("This sign-in has ended. Give your password again."))
                access.sign_in(db, user, "Signed in with two steps")
            return redirect(destination())
    return form_page("accounts/code.html", form, user=user)


@blueprint.post("/sign-out")
@before_enrolment
def sign_out() -> ResponseReturnValue:
    with write() as db:
        access.sign_out(db)
    return redirect(url_for(".sign_in"))


@blueprint.route("/forgot", methods=["GET", "POST"])
@public
def forgot() -> ResponseReturnValue:
    form = ForgotForm()
    if can_mail() and form.is_valid_post():
        with saving(form) as db:
            passwords.request_reset(db, form.data["email"], this_device(), now())
            flash(
                tr("If that address has an account, a link is on its way. It works for two hours.")
            )
            return redirect(url_for(".sign_in"))
    return form_page("accounts/forgot.html", form)


@blueprint.route(paths.PASSWORD, methods=["GET", "POST"])
@public
def choose_password(secret: str) -> ResponseReturnValue:
    holder = passwords.link_holder(read(), secret, now())
    joining = invitations.company_of_link(read(), passwords.find_link(read(), secret, now()))
    form = PasswordForm(holder)
    if form.is_valid_post():
        with refusals_on(form):
            about = (holder.name, holder.email, installation().name)
            password_hash = passwords.hash_password(form.data["password"], *about)
            two_step.check_code(runtime(), holder, form.typed_code, this_device(), now())
            with write() as db:
                user = passwords.locked_link_holder(db, secret, now())
                passwords.set_password(db, user, password_hash, this_device(), now())
                if joining:
                    with suppress(Invalid):  # A withdrawn invitation must not cost the password.
                        invitations.accept(db, joining, user.id, now())
                access.sign_in(db, user, "Signed in from a password link")
            flash(tr("Your password is set."))
            return redirect(url_for("home.home"))
    return form_page("accounts/set_password.html", form, holder=holder, joining=joining)


@blueprint.route(paths.SETUP, methods=["GET", "POST"])
@public
def first_run(secret: str) -> ResponseReturnValue:
    setup.check_setup_link(read(), secret, now())
    form = SetupForm(address=address_in_use())
    if runtime().settings.base_url or not (form.is_from_a_page or form.address.data):
        del form.address
    if runtime().settings.tiles_url:  # Whoever runs the server has chosen already.
        del form.background
    if not (form.is_from_a_page or form.rules.data):
        form.rules.data = installation().town_rulebook
    form.rules.choices = choices(town_options(read(), now()))
    if form.is_valid_post():
        given = {name: form.data[name] for name in ("name", "email", "role", "designee")}
        with refusals_on(form):
            admin, city = validate(Person, {**given, "admin": True}), form.data["organization"]
            address = confirmed_address(form) if "address" in form else None
            about = (admin.name, admin.email, city)
            password_hash = passwords.hash_password(form.data["password"], *about)
            with speaking(ENGLISH), write() as db:
                user = setup.set_up(db, secret, city, admin, password_hash, now())
                choose_town_rulebook(db, actor_for(db, user), form.rules.data, now())
                if address:
                    confirm_address(db, actor_for(db, user), address, now())
                if form.data.get("background"):
                    tiles = {"tiles_url": OPENSTREETMAP}
                    change_city(db, actor_for(db, user), tiles, "the map's background", now())
                access.sign_in(db, user)
            flash(tr("Set-up is done, and you are signed in."))
            return redirect(
                url_for("city_settings.overview" if admin.role == "city" else "home.home")
            )
    return form_page("accounts/setup.html", form)
