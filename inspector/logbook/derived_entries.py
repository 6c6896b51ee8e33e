"""Entries that the server derives from submitted ones, so that forms and the API agree."""

import uuid
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from inspector.core.languages import ENGLISH, speaking
from inspector.duties.load import CLOCK_SKEW, profile_of
from inspector.logbook.display.entry_names import VISIT_CHANGED
from inspector.logbook.permissions import has_entries
from inspector.logbook.visit_parts import (
    PartChanges,
    failed_checks,
    finds_sediment,
    is_about,
    place_of,
)
from inspector.models import entries as kinds
from inspector.models.entries import ENTRY, Entry
from inspector.models.record import SealedRow
from inspector.models.site import SiteProfile
from inspector.rules.books.listed import FAILED_CHECK, POLLUTED_DISCHARGE
from inspector.rules.site.corrections import EntryVersions
from inspector.rules.site_state import SiteState

NAMESPACE = uuid.UUID("6f1c1d0e-5b0a-4a57-9d0f-3c1f6e2b8a44")
PERMITTEE = {"permittee_name", "permittee_email"}


@speaking(ENGLISH)
def derive_entries(
    new: Sequence[Entry], rows: Sequence[SealedRow], state: SiteState, parts: PartChanges
) -> list[tuple[str, Entry]]:
    """Return (id of its cause, entry) for each derived entry. `state` includes the new ones."""
    causes = {state.history.first_ids[entry.amends or entry.id]: entry.id for entry in new}
    found = [*amended_parts(parts, state), *_found_again(new, rows, state, parts)]
    for first_id, cause in causes.items():
        versions = state.history.versions_by_id[first_id]
        counted = state.history.as_counted(versions)
        if isinstance(counted, kinds.Round) and not versions.void:
            stored = [v for v in versions.entries if v.id not in {entry.id for entry in new}]
            before = stored[-1] if stored else None
            drafts = [*_work(counted, before, cause, state)]
            drafts += _findings(counted, before, cause, new, state)
            once = {d["id"]: d for d in drafts if d["id"] not in state.history.first_ids}
            found += [(cause, ENTRY.validate_python(draft)) for draft in once.values()]
        elif isinstance(counted, kinds.PermitTransferred):
            named = _permittee(versions, counted, rows, state)
            found += [(cause, _site_changed(named, cause, state))] if named else []
        elif isinstance(counted, kinds.DewateringInspection) and not versions.void:
            found += [(cause, defect) for defect in _pollution(counted, first_id, state)]
        elif isinstance(counted, kinds.SiteChanged):
            found += [(cause, dated) for dated in _with_past_rules(counted, cause, state)]
        elif isinstance(counted, kinds.Notice) and counted.send and not versions.void:
            found += [(cause, dated) for dated in _dated_when_sent(versions, cause, state)]
    return found


def _pollution(
    seen: kinds.DewateringInspection, first_id: str, state: SiteState
) -> Iterator[Entry]:
    """Yield a defect for a polluted discharge, so that putting it right has a deadline."""
    if seen.polluted and (own := _id(first_id, "polluted")) not in state.history.first_ids:
        yield kinds.Defect(id=own, kind="defect", at=seen.at, note=POLLUTED_DISCHARGE)


def amended_parts(parts: PartChanges, state: SiteState) -> Iterator[tuple[str, Entry]]:
    for part in state.by_id.values() if parts.voided or parts.corrected else ():
        cause = parts.causes.get(part.id, "")
        if part.id in parts.voided:
            void = kinds.Void(
                id=_id(cause, part.id), kind="void", at=state.now, ref=part.id, note=VISIT_CHANGED
            )
            yield cause, void
        elif part.id in parts.corrected:
            yield cause, _correction(part, parts.corrected[part.id], cause)


def _found_again(
    new: Sequence[Entry], rows: Sequence[SealedRow], state: SiteState, parts: PartChanges
) -> Iterator[tuple[str, Entry]]:
    """Yield a defect for each stored failed check whose defect was just voided or repaired."""
    first_ids = state.history.first_ids
    ended = {
        first_ids[e.ref]: e.id
        for e in new
        if isinstance(e, kinds.Void | kinds.Repair | kinds.Cleanup)
    }
    if not ended:
        return
    sent, sides = {first_ids[e.id] for e in new}, {row.entry_id: row for row in rows}
    for visit in (visit for visit in state.of(kinds.Round) if visit.id not in sent):
        for check in (check for check in failed_checks(visit) if check.found in ended):
            named, cause = (
                state.history.versions_of(check.found or "").latest,
                ended[check.found or ""],
            )
            own = (e for e in state.entries if e.visit == visit.id and e.id not in parts.voided)
            if (
                named.visit != visit.id
                and named.at < visit.at
                and getattr(named, "side", None) == sides[visit.id].record.side
                and not (named.is_finding and state.by_id.get(check.found or ""))
                and not _names_an_open_one(check, visit, set(), state)
                and not any(is_about(check, entry, state) for entry in own)
            ):
                draft = _finding(check, visit, f"{cause} {visit.id}", state)
                yield cause, ENTRY.validate_python(draft)


def _correction(entry: Entry, fields: dict[str, Any], cause: str) -> Entry:
    stated = {k: v for k, v in entry.stated().items() if k not in ("based_on", "device_time")}
    return ENTRY.validate_python(
        stated | fields | {"id": _id(cause, entry.id), "corrects": entry.id}
    )


