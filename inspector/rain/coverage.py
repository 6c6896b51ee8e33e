"""Tracks which position, and so which radar cell, each active site's rain is read for."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import dropwhile, pairwise, takewhile
from typing import Any

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Mapped
from sqlmodel import Session, and_, col, func, or_, select, true, update

from inspector.core.calendar import top_of_hour
from inspector.duties.health import checked_in_future
from inspector.duties.load import load_rows
from inspector.duties.readings import FIRST_READ, in_order
from inspector.duties.refresh import mark_for_refresh
from inspector.models.entries import SiteChanged
from inspector.models.site import SiteProfile
from inspector.models.tables import Cell, Coverage, GridSpan, JobRun, ReadingRow, Site
from inspector.rules.rain.revisions import FEED_LAG
from inspector.rules.rain.sources import RADAR

ROUND_IS_RECENT = timedelta(minutes=20)
# Stage IV rescales an hour for up to nine days after it.
REVISED_FOR = timedelta(days=11)
# Sites updated per transaction. On SQLite, a transaction blocks every other writer.
MOST_MOVES = 1000
WATCHED = and_(
    col(Site.watch_start).is_not(None),
    col(Site.latitude).is_not(None),
    col(Site.closed_at).is_(None),
)


def is_watched(site: Site) -> bool:
    return bool(site.watch_start and site.latitude is not None and not site.closed_at)


def moved_sites(db: Session, flag: Mapped[bool], now: datetime) -> Sequence[Site]:
    """Lock and return the flagged sites, skipping those locked or last checked in the future."""
    current = col(Site.checked_at).is_(None) | ~checked_in_future(now)
    query = select(Site).where(flag == true(), current).limit(MOST_MOVES)
    return db.exec(query.with_for_update(key_share=True, skip_locked=True)).all()


def in_use(now: datetime) -> ColumnElement[bool]:
    """Match the coverages whose hours may still be read or revised."""
    until, lately = col(Coverage.until), now - REVISED_FOR
    recent = or_(until.is_(None), until > lately, col(Coverage.started) > lately)
    return and_(recent, ~col(Coverage.mistyped))


def follow_sites(db: Session, now: datetime) -> bool:
    """Start, move or end coverage as sites start work, move or close out.

    Return True if more sites may be waiting.
    """
    sites = moved_sites(db, col(Site.needs_coverage), now)
    histories: dict[str, list[Coverage]] = {site.id: [] for site in sites}
    query = select(Coverage).where(col(Coverage.site_id).in_(histories))
    for coverage in db.exec(query.order_by(col(Coverage.id))) if sites else ():
        histories[coverage.site_id].append(coverage)
    if changed := [s.id for s in sites if _follow(db, s, in_order(histories[s.id]), now)]:
        mark_for_refresh(db, now, col(Site.id).in_(changed))
    return len(sites) == MOST_MOVES


def _place(of: Site | SiteProfile | Coverage) -> tuple[float | None, float | None]:
    return of.latitude, of.longitude


def _follow(db: Session, site: Site, history: list[Coverage], now: datetime) -> bool:
    """Bring a site's coverages up to date. Return True if it needs other hours than before."""
    site.needs_coverage = False
    kept = [coverage for coverage in history if not coverage.mistyped]
    latest = list(takewhile(lambda c: _place(c) == _place(kept[-1]), reversed(kept)))
    moved = bool(latest) and _place(latest[0]) != _place(site)
    corrected = moved and _was_mistyped(db, latest[0])
    current = next((coverage for coverage in latest if coverage.until is None), None)
    if current and moved and not corrected and current.cell_id is None and is_watched(site):
        # The old position never gave any rain, so the new one covers its hours too.
        current.sqlmodel_update(site.model_dump(include={"latitude", "longitude"}))
        current.asked, current.error, current.needs_span = None, None, True
    elif current and (moved or not is_watched(site)):
        _end(db, current, site.closed_at or now)
        current = None
    for coverage in latest if corrected else ():
        coverage.mistyped, coverage.needs_span = True, False
    if corrected and latest[-1] is history[0]:
        history = [*_take_in_imported_hours(db, site, history[0], now), *history]
    if not (is_watched(site) or (corrected and site.latitude is not None and site.watch_start)):
        return False
    return _cover(db, site, current, history, now)


