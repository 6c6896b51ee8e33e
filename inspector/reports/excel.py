"""Writes sheets as an Excel workbook."""

import io
from collections.abc import Sequence
from datetime import datetime

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._write_only import WriteOnlyWorksheet

from inspector.reports.sheets import Sheet, Value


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
