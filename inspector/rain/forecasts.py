"""Keeps a forecast for each active site, and notes each storm in it once."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlmodel import Session, col, or_, select, update

from inspector.models.database import insert_once
from inspector.models.tables import ForecastGrid, ForecastPlace, Installation, Site
from inspector.rain.caller import RETRY_AFTER, Caller
from inspector.rain.coverage import WATCHED
from inspector.rain.feeds import NWS
from inspector.rain.feeds.service import FeedError
from inspector.rules.calendar import DAY, HOUR, day_of
from inspector.rules.forecast import STALE_AFTER, Forecast, Outlook, outlook
from inspector.rules.rulebook import city_rules
from inspector.runtime import utc_now

# The service may move a point to another square.
PLACED_FOR = timedelta(days=7)
# Forecasts shift a storm by hours. Two that come this close are the same.
SAME_STORM = timedelta(hours=12)
# So that a backlog of forecasts never holds up the next reading of the rain.
MOST_IN_A_ROUND = 200


def outlook_for(db: Session, site: Site, now: datetime) -> tuple[Outlook, str | None] | None:
    """With the name of its storm, if it is a heavy one that has been noted."""
    query = select(ForecastPlace, ForecastGrid).join(ForecastGrid)
    place, grid = db.exec(query.where(ForecastPlace.site_id == site.id)).first() or (None, None)
    moved = place and (place.latitude, place.longitude) != (site.latitude, site.longitude)
    if not (place and grid and grid.forecast) or moved or site.closed_at:
        return None
    found = _outlook(db, Forecast.model_validate(grid.forecast), now)
    return (found, _noted_as(place, found)) if found else None


def _outlook(db: Session, forecast: Forecast, now: datetime) -> Outlook | None:
    city = Installation.of(db).city
    rule = city_rules(city.rules)["whitewater.rain"]
    return outlook(forecast, rule.amount("inches", day_of(now, city.zone)), now)


def _noted_as(place: ForecastPlace, found: Outlook) -> str | None:
    if not (found.heavy and found.spell):
        return None
    for name, span in place.storms.items():
        start, end = map(datetime.fromisoformat, span)
        if found.spell.start <= end + SAME_STORM and start - SAME_STORM <= found.spell.end:
            return name
    return None


def read_forecasts(
    caller: Caller, grid_of: Callable[[float, float], str], forecast: Callable[[str], Forecast]
) -> None:
    with caller.database.read() as db:
        sites = _to_place(db, utc_now())
    for site in sites:
        _place(caller, site, grid_of)
    with caller.database.read() as db:
        paths = _to_read(db, utc_now(), at_once=caller.at_once)
    for path in paths:
        _read(caller, path, forecast)


def _to_place(db: Session, now: datetime) -> Sequence[Site]:
    due = or_(
        col(ForecastPlace.site_id).is_(None),
        col(ForecastPlace.ask_after) <= now,
        col(ForecastPlace.latitude) != Site.latitude,
        col(ForecastPlace.longitude) != Site.longitude,
    )
    query = select(Site).outerjoin(ForecastPlace).where(WATCHED, due)
    return db.exec(query.limit(MOST_IN_A_ROUND)).all()


def _place(caller: Caller, site: Site, grid_of: Callable[[float, float], str]) -> None:
    latitude, longitude = site.latitude or 0, site.longitude or 0
    if caller.is_resting(NWS):
        return
    grid = caller.ask(NWS, lambda: grid_of(latitude, longitude), useful=lambda _: False)
    with caller.database.write() as db:
        here: dict[str, Any] = {
            "latitude": latitude,
            "longitude": longitude,
            "ask_after": utc_now(),
        }
        place = db.get(ForecastPlace, site.id) or ForecastPlace(site_id=site.id, **here)
        if (place.latitude, place.longitude) != (latitude, longitude):
            place.grid = None
        place.sqlmodel_update(here)
        if isinstance(grid, FeedError):
            place.ask_after += DAY if grid.status == 404 else RETRY_AFTER
        else:
            insert_once(db, ForecastGrid(path=grid))
            place.grid, place.ask_after = grid, place.ask_after + PLACED_FOR
        db.add(place)
        _note_storms(db, db.get(ForecastGrid, place.grid) if place.grid else None, [place])


def _to_read(db: Session, now: datetime, *, at_once: bool) -> Sequence[str]:
    used = select(ForecastPlace.grid).join(Site).where(WATCHED)
    asked = col(ForecastGrid.asked)
    due = or_(asked.is_(None), asked <= (now if at_once else now - HOUR))
    query = select(ForecastGrid.path).where(col(ForecastGrid.path).in_(used), due)
    return db.exec(query.order_by(asked.nulls_first()).limit(MOST_IN_A_ROUND)).all()


def _read(caller: Caller, path: str, forecast: Callable[[str], Forecast]) -> None:
    if caller.is_resting(NWS):
        return
    reply = caller.ask(
        NWS, lambda: forecast(path), useful=lambda found: utc_now() - found.issued < STALE_AFTER
    )
    with caller.database.write() as db:
        grid, now = db.get_one(ForecastGrid, path), utc_now()
        places = db.exec(select(ForecastPlace).where(ForecastPlace.grid == path)).all()
        if isinstance(reply, FeedError):
            grid.asked = now - HOUR + RETRY_AFTER
            for place in places if reply.status == 404 else ():
                place.ask_after = now
        else:
            grid.asked, grid.forecast = now, reply.model_dump(mode="json")
            _note_storms(db, grid, places)


def _note_storms(db: Session, grid: ForecastGrid | None, places: Sequence[ForecastPlace]) -> None:
    now = utc_now()
    found = (
        _outlook(db, Forecast.model_validate(grid.forecast), now)
        if grid and grid.forecast
        else None
    )
    if not (found and found.heavy and found.spell):
        return
    for place in places:
        span = [found.spell.start.isoformat(), found.spell.end.isoformat()]
        if (name := _noted_as(place, found)) is None:
            db.exec(update(Site).where(col(Site.id) == place.site_id).values(next_reminder=now))
        recent = {n: s for n, s in place.storms.items() if datetime.fromisoformat(s[1]) > now - DAY}
        place.storms = recent | {name or span[0]: span}
