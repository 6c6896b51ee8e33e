"""The steps that need a release's own code. `Bench.step` runs this file in that release's tree.

So its imports are that release's, and it uses only names that every measured release has.
"""

import json
import os
import sys
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from sqlmodel import select

from benchmarks.scale import state, sweeps
from benchmarks.scale.bench import Bench
from inspector.models.tables import Site


def generate(bench: Bench, now: str) -> None:
    cells = range(bench.sites // state.SITES_PER_CELL)
    state.add_cells(bench, state.Season(datetime.fromisoformat(now)), cells)


def generate_years(bench: Bench, years: int) -> str:
    """Add one site with that many years of entries and rain, and return its id."""
    state.SITES_PER_CELL = state.SITES_PER_CREW = 1
    # One of every three sites is under both rulebooks.
    number, season = 3 * years, state.Season(datetime.now(UTC), 365 * years)
    state.add_cell(bench.runtime, number, season)
    with bench.runtime.database.read() as db:
        return db.exec(select(Site.id).where(Site.name == state.profile_of(number).name)).one()


def catch_up(bench: Bench, now: str, smtp_url: str) -> None:
    season = state.Season(datetime.fromisoformat(now))
    sweeps.catch_up(sweeps.context_of(bench, season, smtp_url))


def people(bench: Bench, most: int) -> list[dict[str, str]]:
    return [asdict(person) for person in bench.people(most)]


def staff(bench: Bench, email: str) -> dict[str, str]:
    return asdict(bench.staff(email))


def storm(bench: Bench) -> None:
    sweeps.storm(bench)


def replay(bench: Bench) -> None:
    sweeps.from_the_beginning(bench)


if __name__ == "__main__":
    step, sites, *arguments = json.loads(sys.argv[1])
    place = os.environ["INSPECTOR_DATABASE_URL"], Path(os.environ["INSPECTOR_DATA"])
    print(json.dumps(globals()[step](Bench(sites, *place), *arguments)))
