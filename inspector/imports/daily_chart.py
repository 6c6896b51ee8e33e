"""Lays out a gauge file's rain by day, for its preview."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from inspector.core.calendar import DAY, end_of, last_day
from inspector.rain.files.spans import GaugeReading

NARROWEST = 0.4  # Percent of the chart's width.


class DailyChart:
    """A reading counts on the day that it ends, as on the site's own chart."""

    HEIGHT = 120

    def __init__(self, readings: Sequence[GaugeReading], zone: ZoneInfo) -> None:
        self.readings, self.zone, self.days = readings, zone, dict[date, Decimal]()
        for _, end, amount in readings:
            if amount:
                day = last_day(end, zone)
                self.days[day] = self.days.get(day, 0) + amount
        self.first, self.last = (last_day(readings[n].end, zone) for n in (0, -1))
        self.dawn, self.dusk = end_of(self.first - DAY, zone), end_of(self.last, zone)
        self.total = sum(self.days.values(), Decimal(0))
        self.wettest = max(self.days, key=self.days.__getitem__, default=None)
        self.top = max(self.days.values(), default=0) or Decimal(1)

    def _x(self, moment: datetime) -> float:
        return round(100 * max((moment - self.dawn) / (self.dusk - self.dawn), 0), 2)

    def bars(self) -> Iterator[tuple[float, float, float]]:
        """Yield each wet day's left edge and width in percent, and its height."""
        each = 100 / ((self.last - self.first).days + 1)
        width = min(max(each * 0.8, NARROWEST), 8)
        for day, inches in self.days.items():
            left = ((day - self.first).days + 0.5) * each - width / 2
            height = max(float(self.HEIGHT * inches / self.top), 1)
            yield round(left, 2), round(width, 2), round(height, 1)

    def unknown(self) -> list[tuple[float, float]]:
        """Return the left edge and width of each unknown span, merging those that would overlap."""
        widths = Counter[float]()
        for start, end, amount in self.readings:
            if amount is None:
                widths[round(self._x(start) * 2) / 2] += round(
                    100 * (self._x(end) - self._x(start))
                )
        return [(left, max(width / 100, NARROWEST)) for left, width in widths.items()]
