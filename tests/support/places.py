"""Where a test's installation keeps its database and its photos."""

import itertools
import os
import shutil

from inspector.core.settings import SQLITE_FILE
from inspector.models.database import Database


def forget_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("INSPECTOR_", "AWS_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("INSPECTOR_MRMS_URL", "off")
    monkeypatch.setenv("INSPECTOR_IEM_URL", "off")
    monkeypatch.setenv("INSPECTOR_NWS_URL", "off")


class Places:
    """A test's storage: SQLite unless `postgres` is given, and a folder unless `s3` is."""

    def __init__(self, folder, monkeypatch, postgres=None, s3=None):
        self.folder, self.monkeypatch, self.postgres, self.s3 = folder, monkeypatch, postgres, s3
        self.names, self.databases = (f"data{n or ''}" for n in itertools.count()), []

    def move(self, template=None):
        """Point the settings at a new, empty installation. `template` comes from `migrated`."""
        self.data = self.folder / next(self.names)
        settings = {"INSPECTOR_DATA": str(self.data), "INSPECTOR_DATABASE_URL": ""}
        if self.postgres:
            self.databases.append(self.postgres.create(template or "template1"))
            settings["INSPECTOR_DATABASE_URL"] = self.postgres.url(self.databases[-1])
        elif template:
            self.data.mkdir()
            shutil.copy(template, self.data)
        settings["INSPECTOR_PHOTOS_URL"] = self.s3.new_place() if self.s3 else ""
        for name, value in (settings | (self.s3.environment if self.s3 else {})).items():
            self.monkeypatch.setenv(name, value)

    def database(self):
        """Open the current database without migrating it."""
        if self.postgres:
            return Database(self.postgres.url(self.databases[-1]))
        self.data.mkdir(exist_ok=True)
        return Database(self.data / SQLITE_FILE)

    def close(self):
        for name in self.databases:
            self.postgres.drop(name)


def migrated(folder, postgres):
    """Return a migrated, empty database to copy, which is faster than migrating for each test."""
    template = postgres.create() if postgres else folder / SQLITE_FILE
    database = Database(postgres.url(template) if postgres else template)
    database.migrate()
    database.engine.dispose()
    return template
