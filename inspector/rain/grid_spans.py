"""Puts sites on the MRMS grids, and records which hours of which cells are to be read."""

from collections.abc import Sequence
from datetime import date, datetime

from sqlmodel import Session, col, func, or_, select, update

from inspector.core.calendar import DAY, top_of_hour
from inspector.duties.known_hours import midnight_of
from inspector.duties.refresh import mark_for_refresh
from inspector.models.statements import insert_new
from inspector.models.tables import (
    GRID_CELL,
    Cell,
    Coverage,
    GridDay,
    GridSpan,
    ReadingRow,
    Site,
)
from inspector.rain.coverage import MOST_MOVES, in_use
from inspector.rain.fallback import ZERO_WAITS
from inspector.rain.feeds.mrms import CONUS, DOMAINS, Domain, domain_of

OFF_THE_GRIDS = "The radar grid has no figures for it."
_ON_A_GRID = or_(
    *(
        (col(Coverage.latitude) > d.south)
        & (col(Coverage.latitude) < d.north)
        & (col(Coverage.longitude) > d.west)
        & (col(Coverage.longitude) < d.east)
        for d in DOMAINS
    )
)


def join_grids(db: Session, now: datetime, *, stage4_on: bool) -> bool:
    """Put some coverages on their grids, or extend them there. Return False if none was left."""
    _leave_stage4_cells(db, now)
    waiting = select(Coverage).where(col(Coverage.needs_span), in_use(now), _ON_A_GRID)
    coverages = db.exec(waiting.limit(MOST_MOVES)).all()
    if not stage4_on:
        unplaced = update(Coverage).where(col(Coverage.cell_id).is_(None), ~_ON_A_GRID)
        db.exec(unplaced.where(col(Coverage.error).is_(None)).values(error=OFF_THE_GRIDS))
    if coverages:
        add_new_days(db, now)
        _add_spans(db, coverages, now, stage4_on=stage4_on)
        mark_for_refresh(db, now, col(Site.id).in_([c.site_id for c in coverages]))
    return bool(coverages)


def _leave_stage4_cells(db: Session, now: datetime) -> None:
    """End each coverage that only Stage IV serves at its last stored hour, and start another."""
    active = select(Cell.id).where(col(Cell.domain).is_(None), col(Cell.next_read).is_not(None))
    query = select(Coverage).where(
        col(Coverage.cell_id).in_(active), col(Coverage.until).is_(None), _ON_A_GRID
    )
    for old in db.exec(query.limit(MOST_MOVES)).all():
        latest = select(func.max(ReadingRow.end)).where(ReadingRow.cell_id == old.cell_id)
        last = min(db.exec(latest).one() or old.since, top_of_hour(now))
        old.until, old.needs_span = max(old.since, last), False
        place = old.model_dump(include={"latitude", "longitude"})
        db.add(Coverage(site_id=old.site_id, since=old.until, started=now, **place))


def _add_spans(
    db: Session, coverages: Sequence[Coverage], now: datetime, *, stage4_on: bool
) -> None:
    had = select(GridSpan.coverage_id, func.min(GridSpan.since)).where(
        col(GridSpan.coverage_id).in_([coverage.id for coverage in coverages])
    )
    read_from = dict(db.exec(had.group_by(col(GridSpan.coverage_id))).all())
    placed = [
        (c, d, _cell_at(d, c)) for c in coverages if (d := domain_of(c.latitude, c.longitude))
    ]
    insert_new(db, Cell, [cell for _, _, cell in placed])
    spans, earliest, with_earlier_days = [], dict[str, datetime](), []
    for coverage, domain, cell in placed:
        coverage.needs_span = False
        if coverage.cell_id not in (None, cell["id"]):
            continue
        coverage.cell_id, coverage.error, since = str(cell["id"]), None, coverage.since
        # Stage IV gives the earlier days in a request each, but not yet these days' zeros.
        if stage4_on and domain is CONUS and since < top_of_hour(now) - ZERO_WAITS:
            since = top_of_hour(now) - ZERO_WAITS
            with_earlier_days.append(coverage.cell_id)
        until = read_from.get(coverage.id, coverage.until)
        if until is None or since < until:
            span = {"coverage_id": coverage.id, "cell_id": cell["id"], "domain": domain.name}
            spans.append(span | {"since": since, "until": until})
            earliest[domain.name] = min(since, earliest.get(domain.name, since))
    insert_new(db, GridSpan, spans)
    db.exec(update(Cell).where(col(Cell.id).in_(with_earlier_days)).values(next_read=now))
    for name, since in earliest.items():
        cells = [span["cell_id"] for span in spans if span["domain"] == name]
        db.exec(update(Cell).where(col(Cell.id).in_(cells)).values(domain=name))
        _make_due(db, name, since, now)


def _cell_at(domain: Domain, coverage: Coverage) -> dict[str, object]:
    latitude, longitude = domain.center_of_cell(coverage.latitude, coverage.longitude)
    center = {"latitude": latitude, "longitude": longitude, "domain": domain.name}
    return {"id": f"{GRID_CELL}{latitude:.4f},{longitude:.4f}", **center}


def _make_due(db: Session, domain: str, since: datetime, now: datetime) -> None:
    for day in _days(min(since, now).date(), now.date()):
        first = max(since, midnight_of(day))
        row = db.get(GridDay, (domain, day)) or GridDay(domain=domain, day=day, since=first)
        row.since, row.due, row.reported = min(row.since, first), now, 0
        db.add(row)


def _days(first: date, last: date) -> list[date]:
    return [first + n * DAY for n in range((last - first).days + 1)]


def add_new_days(db: Session, now: datetime) -> None:
    """Add the days that have begun since the last run, in each domain that a site still needs."""
    latest = select(GridDay.domain, func.max(GridDay.day)).group_by(col(GridDay.domain))
    for domain, day in db.exec(latest).all():
        since, until = midnight_of(day + DAY), col(GridSpan.until)
        lasting = select(GridSpan.id).where(
            GridSpan.domain == domain, or_(until.is_(None), until > since)
        )
        if since <= now and db.exec(lasting.limit(1)).first():
            _make_due(db, domain, since, now)


def leave_grids(db: Session, now: datetime) -> None:
    """With MRMS turned off, hand its cells to Stage IV."""
    gridded = col(Cell.domain).is_not(None)
    if db.exec(select(Cell.id).where(gridded).limit(1)).first():
        db.exec(update(Cell).where(gridded).values(domain=None, next_read=now))
        lasting = col(GridSpan.until).is_(None)
        db.exec(update(GridSpan).where(lasting).values(until=top_of_hour(now)))
