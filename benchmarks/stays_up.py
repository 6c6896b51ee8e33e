"""Times posts to a real server while it does heavy work, and how soon a packet shows progress.

python -m benchmarks.stays_up [YEARS]
"""

import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from datetime import date, timedelta
from io import BytesIO
from pathlib import Path

import httpx
import lxml.html

from benchmarks import rain_files
from benchmarks.long_site import add_long_site
from tests.soak.default_server import DefaultServer
from tests.support.logs import entry

BETWEEN_POSTS = 0.25


class Tries:
    def __init__(self, server: DefaultServer) -> None:
        self.server, self.town = server, server.open()
        server.start()
        self.crew, self.program = server.client("crew"), server.client("staff")
        self.browser = server.client("staff", Accept="text/html")
        self.missed = False
        self.post()

    def say(self, words: str, seconds: float, target: float, more: str) -> None:
        self.missed |= seconds >= target
        verdict = "ok" if seconds < target else "MISSED"
        print(f"{verdict:>6}  {words}: {seconds:.2f} s (under {target}). {more}", flush=True)

    def post(self) -> float:
        began, path = time.monotonic(), f"/api/v1/sites/{self.town.site}/entries"
        self.crew.post(path, json={"entries": [entry("inspection")]}).raise_for_status()
        return time.monotonic() - began

    def posts_during(self, words: str, target: float, *works: Callable[[], object]) -> None:
        began, waits = time.monotonic(), []
        with ThreadPoolExecutor(len(works)) as pool:
            runs = [pool.submit(work) for work in works]
            while wait(runs, BETWEEN_POSTS).not_done or not waits:
                waits.append(self.post())
        for run in runs:
            run.result()
        more = f"{len(waits)} posts in {time.monotonic() - began:.0f} s."
        self.say(f"the slowest post during {words}", max(waits), target, more)

    def to_the_end(self, reply: httpx.Response) -> httpx.Response:
        """Follow a progress page as a browser does."""
        while reply.status_code == 202:
            file = lxml.html.fromstring(reply.text).xpath("//*[@id='collect']/@href")
            time.sleep(0 if file else 1)
            reply = self.browser.get(file[0] if file else reply.url)
        return reply.raise_for_status()

    def eight_pdfs(self, site: str) -> None:
        """Each is of another year's span, since equal requests would share one task."""

        def printing(number: int) -> Callable[[], object]:
            first = date.today() - timedelta(days=365 + number)  # noqa: DTZ011
            path = f"/sites/{site}/log.pdf?from={first}"
            return lambda: self.program.get(path).raise_for_status()

        self.posts_during("eight log PDFs", 1, *map(printing, range(8)))

    def packet(self, site: str, log: Path) -> None:
        began = time.monotonic()
        reply = self.browser.get(f"/sites/{site}/packet.zip")
        first, data = time.monotonic() - began, self.to_the_end(reply).content
        log.write_bytes(zipfile.ZipFile(BytesIO(data)).read("log.json"))
        more = f"Its {len(data) >> 20} MB came after {time.monotonic() - began:.0f} s."
        self.say("the packet's first answer", first, 1, more)

    def log_import(self, log: Path) -> None:
        command = [sys.executable, "-m", "inspector", "import", log]
        self.posts_during(
            "a log's import",
            2,
            lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL),
        )

    def send_form(self, page: httpx.Response, **files: bytes) -> httpx.Response:
        form = lxml.html.fromstring(page.text).xpath("//main//form[@method='post']")[-1]
        sent = self.browser.post(page.url, data=dict(form.form_values()), files=files)
        return self.to_the_end(sent)

    def sheet_import(self, years: float) -> None:
        rain_files.write(sheet := self.server.folder / "rain.csv", "USGS", years)
        site = self.town.add_site(name="Gauged")

        def preview_and_store() -> None:
            choose = self.browser.get(f"/sites/{site}/rain/files")
            stored = self.send_form(self.send_form(choose, file=sheet.read_bytes()))
            assert stored.url.path == f"/sites/{site}/rain", stored.url

        size = sheet.stat().st_size >> 20
        self.posts_during(f"a {size} MB gauge file's preview and import", 2, preview_and_store)


@contextmanager
def fresh_server() -> Iterator[Tries]:
    with tempfile.TemporaryDirectory() as folder, DefaultServer(Path(folder)) as server:
        yield Tries(server)
        print(f"        The server and its workers held {server.memory} at most.")


def main(years: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log.json"
        with fresh_server() as printing:
            site = add_long_site(printing.town.runtime, years)
            printing.eight_pdfs(site)
            printing.packet(site, log)
        with fresh_server() as importing:  # The first has this log already.
            importing.log_import(log)
            importing.sheet_import(years)
    sys.exit(printing.missed or importing.missed)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 10)
