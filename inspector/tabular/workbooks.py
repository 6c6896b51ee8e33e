"""Reads the sheets of an .xlsx, .xls or .ods workbook, with each cell as text.

The library lays a sheet out in memory up to its farthest cell, and aborts if it cannot. So this
module runs itself as a process with bounded memory, and one stray cell cannot stop the server.
Its XML parser expands no entity and fetches nothing.
"""

import io
import json
import subprocess
import sys
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from zipfile import BadZipFile

from inspector.core.errors import Invalid, TooLarge
from inspector.core.languages import tr, tr_later
from inspector.core.zips import open_zip

MEMORY_LIMIT = 700 * 2**20
SECONDS_LIMIT = 60
UNPACKED_LIMIT = 300 * 2**20
UNREADABLE = tr_later(
    "This workbook is damaged or has a password, or is too large, as one stray cell far out can "
    "make it. Save it as CSV."
)
MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_sheets(data: bytes) -> dict[str, bytes]:
    """Return each visible sheet by name, in the form that `sheet_rows` takes."""
    command = [sys.executable, "-P", "-m", __name__]
    try:
        if data.startswith(MARKS[0]):
            _check_parts(data)
        done = subprocess.run(
            command, input=data, capture_output=True, timeout=SECONDS_LIMIT, check=True
        )
    except (subprocess.SubprocessError, BadZipFile, NotImplementedError, ValueError):
        raise Invalid.field("file", tr(UNREADABLE)) from None
    sheets = (sheet.partition(b"\n") for sheet in done.stdout.split(b"\f")[1:])
    return {json.loads(name): rows for name, _, rows in sheets}


def _check_parts(data: bytes) -> None:
    with open_zip(data, "file") as book:
        size = sum(part.file_size for part in book.infolist())
    if size > UNPACKED_LIMIT:
        raise TooLarge(
            tr(
                "A workbook may be {size} MB at most, once unpacked. Save it as CSV.",
                size=UNPACKED_LIMIT >> 20,
            )
        )


def media_type(data: bytes) -> str:
    """Return the type under which an uploaded table is stored and served."""
    if data.startswith(MARKS[1]):
        return "application/vnd.ms-excel"
    if not data.startswith(MARKS):
        return "text/csv"
    if b"opendocument" in data[:100]:
        return "application/vnd.oasis.opendocument.spreadsheet"
    return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def sheet_rows(sheet: bytes) -> Iterator[tuple[int, list[str]]]:
    return map(json.loads, io.BytesIO(sheet))


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return (value + timedelta(milliseconds=500)).isoformat(" ", "seconds")
    if isinstance(value, time):
        return _text(datetime.combine(date.min, value))[-8:]
    if isinstance(value, timedelta):  # A time in the format [h]:mm.
        return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, float):
        return f"{value:.13g}"  # Excel's precision, which hides binary rounding errors.
    return str(value)


def _convert(data: bytes) -> str:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book, out = CalamineWorkbook.from_filelike(io.BytesIO(data)), io.StringIO()
    for about in book.sheets_metadata:
        if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
            print(f"\f{json.dumps(about.name)}", file=out)
            sheet = book.get_sheet_by_name(about.name)
            margin = [""] * sheet.start[1] if sheet.start else []
            for line, values in enumerate(sheet.iter_rows() if sheet.start else (), 1):
                if values.count("") < len(values):
                    print(json.dumps([line, [*margin, *map(_text, values)]]), file=out)
    return out.getvalue()


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    sys.stdout.buffer.write(_convert(sys.stdin.buffer.read()).encode())
