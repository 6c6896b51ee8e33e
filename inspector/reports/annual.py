"""A year's counts for the city's MS4 report, each with the records behind it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pydantic_core import from_json
from sqlalchemy import ColumnElement, union_all
from sqlmodel import Session, col, or_, select

from inspector.core.calendar import DAY, local_moment
from inspector.logbook.display.entry_names import numbered
from inspector.logbook.forms.enforcement import VISIT_TYPES
from inspector.models.entries import (
    CertificationReviewed,
    CityVisit,
    Entry,
    FacilityRemoved,
    PermitIssued,
    RecordClosed,
)
from inspector.models.record import SealedRow
from inspector.models.site import SQ_FT_PER_ACRE
from inspector.models.statements import columns_of, fetch
from inspector.models.tables import (
    IS_FACILITY,
    EntryRow,
    Installation,
    ResidentReport,
    Site,
    StaffNote,
)
from inspector.models.tables.logbook import CORRECTS, UNTIMED
from inspector.reports.entry_queries import (
    IN_LOG_ORDER,
    WORK,
    importers,
    live_entries,
)
from inspector.reports.sheets import Sheet, Value

MONTHS = [date(2000, month, 1).strftime("%b") for month in range(1, 13)]
ACTIVE, VISITS, ENFORCEMENT = "active", "city_visit", "Enforcement"
UNFILED = "unfiled_report"
SECTIONS = {
    "Sites and permits": {
        ACTIVE: "Active sites",
        "permit_issued.erosion": "Erosion control permits issued",
        "permit_issued.stormwater": "Stormwater permits issued",
        "permit_extended": "Permits extended",
        "permit_transferred": "Permits transferred",
        "closed_out": "Sites closed out",
    },
    "Visits and findings": {
        "complaint": "Complaints received",
        UNFILED: "Residents' reports not filed with a site",
        VISITS: "City visits",
        **{f"{VISITS}.{key}": f"Of which {name.lower()}" for key, name in VISIT_TYPES.items()},
        f"{VISITS}.": "Of which type not stated",
        "defect": "Findings",
        "fix_accepted": "Repairs accepted",
        "fix_rejected": "Repairs rejected",
        "reinspection_requested": "Reinspections requested",
    },
    ENFORCEMENT: {
        "verbal_warning": "Verbal warnings",
        "written_warning": "Written warnings",
        "violation_notice": "Notices of violation",
        "citation": "Citations",
        "stop_work": "Stop-work orders",
        "stabilization_ordered": "Orders to stabilize",
        "permit_revoked": "Permits revoked",
        "referred": "Referrals to the attorney",
        "city_work": "Work done by the city",
        "deposit_forfeited": "Deposits forfeited",
    },
    "After an order": {
        "served": "Papers served, by recipient",
        "order_posted": "Postings",
        "stop_work_lifted": "Orders lifted",
        "appealed": "Appeals filed",
    },
}
FACILITIES, FACILITY = "Ponds and other facilities", "facility."
REGISTERED = f"{FACILITY}registered"
ACTIONS = "enforcement"  # Every count of that section together.
FACILITY_COUNTS = {
    "registered": "Facilities in the register",
    VISITS: "Facility inspections by the city",
    "inspected_before": "Earlier facility inspections, as listed",
    "owner_certification": "Owners' certifications received",
    "certification_reviewed": "Certifications taken as inspections",
    "complaint": "Complaints about facilities",
    "defect": "Findings at facilities",
    "fix_accepted": "Repairs accepted at facilities",
    "owner_letter": "Letters asking owners for repairs",
    ACTIONS: "Enforcement actions at facilities",
    **{key: f"Of which {label.lower()}" for key, label in SECTIONS[ENFORCEMENT].items()},
}
SECTIONS[FACILITIES] = {FACILITY + key: label for key, label in FACILITY_COUNTS.items()}
LABELS = {key: label for counts in SECTIONS.values() for key, label in counts.items()}
LABELS[ACTIONS] = "Enforcement actions"
COUNTED_ELSEWHERE = ("record_linked", "record_closed", "facility_removed")
KINDS_READ = sorted(
    {key.removeprefix(FACILITY).partition(".")[0] for key in LABELS}
    | {*COUNTED_ELSEWHERE, "sediment"}
)
# At a site with a void or a correction, any entry may have left or joined a year.
_MENDED_SITES = union_all(
    select(EntryRow.site_id).where(col(EntryRow.kind) == "void"),
    select(EntryRow.site_id).where(col(EntryRow.kind).in_(KINDS_READ), CORRECTS),
)
AT_A_MENDED_SITE = col(EntryRow.site_id).in_(_MENDED_SITES)
SIZES = {"large": "One acre or more", "small": "Under one acre", "unknown": "Area not given"}
SPLIT_BY_SIZE = (ACTIVE, "permit_issued.erosion", VISITS, ACTIONS)
NOTES = (
    "A site is active from its start of work to its close-out, and counts once for the year. Its "
    "size is the disturbed area now on record. Void entries are left out, and a corrected one "
    "counts once. Permittees' own inspections are not counted, so none on a paper log counts as "
    "missed."
)
FORM_NOT_SEEN = "The state's form has not been seen. Check these headings against it."


class Place(NamedTuple):
    """As much of a site as the report needs."""

    id: str
    name: str
    zone: ZoneInfo
    size: str | None  # A key of SIZES. A facility has none.
    is_facility: bool
    watch_start: datetime | None
    closed_at: datetime | None


class Counted(NamedTuple):
    """One record behind a count. `at` is in its site's time zone, which decides its month."""

    site_id: str
    site_name: str
    at: datetime
    source: Entry | SealedRow | str  # Its entry, which may be unparsed yet, or else its name.
    months: range
    date_only: bool = False
    size: str | None = None
    report_id: str | None = None  # Of a resident's report, which has no site.

    @property
    def entry(self) -> Entry | None:
        if isinstance(self.source, str):
            return None
        return self.source.entry if isinstance(self.source, SealedRow) else self.source

    @property
    def what(self) -> str:
        return numbered(entry) if (entry := self.entry) else str(self.source)

    @property
    def untimed(self) -> bool:
        return bool(entry.untimed) if (entry := self.entry) else self.date_only


