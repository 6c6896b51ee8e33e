"""Chooses the rain that a site's next record must seal, and reads back what is sealed.

A record seals the readings of a storm that are new or changed since the chain last held them.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

from pydantic import TypeAdapter

from inspector.core.calendar import BEGINNING, DAY
from inspector.models.logfile import Reading, Revision
from inspector.models.record import Record, SealedRow
from inspector.models.values import parse_instant
from inspector.rules.assess import rain_duties
from inspector.rules.rain.sources import AIRPORT, RADAR
from inspector.rules.site_state import SiteState

READINGS = TypeAdapter(list[Reading])


class Slot(NamedTuple):
    """What stays the same when a reading is revised."""

    end: datetime
    source: str
    entry: str


# Nearly always one reading to a slot, but an imported log may have several that end together.
Slots = dict[Slot, list[Reading]]


def shows_rain(reading: Reading) -> bool:
    return bool(reading.inches or reading.earlier)


def _slot(reading: Reading) -> Slot:
    # Radar that catches up takes over an hour that is stored under the airport's own source.
    source = RADAR if reading.source == AIRPORT else reading.source
    return Slot(reading.end, source, reading.entry or "")


def by_slot(readings: Iterable[Reading]) -> Slots:
    """Group the readings that show rain, or once did. Any other leaves its slot empty."""
    slots: Slots = {}
    for reading in readings:
        held = slots.setdefault(_slot(reading), [])
        held += [reading] if shows_rain(reading) else []
    return slots


def sealed_in(record: Record, after: datetime | None = None) -> Slots:
    wanted = [r for r in record.rain if not after or parse_instant(r["end"]) > after]
    return by_slot(READINGS.validate_python(wanted))


def same_readings(ours: Sequence[Reading], theirs: Sequence[Reading]) -> bool:
    return sorted(map(_as_sealed, ours)) == sorted(map(_as_sealed, theirs))


def _as_sealed(reading: Reading) -> str:
    """Return a reading's content, whichever offset its times are written in."""
    versions: list[Revision | Reading] = [*reading.earlier, reading]
    figures = [
        (v.inches is None, float(v.inches or 0), v.known and v.known.timestamp(), v.via, v.grid)
        for v in versions
    ]
    return repr((reading.source, reading.start.timestamp(), figures))


def storm_slots(state: SiteState, checkpoint: datetime | None = None) -> Slots:
    """Return every source's readings of each storm, including storms since withdrawn."""
    wet = [reading for reading in state.log.rain if shows_rain(reading)]
    if not wet:
        return {}
    storms = [*filter(None, (d.storm for d in rain_duties(state, checkpoint))), *state.log.storms]
    # The day before the opening may hold hours that a revision has since made dry.
    spans = sorted((min(s.start, s.opened - DAY), s.stop) for s in storms)
    starts = [start for start, _ in spans]
    # The latest stop among the first n storms.
    stops = list(accumulate((stop for _, stop in spans), max, initial=BEGINNING))
    slots = {_slot(r) for r in wet if r.start < stops[bisect_left(starts, r.end)]}
    return by_slot(reading for reading in wet if _slot(reading) in slots)


def unsealed_rain(
    state: SiteState, rows: Sequence[SealedRow], checkpoint: datetime | None = None
) -> list[Reading]:
    """Return what the next record must seal. The rain up to `checkpoint` is sealed already."""
    sealed: Slots = {}
    for row in rows:
        # No reading is sealed much before it ends, so earlier records need not be parsed.
        if row.seals_rain and (not checkpoint or _received(row) >= checkpoint - DAY):
            sealed |= sealed_in(row.record, checkpoint)
    current, found = by_slot(filter(shows_rain, state.log.rain)), []
    for slot in sorted({*sealed, *storm_slots(state, checkpoint)}):
        was, now = sealed.get(slot, []), current.get(slot, [])
        if not same_readings(was, now):
            found += now or [_gone(was[0])]
    return found


def _received(row: SealedRow) -> datetime:
    return row.entry.received or row.received  # The entry has been parsed already.


def _gone(reading: Reading) -> Reading:
    """Return what is sealed for a reading that the site no longer has."""
    kept = reading.model_dump(include={"source", "start", "end", "entry"})
    return Reading(**kept, inches=None)
