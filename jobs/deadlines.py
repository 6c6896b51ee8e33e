"""Refreshes the sites that have news or have reached a deadline, and queues their reminders."""

import logging
from datetime import datetime, timedelta

from sqlmodel import Session, col, or_, select, update

from inspector.duties.load import lock_site
from inspector.duties.people import admins
from inspector.duties.refresh import refresh
from inspector.jobs.job import Context, Outcome, cause_of
from inspector.mail import outbox
from inspector.mail.letter import Item, Letter
from inspector.models.tables import Site
from inspector.reminders.plan import plan_reminders
from inspector.rules.wording import count, one_line
from inspector.runtime import Runtime, utc_now

RETRY_AFTER = timedelta(minutes=5)
log = logging.getLogger(__name__)


def run(context: Context) -> Outcome:
    now = utc_now()
    due = [col(Site.next_change) <= now, col(Site.next_reminder) <= now]
    due += [col(Site.sweep_error).is_not(None)] if context.at_once else []
    with context.runtime.database.read() as db:
        site_ids = db.exec(select(Site.id).where(or_(*due))).all()
    outcome = Outcome(f"{count(len(site_ids), 'site')} checked")
    for site_id in site_ids:
        try:
            with context.runtime.database.write() as db:
                _sweep(db, lock_site(db, site_id), feed_on=context.feeds.stage4 is not None)
        except Exception as error:  # One site's data must not stop the others' deadlines.
            log.exception("Site %s could not be checked", site_id)
            reason = cause_of(error)
            _report(context.runtime, site_id, reason, utc_now())
            outcome.faults.append(f"Site {site_id} could not be checked: {reason}")
    return outcome


def _sweep(db: Session, site: Site, *, feed_on: bool) -> None:
    now = utc_now()
    if site.sweep_error or (site.next_change and site.next_change <= now):
        refresh(db, site, now)
    plan_reminders(db, site, now, feed_on=feed_on)
    site.sweep_error = None


def _report(runtime: Runtime, site_id: str, reason: str, now: datetime) -> None:
    """The site is tried again soon, and admins hear of it once a day."""
    retry = {"sweep_error": reason, "next_change": now + RETRY_AFTER, "next_reminder": None}
    with runtime.database.write() as db:
        db.exec(update(Site).where(col(Site.id) == site_id).values(**retry))
        name = one_line(db.exec(select(Site.name).where(Site.id == site_id)).one())
        item = Item(
            "This site's deadlines could not be checked",
            ["Its duties may be out of date, and its reminders are not going out.", reason],
            place=name,
            button="See the server's status",
            path="/admin/status",
            urgent=True,
        )
        letter = Letter(f"{name}: deadlines could not be checked", [item], "You are an admin.")
        for admin in admins(db):
            key = f"fault:{site_id}:{now.date()}:{admin.id}"
            outbox.post(db, runtime.letterhead(db), key, admin.email, letter, now)
