"""A lease on a job that only one worker at a time should run."""

import uuid
from datetime import datetime, timedelta

from sqlmodel import Session, col, or_, update

from inspector.core.runtime import utc_now
from inspector.duties.health import LEASE_TERM
from inspector.models.database import Database
from inspector.models.statements import insert_once
from inspector.models.tables import JobRun


class Lease:
    def __init__(self, database: Database, job: str) -> None:
        self.database, self.job = database, job
        self.holder = uuid.uuid4().hex
        self.renewed: datetime | None = None

    def hold(self) -> bool:
        """Take or renew the lease. Return False if another worker has it."""
        now, until = utc_now(), col(JobRun.leased_until)
        if self.renewed and timedelta() <= now - self.renewed < LEASE_TERM / 4:
            return True
        free = or_(until.is_(None), until < now, col(JobRun.holder) == self.holder)
        claim = update(JobRun).where(col(JobRun.name) == self.job, free)
        with self.database.write() as db:
            insert_once(db, JobRun(name=self.job))
            held = db.exec(claim.values(holder=self.holder, leased_until=now + LEASE_TERM)).rowcount
        self.renewed = now if held else None
        return bool(held)

    def release(self) -> None:
        mine = (col(JobRun.name) == self.job, col(JobRun.holder) == self.holder)
        with self.database.write() as db:
            db.exec(update(JobRun).where(*mine).values(holder=None, leased_until=None))


def is_running(db: Session, job: str, now: datetime) -> bool:
    run = db.get(JobRun, job)
    return bool(run and run.holder and run.leased_until and run.leased_until > now)
