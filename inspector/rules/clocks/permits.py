"""Working without a permit, and each permit's term."""

from collections.abc import Callable, Iterator
from datetime import date
from itertools import zip_longest

from inspector.core.calendar import DAY, add_months
from inspector.core.formatting import full_date
from inspector.models.entries import Entry, PermitExtended, PermitIssued, StormwaterCompleted
from inspector.rules.books.loader import CITY_BOOK, Rule
from inspector.rules.duty import DutyDraft
from inspector.rules.site_state import SiteState, first

PERMIT_NAMES = {"erosion": "erosion control permit", "stormwater": "stormwater permit"}


def no_permit(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    work, permit = state.start_of_work, first(state.permits("erosion"))
    if work and (permit is None or permit.at > work.at):
        yield DutyDraft(
            tag="first",
            opener=work,
            opened=work.at,
            due=work.at,
            closer=permit,
            about=f"work started {state.say.day(work.at)} with no permit on record",
            why=f"Work started {state.say.at(work)} with no erosion control permit on record.",
            form_fields={"permit": "erosion"},
        )


def papers(state: SiteState, permit: str) -> list[PermitIssued | PermitExtended]:
    """Return a permit's issues and extensions, in order."""
    return [
        entry
        for entry in state.entries
        if isinstance(entry, PermitIssued | PermitExtended) and entry.permit == permit
    ]


def erosion_term(issue: PermitIssued, state: SiteState, rule: Rule) -> tuple[date, str]:
    """Return the last valid day before any extension, and the reason for it."""
    day = state.day(issue.at)
    days = rule.whole("days", day)
    if issue.building_permit_expires and issue.building_permit_expires > day + days * DAY:
        return issue.building_permit_expires, "as long as the building permit"
    return day + days * DAY, f"for {days} days"


def stormwater_term(issue: PermitIssued, state: SiteState, rule: Rule) -> tuple[date, str]:
    day = state.day(issue.at)
    months = rule.whole("months", day)
    return add_months(day, months), f"for {months} months"


def last_valid_day(paper: PermitIssued | PermitExtended, state: SiteState) -> date:
    if isinstance(paper, PermitExtended):
        return paper.until
    term = erosion_term if paper.permit == "erosion" else stormwater_term
    return term(paper, state, state.rule(f"{CITY_BOOK}.{paper.permit}_permit"))[0]


def erosion(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    return _terms("erosion", erosion_term, None, state, rule)


def stormwater(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    completed = first(state.of(StormwaterCompleted))
    return _terms("stormwater", stormwater_term, completed, state, rule)


def _terms(
    permit: str,
    term: Callable[[PermitIssued, SiteState, Rule], tuple[date, str]],
    end: Entry | None,
    state: SiteState,
    rule: Rule,
) -> Iterator[DutyDraft]:
    name = PERMIT_NAMES[permit]
    in_time = [paper for paper in papers(state, permit) if end is None or paper.at < end.at]
    for paper, following in zip_longest(in_time, in_time[1:]):
        dated = full_date(state.day(paper.at))
        if isinstance(paper, PermitIssued):
            last, length = term(paper, state, rule)
            why = f"The {name} was issued on {dated} and runs {length}, through {full_date(last)}."
        else:
            last = paper.until
            why = f"The {name} was extended on {dated}, through {full_date(last)}."
        yield DutyDraft(
            tag=paper.id,
            opener=paper,
            opened=paper.at,
            due=state.end_of(last),
            closer=following or end,
            about=f"{name} {'issued' if isinstance(paper, PermitIssued) else 'extended'} {dated}",
            why=why,
            form_fields={"permit": permit},
        )
