"""Clocks for idle disturbed ground: one for the site, and one for each named area."""

from collections.abc import Iterator
from datetime import datetime

from inspector.core.formatting import one_line
from inspector.models.entries import Entry, Stabilized, Work
from inspector.models.values import name_key
from inspector.rules.books.loader import Rule
from inspector.rules.duty import DutyDraft
from inspector.rules.site_state import SiteState


def area_key(area: str | None) -> str | None:
    """Normalize an area's name. None means the whole site."""
    return area and name_key(area)


def idle(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    if state.watch is None:
        return
    running: dict[str | None, DutyDraft] = {None: _start(None, state.watch, None, state, rule)}
    for entry in _since_clocks_started(state):
        if isinstance(entry, Work):
            areas = list(dict.fromkeys([None, area_key(entry.area)]))
        elif isinstance(entry, Stabilized):
            areas = list(running) if entry.area is None else [area_key(entry.area)]
        else:
            continue
        for area in areas:
            if draft := running.pop(area, None):
                draft.closer = entry
                yield draft
            if isinstance(entry, Work):
                running[area] = _start(area and entry.area, entry.at, entry, state, rule)
    yield from running.values()


def _since_clocks_started(state: SiteState) -> list[Entry]:
    """Return entries from the start of work on. Log order decides among those at that instant."""
    entries = state.watched(Entry)
    start = next((i for i, entry in enumerate(entries) if entry is state.start_of_work), 0)
    return entries[start:]


def _start(
    area: str | None, at: datetime, work: Work | None, state: SiteState, rule: Rule
) -> DutyDraft:
    day = state.day(at)
    allowed = rule.whole("working_days", day)
    last = state.working_days.shift(day, allowed + 1)
    place = one_line(area) if area else "the site"
    return DutyDraft(
        tag=f"{'area' if area else 'site'}:{work.id}" if work else "first",
        subject=area,
        opener=work,
        opened=at,
        due=state.end_of(last),
        closer=None,
        about=f"no work logged on {place} since {state.say.day(day)}",
        why=f"With no work on {place} after {state.say.day(day)}, it has been idle more than "
        f"{allowed} working days once {state.say.day(last)} ends, and the city may order it "
        "stabilized.",
        form_fields={"area": area} if area else {},
    )
