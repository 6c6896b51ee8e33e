"""Finds which hours of a cell have a figure, since one that a grid gave as dry has no row."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, time

from sqlalchemy import bindparam, select
from sqlmodel import Session, col

from inspector.core.calendar import DAY, HOUR, top_of_hour
from inspector.models.statements import AnyRow, among, columns_of, fetch
from inspector.models.tables import GRID_CELL, FeedDay, GridDay, GridFile, GridSpan

# A day's hours are a mask, in which bit n is the hour that starts at n:00 UTC.
WHOLE_DAY = 2**24 - 1
Masks = dict[date, int]

_FEED_DAYS = select(*columns_of(FeedDay, "cell_id", "day", "known_hours", "grid_gaps")).where(
    among(col(FeedDay.cell_id), "cells"), col(FeedDay.day) >= bindparam("first")
)
_SPANS = select(*columns_of(GridSpan, "id", "cell_id", "domain", "since", "until")).where(
    among(col(GridSpan.cell_id), "cells")
)
_GRID_DAYS = select(*columns_of(GridDay, "domain", "day", "read_through")).where(
    among(col(GridDay.domain), "domains"), col(GridDay.day) >= bindparam("first")
)


def midnight_of(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def ends_of(day: date) -> list[datetime]:
    return [midnight_of(day) + n * HOUR for n in range(1, DAY // HOUR + 1)]


def day_of_hour(end: datetime) -> date:
    return (end.astimezone(UTC) - HOUR).date()


def bit_of(end: datetime) -> int:
    return 1 << (end.astimezone(UTC) - HOUR).hour


def mask_of(day: date, since: datetime, until: datetime | None) -> int:
    """Return the day's hours that end after `since` and by `until`."""
    midnight = midnight_of(day)
    first = min(max((since - midnight) // HOUR, 0), 24)
    last = min(max((until - midnight) // HOUR, 0), 24) if until else 24
    return ((1 << last) - 1) >> first << first


class KnownHours:
    """Some cells' hours from `since` on: those that any feed gave, and those that a grid did."""

    def __init__(self, db: Session, cells: Iterable[str], since: datetime) -> None:
        self.by_any: dict[str, Masks] = {cell: {} for cell in cells}
        self.by_grid: dict[str, Masks] = {cell: {} for cell in self.by_any}
        self.spans: dict[str, list[AnyRow]] = defaultdict(list)
        first = top_of_hour(since).date()
        if on_a_grid := [cell for cell in self.by_any if cell.startswith(GRID_CELL)]:
            self._load_grids(db, on_a_grid, first)
        days = fetch(db, _FEED_DAYS, cells=list(self.by_any), first=first) if self.by_any else []
        for cell, day, stored, gaps in days:
            self.by_any[cell][day] = stored
            if gaps and day in self.by_grid[cell]:
                self.by_grid[cell][day] &= ~gaps
        for cell in on_a_grid:
            for day, hours in self.by_grid[cell].items():
                self.by_any[cell][day] = self.by_any[cell].get(day, 0) | hours

    def _load_grids(self, db: Session, cells: list[str], first: date) -> None:
        spans = fetch(db, _SPANS, cells=cells)
        if not spans:
            return
        for span in spans:
            self.spans[span.cell_id].append(span)
        first = max(first, min(span.since for span in spans).date())
        domains = sorted({span.domain for span in spans})
        for domain, day, read_through in fetch(db, _GRID_DAYS, domains=domains, first=first):
            least = min(read_through)
            for span_id, cell, its_domain, since, until in spans:
                found = self.by_grid[cell]
                if its_domain == domain and found.get(day) != WHOLE_DAY:
                    read = WHOLE_DAY if span_id <= least else _read_for(span_id, read_through)
                    found[day] = found.get(day, 0) | read & mask_of(day, since, until)

    def has_read(self, cell: str, file: GridFile) -> bool:
        """Return whether a file has been read for a cell."""
        return any(
            span.domain == file.domain
            and span.id <= file.read_through
            and span.since < file.end <= (span.until or file.end)
            for span in self.spans[cell]
        )


def _read_for(span_id: int, read_through: list[int]) -> int:
    return sum(1 << hour for hour, newest in enumerate(read_through) if span_id <= newest)


def missing_hours(
    known: Mapping[date, int], since: datetime, until: datetime
) -> Iterator[datetime]:
    """Yield the start of each unknown hour that ends after `since` and by `until`."""
    start = top_of_hour(since)
    while start + HOUR <= until:
        hours = known.get(start.date(), 0)
        if hours == WHOLE_DAY:
            start = midnight_of(start.date() + DAY)
            continue
        if not hours >> start.hour & 1:
            yield start
        start += HOUR
