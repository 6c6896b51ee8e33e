"""Extracts one station's rows from a gauge file, as columns of text."""

import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from sys import intern

from inspector.core.errors import Invalid, Question, TooLarge
from inspector.core.formatting import one_line
from inspector.rain.feeds.metar import amount_is_unknown, utc_clock
from inspector.rain.files.amounts import parse_amount
from inspector.rain.files.layouts import CLOCK, LCD, START, STATION, ZONE, Layout, date_text
from inspector.tabular.dates import is_date, split_stamp
from inspector.tabular.rows import Row, clean, key_of

MOST_ROWS = 1_200_000
TOTAL = re.compile(r"(\w+ ){0,2}(sub|grand ?)?totals?\b.{0,30}|sum(me)?\W*", re.IGNORECASE)
STATISTIC = re.compile(r"(\w+ )?(average|avg|mean|max|maximum|min|minimum)\W*", re.IGNORECASE)


@dataclass
class Stamps:
    days: list[str] = field(default_factory=list)
    clocks: list[str] = field(default_factory=list)

    def add(self, day: str, clock: str) -> None:
        # Intern the strings: a million rows share a few thousand values.
        self.days.append(intern(day))
        self.clocks.append(intern(clock))


@dataclass
class Columns:
    lines: "array[int]" = field(default_factory=lambda: array("L"))
    ends: Stamps = field(default_factory=Stamps)
    starts: Stamps = field(default_factory=Stamps)
    zones: list[str] = field(default_factory=list)
    amounts: list[str] = field(default_factory=list)
    station: str = ""
    units_row: str = ""
    titles: str = ""
    undated: set[int] = field(default_factory=set)  # Lines that take the date of the one above.
    multi_day: int = 0
    summaries: int = 0

    def fault(self, index: int, message: str) -> Invalid:
        return fault_on(self.lines[index], message)


def fault_on(line: int, message: str) -> Invalid:
    return Invalid.field("file", f"Line {line:,}: {message}.")


def shown(text: str) -> str:
    return f"“{one_line(text, 40)}”"


