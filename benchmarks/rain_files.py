"""Times `inspector rain read` on one, five and ten years of 5-minute readings."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from inspector.tabular.rows import TABLE_LIMIT

STEP = timedelta(minutes=5)
# A heading and a row.
LAYOUTS = {
    "USGS": (
        '"agency_cd","site_no","dateTime","rain","X_00045_00000_cd","tz_cd"',
        '"USGS","00000000",{0:%Y-%m-%d %H:%M:%S},{1},"A","America/Chicago"',
    ),
    "Davis": (
        '"Date & Time","Temp - F","Rain - in","Rain Rate - in/h"',
        '"{0:%m/%d/%y %I:%M %p}","68","{1}","0.00"',
    ),
}


def write(path: Path, layout: str, years: int) -> float:
    """Returns the total that it holds."""
    (heading, row), chance, hundredths = LAYOUTS[layout], random.Random(years), 0
    first, zone = datetime(2016, 1, 1, 6, tzinfo=UTC), ZoneInfo("America/Chicago")
    with path.open("w") as file:
        print(heading, file=file)
        for step in range(int(years * 365.25 * 288)):
            fell = chance.randint(1, 12) if chance.random() < 0.01 else 0
            hundredths += fell
            print(row.format((first + step * STEP).astimezone(zone), fell / 100), file=file)
    return hundredths / 100


def measure(path: Path) -> tuple[float, int, str]:
    """Seconds, peak megabytes, and the first line printed."""
    command = [sys.executable, "-m", "inspector", "rain", "read", str(path), "--json"]
    with tempfile.TemporaryFile("w+") as out:
        began = time.monotonic()
        usage = os.wait4(subprocess.Popen(command, stdout=out, stderr=out).pid, 0)[2]
        seconds = time.monotonic() - began
        out.seek(0)
        return seconds, usage.ru_maxrss // 1024, out.readline().strip()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rain.csv"
        for layout in LAYOUTS:
            for years in (1, 5, 10):
                total = write(path, layout, years)
                seconds, megabytes, line = measure(path)
                if json.loads(line + "]}")["total_inches"] != total:
                    sys.exit(f"Misread: {line} should have {total}")
                size = path.stat().st_size >> 20
                print(f"{layout}, {years:>2} years ({size} MB): {seconds:.1f} s, {megabytes} MB")
        os.truncate(path, TABLE_LIMIT + 1)
        seconds, _, line = measure(path)
        print(f"Past the limit: {seconds:.1f} s. {line.rpartition(': ')[2]}")


if __name__ == "__main__":
    main()
