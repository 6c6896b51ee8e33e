"""Tables as spreadsheets, in which text stays text and numbers stay numbers."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import chain

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._write_only import WriteOnlyWorksheet

CSV = "text/csv"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
Value = str | int | float | Decimal | date | datetime | None


@dataclass(frozen=True)
class Sheet:
    """`columns` gives each heading its width in characters."""

    name: str
    columns: dict[str, int]
    rows: Iterable[Sequence[Value]]


def csv_file(sheet: Sheet) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows(map(_csv_cell, row) for row in chain([sheet.columns], sheet.rows))
    return out.getvalue().encode("utf-8-sig")  # Without the mark, Excel misreads Peña.


def _csv_cell(value: Value) -> Value:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, Decimal):
        return f"{value:f}"
    # A spreadsheet would take such text for a formula.
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value


def workbook(sheets: Sequence[Sheet]) -> bytes:
    book, out = Workbook(write_only=True), io.BytesIO()
    for sheet in sheets:
        page = book.create_sheet(sheet.name)
        page.freeze_panes = "A2"
        for number, width in enumerate(sheet.columns.values(), 1):
            page.column_dimensions[get_column_letter(number)].width = width
        headings = [_cell(page, heading) for heading in sheet.columns]
        for cell in headings:
            cell.font = Font(bold=True)
        page.append(headings)
        for row in sheet.rows:
            page.append([_cell(page, value) for value in row])
    book.save(out)
    return out.getvalue()


def _cell(page: WriteOnlyWorksheet, value: Value) -> Cell:
    if isinstance(value, datetime):
        # Excel has no zones, so it gets the wall clock.
        cell = WriteOnlyCell(page, value.replace(tzinfo=None))
        cell.number_format = "yyyy-mm-dd hh:mm"
    elif isinstance(value, str):
        cell = WriteOnlyCell(page, ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", value))
        cell.data_type = "s"  # Or one that starts with = would be a formula.
    else:
        cell = WriteOnlyCell(page)
        cell.value = value
    return cell
