"""A site's state at one moment: the entries that count, and what follows from them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence, Set
from copy import copy
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import cache, cached_property
from operator import attrgetter
from typing import Any, TypeVar, overload
from zoneinfo import ZoneInfo

from inspector.core import calendar
from inspector.core.formatting import TimeFormatter
from inspector.models import entries as kinds
from inspector.models.entries import KINDS, Entry
from inspector.models.logfile import LogFile, Reading
from inspector.rules.books.checklist import Checklist
from inspector.rules.books.library import library_of_log
from inspector.rules.books.schema import Rulebook
from inspector.rules.books.site_rules import SiteRules, site_rules
from inspector.rules.messages import Message
from inspector.rules.rain.gauge_files import standing_readings
from inspector.rules.rain.sources import GAUGE
from inspector.rules.site.corrections import History, build_history, build_history_unchecked
from inspector.rules.site.lots import Lots

E = TypeVar("E", bound=Entry)
G = TypeVar("G", bound=Entry)
H = TypeVar("H", bound=Entry)
F = TypeVar("F", bound=kinds.FollowUp)
_AT = attrgetter("at")
# Times that share one zone object compare without asking it for their offsets.
_fixed_zone = cache(timezone)


def first(entries: Sequence[E], since: datetime | None = None) -> E | None:
    return next((entry for entry in entries if since is None or entry.at >= since), None)


def latest(entries: Sequence[E]) -> E | None:
    return entries[-1] if entries else None


def ends_frost(entry: Entry, frozen: kinds.Frozen) -> bool:
    thaws = kinds.Thawed, kinds.Snowmelt, kinds.Discharge  # Water that leaves is not frozen.
    return isinstance(entry, thaws) or (is_work(entry) and not frozen.working)


def is_work(entry: Entry) -> bool:
    return isinstance(entry, kinds.WorkStarted | kinds.Work)


@cache
def _kinds_of(bases: tuple[type[Entry], ...]) -> frozenset[type[Entry]]:
    return frozenset(model for model in KINDS.values() if issubclass(model, bases))


@dataclass(frozen=True)
class Pause:
    """A time in which some inspections are not owed."""

    start: datetime
    end: datetime
    entry: Entry

    def excuse(self, opened: datetime) -> Entry:
        """Return the entry that began it, dated when it first covers a duty opened at `opened`."""
        return self.entry.model_copy(update={"at": max(self.start, opened)})


class SiteState:
    def __init__(
        self,
        log: LogFile,
        now: datetime,
        *,
        stored: bool = False,
        earlier: "SiteState | None" = None,
    ) -> None:
        """Pass `stored` to skip checking links between entries that were checked when saved.

        Or pass an `earlier` state whose entries this log starts with, which saves more.
        """
        self.log = log
        self.now = now
        self.zone = ZoneInfo(log.site.timezone)
        self.say = TimeFormatter.absolute(self.zone, now)
        self.working_days = calendar.Workdays(log.site.calendars)
        self.business_days = calendar.Workdays(log.city.calendars)
        if earlier:
            self.history: History = earlier.history.continued(log.entries)
        else:
            self.history = (build_history_unchecked if stored else build_history)(log.entries)
        live = self.history.live
        self.by_id = {entry.id: entry for entry in live}
        self.entries = live[: bisect_right(live, now, key=_AT)]
        self._models = frozenset(map(type, self.entries))
        self._local: dict[datetime, datetime] = {}
        self._by_kind: dict[tuple[type[Entry], ...], list[Any]] = {}
        self.periods: dict[str, Any] = {}  # The cache of `rules.site.periods`, by rulebook.

    def without(self, ids: Set[str]) -> "SiteState":
        """Return the state as it would be if these entries did not count."""
        reduced = SiteState(self.log, self.now, earlier=self)
        reduced.by_id = {key: entry for key, entry in self.by_id.items() if key not in ids}
        reduced.entries = [entry for entry in self.entries if entry.id not in ids]
        return reduced

    def with_entries(self, more: Sequence[Entry]) -> "SiteState":
        """Return the state with further entries, whose links have been checked."""
        log = self.log.model_copy(update={"entries": [*self.log.entries, *more]})
        return SiteState(log, self.now, earlier=self) if more else self

    def with_rain(self, readings: Iterable[Reading]) -> "SiteState":
        """Return the same state with more readings."""
        grown = copy(self)
        grown.log = self.log.model_copy(update={"rain": [*self.log.rain, *readings]})
        vars(grown).pop("readings", None)
        grown.periods = {}
        return grown

    @overload
    def of(self, kind: type[E], /) -> list[E]: ...
    @overload
    def of(self, kind: type[E], other: type[G], /) -> list[E | G]: ...
    @overload
    def of(self, kind: type[E], other: type[G], third: type[H], /) -> list[E | G | H]: ...
    def of(self, *bases: type[Entry]) -> list[Any]:
        """Return the entries of these kinds, in time order. `isinstance` is slow on a model."""
        if bases not in self._by_kind:
            wanted = self._models & _kinds_of(bases)
            self._by_kind[bases] = [e for e in self.entries if type(e) in wanted] if wanted else []
        return list(self._by_kind[bases])

    def watched(self, kind: type[E]) -> list[E]:
        entries = self.of(kind) if self.watch else []
        return entries[bisect_left(entries, self.watch or self.now, key=_AT) :]

    def following(self, kind: type[F]) -> dict[str, list[F]]:
        """Group the entries of one kind by the id of the entry that each refers to."""
        found: dict[str, list[F]] = {}
        for entry in self.of(kind):
            found.setdefault(entry.ref, []).append(entry)
        return found

    def awaiting(
        self, kind: type[E], follow_up: type[kinds.FollowUp], moment: datetime | None = None
    ) -> list[E]:
        """Return the entries with no `follow_up` by `moment`, such as defects not yet repaired."""
        followed, moment = self.following(follow_up), moment or self.now
        return [
            entry
            for entry in self.of(kind)
            if entry.at <= moment
            and not any(entry.at <= later.at <= moment for later in followed.get(entry.id, ()))
        ]

    def retired_checks(self, moment: datetime | None = None) -> dict[str, kinds.CheckRetired]:
        """Return, by its key, each check that is retired. One restoring undoes all that name it."""
        retired: dict[str, kinds.CheckRetired] = {}
        for entry in self.entries if self.of(kinds.CheckRetired) else ():
            if entry.at > (moment or self.now):
                break
            if isinstance(entry, kinds.CheckRetired):
                retired.setdefault(entry.practice, entry)
            elif isinstance(entry, kinds.CheckRestored):
                retired.pop(getattr(self.by_id.get(entry.ref), "practice", ""), None)
        return retired

    @cached_property
    def lots(self) -> Lots:
        return Lots(self.by_id.values(), self.now)

    def permits(self, permit: str) -> list[kinds.PermitIssued]:
        return [issue for issue in self.of(kinds.PermitIssued) if issue.permit == permit]

    @cached_property
    def rules(self) -> SiteRules:
        return site_rules(library_of_log(self.log), self.log.site)

    @property
    def books(self) -> list[Rulebook]:
        return self.rules.books(self.now)

    @property
    def checklist(self) -> Checklist:
        return self.rules.checklist(self.now)

    def message(self, message_id: str, **given: Any) -> Message:
        """Make a duty's message. Pass an entry for its time, which may be only a date."""
        figures, years = {}, set()
        for name, value in given.items():
            if isinstance(value, Entry):
                value = self.day(value.at) if value.untimed else value.at
            if isinstance(value, date):
                value = self.local(value) if isinstance(value, datetime) else value
                years.add(value.year)
                value = value.isoformat()
            elif isinstance(value, Decimal):
                value = str(value)
            elif isinstance(value, tuple):
                value = list(value)
            figures[name] = value
        year = self.say.year if years - {self.say.year} else None
        return Message(id=message_id, figures=figures, year=year)

    def day(self, moment: datetime) -> date:
        return calendar.day_of(moment, self.zone)

    def local(self, moment: datetime) -> datetime:
        """Convert to the site's fixed UTC offset. Times in one ZoneInfo compare by wall clock."""
        if (found := self._local.get(moment)) is None:
            offset = moment.astimezone(self.zone).utcoffset() or timedelta()
            found = self._local[moment] = moment.astimezone(_fixed_zone(offset))
        return found

    def end_of(self, day: date) -> datetime:
        return calendar.end_of(day, self.zone)

    @cached_property
    def start_of_work(self) -> Entry | None:
        return next(filter(is_work, self.entries), None)

    @cached_property
    def watch(self) -> datetime | None:
        """When the weekly, rain and idle clocks began, if they have."""
        if self.start_of_work is None or self.log.site.facility:
            return None
        start = max(self.start_of_work.at, self.log.site.tracked_from or self.start_of_work.at)
        return start if start <= self.now else None

    @cached_property
    def rain_watch(self) -> datetime | None:
        """When rain began to count. Work with only a date may have started after that day's."""
        start = self.start_of_work
        if not (start and start.untimed and start.at == self.watch):
            return self.watch
        timed = (entry.at for entry in self.entries if is_work(entry) and not entry.untimed)
        begun_by = min([self.end_of(self.day(start.at)), start.received or calendar.END, *timed])
        return max(start.at, begun_by)

    @cached_property
    def close_out(self) -> kinds.Ending | None:
        return first(self.of(kinds.Ending))

    def orders_at(self, moment: datetime) -> list[kinds.StopWork]:
        orders = self.awaiting(kinds.StopWork, kinds.StopWorkLifted, moment)
        stays = self.awaiting(kinds.OrderStayed, kinds.StayEnded, moment) if orders else ()
        return [order for order in orders if not any(stay.ref == order.id for stay in stays)]

    def revocations_at(self, moment: datetime) -> list[kinds.PermitRevoked]:
        """Return the revocations that no reinstatement or later permit had ended by `moment`."""
        return [
            revoked
            for revoked in self.awaiting(kinds.PermitRevoked, kinds.PermitReinstated, moment)
            if not any(revoked.at < new.at <= moment for new in self.permits(revoked.permit))
        ]

    @cached_property
    def orders_in_force(self) -> list[kinds.StopWork]:
        return self.orders_at(self.now)

    @cached_property
    def unlifted_orders(self) -> list[kinds.StopWork]:
        """The stop-work orders that are in force or stayed."""
        return self.awaiting(kinds.StopWork, kinds.StopWorkLifted)

    @cached_property
    def stayed_orders(self) -> list[kinds.StopWork]:
        return [order for order in self.unlifted_orders if order not in self.orders_in_force]

    @cached_property
    def revocations(self) -> list[kinds.PermitRevoked]:
        return self.revocations_at(self.now)

    @cached_property
    def open_defects(self) -> list[kinds.Defect]:
        """The open defects. A repair closes the crew's own; only the city closes a finding."""
        own = [
            defect for defect in self.awaiting(kinds.Defect, kinds.Repair) if not defect.is_finding
        ]
        return own + [
            defect for defect in self.awaiting(kinds.Defect, kinds.FixAccepted) if defect.is_finding
        ]

    @cached_property
    def open_findings(self) -> list[Entry]:
        """What the city found and has not accepted as put right."""
        found = [
            *self.awaiting(kinds.Defect, kinds.FixAccepted),
            *self.awaiting(kinds.Sediment, kinds.FixAccepted),
        ]
        return [entry for entry in found if entry.is_finding]

    def fixes(self, thing: Entry) -> list[kinds.Repair | kinds.Cleanup]:
        """Return the repairs or clean-ups of `thing` since the city last rejected one."""
        found: list[kinds.Repair | kinds.Cleanup] = []
        for step in self._steps.get(thing.id, []):
            if isinstance(step, kinds.FixRejected):
                found = []
            elif step.at >= thing.at:
                found.append(step)
        return found

    def last_step(self, thing_id: str) -> kinds.Repair | kinds.Cleanup | kinds.FixRejected | None:
        """Return the latest repair, clean-up or rejection that refers to an entry."""
        return latest(self._steps.get(thing_id, []))

    @cached_property
    def _steps(self) -> dict[str, list[kinds.Repair | kinds.Cleanup | kinds.FixRejected]]:
        steps: dict[str, list[kinds.Repair | kinds.Cleanup | kinds.FixRejected]] = {}
        for entry in self.of(kinds.Repair, kinds.Cleanup, kinds.FixRejected):
            steps.setdefault(entry.ref, []).append(entry)
        return steps

    @cached_property
    def open_sediment(self) -> list[kinds.Sediment]:
        return [
            found
            for found in self.awaiting(kinds.Sediment, kinds.FixAccepted)
            if not self.fixes(found)
        ]

    @cached_property
    def waivers(self) -> dict[str, kinds.DutyWaived]:
        """The first waiver of each duty, by its key."""
        keyed = ((self._key_now(w.duty), w) for w in reversed(self.of(kinds.DutyWaived)))
        return {key: waiver for key, waiver in keyed if self.may_waive(key)}

    def _key_now(self, key: str) -> str:
        """A deadline that the city set is the same duty under whichever rulebook now holds it."""
        rule_id, _, tag = key.partition(":")
        name = rule_id.partition(".")[2]
        heirs = (r.id for r in self.rules.owed if r.type.set_by_city and r.name == name)
        return key if rule_id in self.rules.rules else f"{next(heirs, rule_id)}:{tag}"

    def may_waive(self, key: str) -> bool:
        """Return whether the city may waive a duty: only under its own waivable rules."""
        rule = self.rules.rules.get(key.partition(":")[0])
        return bool(
            rule and rule.level == "town" and rule.type.waivable and rule in self.rules.owed
        )

    @cached_property
    def frozen(self) -> kinds.Frozen | None:
        """The entry that marks the site frozen, unless a thaw or new work has ended that."""
        marked = None
        for entry in self.entries if self.of(kinds.Frozen) and not self.close_out else ():
            if isinstance(entry, kinds.Frozen):
                marked = entry
            elif marked and ends_frost(entry, marked):
                marked = None
        return marked

    @cached_property
    def suspensions(self) -> list[Pause]:
        found = [
            Pause(self.end_of(entry.since - calendar.DAY), self.end_of(entry.until), entry)
            for entry in self.of(kinds.InspectionsSuspended)
        ]
        return sorted(found, key=lambda suspension: suspension.start)

    @cached_property
    def paper_marks(self) -> list[kinds.LogKept]:
        """The marks that stand, as recorded. Each speaks of the past too, whatever `now` is."""
        standing = map(self.by_id.get, self.history.versions_by_id)
        return [entry for entry in standing if isinstance(entry, kinds.LogKept)]

    @cached_property
    def paper_spans(self) -> list[tuple[datetime, datetime]]:
        """The times in which the log is kept on paper, in order."""
        spans: list[tuple[datetime, datetime]] = []
        for mark in self.paper_marks:
            since = self.end_of(mark.since - calendar.DAY) if mark.since else calendar.BEGINNING
            spans = [(start, min(end, since)) for start, end in spans if start < since]
            if mark.medium == "paper":
                joins = spans and spans[-1][1] == since
                spans.append((spans.pop()[0] if joins else since, calendar.END))
        return spans

    @property
    def binder_checked_through(self) -> date | None:
        return max((check.through for check in self.of(kinds.BinderChecked)), default=None)

    def suspension_at(self, moment: datetime) -> Pause | None:
        return next((s for s in self.suspensions if s.start <= moment < s.end), None)

    @cached_property
    def gauge_readings(self) -> list[Reading]:
        return [
            Reading.model_construct(source=GAUGE, start=g.start, end=g.at, inches=g.inches)
            for g in self.of(kinds.Gauge)
        ]

    def standing(self, readings: Sequence[Reading]) -> list[Reading]:
        """Drop the readings of voided files, and those that a later file for the gauge replaces."""
        return standing_readings(readings, self.by_id)

    @cached_property
    def readings(self) -> list[Reading]:
        """The log's readings and gauge entries up to now, in order of their end."""
        ended = [reading for reading in self.standing(self.log.rain) if reading.end <= self.now]
        return sorted(ended + self.gauge_readings, key=lambda r: (r.end, r.start, r.source))
