"""Loads a site's rain: its own readings, its cell's, the city's, and nulls for radar's gaps."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from enum import Enum, auto
from functools import cache, lru_cache
from operator import attrgetter, itemgetter
from typing import Any, TypeVar

from sqlalchemy import Executable, bindparam, false, literal, null, or_, select, true, union_all
from sqlmodel import Session, col

from inspector.core.calendar import HOUR, top_of_hour
from inspector.duties.corrected_rain import corrected, second_pass
from inspector.duties.known_hours import KnownHours, bit_of, day_of_hour, missing_hours
from inspector.models.logfile import Reading, Revision
from inspector.models.statements import AnyRow, among, columns_of, fetch
from inspector.models.tables import CityReading, Coverage, GridFile, ReadingRow, Site
from inspector.rules.rain.gaps import settled_by
from inspector.rules.rain.sources import AIRPORT, CITY_GAUGE, RADAR, VIA_PASSES, VIA_STAGE4
from inspector.rules.rain.storms import ending_within

LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)
FAR_OFF = datetime(2200, 1, 1, tzinfo=UTC)
# How much feed and city rain a site takes from before it was added.
FIRST_READ = timedelta(days=14)
ZERO = Decimal("0.0")  # As the feed writes it.
SHARED_SOURCES = (RADAR, AIRPORT, CITY_GAUGE)

C = TypeVar("C", Coverage, AnyRow)

_FIGURE = ("start", "end", "inches", "known", "earlier")
_ORIGIN = ("via", "grid", "entry")
_ENDING = (col(ReadingRow.end) > bindparam("since"), col(ReadingRow.end) <= bindparam("until"))
_STORED = select(*columns_of(ReadingRow, *_FIGURE, "source", *_ORIGIN, "site_id", "cell_id", "id"))
_WANTED = col(ReadingRow.dry).in_([false(), bindparam("dry")])
_OF_SITES = _STORED.where(among(col(ReadingRow.site_id), "sites"), *_ENDING)
_OWN = (_OF_SITES.where(col(ReadingRow.dry).in_([false(), true()])),)
# An imported log's dry hour is needed only where it may overrule a shared source's figure.
_OWN_WET_OR_OVERRULING = (
    _OF_SITES.where(col(ReadingRow.dry) == false()),
    _OF_SITES.where(
        col(ReadingRow.dry) == true(),
        col(ReadingRow.end) > bindparam("shared_from"),
        or_(*(col(ReadingRow.source) == source for source in SHARED_SOURCES)),
    ),
)
_OF_CELLS = _STORED.where(among(col(ReadingRow.cell_id), "cells"), _WANTED, *_ENDING)
_OF_CELLS_WET_OR_FALLBACK = _OF_CELLS.where(
    or_(col(ReadingRow.dry) == false(), col(ReadingRow.via) != VIA_STAGE4)
)
_OF_THE_CITY = select(
    *columns_of(CityReading, *_FIGURE),
    literal(CITY_GAUGE),
    *(null().label(name) for name in (*_ORIGIN, "site_id", "cell_id")),
    literal(0),
).where(col(CityReading.end) > bindparam("since"), col(CityReading.end) <= bindparam("until"))
_COVERAGES = (
    select(*columns_of(Coverage, "site_id", "cell_id", "since", "until", "mistyped", "replaced"))
    .where(among(col(Coverage.site_id), "sites"))
    .order_by(col(Coverage.id))
)


class Dry(Enum):
    """How much detail to load for dry hours, which are most hours."""

    NOTHING = auto()  # Leave them out, since they change no duty.
    BARE = auto()  # Only that they were dry, taken from `KnownHours`.
    ALL = auto()  # With the feed that gave each figure, and when it arrived.


@cache
def _readings(own: Dry, of_cells: Dry) -> Executable:
    """Select the sites' own readings, their cells' and the city's, each in the detail given."""
    return union_all(
        *(_OWN_WET_OR_OVERRULING if own is Dry.NOTHING else _OWN),
        _OF_CELLS_WET_OR_FALLBACK if of_cells is Dry.BARE else _OF_CELLS,
        _OF_THE_CITY,
    )


