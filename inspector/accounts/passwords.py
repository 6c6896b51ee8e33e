"""Signing in, and setting a password from a link."""

from datetime import datetime
from functools import cache

from sqlmodel import Session
from werkzeug.security import check_password_hash, generate_password_hash

from inspector.accounts import credentials, throttle
from inspector.accounts.users import find_user
from inspector.errors import Invalid, NotFound
from inspector.mail import outbox
from inspector.mail.letter import Item, Letter
from inspector.models.database import Database
from inspector.models.tables import Attempt, User
from inspector.runtime import Letterhead

SHORTEST, LONGEST = 10, 200


def hash_password(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise Invalid.field("password", f"Use {SHORTEST} to {LONGEST} characters.")
    return generate_password_hash(password)


@cache
def _nobodys_hash() -> str:
    return generate_password_hash("nobody")


def check_password(
    database: Database, email: str, password: str, address: str, now: datetime
) -> User | None:
    """An unknown address takes as long as a known one, and is throttled the same."""
    email = email.strip().lower()
    with database.write() as db:
        from_address = throttle.SIGN_IN_BY_ADDRESS.count(db, address, now)
        throttle.SIGN_IN_BY_EMAIL.count(db, email, now)
        user = find_user(db, email)
    stored = user.password_hash if user and user.active else None
    if not (check_password_hash(stored or _nobodys_hash(), password) and stored):
        return None
    with database.write() as db:
        throttle.SIGN_IN_BY_EMAIL.clear(db, email)
        db.delete(db.get_one(Attempt, from_address.id))
    return user


def set_password(db: Session, user: User, password_hash: str) -> None:
    """Ends every session and link: whoever knew the old password is out."""
    user.password_hash = password_hash
    credentials.revoke_all(db, user.id, "session", "password")
    throttle.SIGN_IN_BY_EMAIL.clear(db, user.email)


def link_holder(db: Session, secret: str, now: datetime) -> User:
    link = credentials.find(db, "password", secret, now)
    if link is None:
        raise NotFound("This link has been used or has expired. Ask for a new one at sign-in.")
    return db.get_one(User, link.user_id)


def password_path(secret: str) -> str:
    return f"/password/{secret}"


def request_reset(db: Session, head: Letterhead, email: str, address: str, now: datetime) -> None:
    """Says nothing of whether the address has an account."""
    throttle.RESET_BY_ADDRESS.count(db, address, now)
    throttle.RESET_BY_EMAIL.count(db, email.strip().lower(), now)
    user = find_user(db, email)
    if user and user.active:
        secret = credentials.issue(db, "password", user.id, now, credentials.RESET_LIFE)
        item = Item(
            "Choose a new password",
            ["The link works once, for two hours."],
            button="Choose a password",
            path=password_path(secret),
        )
        reason = "Someone asked for this at sign-in. If it was not you, nothing has changed."
        letter = Letter("Reset your Erosion Inspector password", [item], reason, secret=True)
        outbox.post(db, head, outbox.fresh_key("reset"), user.email, letter, now)
