"""Finds the table in a CSV file or workbook, and yields its rows as text."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from inspector.core.encoding import encoding_of
from inspector.core.errors import Invalid, Question, TooLarge
from inspector.tabular.workbooks import sheets_of

T = TypeVar("T")
TABLE_LIMIT = 100 * 2**20
HEAD_ROWS = 200
# A comma goes last, because files with any other separator hold commas too.
SEPARATORS = "\t;|,"
NOT_TABLES = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"%PDF": "a PDF",
    b"\xff\xd8\xff": "a photo",
    b"\x89PNG": "a picture",
    b"\x1f\x8b": "a compressed file",
}
_DATED_LINE = re.compile(r"[\r\n].*\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}")
_FRACTION = re.compile("(?=[¼-¾⅐-⅞])")


class Row(NamedTuple):
    line: int
    cells: Sequence[str]

    def cell(self, column: int | None) -> str:
        return clean(self.cells[column]) if column is not None and column < len(self.cells) else ""


def clean(text: str) -> str:
    """Normalize Unicode and whitespace, and drop unprintable characters."""
    if text.isascii() and text.isprintable():
        return text.strip()
    # Without the space, 1½ would be unfolded to 11/2.
    plain = unicodedata.normalize("NFKC", _FRACTION.sub(" ", text))
    return " ".join("".join(c for c in plain if c.isprintable() or c.isspace()).split())


def key_of(heading: str) -> str:
    """Normalize a heading to lower-case letters and digits."""
    return "".join(filter(str.isalnum, clean(heading).lower()))


def check_size(size: int) -> None:
    if size > TABLE_LIMIT:
        raise TooLarge(f"The file may be {TABLE_LIMIT >> 20} MB at most. Split it by year.")


def find_table(
    data: bytes, recognise: Callable[[Sequence[Row]], T | None], sheet: str | None = None
) -> tuple[T, Iterator[Row]] | None:
    """Return `recognise`'s result for the first rows, and all non-empty rows; or None."""
    check_size(len(data))
    if not data.strip():
        raise Invalid.field("file", "The file is empty.")
    for mark, kind in NOT_TABLES.items():
        if data.startswith(mark):
            raise Invalid.field("file", f"This is {kind}. Save the table as CSV or as .xlsx.")
    if not data.startswith(b"PK\x03\x04"):
        read = partial(_text_rows, data, encoding_of(data, "file"))
        likely = (s for s in SEPARATORS if s == "," or _splits_most_rows(read(s)))
        return next(filter(None, (_try_recognise(read(s), recognise) for s in likely)), None)
    sheets = (
        (name, _try_recognise(map(Row._make, rows), recognise)) for name, rows in sheets_of(data)
    )
    found = {name: table for name, table in sheets if table}
    if sheet in found:
        return found[sheet]
    if len(found) > 1 or (found and sheet):
        raise Question("sheet", "Which sheet of the workbook is meant?", {n: n for n in found})
    return next(iter(found.values()), None)


def _splits_most_rows(rows: Iterator[Row]) -> bool:
    head = islice((row for row in rows if row.cells and row.cells[0][:1] != "#"), HEAD_ROWS)
    was_split = [len(row.cells) > 1 for row in head]
    return any(was_split[-3:]) or sum(was_split) * 2 > len(was_split)


def _try_recognise(
    rows: Iterator[Row], recognise: Callable[[Sequence[Row]], T | None]
) -> tuple[T, Iterator[Row]] | None:
    filled = (row for row in rows if any(map(str.strip, row.cells)))
    head = list(islice(filled, HEAD_ROWS))
    found = recognise(head)
    return None if found is None else (found, chain(head, filled))


def _text_rows(data: bytes, encoding: str, separator: str) -> Iterator[Row]:
    text = io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace", newline="")
    reader, line = csv.reader(text, delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            if reader.line_num > line and any(_contains_rows(cell, separator) for cell in cells):
                message = "opens a quotation mark that takes in the rows below it. Remove it."
                raise Invalid.field("file", f"Line {line:,} {message}")
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        message = f"Line {line:,} never ends. Look for a stray quotation mark."
        raise Invalid.field("file", message) from None


def _contains_rows(cell: str, separator: str) -> bool:
    return separator in cell and _DATED_LINE.search(cell) is not None
