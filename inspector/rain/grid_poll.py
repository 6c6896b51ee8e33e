"""Reads the MRMS files that are due, each once for all sites."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache, partial
from pathlib import Path

from sqlmodel import Session, col, func, or_, select, update

from inspector.core.calendar import DAY, HOUR
from inspector.core.runtime import utc_now
from inspector.duties.known_hours import bit_of, ends_of, midnight_of
from inspector.duties.readings import FIRST_READ
from inspector.models.tables import Cell, GridDay, GridFile, GridSpan
from inspector.rain.fallback import USUAL_LAG, ZERO_WAITS
from inspector.rain.feeds import MRMS
from inspector.rain.feeds.feed_client import RETRY_AFTER, FeedClient
from inspector.rain.feeds.mrms import BEST_FIRST, Bucket, FileName, RainGrid, name_of_hour
from inspector.rain.feeds.service import BadFile, FeedError
from inspector.rain.grid_spans import add_new_days
from inspector.rain.grid_store import note_read, spans_over, store_grid, unread_cells

# Under the job's minute, so that each of its ticks looks.
EACH_TICK = timedelta(seconds=50)
# How often to look for a file that has not come, by the age of its hour.
LOOK_EVERY = {3 * HOUR: EACH_TICK, 2 * DAY: RETRY_AFTER, FIRST_READ: 6 * HOUR}


class KeptFiles:
    """Recent files, so that a new site's last two days cost no request. Any may be missing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _path(self, file: GridFile) -> Path:
        return self.folder / f"{file.end:%Y%m%d%H}-{file.domain}.grib2.gz"

    def get(self, file: GridFile, name: FileName) -> RainGrid | None:
        with suppress(OSError, BadFile):
            grid = RainGrid(name, self._path(file).read_bytes())
            return grid if grid.digest == file.digest else None
        return None

    def put(self, file: GridFile, grid: RainGrid, now: datetime) -> None:
        with suppress(OSError):
            self.folder.mkdir(exist_ok=True)
            self._path(file).write_bytes(grid.data)
            for path in self.folder.glob("*.grib2.gz"):
                if path.name < f"{now - ZERO_WAITS - HOUR:%Y%m%d%H}":
                    path.unlink()


