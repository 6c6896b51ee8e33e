"""Reads a gauge file into readings, with a summary of how it was interpreted."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import cache, cached_property
from itertools import pairwise

from inspector.core import formatting
from inspector.core.calendar import DAY, HOUR
from inspector.core.errors import Invalid
from inspector.models.values import MOST_INCHES
from inspector.rain.feeds.metar import hours_of
from inspector.rain.files import counters, spans
from inspector.rain.files.amounts import (
    Amount,
    Unit,
    counts_tips,
    decide_unit,
    has_thousands,
    parse_amount,
)
from inspector.rain.files.columns import Collector, Columns, shown
from inspector.rain.files.layouts import DAILY_COUNT, LCD, Layout, find_header, lay_out
from inspector.rain.files.options import MILLIMETERS, GaugeFileOptions
from inspector.rain.files.spans import GaugeReading, Point
from inspector.rain.files.timestamps import TimestampParser
from inspector.rules.rain.gaps import hours_in
from inspector.tabular.dates import ORDERS
from inspector.tabular.rows import find_table

NO_TABLE = (
    "No table of rain was found. It needs a heading row that names a date column and a rain "
    "column, like: Date, Time, Rain (in)."
)
NO_READINGS = "It holds no readings, so the rain is unknown, not dry."


@dataclass(frozen=True)
class GaugeFile:
    """`readings` are in inches and in order. `understood` says how the file was read."""

    gauge: str
    readings: list[GaugeReading]
    zone: tzinfo
    understood: dict[str, str]

    @cached_property
    def total(self) -> Decimal:
        return sum((reading.amount for reading in self.readings if reading.amount), Decimal(0))

    def summary(self, say: formatting.TimeFormatter) -> dict[str, str]:
        unknown = hours_in((r.start, r.end) for r in self.readings if r.amount is None)
        return {
            **self.understood,
            "Period": f"{say.stamp(self.readings[0].start)} to {say.stamp(self.readings[-1].end)}",
            "Readings": f"{sum(r.amount is not None for r in self.readings):,}",
            "Unknown": formatting.count(unknown, "hour") if unknown else "None",
            "Total": formatting.inches(self.total),
        }


def read_gauge_file(data: bytes, answers: GaugeFileOptions) -> GaugeFile:
    """Read a gauge file. Raise a Question if it is ambiguous, or Invalid if it is wrong."""
    table = find_table(data, find_header, answers.sheet)
    if table is None:
        raise Invalid.field("file", NO_TABLE)
    layout = lay_out(*table[0], answers)
    columns = Collector(layout, answers.station).collect(table[1])
    if not columns.lines:
        raise Invalid.field("file", NO_READINGS)
    return _Reader(layout, columns, answers).read()


def _amounts(columns: Columns) -> dict[str, Amount]:
    texts, found = dict.fromkeys(columns.amounts), {}
    for text in texts:
        try:
            found[text] = parse_amount(text)
            if has_thousands(text, texts):
                raise ValueError("could be a decimal or thousands. Write it without the comma")
        except ValueError as error:
            raise columns.fault(columns.amounts.index(text), f"{shown(text)} {error}") from None
    return found


class _Reader:
    def __init__(self, layout: Layout, columns: Columns, answers: GaugeFileOptions) -> None:
        self.layout, self.columns, self.answers = layout, columns, answers
        amounts = _amounts(columns)
        self.unit = decide_unit(
            layout, columns.units_row, amounts.values(), columns.station, answers
        )
        # Millimeters are exact for every unit, so differences are taken in those.
        self.depths = {
            text: number and number * (MILLIMETERS[mark] if mark else self.unit.millimeters)
            for text, (number, mark) in amounts.items()
        }
        self.times = TimestampParser(columns, layout, answers, inches=self.unit.name == "inches")
        self.method = "Each figure is the rain since the one before."

    def read(self) -> GaugeFile:
        inches = cache(Unit.named("mm").inches)
        readings = [
            GaugeReading(start, end, depth and inches(depth))
            for start, end, depth in spans.with_gaps(self._readings())
        ]
        if all(reading.amount is None for reading in readings):
            raise Invalid.field("file", NO_READINGS)
        wettest = max(readings, key=lambda reading: reading.amount or 0)
        if (wettest.amount or 0) > MOST_INCHES:
            raise Invalid.field(
                "file",
                f"Read in {self.unit.name}, it has {wettest.amount:,.0f} in of rain in one reading "
                f"on {formatting.full_date(wettest.start.astimezone(self.times.zone))}. "
                "Check the unit and that figure.",
            )
        gauge = f"{self.layout.brand.name} {self.columns.station}".strip()
        return GaugeFile(
            formatting.one_line(gauge, 60), readings, self.times.zone, self._understood()
        )

    def _understood(self) -> dict[str, str]:
        layout, times, columns = self.layout, self.times, self.columns
        left_out = {"totals row": columns.summaries, "multi-day (MDPR) total": columns.multi_day}
        lines = {
            "Layout": layout.brand.name,
            "Station": columns.station,
            "Rain column": layout.header.cell(layout.rain),
            "Unit": formatting.sentence(self.unit.name),
            "Amounts": self.method,
            "Dates": formatting.sentence(ORDERS[times.order]) if times.order_mattered else "",
            "Time zone": times.zone_words,
            "Left out": "; ".join(formatting.count(n, noun) for noun, n in left_out.items() if n),
        }
        return {label: formatting.one_line(text, 200) for label, text in lines.items() if text}

    def _readings(self) -> Iterator[GaugeReading]:
        starts, ends = self.times.starts(), self.times.ends()
        depths = [self.depths[text] for text in self.columns.amounts]
        if self.layout.brand.reports:
            self.method = "Routine hourly reports only. The others repeat the same rain."
            hours = hours_of(
                list(zip(ends, depths, strict=True)), all_routine=self.layout.brand is LCD
            )
            return (GaugeReading(end - HOUR, end, depth) for end, depth in hours)
        self.times.check_order(ends)
        tipping = self._is_tipping(ends, depths)
        order = self._in_order(ends, depths, add_up=tipping and self.answers.amounts != "running")
        points = [(ends[index], depths[index]) for index in order]
        step = self.layout.brand.step or spans.usual_step(points)
        if not (tipping and self.answers.amounts is None) and self._is_running(points):
            return self._increases(points, tipping=step is None and self._counts_events())
        if starts:
            return self._spanned(starts, points, order)
        if tipping:
            self.method = "Each row is a tip of the bucket, and the time between tips is dry."
            first = GaugeReading(points[0][0] - spans.MINUTE, *points[0])
            return spans.as_tips([first, *(GaugeReading(a[0], *b) for a, b in pairwise(points))])
        return spans.stepped(points, step) if step else spans.by_hand(points)

    def _counts_events(self) -> bool:
        """Return True for a tip counter, such as a HOBO logger (GMT offset in a heading)."""
        headings = " ".join(self.layout.header.cells).lower()
        return counts_tips(self.layout) or re.search(r"gmt[+-]\d\d:", headings) is not None

    def _is_tipping(self, ends: Sequence[datetime], depths: Sequence[Decimal | None]) -> bool:
        """Return True if each row is a bucket tip: mostly one small amount, at irregular times."""
        if self.layout.rain is None:
            return True
        size, times = Counter(depths).most_common(1)[0]
        if self.times.whole_days or not size or size > 1 or times * 3 < len(depths) * 2:
            return False
        steps = Counter(abs(later - earlier) for earlier, later in pairwise(ends))
        usual, same = steps.most_common(1)[0] if steps else (HOUR, 0)
        logged = usual >= 5 * spans.MINUTE and same * 2 > steps.total()
        return not logged and min(steps, default=HOUR) < HOUR

    def _in_order(
        self, ends: Sequence[datetime], depths: list[Decimal | None], *, add_up: bool
    ) -> list[int]:
        """Return row indexes in time order, one per time, merging duplicates into `depths`."""
        kept: list[int] = []
        for index in sorted(range(len(ends)), key=ends.__getitem__):
            if not kept or ends[kept[-1]] != ends[index]:
                kept.append(index)
                continue
            first, again = depths[kept[-1]], depths[index]
            if add_up:
                depths[kept[-1]] = (first or 0) + (again or spans.DRY)
            elif first is None or (again and self._counts_events() and again > first):
                depths[kept[-1]] = again
            elif again not in (None, first):
                line = self.columns.lines[kept[-1]]
                raise self.columns.fault(index, f"it gives line {line:,}'s time another amount")
        return kept

    def _is_running(self, points: Sequence[Point]) -> bool:
        if self.answers.amounts or self.layout.rain is None or self.layout.brand.unit:
            return self.answers.amounts == "running"
        return counters.is_running(self.layout.heading, points, counts_events=self._counts_events())

    def _increases(self, points: Sequence[Point], *, tipping: bool) -> Iterator[GaugeReading]:
        self.method = "A running total. Its increases are the rain, and a drop is a reset."
        if next((count for _, count in points if count is not None), None):
            self.method += " What it showed on the first row is not counted."
        daily = DAILY_COUNT.search(self.layout.heading)
        found = counters.increases(points, self.times.zone if daily else None)
        return spans.as_tips(found) if tipping else found

    def _spanned(
        self, starts: Sequence[datetime], points: Sequence[Point], order: Sequence[int]
    ) -> Iterator[GaugeReading]:
        stated = bool(self.columns.starts.days)
        self.method = f"Each figure covers {'its stated span' if stated else 'its calendar day'}."
        last = None
        for index, (end, depth) in zip(order, points, strict=True):
            if starts[index] > end and self.columns.lines[index] in self.columns.undated:
                end += DAY  # From 10 PM to 2 AM, under one date.
            if starts[index] > end or (last and starts[index] < last):
                raise self.columns.fault(index, "it starts after its end, or within the row before")
            yield GaugeReading(starts[index], last := end, depth)
