"""The annual report: its counts, the records behind each, the spreadsheet and the PDF."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from inspector.core.errors import NotFound
from inspector.logbook.photos.plans import PDF
from inspector.models.values import YEARS
from inspector.reports import annual, sheets
from inspector.reports.city_heading import city_heading
from inspector.web import context
from inspector.web.access import for_staff
from inspector.web.context import now, query_text, read, runtime
from inspector.web.downloads import download
from inspector.web.heavy.handing_off import heavy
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
    size = query_text("size")
    known = key in annual.LABELS and size in ("", *annual.SIZES)
    if not known or month not in (None, *range(1, 13)):
        raise NotFound("The report has no such count.")
    counted = report.sized(key, size) if size else report.records[key]
    found = [record for record in counted if month is None or month in record.months]
    period = f"{annual.MONTHS[month - 1]} {report.year}" if month else report.year
    label = annual.full_label(key) + (f", {annual.SIZES[size].lower()}" if size else "")
    return render_template(
        "reports/annual_records.html",
        page=page_of(found),
        total=len(found),
        label=label,
        period=period,
        year=report.year,
    )


@blueprint.get("/annual.pdf")
@heavy
def printed() -> ResponseReturnValue:
    from inspector.reports.annual_pdf import annual_pdf

    report = _report()
    data = annual_pdf(report, *city_heading(runtime(), read()), context.today())
    return download(data, f"annual-report-{report.year}.pdf", PDF)


@blueprint.get("/spreadsheet")
@heavy
def spreadsheet() -> ResponseReturnValue:
    report = _report()
    data = sheets.workbook(annual.annual_sheets(read(), report))
    return download(data, f"annual-report-{report.year}.xlsx", sheets.XLSX)
