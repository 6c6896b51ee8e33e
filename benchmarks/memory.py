"""A process's peak memory, on Linux."""

import re
from pathlib import Path


def peak_bytes(pid: int) -> int:
    """Return 0 once it has ended. `getrusage` would count the process that started it too."""
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0


def peak_mb(pid: int) -> int:
    return peak_bytes(pid) >> 20
