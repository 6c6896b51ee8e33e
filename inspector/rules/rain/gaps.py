"""Finds gaps in the rain record, and totals the record by day."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from inspector.core.calendar import DAY, HOUR, day_of, end_of, last_day, local_moment, top_of_hour
from inspector.models.logfile import Reading
from inspector.rules.rain.revisions import FEED_LAG
from inspector.rules.rain.sources import AIRPORT, RADAR
from inspector.rules.rain.storms import ending_within, total_of

Span = tuple[datetime, datetime]
# Forms keep minutes, so one gauge reading can start a few seconds after the last one ended.
IGNORED_GAP = timedelta(minutes=1)


def settled_by(now: datetime) -> datetime:
    """Return the time up to which an unreported hour counts as unknown rather than awaited."""
    return top_of_hour(now - FEED_LAG)


def unknown_spans(readings: Iterable[Reading], start: datetime, end: datetime) -> Iterator[Span]:
    """Yield the spans between `start` and `end` for which no source has a figure."""
    for begins, ends in sorted([(r.start, r.end) for r in readings if r.inches is not None]):
        if begins > start and min(begins, end) - start > IGNORED_GAP:
            yield start, min(begins, end)
        start = ends if ends > start else start
    if end - start > IGNORED_GAP:
        yield start, end


def conclusive(readings: Sequence[Reading], threshold: Decimal) -> list[Reading]:
    """Drop the airport's readings of a storm that reaches the threshold only with radar's added.

    Sources are never added together, so no duty opens. The site's gauge has to settle it.
    """
    wet = [r for r in readings if r.inches and r.source in (RADAR, AIRPORT)]
    doubtful: set[datetime] = set()
    for last in wet if any(reading.source == AIRPORT for reading in wet) else ():
        day = ending_within(wet, last.end - DAY, last.end)
        airport = total_of([reading for reading in day if reading.source == AIRPORT])
        if max(airport, total_of(day) - airport) < threshold <= total_of(day):
            doubtful.update(reading.end for reading in day)
    return [r for r in readings if not (r.source == AIRPORT and r.end in doubtful)]


def hours_in(spans: Iterable[Span]) -> int:
    return -(-sum((end - start for start, end in spans), timedelta()) // HOUR)


@dataclass
class RainDay:
    day: date
    unknown_hours: int
    awaited_hours: int
    deferred: bool  # Some of its rain may be in a total that was read on a later day.
    by_source: dict[str, Decimal] = field(default_factory=dict)

    @property
    def inches(self) -> Decimal | None:
        """The wettest source's figure. Sources are never added together."""
        return max(self.by_source.values(), default=None)

    @property
    def record(self) -> str:
        """A label for how complete the day's figure is."""
        if self.unknown_hours:
            return "Unknown" if self.inches is None else "Partly unknown"
        if self.deferred:
            return "Partly in a later total" if self.inches else "In a later total"
        if self.awaited_hours:
            return "Not all in yet"
        return "Rain" if self.inches else "Dry"


def rain_days(
    readings: Sequence[Reading], start: datetime, end: datetime, now: datetime, zone: ZoneInfo
) -> list[RainDay]:
    """Total each local day from `start` to `end`. A reading counts on the day that it ends.

    `readings` are in order of their end.
    """
    dry_totals = [r for r in readings if r.end - r.start > HOUR and r.inches == 0]
    dry_totals = [r for r in dry_totals if last_day(r.end, zone) > day_of(r.start, zone)]
    # With no readings at all, even a span shorter than IGNORED_GAP is a gap.
    gaps = list(unknown_spans(readings, start, end)) if readings else [(start, end)]
    days: list[RainDay] = []
    day = start.astimezone(zone).date()
    while (day_start := local_moment(day, time.min, zone)) < end:
        day_end = end_of(day, zone)
        settled = min(max(settled_by(now), day_start), day_end)
        # A short reading that spans midnight covers part of this day too.
        near = ending_within(readings, day_start, day_end + HOUR)
        own = [*(r for r in near if r.end <= day_end or r.end - r.start <= HOUR), *dry_totals]
        span = max(day_start, start), min(day_end, end)
        deferred = hours_in(unknown_spans(own, *span)) > _hours(gaps, *span)
        unknown, awaited = _hours(gaps, day_start, settled), _hours(gaps, settled, day_end)
        days.append(
            RainDay(day, unknown, awaited, deferred, _by_source(ending_within(near, *span)))
        )
        day += DAY
    return days


def _by_source(readings: Iterable[Reading]) -> dict[str, Decimal]:
    totals: dict[str, Decimal] = {}
    for reading in readings:
        if reading.inches is not None:
            totals[reading.source] = totals.get(reading.source, 0) + reading.inches
    return totals


def _hours(gaps: Sequence[Span], start: datetime, end: datetime) -> int:
    return hours_in((max(a, start), min(b, end)) for a, b in gaps if a < end and b > start)
