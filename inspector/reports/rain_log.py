"""A site's rain over a period, as daily rows and as a chart."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from heapq import merge
from itertools import groupby, pairwise
from typing import NamedTuple

from sqlmodel import Session

from inspector.core.calendar import DAY, HOUR, last_day, local_moment, top_of_hour
from inspector.core.formatting import sentence
from inspector.core.languages import tr
from inspector.duties.unknown_rain import every_reading
from inspector.models.entries import CityVisit, Inspection
from inspector.models.logfile import Reading
from inspector.models.tables import Site
from inspector.reports.sheets import Sheet, Value
from inspector.rules.books.translating import tr_book
from inspector.rules.rain.forecast import HEAVY_ANYWHERE
from inspector.rules.rain.gaps import RainDay, Span, rain_days, settled_by, unknown_spans
from inspector.rules.rain.rolling_totals import rolling_totals
from inspector.rules.rain.sources import (
    NAMES,
    RADAR,
    VIA_STAGE4,
    is_airport,
    measured_by,
    source_name,
    via_name,
)
from inspector.rules.rain.storms import ending_within
from inspector.rules.site.periods import lowest_rain
from inspector.rules.site_state import SiteState

# A long reading may end this long after the days that it covers.
LONGEST_TOTAL = 62 * DAY
# Longer than this with nothing on record, and the days are told as one stretch.
LONGEST_TOLD_BY_DAY = 366 * DAY


class Stretch(NamedTuple):
    """Whole months with no reading, inspection or visit, so that each day is like the first."""

    first: RainDay
    last: date


class RainLog:
    """The rain from `first` to `last`, limited to the time in which the site's clocks ran.

    Each day is in `days` or in one of `stretches`, which only a period of over a year can have.
    """

    def __init__(self, db: Session, site: Site, state: SiteState, first: date, last: date) -> None:
        self.state, watch = state, state.watch or state.now
        self.dawn, self.dusk = local_moment(first, time.min, state.zone), state.end_of(last)
        self.start = max(watch, self.dawn)
        self.end = min(state.close_out.at if state.close_out else state.now, self.dusk)
        # None where no rain calls for an inspection.
        self.terms = lowest_rain(state, min(self.dusk - timedelta.resolution, state.now))
        self.threshold = self.terms.amount("inches") if self.terms else None
        self.window = self.terms.hours("window_hours") if self.terms else DAY
        # Load two earlier days too, so that the same readings serve `recent_gauge_requests`.
        since = max(watch, self.start - max(self.window, 2 * DAY))
        self.readings = self._load(db, site, since, self.end + LONGEST_TOTAL)
        self.inspections = [i for i in state.of(Inspection) if self.start <= i.at <= self.end]
        self.days: list[RainDay] = []
        self.stretches: list[Stretch] = []
        told = self.start
        for first, last in self._eventless_months():
            *before, alike = self._days(told, state.end_of(first))
            self.days += before
            self.stretches.append(Stretch(alike, last))
            told = state.end_of(last)
        self.days += self._days(told, self.end) if told < self.end else []
        self.rolling = rolling_totals(self.readings, self.window)

    def _load(self, db: Session, site: Site, since: datetime, until: datetime) -> list[Reading]:
        """Load a year at a time, since ten years of dry hours would take 90 MB."""
        years = range(self.state.day(since).year + 1, self.state.day(self.end).year)
        cuts = (top_of_hour(self.state.end_of(date(year, 12, 31))) for year in years)
        found: list[Reading] = []
        for after, through in pairwise([since, *cuts, until]):
            readings = every_reading(db, site, self.state, after, through)
            for day, own in groupby(readings, lambda r: last_day(r.end, self.state.zone)):
                found += self._as_one_if_dry(day, list(own))
        return found

    def _as_one_if_dry(self, day: date, own: list[Reading]) -> list[Reading]:
        """Return one reading in place of radar's hours, if they show a whole day to be dry."""
        dawn, dusk = self.state.end_of(day - DAY), self.state.end_of(day)
        dry = all(r.source == RADAR and r.inches == 0 for r in own)
        edges = [dawn, *(r.end for r in own)], [*(r.start for r in own), dusk]
        if dry and edges[0] == edges[1] and self.start <= dawn and dusk <= self.end:
            return [own[-1].model_copy(update={"start": dawn})]
        return own

    def _days(self, start: datetime, end: datetime) -> list[RainDay]:
        return rain_days(self.readings, start, end, self.state.now, self.state.zone)

    def _eventless_months(self) -> Iterator[tuple[date, date]]:
        """Yield the first and last day of each stretch."""
        state, end = self.state, min(self.end, settled_by(self.state.now))
        moments = {m for r in self.readings if r.inches is not None for m in (r.start, r.end)}
        moments.update(entry.at for entry in (*self.inspections, *state.of(CityVisit)))
        within = sorted(moment for moment in moments if self.start < moment < end)
        for before, after in pairwise([self.start, *within, end]):
            if after - before > LONGEST_TOLD_BY_DAY + self.window:
                # A reading counts in the rolling total for some time after it ends.
                first = (state.day(before + self.window).replace(day=28) + 4 * DAY).replace(day=1)
                yield first, state.day(after - DAY).replace(day=1) - DAY

    def calls_for_inspection(self, inches: Decimal | None) -> bool:
        return bool(self.terms and inches and inches >= self.terms.threshold)

    @property
    def radar_caveat(self) -> str | None:
        """Say that a permit does not name radar, if that is one of the period's sources."""
        rules = self.state.rules.using("rain")
        terms = (rule.at(self.end) for rule in rules if rule.version(self.end).binds)
        names = [one.book.name for one in terms if one.option("radar") == "not_named"]
        if names and {RADAR, "radar"} & set(self.sources):
            return tr(
                "{rulebook} names a gauge or a weather station, not radar.",
                rulebook=tr_book(names[0]),
            )
        return None

    @cached_property
    def sources(self) -> list[str]:
        found = {source for day in self.days for source in day.by_source}
        return [*(source for source in NAMES if source in found), *sorted(found - set(NAMES))]

    @cached_property
    def feeds(self) -> list[str]:
        """The feeds that gave the period's rain. A figure with no `via` is Stage IV's."""
        wet = self._wet(RADAR, self.start, self.end)
        return sorted({via_name(reading.via or VIA_STAGE4) for reading in wet})

    def name(self, source: str, day: date | None = None) -> str:
        """Name what gave a source's rain on one day, or in the whole period."""
        span = (self.state.end_of(day - DAY), self.state.end_of(day)) if day else None
        wet = self._wet(source, *span or (self.start, self.end))
        return measured_by(wet) if any(map(is_airport, wet)) else source_name(source)

    def _wet(self, source: str, start: datetime, end: datetime) -> list[Reading]:
        readings = ending_within(self.readings, start, end)
        return [reading for reading in readings if reading.inches and reading.source == source]

    def unknown(self) -> Iterator[Span]:
        return unknown_spans(self.readings, self.start, min(self.end, settled_by(self.state.now)))

    def awaited(self) -> Iterator[Span]:
        return unknown_spans(self.readings, max(self.start, settled_by(self.state.now)), self.end)

    def peak(self, day: date) -> Decimal | None:
        """Return the highest rolling total that the day's own rain produced."""
        dawn, dusk = self.state.end_of(day - DAY), self.state.end_of(day)
        first = bisect_right(self.rolling, dawn, key=lambda step: step[0])
        steps = range(first, bisect_right(self.rolling, dusk, key=lambda step: step[0]))
        risen = (n for n in steps if n == 0 or self.rolling[n][1] >= self.rolling[n - 1][1])
        return max((self.rolling[n][1] for n in risen), default=None) or None

    def inspected(self, day: date) -> list[Inspection]:
        first, after = (
            bisect_left(self.inspections, self.state.end_of(d), key=lambda found: found.at)
            for d in (day - DAY, day)
        )
        return self.inspections[first:after]

    def sheet(self) -> Sheet:
        hours = self.window.total_seconds() / 3600
        columns = {"Date": 12, "Rain (in)": 10, "Record": 30, "Unknown hours": 10}
        columns |= {f"Highest {hours:g}-hour total (in)": 14, "Inspections": 11}
        columns |= {f"{sentence(self.name(source))} (in)": 16 for source in self.sources}
        rows = map(self._row, self.days), map(self._stretch_row, self.stretches)
        return Sheet("Rain", columns, merge(*rows, key=lambda row: str(row[0])))

    def _stretch_row(self, stretch: Stretch) -> list[Value]:
        day, inches, record, unknown, *rest = self._row(stretch.first)
        length = self.state.end_of(stretch.last) - self.state.end_of(stretch.first.day - DAY)
        hours = length // HOUR if unknown else 0
        return [day, inches, f"{record}, each day through {stretch.last}", hours, *rest]

    def _row(self, day: RainDay) -> list[Value]:
        """Return a day's row. Its rain is blank, not zero, unless the day is known to be dry."""
        inches = day.inches if day.inches or day.record == "Dry" else None
        figures = [day.figure(source) for source in self.sources]
        seen = len(self.inspected(day.day))
        return [day.day, inches, day.record, day.unknown_hours, self.peak(day.day), seen, *figures]


