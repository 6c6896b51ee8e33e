"""Beginning sessions, and ending them."""

from datetime import datetime

from sqlmodel import Session, col, delete

from inspector.accounts import access_log, credentials
from inspector.accounts.locks import lock_unchanged, lock_user
from inspector.models.tables import Credential, User

# In the order to try them: Edge says that it is Chrome, which says that it is Safari.
BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari"}
DEVICES = ("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")


def device(agent: str) -> str:
    browser = next((name for mark, name in BROWSERS.items() if mark in agent), "A browser")
    return next((f"{browser} on {name}" for name in DEVICES if name in agent), browser)


def begin(db: Session, checked: User, agent: str, how: str, now: datetime) -> str:
    """Returns the session's secret. `checked` is the person as they were when they proved it."""
    user, label = lock_unchanged(db, checked), agent.replace("\0", "")[:300]
    access_log.record(db, "sign_in", user, f"{how} ({device(label)})", now)
    return credentials.issue(db, "session", user.id, now, credentials.SESSION_LIFE, label)


def await_code(db: Session, checked: User, now: datetime) -> str:
    """Returns a secret that says only that the password was right."""
    user = lock_unchanged(db, checked)
    return credentials.issue(db, "halfway", user.id, now, credentials.HALFWAY_LIFE)


def _all_but(db: Session, kept: Credential, user: User | None) -> None:
    others = delete(Credential).where(
        col(Credential.purpose).in_(["session", "halfway"]), col(Credential.id) != kept.id
    )
    db.exec(others.where(col(Credential.user_id) == user.id) if user else others)


def end_others(db: Session, kept: Credential, now: datetime) -> None:
    user = lock_user(db, kept.user_id)
    _all_but(db, kept, user)
    access_log.record(db, "token", user, "Other sessions ended", now)


def end_everyones(db: Session, kept: Credential, now: datetime) -> None:
    _all_but(db, kept, None)
    access_log.record(db, "token", None, "Everyone's sessions ended", now)


def end_all_of(db: Session, user_id: int, now: datetime) -> None:
    """With their tokens and links. Their password and second factor still let them in."""
    user = lock_user(db, user_id)
    credentials.revoke_all(db, user.id, *credentials.WAYS_IN)
    access_log.record(db, "token", user, "All sessions and tokens ended", now)
