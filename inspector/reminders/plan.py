"""Queues a site's reminders, each once, and works out when the next can be due."""

from datetime import datetime
from typing import Any

from sqlmodel import Session

from inspector.models.database import insert_once
from inspector.models.tables import Reminder, Site
from inspector.rain.coverage import current_coverage
from inspector.reminders.owed import Owed
from inspector.reminders.stages import next_morning, stages_of
from inspector.rules.calendar import HOUR
from inspector.rules.gaps import hours_in
from inspector.rules.revisions import FEED_LAG


def plan_reminders(db: Session, site: Site, now: datetime, *, feed_on: bool) -> None:
    """The caller holds the site's lock."""
    owed = Owed(db, site, now)
    for nudge in owed.nudges.values():
        for recipient in nudge.recipients:
            about: dict[str, Any] = {"site_id": site.id, "key": nudge.key, "stage": nudge.stage}
            insert_once(db, Reminder(recipient=recipient, queued=now, **about))
    moments = [stage.moment for line in owed.lines for stage in stages_of(line.duty, site.zone)]
    if site.watch_start and not site.closed_at:
        # The rain job reports a fed site's unknown hours. Any other is looked at each morning.
        coverage = current_coverage(db, site.id)
        if not (feed_on and coverage and coverage.cell_id) or owed.silences:
            moments += [next_morning(now, site.zone), site.watch_start + FEED_LAG + HOUR]
    site.unknown_hours = hours_in(owed.silences)
    site.next_reminder = min((moment for moment in moments if moment > now), default=None)
