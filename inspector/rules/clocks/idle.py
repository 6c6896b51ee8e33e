"""Disturbed ground that nobody works: one clock for the site, and one for each named area."""

from collections.abc import Iterator
from datetime import datetime

from inspector.core.formatting import one_line
from inspector.models.entries import Entry, Stabilized, Work
from inspector.models.values import name_key
from inspector.rules.books.loader import Rule
from inspector.rules.duty import Draft
from inspector.rules.site_state import Facts


def area_key(area: str | None) -> str | None:
    """None stands for the whole site."""
    return area and name_key(area)


def idle(facts: Facts, rule: Rule) -> Iterator[Draft]:
    if facts.watch is None:
        return
    running: dict[str | None, Draft] = {None: _start(None, facts.watch, None, facts, rule)}
    for entry in _since_the_watch(facts):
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
                running[area] = _start(area and entry.area, entry.at, entry, facts, rule)
    yield from running.values()


def _since_the_watch(facts: Facts) -> list[Entry]:
    """Entries at the very instant that work starts count only from its place in the file."""
    entries = facts.watched(Entry)
    start = next((i for i, entry in enumerate(entries) if entry is facts.start_of_work), 0)
    return entries[start:]


def _start(area: str | None, at: datetime, work: Work | None, facts: Facts, rule: Rule) -> Draft:
    day = facts.day(at)
    allowed = rule.whole("working_days", day)
    last = facts.working_days.shift(day, allowed + 1)
    place = one_line(area) if area else "the site"
    return Draft(
        tag=f"{'area' if area else 'site'}:{work.id}" if work else "first",
        subject=area,
        opener=work,
        opened=at,
        due=facts.end_of(last),
        closer=None,
        about=f"no work logged on {place} since {facts.say.day(day)}",
        why=f"With no work on {place} after {facts.say.day(day)}, it has been idle more than "
        f"{allowed} working days once {facts.say.day(last)} ends, and the city may order it "
        "stabilized.",
        form_fields={"area": area} if area else {},
    )
