"""Whether the duties that pages show are being kept current, and mailed."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, select

from inspector.duties.load import CLOCK_SKEW
from inspector.models.statements import fetch
from inspector.models.tables import ChannelHold, JobRun, Message, Site
from inspector.models.tables.ops import MAIL

LATELY = timedelta(minutes=15)
HELD_TOO_LONG = timedelta(hours=1)
VITAL_JOBS = ("rain", "deadlines", "mail")
LEASE_TERM = timedelta(minutes=2)
_RUNS = select(JobRun.name, JobRun.finished, JobRun.leased_until)
_LAST_CHECK = select(func.max(Site.checked_at))


def stalled_jobs(db: Session, now: datetime) -> list[str]:
    """List the vital jobs with no recent run or lease. One dated in the future does not count."""
    alive = {
        run.name
        for run in fetch(db, _RUNS)
        if (run.finished and -CLOCK_SKEW <= now - run.finished < LATELY)
        or (run.leased_until and -LEASE_TERM < run.leased_until - now <= LEASE_TERM + CLOCK_SKEW)
    }
    return [name for name in VITAL_JOBS if name not in alive]


def mail_is_stuck(db: Session, now: datetime) -> bool:
    """Whether mail has been held for too long. No mail can say so, so a monitor must."""
    hold, long_ago = db.get(ChannelHold, MAIL), now - HELD_TOO_LONG
    if hold is None or hold.since > long_ago:
        return False
    waiting = select(Message.id).filter_by(channel=MAIL, state="waiting")
    return db.exec(waiting.where(Message.created <= long_ago).limit(1)).first() is not None


def checked_in_future(now: datetime) -> ColumnElement[bool]:
    """Match the sites whose duties were worked out at a time later than now."""
    return col(Site.checked_at) > now + CLOCK_SKEW


def has_future_sites(db: Session, now: datetime, *which: ColumnElement[bool]) -> bool:
    [(latest,)] = fetch(db, _LAST_CHECK.where(*which) if which else _LAST_CHECK)
    return latest is not None and latest > now + CLOCK_SKEW
