"""Makes each client's weekly summary on Monday morning, and queues its mail."""

import logging
from datetime import datetime
from functools import partial

from sqlmodel import Session, col, select

from inspector.companies import summaries
from inspector.companies.people import lock_company
from inspector.companies.summaries import WEEK
from inspector.core.formatting import count
from inspector.core.runtime import Runtime, utc_now
from inspector.core.workers import Stopped
from inspector.duties.paths import STOP_SUMMARY, fill
from inspector.jobs.job import JobContext, JobResult, cause_of
from inspector.jobs.lease import Lease
from inspector.logbook.photos.originals import put_file
from inspector.logbook.photos.plans import PDF
from inspector.models.statements import insert_once
from inspector.models.tables import Client, Photo
from inspector.notify import outbox
from inspector.ops import heavy_work
from inspector.ops.outages import cause_of_outage
from inspector.reports.client_summary import ClientSummary, client_summary
from inspector.reports.client_summary_mail import summary_mail

log = logging.getLogger(__name__)


def run(context: JobContext) -> JobResult | None:
    runtime, faults, queued = context.runtime, [], 0
    with runtime.database.read() as db:
        on = db.exec(select(Client).where(col(Client.summary_on)).order_by(col(Client.id))).all()
        owed = [client.id for client in on if _owed_since(db, client, utc_now())]
    # The lease only saves two workers from making the same PDF. `_queue` decides who sends it.
    lease = Lease(runtime.database, "summaries")
    if owed and not lease.hold():
        return None
    try:
        for client_id in owed:
            if context.stopping.is_set() or not lease.hold():
                break
            try:
                queued += heavy_work.DOCUMENTS.run(
                    partial(_summarise, runtime, client_id, utc_now())
                )
            except Exception as error:
                if cause_of_outage(error) and not isinstance(error, Stopped):
                    raise
                log.exception("A client's summary could not be made")
                faults.append(f"A client's summary could not be made: {cause_of(error)}")
    finally:
        if owed:
            lease.release()
    return JobResult(f"{count(queued, 'message')} queued", faults=faults)


def _owed_since(db: Session, client: Client, now: datetime) -> datetime | None:
    due = summaries.latest_due(db, client, now)
    return due if summaries.is_owed(client, due.date()) else None


def _subject_matter(db: Session, client: Client) -> tuple[str, list[str], list[str]]:
    return client.name, client.emails, [site.id for site in summaries.sites_for(db, client)]


def _summarise(runtime: Runtime, client_id: int, now: datetime) -> int:
    """Make one client's summary, with no lock held, and return how many messages it queued."""
    from inspector.reports.client_summary_pdf import client_summary_pdf

    summary = file = None
    with runtime.database.read() as db:
        client = db.get(Client, client_id)
        if client is None or (due := _owed_since(db, client, now)) is None:
            return 0
        company_id, made_for = client.company_id, _subject_matter(db, client)
        if set(client.emails) - summaries.stopped_addresses(db, company_id):
            sites = summaries.sites_for(db, client)
            summary = client_summary(runtime, db, client, sites, due.date() - WEEK, now)
    if summary:
        file = put_file(runtime, client_summary_pdf(runtime, summary), PDF, preview="none")
    with runtime.database.write() as db:
        lock_company(db, company_id)
        client = db.get(Client, client_id)
        if not (client and summaries.is_owed(client, due.date())):
            return 0
        if _subject_matter(db, client) != made_for:  # The next run makes it afresh.
            return 0
        client.summary_week = due.date()
        return _queue(db, client, summary, file, due) if summary and file else 0


def _queue(db: Session, client: Client, summary: ClientSummary, file: Photo, due: datetime) -> int:
    insert_once(db, file)
    everyone = (summaries.recipient_of(db, client.company_id, email) for email in client.emails)
    willing = [recipient for recipient in everyone if not recipient.stopped]
    for recipient in willing:
        mail = summary_mail(summary, fill(STOP_SUMMARY, secret=recipient.secret), file.digest)
        key = summaries.message_key(client, due.date(), recipient.email)
        outbox.enqueue(db, key, recipient.email, mail, utc_now(), expires=due + WEEK)
    return len(willing)
