"""What a log says at one moment: the entries that count, and what they leave on the ground."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta, timezone
from functools import cached_property
from typing import TypeVar
from zoneinfo import ZoneInfo

from inspector.models.entries import (
    ClosedOut,
    Entry,
    FollowUp,
    Gauge,
    PermitIssued,
    StopWork,
    StopWorkLifted,
    Work,
    WorkStarted,
)
from inspector.models.logfile import LogFile, Reading
from inspector.rules import calendar
from inspector.rules.history import trace
from inspector.rules.wording import Times

E = TypeVar("E", bound=Entry)
F = TypeVar("F", bound=FollowUp)

GAUGE = "gauge"


def first(entries: Sequence[E], since: datetime | None = None) -> E | None:
    return next((entry for entry in entries if since is None or entry.at >= since), None)


class Facts:
    def __init__(self, log: LogFile, now: datetime) -> None:
        self.log = log
        self.now = now
        self.zone = ZoneInfo(log.site.timezone)
        self.say = Times(self.zone)
        self.working_days = calendar.Workdays(log.site.calendars)
        self.business_days = calendar.Workdays(log.city.calendars)
        self.history = trace(log.entries)
        live = self.history.live()
        self.by_id = {entry.id: entry for entry in live}
        self.entries = [entry for entry in live if entry.at <= now]

    def of(self, kind: type[E]) -> list[E]:
        return [entry for entry in self.entries if isinstance(entry, kind)]

    def watched(self, kind: type[E]) -> list[E]:
        return [entry for entry in self.of(kind) if self.watch and entry.at >= self.watch]

    def following(self, kind: type[F]) -> dict[str, list[F]]:
        """The entries of one kind, by the id of the entry that each is about."""
        found: dict[str, list[F]] = {}
        for entry in self.of(kind):
            found.setdefault(entry.ref, []).append(entry)
        return found

    def awaiting(self, kind: type[E], follow_up: type[FollowUp]) -> list[E]:
        """Controls not yet removed, defects not yet repaired, and the like."""
        followed = self.following(follow_up)
        return [e for e in self.of(kind) if first(followed.get(e.id, []), e.at) is None]

    def permits(self, permit: str) -> list[PermitIssued]:
        return [issue for issue in self.of(PermitIssued) if issue.permit == permit]

    def day(self, moment: datetime) -> date:
        return calendar.day_of(moment, self.zone)

    def local(self, moment: datetime) -> datetime:
        """With the site's offset, fixed: two times in one ZoneInfo compare by the wall clock."""
        return moment.astimezone(timezone(moment.astimezone(self.zone).utcoffset() or timedelta()))

    def end_of(self, day: date) -> datetime:
        return calendar.end_of(day, self.zone)

    @cached_property
    def start_of_work(self) -> Entry | None:
        return next((e for e in self.entries if isinstance(e, WorkStarted | Work)), None)

    @cached_property
    def watch(self) -> datetime | None:
        """When the weekly, rain and idle clocks began, if they have."""
        if self.start_of_work is None:
            return None
        start = max(self.start_of_work.at, self.log.site.tracked_from or self.start_of_work.at)
        return start if start <= self.now else None

    @cached_property
    def close_out(self) -> ClosedOut | None:
        return first(self.of(ClosedOut))

    @cached_property
    def orders_in_force(self) -> list[StopWork]:
        return self.awaiting(StopWork, StopWorkLifted)

    @cached_property
    def gauge_readings(self) -> list[Reading]:
        return [
            Reading.model_construct(source=GAUGE, start=g.start, end=g.at, inches=g.inches)
            for g in self.of(Gauge)
        ]

    @cached_property
    def readings(self) -> list[Reading]:
        """Every source's readings so far, the site's gauge among them, in order of their end."""
        ended = [reading for reading in self.log.rain if reading.end <= self.now]
        return sorted(ended + self.gauge_readings, key=lambda r: (r.end, r.start, r.source))
