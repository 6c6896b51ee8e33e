"""Fills the hours that radar lacks from the chosen airport."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import partial

from inspector.core.calendar import HOUR, top_of_hour
from inspector.core.runtime import utc_now
from inspector.models.tables import Installation
from inspector.rain.feeds import AIRPORT_FEED, Feeds
from inspector.rain.feeds.feed_client import FeedClient
from inspector.rain.feeds.service import FeedError, Hours
from inspector.rain.hourly_store import (
    AIRPORT_RANK,
    Origin,
    feed_day,
    rank_of,
    store_hours,
    stored_hours,
)

# Radar publishes an hour within this long of its end. Only then is the hour missing.
USUAL_LAG = 2 * HOUR
# Stage IV gives 0.00 where a river forecast center is late, and is reloaded for a day after.
ZERO_WAITS = 48 * HOUR


class Fallback:
    """Caches the airport's replies for one run of the rain job."""

    def __init__(self, client: FeedClient, feeds: Feeds) -> None:
        self.client, self.airport, self.database = client, feeds.airport, client.database
        self.replies: dict[date, Hours] = {}
        with self.database.read() as db:
            self.station = Installation.of(db).city.airport

    def airport_hours(self, day: date) -> Hours:
        if self.airport and self.station and day not in self.replies:
            call = partial(self.airport, self.station, day)
            reply = self.client.ask(AIRPORT_FEED, call, useful=bool, hourly=False)
            self.replies[day] = {} if isinstance(reply, FeedError) else reply
        return self.replies.get(day, {})

    def fill(self, cell_id: str, day: date, ends: Sequence[datetime]) -> None:
        """Fill those of these hours that radar lacks, and reread those that were filled before."""
        if not self.station:
            return
        now = utc_now()
        with self.database.read() as db:
            stored, filled = stored_hours(db, cell_id, day), feed_day(db, cell_id, day, now).filled
        by_radar = {end for end, row in stored.items() if rank_of(row.via) > AIRPORT_RANK}
        holes = {end for end in ends if end <= now - USUAL_LAG} - by_radar
        if not holes or (filled and filled >= top_of_hour(now) and not self.client.force):
            return
        gauged = {end: inches for end, inches in self.airport_hours(day).items() if end in holes}
        with self.database.write() as db:
            store_hours(db, cell_id, day, gauged, Origin(self.station), now)
            feed_day(db, cell_id, day, now).filled = now
