"""Validates new entries against the log. Their fields' types are checked by their models."""

from collections.abc import Iterator, Sequence
from datetime import time

from inspector.core.errors import FieldError, Invalid
from inspector.core.formatting import one_line
from inspector.core.languages import tr
from inspector.duties.load import CLOCK_SKEW
from inspector.logbook.display.available_forms import FOR_A_FACILITY
from inspector.logbook.display.entry_names import name_of, title_of
from inspector.logbook.lot_validation import lot_faults, orphan_faults
from inspector.logbook.paper_log_validation import paper_log_faults
from inspector.logbook.paper_validation import (
    Objections,
    duty_faults,
    overlong_extensions,
    paper_faults,
)
from inspector.logbook.preconditions import precondition_faults
from inspector.logbook.visit_parts import WITH_CAUSES, causes_of
from inspector.models import entries as kinds
from inspector.models.entries import STAMP, Entry
from inspector.models.values import MOST_INCHES, name_key
from inspector.rules.books.library import library_of_log
from inspector.rules.duty import Duty
from inspector.rules.site_state import SiteState

ONLY_A_FACILITYS = {"facility_removed", "facility_document", "owner_letter", "owner_certification"}
IN_A_FACILITYS_LOG = {*FOR_A_FACILITY, *ONLY_A_FACILITYS, "certification_reviewed", "repair"}
IN_A_FACILITYS_LOG |= {"site_changed", "duty_waived", "plan", "pin"}


def validate_request(entries: Sequence[Entry]) -> None:
    seen: set[str] = set()
    for entry in entries:
        if entry.id in seen:
            raise Invalid.field("id", "Two entries have this id.", entry.id)
        seen.add(entry.id)
        if stamped := sorted(STAMP & entry.model_fields_set):
            raise Invalid.field(stamped[0], "The server sets this. Leave it out.", entry.id)


def validate_against_log(
    new: Sequence[Entry], before: SiteState, after: SiteState, duties: Sequence[Duty]
) -> None:
    # What has changed comes first: any other fault may only follow from it.
    if stale := list(precondition_faults(new, before, after)):
        raise Invalid(stale)
    faults = [fault for entry in new for fault in _faults(entry, before, after)]
    faults += [fault for entry in new for fault in duty_faults(entry, before, duties)]
    faults += _order_faults(new, before, after)
    faults += orphan_faults(new, before, after)
    known = set(overlong_extensions(before))
    faults += [fault for fault in overlong_extensions(after) if fault not in known]
    if faults:
        raise Invalid(faults)


def _faults(entry: Entry, before: SiteState, after: SiteState) -> Iterator[FieldError]:
    if isinstance(entry, kinds.SiteChanged):
        library_of_log(after.log).check_site(entry.site)
        if (entry.site.facility is None) != (before.log.site.facility is None):
            why = "A site cannot become a facility, nor a facility a site."
            yield FieldError("site.facility", why, entry.id)
        if entry.site.disturbed_sq_ft == 0 != before.log.site.disturbed_sq_ft:
            yield FieldError("disturbed_sq_ft", tr("Give an area above zero, or none."), entry.id)
    if not _suits_the_log(entry, before):
        what = "facility" if before.log.site.facility else "construction site"
        yield FieldError("kind", f"This does not belong in the log of a {what}.", entry.id)
    target = entry.amends
    counted = after.by_id.get(after.history.first_ids[entry.id])
    if counted is None:
        return
    if before.close_out and after.close_out and target is None:
        yield from _after_close_out(entry, counted, after)
    if set(entry.captions) - set(entry.photos):
        yield FieldError("captions", "A caption names a photo that is not in `photos`.", entry.id)
    yield from _unit_faults(entry, counted, after)
    was = before.by_id.get(counted.id)
    objections = [*_impossible(counted, was, after), *paper_faults(counted, was, after)]
    objections += lot_faults(counted, was, after)
    objections += paper_log_faults(counted, after)
    yield from (FieldError(field, why, entry.id) for field, why in objections)


def _suits_the_log(entry: Entry, state: SiteState) -> bool:
    if not state.log.site.facility:
        return entry.kind not in ONLY_A_FACILITYS
    # A visit that was made offline must not be held up by one of its parts.
    return entry.kind in IN_A_FACILITYS_LOG or bool(entry.visit)


def _impossible(entry: Entry, was: Entry | None, state: SiteState) -> Objections:
    """Yield (field, problem) for impossible values. `was` is the version being corrected."""
    if isinstance(entry, kinds.Gauge) and (entry.inches or 0) > MOST_INCHES:
        yield (
            "inches",
            tr("No gauge holds over {most} in. Check the decimal point.", most=MOST_INCHES),
        )
    if isinstance(entry, kinds.ControlInstalled) and _name_is_taken(entry, was, state):
        name = one_line(entry.name)
        yield "name", tr("A control is already called “{name}”. Use another name.", name=name)
    if isinstance(entry, kinds.CheckRetired) and not state.rules.check(entry.practice):
        yield "practice", tr("The site has no check {name!r}.", name=entry.practice)
    if isinstance(entry, kinds.Fix) and entry.report and not _accepts_its_own(entry, state):
        yield "report", tr("That report is about something else.")
    yield from _impossible_dates(entry, state)
    if was and _hides_a_time(entry, was, state):
        yield (
            "at",
            tr("An entry with only a date is dated at noon. To give a time, remove `untimed`."),
        )
    if (
        isinstance(entry, kinds.Notice)
        and isinstance(was, kinds.Notice)
        and _adds_to_email(entry, was)
    ):
        yield "", tr("The city was emailed this notice as it was. Send a new one for the rest.")


