"""Deadlines that the city sets itself: its findings, letters and orders to stabilize."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime

from inspector.core.calendar import DAY
from inspector.core.formatting import one_line
from inspector.models import entries as kinds
from inspector.models.entries import Entry
from inspector.rules.books.site_rules import Rule
from inspector.rules.clocks.deadlines import draft_about
from inspector.rules.clocks.idle import area_key, with_stabilized_lots
from inspector.rules.clocks.repairs import defect_name
from inspector.rules.duty import DutyDraft
from inspector.rules.messages import Message
from inspector.rules.site.orders import number_of
from inspector.rules.site.reviews import Review, opens_no_duty, rejection_of, reviews
from inspector.rules.site_state import SiteState, first

REVIEW = ("fix_accepted", "fix_rejected")


def offered_deadline(state: SiteState, found: datetime) -> date:
    """Return the last day for a finding whose inspector sets none."""
    terms = state.rules.terms("finding", found)
    return state.day(found) + (terms.whole("days") if terms else 0) * DAY


def finding(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    found = reviews(state)
    for defect in (defect for defect in state.of(kinds.Defect) if defect.is_finding):
        review, day = found[defect.id], state.day(defect.at)
        last = review.fix_by or day + rule.at(defect.at).whole("days") * DAY
        message = state.message("finding", defect=defect_name(defect, state), found=day, last=last)
        draft = _reviewed(defect, review, last, message, state)
        # No text gives a facility's owner a deadline, so only the inspector's makes a violation.
        draft.unverified = bool(state.log.site.facility) and review.fix_by is None
        yield draft


def remedy(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    """Yield the deadline of each written warning and notice of violation."""
    found = reviews(state) if state.of(kinds.Demand) else {}
    for letter in state.of(kinds.Demand):
        review = found[letter.id]
        if review.fix_by is None or opens_no_duty(letter, review):
            continue
        message = state.message(
            "remedy",
            letter=letter.kind,
            number=f" {number}" if (number := number_of(letter)) else "",
            remedy=one_line(letter.remedy or letter.note),
            sent=state.day(letter.at),
            last=review.fix_by,
        )
        draft = _reviewed(letter, review, review.fix_by, message, state)
        if state.close_out and state.close_out.at >= letter.at:
            closers = filter(None, [draft.closer, state.close_out])
            draft.closer = min(closers, key=lambda entry: entry.at)
        # Until the city has visited, it knows only that no repair was reported.
        draft.unverified = draft.nothing_owed = not (review.found_unmet or review.rejection)
        yield draft


def _reviewed(
    subject: Entry, review: Review, last: date, message: Message, state: SiteState
) -> DutyDraft:
    if rejected := review.rejection:
        day, note = state.day(rejected.at), one_line(rejected.note)
        message = message.noting(state.message("note.rejected", day=day, note=note))
    return replace(
        draft_about(subject, state.end_of(last), review.closer, message),
        reported=review.shown.at if review.shown else None,
        closes_with=REVIEW if review.shown else None,
        assumed=False if review.fix_by else None,
        rejected=rejection_of(subject.id, state),
    )


def stabilization_order(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    for order in state.of(kinds.StabilizationOrdered):
        areas = (None, area_key(order.area, state))
        stabilized = (e for e in with_stabilized_lots(state) if isinstance(e, kinds.Stabilized))
        covering = [done for done in stabilized if area_key(done.area, state) in areas]
        message = state.message(
            "stabilization_order",
            area=order.area and one_line(order.area),
            ordered=state.day(order.at),
            last=order.fix_by,
        )
        draft = draft_about(order, state.end_of(order.fix_by), first(covering, order.at), message)
        draft.form_fields = {"area": order.area} if order.area else {}
        yield draft
