"""Finds gaps in the rain record, and totals the record by day."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from operator import itemgetter
from zoneinfo import ZoneInfo

from inspector.core.calendar import DAY, HOUR, day_of, end_of, last_day, local_moment, top_of_hour
from inspector.core.languages import tr_context
from inspector.models.logfile import Reading
from inspector.rules.rain.revisions import FEED_LAG
from inspector.rules.rain.storms import ending_within
from inspector.rules.rain.sums import FORM_PRECISION, total_of

Span = tuple[datetime, datetime]
DRY = Decimal("0.0")  # As the rain log's CSV writes it.


def settled_by(now: datetime) -> datetime:
    """Return the time up to which an unreported hour counts as unknown rather than awaited."""
    return top_of_hour(now - FEED_LAG)


def unknown_spans(readings: Iterable[Reading], start: datetime, end: datetime) -> Iterator[Span]:
    """Yield the spans between `start` and `end` for which no source has a figure."""
    for begins, ends in sorted([(r.start, r.end) for r in readings if r.inches is not None]):
        if begins > start and min(begins, end) - start > FORM_PRECISION:
            yield start, min(begins, end)
        start = ends if ends > start else start
    if end - start > FORM_PRECISION:
        yield start, end


def hours_in(spans: Iterable[Span]) -> int:
    return -(-sum((end - start for start, end in spans), timedelta()) // HOUR)


@dataclass
class RainDay:
    day: date
    unknown_hours: int
    awaited_hours: int
    deferred: bool  # Some of its rain may be in a total that was read on a later day.
    by_source: dict[str, Decimal] = field(default_factory=dict)
    partial: set[str] = field(default_factory=set)  # Sources with a figure for only part of it.

    def figure(self, source: str) -> Decimal | None:
        """Return one source's figure. Its zero stands only if it covers the whole day."""
        inches = self.by_source.get(source)
        return None if not inches and source in self.partial else inches

    @property
    def inches(self) -> Decimal | None:
        """The wettest source's figure. Sources are never added together."""
        return max(self.by_source.values(), default=None)

    @property
    def record(self) -> str:
        """A label for how complete the day's figure is."""
        if self.unknown_hours:
            return (
                tr_context("rain", "Unknown")
                if self.inches is None
                else tr_context("rain", "Partly unknown")
            )
        if self.deferred:
            return (
                tr_context("rain", "Partly in a later total")
                if self.inches
                else tr_context("rain", "In a later total")
            )
        if self.awaited_hours:
            return tr_context("rain", "Not all in yet")
        return tr_context("rain", "Rain") if self.inches else tr_context("rain", "Dry")


def rain_days(
    readings: Sequence[Reading], start: datetime, end: datetime, now: datetime, zone: ZoneInfo
) -> list[RainDay]:
    """Total each local day from `start` to `end`. A reading counts on the day that it ends.

    `readings` are in order of their end.
    """
    dry_totals = _dry_totals_by_day(readings, start, end, zone)
    # With no readings at all, even a span shorter than FORM_PRECISION is a gap.
    gaps = list(unknown_spans(readings, start, end)) if readings else [(start, end)]
    days: list[RainDay] = []
    day = start.astimezone(zone).date()
    while (day_start := local_moment(day, time.min, zone)) < end:
        day_end = end_of(day, zone)
        settled = min(max(settled_by(now), day_start), day_end)
        # A short reading that spans midnight covers part of this day too.
        near = ending_within(readings, day_start, day_end + HOUR)
        own = [r for r in near if r.end <= day_end or r.end - r.start <= HOUR]
        own += dry_totals.get(day, ())
        span = max(day_start, start), min(day_end, end)
        deferred = hours_in(unknown_spans(own, *span)) > _hours(gaps, *span)
        unknown, awaited = _hours(gaps, day_start, settled), _hours(gaps, settled, day_end)
        totals = _by_source(ending_within(near, *span))
        partial = {
            source
            for source in totals
            if any(unknown_spans((r for r in own if r.source == source), *span))
        }
        days.append(RainDay(day, unknown, awaited, deferred, totals, partial))
        day += DAY
    return days


def _dry_totals_by_day(
    readings: Iterable[Reading], start: datetime, end: datetime, zone: ZoneInfo
) -> dict[date, list[Reading]]:
    """Return the dry totals that span midnight, under each day that they cover."""
    found: dict[date, list[Reading]] = {}
    for total in (r for r in readings if r.end - r.start > HOUR and r.inches == 0):
        if last_day(total.end, zone) > day_of(total.start, zone):
            first, last = day_of(max(total.start, start), zone), day_of(min(total.end, end), zone)
            for offset in range((last - first).days + 1):
                found.setdefault(first + offset * DAY, []).append(total)
    return found


def _by_source(readings: Iterable[Reading]) -> dict[str, Decimal]:
    known: dict[str, list[Reading]] = {}
    for reading in readings:
        if reading.inches is not None:
            known.setdefault(reading.source, []).append(reading)
    return {source: total_of(own) or DRY for source, own in known.items()}


def _hours(gaps: Sequence[Span], start: datetime, end: datetime) -> int:
    first = bisect_right(gaps, start, key=itemgetter(1))
    within = gaps[first : bisect_left(gaps, end, key=itemgetter(0))]
    return hours_in((max(a, start), min(b, end)) for a, b in within)
