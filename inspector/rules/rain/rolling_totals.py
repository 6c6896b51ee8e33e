"""Rain as it builds up: the rolling total, and one storm hour by hour."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import groupby

from inspector.core.calendar import HOUR, top_of_hour
from inspector.models.logfile import Reading
from inspector.rules.rain.gaps import unknown_spans
from inspector.rules.rain.storms import ending_within, is_total
from inspector.rules.rain.sums import added, overlap, total_of

RollingTotal = tuple[datetime, Decimal]


def rolling_totals(readings: Sequence[Reading], window: timedelta) -> list[RollingTotal]:
    """Return each change in the wettest source's total. Long readings have no timing to use."""
    wet: dict[str, list[Reading]] = defaultdict(list)
    for reading in sorted(readings, key=lambda reading: (reading.end, reading.start)):
        if reading.inches and not is_total(reading):
            wet[reading.source].append(reading)
    changes = [
        (moment, source, total)
        for source, own in wet.items()
        for moment, total in _source_totals(own, window)
    ]
    totals: dict[str, Decimal] = {}
    steps = []
    for moment, together in groupby(sorted(changes), key=lambda change: change[0]):
        totals.update((source, total) for _, source, total in together)
        steps.append((moment, max(totals.values())))
    return steps


def _source_totals(wet: Sequence[Reading], window: timedelta) -> Iterator[RollingTotal]:
    changes: dict[datetime, Decimal] = defaultdict(Decimal)
    for reading in wet:
        changes[reading.end] += reading.inches or 0
        changes[reading.end + window] -= reading.inches or 0
    running, overlapping = Decimal(0), overlap(wet)
    for moment in sorted(changes):
        running += changes[moment]
        within = ending_within(wet, moment - window, moment) if overlapping else None
        yield moment, running if within is None else total_of(within)


@dataclass
class StormHour:
    end: datetime
    readings: Sequence[Reading]
    so_far: Decimal | None  # None until some of the storm's rain is known.
    gap: bool
    deferred: bool  # Some of its rain may be in a reading that ends in a later hour.
    overlapping: Sequence[Reading]  # Those of `readings` that are left out of the storm's total.
    # Other sources' readings for this hour, which are shown but not added.
    aside: Sequence[Reading]

    @property
    def inches(self) -> Decimal | None:
        return total_of(self.readings) or (None if self.gap or self.deferred else Decimal(0))


def hour_by_hour(
    own: Sequence[Reading], others: Sequence[Reading], start: datetime, stop: datetime
) -> list[StormHour]:
    """Group one source's short readings of a storm by the hour in which each ends."""
    hours: list[StormHour] = []
    end, counted = top_of_hour(start) + HOUR, set(map(id, added(own)))
    while end - HOUR < stop:
        span = max(start, end - HOUR), min(end, stop)
        readings = [reading for reading in ending_within(own, *span) if reading.inches is not None]
        gap = any(unknown_spans(own, *span))
        deferred = any(r.inches and r.start < span[1] < r.end for r in own)
        so_far = total_of(ending_within(own, start, span[1]))
        doubt = gap or deferred or (hours and hours[-1].so_far is None)
        left_out = [r for r in readings if r.inches and id(r) not in counted]
        aside = ending_within(others, *span)
        hours.append(
            StormHour(
                end, readings, so_far or (None if doubt else so_far), gap, deferred, left_out, aside
            )
        )
        end += HOUR
    return hours
