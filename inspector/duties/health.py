"""Whether the duties that pages show are being kept current."""

from datetime import datetime, timedelta

from sqlmodel import Session, select

from inspector.models.statements import fetch
from inspector.models.tables import JobRun

LATELY = timedelta(minutes=15)
VITAL_JOBS = ("rain", "deadlines", "mail")
_RUNS = select(JobRun.name, JobRun.finished, JobRun.leased_until)


def stalled_jobs(db: Session, now: datetime) -> list[str]:
    """A job under a lease is alive: it is in a long run."""
    alive = {
        run.name
        for run in fetch(db, _RUNS)
        if (run.finished and now - run.finished < LATELY)
        or (run.leased_until and run.leased_until > now - timedelta(minutes=2))
    }
    return [name for name in VITAL_JOBS if name not in alive]
