"""Working without a permit, and each permit's term."""

from collections.abc import Iterator
from datetime import date
from itertools import zip_longest
from typing import NamedTuple

from inspector.core.calendar import DAY, add_months
from inspector.models.entries import Entry, PermitExtended, PermitIssued, StormwaterCompleted
from inspector.rules.books.site_rules import Rule
from inspector.rules.books.terms import Terms
from inspector.rules.duty import DutyDraft
from inspector.rules.messages import Message
from inspector.rules.site_state import SiteState, first
from inspector.rules.wording import WORDS

PERMIT_NAMES = {permit: WORDS[permit] for permit in ("erosion", "stormwater")}


class Term(NamedTuple):
    """A permit's last valid day before any extension."""

    last: date
    length: tuple[int, str] | None  # None if it runs as long as the building permit.


def no_permit(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    work, permit = state.start_of_work, first(state.permits("erosion"))
    if work and (permit is None or permit.at > work.at):
        yield DutyDraft(
            tag="first",
            opener=work,
            opened=work.at,
            due=work.at,
            closer=permit,
            message=state.message("no_permit", started=work),
            form_fields={"permit": "erosion"},
        )


def papers(state: SiteState, permit: str) -> list[PermitIssued | PermitExtended]:
    """Return a permit's issues and extensions, in order."""
    return [one for one in state.of(PermitIssued, PermitExtended) if one.permit == permit]


def _term(issue: PermitIssued, terms: Terms, state: SiteState) -> Term:
    day = state.day(issue.at)
    if issue.permit == "stormwater":
        return Term(add_months(day, terms.whole("months")), (terms.whole("months"), "months"))
    last = day + terms.whole("days") * DAY
    if issue.building_permit_expires and issue.building_permit_expires > last:
        return Term(issue.building_permit_expires, None)
    return Term(last, (terms.whole("days"), "days"))


def term_of(issue: PermitIssued, state: SiteState) -> Term | None:
    """Return None if none of the site's rulebooks gives such a permit a term."""
    terms = state.rules.terms(f"{issue.permit}_permit", issue.at)
    return _term(issue, terms, state) if terms else None


def last_valid_day(paper: PermitIssued | PermitExtended, state: SiteState) -> date | None:
    if isinstance(paper, PermitExtended):
        return paper.until
    return term.last if (term := term_of(paper, state)) else None


def erosion(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    return _terms("erosion", None, state, rule)


def stormwater(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    return _terms("stormwater", first(state.of(StormwaterCompleted)), state, rule)


def _terms(permit: str, end: Entry | None, state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    in_time = [paper for paper in papers(state, permit) if end is None or paper.at < end.at]
    for paper, following in zip_longest(in_time, in_time[1:]):
        last, message = _last_day(paper, state, rule)
        yield DutyDraft(
            tag=paper.id,
            opener=paper,
            opened=paper.at,
            due=state.end_of(last),
            closer=following or end,
            message=message,
            form_fields={"permit": permit},
        )


def _last_day(
    paper: PermitIssued | PermitExtended, state: SiteState, rule: Rule
) -> tuple[date, Message]:
    figures = {"permit": paper.permit, "issued": state.day(paper.at)}
    if isinstance(paper, PermitExtended):
        return paper.until, state.message("permit.extended", last=paper.until, **figures)
    last, length = _term(paper, rule.at(paper.at), state)
    kind = "permit.issued" if length else "permit.with_building"
    return last, state.message(kind, last=last, length=length, **figures)