def _accepts_its_own(fix: kinds.Fix, state: SiteState) -> bool:
    report = state.by_id.get(fix.report or "")
    return isinstance(report, kinds.RepairReported) and report.ref == fix.ref


def _impossible_dates(entry: Entry, state: SiteState) -> Objections:
    if isinstance(entry, kinds.Snowmelt) and entry.snow_fell > state.day(entry.at):
        yield "snow_fell", tr("The snow must have fallen before it melted.")
    if isinstance(entry, kinds.Document) and entry.dated:
        if entry.last_day and entry.last_day < entry.dated:
            yield "expires", tr("It cannot end before it began. Check both dates.")
        if isinstance(entry, kinds.PlanAmendment) and entry.dated > state.day(state.now):
            yield "dated", tr("That day is still to come.")
    if isinstance(entry, kinds.SlowerSchedule):
        if entry.reason == "dry_season" and entry.until is None:
            yield "until", tr("Give the last day of the dry season.")
        if entry.until and entry.until < state.day(entry.at):
            yield "until", tr("That day had already passed. Give a later one.")


def _hides_a_time(entry: Entry, was: Entry, state: SiteState) -> bool:
    """Return whether a correction gives a time of day, but still says that none is known."""
    if not entry.untimed or entry.at == was.at or state.now - entry.at < CLOCK_SKEW:
        return False
    return entry.at.astimezone(state.zone).time() != time(12)


def _adds_to_email(notice: kinds.Notice, was: kinds.Notice) -> bool:
    says_more = notice.about != was.about or not set(notice.refs) <= set(was.refs)
    return bool(was.send and notice.send and says_more)


def _name_is_taken(control: kinds.ControlInstalled, was: Entry | None, state: SiteState) -> bool:
    name = name_key(control.name)
    if control.visit and not was:  # An offline inspection must not be held up by a colleague's.
        return False
    if isinstance(was, kinds.ControlInstalled) and name_key(was.name) == name:
        return False
    standing = state.awaiting(kinds.ControlInstalled, kinds.ControlRemoved)
    namesakes = [one.id for one in standing if name_key(one.name) == name]
    return control.id in namesakes and len(namesakes) > 1


def _unit_faults(entry: Entry, counted: Entry, state: SiteState) -> Iterator[FieldError]:
    checks = counted.checks if isinstance(counted, kinds.Round) else ()
    for part in [counted] if isinstance(counted, kinds.Defect) else checks:
        control = state.by_id.get(part.ref or "")
        if isinstance(control, kinds.ControlInstalled) and max(part.units or [1]) > (
            control.count or 1
        ):
            name = name_of(control, state)
            why = tr("{control} has no number {unit}.", control=name, unit=max(part.units))
            yield FieldError("units", why, entry.id)


def _after_close_out(entry: Entry, counted: Entry, state: SiteState) -> Iterator[FieldError]:
    topic = getattr(entry, "permit", None) or getattr(entry, "about", "")
    answers_a_letter = isinstance(counted, kinds.Repair) and isinstance(
        state.by_id.get(counted.ref), kinds.Demand
    )
    allowed = entry.outlives_close_out or topic.startswith("stormwater") or answers_a_letter
    if state.close_out and counted.at > state.close_out.at and not allowed:
        closed = state.say.stamp(state.close_out)
        why = tr("The site was closed out on {when}, before this time.", when=closed)
        yield FieldError("at", why, entry.id)


def _out_of_order(state: SiteState) -> dict[tuple[str, str], tuple[Entry, Entry]]:
    """Return each follow-up that is dated before its cause, paired with that cause."""
    return {
        (entry.id, cause.id): (entry, cause)
        for entry in state.of(*WITH_CAUSES)
        for ref in causes_of(entry)
        if (cause := state.by_id.get(ref)) and entry.at < cause.at
    }


def _order_faults(
    new: Sequence[Entry], before: SiteState, after: SiteState
) -> Iterator[FieldError]:
    sent = {after.history.first_ids[entry.id]: entry.id for entry in new}
    found = _out_of_order(after)
    known = _out_of_order(before) if found else {}
    for pair, (follow_up, cause) in found.items():
        if pair in known:
            continue
        if follow_up.id in sent:
            message = tr(
                "This comes before the entry that it follows ({when}).", when=after.say.stamp(cause)
            )
            yield FieldError("at", message, sent[follow_up.id])
        else:
            message = tr(
                "This would undo the {kind} entry of {when}. Correct that one's time first.",
                kind=title_of(follow_up.kind).lower(),
                when=after.say.stamp(follow_up),
            )
            yield FieldError("at", message, sent.get(cause.id))
