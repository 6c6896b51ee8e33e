"""Imports a city's existing list of sites and permits."""

import re
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlmodel import Session, select

from inspector.core.errors import Invalid
from inspector.duties.load import load_state, lock_site
from inspector.imports import cells
from inspector.imports.cells import ImportPreview
from inspector.imports.site_columns import COLUMNS
from inspector.logbook.log_files import excuse_from_mail
from inspector.logbook.search import STANDARD, searchable
from inspector.logbook.sites import open_site
from inspector.logbook.submit import submit_entries
from inspector.models.actor import Actor
from inspector.models.entries import ENTRY, Entry, PermitExtended, PermitIssued
from inspector.models.parsing import validate
from inspector.models.site import SQ_FT_PER_ACRE, SiteProfile
from inspector.models.tables import EntryRow, Installation, Site, StaffNote
from inspector.rules.books.loader import CITY_BOOK, STATE_BOOK
from inspector.rules.site.orders import number_of
from inspector.tabular.records import TableRecord, TableRecords

Identity = tuple[tuple[str, ...], tuple[str, ...]]
ENDED = re.compile("closed|complete|final|terminated|done", re.IGNORECASE)
DATES = ("issued", "stormwater_issued", "started", "closed")


@dataclass
class Listed:
    """One site, from one or more rows. `site_id` is set if it already exists."""

    profile: SiteProfile
    site_id: str | None = None
    lines: list[int] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    known: set[object] = field(default_factory=set)
    note: str | None = None


def _words(text: str | None) -> tuple[str, ...]:
    """Tokenize so that "9 Oak Ln." equals "9 Oak Lane", but "Lot 1-2" is not "Lot 12"."""
    found = re.findall(r"\d+|[^\W\d]+", searchable(text or "").replace("'", ""))
    return tuple(STANDARD.get(word, word) for word in found)


def identity(profile: SiteProfile) -> Identity:
    return _words(profile.name), _words(profile.address)


def _duplicate_key(entry: Entry, zone: ZoneInfo) -> object:
    """Return a key that is equal for duplicate entries."""
    if isinstance(entry, PermitIssued):
        day = entry.at.astimezone(zone).date()
        return entry.permit, searchable(entry.number) if entry.number else day
    if isinstance(entry, PermitExtended):
        return entry.kind, entry.permit, entry.until
    return "work_started" if entry.kind == "work" else entry.kind


