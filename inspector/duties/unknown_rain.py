"""A site's rain as people read it: day by day, with its silences."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal

from sqlmodel import Session

from inspector.core.calendar import DAY, top_of_hour
from inspector.duties.load import load_ground_facts
from inspector.duties.readings import FAR_OFF, Dry, Radar, load_readings
from inspector.models.logfile import Reading
from inspector.models.tables import Site
from inspector.rules.books.loader import CITY_RAIN
from inspector.rules.rain.gaps import Span, conclusive, settled_by, silences
from inspector.rules.site_state import Facts

# Longer ago than this, no gauge can still tell what fell.
GAUGE_MEMORY = timedelta(days=7)


def every_reading(
    db: Session, site: Site, facts: Facts, since: datetime, until: datetime = FAR_OFF
) -> list[Reading]:
    """Dry hours and the site's gauge too."""
    stored = facts.standing(
        load_readings(db, site, facts.now, dry=Dry.BARE, since=since, until=until)
    )
    readings = [r for r in stored + facts.gauge_readings if since < r.end <= min(facts.now, until)]
    return sorted(readings, key=lambda reading: reading.end)


def threshold_of(facts: Facts) -> Decimal:
    return facts.rule(CITY_RAIN).amount("inches", facts.day(facts.now))


def recent_silences(readings: Sequence[Reading], facts: Facts) -> list[Span]:
    """The unknown rain that a gauge reading could still settle."""
    if facts.watch is None or facts.close_out:
        return []
    since = max(facts.watch, facts.now - GAUGE_MEMORY)
    return list(silences(conclusive(readings, threshold_of(facts)), since, settled_by(facts.now)))


def load_recent_silences(db: Session, site: Site, radar: Radar, now: datetime) -> list[Span]:
    """The log is read only if radar has a hole."""
    if site.watch_start is None or site.closed_at:
        return []
    since = max(site.watch_start, now - GAUGE_MEMORY)
    if radar.is_whole(site, since, settled_by(now)):
        return []
    facts = load_ground_facts(db, site, now)
    return recent_silences(every_reading(db, site, facts, since - DAY), facts)


def rain_is_known(
    db: Session, site: Site, radar: Radar, start: datetime, end: datetime, now: datetime
) -> bool:
    """Whether some source has a figure for all of a stretch. The log is read only if it must be."""
    start = max(start, site.watch_start or start)
    if radar.is_whole(site, start, top_of_hour(end)):
        return True
    facts = load_ground_facts(db, site, now)
    readings = conclusive(every_reading(db, site, facts, start), threshold_of(facts))
    return not any(silences(readings, start, top_of_hour(end)))
