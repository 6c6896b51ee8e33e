"""One installation under measurement: its database, its people and its processes."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from flask import Flask
from sqlmodel import Session, col, func, select

from benchmarks.scale.releases import CHECKOUT, Release
from inspector.accounts import credentials
from inspector.accounts.devices import Device
from inspector.core.runtime import Runtime, utc_now
from inspector.core.settings import Settings
from inspector.models.tables import Member, User
from inspector.web.app import create_app

STAFF, ADMIN = "staff@example.org", "admin@example.org"


@dataclass(frozen=True)
class Person:
    site: str
    cookie: str
    token: str


@dataclass(frozen=True)
class Process:
    pid: int
    url: str
    lines: Iterator[str]


@dataclass
class Bench:
    sites: int
    database_url: str
    data: Path
    mrms_url: str = "off"
    release: Release = CHECKOUT

    @property
    def database_name(self) -> str:
        return self.database_url.rpartition("/")[2]

    @property
    def given(self) -> dict[str, str]:
        off = {"iem_url": "off", "nws_url": "off", "base_url": "http://127.0.0.1"}
        return {
            "data": str(self.data),
            "database_url": self.database_url,
            "mrms_url": self.mrms_url,
            **off,
        }

    @property
    def environment(self) -> dict[str, str]:
        clean = {k: v for k, v in os.environ.items() if not k.startswith("INSPECTOR_")}
        given = {f"INSPECTOR_{name.upper()}": value for name, value in self.given.items()}
        return clean | given | {"PYTHONPATH": str(self.release.tree)}

    def _python(self, *arguments: str | Path) -> str:
        command = [self.release.python, "-P", *arguments]
        return subprocess.check_output(
            command, env=self.environment, cwd=self.release.tree, text=True
        )

    def command(self, *arguments: str) -> str:
        return self._python("-m", "inspector", *arguments)

    def said_by(self, step: str, *arguments: object) -> str:
        """Run a function of `steps.py` with this release's code, and return what it printed."""
        script = Path(__file__).with_name("steps.py")
        return self._python(script, json.dumps([step, self.sites, *arguments]))

    def step(self, step: str, *arguments: object) -> Any:
        return json.loads(self.said_by(step, *arguments).splitlines()[-1])

    def signed_in(self, most: int) -> list[Person]:
        return [Person(**person) for person in self.step("people", most)]

    def signed_in_staff(self, email: str = STAFF) -> Person:
        return Person(**self.step("staff", email))

    @cached_property
    def runtime(self) -> Runtime:
        assert self.release == CHECKOUT, "Opening a release's database here would upgrade it."
        return Runtime.open(Settings.model_construct(**self.given | {"data": self.data}))

    def people(self, most: int) -> list[Person]:
        """Sign in up to `most` crew members, each from a random site."""
        with self.runtime.database.write() as db:
            members = db.exec(select(Member).order_by(func.random()).limit(most)).all()
            return [self._signed_in(db, member.user_id, member.site_id) for member in members]

    def staff(self, email: str = STAFF) -> Person:
        with self.runtime.database.write() as db:
            return self._signed_in(
                db, db.exec(select(User.id).where(col(User.email) == email)).one()
            )

    @cached_property
    def app(self) -> Flask:
        return create_app(self.runtime)

    def _cookies(self, user: User, secret: str) -> str:
        signer = self.app.session_interface.get_signing_serializer(self.app)
        name, device = self.app.config["SESSION_COOKIE_NAME"], Device("", "", self.app.secret_key)
        session = signer.dumps({"_user_id": secret})
        return f"{name}={session}; {name}_device={device.cookie_with(user, secret)}"

    def _signed_in(self, db: Session, user_id: int, site: str = "") -> Person:
        """Sign in with credentials already used this hour, since an hour's first use is a write."""
        secrets = {}
        for purpose in ("session", "token"):
            secrets[purpose] = credentials.issue(db, purpose, user_id, now := utc_now())
            credentials.note_use(db, credentials.find(db, purpose, secrets[purpose], now), now)
        cookies = self._cookies(db.get_one(User, user_id), secrets["session"])
        return Person(site, cookies, secrets["token"])

    @contextmanager
    def running(self, *arguments: str, ready: str = r"http://\S+") -> Iterator[Process]:
        """Run a module in its own process, and yield once it prints that it is ready."""
        with (
            (self.data / "log").open("a") as log,
            subprocess.Popen(
                [self.release.python, "-P", "-m", *arguments],
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            ) as process,
        ):
            try:
                lines = iter(process.stdout or ())
                found = next((m[0] for line in lines if (m := re.search(ready, line))), None)
                assert found, (self.data / "log").read_text()[-2000:]
                yield Process(process.pid, found, lines)
            finally:
                process.kill()

    def serving(self) -> AbstractContextManager[Process]:
        return self.running("inspector", "serve", "--no-jobs", "--port", "0")

    def working(self) -> AbstractContextManager[Process]:
        return self.running("inspector", "worker", ready="running")
