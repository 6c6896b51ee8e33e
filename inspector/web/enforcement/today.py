"""The staff's Today page: where to go and what waits at the desk, as lists and on a map."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import ColumnElement
from sqlalchemy import select as select_columns
from sqlmodel import col, func, select
from sqlmodel.sql.expression import SelectOfScalar

from inspector.duties.priority import TIE_BREAKERS, errands, reasons_of
from inspector.logbook.sites import RANKED
from inspector.models.statements import AnyRow, columns_of, fetch, only
from inspector.models.tables import Application, ResidentReport, Site
from inspector.models.tables.logbook import IS_CONSTRUCTION
from inspector.permits.cases import WITH_THE_CITY
from inspector.rules.site.priority_reasons import Concern, Place, Reason, Weight
from inspector.web.access import for_staff
from inspector.web.accounts.newcomers import NUMBER_AT_A_LIMIT
from inspector.web.context import now, page_number, query_text, read
from inspector.web.facilities.today import facility_pin, needing_the_city
from inspector.web.filters import chosen_concern, chosen_sites, tally
from inspector.web.maps import pin, send_company_to
from inspector.web.paging import page_from

blueprint = Blueprint("today", __name__)
send_company_to(blueprint, "chart", "company_overview.sites")
for_staff(blueprint)
FIRST_ROWS = 12


@dataclass(frozen=True)
class SiteList:
    title: str
    holds: ColumnElement[bool]
    order: tuple[Any, ...] = RANKED
    place: Place | None = None
    with_reasons: bool = True


def _errand_list(title: str, rank: Any, place: Place) -> SiteList:
    return SiteList(title, rank.is_not(None), (rank, *RANKED[1:]), place)


LISTS = {
    "go": _errand_list("Go there", col(Site.visit_rank), "site"),
    "desk": _errand_list("Desk work", col(Site.desk_rank), "desk"),
    "rain": SiteList(
        "Owe a rain inspection",
        col(Site.rain_due).is_not(None),
        (col(Site.rain_due), col(Site.id)),
        with_reasons=False,
    ),
    "unknown": SiteList("Rain unknown", col(Site.unknown_hours) > 0, with_reasons=False),
    "unchecked": SiteList("Not checked", col(Site.sweep_error).is_not(None), with_reasons=False),
    "all": SiteList("Every site, ranked", col(Site.id).is_not(None)),
}
_IN_A_ROW = only(
    Site,
    *("name", "profile_json", "standing", "closed_at", "rain_due"),
    *("reasons", "rank", "visit_rank", "desk_rank"),
)
_FIRST = {
    name: select(Site)
    .options(_IN_A_ROW)
    .where(IS_CONSTRUCTION, one.holds)
    .order_by(*one.order)
    .limit(FIRST_ROWS)
    for name, one in LISTS.items()
    if one.place
}
_COUNTS = select_columns(
    *(
        select(func.count())
        .select_from(Site)
        .where(IS_CONSTRUCTION, one.holds)
        .scalar_subquery()
        .label(name)
        for name, one in LISTS.items()
        if name != "all"  # The tally by concern has counted them.
    ),
    select(func.count())
    .where(col(Application.state).in_(WITH_THE_CITY))
    .scalar_subquery()
    .label("applications"),
    select(func.count()).where(ResidentReport.state == "new").scalar_subquery().label("residents"),
    NUMBER_AT_A_LIMIT.scalar_subquery().label("newcomers"),
)
_PIN_COLUMNS = columns_of(
    Site,
    *("id", "name", "latitude", "longitude", "closed_at"),
    *("reasons", "visit_rank", "desk_rank", "rain_due"),
)


@dataclass(frozen=True)
class Row:
    """A site in a list, with the reasons that put it there, worst first."""

    site: Site
    mark: str
    reasons: Sequence[Reason]


def _mark(site: Site | AnyRow) -> str:
    if site.visit_rank is not None:
        return "first" if site.visit_rank <= -Weight.CITABLE * TIE_BREAKERS else "go"
    if site.desk_rank is not None:
        return "desk"
    return "owed" if site.rain_due else "closed" if site.closed_at else "clear"


def _row(site: Site, listed: SiteList) -> Row:
    reasons = reasons_of(site) if listed.with_reasons else []
    if place := listed.place:
        return Row(site, "desk" if place == "desk" else _mark(site), errands(reasons, place))
    concern = chosen_concern()
    return Row(site, _mark(site), [one for one in reasons if concern in (None, one.concern)])


def _sites_in(listed: SiteList) -> SelectOfScalar[Site]:
    return chosen_sites().where(listed.holds).order_by(*listed.order)


def _chosen_list() -> SiteList:
    return LISTS.get(query_text("list"), LISTS["all"])


def _filters() -> dict[str, object]:
    found = tally(col(Site.concerns))
    counts = {concern: sum(n for held, n in found if held & concern) for concern in Concern}
    every = sum(n for _, n in found)
    return {"counts": counts, "every": every, "chosen": chosen_concern(), "search": query_text("q")}


@blueprint.get("/today")
def ranked() -> ResponseReturnValue:
    if page_number() > 1 or any(map(request.args.get, ("list", "q", "concern", "standing"))):
        listed = _chosen_list()
        page = page_from(_sites_in(listed))
        rows = [_row(site, listed) for site in page.items]
        return render_template(
            "enforcement/site_list.html", listed=listed, page=page, rows=rows, **_filters()
        )
    first = {
        name: [_row(site, LISTS[name]) for site in read().exec(query)]
        for name, query in _FIRST.items()
    }
    totals = fetch(read(), _COUNTS)[0]._asdict()
    return render_template(
        "enforcement/today.html", lists=LISTS, first=first, totals=totals, **_filters()
    )


@blueprint.get("/map")
def chart() -> ResponseReturnValue:
    unplaced = page_from(_sites_in(_chosen_list()).where(col(Site.latitude).is_(None)))
    return render_template("enforcement/map.html", unplaced=unplaced, **_filters())


@blueprint.get("/map/sites")
def places() -> ResponseReturnValue:
    placed = _sites_in(_chosen_list()).where(col(Site.latitude).is_not(None))
    pins = [_pin(site) for site in fetch(read(), placed.with_only_columns(*_PIN_COLUMNS))]
    if not any(map(request.args.get, ("list", "concern", "standing"))):
        due = needing_the_city(query_text("q")).where(col(Site.latitude).is_not(None))
        pins += map(facility_pin, read().exec(due))
    return jsonify(pins)


def _pin(site: AnyRow) -> dict[str, object]:
    mark = _mark(site)
    # Read as stored, since validating every reason of 10,000 sites takes most of a second.
    found = [reason["errand"] for reason in site.reasons if "errand" in reason]
    worst = min(found, key=lambda errand: errand["place"] != "site", default=None)
    idle = "Closed" if mark == "closed" else "Nothing calls for a visit"
    rain = site.rain_due and ("late" if site.rain_due < now() else "owed")
    return pin(site, mark, worst["text"] if worst else idle, rain=rain)
