"""The state that an entry needs, so that an action on something that has changed is refused.

A second tab, a colleague or a phone's old copy can all send an entry that no longer fits.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from inspector.core.errors import FieldError
from inspector.core.formatting import one_line
from inspector.core.languages import tr
from inspector.logbook.display.entry_fields import EntryFormatter
from inspector.logbook.display.entry_names import author_name, name_by_id, numbered, reason_for
from inspector.models import entries as kinds
from inspector.models.entries import Entry, FollowUp
from inspector.models.values import name_key
from inspector.rules.clocks.repairs import action_record
from inspector.rules.site import repair_reports
from inspector.rules.site.corrections import EntryVersions
from inspector.rules.site.requests import answer_to
from inspector.rules.site_state import SiteState, first, latest

E = TypeVar("E", bound=Entry)
F = TypeVar("F", bound=FollowUp)
# Given an entry and the log as it was before it, returns the entry that rules it out, if any.
Precondition = Callable[[Any, SiteState], Entry | None]


def _about(entry: FollowUp, kind: type[F], state: SiteState) -> list[F]:
    return state.following(kind).get(entry.ref, [])


def _by_then(entries: Sequence[E], entry: Entry) -> E | None:
    return first([other for other in entries if other.at <= entry.at])


def _any_time(entry: Entry, state: SiteState) -> None:
    return None


def _not_yet_followed(entry: FollowUp, state: SiteState) -> Entry | None:
    return first(_about(entry, type(entry), state))


def _not_yet_fixed(fix: kinds.Fix, state: SiteState) -> Entry | None:
    """Allow a repair dated before the logged one, and any further report on a city finding."""
    if fix.visit:  # A whole inspection must not wait because a colleague logged the repair too.
        return None
    report = state.by_id.get(fix.report or "")
    if isinstance(report, kinds.RepairReported) and (
        answer := repair_reports.answer(report, state)
    ):
        return answer
    thing = state.by_id.get(fix.ref)
    fixes = [] if thing is None or thing.is_reviewed else state.fixes(thing)
    return _by_then([*_about(fix, kinds.FixAccepted, state), *fixes], fix)


def _report_unanswered(entry: FollowUp, state: SiteState) -> Entry | None:
    report = state.by_id.get(entry.ref)
    return (
        repair_reports.answer(report, state) if isinstance(report, kinds.RepairReported) else None
    )


def _not_yet_recorded(record: kinds.CorrectiveAction, state: SiteState) -> Entry | None:
    repaired = first(_about(record, kinds.Repair, state))
    return action_record(record.ref, repaired, state)


def _not_yet_reviewed(review: FollowUp, state: SiteState) -> Entry | None:
    if accepted := first(_about(review, kinds.FixAccepted, state)):
        return None if review.visit and review.kind == accepted.kind else accepted
    step = state.last_step(review.ref)
    seen = state.history.first_ids.get(review.based_on or "")
    unseen = step is not None and review.based_on is not None and seen != step.id
    twice = isinstance(step, kinds.FixRejected) and isinstance(review, kinds.FixRejected)
    return step if unseen or twice else None


def _pile_still_there(entry: FollowUp, state: SiteState) -> Entry | None:
    secured = _about(entry, kinds.StockpileSecured, state)
    return _by_then([one for one in secured if one.method == "removed"], entry)


def _not_yet_retired(entry: kinds.CheckRetired, state: SiteState) -> Entry | None:
    # A whole inspection must not wait because a colleague retired the check too.
    return None if entry.visit else state.retired_checks().get(entry.practice)


def _not_yet_lifted(entry: FollowUp, state: SiteState) -> Entry | None:
    return _by_then(_about(entry, kinds.StopWorkLifted, state), entry)


def _order_in_force(stay: FollowUp, state: SiteState) -> Entry | None:
    stays = state.awaiting(kinds.OrderStayed, kinds.StayEnded)
    return _not_yet_lifted(stay, state) or first([one for one in stays if one.ref == stay.ref])


def _still_revoked(entry: FollowUp, state: SiteState) -> Entry | None:
    revoked = state.by_id.get(entry.ref)
    issues = state.permits(revoked.permit) if isinstance(revoked, kinds.PermitRevoked) else []
    reissued = [issue for issue in issues if revoked and issue.at > revoked.at]
    return _not_yet_followed(entry, state) or _by_then(reissued, entry)


def _not_yet_served(entry: kinds.Served, state: SiteState) -> Entry | None:
    def service(one: kinds.Served) -> object:
        return name_key(one.recipient), one.method, state.day(one.at)

    return first([e for e in _about(entry, kinds.Served, state) if service(e) == service(entry)])


def _not_yet_acknowledged(entry: FollowUp, state: SiteState) -> Entry | None:
    return first([e for e in _about(entry, kinds.Acknowledged, state) if e.author == entry.author])


def _no_appeal_pending(entry: kinds.Appealed, state: SiteState) -> Entry | None:
    pending = state.awaiting(kinds.Appealed, kinds.AppealDecided)
    same = (entry.ref, name_key(entry.appellant))
    return first([one for one in pending if (one.ref, name_key(one.appellant)) == same])


def _not_yet_answered(entry: Any, state: SiteState) -> Entry | None:
    request = state.by_id.get(entry.ref or "")
    return answer_to(request, state) if isinstance(request, kinds.Request) else None


def _not_yet_asked(entry: kinds.Request, state: SiteState) -> Entry | None:
    terms = set(type(entry).model_fields) - set(Entry.model_fields) | {"note"}
    waiting = (other for other in state.of(type(entry)) if answer_to(other, state) is None)
    asked = entry.model_dump(include=terms)
    return first([other for other in waiting if other.model_dump(include=terms) == asked])


def _guarantee_in_hand(entry: Entry, state: SiteState) -> Entry | None:
    held = latest(state.of(kinds.GuaranteeHeld))
    return first(state.of(kinds.GuaranteeReleased), held.at) if held else None


def _not_yet_revoked(entry: kinds.PermitRevoked, state: SiteState) -> Entry | None:
    return first([one for one in state.revocations if one.permit == entry.permit])


def _not_yet_issued(entry: kinds.PermitIssued, state: SiteState) -> Entry | None:
    def issue(one: kinds.PermitIssued) -> object:
        return name_key(one.number or ""), state.day(one.at)

    same = [one for one in state.permits(entry.permit) if issue(one) == issue(entry)]
    return first(same) if entry.number else None


def _not_yet_transferred(entry: kinds.PermitTransferred, state: SiteState) -> Entry | None:
    last, names = latest(state.of(kinds.PermitTransferred)), {"permittee_name", "permittee_email"}
    same = last and last.model_dump(include=names) == entry.model_dump(include=names)
    return last if same else None


def _not_twice_running(*others: type[Entry]) -> Precondition:
    """Refuse an entry that follows one of its own kind, with none of `others` between."""

    def precondition(entry: Entry, state: SiteState) -> Entry | None:
        both = (type(entry), *others)
        last = latest([e for e in state.entries if isinstance(e, both) and e.at <= entry.at])
        return last if isinstance(last, type(entry)) else None

    return precondition


def _not_yet_ended(entry: Entry, state: SiteState) -> Entry | None:
    return state.close_out


# Every follow-up has a line here, which a test checks. All of them also need a `ref` that stands.
PRECONDITIONS: dict[str, Precondition] = {
    "repair": _not_yet_fixed,
    "cleanup": _not_yet_fixed,
    "repair_reported": _any_time,
    "repair_rejected": _report_unanswered,
    "fix_accepted": _not_yet_reviewed,
    "fix_rejected": _not_yet_reviewed,
    "control_removed": _not_yet_followed,
    "check_retired": _not_yet_retired,
    "check_restored": _not_yet_followed,
    "stockpile_moved": _pile_still_there,
    "stockpile_secured": _pile_still_there,
    "corrective_action": _not_yet_recorded,
    "repeat_explained": _not_yet_followed,
    "thawed": _not_twice_running(kinds.Frozen),
    "usual_schedule": _not_twice_running(kinds.SlowerSchedule),
    "dewatering_stopped": _not_twice_running(kinds.DewateringStarted),
    "pin": _any_time,
    "certification_reviewed": _not_yet_followed,
    "notice_received": _not_yet_followed,
    "no_runoff_rejected": _not_yet_followed,
    "order_posted": _not_yet_lifted,
    "served": _not_yet_served,
    "acknowledged": _not_yet_acknowledged,
    "appealed": _no_appeal_pending,
    "appeal_decided": _not_yet_followed,
    "order_stayed": _order_in_force,
    "stay_ended": _not_yet_followed,
    "stop_work_lifted": _not_yet_followed,
    "permit_revoked": _not_yet_revoked,
    "permit_reinstated": _still_revoked,
    "permit_issued": _not_yet_issued,
    "permit_transferred": _not_yet_transferred,
    "request_refused": _not_yet_answered,
    "modification_approved": _not_yet_answered,
    "duty_waived": lambda entry, state: state.waivers.get(entry.duty),
    "guarantee_released": _guarantee_in_hand,
    "closed_out": _not_yet_ended,
    "record_closed": _not_yet_ended,
    "facility_removed": _not_yet_ended,
    **{k: _not_yet_asked for k, model in kinds.KINDS.items() if issubclass(model, kinds.Request)},
}


def precondition_faults(
    new: Sequence[Entry], before: SiteState, after: SiteState
) -> Iterator[FieldError]:
    for place, entry in enumerate(new):
        versions = before.history.versions_by_id.get(
            before.history.first_ids.get(entry.amends or "", "")
        )
        if versions and (problem := _changed_since(entry, versions, before)):
            yield FieldError("" if versions.void else "based_on", problem, entry.id)
        elif counted := after.by_id.get(after.history.first_ids[entry.id]):
            for field, problem in _unmet(counted, new[place + 1 :], before, after):
                yield FieldError(field, problem, entry.id)


def _unmet(
    entry: Entry, later: Sequence[Entry], before: SiteState, after: SiteState
) -> Iterator[tuple[str, str]]:
    """Yield (field, problem) for each unmet need. A correction needs a new `ref` to fail."""
    was, history = before.by_id.get(entry.id), after.history
    named = _subjects(entry) - _subjects(was)
    seen = {("ref", entry.based_on)} if _is_review(entry, was, after) else ()
    for field, ref in sorted({*named, *seen}):
        if ref and history.versions_of(ref).void:
            yield field, _voided(history.versions_of(ref), after)
    precondition = PRECONDITIONS.get(entry.kind) if was is None or named else None
    if precondition and (obstacle := precondition(entry, _without(entry, later, before, after))):
        field = "based_on" if seen else "ref" if named else ""
        yield field, already_recorded(obstacle, after)


def _is_review(entry: Entry, was: Entry | None, state: SiteState) -> bool:
    return was is None and entry.amends is None and entry.based_on in state.history.first_ids


def _subjects(entry: Entry | None) -> set[tuple[str, str]]:
    """Return (field, id) for what an entry acts on. A visit's parts are exempt."""
    if entry is None or isinstance(entry, kinds.Void) or entry.visit:
        return set()
    return {(name, ref) for name, ref, _ in entry.links() if name in ("ref", "refs")}


