"""Everything that a soak runs on."""

from contextlib import ExitStack

import pytest

from tests.soak.fleet import Balancer, Machine
from tests.soak.visits import AREA
from tests.support.commands import eventually
from tests.support.feed import RainService
from tests.support.grids import GridBucket
from tests.support.link import Link
from tests.support.mail import MailServer
from tests.support.places import Places, forget_settings
from tests.support.postgres import Postgres
from tests.support.s3 import S3Server
from tests.support.town import Town


class Rig(ExitStack):
    """Its PostgreSQL is its own, since it is crashed, and has the default durability."""

    def __init__(self, folder, linger):
        super().__init__()
        self.folder, self.linger = folder, linger
        self.postgres = self.store_link = None

    def open(self, database, photos):
        patch = self.enter_context(pytest.MonkeyPatch.context())
        forget_settings(patch)
        self.smtp, self.feed = self.enter_context(MailServer()), self.enter_context(RainService())
        self.bucket = self.enter_context(GridBucket(AREA))
        self.postgres = self.enter_context(Postgres()) if database == "postgresql" else None
        s3 = self.enter_context(S3Server()) if photos == "s3" else None
        self.places = Places(self.folder, patch, self.postgres, s3)
        self.places.move()
        if s3:
            self.store_link = self.enter_context(Link(s3.endpoint))
            patch.setenv("AWS_ENDPOINT_URL", self.store_link.url)
        else:
            patch.setenv("INSPECTOR_PHOTOS_URL", str(self._photo_folder()))
        patch.setenv("INSPECTOR_SMTP_URL", self.smtp.url)
        patch.setenv("INSPECTOR_MRMS_URL", self.bucket.url)
        patch.setenv("INSPECTOR_IEM_URL", self.feed.url)
        patch.setenv("INSPECTOR_BASE_URL", "http://log.example.org")
        patch.setenv("INSPECTOR_SECRET_KEY", "the same on every machine of the soak")
        self.town = Town()
        self.callback(self.town.runtime.database.engine.dispose)

    def _photo_folder(self):
        for name in ("photos", "a-folder"):
            (self.folder / name).mkdir()
        (self.folder / "a-file").touch()
        self.point_originals_at("a-folder")
        return self.folder / "photos"

    def point_originals_at(self, name):
        """In one step, and with no permissions, which would not stop root."""
        (link := self.folder / "link").symlink_to(self.folder / name)
        link.replace(self.folder / "photos" / "original")

    def start(self, servers, workers, chance):
        serve = ("serve", "--no-jobs", "--port", "0")
        self.servers = [self._machine(f"web{n}", *serve) for n in range(servers)]
        self.workers = [self._machine(f"worker{n}", "worker") for n in range(workers)]
        self.machines = self.servers + self.workers
        self.balancer = self.enter_context(Balancer(self.servers, chance))
        self.wait_for_all()

    def _machine(self, name, *arguments):
        data = self.folder / name if self.postgres else self.places.data
        return self.enter_context(Machine(self.folder / f"{name}.log", data, *arguments))

    def wait_for_all(self):
        eventually(lambda: all(machine.greeting for machine in self.machines), 150)

    def retire(self):
        self.wait_for_all()
        for machine in self.machines:
            machine.retire()
        eventually(lambda: not any(machine.keeper.is_alive() for machine in self.machines), 150)
