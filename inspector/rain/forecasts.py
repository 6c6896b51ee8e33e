"""Keeps a forecast for each active site, and records each forecast storm once."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache
from typing import Any

from sqlalchemy import select as select_columns
from sqlmodel import Session, col, delete, exists, or_, select, update

from inspector.core.calendar import DAY, HOUR
from inspector.core.formatting import TimeFormatter
from inspector.core.languages import tr
from inspector.core.runtime import utc_now
from inspector.duties.rulebooks import Rulebooks, rulebooks
from inspector.models.statements import AnyRow, among, columns_of, fetch, insert_once
from inspector.models.tables import ForecastGrid, ForecastPlace, Site
from inspector.rain.coverage import is_watched, moved_sites
from inspector.rain.feeds import NWS
from inspector.rain.feeds.feed_client import RETRY_AFTER, FeedClient
from inspector.rain.feeds.service import FeedBusy, FeedError
from inspector.rules.rain.forecast import (
    HEAVY_ANYWHERE,
    LOOK_AHEAD,
    STALE_AFTER,
    Forecast,
    Outlook,
    outlook,
)

# The service may assign a point to another grid square, so look it up again after this long.
PLACED_FOR = timedelta(days=7)
# Forecasts shift a storm by hours. Two that come this close are the same.
SAME_STORM = timedelta(hours=12)
# Limits the requests per run, so that a backlog of forecasts never delays reading the rain.
MOST_IN_A_ROUND = 200
ASK_ABOUT_RAIN_FOR = timedelta(days=7)
_FORECASTS = (
    select_columns(*columns_of(ForecastPlace, "site_id", "latitude", "longitude", "storms"))
    .add_columns(*columns_of(ForecastGrid, "path", "forecast"))
    .join_from(ForecastPlace, ForecastGrid)
    .where(among(col(ForecastPlace.site_id), "sites"))
)


def outlooks_for(
    db: Session, sites: Sequence[Site], now: datetime
) -> dict[str, tuple[Outlook, str | None]]:
    """Return each site's outlook, with the key of its heavy storm if one is recorded."""
    active, books = {site.id: site for site in sites if not site.closed_at}, rulebooks(db)
    known: dict[tuple[str, Decimal], Outlook | None] = {}
    found = {}
    for place in fetch(db, _FORECASTS, sites=list(active)):
        site = active[place.site_id]
        if (key := (place.path, _threshold(books, site, now))) not in known:
            known[key] = _outlook(place, key[1], now)
        coming = known[key]
        if coming and (place.latitude, place.longitude) == (site.latitude, site.longitude):
            found[place.site_id] = coming, _storm_key(place, coming)
    return found


def _threshold(books: Rulebooks, site: Site, now: datetime) -> Decimal:
    owed = books.of_site(site).applying("rain", now)
    return min((terms.threshold for terms in owed), default=HEAVY_ANYWHERE)


def _outlook(
    grid: ForecastGrid | AnyRow | None, threshold: Decimal, now: datetime
) -> Outlook | None:
    if not (grid and grid.forecast):
        return None
    return outlook(Forecast.model_validate(grid.forecast), threshold, now)


def _storm_key(place: ForecastPlace | AnyRow, found: Outlook) -> str | None:
    if not (found.heavy and found.period):
        return None
    for name, span in place.storms.items():
        start, end = map(datetime.fromisoformat, span)
        if found.period.start <= end + SAME_STORM and start - SAME_STORM <= found.period.end:
            return name
    return None


def read_forecasts(
    client: FeedClient, grid_of: Callable[[float, float], str], forecast: Callable[[str], Forecast]
) -> None:
    with client.database.write() as db:
        _follow_sites(db, utc_now())
        places = _due_places(db, utc_now())
    for place in places:
        _look_up_grid(client, place, grid_of)
    with client.database.read() as db:
        paths = _due_grids(db, utc_now(), force=client.force)
    for path in paths:
        _read(client, path, forecast)


def _follow_sites(db: Session, now: datetime) -> None:
    """Create, move or delete ForecastPlace rows, so that exactly the watched sites have one."""
    for site in moved_sites(db, col(Site.needs_forecast), now):
        site.needs_forecast, place = False, db.get(ForecastPlace, site.id)
        here: dict[str, Any] = {"latitude": site.latitude, "longitude": site.longitude}
        if not is_watched(site):
            db.exec(delete(ForecastPlace).where(col(ForecastPlace.site_id) == site.id))
        elif place is None:
            db.add(ForecastPlace(site_id=site.id, ask_after=now, **here))
        elif (place.latitude, place.longitude) != (site.latitude, site.longitude):
            place.sqlmodel_update({**here, "grid": None, "ask_after": now})


