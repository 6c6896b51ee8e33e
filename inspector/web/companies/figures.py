"""A manager's figures: duties met on time, and open repairs by age."""

from collections.abc import Sequence
from datetime import date, timedelta

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from inspector.companies.on_time import Score, on_time
from inspector.companies.repair_ages import BANDS, OpenRepair, open_repairs
from inspector.core.errors import Invalid
from inspector.core.languages import ENGLISH, speaking, tr
from inspector.reports import sheets
from inspector.web.companies.context import for_managers
from inspector.web.companies.overview import roster
from inspector.web.context import now, read, today
from inspector.web.downloads import download
from inspector.web.filters import chosen_days
from inspector.web.heavy.handing_off import heavy

blueprint = for_managers(Blueprint("company_figures", __name__, url_prefix="/company"))
USUAL_DAYS = 30
SCORE_COLUMNS = {
    **{"From": 12, "To": 12, "Fell due": 10, "On time": 10},
    **{"Late": 10, "Still overdue": 14, "Percent on time": 16},
}
REPAIR_COLUMNS = {"Site": 32, "Inspector": 24, "Repair": 50, "Found": 12, "Days": 8, "Due": 18}


def _period() -> tuple[date, date]:
    first, last = chosen_days()
    last = last or today()
    if first and last < first:
        raise Invalid.field("", tr("The last day comes before the first."))
    return first or last - timedelta(USUAL_DAYS - 1), last


@blueprint.get("/figures")
def figures() -> ResponseReturnValue:
    sites, (first, last) = roster(), _period()
    repairs = open_repairs(read(), sites, now())
    return render_template(
        "companies/figures.html",
        first=first,
        last=last,
        figures=on_time(read(), sites, first, last, now()),
        bands={name: [one for one in repairs if one.band == name] for name in BANDS.values()},
    )


def _score_row(name: str, score: Score, period: Sequence[date]) -> list[sheets.Value]:
    counts = (score.statuses[status] for status in ("met", "late", "overdue"))
    return [name, *period, score.total, *counts, score.percent]


def _repair_row(repair: OpenRepair) -> list[sheets.Value]:
    site, inspector, duty = repair.listed.site, repair.listed.inspector, repair.duty
    notes = {"advisory": duty.advisory, "assumed": duty.assumed}
    notes["reported fixed"] = bool(duty.reported or duty.reported_by)
    return [
        *(site.name, inspector.name if inspector else None, duty.about),
        *(repair.found.date(), repair.days, sheets.deadline_cell(duty.due, site.zone)),
        ", ".join(note for note, holds in notes.items() if holds),
    ]


@blueprint.get("/figures.xlsx")
@heavy
def workbook() -> ResponseReturnValue:
    sites, period = roster(), _period()
    found = on_time(read(), sites, *period, now())
    people = [(score.name, score) for score in found.people]
    people += [("Nobody assigned", found.unassigned), ("Before joining", found.before_joining)]
    with speaking(ENGLISH):
        repairs = [_repair_row(repair) for repair in open_repairs(read(), sites, now())]
    by_person = [_score_row(name, score, period) for name, score in people if score.total]
    by_site = [_score_row(score.name, score, period) for score in found.sites]
    tables = [
        sheets.Sheet("By person", {"Person": 28} | SCORE_COLUMNS, by_person),
        sheets.Sheet("By site", {"Site": 32} | SCORE_COLUMNS, by_site),
        sheets.Sheet("Open repairs", REPAIR_COLUMNS | {"Notes": 24}, repairs),
    ]
    return download(sheets.workbook(tables), f"on-time-{period[1]}.xlsx", sheets.XLSX)
