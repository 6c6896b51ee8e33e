"""Where the city's review of a finding, a written warning or a notice of violation stands."""

from dataclasses import dataclass, field
from datetime import date, datetime

from inspector.core.formatting import one_line
from inspector.models import entries as kinds
from inspector.models.entries import Entry
from inspector.rules.messages import Message
from inspector.rules.site_state import SiteState, first


@dataclass
class Review:
    fix_by: date | None  # The city's own deadline, as a rejection may have moved it.
    rejection: kinds.FixRejected | None = None
    acceptance: Entry | None = None
    repairs: list[kinds.Repair] = field(default_factory=list)  # Since the last rejection.
    # For a letter past its deadline: whether the city has visited, and found it unmet.
    visited: bool = False
    found_unmet: bool = False

    @property
    def closer(self) -> Entry | None:
        """An accepted repair counts from when it was reported."""
        return self.acceptance and (first(self.repairs) or self.acceptance)

    @property
    def shown(self) -> kinds.Repair | None:
        """The first repair with a photo. One without a photo does not stop the clock."""
        return first([repair for repair in self.repairs if repair.photos])


def reviews(state: SiteState) -> dict[str, Review]:
    """Return the review of each finding on a control or practice, and of each letter, by id."""
    subjects: list[kinds.Defect | kinds.Demand] = [*state.of(kinds.Defect), *state.of(kinds.Demand)]
    found = {one.id: Review(one.fix_by) for one in subjects if one.is_reviewed}
    for step in state.entries if found else ():
        if isinstance(step, kinds.CityVisit):
            for letter in state.of(kinds.Demand):
                _note_visit(found[letter.id], letter, step, state)
        elif (
            isinstance(step, kinds.Repair | kinds.FixAccepted | kinds.FixRejected)
            and step.ref in found
        ):
            _note_step(found[step.ref], step, state.by_id[step.ref])
    return found


def _note_step(
    review: Review, step: kinds.Repair | kinds.FixAccepted | kinds.FixRejected, subject: Entry
) -> None:
    if review.acceptance or step.at < subject.at:
        return
    if isinstance(step, kinds.FixAccepted):
        review.acceptance = step
    elif isinstance(step, kinds.FixRejected):
        review.fix_by, review.rejection, review.repairs = step.fix_by or review.fix_by, step, []
        if step.fix_by:
            review.visited = review.found_unmet = False
    else:
        review.repairs.append(step)


def opens_no_duty(letter: kinds.Demand, review: Review) -> bool:
    """Return True for a letter that release 0.1.0 issued, unless the city has since taken it up."""
    is_old = letter.heading is not None and not letter.heading.opens_duty
    return is_old and not (review.found_unmet or review.rejection)


def allowed_until(letter: kinds.Demand, review: Review, state: SiteState) -> datetime:
    return state.end_of(review.fix_by) if review.fix_by else letter.at


def _note_visit(
    review: Review, letter: kinds.Demand, visit: kinds.CityVisit, state: SiteState
) -> None:
    """Apply a visit to a review. One after the deadline that finds no fault accepts the remedy."""
    unmet = letter.id in visit.not_remedied
    if opens_no_duty(letter, review) and visit.at > letter.at and not unmet:
        review.acceptance = review.acceptance or visit  # As in 0.1.0, any later visit settles it.
    if review.acceptance or visit.at <= allowed_until(letter, review, state):
        return
    review.visited = True
    if unmet:
        review.found_unmet = True
    elif not _found_fault(visit, state):
        review.acceptance = visit


def _found_fault(visit: kinds.CityVisit, state: SiteState) -> bool:
    failed = any(check.result == "needs_repair" for check in visit.checks)
    return failed or any(e.is_finding and e.visit == visit.id for e in state.entries)


def open_demands(state: SiteState) -> list[kinds.Demand]:
    """Return the warnings and notices that neither the city's acceptance nor a closing ended."""
    letters, ended = state.of(kinds.Demand), state.close_out
    found = reviews(state) if letters else {}
    return [
        letter
        for letter in letters
        if not found[letter.id].acceptance and not (ended and ended.at >= letter.at)
    ]


def rejection_of(thing_id: str, state: SiteState) -> Message | None:
    """Say why the city rejected a repair, until another is reported."""
    step = state.last_step(thing_id)
    if not isinstance(step, kinds.FixRejected):
        return None
    return state.message("rejected.repair", day=state.day(step.at), note=one_line(step.note, 500))
