"""Commands that serve, and that run the jobs.

The web app and the jobs are imported inside the commands, so that the others start quickly.
"""

import ctypes
import gc
import logging
import platform
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.accounts.setup import setup_path
from inspector.core.address import ServerAddress
from inspector.core.errors import UserError
from inspector.core.runtime import Runtime, utc_now
from inspector.core.settings import load_settings
from inspector.models.tables import Installation
from inspector.ops import server_log

if TYPE_CHECKING:
    from inspector.jobs.job import JobContext

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
M_ARENA_MAX = -8
log = logging.getLogger(__name__)
port_option = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)


def _stop_on_signal(stopping: threading.Event) -> None:
    """Set `stopping` on the first signal. A second ends the process at once."""

    def stop(*_: object) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        stopping.set()

    for number in STOP_SIGNALS:
        signal.signal(number, stop)


def _prepare_heap() -> None:
    """Call this before starting threads."""
    gc.collect()
    gc.freeze()  # Later collections need not walk all that was loaded at start-up.
    if platform.libc_ver()[0] == "glibc":
        # It would give each thread an arena: 6 MB in all, for threads that take turns anyway.
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


@contextmanager
def _jobs(context: "JobContext") -> Iterator[None]:
    from inspector.jobs.schedule import start

    scheduler = start(context)
    try:
        yield
    finally:
        context.stopping.set()
        log.info("stopping")
        scheduler.shutdown()


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@port_option
@click.option("--no-jobs", is_flag=True, help="Leave the jobs to `inspector worker`.")
def serve(host: str, port: int, no_jobs: bool) -> None:
    """Serve the web app and run the jobs."""
    from inspector.jobs.job import JobContext
    from inspector.web.app import create_app
    from inspector.web.server import Server, address_of, listen

    settings = load_settings()
    runtime = Runtime.open(settings)
    runtime.claim_secret_key()
    listener = listen(host, port)
    server_log.start(settings.log_level)
    with runtime.database.write() as db:
        setup, installation = setup_path(db, utc_now()), Installation.locked(db)
        if setup or not installation.served_url:
            installation.served_url = address_of(listener)
        address = ServerAddress.of(settings, installation)
    app = create_app(runtime)
    _prepare_heap()
    server = Server(app, listener, settings.trusted_proxy)
    context = None if no_jobs else JobContext.of(runtime)
    stopping = context.stopping if context else threading.Event()
    _stop_on_signal(stopping)
    with _jobs(context) if context else nullcontext():
        log.info("started")
        click.echo(f"Erosion Inspector is at {address_of(listener)}")
        click.echo(f"Its data is in {settings.data}")
        if setup:
            click.echo(f"Set it up with this one-time link: {address.url}{setup}")
        elif address.fault and not address.from_environment:
            click.echo(f"{address.fault} Give the server's address under Admin, Settings.")
        server.run_until(stopping)
    log.info("stopped")


@click.command()
def worker() -> None:
    """Run the jobs alone."""
    from inspector.jobs.job import JobContext

    settings = load_settings()
    runtime = Runtime.open(settings)
    runtime.claim_secret_key()
    context = JobContext.of(runtime)
    server_log.start(settings.log_level)
    _stop_on_signal(context.stopping)
    _prepare_heap()
    with _jobs(context):
        log.info("started")
        click.echo("The jobs are running.")
        # Not `wait`, which holds a lock that the signal's handler needs.
        while not context.stopping.is_set():
            time.sleep(0.2)
    log.info("stopped")


@click.command()
def sweep() -> None:
    """Run every job once: rain, deadlines, previews, mail, summaries."""
    from inspector.jobs import schedule
    from inspector.jobs.job import JobContext

    # Faults are reported below, a line each, without their tracebacks.
    logging.getLogger("inspector").addHandler(logging.NullHandler())
    faults = []
    for name, outcome in schedule.sweep(JobContext.of(Runtime.open(load_settings()), force=True)):
        click.echo(" ".join([f"{name}: {outcome.summary}.", *outcome.trouble]))
        faults += outcome.faults
    if faults:
        raise UserError(faults[0] + (f" ({len(faults) - 1} more)" if faults[1:] else ""))


@click.command()
@port_option
def demo(port: int) -> None:
    """Serve a sample city from a scratch folder, on this machine only."""
    from inspector.demo import open_demo
    from inspector.web.server import Server, address_of, listen

    listener = listen("127.0.0.1", port)
    server_log.start("warning")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # So that the folder is removed.
    with tempfile.TemporaryDirectory(prefix="inspector-demo-") as folder:
        click.echo("Making the sample city…")
        app, context = open_demo(Path(folder), address_of(listener))
        server = Server(app, listener)
        _stop_on_signal(context.stopping)
        with _jobs(context):
            click.echo(f"The demo is at {address_of(listener)} (Ctrl+C stops it)")
            server.run_until(context.stopping)
        context.runtime.database.engine.dispose()  # Windows cannot remove a file that is open.
