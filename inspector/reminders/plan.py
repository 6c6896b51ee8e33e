"""Queues a site's reminders, each once, and works out when the next can be due."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from sqlmodel import Session

from inspector.models.database import insert_once
from inspector.models.tables import Reminder, Site
from inspector.rain.coverage import current_coverage, feed_has_tried
from inspector.reminders.owed import GAUGE_KEY, Owed
from inspector.reminders.stages import backup_stage, next_morning, stages_of
from inspector.rules.calendar import HOUR
from inspector.rules.gaps import hours_in
from inspector.rules.revisions import FEED_LAG

WAIT_FOR_FEED = timedelta(minutes=1)


def plan_reminders(db: Session, site: Site, now: datetime, *, feed_on: bool) -> None:
    """The caller holds the site's lock."""
    owed = Owed(db, site, now)
    moments = list(_moments(owed, feed_on=feed_on))
    fed = feed_on and site.latitude is not None
    for nudge in owed.nudges.values():
        if (
            nudge.key == GAUGE_KEY
            and fed
            and not feed_has_tried(db, site, owed.silences[0][0], now)
        ):
            moments.append(now + WAIT_FOR_FEED)
            continue
        for recipient in nudge.recipients:
            insert_once(
                db,
                Reminder(
                    site_id=site.id,
                    key=nudge.key,
                    stage=nudge.stage,
                    recipient=recipient,
                    queued=now,
                ),
            )
    site.unknown_hours = hours_in(owed.silences)
    site.next_reminder = min((moment for moment in moments if moment > now), default=None)


def _moments(owed: Owed, *, feed_on: bool) -> Iterator[datetime]:
    site = owed.site
    for line in owed.lines:
        stages = [*stages_of(line.duty, site.zone), backup_stage(line.duty)]
        yield from (stage.moment for stage in stages if stage)
    if site.watch_start and not site.closed_at:
        # The rain job reports a fed site's unknown hours. Any other is looked at each morning.
        coverage = current_coverage(owed.db, site.id)
        if not (feed_on and coverage and coverage.cell_id) or owed.silences:
            yield from (next_morning(owed.now, site.zone), site.watch_start + FEED_LAG + HOUR)
