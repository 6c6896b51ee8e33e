"""Tables saved as people save them, and the steps that bring one in."""

import io
from datetime import datetime, time
from pathlib import Path

import openpyxl
import xlwt
from odf import opendocument, table, text

# Made-up files, after real ones that release 0.1.0 misread or refused.
INPUTS = Path(__file__).parents[1] / "imports" / "inputs"


def _bytes(book):
    book.save(out := io.BytesIO())
    return out.getvalue()


def workbook(*sheets, stray=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if stray:
        sheet[stray] = "x"
    return _bytes(book)


def xls(*sheets):
    book = xlwt.Workbook()
    formats = {datetime: "m/d/yy h:mm", time: "h:mm"}
    styles = {kind: xlwt.easyxf(num_format_str=form) for kind, form in formats.items()}
    for number, rows in enumerate(sheets, 1):
        sheet = book.add_sheet(f"Sheet{number}")
        for line, row in enumerate(rows):
            for column, value in enumerate(row):
                sheet.write(line, column, value, styles.get(type(value), xlwt.Style.default_style))
    return _bytes(book)


def _ods_cell(value):
    if isinstance(value, datetime):
        return table.TableCell(valuetype="date", datevalue=value.isoformat())
    if isinstance(value, time):
        return table.TableCell(valuetype="time", timevalue=f"PT{value:%HH%MM%SS}")
    if isinstance(value, int | float):
        return table.TableCell(valuetype="float", value=value)
    cell = table.TableCell(valuetype="string") if value else table.TableCell()
    for line in (value or "").splitlines():
        cell.addElement(text.P(text=line))
    return cell


def ods(*sheets):
    book = opendocument.OpenDocumentSpreadsheet()
    for number, rows in enumerate(sheets, 1):
        book.spreadsheet.addElement(sheet := table.Table(name=f"Sheet{number}"))
        for values in rows:
            sheet.addElement(row := table.TableRow())
            for value in values:
                row.addElement(_ods_cell(value))
    return _bytes(book)


def preview(client, path, content, name="list.csv"):
    """Upload a table, and return its preview's address."""
    data = content if isinstance(content, bytes) else content.encode()
    return client.submit(path, {"file": (io.BytesIO(data), name)}).location


def bring_in(client, path, content, answers="", name="list.csv"):
    address = preview(client, path, content, name) + answers
    return client.submit(address, page="/account", follow_redirects=True)


def questions(reply):
    return {
        one.legend.text: [label.text for label in one.select(".choice")]
        for one in reply.page.select(".questions fieldset")
    }
