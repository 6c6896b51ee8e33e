"""The write path. Forms, phones and the API all come through `append`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from inspector.duties.load import entries_of, ground_facts, load_rows
from inspector.duties.refresh import refresh
from inspector.errors import Conflict, Fault
from inspector.logbook import checks, powers
from inspector.logbook.chain import seal
from inspector.logbook.implied import implied_entries
from inspector.models.actor import Actor
from inspector.models.entries import Entry
from inspector.models.tables import EntryRow, Site
from inspector.rules.facts import Facts


@dataclass(frozen=True)
class Appended:
    """`rows` is the receipt: the same for a retry, which adds nothing."""

    rows: list[EntryRow]
    added: bool
    before: Facts
    after: Facts


def append(
    db: Session,
    site: Site,
    actor: Actor,
    entries: Sequence[Entry],
    now: datetime,
    sender_time: datetime | None = None,
) -> Appended:
    """Adds one visit's entries to a locked site, all or none, and refreshes its duties."""
    rows = list(load_rows(db, site.id))
    # Another writer may have taken the lock first with a later reading of the clock.
    now = max(now, rows[-1].received)
    checks.well_formed(entries)
    new = _not_yet_stored(entries, rows)
    stored = entries_of(rows)
    before = ground_facts(site, stored, now)
    if not new:
        return Appended(_receipt(entries, rows), False, before, before)

    powers.check_kinds(actor, new)
    arrived = [entry.model_copy(update={"received": now}) for entry in new]
    after = ground_facts(site, stored + arrived, now)
    powers.check_changes(actor, new, rows, after)
    checks.sensible(new, before, after)
    follow_ons = implied_entries(new, after)
    rows += [seal(db, site, entry, actor, now, sender_time=sender_time) for entry in new]
    rows += [seal(db, site, e, actor, now, implied_by=cause) for cause, e in follow_ons]
    return Appended(_receipt(entries, rows), True, before, refresh(db, site, now, after_entry=True))


def _not_yet_stored(entries: Sequence[Entry], rows: Sequence[EntryRow]) -> list[Entry]:
    known = {row.entry_id: row for row in rows}
    changed = [
        e for e in entries if e.id in known and not e.says_the_same(known[e.id].record.entry)
    ]
    if changed:
        message = "It is already in the log with other content. Send the change as a correction."
        raise Conflict([Fault("id", message, entry.id) for entry in changed])
    return [entry for entry in entries if entry.id not in known]


def _receipt(entries: Sequence[Entry], rows: Sequence[EntryRow]) -> list[EntryRow]:
    known = {row.entry_id: row for row in rows}
    sent = {entry.id: known[entry.id] for entry in entries}
    later = rows[min(row.seq for row in sent.values()) :]
    implied = [r for r in later if r.entry_id not in sent and r.record.implied_by in sent]
    return [*sent.values(), *implied]
