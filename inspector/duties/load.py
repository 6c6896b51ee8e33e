"""A site's log, read from the database."""

from collections.abc import Sequence
from datetime import datetime
from typing import cast

from sqlmodel import Session, col, select

from inspector.duties.readings import load_readings
from inspector.errors import NotFound
from inspector.models.entries import Entry, SiteChanged
from inspector.models.logfile import FORMAT, KnownStorm, LogFile
from inspector.models.site import SiteProfile
from inspector.models.tables import EntryRow, Installation, Site, StormRow
from inspector.rules.facts import Facts


def lock_site(db: Session, site_id: str) -> Site:
    """Whoever changes a site's log or duties holds its row until the transaction ends."""
    db.flush()
    site = db.get(Site, site_id, with_for_update=True, populate_existing=True)
    if site is None:
        raise NotFound("There is no such site.")
    return site


def load_rows(db: Session, site_id: str) -> Sequence[EntryRow]:
    """The whole chain. Its first record opens the log with the site's profile."""
    query = select(EntryRow).where(EntryRow.site_id == site_id).order_by(col(EntryRow.seq))
    return db.exec(query).all()


def entries_of(rows: Sequence[EntryRow]) -> list[Entry]:
    return [row.record.stamped(row.hash) for row in rows if row.seq > 0]


def profile_of(rows: Sequence[EntryRow]) -> SiteProfile:
    """From the same read as the entries, so that the two always agree."""
    change = next(row.record.entry for row in reversed(rows) if row.kind == "site_changed")
    return cast(SiteChanged, change).site


def load_storms(db: Session, site_id: str) -> list[KnownStorm]:
    query = select(StormRow.body).where(StormRow.site_id == site_id).order_by(col(StormRow.key))
    return [KnownStorm.model_validate(body) for body in db.exec(query)]


def load_log(db: Session, site: Site, now: datetime, entries: list[Entry] | None = None) -> LogFile:
    """All that the rules need. Dry hours, which change no duty, are left out."""
    return LogFile.model_construct(
        format=FORMAT,
        site=site.profile,
        entries=entries_of(load_rows(db, site.id)) if entries is None else entries,
        rain=load_readings(db, site, now, dry=False),
        storms=load_storms(db, site.id),
        city=Installation.of(db).city.rules,
    )


def ground_facts(db: Session, site: Site, entries: Sequence[Entry], now: datetime) -> Facts:
    """The facts of the entries alone, for questions that rain has no part in."""
    log = LogFile.model_construct(
        format=FORMAT, site=site.profile, entries=list(entries), city=Installation.of(db).city.rules
    )
    return Facts(log, now)


def load_ground_facts(db: Session, site: Site, now: datetime) -> Facts:
    return ground_facts(db, site, entries_of(load_rows(db, site.id)), now)
