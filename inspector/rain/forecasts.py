"""Keeps a forecast for each active site, and notes each storm in it once."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import Session, col, delete, exists, or_, select, update

from inspector.core.calendar import DAY, HOUR, day_of
from inspector.core.runtime import utc_now
from inspector.models.statements import insert_once
from inspector.models.tables import ForecastGrid, ForecastPlace, Installation, Site
from inspector.rain.coverage import is_watched, moved_sites
from inspector.rain.feeds import NWS
from inspector.rain.feeds.feed_client import RETRY_AFTER, FeedClient
from inspector.rain.feeds.service import FeedError
from inspector.rules.books.loader import CITY_RAIN, city_rules
from inspector.rules.rain.forecast import STALE_AFTER, Forecast, Outlook, outlook

# The service may move a point to another square.
PLACED_FOR = timedelta(days=7)
# Forecasts shift a storm by hours. Two that come this close are the same.
SAME_STORM = timedelta(hours=12)
# So that a backlog of forecasts never holds up the next reading of the rain.
MOST_IN_A_ROUND = 200
_FORECASTS = (
    select(ForecastPlace, ForecastGrid)
    .join(ForecastGrid)
    .where(col(ForecastPlace.site_id).in_(bindparam("sites")))
)


def outlooks_for(
    db: Session, sites: Sequence[Site], now: datetime
) -> dict[str, tuple[Outlook, str | None]]:
    """By site, each with the name of its storm, if it is a heavy one that has been noted."""
    places = {site.id: (site.latitude, site.longitude) for site in sites if not site.closed_at}
    by_grid: dict[str, Outlook | None] = {}
    found = {}
    for place, grid in db.exec(_FORECASTS, params={"sites": list(places)}):
        if grid.forecast and grid.path not in by_grid:
            by_grid[grid.path] = _outlook(db, Forecast.model_validate(grid.forecast), now)
        coming = by_grid.get(grid.path)
        if coming and (place.latitude, place.longitude) == places[place.site_id]:
            found[place.site_id] = coming, _noted_as(place, coming)
    return found


def _outlook(db: Session, forecast: Forecast, now: datetime) -> Outlook | None:
    city = Installation.of(db).city
    rule = city_rules(city.rules)[CITY_RAIN]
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
    caller: FeedClient, grid_of: Callable[[float, float], str], forecast: Callable[[str], Forecast]
) -> None:
    with caller.database.write() as db:
        _follow_sites(db, utc_now())
        places = _to_place(db, utc_now())
    for place in places:
        _place(caller, place, grid_of)
    with caller.database.read() as db:
        paths = _to_read(db, utc_now(), force=caller.force)
    for path in paths:
        _read(caller, path, forecast)


def _follow_sites(db: Session, now: datetime) -> None:
    """Each watched site has a place, and no other has."""
    for site in moved_sites(db, col(Site.needs_forecast), now):
        site.needs_forecast, place = False, db.get(ForecastPlace, site.id)
        here: dict[str, Any] = {"latitude": site.latitude, "longitude": site.longitude}
        if not is_watched(site):
            db.exec(delete(ForecastPlace).where(col(ForecastPlace.site_id) == site.id))
        elif place is None:
            db.add(ForecastPlace(site_id=site.id, ask_after=now, **here))
        elif (place.latitude, place.longitude) != (site.latitude, site.longitude):
            place.sqlmodel_update({**here, "grid": None, "ask_after": now})


def _to_place(db: Session, now: datetime) -> Sequence[ForecastPlace]:
    due = select(ForecastPlace).where(ForecastPlace.ask_after <= now)
    return db.exec(due.order_by(col(ForecastPlace.ask_after)).limit(MOST_IN_A_ROUND)).all()


def _place(caller: FeedClient, spot: ForecastPlace, grid_of: Callable[[float, float], str]) -> None:
    if caller.is_backing_off(NWS):
        return
    grid = caller.ask(NWS, lambda: grid_of(spot.latitude, spot.longitude), useful=lambda _: False)
    with caller.database.write() as db:
        place = db.get_one(ForecastPlace, spot.site_id)
        place.ask_after = utc_now()
        if isinstance(grid, FeedError):
            place.ask_after += DAY if grid.status == 404 else RETRY_AFTER
        else:
            insert_once(db, ForecastGrid(path=grid))
            place.grid, place.ask_after = grid, place.ask_after + PLACED_FOR
        _note_storms(db, db.get(ForecastGrid, place.grid) if place.grid else None, [place])


def _to_read(db: Session, now: datetime, *, force: bool) -> Sequence[str]:
    used = exists().where(col(ForecastPlace.grid) == ForecastGrid.path)
    asked = col(ForecastGrid.asked)
    due = or_(asked.is_(None), asked <= (now if force else now - HOUR))
    query = select(ForecastGrid.path).where(due, used)
    return db.exec(query.order_by(asked.nulls_first()).limit(MOST_IN_A_ROUND)).all()


def _read(caller: FeedClient, path: str, forecast: Callable[[str], Forecast]) -> None:
    if caller.is_backing_off(NWS):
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
