"""Refreshes the sites that have new rain or have reached a deadline, and queues reminders."""

import logging
import time
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, or_, select, update

from inspector.core.formatting import count, one_line
from inspector.core.runtime import Runtime, utc_now
from inspector.duties.batch_refresh import refresh_rain_duties
from inspector.duties.recipients import admins
from inspector.duties.refresh import refresh_sites
from inspector.jobs.batches import batches, transactions, until_stopped
from inspector.jobs.job import JobContext, JobResult, cause_of
from inspector.logbook.upgrade import upgrade_site
from inspector.models.statements import among
from inspector.models.tables import Site
from inspector.notify import outbox
from inspector.notify.message import MailMessage, MailSection
from inspector.notify.reminders.queue import queue_reminders
from inspector.ops.outages import cause_of_outage

RETRY_AFTER = timedelta(minutes=5)
SITES_AT_ONCE = 100
# A full refresh reads whole logs. So many records keep SQLite's writers waiting for 0.3 s.
RECORDS_AT_ONCE = 2500
# A change of rules gives a large installation minutes of work, and the mail must not wait for it.
TURN_SECONDS = 60
# They share a cell, whose rain is then read once.
NEIGHBOURS_TOGETHER = (col(Site.latitude), col(Site.longitude))
log = logging.getLogger(__name__)


def run(context: JobContext) -> JobResult:
    """Check the sites that are due. Those with new rain go first: their deadlines are nearest."""
    due = select(Site.id).where(_due(context))
    due = due.order_by(col(Site.rain_changed_at).nulls_last(), *NEIGHBOURS_TOGETHER)
    with context.runtime.database.read() as db:
        site_ids = db.exec(due).all()
    began, checked, faults = time.monotonic(), 0, []
    for batch in batches(context, site_ids, SITES_AT_ONCE):
        for group in transactions(context, _check_batch(context, batch)):
            faults += _refresh_group(context, group)
        checked += len(batch)
        if not context.force and time.monotonic() - began >= TURN_SECONDS:
            break
    return JobResult(f"{count(checked, 'site')} checked", faults=faults)


def _due(context: JobContext) -> ColumnElement[bool]:
    failed = [col(Site.sweep_error).is_not(None)] if context.force else []
    upgraded = col(Site.check_crew) & col(Site.sweep_error).is_(None)
    return or_(Site.awaits_sweep(utc_now()), upgraded, *failed)


def _claim(db: Session, context: JobContext, site_ids: Sequence[str]) -> Sequence[Site]:
    """Lock and return the sites that are still due, skipping any locked by another transaction."""
    query = select(Site).where(among(col(Site.id), "sites"), _due(context))
    locking = query.with_for_update(key_share=True, skip_locked=True)
    return db.exec(locking, params={"sites": list(site_ids)}).all()


def _is_stale(site: Site, now: datetime) -> bool:
    return bool(
        site.sweep_error or site.check_crew or (site.next_change and site.next_change <= now)
    )


def _check_batch(context: JobContext, site_ids: Sequence[str]) -> list[list[str]]:
    """Check sites in one short transaction. Return, in groups, those that need a full refresh."""
    try:
        with context.runtime.database.write() as db:
            sites, now = _claim(db, context, site_ids), utc_now()
            with db.no_autoflush:  # So that each site's row is written once.
                refresh_rain_duties(db, [site for site in sites if not _is_stale(site, now)], now)
                left = {s.id: s.length for s in sites if s.rain_changed_at or _is_stale(s, now)}
                _queue_reminders(db, context, [site for site in sites if site.id not in left], now)
        return _grouped({site_id: left[site_id] for site_id in site_ids if site_id in left})
    except Exception as error:
        if cause_of_outage(error):
            raise
        log.exception("Sites could not be checked together, so each is checked alone")
        return [[site_id] for site_id in site_ids]


def _grouped(lengths: Mapping[str, int]) -> list[list[str]]:
    groups: list[list[str]] = []
    room = 0
    for site_id, length in lengths.items():
        if not groups or length > room:
            groups.append([])
            room = RECORDS_AT_ONCE
        groups[-1].append(site_id)
        room -= length
    return groups


def _refresh_group(context: JobContext, site_ids: Sequence[str]) -> list[str]:
    """Refresh sites together. Return any errors, so that one site's data cannot stop the others."""
    try:
        with context.runtime.database.write() as db:
            sites, now = _claim(db, context, site_ids), utc_now()
            for site in sites:
                if site.check_crew:
                    upgrade_site(db, site, now)
            refresh_sites(db, sites, now)
            _queue_reminders(db, context, sites, now)
            for site in sites:
                site.sweep_error = None
        return []
    except Exception as error:
        if cause_of_outage(error):
            raise
        if len(site_ids) > 1:
            alone = until_stopped(context, site_ids)
            return [fault for site_id in alone for fault in _refresh_group(context, [site_id])]
        (site_id,) = site_ids
        log.exception("Site %s could not be checked", site_id)
        _report_failure(context.runtime, site_id, cause_of(error), utc_now())
        return [f"Site {site_id} could not be checked: {cause_of(error)}"]


def _queue_reminders(
    db: Session, context: JobContext, sites: Sequence[Site], now: datetime
) -> None:
    if sites:
        queue_reminders(db, sites, now, feed_on=context.feeds.has_radar)


def _report_failure(runtime: Runtime, site_id: str, reason: str, now: datetime) -> None:
    """Schedule a retry for a site that failed, and mail admins once a day."""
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
        subject, key = f"{name}: deadlines could not be checked", f"fault:{site_id}:{now.date()}"
        message = MailMessage(subject, [item], "You are an admin.")
        outbox.enqueue_for(db, key, admins(db), message, now)
