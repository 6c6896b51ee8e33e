"""Authentication and authorization. Every route needs a sign-in unless it is marked public."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from flask import (
    Blueprint,
    Flask,
    Request,
    Response,
    abort,
    after_this_request,
    current_app,
    g,
    jsonify,
    redirect,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user
from flask_wtf.csrf import CSRFProtect, generate_csrf
from sqlmodel import Session

from inspector.accounts import access_log, credentials, newcomers, sessions, two_step
from inspector.accounts.users import actor_for
from inspector.core import quotas
from inspector.core.errors import FieldError, Forbidden
from inspector.core.languages import tr
from inspector.duties.load import CLOCK_SKEW
from inspector.logbook.photos.originals import PHOTO_LIMIT
from inspector.models.tables import User
from inspector.permits.cases import Case
from inspector.tabular.rows import TABLE_LIMIT
from inspector.web.context import in_api, installation, now, permitted_site, read, write
from inspector.web.device_cookie import remember_device, this_device
from inspector.web.errors import PROBLEM, problem_body
from inspector.web.languages import JUST_CHOSEN, browser_language, remember_in_browser, use_language

View = TypeVar("View", bound=Callable[..., Any])
FORM_OVERHEAD = 2**16
# How long a sign-in counts as fresh. A form that was opened in time may be sent a while later.
FRESH_TO_OPEN, FRESH_TO_SEND = timedelta(minutes=15), timedelta(minutes=30)
# In the session: the browser signed in over HTTPS, which a server behind a proxy cannot see.
OVER_HTTPS = "https"
# Open to a newcomer who has used up their quota.
ALWAYS_OPEN = (
    *("auth.sign_out", "account.confirm", "account.change_password"),
    *("account.revoke", "account.end_other_sessions", "two_step.enrol"),
)
csrf = CSRFProtect()


class SignedIn(UserMixin):
    """A Flask-Login user whose id is the session's secret, so that the session can be revoked."""

    def __init__(self, secret: str) -> None:
        self.id = secret


def public(view: View) -> View:
    view.public = True  # type: ignore[attr-defined]
    return view


def sensitive(view: View) -> View:
    """Require a recent sign-in, so that an unlocked phone or a copied cookie is not enough."""
    view.sensitive = True  # type: ignore[attr-defined]
    return view


def before_enrolment(view: View) -> View:
    """Allow a user who must set up a second factor and has not yet done so."""
    view.before_enrolment = True  # type: ignore[attr-defined]
    return view


def for_staff(blueprint: Blueprint) -> Blueprint:
    """Restrict a blueprint to staff. The guard runs first, so another's site is still a 404."""

    @blueprint.before_request
    def require_staff() -> None:
        if not g.actor.staff:
            raise Forbidden(tr("Only city staff can open this page."))

    return blueprint


def accepts(size: int) -> Callable[[View], View]:
    """Raise a view's size limit before the guard reads the form for its CSRF token."""

    def limited(view: View) -> View:
        view.size_limit = size + FORM_OVERHEAD  # type: ignore[attr-defined]
        return view

    return limited


def accepts_file(view: View) -> View:
    return accepts(PHOTO_LIMIT)(view)


def accepts_table(view: View) -> View:
    return accepts(TABLE_LIMIT)(view)


def install(app: Flask) -> None:
    logins = LoginManager(app, add_context_processor=False)
    # Sessions are not tied to an address: a phone moves between Wi-Fi and cellular.
    app.config["SESSION_PROTECTION"] = None
    logins.user_loader(_from_cookie)
    logins.request_loader(_from_token)
    csrf.init_app(app)
    app.before_request(_guard)
    app.teardown_request(_clear_visitor)


def _clear_visitor(_error: BaseException | None) -> None:
    access_log.visitor.set(None)
    quotas.current.set(None)


def _bearer() -> str | None:
    given = request.authorization
    return (given.token or "") if in_api() and given and given.type == "bearer" else None


def _from_cookie(secret: str) -> SignedIn | None:
    return _authenticate("session", secret) if _bearer() is None else None


def _from_token(_request: Request) -> SignedIn | None:
    token = _bearer()
    if not token:
        return None
    # A rain logger's token works on this one route, and the guard limits it to one site.
    logs_rain = request.endpoint == "api.add_readings"
    return _authenticate("token", token) or (_authenticate("logger", token) if logs_rain else None)


def _authenticate(purpose: credentials.Purpose, secret: str) -> SignedIn | None:
    found = credentials.find_with_holder(read(), purpose, secret, now())
    if found is None:
        return None
    credential, user, g.installation = found
    if credentials.should_record_use(credential, now()):
        with write() as db:
            credentials.note_use(db, credential, now())
            if purpose == "session":
                _note_language(db, user)
    if purpose == "session" and this_device().id_for(user) is None:  # It signed in under 0.1.0.
        remember_device(user, secret)
    # A logger only adds rain, which must not go unrecorded while its owner enrols.
    g.must_enrol = two_step.is_owed(installation(), user) and purpose != "logger"
    g.user, g.actor, g.credential = user, actor_for(read(), user), credential
    return SignedIn(secret)


