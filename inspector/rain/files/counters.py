"""Detects running totals, and converts them to rain per interval. Amounts are in millimeters."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta, tzinfo
from decimal import Decimal
from itertools import pairwise

from inspector.core.calendar import DAY, HOUR
from inspector.core.errors import Invalid, Question
from inspector.rain.files.layouts import DAILY_COUNT, LONG_COUNT, MAY_COUNT
from inspector.rain.files.options import AMOUNTS
from inspector.rain.files.spans import GaugeReading, Point
from inspector.rules.rain.storms import LONGEST_SHORT

Count = tuple[datetime, Decimal]
JITTER = Decimal("0.6")
WINDOW = re.compile(r"(\d+)[ -]?(?:h|hrs?|hours?)\b|hourly|last hour")


def is_running(heading: str, points: Sequence[Point], *, counts_events: bool) -> bool:
    """Return True if the column is a running total. Raise a Question if that is unclear."""
    counts = [count for _, count in points if count is not None]
    steps = sorted(later[0] - earlier[0] for earlier, later in pairwise(points))
    step = steps[len(steps) // 2] if steps else DAY
    _check_window(heading, step)
    often, long = step <= LONGEST_SHORT, LONG_COUNT.search(heading)
    if re.search("cumul|running|to date|ytd", heading) or (
        often and (long or DAILY_COUNT.search(heading))
    ):
        return True
    rises = sum(earlier < later for earlier, later in pairwise(counts))
    never_falls = counts == sorted(counts)
    hinted = counts_events or long or MAY_COUNT.search(heading)
    if hinted and often and never_falls and rises > 1:
        return True
    if (never_falls and rises >= (1 if hinted and len(counts) > 2 else 4)) or _climbs_and_holds(
        counts
    ):
        doubt = "The amounts hardly ever fall, so they may be a running total."
        raise Question("amounts", doubt, AMOUNTS)
    return False


def _check_window(heading: str, step: timedelta) -> None:
    found = WINDOW.search(heading)
    if found and int((found[1] or "1")[:4]) * HOUR >= 2 * step:
        raise Invalid.field(
            "file",
            f"Its rain column ({heading}) covers longer than the step between rows, so its figures "
            "overlap. Export the rain of each interval, or a running total.",
        )


def _climbs_and_holds(counts: Sequence[Decimal]) -> bool:
    """Return True if most of the sum lies in plateaus, as in a total. Real rain returns to 0."""
    held, rises, repeats = Decimal(0), 0, 0
    for earlier, later in pairwise(counts):
        rises = 0 if later < earlier else rises + (later > earlier)
        repeats = repeats + 1 if later == earlier else 0
        if rises >= 2 and repeats >= 2 and later > 1:
            held += later * (3 if repeats == 2 else 1)
    return held * 2 > sum(counts)


def _without_glitches(counts: Sequence[Count], zone: tzinfo | None) -> Iterator[Count]:
    """Smooth over small dips and one-row dropouts, so that they are not read as resets."""
    high = Decimal(0)
    for index, (moment, count) in enumerate(counts):
        after = counts[index + 1][1] if index + 1 < len(counts) else None
        slipped = count > 0 and high - count <= max(JITTER, high / 20)
        dropped_out = high > 1 and after is not None and 0 <= after - high <= max(JITTER, high / 20)
        new_day = zone and index and _midnight(moment, zone) >= counts[index - 1][0]
        high = high if count < high and (slipped or dropped_out) and not new_day else count
        yield moment, high


def _midnight(moment: datetime, zone: tzinfo) -> datetime:
    return datetime.combine(moment.astimezone(zone), time.min, zone).astimezone(moment.tzinfo)


def increases(points: Sequence[Point], daily_in: tzinfo | None) -> Iterator[GaugeReading]:
    """Yield a total's increases. A drop is a reset, as is midnight in the zone `daily_in`."""
    counts = list(_without_glitches([(m, n) for m, n in points if n is not None], daily_in))
    drops = [(a[0], b[0]) for a, b in pairwise(counts) if b[1] < a[1]]
    if daily_in and any(_midnight(end, daily_in) < start for start, end in drops):
        daily_in = None  # It resets at some other hour.
    for (start, before), (end, count) in pairwise(counts):
        reset = count < before
        if daily_in and start < (midnight := _midnight(end, daily_in)) < end:
            reset = count != before or end - start >= DAY
            # What fell between the last row and midnight was wiped before it was logged.
            start = midnight if end - start > HOUR else start
        yield GaugeReading(start, end, count if reset else count - before)
