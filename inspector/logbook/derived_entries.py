"""Entries that others call for, added here so that every client gets them."""

import uuid
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from inspector.duties.load import CLOCK_SKEW, profile_of
from inspector.logbook.visit_parts import PartChanges, failed_checks, finds_sediment, is_about
from inspector.models.entries import (
    ENTRY,
    Check,
    Cleanup,
    Entry,
    FixAccepted,
    Notice,
    PermitTransferred,
    Repair,
    Round,
    SiteChanged,
    Void,
    Work,
)
from inspector.models.record import Sealed
from inspector.models.site import SiteProfile
from inspector.rules.site.corrections import Thread
from inspector.rules.site_state import Facts

NAMESPACE = uuid.UUID("6f1c1d0e-5b0a-4a57-9d0f-3c1f6e2b8a44")
PERMITTEE = {"permittee_name", "permittee_email"}


def implied_entries(
    new: Sequence[Entry], rows: Sequence[Sealed], facts: Facts, parts: PartChanges
) -> list[tuple[str, Entry]]:
    """Return each with the id of the new entry that caused it. `facts` include the new ones."""
    causes = {facts.history.first_ids[entry.amends or entry.id]: entry.id for entry in new}
    found = [*_amended_parts(parts, facts), *_found_again(new, rows, facts, parts)]
    for first_id, cause in causes.items():
        thread = facts.history.threads[first_id]
        counted = facts.history.as_counted(thread)
        if isinstance(counted, Round) and not thread.void:
            stored = [v for v in thread.versions if v.id not in {entry.id for entry in new}]
            before = stored[-1] if stored else None
            drafts = [*_work(counted, before, cause, facts)]
            drafts += _findings(counted, before, cause, new, facts)
            once = {d["id"]: d for d in drafts if d["id"] not in facts.history.first_ids}
            found += [(cause, ENTRY.validate_python(draft)) for draft in once.values()]
        elif isinstance(counted, PermitTransferred):
            named = _permittee(thread, counted, rows, facts)
            found += [(cause, _site_changed(named, cause, facts))] if named else []
        elif isinstance(counted, Notice) and counted.send and not thread.void:
            found += [(cause, dated) for dated in _dated_when_sent(thread, cause, facts)]
    return found


def _amended_parts(parts: PartChanges, facts: Facts) -> Iterator[tuple[str, Entry]]:
    for part in facts.by_id.values():
        cause = parts.causes.get(part.id, "")
        if part.id in parts.voided:
            why = "The visit that recorded this was corrected or voided."
            void = Void(id=_id(cause, part.id), kind="void", at=facts.now, ref=part.id, note=why)
            yield cause, void
        elif part.id in parts.corrected:
            yield cause, _correction(part, parts.corrected[part.id], cause)


def _found_again(
    new: Sequence[Entry], rows: Sequence[Sealed], facts: Facts, parts: PartChanges
) -> Iterator[tuple[str, Entry]]:
    """A stored visit's failed check gets its own defect if the one that it named has now ended."""
    first_ids = facts.history.first_ids
    ended = {first_ids[e.ref]: e.id for e in new if isinstance(e, Void | Repair | Cleanup)}
    if not ended:
        return
    sent, sides = {first_ids[e.id] for e in new}, {row.entry_id: row for row in rows}
    for visit in (visit for visit in facts.of(Round) if visit.id not in sent):
        for check in (check for check in failed_checks(visit) if check.found in ended):
            named, cause = facts.history.thread(check.found or "").latest, ended[check.found or ""]
            own = (e for e in facts.entries if e.visit == visit.id and e.id not in parts.voided)
            if (
                named.visit != visit.id
                and named.at < visit.at
                and getattr(named, "side", None) == sides[visit.id].record.side
                and not (named.is_finding and facts.by_id.get(check.found or ""))
                and not _names_an_open_one(check, visit, set(), facts)
                and not any(is_about(check, entry) for entry in own)
            ):
                draft = _finding(check, visit, f"{cause} {visit.id}")
                yield cause, ENTRY.validate_python(draft)


