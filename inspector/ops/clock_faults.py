"""Notices that the server's clock has gone back, starts the repair, and tells admins."""

import logging
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import sqlalchemy
from sqlalchemy import ColumnElement, Select, bindparam
from sqlalchemy.orm import Mapped
from sqlmodel import Session, col, func, or_, select, update

from inspector.core.calendar import DAY, HOUR
from inspector.core.formatting import TimeFormatter, one_line
from inspector.core.runtime import Runtime, utc_now
from inspector.duties.health import LEASE_TERM, has_future_sites
from inspector.duties.load import CLOCK_SKEW
from inspector.duties.recipients import admins
from inspector.duties.refresh import mark_for_refresh
from inspector.models import tables
from inspector.models.statements import columns_of, fetch
from inspector.notify import outbox
from inspector.notify.message import MailMessage, MailSection
from inspector.ops.clock_repair import repair
from inspector.ops.misdated_entries import MISDATED, UNLISTED, describe, list_misdated

# More days of work than this, all later than now, suggest that it is the clock that is wrong.
MOST_DAYS_UNDONE = 3
MOST_IN_MAIL = 20
log = logging.getLogger(__name__)

_HORIZON = bindparam("horizon", type_=columns_of(tables.Site, "checked_at")[0].type)


def _latest(column: Mapped[Any], *which: ColumnElement[bool]) -> ColumnElement[Any]:
    return select(func.max(column)).where(column > _HORIZON, *which).scalar_subquery()


# Each is indexed or tiny, and `repair` clears each, so that a fault is found once.
_FUTURE_TIMES = sqlalchemy.select(
    _latest(col(tables.JobRun.finished)),
    _latest(
        col(tables.JobRun.leased_until),
        col(tables.JobRun.leased_until) > bindparam("longest_lease"),
    ),
    _latest(
        col(tables.Site.checked_at),
        or_(col(tables.Site.next_change).is_(None), col(tables.Site.next_change) > _HORIZON),
    ),
    _latest(col(tables.EntryRow.received), UNLISTED),
    _latest(col(tables.FeedState.tried)),
    _latest(col(tables.Message.created), col(tables.Message.state) == "waiting"),
    _latest(col(tables.Credential.created)),
    _latest(col(tables.Credential.last_used)),
)
# These take a scan, and are read once after an upgrade: 0.1.0 kept no `Site.checked_at`.
_FUTURE_TIMES_AFTER_UPGRADE = _FUTURE_TIMES.add_columns(
    _latest(col(tables.FeedDay.asked)),
    _latest(col(tables.Site.checkpoint)),
    _latest(col(tables.Site.rain_changed_at)),
    _latest(col(tables.Message.created)),
    _latest(col(tables.Reminder.queued)),
    _latest(col(tables.ReadingRow.known)),
    _latest(col(tables.CityReading.known)),
)
_NEVER_CHECKED = col(tables.Site.checked_at).is_(None)
_ANY_NEVER_CHECKED = select(tables.Site.id).where(_NEVER_CHECKED).limit(1)
_OPEN = (
    select(tables.ClockFault)
    .where(~col(tables.ClockFault.dismissed))
    .order_by(col(tables.ClockFault.id))
)


def latest_future_time(
    db: Session, now: datetime, query: Select[Any] = _FUTURE_TIMES
) -> datetime | None:
    """Return the latest unrepaired time of a past event that is later than now, if there is one."""
    horizon = now + CLOCK_SKEW
    (times,) = fetch(db, query, horizon=horizon, longest_lease=horizon + LEASE_TERM)
    return max(filter(None, times), default=None)


def is_stale(db: Session, now: datetime) -> bool:
    return has_future_sites(db, now) or latest_future_time(db, now) is not None


def check_clock(runtime: Runtime) -> None:
    """Repair and report a clock that has gone back. A correct clock costs two indexed reads."""
    with runtime.database.read() as db:
        if not (fetch(db, _ANY_NEVER_CHECKED) or latest_future_time(db, utc_now())):
            return
    with runtime.database.write() as db:
        tables.Installation.locked(
            db
        )  # Another worker may be doing the same, so look again after it.
        now = utc_now()
        upgraded = bool(fetch(db, _ANY_NEVER_CHECKED))
        latest = latest_future_time(
            db, now, _FUTURE_TIMES_AFTER_UPGRADE if upgraded else _FUTURE_TIMES
        )
        if latest and seems_behind(db, now):
            _report(db, latest, now, behind=True)
            return
        if upgraded:
            mark_for_refresh(db, now, _NEVER_CHECKED)
            db.exec(update(tables.Site).where(_NEVER_CHECKED).values(checked_at=latest or now))
        if latest:
            repair(db, now)
            _report(db, latest, now, behind=False)


