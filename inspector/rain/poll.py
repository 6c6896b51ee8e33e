"""Asks Stage IV, and then the airport, for the hours that no grid has given."""

import time
from collections.abc import Sequence
from datetime import date, datetime

from sqlmodel import Session, col, select

from inspector.core.calendar import HOUR, top_of_hour
from inspector.core.runtime import utc_now
from inspector.duties.known_hours import bit_of, day_of_hour
from inspector.duties.readings import FAR_OFF
from inspector.duties.refresh import mark_for_refresh
from inspector.models.tables import Cell, Coverage, Site
from inspector.rain.coverage import in_use, wake_cell
from inspector.rain.fallback import USUAL_LAG, ZERO_WAITS, Fallback
from inspector.rain.feeds import STAGE4, Feeds
from inspector.rain.feeds.feed_client import RETRY_AFTER, FeedClient
from inspector.rain.feeds.mrms import CONUS
from inspector.rain.feeds.service import FeedError, Hours
from inspector.rain.feeds.stage4 import FeedReply
from inspector.rain.grid_spans import OFF_THE_GRIDS, span_holes
from inspector.rain.holes import Holes, next_asking_time
from inspector.rain.hourly_store import FROM_STAGE4, feed_day, mark_cells, store_hours
from inspector.rules.rain.gaps import settled_by

# With MRMS on, a run stops asking after this long, so that a backlog never delays the next grid.
TURN_SECONDS = 40
CELLS_AT_ONCE = 200


