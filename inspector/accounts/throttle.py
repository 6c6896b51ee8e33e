"""Rate limits, stored in the database so that they hold across processes."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlmodel import Session, col, delete, func, select

from inspector.accounts import access_log
from inspector.accounts.locks import advisory_lock, delete_unlocked
from inspector.core.errors import Throttled
from inspector.core.languages import tr, tr_later
from inspector.duties.load import CLOCK_SKEW
from inspector.models.database import Database
from inspector.models.tables import Attempt, User

# All of an account's devices together have this many times the tries of one. Whoever once had the
# password may have collected any number of device cookies.
DEVICES_AT_ONCE = 5


@dataclass(frozen=True)
class Limit:
    name: str
    tries: int
    window: timedelta = timedelta(minutes=15)
    advice: str = tr_later("Wait 15 minutes, then try again.")

    def _key(self, who: str) -> str:
        # Hashed, because people type passwords into the email box.
        return f"{self.name}:{hashlib.sha256(who.encode(errors='replace')).hexdigest()}"

    def count(self, db: Session, who: str, now: datetime) -> Attempt:
        """Count an attempt or raise Throttled. Call it first, so parallel attempts all count."""
        key, at = self._key(who), col(Attempt.at)
        lapsed = (at <= now - self.window) | (at > now + CLOCK_SKEW)
        advisory_lock(db, key)
        if db.exec(select(func.count()).where(Attempt.key == key, ~lapsed)).one() >= self.tries:
            raise Throttled(tr("Too many tries. {advice}", advice=tr(self.advice)))
        delete_unlocked(db, Attempt, lapsed, col(Attempt.key).startswith(f"{self.name}:"))
        attempt = Attempt(key=key, at=now)
        db.add(attempt)
        return attempt

    def clear(self, db: Session, who: str) -> None:
        delete_unlocked(db, Attempt, col(Attempt.key) == self._key(who))

    def _allowances(self, who: str, device_id: str | None) -> list[tuple["Limit", str]]:
        if device_id is None:
            return [(self, who)]
        together = replace(self, name=f"{self.name}-devices", tries=self.tries * DEVICES_AT_ONCE)
        return [(replace(self, name=f"{self.name}-device"), f"{who}:{device_id}"), (together, who)]

    def count_from(self, db: Session, who: str, device_id: str | None, now: datetime) -> None:
        """Count a try against a known device's own allowance, or else the one that all share."""
        for limit, key in self._allowances(who, device_id):
            limit.count(db, key, now)

    def clear_from(self, db: Session, who: str, device_id: str | None) -> None:
        for limit, key in self._allowances(who, device_id):
            limit.clear(db, key)


def discard_attempt(db: Session, attempt: Attempt) -> None:
    db.exec(delete(Attempt).where(col(Attempt.id) == attempt.id))


@contextmanager
def counting(database: Database, user: User | None, now: datetime) -> Iterator[Session]:
    """Open a transaction for counting a sign-in attempt, and log the attempt if it is throttled."""
    try:
        with database.write() as db:
            yield db
    except Throttled:
        with database.write() as db:
            access_log.record_failure(db, "throttled", user, now)
        raise


SIGN_IN_BY_EMAIL = Limit("sign-in", 10)
SIGN_IN_BY_ADDRESS = Limit("sign-in-address", 100)
CODES = Limit("code", 5)
# At five guesses every 15 minutes, a six-digit code could be guessed within months.
CODES_IN_A_DAY = Limit(
    "code-day", 20, timedelta(days=1), tr_later("Use a recovery code, or wait a day.")
)
RESET_BY_EMAIL = Limit("reset", 3)
RESET_BY_ADDRESS = Limit("reset-address", 30)
INVITATIONS = Limit("invite", 100)
