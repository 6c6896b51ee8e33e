"""Keeps this version's data and names: `python -m tests.released`. Run it once, at a release."""

import json
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

import pytest
import time_machine

from inspector.core.runtime import utc_now
from inspector.models.tables import Site
from tests.released import FOLDER, KNOWN, SURFACE
from tests.released.story import tell
from tests.released.surface import surface
from tests.support.commands import succeed
from tests.support.feed import RainService
from tests.support.mail import MailServer
from tests.support.places import Places, forget_settings
from tests.support.town import START, Town


def keep(town, secrets, folder):
    def write(name, data):
        (folder / name).write_text(json.dumps(data, indent=1, ensure_ascii=False) + "\n", "utf-8")

    with town.runtime.database.read() as db:
        empty = [t.name for t in Site.metadata.sorted_tables if not db.exec(t.select()).first()]
    assert not empty, f"The story leaves {empty} empty."
    sites = {
        site.id: {"length": site.length, "head": site.head, "duties": town.duties(site=site.id)}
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
        MailServer() as smtp,
        RainService() as feed,
        time_machine.travel(START, tick=False) as clock,
    ):
        forget_settings(patch)
        Places(Path(scratch), patch).move()
        urls = {"SMTP": smtp.url, "IEM": feed.url, "NWS": feed.url}
        for name, url in (urls | {"BASE": "http://log.example.org"}).items():
            patch.setenv(f"INSPECTOR_{name}_URL", url)
        town = Town(clock).with_cast()
        keep(town, tell(town, feed), folder)


if __name__ == "__main__":
    main()
