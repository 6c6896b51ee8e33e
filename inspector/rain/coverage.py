"""Tracks which position, and so which radar cell, each active site's rain is read for."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import bindparam
from sqlalchemy.orm import Mapped
from sqlmodel import Session, and_, col, select, true, update

from inspector.core.calendar import top_of_hour
from inspector.duties.health import checked_in_future
from inspector.duties.readings import FIRST_READ
from inspector.duties.refresh import mark_for_refresh
from inspector.models.tables import Cell, Coverage, JobRun, Site

ROUND_IS_RECENT = timedelta(minutes=20)
# Sites updated per transaction. On SQLite, a transaction blocks every other writer.
MOST_MOVES = 1000
WATCHED = and_(
    col(Site.watch_start).is_not(None),
    col(Site.latitude).is_not(None),
    col(Site.closed_at).is_(None),
)
_CURRENT = select(Coverage).where(
    Coverage.site_id == bindparam("site"), col(Coverage.until).is_(None)
)


def is_watched(site: Site) -> bool:
    return bool(site.watch_start and site.latitude is not None and not site.closed_at)


def moved_sites(db: Session, flag: Mapped[bool], now: datetime) -> Sequence[Site]:
    """Lock and return the flagged sites, skipping those locked or last checked in the future."""
    current = col(Site.checked_at).is_(None) | ~checked_in_future(now)
    query = select(Site).where(flag == true(), current).limit(MOST_MOVES)
    return db.exec(query.with_for_update(key_share=True, skip_locked=True)).all()


def follow_sites(db: Session, now: datetime) -> None:
    """Start, move or end coverage as sites start work, move or close out."""
    for site in moved_sites(db, col(Site.needs_coverage), now):
        site.needs_coverage, coverage = False, current_coverage(db, site.id)
        if is_watched(site):
            _cover(db, site, coverage, now)
        elif coverage:
            coverage.until = max(coverage.since, top_of_hour(site.closed_at or now))


def _cover(db: Session, site: Site, coverage: Coverage | None, now: datetime) -> None:
    place: dict[str, Any] = {"latitude": site.latitude, "longitude": site.longitude}
    if coverage and (coverage.latitude, coverage.longitude) != tuple(place.values()):
        if coverage.cell_id is None:
            # The old position never gave any rain, so the new one covers its hours too.
            coverage.sqlmodel_update({**place, "asked": None, "error": None})
        else:
            coverage.until, coverage = top_of_hour(now), None
    ended = db.exec(select(Coverage.until).where(Coverage.site_id == site.id)).all()
    since = top_of_hour(max([site.watch_start or now, now - FIRST_READ, *filter(None, ended)]))
    if coverage is None:
        db.add(Coverage(site_id=site.id, since=since, **place))
    elif since < coverage.since:
        coverage.since = since
        wake_cell(db, coverage.cell_id, now)
    else:
        return
    mark_for_refresh(db, now, col(Site.id) == site.id)


def wake_cell(db: Session, cell_id: str | None, now: datetime) -> None:
    db.exec(update(Cell).where(col(Cell.id) == cell_id).values(next_read=now))


def current_coverage(db: Session, site_id: str) -> Coverage | None:
    return db.exec(_CURRENT, params={"site": site_id}).first()


def feed_has_tried(db: Session, site: Site, since: datetime, now: datetime) -> bool:
    """Return True if a recent run of the rain job covered the site from `since` on."""
    run = db.get(JobRun, "rain")
    if run is None or run.finished is None or run.holder or now - run.finished > ROUND_IS_RECENT:
        return False
    covering = select(Coverage.id).where(Coverage.site_id == site.id, Coverage.since <= since)
    return db.exec(covering).first() is not None
