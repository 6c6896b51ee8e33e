"""How the time of a posted inspection grows with its site's history."""

import time
from collections.abc import Sequence
from statistics import median

from benchmarks.scale.bench import Bench
from benchmarks.scale.posting import post
from benchmarks.scale.verdicts import compare

# The first posts also seal and refresh what the generator left.
ROUNDS, WARM_UP = 21, 3


def _seconds(bench: Bench) -> tuple[float, float]:
    """Return a post's usual time on a site of one year, and on one of ten."""
    sites = [bench.step("generate_years", years) for years in (1, 10)]
    crews = {person.site: person for person in bench.signed_in(len(sites))}
    taken: dict[str, list[float]] = {site: [] for site in sites}
    with bench.serving() as server:
        for site in sites * (WARM_UP + ROUNDS):
            began = time.perf_counter()
            assert post(server.url, crews[site]) == 201
            taken[site].append(time.perf_counter() - began)
    short, long = (median(taken[site][WARM_UP:]) for site in sites)
    return short, long


def measure(benches: Sequence[Bench]) -> None:
    found = [_seconds(bench) for bench in benches]
    compare("a post on a 1-year site", "ms", [short * 1000 for short, _ in found])
    compare("a post on a 10-year site", "ms", [long * 1000 for _, long in found])
    compare("ten years against one", "times", [long / short for short, long in found], most=2)
