"""A site's rain: its own readings, its cell's, the city's, and a null for each hour radar lacks."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from inspector.models.logfile import Reading, Revision
from inspector.models.tables import CityReading, Coverage, FeedDay, ReadingRow, Site
from inspector.rules.calendar import HOUR, top_of_hour
from inspector.rules.gaps import settled_by
from inspector.rules.sources import AIRPORT, CITY_GAUGE, RADAR

LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)
FAR_OFF = datetime(2200, 1, 1, tzinfo=UTC)
# How far back before a site came into the product it takes the feed's and the city's rain.
FIRST_READ = timedelta(days=14)


def load_readings(
    db: Session,
    site: Site,
    now: datetime,
    *,
    dry: bool,
    since: datetime = LONG_AGO,
    until: datetime = FAR_OFF,
) -> list[Reading]:
    """Readings that end after `since` and by `until`, in order. Gauge entries are in the log."""
    mine = (col(ReadingRow.site_id) == site.id, col(ReadingRow.end) > since)
    coverages = db.exec(select(Coverage).where(Coverage.site_id == site.id)).all()
    shared = [r for c in coverages for r in _from_feed(db, c, since, min(now, until), now, dry)]
    shared += _from_the_city(db, site, since, until)
    own = _readings(db, *mine, col(ReadingRow.end) <= until, col(ReadingRow.dry).in_([False, dry]))
    # An imported log may hold these sources' own hours. A figure that it brought stands.
    figures = select(ReadingRow.source, ReadingRow.end).where(
        *mine,
        col(ReadingRow.source).in_([RADAR, AIRPORT, CITY_GAUGE]),
        col(ReadingRow.inches).is_not(None),
    )
    brought = set(db.exec(figures).all()) if shared else set()
    shared = [reading for reading in shared if (reading.source, reading.end) not in brought]
    covered = {(reading.source, reading.end) for reading in shared}
    own = [reading for reading in own if (reading.source, reading.end) not in covered]
    return sorted(
        (r for r in own + shared if dry or r.inches != 0 or r.earlier),
        key=lambda reading: (reading.end, reading.source),
    )


def _from_feed(
    db: Session, coverage: Coverage, since: datetime, until: datetime, now: datetime, dry: bool
) -> Iterator[Reading]:
    since, until = max(coverage.since, since), min(coverage.until or until, until)
    if coverage.cell_id:
        yield from _readings(
            db,
            col(ReadingRow.cell_id) == coverage.cell_id,
            col(ReadingRow.dry).in_([False, dry]),
            col(ReadingRow.end) > since,
            col(ReadingRow.end) <= until,
        )
    for start in missing_hours(db, coverage.cell_id, since, min(until, settled_by(now))):
        yield Reading.model_construct(source=RADAR, start=start, end=start + HOUR, inches=None)


def _from_the_city(db: Session, site: Site, since: datetime, until: datetime) -> list[Reading]:
    query = select(CityReading).where(
        CityReading.end > max(since, site.created - FIRST_READ),
        CityReading.end <= min(until, site.closed_at or until),
    )
    return [
        _reading(CITY_GAUGE, row.start, row.end, row.inches, row.known, row.earlier)
        for row in db.exec(query)
    ]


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
    return [
        _reading(r.source, r.start, r.end, r.inches, r.known, r.earlier, via=r.via, entry=r.entry)
        for r in rows
    ]


def _reading(
    source: str,
    start: datetime,
    end: datetime,
    inches: str | None,
    known: datetime | None,
    earlier: list[dict[str, Any]],
    **origin: str | None,
) -> Reading:
    """Only what it has is set, so that a log file gives no more."""
    more = {"known": known, "earlier": tuple(map(Revision.model_validate, earlier)), **origin}
    given: dict[str, Any] = {name: value for name, value in more.items() if value}
    amount = None if inches is None else Decimal(inches)
    return Reading.model_construct(source=source, start=start, end=end, inches=amount, **given)
