import os
import shutil

import pytest
import time_machine
from hypothesis import settings

from inspector.models.database import Database
from tests.support.feed import RainService
from tests.support.mail import MailServer
from tests.support.town import START, Town

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    """No test, and no command that one starts, sees real settings or a real feed."""
    for name in [name for name in os.environ if name.startswith("INSPECTOR_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("INSPECTOR_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("INSPECTOR_IEM_URL", "off")
    monkeypatch.setenv("INSPECTOR_NWS_URL", "off")


@pytest.fixture
def clock():
    with time_machine.travel(START, tick=False) as traveller:
        yield traveller


@pytest.fixture
def smtp():
    with MailServer() as server:
        yield server


@pytest.fixture
def feed():
    with RainService() as service:
        yield service


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "inspector.sqlite3"
    Database(path).migrate()
    return path


@pytest.fixture
def open_town(tmp_path, empty_database, smtp, feed, monkeypatch):
    (tmp_path / "data").mkdir()
    shutil.copy(empty_database, tmp_path / "data")
    monkeypatch.setenv("INSPECTOR_SMTP_URL", smtp.url)
    monkeypatch.setenv("INSPECTOR_IEM_URL", feed.url)
    monkeypatch.setenv("INSPECTOR_BASE_URL", "http://log.example.org")
    return Town


@pytest.fixture
def town(open_town, clock):
    """The standing cast and one site, at noon on Monday, June 1, 2026."""
    return open_town(clock).with_cast()
