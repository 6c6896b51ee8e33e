"""Rain as it builds up: the rolling total, and one storm hour by hour."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import groupby

from inspector.core.calendar import HOUR, top_of_hour
from inspector.models.logfile import Reading
from inspector.rules.rain.gaps import unknown_spans
from inspector.rules.rain.storms import ending_within, is_total, total_of

RollingTotal = tuple[datetime, Decimal]


def rolling_totals(readings: Sequence[Reading], window: timedelta) -> list[RollingTotal]:
    """Return each change in the wettest source's total. Long readings have no timing to use."""
    wet = [(r, r.inches) for r in readings if r.inches and not is_total(r)]
    changes = [(r.end, r.source, inches) for r, inches in wet]
    changes += [(r.end + window, r.source, -inches) for r, inches in wet]
    totals: dict[str, Decimal] = defaultdict(Decimal)
    steps = []
    for moment, together in groupby(sorted(changes), key=lambda change: change[0]):
        for _, source, inches in together:
            totals[source] += inches
        steps.append((moment, max(totals.values())))
    return steps


@dataclass
class StormHour:
    end: datetime
    readings: Sequence[Reading]
    so_far: Decimal
    gap: bool
    # Other sources' readings for this hour, which are shown but not added.
    aside: Sequence[Reading] = field(default_factory=list)

    @property
    def inches(self) -> Decimal | None:
        return total_of(self.readings) or (None if self.gap else Decimal(0))


def hour_by_hour(
    own: Sequence[Reading], others: Sequence[Reading], start: datetime, stop: datetime
) -> list[StormHour]:
    """Group one source's short readings of a storm by the hour in which each ends."""
    hours: list[StormHour] = []
    end, so_far = top_of_hour(start) + HOUR, Decimal(0)
    while end - HOUR < stop:
        span = max(start, end - HOUR), min(end, stop)
        readings = [reading for reading in ending_within(own, *span) if reading.inches is not None]
        so_far += total_of(readings)
        gap = any(unknown_spans(own, *span))
        hours.append(StormHour(end, readings, so_far, gap, ending_within(others, *span)))
        end += HOUR
    return hours