@dataclass
class Annual:
    year: int
    records: dict[str, list[Counted]] = field(default_factory=lambda: {key: [] for key in LABELS})

    def by_month(self, *keys: str) -> list[int]:
        spans = Counter(record.months for key in keys for record in self.records[key])
        return [sum(n for span, n in spans.items() if month in span) for month in range(1, 13)]

    def sized(self, key: str, size: str) -> list[Counted]:
        return [record for record in self.records[key] if record.size == size]

    @property
    def has_facilities(self) -> bool:
        return any(self.records[key] for key in SECTIONS[FACILITIES])

    @property
    def sections(self) -> dict[str, dict[str, str]]:
        """Return the counts to show. Those that few towns have are left out while they are 0."""
        return {
            section: {k: label for k, label in counts.items() if self.records[k] or _is_usual(k)}
            for section, counts in SECTIONS.items()
            if section != FACILITIES or self.has_facilities
        }

    def add_span(
        self, key: str, site: Place, since: datetime, now: datetime, what: str, untimed: bool
    ) -> None:
        """Count a site in each month from `since` until it was closed."""
        zone = site.zone
        start = max(since, local_moment(date(self.year, 1, 1), time.min, zone))
        end = min(site.closed_at or now, local_moment(date(self.year, 12, 31), time.max, zone))
        if start <= end:
            months = range(start.astimezone(zone).month, end.astimezone(zone).month + 1)
            at = since.astimezone(zone)
            self.records[key].append(
                Counted(site.id, site.name, at, what, months, untimed, site.size)
            )

    def add(
        self,
        keys: Sequence[str],
        site: Place,
        at: datetime,
        source: Entry | SealedRow | str,
        *,
        untimed: bool = False,
    ) -> None:
        local = at.astimezone(site.zone)
        if local.year == self.year:
            months = range(local.month, local.month + 1)
            record = Counted(site.id, site.name, local, source, months, untimed, site.size)
            for key in (*keys, ACTIONS) if keys[0] in SECTIONS[ENFORCEMENT] else keys:
                if (counted := FACILITY + key if site.is_facility else key) in self.records:
                    self.records[counted].append(record)


def _places(db: Session) -> Iterator[Place]:
    names = ("id", "name", "profile_json", "is_facility", "watch_start", "closed_at")
    for site_id, name, profile, is_facility, *span in fetch(db, select(*columns_of(Site, *names))):
        area = profile.get("disturbed_sq_ft")
        size = "unknown" if not area else "large" if float(area) >= SQ_FT_PER_ACRE else "small"
        zone = ZoneInfo(profile["timezone"])
        yield Place(site_id, name, zone, None if is_facility else size, is_facility, *span)


