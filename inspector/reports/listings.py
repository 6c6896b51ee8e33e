"""Sites, inspections, defects, duties and orders as tables, in each site's own time zone."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from itertools import islice

from sqlmodel import Session, col

from inspector.duties.cache import all_duties
from inspector.duties.load import load_state
from inspector.logbook.display.entry_names import name_by_id, title_of
from inspector.logbook.forms.enforcement import GROUNDS, VISIT_TYPES
from inspector.logbook.forms.site import TYPES
from inspector.models import entries as kinds
from inspector.models.entries import Entry
from inspector.models.tables import EntryRow, Site
from inspector.reports.entry_queries import live_entries
from inspector.reports.sheets import Sheet, Value
from inspector.rules.books.loader import STATE_BOOK
from inspector.rules.site.orders import number_of, order_status
from inspector.rules.site.standing import Standing
from inspector.rules.site_state import SiteState, first

Row = list[Value]
BATCH = 500
SANCTIONS = (kinds.Sanction, kinds.VerbalWarning, kinds.StabilizationOrdered)
SITE = {"Site": 28, "Site id": 13}
ENTRY = {"Recorded by": 20, "Received": 17, "Record": 12, "Photos": 8, "Entry id": 12}


@dataclass(frozen=True)
class ListingSource:
    """One site, for the days from `first` to `last`."""

    db: Session
    site: Site
    now: datetime
    first: date | None
    last: date | None

    @cached_property
    def state(self) -> SiteState:
        return load_state(self.db, self.site, self.now)

    def within(self, moment: datetime) -> bool:
        day = moment.astimezone(self.site.zone).date()
        return (self.first or date.min) <= day <= (self.last or date.max)

    def entries(self, *wanted: type[Entry]) -> list[Entry]:
        """Return the period's entries of these kinds, including void ones, so nothing is hidden."""
        history = self.state.history
        counted = (
            history.as_counted(t)
            for t in history.versions_by_id.values()
            if isinstance(t.latest, wanted)
        )
        return sorted((entry for entry in counted if self.within(entry.at)), key=lambda e: e.at)

    def provenance(self, entry: Entry) -> Row:
        stored = self.state.history.versions_by_id[entry.id]
        state = "Void" if stored.void else "Corrected" if stored.entries[1:] else "As entered"
        return [entry.author, stored.entries[0].received, state, len(entry.photos), entry.id]


def _sites(sources: Iterable[ListingSource]) -> Iterator[tuple[Site, Row]]:
    """Yield a row for each site, in batches, from stored summaries and a few kinds of entry."""
    rest = iter(sources)
    while batch := list(islice(rest, BATCH)):
        db, sites = batch[0].db, [source.site for source in batch]
        permits = _read(db, sites, "permit_issued")
        # `watch_start` is the start of work, unless `tracked_from` puts it later.
        later = [site for site in sites if site.profile.tracked_from]
        work = _read(db, later, "work_started", "work")
        for site in sites:
            started = work[site.id][0].at if work.get(site.id) else site.watch_start
            yield site, _site(site, permits.get(site.id, []), started)


def _read(db: Session, sites: list[Site], *wanted: str) -> dict[str, list[Entry]]:
    return dict(live_entries(db, wanted, col(EntryRow.site_id).in_([site.id for site in sites])))


def _site(site: Site, entries: list[Entry], started: datetime | None) -> Row:
    profile = site.profile
    permits = {entry.permit: entry for entry in entries if isinstance(entry, kinds.PermitIssued)}
    row: Row = [Standing(site.standing).name.replace("_", " ").capitalize()]
    row += [profile.address, profile.parcel, profile.latitude, profile.longitude]
    row += [profile.disturbed_sq_ft, "Yes" if STATE_BOOK in profile.rulebooks else "No"]
    row += [
        profile.owner_name,
        profile.owner_email,
        profile.permittee_name,
        profile.permittee_email,
    ]
    for permit in (permits.get("erosion"), permits.get("stormwater")):
        row += [permit.number, permit.at] if permit else [None, None]
    return [*row, started, site.last_inspected, site.next_due, site.closed_at]


def _inspections(source: ListingSource) -> Iterator[Row]:
    for entry in source.entries(kinds.Round):
        assert isinstance(entry, kinds.Round)
        failed = sum(check.result == "needs_repair" for check in entry.checks)
        side = "Permittee" if entry.kind == "inspection" else "City"
        worked = {True: "Yes", False: "No", None: None}[entry.earth_worked]
        row: Row = [
            entry.at,
            side,
            entry.inspector,
            (TYPES | VISIT_TYPES).get(getattr(entry, "type", "")),
            getattr(entry, "phase", None),
        ]
        yield [
            *row,
            entry.weather,
            worked,
            len(entry.checks),
            failed,
            entry.note,
            *source.provenance(entry),
        ]


