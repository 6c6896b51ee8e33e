"""Reads the rain feeds and the forecast. It ticks every minute, and asks only for what is due."""

import time

from sqlmodel import select

from inspector.core.runtime import utc_now
from inspector.duties.refresh import mark_possible_rain
from inspector.jobs.job import JobContext, JobResult
from inspector.jobs.lease import Lease
from inspector.models.tables import FeedState
from inspector.rain.corrections import finish_corrections
from inspector.rain.coverage import follow_sites
from inspector.rain.feeds.feed_client import FeedClient, end_idle_outages
from inspector.rain.forecasts import read_forecasts
from inspector.rain.grid_poll import GridPoll, KeptFiles
from inspector.rain.grid_spans import join_grids, leave_grids
from inspector.rain.outage_alerts import alert_admins
from inspector.rain.poll import Poll

SWEEP_WAITS_SECONDS = 30
_NEWEST_HOURS = select(FeedState.newest).order_by(FeedState.name)


def run(context: JobContext) -> JobResult | None:
    feeds, runtime = context.feeds, context.runtime
    if not (feeds.has_radar or feeds.forecast):
        with runtime.database.write() as db:
            end_idle_outages(db, utc_now())
        return JobResult("the feeds are off")
    lease = Lease(runtime.database, "rain")
    if not (_wait_for_lease(lease) if context.force else lease.hold()):
        return None

    def should_continue() -> bool:
        return not context.stopping.is_set() and lease.hold()

    try:
        client = FeedClient(runtime.database, should_continue, force=context.force)
        if feeds.has_radar:
            _read_rain(context, client)
        if feeds.grid_of and feeds.forecast:
            read_forecasts(client, feeds.grid_of, feeds.forecast)
        finished = should_continue()
        with runtime.database.write() as db:
            if finished:
                end_idle_outages(db, utc_now())
            alert_admins(db, utc_now())
    finally:
        lease.release()
    return JobResult(f"replies read: {client.replies}", trouble=list(dict.fromkeys(client.errors)))


def _read_rain(context: JobContext, client: FeedClient) -> None:
    feeds, database, more = context.feeds, context.runtime.database, True
    with database.read() as db:
        newest = db.exec(_NEWEST_HOURS).all()
    while more and client.should_continue():
        with database.write() as db:
            more = follow_sites(db, utc_now())
            if feeds.mrms:
                more |= join_grids(db, utc_now(), stage4_on=bool(feeds.stage4))
            else:
                leave_grids(db, utc_now())
    _read_grids(context, client)
    poll = Poll(client, feeds)
    poll.run()
    if poll.added_spans:
        _read_grids(context, client)
    if client.should_continue():
        with database.write() as db:
            finish_corrections(db, utc_now())
            if db.exec(_NEWEST_HOURS).all() != newest:
                mark_possible_rain(db, utc_now())


def _read_grids(context: JobContext, client: FeedClient) -> None:
    if bucket := context.feeds.mrms:
        GridPoll(client, bucket, KeptFiles(context.runtime.settings.data / "grids")).run()


def _wait_for_lease(lease: Lease) -> bool:
    for _ in range(SWEEP_WAITS_SECONDS * 4):
        if lease.hold():
            return True
        time.sleep(0.25)
    return False
