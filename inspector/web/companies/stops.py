"""The day's stops of anyone on a crew, in order and on a map."""

from collections.abc import Iterable

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from sqlmodel import col
from sqlmodel.sql.expression import SelectOfScalar

from inspector.companies.stop_order import MILES_AN_HOUR, MINUTES_AT_A_STOP, Point
from inspector.companies.stops import Visit, apple_route, google_route, plan_route, visits_for
from inspector.core.errors import Forbidden, Invalid
from inspector.core.languages import tr
from inspector.logbook.sites import is_mine, visible_sites
from inspector.models.tables import Site
from inspector.rules.site.standing import Standing
from inspector.tabular.numbers import parse_position
from inspector.web.companies.context import position
from inspector.web.context import actor, now, read
from inspector.web.duties import agenda
from inspector.web.maps import pin

blueprint = Blueprint("stops", __name__)


def _own_sites() -> SelectOfScalar[Site]:
    unfinished = visible_sites(actor()).where(Site.standing < Standing.CLOSED)
    return unfinished.where(is_mine(read(), actor(), now())) if position() else unfinished


def _visits(rows: Iterable[agenda.SiteRow]) -> list[Visit]:
    return visits_for(task for row in rows for task in row.tasks)


@blueprint.app_template_global()
def has_stops(rows: Iterable[agenda.SiteRow]) -> bool:
    site_ids = [visit.site.id for visit in _visits(rows)]
    if len(site_ids) < 2 or not position():  # Outside a company, every row is the person's own.
        return len(site_ids) >= 2
    return len(read().exec(_own_sites().where(col(Site.id).in_(site_ids)).limit(2)).all()) == 2


def _start() -> Point | None:
    """Return the phone's position. It is posted, since an address would be kept in logs."""
    try:
        return parse_position(given) if (given := request.form.get("position")) else None
    except ValueError as error:
        raise Invalid.field("position", str(error)) from None


@blueprint.route("/stops", methods=["GET", "POST"])
def day() -> ResponseReturnValue:
    if actor().staff:
        raise Forbidden("The day's stops are a crew's. The city's are under Today.")
    sites = read().exec(_own_sites().order_by(col(Site.name), col(Site.id))).all()
    start = _start()
    route = plan_route(_visits(agenda.site_rows(sites)), start, now())
    numbered = ((number, visit) for number, visit in enumerate(route.visits, 1) if visit.at)
    return render_template(
        "companies/stops.html",
        route=route,
        located=start is not None,
        unknown=sum(bool(site.gauge_requests) for site in sites),
        pins=[
            pin(visit.site, "numbered", tr("Stop {n}", n=number), number=number)
            for number, visit in numbered
        ],
        google_route=google_route,
        apple_route=apple_route,
        pace={"speed": MILES_AN_HOUR, "minutes": MINUTES_AT_A_STOP},
    )
