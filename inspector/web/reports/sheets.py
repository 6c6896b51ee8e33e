"""Lists as CSV and Excel."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue
from sqlmodel import col, func, select
from sqlmodel.sql.expression import SelectOfScalar

from inspector.core.languages import tr_later
from inspector.core.progress import counted
from inspector.models.tables import Site
from inspector.reports import sheets
from inspector.reports.listings import LISTINGS, ListingSource, listing
from inspector.web.context import now, query_text, read
from inspector.web.downloads import download
from inspector.web.filters import chosen_days, chosen_sites
from inspector.web.heavy.handing_off import heavy

blueprint = Blueprint("sheets", __name__, url_prefix="/sheets")
TITLES = {
    "sites": tr_later("Sites"),
    "inspections": tr_later("Inspections"),
    "defects": tr_later("Defects"),
    "duties": tr_later("Duties"),
    "orders": tr_later("Orders"),
}


def _sites() -> SelectOfScalar[Site]:
    query, only = chosen_sites(), query_text("site")
    return query.where(Site.id == only) if only else query


@blueprint.get("")
def choose() -> ResponseReturnValue:
    number = read().exec(select(func.count()).select_from(_sites().subquery())).one()
    only = read().exec(_sites()).first() if number == 1 else None
    return render_template("reports/sheets.html", titles=TITLES, number=number, only=only)


@blueprint.get(f"/<any({', '.join(LISTINGS)}):listed>.<any(csv, xlsx):form>")
@heavy
def sheet(listed: str, form: str) -> ResponseReturnValue:
    sites, days = read().exec(_sites().order_by(col(Site.name), col(Site.id))).all(), chosen_days()
    sources = (ListingSource(read(), site, now(), *days) for site in sites)
    table = listing(listed, counted("sites", sources, len(sites)))
    if form == "csv":
        return download(sheets.csv_file(table), f"{listed}.csv", sheets.CSV)
    return download(sheets.workbook([table]), f"{listed}.xlsx", sheets.XLSX)
