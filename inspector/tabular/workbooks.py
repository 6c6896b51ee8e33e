"""Reads an Excel workbook's sheets, with each cell as the text that a CSV file would hold."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from typing import Any
from zipfile import ZipFile

from inspector.core.errors import Invalid, TooLarge, UserError

UNPACKED_LIMIT = 200 * 2**20
MOST_COLUMNS = 500
Lines = Iterator[tuple[int, list[str]]]


@contextmanager
def _workbook_errors() -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception:  # openpyxl raises many different exceptions for a damaged file.
        message = "This is not an Excel workbook, or it is damaged. Save it again as .xlsx or CSV."
        raise Invalid.field("file", message) from None


def sheets_of(data: bytes) -> list[tuple[str, Lines]]:
    from openpyxl import load_workbook  # Slow to import, and most files are not workbooks.

    with _workbook_errors(), warnings.catch_warnings(action="ignore"):
        if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > UNPACKED_LIMIT:
            limit = UNPACKED_LIMIT >> 20
            raise TooLarge(f"A workbook may unpack to {limit} MB at most. Save it as CSV.")
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        return [(sheet.title, _lines(sheet)) for sheet in book.worksheets]


def _lines(sheet: Any) -> Lines:
    with _workbook_errors():
        sheet.reset_dimensions()  # Some programs state a size that leaves rows out.
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield line, [_text(value) for value in values[:MOST_COLUMNS]]


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return (value + timedelta(milliseconds=500)).isoformat(" ", "seconds")
    if isinstance(value, time):
        return _text(datetime.combine(datetime.min, value))[-8:]  # noqa: DTZ901
    if isinstance(value, float):
        return f"{value:.13g}"  # Excel's precision, which hides binary rounding errors.
    return "" if value is None else str(value)
