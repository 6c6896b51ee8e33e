"""Clients for the external rain and forecast services."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from inspector.core.settings import Settings
from inspector.rain.feeds import airport, nws, stage4
from inspector.rain.feeds.service import Hours, Service
from inspector.rain.feeds.stage4 import FeedReply
from inspector.rules.rain.forecast import Forecast

STAGE4, IEMRE, AIRPORT_FEED, NWS = "stage4", "iemre", "airport", "nws"
TITLES = {
    STAGE4: "Stage IV radar",
    IEMRE: "IEMRE radar",
    AIRPORT_FEED: "Airport gauge",
    NWS: "NWS forecast",
}


@dataclass(frozen=True)
class Feeds:
    """The function that calls each feed, or None if the feed is turned off."""

    stage4: Callable[[float, float, date], FeedReply] | None = None
    iemre: Callable[[float, float, date], Hours] | None = None
    airport: Callable[[str, date], Hours] | None = None
    grid_of: Callable[[float, float], str] | None = None
    forecast: Callable[[str], Forecast] | None = None


def open_feeds(settings: Settings, contact: str) -> Feeds:
    feeds = Feeds()
    if settings.iem_url != "off":
        iem = Service(settings.iem_url, contact)
        calls = (stage4.stage4, stage4.iemre, airport.airport)
        feeds = Feeds(partial(calls[0], iem), partial(calls[1], iem), partial(calls[2], iem))
    if settings.nws_url != "off":
        weather = Service(settings.nws_url, contact)
        feeds = replace(
            feeds, grid_of=partial(nws.grid_of, weather), forecast=partial(nws.forecast, weather)
        )
    return feeds