def _is_usual(key: str) -> bool:
    rare = ("inspected_before", "certification_reviewed", "complaint", *SECTIONS[ENFORCEMENT])
    return not key.endswith(".") and key not in (UNFILED, *(FACILITY + one for one in rare))


def full_label(key: str) -> str:
    """Return a count's label, for use away from the row that it is part of."""
    whole = "Facilities," if key.startswith(FACILITY) else "City visits,"
    return LABELS[key].replace("Of which", whole)


def annual_report(db: Session, year: int, now: datetime) -> Annual:
    """Count a year's records. Void entries are left out, and a corrected one counts once."""
    report, sites = Annual(year), {site.id: site for site in _places(db)}
    _add_plain_visits(db, report, sites, now)
    counted_elsewhere = set()
    for site_id, entry in _live_entries(db, year):
        duplicate = isinstance(entry, RecordClosed) and entry.reason == "duplicate"
        mistaken = isinstance(entry, FacilityRemoved) and entry.reason == "mistake"
        if duplicate or mistaken or entry.kind == "record_linked":
            counted_elsewhere.add(site_id)
        if entry.at <= now and (keys := _keys(entry)):
            report.add(keys, sites[site_id], entry.at, entry)
    misfiled = select(StaffNote.ref).where(StaffNote.kind == "misfiled")
    standing = select(StaffNote).where(StaffNote.kind == "complaint")
    complaints = db.exec(standing.where(col(StaffNote.id).not_in(misfiled))).all()
    for note in complaints:
        report.add(
            ["complaint"],
            sites[note.site_id],
            note.at,
            "Complaint",
            untimed=note.recorded is not None,
        )
    report.records[UNFILED] = list(_unfiled_reports(db, year, {note.ref for note in complaints}))
    # The work of a linked or duplicate record is counted at its other site.
    facilities = {site.id: site for site in db.exec(select(Site).where(IS_FACILITY))}
    for site in (site for site in sites.values() if site.id not in counted_elsewhere):
        if site.is_facility:
            _add_facility(report, site, facilities[site.id], now)
        elif site.watch_start:
            report.add_span(ACTIVE, site, site.watch_start, now, "Work started", False)
    for records in report.records.values():
        records.sort(key=lambda record: record.at)
    return report


def _unfiled_reports(db: Session, year: int, filed: set[str | None]) -> Iterator[Counted]:
    """One that was filed is counted as its site's complaint, unless that was withdrawn."""
    zone = Installation.of(db).city.zone
    for report_id, at in db.exec(select(ResidentReport.id, ResidentReport.at)):
        if report_id not in filed and (local := at.astimezone(zone)).year == year:
            months = range(local.month, local.month + 1)
            yield Counted("", "No site", local, "Resident's report", months, report_id=report_id)


def _add_facility(report: Annual, place: Place, site: Site, now: datetime) -> None:
    """Count a facility from the earliest day on which it is known to have stood."""
    facility = site.profile.facility
    day = facility.inspected_before if facility else None
    earlier = local_moment(day, time(12), site.zone) if day else site.created
    if day:
        report.add(["inspected_before"], place, earlier, "Inspection, as listed", untimed=True)
    report.add_span(REGISTERED, place, min(earlier, site.created), now, "First on record", True)


def _since(year: int) -> ColumnElement[bool]:
    return col(EntryRow.at) >= datetime(year, 1, 1, tzinfo=UTC) - 2 * DAY


def _about(year: int) -> ColumnElement[bool]:
    """Match entries near a year. One that is dated after its receipt counts from its receipt."""
    until = datetime(year + 1, 1, 1, tzinfo=UTC) + 2 * DAY
    return _since(year) & or_(col(EntryRow.at) < until, col(EntryRow.received) < until)


