"""How the time to assess a log grows with its length."""

import time
from statistics import median

from benchmarks.scale.state import ENTRIES, SEASON_DAYS, Season, profile_of, story_of
from benchmarks.scale.verdicts import judge
from inspector.core.calendar import DAY, HOUR
from inspector.core.runtime import utc_now
from inspector.models.logfile import LogFile
from inspector.rules.assess import assess
from inspector.rules.rain.sources import RADAR

ROUNDS = 21


def log_of(times: int) -> LogFile:
    """Build a log `times` seasons long, under both rulebooks, with every hour's reading."""
    season = Season(utc_now(), SEASON_DAYS * times)
    rain = [
        {"source": RADAR, "start": end - HOUR, "end": end, "known": end, "inches": inches}
        for days_ago in range(season.days, -1, -1)
        for end, inches in season.day(season.now.date() - days_ago * DAY).items()
    ]
    entries = story_of(3, season, ENTRIES * times)
    return LogFile.model_validate(
        {"format": 1, "site": profile_of(3), "entries": entries, "rain": rain}
    )


def _seconds(log: LogFile) -> float:
    began = time.perf_counter()
    assert assess(log, utc_now())
    return time.perf_counter() - began


def measure() -> None:
    usual, long = log_of(1), log_of(10)
    pairs = [(_seconds(usual), _seconds(long)) for _ in range(ROUNDS)]
    short_time, long_time = map(median, zip(*pairs, strict=True))
    judge(
        "ten times the history",
        f"{long_time / short_time:.1f} times ({short_time * 1000:.0f} ms for "
        f"{len(usual.entries)} entries, {long_time * 1000:.0f} ms for {len(long.entries):,})",
        "12",
        met=long_time / short_time <= 12,
    )
