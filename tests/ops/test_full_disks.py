"""A full disk gives no receipt, and everything works again once there is space."""

import io
import os
import secrets
import shutil
import tempfile

import httpx
import pytest

from inspector.models.tables import Photo
from tests.support.commands import run
from tests.support.disks import filled, small_disk
from tests.support.logs import entry
from tests.support.town import Town, digest, jpeg

LARGE = jpeg() + os.urandom(3 * 2**20)


@pytest.fixture
def disk():
    with small_disk() as folder:
        yield folder


@pytest.fixture
def sqlite_on_it(disk, monkeypatch):
    monkeypatch.setenv("INSPECTOR_DATABASE_URL", f"sqlite:///{disk}/log")


@pytest.fixture
def postgresql_on_it(disk, postgres, empty_postgresql, monkeypatch):
    (disk / "tables").mkdir()
    if postgres.user:
        shutil.chown(disk / "tables", postgres.user)
    postgres.execute(f"CREATE TABLESPACE small LOCATION '{disk}/tables'")
    postgres.execute(f"CREATE DATABASE cramped TEMPLATE {empty_postgresql} TABLESPACE small")
    monkeypatch.setenv("INSPECTOR_DATABASE_URL", postgres.url("cramped"))
    yield
    postgres.drop("cramped")
    postgres.execute("DROP TABLESPACE small")


@pytest.mark.parametrize("database", ["sqlite_on_it", "postgresql_on_it"])
def test_a_full_database(request, disk, database):
    request.getfixturevalue(database)
    town = Town().with_cast()
    visit = [entry("defect", note=secrets.token_urlsafe(7000)) for _ in range(5)]
    with filled(disk):
        refused = town.post(*visit)
    assert (refused.status_code, "entries" in refused.json) == (503, False)
    assert refused.json["detail"].startswith("The database's disk is full.")
    assert town.entries("defect") == []
    assert town.post(*visit).status_code == 201


def test_a_full_photo_folder(open_town, disk, monkeypatch):
    monkeypatch.setenv("INSPECTOR_PHOTOS_URL", str(disk / "photos"))
    town = open_town().with_cast()
    with filled(disk, spare=2**20):
        refused = town.put_photo(LARGE)
        assert [path for path in (disk / "photos").rglob("*") if path.is_file()] == []
    assert (refused.status_code, town.rows(Photo)) == (503, [])
    assert "The photo store could not keep the file: its disk is full." in refused.json["detail"]
    with filled(disk):
        assert "FAILED Photo store: The photo store could not keep" in run("doctor").stdout
    assert town.put_photo(LARGE).status_code == 201
    assert town.api().get(f"/api/v1/sites/{town.site}/photos/{digest(LARGE)}").data == LARGE


@pytest.mark.long
@pytest.mark.parametrize("spare", [0, 2**20], ids=["at once", "midway"])
def test_no_room_to_spool_an_upload(town, disk, monkeypatch, spare):
    monkeypatch.setattr(tempfile, "tempdir", str(disk))
    token = {"Authorization": f"Bearer {town.tokens['crew']}"}
    path = f"/api/v1/sites/{town.site}/photos/{digest(LARGE)}"
    with town.served() as url, httpx.Client(base_url=url, headers=token, timeout=60) as http:
        with filled(disk, spare), pytest.raises((httpx.NetworkError, httpx.RemoteProtocolError)):
            http.put(path, content=LARGE)
        assert town.rows(Photo) == []
        assert http.put(path, content=LARGE).status_code == 201


def test_no_room_to_spool_a_forms_file(town, disk, monkeypatch):
    staff, path = town.browser("staff"), f"/sites/{town.site}/complaint"
    typed = staff.form(path) | {"words": "Mud"}
    request = httpx.Request("POST", "/", data=typed, files={"files": ("a.jpg", io.BytesIO(LARGE))})
    body = {"data": request.read(), "content_type": request.headers["Content-Type"]}
    monkeypatch.setattr(tempfile, "tempdir", str(disk))
    with filled(disk):
        refused = staff.post(path, **body)
    assert (refused.status_code, "The server's disk is full." in refused.words) == (503, True)
    assert staff.post(path, **body).status_code == 302
