"""Deadlines that the city sets itself: its findings, letters and orders to stabilize."""

from collections.abc import Iterator
from datetime import date

from inspector.core.calendar import DAY
from inspector.core.formatting import one_line
from inspector.models import entries as kinds
from inspector.models.entries import Entry
from inspector.rules.books.loader import Rule
from inspector.rules.clocks.ground import defect_name
from inspector.rules.clocks.idle import area_key
from inspector.rules.duty import DutyDraft
from inspector.rules.site.orders import number_of
from inspector.rules.site.reviews import Review, rejection_text, reviews
from inspector.rules.site_state import SiteState, first

REVIEW = ("fix_accepted", "fix_rejected")


def offered_deadline(day: date, rule: Rule) -> date:
    return day + rule.whole("days", day) * DAY


def finding(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    found = reviews(state)
    for defect in (defect for defect in state.of(kinds.Defect) if defect.is_finding):
        review = found[defect.id]
        last = review.fix_by or offered_deadline(state.day(defect.at), rule)
        why = f"The city found this on {state.say.day(defect.at)} and wants it fixed by the end of "
        yield _reviewed(defect, review, last, defect_name(defect, state), why, state)


def remedy(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    """Yield the deadline of each written warning and notice of violation."""
    found = reviews(state) if state.of(kinds.Demand) else {}
    for letter in state.of(kinds.Demand):
        review = found[letter.id]
        if review.fix_by is None:
            continue
        name = letter_name(letter)
        about = one_line(f"{name}: {letter.remedy or letter.note}")
        why = f"The city's {name} of {state.say.day(letter.at)} asks for this by the end of "
        draft = _reviewed(letter, review, review.fix_by, about, why, state)
        if state.close_out and state.close_out.at >= letter.at:
            closers = filter(None, [draft.closer, state.close_out])
            draft.closer = min(closers, key=lambda entry: entry.at)
        # Until the city has visited, it knows only that no repair was reported.
        draft.unverified = draft.nothing_owed = not (review.found_unmet or review.rejection)
        yield draft


def letter_name(letter: kinds.Demand) -> str:
    noun = "notice of violation" if isinstance(letter, kinds.ViolationNotice) else "written warning"
    return " ".join(filter(None, [noun, number_of(letter)]))


def _reviewed(
    subject: Entry, review: Review, last: date, about: str, why: str, state: SiteState
) -> DutyDraft:
    why += f"{state.say.day(last)}. Report the repair with a photo; only the city closes it."
    if rejected := review.rejection:
        why += f" It rejected a repair on {state.say.day(rejected.at)}: {one_line(rejected.note)}"
    return DutyDraft(
        tag=subject.id,
        subject=subject.id,
        opener=subject,
        opened=subject.at,
        due=state.end_of(last),
        closer=review.closer,
        reported=review.shown.at if review.shown else None,
        closes_with=REVIEW if review.shown else None,
        assumed=False if review.fix_by else None,
        rejection=rejection_text(subject.id, state),
        about=about,
        why=why,
        form_fields={"ref": subject.id},
    )


def stabilization(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    for order in state.of(kinds.StabilizationOrdered):
        place = one_line(order.area) if order.area else "the site"
        areas = (None, area_key(order.area))
        covering = [done for done in state.of(kinds.Stabilized) if area_key(done.area) in areas]
        yield DutyDraft(
            tag=order.id,
            subject=order.id,
            opener=order,
            opened=order.at,
            due=state.end_of(order.fix_by),
            closer=first(covering, order.at),
            about=f"{place}, ordered {state.say.day(order.at)}",
            why=f"On {state.say.day(order.at)} the city ordered {place} stabilized by the end of "
            f"{state.say.day(order.fix_by)}.",
            form_fields={"area": order.area} if order.area else {},
        )
