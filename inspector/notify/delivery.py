"""Delivers the outbox at least once. A message is marked sent only after the server accepts it."""

import threading
from contextlib import closing
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import Session, and_, col, or_, select, update

from inspector.core.runtime import Runtime, mail_sender, utc_now
from inspector.models.tables import Message
from inspector.notify.channels.smtp import Rejected, ServerDown, SmtpClient

LEASE = timedelta(minutes=5)
LONGEST_WAIT_MINUTES = 30
ERASED = {"text": "", "html": ""}


def unclaimed(now: datetime) -> ColumnElement[bool]:
    lease = col(Message.leased_until)
    return and_(col(Message.state) == "waiting", or_(lease.is_(None), lease < now))


def deliver(
    runtime: Runtime, smtp_url: str, *, force: bool = False, stopping: threading.Event | None = None
) -> int:
    """Send waiting messages and return how many were sent. `force` ignores the retry delay."""
    with runtime.database.read() as db:
        sender = mail_sender(db)
        query = select(Message.id).where(_ready(utc_now(), force)).order_by(col(Message.id))
        waiting = db.exec(query).all()
    until_stopped = takewhile(lambda _: not (stopping and stopping.is_set()), waiting)
    with closing(SmtpClient(smtp_url, sender)) as client:
        return sum(_send(runtime, client, message_id, force) for message_id in until_stopped)


def _ready(now: datetime, force: bool) -> ColumnElement[bool]:
    return unclaimed(now) if force else and_(unclaimed(now), col(Message.next_try) <= now)


def _send(runtime: Runtime, client: SmtpClient, message_id: int, force: bool) -> bool:
    with runtime.database.write() as db:
        message = _claim(db, message_id, utc_now(), force)
    if message is None:
        return False
    try:
        client.send(message)
    except Rejected as refusal:
        state = "refused" if refusal.permanent else "waiting"
        _record_failure(runtime, message, str(refusal), state)
        return False
    except ServerDown as outage:
        _record_failure(runtime, message, str(outage), "waiting")
        raise
    erased = ERASED if message.secret else {}
    _release(runtime, message, state="sent", sent=utc_now(), error=None, **erased)
    return True


def _claim(db: Session, message_id: int, now: datetime, force: bool) -> Message | None:
    claim = (
        update(Message)
        .where(col(Message.id) == message_id, _ready(now, force))
        .values(leased_until=now + LEASE, tries=Message.tries + 1)
    )
    return db.get(Message, message_id) if db.exec(claim).rowcount else None


def _record_failure(runtime: Runtime, message: Message, error: str, state: str) -> None:
    pause = timedelta(minutes=min(2 ** (message.tries - 1), LONGEST_WAIT_MINUTES))
    reason = error.replace("\0", "")[:500]
    _release(runtime, message, state=state, error=reason, next_try=utc_now() + pause)


def _release(runtime: Runtime, message: Message, **outcome: Any) -> None:
    with runtime.database.write() as db:
        release = update(Message).where(col(Message.id) == message.id)
        db.exec(release.values(leased_until=None, **outcome))


def settle_refused(db: Session, message_id: int, now: datetime, *, retry: bool) -> None:
    """Requeue or drop a message that the mail server refused."""
    refused = update(Message).where(col(Message.id) == message_id, col(Message.state) == "refused")
    if not retry:
        db.exec(refused.where(col(Message.secret)).values(**ERASED))
    db.exec(refused.values(state="waiting" if retry else "dropped", next_try=now))