class Poll:
    def __init__(self, client: FeedClient, feeds: Feeds) -> None:
        self.client, self.stage4, self.fallback = client, feeds.stage4, Fallback(client, feeds)
        self.database, self.force, self.mrms_on = client.database, client.force, bool(feeds.mrms)
        self.began = time.monotonic()
        self.added_spans = False
        # By Stage IV's own cell, which holds about twenty of MRMS's.
        self.replies: dict[tuple[str, date], FeedReply | FeedError] = {}

    def _has_time(self) -> bool:
        late = self.mrms_on and not self.force and time.monotonic() - self.began > TURN_SECONDS
        return not late and self.client.should_continue()

    def run(self) -> None:
        for coverage in self._without_cell() if self.stage4 else ():
            if self._has_time():
                self._assign_cell(coverage)
        due = select(Cell).where(col(Cell.next_read) <= (FAR_OFF if self.force else utc_now()))
        with self.database.read() as db:
            cells = db.exec(due.order_by(col(Cell.next_read))).all()
        step = CELLS_AT_ONCE if self.mrms_on else len(cells) + 1
        for at in range(0, len(cells), step):
            if self._has_time():
                self._read_cells(cells[at : at + step])

    def _read_cells(self, cells: Sequence[Cell]) -> None:
        with self.database.read() as db:
            holes = {cell.id: Holes(db, cell, utc_now()) for cell in cells if self.stage4}
        due = [
            (day, cell)
            for cell in cells
            if self.stage4
            for day, due_at in self._next_requests(holes[cell.id], force=self.force).items()
            if due_at <= utc_now() or (cell.id, day) in self.replies
        ]
        asked = {(day, cell.id) for day, cell in due}
        # Newest first, so that a backlog never holds up today's storm.
        for day, cell in sorted(due, key=lambda found: found[0], reverse=True):
            if self._has_time():
                self._read(cell, day, holes[cell.id])
                self.fallback.fill(cell.id, day, holes[cell.id].ends(day))
        for cell_id, found in holes.items():
            for day, due_at in found.days_for_airport().items():
                if due_at <= utc_now() and (day, cell_id) not in asked and self._has_time():
                    self.fallback.fill(cell_id, day, found.ends(day))
        for cell in cells:
            with self.database.write() as db:
                self._finish(db, db.get_one(Cell, cell.id), utc_now())

    def _next_requests(self, holes: Holes, *, force: bool = False) -> dict[date, datetime]:
        return holes.next_requests(mrms_on=self.mrms_on, force=force) if self.stage4 else {}

    def _finish(self, db: Session, cell: Cell, now: datetime) -> None:
        """Report the hours that have become unknown, and set when to look at the cell again."""
        holes = Holes(db, cell, now)
        self.added_spans |= span_holes(db, cell, holes, now, stage4_on=bool(self.stage4))
        unknown = [end for end in holes.unknown() if end > (cell.latest_unknown or end - HOUR)]
        if settled := [end for end in unknown if end <= settled_by(now)]:
            cell.latest_unknown = settled[-1]
            mark_cells(db, [cell.id], settled[0] - HOUR, now)
        times = [max(due, now) for due in self._next_requests(holes).values() if due < FAR_OFF]
        if self.stage4 and self.fallback.station and holes.days_for_airport():
            times.append(next_asking_time(now))
        # A grid's gap may be too recent to be a hole yet.
        has_gaps = any(row.grid_gaps for day, row in holes.progress.items() if day >= _recent(now))
        if holes.in_use and (cell.domain is None or has_gaps or len(unknown) > len(settled)):
            times.append(top_of_hour(now) + HOUR)
        cell.next_read = min(times, default=None)

    def _ask(self, latitude: float, longitude: float, day: date) -> FeedReply | FeedError:
        stage4 = self.stage4
        assert stage4
        return self.client.ask(
            STAGE4,
            lambda: stage4(latitude, longitude, day),
            useful=lambda reply: (
                self.client.is_newer(STAGE4, reply.hours) or (self.mrms_on and bool(reply.hours))
            ),
            hourly=not self.mrms_on,
        )

    def _without_cell(self) -> list[Coverage]:
        query = select(Coverage).where(col(Coverage.cell_id).is_(None), in_use(utc_now()))
        with self.database.read() as db:
            return [c for c in db.exec(query) if self._may_retry(c.asked, utc_now())]

    def _may_retry(self, asked: datetime | None, now: datetime) -> bool:
        return self.force or asked is None or now - asked >= RETRY_AFTER

    def _assign_cell(self, coverage: Coverage) -> None:
        """Assign a coverage to Stage IV's cell. Only the feed knows it, so it costs a request."""
        with self.database.read() as db:
            cell_id, error = _cell_of_same_point(db, coverage), None
        if cell_id is None:
            cell_id, error = self._find_cell(coverage, day_of_hour(top_of_hour(utc_now())))
        with self.database.write() as db:
            now, coverage = utc_now(), db.get_one(Coverage, coverage.id)
            if cell_id and db.get(Cell, cell_id) is None:
                db.add(Cell(id=cell_id, latitude=coverage.latitude, longitude=coverage.longitude))
                db.flush()
            coverage.cell_id, coverage.asked, coverage.error = cell_id, now, error
            wake_cell(db, cell_id, now)
            mark_for_refresh(db, now, col(Site.id) == coverage.site_id)

    def _find_cell(self, place: Coverage, day: date) -> tuple[str | None, str | None]:
        """Return (cell id, error). A point that only the airport covers gets its own cell."""
        reply = self._ask(place.latitude, place.longitude, day)
        if isinstance(reply, FeedError):
            if not self.fallback.airport_hours(day_of_hour(top_of_hour(utc_now() - USUAL_LAG))):
                return None, f"Stage IV: {reply}"
            cell_id = f"at {place.latitude:.4f},{place.longitude:.4f}"
        elif reply.cell_id:
            cell_id = reply.cell_id
        else:
            return None, OFF_THE_GRIDS
        self.replies[cell_id, day] = reply
        return cell_id, None

    def _reply(self, cell: Cell, day: date) -> FeedReply | FeedError:
        if cell.domain not in (None, CONUS.name):
            return FeedReply(None, {})
        if reply := self.replies.get((cell.stage4_id or cell.id, day)):
            return reply
        reply = self._ask(cell.latitude, cell.longitude, day)
        if isinstance(reply, FeedReply) and reply.cell_id and cell.domain:
            cell.stage4_id = reply.cell_id
            self.replies[reply.cell_id, day] = reply
        return reply

    def _read(self, cell: Cell, day: date, holes: Holes) -> None:
        reply = self._reply(cell, day)
        with self.database.write() as db:
            progress = feed_day(db, cell.id, day, now := utc_now())
            progress.asked, db.get_one(Cell, cell.id).stage4_id = now, cell.stage4_id
            if isinstance(reply, FeedError):
                progress.error = str(reply)
            else:
                progress.answered, progress.error = now, None
                hours = self._credible(reply.hours, holes.by_grid.get(day, 0), now)
                store_hours(db, cell.id, day, hours, FROM_STAGE4, now)

    def _credible(self, hours: Hours, by_grid: int, now: datetime) -> Hours:
        """Drop the hours that a grid gave, and the zeros that may only mean missing data."""
        return {
            end: inches
            for end, inches in hours.items()
            if not by_grid & bit_of(end) and (inches or not self.mrms_on or now - end >= ZERO_WAITS)
        }


def _recent(now: datetime) -> date:
    return day_of_hour(now - USUAL_LAG)


def _cell_of_same_point(db: Session, coverage: Coverage) -> str | None:
    query = select(Coverage.cell_id).where(
        Coverage.latitude == coverage.latitude,
        Coverage.longitude == coverage.longitude,
        col(Coverage.cell_id).is_not(None),
    )
    return db.exec(query).first()
