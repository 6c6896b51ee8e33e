"""Helpers that run the `inspector` command, in this process or in a subprocess."""

import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO

from inspector.cli import main


def run(*arguments):
    out, err = StringIO(), StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


def succeed(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def fail(*arguments):
    """Run a command that must fail, and return its one line of error."""
    done = run(*arguments)
    assert done.returncode != 0
    assert len(done.stderr.splitlines()) == 1
    return done.stderr


def saved(folder, data):
    path = folder / "log.json"
    path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    return path


@contextmanager
def started(*arguments, **options):
    command = [sys.executable, "-m", "inspector", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def printed(process, pattern):
    return next(found[0] for line in process.stdout if (found := re.search(pattern, line)))


def eventually(check, seconds=60):
    give_up = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.05)
    return found