class Box(NamedTuple):
    """A rectangle: `x` and `width` in percent, to fit any screen; `y` and `height` in pixels."""

    x: float
    width: float
    y: float = 0
    height: float = 0
    series: int = 0


class RainChart:
    HEIGHT = 140
    SERIES = 5

    def __init__(self, log: RainLog) -> None:
        self.log = log
        steps = [inches for moment, inches in log.rolling if log.start < moment <= log.end]
        wettest = max(
            [
                (log.threshold or HEAVY_ANYWHERE) * Decimal("1.4"),
                *steps,
                *(d.inches or 0 for d in log.days),
            ]
        )
        self.top = float(wettest) * 1.08

    def x(self, moment: datetime) -> float:
        log = self.log
        return round(
            100 * (min(max(moment, log.dawn), log.dusk) - log.dawn) / (log.dusk - log.dawn), 3
        )

    def y(self, inches: Decimal | float) -> float:
        return round(self.HEIGHT * (1 - min(float(inches) / self.top, 1)), 1)

    def across(self, start: datetime, end: datetime) -> Box:
        return Box(self.x(start), round(max(self.x(end) - self.x(start), 0.3), 3))

    def day(self, day: date) -> Box:
        return self.across(self.log.state.end_of(day - DAY), self.log.state.end_of(day))

    def bars(self) -> Iterator[Box]:
        """Yield a bar for each day and source, side by side, since sources are never summed."""
        for day in self.log.days:
            wet = [(n, day.by_source.get(source)) for n, source in enumerate(self.log.sources)]
            shown = [(number, inches) for number, inches in wet if inches]
            left, width, *_ = self.day(day.day)
            each = min(width * 0.8 / max(len(shown), 1), 5)
            left += (width - each * len(shown)) / 2
            for place, (number, inches) in enumerate(shown):
                top = min(self.y(inches), self.HEIGHT - 1)
                at = round(left + place * each, 3), round(each, 3)
                yield Box(*at, top, round(self.HEIGHT - top, 1), number % self.SERIES)

    def line(self) -> str:
        """Return the rolling total's SVG path. It skips zero, so unknown hours never look dry."""
        log, path, level = self.log, [], Decimal(0)
        for moment, inches in log.rolling:
            x = self.x(min(max(moment, log.start), log.end))
            if moment <= log.start or not level:
                path += [f"M{x} {self.y(inches if moment <= log.start else 0)}"]
            if moment > log.end:
                return "".join([*path, f"H{x}"])
            path += [f"H{x}V{self.y(inches)}"]
            level = inches
        return "".join(path)

    def ticks(self) -> list[float]:
        step = next((s for s in (0.25, 0.5, 1, 2, 5, 10, 50) if self.top / s <= 4.5), 500)
        return [step * n for n in range(int(self.top / step) + 1)]

    def labelled_days(self) -> list[date]:
        first, last = (self.log.state.day(m) for m in (self.log.dawn, self.log.dusk - DAY / 2))
        days = [first + n * DAY for n in range((last - first).days + 1)]
        return days if len(days) <= 8 else days[len(days) // 8 :: -(-len(days) // 4)]
