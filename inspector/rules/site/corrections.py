"""Applies corrections and voids to a log's entries."""

from bisect import insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any

from inspector.core.errors import FieldError, Invalid
from inspector.models.entries import Entry, SiteChanged, Spanning, Void


@dataclass
class EntryVersions:
    """One entry with its corrections, oldest first, and its void, if any."""

    entries: list[Entry]
    void: Void | None = None

    @property
    def id(self) -> str:
        return self.entries[0].id

    @property
    def latest(self) -> Entry:
        return self.entries[-1]


@dataclass
class History:
    versions_by_id: dict[str, EntryVersions] = field(default_factory=dict)
    first_ids: dict[str, str] = field(default_factory=dict)

    def versions_of(self, entry_id: str) -> EntryVersions:
        return self.versions_by_id[self.first_ids[entry_id]]

    @cached_property
    def live(self) -> list[Entry]:
        """Each unvoided entry's latest version, under its first id, in time order."""
        unvoided = (one for one in self.versions_by_id.values() if one.void is None)
        return sorted(map(self.as_counted, unvoided), key=attrgetter("at"))

    def continued(self, entries: Sequence[Entry]) -> "History":
        """Return the history of checked entries that start with this one's."""
        more = entries[len(self.first_ids) :]
        if any(entry.amends for entry in more):
            return build_history_unchecked(entries)
        added = {entry.id: EntryVersions([entry]) for entry in more}
        grown = History(self.versions_by_id | added, self.first_ids | {one: one for one in added})
        grown.live = list(self.live)
        for versions in added.values():
            insort(grown.live, grown.as_counted(versions), key=attrgetter("at"))
        return grown

    def as_counted(self, versions: EntryVersions) -> Entry:
        entry = versions.latest
        changes = _not_after_receipt(entry)
        if entry.corrects is not None:
            changes["id"] = versions.id
        corrected = len(self.first_ids) > len(self.versions_by_id)
        if corrected and any(self.first_ids.get(r, r) != r for _, r, _ in entry.links()):
            changes |= entry.relinked(self.first_ids)
        return entry.model_copy(update=changes) if changes else entry


def _not_after_receipt(entry: Entry) -> dict[str, Any]:
    """Return the changes that move an entry dated after its receipt back to its receipt."""
    if entry.received is None or entry.at <= entry.received:
        return {}
    if isinstance(entry, Spanning) and entry.start >= entry.received:
        return {"at": entry.received, "start": entry.received - (entry.at - entry.start)}
    return {"at": entry.received}


def build_history(entries: Sequence[Entry]) -> History:
    """Build the history. Raise Invalid if an id repeats or a reference is not allowed."""
    by_id: dict[str, Entry] = {}
    for entry in entries:
        if by_id.setdefault(entry.id, entry) is not entry:
            raise Invalid.field("id", "Two entries have this id.", entry.id)
    check_links(entries, by_id)
    return build_history_unchecked(entries)


def check_links(entries: Sequence[Entry], by_id: dict[str, Entry]) -> None:
    """Raise Invalid if one of these entries has a reference that its whole log does not allow."""
    if faults := [fault for entry in entries for fault in _bad_links(entry, by_id)]:
        raise Invalid(faults)


def build_history_unchecked(entries: Sequence[Entry]) -> History:
    """Build the history of entries already checked. Each corrected entry must be among them."""
    by_id = {entry.id: entry for entry in entries}
    history = History(
        versions_by_id={e.id: EntryVersions([e]) for e in entries if e.corrects is None}
    )
    history.first_ids = {entry_id: entry_id for entry_id in history.versions_by_id}
    for entry in entries:
        if entry.corrects is not None:
            _find_first_id(entry, by_id, history.first_ids)
            history.versions_of(entry.id).entries.append(entry)
    for entry in entries:
        if isinstance(entry, Void) and entry.ref in by_id:
            struck = history.versions_of(entry.ref)
            struck.void = struck.void or entry
    return history


def _find_first_id(entry: Entry, by_id: dict[str, Entry], first_ids: dict[str, str]) -> None:
    walked: set[str] = set()
    while entry.id not in first_ids and entry.corrects is not None:
        if entry.id in walked:
            raise Invalid.field("corrects", "These corrections go round in a circle.", entry.id)
        walked.add(entry.id)
        entry = by_id[entry.corrects]
    first_ids.update(dict.fromkeys(walked, first_ids[entry.id]))


def _bad_links(entry: Entry, by_id: dict[str, Entry]) -> Iterator[FieldError]:
    links = list(entry.links())
    changed: list[tuple[str, str]] = []
    if entry.corrects is not None:
        links.append(("corrects", entry.corrects, (entry.kind,)))
        changed.append(("corrects", entry.corrects))
    if isinstance(entry, Void):
        links.append(("ref", entry.ref, ()))
        changed.append(("ref", entry.ref))
    for name, ref, kinds in links:
        target = by_id.get(ref)
        if target is None:
            yield FieldError(name, f"This log has no entry {ref!r}.", entry.id)
        elif kinds and target.kind not in kinds:
            message = f"Entry {ref!r} is of kind {target.kind}, not {' or '.join(kinds)}."
            yield FieldError(name, message, entry.id)
        elif (name, ref) in changed and isinstance(target, Void | SiteChanged):
            yield FieldError(
                name, f"A {target.kind} entry cannot be corrected or voided.", entry.id
            )
