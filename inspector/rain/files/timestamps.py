"""Turns a gauge file's dates and times into Unix seconds."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache, partial
from itertools import compress, count, islice, repeat
from operator import add, gt
from typing import TypeVar
from zoneinfo import ZoneInfo

from inspector.core.languages import tr, tr_later
from inspector.models.values import zone_names
from inspector.rain.files.columns import Columns, Stamps
from inspector.rain.files.roles import AIRPORT, CAMPBELL, GHCN, LCD, Publisher
from inspector.rain.files.spans import DAY, HOUR, moment_of
from inspector.rain.files.understanding import Words
from inspector.tabular import dates
from inspector.tabular.choices import translated
from inspector.tabular.rows import quoted
from inspector.tabular.table import Table

T = TypeVar("T")
MENTIONS_ZONE = re.compile(r"\btimes\b|\btime ?zone|\btz\b|\bin (utc|lst)\b", re.IGNORECASE)
CALENDAR_DAY = "24:00"
DAY_ENDS = {
    CALENDAR_DAY: tr_later("that calendar day"),
    "0:00": tr_later("the day before"),
    "7:00": tr_later("24 hours to 7 AM"),
    "9:00": tr_later("24 hours to 9 AM"),
}
AS_THE_FILE_SAYS = tr_later("{zone}, as the file says")
EPOCH = date(1970, 1, 1)


def _seconds(span: timedelta | None) -> int | None:
    return None if span is None else int(span.total_seconds())


def _fixed(offset: int) -> timezone:
    return timezone(timedelta(seconds=offset))


class Timestamps:
    """A wall-clock time is held as if it were UTC until its offset is subtracted.

    `zone` is that of times with no offset of their own. `local` is where the gauge's day restarts.
    """

    def __init__(
        self,
        table: Table,
        publisher: Publisher,
        columns: Columns,
        chosen: ZoneInfo,
        *,
        inches: bool,
    ) -> None:
        self.columns, self.local, choices = columns, chosen, table.choices
        clocks = {*columns.ends.clocks, *columns.starts.clocks}
        days = dict.fromkeys(columns.ends.days) | dict.fromkeys(columns.starts.days)
        twelve_hour = any(re.search(r"\d ?[ap]", clock, re.I) for clock in clocks)
        self.order = dates.choose_order(choices, days, american=inches, twelve_hour=twelve_hour)
        self.order_mattered = any(
            len({dates.parse_date(d, o) for o in dates.ORDERS}) > 1 for d in days
        )
        self.whole_days = all(map(dates.is_midnight, clocks))
        self.overruled = (choices.remembered | choices.answers).get("overrule_zone") == "yes"
        self.zone: tzinfo = chosen
        self.stated: Words | None = None  # How the file gives its zone, in words.
        if not (self.overruled or self.whole_days):
            self._take_stated_zone(table, publisher, chosen)
        self.day_ends, self.day_words = DAY, ""
        if self.whole_days and not columns.starts.days:
            self._choose_day(table, publisher)
        self.starts = self._starts()
        self.ends = self._ends()
        if self.overruled or self.stated:
            options = {
                "no": self.stated() if self.stated else tr("as the file says"),
                "yes": tr("in the time zone chosen here"),
            }
            choices.offer("overrule_zone", tr("Read the times"), options, "no")
        zone_choice = choices.offered["timezone"]
        assumed = not (zone_choice.answer or zone_choice.remembered or self.overruled)
        words = tr_later("{zone}, assumed: the file names no zone") if assumed else "{zone}"
        self.zone_words = self.stated or partial(tr, words, zone=chosen.key)

    def _choose_day(self, table: Table, publisher: Publisher) -> None:
        """Decide which 24 hours a bare date stands for. A logger stamps a day when it has ended."""
        guess: str | None = "0:00" if publisher is CAMPBELL else CALENDAR_DAY
        if re.search(
            r"hours? (ending|to)|\bperiod over\b",
            " ".join([*table.titles, *table.header.cells]),
            re.I,
        ):
            guess = None
        # Only an airport's day ends at midnight. A volunteer's ends when the gauge is read.
        if publisher is GHCN and not re.search(r"\bUSW\d", self.columns.station.upper()):
            guess = None
        table.choices.offer("day_ends", tr("A date means"), translated(DAY_ENDS))
        chosen = table.choices.decide(
            "day_ends", guess, tr("Which 24 hours does each date stand for?")
        )
        self.day_ends = int(dates.parse_clock(chosen).since_midnight.total_seconds())
        self.day_words = DAY_ENDS[chosen]

    def _take_stated_zone(self, table: Table, publisher: Publisher, chosen: ZoneInfo) -> None:
        columns = self.columns
        zones = [zone for zone in dict.fromkeys(columns.zones) if zone and not zone[0].isdigit()]
        named = [zone for zone in zones if dates.parse_offset(zone) is None]
        if unusable := [zone for zone in named if zone not in zone_names()] or named[1:]:
            why = tr(
                "{text} is not the file's one time zone, like America/Chicago",
                text=quoted(unusable[0]),
            )
            raise columns.fault(columns.zones.index(unusable[0]), why)
        headings = [table.header.cell(table.column(role)) for role in ("date", "time")]
        words = " ".join([*headings, *filter(MENTIONS_ZONE.search, table.titles)])
        found = re.search(r"(UTC|GMT) ?[+-][\d:]+|UTC|GMT|\b[ECMP][SD]T\b", words.upper())
        if named:
            self.zone = self.local = ZoneInfo(named[0])
            self.stated = partial(tr, AS_THE_FILE_SAYS, zone=named[0])
        elif found and (offset := dates.parse_offset(found[0])) is not None:
            self.zone = timezone(offset)
            self.stated = partial(tr, AS_THE_FILE_SAYS, zone=self.zone.tzname(None))
        elif publisher is AIRPORT:
            self.zone, self.stated = UTC, lambda: "UTC"
        elif publisher is LCD or re.search(r"\bLST\b", words):
            self.zone = _standard(chosen)
            self.stated = lambda: tr("{zone}, on standard time all year", zone=chosen.key)

    @property
    def days_restart_in(self) -> list[tzinfo]:
        """The likelier first. A gauge that logs in UTC mostly restarts at local midnight."""
        return [self.zone, self.local] if self.zone.utcoffset(None) else [self.local, self.zone]

    def _starts(self) -> Sequence[int]:
        if self.columns.starts.days:
            return self._instants(self.columns.starts, 0)
        return self._instants(self.columns.ends, self.day_ends - DAY) if self.whole_days else []

    def _ends(self) -> Sequence[int]:
        """Return each row's end. A bare date means the end of that day."""
        bare = not any(self.columns.ends.clocks)
        to_next_day = self.whole_days and (bare or not self.columns.starts.days)
        return self._instants(self.columns.ends, self.day_ends if to_next_day else 0)

    def _instants(self, stamps: Stamps, shift: int) -> Sequence[int]:
        midnights = self._each(stamps.days, self._midnight, tr("is not a date like the others"))
        clocks = self._each(stamps.clocks, self._clock, tr("is not a time of day"))
        since = {text: int(c.since_midnight.total_seconds()) + shift for text, c in clocks.items()}
        parts = map(midnights.__getitem__, stamps.days), map(since.__getitem__, stamps.clocks)
        walls = array("q", map(add, *parts))
        if stamps is self.columns.ends and not self.whole_days:
            self._roll_past_midnight(walls)
        own = {text: _seconds(clock.offset) for text, clock in clocks.items()}
        stated: Iterable[int | None] = repeat(None)
        if not (self.overruled or self.whole_days) and self._states_offsets(own.values()):
            stated = list(self._stated_offsets(walls, map(own.__getitem__, stamps.clocks)))
            if None not in (offsets := set(stated)):
                zones = [_fixed(offset or 0) for offset in offsets]
                names = sorted(str(zone.tzname(None)) for zone in zones)
                self.stated = lambda: tr(AS_THE_FILE_SAYS, zone=tr(" and ").join(names[:3]))
                self.zone = self.zone if zones[1:] else zones[0]
                return array("q", (w - (o or 0) for w, o in zip(walls, stated, strict=True)))
        if not self.overruled and self._ignores_daylight_saving(walls):
            self.zone = _standard(self.zone)
            words = tr_later("{zone}, on standard time all year: its clock skips no hour")
            self.stated = partial(tr, words, zone=self.local.key)
        return array("q", self._to_utc(walls, stated))

    def _states_offsets(self, own: Iterable[int | None]) -> bool:
        in_column = any(zone and zone not in zone_names() for zone in set(self.columns.zones))
        return in_column or any(offset is not None for offset in own)

    def _roll_past_midnight(self, walls: "array[int]") -> None:
        """Move a row without a date to the next day if its time goes back by over 12 hours."""
        columns, days_on = self.columns, 0
        if columns.starts.days or not columns.undated:
            return
        for index in range(1, len(walls)):
            if columns.lines[index] not in columns.undated:
                days_on = 0
            elif walls[index - 1] - walls[index] - days_on > DAY / 2:
                days_on += DAY
            walls[index] += days_on

    def check_order(self) -> None:
        """Refuse two typos that sorting would hide: a missing PM, and the wrong year."""
        columns, ends = self.columns, self.ends
        backs = compress(count(1), map(gt, ends, islice(ends, 1, None)))
        for n in backs if ends[0] < ends[-1] else ():
            back, clock = ends[n - 1] - ends[n], columns.ends.clocks[n]
            same_day = columns.ends.days[n] == columns.ends.days[n - 1]
            if same_day and HOUR < back < DAY / 2 and re.fullmatch(r"[1-9]:\d\d", clock):
                raise columns.fault(
                    n, tr("{time} comes before the row above. Add AM or PM", time=clock)
                )
            if 335 * DAY < back < 366 * DAY and ends[min(n + 1, len(ends) - 1)] > ends[n - 1]:
                raise columns.fault(n, tr("it is a year before the rows around it. Check its year"))

    def _each(self, texts: Sequence[str], parse: Callable[[str], T], fault: str) -> dict[str, T]:
        found = {}
        for text in dict.fromkeys(texts):
            try:
                found[text] = parse(text)
            except (ValueError, OverflowError):
                why = f"{quoted(text)} {fault}" if text else tr("it has no time, though others do")
                raise self.columns.fault(texts.index(text), why) from None
        return found

    def _midnight(self, text: str) -> int:
        if (day := dates.parse_date(text, self.order)) is None:
            raise ValueError(text)
        return (day - EPOCH).days * DAY

    def _clock(self, text: str) -> dates.TimeOfDay:
        return dates.parse_clock("0:00" if self.whole_days else text)

    def _stated_offsets(
        self, walls: Sequence[int], own: Iterable[int | None]
    ) -> Iterator[int | None]:
        """Yield each row's offset: from its time, its zone column or the latest METAR."""
        named, reported = cache(lambda zone: _seconds(dates.parse_offset(zone))), None
        for wall, offset, zone in zip(walls, own, self.columns.zones, strict=True):
            if len(zone) == 5 and zone[:4].isdigit():
                minutes = wall % DAY // 60 - int(zone[:2]) * 60 - int(zone[2:4])
                reported = ((round(minutes / 60) + 12) % 24 - 12) * HOUR
            offset = named(zone) if offset is None else offset
            yield reported if offset is None else offset

    def _offsets(self, wall: int) -> tuple[int, int]:
        """Return the offsets for both folds, which differ only at a daylight saving change."""
        first, second = (self.zone.utcoffset(moment_of(wall).replace(fold=n)) for n in (0, 1))
        return _seconds(first) or 0, _seconds(second) or 0

    def _steady_offset(self, day: int) -> int | None:
        """Return the offset of a day on which the clocks do not change."""
        first, last = self._offsets(day * DAY)[0], self._offsets(day * DAY + DAY)[1]
        return first if first == last else None

    def _ignores_daylight_saving(self, walls: Sequence[int]) -> bool:
        """Return True if the file has a time in spring's skipped hour, and one an hour later."""
        steady = cache(self._steady_offset)
        near = {wall for wall in walls if wall % DAY < 4 * HOUR and steady(wall // DAY) is None}
        skipped = ((wall, *self._offsets(wall)) for wall in near)
        return any(one < other and wall + other - one in near for wall, one, other in skipped)

    def _to_utc(self, walls: Sequence[int], stated: Iterable[int | None]) -> Iterator[int]:
        """Convert wall times to UTC, using the row order to resolve autumn's repeated hour."""
        backwards, steady, last = walls[0] > walls[-1], cache(self._steady_offset), None
        for wall, offset in zip(walls, stated, strict=False):
            if offset is None and (offset := steady(wall // DAY)) is None:
                first, second = self._offsets(wall)
                offset = first
                if first > second and backwards:
                    offset = first if last and wall - second >= last else second
                elif first > second and last and wall - first <= last:
                    offset = second
            yield (last := wall - offset)


def _standard(zone: tzinfo) -> tzinfo:
    year = datetime.now(UTC).year
    seasons = (zone.utcoffset(datetime(year, month, 1, tzinfo=UTC)) for month in (1, 7))
    return timezone(min(offset or timedelta() for offset in seasons))
