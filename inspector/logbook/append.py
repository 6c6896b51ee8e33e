"""Validates entries, seals them and any new storm into the hash chain, and refreshes duties."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from inspector.core.errors import Conflict, FieldError, Invalid
from inspector.core.languages import ENGLISH, speaking, tr
from inspector.duties.cache import all_duties
from inspector.duties.load import (
    entries_of,
    load_log,
    load_rows,
    not_before_last_receipt,
    state_from_entries,
)
from inspector.duties.refresh import load_for_refresh, refresh, refresh_from
from inspector.logbook import permissions, validation
from inspector.logbook.chain import seal
from inspector.logbook.derived_entries import derive_entries
from inspector.logbook.paper_headings import duty_keys, heading_for, reserve_numbers
from inspector.logbook.paper_log_validation import missing_faults
from inspector.logbook.sealed_rain import unsealed_rain
from inspector.logbook.visit_parts import PartChanges, VisitParts
from inspector.models.actor import Actor
from inspector.models.entries import BinderChecked, Entry, PermitIssued, SiteChanged
from inspector.models.record import SealedRow
from inspector.models.tables import Site
from inspector.rules.checkpoint import keeps_checkpoint
from inspector.rules.duty import Duty
from inspector.rules.site.corrections import check_links
from inspector.rules.site_state import SiteState


@dataclass(frozen=True)
class Appended:
    """The result of an append. `rows` is the receipt, which a retry gets again."""

    rows: list[SealedRow]
    added: bool
    before: SiteState
    after: SiteState


@dataclass(frozen=True)
class Planned:
    """What appending some entries would add. `after` has the new ones, but not the derived."""

    new: list[Entry]
    derived: list[tuple[str, Entry]]  # Each with the id of the new entry that calls for it.
    parts: PartChanges
    before: SiteState
    after: SiteState
    duties: Sequence[Duty] = ()  # The site's duties, loaded only if a new entry cites one.


def plan(
    db: Session,
    site: Site,
    actor: Actor,
    entries: Sequence[Entry],
    rows: Sequence[SealedRow],
    now: datetime,
) -> Planned:
    """Check entries against the stored `rows`, and work out what they imply. Write nothing."""
    validation.validate_request(entries)
    new, stored = _not_yet_stored(entries, rows), entries_of(rows)
    before = state_from_entries(db, site, stored, now)
    if not new:
        return Planned([], [], PartChanges(), before, before)
    permissions.check_kinds(actor, new)
    arrived = [entry.stamped(received=now, side=actor.side, author=actor.name) for entry in new]
    check_links(arrived, {entry.id: entry for entry in stored + arrived})
    after = before.with_entries(arrived)
    permissions.check_changes(actor, new, rows, after)
    duties = all_duties(db, site.id, now) if any(map(duty_keys, new)) else []
    validation.validate_against_log(new, before, after, duties)
    if any(isinstance(entry, BinderChecked) and entry.missing for entry in new):
        with_rain = SiteState(load_log(db, site, now, after.log.entries), now, stored=True)
        if faults := list(missing_faults(new, with_rain)):
            raise Invalid(faults)
    parts = VisitParts(new, rows, after, actor).changes()
    return Planned(new, derive_entries(new, rows, after, parts), parts, before, after, duties)


def append(
    db: Session,
    site: Site,
    actor: Actor,
    entries: Sequence[Entry],
    now: datetime,
    sender_time: datetime | None = None,
    *,
    imported: bool = False,
) -> Appended:
    """Add one request's entries to a locked site, all or none, and refresh its duties."""
    rows = list(load_rows(db, site.id))
    now = not_before_last_receipt(now, rows)
    planned = plan(db, site, actor, entries, rows, now)
    if not planned.new:
        return Appended(_receipt(entries, rows), False, planned.before, planned.before)
    after = _store(db, site, actor, planned, rows, now, sender_time, imported)
    return Appended(_receipt(entries, rows), True, planned.before, after)


@speaking(ENGLISH)
def _store(
    db: Session,
    site: Site,
    actor: Actor,
    planned: Planned,
    rows: list[SealedRow],
    now: datetime,
    sender_time: datetime | None,
    imported: bool,
) -> SiteState:
    """Seal what was planned, adding it to `rows`. The log is English, whoever writes to it."""
    before, stored = planned.before, planned.before.log.entries
    derived = [entry.stamped(received=now, side=actor.side) for _, entry in planned.derived]
    to_add = [*planned.after.log.entries[len(stored) :], *derived]
    # Rain is loaded from where it is both settled and sealed, which is never after the checkpoint.
    checkpoint = site.sealed_until if site.checkpoint else None
    if checkpoint and not keeps_checkpoint(to_add, checkpoint, before):
        checkpoint = None
    ahead, checkpoint = load_for_refresh(db, site, planned.after.with_entries(derived), checkpoint)
    rain = unsealed_rain(ahead, rows, checkpoint)

    reserve_numbers(db, [entry for entry in planned.new if isinstance(entry, PermitIssued)])
    for entry in planned.new:
        heading = None if imported else heading_for(db, entry, actor, before, planned.duties)
        stamp = {"sender_time": sender_time, "imported_by": actor.name if imported else None}
        rows.append(seal(db, site, entry, actor, now, rain, heading=heading, **stamp))
        rain = []
    rows += [seal(db, site, e, actor, now, implied_by=cause) for cause, e in planned.derived]
    sealed = stored + entries_of(rows[len(stored) + 1 :])
    with db.no_autoflush:  # So that the site's row is written once.
        if any(isinstance(entry, SiteChanged) for entry in to_add):  # Other rain may now count.
            state = refresh(db, site, now, after_entry=True, entries=sealed)
        else:
            state = SiteState(ahead.log.model_copy(update={"entries": sealed}), now, earlier=before)
            state = refresh_from(db, site, state, checkpoint, after_entry=True)
        reloaded = state.log.rain is not ahead.log.rain  # Then some of it may not be sealed yet.
        site.sealed_until = None if reloaded else site.checkpoint
    return state


def _not_yet_stored(entries: Sequence[Entry], rows: Sequence[SealedRow]) -> list[Entry]:
    known = {row.entry_id: row for row in rows}
    changed = [
        e for e in entries if e.id in known and not e.says_the_same(known[e.id].record.entry)
    ]
    if changed:
        message = tr(
            "It is already in the log with other content. Send the change as a correction."
        )
        raise Conflict([FieldError("id", message, entry.id) for entry in changed])
    return [entry for entry in entries if entry.id not in known]


def _receipt(entries: Sequence[Entry], rows: Sequence[SealedRow]) -> list[SealedRow]:
    known = {row.entry_id: row for row in rows}
    sent = {entry.id: known[entry.id] for entry in entries}
    later = rows[min(row.seq for row in sent.values()) :]
    derived = [r for r in later if r.entry_id not in sent and r.record.implied_by in sent]
    return [*sent.values(), *derived]