def _add_plain_visits(db: Session, report: Annual, sites: dict[str, Place], now: datetime) -> None:
    """Count the visits that stand as they were made. They are most of a year, so none is parsed."""
    query = select(*columns_of(EntryRow, "site_id", "at", "received", *SealedRow._fields))
    query = query.where(col(EntryRow.kind) == VISITS, _about(report.year), ~AT_A_MENDED_SITE)
    for site_id, dated, received, *columns in fetch(db, query.order_by(*IN_LOG_ORDER)):
        if (at := min(dated, received)) <= now:
            row = SealedRow(*columns)
            keys = _visit_keys(from_json(row.sealed)["entry"].get("type"))
            report.add(keys, sites[site_id], at, row)


def _live_entries(db: Session, year: int) -> Iterator[tuple[str, Entry]]:
    """Yield the other entries that may count, reading none of the crews' own defects."""
    kind, sealed = col(EntryRow.kind), col(EntryRow.sealed)
    recent_sites = select(EntryRow.site_id).where(kind.in_(KINDS_READ), _since(year))
    may_count = or_(
        kind.not_in((VISITS, "defect", "sediment")),
        (kind != VISITS) & or_(sealed.contains('"city"'), sealed.contains('"fix_by"')),
    )
    mended = AT_A_MENDED_SITE & col(EntryRow.site_id).in_(recent_sites)
    ending = kind.in_(COUNTED_ELSEWHERE) & _since(year)
    wanted = or_(_about(year) & may_count, ending, mended)
    for site_id, entries in live_entries(db, KINDS_READ, wanted):
        yield from ((site_id, entry) for entry in entries)


def _visit_keys(visit_type: str | None) -> Sequence[str]:
    return VISITS, f"{VISITS}.{visit_type or ''}"


def _keys(entry: Entry) -> Sequence[str]:
    if isinstance(entry, CityVisit):
        return _visit_keys(entry.type)
    if isinstance(entry, PermitIssued):
        return [f"{entry.kind}.{entry.permit}"]
    if isinstance(entry, CertificationReviewed) and entry.outcome != "accepted_as_inspection":
        return []
    if entry.kind in ("defect", "sediment"):
        return ["defect"] if entry.is_finding else []
    return [entry.kind]


def _untimed_starts(db: Session) -> set[tuple[str, float]]:
    """Return each site whose start of work has no time of day, with that start."""
    unsure = select(EntryRow.site_id).where(col(EntryRow.kind).in_(WORK), UNTIMED)
    found = live_entries(db, WORK, col(EntryRow.site_id).in_(unsure))
    return {
        (site_id, work[0].at.timestamp()) for site_id, work in found if work and work[0].untimed
    }


def annual_sheets(db: Session, report: Annual) -> list[Sheet]:
    imported = importers(db, col(EntryRow.kind).in_(KINDS_READ))
    untimed = _untimed_starts(db)
    counts: list[list[Value]] = [
        [section, label, len(report.records[key]), *report.by_month(key)]
        for section, labels in report.sections.items()
        for key, label in labels.items()
    ]
    sizes: list[list[Value]] = [
        [LABELS[key], *(len(report.sized(key, size)) for size in SIZES)] for key in SPLIT_BY_SIZE
    ]
    records: list[list[Value]] = [
        [
            full_label(key),
            r.at.date()
            if r.untimed or (key == ACTIVE and (r.site_id, r.at.timestamp()) in untimed)
            else r.at,
            r.site_name,
            r.site_id,
            r.what,
            *_detail_columns(r.entry),
            imported.get((r.site_id, r.entry.id)) if r.entry else None,
            SIZES.get(r.size or ""),
        ]
        for key, found in report.records.items()
        if not key.startswith(f"{VISITS}.") and key not in (ACTIONS, FACILITY + ACTIONS)
        for r in found
    ]
    summary = {"Section": 20, "Count": 34, str(report.year): 8} | dict.fromkeys(MONTHS, 6)
    columns = {"Count": 30, "When": 17, "Site": 32, "Site id": 13, "Record": 36}
    columns |= {"Type": 12, "Recorded by": 22, "Dollars": 10, "Note": 60, "Imported by": 22}
    return [
        Sheet("Counts", summary, counts),
        Sheet("Records", columns | {"Area disturbed": 18}, records),
        Sheet("By area", {"Count": 34} | dict.fromkeys(SIZES.values(), 18), sizes),
    ]


def _detail_columns(entry: Entry | None) -> list[Value]:
    if entry is None:
        return [None] * 4
    dollars = getattr(entry, "cost", getattr(entry, "amount", None))
    return [VISIT_TYPES.get(getattr(entry, "type", "")), entry.author, dollars, entry.note]
