"""Reads rows that were copied from a spreadsheet into one of an application's tables."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from inspector.permits.answers import Row, paired
from inspector.permits.figures import UNITS, option_of, parse
from inspector.permits.spec import NUMERIC, Field, Section
from inspector.tabular.records import BLANK, TOTALS
from inspector.tabular.rows import clean, key_of

MOST_ROWS = 300
_BRACKETED = re.compile(r"[(\[]([^)\]]*)[)\]]")
_METRIC = re.compile(r"cms|m3/s|m3|m/s|m|mm|ha|l/s")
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
    """Columns go by their headings, or else in the form's own order."""

    def __init__(self, section: Section, pasted: str) -> None:
        self.section, self.lines = section, _lines(pasted)
        self.columns: dict[int, Field] = {}
        self.name = ""  # Of the outfall or basin. Sheets give it once, for all its storms.

    def rows(self) -> Iterator[Row]:
        for number, cells in self.lines:
            filled = [cell for cell in cells if cell]
            try:
                if self._is_heading(cells):
                    self._take_heading(cells)
                elif not TOTALS.fullmatch(filled[0]):
                    yield self._row(cells)
            except ValueError as error:
                raise ValueError(f"Line {number}: {error}") from None

    def _column_named(self, heading: str) -> Field | None:
        key = key_of(_BRACKETED.sub("", heading))
        for field in self.section.fields:
            names = map(key_of, (field.key, field.label, *field.aliases))
            if any(key in (name, name + key_of(field.unit)) for name in names):
                return field
        return None

    def _is_heading(self, cells: Sequence[str]) -> bool:
        """A line with no figure or choice in it. In a table of words, one that names columns."""
        filled = [cell for cell in cells if cell]
        telling = [f for f in self.section.fields if f.kind in NUMERIC or f.options]
        if sum(bool(self._column_named(cell)) for cell in filled) >= 2:
            return True
        if len(filled) == 1 and len(self.lines) > 1:
            return not (self.section.by_storm and self._is_storm(filled[0]))
        return bool(telling) and not any(_reads_as(f, cell) for f in telling for cell in filled)

    def _is_storm(self, text: str) -> bool:
        return not text.isdigit() and _reads_as(self.section.fields[1], text)

    def _take_heading(self, cells: Sequence[str]) -> None:
        filled = {place: cell for place, cell in enumerate(cells) if cell}
        for unit in (unit for cell in cells for unit in _BRACKETED.findall(cell)):
            if _METRIC.fullmatch(unit.lower().strip()):
                raise ValueError(f"These figures are in {unit}. The form takes US units.")
        named = {place: f for place, cell in filled.items() if (f := self._column_named(cell))}
        if len(filled) == 1 and not named and 0 in filled:
            self.name = filled[0]
        elif len({field.key for field in named.values()}) == len(named) >= 2:
            for place, field in named.items():
                _check_unit(field, filled[place])
            # A heading in two lines: the lower one has the say over the columns that it names.
            kept = {p: f for p, f in self.columns.items() if f not in named.values()}
            self.columns = kept | named

    def _layout(self, cells: Sequence[str]) -> dict[int, Field]:
        fields = self.section.fields
        nameless = self.section.by_storm and (
            self._is_storm(cells[0])
            or (len(cells) == len(fields) - 1 and not _reads_as(fields[1], cells[1]))
        )
        usual = dict(enumerate(fields[1:] if nameless else fields))
        agrees = all(usual.get(place) == field for place, field in self.columns.items())
        return usual if agrees else self.columns

    def _row(self, cells: Sequence[str]) -> Row:
        layout, row = self._layout(cells), {}
        for place, cell in enumerate(cells):
            if BLANK.fullmatch(cell):
                continue
            if (field := layout.get(place)) is None:
                order = "; ".join(field.label for field in self.section.fields)
                raise ValueError(
                    f"“{cell[:40]}” is under no column that this table has. "
                    f"Leave that column out, or paste without headings in this order: {order}."
                )
            row[field.key] = _kept(field, cell)
        first = self.section.fields[0].key
        if self.section.by_storm:
            self.name = row[first] = row.get(first) or self.name or "1"
        return row


def _check_unit(field: Field, heading: str) -> None:
    for unit in (unit.lower().strip(" .") for unit in _BRACKETED.findall(heading)):
        known = [name for name, spellings in UNITS.items() if re.fullmatch(spellings, unit)]
        if known and field.kind in NUMERIC and field.unit not in known:
            raise ValueError(f"“{heading}” must be in {field.unit or 'plain numbers'}.")


def _kept(field: Field, cell: str) -> str:
    """A figure that cannot be read is kept, to be mended in its cell. A choice has no such cell."""
    try:
        return option_of(field, cell) if field.options else cell
    except ValueError as error:
        raise ValueError(f"“{cell[:40]}”, under {field.label}. {error}") from None
