import gc
from contextlib import closing
from inspect import signature

import pytest
import time_machine
from hypothesis import settings

from tests.support import speedups
from tests.support.cast import Cast
from tests.support.feed import RainService
from tests.support.grids import GridBucket
from tests.support.mail import MailServer
from tests.support.places import Places, forget_settings, migrated
from tests.support.postgres import UNSYNCED, Postgres
from tests.support.s3 import S3Server
from tests.support.town import START, Town

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
gc.disable()  # Until the tests are collected: nearly all that is made before then stays.


def pytest_addoption(parser):
    parser.addoption("--database", choices=["sqlite", "postgresql"], default="sqlite")
    parser.addoption("--photos", choices=["folder", "s3"], default="folder")


def pytest_itemcollected(item):
    if _stores(item):
        item.add_marker("stores")


def _stores(item):
    """Whether another database or photo store could change the test's result."""
    if "browser" in item.fixturenames:  # Layout and scripts are the same on any server.
        return bool(item.get_closest_marker("core"))
    return (
        not {"empty_database", "postgres", "s3"}.isdisjoint(item.fixturenames)
        or "places" in signature(item.function).parameters
        or not {"run", "succeed", "fail", "started"}.isdisjoint(vars(item.module))
    )


@pytest.fixture(scope="session", autouse=True)
def _in_haste():
    gc.freeze()  # All that is imported stays, so the collector need not walk it.
    gc.set_threshold(10_000)
    gc.enable()
    with pytest.MonkeyPatch.context() as patch:
        speedups.install(patch)
        yield


@pytest.fixture(scope="session")
def postgres():
    with Postgres(**UNSYNCED) as server:
        yield server


@pytest.fixture(scope="session")
def s3(request):
    if request.config.option.photos != "s3":
        pytest.skip("it needs an S3 server: use --photos s3, as `make test-servers` does")
    with S3Server() as server:
        yield server


@pytest.fixture(scope="session")
def servers(request):
    """Those that this run keeps its data on."""
    chosen = request.config.option
    return {
        "postgres": request.getfixturevalue("postgres") if chosen.database != "sqlite" else None,
        "s3": request.getfixturevalue("s3") if chosen.photos != "folder" else None,
    }


@pytest.fixture(autouse=True)
def places(request, monkeypatch, tmp_path, servers):
    """No test, and no command that one starts, sees real settings or a real feed."""
    forget_settings(monkeypatch)
    with closing(Places(tmp_path, monkeypatch, **servers)) as found:
        found.move(_template(request))
        yield found
    if found.data.exists() and "empty_database" not in request.fixturenames:
        assert request.node.get_closest_marker("stores"), "Mark it `stores`: it keeps data."


def _template(request):
    """A test that asks for `cast` or `empty_database` starts with a copy of it."""
    if "cast" in request.fixturenames:
        return request.getfixturevalue("cast").template
    if "empty_database" in request.fixturenames:
        return request.getfixturevalue("empty_database")
    return None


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


@pytest.fixture
def bucket():
    with GridBucket() as server:
        yield server


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory, servers):
    return migrated(tmp_path_factory.mktemp("empty"), servers["postgres"])


@pytest.fixture(scope="session")
def cast(tmp_path_factory, servers):
    return Cast(tmp_path_factory.mktemp("cast"), servers["postgres"])


@pytest.fixture
def open_town(empty_database, smtp, feed, monkeypatch):
    monkeypatch.setenv("INSPECTOR_SMTP_URL", smtp.url)
    monkeypatch.setenv("INSPECTOR_IEM_URL", feed.url)
    monkeypatch.setenv("INSPECTOR_BASE_URL", "http://log.example.org")
    return Town


@pytest.fixture
def town(open_town, clock, cast):
    """The standing cast and one site, at noon on Monday, June 1, 2026."""
    return cast.meet(open_town(clock))


@pytest.fixture(scope="session")
def empty_postgresql(postgres):
    return migrated(None, postgres)


@pytest.fixture
def on_postgresql(places, postgres, empty_postgresql, monkeypatch, tmp_path):
    """A town on PostgreSQL whatever the run's database, for what SQLite cannot show."""
    with closing(Places(tmp_path / "elsewhere", monkeypatch, postgres, places.s3)) as there:
        there.move(empty_postgresql)
        yield Town().with_cast()
