"""Invented rain over three radar cells, laid out backwards from when the demo starts."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

from sqlmodel import Session, insert

from inspector.core.calendar import DAY, HOUR, top_of_hour
from inspector.core.runtime import utc_now
from inspector.models.tables import Cell, FeedDay, ReadingRow
from inspector.rain.feeds import Feeds
from inspector.rain.feeds.stage4 import FeedReply
from inspector.rules.rain.forecast import Forecast, Period
from inspector.rules.rain.sources import RADAR

CELLS = {"east": (42.835, -88.705), "west": (42.832, -88.765), "south": (42.795, -88.735)}
HISTORY = 220 * DAY

# Storms in every cell, as {days ago that it began: hundredths of an inch in each hour}.
PAST_STORMS = {
    3.2: (2, 5, 3),
    5.3: (8, 14, 6),
    11.4: (6, 21, 34, 18, 4),
    18.2: (4, 9, 2),
    26.5: (15, 42, 31, 12),
    41.3: (9, 18, 27, 22, 9, 3),
    49.6: (12, 11),
    58.4: (31, 58, 20),
    77.2: (5, 16, 24, 19),
    96.5: (22, 47, 35, 16, 8),
    121.3: (18, 39),
    149.4: (11, 26, 41),
    173.6: (27, 30, 6),
}
LATEST = {"east": (7, 19, 28, 8), "west": (3, 9, 11, 2), "south": (6, 22, 27, 3)}
# What the south cell's latest storm is revised to.
REVISED = (5, 16, 19, 1)
LATEST_BEGAN = 9 * HOUR
OUTAGE_ENDED = 10.7 * DAY
# The forecast, in hundredths of an inch for each six hours.
FORECAST = (0, 0, 0, 0, 0, 0, 14, 41, 25, 0, 0, 0, 0)


class SampleWeather:
    def __init__(self, now: datetime) -> None:
        self.anchor = top_of_hour(now)
        self.hours: dict[str, dict[datetime, Decimal]] = {cell: {} for cell in CELLS}
        for cell in CELLS:
            for days_ago, storm in PAST_STORMS.items():
                self._add(cell, top_of_hour(self.anchor - days_ago * DAY), storm)
            self._add(cell, self.anchor - LATEST_BEGAN, LATEST[cell])

    def _add(self, cell: str, start: datetime, storm: tuple[int, ...]) -> None:
        for hour, hundredths in enumerate(storm, 1):
            self.hours[cell][start + hour * HOUR] = Decimal(hundredths) / 100

    def revise(self) -> None:
        self._add("south", self.anchor - LATEST_BEGAN, REVISED)

    def storm_ends(self) -> list[datetime]:
        """Return the end time of each earlier storm of half an inch or more."""
        heavy = {days: storm for days, storm in PAST_STORMS.items() if sum(storm) >= 50}
        return [top_of_hour(self.anchor - d * DAY) + len(s) * HOUR for d, s in heavy.items()]

    def day(self, latitude: float, longitude: float, day: date) -> FeedReply:
        cell = min(CELLS, key=lambda c: abs(CELLS[c][0] - latitude) + abs(CELLS[c][1] - longitude))
        midnight = datetime.combine(day, time.min, UTC)
        ends = (end for n in range(1, 25) if (end := midnight + n * HOUR) <= utc_now())
        return FeedReply(cell, {end: self.hours[cell].get(end, Decimal(0)) for end in ends})

    def forecast(self, _grid: str) -> Forecast:
        starts = (self.anchor + 6 * n * HOUR for n in range(len(FORECAST)))
        periods = [
            Period(start=start, end=start + 6 * HOUR, inches=Decimal(hundredths) / 100)
            for start, hundredths in zip(starts, FORECAST, strict=True)
        ]
        return Forecast(issued=top_of_hour(utc_now()), periods=periods)

    def feeds(self) -> Feeds:
        return Feeds(self.day, grid_of=lambda *_: "sample", forecast=self.forecast)

    def _known(self, cell: str, end: datetime) -> datetime:
        """Return when an hour's figure arrived, simulating one feed outage over the east cell."""
        back = self.anchor - OUTAGE_ENDED
        return back if cell == "east" and back - DAY < end < back else end

    def store_history(self, db: Session, now: datetime) -> None:
        """Store past readings as if the feed had been polled every hour."""
        for cell, (latitude, longitude) in CELLS.items():
            db.add(Cell(id=cell, latitude=latitude, longitude=longitude, next_read=now))
            db.flush()
            readings = []
            for day in ((self.anchor - n * DAY).date() for n in range(HISTORY.days + 1)):
                hours = self.day(latitude, longitude, day).hours
                progress = FeedDay(cell_id=cell, day=day, asked=now - HOUR, answered=now)
                progress.known_hours = 2 ** len(hours) - 1
                db.add(progress)
                readings += [
                    {
                        "start": end - HOUR,
                        "end": end,
                        "known": self._known(cell, end),
                        "inches": str(n),
                        "dry": not n,
                    }
                    for end, n in hours.items()
                ]
            same = {"cell_id": cell, "source": RADAR, "earlier": []}
            db.exec(insert(ReadingRow), params=[same | reading for reading in readings])
