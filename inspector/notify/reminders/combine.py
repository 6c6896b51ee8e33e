"""Combines each person's queued reminders into one message, dropping those that are obsolete."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from sqlmodel import Session, col, select, true, update

from inspector.models.tables import Message, Reminder, Site
from inspector.notify import outbox
from inspector.notify.delivery import unclaimed
from inspector.notify.message import MailSection
from inspector.notify.reminders.pending import PendingReminder, SiteReminders, load_site_reminders
from inspector.notify.reminders.retractions import is_retraction, retraction_section
from inspector.notify.reminders.wording import reminder_message, reminder_section

# A message that has waited this long is checked against the log again before it goes.
STALE_AFTER = timedelta(minutes=10)
PENDING = col(Reminder.pending) == true()
Worded = tuple[Reminder, MailSection, SiteReminders]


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
    by_person: dict[str, list[Worded]] = {}
    for found in _still_needed(db, db.exec(claim).scalars().all(), now):
        by_person.setdefault(found[0].recipient, []).append(found)
    # Flush the changes to all the reminders in one batch.
    with db.no_autoflush:
        for recipient, live in by_person.items():
            _enqueue_combined(db, recipient, live, now)


def _enqueue_combined(db: Session, recipient: str, live: Sequence[Worded], now: datetime) -> None:
    # A backup who is also on the crew may have two reminders of one duty. Keep the more urgent.
    sections: dict[tuple[str, str, bool], MailSection] = {}
    for reminder, section, data in live:
        if not any(site_id == reminder.site_id for site_id, *_ in sections):
            section = replace(section, receipt=data.site.receipt)
        sections.setdefault(_topic(reminder), section)
    message = reminder_message([*sections.values()])
    sent = outbox.enqueue(db, outbox.fresh_key("reminder"), recipient, message, now)
    for reminder, _, _ in live:
        reminder.message_id, reminder.told = sent, sections[_topic(reminder)].title


def _topic(reminder: Reminder) -> tuple[str, str, bool]:
    return reminder.site_id, reminder.key, is_retraction(reminder)


def _still_needed(db: Session, reminders: Sequence[Reminder], now: datetime) -> list[Worded]:
    """Return the reminders that still apply: rain first, then by deadline, then retractions."""
    named = select(Site).where(col(Site.id).in_({reminder.site_id for reminder in reminders}))
    sites = {data.site.id: data for data in load_site_reminders(db, db.exec(named).all(), now)}
    current = [
        (reminder, pending, sites[reminder.site_id])
        for reminder in reminders
        if (
            pending := sites[reminder.site_id].pending_reminders.get((reminder.key, reminder.stage))
        )
        and reminder.recipient in pending.recipients
    ]
    current.sort(key=lambda found: _urgency(found[1], now))
    live = [
        (one, reminder_section(pending, data, one.recipient), data)
        for one, pending, data in current
    ]
    return live + [
        (reminder, section, sites[reminder.site_id])
        for reminder in filter(is_retraction, reminders)
        if (section := retraction_section(db, reminder, sites[reminder.site_id]))
    ]


def _urgency(pending: PendingReminder, now: datetime) -> tuple[bool, bool, datetime, bool]:
    if pending.group is None:
        return True, True, now, True
    duty = pending.group.duty
    return duty.rain is None, duty.advisory, duty.due, not pending.backup


def old_messages(db: Session, now: datetime) -> Sequence[int]:
    """List long-unsent messages, oldest first: a retraction depends on the reminder before it."""
    waited = select(Message.id).join(Reminder).where(Message.created < now - STALE_AFTER)
    return db.exec(waited.where(unclaimed(now)).distinct().order_by(col(Message.id))).all()


def requeue_if_stale(db: Session, message_id: int, now: datetime) -> None:
    """Drop an unsent message if any of its reminders is obsolete, and queue its reminders again."""
    reminders = db.exec(select(Reminder).where(Reminder.message_id == message_id)).all()
    if len(_still_needed(db, reminders, now)) == len(reminders):
        return
    drop = update(Message).where(col(Message.id) == message_id, unclaimed(now))
    if db.exec(drop.values(state="dropped")).rowcount:
        for reminder in reminders:
            reminder.pending, reminder.message_id, reminder.told = True, None, None
