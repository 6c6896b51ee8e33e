"""Times `inspector sweep` as it takes in one MRMS file for sites that each have their own cell."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from random import Random

from PIL import Image
from sqlalchemy import text
from sqlmodel import SQLModel

from benchmarks.scale.bench import Bench
from benchmarks.scale.state import CITY
from benchmarks.scale.sweeps import timed_sweep
from benchmarks.scale.verdicts import judge, show
from inspector.core.calendar import HOUR, top_of_hour
from inspector.core.runtime import utc_now
from inspector.duties.refresh import refresh, refresh_if_rules_changed
from inspector.logbook.chain import seal
from inspector.logbook.sites import blank_site, profile_entry
from inspector.models.entries import ENTRY
from inspector.models.site import SiteProfile
from tests.support.grids import WHOLE_CONUS, GridBucket, grid_file, png_of
from tests.support.postgres import Postgres

FEW = 100


@dataclass
class Intake:
    seconds: float
    megabytes: int
    requests: int
    rows: int


def _add_sites(bench: Bench, began: datetime) -> None:
    """Spread the sites over the country, a fifth of a degree apart or more."""
    started = ENTRY.validate_python({"id": "w", "kind": "work_started", "at": began.isoformat()})
    with bench.runtime.database.write() as db:
        refresh_if_rules_changed(db, utc_now())
    for first in range(0, bench.sites, FEW):
        with bench.runtime.database.write() as db:
            for n in range(first, min(first + FEW, bench.sites)):
                profile = SiteProfile(
                    name=f"Sample Site {n}",
                    timezone="America/Chicago",
                    rulebooks=("whitewater",),
                    latitude=28.003 + n % 100 / 5,
                    longitude=-120.003 + n // 100 / 4,
                )
                site = blank_site(db, profile, began)
                for entry in (profile_entry(profile, began), started):
                    seal(db, site, entry, CITY, began)
                refresh(db, site, utc_now())


def _wet_file(end: datetime, millimeters: float) -> bytes:
    """Return a file that is wet everywhere, with enough noise to be larger than a real one."""

    def noisy(image: Image.Image) -> bytes:
        noise = Random(1).randbytes(2 * 1000 * 400)
        image.paste(Image.frombytes("I;16", (1000, 400), noise))  # Over the ocean and Canada.
        return png_of(image)

    return grid_file(end, area=WHOLE_CONUS, everywhere=millimeters, png=noisy)


def _rows(bench: Bench) -> int:
    with bench.runtime.database.read() as db:
        return sum(db.scalar(text(f"SELECT count(*) FROM {t}")) for t in SQLModel.metadata.tables)


def _intakes(bench: Bench) -> dict[str, Intake]:
    _add_sites(bench, top_of_hour(utc_now()) - 4 * HOUR)
    with GridBucket(WHOLE_CONUS, delayed=False) as bucket:
        bench.mrms_url, last = bucket.url, top_of_hour(utc_now())
        bucket.lacks(last - HOUR, last, last + HOUR)
        seconds = timed_sweep(bench)[0]["rain"]
        show(f"{bench.sites:,} new sites put on the grid, with two hours", f"{seconds:.1f} s")
        files = {
            "a dry hour": (1, last - HOUR, grid_file(last - HOUR, area=WHOLE_CONUS)),
            "an hour that is wet in every cell": (1, last, _wet_file(last, 5)),
            "its Pass 2, which revises every cell": (2, last, _wet_file(last, 6)),
        }
        found = {}
        for what, (number, end, data) in files.items():
            bucket.files["CONUS", number, end], bucket.fetched, bucket.listings = data, [], []
            rows = _rows(bench)
            done, peak = timed_sweep(bench)
            assert bucket.fetched == [("CONUS", number, end)]
            requests = len(bucket.fetched) + len(bucket.listings)
            found[what] = Intake(done["rain"], peak, requests, _rows(bench) - rows)
    return found


def measure(server: Postgres, sites: int, data: Path) -> None:
    benches = [Bench(n, server.url(server.create()), data / f"grids-{n}") for n in (FEW, sites)]
    for bench in benches:
        bench.data.mkdir(exist_ok=True)
    few, many = map(_intakes, benches)
    for what, took in many.items():
        judge(
            f"{what}, for {sites:,} cells",
            f"{took.seconds:.1f} s, {took.megabytes} MB; new rows: {took.rows:,}",
            "10 s and 250 MB",
            met=took.seconds <= 10 and took.megabytes <= 250,
        )
    assert many["an hour that is wet in every cell"].rows >= sites
    asked = [sum(took.requests for took in found.values()) for found in (few, many)]
    figure = f"{asked[0]} for {FEW} sites, {asked[1]} for {sites:,}"
    judge("requests for those three files", figure, "the same", met=asked[0] == asked[1])
    rows = [found["a dry hour"].rows for found in (few, many)]
    figure = f"{rows[0]} for {FEW} cells, {rows[1]} for {sites:,}"
    judge("rows for a dry hour", figure, "none for each cell", met=max(rows) < FEW)
