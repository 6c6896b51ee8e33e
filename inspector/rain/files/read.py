"""Reads a gauge file into readings, with a summary of how it was read."""

import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from itertools import chain, compress, count, repeat
from operator import is_not
from zoneinfo import ZoneInfo

from inspector.core import formatting
from inspector.core.errors import Invalid
from inspector.core.languages import tr, tr_context, tr_later, tr_plural
from inspector.models.values import MOST_INCHES
from inspector.rain.feeds.metar import hours_of
from inspector.rain.files import methods, rain_column, spans
from inspector.rain.files.amounts import Amount, has_thousands, parse_amount
from inspector.rain.files.columns import Columns, collect
from inspector.rain.files.counters import RunningTotal
from inspector.rain.files.roles import (
    DAILY_TOTAL,
    LCD,
    LONG_TOTAL,
    Likely,
    publisher_of,
    rain_rank,
    words_of,
)
from inspector.rain.files.spans import DAY, HOUR, MINUTE, Readings, Span, moment_of
from inspector.rain.files.timestamps import Timestamps
from inspector.rain.files.understanding import Understanding, Words
from inspector.rain.files.units import MILLIMETERS, choose_unit, inches_of, offer_units
from inspector.tabular.choices import translated
from inspector.tabular.rows import fault_on, on_line, quoted
from inspector.tabular.table import Table

NO_READINGS = tr_later("It holds no readings, so the rain is unknown, not dry.")
DOUBTS_KEPT = 20


