"""A site's rain as people read it: day by day, with its silences."""

from datetime import datetime, timedelta

from sqlmodel import Session

from inspector.duties.load import load_ground_facts
from inspector.duties.readings import load_readings
from inspector.models.logfile import Reading
from inspector.models.tables import Site
from inspector.rules.calendar import top_of_hour
from inspector.rules.facts import Facts
from inspector.rules.gaps import Span, settled_by, silences

# Longer ago than this, no gauge can still tell what fell.
GAUGE_MEMORY = timedelta(days=7)


def every_reading(db: Session, site: Site, facts: Facts, since: datetime) -> list[Reading]:
    """Dry hours and the site's gauge too."""
    stored = load_readings(db, site, facts.now, dry=True, since=since)
    readings = [r for r in stored + facts.gauge_readings if since < r.end <= facts.now]
    return sorted(readings, key=lambda reading: reading.end)


def recent_silences(db: Session, site: Site, facts: Facts) -> list[Span]:
    """The unknown rain that a gauge reading could still settle."""
    if facts.watch is None or facts.close_out:
        return []
    since = max(facts.watch, facts.now - GAUGE_MEMORY)
    return list(silences(every_reading(db, site, facts, since), since, settled_by(facts.now)))


def rain_is_known(db: Session, site: Site, start: datetime, end: datetime, now: datetime) -> bool:
    """Whether some source has a figure for all of a stretch. The log is read only if it must be."""
    start = max(start, site.watch_start or start)
    if not any(
        silences(load_readings(db, site, end, dry=True, since=start), start, top_of_hour(end))
    ):
        return True
    readings = every_reading(db, site, load_ground_facts(db, site, now), start)
    return not any(silences(readings, start, top_of_hour(end)))
