"""What every map needs: Leaflet, the background, and a position's time zone."""

from contextlib import suppress
from datetime import timedelta
from importlib.resources import files
from zoneinfo import ZoneInfo

from flask import Blueprint, g, jsonify, redirect, request, send_from_directory, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import col, func, select

from inspector.core.languages import tr
from inspector.core.zones import zone_at
from inspector.duties.paths import form_path, site_path
from inspector.logbook.sites import visible_sites
from inspector.models.statements import AnyRow, fetch
from inspector.models.tables import Site
from inspector.models.values import zone_names
from inspector.tabular.numbers import parse_position
from inspector.web.companies.context import position
from inspector.web.context import actor, installation, now, query_text, read, runtime
from inspector.web.gis.parcels import town_parcels

blueprint = Blueprint("maps", __name__, url_prefix="/map")
LEAFLET = files("xstatic.pkg.leaflet") / "data"
MOST_HOURS_FROM_THE_SUN = 4  # Western Alaska's summer clocks are over three hours ahead of it.
OPENSTREETMAP = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"


@blueprint.app_template_global()
def map_tiles() -> str:
    """Return the background's address, if any. Only a page that asks for it may load from it."""
    g.tiles = tiles = installation().city.tiles_url or runtime().settings.tiles_url or ""
    return tiles


@blueprint.app_template_global()
def map_centre() -> list[float]:
    """Return where to look for a new site: at the person's newest, or else roughly at the town."""
    place = col(Site.latitude), col(Site.longitude)
    own = visible_sites(actor()).where(place[0].is_not(None)).with_only_columns(*place)
    if newest := fetch(read(), own.order_by(col(Site.created).desc()).limit(1)):
        return list(newest[0])
    if parcels := town_parcels():
        return [parcels.latitude, parcels.longitude]
    # Rounded to some miles, since these are other people's sites.
    middle = read().exec(select(func.avg(place[0]), func.avg(place[1]))).one()
    return [round(degrees, 1) for degrees in middle if degrees is not None]


def pin(site: Site | AnyRow, mark: str, reason: str, **more: object) -> dict[str, object]:
    """Return a site as `static/js/maps/sites.js` draws it."""
    may_visit = actor().staff and not site.closed_at
    return {
        "id": site.id,
        "name": site.name,
        "at": [site.latitude, site.longitude],
        "path": site_path(site.id),
        "visit": form_path("city_visit", site.id) if may_visit else None,
        "reason": reason,
        "mark": mark,
        **more,
    }


def send_company_to(pages: Blueprint, view: str, instead: str) -> None:
    """Lead a company's people from a page of the city's to their own. Call before `for_staff`."""

    @pages.before_request
    def to_own_page() -> ResponseReturnValue | None:
        asked = request.endpoint == f"{pages.name}.{view}"
        return redirect(url_for(instead)) if asked and position() else None


def _point(typed: str | None) -> tuple[float, float] | None:
    with suppress(ValueError):
        return parse_position(typed or "")
    return None


def far_position_questions(typed: str | None, zone: str | None = None) -> list[str]:
    """Ask about a position that is far from `zone`, or the town's: a minus sign may be lost."""
    point, zone = _point(typed), zone or installation().city.timezone
    offset = (now().astimezone(ZoneInfo(zone)).utcoffset() or timedelta()) / timedelta(hours=1)
    if not point or abs((point[1] / 15 - offset + 12) % 24 - 12) <= MOST_HOURS_FROM_THE_SUN:
        return []
    question = tr(
        "{position} is far from the time zone {zone}. Longitude comes second, and has a "
        "minus sign in the Americas.",
        position=typed,
        zone=zone,
    )
    return [question]


def zone_of(typed: str | None) -> str | None:
    """Return the time zone at a typed position on land. One that may be a slip gives none."""
    point = _point(typed)
    name = zone_at(*point) if point and not far_position_questions(typed) else None
    return name if name in zone_names() else None


@blueprint.get("/zone")
def zone() -> ResponseReturnValue:
    typed = query_text("position")
    return jsonify(at=_point(typed), zone=zone_of(typed))


@blueprint.get("/leaflet.<any(js, css):part>")
def leaflet(part: str) -> ResponseReturnValue:
    return send_from_directory(str(LEAFLET), f"leaflet.{part}", max_age=86_400)
