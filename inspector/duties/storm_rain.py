"""How much rain fell at many sites during one storm."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from sqlmodel import Session

from inspector.core.calendar import top_of_hour
from inspector.duties.load import load_states
from inspector.duties.readings import Dry, Radar, Rain
from inspector.duties.unknown_rain import with_gauge_entries
from inspector.models.logfile import Reading
from inspector.models.tables import Site
from inspector.rules.duty import LONGEST_DAILY
from inspector.rules.rain.gaps import unknown_spans
from inspector.rules.rain.sources import RADAR
from inspector.rules.rain.sums import ZERO, total_of


@dataclass(frozen=True)
class Fall:
    """The wettest source's total. `at_most` if it includes a reading of several days."""

    inches: Decimal
    source: str
    at_most: bool


def rain_between(
    db: Session, sites: Sequence[Site], start: datetime, end: datetime, now: datetime
) -> dict[str, Fall | None]:
    """Return what fell at each site, or None where readings do not cover the whole span.

    A site's log is read only if radar has a gap, or it has a gauge file that may be void.
    """
    rain, last_hour = Rain(db, sites, dry=Dry.NOTHING, since=start, until=end), top_of_hour(end)
    starts = {site.id: max(start, site.watch_start or start) for site in sites}
    wet = {site.id: rain.of(site, now) for site in sites}
    whole = {site.id: rain.radar.is_whole(site, starts[site.id], last_hour) for site in sites}
    doubtful = [site for site in sites if not whole[site.id] or any(r.entry for r in wet[site.id])]
    states, fuller = load_states(db, doubtful, now), Rain(db, doubtful, dry=Dry.BARE, since=start)
    falls: dict[str, Fall | None] = {}
    for site in sites:
        since, readings, known = starts[site.id], wet[site.id], whole[site.id]
        if state := states.get(site.id):
            # A gauge that is read after the storm still holds its rain.
            later = with_gauge_entries(fuller.of(site, now), state, start)
            readings = [reading for reading in later if reading.start < end]
            known = known or not any(unknown_spans(readings, since, last_hour))
            # Work that began in the storm's last hour leaves no gap, and perhaps no reading.
            known = known and (since < last_hour or any(r.inches is not None for r in readings))
        falls[site.id] = _wettest(readings) if known else None
    return falls


def may_be_unknown(
    db: Session, sites: Sequence[Site], start: datetime, end: datetime
) -> list[Site]:
    """Leave out the sites that radar covered throughout, whose rain is surely known."""
    radar, last_hour = Radar(db, sites, start), top_of_hour(end)
    starts = ((site, max(start, site.watch_start or start)) for site in sites)
    return [
        site
        for site, since in starts
        if since >= last_hour or not radar.is_whole(site, since, last_hour)
    ]


def _wettest(readings: Sequence[Reading]) -> Fall:
    by_source: dict[str, list[Reading]] = {}
    for reading in (reading for reading in readings if reading.inches is not None):
        by_source.setdefault(reading.source, []).append(reading)
    falls = (
        Fall(total_of(own), source, any(r.inches and r.end - r.start > LONGEST_DAILY for r in own))
        for source, own in by_source.items()
    )
    # Radar's dry hours are not loaded.
    return max(falls, key=lambda fall: fall.inches, default=Fall(ZERO, RADAR, False))
