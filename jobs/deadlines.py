"""Refreshes the sites that have news or have reached a deadline, and queues their reminders."""

import logging
import time
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, or_, select, update

from inspector.core.formatting import count, one_line
from inspector.core.runtime import Runtime, utc_now
from inspector.duties.batch_refresh import refresh_rain_duties
from inspector.duties.recipients import admins
from inspector.duties.refresh import refresh
from inspector.jobs.batches import batches, until_stopped
from inspector.jobs.job import JobContext, JobResult, cause_of
from inspector.models.tables import Site
from inspector.notify import outbox
from inspector.notify.message import MailMessage, MailSection
from inspector.notify.reminders.queue import queue_reminders
from inspector.ops.outages import cause_of_outage

RETRY_AFTER = timedelta(minutes=5)
SITES_AT_ONCE = 100
# A change of rules gives a large installation minutes of work, and the mail must not wait for it.
TURN_SECONDS = 60
log = logging.getLogger(__name__)


def run(context: JobContext) -> JobResult:
    """Sites with new rain come first, since theirs are the nearest deadlines."""
    due = select(Site.id).where(_due(context)).order_by(col(Site.rain_changed_at).nulls_last())
    with context.runtime.database.read() as db:
        site_ids = db.exec(due).all()
    began, checked, faults = time.monotonic(), 0, []
    for batch in batches(context, site_ids, SITES_AT_ONCE):
        for site_id in until_stopped(context, _together(context, batch)):
            faults += _alone(context, site_id)
        checked += len(batch)
        if not context.force and time.monotonic() - began >= TURN_SECONDS:
            break
    return JobResult(f"{count(checked, 'site')} checked", faults=faults)


def _due(context: JobContext) -> ColumnElement[bool]:
    failed = [col(Site.sweep_error).is_not(None)] if context.force else []
    return or_(Site.awaits_sweep(utc_now()), *failed)


def _claim(db: Session, context: JobContext, site_ids: Sequence[str]) -> Sequence[Site]:
    """Those that are still due. One that another holds is theirs, or waits for the next tick."""
    query = select(Site).where(col(Site.id).in_(site_ids), _due(context))
    return db.exec(query.with_for_update(key_share=True, skip_locked=True)).all()


def _is_stale(site: Site, now: datetime) -> bool:
    return bool(site.sweep_error or (site.next_change and site.next_change <= now))


def _together(context: JobContext, site_ids: Sequence[str]) -> Sequence[str]:
    """Does what needs no log, in one short transaction. Returns the sites that are left."""
    try:
        with context.runtime.database.write() as db:
            sites, now = _claim(db, context, site_ids), utc_now()
            with db.no_autoflush:  # So that each site's row is written once.
                refresh_rain_duties(db, [site for site in sites if not _is_stale(site, now)], now)
                left = {site.id for site in sites if site.rain_changed_at or _is_stale(site, now)}
                _plan(db, context, [site for site in sites if site.id not in left], now)
        return sorted(left)
    except Exception as error:
        if cause_of_outage(error):
            raise
        log.exception("Sites could not be checked together, so each is checked alone")
        return site_ids


def _alone(context: JobContext, site_id: str) -> list[str]:
    """Returns the fault, if there is one. One site's data must not stop the others' deadlines."""
    try:
        with context.runtime.database.write() as db:
            for site in _claim(db, context, [site_id]):
                refresh(
                    db,
                    site,
                    now := utc_now(),
                    checkpoint=None if site.sweep_error else site.checkpoint,
                )
                _plan(db, context, [site], now)
                site.sweep_error = None
        return []
    except Exception as error:
        if cause_of_outage(error):
            raise
        log.exception("Site %s could not be checked", site_id)
        _report(context.runtime, site_id, cause_of(error), utc_now())
        return [f"Site {site_id} could not be checked: {cause_of(error)}"]


def _plan(db: Session, context: JobContext, sites: Sequence[Site], now: datetime) -> None:
    if sites:
        queue_reminders(db, sites, now, feed_on=context.feeds.stage4 is not None)


def _report(runtime: Runtime, site_id: str, reason: str, now: datetime) -> None:
    """The site is tried again soon, and admins hear of it once a day."""
    retry = {"sweep_error": reason, "next_change": now + RETRY_AFTER}
    rest = {"next_reminder": None, "rain_changed_at": None}
    with runtime.database.write() as db:
        db.exec(update(Site).where(col(Site.id) == site_id).values(**retry, **rest))
        name = one_line(db.exec(select(Site.name).where(Site.id == site_id)).one())
        item = MailSection(
            "This site's deadlines could not be checked",
            [
                "Its duties may be out of date, and its reminders are not going out.",
                f"Error: {reason}",
            ],
            place=name,
            button="See the server's status",
            path="/admin/status",
            urgent=True,
        )
        letter = MailMessage(f"{name}: deadlines could not be checked", [item], "You are an admin.")
        for admin in admins(db):
            key = f"fault:{site_id}:{now.date()}:{admin.id}"
            outbox.enqueue(db, runtime.mail_sender(db), key, admin.email, letter, now)
