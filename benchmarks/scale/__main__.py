"""Generates sites at each size on a temporary PostgreSQL server, and runs the benchmarks."""

import argparse
import multiprocessing
import os
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.scale import grids, history, pages, posting, sweeps
from benchmarks.scale.bench import ADMIN, STAFF, Bench
from benchmarks.scale.state import SITES_PER_CELL, Season, add_cells
from inspector.core.runtime import utc_now
from inspector.duties.refresh import refresh_if_rules_changed
from inspector.jobs.job import JobContext
from inspector.models.tables import User
from tests.support.mail import MailServer
from tests.support.postgres import Postgres


def generate(server: Postgres, sizes: Sequence[int], season: Season, data: Path) -> list[Bench]:
    """Generate a database for each size, by copying the previous one and adding sites."""
    benches, name, cores = [], server.create(), os.cpu_count() or 1
    first = Bench(0, server.url(name), data).runtime.database
    with first.write() as db:
        refresh_if_rules_changed(db, utc_now())
        for email, admin in ((STAFF, False), (ADMIN, True)):
            db.add(
                User(email=email, name="Indra Sample", role="city", admin=admin, created=utc_now())
            )
    first.engine.dispose()
    for had, sites in zip([0, *sizes], sizes, strict=False):
        print(f"Generating {sites:,} sites…", flush=True)
        name = server.create(name)
        benches.append(Bench(sites, server.url(name), data))
        cells = range(had // SITES_PER_CELL, sites // SITES_PER_CELL)
        with multiprocessing.get_context("spawn").Pool(cores) as pool:
            shares = [cells[n::cores] for n in range(cores)]
            pool.map(partial(add_cells, benches[-1], season), shares)
    return benches


def settle(server: Postgres, bench: Bench, context: JobContext) -> None:
    """Run the jobs and vacuum, as on a server that has been running for a while."""
    sweeps.catch_up(context)
    server.execute("VACUUM ANALYZE", bench.database_url.rpartition("/")[2])
    server.execute("CHECKPOINT")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("sizes", nargs="*", type=int, default=[100, 1_000, 10_000])
    parser.add_argument("--storm", action="store_true", help="measure only the storm")
    parser.add_argument("--grids", action="store_true", help="measure only the rain grids")
    options = parser.parse_args()
    sizes, season = sorted(options.sizes), Season(utc_now())
    with (
        Postgres(shared_buffers="1GB") as server,
        MailServer() as smtp,
        tempfile.TemporaryDirectory() as data,
    ):
        if not options.storm:
            grids.measure(server, sizes[-1], Path(data))
        if options.grids:
            return
        benches = generate(server, sizes, season, Path(data))
        contexts = [(bench, sweeps.context_of(bench, season, smtp.url)) for bench in benches]
        for bench, context in contexts:
            settle(server, bench, context)
        largest, its_context = contexts[-1]
        if options.storm:
            sweeps.storm(largest)
            return
        history.measure()
        sweeps.when_idle(contexts)
        pages.at_rest(largest)
        pages.measure(benches)
        pages.across_all_sites(largest)
        settle(server, largest, its_context)
        sweeps.storm(largest)
        settle(server, largest, its_context)
        posting.measure(largest)
        sweeps.from_the_beginning(benches[-2])


if __name__ == "__main__":
    main()
