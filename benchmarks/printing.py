"""Times a log's PDF, each in a process of its own: a long log, a far-off date, a long note."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchmarks.memory import peak_mb
from inspector.core.runtime import Runtime, utc_now
from inspector.core.settings import Settings
from inspector.models.tables import Site
from inspector.reports.log_pdf import log_pdf
from inspector.reports.report_data import ReportData


def open_runtime(folder: Path) -> Runtime:
    return Runtime.open(
        Settings.model_construct(data=folder, mrms_url="off", iem_url="off", nws_url="off")
    )


def add_site_with(runtime: Runtime, **entry: Any) -> str:
    from inspector.logbook.sites import open_site
    from inspector.logbook.submit import submit_entries
    from inspector.models.actor import Actor
    from inspector.models.entries import ENTRY
    from inspector.models.site import SiteProfile

    now, crew = utc_now(), Actor(None, "Casey Sample")
    profile = SiteProfile(name="Sample", timezone="America/Chicago", rulebooks=("whitewater",))
    with runtime.database.write() as db:
        site = open_site(db, crew, profile, now)
        submit_entries(db, site, crew, [ENTRY.validate_python({"id": "one", **entry})], now)
        return site.id


def build(runtime: Runtime) -> dict[str, str]:
    """Return each case's site. What builds them is imported here, to stay out of the peak."""
    from benchmarks.long_site import add_long_site

    started = datetime(1926, 6, 1, tzinfo=UTC)
    return {
        "10 years, no photos": add_long_site(runtime, 10, photos=False),
        "10 years, 520 photos": add_long_site(runtime, 10, 1),
        "work started in 1926": add_site_with(runtime, kind="work_started", at=started),
        **{
            f"a note of {lines:,} lines": add_site_with(
                runtime, kind="defect", at=utc_now(), note="x\n" * lines
            )
            for lines in (500, 5000)
        },
    }


def measure(folder: Path, case: str, site_id: str) -> None:
    runtime, began = open_runtime(folder), time.monotonic()
    with runtime.database.read() as db:
        report_data = ReportData(runtime, db, db.get_one(Site, site_id), utc_now())
        printed = log_pdf(report_data)
    seconds = time.monotonic() - began
    peak = peak_mb(os.getpid())
    with printed:
        data = printed.read()
    pages = data.count(b"/Type /Page\n")
    print(
        f"{case}: {seconds:.2f} s, {peak} MB at the peak "
        f"({len(report_data.rows):,} records, {pages:,} pages, {len(data) / 2**20:.1f} MB)"
    )


def main() -> None:
    gc.set_threshold(10_000)  # As the program does.
    if sys.argv[1:]:
        measure(Path(sys.argv[1]), *sys.argv[2:])
        return
    with tempfile.TemporaryDirectory() as folder:
        for case in build(open_runtime(Path(folder))).items():
            subprocess.run([sys.executable, "-m", "benchmarks.printing", folder, *case], check=True)


if __name__ == "__main__":
    main()
