"""Stores the rain of each radar cell by hour, keeping replaced values as revisions."""

from collections.abc import Collection
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import Select
from sqlmodel import Session, col, select

from inspector.core.calendar import HOUR
from inspector.duties.known_hours import bit_of, ends_of
from inspector.duties.refresh import mark_rain
from inspector.models.logfile import Revision
from inspector.models.tables import Coverage, FeedDay, ReadingRow, Site
from inspector.rain.feeds.service import Hours
from inspector.rules.rain.gaps import settled_by
from inspector.rules.rain.sources import (
    AIRPORT,
    RADAR,
    VIA_PASS_1,
    VIA_PASS_2,
    VIA_STAGE4,
    is_airport_id,
)

AIRPORT_RANK, STAGE4_RANK = 0, 1
GRID_RANKS: dict[str | None, int] = {VIA_PASS_1: 2, VIA_PASS_2: 3}


class Origin(NamedTuple):
    """The feed that gave a figure, and the digest of its grid file if it has one."""

    via: str | None
    grid: str | None = None


FROM_STAGE4 = Origin(VIA_STAGE4)


def rank_of(via: str | None) -> int:
    """Rank a feed. A figure is replaced only by one from a feed of equal or higher rank."""
    return AIRPORT_RANK if is_airport_id(via) else GRID_RANKS.get(via, STAGE4_RANK)


def feed_day(db: Session, cell_id: str, day: date, now: datetime) -> FeedDay:
    row = db.get(FeedDay, (cell_id, day)) or FeedDay(cell_id=cell_id, day=day, asked=now)
    db.add(row)
    return row


def stored_hours(db: Session, cell_id: str, day: date) -> dict[datetime, ReadingRow]:
    first, *_, last = ends_of(day)
    within = (ReadingRow.cell_id == cell_id, col(ReadingRow.end).between(first, last))
    return {row.end: row for row in db.exec(select(ReadingRow).where(*within))}


def store_hours(
    db: Session, cell_id: str, day: date, hours: Hours, origin: Origin, now: datetime
) -> None:
    """Store a day's hours. An hour missing from `hours` keeps its stored value."""
    stored, progress = stored_hours(db, cell_id, day), feed_day(db, cell_id, day, now)
    changed: list[datetime] = []
    for end in (end for end in ends_of(day) if end in hours and end <= now):
        inches, row = hours[end], stored.get(end)
        if row is None:
            figure = {"inches": str(inches), "dry": not inches, "known": now, **origin._asdict()}
            db.add(ReadingRow(cell_id=cell_id, source=RADAR, start=end - HOUR, end=end, **figure))
            # A dry hour triggers a refresh only if it had already been counted as unknown.
            if inches or end <= settled_by(now):
                changed.append(end)
        elif replace_figure(row, inches, origin, now):
            changed.append(end)
        if row is None or row.source == RADAR:
            progress.known_hours |= bit_of(end)
    if changed:
        mark_cells(db, [cell_id], changed[0] - HOUR, now)


def replace_figure(row: ReadingRow, inches: Decimal, origin: Origin, now: datetime) -> bool:
    """Give a stored hour a feed's figure, unless it has a better feed's. Return True if it changed.

    Rain that is only confirmed by the same service stays as it is, since it may be sealed.
    """
    had, new = rank_of(row.via), rank_of(origin.via)
    same = row.inches is not None and Decimal(row.inches) == inches
    same_service = new == had or (row.grid and origin.grid)
    if new < had or (same and same_service and not row.dry):
        return False
    if not (same and row.dry):
        _keep_and_replace(row, inches, now)
    was_apart = row.source == AIRPORT and new > AIRPORT_RANK
    row.via, row.grid, row.source = *origin, RADAR if was_apart else row.source
    return was_apart or not row.dry


def replaced_figure(
    inches: str | Decimal, known: datetime, via: str | None = None, grid: str | None = None
) -> dict[str, object]:
    old = Revision(inches=Decimal(inches), known=known, via=via, grid=grid)
    return old.model_dump(mode="json", exclude_none=True)


def revise(row: ReadingRow, inches: Decimal, now: datetime) -> bool:
    if row.inches is not None and Decimal(row.inches) == inches:
        return False
    _keep_and_replace(row, inches, now)
    return True


def _keep_and_replace(row: ReadingRow, inches: Decimal, now: datetime) -> None:
    if row.inches is not None:
        old = replaced_figure(row.inches, row.known or now, row.via, row.grid)
        row.earlier = [*row.earlier, old]
    row.inches, row.dry, row.known = str(inches), not (inches or row.earlier), now


def mark_cells(
    db: Session, cells: Collection[str] | Select[str], since: datetime, now: datetime
) -> None:
    """Tell the deadlines job that the rain has changed at the sites in these cells."""
    covered = select(Coverage.site_id).where(col(Coverage.cell_id).in_(cells))
    mark_rain(db, since, now, col(Site.id).in_(covered))
