"""Reads a spreadsheet with a heading row into one typed record per row."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, tzinfo
from itertools import islice
from typing import Any, NamedTuple

from inspector.core.errors import Invalid, TooLarge
from inspector.tabular import dates
from inspector.tabular.rows import Row, clean, find_table, key_of

MOST_RECORDS = 5000
EARLIEST_YEAR = 1990
BLANK = re.compile(r"|[-\u2013\u2014?]+|n/?a|none|tbd|unknown", re.IGNORECASE)
DITTO = re.compile(r"""["\u201c\u201d\u3003]|''|ditto|same( as above)?""", re.IGNORECASE)
KEPT_AS_NOTE = "note-only"
TOTALS = re.compile(r"(sub|grand )?totals?\b\W*[\d\s]*|`+\w*", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    """An expected column. `names` is a pattern for its heading, as normalized by `key_of`.

    `parse` converts a cell or raises ValueError; None means a date column. A heading that matches
    only `vague` is used if most cells parse and no heading names this column or its `twin`.
    """

    label: str
    names: str
    parse: Callable[[str], Any] | None = None
    vague: str = "(?!)"
    twin: str = ""


class When(NamedTuple):
    moment: datetime
    has_time: bool


class RowFault(NamedTuple):
    line: int
    column: str
    message: str


@dataclass
class TableRecord:
    line: int
    values: dict[str, Any] = field(default_factory=dict)
    others: dict[str, str] = field(default_factory=dict)  # Unrecognized columns, by heading.
    faults: list[RowFault] = field(default_factory=list)


class TableRecords:
    """A table's records. A heading goes to the first match in `columns`, so put specific first."""

    def __init__(
        self,
        data: bytes,
        columns: Mapping[str, Column],
        needs: Sequence[str],
        answers: Mapping[str, str],
        zone: tzinfo,
    ) -> None:
        self.columns, self.needs, self.zone = columns, needs, zone
        found = find_table(data, self._header, answers.get("sheet"))
        if found is None:
            wanted = " or ".join(columns[name].label for name in needs)
            raise Invalid.field(
                "file", f"No heading row was found. It needs a column named {wanted}."
            )
        self.header, self.places = found[0], self._match_headings(found[0])
        below = (row for row in found[1] if row.line > self.header.line and self._is_record(row))
        self.rows = list(islice(below, MOST_RECORDS + 1))
        if len(self.rows) > MOST_RECORDS:
            raise TooLarge(f"A list may have {MOST_RECORDS:,} rows at most. Split it.")
        if not self.rows:
            raise Invalid.field("file", "It has headings, but no rows under them.")
        self._resolve_columns(answers)
        self.order = answers.get("date_order") or self._order()

    def _match_headings(self, row: Row, *, plain_only: bool = False) -> dict[str, int]:
        places: dict[str, int] = {}
        keys = [key_of(heading.replace("#", "no")) for heading in row.cells]
        for plain in (True,) if plain_only else (True, False):
            for number, key in enumerate(keys):
                fits = (
                    name
                    for name, column in self.columns.items()
                    if name not in places and (plain or column.twin not in places)
                    if re.fullmatch(column.names if plain else column.vague, key)
                )
                if number not in places.values() and (name := next(fits, None)):
                    places[name] = number
        return dict(sorted(places.items(), key=lambda place: place[1]))

    def _resolve_columns(self, answers: Mapping[str, str]) -> None:
        """Drop vague matches whose cells mostly fail to parse, then apply the user's choices."""
        for name in set(self.places) - set(self._match_headings(self.header, plain_only=True)):
            tried = TableRecord(0)
            filled = [row for row in self.rows if row.cell(self.places[name])]
            for row in filled if self.columns[name].parse else ():
                self._read(tried, name, _raw_cell(row, self.places[name]))
            if len(tried.faults) * 2 > len(filled):
                del self.places[name]
        for number, answer in enumerate(self.column_answers()):
            if (chosen := answers.get(answer)) in (*self.columns, KEPT_AS_NOTE):
                self.places = {n: at for n, at in self.places.items() if at != number}
                self.places |= {chosen: number} if chosen in self.columns else {}

    def _header(self, head: Sequence[Row]) -> Row | None:
        named = [
            (len(places), -row.line, row)
            for row in head[:30]
            if set(places := self._match_headings(row)) & set(self.needs)
        ]
        return max(named)[2] if named else None

    def _is_record(self, row: Row) -> bool:
        texts = [text for number in range(len(row.cells)) if (text := row.cell(number))]
        repeats_the_heading = list(row.cells) == list(self.header.cells)
        return bool(texts) and not (repeats_the_heading or TOTALS.fullmatch(texts[0]))

    def _order(self) -> str:
        places = [n for name, n in self.places.items() if self.columns[name].parse is None]
        days = {dates.split_stamp(row.cell(n))[0]: None for row in self.rows for n in places}
        return dates.decide_order(days, american=False, twelve_hour=False)

    def title(self, name: str) -> str:
        """Return a column's letter and heading, such as "C, Issue date"."""
        number = self.places.get(name)
        if number is None:
            return self.columns[name].label if name in self.columns else ""
        return f"{_letter(number)}, {self.header.cell(number)}"

    def understood(self) -> Iterator[tuple[int, str, str]]:
        """Yield each used column's index, its heading and the field that it was read as."""
        read_as = {number: name for name, number in self.places.items()}
        for number in sorted({*read_as, *self.other_headings()}):
            heading = f"{_letter(number)}, {self.header.cell(number) or 'no heading'}"
            yield number, heading, read_as.get(number, KEPT_AS_NOTE)

    def column_answers(self) -> list[str]:
        """Return the names of the form fields in which the user can reassign each column."""
        return [f"column{number}" for number in range(max(len(row.cells) for row in self.rows))]

    def other_headings(self) -> dict[int, str]:
        spare = set(range(max(len(row.cells) for row in self.rows))) - set(self.places.values())
        used = (n for n in sorted(spare) if any(row.cell(n) for row in self.rows))
        return {n: self.header.cell(n) or f"Column {_letter(n)}" for n in used}

    def __iter__(self) -> Iterator[TableRecord]:
        others, above = self.other_headings(), dict[int, str]()
        for row in self.rows:
            record = TableRecord(row.line)
            texts = {n: _raw_cell(row, n) for n in (*others, *self.places.values())}
            above = {n: above.get(n, t) if DITTO.fullmatch(t) else t for n, t in texts.items()}
            for number, heading in others.items():
                if text := above[number]:
                    record.others[heading] = f"{record.others.get(heading, '')} {text}".strip()
            for name, number in self.places.items():
                self._read(record, name, above[number])
            yield record

    def _read(self, record: TableRecord, name: str, text: str) -> None:
        parse = self.columns[name].parse
        try:
            if not BLANK.fullmatch(text):
                record.values[name] = parse(text) if parse else self._when(clean(text))
        except ValueError as error:
            self.refuse(record, name, f"“{text[:40]}”: {error}")

    def refuse(self, record: TableRecord, name: str, message: str) -> None:
        record.faults.append(RowFault(record.line, self.title(name), message))

    def _when(self, text: str) -> When:
        day_text, clock_text = dates.split_stamp(text)
        if (day := dates.parse_date(day_text, self.order)) is None:
            raise ValueError("Give a date with its year, like 2026-06-01.")
        if day.year < EARLIEST_YEAR:
            raise ValueError(f"This is in {day.year}. Check the year.")
        clock = clock_of(clock_text or "0:00")
        return When(self.moment(day, clock), bool(clock.since_midnight) or clock.offset is not None)

    def moment(self, day: date, clock: dates.TimeOfDay) -> datetime:
        """Combine a date and a time, in the table's zone unless the time has its own offset."""
        wall = datetime.combine(day, time.min, UTC) + clock.since_midnight
        return wall.replace(tzinfo=self.zone) if clock.offset is None else wall - clock.offset


def clock_of(text: str) -> dates.TimeOfDay:
    if re.fullmatch(r"[1-5]:\d\d", text.strip()):
        raise ValueError("Add AM or PM.")
    try:
        return dates.parse_clock(dates.split_stamp(text)[1] or text)
    except (ValueError, OverflowError):
        raise ValueError("Give a time of day, like 9:30 AM.") from None


def _raw_cell(row: Row, number: int) -> str:
    """Return a cell with its line breaks, minus the apostrophe that our CSV export adds."""
    text = row.cells[number] if number < len(row.cells) else ""
    lines = (
        "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in line).strip()
        for line in text.splitlines()
    )
    return re.sub(r"^'(?=[-=+@])", "", unicodedata.normalize("NFC", "\n".join(lines).strip()))


def _letter(column: int) -> str:
    from openpyxl.utils import get_column_letter  # Slow to import, and seldom needed.

    return get_column_letter(column + 1)
