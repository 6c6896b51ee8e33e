"""Turns each row of a site list into a site's details and the entries that it states."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from inspector.core.errors import Invalid
from inspector.core.languages import tr, tr_later
from inspector.duties.rulebooks import Rulebooks
from inspector.imports import cells
from inspector.imports.corrections import entry_of
from inspector.imports.site_permits import ListedPermits, PermitsReader
from inspector.models.actor import Actor
from inspector.models.entries import Entry
from inspector.models.parsing import validate
from inspector.models.site import SQ_FT_PER_ACRE, SiteProfile
from inspector.tabular.choices import translated
from inspector.tabular.records import RowFault, TableRecord, TableRecords
from inspector.tabular.rows import quoted

LEAVE_OUT = "skip"
PERMIT_TYPES = {
    "erosion": tr_later("an erosion permit"),
    "stormwater": tr_later("a stormwater permit"),
    "both": tr_later("both permits"),
    LEAVE_OUT: tr_later("neither: leave it out"),
}
STATUSES = {
    "live": tr_later("a live site"),
    "ended": tr_later("ended: it needs a close-out date"),
    LEAVE_OUT: tr_later("leave it out"),
}
_EROSION = re.compile(r"erosion|\be&?s?c\b|grading|land disturb|both")
_STORMWATER = re.compile(r"storm ?water|\bsw(mp?)?\b|both")
_LIVE = re.compile(
    r"(permit )?(active|open|issued|approved|current|in progress|under construction)"
)
_ENDED = re.compile(r"(permit )?(closed?( out)?|complet\w*|final(l?ed)?|terminated|done)")
_NEVER_BUILT = re.compile(r"(permit )?(withdrawn|cancel\w*|void(ed)?|denied)")
DATES = ("issued", "stormwater_issued", "started", "closed")
POSITION = ("latitude", "longitude")
IN_COMPANY = ("inspector", "town", "client")
GRANTED = "The list does not say when this was granted, so it is dated with the permit."


@dataclass(frozen=True)
class SiteRow:
    """`given` has the profile's fields that the row fills, and `covered` the state's coverage."""

    line: int
    site_id: str | None
    given: dict[str, Any]
    covered: bool | None
    permits: ListedPermits | None
    entries: list[Entry]
    note: str | None
    in_company: dict[str, str]


def _permit_type(text: str) -> str | None:
    erosion, stormwater = (marks.search(text.lower()) for marks in (_EROSION, _STORMWATER))
    return (
        "both" if erosion and stormwater else "erosion" if erosion else stormwater and "stormwater"
    )


def _status(text: str) -> str | None:
    text = re.sub("[-_]", " ", text.lower())
    ended = _ENDED.fullmatch(text) or _NEVER_BUILT.fullmatch(text)
    return "ended" if ended else "live" if _LIVE.fullmatch(text) else None


def usual_permits(
    given: dict[str, Any], covered: bool | None, books: Rulebooks, now: datetime
) -> ListedPermits:
    """Return the permits of a new site whose rows name none."""
    if not books.town:
        why = tr("The town has no rulebook, so name this site's permits in a “Permits” column.")
        raise Invalid.field("", why)
    if covered is None:
        covered = books.needs_state_book(given.get("disturbed_sq_ft"), now)
    return ListedPermits(tuple(books.usual(now, state=covered)), {})


def new_profile(
    given: dict[str, Any], permits: ListedPermits, books: Rulebooks, now: datetime
) -> SiteProfile:
    fixed = {"timezone": books.zone.key, **permits._asdict()}
    named = {"name": given["address"]} if "address" in given else {}
    return validate(SiteProfile, {**named, **given, **fixed, "tracked_from": now})


class SiteRows:
    def __init__(
        self,
        records: TableRecords,
        actor: Actor,
        books: Rulebooks,
        reader: PermitsReader,
        now: datetime,
    ) -> None:
        self.records, self.actor, self.books, self.now = records, actor, books, now
        self.zone, self.reader = books.zone, reader
        self.faults, self.left_out = list[RowFault](), 0

    def __iter__(self) -> Iterator[SiteRow]:
        above: dict[str, Any] = {}
        for record in self.records:
            above = self._inherit_site(record, above)
            values, status = record.values, record.values.get("status")
            meanings = [self._meaning(record, "status"), self._meaning(record, "type")]
            if LEAVE_OUT in meanings or "" in meanings:
                self.left_out += 1
                continue
            given, entries = self._given(record), list(self._entries(record, meanings[1]))
            if meanings[0] == "ended" and "closed" not in values:
                why = tr("Give its date in a “Closed out” column, or leave the row out.")
                self.records.refuse(record, "status", why)
            if meanings[0] == "live" and "closed" in values:
                self.records.refuse(record, "closed", tr("Its status says that it is still live."))
            note = cells.notes_of(record, status and f"Status: {status}")
            permits = self._permits(record)
            self.faults += record.faults
            if not record.faults:
                yield SiteRow(
                    record.line,
                    values.get("id"),
                    given,
                    values.get("state"),
                    permits,
                    entries,
                    note,
                    {name: values[name] for name in IN_COMPANY if name in values},
                )

    def _permits(self, record: TableRecord) -> ListedPermits | None:
        if (text := record.values.get("permits")) is None:
            return None
        try:
            return self.reader.read(text)
        except ValueError as error:
            self.records.refuse(record, "permits", f"{quoted(text)}: {error}")
            return None

    def _meaning(self, record: TableRecord, name: str) -> str | None:
        if (text := record.values.get(name)) is None:
            return None
        if name == "type":
            has_permit = "issued" in record.values
            guess = _permit_type(text)
            return (
                self.records.meaning(name, text, translated(PERMIT_TYPES), guess)
                if has_permit
                else None
            )
        return self.records.meaning(name, text, translated(STATUSES), _status(text))

    def _inherit_site(self, record: TableRecord, above: dict[str, Any]) -> dict[str, Any]:
        """Fill a permit row's missing site from the row above, as under merged cells."""
        values = record.values
        if self.records.is_lone_cell(record):
            why = tr(
                "This looks like a heading or a footnote. If it is a site, fill in another cell."
            )
            self.records.refuse(record, next(iter(values), ""), why)
            return {}
        has_place = {"name", "address", "parcel", "latitude", "position"} & set(values)
        if not has_place and {"issued", "stormwater_issued"} & set(values):
            values.update(above)
        return {name: values[name] for name in ("name", "address") if name in values}

    def _given(self, record: TableRecord) -> dict[str, Any]:
        values, refuse = record.values, self.records.refuse
        given = {name: values[name] for name in SiteProfile.model_fields if name in values}
        if "position" in values and "latitude" not in given:
            given["latitude"], given["longitude"] = values["position"]
        if {fault.column for fault in record.faults} & set(map(self.records.title, POSITION)):
            # The other half is not a second fault.
            given = {name: value for name, value in given.items() if name not in POSITION}
        if "acres" in values:
            area = given.setdefault("disturbed_sq_ft", round(values["acres"] * SQ_FT_PER_ACRE))
            if abs(area / SQ_FT_PER_ACRE - values["acres"]) > 0.05 * max(1, values["acres"]):
                refuse(record, "acres", tr("This is not the same area as its square feet."))
        try:
            new_profile(
                given, ListedPermits((*self.books.usual(self.now),), {}), self.books, self.now
            )
        except Invalid as error:
            for fault in error.faults:
                acres = fault.field == "disturbed_sq_ft" and "acres" in values
                unnamed = fault.field == "name" and "name" not in self.records.places
                column = "acres" if acres else "address" if unnamed else fault.field or "latitude"
                refuse(record, column, fault.message)
        return given

    def _entries(self, record: TableRecord, permit_type: str | None) -> Iterator[Entry]:
        values = record.values
        timing = {n: cells.timing(values[n], self.zone, self.now) for n in DATES if n in values}
        self._check(record, {name: times["at"] for name, times in timing.items()})
        types = ["erosion", "stormwater"] if permit_type == "both" else [permit_type or "erosion"]
        for permit, prefix in (*((one, "") for one in types), ("stormwater", "stormwater_")):
            if issued := timing.get(f"{prefix}issued"):
                building = values.get("building") if permit == "erosion" else None
                terms = {
                    "number": values.get(f"{prefix}number"),
                    "building_permit_expires": building and building.day,
                }
                yield entry_of({"kind": "permit_issued", "permit": permit, **terms, **issued})
                if (prefix or permit == types[0]) and (until := values.get(f"{prefix}until")):
                    terms = {"until": until.day, "note": GRANTED}
                    yield entry_of({"kind": "permit_extended", "permit": permit, **terms, **issued})
        for name, kind in (("started", "work_started"), ("closed", "closed_out")):
            if name in timing:
                yield entry_of({"kind": kind, **timing[name]})

    def _check(self, record: TableRecord, at: dict[str, datetime]) -> None:
        refuse = self.records.refuse
        for name, moment in at.items():
            if moment > self.now:
                refuse(record, name, tr("This is in the future. Leave it empty until it happens."))
            elif "closed" in at and moment > at["closed"] and name != "stormwater_issued":
                refuse(record, name, tr("This comes after the close-out."))
            elif name != "started" and not self.actor.may_record("permit_issued"):
                refuse(record, name, tr("Only a designee can record a permit or a close-out."))
        for prefix in ("", "stormwater_"):
            issued, stated = f"{prefix}issued", {f"{prefix}number", f"{prefix}until"}
            faulted = any(fault.column == self.records.title(issued) for fault in record.faults)
            if stated & set(record.values) and issued not in at and not faulted:
                refuse(record, issued, tr("A permit needs the date on which it was issued."))
