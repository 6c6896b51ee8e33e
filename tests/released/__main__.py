"""Keeps this version's data and names: `python -m tests.released`. Run it once, at a release."""

import json
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

import pytest
import time_machine

from inspector.core.runtime import utc_now
from inspector.models.entries import KINDS
from inspector.models.tables import EntryRow, Site
from tests.released import FOLDER, KNOWN, SURFACE
from tests.released.services import Services
from tests.released.story import tell
from tests.released.surface import surface
from tests.support import speedups
from tests.support.commands import succeed
from tests.support.places import Places, forget_settings
from tests.support.town import START, Town


def reader_of(town, site):
    """Name someone who may open the site's files: one of its crew, if it has any."""
    path = f"/api/v1/sites/{site.id}/log"
    people = ("crew", "rival", "boss", "staff")
    return next(name for name in people if town.api(name).get(path).status_code == 200)


def keep(town, secrets, folder):
    def write(name, data):
        (folder / name).write_text(json.dumps(data, indent=1, ensure_ascii=False) + "\n", "utf-8")

    with town.runtime.database.read() as db:
        empty = [t.name for t in Site.metadata.sorted_tables if not db.exec(t.select()).first()]
    assert not empty, f"The story leaves {empty} empty."
    missing = KINDS.keys() - {row.kind for row in town.rows(EntryRow)}
    assert not missing, f"The story has no entry of {sorted(missing)}."
    sites = {
        site.id: {"length": site.length, "head": site.head, "duties": town.duties(site=site.id)}
        | {"reader": reader_of(town, site)}
        for site in town.rows(Site)
    }
    shutil.copytree(town.runtime.settings.data, folder / "data")
    write(KNOWN, {"now": utc_now().isoformat(), "site": town.site, **secrets, "sites": sites})
    for site in sites:
        write(f"log-{site}.json", town.get("log", site))
    succeed("backup", folder / "backup.zip")
    succeed("export", town.site, "--out", folder / "packet.zip")
    (folder / SURFACE).write_text("".join(f"{line}\n" for line in sorted(surface(town))))


def main():
    folder = FOLDER / version("erosion-inspector")
    if folder.exists():
        raise SystemExit(f"{folder.name} is kept already, and what is released never changes.")
    with (
        pytest.MonkeyPatch.context() as patch,
        tempfile.TemporaryDirectory() as scratch,
        time_machine.travel(START, tick=False) as clock,
    ):
        speedups.install(patch)  # A worker process would not keep the story's time.
        forget_settings(patch)
        Places(Path(scratch), patch).move()
        with Services(patch) as services:
            town = Town(clock).with_cast()
            keep(town, tell(town, services, Path(scratch)), folder)


if __name__ == "__main__":
    main()
