"""Starting and ending sessions."""

from datetime import datetime

from sqlmodel import Session, col, delete

from inspector.accounts import access_log, credentials
from inspector.accounts.locks import lock_unchanged, lock_user
from inspector.core.languages import ENGLISH, speaking, tr
from inspector.models.tables import Credential, User

# Order matters: Edge's user agent also names Chrome, and Chrome's names Safari.
BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari"}
DEVICES = ("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")


def device(agent: str) -> str:
    browser = next((name for mark, name in BROWSERS.items() if mark in agent), tr("A browser"))
    system = next((name for name in DEVICES if name in agent), None)
    return tr("{browser} on {system}", browser=browser, system=system) if system else browser


@speaking(ENGLISH)
def begin(db: Session, checked: User, agent: str, how: str, now: datetime) -> str:
    """Start a session and return its secret. `checked` is the user as read at authentication."""
    user, label = lock_unchanged(db, checked), agent.replace("\0", "")[:300]
    access_log.record(db, "sign_in", user, f"{how} ({device(label)})", now)
    return credentials.issue(db, "session", user.id, now, credentials.SESSION_LIFE, label)


def await_code(db: Session, checked: User, now: datetime) -> str:
    """Return a short-lived secret that proves the password step of a two-step sign-in."""
    user = lock_unchanged(db, checked)
    return credentials.issue(db, "halfway", user.id, now, credentials.HALFWAY_LIFE)


def _end_all_except(db: Session, kept: Credential | None, user: User | None) -> None:
    others = delete(Credential).where(col(Credential.purpose).in_(["session", "halfway"]))
    others = others.where(col(Credential.id) != kept.id) if kept else others
    db.exec(others.where(col(Credential.user_id) == user.id) if user else others)


def end_others(db: Session, kept: Credential, now: datetime) -> None:
    user = lock_user(db, kept.user_id)
    _end_all_except(db, kept, user)
    access_log.record(db, "token", user, "Other sessions ended", now)


def end_everyones(db: Session, kept: Credential | None, now: datetime) -> None:
    _end_all_except(db, kept, None)
    access_log.record(db, "token", None, "Everyone's sessions ended", now)


def end_all_of(db: Session, user_id: int, now: datetime) -> None:
    """Revoke a user's sessions, tokens and links. Their password and second factor still work."""
    user = lock_user(db, user_id)
    credentials.revoke_all(db, user.id, *credentials.WAYS_IN)
    access_log.record(db, "token", user, "All sessions and tokens ended", now)
