"""Polls the radar feed, with one request for each cell and day that is due."""

from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, or_, select

from inspector.core.calendar import DAY, HOUR, top_of_hour
from inspector.core.runtime import utc_now
from inspector.duties.load import CLOCK_SKEW
from inspector.duties.readings import FAR_OFF, WHOLE_DAY
from inspector.duties.refresh import mark_for_refresh
from inspector.models.statements import AnyRow, fetch
from inspector.models.tables import Cell, Coverage, FeedDay, Site
from inspector.rain.coverage import follow_sites, wake_cell
from inspector.rain.fallback import USUAL_LAG, Fallback
from inspector.rain.feeds import STAGE4
from inspector.rain.feeds.feed_client import RETRY_AFTER, FeedClient
from inspector.rain.feeds.service import FeedError
from inspector.rain.feeds.stage4 import FeedReply
from inspector.rain.hourly_store import FROM_STAGE4, feed_day, notice_unknown_hours, store_hours

# The service rescales an hour for up to nine days after it.
REVISED_FOR = timedelta(days=11)


class Poll:
    def __init__(
        self,
        client: FeedClient,
        stage4: Callable[[float, float, date], FeedReply],
        fallback: Fallback,
    ) -> None:
        self.client, self.stage4, self.fallback = client, stage4, fallback
        self.database, self.force = client.database, client.force
        self.prefetched: dict[tuple[str, date], FeedReply | FeedError] = {}

    def run(self) -> None:
        with self.database.write() as db:
            follow_sites(db, utc_now())
        for coverage in self._without_cell():
            if self.client.should_continue():
                self._assign_cell(coverage)
        with self.database.read() as db:
            cells = self._cells(db, utc_now())
            due = [(d, cell, since) for cell, since in cells for d in self._due(db, cell, since)]
        # Newest first, so that a backlog never holds up today's storm.
        for day, cell, since in sorted(due, key=lambda found: found[0], reverse=True):
            if self.client.should_continue():
                self._read(cell, day)
                self.fallback.fill(cell, day, since)
        for cell, since in cells:
            self._finish(cell, since)

    def _cells(self, db: Session, now: datetime) -> list[tuple[Cell, datetime]]:
        """Return the cells that are due, each with the earliest time that its sites need."""
        since = select(func.min(Coverage.since)).where(Coverage.cell_id == Cell.id, _in_use(now))
        due = col(Cell.next_read) <= (FAR_OFF if self.force else now)
        found = db.exec(select(Cell, since.scalar_subquery()).where(due))
        return [(cell, first or FAR_OFF) for cell, first in found]

    def _finish(self, cell: Cell, since: datetime) -> None:
        with self.database.write() as db:
            now = utc_now()
            notice_unknown_hours(db, cell.id, since, now)
            times = [
                top_of_hour(now) + HOUR,
                *(due_at for _, due_at in _next_requests(db, cell, since, now)),
            ]
            db.get_one(Cell, cell.id).next_read = None if since == FAR_OFF else min(times)

    def _ask(self, latitude: float, longitude: float, day: date) -> FeedReply | FeedError:
        return self.client.ask(
            STAGE4, lambda: self.stage4(latitude, longitude, day), useful=self._is_newer
        )

    def _is_newer(self, reply: FeedReply) -> bool:
        """Record the reply's latest hour. Return False if the feed only repeats old hours."""
        state, now = self.client.state(STAGE4), utc_now()
        newest = max((end for end in reply.hours if end <= now), default=None)
        if newest is None or (state.newest and newest <= state.newest <= now + CLOCK_SKEW):
            return False
        state.newest = newest
        return True

    def _without_cell(self) -> list[Coverage]:
        query = select(Coverage).where(col(Coverage.cell_id).is_(None), _in_use(utc_now()))
        with self.database.read() as db:
            return [c for c in db.exec(query) if self._may_retry(c.asked, utc_now())]

    def _may_retry(self, asked: datetime | None, now: datetime) -> bool:
        return self.force or asked is None or now - asked >= RETRY_AFTER

    def _assign_cell(self, coverage: Coverage) -> None:
        """Assign a coverage to its cell. Only the feed knows it, so a new point costs a request."""
        with self.database.read() as db:
            cell_id, error = _cell_of_same_point(db, coverage), None
        if cell_id is None:
            cell_id, error = self._find_cell(coverage, _latest_day(utc_now()))
        with self.database.write() as db:
            now, coverage = utc_now(), db.get_one(Coverage, coverage.id)
            if cell_id and db.get(Cell, cell_id) is None:
                db.add(Cell(id=cell_id, latitude=coverage.latitude, longitude=coverage.longitude))
                db.flush()
            coverage.cell_id, coverage.asked, coverage.error = cell_id, now, error
            wake_cell(db, cell_id, now)
            mark_for_refresh(db, now, col(Site.id) == coverage.site_id)

    def _find_cell(self, place: Coverage, day: date) -> tuple[str | None, str | None]:
        """Return (cell id, error). A point that only a fallback feed covers gets its own cell."""
        reply = self._ask(place.latitude, place.longitude, day)
        down = isinstance(reply, FeedError)
        cell_id = None if isinstance(reply, FeedError) else reply.cell_id
        if cell_id is None:
            latest = top_of_hour(utc_now() - USUAL_LAG)
            if not (
                self.fallback.regridded(place.latitude, place.longitude, [latest])
                or (down and self.fallback.airport_hours(_latest_day(latest)))
            ):
                why = f"Stage IV: {reply}" if down else "The radar grid has no figures for it."
                return None, why
            cell_id = f"at {place.latitude:.4f},{place.longitude:.4f}"
        self.prefetched[cell_id, day] = reply
        return cell_id, None

    def _due(self, db: Session, cell: Cell, since: datetime) -> Iterator[date]:
        now = utc_now()
        times = dict(_next_requests(db, cell, since, now, force=self.force))
        yield from (
            d for d, due_at in times.items() if due_at <= now or (cell.id, d) in self.prefetched
        )

    def _read(self, cell: Cell, day: date) -> None:
        reply = self.prefetched.get((cell.id, day)) or self._ask(cell.latitude, cell.longitude, day)
        with self.database.write() as db:
            progress = feed_day(db, cell.id, day, now := utc_now())
            progress.asked = now
            if isinstance(reply, FeedError):
                progress.error = str(reply)
            else:
                progress.answered, progress.error = now, None
                store_hours(db, cell.id, day, reply.hours, FROM_STAGE4, now)


