"""Repairs derived data that is dated in the future. No entry is changed."""

import re
import uuid
from datetime import date, datetime

from sqlmodel import Session, col, delete, or_, select, update

from inspector.accounts import credentials
from inspector.core.calendar import day_of
from inspector.duties.changes import AFTER_DEADLINE, REOPENED
from inspector.duties.health import LEASE_TERM, checked_in_future
from inspector.duties.load import CLOCK_SKEW
from inspector.duties.refresh import mark_for_refresh, mark_for_reminders
from inspector.models.tables import DutyChange, Installation, JobRun, Message, Reminder, Site
from inspector.notify.delivery import LEASE
from inspector.notify.reminders.pending import GAUGE_KEY
from inspector.notify.reminders.retractions import is_retraction
from inspector.rain.clock_repair import rewind_rain
from inspector.rules.duty import Duty

DATED_KEY = re.compile(r":(\d{4}-\d\d-\d\d):\d+$")


def repair(db: Session, now: datetime) -> None:
    """Repair every table. The caller holds the installation's lock."""
    today = day_of(now, Installation.of(db).city.zone)
    rain_changed = rewind_rain(db, now)
    credentials.rewind(db, now)
    _rewind_sites(db, now, every_site=rain_changed)
    _rewind_jobs(db, now)
    _rewind_duty_changes(db, now)
    _rewind_reminders(db, now)
    _rewind_outbox(db, now, today)
    _rewind_digest(db, today)


def _rewind_sites(db: Session, now: datetime, *, every_site: bool) -> None:
    mark_for_reminders(db, now)  # First, because it locks all the sites in order.
    mark_for_refresh(db, now, *([] if every_site else [checked_in_future(now)]))
    db.exec(
        update(Site).where(checked_in_future(now)).values(needs_coverage=True, needs_forecast=True)
    )
    db.exec(update(Site).where(col(Site.created) > now + CLOCK_SKEW).values(created=now))


def _rewind_jobs(db: Session, now: datetime) -> None:
    horizon = now + CLOCK_SKEW
    db.exec(update(JobRun).where(col(JobRun.finished) > horizon).values(finished=None))
    leased = update(JobRun).where(col(JobRun.leased_until) > horizon + LEASE_TERM)
    db.exec(leased.values(holder=None, leased_until=None))


def _rewind_duty_changes(db: Session, now: datetime) -> None:
    """Redate future duty changes, and clear "after deadline" where the deadline is still ahead."""
    for change in db.exec(select(DutyChange).where(DutyChange.noticed > now + CLOCK_SKEW)):
        change.noticed = now
        if change.kind == AFTER_DEADLINE and Duty.model_validate_json(change.before).due > now:
            change.kind = REOPENED


def _rewind_reminders(db: Session, now: datetime) -> None:
    """Cancel the future's unsent reminders, and let those that are owed be queued afresh."""
    future = select(Reminder, Message).outerjoin(Message).where(Reminder.queued > now + CLOCK_SKEW)
    unsent = or_(col(Message.id).is_(None), col(Message.state) == "waiting")
    rows = db.exec(future.where(unsent)).all()
    for message in {message.id: message for _, message in rows if message}.values():
        message.state = "dropped"
        # Any older reminder that shared the message is gathered again.
        shared = update(Reminder).where(col(Reminder.message_id) == message.id)
        db.exec(shared.values(pending=True, message_id=None, told=None))
    for reminder, _ in rows:
        # Nothing would queue a retraction again, and it is checked as it is gathered.
        reminder.queued, reminder.pending = now, is_retraction(reminder)
        reminder.stage = reminder.stage if reminder.pending else _retired(reminder.stage)
    # A request for a gauge reading is keyed by its day, and would silence that day's real one.
    asked = select(Reminder, Site).join(Site).where(Reminder.key == GAUGE_KEY)
    for reminder, site in db.exec(asked.where(Reminder.queued > now + CLOCK_SKEW)).all():
        if reminder.stage > day_of(now, site.zone).isoformat():
            db.exec(delete(Reminder).where(col(Reminder.id) == reminder.id))


def _rewind_outbox(db: Session, now: datetime, today: date) -> None:
    horizon, waiting = now + CLOCK_SKEW, col(Message.state) == "waiting"
    # A message that goes once a day is keyed by its day, and would silence that day's real one.
    future = select(Message.id, Message.key, Message.state).where(Message.created > horizon)
    digest_dropped = False
    for message_id, key, state in db.exec(future).all():
        if (dated := DATED_KEY.search(key)) and dated[1] > today.isoformat():
            ended = {"key": _retired(key), "state": "dropped" if state == "waiting" else state}
            db.exec(update(Message).where(col(Message.id) == message_id).values(**ended))
            digest_dropped |= state == "waiting" and key.startswith("digest:")
    if digest_dropped:
        db.exec(update(Site).values(digested_reasons=[]))
    db.exec(update(Message).where(waiting, col(Message.created) > horizon).values(created=now))
    db.exec(update(Message).where(waiting, col(Message.next_try) > now).values(next_try=now))
    leased = update(Message).where(waiting, col(Message.leased_until) > horizon + LEASE)
    db.exec(leased.values(leased_until=None))


def _rewind_digest(db: Session, today: date) -> None:
    installation = Installation.of(db)
    if installation.digest_day and installation.digest_day > today:
        made = select(Message.id).where(col(Message.key).startswith(f"digest:{today}:"))
        installation.digest_day = today if db.exec(made.limit(1)).first() else None


def _retired(key: str) -> str:
    """Return a key that frees the given one for use again."""
    return f"{key}!{uuid.uuid4().hex[:8]}"
