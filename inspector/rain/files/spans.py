"""Works out the stretch of time that each of a file's figures covers. A gap stays unknown."""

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
    """What a gauge caught. None is unknown."""

    start: datetime
    end: datetime
    amount: Decimal | None


def usual_step(points: Sequence[Point]) -> timedelta | None:
    """A logger's step, or None where the times are those of a person or of a bucket's tips."""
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
    """A figure that follows a gap covers one step, not the gap."""
    last, longest = points[0][0] - step, step * 1.4
    for end, amount in points:
        yield GaugeReading(last if end - last <= longest else end - step, end, amount)
        last = end


def by_hand(points: Sequence[Point]) -> Iterator[GaugeReading]:
    """Each figure is all that fell since the gauge was last read."""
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


def as_tips(catches: Iterable[GaugeReading]) -> Iterator[GaugeReading]:
    """A tip after a dry week fell just then. It is no total for the week."""
    for start, end, amount in catches:
        if amount and end - start > MINUTE:
            yield GaugeReading(start, end - MINUTE, DRY)
            start = end - MINUTE
        yield GaugeReading(start, end, amount)


def with_gaps(catches: Iterable[GaugeReading]) -> Iterator[GaugeReading]:
    last = None
    for catch in catches:
        if last and catch.start > last:
            yield GaugeReading(last, catch.start, None)
        yield catch
        last = catch.end
