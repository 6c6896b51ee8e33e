"""Signing in, and setting a password from a link."""

from datetime import datetime
from functools import cache, partial

from sqlmodel import Session, col
from werkzeug.security import check_password_hash, generate_password_hash

from inspector.accounts import access_log, alerts, credentials, throttle
from inspector.accounts.devices import Device
from inspector.accounts.locks import lock_user
from inspector.accounts.password_strength import refuse_if_guessable
from inspector.accounts.users import find_user
from inspector.core.errors import Invalid, NotFound
from inspector.core.languages import tr, tr_later
from inspector.duties import paths
from inspector.duties.assignments import site_ids_of
from inspector.duties.refresh import mark_for_refresh
from inspector.models.database import Database
from inspector.models.tables import Credential, Site, User
from inspector.notify import outbox
from inspector.notify.message import MailMessage, MailSection

SHORTEST, LONGEST = 10, 200
# Three passes over 32 MB, rather than one over 128 MB: eight threads may hash at once.
HASHING = "scrypt:32768:8:3"


def hash_password(password: str, *about: str) -> str:
    """Check a password's length and strength, and hash it.

    `about` are names it must not rely on.
    """
    if not SHORTEST <= len(password) <= LONGEST:
        raise Invalid.field(
            "password", tr("Use {least} to {most} characters.", least=SHORTEST, most=LONGEST)
        )
    refuse_if_guessable(password, about)
    return generate_password_hash(password, HASHING)


@cache
def _dummy_hash() -> str:
    return generate_password_hash("nobody", HASHING)


def check_password(
    database: Database, email: str, password: str, device: Device, now: datetime
) -> User | None:
    """Return the user if the password is right, or else None.

    An unknown email takes as long as a known one and is throttled alike, so neither is revealed.
    """
    email = email.strip().lower()
    with database.read() as db:
        user = find_user(db, email)
    known = device.id_for(user)
    with throttle.counting(database, user, now) as db:
        from_address = None if known else throttle.SIGN_IN_BY_ADDRESS.count(db, device.address, now)
        throttle.SIGN_IN_BY_EMAIL.count_from(db, email, known, now)
    stored = user.password_hash if user and user.active else None
    matches = check_password_hash(stored or _dummy_hash(), password) and stored
    with database.write() as db:
        if not matches:
            access_log.record_failure(db, "wrong_password", user, now)
            return None
        throttle.SIGN_IN_BY_EMAIL.clear_from(db, email, known)
        if from_address:
            throttle.discard_attempt(db, from_address)
    return user


def set_password(
    db: Session, user: User, password_hash: str, device: Device, now: datetime
) -> None:
    """Set a password, and end the user's sessions and password links."""
    if user.password_hash:
        alerts.send_alert(db, user, tr_later("Your Erosion Inspector password was changed"), now)
    summary = "Password changed" if user.password_hash else "First password chosen"
    access_log.record(db, "account", user, summary, now)
    if not user.password_hash:  # The city is then asked whether their paper logs should move.
        theirs = col(Site.id).in_(site_ids_of(user.id, now))
        mark_for_refresh(db, now, theirs, col(Site.on_paper).is_(True))
    user.password_hash = password_hash
    credentials.revoke_all(db, user.id, "session", "halfway", "password")
    for device_id in {None, device.id_for(user)}:
        throttle.SIGN_IN_BY_EMAIL.clear_from(db, user.email, device_id)


def find_link(db: Session, secret: str, now: datetime) -> Credential:
    link = credentials.find(db, "password", secret, now)
    if link is None:
        raise NotFound(tr("This link has been used or has expired. Ask for a new one at sign-in."))
    return link


def link_holder(db: Session, secret: str, now: datetime) -> User:
    return db.get_one(User, find_link(db, secret, now).user_id)


def locked_link_holder(db: Session, secret: str, now: datetime) -> User:
    """Lock the link's user, then recheck the link, which a concurrent request may have used."""
    lock_user(db, link_holder(db, secret, now).id)
    return link_holder(db, secret, now)


def password_path(secret: str) -> str:
    return paths.fill(paths.PASSWORD, secret=secret)


def request_reset(db: Session, email: str, device: Device, now: datetime) -> None:
    """Mail a reset link, without revealing whether the email has an account."""
    user = find_user(db, email)
    if not (known := device.id_for(user)):
        throttle.RESET_BY_ADDRESS.count(db, device.address, now)
    throttle.RESET_BY_EMAIL.count_from(db, email.strip().lower(), known, now)
    if user and user.active:
        secret = credentials.issue(db, "password", user.id, now, credentials.RESET_LIFE)
        outbox.enqueue(db, outbox.fresh_key("reset"), user.email, partial(_reset_mail, secret), now)


def _reset_mail(secret: str) -> MailMessage:
    section = MailSection(
        tr("Choose a new password"),
        [tr("The link works once, for two hours.")],
        button=tr("Choose a password"),
        path=password_path(secret),
    )
    reason = tr("Someone asked for this at sign-in. If it was not you, nothing has changed.")
    return MailMessage(tr("Reset your Erosion Inspector password"), [section], reason, secret=True)
