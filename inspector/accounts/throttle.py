"""Limits on tries, kept in a table so that they hold across processes."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import Session, col, delete, func, select

from inspector.errors import Throttled
from inspector.models.tables import Attempt

WINDOW = timedelta(minutes=15)


@dataclass(frozen=True)
class Limit:
    name: str
    tries: int

    def _key(self, who: str) -> str:
        # Hashed, because people type passwords into the email box.
        return f"{self.name}:{hashlib.sha256(who.encode(errors='replace')).hexdigest()}"

    def count(self, db: Session, who: str, now: datetime) -> Attempt:
        """Counts a try before it is made, so that parallel tries cannot outrun the limit."""
        db.exec(delete(Attempt).where(col(Attempt.at) <= now - WINDOW))
        key = self._key(who)
        if db.exec(select(func.count()).where(Attempt.key == key)).one() >= self.tries:
            raise Throttled("Too many tries. Wait 15 minutes, then try again.")
        attempt = Attempt(key=key, at=now)
        db.add(attempt)
        return attempt

    def clear(self, db: Session, who: str) -> None:
        db.exec(delete(Attempt).where(col(Attempt.key) == self._key(who)))


SIGN_IN_BY_EMAIL = Limit("sign-in", 10)
SIGN_IN_BY_ADDRESS = Limit("sign-in-address", 100)
RESET_BY_EMAIL = Limit("reset", 3)
RESET_BY_ADDRESS = Limit("reset-address", 30)
INVITATIONS = Limit("invite", 100)
