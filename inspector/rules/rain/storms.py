"""Finds the rain that calls for an inspection, in one pass over the readings."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import groupby
from operator import attrgetter

from inspector.core.calendar import HOUR, last_day
from inspector.models.entries import Entry, Inspection, NoRunoff, NoRunoffRejected
from inspector.models.logfile import Reading
from inspector.rules.books.site_rules import Rule
from inspector.rules.books.terms import Terms
from inspector.rules.rain.sources import is_airport, is_airport_id
from inspector.rules.rain.sums import Window, total_of
from inspector.rules.site_state import SiteState

LONGEST_SHORT = timedelta(hours=6)
_END = attrgetter("end")


def is_total(reading: Reading) -> bool:
    return reading.end - reading.start > LONGEST_SHORT


def ending_within(readings: Sequence[Reading], start: datetime, end: datetime) -> Sequence[Reading]:
    """Slice readings, sorted by end, to those that end after `start` and by `end`."""
    return readings[_after(readings, start) : _after(readings, end)]


def _after(readings: Sequence[Reading], moment: datetime) -> int:
    return bisect_right(readings, moment, key=_END)


@dataclass
class Storm:
    opening: Reading
    stop: datetime
    # The readings that reached the threshold, then those of the same run up to the next floor.
    readings: list[Reading]
    # `readings`, plus any hour among or before them that a revision has since made dry.
    reported: list[Reading] = field(default_factory=list)
    closer: Entry | None = None
    excuse: NoRunoff | None = None
    # If set, rain up to this time belongs to this storm, whenever the site was inspected.
    lasts_until: datetime | None = None

    @property
    def opened(self) -> datetime:
        return self.opening.end

    @property
    def start(self) -> datetime:
        return min(reading.start for reading in self.readings)

    @property
    def floor(self) -> datetime:
        if self.lasts_until:
            return self.lasts_until
        return max(self.opened, min(self.stop, self.closer.at) if self.closer else self.stop)

    def leaves(self, reading: Reading) -> bool:
        """Return whether a short reading is left over, to count toward the next duty."""
        past = reading.end > self.stop or reading.end > self.floor  # The floor is never later.
        return past and reading.start >= self.opening.end


def _covering(statements: Sequence[NoRunoff], storm: Storm) -> NoRunoff | None:
    return next((one for one in statements if one.start <= storm.opened <= one.at), None)


class StormFinder:
    def __init__(
        self, state: SiteState, rule: Rule, since: datetime, *, airport: bool = True
    ) -> None:
        """With `airport` false, the hours for which an airport stood in count as unknown."""
        self.state, self.rule, self.since = state, rule, since
        self.by_source: dict[str, list[Reading]] = defaultdict(list)
        self.wet_short: dict[str, list[Reading]] = defaultdict(list)
        self.wet: list[Reading] = []
        for reading in ending_within(state.readings, since, state.now):
            if not airport and is_airport(reading):
                unknown = reading.model_copy(update={"inches": None, "earlier": ()})
                self.by_source[reading.source].append(unknown)
                continue
            if not airport and reading.earlier:
                earlier = tuple(old for old in reading.earlier if not is_airport_id(old.via))
                reading = reading.model_copy(update={"earlier": earlier})
            self.by_source[reading.source].append(reading)
            if reading.inches:
                self.wet.append(reading)
                if not is_total(reading):
                    self.wet_short[reading.source].append(reading)
        self.inspections = state.watched(Inspection)
        self.statements = state.watched(NoRunoff)
        # A rejection holds for the rain that the statement named, however it is restated.
        self.rejected = [
            statement
            for rejection in state.of(NoRunoffRejected)
            for statement in state.history.versions_by_id[rejection.ref].entries
            if isinstance(statement, NoRunoff)
        ]
        self.found: list[Storm] = []

    def storms(self) -> list[Storm]:
        floor, closings = self.since, set[datetime]()
        while storm := self._first_after(floor):
            if self.rule.at(storm.opened).option("long_storms") == "first_and_last_day":
                midnight = self.state.end_of(last_day(storm.opened, self.state.zone))
                storm.lasts_until = min(storm.stop, midnight)
            self.close(storm, closings)
            closings.update([storm.closer.at] if storm.closer else [])
            if not is_total(storm.opening):
                run = self.wet_short[storm.opening.source]
                storm.readings += ending_within(run, storm.opened, storm.floor)
            storm.reported = storm.readings + self._made_dry(storm, floor)
            self.found.append(storm)
            floor = storm.floor
        return self.found

    def _made_dry(self, storm: Storm, floor: datetime) -> list[Reading]:
        window = self.rule.at(storm.opened).hours("window_hours")
        readings = self.by_source[storm.opening.source]
        nearby = ending_within(readings, max(floor, storm.opened - window), storm.floor)
        return [reading for reading in nearby if reading.inches == 0 and reading.earlier]

    def _first_after(self, floor: datetime) -> Storm | None:
        windows: dict[str, Window] = defaultdict(Window)
        later = map(self.wet.__getitem__, range(_after(self.wet, floor), len(self.wet)))
        for end, group in groupby(later, key=_END):
            if openings := self._openings(list(group), windows, self.rule.at(end)):
                return min(openings, key=lambda storm: (end - storm.stop, storm.opening.start))
        return None

    def _openings(
        self, ending: list[Reading], windows: dict[str, Window], terms: Terms
    ) -> list[Storm]:
        """Return the storms opened by readings that all end at the same instant."""
        threshold, counting, totals, opened = terms.threshold, [], [], []
        for reading in ending:
            if is_total(reading):
                totals.append(reading)
            elif not self.found or self.found[-1].leaves(reading):
                counting.append(reading)
                windows[reading.source].add(reading, terms.hours("window_hours"))
        for reading in counting:
            if windows[reading.source].reaches(threshold):
                stop = self._stop(reading, terms.hours("dry_hours"))
                opened.append(Storm(reading, stop, list(windows[reading.source].readings)))
        for total in totals:
            if total_of([total]) >= threshold and not self._repeats_a_storm(total, threshold):
                opened.append(Storm(total, total.end, [total]))
        return opened

    def _stop(self, opening: Reading, dry: timedelta) -> datetime:
        run, stop = self.wet_short[opening.source], opening.end
        for index in range(_after(run, stop), len(run)):
            if run[index].end - stop >= dry + LONGEST_SHORT:
                break
            if run[index].start - stop < dry:
                stop = run[index].end
        return stop

    def _repeats_a_storm(self, total: Reading, threshold: Decimal) -> bool:
        """Return whether a total repeats a storm already found, with none missed beside it."""
        own = (r for storm in self.found for r in storm.readings if r.source == total.source)
        again = [r for r in own if total.start < r.start + (r.end - r.start) / 2 < total.end]
        if again and total_of([total]) - total_of(again) < threshold:
            return True  # Someone else has read the same water.
        sources = {storm.opening.source for storm in self.found if total.start < storm.stop}
        for source in sources - {total.source}:
            seen = ending_within(self.by_source[source], total.start, total.end)
            has_gap = any(reading.inches is None for reading in seen)
            if not (has_gap and total_of([total]) - total_of(seen) >= threshold):
                return True
        return False

    def close(self, storm: Storm, closings: Set[datetime]) -> None:
        """Find what closes a storm's duty. `closings` are when the earlier ones closed."""
        if not _covering(self.rejected, storm):
            any_statement = self.rule.at(storm.opened).option("excused_by") == "no_runoff"
            storm.excuse = _covering([s for s in self.statements if s.snow or any_statement], storm)
        closers = [closer for closer in (self._inspection(storm, closings), storm.excuse) if closer]
        # On a tie min() keeps the first, so an inspection beats an excuse.
        storm.closer = min(closers, key=lambda closer: closer.at, default=None)

    def _inspection(self, storm: Storm, closings: Set[datetime]) -> Inspection | None:
        # People inspect and then read the gauge, so the last hour of the opening reading counts.
        from_end = self.rule.at(storm.opened).option("count_from") == "storm_end"
        owed = storm.stop if from_end else storm.opened
        after = max(storm.opening.start, owed - HOUR)
        start = bisect_left(self.inspections, after, key=lambda inspection: inspection.at)
        if start and self._says_it_followed(self.inspections[start - 1], storm):
            return self.inspections[start - 1]
        for index in range(start, len(self.inspections)):
            at = self.inspections[index].at
            if at >= owed or (at > after and at not in closings):
                return self.inspections[index]
        return None

    def _says_it_followed(self, inspection: Inspection, storm: Storm) -> bool:
        """An after-rain inspection with only a date counts for that whole day."""
        if not (inspection.untimed and inspection.type == "rain"):
            return False
        logged_since = (inspection.received or storm.opened) >= storm.opened
        return logged_since and self.state.day(inspection.at) == self.state.day(storm.opened)
