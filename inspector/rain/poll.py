"""One round of reading the feed: the days that are due, a request per cell and day."""

from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, or_, select

from inspector.duties.refresh import mark_for_refresh
from inspector.models.database import Database
from inspector.models.tables import Cell, Coverage, FeedDay, Site
from inspector.rain import ledger
from inspector.rain.coverage import follow_sites
from inspector.rain.stage4 import Feed, FeedBusy, FeedError, FeedReply
from inspector.rules.calendar import DAY, HOUR, top_of_hour
from inspector.runtime import utc_now

# The service rescales an hour for up to nine days after it.
REVISED_FOR = timedelta(days=11)
RETRY_AFTER = timedelta(minutes=15)
FAILURES_IN_A_ROW = 5
WHOLE_DAY = 2**24 - 1


class Round:
    def __init__(
        self, database: Database, feed: Feed, may_go_on: Callable[[], bool], *, at_once: bool
    ) -> None:
        """`may_go_on` is asked before each request. `at_once` rereads days just read."""
        self.database, self.feed, self.may_go_on = database, feed, may_go_on
        self.at_once = at_once
        self.read: set[tuple[str, date]] = set()
        self.errors: list[str] = []
        self.replies = self.failures = 0

    def run(self) -> None:
        with self.database.write() as db:
            follow_sites(db, utc_now())
        for coverage in self._unplaced():
            self._place(coverage)
        with self.database.read() as db:
            cells = _cells_in_use(db, utc_now())
            due = [(d, cell) for cell, since in cells for d in self._due(db, cell, since)]
        # Newest first, so that a backlog never holds up today's storm.
        for day, cell in sorted(due, key=lambda pair: pair[0], reverse=True):
            self._read(cell, day)
        with self.database.write() as db:
            for cell, since in cells:
                ledger.notice_unknown_hours(db, cell.id, since, utc_now())

    @property
    def gave_up(self) -> bool:
        return self.failures >= FAILURES_IN_A_ROW

    def _ask(self, latitude: float, longitude: float, day: date) -> FeedReply | str | None:
        """The reply, or what went wrong, or None if this round asks no more."""
        if self.gave_up or not self.may_go_on():
            return None
        try:
            reply = self.feed.day(latitude, longitude, day)
        except FeedError as error:
            self.failures += FAILURES_IN_A_ROW if isinstance(error, FeedBusy) else 1
            self.errors.append(str(error))
            return str(error)
        self.replies, self.failures = self.replies + 1, 0
        return reply

    def _unplaced(self) -> list[Coverage]:
        query = select(Coverage).where(col(Coverage.cell_id).is_(None), _in_use(utc_now()))
        with self.database.read() as db:
            return [c for c in db.exec(query) if self._may_retry(c.asked, utc_now())]

    def _may_retry(self, asked: datetime | None, now: datetime) -> bool:
        return self.at_once or asked is None or now - asked >= RETRY_AFTER

    def _place(self, coverage: Coverage) -> None:
        """Only the service knows a point's cell, so a new point costs one request of its own."""
        with self.database.read() as db:
            cell_id = _cell_of_same_point(db, coverage)
        day = _latest_day(utc_now())
        reply = None if cell_id else self._ask(coverage.latitude, coverage.longitude, day)
        if cell_id is None and reply is None:
            return
        with self.database.write() as db:
            now, coverage = utc_now(), db.get_one(Coverage, coverage.id)
            if isinstance(reply, FeedReply) and (cell_id := reply.cell_id):
                if db.get(Cell, cell_id) is None:
                    db.add(
                        Cell(id=cell_id, latitude=coverage.latitude, longitude=coverage.longitude)
                    )
                    db.flush()
                ledger.store_reply(db, cell_id, day, reply, now)
                self.read.add((cell_id, day))
            error = reply if isinstance(reply, str) else "The radar grid has no figures for it."
            coverage.cell_id, coverage.asked = cell_id, now
            coverage.error = None if cell_id else error
            mark_for_refresh(db, now, col(Site.id) == coverage.site_id)

    def _due(self, db: Session, cell: Cell, since: datetime) -> Iterator[date]:
        now, day = utc_now(), since.date()
        query = select(FeedDay).where(FeedDay.cell_id == cell.id, FeedDay.day >= day)
        progress = {row.day: row for row in db.exec(query)}
        while day <= _latest_day(now):
            if (cell.id, day) not in self.read and self._is_due(progress.get(day), now):
                yield day
            day += DAY

    def _is_due(self, row: FeedDay | None, now: datetime) -> bool:
        if row is None:
            return True
        if row.answered is None or row.error:
            return self._may_retry(row.asked, now)
        dawn = datetime.combine(row.day, time.min, UTC)
        if row.answered - dawn > REVISED_FOR:
            return False
        if now - dawn <= 2 * DAY + HOUR or row.known_hours != WHOLE_DAY:
            return self.at_once or top_of_hour(now) > row.asked
        return now - row.asked >= DAY

    def _read(self, cell: Cell, day: date) -> None:
        reply = self._ask(cell.latitude, cell.longitude, day)
        if reply is not None:
            with self.database.write() as db:
                if isinstance(reply, str):
                    ledger.feed_day(db, cell.id, day, utc_now()).error = reply
                else:
                    ledger.store_reply(db, cell.id, day, reply, utc_now())


def _latest_day(now: datetime) -> date:
    """The hour that ends at midnight belongs to the day before."""
    return (top_of_hour(now) - HOUR).date()


def _in_use(now: datetime) -> ColumnElement[bool]:
    return or_(col(Coverage.until).is_(None), col(Coverage.until) > now - REVISED_FOR)


def _cells_in_use(db: Session, now: datetime) -> list[tuple[Cell, datetime]]:
    query = select(Cell, func.min(Coverage.since)).join(Coverage).where(_in_use(now))
    return list(db.exec(query.group_by(col(Cell.id))).all())


def _cell_of_same_point(db: Session, coverage: Coverage) -> str | None:
    query = select(Coverage.cell_id).where(
        Coverage.latitude == coverage.latitude,
        Coverage.longitude == coverage.longitude,
        col(Coverage.cell_id).is_not(None),
    )
    return db.exec(query).first()
