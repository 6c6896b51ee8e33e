"""Turns a gauge file's dates and times into instants."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from typing import TypeVar
from zoneinfo import ZoneInfo

from inspector.core.calendar import DAY
from inspector.models.values import zone_names
from inspector.rain.files.columns import Columns, Stamps, shown
from inspector.rain.files.layouts import AIRPORT, CLOCK, LCD, Layout
from inspector.rain.files.options import GaugeFileOptions
from inspector.tabular import dates

T = TypeVar("T")
MENTIONS_ZONE = re.compile(r"\btimes\b|\btime ?zone|\btz\b", re.IGNORECASE)
MIDNIGHT = dates.TimeOfDay(timedelta(), None)


def offset_name(offset: timedelta) -> str:
    return timezone(offset).tzname(None)


class TimestampParser:
    """Holds wall-clock times as UTC datetimes until their offsets are subtracted."""

    def __init__(
        self, columns: Columns, layout: Layout, answers: GaugeFileOptions, *, inches: bool
    ) -> None:
        self.columns = columns
        self.zone, self.zone_words = _zone(columns, layout, answers)
        clocks = {*columns.ends.clocks, *columns.starts.clocks}
        days = dict.fromkeys([*columns.ends.days, *columns.starts.days])
        twelve_hour = any(re.search(r"[ap]\.? ?m", clock, re.I) for clock in clocks)
        self.order = answers.date_order or dates.decide_order(
            days, american=inches, twelve_hour=twelve_hour
        )
        self.order_mattered = any(
            len({dates.parse_date(d, o) for o in dates.ORDERS}) > 1 for d in days
        )
        self.whole_days = all(_is_midnight(clock) for clock in clocks)

    def starts(self) -> list[datetime]:
        if self.columns.starts.days:
            return self._instants(self.columns.starts, timedelta())
        return self._instants(self.columns.ends, timedelta()) if self.whole_days else []

    def ends(self) -> list[datetime]:
        """Return each row's end. A bare date means the end of that day."""
        bare = not any(self.columns.ends.clocks)
        to_next_day = self.whole_days and (bare or not self.columns.starts.days)
        return self._instants(self.columns.ends, DAY if to_next_day else timedelta())

    def _instants(self, stamps: Stamps, shift: timedelta) -> list[datetime]:
        midnights = self._each(stamps.days, self._midnight, "is not a date like the others")
        clocks = self._each(stamps.clocks, self._clock, "is not a time of day")
        walls = [
            midnights[day] + clocks[clock].since_midnight + shift
            for day, clock in zip(stamps.days, stamps.clocks, strict=True)
        ]
        if stamps is self.columns.ends and not self.whole_days:
            self._roll_past_midnight(walls)
        stated = list(
            self._stated_offsets(walls, [clocks[clock].offset for clock in stamps.clocks])
        )
        if None not in stated:
            names = sorted(map(offset_name, set(filter(None, stated)))) or ["UTC"]
            self.zone_words = f"{' and '.join(names[:3])}, as the file says"
            if len(names) == 1 and stated[0]:  # Daily totals reset at midnight in this zone.
                self.zone = timezone(stated[0])
        elif self._ignores_daylight_saving(walls, stated):
            self.zone = _standard(self.zone)
            self.zone_words += ", on standard time all year: its clock did not skip an hour"
        return list(self._to_utc(walls, stated))

    def _roll_past_midnight(self, walls: list[datetime]) -> None:
        """Move a row without a date to the next day if its time goes back by over 12 hours."""
        columns, days_on = self.columns, timedelta()
        if columns.starts.days or not columns.undated:
            return
        for index in range(1, len(walls)):
            if columns.lines[index] not in columns.undated:
                days_on = timedelta()
            elif walls[index - 1] - walls[index] - days_on > DAY / 2:
                days_on += DAY
            walls[index] += days_on

    def check_order(self, ends: Sequence[datetime]) -> None:
        """Refuse two typos that sorting would hide: a missing PM, and the wrong year."""
        columns = self.columns
        backs = [n for n in range(1, len(ends)) if ends[n] < ends[n - 1]]
        for n in backs if ends[0] < ends[-1] else ():
            back, clock = ends[n - 1] - ends[n], columns.ends.clocks[n]
            same_day = columns.ends.days[n] == columns.ends.days[n - 1]
            if (
                same_day
                and back < DAY / 2
                and re.fullmatch(r"[1-9]:\d\d", clock)
                and back > DAY / 24
            ):
                raise columns.fault(n, f"{clock} comes before the row above. Add AM or PM")
            if 335 * DAY < back < 366 * DAY and ends[min(n + 1, len(ends) - 1)] > ends[n - 1]:
                raise columns.fault(n, "it is a year before the rows around it. Check its year")

    def _each(self, texts: Sequence[str], parse: Callable[[str], T], fault: str) -> dict[str, T]:
        found = {}
        for text in dict.fromkeys(texts):
            try:
                found[text] = parse(text)
            except (ValueError, OverflowError):
                why = f"{shown(text)} {fault}" if text else "it has no time, though others do"
                raise self.columns.fault(texts.index(text), why) from None
        return found

    def _midnight(self, text: str) -> datetime:
        if (day := dates.parse_date(text, self.order)) is None:
            raise ValueError(text)
        return datetime.combine(day, time.min, UTC)

    def _clock(self, text: str) -> dates.TimeOfDay:
        return MIDNIGHT if self.whole_days else dates.parse_clock(text)

    def _stated_offsets(
        self, walls: Sequence[datetime], own: Sequence[timedelta | None]
    ) -> Iterator[timedelta | None]:
        """Yield each row's offset: from its time, its zone column or the latest METAR."""
        named, reported = cache(dates.parse_offset), None
        for wall, offset, zone in zip(walls, own, self.columns.zones, strict=True):
            if len(zone) == 5 and zone[:4].isdigit():
                minutes = wall.hour * 60 + wall.minute - int(zone[:2]) * 60 - int(zone[2:4])
                reported = timedelta(hours=(round(minutes / 60) + 12) % 24 - 12)
            offset = named(zone) if offset is None else offset
            yield reported if offset is None else offset

    def _offsets(self, wall: datetime) -> tuple[timedelta, timedelta]:
        """Return the offsets for both folds, which differ only at a daylight saving change."""
        first, second = self.zone.utcoffset(wall), self.zone.utcoffset(wall.replace(fold=1))
        return first or timedelta(), second or timedelta()

    def _ignores_daylight_saving(
        self, walls: Sequence[datetime], stated: Sequence[timedelta | None]
    ) -> bool:
        """Return True if the file has a time in spring's skipped hour, and one an hour later."""
        early = {w for w, own in zip(walls, stated, strict=True) if own is None and w.hour <= 3}
        skipped = ((wall, *self._offsets(wall)) for wall in early)
        return any(one < other and wall + other - one in early for wall, one, other in skipped)

    def _to_utc(
        self, walls: Sequence[datetime], stated: Sequence[timedelta | None]
    ) -> Iterator[datetime]:
        """Convert wall times to UTC, using the row order to resolve autumn's repeated hour."""
        backwards = walls[0] > walls[-1]
        last = None
        for wall, offset in zip(walls, stated, strict=True):
            if offset is None:
                first, second = self._offsets(wall)
                offset = first
                if first > second and backwards:
                    offset = first if last and wall - second >= last else second
                elif first > second and last and wall - first <= last:
                    offset = second
            yield (last := wall - offset)