def repair_and_report(db: Session, now: datetime) -> None:
    """Repair after an admin confirms that the clock is right, although it seems behind."""
    tables.Installation.locked(db)
    db.exec(update(tables.ClockFault).where(col(tables.ClockFault.behind)).values(dismissed=True))
    if latest := latest_future_time(db, now):
        db.exec(update(tables.Site).where(_NEVER_CHECKED).values(checked_at=latest))
        repair(db, now)
        _report(db, latest, now, behind=False)


def seems_behind(db: Session, now: datetime) -> bool:
    """Tell a clock that is behind from one that was ahead, since repair would undo real work.

    A clock that was ahead leaves a gap after now, and then a few days' work. One that is behind
    has fallen among the days that were really worked, or before them all.
    """
    if any(fault.behind and fault.latest > now + CLOCK_SKEW for fault in open_faults(db)):
        return True  # What has been recorded since must not change the verdict.
    moment, days = _next_work(db, now + CLOCK_SKEW), 0
    if moment is None:
        return False
    earlier = select(tables.EntryRow.seq).where(tables.EntryRow.received <= now - HOUR).limit(1)
    gap = 0 if db.exec(earlier).first() is None else (moment - now).days
    while moment and days <= max(MOST_DAYS_UNDONE, gap):
        moment, days = _next_work(db, moment + DAY - HOUR), days + 1
    return days > max(MOST_DAYS_UNDONE, gap)


def _next_work(db: Session, after: datetime) -> datetime | None:
    received = select(func.min(tables.EntryRow.received)).where(
        tables.EntryRow.received > after, UNLISTED
    )
    asked = select(func.min(tables.FeedDay.asked)).where(tables.FeedDay.asked > after)
    return min(filter(None, (db.exec(received).one(), db.exec(asked).one())), default=None)


def _report(db: Session, latest: datetime, now: datetime, *, behind: bool) -> None:
    """Record a fault and mail admins. One that is still open, or goes on, is not mailed again."""
    last = db.exec(
        select(tables.ClockFault).order_by(col(tables.ClockFault.id).desc()).limit(1)
    ).first()
    if last and last.behind == behind and not last.dismissed and abs(last.latest - latest) < DAY:
        last.latest = max(last.latest, latest)
        list_misdated(db, last, now)
        return
    db.add(fault := tables.ClockFault(noticed=now, latest=latest, behind=behind))
    db.flush()
    list_misdated(db, fault, now)
    log.warning("The server's clock went back")
    outbox.enqueue_for(db, f"clock:{fault.id}", admins(db), _message(db, fault), now)


def _message(db: Session, fault: tables.ClockFault) -> MailMessage:
    say = TimeFormatter(tables.Installation.of(db).city.zone)
    lines = [f"It went from {say.brief_stamp(fault.latest)} to {say.brief_stamp(fault.noticed)}."]
    if fault.behind:
        lines.append("It seems to be behind. Set it right: reminders wait until you do.")
    else:
        lines.append("Check that it is right now. Duties and reminders are being worked out again.")
    items = [
        MailSection(
            "The server's clock went back",
            lines,
            urgent=True,
            button="See the server's status",
            path="/admin/status",
        )
    ]
    if rows := db.exec(MISDATED.where(tables.MisdatedEntry.fault_id == fault.id)).all():
        lines = [
            f"{one_line(one.site_name)}: {one.title}, "
            f"dated {say.brief_stamp(one.row.record.entry)}."
            for one in describe(db, rows[:MOST_IN_MAIL])
        ]
        rest = len(rows) - len(lines)
        lines += [f"And {rest:,} more."] if rest else []
        advice = "Have any with a wrong date corrected or voided."
        items.append(MailSection("Entries stamped with the wrong time", [advice, *lines]))
    return MailMessage("The server's clock went back", items, "You are an admin.")


def open_faults(db: Session) -> Sequence[tables.ClockFault]:
    return db.exec(_OPEN).all()


def dismiss(db: Session, up_to: int) -> None:
    """Dismiss the faults that an admin has seen, and none that came after the page was loaded."""
    for fault in open_faults(db):
        fault.dismissed = fault.id <= up_to
