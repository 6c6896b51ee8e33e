"""The periods that a site has declared, and the relief that each rulebook gives in them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise

from inspector.core.calendar import BEGINNING, END, HOUR
from inspector.models import entries as kinds
from inspector.models.entries import Entry
from inspector.rules.books.schema import PeriodKind, Relief
from inspector.rules.books.site_rules import Rule
from inspector.rules.books.terms import Terms
from inspector.rules.rain.storms import StormFinder
from inspector.rules.site_state import Pause, SiteState, ends_frost, is_work

# A period that is ended sooner was a slip of the finger, and must not restart any clock.
SHORTEST_PERIOD = HOUR


@dataclass(frozen=True)
class Period(Pause):
    kind: PeriodKind


@dataclass(frozen=True)
class RelievedPeriod(Period):
    relief: Relief
    ended_by_rain: bool = False


def frost_kind(working: bool) -> PeriodKind:
    return "frozen_working" if working else "frozen_idle"


def kind_of(entry: kinds.Frozen | kinds.SlowerSchedule) -> PeriodKind:
    return frost_kind(entry.working) if isinstance(entry, kinds.Frozen) else entry.reason


def _ends(later: Entry, entry: kinds.Frozen | kinds.SlowerSchedule) -> bool:
    if isinstance(entry, kinds.Frozen):
        return isinstance(later, kinds.Frozen) or ends_frost(later, entry)
    replaced = isinstance(later, kinds.SlowerSchedule | kinds.UsualSchedule)
    return replaced or (entry.reason == "stabilized" and is_work(later))


def declared_periods(state: SiteState) -> Iterator[Period]:
    """Yield each period as the log alone shows it, before rain is considered."""
    if not state.of(kinds.Frozen, kinds.SlowerSchedule):
        return
    for index, entry in enumerate(state.entries):
        if isinstance(entry, kinds.Frozen | kinds.SlowerSchedule):
            end = next((e.at for e in state.entries[index + 1 :] if _ends(e, entry)), END)
            if isinstance(entry, kinds.SlowerSchedule) and entry.until:
                end = min(end, state.end_of(entry.until))
            yield Period(entry.at, end, entry, kind_of(entry))


def relieved_periods(state: SiteState, book_id: str) -> list[RelievedPeriod]:
    """Return the periods in which a rulebook gives relief, up to any rain that ends it."""
    if book_id not in state.periods:
        state.periods[book_id] = _joined(_relieved(state, book_id))
    return list(state.periods[book_id])


def _relieved(state: SiteState, book_id: str) -> Iterator[RelievedPeriod]:
    """Yield each period in parts, one for each edition that is in force during it."""
    storms: list[datetime] | None = None
    for period in declared_periods(state):
        if period.end - period.start < SHORTEST_PERIOD:
            continue
        changes = [at for at in state.rules.changes if period.start < at < period.end]
        for start, end in pairwise([period.start, *changes, period.end]):
            book = state.rules.book(book_id, start)
            if not (relief := book and book.relief.get(period.kind)):
                continue
            part = RelievedPeriod(start, end, period.entry, period.kind, relief)
            if relief.rain_ends_it:
                storms = _storms(state, book_id) if storms is None else storms
                if wet := next((at for at in storms if period.start < at < end), None):
                    yield from [replace(part, end=wet, ended_by_rain=True)] if wet > start else []
                    break
            yield part


def _storms(state: SiteState, book_id: str) -> list[datetime]:
    """Return when rain reached the threshold, on any schedule, unless it is stated to be snow."""
    rules = state.rules.using("rain")
    rain = next((rule for rule in rules if rule.book == book_id), next(iter(rules), None))
    since = state.rain_watch
    found = StormFinder(state, rain, since).storms() if rain and since else []
    return [storm.opened for storm in found if not storm.excuse]


def _joined(periods: Iterator[RelievedPeriod]) -> list[RelievedPeriod]:
    """Join a period to the one that it repeats, so that declaring it again gains no time."""
    found: list[RelievedPeriod] = []
    for period in periods:
        follows = period.kind, period.relief, period.start
        same = (n for n, p in enumerate(found) if (p.kind, p.relief, p.end) == follows)
        if (n := next(same, None)) is None:
            found.append(period)
        else:
            found[n] = replace(period, start=found[n].start, entry=found[n].entry)
    return found


def pauses_of(state: SiteState, rule: Rule) -> list[Pause]:
    """Return the times in which a rule's inspections are suspended, or stopped by a period."""
    suspended = [s for s in state.suspensions if rule.at(s.start).spec.suspendable]
    stopped = [p for p in relieved_periods(state, rule.book) if rule.name in p.relief.stops]
    return sorted([*suspended, *stopped], key=lambda pause: pause.start)


def pause_at(pauses: list[Pause], moment: datetime) -> Pause | None:
    return next((pause for pause in pauses if pause.start <= moment < pause.end), None)


def applies(state: SiteState, rule: Rule, moment: datetime) -> bool:
    """Return whether a rule opens duties: by the site's choices, or because a period needs it."""
    version = rule.version(moment)
    if version.applies or not (version.binds and version.terms.spec.in_force):
        return version.applies
    periods = relieved_periods(state, rule.book)
    return any(rule.name in p.relief.requires and p.start <= moment < p.end for p in periods)


def may_apply(state: SiteState, rule: Rule) -> bool:
    """Return False if a rule opens no duty at any time."""
    chosen = any(version.applies for version in rule.versions)
    return chosen or any(rule.name in p.relief.requires for p in relieved_periods(state, rule.book))


def has_relief(state: SiteState) -> bool:
    """Return whether any period gives relief. Rain or work from any time since may end it."""
    books = {rule.book for rule in state.rules.owed} if any(declared_periods(state)) else ()
    moments = [BEGINNING, *state.rules.changes]
    editions = filter(None, (state.rules.book(book, at) for book in books for at in moments))
    offered = {kind for edition in editions for kind in edition.relief}
    return any(period.kind in offered for period in declared_periods(state))


def lowest_rain(
    state: SiteState, moment: datetime, among: Iterable[Rule] | None = None
) -> Terms | None:
    """Return the terms under which the least rain calls for an inspection, if any does."""
    rules = state.rules.using("rain") if among is None else among
    owed = (rule.at(moment) for rule in rules if applies(state, rule, moment))
    return min(owed, key=lambda terms: terms.threshold, default=None)
