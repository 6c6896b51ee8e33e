"""The outbox: mail is stored in the transaction that causes it, and sent later."""

import uuid
from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import bindparam
from sqlmodel import Session, select

from inspector.core.formatting import legible, one_line
from inspector.core.runtime import mail_sender
from inspector.models.statements import fetch, insert_once
from inspector.models.tables import Message, User
from inspector.notify.message import MailMessage

_ID = select(Message.id).where(Message.key == bindparam("key"))


def enqueue(db: Session, key: str, recipient: str, message: MailMessage, now: datetime) -> int:
    """Queue a message unless one with this key exists, and return its row's id."""
    sender = mail_sender(db)
    row = Message(
        key=key,
        message_id=f"<{uuid.uuid4().hex}@{sender.domain}>",
        recipient=recipient,
        subject=one_line(legible(message.subject), 200),
        text=message.render("txt", sender),
        html=message.render("html", sender),
        secret=message.secret,
        created=now,
        next_try=now,
    )
    insert_once(db, row)
    return int(fetch(db, _ID, key=key)[0].id)


def enqueue_for(
    db: Session, key: str, users: Iterable[User], message: MailMessage, now: datetime
) -> None:
    for user in users:
        enqueue(db, f"{key}:{user.id}", user.email, message, now)


def fresh_key(topic: str) -> str:
    """Return a unique key, for mail that may be requested more than once."""
    return f"{topic}:{uuid.uuid4().hex}"
