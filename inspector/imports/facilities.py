"""Reads a spreadsheet of facilities. A row that is in the register already is left as it is."""

import re
from datetime import date, datetime
from typing import Any

from sqlmodel import Session

from inspector.core.calendar import day_of
from inspector.core.errors import Invalid
from inspector.facilities.register import identity, new_profile, registered
from inspector.imports import cells, site_columns
from inspector.logbook.facility_handover import guess_kind
from inspector.models.site import FACILITY_KINDS, SiteProfile
from inspector.models.tables import Installation
from inspector.models.values import clean_email
from inspector.tabular.dates import has_date
from inspector.tabular.records import RowFault, TableRecord, TableRecords
from inspector.tabular.roles import SKIP, Role, named
from inspector.tabular.table import Table

_OWNER = r"(owner|responsibleparty|maintainedby|keeper|hoa)s?"
_THING = r"(facility|pond|bmp|scm|practice|basin)"
_NAMED_INTERVALS = {"annual": 12, "annually": 12, "yearly": 12, "quarterly": 3, "semiannual": 6}


def _months(text: str, *, bare: int | None) -> int:
    """Read an interval. `bare` is the months in a number with no unit, if its column says."""
    plain = text.lower().replace("-", "").strip()
    found = re.fullmatch(
        r"(?:every )?(\d{1,3})(?:\.0)? ?(?:(y)(?:ea)?rs?|(m)o(?:nth)?s?)?\.?", plain
    )
    unit = (12 if found[2] else 1 if found[3] else bare) if found else None
    months = int(found[1]) * unit if found and unit else _NAMED_INTERVALS.get(plain, 0)
    if not 1 <= months <= 120:
        raise ValueError("Give up to ten years with its unit, like 12 months or 3 years.")
    return months


def _interval(label: str, unit: str, bare: int | None) -> Role:
    heading = rf"(inspection)?(interval|frequency|cycle){unit}"
    return Role(label, named(heading), lambda text: _months(text, bare=bare))


ROLES = {
    "name": Role(
        "Name", named(rf"{_THING}?name", rf"{_THING}(id|no|number)?"), cells.name, needed=True
    ),
    "kind": Role("Kind", named(rf"{_THING}?(kind|type)"), cells.name),
    "inspected_before": Role(
        "Last inspected", named(r"(dateof)?last(insp\w*)|inspected(on)?", fits=has_date)
    ),
    "months": _interval("Interval, in months", "(in)?mo(nth)?s?", 1),
    "years": _interval("Interval, in years", "(in)?y(ea)?rs?", 12),
    "interval": _interval("Interval, with its unit", "", None),
    "owner_email": Role("Owner's email", named(rf"({_OWNER}|contact)?email\w*"), clean_email),
    "owner_phone": Role(
        "Owner's telephone", named(rf"({_OWNER}|contact)?(tele)?phone\w*"), cells.name
    ),
    "owner_address": Role(
        "Owner's address", named(rf"({_OWNER}(mailing)?|mailing)address"), cells.name, joined=True
    ),
    "owner_name": Role("Owner", named(rf"{_OWNER}(name)?"), cells.name),
    "agreement": Role("Agreement", named(r"(maintenance)?agreement\w*"), cells.name),
    "as_built": Role("As-built", named(r"asbuilt\w*"), cells.name),
    **{
        n: site_columns.ROLES[n] for n in ("latitude", "longitude", "position", "address", "parcel")
    },
    SKIP: cells.OUTLINE,
}


class FacilityImport:
    left_out, differences = 0, ()

    def __init__(self, db: Session, table: Table, now: datetime) -> None:
        zone = Installation.of(db).city.zone
        self.records, known = TableRecords(table, zone), set(registered(db))
        self.new, self.faults, self.already = list[SiteProfile](), list[RowFault](), 0
        lines: dict[tuple[str, ...], int] = {}
        for record in self.records:
            values = self._values(record, day_of(now, zone))
            if not record.faults and identity(values) in known:
                self.already += 1
            elif (
                not record.faults
                and (line := lines.setdefault(identity(values), record.line)) != record.line
            ):
                self.records.refuse(record, "name", f"Row {line} has the same name and place.")
            elif not record.faults:
                try:
                    self.new.append(new_profile(db, values, now))
                except Invalid as error:
                    self.records.refuse(record, "", error.faults[0].message)
            self.faults += record.faults
        table.choices.settle()

    def _values(self, record: TableRecord, today: date) -> dict[str, Any]:
        values, records = dict(record.values), self.records
        values["name"] = values.get("name") or values.get("address")
        if not (values["name"] or record.faults):
            records.refuse(record, "name", "Give a name or an address.")
        if records.is_lone_cell(record) and not record.faults:
            why = "This looks like a heading or a footnote. If it is a facility, fill in more."
            records.refuse(record, next(iter(record.values), ""), why)
        if "position" in values:
            values["latitude"], values["longitude"] = values["position"]
        if words := values.get("kind"):
            guess = guess_kind(words) or ("other" if words.lower() == "other" else None)
            values["kind"] = records.meaning("kind", words, FACILITY_KINDS, guess)
        if when := values.get("inspected_before"):
            values["inspected_before"] = when.day
            if when.day > today:
                records.refuse(record, "inspected_before", "This day has not come yet.")
        values["interval_months"] = (
            values.get("months") or values.get("years") or values.get("interval")
        )
        return values

    @property
    def is_empty(self) -> bool:
        return not self.new

    def shown(self) -> object:
        return [profile.model_dump(exclude={"tracked_from"}) for profile in self.new]
