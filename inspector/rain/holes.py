"""The hours of a cell that no grid has given, and when to ask the other feeds for them."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from sqlmodel import Session, col, select

from inspector.core.calendar import DAY, HOUR, top_of_hour
from inspector.duties.known_hours import (
    KnownHours,
    bit_of,
    day_of_hour,
    ends_of,
    mask_of,
    midnight_of,
)
from inspector.duties.readings import FAR_OFF
from inspector.models.statements import AnyRow, fetch
from inspector.models.tables import Cell, Coverage, FeedDay, ReadingRow
from inspector.rain.coverage import REVISED_FOR, in_use
from inspector.rain.fallback import USUAL_LAG, ZERO_WAITS
from inspector.rain.feeds.feed_client import RETRY_AFTER

# Stage IV is loaded just after the hour, and a reply from before that is cached for an hour.
ASK_AT = timedelta(minutes=12)
# The ages at which a hole is asked for again while MRMS is on. At the last, its zero counts.
ASK_AGAIN = (4 * HOUR, DAY, ZERO_WAITS)


class Holes:
    """One cell's hours that its sites need, less those that a grid gave or may yet give."""

    def __init__(self, db: Session, cell: Cell, now: datetime) -> None:
        self.now, self.lag = now, USUAL_LAG if cell.domain else timedelta()
        covering = select(Coverage.since, Coverage.until).where(Coverage.cell_id == cell.id)
        spans = db.exec(covering.where(in_use(now)).distinct()).all()
        self.in_use = bool(spans)
        since = min((since for since, _ in spans), default=now)
        known = KnownHours(db, [cell.id], since)
        self.by_grid, self.by_any = known.by_grid[cell.id], known.by_any[cell.id]
        self.grid_spans = known.spans[cell.id]
        self.masks: dict[date, int] = {}
        for day in (since.date() + n * DAY for n in range((now.date() - since.date()).days + 1)):
            needed = 0
            for first, last in spans:
                needed |= mask_of(day, first, min(last or now, now - self.lag))
            if needed := needed & ~self.by_grid.get(day, 0):
                self.masks[day] = needed
        query = select(FeedDay).where(FeedDay.cell_id == cell.id, FeedDay.day >= since.date())
        self.progress = {row.day: row for row in fetch(db, query)}
        wet = ReadingRow.cell_id == cell.id, ~col(ReadingRow.dry), col(ReadingRow.grid).is_(None)
        ends = db.exec(select(ReadingRow.end).where(*wet, ReadingRow.end > since))
        self.wet_days = set(map(day_of_hour, ends))

    def ends(self, day: date) -> list[datetime]:
        return _ends_in(day, self.masks.get(day, 0))

    def _unfilled(self, day: date) -> int:
        return self.masks[day] & ~self.by_any.get(day, 0)

    def unknown(self) -> Iterator[datetime]:
        """Yield the end of each hole that no feed has filled."""
        for day in filter(self._unfilled, self.masks):
            yield from _ends_in(day, self._unfilled(day))

    def outside_spans(self, day: date) -> int:
        """Return the day's holes that MRMS has not been asked for."""
        mask = self.masks[day]
        for span in self.grid_spans:
            mask &= ~mask_of(day, span.since, span.until)
        return mask

    def was_asked(self, day: date) -> bool:
        row = self.progress.get(day)
        return bool(row and (row.answered or row.error))

    def next_requests(self, *, mrms_on: bool, force: bool = False) -> dict[date, datetime]:
        """Return each day that has holes, with the time of its next request."""
        return {day: self._next_request(day, mrms_on, force) for day in self.masks}

    def _next_request(self, day: date, mrms_on: bool, force: bool) -> datetime:
        row: AnyRow | None = self.progress.get(day)
        if row is None or row.answered is None or row.error:
            first = self.ends(day)[0] + self.lag + ASK_AT
            return self.now if force else row.asked + RETRY_AFTER if row and row.error else first
        if row.answered - midnight_of(day) > REVISED_FOR:
            return FAR_OFF
        daily = next_asking_time(row.asked + DAY - HOUR)
        if not mrms_on:
            if row.asked - midnight_of(day) <= 2 * DAY or self._unfilled(day):
                return self.now if force else next_asking_time(row.asked)
            return daily
        times = (end + age + ASK_AT for end in self.ends(day) for age in (self.lag, *ASK_AGAIN))
        coming = [time for time in times if time > row.asked]
        if coming or self._unfilled(day):
            return self.now if force else min(coming, default=daily)
        # Later revisions rescale rain, which leaves a zero as it is.
        return daily if day in self.wet_days else FAR_OFF

    def days_for_airport(self) -> dict[date, datetime]:
        """Return each recent day that Stage IV has left unknown, with when to ask the airport."""
        return {
            day: next_asking_time(max(row.asked, row.filled or row.asked))
            for day, row in self.progress.items()
            if day in self.masks and self._unfilled(day) and row.answered
            if self.now - midnight_of(day) <= REVISED_FOR
        }


def next_asking_time(after: datetime) -> datetime:
    return top_of_hour(after - ASK_AT) + HOUR + ASK_AT


def _ends_in(day: date, mask: int) -> list[datetime]:
    return [end for end in ends_of(day) if mask & bit_of(end)]