def _correction(entry: Entry, fields: dict[str, Any], cause: str) -> Entry:
    stated = {k: v for k, v in entry.stated().items() if k not in ("based_on", "device_time")}
    return ENTRY.validate_python(
        stated | fields | {"id": _id(cause, entry.id), "corrects": entry.id}
    )


def _dated_when_sent(thread: Thread, cause: str, facts: Facts) -> Iterator[Entry]:
    """The city has an emailed notice from when it is emailed, whatever time was typed."""
    sent = next(v.received for v in thread.versions if isinstance(v, Notice) and v.send)
    notice = facts.by_id[thread.id]
    if sent and sent - notice.at > CLOCK_SKEW:
        yield _correction(notice, {"at": facts.local(sent)}, cause)


def _id(*parts: str | None) -> str:
    return str(uuid.uuid5(NAMESPACE, repr(parts)))


def _permittee(
    thread: Thread, transfer: PermitTransferred, rows: Sequence[Sealed], facts: Facts
) -> dict[str, Any] | None:
    """The latest transfer names the permittee. Its void brings back the one before it."""
    named = transfer.model_dump(include=PERMITTEE)
    if thread.void and named == facts.log.site.model_dump(include=PERMITTEE):
        earlier = takewhile(lambda row: row.entry_id != thread.id, rows)
        standing = [row for row in earlier if not _undone(row, facts)]
        return profile_of(standing).model_dump(include=PERMITTEE)
    return named if facts.of(PermitTransferred)[-1:] == [transfer] else None


def _undone(row: Sealed, facts: Facts) -> bool:
    """Whether it followed from a void, or from an entry that is now void."""
    if row.record.implied_by is None:
        return False
    cause = facts.history.thread(row.record.implied_by)
    return bool(cause.void) or isinstance(cause.latest, Void)


def _site_changed(changes: dict[str, Any], cause: str, facts: Facts) -> SiteChanged:
    profile = SiteProfile.model_validate(facts.log.site.model_dump(exclude_defaults=True) | changes)
    return SiteChanged(id=_id(cause, "site"), kind="site_changed", at=facts.now, site=profile)


def _work(visit: Round, before: Entry | None, cause: str, facts: Facts) -> Iterator[dict[str, Any]]:
    logged = any(work.visit == visit.id and work.area is None for work in facts.of(Work))
    if visit.earth_worked and not (logged or getattr(before, "earth_worked", None)):
        yield {"id": _id(cause, "work"), "kind": "work", "at": visit.at, "visit": visit.id}


def _findings(
    visit: Round, before: Entry | None, cause: str, new: Sequence[Entry], facts: Facts
) -> list[dict[str, Any]]:
    """Return a defect or sediment for each check that newly needs repair and has none."""
    earlier = [c.relinked(facts.history.first_ids) for c in failed_checks(before)] if before else []
    sent = {facts.history.first_ids[entry.id] for entry in new}
    own = [e for e in facts.entries if e.id in sent or e.visit == visit.id]
    return [
        _finding(check, visit, cause)
        for check in failed_checks(visit)
        if not _names_an_open_one(check, visit, sent, facts)
        and not any(is_about(check, entry) for entry in own)
        and (check.ref, check.practice) not in {(c.ref, c.practice) for c in earlier}
    ]


def _finding(check: Check, visit: Round, seed: str) -> dict[str, Any]:
    return {
        "id": _id(seed, check.ref, check.practice),
        "at": visit.at,
        "visit": visit.id,
        "note": "Found in need of repair at an inspection.",
        **_what_opens(check),
    }


def _names_an_open_one(check: Check, visit: Round, sent: set[str], facts: Facts) -> bool:
    """A phone's copy may still show a defect that has since been voided or repaired."""
    found = facts.by_id.get(check.found or "")
    if found is None or found.id in sent or found.visit == visit.id:
        return found is not None
    accepted = facts.following(FixAccepted).get(found.id, [])
    closers: Sequence[Entry] = accepted if found.is_finding else facts.fixes(found)
    return not any(closer.at < visit.at for closer in closers)


def _what_opens(check: Check) -> dict[str, Any]:
    if finds_sediment(check):
        return {"kind": "sediment", "cause": "unknown"}
    place = check.model_dump(include={"ref", "practice", "units"}, exclude_defaults=True)
    return {"kind": "defect", **place}
