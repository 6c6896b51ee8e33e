"""What forms and maps ask about parcels.

Only the city searches or lists owners. Anyone may register, so others learn one chosen parcel's
owner at a time, and only a few in a day.
"""

from contextlib import suppress
from datetime import timedelta
from math import isfinite

from flask import Blueprint, g, jsonify, request
from flask.typing import ResponseReturnValue
from sqlmodel import select

from inspector.accounts.throttle import Limit
from inspector.core.errors import Throttled
from inspector.gis.search import MOST_FOUND, current_load, outlines_in, parcels_at, search_parcels
from inspector.models.tables import Parcel, ParcelLoad
from inspector.tabular.numbers import parse_position
from inspector.web.context import actor, now, per_request, query_text, read, write
from inspector.web.page_facts import page_facts

blueprint = Blueprint("parcels", __name__, url_prefix="/map/parcels")
OWNERS = Limit("parcel_owners", 20, timedelta(days=1))


@blueprint.app_template_global()
def town_parcels() -> ParcelLoad | None:
    """Return the parcels in use, if there are any and someone is signed in."""
    if "actor" not in g or not page_facts().has_parcels:
        return None
    return per_request("parcels", lambda: current_load(read()))


def _sees_owners() -> bool:
    return actor().oversees


@blueprint.get("")
def find() -> ResponseReturnValue:
    found = list(search_parcels(read(), query_text("q"), by_owner=_sees_owners()))
    with suppress(ValueError):
        found += parcels_at(read(), *parse_position(query_text("position")))
    return jsonify(
        [
            {
                "id": f"{parcel.load_id}-{parcel.row}",
                "number": parcel.number,
                "address": parcel.address,
                "at": [parcel.latitude, parcel.longitude],
                "outline": parcel.outline,
            }
            | ({"owner": parcel.owner} if _sees_owners() else {})
            for parcel in found[:MOST_FOUND]
        ]
    )


@blueprint.post("/owner")
def owner() -> ResponseReturnValue:
    with suppress(ValueError, Throttled):
        load_id, row = (int(part[:9]) for part in request.form.get("id", "").split("-"))
        chosen = (Parcel.is_current(), Parcel.load_id == load_id, Parcel.row == row)
        with write() as db:
            if name := db.exec(select(Parcel.owner).where(*chosen)).first():
                OWNERS.count(db, str(actor().id), now())
                return jsonify(owner=name)
    return jsonify(owner="")


@blueprint.get("/outlines")
def outlines() -> ResponseReturnValue:
    sides = [request.args.get(side, 0.0, float) for side in ("south", "west", "north", "east")]
    return jsonify(outlines_in(read(), *sides) if all(map(isfinite, sides)) else [])
