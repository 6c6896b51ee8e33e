"""Runs the jobs: once each for a sweep, or for good under APScheduler."""

import logging
from collections.abc import Callable, Iterator
from datetime import UTC

from apscheduler.schedulers.background import BackgroundScheduler
from sqlmodel import col, update

from inspector.duties.refresh import notice_new_rules
from inspector.jobs import deadlines, mail, previews, rain
from inspector.jobs.job import Context, Outcome, cause_of
from inspector.models.database import insert_once
from inspector.models.tables import JobRun
from inspector.runtime import utc_now

JOBS: dict[str, Callable[[Context], Outcome | None]] = {
    "rain": rain.run,
    "deadlines": deadlines.run,
    "previews": previews.run,
    "mail": mail.run,
}
# Ticks only look for work that is due, so they are cheap, and a missed one loses nothing.
TICKS = {("rain",): 60, ("deadlines", "mail"): 10, ("previews",): 30}
log = logging.getLogger(__name__)


def run_job(context: Context, name: str) -> Outcome:
    try:
        outcome = JOBS[name](context)
    except Exception as error:
        log.exception("The %s job failed", name)
        fault = f"The {name} job failed: {cause_of(error)}"
        _note(context, name, error=fault)
        return Outcome("failed", faults=[fault])
    if outcome is None:
        return Outcome("left to another worker")
    _note(context, name, finished=utc_now(), error=" ".join(outcome.faults[:3]) or None)
    return outcome


def _note(context: Context, name: str, **facts: object) -> None:
    with context.runtime.database.write() as db:
        insert_once(db, JobRun(name=name))
        db.exec(update(JobRun).where(col(JobRun.name) == name).values(**facts))


def _prepare(context: Context) -> None:
    with context.runtime.database.write() as db:
        notice_new_rules(db, utc_now())


def sweep(context: Context) -> Iterator[tuple[str, Outcome]]:
    _prepare(context)
    for name in JOBS:
        yield name, run_job(context, name)


def _tick(context: Context, names: tuple[str, ...]) -> None:
    for name in names:
        for trouble in run_job(context, name).trouble:
            log.warning("%s", trouble)


def start(context: Context) -> BackgroundScheduler:
    _prepare(context)
    # A tick that finds the last one still running is skipped, which is no cause for a warning.
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    defaults = {"coalesce": True, "max_instances": 1, "misfire_grace_time": None}
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults=defaults)
    for names, seconds in TICKS.items():
        timing = {"seconds": seconds, "next_run_time": utc_now()}
        scheduler.add_job(_tick, "interval", (context, names), id="+".join(names), **timing)
    scheduler.start()
    return scheduler
