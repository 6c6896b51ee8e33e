"""Stores the rain of each radar cell by hour, keeping replaced values as revisions."""

from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import NamedTuple

from sqlmodel import Session, col, select

from inspector.core.calendar import DAY, HOUR
from inspector.duties.readings import known_hours, missing_hours
from inspector.duties.refresh import mark_rain
from inspector.models.logfile import Revision
from inspector.models.tables import Cell, Coverage, FeedDay, ReadingRow, Site
from inspector.rain.feeds.service import Hours
from inspector.rules.rain.gaps import settled_by
from inspector.rules.rain.sources import AIRPORT, RADAR


class Origin(NamedTuple):
    source: str
    via: str | None = None

    @property
    def rank(self) -> int:
        """Rank the origin. A value is replaced only by one of equal or higher rank."""
        return 0 if self.source == AIRPORT else 1 if self.via else 2


# IEMRE is Stage IV on a coarser grid, so the two are one source. An airport is another.
FROM_STAGE4, FROM_IEMRE = Origin(RADAR), Origin(RADAR, "IEMRE")


def feed_day(db: Session, cell_id: str, day: date, now: datetime) -> FeedDay:
    row = db.get(FeedDay, (cell_id, day)) or FeedDay(cell_id=cell_id, day=day, asked=now)
    db.add(row)
    return row


def ends_of(day: date) -> list[datetime]:
    return [datetime.combine(day, time.min, UTC) + n * HOUR for n in range(1, DAY // HOUR + 1)]


def stored_hours(db: Session, cell_id: str, day: date) -> dict[datetime, ReadingRow]:
    first, *_, last = ends_of(day)
    within = (ReadingRow.cell_id == cell_id, col(ReadingRow.end).between(first, last))
    return {row.end: row for row in db.exec(select(ReadingRow).where(*within))}


def store_hours(
    db: Session, cell_id: str, day: date, hours: Hours, origin: Origin, now: datetime
) -> None:
    """Store a day's hours. An hour missing from `hours` keeps its stored value."""
    stored, progress = stored_hours(db, cell_id, day), feed_day(db, cell_id, day, now)
    changed: list[datetime] = []
    for end in (end for end in ends_of(day) if end in hours and end <= now):
        inches, row = hours[end], stored.get(end)
        if origin.source == RADAR:
            progress.known_hours |= 1 << (end - HOUR).hour
        if row is None:
            figure = {"inches": str(inches), "dry": not inches, "known": now, **origin._asdict()}
            db.add(ReadingRow(cell_id=cell_id, start=end - HOUR, end=end, **figure))
            # A dry hour triggers a refresh only if it had already been counted as unknown.
            changed += [end] if inches or end <= settled_by(now) else []
        elif origin.rank >= Origin(row.source, row.via).rank:
            changed += [end] if revise(row, inches, now) or row.source != origin.source else []
            row.source, row.via = origin
    if changed:
        _mark_sites(db, cell_id, changed[0] - HOUR, now)


def replaced_figure(
    inches: str | Decimal, known: datetime, via: str | None = None
) -> dict[str, object]:
    old = Revision(inches=Decimal(inches), known=known, via=via)
    return old.model_dump(mode="json", exclude_none=True)


def revise(row: ReadingRow, inches: Decimal, now: datetime) -> bool:
    if row.inches is not None:
        if Decimal(row.inches) == inches:
            return False
        row.earlier = [*row.earlier, replaced_figure(row.inches, row.known or now, row.via)]
    row.inches, row.dry, row.known = str(inches), not (inches or row.earlier), now
    return True


def notice_unknown_hours(db: Session, cell_id: str, since: datetime, now: datetime) -> None:
    """Mark the cell's sites for a refresh when an hour has been missing for too long."""
    cell = db.get_one(Cell, cell_id)
    since = max(since, cell.latest_unknown or since)
    known = known_hours(db, [cell_id], since)[cell_id]
    if starts := list(missing_hours(known, since, settled_by(now))):
        cell.latest_unknown = starts[-1] + HOUR
        _mark_sites(db, cell_id, starts[0], now)


def _mark_sites(db: Session, cell_id: str, since: datetime, now: datetime) -> None:
    covered = select(Coverage.site_id).where(Coverage.cell_id == cell_id)
    mark_rain(db, since, now, col(Site.id).in_(covered))