def _defects(source: ListingSource) -> Iterator[Row]:
    state = source.state
    duties = {
        duty.subject: duty
        for duty in all_duties(source.db, source.site.id, source.now)
        if duty.name in ("repair", "finding", "sediment")
    }
    for entry in source.entries(kinds.Defect, kinds.Sediment):
        ref, duty = getattr(entry, "ref", None), duties.get(entry.id)
        fix = first(state.fixes(entry))
        row: Row = [entry.at, title_of(entry.kind), "City" if entry.is_finding else "Permittee"]
        row += [name_by_id(ref, state) if ref else None, entry.note]
        row += [duty.due, duty.status] if duty else [None, None]
        yield [*row, *([fix.at, fix.note] if fix else [None, None]), *source.provenance(entry)]


def _duties(source: ListingSource) -> Iterator[Row]:
    duties = all_duties(source.db, source.site.id, source.now)
    for duty in sorted(duties, key=lambda d: (d.opened, d.key)):
        if source.within(duty.opened):
            flags = (duty.citable(source.now), duty.assumed, duty.advisory)
            row: Row = [
                duty.title,
                duty.about,
                duty.opened,
                duty.due,
                duty.cite_after,
                duty.closed,
                duty.outcome,
            ]
            row += ["Yes" if flag else "No" for flag in flags]
            yield [*row, duty.rain.inches if duty.rain else None, duty.citation, duty.key]


def _orders(source: ListingSource) -> Iterator[Row]:
    state = source.state
    for entry in source.entries(*SANCTIONS):
        row: Row = [entry.at, title_of(entry.kind), number_of(entry)]
        row += ["; ".join(GROUNDS[ground] for ground in getattr(entry, "grounds", ())), entry.note]
        status = order_status(entry.id, state) if isinstance(entry, kinds.StopWork) else None
        row += [getattr(entry, "fix_by", None), getattr(entry, "amount", None)]
        row += [status.word, status.since] if status else [None, None]
        for steps in (state.following(kinds.OrderPosted), state.following(kinds.Served)):
            row.append(steps[entry.id][0].at if entry.id in steps else None)
        yield [*row, *source.provenance(entry)]


def _columns(headings: str) -> dict[str, int]:
    wide = {"Note": 50, "Facts": 50, "What is wrong": 50, "What was done": 40, "About": 44}
    return {
        heading: wide.get(heading, max(17, len(heading) + 2)) for heading in headings.split(", ")
    }


Lister = Callable[[Iterable[ListingSource]], Iterator[tuple[Site, Row]]]


def _each(rows_of: Callable[[ListingSource], Iterator[Row]]) -> Lister:
    return lambda sources: ((source.site, row) for source in sources for row in rows_of(source))


LISTINGS: dict[str, tuple[dict[str, int], Lister]] = {
    "sites": (
        _columns(
            "Standing, Address, Parcel, Latitude, Longitude, Disturbed sq ft, State coverage, "
            "Owner, Owner email, Permittee, Permittee email, Erosion permit, "
            "Erosion permit issued, Stormwater permit, Stormwater permit issued, Work started, "
            "Last inspected, Next due, Closed"
        ),
        _sites,
    ),
    "inspections": (
        _columns(
            "Date, By, Inspector, Type, Phase, Weather, Earth worked, Checks, Needing repair, Note"
        )
        | ENTRY,
        _each(_inspections),
    ),
    "defects": (
        _columns(
            "Found, Kind, Found by, Control, What is wrong, Due, Status, Repaired, What was done"
        )
        | ENTRY,
        _each(_defects),
    ),
    "duties": (
        _columns(
            "Duty, About, Opened, Due, Citable after, Closed, Status, Citable, Assumed deadline, "
            "Advisory, Rain (in), Citation, Key"
        ),
        _each(_duties),
    ),
    "orders": (
        _columns(
            "Issued, Kind, Number, Grounds, Facts, Deadline, Dollars, Status, Since, "
            "Posted, First served"
        )
        | ENTRY,
        _each(_orders),
    ),
}


def listing(name: str, sources: Iterable[ListingSource]) -> Sheet:
    columns, rows_of = LISTINGS[name]

    def rows() -> Iterator[Row]:
        for site, row in rows_of(sources):
            zone = site.zone
            cells = (c.astimezone(zone) if isinstance(c, datetime) else c for c in row)
            yield [site.name, site.id, *cells, zone.key]

    return Sheet(name.capitalize(), SITE | columns | {"Time zone": 17}, rows())