def _dated_when_sent(versions: EntryVersions, cause: str, state: SiteState) -> Iterator[Entry]:
    """Yield a correction that dates an emailed notice when it was sent, if it was dated earlier."""
    sent = next(v.received for v in versions.entries if isinstance(v, kinds.Notice) and v.send)
    notice = state.by_id[versions.id]
    if sent and sent - notice.at > CLOCK_SKEW:
        timed = {"untimed": False} if notice.untimed else {}
        yield _correction(notice, {"at": state.local(sent), **timed}, cause)


def _with_past_rules(change: kinds.SiteChanged, cause: str, state: SiteState) -> Iterator[Entry]:
    """Yield a profile that dates a change of rulebooks or choices, if its sender gave no date."""
    old, new = state.log.site, change.site
    dated = new.earlier_rules and new.earlier_rules != old.earlier_rules
    if change.rules_were_wrong or dated or not has_entries(state):
        return
    same = (set(old.rulebooks), old.choices) == (set(new.rulebooks), new.choices)
    earlier = old.earlier_rules if same else old.rules_until(state.local(state.now))
    if earlier != new.earlier_rules:
        profile = new.model_copy(update={"earlier_rules": earlier})
        yield kinds.SiteChanged(
            id=_id(cause, "site"), kind="site_changed", at=state.now, site=profile
        )


def _id(*parts: str | None) -> str:
    return str(uuid.uuid5(NAMESPACE, repr(parts)))


def _permittee(
    versions: EntryVersions,
    transfer: kinds.PermitTransferred,
    rows: Sequence[SealedRow],
    state: SiteState,
) -> dict[str, Any] | None:
    """Return the site's new permittee: the latest transfer's, or after a void the earlier one."""
    named = transfer.model_dump(include=PERMITTEE)
    if versions.void and named == state.log.site.model_dump(include=PERMITTEE):
        earlier = takewhile(lambda row: row.entry_id != versions.id, rows)
        standing = [row for row in earlier if not _undone(row, state)]
        return profile_of(standing).model_dump(include={*PERMITTEE, "permittee_phone"})
    named |= state.log.site.stale_phones(named)
    return named if state.of(kinds.PermitTransferred)[-1:] == [transfer] else None


def _undone(row: SealedRow, state: SiteState) -> bool:
    """Return whether a record was derived from a void, or from an entry that is now void."""
    if row.record.implied_by is None:
        return False
    cause = state.history.versions_of(row.record.implied_by)
    return bool(cause.void) or isinstance(cause.latest, kinds.Void)


def _site_changed(changes: dict[str, Any], cause: str, state: SiteState) -> kinds.SiteChanged:
    profile = SiteProfile.model_validate(state.log.site.model_dump(exclude_defaults=True) | changes)
    return kinds.SiteChanged(id=_id(cause, "site"), kind="site_changed", at=state.now, site=profile)


def _work(
    visit: kinds.Round, before: Entry | None, cause: str, state: SiteState
) -> Iterator[dict[str, Any]]:
    logged = any(work.visit == visit.id and work.area is None for work in state.of(kinds.Work))
    if visit.earth_worked and not (logged or getattr(before, "earth_worked", None)):
        yield {"id": _id(cause, "work"), "kind": "work", **visit.timing(), "visit": visit.id}


def _findings(
    visit: kinds.Round, before: Entry | None, cause: str, new: Sequence[Entry], state: SiteState
) -> list[dict[str, Any]]:
    """Return a defect or sediment for each check that newly needs repair and has none."""
    if not failed_checks(visit):
        return []
    earlier = [c.relinked(state.history.first_ids) for c in failed_checks(before)] if before else []
    sent = {state.history.first_ids[entry.id] for entry in new}
    own = [e for e in state.entries if e.id in sent or e.visit == visit.id]
    return [
        _finding(check, visit, cause, state)
        for check in failed_checks(visit)
        if not _names_an_open_one(check, visit, sent, state)
        and not any(is_about(check, entry, state) for entry in own)
        and place_of(check, state) not in {place_of(c, state) for c in earlier}
    ]


def _finding(check: kinds.Check, visit: kinds.Round, seed: str, state: SiteState) -> dict[str, Any]:
    lot = [state.lots.key(check.lot)] if check.lot else []
    return {
        "id": _id(seed, check.ref, check.practice, *lot),
        **visit.timing(),
        "visit": visit.id,
        "note": FAILED_CHECK,
        **_what_opens(check, state),
    }


def _names_an_open_one(
    check: kinds.Check, visit: kinds.Round, sent: set[str], state: SiteState
) -> bool:
    """Return whether a check's `found` was still open. A phone's copy may be out of date."""
    found = state.by_id.get(check.found or "")
    if found is None or found.id in sent or found.visit == visit.id:
        return found is not None
    accepted = state.following(kinds.FixAccepted).get(found.id, [])
    closers: Sequence[Entry] = accepted if found.is_finding else state.fixes(found)
    return not any(closer.at < visit.at for closer in closers)


def _what_opens(check: kinds.Check, state: SiteState) -> dict[str, Any]:
    if finds_sediment(check, state):
        return {"kind": "sediment", "cause": "unknown"}
    place = check.model_dump(include={"ref", "practice", "lot", "units"}, exclude_defaults=True)
    return {"kind": "defect", **place}
