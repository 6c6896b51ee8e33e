"""What is done once to each site that release 0.1.0 stored. Nothing stored is changed."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from sqlmodel import Session, col, func, select

from inspector.core.calendar import DAY, day_of
from inspector.core.languages import ENGLISH, speaking
from inspector.duties.cache import all_duties
from inspector.duties.load import load_rows, load_state, not_before_last_receipt
from inspector.duties.recipients import has_crew_account, staff
from inspector.logbook.chain import seal
from inspector.logbook.derived_entries import amended_parts
from inspector.logbook.facility_handover import register_stored_practices
from inspector.logbook.paper_marks import mark_on_paper
from inspector.logbook.visit_parts import VisitParts
from inspector.models import entries as kinds
from inspector.models.actor import Actor
from inspector.models.entries import SERVER_NAME, Entry
from inspector.models.record import SealedRow
from inspector.models.tables import AccessEvent, Installation, Member, ReadingRow, Site, User
from inspector.rain.site_readings import insert_rows
from inspector.rules.rain.sources import FILE
from inspector.rules.site_state import SiteState

MINUTE = timedelta(minutes=1)


@speaking(ENGLISH)
def upgrade_site(db: Session, site: Site, now: datetime) -> None:
    """The caller holds the site's lock, and refreshes its duties."""
    site.check_crew = False
    rows = load_rows(db, site.id)
    now = not_before_last_receipt(now, rows)
    state = load_state(db, site, now)
    _complete_gauge_files(db, site, state)
    for side in ("permittee", "city"):
        _amend_parts_of_visits(db, site, side, rows, state)
    register_stored_practices(db, site, now)
    _mark_if_without_crew(db, site, rows, now)


def _amend_parts_of_visits(
    db: Session, site: Site, side: str, rows: Sequence[SealedRow], state: SiteState
) -> None:
    """Carry a side's corrections and voids of visits over to what those visits added."""
    of_side = {row.entry_id for row in rows if row.record.side == side}
    last = (
        versions.void or versions.latest
        for versions in state.history.versions_by_id.values()
        if isinstance(versions.latest, kinds.Round | kinds.StreetSwept)
    )
    amendments = {entry.id: entry for entry in last if entry.amends and entry.id in of_side}
    if not amendments:
        return
    # The side is kept, since a defect that the city corrects becomes its finding.
    actor = Actor(None, SERVER_NAME, staff=side == "city", has_city=Installation.of(db).has_city)
    parts = VisitParts(list(amendments.values()), rows, state, actor).changes()
    for part in list(parts.corrected):
        if _is_in_step(part, amendments[parts.causes[part]], state):
            del parts.corrected[part]
    for cause, entry in amended_parts(parts, state):
        seal(db, site, entry, actor, state.now, implied_by=cause)
        site.checkpoint = None
    # A lapse that was mailed is not mailed again for its new date.
    moved = (d for d in all_duties(db, site.id, state.now) if d.subject in parts.corrected)
    site.imported_lapses = [*site.imported_lapses, *(d.key for d in moved if d.status == "overdue")]


def _is_in_step(part_id: str, correction: Entry, state: SiteState) -> bool:
    """Return whether a part came with a visit's last correction or after, or has its time."""
    part = state.history.versions_of(part_id).latest
    is_newer = (part.received or part.at) >= (correction.received or correction.at)
    return is_newer or part.at == correction.at


def _complete_gauge_files(db: Session, site: Site, state: SiteState) -> None:
    """Give each file the readings that it skipped as already here, so that it stands alone."""
    files = [file for file in state.of(kinds.RainFile) if file.covers is None]
    for file in files[1:]:
        skipped = _skipped_by(db, site, file, state)
        copies = (row.model_dump(exclude={"id", "entry"}) for row in skipped)
        insert_rows(db, copies, entry=file.id)


def _skipped_by(
    db: Session, site: Site, file: kinds.RainFile, state: SiteState
) -> list[ReadingRow]:
    said = dict(file.understood)
    period = [*_moments(said.get("Period", ""), site.zone)]
    if len(period) != 2 or "already here" not in said.get("Stored", ""):
        return []
    query = select(ReadingRow).where(
        ReadingRow.site_id == site.id,
        ReadingRow.source == FILE + file.gauge,
        ReadingRow.end >= period[0] + MINUTE,
        ReadingRow.end < period[1] + MINUTE,
    )
    rows = db.exec(query.order_by(col(ReadingRow.id))).all()
    own = {row.end: row for row in rows if row.entry == file.id}
    then = {
        one.id
        for one in state.history.versions_by_id.values()
        if one.entries[0].at < file.at and not (one.void and one.void.at < file.at)
    }
    found = {row.end: row for row in rows if row.entry in then and row.end not in own}
    # Where the file had a gap, which the earlier one filled, there is no telling what it repeated.
    known = sum(row.inches is not None for row in (*own.values(), *found.values()))
    if said.get("Unknown") != "None" and said.get("Readings") != f"{known:,}":
        return []
    return [row for row in found.values() if row.entry in state.by_id]


def _moments(period: str, zone: ZoneInfo) -> Iterator[datetime]:
    """Read "Mon, Jun 1, 2026, 8:00 AM CDT to …", if the site is still in that zone."""
    for stamp in period.split(" to "):
        wall, _, name = stamp.rpartition(" ")
        try:
            local = datetime.strptime(wall, "%a, %b %d, %Y, %I:%M %p").replace(tzinfo=zone)
        except ValueError:  # A program that sent the entry may have written anything.
            return
        yield from [one for one in (local, local.replace(fold=1)) if one.tzname() == name][:1]


def _mark_if_without_crew(
    db: Session, site: Site, rows: Sequence[SealedRow], now: datetime
) -> None:
    """If a crew once kept its log here, that stands, and paper begins the day after it left."""
    is_marked = any(row.kind == "log_kept" for row in rows)
    if is_marked or site.chain_id != site.id or has_crew_account(db, site.id) or not staff(db):
        return
    own = (row.record for row in rows if row.record.side == "permittee")
    logged = [min(record.entry.at, record.received) for record in own]
    if not logged:
        mark_on_paper(db, site, now)
        return
    left = max([*logged, *filter(None, [_last_departure(db, site)])])
    if not (site.closed_at and site.closed_at <= left):
        mark_on_paper(db, site, now, day_of(left, site.zone) + DAY)


def _last_departure(db: Session, site: Site) -> datetime | None:
    """Find when an account was last taken off the crew, or turned off while on it."""
    summary = col(AccessEvent.summary)
    removed = summary.startswith("Removed from the crew") & summary.endswith(f"({site.id})")
    members = select(Member.user_id).where(Member.site_id == site.id)
    turned_off = (summary == "Access changed from on to off") & col(User.id).in_(members)
    query = (
        select(func.max(AccessEvent.at))
        .join(User, col(User.email) == AccessEvent.person)
        .where(col(AccessEvent.kind).in_(["crew", "account"]), removed | turned_off)
        .where(col(User.password_hash).is_not(None))
    )
    return db.exec(query).one()
