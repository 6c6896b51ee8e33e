"""Queues a site's reminders, each once, and works out when the next can be due."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from sqlmodel import Session

from inspector.core.calendar import HOUR
from inspector.duties.refresh import next_of
from inspector.models.statements import insert_new
from inspector.models.tables import Reminder, Site
from inspector.notify.reminders.pending import (
    GAUGE_KEY,
    PendingReminder,
    SiteReminders,
    load_site_reminders,
)
from inspector.notify.reminders.stages import backup_stage, next_morning, stages_of
from inspector.rain.coverage import feed_has_tried
from inspector.rules.rain.gaps import hours_in
from inspector.rules.rain.revisions import FEED_LAG

WAIT_FOR_FEED = timedelta(minutes=1)


def queue_reminders(db: Session, sites: Sequence[Site], now: datetime, *, feed_on: bool) -> None:
    """Queue the reminders that are due. The caller holds the sites' locks."""
    queued = [
        {
            "site_id": owed.site.id,
            "key": pending.key,
            "stage": pending.stage,
            "recipient": recipient,
        }
        for owed in load_site_reminders(db, sites, now)
        for pending in _plan(db, owed, feed_on=feed_on)
        for recipient in pending.recipients
    ]
    insert_new(db, Reminder, [row | {"queued": now, "pending": True} for row in queued])


def _plan(db: Session, owed: SiteReminders, *, feed_on: bool) -> list[PendingReminder]:
    """Return the reminders to send now, and set the time of the site's next check."""
    site, now, pending_reminders = owed.site, owed.now, list(owed.pending_reminders.values())
    moments = list(_moments(owed, feed_on=feed_on))
    fed = feed_on and site.latitude is not None
    asks = any(pending.key == GAUGE_KEY for pending in pending_reminders)
    if asks and fed and not feed_has_tried(db, site, owed.silences[0][0], now):
        moments.append(now + WAIT_FOR_FEED)
        pending_reminders = [pending for pending in pending_reminders if pending.key != GAUGE_KEY]
    site.unknown_hours, site.next_reminder = hours_in(owed.silences), next_of(moments, now)
    site.note_check(now)
    return pending_reminders


def _moments(owed: SiteReminders, *, feed_on: bool) -> Iterator[datetime]:
    site = owed.site
    for line in owed.lines:
        stages = [*stages_of(line.duty, site.zone), backup_stage(line.duty)]
        yield from (stage.moment for stage in stages if stage)
    # The rain job reports unknown hours for sites with a feed. Check the others each morning.
    fed = feed_on and owed.has_radar and not owed.silences
    if site.watch_start and not (site.closed_at or fed):
        yield from (next_morning(owed.now, site.zone), site.watch_start + FEED_LAG + HOUR)
