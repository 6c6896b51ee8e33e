"""Finds every record that a request covers, and refuses one that is too large."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time

from sqlmodel import Session, col, func, select

from inspector.core.calendar import DAY
from inspector.core.errors import TooLarge
from inspector.logbook.photos.plans import PDF
from inspector.logbook.search import letters, parcel_keys
from inspector.models.tables import (
    EntryRow,
    Installation,
    Photo,
    RecordsRequest,
    ResidentReport,
    Site,
    SitePhoto,
    StaffNote,
    User,
)
from inspector.records import files
from inspector.records.application_items import application_items
from inspector.records.casework_items import draft_items, note_items
from inspector.records.items import Item, Period, Place, key_of
from inspector.records.log_items import load_timeline, log_items
from inspector.records.places import (
    AskedParcels,
    county_parcels,
    find_applications,
    find_sites,
)
from inspector.records.resident_items import is_about, report_item
from inspector.tabular.rows import TABLE_LIMIT

SITE_LIMIT, RECORD_LIMIT, FILE_LIMIT, PDF_LIMIT = 25, 1500, 300, 30
ZIP_LIMIT = TABLE_LIMIT  # The largest file that a backup can restore.
SPLIT_IT = "Split the request by dates or by sites."
LIMITS = (
    f"One release holds up to {SITE_LIMIT} sites, {RECORD_LIMIT:,} records, {FILE_LIMIT} files "
    f"({PDF_LIMIT} of them PDFs) and {ZIP_LIMIT >> 20} MB."
)


@dataclass(frozen=True)
class Gathered:
    places: list[Place]
    complaints: list[Item]  # Of any date.
    unmatched_parcels: list[str]
    other_names: list[str]  # Of the city, its users and these sites.


def gather(db: Session, request: RecordsRequest, now: datetime) -> Gathered:
    period, zone = Period(request.first_day, request.last_day), Installation.of(db).city.zone
    asked = AskedParcels(db, request)
    sites, on_sites = find_sites(db, request.site_ids, asked)
    _check(len(sites), SITE_LIMIT, "sites")
    _check(_count_entries(db, sites, period), RECORD_LIMIT, "records")
    reports = {r.id: r for r in db.exec(select(ResidentReport).order_by(col(ResidentReport.id)))}
    made = select(StaffNote.id, StaffNote.ref).where(StaffNote.kind == "complaint")
    made = made.where(col(StaffNote.site_id).in_([site.id for site in sites]))
    filed = {key_of("note", one): reports[ref] for one, ref in db.exec(made) if ref in reports}
    places, complaints = [], []
    for site in sites:
        timeline = load_timeline(db, site, now)
        notes = [
            report_item(filed[note.key], site.zone, note) if note.key in filed else note
            for note in note_items(db, site, timeline)
        ]
        complaints += [note for note in notes if note.complainant]
        details, *items = log_items(site, timeline, period)
        items += [note for note in notes if period.holds(site.zone, note.at)]
        items += draft_items(db, site, timeline, period)
        places.append(Place(site.name, [details, *sorted(items, key=lambda item: item.at)]))
    cases, on_applications = find_applications(db, sites, asked)
    for case in cases:
        name = " ".join(filter(None, ["Application", case.application.number]))
        items = list(application_items(case, zone, period))
        places.append(Place(f"{name}: {case.application.name}", items))
    own = {key for site in sites for key in parcel_keys(site.profile.parcel)}
    parcels = [*asked.parcels, *county_parcels(db, own - asked.keys)]
    unfiled = (report for report in reports.values() if report not in filed.values())
    others = [report_item(r, zone) for r in unfiled if is_about(r, sites, parcels)]
    dated = (item for item in others if period.holds(zone, item.at))
    places.append(Place("Other reports from residents", sorted(dated, key=lambda item: item.at)))
    _check(sum(len(place.items) for place in places), RECORD_LIMIT, "records")
    return Gathered(
        _with_files(db, [place for place in places if place.items], sites),
        [*complaints, *others],
        [one for one in request.parcels if letters(one) not in on_sites | on_applications],
        [request.requester, *_other_names(db, sites)],
    )


def _other_names(db: Session, sites: Sequence[Site]) -> list[str]:
    installation = Installation.of(db)
    own = [
        value for site in sites for value in site.profile_json.values() if isinstance(value, str)
    ]
    letterhead = (installation.city.letterhead or "").splitlines()
    return [installation.name, *letterhead, *own, *db.exec(select(User.name))]


def _check(number: int, limit: int, what: str) -> None:
    if number > limit:
        raise TooLarge(
            f"This covers {number:,} {what}, and a release holds {limit:,} at most. {SPLIT_IT}"
        )


def _count_entries(db: Session, sites: Sequence[Site], period: Period) -> int:
    """Count the entries that are surely within the dates, without reading any."""
    query = select(func.count()).where(col(EntryRow.site_id).in_([site.id for site in sites]))
    if period.first:
        query = query.where(EntryRow.at >= datetime.combine(period.first, time.min, UTC) + DAY)
    if period.last:
        query = query.where(EntryRow.at < datetime.combine(period.last, time.min, UTC))
    return db.exec(query).one()


def _with_files(db: Session, places: Sequence[Place], sites: Sequence[Site]) -> list[Place]:
    """Make each file an item, after the first record that has it."""
    items = [item for place in places for item in place.items]
    named = {file.digest for item in items for file in item.attachments}
    _check(len(named), FILE_LIMIT, "files")
    # An entry can name any digest, so its file counts only if a site of these received it.
    sent = select(SitePhoto.digest).where(col(SitePhoto.site_id).in_([site.id for site in sites]))
    held = {file.digest for item in items for file in item.attachments if not file.in_log}
    found = col(Photo.digest).in_(named) & (
        col(Photo.digest).in_(sent) | col(Photo.digest).in_(held)
    )
    stored = {photo.digest: photo for photo in db.exec(select(Photo).where(found))}
    _check(sum(photo.media_type == PDF for photo in stored.values()), PDF_LIMIT, "PDFs")
    size = sum(photo.size for photo in stored.values() if not files.is_picture(photo))
    _check(size >> 20, ZIP_LIMIT >> 20, "MB of documents")

    def expanded(own: Iterable[Item]) -> Iterator[Item]:
        for item in own:
            yield item
            for file in item.attachments:
                if file.digest in named:
                    named.remove(file.digest)
                    photo = stored.get(file.digest)
                    kind = "Photo" if photo and files.is_picture(photo) else "File"
                    title = f"{kind}: {file.name}" if file.name else kind
                    key, own_file = key_of("file", file.digest), replace(file, stored=photo)
                    yield Item(key, kind, title, item.at, item.when, informal=True, file=own_file)

    return [Place(place.name, list(expanded(place.items))) for place in places]