@dataclass(frozen=True)
class GaugeFile:
    """`readings` are in inches. `doubts` says, by line, what was not taken as rain."""

    layout: str
    station: str
    readings: Readings
    understood: Understanding
    doubts: dict[int, Words]
    is_running: bool
    starts_by_guess: bool  # Nothing says when the gauge was last emptied before the first row.

    @cached_property
    def total(self) -> Decimal:
        return sum(filter(None, self.readings.amounts), Decimal(0))

    def doubted(self) -> list[str]:
        lines = [on_line(line, why()) for line, why in sorted(self.doubts.items())]
        more = len(lines) - DOUBTS_KEPT
        return lines[:DOUBTS_KEPT] + [tr("And {number:,} more.", number=more)] * (more > 0)

    def summary(self, say: formatting.TimeFormatter) -> dict[str, str]:
        """Say how the file was read. The labels stay English, since code picks lines by them."""
        times, amounts = self.readings.times, self.readings.amounts
        start, end = (say.stamp(moment_of(times[n])) for n in (0, -1))
        gaps = [n for n, amount in enumerate(amounts) if amount is None]
        unknown = -(-sum(times[n + 1] - times[n] for n in gaps) // HOUR)
        return {
            **self.understood.lines(),
            tr_later("Period"): tr_context("period", "{start} to {end}", start=start, end=end),
            tr_later("Readings"): f"{len(amounts) - len(gaps):,}",
            tr_later("Unknown"): tr_plural("{n} hour", "{n} hours", unknown)
            if unknown
            else tr_context("hours", "None"),
            tr_later("Total"): formatting.inches(self.total),
        } | ({tr_later("Not rain"): "\n".join(self.doubted())} if self.doubts else {})


def read_gauge_file(table: Table, zone: ZoneInfo) -> GaugeFile:
    """Read a gauge file. Raise a Question if it is ambiguous, or Invalid if it is wrong."""
    offer_units(table.choices)
    table.choices.offer("amounts", tr("Amounts"), translated(methods.AMOUNTS))
    zone = table.offer_dates(zone)
    rain_column.check_layout(table)
    found = _Reader(table, zone).read()
    if rain_column.is_guessed(table):
        _check_against_running_total(table, zone, found)
    return found


def _check_against_running_total(table: Table, zone: ZoneInfo, found: GaugeFile) -> None:
    """Ask which column is meant, if the file also has a running total that disagrees."""
    kinds = (Likely.DAILY_TOTAL, Likely.OTHER_TOTAL)
    totals = [n for n, rank in rain_column.rivals(table).items() if rank in kinds]
    # A total that is seldom reset loses the least.
    long = [n for n in totals if LONG_TOTAL.search(words_of(table.header.cell(n)))]
    rival = next(iter(long[-1:] or totals), None)
    if rival is None or rain_rank(table.header.cell(table.column("rain"))) is Likely.KNOWN_NAME:
        return
    trial, other = copy(table), found
    trial.choices, trial.taken = deepcopy(table.choices), {}
    trial.choices.answers.pop("amounts", None)
    rain_column.take_column(trial, rival)
    with suppress(Invalid):  # A column that cannot be read says nothing against the guess.
        other = _Reader(trial, zone).read()
    if other.is_running and abs(other.total - found.total) > Decimal("0.02") + found.total / 20:
        both = ((table.column("rain"), found), (rival, other))
        gives = [f"{quoted(table.header.cell(n))} {formatting.inches(f.total)}" for n, f in both]
        doubt = tr("Two columns disagree: {one}, and {other}.", one=gives[0], other=gives[1])
        raise rain_column.which_column(table, doubt)


def _amounts(columns: Columns) -> dict[str, Amount]:
    texts, found = dict.fromkeys(columns.amounts), {}
    for text in texts:
        try:
            found[text] = parse_amount(text)
            if has_thousands(text, texts):
                raise ValueError(tr("could be a decimal or thousands. Write it without the comma"))
        except ValueError as error:
            raise columns.fault(columns.amounts.index(text), f"{quoted(text)} {error}") from None
    return found


def _too_fast(inches: Decimal) -> str:
    return tr(
        "{amount} is more than can fall in its time, so it is unknown",
        amount=formatting.inches(inches),
    )


class _Reader:
    def __init__(self, table: Table, zone: ZoneInfo) -> None:
        self.table, self.publisher = table, publisher_of(table)
        self.heading = words_of(table.header.cell(table.column("rain")))
        self.columns = columns = collect(table, self.publisher)
        if not columns.lines:
            raise Invalid.field("file", tr(NO_READINGS))
        amounts = _amounts(columns)
        self.unit = choose_unit(table, self.publisher, columns, amounts.values())
        # Millimeters are exact for every unit, so differences are taken in those.
        depths = {
            text: number and number * (MILLIMETERS.get(mark or "") or self.unit.millimeters or 0)
            for text, (number, mark) in amounts.items()
        }
        # Inches suggest that the month comes first, but not on a sheet in Spanish.
        inches = self.unit.key == "in" and "pulg" not in self.heading
        self.stamps = Timestamps(table, self.publisher, columns, zone, inches=inches)
        self.stamps.check_order()
        self.times, self.depths = self.stamps.ends, list(map(depths.__getitem__, columns.amounts))
        for finished in (columns.ends.days, columns.ends.clocks, columns.amounts, columns.zones):
            finished.clear()
        self.rows: Sequence[int] = range(len(self.times))  # Each time's place in `columns`.
        self.doubts: dict[int, Words] = {}
        self.words: Words = lambda: tr("Each figure is the rain since the one before.")
        self.method = "each"
        self.starts_by_guess = False

    def read(self) -> GaugeFile:
        readings = Readings(self._spans())
        depths = dict.fromkeys(readings.amounts)
        if set(depths) <= {None}:
            raise Invalid.field("file", " ".join([tr(NO_READINGS), *self._first_doubt()]))
        if self.method != "running":
            self._doubt_impossible(readings)
        inches = {depth: depth and inches_of(depth) for depth in (None, *depths)}
        readings.amounts = list(map(inches.__getitem__, readings.amounts))
        return GaugeFile(
            self.publisher.name,
            self.columns.station,
            readings,
            self._understood(),
            self.doubts,
            self.method == "running",
            self.starts_by_guess,
        )

    def _first_doubt(self) -> list[str]:
        return [on_line(line, why()) for line, why in sorted(self.doubts.items())[:1]]

    def _doubt_impossible(self, readings: Readings) -> None:
        """Make rain that fell impossibly fast unknown. Much of it means that the unit is wrong."""
        times, amounts = readings.times, readings.amounts
        wet = [(n, amounts[n] or 0) for n in compress(count(), amounts)]
        most = float(MOST_INCHES * MILLIMETERS["in"])
        odd = {n: d for n, d in wet if d > min(most, spans.most_rain(times[n + 1] - times[n]))}
        rows = dict(zip(self.times, self.rows, strict=True)) if odd else {}
        for n, depth in odd.items():
            line = self.columns.lines[rows.get(times[n + 1], 0)]
            inches = inches_of(Decimal(depth))
            if depth > most or (len(odd) > 2 and len(odd) * 20 > len(wet)):
                why = tr(
                    "read in {unit}, {amount} is more than can fall in its time. "
                    "Check the unit and that figure",
                    unit=self.unit.name,
                    amount=formatting.inches(inches),
                )
                raise fault_on(line, why)
            amounts[n], self.doubts[line] = None, partial(_too_fast, inches)

    def _understood(self) -> Understanding:
        stamps, columns = self.stamps, self.columns
        return Understanding(
            layout=self.publisher.name,
            station=columns.station,
            rain_column=self.table.header.cell(self.table.column("rain")),
            unit=self.unit,
            amounts=self.words,
            date_order=stamps.order if stamps.order_mattered else None,
            zone=stamps.zone_words,
            totals=columns.summaries,
            multi_day=columns.multi_day,
        )

    def _spans(self) -> Iterator[Span]:
        if self.publisher.reports:
            return self._routine_reports()
        choices, steps = self.table.choices, spans.steps_of(self.times)
        tipping = self.table.column("rain") is None or (
            not self.stamps.whole_days and methods.is_tipping(steps, self.depths)
        )
        self.method = choices.offered["amounts"].value or ("tips" if tipping else "")
        if min(steps, default=1) <= 0:
            self._put_in_order()
            steps = spans.steps_of(self.times)
        usual = methods.median_step(steps)
        guess: str | None = "tips" if tipping else "each"
        if not (tipping or self.publisher.unit):
            tips = self._counts_tips
            guess = methods.guess_method(self.heading, usual, self.depths, counts_tips=tips)
        if methods.overlaps(self.heading, usual) and guess != "running":
            self.method = choices.decide("amounts", None, tr(methods.OVERLAPS))
        else:
            self.method = choices.decide("amounts", guess, tr(methods.MAY_BE_RUNNING))
        step = self.publisher.step or spans.usual_step(steps)
        if self.method == "running":
            return self._increases(tipping=step is None and self._counts_tips)
        if self.stamps.starts:
            return self._stated_spans()
        if self.method == "tips":
            self.words = lambda: tr(
                "Each row is a tip of the bucket, and the time between tips is dry. "
                "Over 14 days with no tip is unknown."
            )
            starts = chain([self.times[0] - MINUTE], self.times)
            return spans.as_tips(zip(starts, self.times, self.depths, strict=False))
        self.starts_by_guess = step is None or step == DAY
        if step is None:
            return spans.by_hand(self.times, self.depths)
        return spans.stepped(self.times, self.depths, step)

    def _routine_reports(self) -> Iterator[Span]:
        del self.table.choices.offered["amounts"]
        self.words = lambda: tr("Routine hourly reports only. The others repeat the same rain.")
        reports = list(zip(map(moment_of, self.times), self.depths, strict=True))
        for end, depth in hours_of(reports, all_routine=self.publisher is LCD):
            yield int(end.timestamp()) - HOUR, int(end.timestamp()), depth

    @property
    def _counts_tips(self) -> bool:
        """A HOBO logger, known by the GMT offset in a heading, logs a row for each tip."""
        headings = " ".join(self.table.header.cells).lower()
        return self.unit.key == "tips" or re.search(r"gmt[+-]\d\d:", headings) is not None

    def _put_in_order(self) -> None:
        """Sort the rows by time, and merge those of one time."""
        times, depths, kept, counts = self.times, self.depths, array("I"), self._counts_tips
        repeats = 0
        for row in sorted(self.rows, key=times.__getitem__):
            if not kept or times[kept[-1]] != times[row]:
                kept.append(row)
                continue
            first, again = depths[kept[-1]], depths[row]
            repeats += bool(again)
            if self.method == "tips":
                depths[kept[-1]] = (first or 0) + (again or spans.DRY)
            elif first is None or (again and counts and again > first):
                depths[kept[-1]] = again
            elif again not in (None, first):
                line = self.columns.lines[kept[-1]]
                why = tr("it gives line {line:,}'s time another amount", line=line)
                raise self.columns.fault(row, why)
        if self.stamps.whole_days and self.method != "tips" and repeats > len(kept):
            raise Invalid.field(
                "file", tr("Each date has several rows. Which column has the time?")
            )
        self.rows, self.times = kept, array("q", map(times.__getitem__, kept))
        self.depths = list(map(depths.__getitem__, kept))

    def _increases(self, *, tipping: bool) -> Iterator[Span]:
        known = bytes(map(is_not, self.depths, repeat(None)))
        figures = [depth for depth in self.depths if depth is not None]
        self.words = lambda: tr("A running total. Its increases are the rain.")
        if figures and figures[0]:
            self.words = lambda: tr(
                "A running total. Its increases are the rain. "
                "What it showed on the first row is not counted."
            )
        daily = DAILY_TOTAL.search(self.heading) and not self.stamps.whole_days
        times, rows = (array("q", compress(kept, known)) for kept in (self.times, self.rows))
        total = RunningTotal(times, figures, self.stamps.days_restart_in if daily else ())
        yield from spans.as_tips(total.spans()) if tipping else total.spans()
        self.doubts = {self.columns.lines[rows[n]]: why for n, why in total.doubts.items()}

    def _stated_spans(self) -> Iterator[Span]:
        columns, starts, last = self.columns, self.stamps.starts, None
        covers = tr_later("its stated span") if columns.starts.days else self.stamps.day_words
        self.words = lambda: tr("Each figure covers {span}.", span=tr(covers))
        for row, end, depth in zip(self.rows, self.times, self.depths, strict=True):
            if starts[row] > end and columns.lines[row] in columns.undated:
                end += DAY  # From 10 PM to 2 AM, under one date.
            if starts[row] > end or (last and starts[row] < last):
                raise columns.fault(row, tr("it starts after its end, or within the row before"))
            yield starts[row], (last := end), depth