def _due_places(db: Session, now: datetime) -> Sequence[ForecastPlace]:
    due = select(ForecastPlace).where(ForecastPlace.ask_after <= now)
    return db.exec(due.order_by(col(ForecastPlace.ask_after)).limit(MOST_IN_A_ROUND)).all()


def _look_up_grid(
    client: FeedClient, spot: ForecastPlace, grid_of: Callable[[float, float], str]
) -> None:
    if client.is_backing_off(NWS):
        return
    # A point's office is not known yet. One covers a few degrees.
    near = f"{spot.latitude // 3},{spot.longitude // 3}"
    grid = client.ask(
        NWS, lambda: grid_of(spot.latitude, spot.longitude), useful=lambda _: False, part=near
    )
    with client.database.write() as db:
        place = db.get_one(ForecastPlace, spot.site_id)
        place.ask_after = utc_now()
        if isinstance(grid, FeedError):
            place.ask_after += DAY if grid.status == 404 else _rest_after(grid)
        else:
            insert_once(db, ForecastGrid(path=grid))
            place.grid, place.ask_after = grid, place.ask_after + PLACED_FOR
        _record_storms(db, db.get(ForecastGrid, place.grid) if place.grid else None, [place])


def _due_grids(db: Session, now: datetime, *, force: bool) -> Sequence[str]:
    used = exists().where(col(ForecastPlace.grid) == ForecastGrid.path)
    asked = col(ForecastGrid.asked)
    due = or_(asked.is_(None), asked <= (now if force else now - HOUR))
    query = select(ForecastGrid.path).where(due, used)
    return db.exec(query.order_by(asked.nulls_first()).limit(MOST_IN_A_ROUND)).all()


def _read(client: FeedClient, path: str, forecast: Callable[[str], Forecast]) -> None:
    if client.is_backing_off(NWS):
        return
    reply = client.ask(
        NWS,
        lambda: forecast(path),
        useful=lambda found: utc_now() - found.issued < STALE_AFTER,
        part=path.rpartition("/")[0],  # Its office.
    )
    with client.database.write() as db:
        grid, now = db.get_one(ForecastGrid, path), utc_now()
        places = db.exec(select(ForecastPlace).where(ForecastPlace.grid == path)).all()
        if isinstance(reply, FeedError):
            grid.asked = now - HOUR + _rest_after(reply)
            for place in places if reply.status == 404 else ():
                place.ask_after = now
        else:
            grid.asked, grid.forecast = now, reply.model_dump(mode="json")
            _record_storms(db, grid, places)


def _rest_after(error: FeedError) -> timedelta:
    return max(RETRY_AFTER, error.wait) if isinstance(error, FeedBusy) else RETRY_AFTER


def _record_storms(db: Session, grid: ForecastGrid | None, places: Sequence[ForecastPlace]) -> None:
    """Note each site's heavy rain, and have its reminders planned if that or a thaw is news."""
    now, books, by_id = utc_now(), rulebooks(db), {place.site_id: place for place in places}
    outlook_at = cache(lambda threshold: _outlook(grid, threshold, now))
    for site in db.exec(select(Site).where(col(Site.id).in_(by_id)).order_by(col(Site.id))).all():
        place, found = by_id[site.id], outlook_at(_threshold(books, site, now))
        is_news = bool(found and found.thaw and site.frozen_at)
        if found and found.heavy and found.period:
            span = [found.period.start.isoformat(), found.period.end.isoformat()]
            is_news |= (name := _storm_key(place, found)) is None
            recent = {
                n: s for n, s in place.storms.items() if datetime.fromisoformat(s[1]) > now - DAY
            }
            place.storms = recent | {name or span[0]: span}
        if is_news:
            db.exec(update(Site).where(col(Site.id) == site.id).values(next_reminder=now))


def thaw_sign(site: Site, coming: Outlook | None, now: datetime) -> str | None:
    """Say why a frozen site may have thawed, if anything suggests it."""
    if site.frozen_at is None:
        return None
    if site.wet_while_frozen and now - site.wet_while_frozen < ASK_ABOUT_RAIN_FOR:
        day = TimeFormatter.absolute(site.zone, now).day(site.wet_while_frozen)
        return tr("Rain or snow fell on {day}", day=day)
    # Marking it frozen again answers the question for the days that the forecast then covered.
    if coming and coming.thaw and now - site.frozen_at > LOOK_AHEAD:
        return tr("The forecast suggests a thaw")
    return None
