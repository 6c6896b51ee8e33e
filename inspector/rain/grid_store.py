"""Stores a grid file's figures: a row for each wet cell, and one row for all the dry ones."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import Session, and_, col, func, or_, select, update

from inspector.core.calendar import HOUR
from inspector.core.runtime import utc_now
from inspector.duties.known_hours import bit_of, day_of_hour
from inspector.models.database import Database
from inspector.models.statements import AnyRow, fetch, insert_new
from inspector.models.tables import Cell, FeedDay, GridDay, GridFile, GridSpan, ReadingRow
from inspector.rain.feeds.mrms import RainGrid
from inspector.rain.hourly_store import Origin, mark_cells, replace_figure, replaced_figure
from inspector.rules.rain.gaps import settled_by
from inspector.rules.rain.sources import RADAR, VIA_PASSES

# On SQLite, a transaction blocks every other writer.
CELLS_AT_ONCE = 1000


def spans_over(domain: str, end: datetime) -> ColumnElement[bool]:
    """Match the spans that need the hour with this end."""
    lasting = or_(col(GridSpan.until).is_(None), col(GridSpan.until) >= end)
    return and_(col(GridSpan.domain) == domain, col(GridSpan.since) < end, lasting)


def unread_cells(db: Session, file: GridFile) -> Sequence[AnyRow]:
    """Return the cells that a file has yet to be read for, each with its oldest span's id."""
    oldest = func.min(GridSpan.id)
    query = (
        select(Cell.id, Cell.latitude, Cell.longitude, oldest.label("span_id"))
        .join(GridSpan)
        .where(spans_over(file.domain, file.end))
        .group_by(col(Cell.id))
        .having(oldest > file.read_through)
    )
    return fetch(db, query)


def store_grid(database: Database, file: GridFile, grid: RainGrid, cells: Sequence[AnyRow]) -> None:
    """Store these cells' figures. Until `note_read`, the dry ones are still unknown."""
    with database.read() as db:
        first = db.get(GridFile, (file.domain, file.end, 1)) if file.pass_number == 2 else None
    for at in range(0, len(cells), CELLS_AT_ONCE):
        with database.write() as db:
            _store_cells(db, file, first, grid, cells[at : at + CELLS_AT_ONCE])


def _store_cells(
    db: Session, file: GridFile, first: GridFile | None, grid: RainGrid, cells: Sequence[AnyRow]
) -> None:
    now, end, ids = utc_now(), file.end, [cell.id for cell in cells]
    origin = Origin(VIA_PASSES[file.pass_number], grid.digest)
    of_the_hour = select(ReadingRow).where(col(ReadingRow.cell_id).in_(ids), ReadingRow.end == end)
    stored = {row.cell_id: row for row in db.exec(of_the_hour)}
    gaps = set(db.exec(select(FeedDay.cell_id).where(_of_day(ids, end), _has_gap(end))))
    new: list[dict[str, Any]] = []
    changed, unknown = [], set()
    for cell_id, latitude, longitude, span_id in cells:
        inches, row = grid.inches(latitude, longitude), stored.get(cell_id)
        if inches is None:
            if not (row and row.grid):
                unknown.add(cell_id)
        elif row:
            if replace_figure(row, inches, origin, now):
                changed.append(cell_id)
        elif inches:
            earlier = _dry_before(first, span_id) if cell_id not in gaps else []
            new.append({"cell_id": cell_id, "inches": str(inches), "earlier": earlier})
            changed.append(cell_id)
    hour = {"source": RADAR, "start": end - HOUR, "end": end, "dry": False, "known": now}
    insert_new(db, ReadingRow, [hour | origin._asdict() | row for row in new])
    _set_gaps(db, end, sorted(unknown - gaps), sorted(gaps - unknown), now)
    if end <= settled_by(now):
        changed.extend(gaps ^ unknown)
    if changed:
        mark_cells(db, changed, end - HOUR, now)


def _dry_before(first: GridFile | None, span_id: int) -> list[dict[str, object]]:
    """Return Pass 1's zero as a replaced figure, if that file was read for the cell."""
    if first and first.known and span_id <= first.read_through:
        return [replaced_figure("0", first.known, VIA_PASSES[1], first.digest)]
    return []


def _of_day(cells: Sequence[str], end: datetime) -> ColumnElement[bool]:
    return and_(col(FeedDay.cell_id).in_(cells), col(FeedDay.day) == day_of_hour(end))


def _has_gap(end: datetime) -> ColumnElement[bool]:
    return col(FeedDay.grid_gaps).bitwise_and(bit_of(end)) != 0


def _set_gaps(
    db: Session, end: datetime, opened: Sequence[str], filled: Sequence[str], now: datetime
) -> None:
    """Record the cells that a file has no figure for, and have the other feeds asked."""
    if not (opened or filled):
        return
    blank = {"day": day_of_hour(end), "asked": now, "known_hours": 0, "grid_gaps": 0}
    insert_new(db, FeedDay, [blank | {"cell_id": cell} for cell in opened])
    for cells, change in ((opened, bit_of(end)), (filled, -bit_of(end))):
        db.exec(
            update(FeedDay).where(_of_day(cells, end)).values(grid_gaps=FeedDay.grid_gaps + change)
        )
    db.exec(update(Cell).where(col(Cell.id).in_(opened)).values(next_read=now))


def note_read(db: Session, file: GridFile, newest_span: int, now: datetime) -> None:
    """Record that a file has been read for every span so far. Its cells with no row are dry."""
    file.read_through, file.error = newest_span, None
    db.merge(file)
    earlier = col(GridFile.domain) == file.domain, col(GridFile.pass_number) < file.pass_number
    db.exec(update(GridFile).where(*earlier, col(GridFile.end) == file.end).values(error=None))
    day, hour = db.get_one(GridDay, (file.domain, day_of_hour(file.end))), (file.end - HOUR).hour
    had = day.read_through[hour]
    day.read_through = [*day.read_through[:hour], newest_span, *day.read_through[hour + 1 :]]
    # A dry hour triggers a refresh only if it had already been counted as unknown.
    if had < newest_span and file.end <= settled_by(now):
        waited = spans_over(file.domain, file.end), col(GridSpan.id) > had
        mark_cells(db, select(GridSpan.cell_id).where(*waited), file.end - HOUR, now)
