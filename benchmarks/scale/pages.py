"""Requests a second for the busiest pages, beside the baseline's."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from statistics import median
from timeit import repeat
from urllib.parse import urlsplit

import psutil
from sqlalchemy import event

from benchmarks.scale.baseline import LIST
from benchmarks.scale.bench import ADMIN, Bench
from benchmarks.scale.state import SEASON_DAYS
from benchmarks.scale.verdicts import compare, judge, show
from inspector.core.calendar import DAY
from inspector.core.runtime import utc_now

CLIENTS, ROUNDS, SECONDS = 4, 5, 2
BASELINE = "Django admin"
# What each must hold, so that no error page or empty list is timed.
MARKS = {
    "contractor's home": "Sample Site",
    "site page": "Latest in the log",
    "city's ranked list": "Sample Site",
    "city's list of sites": "Sample Site",
    BASELINE: "field-entry_id",
}
BUSY_YEAR = (utc_now() - SEASON_DAYS * DAY / 2).year
# Each with its target in seconds, if it has one.
ACROSS_ALL_SITES = {
    "/sites?q=site+77": None,
    "/admin/status": None,
    "/map/sites": None,
    "/storm": 0.3,
    "/api/v1/bundle": None,
    "/sheets/sites.csv": None,
    f"/report?year={BUSY_YEAR}": 2,
}
Request = tuple[str, str]  # A path and a cookie.


@dataclass
class Trial:
    url: str
    requests: Iterator[Request]
    rates: list[float] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return median(self.rates)

    def __str__(self) -> str:
        return f"{self.rate:.0f} a second ({min(self.rates):.0f} to {max(self.rates):.0f})"

    def client(self, until: float) -> int:
        done = 0
        with closing(HTTPConnection(urlsplit(self.url).netloc)) as server:
            while time.perf_counter() < until:
                _get(server, *next(self.requests), "gzip, deflate, br, zstd")
                done += 1
        return done

    def run(self) -> None:
        began = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            done = sum(pool.map(self.client, [began + SECONDS] * CLIENTS))
        self.rates.append(done / (time.perf_counter() - began))

    def check(self, mark: str) -> None:
        with closing(HTTPConnection(urlsplit(self.url).netloc)) as server:
            assert mark in _get(server, *next(self.requests), "identity").decode(), mark


def _get(server: HTTPConnection, path: str, cookie: str, encodings: str) -> bytes:
    server.request("GET", path, headers={"Cookie": cookie, "Accept-Encoding": encodings})
    reply = server.getresponse()
    assert reply.status == 200, (path, reply.status)
    return reply.read()


def requests_of(bench: Bench) -> dict[str, list[Request]]:
    people, staff = bench.signed_in(1000), bench.signed_in_staff()
    return {
        "contractor's home": [("/", person.cookie) for person in people],
        "site page": [(f"/sites/{person.site}", person.cookie) for person in people],
        "city's ranked list": [("/today", staff.cookie)],
        "city's list of sites": [("/sites", staff.cookie)],
    }


def queries_of(bench: Bench, requests: Sequence[Request]) -> int:
    """Count the most queries that any of the requests takes."""
    client, asked, counts = bench.app.test_client(use_cookies=False), [], []

    def note(*call: object) -> None:
        asked.append(call)

    event.listen(bench.runtime.database.engine, "before_cursor_execute", note)
    for path, cookie in requests:
        asked.clear()
        assert client.get(path, headers={"Cookie": cookie}).status_code == 200
        counts.append(len(asked))
    event.remove(bench.runtime.database.engine, "before_cursor_execute", note)
    return max(counts)


def _trials(bench: Bench, running: ExitStack) -> dict[str, Trial]:
    url = running.enter_context(bench.serving()).url
    return {page: Trial(url, cycle(requests)) for page, requests in requests_of(bench).items()}


def _take_turns(*servers: dict[str, Trial]) -> None:
    """Run the trials in turn, so that a change in the machine's speed falls on all alike."""
    trials = [(page, server[page]) for page in MARKS for server in servers if page in server]
    for page, trial in trials:
        trial.check(MARKS[page])
    for _, trial in trials * ROUNDS:
        trial.run()


def beside_the_baseline(benches: Sequence[Bench]) -> None:
    bench = benches[-1]
    with ExitStack() as running:
        before, now = (_trials(each, running) for each in benches)
        django = bench.running("benchmarks.scale.baseline", bench.database_url)
        theirs = running.enter_context(django)
        baseline = Trial(theirs.url, cycle([(LIST, next(theirs.lines).strip())]))
        _take_turns(before, now, {BASELINE: baseline})
    show(f"{BASELINE} at {bench.sites:,} sites", str(baseline))
    for page, trial in now.items():
        times = trial.rate / baseline.rate
        judge(
            page,
            f"{trial}: {times:.1f} times the baseline, and "
            f"{trial.rate / before[page].rate:.2f} times the release's {before[page].rate:.0f}",
            "4 times the baseline",
            met=times >= 4,
        )


def growth(small: Bench, large: Bench) -> None:
    with ExitStack() as running:
        few, many = _trials(small, running), _trials(large, running)
        _take_turns(few, many)
    for page, trial in many.items():
        slower = few[page].rate / trial.rate
        counts = [
            queries_of(bench, list(islice(trials[page].requests, 20)))
            for bench, trials in ((small, few), (large, many))
        ]
        judge(
            f"{page} from {small.sites:,} to {large.sites:,} sites",
            f"{slower:.2f} times slower, with {counts} queries",
            "1.3, and no more queries",
            met=slower <= 1.3 and counts[1] <= counts[0],
        )


def _seconds_across(bench: Bench) -> dict[str, float]:
    """Time each of the slower pages: the median of three requests."""
    cookie = bench.signed_in_staff(ADMIN).cookie
    with bench.serving() as ours, closing(HTTPConnection(urlsplit(ours.url).netloc)) as server:
        return {
            path: median(repeat(partial(_get, server, path, cookie, "gzip"), number=1, repeat=3))
            for path in ACROSS_ALL_SITES
        }


def across_all_sites(benches: Sequence[Bench]) -> None:
    found = [_seconds_across(bench) for bench in benches]
    for path, most in ACROSS_ALL_SITES.items():
        compare(f"{path} at {benches[-1].sites:,} sites", "s", [each[path] for each in found], most)


def _megabytes_at_rest(bench: Bench) -> float:
    with bench.running("inspector", "serve", "--port", "0") as server:
        for page, requests in requests_of(bench).items():
            Trial(server.url, iter(requests)).check(MARKS[page])
        time.sleep(15)
        process = psutil.Process(server.pid)
        return sum(each.memory_info().rss for each in (process, *process.children(True))) / 2**20


def at_rest(benches: Sequence[Bench]) -> None:
    """Measure the server's memory, with its jobs running, after it has served each page."""
    compare("the server at rest", "MB", [_megabytes_at_rest(bench) for bench in benches], most=150)