class Collector:
    def __init__(self, layout: Layout, station: str | None) -> None:
        self.layout, self.wanted = layout, station
        self.clock, self.start = layout.column(CLOCK), layout.column(START)
        self.start_clock = layout.column(START, but=self.start)
        self.minute, self.half = layout.column(["min(ute)?"]), layout.column(["ampm"])
        self.multi_day = layout.column(["mdpr"])
        beside = (layout.rain or 0) + 1
        self.unnamed = None if layout.rain is None or layout.header.cell(beside) else beside
        self.summed = 0  # How many amounts the totals rows so far have covered.
        self.station, self.zone = layout.column(STATION), layout.column(ZONE)
        self.metar = layout.column(["metar|rem"]) if layout.brand.reports else None
        self.report_type = layout.column(["reporttype"]) if layout.brand is LCD else None
        self.stations: dict[str, bool] = {}
        self.dates: set[str] = set()
        self.found = Columns()

    def collect(self, rows: Iterable[Row]) -> Columns:
        for row, day, clock in self._dated(rows):
            routine = self.report_type is None or row.cell(self.report_type) == "FM-15"
            if self._is_wanted(row.cell(self.station)) and routine:
                self._add(row, day, clock)
        self.found.station = self._chosen_station()
        return self.found

    def _dated(self, rows: Iterable[Row]) -> Iterator[tuple[Row, str, str]]:
        layout, day_above = self.layout, ""
        for row in rows:
            if row.line <= layout.header.line:
                self.found.titles += " ".join([*row.cells, "\n"]) * (row.line < layout.header.line)
                continue
            day, clock = split_stamp(date_text(row, layout.when))
            if apart := row.cell(self.clock):
                clock = self._clock(row, apart)
            if not day and clock[:1].isdigit():  # The date may be on a day's first row only.
                day = day_above
                self.found.undated.add(row.line)
            if day in self.dates or is_date(day):
                self.dates.add(day_above := day)
                yield row, day, clock
            else:
                self._skip_undated(row, day)

    def _clock(self, row: Row, text: str) -> str:
        if text.isdigit() and row.cell(self.minute).isdigit():
            text = f"{text}:{row.cell(self.minute):0>2}"
        return f"{split_stamp(text)[1] or text} {row.cell(self.half)}".strip()

    def _skip_undated(self, row: Row, day: str) -> None:
        """Skip a row that has no date, or raise Invalid if it could be a reading."""
        text = row.cell(self.layout.rain)
        try:
            amount = parse_amount(text).number
        except ValueError:
            amount = None
        cells = [cell for cell in map(clean, row.cells) if cell]
        if not re.search(r"\d", day) and amount is None:
            self._check_heading(row)
            self.found.units_row = self.found.units_row or ("" if self.found.lines else text)
        elif cells and (any(map(TOTAL.fullmatch, cells)) or STATISTIC.fullmatch(cells[0])):
            self.found.summaries += 1
        elif day and (amount is not None or re.match(r"\d+\W\d", day)):
            raise fault_on(row.line, f"{shown(day)} is not a date with a day, month and year")
        elif amount is not None and not self._is_the_sum(text):
            raise fault_on(row.line, f"the amount {shown(text)} has no date")

    def _check_heading(self, row: Row) -> None:
        first, again = ([*filter(None, map(key_of, r.cells))] for r in (self.layout.header, row))
        if (
            self.found.lines
            and first != again
            and key_of(self.layout.header.cell(self.layout.when[0])) in again
        ):
            raise fault_on(row.line, "a second table with other headings starts. Save it apart")

    def _is_the_sum(self, text: str) -> bool:
        """Count `text` as a totals row if it sums all amounts, or those since the last total."""
        with suppress(ValueError):
            above = [parse_amount(amount).number or 0 for amount in self.found.amounts]
            sums = {sum(part) for part in (above, above[self.summed :]) if len(part) > 1}
            if parse_amount(text).number in sums:
                self.found.summaries, self.summed = self.found.summaries + 1, len(above)
                return True
        return False

    def _is_wanted(self, station: str) -> bool:
        if station not in self.stations:
            names = {station, station.rpartition(":")[2], station.lstrip("0"), f"K{station}"}
            chosen = self.wanted and self.wanted.strip().upper() in map(str.upper, names)
            self.stations[station] = bool(chosen) or not self.wanted or self.station is None
        return self.stations[station]

    def _chosen_station(self) -> str:
        """Return the station that was read, ignoring case, or ask which one is meant."""
        names = list({name.upper(): name for name in self.stations if name}.values())
        kept = [name for name in names if self.stations[name]]
        if len(kept) == 1 or not names:
            return kept[0] if kept else ""
        doubt = "It holds more than one station."
        if not kept:
            doubt = f"It has no station {shown(self.wanted or '')}."
        raise Question("station", doubt, {name: name for name in sorted(names)[:200]})

    def _add(self, row: Row, day: str, clock: str) -> None:
        found, rain = self.found, self.layout.rain
        if len(found.lines) >= MOST_ROWS:
            raise TooLarge(f"A file may hold {MOST_ROWS:,} readings at most. Split it by year.")
        amount, metar = "1" if rain is None else row.cell(rain), row.cell(self.metar)
        if self.unnamed:
            _check_beside(row, self.unnamed)
        labelled = amount != "0" and "otal" in "".join(row.cells).lower()
        if labelled and any(map(TOTAL.fullmatch, row.cells)) and self._is_the_sum(amount):
            return
        if not (clock or amount) and self.clock is not None:  # A day that is yet to be filled in.
            return
        found.multi_day += bool(row.cell(self.multi_day))
        found.lines.append(row.line)
        found.ends.add(day, clock)
        found.amounts.append("" if metar and amount_is_unknown(metar, amount) else intern(amount))
        found.zones.append(intern(utc_clock(metar) if metar else row.cell(self.zone)))
        if self.start is not None:
            texts = filter(None, map(row.cell, (self.start, self.start_clock)))
            start_day, start_clock = split_stamp(" ".join(texts))
            found.starts.add(start_day or day, start_clock)
            found.undated.update([] if start_day else [row.line])


def _check_beside(row: Row, unnamed: int) -> None:
    amount, beside = row.cell(unnamed - 1), row.cell(unnamed)
    if amount.isdigit() and beside.isdigit():
        raise fault_on(
            row.line, f"the comma in “{amount},{beside}” makes two cells of it. Use a point"
        )
    if re.fullmatch(r"\d*[.,]?\d+", beside):
        raise fault_on(row.line, f"{shown(beside)} is beside the rain, in a column with no heading")
