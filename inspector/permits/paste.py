"""Reads rows that were copied from a spreadsheet into one of an application's tables."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from inspector.permits.answers import Row, paired
from inspector.permits.headings import column_named, columns_under
from inspector.permits.parsing import option_of, parse, years_in
from inspector.permits.spec import NUMERIC, STORMS, Field, Section
from inspector.tabular.records import BLANK, TOTALS
from inspector.tabular.rows import clean

MOST_ROWS = 300
_RUN_TOGETHER = re.compile(r"(\s[\d.]+){3}")
_DECIMAL_COMMA = re.compile(r"\d+,(\d{1,2}|\d{4,})|0,\d+")
_THREE_PLACES = re.compile(r"\d+,\d{3}")


def merged(section: Section, rows: Sequence[Row], pasted: str) -> list[Row]:
    """A pasted row takes the place of one with its name, so pasting twice adds nothing.

    Raises ValueError, naming the line.
    """
    new = list(_Paste(section, pasted).rows())
    if not new:
        raise ValueError("No row of figures was found. Copy the cells themselves.")
    table = [new_row or row for row, new_row in paired(section, rows, new)]
    if len(table) > MOST_ROWS:
        raise ValueError(f"A table may have {MOST_ROWS} rows at most.")
    return table


def _lines(pasted: str) -> list[tuple[int, list[str]]]:
    separator = next((mark for mark in "\t;|" if mark in pasted), ",")
    reader = csv.reader(io.StringIO(pasted, newline=""), delimiter=separator, strict=False)
    try:
        lines = [(reader.line_num, [clean(cell) for cell in cells]) for cells in reader]
    except csv.Error:
        raise ValueError("A cell never ends. Look for a stray quotation mark.") from None
    lines = [(number, cells) for number, cells in lines if any(cells)]
    if len(lines) > 2 * MOST_ROWS:
        raise ValueError(f"A table may have {MOST_ROWS} rows at most.")
    # Beside 12,5 a cell of 1,250 is one and a quarter, not a thousand and more.
    if any(_DECIMAL_COMMA.fullmatch(cell) for _, cells in lines for cell in cells):
        for _, cells in lines:
            cells[:] = [c.replace(",", ".") if _THREE_PLACES.fullmatch(c) else c for c in cells]
    margin = min((next(n for n, c in enumerate(cells) if c) for _, cells in lines), default=0)
    return [(number, cells[margin:]) for number, cells in lines]


def _reads_as(field: Field, text: str) -> bool:
    with suppress(ValueError):
        parse(field, text)
        return True
    return False


class _Paste:
    """Columns go by their headings. Only rows with none at all are read in the form's order."""

    def __init__(self, section: Section, pasted: str) -> None:
        self.section, self.lines = section, _lines(pasted)
        self.headings: list[list[str]] = []
        self.in_rows = False
        self.name = ""  # Of the outfall or basin. Sheets give it once, for all its storms.

    def rows(self) -> Iterator[Row]:
        for place, (number, cells) in enumerate(self.lines):
            try:
                yield from self._read(cells, [later for _, later in self.lines[place + 1 :]])
            except ValueError as error:
                raise ValueError(f"Line {number}: {error}") from None

    def _read(self, cells: list[str], later: Sequence[list[str]]) -> Iterator[Row]:
        first, *rest = filled = [cell for cell in cells if cell]
        if TOTALS.fullmatch(first) or all(map(BLANK.fullmatch, filled)):
            return
        if not rest and _RUN_TOGETHER.search(first):
            raise ValueError("Its figures are not in cells. Copy them from a spreadsheet.")
        if self.section.by_storm and (name := self._name_in(cells)):
            self.name = name
        elif self._is_heading(filled):
            self.headings = [*([] if self.in_rows else self.headings), cells]
            self.in_rows = False
        elif rest or self.in_rows or self.headings or not any(map(self._names_columns, later)):
            self.in_rows = True
            yield from self._row(cells)

    def _name_in(self, cells: Sequence[str]) -> str | None:
        """Of a line like "East outfall", or "Outfall No." and then "1"."""
        first, *rest = filled = [cell for cell in cells if cell]
        if not rest:
            return first if cells[0] and not self._is_storm(first) else None
        labelled = column_named(first, self.section) == self.section.fields[0]
        return rest[0] if labelled and len(filled) == 2 and not self._names_columns(rest) else None

    def _is_storm(self, text: str) -> bool:
        return not text.isdigit() and years_in(text) is not None

    def _names_columns(self, cells: Sequence[str]) -> bool:
        named = [column_named(cell, self.section) for cell in cells if cell]
        return sum(map(bool, named)) >= min(2, len(named))

    def _is_heading(self, filled: Sequence[str]) -> bool:
        """Above the rows, any line of several cells with no figure or choice in it."""
        telling = [f for f in self.section.fields if f.kind in NUMERIC or f.options]
        if len(filled) < 2 or any(_reads_as(f, cell) for f in telling for cell in filled):
            return False
        return self._names_columns(filled) or (bool(telling) and not self.in_rows)

    def _layout(self, cells: Sequence[str]) -> Mapping[int, Field | str]:
        fields = self.section.fields
        if self.headings:
            return columns_under(self.headings, self.section)
        nameless = self.section.by_storm and (
            self._is_storm(cells[0])
            or (len(cells) == len(fields) - 1 and not _reads_as(fields[1], cells[1]))
        )
        return dict(enumerate(fields[1:] if nameless else fields))

    def _row(self, cells: Sequence[str]) -> Iterator[Row]:
        layout, row = self._layout(cells), Row()
        for place, cell in ((p, c) for p, c in enumerate(cells) if not BLANK.fullmatch(c)):
            if not isinstance(field := layout.get(place), Field):
                raise ValueError(self._unplaced(cell, field))
            if field.kind == "storm" and years_in(cell) not in (None, *STORMS):
                self.name = row.get(self.section.fields[0].key, self.name)
                return
            row[field.key] = _kept(field, cell)
        if self.section.by_storm:
            first = self.section.fields[0]
            self.name = row[first.key] = row.get(first.key) or self.name
            if not self.name:
                raise ValueError(f"Put the {first.label.lower()}'s name on a line above its rows.")
        yield row

    def _unplaced(self, cell: str, heading: str | None) -> str:
        wanted = "; ".join(f"{f.label} ({f.unit})".removesuffix(" ()") for f in self.section.fields)
        fault = f"“{cell[:40]}” is under no column that this table has."
        if heading:
            fault = (
                f"The heading “{heading[:60]}” is not one of this table's, or is in another unit."
            )
        return f"{fault} Leave that column out, or head it as one of these: {wanted}."


def _kept(field: Field, cell: str) -> str:
    """A figure that cannot be read is kept, to be mended in its cell. A choice has no such cell."""
    try:
        return option_of(field, cell) if field.options else cell
    except ValueError as error:
        raise ValueError(f"“{cell[:40]}”, under {field.label}. {error}") from None
