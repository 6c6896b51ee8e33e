"""Takes in a site's own readings, from a file or a logger. Sending one twice adds nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import islice
from typing import Any

from sqlmodel import Session, col, insert, select

from inspector.core.errors import Conflict, FieldError, Invalid
from inspector.core.formatting import TimeFormatter
from inspector.duties.refresh import refresh
from inspector.models.tables import ReadingRow, Site
from inspector.models.values import MOST_INCHES
from inspector.rain.files.spans import GaugeReading
from inspector.rain.hourly_store import replaced_figure, revise
from inspector.rules.rain.sources import LOGGER
from inspector.rules.site_state import SiteState

CLOCK_DRIFT = timedelta(minutes=5)
BATCH = 5000


@dataclass
class Merge:
    """A reading is known by its end. `revised` pairs a new figure with the row that it replaces."""

    new: list[GaugeReading] = field(default_factory=list)
    revised: list[tuple[GaugeReading, ReadingRow]] = field(default_factory=list)
    same: int = 0

    @property
    def adds_nothing(self) -> bool:
        return not self.revised and all(catch.amount is None for catch in self.new)


def merge(
    db: Session,
    site: Site,
    source: str,
    catches: Sequence[GaugeReading],
    state: SiteState | None = None,
) -> Merge:
    """`catches` are in order. With `facts`, the readings of void files are passed over."""
    found = Merge()
    if not catches:
        return found
    query = select(ReadingRow).where(
        ReadingRow.site_id == site.id,
        ReadingRow.source == source,
        ReadingRow.end > catches[0].start,
        ReadingRow.start < catches[-1].end,
    )
    rows = db.exec(query.order_by(col(ReadingRow.id)))
    stored = {r.end: r for r in rows if not (state and r.entry and r.entry not in state.by_id)}
    for catch in catches:
        row = stored.get(catch.end)
        if row is None:
            found.new.append(catch)
        elif catch.amount is None or (row.inches and Decimal(row.inches) == catch.amount):
            found.same += 1
        else:
            found.revised.append((catch, row))
    _check_overlaps(found, stored.values(), TimeFormatter(site.zone))
    return found


def _check_overlaps(found: Merge, stored: Iterable[ReadingRow], say: TimeFormatter) -> None:
    """Two wet readings of one gauge that overlap would count the same rain twice."""
    replaced = {row.end for _, row in found.revised}
    wet = [(r.start, r.end) for r in stored if r.end not in replaced and Decimal(r.inches or 0)]
    wet += [c[:2] for c in (*found.new, *(catch for catch, _ in found.revised)) if c.amount]
    latest = None
    for start, end in sorted(wet):
        if latest and start < latest:
            why = f"The rain up to {say.stamp(end)} overlaps another reading of this gauge."
            raise Conflict([FieldError("readings", why)])
        latest = end


def row_values(catch: GaugeReading, replaces: ReadingRow | None, now: datetime) -> dict[str, Any]:
    earlier = list(replaces.earlier) if replaces else []
    if replaces and replaces.inches is not None:
        earlier.append(replaced_figure(replaces.inches, replaces.known or now))
    return {
        "start": catch.start,
        "end": catch.end,
        "inches": None if catch.amount is None else str(catch.amount),
        "dry": catch.amount == 0 and not earlier,
        "known": now,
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


def add_logged(db: Session, site: Site, catches: Sequence[GaugeReading], now: datetime) -> Merge:
    """The caller holds the site's lock. A figure that is sent again differently is a revision."""
    catches = sorted(set(catches), key=lambda catch: catch.end)
    if len({catch.end for catch in catches}) < len(catches):
        raise Invalid.field("readings", "Two different readings end at the same time.")
    if catches[-1].end > now + CLOCK_DRIFT:
        raise Invalid.field("readings", "A reading ends in the future. Check the logger's clock.")
    for catch in catches:
        check_amount(catch.amount, "readings")
    found = merge(db, site, LOGGER, catches)
    rows = (row_values(catch, None, now) for catch in found.new)
    insert_rows(db, rows, site_id=site.id, source=LOGGER)
    for catch, row in found.revised:
        row.start = catch.start
        revise(row, catch.amount or Decimal(0), now)
    if found.revised or any(catch.amount != 0 for catch in found.new):
        refresh(db, site, now, after_entry=True)
    elif found.new and site.unknown_hours:
        site.next_reminder = now
    return found