class SiteListImport:
    def __init__(
        self, db: Session, actor: Actor, data: bytes, answers: Mapping[str, str], now: datetime
    ) -> None:
        self.db, self.actor, self.now = db, actor, now
        self.zone = Installation.of(db).city.zone
        self.records = TableRecords(data, COLUMNS, ["name", "address"], answers, self.zone)
        self.here = {identity(site.profile): site for site in db.exec(select(Site))}
        self.listed: dict[Identity, Listed] = {}
        keys = {site.id: key for key, site in self.here.items()}
        self.numbered = {
            searchable(number): keys[row.site_id]
            for row in db.exec(select(EntryRow).where(EntryRow.kind == "permit_issued"))
            if row.site_id in keys and (number := number_of(row.record.entry))
        }

    def preview(self) -> ImportPreview[Listed]:
        found: ImportPreview[Listed] = ImportPreview(self.records)
        above: dict[str, Any] = {}
        for record in self.records:
            above = self._inherit_site(record, above)
            profile, entries = self._profile(record), list(self._entries(record))
            status = record.values.get("status")
            note = cells.notes_of(record, status and f"Status: {status}")
            if record.faults or profile is None:
                found.faults += record.faults
            elif not self._add_row(self._site_for(profile, record), record, entries, note):
                found.already += 1
        found.ready = [listed for listed in self.listed.values() if listed.lines]
        return found

    def _inherit_site(self, record: TableRecord, above: dict[str, Any]) -> dict[str, Any]:
        """Fill a permit row's missing site from the row above, as under merged cells."""
        values = record.values
        if len(values) + len(record.others) == 1 < len(self.records.header.cells) - 1:
            why = "This looks like a heading or a footnote. If it is a site, fill in another cell."
            self.records.refuse(record, next(iter(values), ""), why)
            return {}
        if not {"name", "address"} & set(values) and {"issued", "stormwater_issued"} & set(values):
            values.update(above)
        return {name: values[name] for name in ("name", "address") if name in values}

    def _key(self, profile: SiteProfile, record: TableRecord) -> Identity:
        """Match a row to a site by name and address, then by permit number, then by unique name."""
        numbers = filter(None, map(record.values.get, ("number", "stormwater_number")))
        name, address = key = identity(profile)
        if key in self.here:
            return key
        namesakes = [
            other for other in self.here if other[0] == name and not (address and other[1])
        ]
        known = [self.numbered.get(searchable(number)) for number in numbers]
        return next(filter(None, known), namesakes[0] if len(namesakes) == 1 else key)

    def _site_for(self, profile: SiteProfile, record: TableRecord) -> Listed:
        key = self._key(profile, record)
        if key not in self.listed:
            self.listed[key] = listed = Listed(profile)
            if site := self.here.get(key):
                state = load_state(self.db, site, self.now)
                # Include void entries, so that importing again does not bring them back.
                listed.site_id, listed.profile = site.id, site.profile
                listed.known = {_duplicate_key(entry, self.zone) for entry in state.log.entries}
        return self.listed[key]

    def _add_row(
        self, listed: Listed, record: TableRecord, entries: list[Entry], note: str | None
    ) -> bool:
        new = [entry for entry in entries if _duplicate_key(entry, self.zone) not in listed.known]
        has_note = listed.site_id or (note or "") in (listed.note or "")
        if not new and has_note and (listed.site_id or listed.lines):
            return False
        listed.known.update(_duplicate_key(entry, self.zone) for entry in new)
        listed.lines.append(record.line)
        listed.entries += new
        listed.note = "\n".join(dict.fromkeys(filter(None, [listed.note, note]))) or None
        return True

    def _profile(self, record: TableRecord) -> SiteProfile | None:
        values = record.values
        given = {name: values[name] for name in SiteProfile.model_fields if name in values}
        if "acres" in values:
            area = given.setdefault("disturbed_sq_ft", round(values["acres"] * SQ_FT_PER_ACRE))
            if abs(area / SQ_FT_PER_ACRE - values["acres"]) > 0.05 * max(1, values["acres"]):
                self.records.refuse(
                    record, "acres", "This is not the same area as its square feet."
                )
        state = values.get("state", given.get("disturbed_sq_ft", 0) >= SQ_FT_PER_ACRE)
        given |= {"timezone": self.zone.key, "rulebooks": [CITY_BOOK, *[STATE_BOOK] * state]}
        if "address" in given:
            given.setdefault("name", given["address"])
        try:
            return validate(SiteProfile, {"tracked_from": self.now, **given})
        except Invalid as error:
            for fault in error.faults:
                acres = fault.field == "disturbed_sq_ft" and "acres" in values
                column = "acres" if acres else fault.field or "latitude"
                self.records.refuse(record, column, fault.message)
            return None

    def _entries(self, record: TableRecord) -> Iterator[Entry]:
        values = record.values
        at = {
            name: cells.instant(values[name], self.zone, self.now)
            for name in DATES
            if name in values
        }
        self._check(record, at)
        permits = [(permit, "issued", "number") for permit in values.get("type", ["erosion"])]
        stormwater = ("stormwater", "stormwater_issued", "stormwater_number")
        for permit, issued, number in (*permits, stormwater):
            if issued in at:
                building = values.get("building") if permit == "erosion" else None
                yield _entry(
                    "permit_issued",
                    at[issued],
                    permit=permit,
                    number=values.get(number),
                    building_permit_expires=building and building.moment.date(),
                )
        if "until" in values and "issued" in at:
            granted = "The list does not say when this was granted, so it is dated with the permit."
            yield _entry(
                "permit_extended",
                at["issued"],
                permit=permits[0][0],
                until=values["until"].moment.date(),
                note=granted,
            )
        for name, kind in (("started", "work_started"), ("closed", "closed_out")):
            if name in at:
                yield _entry(kind, at[name])

    def _check(self, record: TableRecord, at: dict[str, datetime]) -> None:
        refuse = self.records.refuse
        for name, moment in at.items():
            if moment > self.now:
                refuse(record, name, "This is in the future. Leave it empty until it happens.")
            elif "closed" in at and moment > at["closed"] and name != "stormwater_issued":
                refuse(record, name, "This comes after the close-out.")
            elif name != "started" and not self.actor.may_record("permit_issued"):
                refuse(record, name, "Only a designee can record a permit or a close-out.")
        if ENDED.match(record.values.get("status", "")) and "closed" not in at:
            refuse(
                record, "status", "Give its date in a “Closed out” column, or leave the row out."
            )
        needs = {"number": "issued", "until": "issued", "stormwater_number": "stormwater_issued"}
        for issued in {needs[name] for name in needs if name in record.values} - set(at):
            if not any(fault.column == self.records.title(issued) for fault in record.faults):
                refuse(record, issued, "A permit needs the date on which it was issued.")


def _entry(kind: str, at: datetime, **fields: Any) -> Entry:
    given = {name: value for name, value in fields.items() if value}
    return ENTRY.validate_python({"id": str(uuid.uuid4()), "kind": kind, "at": at, **given})


def import_rows(db: Session, actor: Actor, listed: Listed, now: datetime) -> Site | None:
    """Import one site in its own transaction. Return None if it was imported meanwhile."""
    Installation.locked(db)
    if listed.site_id:
        site = lock_site(db, listed.site_id)
    else:
        namesakes = db.exec(select(Site).where(Site.name == listed.profile.name))
        if any(identity(other.profile) == identity(listed.profile) for other in namesakes):
            return None
        site = open_site(db, actor, listed.profile, now)
    known = {_duplicate_key(entry, site.zone) for entry in load_state(db, site, now).log.entries}
    if entries := [
        entry for entry in listed.entries if _duplicate_key(entry, site.zone) not in known
    ]:
        submit_entries(db, site, actor, entries, now, imported=True)
    elif listed.site_id:
        return None
    if listed.note and actor.staff:
        # The other columns may hold anything, so only staff see them.
        words = f"From the list that this site was imported from:\n{listed.note}"
        db.add(
            StaffNote(
                id=uuid.uuid4().hex,
                site_id=site.id,
                kind="note",
                at=now,
                author=actor.name,
                text=words,
            )
        )
    if not listed.site_id:
        excuse_from_mail(db, site, now)
    return site
