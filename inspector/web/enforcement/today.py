"""The staff's Today page: sites ranked by their need of a visit, as a list and on a map."""

from importlib.resources import files
from urllib.parse import urlsplit

from flask import Blueprint, jsonify, make_response, render_template, send_from_directory
from flask.typing import ResponseReturnValue
from sqlmodel import col, func, select

from inspector.duties.paths import form_path, site_path
from inspector.duties.priority import reasons_of
from inspector.logbook.sites import RANKED
from inspector.models.tables import Application, Site
from inspector.permits.cases import WITH_THE_CITY
from inspector.rules.site.priority_reasons import Concern, Weight
from inspector.web.access import for_staff
from inspector.web.context import installation, query_text, read, runtime
from inspector.web.filters import chosen_concern, chosen_sites, tally
from inspector.web.headers import policy
from inspector.web.paging import page_from

blueprint = for_staff(Blueprint("today", __name__))
LEAFLET = files("xstatic.pkg.leaflet") / "data"


def _filters() -> dict[str, object]:
    found = tally(col(Site.concerns))
    counts = {concern: sum(n for held, n in found if held & concern) for concern in Concern}
    return {"counts": counts, "chosen": chosen_concern(), "search": query_text("q")}


@blueprint.get("/today")
def ranked() -> ResponseReturnValue:
    page = page_from(chosen_sites().order_by(*RANKED))
    waiting = select(func.count()).where(col(Application.state).in_(WITH_THE_CITY))
    return render_template(
        "enforcement/today.html",
        page=page,
        reasons_of=reasons_of,
        applications=read().exec(waiting).one(),
        **_filters(),
    )


@blueprint.get("/map")
def chart() -> ResponseReturnValue:
    tiles = installation().city.tiles_url or runtime().settings.tiles_url
    unplaced = page_from(chosen_sites().where(col(Site.latitude).is_(None)).order_by(*RANKED))
    response = make_response(
        render_template("enforcement/map.html", tiles=tiles, unplaced=unplaced, **_filters())
    )
    if tiles:
        parts = urlsplit(tiles)
        host = f"{parts.scheme}://{parts.netloc.replace('{s}', '*')}"
        # Leaflet drops a tile that is still loading by pointing it at a data: address.
        response.headers["Content-Security-Policy"] = policy(images=f"{host} data:")
    return response


@blueprint.get("/map/sites")
def places() -> ResponseReturnValue:
    sites = read().exec(chosen_sites().where(col(Site.latitude).is_not(None)).order_by(*RANKED))
    return jsonify([_place(site) for site in sites])


def _place(site: Site) -> dict[str, object]:
    worst = next(iter(reasons_of(site)), None)
    weight = worst.weight if worst else Weight.NONE
    tone = "bad" if weight >= Weight.CITABLE else "warn" if weight else "good"
    closed = site.closed_at and not site.reasons
    return {
        "name": site.name,
        "at": [site.latitude, site.longitude],
        "path": site_path(site.id),
        "visit": None if closed else form_path("city_visit", site.id),
        "reason": worst.text if worst else "Closed" if closed else "Nothing calls for a visit",
        "tone": "plain" if closed else tone,
    }


@blueprint.get("/map/leaflet.<any(js, css):part>")
def leaflet(part: str) -> ResponseReturnValue:
    return send_from_directory(str(LEAFLET), f"leaflet.{part}", max_age=86_400)