class GridPoll:
    def __init__(self, client: FeedClient, bucket: Bucket, kept: KeptFiles) -> None:
        self.client, self.bucket, self.kept, self.database = client, bucket, kept, client.database
        self.listing = cache(self._list)
        self.failures = 0

    def run(self) -> None:
        with self.database.write() as db:
            add_new_days(db, utc_now())
            # Only this job adds spans, so no more can come while it runs.
            self.newest_span = db.exec(select(func.max(GridSpan.id))).one() or 0
        done: dict[tuple[str, date], datetime] = {}
        while (day := self._next_day(done)) and self.client.should_continue():
            if (day.domain, day.day) in done:
                self.listing.cache_clear()
            self._read_day(day)
            done[day.domain, day.day] = utc_now()

    def _next_day(self, done: dict[tuple[str, date], datetime]) -> GridDay | None:
        """Choose a day: the latest two in order, as their storm fell, and then back in time.

        The latest come up again during a long backlog, so that it never holds up today's storm.
        """
        now = utc_now()
        due = col(GridDay.due).is_not(None) if self.client.force else col(GridDay.due) <= now
        with self.database.read() as db:
            days = db.exec(select(GridDay).where(due).order_by(col(GridDay.day))).all()
        fresh = [day for day in days if (day.domain, day.day) not in done]
        recent = [
            day
            for day in days
            if day.day >= (now - DAY).date()
            and now - done.get((day.domain, day.day), now - DAY) >= EACH_TICK
        ]
        if not fresh:
            return None
        if recent:
            return recent[0]
        return fresh[-1]

    def _read_day(self, day: GridDay) -> None:
        began, failures, hours = utc_now(), self.failures, ends_of(day.day)
        with self.database.read() as db:
            last = _last_needed(db, day)
            query = select(GridFile).where(
                GridFile.domain == day.domain, col(GridFile.end).between(hours[0], hours[-1])
            )
            files = {(file.end, file.pass_number): file for file in db.exec(query)}
        needed = [end for end in hours if last and day.since < end <= last]
        times = [end for end in needed if end > began][:1]
        for end in (end for end in needed if end <= began):
            passes = [
                files.get((end, n)) or GridFile(domain=day.domain, end=end, pass_number=n)
                for n in BEST_FIRST
            ]
            if not self._read_hour(passes):
                waits = (wait for age, wait in LOOK_EVERY.items() if began - end < age)
                times += [began + wait for wait in waits][:1]
        if self.failures > failures:
            times.append(began + RETRY_AFTER)
        if self.client.should_continue():
            with self.database.write() as db:
                day = db.get_one(GridDay, (day.domain, day.day))
                day.due = min(times, default=None)
                _report_overdue(db, day, [end for end in needed if end <= began - USUAL_LAG])

    def _read_hour(self, passes: Sequence[GridFile]) -> bool:
        """Read an hour's best file for the cells that lack it. Return True if it is the last."""
        for file in passes:
            if file.read_through == self.newest_span or self._read_file(file):
                return file is passes[0]
            if file.digest:  # An earlier pass must not undo this one.
                break
        return False

    def _read_file(self, file: GridFile) -> bool:
        resting = file.error and file.tried and utc_now() - file.tried < RETRY_AFTER
        if (resting and not self.client.force) or not self.client.should_continue():
            return False
        if file.digest and file.time:
            name: FileName | None = FileName(file.domain, file.pass_number, file.time)
        else:
            name = name_of_hour(file.end, partial(self._names, file.domain, file.pass_number))
        if name is None:
            return False
        with self.database.read() as db:
            cells = unread_cells(db, file)
        if cells:
            if (grid := self.kept.get(file, name) or self._fetch(file, name)) is None:
                return False
            file.time, file.digest = name.time, file.digest or grid.digest
            file.known = file.known or utc_now()
            store_grid(self.database, file, grid, cells)
        if file.digest:
            with self.database.write() as db:
                note_read(db, file, self.newest_span, utc_now())
        return True

    def _list(self, domain: str, pass_number: int, day: date) -> list[FileName] | FeedError:
        call = partial(self.bucket.listing, domain, pass_number, day)
        return self.client.ask(MRMS, call, useful=lambda _: False, counted=False)

    def _names(self, domain: str, pass_number: int, day: date) -> list[FileName]:
        if isinstance(names := self.listing(domain, pass_number, day), FeedError):
            self.failures += 1
            return []
        return names

    def _fetch(self, file: GridFile, name: FileName) -> RainGrid | None:
        reply = self.client.ask(
            MRMS,
            partial(self.bucket.grid, name),
            useful=lambda grid: bool(grid) and self.client.is_newer(MRMS, [file.end]),
        )
        if isinstance(reply, RainGrid):
            self.kept.put(file, reply, utc_now())
            return reply
        if isinstance(reply, BadFile):
            file.tried, file.error = utc_now(), str(reply)
            with self.database.write() as db:
                db.merge(file)
        elif reply:
            self.failures += 1
        return None


def _last_needed(db: Session, day: GridDay) -> datetime | None:
    """Return the end of the day's last hour that any span needs."""
    first, last = midnight_of(day.day), midnight_of(day.day + DAY)
    until = col(GridSpan.until)
    query = (
        select(GridSpan.until)
        .where(GridSpan.domain == day.domain, GridSpan.since < last)
        .where(or_(until.is_(None), until > first))
    )
    if db.exec(query.where(until.is_(None)).limit(1)).all():
        return last
    return db.exec(query.order_by(until.desc())).first()


def _report_overdue(db: Session, day: GridDay, ends: Sequence[datetime]) -> None:
    """Have the other feeds asked, once, for each hour that no file has given in time."""
    for end in (end for end in ends if not day.reported & bit_of(end)):
        unread = col(GridSpan.id) > day.read_through[(end - HOUR).hour]
        cells = select(GridSpan.cell_id).where(spans_over(day.domain, end), unread)
        db.exec(update(Cell).where(col(Cell.id).in_(cells)).values(next_read=utc_now()))
        day.reported |= bit_of(end)
