"""Posts inspections: one at a time for their cost, and at a fixed rate for the delay."""

import json
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from statistics import median, quantiles
from urllib.parse import urlsplit

import psutil
import psycopg

from benchmarks.scale.bench import Bench, Person, Process
from benchmarks.scale.verdicts import compare, judge
from inspector.core.runtime import utc_now
from inspector.demo.story import Story
from inspector.rules.books.loader import sample_town

RATE, SECONDS, WARM_UP = 100, 20, 20
ROUNDS, POSTS = 5, 50
# A server that cannot keep up falls further behind with each second.
MOST_BEHIND = 1.0


def post(url: str, person: Person) -> int:
    story = Story(utc_now(), [], "Casey Sample", list(sample_town().book.checks))
    story.inspect(story.now, "weekly", id=uuid.uuid4().hex)
    body = json.dumps({"entries": story.entries[:1]}, default=str)
    headers = {"Authorization": f"Bearer {person.token}", "Content-Type": "application/json"}
    try:
        with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as server:
            server.request("POST", f"/api/v1/sites/{person.site}/entries", body, headers)
            return server.getresponse().status
    except OSError:
        return 0


def _on_the_beat(urls: list[str], people: list[Person]) -> list[tuple[int, float]]:
    """Return each reply's status, and how long after its scheduled time it came."""
    began = time.perf_counter()

    def send(number: int) -> tuple[int, float]:
        status = post(urls[number % len(urls)], people[number % len(people)])
        return status, time.perf_counter() - began - number / RATE

    with ThreadPoolExecutor(150) as pool:
        sent = []
        for number in range(RATE * SECONDS):
            time.sleep(max(began + number / RATE - time.perf_counter(), 0))
            sent.append(pool.submit(send, number))
    return [one.result() for one in sent]


def _processor_ms(server: Process, people: Sequence[Person]) -> float:
    process = psutil.Process(server.pid)
    before = sum(process.cpu_times()[:2])
    assert {post(server.url, person) for person in people} == {201}
    return (sum(process.cpu_times()[:2]) - before) / len(people) * 1000


def processor_time(benches: Sequence[Bench]) -> None:
    """Measure the server's own time for a post, each to a different site. Releases take turns."""
    people = [bench.signed_in(POSTS * ROUNDS) for bench in benches]
    with ExitStack() as running:
        servers = [running.enter_context(bench.serving()) for bench in benches]
        rounds = [
            [_processor_ms(s, crews[n::ROUNDS]) for s, crews in zip(servers, people, strict=True)]
            for n in range(ROUNDS)
        ]
    usual = [median(taken) for taken in zip(*rounds, strict=True)]
    compare("processor time for a posted inspection", "ms", usual, most=usual[0] / 2)


def on_a_timetable(benches: Sequence[Bench]) -> None:
    for bench in benches:
        _on_a_timetable(bench)


def _on_a_timetable(bench: Bench) -> None:
    """Post to each site in turn, on two servers, with a worker running."""
    people = bench.signed_in(bench.sites)
    with bench.serving() as one, bench.serving() as other, bench.working():
        urls = [one.url, other.url]
        for number, person in enumerate(people[:WARM_UP]):
            assert post(urls[number % 2], person) == 201
        since = utc_now()
        replies = _on_the_beat(urls, people[WARM_UP:])
    kept = "SELECT count(*) FROM entries WHERE kind = 'inspection' AND received >= %s"
    with psycopg.connect(bench.database_url) as db:
        (stored,) = db.execute(kept, [since]).fetchone()
    errors, waits = sum(status != 201 for status, _ in replies), [wait for _, wait in replies]
    cuts, behind = quantiles(waits, n=20), max(waits[-RATE:])
    judge(
        f"{RATE} inspections a second for {SECONDS} s, {bench.release.name}",
        f"{stored:,} stored, {errors} errors; replies in {cuts[9] * 1000:.0f} ms (median), "
        f"{cuts[18] * 1000:.0f} ms (95%), {max(waits) * 1000:.0f} ms (longest); "
        f"{behind:.2f} s behind at the end",
        f"no error, and under {MOST_BEHIND:g} s behind",
        met=not errors and stored == len(replies) and behind < MOST_BEHIND,
    )
