"""Calls for a worker to make. Its process imports this, so it must stay light."""

import os
import tempfile
import time

from inspector.core import progress


def hold_until(file):
    progress.report("pages", 7)
    while not file.exists():
        time.sleep(0.02)


def whereabouts():
    return os.getpid(), tempfile.gettempdir()


def crash(*_):
    os._exit(9)
