"""Decides when the rain of a mistyped position gives way to that of the right one."""

from datetime import datetime

from sqlmodel import Session, col, select

from inspector.core.calendar import DAY, HOUR
from inspector.duties.known_hours import KnownHours, missing_hours
from inspector.duties.readings import Dry, load_readings
from inspector.duties.refresh import mark_for_refresh
from inspector.models.tables import Coverage, Site
from inspector.rain.coverage import awaits_first_read
from inspector.rain.feeds.mrms import domain_of
from inspector.rules.rain.sources import AIRPORT, RADAR

# Rain that is known to be another place's must not hold a site to a duty for long.
LONGEST_WAIT = DAY


def finish_corrections(db: Session, now: datetime) -> None:
    """Replace a mistyped position's rain, once the feeds have given the right one's.

    Any sooner, and a storm that fell on both would be withdrawn and then announced again.
    """
    waiting: dict[str, list[Coverage]] = {}
    query = select(Coverage).where(col(Coverage.mistyped), col(Coverage.replaced).is_(None))
    for coverage in db.exec(query):
        waiting.setdefault(coverage.site_id, []).append(coverage)
    for site_id, wrong in waiting.items():
        if not (awaits_first_read(db, site_id, now) or _awaits_a_storm(db, wrong, now)):
            for coverage in wrong:
                coverage.replaced = now
            mark_for_refresh(db, now, col(Site.id) == site_id)


def _awaits_a_storm(db: Session, wrong: list[Coverage], now: datetime) -> bool:
    """Return True if the right place still lacks an hour that the wrong one had, near its rain."""
    site = db.get_one(Site, wrong[0].site_id)
    since, until = min(c.since for c in wrong), max(c.until or now for c in wrong)
    readings = load_readings(db, site, now, dry=Dry.BARE, since=since, until=until)
    shown = [r for r in readings if r.source in (RADAR, AIRPORT) and r.inches is not None]
    wet = [reading.end for reading in shown if reading.inches]
    lacking = _unread_hours(db, site, since, until, now)
    return any(abs(r.end - end) <= DAY for r in shown if r.end in lacking for end in wet)


def _unread_hours(
    db: Session, site: Site, since: datetime, until: datetime, now: datetime
) -> set[datetime]:
    """Return the end of each hour that the right place lacks, and that is still worth a wait."""
    query = select(Coverage).where(
        Coverage.site_id == site.id,
        ~col(Coverage.mistyped),
        col(Coverage.started) > now - LONGEST_WAIT,
    )
    # No radar reaches a place off the grids, so its hours will never come.
    right = [c for c in db.exec(query) if domain_of(c.latitude, c.longitude)]
    known = KnownHours(db, [c.cell_id for c in right if c.cell_id], since).by_any
    return {
        start + HOUR
        for c in right
        for start in missing_hours(known.get(c.cell_id or "", {}), c.since, c.until or until)
    }
