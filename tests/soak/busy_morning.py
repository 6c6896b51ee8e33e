"""`python -m tests.soak.busy_morning`: phones send photos while staff print, within 1 GB."""

import io
import random
import shutil
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
from PIL import Image

from benchmarks.long_site import add_long_site
from inspector.models.tables import Photo
from tests.soak.default_server import DefaultServer
from tests.support.logs import entry
from tests.support.town import digest

CAP = 10**9
PHOTOS_EACH = 3
PHONE_GIVES_UP = 30
BROWSER_CONNECTIONS = 6


def scene():
    """Twelve megapixels and about 4 MB, as a phone takes it."""
    grain = Image.frombytes("RGB", (800, 600), random.Random(1).randbytes(800 * 600 * 3))
    grain.resize((4000, 3000)).save(out := io.BytesIO(), "JPEG", quality=80)
    return out.getvalue()


def is_whole(data):
    if data.startswith(b"%PDF"):
        return b"%%EOF" in data[-9:]
    return zipfile.ZipFile(io.BytesIO(data)).testzip() is None


class Morning:
    """No request is tried twice: on a morning with no fault, each must be answered."""

    def __init__(self, server, phones, years):
        self.server, self.town, self.scene = server, server.open(), scene()
        self.long_site = add_long_site(self.town.runtime, years)
        self.sites, self.waits = {}, []
        for name in (f"phone{number}" for number in range(phones)):
            self.town.add_user(name, role="contractor")
            self.sites[name] = self.town.add_site(name, name=f"Lot of {name}")

    def run(self):
        self.server.start()
        site = f"/sites/{self.long_site}"
        papers = {
            "staff": [f"{site}/log.pdf", "/report/annual.pdf", "/sheets/inspections.xlsx"],
            "designee": [f"{site}/packet.zip", f"{site}/corrective-actions.pdf"],
        }
        clients = {name: self.server.client(name) for name in [*papers, "admin", *self.sites]}
        self.viewer = clients["admin"]
        with (
            ThreadPoolExecutor(len(clients) + 5) as people,
            ThreadPoolExecutor(BROWSER_CONNECTIONS) as self.browser,
        ):
            runs = [people.submit(self._print, clients[n], p) for n in papers for p in papers[n]]
            runs += [people.submit(self._visit, clients[name], name) for name in self.sites]
            return [repr(error) for run in runs if (error := run.exception())]

    def _print(self, client, path):
        assert is_whole(client.get(path).raise_for_status().content), path

    def _visit(self, client, name):
        site = self.sites[name]
        ends = [f"{name} {number}".encode() for number in range(PHOTOS_EACH)]
        photos = {digest(self.scene + end): end for end in ends}
        visit, began = entry("inspection", photos=list(photos)), time.monotonic()
        client.post(f"/api/v1/sites/{site}/entries", json={"entries": [visit]}).raise_for_status()
        self.waits.append(time.monotonic() - began)
        for sha256, end in photos.items():
            path = f"/api/v1/sites/{site}/photos/{sha256}"
            client.put(path, content=self.scene + end).raise_for_status()
        previews = [f"/api/v1/sites/{site}/photos/{sha256}/preview" for sha256 in photos]
        for reply in self.browser.map(self.viewer.get, previews):
            reply.raise_for_status()
        assert [one["id"] for one in self.town.entries("inspection", site)] == [visit["id"]]

    def checks(self):
        failed = self.run()
        ready = [p for p in self.town.rows(Photo) if (p.preview, p.width) == ("ready", 4000)]
        slowest = max(self.waits, default=0)
        lines = self.server.machine.log.read_text().splitlines()
        return {
            f"{len(failed)} phones and printers failed {failed[:3] or ''}": not failed,
            f"{len(ready)} photos have previews": len(ready) == PHOTOS_EACH * len(self.sites),
            f"the slowest post took {slowest:.1f} s": slowest < PHONE_GIVES_UP,
            f"all processes held {self.server.memory} at most": 0 < self.server.peak <= CAP,
            "the server logged no error": not any('"level": "error"' in line for line in lines),
        }


@click.command()
@click.option("--phones", type=click.IntRange(1), default=40)
@click.option("--years", default=10.0, help="How long the site that staff print has run.")
def main(phones, years):
    folder = Path(tempfile.mkdtemp(prefix="soak-"))
    click.echo(f"A busy morning. Its log is in {folder}, and stays there if it fails.")
    with DefaultServer(folder, CAP) as server:
        checks = Morning(server, phones, years).checks()
    for words, passed in checks.items():
        click.echo(f"{'ok' if passed else 'FAILED':>7}  {words}")
    if not all(checks.values()):
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
