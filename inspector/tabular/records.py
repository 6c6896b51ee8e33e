"""Reads a table into one typed record per row. A role with no `parse` is a date."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from itertools import islice
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from inspector.core.errors import Invalid, TooLarge
from inspector.core.languages import tr
from inspector.tabular import dates
from inspector.tabular.roles import NOTE, SKIP, most
from inspector.tabular.rows import MOST_COLUMNS, Row, clean, key_of, letter_of, quoted
from inspector.tabular.table import Table

MOST_RECORDS = 5000
MOST_VALUES = 60
EARLIEST_YEAR = 1990
BLANK = re.compile(r"|[-\u2013\u2014?]+|n/?a|none|null|tbd|unknown", re.IGNORECASE)
DITTO = re.compile(r"""["\u201c\u201d\u3003]|''|ditto|same as above""", re.IGNORECASE)
TOTALS = re.compile(r"(sub|grand )?totals?\b\W*[\d\s]*|`+\w*", re.IGNORECASE)


class When(NamedTuple):
    day: date
    moment: datetime | None  # None if the file gives no time of day.


class RowFault(NamedTuple):
    line: int
    column: str
    message: str


@dataclass
class TableRecord:
    line: int
    values: dict[str, Any] = field(default_factory=dict)
    others: dict[str, str] = field(default_factory=dict)  # The columns kept as notes, by heading.
    faults: list[RowFault] = field(default_factory=list)


def data_rows(table: Table) -> Iterator[Row]:
    """Yield the rows that are not blank, a total or the headings again."""
    heading = list(table.header.cells)
    for line, cells in table.lines():
        row, filled = Row(line, cells[:MOST_COLUMNS]), next(filter(str.strip, cells), "")
        if not clean(filled) or row.cells == heading or TOTALS.fullmatch(clean(filled)):
            continue
        if "".join(cells[MOST_COLUMNS:]).strip():
            raise TooLarge(
                tr("A list may fill {most} columns at most. Delete some.", most=MOST_COLUMNS)
            )
        yield row


class TableRecords:
    def __init__(self, table: Table, zone: ZoneInfo) -> None:
        self.table, self.zone = table, table.offer_dates(zone)
        table.check()
        self.rows = list(islice(data_rows(table), MOST_RECORDS + 1))
        if len(self.rows) > MOST_RECORDS:
            raise TooLarge(
                tr("A list may have {most:,} rows at most. Split it.", most=MOST_RECORDS)
            )
        if not self.rows:
            raise Invalid.field("file", tr("It has no rows under its heading row."))
        self.places = {
            name: at for name in table.roles if name != SKIP and (at := table.all_of(name))
        }
        stamps = {
            name: [dates.split_stamp(text) for row in self.rows if (text := row.cell(at[0]))]
            for name, at in self.places.items()
            if table.roles[name].parse is None
        }
        days = {day: None for column in stamps.values() for day, _ in column}
        self.order = dates.choose_order(table.choices, days)
        # Mapping programs write a bare date as midnight UTC, which here is the evening before.
        self.only_dates = {
            name
            for name, column in stamps.items()
            if most([c for _, c in column], dates.is_midnight)
        }

    def title(self, name: str) -> str:
        if name in self.places:
            return self.table.title(self.places[name][0])
        return tr(self.table.roles[name].label) if name in self.table.roles else ""

    def __iter__(self) -> Iterator[TableRecord]:
        table, above = self.table, dict[int, str]()
        for row in self.rows:
            record = TableRecord(row.line)
            texts = {n: _typed_text(cell) for n, cell in enumerate(row.cells) if cell}
            above = {n: above.get(n, t) if DITTO.fullmatch(t) else t for n, t in texts.items()}
            for n, text in above.items():
                if text and table.taken.get(n, next(iter(table.spare))) == NOTE:
                    heading = table.header.cell(n) or f"Column {letter_of(n)}"
                    record.others[heading] = f"{record.others.get(heading, '')} {text}".strip()
            for name, columns in self.places.items():
                parts = [above[n] for n in columns if not BLANK.fullmatch(above.get(n, ""))]
                self._read(record, name, " ".join(_number_first(parts)))
            yield record

    def _read(self, record: TableRecord, name: str, text: str) -> None:
        parse = self.table.roles[name].parse
        try:
            if text:
                record.values[name] = parse(text) if parse else self._when(name, clean(text))
        except ValueError as error:
            self.refuse(record, name, f"{quoted(text)}: {error}")

    def is_lone_cell(self, record: TableRecord) -> bool:
        """Say whether a row fills one cell of a wide table, as a footnote or a subheading does."""
        return len(record.values) + len(record.others) == 1 < len(self.places) - 1

    def refuse(self, record: TableRecord, name: str, message: str) -> None:
        record.faults.append(RowFault(record.line, self.title(name), message))

    def _when(self, name: str, text: str) -> When:
        day_text, clock = dates.split_stamp(text)
        if (day := dates.parse_date(day_text, self.order)) is None:
            raise ValueError(tr("Give a date with its year, like 2026-06-01."))
        if day.year < EARLIEST_YEAR:
            raise ValueError(tr("This is in {year}. Check the year.", year=day.year))
        if not clock or (name in self.only_dates and dates.is_midnight(clock)):
            return When(day, None)
        moment = self.moment(day, clock_of(clock))
        return When(moment.date(), None if moment.time() == time.min else moment)

    def moment(self, day: date, clock: dates.TimeOfDay) -> datetime:
        """Combine a date and a time, in the table's zone unless the time has its own offset."""
        wall = datetime.combine(day, time.min, UTC) + clock.since_midnight
        if clock.offset is None:
            return wall.replace(tzinfo=self.zone)
        return (wall - clock.offset).astimezone(self.zone)

    def meaning(self, name: str, text: str, options: Mapping[str, str], guess: str | None) -> str:
        """Return what a value of a column means, or "" while its one question is open."""
        choices, label = self.table.choices, tr(self.table.roles[name].label)
        topic = f"{name}:{key_of(text)}"
        if topic not in choices.offered:
            if sum(other.startswith(f"{name}:") for other in choices.offered) >= MOST_VALUES:
                why = tr(
                    "Column {column} has over {most} different values. Is it really “{role}”?",
                    column=self.title(name),
                    most=MOST_VALUES,
                    role=label,
                )
                raise Invalid.field("file", why)
            asked = f"{label} {quoted(text)}"
            choices.offer(topic, asked, options, guess, tr("{value} means:", value=asked))
        return choices.offered[topic].value or ""


def _number_first(parts: list[str]) -> list[str]:
    """Put a house number before its street, unless the street has one."""
    numbers = [] if any(re.match(r"\d+ ", part) for part in parts) else filter(str.isdigit, parts)
    first = next(map(parts.index, numbers), 0)
    return [*parts[first : first + 1], *parts[:first], *parts[first + 1 :]]


def clock_of(text: str) -> dates.TimeOfDay:
    if re.fullmatch(r"[1-5]:\d\d", text.strip()):
        raise ValueError(tr("Add AM or PM."))
    try:
        return dates.parse_clock(dates.split_stamp(text)[1] or text)
    except (ValueError, OverflowError):
        raise ValueError(tr("Give a time of day, like 9:30 AM.")) from None


def _typed_text(text: str) -> str:
    """Return a cell with its line breaks, minus the apostrophe that our CSV export adds."""
    if not text.isprintable():
        text = "\n".join(
            "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in line).strip()
            for line in text.splitlines()
        )
    return re.sub(r"^'(?=[-=+@])", "", unicodedata.normalize("NFC", text.strip()))