def _without(
    entry: Entry, later: Sequence[Entry], before: SiteState, after: SiteState
) -> SiteState:
    """Return the log as an entry finds it, with whatever was sent ahead of it."""
    if entry.corrects is None and len(after.log.entries) == len(before.log.entries) + 1:
        return before
    unsent = {other.id for other in later if other.amends is None}
    return after.without({entry.id, *unsent})


def already_recorded(entry: Entry, state: SiteState) -> str:
    said = {"entry": numbered(entry), "when": state.say.stamp(entry)}
    if entry.author:
        return tr(
            "Already in the log: “{entry}”, by {name}, {when}.",
            name=author_name(entry.author),
            **said,
        )
    return tr("Already in the log: “{entry}”, {when}.", **said)


def _voided(versions: EntryVersions, state: SiteState) -> str:
    assert versions.void
    void = versions.void
    said = {"entry": name_by_id(versions.id, state), "why": one_line(reason_for(void))}
    if void.author:
        return tr("“{entry}” was voided by {name}: {why}", name=void.author, **said)
    return tr("“{entry}” was voided: {why}", **said)


def _changed_since(entry: Entry, versions: EntryVersions, state: SiteState) -> str | None:
    """Say what has happened to an entry since its correction or void was begun."""
    if versions.void:
        advice = tr("That entry is already void. Record a new one.")
        return f"{advice} {_voided(versions, state)}"
    return correction_since(entry.based_on, versions, state) if entry.based_on else None


def correction_since(version_id: str, versions: EntryVersions, state: SiteState) -> str | None:
    """Say who has corrected an entry since one of its versions, and how."""
    newest = versions.latest
    if version_id == newest.id:
        return None
    seen = next((version for version in versions.entries if version.id == version_id), None)
    if seen is None:
        return f"That entry has no version {version_id!r}."
    news = tr(
        "{name} corrected this entry on {when}, after you opened it.",
        name=newest.author or tr("Someone"),
        when=state.say.stamp(newest.received or newest.at),
    )
    return " ".join([news, *(f"{one}." for one in EntryFormatter(state).differences(seen, newest))])
