"""Tables as spreadsheets, in which text stays text and numbers stay numbers."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import chain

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
    from inspector.reports import excel  # openpyxl takes 4 MB, which most servers never need.

    return excel.workbook(sheets)
