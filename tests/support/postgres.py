"""A real PostgreSQL server of the tests' own, on loopback."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support import service_missing
from tests.support.mail import free_port

# Like real servers, this one neither sorts by code point nor runs on UTC.
LOCALE = ("--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US")
ALWAYS = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "timezone": "Asia/Tokyo"}
# Faster settings, for tests that do not simulate a crash.
UNSYNCED = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off"}


def _program(name):
    debians = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return (debians[-1] if debians else shutil.which(name)) or service_missing(
        "PostgreSQL is not installed: put initdb and pg_ctl on PATH"
    )


class Postgres:
    """A server that runs inside a `with`. Keyword arguments are added to postgresql.conf."""

    def __init__(self, **settings):
        self.port, self.settings = free_port(), settings
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        self.numbers = itertools.count()

    def __enter__(self):
        initdb, self.folder = _program("initdb"), Path(tempfile.mkdtemp(prefix="postgres-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run(initdb, "--username=inspector", "--auth=trust", "--no-sync", *LOCALE)
        settings = {**ALWAYS, "port": self.port, **self.settings}
        with (self.folder / "data" / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())
        self.start()
        return self

    def __exit__(self, *_):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [program, "--pgdata", self.folder / "data", *arguments]
        subprocess.run(
            command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL
        )

    def start(self):
        self._run(_program("pg_ctl"), "start", "--log", self.folder / "log")

    def stop(self):
        """Stop the server with no checkpoint, as in a crash."""
        self._run(_program("pg_ctl"), "stop", "--mode=immediate")

    def url(self, name):
        return f"postgresql://inspector@127.0.0.1:{self.port}/{name}"

    def execute(self, statement, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(statement)

    def create(self, template="template1"):
        name = f"log{next(self.numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
        return name

    def drop(self, name):
        self.execute(f"DROP DATABASE {name} WITH (FORCE)")
