"""Stores a site's own readings. A logger's duplicates are ignored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import islice
from typing import Any

from sqlmodel import Session, col, insert, select

from inspector.core.errors import Conflict, FieldError, Invalid
from inspector.core.formatting import TimeFormatter
from inspector.duties.cache import has_possible_rain
from inspector.duties.refresh import refresh
from inspector.models.tables import ReadingRow, Site
from inspector.models.values import MOST_INCHES
from inspector.rain.files.spans import GaugeReading
from inspector.rain.hourly_store import revise
from inspector.rules.rain.sources import LOGGER

CLOCK_DRIFT = timedelta(minutes=5)
BATCH = 5000


@dataclass
class Merge:
    """Incoming readings, matched to stored rows by end time. `revised` holds (new, old) pairs."""

    new: list[GaugeReading] = field(default_factory=list)
    revised: list[tuple[GaugeReading, ReadingRow]] = field(default_factory=list)
    same: int = 0


def _merge(db: Session, site: Site, incoming: Sequence[GaugeReading]) -> Merge:
    """Compare a logger's sorted readings with those stored."""
    found = Merge()
    query = select(ReadingRow).where(
        ReadingRow.site_id == site.id,
        ReadingRow.source == LOGGER,
        ReadingRow.end > incoming[0].start,
        ReadingRow.start < incoming[-1].end,
    )
    stored = {row.end: row for row in db.exec(query.order_by(col(ReadingRow.id)))}
    for reading in incoming:
        row = stored.get(reading.end)
        if row is None:
            found.new.append(reading)
        elif reading.amount is None or (row.inches and Decimal(row.inches) == reading.amount):
            found.same += 1
        else:
            found.revised.append((reading, row))
    _check_overlaps(found, stored.values(), TimeFormatter(site.zone))
    return found


def _check_overlaps(found: Merge, stored: Iterable[ReadingRow], say: TimeFormatter) -> None:
    """Refuse overlapping wet readings, which would count the same rain twice."""
    replaced = {row.end for _, row in found.revised}
    wet = [(r.start, r.end) for r in stored if r.end not in replaced and Decimal(r.inches or 0)]
    wet += [c[:2] for c in (*found.new, *(reading for reading, _ in found.revised)) if c.amount]
    latest = None
    for start, end in sorted(wet):
        if latest and start < latest:
            why = f"The rain up to {say.stamp(end)} overlaps another reading of this gauge."
            raise Conflict([FieldError("readings", why)])
        latest = end


def row_values(
    reading: GaugeReading, known: datetime, earlier: list[dict[str, Any]]
) -> dict[str, Any]:
    return {
        "start": reading.start,
        "end": reading.end,
        "inches": None if reading.amount is None else str(reading.amount),
        "dry": reading.amount == 0 and not earlier,
        "known": known,
        "earlier": earlier,
    }


def insert_rows(db: Session, rows: Iterable[dict[str, Any]], **common: str) -> None:
    waiting = iter(rows)
    while batch := [row | common for row in islice(waiting, BATCH)]:
        db.exec(insert(ReadingRow).execution_options(render_nulls=True), params=batch)


def check_amount(inches: Decimal | None, field: str) -> None:
    """Refuse more rain than one reading of a gauge can hold."""
    if inches is not None and inches > MOST_INCHES:
        why = f"A reading may be {MOST_INCHES} in at most, not {inches}. Check the decimal point."
        raise Invalid.field(field, why)


def add_logged(db: Session, site: Site, incoming: Sequence[GaugeReading], now: datetime) -> Merge:
    """Store a logger's readings, revising changed ones. The caller holds the site's lock."""
    incoming = sorted(set(incoming), key=lambda reading: reading.end)
    if len({reading.end for reading in incoming}) < len(incoming):
        raise Invalid.field("readings", "Two different readings end at the same time.")
    if incoming[-1].end > now + CLOCK_DRIFT:
        raise Invalid.field("readings", "A reading ends in the future. Check the logger's clock.")
    for reading in incoming:
        check_amount(reading.amount, "readings")
    found = _merge(db, site, incoming)
    rows = (row_values(reading, now, []) for reading in found.new)
    insert_rows(db, rows, site_id=site.id, source=LOGGER)
    for reading, row in found.revised:
        row.start = reading.start
        revise(row, reading.amount or Decimal(0), now)
    # Dry readings change no duty, unless they settle a doubt that the gauge raised.
    settles = found.new and has_possible_rain(db, site.id, found.new[0].start)
    if found.revised or settles or any(reading.amount != 0 for reading in found.new):
        refresh(db, site, now, after_entry=True)
    elif found.new and site.unknown_hours:
        site.next_reminder = now
    return found
