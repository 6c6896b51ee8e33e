"""Combines each person's queued reminders into messages, dropping those that are obsolete."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlmodel import Session, col, select, true, update

from inspector.core.errors import UserError
from inspector.core.languages import ENGLISH, speaking
from inspector.core.runtime import mail_sender
from inspector.duties.recipients import languages_of
from inspector.duties.rulebooks import rulebooks
from inspector.models.tables import Message, Reminder, Site
from inspector.models.tables.ops import MAIL, PUSH
from inspector.notify import outbox, pushes, texts
from inspector.notify.delivery import unclaimed
from inspector.notify.message import MailSection
from inspector.notify.reminders import messages
from inspector.notify.reminders.messages import Item
from inspector.notify.reminders.pending import PendingReminder, SiteReminders, load_site_reminders
from inspector.notify.reminders.retractions import NOT_NAMED, is_retraction, retraction_section
from inspector.notify.reminders.stages import is_text, text_expiry
from inspector.notify.reminders.wording import reminder_section
from inspector.rules.books.translating import translating

# A message that has waited this long is checked against the log again before it goes.
STALE_AFTER = timedelta(minutes=10)
PUSH_TOPIC = "reminder:"
PENDING = col(Reminder.pending) == true()


def people_waiting(db: Session, queued_by: datetime) -> Sequence[str]:
    query = select(Reminder.recipient).where(PENDING, Reminder.queued <= queued_by).distinct()
    return db.exec(query.order_by(col(Reminder.recipient))).all()


def combine_reminders(db: Session, recipients: Sequence[str], now: datetime) -> None:
    # The UPDATE is the claim: a second worker finds none of these rows pending.
    claim = (
        update(Reminder)
        .where(col(Reminder.recipient).in_(recipients), PENDING)
        .values(pending=False)
        .returning(Reminder)
    )
    languages, devices = languages_of(db, recipients), pushes.devices_of(db, recipients, now)
    by_person: dict[str, list[Item]] = {}
    with translating(rulebooks(db).files):
        needed = _still_needed(db, db.exec(claim).scalars().all(), languages, now)
    for item in needed:
        by_person.setdefault(item.reminder.recipient, []).append(item)
    # Flush the changes to all the reminders in one batch.
    with db.no_autoflush:
        for recipient, items in by_person.items():
            with speaking(languages.get(recipient, ENGLISH)):
                if mailed := [item for item in items if not is_text(item.reminder.stage)]:
                    _enqueue_mail(db, recipient, mailed, now)
                    _enqueue_pushes(db, devices.get(recipient, []), mailed, now)
                if texted := [item for item in items if is_text(item.reminder.stage)]:
                    _enqueue_text(db, recipient, texted, now)


def _enqueue_mail(db: Session, recipient: str, items: Sequence[Item], now: datetime) -> None:
    message, named = messages.mail_of(messages.distinct(items))
    sent = outbox.enqueue(db, outbox.fresh_key("reminder"), recipient, message, now)
    told = {item.topic: item.english_title for item in named}
    for item in items:
        item.reminder.message_id, item.reminder.told = sent, told.get(item.topic, NOT_NAMED)


def _enqueue_pushes(
    db: Session, devices: Sequence[str], items: Sequence[Item], now: datetime
) -> None:
    if not devices:
        return
    fresh = messages.distinct([item for item in items if not item.reminder.pushed])
    # The most urgent goes last, since a phone shows the newest on top.
    for lead, push in reversed(messages.pushes_of(fresh)):
        for device in devices:
            pushes.enqueue_push(db, f"{PUSH_TOPIC}{lead.reminder.id}", device, push, now)
    for item in items:
        item.reminder.pushed = True


def _enqueue_text(db: Session, recipient: str, items: Sequence[Item], now: datetime) -> None:
    number, body = (
        items[0].data.numbers[recipient],
        messages.text_of(items, mail_sender(db).base_url),
    )
    expires = min(
        text_expiry(item.pending.group.duty, item.site.zone, now)
        for item in items
        if item.pending and item.pending.group
    )
    try:
        sent = texts.enqueue_text(
            db, outbox.fresh_key("reminder"), number, body, now, expires=expires
        )
    except UserError:
        return  # The number is over its limit, or its country is no longer texted. Mail still goes.
    for item in items:
        item.reminder.message_id = sent
        item.reminder.told = item.english_title if item is items[0] else NOT_NAMED


def _still_needed(
    db: Session, reminders: Sequence[Reminder], languages: dict[str, str], now: datetime
) -> list[Item]:
    """Return the reminders that still apply: rain first, then by deadline, then retractions."""
    named = select(Site).where(col(Site.id).in_({reminder.site_id for reminder in reminders}))
    sites = {data.site.id: data for data in load_site_reminders(db, db.exec(named).all(), now)}
    current = [
        (reminder, pending)
        for reminder in reminders
        if (
            pending := sites[reminder.site_id].pending_reminders.get((reminder.key, reminder.stage))
        )
        and reminder.recipient in pending.recipients
    ]
    current.sort(key=lambda found: _urgency(found[1], now))
    retractions = [(reminder, None) for reminder in reminders if is_retraction(reminder)]
    worded = (
        _worded(db, one, about, sites[one.site_id], languages.get(one.recipient, ENGLISH))
        for group in (current, retractions)
        for one, about in group
    )
    return [item for item in worded if item]


def _worded(
    db: Session,
    reminder: Reminder,
    pending: PendingReminder | None,
    data: SiteReminders,
    language: str,
) -> Item | None:
    def section_in(language: str) -> MailSection | None:
        with speaking(language):
            if pending:
                return reminder_section(pending, data, reminder.recipient)
            return retraction_section(db, reminder, data)

    # The record of who was told what is English, as the log is.
    english = section_in(ENGLISH)
    section = english if language == ENGLISH else section_in(language)
    return Item(reminder, pending, data, section, english.title) if english and section else None


def _urgency(pending: PendingReminder, now: datetime) -> tuple[bool, bool, datetime, bool]:
    if pending.group is None:
        return True, True, now, True
    duty = pending.group.duty
    return duty.rain is None, duty.advisory, duty.due, not pending.backup


def old_messages(db: Session, now: datetime) -> Sequence[int]:
    """List long-unsent messages, oldest first: a retraction depends on the reminder before it."""
    waited = select(Message.id).join(Reminder).where(Message.created < now - STALE_AFTER)
    if not db.info["settings"].smtp_url:  # Mail that cannot go is not worth checking.
        waited = waited.where(Message.channel != MAIL)
    return db.exec(waited.where(unclaimed(now)).distinct().order_by(col(Message.id))).all()


def requeue_if_stale(db: Session, message_id: int, now: datetime) -> None:
    """Drop an unsent message if any of its reminders is obsolete, and queue its reminders again."""
    reminders = db.exec(select(Reminder).where(Reminder.message_id == message_id)).all()
    if len(_still_needed(db, reminders, {}, now)) == len(reminders):
        return
    drop = update(Message).where(col(Message.id) == message_id, unclaimed(now))
    if db.exec(drop.values(state="dropped")).rowcount:
        for reminder in reminders:
            reminder.pending, reminder.message_id, reminder.told = True, None, None


def old_pushes(db: Session, now: datetime) -> Sequence[int]:
    about_a_duty = col(Message.key).startswith(f"{PUSH}:{PUSH_TOPIC}")
    waited = select(Message.id).where(about_a_duty, Message.created < now - STALE_AFTER)
    return db.exec(waited.where(unclaimed(now), Message.channel == PUSH)).all()


def drop_push_if_stale(db: Session, message_id: int, now: datetime) -> None:
    """Drop an unsent push if the reminder that it words is obsolete. The mail tells the rest."""
    key = db.get_one(Message, message_id).key.removeprefix(f"{PUSH}:{PUSH_TOPIC}")
    reminder = db.get(Reminder, int(key.partition(":")[0]))
    if not (reminder and _still_needed(db, [reminder], {}, now)):
        outbox.drop_unsent(db, col(Message.id) == message_id, unclaimed(now))
