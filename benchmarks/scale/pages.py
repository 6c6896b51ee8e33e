"""Requests a second for the busiest pages, beside the baseline's."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from http.client import HTTPConnection
from itertools import cycle
from statistics import median
from urllib.parse import urlsplit

import psutil
from sqlalchemy import event

from benchmarks.scale.baseline import LIST
from benchmarks.scale.bench import ADMIN, Bench
from benchmarks.scale.verdicts import judge, show

CLIENTS, ROUNDS, SECONDS = 4, 5, 3
BASELINE = "Django admin"
# What each must hold, so that no error page or empty list is timed.
MARKS = {
    "contractor's home": "Sample Site",
    "site page": "Latest in the log",
    "city's ranked list": "Sample Site",
    "city's list of sites": "Sample Site",
    BASELINE: "field-entry_id",
}
ACROSS_ALL_SITES = (
    "/sites?q=site+77",
    "/admin/status",
    "/map/sites",
    "/storm",
    "/api/v1/bundle",
    "/sheets/sites.csv",
    "/report",
)
Request = tuple[str, str]  # A path and a cookie.


@dataclass
class Trial:
    url: str
    requests: Iterator[Request]
    rates: list[float] = field(default_factory=list)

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
    people, staff = bench.people(1000), bench.staff()
    return {
        "contractor's home": [("/", person.cookie) for person in people],
        "site page": [(f"/sites/{person.site}", person.cookie) for person in people],
        "city's ranked list": [("/today", staff.cookie)],
        "city's list of sites": [("/sites", staff.cookie)],
    }


def queries_of(bench: Bench, requests: Sequence[Request]) -> int:
    """Count the most queries that any of the first 20 requests takes."""
    client, asked, counts = bench.app.test_client(use_cookies=False), [], []

    def note(*call: object) -> None:
        asked.append(call)

    event.listen(bench.runtime.database.engine, "before_cursor_execute", note)
    for path, cookie in requests[:20]:
        asked.clear()
        assert client.get(path, headers={"Cookie": cookie}).status_code == 200
        counts.append(len(asked))
    event.remove(bench.runtime.database.engine, "before_cursor_execute", note)
    return max(counts)


def measure(benches: Sequence[Bench]) -> None:
    """The trials take turns, so that a change in the machine's speed falls on all alike."""
    trials: dict[tuple[str, int], Trial] = {}
    queries: dict[tuple[str, int], int] = {}
    with ExitStack() as running:
        for bench in benches:
            ours = running.enter_context(bench.serving())
            for page, requests in requests_of(bench).items():
                trials[page, bench.sites] = Trial(ours.url, cycle(requests))
                queries[page, bench.sites] = queries_of(bench, requests)
            django = bench.running("benchmarks.scale.baseline", bench.database_url)
            theirs = running.enter_context(django)
            request = LIST, next(theirs.lines).strip()
            trials[BASELINE, bench.sites] = Trial(theirs.url, cycle([request]))
        for (page, _), trial in trials.items():
            trial.check(MARKS[page])
        for _ in range(ROUNDS):
            for key in sorted(trials):
                trials[key].run()
        show("a server after this load", f"{psutil.Process(ours.pid).memory_info().rss >> 20} MB")
    _report(trials, queries, [bench.sites for bench in benches])


def _report(
    trials: dict[tuple[str, int], Trial], queries: dict[tuple[str, int], int], sizes: Sequence[int]
) -> None:
    rate = {key: median(trial.rates) for key, trial in trials.items()}
    for page in MARKS:
        figures = (
            f"{rate[page, n]:.1f} ({min(rates):.1f} to {max(rates):.1f}) at {n:,}"
            for n in sizes
            if (rates := trials[page, n].rates)
        )
        show(f"{page}, requests a second", "; ".join(figures))
    *_, middle, large = sizes
    for page in (page for page in MARKS if page != BASELINE):
        times = rate[page, large] / rate[BASELINE, large]
        slower = rate[page, middle] / rate[page, large]
        counts = [queries[page, n] for n in sizes]
        judge(f"{page} at {large:,}", f"{times:.1f} times the baseline", "3", met=times >= 3)
        judge(
            f"{page} from {middle:,} to {large:,}",
            f"{slower:.2f} times slower, with {counts} queries",
            "1.3, and as many queries",
            met=slower <= 1.3 and len(set(counts)) == 1,
        )


def across_all_sites(bench: Bench) -> None:
    """Time the slower pages, which have no target."""
    staff = bench.staff(ADMIN)
    with bench.serving() as ours, closing(HTTPConnection(urlsplit(ours.url).netloc)) as server:
        _get(server, "/", staff.cookie, "gzip")
        for path in ACROSS_ALL_SITES:
            began = time.perf_counter()
            _get(server, path, staff.cookie, "gzip")
            show(f"{path} at {bench.sites:,}", f"{time.perf_counter() - began:.2f} s")


def at_rest(bench: Bench) -> None:
    """Measure the server's memory, with its jobs running, after it has served each page."""
    with bench.running("inspector", "serve", "--port", "0") as server:
        for page, requests in requests_of(bench).items():
            Trial(server.url, iter(requests)).check(MARKS[page])
        time.sleep(15)
        resident = psutil.Process(server.pid).memory_info().rss / 2**20
    judge("the server at rest", f"{resident:.0f} MB", "150 MB", met=resident < 150)
