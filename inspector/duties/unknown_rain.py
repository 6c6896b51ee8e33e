"""Finds the spans for which a site's rainfall is unknown."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal

from sqlmodel import Session

from inspector.core.calendar import DAY, top_of_hour
from inspector.duties.load import load_state
from inspector.duties.readings import FAR_OFF, Dry, Radar, load_readings
from inspector.models.logfile import Reading
from inspector.models.tables import Site
from inspector.rules.books.loader import CITY_RAIN
from inspector.rules.rain.gaps import Span, conclusive, settled_by, unknown_spans
from inspector.rules.site_state import SiteState

# Longer ago than this, no gauge can still tell what fell.
GAUGE_MEMORY = timedelta(days=7)


def every_reading(
    db: Session, site: Site, state: SiteState, since: datetime, until: datetime = FAR_OFF
) -> list[Reading]:
    """Load a site's readings, including dry hours and its gauge entries."""
    stored = state.standing(
        load_readings(db, site, state.now, dry=Dry.BARE, since=since, until=until)
    )
    readings = [r for r in stored + state.gauge_readings if since < r.end <= min(state.now, until)]
    return sorted(readings, key=lambda reading: reading.end)


def threshold_of(state: SiteState) -> Decimal:
    return state.rule(CITY_RAIN).amount("inches", state.day(state.now))


def recent_unknown_spans(readings: Sequence[Reading], state: SiteState) -> list[Span]:
    """Return the spans of unknown rain that a gauge reading could still settle."""
    if state.watch is None or state.close_out:
        return []
    since = max(state.watch, state.now - GAUGE_MEMORY)
    return list(
        unknown_spans(conclusive(readings, threshold_of(state)), since, settled_by(state.now))
    )


def load_recent_unknown_spans(db: Session, site: Site, radar: Radar, now: datetime) -> list[Span]:
    """Load the recent spans of unknown rain. The log is read only if radar has a gap."""
    if site.watch_start is None or site.closed_at:
        return []
    since = max(site.watch_start, now - GAUGE_MEMORY)
    if radar.is_whole(site, since, settled_by(now)):
        return []
    state = load_state(db, site, now)
    return recent_unknown_spans(every_reading(db, site, state, since - DAY), state)


def rain_is_known(
    db: Session, site: Site, radar: Radar, start: datetime, end: datetime, now: datetime
) -> bool:
    """Return whether readings cover the whole span. The log is read only if radar has a gap."""
    start = max(start, site.watch_start or start)
    if radar.is_whole(site, start, top_of_hour(end)):
        return True
    state = load_state(db, site, now)
    readings = conclusive(every_reading(db, site, state, start), threshold_of(state))
    return not any(unknown_spans(readings, start, top_of_hour(end)))
