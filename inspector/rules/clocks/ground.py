"""Clocks for defects, sediment and stockpiles."""

from collections.abc import Iterator
from datetime import datetime

from inspector.core.calendar import DAY
from inspector.core.formatting import one_line
from inspector.models import entries as kinds
from inspector.models.entries import Entry
from inspector.rules.books.loader import Rule
from inspector.rules.duty import DutyDraft
from inspector.rules.site.reviews import rejection_text
from inspector.rules.site_state import SiteState, first


def _draft(thing: Entry, due: datetime, closer: Entry | None, about: str, why: str) -> DutyDraft:
    return DutyDraft(
        tag=thing.id,
        subject=thing.id,
        opener=thing,
        opened=thing.at,
        due=due,
        closer=closer,
        about=about,
        why=why,
        form_fields={"ref": thing.id},
    )


def defect_name(defect: kinds.Defect, state: SiteState) -> str:
    control = state.history.versions_of(defect.ref).latest if defect.ref else None
    units = f" {', '.join(map(str, defect.units))}" if defect.units else ""
    place = f"{control.name}{units}: " if isinstance(control, kinds.ControlInstalled) else ""
    return one_line(place + defect.note)


def repair(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    repairs = state.following(kinds.Repair)
    for defect in (found for found in state.of(kinds.Defect) if not found.is_finding):
        day = state.day(defect.at)
        yield _draft(
            defect,
            due=defect.at + rule.hours("hours", day),
            closer=first(repairs.get(defect.id, []), defect.at),
            about=defect_name(defect, state),
            why=f"A defect was found {state.say.at(defect)}, so its repair is due "
            f"within {rule.amount('hours', day)} hours.",
        )


def sediment(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    accepted = state.following(kinds.FixAccepted)
    for found in state.of(kinds.Sediment):
        day = last = state.day(found.at)
        if found.cause == "storm":
            last = state.working_days.shift(day, rule.whole("storm_working_days", day))
        cause = {"storm": "from a storm", "work": "from the work", "unknown": "of unknown cause"}
        draft = _draft(
            found,
            due=state.end_of(last),
            closer=first([*state.fixes(found), *accepted.get(found.id, [])], found.at),
            about=one_line(found.note or "") or f"sediment off the site, {cause[found.cause]}",
            why=f"Sediment {cause[found.cause]} was found off the site on {state.say.day(day)}, "
            f"so it must be gone by the end of {state.say.day(last)}.",
        )
        draft.rejection = rejection_text(found.id, state)
        yield draft


def stockpile(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    secured = state.following(kinds.StockpileSecured)
    for pile in state.of(kinds.Stockpile):
        day = state.day(pile.at)
        days = rule.whole("days", day)
        yield _draft(
            pile,
            due=state.end_of(day + (days - 1) * DAY),
            closer=first(secured.get(pile.id, []), pile.at),
            about=f"{one_line(pile.name)}, piled {state.say.day(day)}",
            why=f"The stockpile was placed on {state.say.day(day)} and must be covered before it "
            f"turns {days} days old on {state.say.day(day + days * DAY)}.",
        )


def setback(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    unclosed: dict[str, DutyDraft] = {}
    for entry in state.entries:
        if not isinstance(entry, kinds.Stockpile | kinds.StockpileMoved | kinds.StockpileSecured):
            continue
        pile = state.by_id.get(entry.id if isinstance(entry, kinds.Stockpile) else entry.ref)
        if not isinstance(pile, kinds.Stockpile):
            continue
        least = rule.amount("feet", state.day(entry.at))
        feet = None if isinstance(entry, kinds.StockpileSecured) else entry.setback_ft
        if feet is not None and feet < least:
            unclosed.setdefault(pile.id, _too_close(entry, pile, feet, float(least)))
        elif _clears_setback(entry) and (draft := unclosed.pop(pile.id, None)):
            draft.closer = entry
            yield draft
    yield from unclosed.values()


def _clears_setback(entry: Entry) -> bool:
    removed = isinstance(entry, kinds.StockpileSecured) and entry.method == "removed"
    return removed or isinstance(entry, kinds.StockpileMoved)


def _too_close(placed: Entry, pile: kinds.Stockpile, feet: float, least: float) -> DutyDraft:
    return DutyDraft(
        tag=placed.id,
        subject=pile.id,
        opener=placed,
        opened=placed.at,
        due=placed.at,
        closer=None,
        about=f"{one_line(pile.name)} is {feet:g} ft from water or drainage",
        why=f"The stockpile stands {feet:g} ft from water or drainage, and {least:g} ft is the "
        "least allowed.",
        form_fields={"ref": pile.id},
    )
