"""Measures this checkout beside a release and the baseline, on a temporary PostgreSQL server."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.scale import grids, history, pages, posting, sweeps
from benchmarks.scale.fleet import Fleet
from benchmarks.scale.releases import CHECKOUT, RELEASED, installed
from tests.support.mail import MailServer
from tests.support.postgres import Postgres

PARTS = ("memory", "pages", "posts", "history", "replay", "state", "grids")
VILLAGE, TOWN = 100, 1_000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--against", default=RELEASED, metavar="COMMIT")
    parser.add_argument("--state", type=int, default=10_000, help="its sites: a multiple of 100")
    options = parser.parse_args()
    releases = (installed(options.against), CHECKOUT)
    with (
        Postgres(shared_buffers="1GB", max_wal_size="8GB") as server,
        MailServer() as smtp,
        tempfile.TemporaryDirectory() as data,
    ):
        fleet = Fleet(server, smtp.url, Path(data))
        if {"memory", "pages", "posts", "replay"} & set(options.only):
            towns = [fleet.of(release, TOWN) for release in releases]
        if "memory" in options.only:
            pages.at_rest(towns)
        if "pages" in options.only:
            pages.beside_the_baseline(towns)
        if "posts" in options.only:
            posting.processor_time(towns)
            posting.on_a_timetable(towns)
        if "replay" in options.only:  # After the posts: a site's next post reads all its rain.
            sweeps.replays(towns)
        if "history" in options.only:
            history.measure([fleet.empty(release) for release in releases])
        if "state" in options.only:
            states = [fleet.of(release, options.state) for release in releases]
            village = fleet.of(CHECKOUT, VILLAGE)
            pages.growth(village, states[-1])
            pages.across_all_sites(states)
            sweeps.when_idle([village, states[-1]], fleet.season, smtp.url)
            sweeps.storms(states)
        if "grids" in options.only:
            grids.measure(server, options.state, Path(data))


if __name__ == "__main__":
    main()
