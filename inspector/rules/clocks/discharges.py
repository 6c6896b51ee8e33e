"""Inspections after a discharge or snowmelt that a person records."""

from collections.abc import Iterator
from datetime import date

from inspector.models.entries import Discharge, Entry, Inspection, Snowmelt
from inspector.rules.books.site_rules import Rule
from inspector.rules.clocks.deadlines import citable_after, deadline, may_follow
from inspector.rules.duty import DutyDraft
from inspector.rules.site.periods import pause_at, pauses_of
from inspector.rules.site_state import SiteState


def discharge(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    for seen in state.watched(Discharge):
        yield _inspection_after(seen, state, rule)


def snowmelt(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    """Yield one duty for each deep enough snowfall, when its meltwater first leaves the site."""
    melted: set[date] = set()
    for melt in state.watched(Snowmelt):
        deep = melt.snow_inches >= rule.at(melt.at).amount("snow_inches")
        if deep and melt.snow_fell not in melted:
            melted.add(melt.snow_fell)
            yield _inspection_after(melt, state, rule, inches=melt.snow_inches, fell=melt.snow_fell)


def _inspection_after(seen: Entry, state: SiteState, rule: Rule, **figures: object) -> DutyDraft:
    terms, pause = rule.at(seen.at), pause_at(pauses_of(state, rule), seen.at)
    due, moved = deadline(seen, terms, state)
    message = state.message(rule.clock, seen=seen, allowed=terms.allowed, **figures)
    after = (one for one in state.of(Inspection) if may_follow(one, seen, state))
    return DutyDraft(
        tag=seen.id,
        subject=seen.id,
        opener=seen,
        opened=seen.at,
        due=due,
        cite_after=citable_after(due, terms, state),
        closer=pause.excuse(seen.at) if pause else next(after, None),
        message=message.noting(*moved),
    )
