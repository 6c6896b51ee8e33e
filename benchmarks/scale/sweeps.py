"""Times the jobs: when idle, under one storm, and after a change of rules."""

import re
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from statistics import median

from sqlmodel import col, func, select

from benchmarks.memory import peak_mb
from benchmarks.scale.bench import Bench
from benchmarks.scale.state import Season
from benchmarks.scale.verdicts import compare, judge, show
from inspector.core.calendar import HOUR, top_of_hour
from inspector.core.runtime import utc_now
from inspector.duties.refresh import mark_for_refresh
from inspector.jobs.job import JobContext
from inspector.jobs.schedule import sweep
from inspector.models.tables import Cell, Reminder
from inspector.rain import hourly_store

SWEEPS = 101


def context_of(bench: Bench, season: Season, smtp_url: str) -> JobContext:
    settings = bench.runtime.settings.model_copy(update={"smtp_url": smtp_url})
    return JobContext(replace(bench.runtime, settings=settings), season.feeds())


def did_work(context: JobContext) -> bool:
    outcomes = [outcome for _, outcome in sweep(context)]
    assert not any(outcome.faults or outcome.trouble for outcome in outcomes), outcomes
    return any(digit in outcome.summary for outcome in outcomes for digit in "123456789")


def catch_up(context: JobContext) -> None:
    while did_work(context):
        pass


def when_idle(benches: Sequence[Bench], season: Season, smtp_url: str) -> None:
    """Time sweeps that have no work, with the feeds and a mail server on."""
    contexts = [(bench, context_of(bench, season, smtp_url)) for bench in benches]
    seconds: dict[int, list[float]] = {bench.sites: [] for bench, _ in contexts}
    while min(map(len, seconds.values())) < SWEEPS:
        for bench, context in contexts:
            began = time.perf_counter()
            if not did_work(context):
                seconds[bench.sites].append(time.perf_counter() - began)
    usual = {sites: median(taken) for sites, taken in seconds.items()}
    times = usual[max(usual)] / usual[min(usual)]
    each = "; ".join(f"{taken * 1000:.0f} ms at {sites:,}" for sites, taken in usual.items())
    judge("a sweep with no news", f"{times:.2f} times ({each})", "2", met=times <= 2)


def storm(bench: Bench) -> None:
    """Time a sweep after 0.70 in of rain over the last two hours in every cell."""
    now = utc_now()
    hours = dict.fromkeys((top_of_hour(now) - HOUR, top_of_hour(now)), Decimal("0.35"))
    with bench.runtime.database.write() as db:
        for cell in db.exec(select(Cell.id)).all():
            for day in {(end - HOUR).date() for end in hours}:
                hourly_store.store_hours(db, cell, day, hours, hourly_store.FROM_STAGE4, now)
    done, peak = timed_sweep(bench)
    written = select(func.count(col(Reminder.site_id).distinct())).where(
        Reminder.queued >= now,
        col(Reminder.key).startswith("rain:"),
        Reminder.stage == "opened",
        col(Reminder.message_id).is_not(None),
    )
    with bench.runtime.database.read() as db:
        told = db.exec(written).one()
    show(
        "one storm",
        f"reminders queued in {done['deadlines']:.1f} s, and in the outbox for {told:,} sites "
        f"in {done['mail']:.1f} s, with {peak} MB",
    )


def _figures(benches: Sequence[Bench], step: str, pattern: str) -> list[Sequence[float]]:
    """Have each release run its own measurement, and read the figures that it prints."""
    found = (re.search(pattern, bench.said_by(step).replace(",", "")) for bench in benches)
    return list(zip(*(map(float, match.groups()) for match in found), strict=True))


def storms(benches: Sequence[Bench]) -> None:
    pattern = r"queued in (\S+) s and in the outbox for (\d+) sites in (\S+) s with (\d+) MB"
    queued, told, written, peak = _figures(benches, "storm", pattern)
    sites = benches[-1].sites
    assert set(told) == {sites}, told
    compare(f"a storm over {sites:,} sites, to every reminder queued", "s", queued, most=10)
    compare("the same, to every message in the outbox", "s", written, most=60)
    compare("the same, at its peak", "MB", peak, most=500)


def replays(benches: Sequence[Bench]) -> None:
    (seconds,) = _figures(benches, "replay", r"rules: (\S+) s")
    compare(f"replaying {benches[-1].sites:,} sites after a rule changes", "s", seconds, most=10)


def from_the_beginning(bench: Bench) -> None:
    with bench.runtime.database.write() as db:
        mark_for_refresh(db, utc_now())
    seconds = timed_sweep(bench)[0]["deadlines"]
    show(f"{bench.sites:,} sites worked out again, as after a change of rules", f"{seconds:.1f} s")


def timed_sweep(bench: Bench) -> tuple[dict[str, float], int]:
    """Run `inspector sweep`. Return when each job ended, start-up included, and the peak MB."""
    command, began = [sys.executable, "-m", "inspector", "sweep"], time.perf_counter()
    with subprocess.Popen(command, env=bench.environment, stdout=subprocess.PIPE, text=True) as run:
        peak, done = 0, {}
        for line in run.stdout or ():
            done[line.partition(":")[0]] = time.perf_counter() - began
            peak = max(peak, peak_mb(run.pid))
    assert run.returncode == 0
    return done, peak
