"""Clocks for idle disturbed ground: the site's, each named area's and each active lot's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from inspector.core.calendar import last_day
from inspector.core.formatting import one_line
from inspector.models.entries import (
    Entry,
    LotsAdded,
    LotsChanged,
    LotState,
    Stabilized,
    Work,
    WorkStopped,
)
from inspector.models.values import name_key
from inspector.rules.books.site_rules import Rule
from inspector.rules.books.terms import Terms
from inspector.rules.clocks.deadlines import plain_deadline
from inspector.rules.duty import DutyDraft
from inspector.rules.site.lots import Lot
from inspector.rules.site_state import SiteState


class _Idle(NamedTuple):
    area: str | None
    at: datetime
    work: Entry | None


def area_key(area: str | None, state: SiteState) -> str | None:
    """Normalize an area's name. None means the whole site."""
    lot = state.lots.find(area)
    return name_key(lot.area) if lot else area and name_key(area)


def with_stabilized_lots(state: SiteState) -> list[Entry]:
    """Return the entries, and a `stabilized` for each lot that was marked so with others."""
    marked = [
        Stabilized(id=change.id, kind="stabilized", area=lot.area, **change.timing())
        for change in state.of(LotsChanged)
        if change.state == "stabilized"
        for lot in state.lots.named(change.lots)
    ]
    return sorted([*state.entries, *marked], key=lambda e: e.at) if marked else state.entries


def idle(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    if state.watch is None:
        return
    entries = _since_clocks_started(state)
    yield from _site_and_areas(entries, state.watch, state, rule)
    if lots := [lot for lot in state.lots if any(s.state == "active" for s in lot.history)]:
        ground = [e for e in entries if isinstance(e, Work | WorkStopped | Stabilized)]
        for lot in lots:
            yield from _LotClock(lot, state.watch, state, rule).drafts(ground)


def _site_and_areas(
    entries: list[Entry], watch: datetime, state: SiteState, rule: Rule
) -> Iterator[DutyDraft]:
    running: dict[str | None, _Idle] = {None: _Idle(None, watch, None)}
    for entry in entries:
        if isinstance(entry, Work):
            own = None if state.lots.worked_in(entry) else area_key(entry.area, state)
            areas = list(dict.fromkeys([None, own]))
        elif isinstance(entry, Stabilized):
            areas = list(running) if entry.area is None else [area_key(entry.area, state)]
        elif isinstance(entry, LotsAdded | LotsChanged):  # An area that becomes a lot hands over.
            lots = ((area, state.lots.find(area)) for area in running)
            areas = [area for area, lot in lots if lot and lot.began <= entry.at]
        else:
            continue
        for area in areas:
            if (ended := running.pop(area, None)) and _is_listed(ended, entry, state, rule):
                yield replace(_start(*ended, state, rule), closer=entry)
            if isinstance(entry, Work):
                running[area] = _Idle(area and entry.area, entry.at, entry)
    yield from (_start(*one, state, rule) for one in running.values())


def _is_listed(ended: _Idle, closer: Entry, state: SiteState, rule: Rule) -> bool:
    """Each day of work restarts a clock, and `assess` drops those that were kept unless waived."""
    return bool(state.waivers) or closer.at > _due(ended.at, rule.at(ended.at), state)


class _LotClock:
    """Runs while a lot is active.

    Work on the whole site does not say which lots it touched, so it is assumed to restart each
    one's clock, unless the crew has said that work on that lot has stopped.
    """

    def __init__(self, lot: Lot, watch: datetime, state: SiteState, rule: Rule) -> None:
        self.lot, self.watch, self.state, self.rule = lot, watch, state, rule
        self.running: tuple[datetime, Entry] | None = None
        self.stopped = False
        # While the site's own clock says the same, one duty serves for all its lots.
        self.same_as_site = False

    def drafts(self, ground: Sequence[Entry]) -> Iterator[DutyDraft]:
        for entry, marked in self._steps(ground):
            own = self.state.lots.worked_in(entry) is self.lot
            whole = marked is None and getattr(entry, "area", None) is None
            if marked:
                yield from self._end(entry)
                self.stopped = False
                self._begin(entry, marked == "active")
            elif isinstance(entry, Work) and (own or (whole and self.running and not self.stopped)):
                yield from self._end(entry)
                self.stopped = False
                self._begin(entry, self.lot.at(entry.at).state == "active")
                self.same_as_site = whole
            elif isinstance(entry, Stabilized) and (own or whole):
                yield from self._end(entry)
            elif isinstance(entry, Work) or own:
                self.stopped |= own
                self.same_as_site = False
        yield from self._end(None)

    def _steps(self, ground: Sequence[Entry]) -> list[tuple[Entry, LotState | None]]:
        """Put the states that the lot was marked with among the entries about the ground."""
        first, *later = (s for s in self.lot.history if s.since is s.entry)
        marks = [s for s in later if not isinstance(s.entry, Work | Stabilized)]
        marks = marks if first.entry.at > self.lot.began else [first, *marks]
        steps = [*((s.entry, s.state) for s in marks), *((entry, None) for entry in ground)]
        return sorted(steps, key=lambda step: step[0].at)

    def _begin(self, entry: Entry, is_active: bool) -> None:
        self.running = (max(entry.at, self.watch), entry) if is_active else None
        self.same_as_site = False

    def _end(self, closer: Entry | None) -> Iterator[DutyDraft]:
        running, self.running = self.running, None
        if running is None or self.same_as_site or (closer and closer.at <= running[0]):
            return
        at, opener = running
        draft = _start(self.lot.area, at, opener, self.state, self.rule)
        draft.tag, draft.closer = f"lot:{opener.id}:{self.lot.first_key}", closer
        if self.state.lots.worked_in(opener) is not self.lot:
            note = "note.lot_worked" if isinstance(opener, Work) else "note.lot_active"
            draft.message, draft.assumed = draft.message.noting(self.state.message(note)), True
        yield draft


def _since_clocks_started(state: SiteState) -> list[Entry]:
    """Return entries from the start of work on. Log order decides among those at that instant."""
    entries = state.watched(Entry)
    start = next((i for i, entry in enumerate(entries) if entry is state.start_of_work), 0)
    return entries[start:]


def _due(at: datetime, terms: Terms, state: SiteState) -> datetime:
    amount, unit = terms.allowed
    return plain_deadline(at, (amount + 1, unit), terms, state)


def _start(
    area: str | None, at: datetime, work: Entry | None, state: SiteState, rule: Rule
) -> DutyDraft:
    terms = rule.at(at)
    due = _due(at, terms, state)
    return DutyDraft(
        tag=f"{'area' if area else 'site'}:{work.id}" if work else "first",
        subject=area,
        opener=work,
        opened=at,
        due=due,
        closer=None,
        message=state.message(
            "idle.advice" if terms.spec.advisory else "idle",
            area=area and one_line(area),
            since=state.day(at),
            allowed=terms.allowed,
            last=last_day(due, state.zone),
        ),
        form_fields={"area": area} if area else {},
    )
