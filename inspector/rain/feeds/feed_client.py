"""Calls the feeds, keeps how each has answered, and leaves a failing one alone for a while."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TypeVar

from sqlmodel import select

from inspector.core.calendar import DAY
from inspector.core.runtime import utc_now
from inspector.models.database import Database
from inspector.models.tables import FeedState
from inspector.rain.feeds import TITLES
from inspector.rain.feeds.service import FeedBusy, FeedError

T = TypeVar("T")
RETRY_AFTER = timedelta(minutes=15)
LONGEST_REST = timedelta(hours=1)
FAILURES_IN_A_ROW = 5


class FeedClient:
    """For one round, which holds the rain job's lease."""

    def __init__(self, database: Database, may_go_on: Callable[[], bool], *, force: bool) -> None:
        """`may_go_on` is asked before each request. `force` tries a resting feed again."""
        self.database, self.may_go_on, self.force = database, may_go_on, force
        with database.read() as db:
            self.states = {state.name: state for state in db.exec(select(FeedState))}
        self.rested: set[str] = set()
        self.errors: list[str] = []
        self.replies = 0

    def state(self, feed: str) -> FeedState:
        return self.states.setdefault(feed, FeedState(name=feed))

    def is_backing_off(self, feed: str) -> bool:
        until = self.state(feed).backoff_until
        return bool(until and until > utc_now() and (feed in self.rested or not self.force))

    def ask(
        self, feed: str, call: Callable[[], T], *, useful: Callable[[T], bool]
    ) -> T | FeedError:
        """The reply, or why there is none. A reply that is not `useful` is a silent one."""
        state = self.state(feed)
        if self.is_backing_off(feed) or not self.may_go_on():
            return FeedError(state.error or "It was not asked.")
        reply: T | FeedError
        try:
            reply = call()
        except FeedError as error:
            self._failed(state, reply := error, utc_now())
        else:
            self.replies += 1
            state.error, state.failures, state.backoffs, state.backoff_until = None, 0, 0, None
        _note(state, utc_now(), heard=not isinstance(reply, FeedError) and useful(reply))
        with self.database.write() as db:
            db.merge(state)
        return reply

    def _failed(self, state: FeedState, error: FeedError, now: datetime) -> None:
        self.errors.append(f"{TITLES[state.name]}: {error}")
        state.error, state.failures = str(error), state.failures + 1
        if isinstance(error, FeedBusy) or state.failures >= FAILURES_IN_A_ROW:
            rest = min(RETRY_AFTER * 2 ** min(state.backoffs, 10), LONGEST_REST)
            wait = error.wait if isinstance(error, FeedBusy) else rest
            state.backoff_until, state.backoffs = now + max(rest, wait), state.backoffs + 1
            self.rested.add(state.name)


def _note(state: FeedState, now: datetime, *, heard: bool) -> None:
    if heard:
        state.succeeded, state.silent_since, state.admins_told = now, None, False
    elif state.silent_since is None or now - (state.tried or now) > 2 * DAY:
        # A feed that nobody needed over the winter was not silent all that time.
        state.silent_since = now
    state.tried = now
