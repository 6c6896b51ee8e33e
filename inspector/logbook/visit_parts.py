"""What correcting or voiding a visit does to the entries that it added.

A visit is an inspection, a city visit or a street sweeping. Its parts are the defects, sediment,
repairs, gauge reading, work and controls that were recorded in it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any

from inspector.logbook.paper_headings import duty_keys
from inspector.models import entries as kinds
from inspector.models.actor import Actor
from inspector.models.entries import Entry
from inspector.models.record import SealedRow
from inspector.rules.site.corrections import EntryVersions
from inspector.rules.site_state import SiteState

FIXES = (kinds.Repair, kinds.Cleanup, kinds.FixAccepted)
WITH_CAUSES = (kinds.FollowUp, kinds.Notice, kinds.PlanAmendment)


def failed_checks(visit: Entry) -> list[kinds.Check]:
    checks = visit.checks if isinstance(visit, kinds.Round) else ()
    return [check for check in checks if check.result == "needs_repair"]


def finds_sediment(check: kinds.Check, state: SiteState) -> bool:
    practice = state.rules.check(check.practice or "")
    return practice is not None and practice.opens == "sediment"


def place_of(part: kinds.Check | kinds.Defect, state: SiteState) -> tuple[str | None, ...]:
    """Return what a check or defect is of. A control is the same one whichever lot it is on."""
    if part.ref:
        return part.ref, part.practice, None
    return None, None if part.lot else part.practice, state.lots.key(part.lot)


def is_about(check: kinds.Check, entry: Entry, state: SiteState) -> bool:
    """Return whether a defect or sediment is at the place that a check is of."""
    if isinstance(entry, kinds.Defect):
        return place_of(check, state) == place_of(entry, state)
    if not isinstance(entry, kinds.Sediment):
        return False
    on_its_lot = bool(check.lot) and state.lots.key(check.lot) == state.lots.key(entry.lot)
    return on_its_lot or finds_sediment(check, state)


@dataclass
class PartChanges:
    """The parts to void, correct and keep, by id. `causes` gives the new entry behind each."""

    voided: set[str] = field(default_factory=set)
    corrected: dict[str, dict[str, Any]] = field(default_factory=dict)
    kept: dict[str, str] = field(default_factory=dict)  # The id of the entry that holds each.
    causes: dict[str, str] = field(default_factory=dict)


class VisitParts:
    """Works out `PartChanges`. `state` includes the `new` entries; `rows` are the stored ones."""

    def __init__(
        self, new: Sequence[Entry], rows: Sequence[SealedRow], state: SiteState, actor: Actor
    ) -> None:
        self.state, self.history, self.actor = state, state.history, actor
        self.rows = {row.entry_id: row for row in rows}
        first_ids = self.history.first_ids
        self.amended = {first_ids[entry.amends]: entry.id for entry in new if entry.amends}

    def of(self, visit: EntryVersions) -> list[Entry]:
        """Return a visit's standing parts, of those that the actor may change."""
        return [
            entry
            for entry in self.state.by_id.values()
            if (entry.visit == visit.id if entry.visit else self._came_with(entry, visit))
            and entry.id != visit.id
            and self._may_amend(entry)
        ]

    def changes(self) -> PartChanges:
        changes = PartChanges()
        if not self.amended:
            return changes
        visits = [
            (versions, self._unsettled(versions))
            for versions in self.history.versions_by_id.values()
            if isinstance(versions.latest, kinds.Round | kinds.StreetSwept)
            and (versions.void or versions.entries[1:])
        ]
        self._void({p.id: p for v, parts in visits for p in self._unwanted(v, parts)}, changes)
        for visit, parts in visits:
            if visit.id in self.amended and not visit.void:
                self._correct(visit, [p for p in parts if p.id not in changes.voided], changes)
        return changes

    def _came_with(self, entry: Entry, visit: EntryVersions) -> bool:
        """Return whether an entry with no `visit` was sent with this one, and belongs to it."""
        if not isinstance(entry, kinds.Defect | kinds.Sediment | kinds.Cleanup | kinds.Repair):
            return False
        first = self.history.versions_by_id[entry.id].entries[0]
        stamp = (first.at, first.received, first.author)
        for version in (v for v in visit.entries if (v.at, v.received, v.author) == stamp):
            if isinstance(version, kinds.StreetSwept):
                return isinstance(entry, kinds.Cleanup)
            if any(self._backs(check, entry) for check in failed_checks(version)):
                return True
        return False

    def _may_amend(self, entry: Entry) -> bool:
        row = self.rows.get(entry.id)
        return row is None or self.actor.may_amend(entry.kind, row.record.side)

    def _unsettled(self, visit: EntryVersions) -> list[Entry]:
        """Leave out the parts that the sender has just added or changed."""
        parts = (part for part in self.of(visit) if part.id not in self.amended)
        return [part for part in parts if part.id in self.rows or visit.id not in self.rows]

    def _backs(self, check: kinds.Check, entry: Entry) -> bool:
        first_ids = self.history.first_ids
        check = check.relinked(first_ids)
        return check.found == entry.id or is_about(check, entry, self.state)

    def _unwanted(self, visit: EntryVersions, parts: Sequence[Entry]) -> list[Entry]:
        """Return the parts that the visit, as it now reads, would not have added."""
        if visit.void:
            return list(parts)
        *earlier, latest = visit.entries

        def calls_for(version: Entry, part: Entry) -> bool:
            if isinstance(part, kinds.Work):
                return part.area is None and bool(getattr(version, "earth_worked", None))
            if isinstance(part, kinds.CheckRetired):
                answers = ((one.practice, one.result) for one in getattr(version, "checks", ()))
                return (part.practice, "not_applicable") in answers
            return any(self._backs(check, part) for check in failed_checks(version))

        gone = {
            part.id
            for part in parts
            if any(calls_for(version, part) for version in earlier) and not calls_for(latest, part)
        }
        return [p for p in parts if p.id in gone or (isinstance(p, FIXES) and p.ref in gone)]

    def _void(self, unwanted: Mapping[str, Entry], changes: PartChanges) -> None:
        causes = self._within_reach(unwanted)
        changes.voided = set(causes)
        while held := {i: e for i in changes.voided if (e := self._held_by(unwanted[i], changes))}:
            changes.voided -= held.keys()
            changes.kept |= {part: holder.id for part, holder in held.items()}
        changes.causes |= causes

    def _within_reach(self, unwanted: Mapping[str, Entry]) -> dict[str, str]:
        """Return the unwanted parts that the new entries touch, each with its cause.

        A part that was kept for another entry's sake is reached when that entry lets go of it.
        """
        reached: dict[str, str] = {}
        waiting = list(self.amended.items())
        for entry_id, cause in waiting:
            versions = self.history.versions_by_id[entry_id]
            named = {ref for version in versions.entries for ref in self._named_by(version)}
            own = {p.id for p in self.of(versions)} if entry_id in self.amended else set()
            for part in unwanted.values():
                fixes_it = isinstance(part, FIXES) and part.ref == entry_id
                if part.id not in reached and (part.id in named | own or fixes_it):
                    reached[part.id] = cause
                    waiting.append((part.id, cause))
        return reached

    def _named_by(self, entry: Entry) -> Iterator[str]:
        """Yield the ids that an entry builds on, also through a duty that it cites."""
        if not isinstance(entry, kinds.Pin):
            links = (ref for name, ref, _ in entry.links() if name != "visit")
            yield from (self.history.first_ids[ref] for ref in links)
            yield from (key.partition(":")[2] for key in duty_keys(entry))

    def _held_by(self, part: Entry, changes: PartChanges) -> Entry | None:
        """Return a standing entry that has acted on a part, or that needs it."""
        for other in (e for e in self.state.by_id.values() if e.id not in changes.voided):
            if part.id in self._named_by(other):
                return other
            if isinstance(part, FIXES) and _needs_fix(other, part, changes):
                return other
        return None

    def _correct(self, visit: EntryVersions, parts: Sequence[Entry], changes: PartChanges) -> None:
        moves = {part.id: at for part in parts if (at := self._new_time(part, visit)) != part.at}
        while blocked := dict(self._blocked(moves)):
            changes.kept |= blocked
            moves = {part: at for part, at in moves.items() if part not in blocked}
        was, latest = visit.entries[-2], self.state.by_id[visit.id]
        for part in parts:
            fields = self._new_place(part, visit)
            follows = moves.get(part.id, part.at) == latest.at
            if follows and bool(part.untimed) == bool(was.untimed) != bool(latest.untimed):
                fields["untimed"] = bool(latest.untimed)
            if part.id in moves:
                fields["at"] = moves[part.id]
                if isinstance(part, kinds.Spanning) and part.start >= moves[part.id]:
                    fields["start"] = moves[part.id] - (part.at - part.start)
            if fields:
                changes.corrected[part.id] = fields
            changes.causes.setdefault(part.id, self.amended[visit.id])

    def _new_time(self, part: Entry, visit: EntryVersions) -> datetime:
        versions = self.history.versions_by_id[part.id].entries
        retimed = any(old.at != new.at and self._by_hand(new) for old, new in pairwise(versions))
        if retimed and part.at != visit.entries[-2].at:
            return part.at
        now_at = self.state.by_id[visit.id].at
        times = [min(v.at, v.received or v.at) for v in visit.entries[:-1]]
        return now_at if part.at in times else part.at + (now_at - times[-1])

    def _by_hand(self, version: Entry) -> bool:
        return version.id not in self.rows or self.rows[version.id].record.implied_by is None

    def _blocked(self, moves: Mapping[str, datetime]) -> Iterator[tuple[str, str]]:
        """Yield each part that cannot move, with the entry that it would get out of order with."""
        by_id = self.state.by_id
        for entry in by_id.values() if moves else ():
            at, fix_by = moves.get(entry.id, entry.at), getattr(entry, "fix_by", None)
            if entry.id in moves and fix_by and fix_by < self.state.day(at):
                yield entry.id, entry.id
            for cause in filter(None, map(by_id.get, causes_of(entry))):
                if at < moves.get(cause.id, cause.at):
                    pairs = ((entry.id, cause.id), (cause.id, entry.id))
                    yield from (pair for pair in pairs if pair[0] in moves)

    def _new_place(self, part: Entry, visit: EntryVersions) -> dict[str, Any]:
        """Return a defect's new fields, if its check now names another control or other units."""
        if not isinstance(part, kinds.Defect):
            return {}
        was, check = (
            next((c for c in failed_checks(version) if self._backs(c, part)), None)
            for version in (visit.entries[-2], self.state.by_id[visit.id])
        )
        if was is None or check is None or finds_sediment(check, self.state):
            return {}
        place = {"ref", "practice", "lot", "units"}
        old = was.relinked(self.history.first_ids).model_dump(include=place)
        new = check.model_dump(include=place)
        return {} if new in (old, part.model_dump(include=place)) else new


def causes_of(entry: Entry) -> Sequence[str]:
    """Return the ids of the entries that this one must not be dated before."""
    if isinstance(entry, kinds.Pin) or not isinstance(entry, WITH_CAUSES):
        return ()
    return [entry.ref] if isinstance(entry, kinds.FollowUp) else entry.refs


def _needs_fix(other: Entry, fix: kinds.FollowUp, changes: PartChanges) -> bool:
    """Return whether `other` needs a repair to stay: it is its kept defect, or a review of it."""
    judged = isinstance(other, kinds.FixAccepted | kinds.FixRejected) and other.ref == fix.ref
    return (other.id == fix.ref and other.id in changes.kept) or (judged and other.at >= fix.at)