def _note_language(db: Session, user: User) -> None:
    """Keep the browser's language, for the mail of someone who has not chosen one."""
    if user.browser_language != browser_language():
        db.get_one(User, user.id).browser_language = browser_language()


def _guard() -> ResponseReturnValue | None:
    if request.endpoint in ("static", "phone.script", "health.healthz"):
        return None
    signed_in = isinstance(current_user, SignedIn)
    # A program's token speaks for the program, not for its owner.
    use_language(g.user if signed_in and _bearer() is None else None)
    if request.endpoint is None:
        return None
    view = current_app.view_functions[request.endpoint]
    is_public = getattr(view, "public", False)
    if not (signed_in or is_public):
        return _require_sign_in()
    if not is_public and g.must_enrol and not getattr(view, "before_enrolment", False):
        return _require_enrolment()
    access_log.visitor.set(
        access_log.Visitor(None if is_public else g.user.email, request.remote_addr)
    )
    request.max_content_length = getattr(view, "size_limit", None)
    if _bearer() is None:
        csrf.protect()
    if request.path.startswith("/admin/") and not g.actor.admin:
        raise Forbidden(tr("Only an admin can open this page."))
    _load_site_and_case(request.view_args or {})
    if not is_public and g.user.quota_id and request.method not in ("GET", "HEAD", "OPTIONS"):
        _apply_quota()
    stale = getattr(view, "sensitive", False) and not _is_fresh()
    return _require_fresh_sign_in() if stale else None


def _apply_quota() -> None:
    """Count all that a newcomer sends, so that no form or upload has to remember to."""
    with write() as db:
        newcomers.lift_if_on_a_known_site(db, user := db.get_one(User, g.user.id), now())
        size, limit = request.content_length or 0, request.max_content_length or 0
        # They can always secure their account. What is too large is refused unread.
        if request.endpoint not in ALWAYS_OPEN and size <= limit:
            is_upload = hasattr(current_app.view_functions[request.endpoint or ""], "size_limit")
            quotas.spend(db, user.quota_id, "files" if is_upload else "forms", size)
    quotas.current.set(user.quota_id)


def _load_site_and_case(view_args: dict[str, Any]) -> None:
    if "site_id" in view_args:
        g.site = permitted_site(read(), view_args["site_id"])
    if "application_id" in view_args:
        g.case = Case.find(read(), g.actor, view_args["application_id"])


def _require_sign_in() -> ResponseReturnValue:
    if in_api():
        abort(401, "Sign in, or send an API token as `Authorization: Bearer …`.")
    return redirect(url_for("auth.sign_in", next=_next_path()))


def _next_path() -> str | None:
    wanted = request.full_path.rstrip("?") if request.method == "GET" else "/"
    return None if wanted == "/" else wanted


def _require_enrolment() -> ResponseReturnValue:
    if not in_api():
        return redirect(url_for("two_step.enrol", next=_next_path()))
    # 401, because a phone retries after it. A 403 would mark its queued work as refused.
    detail = tr("Set up two-step sign-in first, under Account.")
    response = jsonify(problem_body(401, detail, [FieldError("two_step", detail)]))
    return response, 401, {"Content-Type": PROBLEM, "WWW-Authenticate": "Bearer"}


def _is_fresh() -> bool:
    """Return whether the session began recently. Demo users have no password to ask for."""
    limit = FRESH_TO_SEND if request.method == "POST" else FRESH_TO_OPEN
    return bool(
        -CLOCK_SKEW <= now() - g.credential.created <= limit or current_app.config.get("DEMO")
    )


def _require_fresh_sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return redirect(url_for("account.confirm", next=_next_path()))
    try:
        back = urlsplit(request.referrer or "").path
    except ValueError:
        back = ""
    return redirect(url_for("account.confirm", next=back or None, unsent=1))


def sign_in(db: Session, user: User, how: str = "Signed in") -> None:
    """Begin a session for a user, replacing any that the browser had."""
    secret = sessions.begin(db, user, request.user_agent.string, how, now())
    # The same person's other tabs hold forms with this token.
    same = "user" in g and g.user.id == user.id and "csrf_token" in session
    kept = {"csrf_token": session["csrf_token"]} if same else {}
    chosen = session.get(JUST_CHOSEN)
    _end_session(db)
    session.update(kept)
    session.permanent = True
    if (request.origin or "").startswith("https://"):
        session[OVER_HTTPS] = True
    login_user(SignedIn(secret))
    # Made now, so that no later reply rewrites the cookie and races another tab's.
    generate_csrf()
    _set_owner_cookie(user.email)
    remember_device(user, secret)
    _note_language(db, user)
    stored = db.get_one(User, user.id)
    stored.language = chosen or stored.language
    if stored.language and stored.role != "city":
        remember_in_browser(stored.language)
    use_language(stored)


def sign_out(db: Session) -> None:
    _end_session(db)
    logout_user()
    _set_owner_cookie("")


def _end_session(db: Session) -> None:
    if isinstance(current_user, SignedIn):
        credentials.use_up(db, "session", g.user.id, current_user.id)
    session.clear()


def _set_owner_cookie(owner: str) -> None:
    """Name the signed-in user in a cookie that scripts can read and that grants no access.

    The next page may come from the phone's cache, and be unable to ask the server.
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
