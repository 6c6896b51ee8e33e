"""Repairs what the rain job stored while the server's clock was ahead."""

from datetime import datetime, timedelta

from sqlmodel import Session, col, delete, select, update

from inspector.core.calendar import HOUR, top_of_hour
from inspector.duties.load import CLOCK_SKEW
from inspector.models.tables import (
    Cell,
    CityReading,
    Coverage,
    FeedDay,
    FeedState,
    ForecastGrid,
    ForecastPlace,
    ReadingRow,
)
from inspector.rain.feeds.feed_client import RETRY_AFTER
from inspector.rain.forecasts import PLACED_FOR

# If a future hour was stored this soon after its end, the clock may be behind now instead.
PLAUSIBLE_LAG = timedelta(days=4)


def rewind_rain(db: Session, now: datetime) -> bool:
    """Make every feed due again. Return True if a change to a reading can affect a duty."""
    _rewind_feed_states(db, now)
    _rewind_coverage(db, now)
    _rewind_feed_days(db, now)
    _rewind_forecasts(db, now)
    return _rewind_known(db, now)


def _rewind_feed_states(db: Session, now: datetime) -> None:
    for state in db.exec(select(FeedState).where(col(FeedState.tried) > now + CLOCK_SKEW)):
        state.tried, state.succeeded = now, state.succeeded and min(state.succeeded, now)
        state.newest = state.silent_since = state.backoff_until = state.error = None
        state.failures, state.backoffs, state.admins_told = 0, 0, False


def _rewind_coverage(db: Session, now: datetime) -> None:
    horizon, hour = now + CLOCK_SKEW, top_of_hour(now)
    db.exec(update(Coverage).where(col(Coverage.since) > horizon).values(since=hour))
    db.exec(update(Coverage).where(col(Coverage.until) > horizon).values(until=hour))
    db.exec(update(Coverage).where(col(Coverage.asked) > horizon).values(asked=None))
    db.exec(update(Cell).where(col(Cell.latest_unknown) > now).values(latest_unknown=None))
    db.exec(update(Cell).values(next_read=now))


def _rewind_feed_days(db: Session, now: datetime) -> None:
    """Mark future hours as unread: a feed's zero for a future hour does not make it dry."""
    of_a_feed = col(ReadingRow.cell_id).is_not(None)
    db.exec(delete(ReadingRow).where(of_a_feed, col(ReadingRow.dry), col(ReadingRow.end) > now))
    hour = top_of_hour(now)
    db.exec(delete(FeedDay).where(col(FeedDay.day) > hour.date()))
    for day in db.exec(select(FeedDay).where(FeedDay.asked > now + CLOCK_SKEW)):
        day.asked, day.answered, day.filled = now - RETRY_AFTER, None, None
        if day.day == hour.date():
            day.known_hours &= (1 << hour.hour) - 1


def _rewind_forecasts(db: Session, now: datetime) -> None:
    horizon = now + CLOCK_SKEW
    # A failed request is dated up to an hour back, so that it is retried sooner.
    db.exec(update(ForecastGrid).where(col(ForecastGrid.asked) > now - HOUR).values(asked=None))
    waiting = col(ForecastPlace.grid).is_(None) | (
        col(ForecastPlace.ask_after) > horizon + PLACED_FOR
    )
    db.exec(update(ForecastPlace).where(waiting).values(ask_after=now))


def _rewind_known(db: Session, now: datetime) -> bool:
    """Move future `known` times back to now. Return True if that can affect a duty."""
    future = col(ReadingRow.known) > now + CLOCK_SKEW
    past_and_dry = col(ReadingRow.dry), col(ReadingRow.end) <= now
    db.exec(update(ReadingRow).where(future, *past_and_dry).values(known=now))
    readings: list[ReadingRow | CityReading] = [
        *db.exec(select(ReadingRow).where(future)),
        *db.exec(select(CityReading).where(CityReading.known > now + CLOCK_SKEW)),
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
