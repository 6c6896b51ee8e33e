"""Works out the interval that each amount in a gauge file covers. Gaps stay unknown.

Times are Unix seconds, because a million datetimes would take too long and too much memory.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice
from math import sqrt
from operator import sub
from typing import NamedTuple

from inspector.rules.rain.storms import LONGEST_SHORT

MINUTE, HOUR, DAY = 60, 3600, 86_400
SHORT = int(LONGEST_SHORT.total_seconds())
LONG_AWAY = 14 * DAY
DRY = Decimal(0)
Depths = Sequence[Decimal | None]
Span = tuple[int, int, Decimal | None]


class GaugeReading(NamedTuple):
    """The rain in one interval. An `amount` of None is unknown."""

    start: datetime
    end: datetime
    amount: Decimal | None


class Readings:
    """Readings in order. Each starts where the last one ended, so a gap is an unknown one."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self.times, self.amounts = array("q"), list[Decimal | None]()
        add_time, add_amount, last = self.times.append, self.amounts.append, None
        for start, end, amount in spans:
            if start != last:
                add_time(start)
                self.amounts += [None] if last is not None else []
            add_time(last := end)
            add_amount(amount)

    def spans(self) -> Iterator[Span]:
        return zip(self.times, islice(self.times, 1, None), self.amounts, strict=False)

    def between(self, first: int, after: int) -> list[GaugeReading]:
        """Return the readings from one index up to another."""
        moments = [moment_of(time) for time in self.times[first : after + 1]]
        rows = zip(moments, moments[1:], self.amounts[first:after], strict=False)
        return list(map(GaugeReading._make, rows))


def moment_of(time: int) -> datetime:
    return datetime.fromtimestamp(time, UTC)


def most_rain(seconds: int) -> float:
    """Return the millimeters that can fall in a time: 1 in a minute, 8 in an hour, 39 in a day."""
    return 203 * sqrt(max(seconds, MINUTE) / HOUR)


def steps_of(times: Sequence[int]) -> Counter[int]:
    """Count the intervals between rows."""
    return Counter(map(sub, islice(times, 1, None), times))


def usual_step(steps: Counter[int]) -> int | None:
    """Return a logger's interval, or None for irregular times (manual readings or tips)."""
    total = steps.total()
    # A logger may report faster while it rains.
    regular = [s for s, times in steps.items() if times >= max(2, total // 50) and s <= HOUR]
    regular = regular or [s for s, times in steps.items() if s <= SHORT and times * 3 > total * 2]
    covered = sum(
        times for step, times in steps.items() for r in regular if abs(step - r) <= r / 50
    )
    return max(regular) if regular and covered * 2 >= total else None


def stepped(times: Sequence[int], depths: Depths, step: int) -> Iterator[Span]:
    """Yield a logger's readings. One that follows a gap covers one step, not the gap."""
    last, longest = times[0] - step, step * 1.4
    for end, amount in zip(times, depths, strict=True):
        yield last if end - last <= longest else end - step, end, amount
        last = end


def by_hand(times: Sequence[int], depths: Depths) -> Iterator[Span]:
    """Yield manual readings, each covering the time since the one before."""
    step = times[1] - times[0] if len(times) > 1 else DAY
    last = times[0] - (step if step <= SHORT else DAY)
    for end, amount in zip(times, depths, strict=True):
        # An empty gauge after weeks away may only have dried out.
        yield end - DAY if not amount and end - last > LONG_AWAY else last, end, amount
        last = end


def as_tips(spans: Iterable[Span]) -> Iterator[Span]:
    """Place each tip's rain in its last minute, and mark the time before it as dry.

    Weeks of silence are unknown instead, since a dead or clogged bucket looks the same.
    """
    for start, end, amount in spans:
        quiet = DRY if end - start <= LONG_AWAY else None
        if amount and end - start > MINUTE:
            yield start, end - MINUTE, quiet
            start = end - MINUTE
        yield start, end, quiet if amount == DRY else amount
