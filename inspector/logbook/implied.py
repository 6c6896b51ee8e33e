"""Entries that others call for, added here so that every client gets them."""

import uuid
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from inspector.duties.load import profile_of
from inspector.models.entries import (
    ENTRY,
    Check,
    Defect,
    Entry,
    PermitTransferred,
    Round,
    Sediment,
    SiteChanged,
    Void,
    Work,
)
from inspector.models.record import Sealed
from inspector.models.site import SiteProfile
from inspector.rules.facts import Facts
from inspector.rules.history import Thread
from inspector.rules.practices import catalogue

NAMESPACE = uuid.UUID("6f1c1d0e-5b0a-4a57-9d0f-3c1f6e2b8a44")
PERMITTEE = {"permittee_name", "permittee_email"}


def implied_entries(
    new: Sequence[Entry], rows: Sequence[Sealed], facts: Facts
) -> list[tuple[str, Entry]]:
    """Each with the id of the new entry that caused it."""
    causes = {facts.history.first_ids[entry.amends or entry.id]: entry.id for entry in new}
    found = []
    for first_id, cause in causes.items():
        thread = facts.history.threads[first_id]
        counted = facts.history.as_counted(thread)
        if isinstance(counted, Round):
            drafts = [*_work(thread, counted, cause, facts)]
            drafts += [] if thread.void else _findings(thread, counted, new)
            once = {d["id"]: d for d in drafts if d["id"] not in facts.history.first_ids}
            found += [(cause, ENTRY.validate_python(draft)) for draft in once.values()]
        elif isinstance(counted, PermitTransferred):
            named = _permittee(thread, counted, rows, facts)
            found += [(cause, _site_changed(named, cause, facts))] if named else []
    return found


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


def _work(thread: Thread, inspection: Round, cause: str, facts: Facts) -> Iterator[dict[str, Any]]:
    """Keeps one `work` entry in step with the answer, through corrections and a void."""
    work = next((w for w in facts.of(Work) if w.visit == thread.id and w.area is None), None)
    worked = inspection.earth_worked and thread.void is None
    draft = {"id": _id(cause, "work"), "kind": "work", "at": inspection.at, "visit": thread.id}
    ours = {_id(version.id, "work") for version in thread.versions}
    if work is None:
        yield from [draft] if worked else []
    elif work.id in ours and not worked:
        why = "The inspection that reported this work was corrected or voided."
        yield {"id": draft["id"], "kind": "void", "at": facts.now, "ref": work.id, "note": why}
    elif work.id in ours and work.at != inspection.at:
        yield draft | {"corrects": work.id}


def _findings(thread: Thread, inspection: Round, new: Sequence[Entry]) -> list[dict[str, Any]]:
    """For each check that newly needs repair, unless the same visit describes it."""
    described = {(entry.ref, entry.practice) for entry in new if isinstance(entry, Defect)}
    if any(isinstance(entry, Sediment) for entry in new):
        described |= {(None, k) for k, p in catalogue().site_wide.items() if p.opens == "sediment"}
    sent = {entry.id for entry in new}
    for earlier in thread.versions:
        if isinstance(earlier, Round) and earlier.id not in sent:
            described |= {(c.ref, c.practice) for c in earlier.checks if c.result == "needs_repair"}
    return [
        {
            "id": _id(inspection.id, check.ref, check.practice),
            "at": inspection.at,
            "visit": inspection.id,
            "note": "Found in need of repair at an inspection.",
            **_what_opens(check),
        }
        for check in inspection.checks
        if check.result == "needs_repair"
        and check.found is None
        and (check.ref, check.practice) not in described
    ]


def _what_opens(check: Check) -> dict[str, Any]:
    practice = catalogue().site_wide.get(check.practice or "")
    if practice and practice.opens == "sediment":
        return {"kind": "sediment", "cause": "unknown"}
    place = check.model_dump(include={"ref", "practice", "units"}, exclude_defaults=True)
    return {"kind": "defect", **place}
