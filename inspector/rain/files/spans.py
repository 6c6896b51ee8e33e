"""Works out the interval that each amount in a gauge file covers. Gaps stay unknown."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from inspector.core.calendar import DAY, HOUR
from inspector.rules.rain.storms import LONGEST_SHORT

Point = tuple[datetime, Decimal | None]
MINUTE = timedelta(minutes=1)
DRY = Decimal(0)
LONG_AWAY = 14 * DAY


class GaugeReading(NamedTuple):
    """The rain in one interval. An `amount` of None is unknown."""

    start: datetime
    end: datetime
    amount: Decimal | None


def usual_step(points: Sequence[Point]) -> timedelta | None:
    """Return a logger's interval, or None for irregular times (manual readings or tips)."""
    steps = Counter(later[0] - earlier[0] for earlier, later in pairwise(points))
    often = max(2, steps.total() // 50)
    # A logger may report faster while it rains.
    regular = [step for step, times in steps.items() if times >= often and step <= HOUR]
    regular = regular or [
        step
        for step, times in steps.items()
        if step <= LONGEST_SHORT and times * 3 > steps.total() * 2
    ]
    covered = sum(
        times for step, times in steps.items() for r in regular if abs(step - r) <= r / 50
    )
    return max(regular) if regular and covered * 2 >= steps.total() else None


def stepped(points: Sequence[Point], step: timedelta) -> Iterator[GaugeReading]:
    """Yield a logger's readings. One that follows a gap covers one step, not the gap."""
    last, longest = points[0][0] - step, step * 1.4
    for end, amount in points:
        yield GaugeReading(last if end - last <= longest else end - step, end, amount)
        last = end


def by_hand(points: Sequence[Point]) -> Iterator[GaugeReading]:
    """Yield manual readings, each covering the time since the one before."""
    first = points[0][0]
    last = first - (min(points[1][0] - first, DAY) if points[1:] else DAY)
    if first - last > LONGEST_SHORT:
        last = first - DAY
    for end, amount in points:
        # An empty gauge after weeks away may only have dried out.
        yield GaugeReading(
            end - DAY if not amount and end - last > LONG_AWAY else last, end, amount
        )
        last = end


def as_tips(readings: Iterable[GaugeReading]) -> Iterator[GaugeReading]:
    """Place each tip's rain in its last minute, and mark the time before it as dry."""
    for start, end, amount in readings:
        if amount and end - start > MINUTE:
            yield GaugeReading(start, end - MINUTE, DRY)
            start = end - MINUTE
        yield GaugeReading(start, end, amount)


def with_gaps(readings: Iterable[GaugeReading]) -> Iterator[GaugeReading]:
    last = None
    for reading in readings:
        if last and reading.start > last:
            yield GaugeReading(last, reading.start, None)
        yield reading
        last = reading.end
