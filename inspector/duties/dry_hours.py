"""Loads the few dry hours that a duty depends on.

A refresh leaves dry hours out. They matter only where they settle a doubt that coarse readings
raise, so they are loaded for just those spans.
"""

from datetime import datetime

from sqlmodel import Session

from inspector.duties.readings import Dry, load_readings
from inspector.models.tables import Site
from inspector.rules.assess import doubtful_spans
from inspector.rules.rain.gaps import Span
from inspector.rules.rain.storms import LONGEST_SHORT
from inspector.rules.site_state import SiteState


def with_dry_hours(
    db: Session, site: Site, state: SiteState, checkpoint: datetime | None = None
) -> SiteState:
    """Return a state whose duties are those that the whole record gives."""
    loaded: set[Span] = set()
    # A doubt that is settled frees its later reading, which may raise another.
    while spans := doubtful_spans(state, checkpoint) - loaded:
        loaded |= spans
        held = {(r.source, r.start, r.end, r.entry) for r in state.log.rain}
        dry = {
            key: r
            for start, end in sorted(spans)
            for r in load_readings(
                db, site, state.now, dry=Dry.BARE, since=start, until=end + LONGEST_SHORT
            )
            if r.inches == 0 and (key := (r.source, r.start, r.end, r.entry)) not in held
        }
        state = state.with_rain(dry.values())
    return state
