"""The outbox: mail is stored in the transaction that causes it, and sent later."""

import uuid
from collections.abc import Callable, Iterable
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam
from sqlmodel import Session, func, select, update

from inspector.core import quotas
from inspector.core.formatting import legible, one_line
from inspector.core.languages import ENGLISH, speaking, tr
from inspector.core.runtime import mail_sender
from inspector.models.statements import fetch, insert_once
from inspector.models.tables import Message, User
from inspector.notify.message import MailMessage

# Words a message. It is called in its recipient's language, whoever's request caused it.
Compose = Callable[[], MailMessage]
_ID = select(Message.id).where(Message.key == bindparam("key"))


def language_of(db: Session, email: str) -> str:
    """Return the language of mail to an address. One with no account gets English."""
    user = db.exec(select(User).where(User.email == email)).first()
    return user.reads if user else ENGLISH


def enqueue(
    db: Session,
    key: str,
    recipient: str,
    message: MailMessage | Compose,
    now: datetime,
    *,
    expires: datetime | None = None,
) -> int:
    """Queue a message unless one with this key exists, and return its row's id.

    Give a function, unless the message is already worded in a language that you chose for it.
    """
    if callable(message):
        with speaking(language_of(db, recipient)):
            message = message()
    sender, attachment = mail_sender(db), message.attachment
    row = Message(
        key=key,
        message_id=f"<{uuid.uuid4().hex}@{sender.domain}>",
        recipient=recipient,
        subject=one_line(legible(message.subject), 200),
        text=message.render("txt", sender),
        html=message.render("html", sender),
        attachment=attachment.digest if attachment else None,
        attachment_name=attachment.name if attachment else None,
        secret=message.secret,
        created=now,
        next_try=now,
        expires=expires,
    )
    if quota_id := quotas.current.get():
        _limit(db, quota_id, row, message)
    insert_once(db, row)
    return int(fetch(db, _ID, key=key)[0].id)


def _limit(db: Session, quota_id: int, row: Message, message: MailMessage) -> None:
    """Count the mail that a newcomer causes, and keep their words out of its subject.

    Past the limit, an invitation or link is refused. News is dropped, so that its entry is kept.
    """
    reader = db.exec(select(User).where(User.email == row.recipient)).first()
    if reader and reader.password_hash and reader.quota_id == quota_id:
        return
    is_staff = reader is not None and reader.role == "city"
    if is_staff:  # Titles for staff name the kind of news, in the product's own words.
        row.subject = f"From a new account: {message.items[0].title}"
    else:
        with speaking(message.language):
            row.subject = tr("A message from a new user of Erosion Inspector")
    if row.secret:
        quotas.spend(db, quota_id, "messages")
    elif not quotas.take(db, quota_id, "staff_mail" if is_staff else "messages"):
        row.state = "dropped"


def enqueue_for(
    db: Session, key: str, users: Iterable[User], message: MailMessage | Compose, now: datetime
) -> None:
    for user in users:
        enqueue(db, f"{key}:{user.id}", user.email, message, now)


def enqueue_short(
    db: Session,
    channel: str,
    key: str,
    recipient: str,
    subject: str,
    text: str,
    now: datetime,
    *,
    not_before: datetime | None = None,
    expires: datetime | None = None,
    secret: bool = False,
) -> int:
    """Queue a push or a text unless the channel has one with this key, and return its row's id."""
    row = Message(
        key=f"{channel}:{key}",
        channel=channel,
        message_id=uuid.uuid4().hex,
        recipient=recipient,
        subject=one_line(legible(subject), 200),
        text=legible(text),
        html="",
        secret=secret,
        created=now,
        next_try=not_before or now,
        expires=expires,
    )
    insert_once(db, row)
    return int(fetch(db, _ID, key=row.key)[0].id)


def drop_unsent(db: Session, *which: ColumnElement[bool]) -> None:
    db.exec(update(Message).where(Message.is_unsent(), *which).values(state="dropped"))


def move_links(db: Session, old_url: str, new_url: str) -> None:
    """Point the links of unsent messages at the server's new address."""
    moved = {
        part: func.replace(getattr(Message, part), f"{old_url}/", f"{new_url}/")
        for part in ("text", "html")
    }
    db.exec(update(Message).where(Message.is_unsent()).values(moved))


def fresh_key(topic: str) -> str:
    """Return a unique key, for mail that may be requested more than once."""
    return f"{topic}:{uuid.uuid4().hex}"