def _next_requests(
    db: Session, cell: Cell, since: datetime, now: datetime, *, force: bool = False
) -> Iterator[tuple[date, datetime]]:
    """Yield each day that a cell's sites need, with the time of its next request."""
    query = select(FeedDay).where(FeedDay.cell_id == cell.id, FeedDay.day >= since.date())
    progress = {row.day: row for row in fetch(db, query)}
    for day in (since.date() + n * DAY for n in range((_latest_day(now) - since.date()).days + 1)):
        yield day, _next_request(progress[day], now, force) if day in progress else now


def _next_request(row: AnyRow, now: datetime, force: bool) -> datetime:
    asked: datetime = row.asked
    if row.answered is None or row.error:
        return now if force else asked + RETRY_AFTER
    midnight = datetime.combine(row.day, time.min, UTC)
    if row.answered - midnight > REVISED_FOR:
        return FAR_OFF
    if now - midnight <= 2 * DAY + HOUR or row.known_hours != WHOLE_DAY:
        return now if force else top_of_hour(asked) + HOUR
    return asked + DAY


def _latest_day(now: datetime) -> date:
    """Return the day of the last complete hour, in UTC."""
    return (top_of_hour(now) - HOUR).date()


def _in_use(now: datetime) -> ColumnElement[bool]:
    return or_(col(Coverage.until).is_(None), col(Coverage.until) > now - REVISED_FOR)


def _cell_of_same_point(db: Session, coverage: Coverage) -> str | None:
    query = select(Coverage.cell_id).where(
        Coverage.latitude == coverage.latitude,
        Coverage.longitude == coverage.longitude,
        col(Coverage.cell_id).is_not(None),
    )
    return db.exec(query).first()