def in_order(by_id: Iterable[C]) -> list[C]:
    """Return a site's coverages as added, but with a backdated start's before those it precedes."""
    found: list[C] = []
    for new in by_id:
        later = (n for n, c in enumerate(found) if new.until and new.since < new.until <= c.since)
        found.insert(next(later, len(found)), new)
    return found


class Radar:
    """The radar cells that cover some sites, and their known hours from `since` on."""

    def __init__(self, db: Session, sites: Sequence[Site], since: datetime) -> None:
        self.coverages: dict[str, list[AnyRow]] = {site.id: [] for site in sites}
        for coverage in fetch(db, _COVERAGES, sites=list(self.coverages)):
            self.coverages[coverage.site_id].append(coverage)
        self.coverages = {site: in_order(found) for site, found in self.coverages.items()}
        self.cells = {c.cell_id for found in self.coverages.values() for c in found if c.cell_id}
        self.hours = KnownHours(db, self.cells, since)
        self.known = self.hours.by_any

    def feeds(self, site: Site) -> bool:
        return any(c.cell_id and c.until is None for c in self.coverages[site.id])

    def is_whole(self, site: Site, since: datetime, until: datetime) -> bool:
        """Return whether the feeds have a figure for every hour from `since` to `until`."""
        for coverage in (c for c in self.coverages[site.id] if not c.replaced):
            last = min(until, coverage.until or until)
            if coverage.since <= since <= last:
                if any(missing_hours(self.known.get(coverage.cell_id, {}), since, last)):
                    return False
                if last == until:
                    return True
                since = last
        return False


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
        self.radar = Radar(db, sites, since)
        coverages = [c for found in self.radar.coverages.values() for c in found]
        starts = [*(c.since for c in coverages), *(site.created - FIRST_READ for site in sites)]
        # A corrected hour needs the right place's whole figure, even if that is zero.
        self.detail = Dry.ALL if any(c.replaced and c.until > since for c in coverages) else dry
        self.own: dict[str, list[Reading]] = {site.id: [] for site in sites}
        self.cells: dict[str, list[Reading]] = {cell: [] for cell in self.radar.cells}
        self.city: list[Reading] = []
        rows = fetch(
            db,
            _readings(dry, self.detail),
            sites=list(self.own),
            cells=list(self.cells),
            dry=self.detail is not Dry.NOTHING,
            shared_from=min(starts, default=since),
            since=since,
            until=until,
        )
        for *reading, site_id, cell_id, _ in sorted(rows, key=itemgetter(-1)):  # As stored.
            owner = self.own[site_id] if site_id else self.cells[cell_id] if cell_id else self.city
            owner.append(_reading(reading))
        if self.detail is Dry.ALL:
            self._add_dry_hours_of_grids(db)
        for readings in self.cells.values():
            readings.sort(key=attrgetter("end"))

    def _add_dry_hours_of_grids(self, db: Session) -> None:
        hours = self.radar.hours
        if not (spans := [span for found in hours.spans.values() for span in found]):
            return
        query = select(GridFile).where(
            col(GridFile.domain).in_({span.domain for span in spans}),
            col(GridFile.end) > max(self.since, min(span.since for span in spans)),
            col(GridFile.end) <= self.until,
        )
        files = db.scalars(query.order_by(col(GridFile.pass_number).desc())).all()
        for cell, by_grid in hours.by_grid.items():
            listed = {reading.end for reading in self.cells[cell]}
            for file in files if by_grid else ():
                is_known = by_grid.get(day_of_hour(file.end), 0) & bit_of(file.end)
                if is_known and file.end not in listed and hours.has_read(cell, file):
                    listed.add(file.end)
                    self.cells[cell].append(_dry_hour(file))

    def of(self, site: Site, now: datetime) -> list[Reading]:
        """Return a site's readings in order of their end. Gauge entries are not among them."""
        own, coverages = self.own[site.id], self.radar.coverages[site.id]
        imported: list[Reading] = []
        if any(coverage.replaced for coverage in coverages):
            # An imported log's radar was read for the wrong position too.
            imported = [reading for reading in own if reading.source == RADAR]
            own = [reading for reading in own if reading.source != RADAR]
        shared = self._from_feeds(coverages, imported, now)
        first, last = site.created - FIRST_READ, site.closed_at or FAR_OFF
        shared += [reading for reading in self.city if first < reading.end <= last]
        found = _merged(own, shared) if own else shared
        if self.dry is Dry.NOTHING:
            found = [reading for reading in found if reading.inches != 0 or reading.earlier]
        return sorted(found, key=attrgetter("end", "source"))

    def _from_feeds(
        self, coverages: Sequence[AnyRow], imported: list[Reading], now: datetime
    ) -> list[Reading]:
        """Return the feeds' readings. A coverage overlaps only the mistyped ones before it."""
        found: list[Reading] = []
        wrong_until, replaced = LONG_AGO, None
        for coverage in coverages:
            readings = list(self._from_feed(coverage, now))
            again = [reading for reading in readings if reading.end <= wrong_until]
            if replaced and coverage.since < wrong_until:
                found, imported = _merged(imported, found), []
                old = [reading for reading in found if reading.end > coverage.since]
                found = [reading for reading in found if reading.end <= coverage.since]
                found += corrected(old, again, replaced)
            found += [reading for reading in readings if reading.end > wrong_until]
            if coverage.mistyped:
                wrong_until, replaced = max(wrong_until, coverage.until), coverage.replaced
        found = _merged(imported, found) if imported else found
        if replaced and coverages[-1].mistyped:  # The site has no position now.
            since = min(coverage.since for coverage in coverages if coverage.mistyped)
            old = [reading for reading in found if reading.end > since]
            found = [r for r in found if r.end <= since] + corrected(old, [], replaced)
        return found

    def _from_feed(self, coverage: AnyRow, now: datetime) -> Iterator[Reading]:
        since = max(coverage.since, self.since)
        until = min(coverage.until or now, now, self.until)
        yield from (stored := ending_within(self.cells.get(coverage.cell_id, []), since, until))
        known = self.radar.known.get(coverage.cell_id, {})
        # A grid's wet cells are stored just before its hour counts as read.
        early = {reading.start for reading in stored if reading.source == RADAR}
        for start in missing_hours(known, since, min(until, settled_by(now))):
            yield from [] if start in early else [_hour(start, None)]
        if self.detail is Dry.BARE:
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
    fed = {(reading.source, reading.end): reading for reading in shared}
    own = [second_pass(r, fed.get((r.source, r.end), r)) or r for r in own]
    imported = {(reading.source, reading.end) for reading in own if reading.inches is not None}
    kept = [reading for reading in shared if (reading.source, reading.end) not in imported]
    covered = {(reading.source, reading.end) for reading in kept}
    return [reading for reading in own if (reading.source, reading.end) not in covered] + kept


def _dry_hour(file: GridFile) -> Reading:
    figure = (file.end - HOUR, file.end, ZERO, file.known, ())
    return _reading((*figure, RADAR, VIA_PASSES[file.pass_number], file.digest, None))


def _reading(row: Sequence[Any]) -> Reading:
    """Build a reading with its empty fields unset, so that an exported log omits them."""
    start, end, inches, known, earlier, source, via, grid, entry, *_ = row
    amount = None if inches is None else Decimal(inches)
    revisions = tuple(map(Revision.model_validate, earlier)) if earlier else ()
    always = {"source": source, "start": start, "end": end, "inches": amount}
    more = {"known": known, "earlier": revisions, "via": via, "grid": grid, "entry": entry}
    return Reading.from_checked(always | more, {*always, *filter(more.get, more)})
