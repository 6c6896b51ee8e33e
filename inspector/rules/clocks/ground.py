"""Clocks for sediment and stockpiles."""

from collections.abc import Iterator

from inspector.core.calendar import DAY, last_day
from inspector.core.formatting import one_line
from inspector.models import entries as kinds
from inspector.models.entries import Entry
from inspector.rules.books.site_rules import Rule
from inspector.rules.clocks.deadlines import deadline, draft_about
from inspector.rules.duty import DutyDraft
from inspector.rules.site.reviews import rejection_of
from inspector.rules.site_state import SiteState, first


def sediment(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    accepted = state.following(kinds.FixAccepted)
    for found in state.of(kinds.Sediment):
        terms, note = rule.at(found.at), one_line(found.note or "")
        note = ": ".join(filter(None, [found.lot and state.lots.label(found.lot), note]))
        days = terms.whole("storm_working_days") if found.cause == "storm" else 0
        due, _ = deadline(found.at, terms, state, (days, "working_days"))
        message = state.message(
            "sediment.described" if note else "sediment",
            note=note,
            cause=found.cause,
            found=state.day(found.at),
            last=last_day(due, state.zone),
        )
        closer = first([*state.fixes(found), *accepted.get(found.id, [])], found.at)
        draft = draft_about(found, due, closer, message)
        draft.rejected = rejection_of(found.id, state)
        yield draft


def stockpile(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    secured = state.following(kinds.StockpileSecured)
    for pile in state.of(kinds.Stockpile):
        day, days = state.day(pile.at), rule.at(pile.at).whole("days")
        turns = day + days * DAY
        yield draft_about(
            pile,
            state.end_of(turns - DAY),
            first(secured.get(pile.id, []), pile.at),
            state.message(
                "stockpile",
                name=state.lots.before(pile.lot, one_line(pile.name)),
                placed=day,
                days=days,
                turns=turns,
            ),
        )


def setback(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    unclosed: dict[str, DutyDraft] = {}
    for entry in state.of(kinds.Stockpile, kinds.StockpileMoved, kinds.StockpileSecured):
        pile = state.by_id.get(entry.id if isinstance(entry, kinds.Stockpile) else entry.ref)
        if not isinstance(pile, kinds.Stockpile):
            continue
        least = rule.at(entry.at).whole("feet")
        feet = None if isinstance(entry, kinds.StockpileSecured) else entry.setback_ft
        if feet is not None and feet < least:
            unclosed.setdefault(pile.id, _too_close(entry, pile, feet, least, state))
        elif _clears_setback(entry) and (draft := unclosed.pop(pile.id, None)):
            draft.closer = entry
            yield draft
    yield from unclosed.values()


def _clears_setback(entry: Entry) -> bool:
    removed = isinstance(entry, kinds.StockpileSecured) and entry.method == "removed"
    return removed or isinstance(entry, kinds.StockpileMoved)


def _too_close(
    placed: Entry, pile: kinds.Stockpile, feet: float, least: int, state: SiteState
) -> DutyDraft:
    message = state.message(
        "setback",
        name=state.lots.before(pile.lot, one_line(pile.name)),
        feet=f"{feet:g}",
        least=least,
    )
    draft = draft_about(placed, placed.at, None, message)
    draft.subject, draft.form_fields = pile.id, {"ref": pile.id}
    return draft
