"""The state that an entry needs, so that an action on something that has changed is refused.

A second tab, a colleague or a phone's old copy can all send an entry that no longer fits.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from inspector.core.errors import Fault
from inspector.core.formatting import one_line
from inspector.logbook.display.entry_fields import Describer
from inspector.logbook.display.entry_names import name_by_id, numbered
from inspector.models import entries as kinds
from inspector.models.entries import Entry, FollowUp
from inspector.models.values import name_key
from inspector.rules.site.corrections import Thread
from inspector.rules.site.requests import answer_to
from inspector.rules.site_state import Facts, first, latest

E = TypeVar("E", bound=Entry)
F = TypeVar("F", bound=FollowUp)
# Given an entry and the log as it was before it, returns the entry that rules it out, if any.
Precondition = Callable[[Any, Facts], Entry | None]


def _about(entry: FollowUp, kind: type[F], facts: Facts) -> list[F]:
    return facts.following(kind).get(entry.ref, [])


def _by_then(entries: Sequence[E], entry: Entry) -> E | None:
    return first([other for other in entries if other.at <= entry.at])


def _any_time(entry: Entry, facts: Facts) -> None:
    return None


def _not_yet_followed(entry: FollowUp, facts: Facts) -> Entry | None:
    return first(_about(entry, type(entry), facts))


def _not_yet_fixed(fix: FollowUp, facts: Facts) -> Entry | None:
    """An earlier repair that arrives later is news, and so is another report to the city."""
    if fix.visit:  # A whole inspection must not wait because a colleague logged the repair too.
        return None
    thing = facts.by_id.get(fix.ref)
    fixes = [] if thing is None or thing.is_reviewed else facts.fixes(thing)
    return _by_then([*_about(fix, kinds.FixAccepted, facts), *fixes], fix)


def _not_yet_reviewed(review: FollowUp, facts: Facts) -> Entry | None:
    if accepted := first(_about(review, kinds.FixAccepted, facts)):
        return None if review.visit and review.kind == accepted.kind else accepted
    step = facts.last_step(review.ref)
    seen = facts.history.first_ids.get(review.based_on or "")
    unseen = step is not None and review.based_on is not None and seen != step.id
    twice = isinstance(step, kinds.FixRejected) and isinstance(review, kinds.FixRejected)
    return step if unseen or twice else None


def _pile_still_there(entry: FollowUp, facts: Facts) -> Entry | None:
    secured = _about(entry, kinds.StockpileSecured, facts)
    return _by_then([one for one in secured if one.method == "removed"], entry)


def _not_yet_lifted(entry: FollowUp, facts: Facts) -> Entry | None:
    return _by_then(_about(entry, kinds.StopWorkLifted, facts), entry)


def _order_in_force(stay: FollowUp, facts: Facts) -> Entry | None:
    stays = facts.awaiting(kinds.OrderStayed, kinds.StayEnded)
    return _not_yet_lifted(stay, facts) or first([one for one in stays if one.ref == stay.ref])


def _still_revoked(entry: FollowUp, facts: Facts) -> Entry | None:
    revoked = facts.by_id.get(entry.ref)
    issues = facts.permits(revoked.permit) if isinstance(revoked, kinds.PermitRevoked) else []
    reissued = [issue for issue in issues if revoked and issue.at > revoked.at]
    return _not_yet_followed(entry, facts) or _by_then(reissued, entry)


def _not_yet_served(entry: kinds.Served, facts: Facts) -> Entry | None:
    def service(one: kinds.Served) -> object:
        return name_key(one.recipient), one.method, facts.day(one.at)

    return first([e for e in _about(entry, kinds.Served, facts) if service(e) == service(entry)])


def _not_yet_acknowledged(entry: FollowUp, facts: Facts) -> Entry | None:
    return first([e for e in _about(entry, kinds.Acknowledged, facts) if e.author == entry.author])


def _no_appeal_pending(entry: kinds.Appealed, facts: Facts) -> Entry | None:
    pending = facts.awaiting(kinds.Appealed, kinds.AppealDecided)
    same = (entry.ref, name_key(entry.appellant))
    return first([one for one in pending if (one.ref, name_key(one.appellant)) == same])


def _not_yet_answered(entry: Any, facts: Facts) -> Entry | None:
    request = facts.by_id.get(entry.ref or "")
    return answer_to(request, facts) if isinstance(request, kinds.Request) else None


def _not_yet_asked(entry: kinds.Request, facts: Facts) -> Entry | None:
    terms = set(type(entry).model_fields) - set(Entry.model_fields) | {"note"}
    waiting = (other for other in facts.of(type(entry)) if answer_to(other, facts) is None)
    asked = entry.model_dump(include=terms)
    return first([other for other in waiting if other.model_dump(include=terms) == asked])


def _guarantee_in_hand(entry: Entry, facts: Facts) -> Entry | None:
    held = latest(facts.of(kinds.GuaranteeHeld))
    return first(facts.of(kinds.GuaranteeReleased), held.at) if held else None


def _not_yet_revoked(entry: kinds.PermitRevoked, facts: Facts) -> Entry | None:
    return first([one for one in facts.revocations if one.permit == entry.permit])


def _not_yet_issued(entry: kinds.PermitIssued, facts: Facts) -> Entry | None:
    def issue(one: kinds.PermitIssued) -> object:
        return name_key(one.number or ""), facts.day(one.at)

    same = [one for one in facts.permits(entry.permit) if issue(one) == issue(entry)]
    return first(same) if entry.number else None


def _not_yet_transferred(entry: kinds.PermitTransferred, facts: Facts) -> Entry | None:
    last, names = latest(facts.of(kinds.PermitTransferred)), {"permittee_name", "permittee_email"}
    same = last and last.model_dump(include=names) == entry.model_dump(include=names)
    return last if same else None


def _not_yet_ended(entry: Entry, facts: Facts) -> Entry | None:
    return facts.close_out


# Every follow-up has a line here, which a test checks. All of them also need a `ref` that stands.
PRECONDITIONS: dict[str, Precondition] = {
    "repair": _not_yet_fixed,
    "cleanup": _not_yet_fixed,
    "fix_accepted": _not_yet_reviewed,
    "fix_rejected": _not_yet_reviewed,
    "control_removed": _not_yet_followed,
    "stockpile_moved": _pile_still_there,
    "stockpile_secured": _pile_still_there,
    "pin": _any_time,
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
    "duty_waived": lambda entry, facts: facts.waivers.get(entry.duty),
    "guarantee_released": _guarantee_in_hand,
    "closed_out": _not_yet_ended,
    "record_closed": _not_yet_ended,
    **{k: _not_yet_asked for k, model in kinds.KINDS.items() if issubclass(model, kinds.Request)},
}


def precondition_faults(new: Sequence[Entry], before: Facts, after: Facts) -> Iterator[Fault]:
    for place, entry in enumerate(new):
        thread = before.history.threads.get(before.history.first_ids.get(entry.amends or "", ""))
        if thread and (problem := _changed_since(entry, thread, before)):
            yield Fault("" if thread.void else "based_on", problem, entry.id)
        elif counted := after.by_id.get(after.history.first_ids[entry.id]):
            for field, problem in _unmet(counted, new[place + 1 :], before, after):
                yield Fault(field, problem, entry.id)


def _unmet(
    entry: Entry, later: Sequence[Entry], before: Facts, after: Facts
) -> Iterator[tuple[str, str]]:
    """A correction is checked only if it turns the entry to another subject."""
    was, history = before.by_id.get(entry.id), after.history
    named = _subjects(entry) - _subjects(was)
    seen = {("ref", entry.based_on)} if _is_review(entry, was, after) else ()
    for field, ref in sorted({*named, *seen}):
        if ref and history.thread(ref).void:
            yield field, _voided(history.thread(ref), after)
    precondition = PRECONDITIONS.get(entry.kind) if was is None or named else None
    if precondition and (obstacle := precondition(entry, _without(entry, later, before, after))):
        field = "based_on" if seen else "ref" if named else ""
        yield field, already_recorded(obstacle, after)


def _is_review(entry: Entry, was: Entry | None, facts: Facts) -> bool:
    return was is None and entry.amends is None and entry.based_on in facts.history.first_ids


def _subjects(entry: Entry | None) -> set[tuple[str, str]]:
    """What an entry acts on. A whole visit is not held up because one line names a void entry."""
    if entry is None or isinstance(entry, kinds.Void) or entry.visit:
        return set()
    return {(name, ref) for name, ref, _ in entry.links() if name in ("ref", "refs")}


def _without(entry: Entry, later: Sequence[Entry], before: Facts, after: Facts) -> Facts:
    """Return the log as an entry finds it, with whatever was sent ahead of it."""
    if entry.corrects is None and len(after.log.entries) == len(before.log.entries) + 1:
        return before
    unsent = {other.id for other in later if other.amends is None}
    return after.without({entry.id, *unsent})


def already_recorded(entry: Entry, facts: Facts) -> str:
    by = f", by {entry.author}" if entry.author else ""
    return f"Already in the log: “{numbered(entry)}”{by}, {facts.say.stamp(entry.at)}."


def _voided(thread: Thread, facts: Facts) -> str:
    assert thread.void
    by = f" by {thread.void.author}" if thread.void.author else ""
    return f"“{name_by_id(thread.id, facts)}” was voided{by}: {one_line(thread.void.note)}"


def _changed_since(entry: Entry, thread: Thread, facts: Facts) -> str | None:
    """Say what has happened to an entry since its correction or void was begun."""
    if thread.void:
        return f"That entry is already void. Record a new one instead. {_voided(thread, facts)}"
    return correction_since(entry.based_on, thread, facts) if entry.based_on else None


def correction_since(version_id: str, thread: Thread, facts: Facts) -> str | None:
    """Say who has corrected an entry since one of its versions, and how."""
    newest = thread.latest
    if version_id == newest.id:
        return None
    seen = next((version for version in thread.versions if version.id == version_id), None)
    if seen is None:
        return f"That entry has no version {version_id!r}."
    when = facts.say.stamp(newest.received or newest.at)
    news = f"{newest.author or 'Someone'} corrected this entry on {when}, after you opened it."
    return " ".join([news, *(f"{one}." for one in Describer(facts).differences(seen, newest))])
