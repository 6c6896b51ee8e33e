"""A site's rain: its own readings, its cell's, and a null for each hour that the feed lacks."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from decimal import Decimal

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from inspector.models.logfile import Reading, Revision
from inspector.models.tables import Coverage, FeedDay, ReadingRow, Site
from inspector.rules.calendar import HOUR, top_of_hour
from inspector.rules.gaps import settled_by

FEED = "stage4"
LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)


def load_readings(
    db: Session, site: Site, now: datetime, *, dry: bool, since: datetime = LONG_AGO
) -> list[Reading]:
    """Readings that end after `since`, in order. Gauge entries are in the log, not here."""
    own = _readings(db, col(ReadingRow.site_id) == site.id, col(ReadingRow.end) > since)
    # An imported log may hold the feed's own hours. A figure that it brought stands.
    brought = {r.end for r in own if r.source == FEED and r.inches is not None}
    fed = [
        reading
        for coverage in db.exec(select(Coverage).where(Coverage.site_id == site.id)).all()
        for reading in _from_feed(db, coverage, since, now, dry)
        if reading.end not in brought
    ]
    covered = {reading.end for reading in fed}
    own = [r for r in own if not (r.source == FEED and r.end in covered)]
    return sorted(
        (r for r in own + fed if dry or r.inches != 0 or r.earlier), key=lambda r: (r.end, r.source)
    )


def _from_feed(
    db: Session, coverage: Coverage, since: datetime, now: datetime, dry: bool
) -> Iterator[Reading]:
    since, until = max(coverage.since, since), min(coverage.until or now, now)
    if coverage.cell_id:
        yield from _readings(
            db,
            col(ReadingRow.cell_id) == coverage.cell_id,
            col(ReadingRow.dry).in_([False, dry]),
            col(ReadingRow.end) > since,
            col(ReadingRow.end) <= until,
        )
    for start in missing_hours(db, coverage.cell_id, since, min(until, settled_by(now))):
        yield Reading.model_construct(source=FEED, start=start, end=start + HOUR, inches=None)


def missing_hours(
    db: Session, cell_id: str | None, since: datetime, until: datetime
) -> Iterator[datetime]:
    """The start of each hour that a cell lacks, of those that end after `since` and by `until`."""
    start = top_of_hour(since)
    query = select(col(FeedDay.day), FeedDay.known_hours).where(
        FeedDay.cell_id == (cell_id or ""), FeedDay.day >= start.date()
    )
    known: dict[date, int] = dict(db.exec(query).all())
    while start + HOUR <= until:
        if not known.get(start.date(), 0) >> start.hour & 1:
            yield start
        start += HOUR


def _readings(db: Session, *conditions: ColumnElement[bool]) -> list[Reading]:
    rows = db.exec(select(ReadingRow).where(*conditions).order_by(col(ReadingRow.id)))
    return [_reading(row) for row in rows]


def _reading(row: ReadingRow) -> Reading:
    reading = Reading.model_construct(
        source=row.source,
        start=row.start,
        end=row.end,
        inches=None if row.inches is None else Decimal(row.inches),
    )
    arrival = {"known": row.known, "earlier": tuple(map(Revision.model_validate, row.earlier))}
    return reading.model_copy(update={name: value for name, value in arrival.items() if value})
