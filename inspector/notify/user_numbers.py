"""A person's own number for urgent texts, which they confirm with a code."""

import hmac
import re
import secrets
from collections.abc import Iterable
from datetime import datetime, timedelta

from sqlmodel import Session, col, false, or_, select, update

from inspector.accounts.link_secrets import digest_of
from inspector.accounts.locks import lock_user
from inspector.accounts.throttle import Limit
from inspector.core.errors import Invalid
from inspector.core.languages import tr, tr_later
from inspector.duties.assignments import site_ids_of
from inspector.duties.refresh import mark_for_reminders
from inspector.models.database import Database
from inspector.models.tables import Message, Site, TextNumber, User, UserNumber
from inspector.notify import outbox, texts

CODE_LIFE = timedelta(minutes=15)
CODES_SENT = Limit("text-code", 5, timedelta(days=1), tr_later("Try tomorrow."))
GUESSES = Limit("text-guess", 5)


def send_code(db: Session, user_id: int, number: str, now: datetime) -> None:
    CODES_SENT.count(db, str(user_id), now)
    lock_user(db, user_id)
    code, expires = f"{secrets.randbelow(10**6):06}", now + CODE_LIFE
    body = tr("{code} is your Erosion Inspector code.", code=code)
    texts.enqueue_text(
        db, outbox.fresh_key("code"), number, body, now, secret=True, expires=expires
    )
    db.merge(
        UserNumber(
            user_id=user_id,
            number=number,
            confirmed=False,
            code_digest=digest_of(code),
            code_expires=expires,
        )
    )


def confirm(database: Database, user_id: int, typed: str, now: datetime) -> None:
    with database.write() as db:  # Apart, so that a wrong guess stays counted.
        GUESSES.count(db, str(user_id), now)
    with database.write() as db:
        given = db.get(UserNumber, user_id, with_for_update=True)
        if given and given.confirmed:
            return
        if given is None or given.code_expires <= now:
            raise Invalid.field("code", tr("That code has expired. Ask for another."))
        if not hmac.compare_digest(given.code_digest, digest_of(re.sub("[^0-9]", "", typed))):
            raise Invalid.field("code", tr("That is not the code in the latest text."))
        given.confirmed = True
        _plan_texts(db, given.number, now)


def remove(db: Session, user_id: int) -> None:
    """Forget a person's number, and drop any text to it that is waiting for the morning."""
    if given := db.get(UserNumber, user_id, with_for_update=True):
        db.delete(given)
        theirs = update(Message).where(col(Message.recipient) == given.number, ~col(Message.secret))
        db.exec(theirs.where(col(Message.state) == "waiting").values(state="dropped"))


def set_stopped(db: Session, reader: TextNumber, now: datetime, *, stopped: bool) -> None:
    reader.stopped = stopped
    if not stopped:
        _plan_texts(db, reader.number, now)


def _plan_texts(db: Session, number: str, now: datetime) -> None:
    """Have the holder's sites plan again: one with nobody to text is not checked each morning."""
    holders = select(UserNumber.user_id).where(UserNumber.number == number)
    theirs = (col(Site.id).in_(site_ids_of(holder, now)) for holder in db.exec(holders).all())
    mark_for_reminders(db, now, or_(false(), *theirs))


def numbers_of(db: Session, emails: Iterable[str]) -> dict[str, str]:
    """Return the number of each of these people who has confirmed one, and not stopped texts."""
    if not texts.texts_on(db.info["settings"]):
        return {}
    query = (
        select(User.email, UserNumber.number)
        .join(UserNumber)
        .join(TextNumber, col(TextNumber.number) == UserNumber.number)
        .where(col(User.email).in_(emails), col(User.active))
    )
    return dict(db.exec(query.where(col(UserNumber.confirmed), ~col(TextNumber.stopped))).all())
