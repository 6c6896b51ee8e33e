"""Adds up one source's readings. Those that overlap may hold the same water, so never both."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import pairwise

from inspector.models.logfile import Reading
from inspector.rules.rain.sources import GAUGE

# Forms keep minutes, so a gauge reading can start some seconds from where the last one ended.
FORM_PRECISION = timedelta(minutes=1)
ZERO = Decimal(0)


def _overlap_from(reading: Reading) -> datetime:
    """Return the time after which an earlier reading must end to overlap this one."""
    if reading.source == GAUGE and reading.end - reading.start > FORM_PRECISION:
        return reading.start.replace(second=59, microsecond=999_999)
    return reading.start


def overlap(readings: Iterable[Reading]) -> bool:
    """Return whether any of these readings, in order of their end, overlap."""
    return any(a.end > b.start and a.end > _overlap_from(b) for a, b in pairwise(readings))


def added(readings: Iterable[Reading]) -> list[Reading]:
    """Return the set of wet readings that does not overlap and holds the most."""
    wet = sorted((r for r in readings if r.inches), key=lambda r: (r.end, r.start))
    if not overlap(wet):
        return wet
    ends = [reading.end for reading in wet]
    before = [bisect_right(ends, _overlap_from(r), hi=n) for n, r in enumerate(wet)]
    most = [ZERO]  # The most that the first n readings hold.
    for reading, earlier in zip(wet, before, strict=True):
        most.append(max(most[-1], most[earlier] + (reading.inches or 0)))
    chosen, n = [], len(wet)
    while n:
        if most[n] == most[n - 1]:
            n -= 1
        else:
            chosen.append(wet[n - 1])
            n = before[n - 1]
    return chosen[::-1]


def total_of(readings: Iterable[Reading]) -> Decimal:
    return plain_sum(added(readings))


def plain_sum(readings: Iterable[Reading]) -> Decimal:
    """Add every reading, even those that overlap."""
    return sum((reading.inches for reading in readings if reading.inches), ZERO)


def first_to_reach(readings: Sequence[Reading], threshold: Decimal) -> Reading | None:
    """Return the reading at whose end these, in order of their end, hold the threshold."""
    window = Window()
    for reading in readings:
        window.add(reading, None)
        if window.reaches(threshold):
            return reading
    return None


class Window:
    """One source's readings that end within some time of the latest."""

    def __init__(self) -> None:
        self.readings: deque[Reading] = deque()
        self.plain_sum = ZERO

    def add(self, reading: Reading, span: timedelta | None) -> None:
        self.readings.append(reading)
        self.plain_sum += reading.inches or 0
        while span and self.readings[0].end <= reading.end - span:
            self.plain_sum -= self.readings.popleft().inches or 0

    def reaches(self, threshold: Decimal) -> bool:
        return self.plain_sum >= threshold and total_of(self.readings) >= threshold
