"""Calls the feeds, records their health, and backs off from a failing one."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import TypeVar

from sqlmodel import Session, select

from inspector.core.calendar import DAY, HOUR
from inspector.core.runtime import utc_now
from inspector.duties.load import CLOCK_SKEW
from inspector.models.database import Database
from inspector.models.tables import FeedState
from inspector.rain.feeds import TITLES
from inspector.rain.feeds.service import BadFile, FeedBusy, FeedError

T = TypeVar("T")
RETRY_AFTER = timedelta(minutes=15)
LONGEST_BACKOFF = timedelta(hours=1)
FAILURES_IN_A_ROW = 5
# What a service answers when one of its parts is down or missing.
PART_STATUSES = (404, 500, 502, 503, 504)


class FeedClient:
    """Lasts for one run of the rain job, which holds the job's lease."""

    def __init__(
        self, database: Database, should_continue: Callable[[], bool], *, force: bool
    ) -> None:
        """`should_continue` is asked before each request. `force` ignores earlier back-offs."""
        self.database, self.should_continue, self.force = database, should_continue, force
        with database.read() as db:
            self.states = {state.name: state for state in db.exec(select(FeedState))}
        self.backed_off: set[str] = set()
        self.failed_parts: set[str] = set()
        self.errors: list[str] = []
        self.replies = 0

    def state(self, feed: str) -> FeedState:
        return self.states.setdefault(feed, FeedState(name=feed))

    def is_backing_off(self, feed: str) -> bool:
        until = self.state(feed).backoff_until
        return bool(until and until > utc_now() and (feed in self.backed_off or not self.force))

    def ask(
        self,
        feed: str,
        call: Callable[[], T],
        *,
        useful: Callable[[T], bool],
        hourly: bool = True,
        part: str | None = None,
        counted: bool = True,
    ) -> T | FeedError:
        """Call a feed and return its reply or error. A reply that is not `useful` is an outage.

        An `hourly` feed's outage dates from its last success. `part` names a part of the service
        that can fail alone. A reply is `counted` as work done in the job's summary.
        """
        state = self.state(feed)
        if self.is_backing_off(feed) or not self.should_continue():
            return FeedError(state.error or "It was not asked.")
        reply: T | FeedError
        try:
            reply = call()
        except FeedError as error:
            self._failed(state, reply := error, part, utc_now())
        else:
            self.replies += counted and reply is not None
            self.failed_parts.clear()
            state.error, state.failures, state.backoffs, state.backoff_until = None, 0, 0, None
        succeeded = not isinstance(reply, FeedError) and useful(reply)
        _record_attempt(state, utc_now(), succeeded=succeeded, hourly=hourly)
        with self.database.write() as db:
            db.merge(state)
        return reply

    def is_newer(self, feed: str, ends: Iterable[datetime]) -> bool:
        """Record a reply's latest hour. Return False if the feed only repeats old hours."""
        state, now = self.state(feed), utc_now()
        newest = max((end for end in ends if end <= now), default=None)
        if newest is None or (state.newest and newest <= state.newest <= now + CLOCK_SKEW):
            return False
        state.newest = newest
        return True

    def _failed(self, state: FeedState, error: FeedError, part: str | None, now: datetime) -> None:
        self.errors.append(f"{TITLES[state.name]}: {error}")
        state.error = str(error)
        if part and error.status in PART_STATUSES:
            self.failed_parts.add(part)
            rests = len(self.failed_parts) >= FAILURES_IN_A_ROW
        else:
            state.failures += not isinstance(error, BadFile)
            rests = isinstance(error, FeedBusy) or state.failures >= FAILURES_IN_A_ROW
        if rests:
            backoff = min(RETRY_AFTER * 2 ** min(state.backoffs, 10), LONGEST_BACKOFF)
            wait = error.wait if isinstance(error, FeedBusy) else backoff
            state.backoff_until, state.backoffs = now + max(backoff, wait), state.backoffs + 1
            self.backed_off.add(state.name)


def _record_attempt(state: FeedState, now: datetime, *, succeeded: bool, hourly: bool) -> None:
    if succeeded:
        state.succeeded, state.silent_since, state.admins_told = now, None, False
    elif state.silent_since is None or now - (state.tried or now) > 2 * DAY:
        # A feed that nobody needed over the winter was not silent all that time.
        last = state.succeeded
        state.silent_since = last if hourly and last and now - last < 2 * DAY else now
        state.admins_told = False
    state.tried = now


def end_idle_outages(db: Session, now: datetime) -> None:
    """End the outage of each feed that is no longer asked, since no success will come to end it."""
    for state in db.exec(select(FeedState)).all():
        last = max(filter(None, (state.tried, state.backoff_until)), default=now)
        # While it is needed, a failing feed is asked again within the hour, and any within a day.
        if state.silent_since and now - last > (2 * HOUR if state.error else DAY + 2 * HOUR):
            state.silent_since, state.admins_told, state.error = None, False, None
            state.failures, state.backoffs, state.backoff_until = 0, 0, None
