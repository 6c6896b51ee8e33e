"""Stores the feed's replies, keeping each figure that a later one replaces."""

from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

from sqlmodel import Session, col, select

from inspector.duties.readings import FEED, missing_hours
from inspector.duties.refresh import mark_for_refresh
from inspector.models.logfile import Revision
from inspector.models.tables import Cell, Coverage, FeedDay, ReadingRow, Site
from inspector.rain.stage4 import FeedReply
from inspector.rules.calendar import DAY, HOUR
from inspector.rules.gaps import settled_by


def feed_day(db: Session, cell_id: str, day: date, now: datetime) -> FeedDay:
    row = db.get(FeedDay, (cell_id, day)) or FeedDay(cell_id=cell_id, day=day, asked=now)
    row.asked = now
    db.add(row)
    return row


def store_reply(db: Session, cell_id: str, day: date, reply: FeedReply, now: datetime) -> None:
    """A null never replaces a figure: the feed forgetting an hour does not unmake its rain."""
    dawn = datetime.combine(day, time.min, UTC)
    query = select(ReadingRow).where(
        ReadingRow.cell_id == cell_id,
        ReadingRow.source == FEED,
        col(ReadingRow.end).between(dawn + HOUR, dawn + DAY),
    )
    stored = {row.end: row for row in db.exec(query)}
    progress = feed_day(db, cell_id, day, now)
    progress.answered, progress.error = now, None
    news = False
    for end, inches in reply.hours.items():
        if dawn < end <= min(dawn + DAY, now):
            progress.known_hours |= 1 << (end - HOUR).hour
            row = stored.get(end)
            news |= _revise(row, inches, now) if row else _add(db, cell_id, end, inches, now)
    if news:
        _tell_sites(db, cell_id, now)


def _add(db: Session, cell_id: str, end: datetime, inches: Decimal, now: datetime) -> bool:
    figure: dict[str, Any] = {"inches": str(inches), "dry": not inches, "known": now}
    db.add(ReadingRow(cell_id=cell_id, source=FEED, start=end - HOUR, end=end, **figure))
    # A dry hour is news only where it had already become unknown.
    return bool(inches) or end <= settled_by(now)


def _revise(row: ReadingRow, inches: Decimal, now: datetime) -> bool:
    old = Revision(inches=Decimal(row.inches or 0), known=row.known or now)
    if old.inches == inches:
        return False
    row.earlier = [*row.earlier, old.model_dump(mode="json")]
    row.inches, row.dry, row.known = str(inches), False, now
    return True


def notice_unknown_hours(db: Session, cell_id: str, since: datetime, now: datetime) -> None:
    """An hour that the feed has lacked for too long is news to the cell's sites."""
    cell = db.get_one(Cell, cell_id)
    since = max(since, cell.latest_unknown or since)
    if latest := max(missing_hours(db, cell_id, since, settled_by(now)), default=None):
        cell.latest_unknown = latest + HOUR
        _tell_sites(db, cell_id, now)


def _tell_sites(db: Session, cell_id: str, now: datetime) -> None:
    covered = select(Coverage.site_id).where(Coverage.cell_id == cell_id)
    mark_for_refresh(db, now, col(Site.id).in_(covered))
