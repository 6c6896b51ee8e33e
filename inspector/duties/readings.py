"""Loads a site's rain: its own readings, its cell's, the city's, and nulls for radar's gaps."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache
from operator import attrgetter
from typing import Any

from sqlalchemy import bindparam, false, or_, select
from sqlmodel import Session, col

from inspector.core.calendar import DAY, HOUR, top_of_hour
from inspector.models.logfile import Reading, Revision
from inspector.models.statements import AnyRow, columns_of, fetch
from inspector.models.tables import CityReading, Coverage, FeedDay, ReadingRow, Site
from inspector.rules.rain.gaps import settled_by
from inspector.rules.rain.sources import AIRPORT, CITY_GAUGE, RADAR
from inspector.rules.rain.storms import ending_within

LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)
FAR_OFF = datetime(2200, 1, 1, tzinfo=UTC)
# How much feed and city rain a site takes from before it was added.
FIRST_READ = timedelta(days=14)
ZERO = Decimal("0.0")  # As the feed writes it.
WHOLE_DAY = 2**24 - 1
SHARED_SOURCES = (RADAR, AIRPORT, CITY_GAUGE)

_FIGURE = ("start", "end", "inches", "known", "earlier")
_ENDING = (col(ReadingRow.end) > bindparam("since"), col(ReadingRow.end) <= bindparam("until"))
_STORED = select(*columns_of(ReadingRow, "site_id", "cell_id", "source", "via", "entry", *_FIGURE))
_WANTED = col(ReadingRow.dry).in_([False, bindparam("dry")])
_OWN = _STORED.where(
    col(ReadingRow.site_id).in_(bindparam("sites")),
    or_(_WANTED, col(ReadingRow.source).in_(SHARED_SOURCES)),
    *_ENDING,
).order_by(col(ReadingRow.id))
_OF_CELLS = _STORED.where(col(ReadingRow.cell_id).in_(bindparam("cells")), _WANTED, *_ENDING)
_OF_CELLS_WET_OR_FALLBACK = _OF_CELLS.where(
    or_(col(ReadingRow.dry) == false(), col(ReadingRow.via).is_not(None))
)
_OF_THE_CITY = select(*columns_of(CityReading, *_FIGURE)).where(
    col(CityReading.end) > bindparam("since"), col(CityReading.end) <= bindparam("until")
)
_COVERAGES = select(*columns_of(Coverage, "site_id", "cell_id", "since", "until")).where(
    col(Coverage.site_id).in_(bindparam("sites"))
)
_KNOWN_HOURS = select(*columns_of(FeedDay, "cell_id", "day", "known_hours")).where(
    col(FeedDay.cell_id).in_(bindparam("cells")), col(FeedDay.day) >= bindparam("first")
)


class Dry(Enum):
    """How much detail to load for dry hours, which are most hours."""

    NOTHING = auto()  # Leave them out, since they change no duty.
    BARE = auto()  # Only that they were dry, taken from `FeedDay.known_hours`.
    ALL = auto()  # The stored rows, with when each figure arrived.


class Radar:
    """The radar cells that cover some sites, and their known hours from `since` on."""

    def __init__(self, db: Session, sites: Sequence[Site], since: datetime) -> None:
        self.coverages: dict[str, list[AnyRow]] = {site.id: [] for site in sites}
        for coverage in fetch(db, _COVERAGES, sites=list(self.coverages)):
            self.coverages[coverage.site_id].append(coverage)
        self.cells = {c.cell_id for found in self.coverages.values() for c in found if c.cell_id}
        self.known = known_hours(db, self.cells, since)

    def feeds(self, site: Site) -> bool:
        return any(c.cell_id and c.until is None for c in self.coverages[site.id])

    def is_whole(self, site: Site, since: datetime, until: datetime) -> bool:
        """Return whether one cell has a figure for every hour from `since` to `until`."""
        return any(
            coverage.since <= since
            and until <= (coverage.until or until)
            and not any(missing_hours(self.known.get(coverage.cell_id, {}), since, until))
            for coverage in self.coverages[site.id]
        )


class Rain:
    """Some sites' readings that end after `since` and by `until`, read in the same few queries."""

    def __init__(
        self,
        db: Session,
        sites: Sequence[Site],
        *,
        dry: Dry,
        since: datetime = LONG_AGO,
        until: datetime = FAR_OFF,
    ) -> None:
        self.dry, self.since, self.until = dry, since, until
        self.radar, span = Radar(db, sites, since), {"since": since, "until": until}
        wanted = {"dry": dry is not Dry.NOTHING, **span}
        self.own: dict[str, list[Reading]] = {site.id: [] for site in sites}
        for row in fetch(db, _OWN, sites=list(self.own), **wanted):
            self.own[row.site_id].append(_reading(row, row.source, row.via, row.entry))
        self.cells: dict[str, list[Reading]] = {cell: [] for cell in self.radar.cells}
        query = _OF_CELLS_WET_OR_FALLBACK if dry is Dry.BARE else _OF_CELLS
        rows = fetch(db, query, cells=list(self.cells), **wanted) if self.cells else []
        for row in sorted(rows, key=lambda row: row.end):
            self.cells[row.cell_id].append(_reading(row, row.source, row.via))
        self.city = [_reading(row, CITY_GAUGE) for row in fetch(db, _OF_THE_CITY, **span)]

    def of(self, site: Site, now: datetime) -> list[Reading]:
        """Return a site's readings in order of their end. Gauge entries are not among them."""
        shared = [r for c in self.radar.coverages[site.id] for r in self._from_feed(c, now)]
        first, last = site.created - FIRST_READ, site.closed_at or FAR_OFF
        shared += [reading for reading in self.city if first < reading.end <= last]
        found = _merged(own, shared) if (own := self.own[site.id]) else shared
        if self.dry is Dry.NOTHING:
            found = [reading for reading in found if reading.inches != 0 or reading.earlier]
        return sorted(found, key=attrgetter("end", "source"))

    def _from_feed(self, coverage: AnyRow, now: datetime) -> Iterator[Reading]:
        since = max(coverage.since, self.since)
        until = min(coverage.until or now, now, self.until)
        yield from (stored := ending_within(self.cells.get(coverage.cell_id, []), since, until))
        known = self.radar.known.get(coverage.cell_id, {})
        for start in missing_hours(known, since, min(until, settled_by(now))):
            yield _hour(start, None)
        if self.dry is Dry.BARE:
            listed = {reading.start for reading in stored}.union(missing_hours(known, since, until))
            first = top_of_hour(since)
            hours = (first + n * HOUR for n in range((until - first) // HOUR))
            yield from (_hour(start, ZERO) for start in hours if start not in listed)


@lru_cache(maxsize=2048)
def _hour(start: datetime, inches: Decimal | None) -> Reading:
    return Reading.model_construct(source=RADAR, start=start, end=start + HOUR, inches=inches)


def load_readings(
    db: Session,
    site: Site,
    now: datetime,
    *,
    dry: Dry,
    since: datetime = LONG_AGO,
    until: datetime = FAR_OFF,
) -> list[Reading]:
    return Rain(db, [site], dry=dry, since=since, until=until).of(site, now)


def _merged(own: Sequence[Reading], shared: Sequence[Reading]) -> list[Reading]:
    """Merge both lists. An imported log's own figure for an hour beats the shared source's."""
    imported = {(reading.source, reading.end) for reading in own if reading.inches is not None}
    kept = [reading for reading in shared if (reading.source, reading.end) not in imported]
    covered = {(reading.source, reading.end) for reading in kept}
    return [reading for reading in own if (reading.source, reading.end) not in covered] + kept


def known_hours(db: Session, cells: Iterable[str], since: datetime) -> dict[str, dict[date, int]]:
    found: dict[str, dict[date, int]] = {cell: {} for cell in cells}
    first = top_of_hour(since).date()
    for cell, day, hours in (
        fetch(db, _KNOWN_HOURS, cells=list(found), first=first) if found else []
    ):
        found[cell][day] = hours
    return found


def missing_hours(
    known: Mapping[date, int], since: datetime, until: datetime
) -> Iterator[datetime]:
    """Yield the start of each unknown hour that ends after `since` and by `until`."""
    start = top_of_hour(since)
    while start + HOUR <= until:
        hours = known.get(start.date(), 0)
        if hours == WHOLE_DAY:
            start = datetime.combine(start.date() + DAY, time.min, UTC)
            continue
        if not hours >> start.hour & 1:
            yield start
        start += HOUR


def _reading(row: AnyRow, source: str, via: str | None = None, entry: str | None = None) -> Reading:
    """Build a reading with its empty fields unset, so that an exported log omits them."""
    start, end, inches, known, earlier = row[-len(_FIGURE) :]
    revisions = tuple(map(Revision.model_validate, earlier)) if earlier else ()
    more: dict[str, Any] = {"known": known, "earlier": revisions, "via": via, "entry": entry}
    given = {"source", "start", "end", "inches", *(name for name in more if more[name])}
    amount = None if inches is None else Decimal(inches)
    return Reading.model_construct(
        given, source=source, start=start, end=end, inches=amount, **more
    )
