"""Clocks for the permittee's own defects: each repair, its repeats and its record."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from inspector.core.calendar import DAY
from inspector.core.formatting import one_line
from inspector.models import entries as kinds
from inspector.rules.books.listed import tr_listed
from inspector.rules.books.site_rules import Rule
from inspector.rules.books.terms import Terms
from inspector.rules.clocks.deadlines import deadline, draft_about, is_settled
from inspector.rules.duty import DutyDraft
from inspector.rules.site_state import SiteState, first


def _control(defect: kinds.Defect, state: SiteState) -> kinds.ControlInstalled | None:
    control = state.history.versions_of(defect.ref).latest if defect.ref else None
    return control if isinstance(control, kinds.ControlInstalled) else None


def defect_name(defect: kinds.Defect, state: SiteState) -> str:
    control = _control(defect, state)
    units = f" {', '.join(map(str, defect.units))}" if defect.units else ""
    practice = defect.practice and state.rules.practice_name(defect.practice, defect.at)
    place = f"{control.name}{units}" if control else practice
    named = place and not (practice and defect.note.startswith(practice))
    name = tr_listed(one_line(f"{place}: {defect.note}" if named else defect.note))
    return state.lots.before(defect.lot, name)


def _own_defects(state: SiteState) -> Iterator[tuple[kinds.Defect, kinds.Repair | None]]:
    repairs = state.following(kinds.Repair)
    for defect in (found for found in state.of(kinds.Defect) if not found.is_finding):
        yield defect, first(repairs.get(defect.id, []), defect.at)


def _reason_for_longer(defect: kinds.Defect, terms: Terms, state: SiteState) -> str | None:
    classes = {
        "significant": defect.significant,
        "delayed": (defect.delay or "").strip(),
        "off_site": defect.off_site,
    }
    control = _control(defect, state)
    practice = control.practice if control else defect.practice
    by_control = "control" if practice in terms.spec.longer_for else None
    return next((name for name in terms.spec.longer_for if classes.get(name)), by_control)


def repair(state: SiteState, rule: Rule, checkpoint: datetime | None = None) -> Iterator[DutyDraft]:
    for defect, repaired in _own_defects(state):
        if is_settled(defect.at, repaired, checkpoint, state):
            continue
        terms, figures = rule.at(defect.at), {"defect": defect_name(defect, state), "found": defect}
        if reason := _reason_for_longer(defect, terms, state):
            allowed = terms.whole("longer_days"), "days"
            message = state.message("repair.longer", reason=reason, allowed=allowed, **figures)
        else:
            allowed = terms.allowed
            message = state.message("repair", allowed=allowed, **figures)
        due, moved = deadline(defect, terms, state, allowed)
        yield draft_about(defect, due, repaired, message.noting(*moved))


def repeats(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    """Yield a duty for each routine repair of a control that has had enough of them."""
    times: Counter[tuple[str, int]] = Counter()
    answers = [*state.of(kinds.CorrectiveAction), *state.of(kinds.RepeatExplained)]
    for defect, repaired in _own_defects(state):
        if not (defect.ref and repaired):
            continue
        places = [(defect.ref, unit) for unit in defect.units or (0,)]
        if defect.significant:  # The control was rebuilt, so its count starts again.
            for place in places:
                del times[place]
            continue
        times.update(places)
        if (most := max(times[place] for place in places)) >= rule.at(repaired.at).whole("times"):
            own = sorted((one for one in answers if one.ref == defect.id), key=lambda e: e.at)
            yield _record_of(defect, repaired, first(own), state, rule, times=most)


def action_record(
    defect_id: str, repaired: kinds.Repair | None, state: SiteState
) -> kinds.Entry | None:
    """Return a defect's signed record. One from before the repair's day cannot vouch for it."""
    dawn = state.end_of(state.day(repaired.at) - DAY) if repaired else None
    return first(state.following(kinds.CorrectiveAction).get(defect_id, []), dawn)


def action_log(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    for defect, repaired in _own_defects(state):
        if defect.significant and repaired:
            yield _record_of(
                defect, repaired, action_record(defect.id, repaired, state), state, rule
            )


def _record_of(
    defect: kinds.Defect,
    repaired: kinds.Repair,
    closer: kinds.Entry | None,
    state: SiteState,
    rule: Rule,
    **figures: int,
) -> DutyDraft:
    terms, name = rule.at(repaired.at), defect_name(defect, state)
    message = state.message(
        rule.clock, defect=name, repaired=repaired, allowed=terms.allowed, **figures
    )
    draft = draft_about(defect, deadline(repaired, terms, state)[0], closer, message)
    draft.opener, draft.opened = repaired, repaired.at
    return draft