def _is_midnight(clock: str) -> bool:
    """Return True for no time or for midnight, which spreadsheets add to a bare date."""
    return re.fullmatch(r"|0?0:00(:00)?|12:00(:00)? ?AM", clock, re.I) is not None


def _standard(zone: tzinfo) -> tzinfo:
    year = datetime.now(UTC).year
    seasons = (zone.utcoffset(datetime(year, month, 1, tzinfo=UTC)) for month in (1, 7))
    return timezone(min(offset or timedelta() for offset in seasons))


def _zone(columns: Columns, layout: Layout, answers: GaugeFileOptions) -> tuple[tzinfo, str]:
    """Return the zone for times that have no offset, and its description for the user."""
    zones = [zone for zone in dict.fromkeys(columns.zones) if zone and not zone[0].isdigit()]
    named = [zone for zone in zones if dates.parse_offset(zone) is None]
    if unusable := [zone for zone in named if zone not in zone_names()] or named[1:]:
        why = f"{shown(unusable[0])} is not the file's one time zone, like America/Chicago"
        raise columns.fault(columns.zones.index(unusable[0]), why)
    if named:
        return ZoneInfo(named[0]), f"{named[0]}, as the file says"
    headings = " ".join(layout.header.cell(n) for n in (*layout.when, layout.column(CLOCK)))
    headings += " ".join(line for line in columns.titles.splitlines() if MENTIONS_ZONE.search(line))
    found = re.search(r"(UTC|GMT) ?[+-][\d:]+|UTC|GMT|\b[ECMP][SD]T\b", headings.upper())
    if found and (offset := dates.parse_offset(found[0])) is not None:
        return timezone(offset), f"{offset_name(offset)}, as the file says"
    if layout.brand is AIRPORT:
        return UTC, "UTC"
    if layout.brand is LCD:
        return _standard(answers.zone), f"{answers.zone.key}, on standard time all year"
    return answers.zone, f"{answers.zone.key}, assumed: the file names no zone"
