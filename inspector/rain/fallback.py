"""Fills the hours that Stage IV lacks: from IEMRE, and failing that from the chosen airport."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from functools import partial

from inspector.core.calendar import HOUR, top_of_hour
from inspector.core.runtime import utc_now
from inspector.models.tables import Cell, Installation
from inspector.rain import hourly_store
from inspector.rain.feeds import AIRPORT_FEED, IEMRE, Feeds
from inspector.rain.feeds.feed_client import FeedClient
from inspector.rain.feeds.service import FeedError, Hours
from inspector.rain.hourly_store import FROM_IEMRE, Origin, feed_day, store_hours, stored_hours
from inspector.rules.rain.sources import AIRPORT, RADAR

# Stage IV publishes an hour within this long of its end. Only then is the hour missing.
USUAL_LAG = 2 * HOUR


class Fallback:
    """Caches the fallback feeds' replies for one run of the rain job."""

    def __init__(self, client: FeedClient, feeds: Feeds) -> None:
        self.client, self.feeds, self.database = client, feeds, client.database
        self.replies: dict[tuple[object, ...], Hours] = {}
        with self.database.read() as db:
            self.station = Installation.of(db).city.airport

    def _ask(self, feed: str, call: Callable[..., Hours] | None, *arguments: object) -> Hours:
        if call and (feed, *arguments) not in self.replies:
            reply = self.client.ask(feed, partial(call, *arguments), useful=bool)
            self.replies[feed, *arguments] = {} if isinstance(reply, FeedError) else reply
        return self.replies.get((feed, *arguments), {})

    def regridded(self, latitude: float, longitude: float, ends: Sequence[datetime]) -> Hours:
        days = dict.fromkeys(end.date() for end in ends)
        replies = (self._ask(IEMRE, self.feeds.iemre, latitude, longitude, day) for day in days)
        return {end: inches for reply in replies for end, inches in reply.items()}

    def airport_hours(self, day: date) -> Hours:
        feed = self.feeds.airport if self.station else None
        return self._ask(AIRPORT_FEED, feed, self.station, day)

    def fill(self, cell: Cell, day: date, since: datetime) -> None:
        """Fill a day's missing hours, and reread those filled before, since feeds revise them."""
        now = utc_now()
        with self.database.read() as db:
            stored, filled = stored_hours(db, cell.id, day), feed_day(db, cell.id, day, now).filled
        ends = (end for end in hourly_store.ends_of(day) if since < end <= now - USUAL_LAG)
        holes = [end for end in ends if end not in stored or stored[end].via]
        if not holes or (filled and filled >= top_of_hour(now) and not self.client.force):
            return
        radar = self.regridded(cell.latitude, cell.longitude, holes)
        had = {end for end, row in stored.items() if row.source == RADAR}
        silent = set(holes) - set(radar) - had
        gauged = self.airport_hours(day) if silent else {}
        gauged = {end: inches for end, inches in gauged.items() if end in silent}
        with self.database.write() as db:
            store_hours(db, cell.id, day, radar, FROM_IEMRE, now)
            store_hours(db, cell.id, day, gauged, Origin(AIRPORT, self.station), now)
            feed_day(db, cell.id, day, now).filled = now
