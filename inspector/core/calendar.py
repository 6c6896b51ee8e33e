"""Calendar arithmetic in a site's time zone, and its working days."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

import holidays
from dateutil.relativedelta import relativedelta

from inspector.models.site import WEEKDAYS, Calendar

DAY = timedelta(days=1)
HOUR = timedelta(hours=1)
BEGINNING, END = datetime(1800, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)
DEFAULT_CALENDAR = Calendar()


def day_of(moment: datetime, zone: tzinfo) -> date:
    return moment.astimezone(zone).date()


def local_moment(day: date, clock: time, zone: ZoneInfo) -> datetime:
    """Return a local time in UTC, where arithmetic counts elapsed hours, not wall-clock ones."""
    return datetime.combine(day, clock, zone).astimezone(UTC)


@lru_cache(maxsize=4096)
def end_of(day: date, zone: ZoneInfo) -> datetime:
    return local_moment(day + DAY, time.min, zone)


def last_day(deadline: datetime, zone: tzinfo) -> date:
    """Return the last day on which a deadline can be met. Midnight ends the day before."""
    return day_of(deadline.astimezone(UTC) - timedelta(microseconds=1), zone)


def top_of_hour(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(minute=0, second=0, microsecond=0)


@lru_cache(maxsize=1024)
def add_months(day: date, months: int) -> date:
    """Add months to a date, clamping to the end of a shorter month."""
    return day + relativedelta(months=months)


@cache
def _holidays(year: int) -> dict[date, set[str]]:
    found = holidays.country_holidays("US", years=year, language="en_US")
    return {day: {n.removesuffix(" (observed)") for n in found.get_list(day)} for day in found}


class Workdays:
    """A site's working days. Each day uses the calendar in force then, so history is stable."""

    def __init__(self, calendars: Sequence[Calendar] = ()) -> None:
        self.calendars = tuple(calendars)

    def in_force(self, day: date) -> Calendar:
        if not self.calendars:
            return DEFAULT_CALENDAR
        begun = (
            c for c in (*reversed(self.calendars), DEFAULT_CALENDAR) if (c.since or date.min) <= day
        )
        return max(begun, key=lambda calendar: calendar.since or date.min)

    def __contains__(self, day: date) -> bool:
        calendar = self.in_force(day)
        return (
            WEEKDAYS[day.weekday()] in calendar.weekdays
            and day not in calendar.days_off
            and _holidays(day.year).get(day, set()).isdisjoint(calendar.holidays)
        )

    def hours_on(self, day: date, zone: ZoneInfo) -> tuple[datetime, datetime]:
        """Return when work starts and ends on a working day."""
        calendar = self.in_force(day)
        return local_moment(day, calendar.day_starts, zone), local_moment(
            day, calendar.day_ends, zone
        )

    def shift(self, day: date, count: int) -> date:
        """Return the `count`th working day after `day`, or before it if `count` is negative."""
        return _shift(self.calendars, day, count)


@lru_cache(maxsize=4096)
def _shift(calendars: tuple[Calendar, ...], day: date, count: int) -> date:
    workdays, step = Workdays(calendars), DAY if count > 0 else -DAY
    for _ in range(abs(count)):
        day += step
        while day not in workdays:
            day += step
    return day
