"""Who is asking, and whether they may. Every route is closed unless it is marked public."""

from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import quote

from flask import (
    Blueprint,
    Flask,
    Request,
    Response,
    abort,
    after_this_request,
    current_app,
    g,
    redirect,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user
from flask_wtf.csrf import CSRFProtect, generate_csrf
from sqlmodel import Session

from inspector.accounts import credentials
from inspector.accounts.users import actor_for
from inspector.errors import Forbidden, NotFound
from inspector.logbook.photos import PHOTO_LIMIT
from inspector.logbook.sites import find_site
from inspector.models.tables import User
from inspector.permits.cases import Case
from inspector.tabular.rows import TABLE_LIMIT
from inspector.web.context import in_api, now, read, write

View = TypeVar("View", bound=Callable[..., Any])
FORM_OVERHEAD = 2**16
csrf = CSRFProtect()


class SignedIn(UserMixin):
    """The cookie holds a session's secret, not a user's id, so that it can be revoked."""

    def __init__(self, secret: str) -> None:
        self.id = secret


def public(view: View) -> View:
    view.public = True  # type: ignore[attr-defined]
    return view


def for_staff(blueprint: Blueprint) -> Blueprint:
    """Runs after the guard, so that another's site is still "not found"."""

    @blueprint.before_request
    def keep_others_out() -> None:
        if not g.actor.staff:
            raise Forbidden("Only city staff can open this page.")

    return blueprint


def takes_a_file(view: View) -> View:
    """Raises the size limit before the guard reads the form for its CSRF token."""
    view.size_limit = PHOTO_LIMIT + FORM_OVERHEAD  # type: ignore[attr-defined]
    return view


def takes_a_table(view: View) -> View:
    view.size_limit = TABLE_LIMIT + FORM_OVERHEAD  # type: ignore[attr-defined]
    return view


def install(app: Flask) -> None:
    logins = LoginManager(app, add_context_processor=False)
    # Sessions are not tied to an address: a phone moves between Wi-Fi and cellular.
    app.config["SESSION_PROTECTION"] = None
    logins.user_loader(_from_cookie)
    logins.request_loader(_from_token)
    csrf.init_app(app)
    app.before_request(_guard)


def _bearer() -> str | None:
    given = request.authorization
    return (given.token or "") if in_api() and given and given.type == "bearer" else None


def _from_cookie(secret: str) -> SignedIn | None:
    return _admit("session", secret) if _bearer() is None else None


def _from_token(_request: Request) -> SignedIn | None:
    token = _bearer()
    if not token:
        return None
    # A logger's token opens one route, and the guard holds it to one site.
    logs_rain = request.endpoint == "api.add_readings"
    return _admit("token", token) or (_admit("logger", token) if logs_rain else None)


def _admit(purpose: credentials.Purpose, secret: str) -> SignedIn | None:
    credential = credentials.find(read(), purpose, secret, now())
    user = read().get(User, credential.user_id) if credential else None
    if not (credential and user and user.active):
        return None
    if credentials.use_is_news(credential, now()):
        with write() as db:
            credentials.note_use(db, credential, now())
    g.user, g.actor, g.credential = user, actor_for(read(), user), credential
    return SignedIn(secret)


def _guard() -> ResponseReturnValue | None:
    if request.endpoint in ("static", "phone.script", "health.healthz"):
        return None
    signed_in = isinstance(current_user, SignedIn)
    if request.endpoint is None:
        return None
    view = current_app.view_functions[request.endpoint]
    if not (signed_in or getattr(view, "public", False)):
        return _turn_away()
    request.max_content_length = getattr(view, "size_limit", None)
    if _bearer() is None:
        csrf.protect()
    if request.path.startswith("/admin/") and not g.actor.admin:
        raise Forbidden("Only an admin can open this page.")
    _find_what_is_named(request.view_args or {})
    return None


def _find_what_is_named(named: dict[str, Any]) -> None:
    if "site_id" in named:
        g.site = find_site(read(), g.actor, named["site_id"])
        if g.credential.site_id not in (None, g.site.id):
            raise NotFound("This token is for another site.")
    if "application_id" in named:
        g.case = Case.find(read(), g.actor, named["application_id"])


def _turn_away() -> ResponseReturnValue:
    if in_api():
        abort(401, "Sign in, or send an API token as `Authorization: Bearer …`.")
    wanted = request.full_path.rstrip("?") if request.method == "GET" else "/"
    return redirect(url_for("entrance.sign_in", next=None if wanted == "/" else wanted))


def sign_in(db: Session, user: User) -> None:
    label = request.user_agent.string.replace("\0", "")[:300]
    secret = credentials.issue(db, "session", user.id, now(), credentials.SESSION_LIFE, label)
    session.clear()
    session.permanent = True
    login_user(SignedIn(secret))
    # Made now, so that no later reply rewrites the cookie and races another tab's.
    generate_csrf()
    _tell_the_phone(user.email)


def sign_out(db: Session) -> None:
    credentials.revoke(db, g.user.id, g.credential.id)
    logout_user()
    session.clear()
    _tell_the_phone("")


def _tell_the_phone(owner: str) -> None:
    """A cookie that scripts can read, and that opens nothing: it says whose phone this now is.

    The next page may be a kept one that cannot reach the server to ask.
    """
    config = current_app.config

    @after_this_request
    def set_cookie(response: Response) -> Response:
        response.set_cookie(
            f"{config['SESSION_COOKIE_NAME']}_owner",
            quote(owner, safe=""),
            max_age=config["PERMANENT_SESSION_LIFETIME"] if owner else 0,
            secure=config["SESSION_COOKIE_SECURE"],
            samesite="Lax",
        )
        return response
