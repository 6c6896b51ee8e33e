"""Repairs what the rain job stored while the server's clock was ahead."""

from datetime import datetime, timedelta

from sqlmodel import Session, col, delete, select, update

from inspector.core.calendar import HOUR, top_of_hour
from inspector.duties.load import CLOCK_SKEW
from inspector.duties.readings import FIRST_READ
from inspector.models import tables
from inspector.rain.feeds.feed_client import RETRY_AFTER
from inspector.rain.forecasts import PLACED_FOR

# If a future hour was stored this soon after its end, the clock may be behind now instead.
PLAUSIBLE_LAG = timedelta(days=4)


def rewind_rain(db: Session, now: datetime) -> bool:
    """Make every feed due again. Return True if a change to a reading can affect a duty."""
    _rewind_feed_states(db, now)
    _rewind_coverage(db, now)
    _rewind_feed_days(db, now)
    _rewind_grids(db, now)
    _rewind_forecasts(db, now)
    return _rewind_known(db, now)


def _rewind_feed_states(db: Session, now: datetime) -> None:
    for state in db.exec(
        select(tables.FeedState).where(col(tables.FeedState.tried) > now + CLOCK_SKEW)
    ):
        state.tried, state.succeeded = now, state.succeeded and min(state.succeeded, now)
        state.newest = state.silent_since = state.backoff_until = state.error = None
        state.failures, state.backoffs, state.admins_told = 0, 0, False


def _rewind_coverage(db: Session, now: datetime) -> None:
    horizon, hour = now + CLOCK_SKEW, top_of_hour(now)
    db.exec(update(tables.Coverage).where(col(tables.Coverage.since) > horizon).values(since=hour))
    db.exec(update(tables.Coverage).where(col(tables.Coverage.until) > horizon).values(until=hour))
    db.exec(update(tables.Coverage).where(col(tables.Coverage.asked) > horizon).values(asked=None))
    for column in (col(tables.Coverage.started), col(tables.Coverage.replaced)):
        db.exec(update(tables.Coverage).where(column > horizon).values({column: now}))
    db.exec(
        update(tables.Cell).where(col(tables.Cell.latest_unknown) > now).values(latest_unknown=None)
    )
    db.exec(update(tables.Cell).values(next_read=now))


def _rewind_feed_days(db: Session, now: datetime) -> None:
    """Mark future hours as unread: a feed's zero for a future hour does not make it dry."""
    of_a_feed = col(tables.ReadingRow.cell_id).is_not(None)
    db.exec(
        delete(tables.ReadingRow).where(
            of_a_feed, col(tables.ReadingRow.dry), col(tables.ReadingRow.end) > now
        )
    )
    hour = top_of_hour(now)
    db.exec(delete(tables.FeedDay).where(col(tables.FeedDay.day) > hour.date()))
    for day in db.exec(select(tables.FeedDay).where(tables.FeedDay.asked > now + CLOCK_SKEW)):
        day.asked, day.answered, day.filled = now - RETRY_AFTER, None, None
        if day.day == hour.date():
            day.known_hours &= (1 << hour.hour) - 1
            day.grid_gaps &= (1 << hour.hour) - 1


def _rewind_grids(db: Session, now: datetime) -> None:
    horizon, hour = now + CLOCK_SKEW, top_of_hour(now)
    span, file, day = tables.GridSpan, tables.GridFile, tables.GridDay
    db.exec(update(span).where(col(span.since) > horizon).values(since=hour))
    db.exec(update(span).where(col(span.until) > horizon).values(until=hour))
    db.exec(delete(file).where(col(file.end) > now))
    db.exec(update(file).where(col(file.known) > horizon).values(known=now))
    db.exec(update(file).where(col(file.tried) > horizon).values(tried=None))
    db.exec(delete(day).where(col(day.day) > hour.date()))
    db.exec(update(day).where(col(day.day) >= (now - FIRST_READ).date()).values(due=now))
    for domain in db.exec(select(span.domain).distinct()).all():
        today = db.get(day, (domain, hour.date())) or day(
            domain=domain, day=hour.date(), since=hour
        )
        today.read_through = today.read_through[: hour.hour] + [0] * (24 - hour.hour)
        today.since, today.due, today.reported = min(today.since, hour), now, 0
        db.add(today)


def _rewind_forecasts(db: Session, now: datetime) -> None:
    horizon = now + CLOCK_SKEW
    # A failed request is dated up to an hour back, so that it is retried sooner.
    db.exec(
        update(tables.ForecastGrid)
        .where(col(tables.ForecastGrid.asked) > now - HOUR)
        .values(asked=None)
    )
    waiting = col(tables.ForecastPlace.grid).is_(None) | (
        col(tables.ForecastPlace.ask_after) > horizon + PLACED_FOR
    )
    db.exec(update(tables.ForecastPlace).where(waiting).values(ask_after=now))


def _rewind_known(db: Session, now: datetime) -> bool:
    """Move future `known` times back to now. Return True if that can affect a duty."""
    future = col(tables.ReadingRow.known) > now + CLOCK_SKEW
    past_and_dry = col(tables.ReadingRow.dry), col(tables.ReadingRow.end) <= now
    db.exec(update(tables.ReadingRow).where(future, *past_and_dry).values(known=now))
    readings: list[tables.ReadingRow | tables.CityReading] = [
        *db.exec(select(tables.ReadingRow).where(future)),
        *db.exec(select(tables.CityReading).where(tables.CityReading.known > now + CLOCK_SKEW)),
    ]
    misdated = [
        r for r in readings if r.known and (r.end <= now or r.known - r.end > PLAUSIBLE_LAG)
    ]
    for reading in misdated:
        reading.known = known = max(now, reading.end)
        reading.earlier = [
            old | {"known": known.isoformat()}
            if datetime.fromisoformat(old["known"]) > known
            else old
            for old in reading.earlier
        ]
    return bool(misdated)