def _was_mistyped(db: Session, coverage: Coverage) -> bool:
    """Return whether the entry that took the site from this position called it a mistake."""
    changes = _changes_newest_first(db, coverage.site_id)
    since_then = takewhile(lambda change: _place(change.site) != _place(coverage), changes)
    return any(change.position_was_wrong for change in list(since_then)[-1:])


def _changes_newest_first(db: Session, site_id: str) -> list[SiteChanged]:
    entries = (row.entry for row in reversed(load_rows(db, site_id)))
    return [entry for entry in entries if isinstance(entry, SiteChanged)]


def _take_in_imported_hours(
    db: Session, site: Site, wrong: Coverage, now: datetime
) -> list[Coverage]:
    """Start a site's first coverage where its imported radar of the same wrong position starts.

    If the log tells of a move to there, return a coverage that keeps the hours before it apart.
    """
    own = ReadingRow.site_id == site.id, ReadingRow.source == RADAR
    if (first := db.exec(select(func.min(ReadingRow.start)).where(*own)).one()) is None:
        return []
    wrong.since = since = min(wrong.since, top_of_hour(max(first, site.watch_start or first)))
    changes = _changes_newest_first(db, site.id)
    for after, before in pairwise(dropwhile(lambda c: _place(c.site) != _place(wrong), changes)):
        moved = _place(before.site) not in (_place(after.site), (None, None))
        if moved and not after.position_was_wrong and since < top_of_hour(after.at):
            wrong.since = min(top_of_hour(after.at), wrong.until or now)
            place = before.site.model_dump(include={"latitude", "longitude"})
            earlier = Coverage(
                site_id=site.id, since=since, until=wrong.since, started=now, **place
            )
            db.add(earlier)
            return [earlier]
    return []


def _end(db: Session, coverage: Coverage, when: datetime) -> None:
    coverage.until = until = max(coverage.since, top_of_hour(when))
    lasting = col(GridSpan.coverage_id) == coverage.id, col(GridSpan.until).is_(None)
    db.exec(update(GridSpan).where(*lasting).values(until=until))


def _cover(
    db: Session, site: Site, current: Coverage | None, history: Sequence[Coverage], now: datetime
) -> bool:
    kept = [coverage for coverage in history if not coverage.mistyped]
    first = min([now - FIRST_READ, *(c.since for c in history if c.mistyped)])
    start = top_of_hour(max(site.watch_start or now, first))
    backdated = bool(kept) and start < kept[0].since
    if backdated:
        _cover_earlier(db, kept[0], start, now)
    if current is None:
        since = max([start, *(c.until for c in kept if c.until)])
        place: dict[str, Any] = {"latitude": site.latitude, "longitude": site.longitude}
        until = site.closed_at and max(since, top_of_hour(site.closed_at))
        db.add(Coverage(site_id=site.id, since=since, until=until, started=now, **place))
    return backdated or current is None


def _cover_earlier(db: Session, first: Coverage, since: datetime, now: datetime) -> None:
    """Have the hours before a site's first coverage read, at the position that it then had."""
    if first.until is None:
        first.since, first.needs_span = since, True
        wake_cell(db, first.cell_id, now)
    else:  # Its cell may be of a feed that is no longer the first choice.
        place = first.model_dump(include={"site_id", "latitude", "longitude"})
        db.add(Coverage(since=since, until=first.since, started=now, **place))


def awaits_first_read(db: Session, site_id: str, now: datetime) -> bool:
    """Return True if a site's new position is still queued for Stage IV."""
    new = col(Coverage.site_id) == site_id, col(Coverage.started) > now - FEED_LAG
    queued = select(Cell.id).join(Coverage).where(*new, col(Cell.next_read) <= now)
    return db.exec(queued).first() is not None


def wake_cell(db: Session, cell_id: str | None, now: datetime) -> None:
    db.exec(update(Cell).where(col(Cell.id) == cell_id).values(next_read=now))


def feed_has_tried(db: Session, site: Site, since: datetime, now: datetime) -> bool:
    """Return True if a recent run of the rain job covered the site from `since` on."""
    run = db.get(JobRun, "rain")
    if run is None or run.finished is None or run.holder or now - run.finished > ROUND_IS_RECENT:
        return False
    covering = select(Coverage.id).where(Coverage.site_id == site.id, Coverage.since <= since)
    # A cell is due at each hour, so only one that the last run left waiting is queued.
    queued = awaits_first_read(db, site.id, min(now, run.finished))
    return db.exec(covering).first() is not None and not queued
