"""Queues text messages, within limits that protect the reader and the operator's bill."""

import re
import secrets
from datetime import datetime, time
from zoneinfo import ZoneInfo

from sqlmodel import Session, col, func, select

from inspector.core import quotas
from inspector.core.calendar import DAY, day_of, local_moment
from inspector.core.errors import Forbidden, Invalid, Throttled
from inspector.core.formatting import one_line
from inspector.core.languages import tr
from inspector.core.runtime import mail_sender
from inspector.core.settings import Settings
from inspector.models.statements import insert_once
from inspector.models.tables import Message, TextNumber
from inspector.models.tables.ops import TEXT
from inspector.notify import outbox

STOP = "/stop/<code>"
NIGHT_ENDS, NIGHT_BEGINS = time(7), time(21)
MOST_TO_A_NUMBER = 20
# Codes and links go to whatever number somebody types, so the server has a limit of its own.
MOST_SECRETS_TO_A_NUMBER, MOST_SECRETS = 10, 200
# +1 also reaches premium lines and the Caribbean, which bill at their own rates.
COSTLY = re.compile(
    r"\+1(900|976|242|246|264|268|284|345|441|473|649|658|664|721|758|767|784|809|829|849|86[89]|876)"
)


def texts_on(settings: Settings) -> bool:
    return settings.text_url is not None


def normal_number(typed: str) -> str:
    """Return a number in E.164. One with no country code is taken to be in the US."""
    plain = re.sub(r"[\s().\-\u2010-\u2015\u202a-\u202e]", "", typed)
    if home := re.fullmatch(r"(?:\+?1)?([2-9][0-9]{2}[2-9][0-9]{6})", plain):
        return f"+1{home[1]}"
    if re.fullmatch(r"\+[2-9][0-9]{7,14}", plain):
        return plain
    raise Invalid.field("number", tr("Give a mobile number with its area code, like 262-555-0117."))


def shown_number(number: str) -> str:
    return re.sub(r"^\+1(\d{3})(\d{3})(\d{4})$", r"\1-\2-\3", number)


def enqueue_text(
    db: Session,
    key: str,
    number: str,
    body: str,
    now: datetime,
    *,
    secret: bool = False,
    not_before: datetime | None = None,
    expires: datetime | None = None,
) -> int:
    """Queue a text once for its key, and return its row's id. A link to stop texts is added.

    `number` comes from `normal_number`. A refusal is Invalid, Forbidden or Throttled.
    """
    reader = check_number(db, number)
    if queued := db.exec(select(Message.id).where(Message.key == f"{TEXT}:{key}")).first():
        return queued
    _check_limits(db, number, now, secret=secret)
    quotas.spend(db, quotas.current.get(), "messages")
    link = mail_sender(db).base_url + STOP.replace("<code>", reader.stop_code)
    text = body + "\n" + tr("Stop texts: {link}", link=link)
    # The subject outlasts the text, so it must not hold the secret.
    subject = "A code or link, by text" if secret else one_line(body.partition("\n")[0])
    return outbox.enqueue_short(
        db,
        TEXT,
        key,
        number,
        subject,
        text,
        now,
        not_before=not_before,
        expires=expires or (not_before or now) + DAY,
        secret=secret,
    )


def check_number(db: Session, number: str) -> TextNumber:
    """Return a number's row, or raise if it may not be texted."""
    settings: Settings = db.info["settings"]
    if not texts_on(settings):
        raise Forbidden(tr("This server does not send texts."))
    if not _is_allowed(number, settings):
        raise Invalid.field("number", tr("This server does not text that country or area code."))
    insert_once(db, TextNumber(number=number, stop_code=secrets.token_hex(8)))
    # Not locked: an order and a batch of reminders take numbers in different orders.
    reader = db.get_one(TextNumber, number, populate_existing=True)
    if reader.stopped:
        raise Invalid.field(
            "number",
            tr("That number has stopped texts. The stop link in any past text starts them again."),
        )
    return reader


def _is_allowed(number: str, settings: Settings) -> bool:
    prefixes = settings.text_prefixes.split(",")
    if COSTLY.match(number):
        prefixes = [prefix for prefix in prefixes if prefix != "+1"]
    return number.startswith(tuple(prefixes))


def _check_limits(db: Session, number: str, now: datetime, *, secret: bool) -> None:
    # By `next_try`, which with the state is indexed, and is never before a message was made.
    recent = select(func.count()).where(
        col(Message.state).in_(["waiting", "sent", "refused", "dropped"]),
        col(Message.next_try) > now - DAY,
        col(Message.created).between(now - DAY, now + DAY),
        Message.channel == TEXT,
        Message.secret == secret,
    )
    most = MOST_SECRETS_TO_A_NUMBER if secret else MOST_TO_A_NUMBER
    if db.exec(recent.where(Message.recipient == number)).one() >= most:
        raise Throttled(tr("That number has had enough texts for one day. Try tomorrow."))
    if secret and db.exec(recent).one() >= MOST_SECRETS:
        raise Throttled(tr("This server has sent enough texts for one day. Try tomorrow."))


def daytime(now: datetime, zone: ZoneInfo) -> tuple[datetime, datetime]:
    """Return the hours in which people may be texted: today's, or once those end, tomorrow's."""
    day = day_of(now, zone)
    if now >= local_moment(day, NIGHT_BEGINS, zone):
        day += DAY
    return local_moment(day, NIGHT_ENDS, zone), local_moment(day, NIGHT_BEGINS, zone)
