"""Clients for the external rain and forecast services."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from inspector.core.settings import Settings
from inspector.rain.feeds import airport, nws, stage4
from inspector.rain.feeds.mrms import Bucket
from inspector.rain.feeds.service import Hours, Service
from inspector.rain.feeds.stage4 import FeedReply
from inspector.rules.rain.forecast import Forecast

MRMS, STAGE4, AIRPORT_FEED, NWS = "mrms", "stage4", "airport", "nws"
TITLES = {
    MRMS: "MRMS radar",
    STAGE4: "Stage IV radar",
    AIRPORT_FEED: "Airport gauge",
    NWS: "NWS forecast",
}


@dataclass(frozen=True)
class Feeds:
    """What calls each feed, or None if the feed is turned off."""

    stage4: Callable[[float, float, date], FeedReply] | None = None
    airport: Callable[[str, date], Hours] | None = None
    grid_of: Callable[[float, float], str] | None = None
    forecast: Callable[[str], Forecast] | None = None
    mrms: Bucket | None = None

    @property
    def has_radar(self) -> bool:
        return bool(self.mrms or self.stage4)


def open_feeds(settings: Settings, contact: str) -> Feeds:
    feeds = Feeds()
    if settings.iem_url != "off":
        iem = Service(settings.iem_url, contact)
        feeds = Feeds(stage4=partial(stage4.stage4, iem), airport=partial(airport.airport, iem))
    if settings.mrms_address != "off":
        feeds = replace(feeds, mrms=Bucket(Service(settings.mrms_address, contact, paced=False)))
    if settings.nws_url != "off":
        weather = Service(settings.nws_url, contact)
        feeds = replace(
            feeds, grid_of=partial(nws.grid_of, weather), forecast=partial(nws.forecast, weather)
        )
    return feeds
