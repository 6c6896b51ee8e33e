"""The facilities that need the city: for Today, its map and the phones of staff."""

from flask import Blueprint
from sqlmodel import col, or_
from sqlmodel.sql.expression import SelectOfScalar

from inspector.duties.paths import form_path
from inspector.duties.priority import reasons_of
from inspector.logbook.sites import visible_facilities
from inspector.models.tables import Site
from inspector.rules.site.priority_reasons import Concern
from inspector.web.context import actor, read
from inspector.web.maps import pin
from inspector.web.page_facts import page_facts

blueprint = Blueprint("facilities_today", __name__)
FIRST_ROWS = 5


def needing_the_city(search: str = "") -> SelectOfScalar[Site]:
    has_errand = or_(col(Site.visit_rank).is_not(None), col(Site.desk_rank).is_not(None))
    query = visible_facilities(actor(), search).where(has_errand, col(Site.closed_at).is_(None))
    return query.order_by(col(Site.rank), col(Site.inspection_due), col(Site.id))


@blueprint.app_template_global()
def facilities_in_use() -> bool:
    return actor().staff and page_facts().has_facilities


@blueprint.app_template_global()
def facilities_due() -> tuple[list[dict[str, object]], bool]:
    """Return the first few as the map has them, and whether there are more."""
    if not facilities_in_use():
        return [], False
    found = read().exec(needing_the_city().limit(FIRST_ROWS + 1)).all()
    return [facility_pin(site) for site in found[:FIRST_ROWS]], len(found) > FIRST_ROWS


def facility_pin(site: Site) -> dict[str, object]:
    reasons = [reason for reason in reasons_of(site) if reason.errand]
    worst = reasons[0]
    assert worst.errand
    visit = None
    if any(reason.concern == Concern.VISIT for reason in reasons):
        visit = form_path("city_visit", site.id, type="routine")
    elif site.visit_rank is not None:
        visit = form_path("city_visit", site.id)
    words = worst.errand.text + " (assumed)" * worst.assumed
    return pin(site, "facility", words, visit=visit)
