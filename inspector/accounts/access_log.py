"""The append-only log of sign-ins and of changes to accounts and permissions."""

import logging
import os
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlmodel import Session, col, func, or_, select
from sqlmodel.sql.expression import SelectOfScalar

from inspector.accounts.locks import advisory_lock
from inspector.models.tables import AccessEvent, User

Change = Literal["sign_in", "account", "crew", "token", "two_step", "setting"]
Failure = Literal["wrong_password", "wrong_code", "throttled"]
FAILURES: dict[Failure, str] = {
    "wrong_password": "Wrong password",
    "wrong_code": "Wrong two-step code",
    "throttled": "Turned away after too many tries",
}
# Daily limits on stored failures of each kind. Unknown email addresses count as one person.
MOST_FOR_A_PERSON, MOST_IN_ALL = 20, 500
SIGN_INS_SHOWN = 5
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Visitor:
    """Who is making the request. `email` is None if they are not signed in."""

    email: str | None
    address: str | None


# `web.access` sets this for each request, so that no caller can omit who made a change.
visitor: ContextVar[Visitor | None] = ContextVar("visitor", default=None)


def _operator() -> Visitor:
    account = os.environ.get("USER") or os.environ.get("USERNAME") or ""
    name = account[:100] if account and account.isprintable() else "an operator"
    return Visitor(f"{name} at the command line", None)


def record(db: Session, kind: Change, user: User | None, summary: str, now: datetime) -> None:
    """Log a change to `user` in the caller's transaction.

    A visitor who is not signed in has used `user`'s password or link, so `user` is the author.
    """
    by, person = visitor.get() or _operator(), user.email if user else None
    event = AccessEvent(
        at=now,
        kind=kind,
        person=person,
        author=by.email or person,
        address=by.address,
        summary=summary,
    )
    db.add(event)
    _log(event, user)


def record_failure(db: Session, kind: Failure, user: User | None, now: datetime) -> None:
    """Log a failed sign-in, without the typed address, which may be a misplaced password."""
    by, summary = visitor.get() or _operator(), FAILURES[kind]
    if kind == "wrong_password" and not (user and user.active):
        summary = "The account is turned off" if user else "No such account"
    event = AccessEvent(
        at=now,
        kind=kind,
        person=user.email if user else None,
        author=by.email,
        address=by.address,
        summary=summary,
    )
    _log(event, user)
    quota = _remaining_quota(db, event)
    if quota == 1:
        event.summary += ". More like it within a day are in the server's log alone"
    if quota > 0:
        db.add(event)


def _remaining_quota(db: Session, event: AccessEvent) -> int:
    """Return how many more such failures may be stored today.

    Anyone can cause a failure and rows are never deleted, so their number must be capped.
    """
    advisory_lock(db, "failures")
    recent = (AccessEvent.kind == event.kind, AccessEvent.at > event.at - timedelta(days=1))
    theirs = func.count().filter(col(AccessEvent.person) == event.person)
    in_all, own = db.exec(select(func.count(), theirs).where(*recent)).one()
    return min(MOST_IN_ALL - in_all, MOST_FOR_A_PERSON - own)


def _log(event: AccessEvent, user: User | None) -> None:
    """Write an event to the server log, which holds account ids but no names or emails."""
    fields = {"kind": event.kind, "account": user.id if user else None, "address": event.address}
    log.info("access", extra={"fields": fields})


def latest(kinds: tuple[str, ...] = (), search: str = "") -> SelectOfScalar[AccessEvent]:
    """Select events, newest first. `search` matches part of an email or IP address."""
    query = select(AccessEvent).order_by(col(AccessEvent.id).desc())
    if kinds:
        query = query.where(col(AccessEvent.kind).in_(kinds))
    if wanted := search.strip().lower():
        columns = (AccessEvent.person, AccessEvent.author, AccessEvent.address)
        query = query.where(or_(*(col(c).contains(wanted, autoescape=True) for c in columns)))
    return query


def sign_ins_of(db: Session, user: User) -> list[AccessEvent]:
    """Return a user's latest sign-ins and failures, limited separately so both always show."""
    queries = (latest(("sign_in",)), latest(tuple(FAILURES)))
    theirs = (
        query.where(AccessEvent.person == user.email).limit(SIGN_INS_SHOWN) for query in queries
    )
    return sorted((event for query in theirs for event in db.exec(query)), key=lambda e: -e.id)
