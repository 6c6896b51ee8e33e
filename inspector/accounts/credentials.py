"""Sessions, API tokens, calendar addresses and one-time links. Only their hashes are stored."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlmodel import Session, col, delete, or_, select, update
from sqlmodel.sql.expression import SelectOfScalar

from inspector.models.tables import Credential

Purpose = Literal[
    "session",
    "token",
    "password",
    "setup",
    "calendar",
    "logger",
    "share",
    "registration",
    "acceptance",
]

SESSION_LIFE = timedelta(days=60)  # Counted from the last use.
INVITATION_LIFE = timedelta(days=14)
RESET_LIFE = timedelta(hours=2)
SETUP_LIFE = timedelta(days=7)
USE_NOTED_EVERY = timedelta(hours=1)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(
    db: Session,
    purpose: Purpose,
    user_id: int | None,
    now: datetime,
    life: timedelta | None = None,
    label: str = "",
    site_id: str | None = None,
    secret: str | None = None,
) -> str:
    """Returns the secret, which is never seen again."""
    db.exec(delete(Credential).where(col(Credential.expires) < now))
    secret = secret or secrets.token_hex(24)
    expires = now + life if life else None
    fields: dict[str, Any] = {
        "purpose": purpose,
        "user_id": user_id,
        "site_id": site_id,
        "label": label,
        "expires": expires,
    }
    db.add(Credential(digest=_digest(secret), created=now, **fields))
    return secret


def find(db: Session, purpose: Purpose, secret: str, now: datetime) -> Credential | None:
    query = _live(purpose, now).where(Credential.digest == _digest(secret))
    return db.exec(query).first()


def held_by(db: Session, purpose: Purpose, user_id: int, now: datetime) -> Sequence[Credential]:
    query = _live(purpose, now).where(Credential.user_id == user_id)
    return db.exec(query.order_by(col(Credential.id).desc())).all()


def of_site(db: Session, purpose: Purpose, site_id: str, now: datetime) -> Sequence[Credential]:
    query = _live(purpose, now).where(Credential.site_id == site_id)
    return db.exec(query.order_by(col(Credential.id).desc())).all()


def revoke_for_site(db: Session, purpose: Purpose, site_id: str, credential_id: int) -> bool:
    its = (col(Credential.site_id) == site_id, col(Credential.purpose) == purpose)
    return bool(
        db.exec(delete(Credential).where(*its, col(Credential.id) == credential_id)).rowcount
    )


def _live(purpose: Purpose, now: datetime) -> SelectOfScalar[Credential]:
    unexpired = or_(col(Credential.expires).is_(None), col(Credential.expires) > now)
    return select(Credential).where(Credential.purpose == purpose, unexpired)


def use_is_news(credential: Credential, now: datetime) -> bool:
    """Use is noted once an hour, so that reading a page is seldom a write."""
    return credential.last_used is None or now - credential.last_used > USE_NOTED_EVERY


def note_use(db: Session, credential: Credential, now: datetime) -> None:
    expires = now + SESSION_LIFE if credential.purpose == "session" else credential.expires
    used = update(Credential).where(col(Credential.id) == credential.id)
    db.exec(used.values(last_used=now, expires=expires))


def revoke(db: Session, user_id: int | None, credential_id: int) -> bool:
    mine = (col(Credential.user_id) == user_id, col(Credential.id) == credential_id)
    return bool(db.exec(delete(Credential).where(*mine)).rowcount)


def revoke_all(db: Session, user_id: int | None, *purposes: Purpose) -> None:
    mine = (col(Credential.user_id) == user_id, col(Credential.purpose).in_(purposes))
    db.exec(delete(Credential).where(*mine))
