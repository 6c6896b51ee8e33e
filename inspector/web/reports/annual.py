"""The annual report: its counts, the records behind each, and the spreadsheet."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from inspector.core.errors import NotFound
from inspector.models.values import YEARS
from inspector.reports import annual, sheets
from inspector.web import context
from inspector.web.access import for_staff
from inspector.web.context import now, query_text, read
from inspector.web.downloads import download
from inspector.web.paging import page_of

blueprint = for_staff(Blueprint("report", __name__, url_prefix="/report"))


def _report() -> annual.Annual:
    year = request.args.get("year", context.today().year, type=int)
    if year not in YEARS:
        raise NotFound("There is no report for that year.")
    return annual.annual_report(read(), year, now())


@blueprint.get("")
def counts() -> ResponseReturnValue:
    return render_template(
        "reports/annual.html", report=_report(), annual=annual, today=context.today()
    )


@blueprint.get("/records")
def records() -> ResponseReturnValue:
    report, key = _report(), query_text("count") or annual.VISITS
    month = request.args.get("month", type=int)
    if key not in annual.LABELS or month not in (None, *range(1, 13)):
        raise NotFound("The report has no such count.")
    found = [record for record in report.records[key] if month is None or month in record.months]
    period = f"{annual.MONTHS[month - 1]} {report.year}" if month else report.year
    label = annual.LABELS[key].replace("Of which", "City visits,")
    return render_template(
        "reports/annual_records.html",
        page=page_of(found),
        total=len(found),
        label=label,
        period=period,
        year=report.year,
    )


@blueprint.get("/spreadsheet")
def spreadsheet() -> ResponseReturnValue:
    report = _report()
    data = sheets.workbook(annual.annual_sheets(read(), report))
    return download(data, f"annual-report-{report.year}.xlsx", sheets.XLSX)
