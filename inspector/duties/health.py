"""Whether the duties that pages show are being kept current, and mailed."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, bindparam, func
from sqlmodel import Session, and_, col, or_, select

from inspector.duties.load import CLOCK_SKEW
from inspector.models.statements import fetch
from inspector.models.tables import ChannelHold, JobRun, Message, Site
from inspector.models.tables.ops import MAIL

LATELY = timedelta(minutes=15)
HELD_TOO_LONG = timedelta(hours=1)
VITAL_JOBS = ("rain", "deadlines", "mail")
LEASE_TERM = timedelta(minutes=2)
_IS_RUNNING = or_(
    and_(col(JobRun.finished) > bindparam("lately"), col(JobRun.finished) <= bindparam("by_now")),
    and_(
        col(JobRun.leased_until) > bindparam("last_lease"),
        col(JobRun.leased_until) <= bindparam("next_lease"),
    ),
)
_RUNNING = select(JobRun.name).where(_IS_RUNNING, or_(*(JobRun.name == n for n in VITAL_JOBS)))
JOBS_ARE_RUNNING = _RUNNING.with_only_columns(func.count()).scalar_subquery() == len(VITAL_JOBS)
LAST_CHECK = select(func.max(Site.checked_at))


def running_at(now: datetime) -> dict[str, datetime]:
    """Return the bounds of a recent run or lease. One dated in the future does not count."""
    return {
        "lately": now - LATELY,
        "by_now": now + CLOCK_SKEW,
        "last_lease": now - LEASE_TERM,
        "next_lease": now + LEASE_TERM + CLOCK_SKEW,
    }


def stalled_jobs(db: Session, now: datetime) -> list[str]:
    """List the vital jobs with no recent run or lease."""
    running = {run.name for run in fetch(db, _RUNNING, **running_at(now))}
    return [name for name in VITAL_JOBS if name not in running]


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
    [(latest,)] = fetch(db, LAST_CHECK.where(*which))
    return is_in_future(latest, now)


def is_in_future(check: datetime | None, now: datetime) -> bool:
    return check is not None and check > now + CLOCK_SKEW
