"""Commands that serve, and that run the jobs.

The web app and the jobs are imported inside the commands, so that the others start quickly.
"""

import logging
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.accounts.setup import setup_path
from inspector.errors import Refusal
from inspector.models.tables import Installation
from inspector.runtime import Runtime, utc_now
from inspector.settings import LOOPBACK, load_settings

if TYPE_CHECKING:
    from inspector.jobs.job import Context

port_option = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)


def _run_until_stopped() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))


@contextmanager
def _jobs(context: "Context") -> Iterator[None]:
    from inspector.jobs.schedule import start

    scheduler = start(context)
    try:
        yield
    finally:
        context.stopping.set()
        scheduler.shutdown()


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@port_option
@click.option("--no-jobs", is_flag=True, help="Leave the jobs to `inspector worker`.")
def serve(host: str, port: int, no_jobs: bool) -> None:
    """Serve the web app and run the jobs."""
    from inspector.jobs.job import Context
    from inspector.web.app import create_app
    from inspector.web.server import address_of, build_server, listen

    _run_until_stopped()
    runtime = Runtime.open(load_settings())
    listener = listen(host, port)
    with runtime.database.write() as db:
        Installation.of(db).served_url = address_of(listener)
        base_url, setup = runtime.letterhead(db).base_url, setup_path(db, utc_now())
    server = build_server(create_app(runtime), listener, runtime.settings.trusted_proxy)
    click.echo(f"Erosion Inspector is at {address_of(listener)}")
    click.echo(f"Its data is in {runtime.settings.data}")
    if setup:
        click.echo(f"Set it up with this one-time link: {base_url}{setup}")
    if host not in LOOPBACK and not runtime.settings.base_url:
        click.echo(f"Links in mail lead to {base_url}. Set INSPECTOR_BASE_URL to change that.")
    with nullcontext() if no_jobs else _jobs(Context.of(runtime)):
        server.run()


@click.command()
def worker() -> None:
    """Run the jobs alone."""
    from inspector.jobs.job import Context

    _run_until_stopped()
    with _jobs(Context.of(Runtime.open(load_settings()))), suppress(KeyboardInterrupt):
        click.echo("The jobs are running.")
        threading.Event().wait()


@click.command()
def sweep() -> None:
    """Run every job once: rain, deadlines, previews, mail."""
    from inspector.jobs import schedule
    from inspector.jobs.job import Context

    # Faults are reported below, a line each, without their tracebacks.
    logging.getLogger("inspector").addHandler(logging.NullHandler())
    faults = []
    for name, outcome in schedule.sweep(Context.of(Runtime.open(load_settings()), at_once=True)):
        click.echo(" ".join([f"{name}: {outcome.summary}.", *outcome.trouble]))
        faults += outcome.faults
    if faults:
        raise Refusal(faults[0] + (f" ({len(faults) - 1} more)" if faults[1:] else ""))


@click.command()
@port_option
def demo(port: int) -> None:
    """Serve a sample city from a scratch folder, on this machine only."""
    from inspector.demo import open_demo
    from inspector.web.server import address_of, build_server, listen

    _run_until_stopped()
    listener = listen("127.0.0.1", port)
    with tempfile.TemporaryDirectory(prefix="inspector-demo-") as folder:
        click.echo("Making the sample city…")
        app, context = open_demo(Path(folder), address_of(listener))
        server = build_server(app, listener)
        click.echo(f"The demo is at {address_of(listener)} (Ctrl+C stops it)")
        with _jobs(context):
            server.run()
