"""A site's log, read from the database."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import cast

import sqlalchemy
from sqlalchemy import bindparam, union_all
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, func, select

from inspector.core.errors import NotFound
from inspector.core.languages import tr
from inspector.duties.cache import stored_storms
from inspector.duties.readings import LONG_AGO, Dry, Rain
from inspector.duties.rulebooks import rulebooks
from inspector.models.entries import Entry, SiteChanged
from inspector.models.logfile import FORMAT, KnownStorm, LogFile, Reading
from inspector.models.record import SealedRow
from inspector.models.site import SiteProfile
from inspector.models.statements import among, columns_of, fetch
from inspector.models.tables import EntryRow, Installation, Site
from inspector.rules.checkpoint import ONE_SIDED_KINDS, TWO_SIDED_KINDS
from inspector.rules.site_state import SiteState

CLOCK_SKEW = timedelta(minutes=5)
# With `key_share`, rows that refer to the site can still be added while it is held.
_LOCKED = (
    select(Site)
    .where(Site.id == bindparam("site"))
    .with_for_update(key_share=True)
    .execution_options(populate_existing=True)
)
_ROWS = (
    sqlalchemy.select(*columns_of(EntryRow, *SealedRow._fields))
    .where(col(EntryRow.site_id) == bindparam("site"))
    .order_by(col(EntryRow.seq))
)
_ROWS_OF_SITES = (
    sqlalchemy.select(*columns_of(EntryRow, "site_id", *SealedRow._fields))
    .where(among(col(EntryRow.site_id), "sites"))
    .order_by(col(EntryRow.site_id), col(EntryRow.seq))
)
_LATER = aliased(EntryRow)
# An entry never counts from later than its receipt, and its corrections follow it in the chain.
_FIRST_AFTER_CHECKPOINT = (
    # Without `+ 0`, the planner walks the whole chain in order, and not the index of receipts.
    select(func.min(_LATER.seq + 0))
    .where(_LATER.site_id == Site.id, col(_LATER.received) >= col(Site.checkpoint))
    .correlate(Site)
    .scalar_subquery()
)
_SEALED = sqlalchemy.select(*columns_of(EntryRow, "site_id", *SealedRow._fields))
_RAIN_ROWS = union_all(
    _SEALED.where(
        among(col(EntryRow.site_id), "sites"),
        col(EntryRow.kind).in_(sorted(TWO_SIDED_KINDS)),
    ),
    _SEALED.join(Site).where(
        among(col(Site.id), "sites"),
        col(EntryRow.seq) >= _FIRST_AFTER_CHECKPOINT,
        col(EntryRow.kind).in_(sorted(ONE_SIDED_KINDS)),
    ),
).order_by("site_id", "seq")


def lock_site(db: Session, site_id: str) -> Site:
    """Lock a site's row until the transaction ends. Do this before changing its log or duties."""
    db.flush()
    site = db.exec(_LOCKED, params={"site": site_id}).first()
    Installation.forget(db)
    if site is None:
        raise NotFound(tr("There is no such site."))
    return site


def load_rows(db: Session, site_id: str) -> Sequence[SealedRow]:
    """Load a site's whole chain. The first record holds the site's opening profile."""
    return list(map(SealedRow._make, fetch(db, _ROWS, site=site_id)))


def load_rain_entries(db: Session, site_ids: Iterable[str]) -> dict[str, list[Entry]]:
    """Load, in one query, the entries that the rain clock needs after each site's checkpoint.

    A site is left out if one of them corrects an older entry, which takes its whole log to apply.
    """
    found: dict[str, list[Entry]] = {site_id: [] for site_id in site_ids}
    for site_id, *row in fetch(db, _RAIN_ROWS, sites=list(found)):
        found[site_id].append(SealedRow(*row).entry)
    return {
        site_id: entries
        for site_id, entries in found.items()
        if {entry.corrects for entry in entries} <= {None, *(entry.id for entry in entries)}
    }


def entries_of(rows: Sequence[SealedRow]) -> list[Entry]:
    return [row.entry for row in rows if row.seq > 0]


def profile_of(rows: Sequence[SealedRow]) -> SiteProfile:
    """Return the latest profile in these rows, so that it agrees with their entries."""
    change = next(row.record.entry for row in reversed(rows) if row.kind == "site_changed")
    return cast(SiteChanged, change).site


def load_storms(db: Session, site_id: str, since: datetime = LONG_AGO) -> list[KnownStorm]:
    return stored_storms(db, [site_id], since)[site_id]


def log_of(
    db: Session,
    profile: SiteProfile,
    entries: Sequence[Entry],
    rain: Sequence[Reading] = (),
    storms: Sequence[KnownStorm] = (),
) -> LogFile:
    """Put stored parts together, unchecked, under the installed rulebooks."""
    parts = {"entries": list(entries), "rain": list(rain), "storms": list(storms), "chain": []}
    fields = {"format": FORMAT, "site": profile, **parts, **rulebooks(db).for_log}
    return LogFile.model_construct(**fields)


def load_log(
    db: Session,
    site: Site,
    now: datetime,
    entries: Sequence[Entry] | None = None,
    checkpoint: datetime | None = None,
) -> LogFile:
    """Load what the rules need: all entries, and the rain after `checkpoint` less dry hours."""
    since = checkpoint or LONG_AGO
    entries = entries_of(load_rows(db, site.id)) if entries is None else entries
    rain = Rain(db, [site], dry=Dry.NOTHING, since=since).of(site, now)
    return log_of(db, site.profile, entries, rain, load_storms(db, site.id, since))


def load_logs(
    db: Session, sites: Sequence[Site], now: datetime, checkpoint: datetime | None
) -> list[LogFile]:
    """Return what `load_log` gives for each site, reading rain that they share only once."""
    rain = Rain(db, sites, dry=Dry.NOTHING, since=checkpoint or LONG_AGO)
    if rain.detail is not Dry.NOTHING:  # One's corrected position must not affect the others.
        return [load_log(db, site, now, None, checkpoint) for site in sites]
    entries = _entries_of_sites(db, sites)
    storms = stored_storms(db, entries, rain.since)
    return [log_of(db, s.profile, entries[s.id], rain.of(s, now), storms[s.id]) for s in sites]


def state_from_entries(
    db: Session, site: Site, entries: Sequence[Entry], now: datetime
) -> SiteState:
    """Build a site's state from stored entries alone, with no rain loaded."""
    return SiteState(log_of(db, site.profile, entries), now, stored=True)


def load_state(db: Session, site: Site, now: datetime) -> SiteState:
    return state_from_entries(db, site, entries_of(load_rows(db, site.id)), now)


def load_states(db: Session, sites: Sequence[Site], now: datetime) -> dict[str, SiteState]:
    entries = _entries_of_sites(db, sites)
    return {site.id: state_from_entries(db, site, entries[site.id], now) for site in sites}


def _entries_of_sites(db: Session, sites: Sequence[Site]) -> dict[str, list[Entry]]:
    rows: dict[str, list[SealedRow]] = {site.id: [] for site in sites}
    for site_id, *row in fetch(db, _ROWS_OF_SITES, sites=list(rows)):
        rows[site_id].append(SealedRow(*row))
    return {site_id: entries_of(own) for site_id, own in rows.items()}


def not_before_last_receipt(now: datetime, rows: Sequence[SealedRow]) -> datetime:
    """Return `now`, or the last receipt if another writer's clock was slightly ahead.

    A receipt far in the future was stamped by a wrong clock, and is ignored.
    """
    last = rows[-1].received
    return last if now < last <= now + CLOCK_SKEW else now
