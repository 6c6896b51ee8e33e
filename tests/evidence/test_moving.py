"""Several machines on one database, and moving between the two kinds of installation."""

import json
import zipfile
from contextlib import closing

import pytest
from sqlalchemy import Integer, func, select, text

from inspector.jobs import previews
from inspector.models.tables import Site
from tests.support.cast import Cast
from tests.support.commands import fail, succeed
from tests.support.permits import Applicant
from tests.support.places import Places
from tests.support.town import Town, digest


@pytest.fixture(scope="module")
def servers():
    """These tests begin on SQLite with a folder, whatever the run's own choice."""
    return {"postgres": None, "s3": None}


@pytest.fixture(scope="module")
def empty_database():
    return None


@pytest.fixture(scope="module")
def cast(tmp_path_factory):
    return Cast(tmp_path_factory.mktemp("cast"), None)


def carried_over(browser, town):
    other = town.stranger()
    other.set_cookie("inspector", browser.get_cookie("inspector").value)
    return other


def test_servers_with_their_own_folders_take_each_others_sessions_and_forms(
    on_postgresql, monkeypatch, tmp_path
):
    browser, path = on_postgresql.browser("staff"), f"/sites/{on_postgresql.site}/city"
    typed = browser.form(path) | {"words": "Opened on one, sent to the other"}
    monkeypatch.setenv("INSPECTOR_DATA", str(tmp_path / "second"))
    monkeypatch.setenv("INSPECTOR_SECRET_KEY", on_postgresql.runtime.secret_key)
    assert carried_over(browser, Town()).post(path, data=typed).status_code == 302
    assert typed["words"] in browser.get(path).words
    monkeypatch.setenv("INSPECTOR_SECRET_KEY", "another key, " * 3)
    assert carried_over(browser, Town()).get(path).location.startswith("/sign-in")


def contents(path):
    """Each table's rows and each other file. A restore records the key's fingerprint."""
    with zipfile.ZipFile(path) as backup:
        files = {name: backup.read(name) for name in backup.namelist() if name != "backup.json"}
    for name in [name for name in files if name.startswith("tables/")]:
        rows = (json.loads(line) | {"key_fingerprint": None} for line in files[name].splitlines())
        files[name] = sorted(json.dumps(row, sort_keys=True) for row in rows)
    return files


def check_counters(town):
    with town.runtime.database.engine.connect() as db:
        for table in Site.metadata.sorted_tables:
            if "id" in table.c and isinstance(table.c.id.type, Integer):
                following = func.nextval(func.pg_get_serial_sequence(table.name, "id"))
                assert db.scalar(following) > (db.scalar(select(func.max(table.c.id))) or 0)


def check_in_use(town, first, browser, link):
    town.site, town.tokens = first.site, first.tokens
    assert carried_over(browser, town).get(f"/sites/{town.site}").status_code == 200
    assert "Prairie View" in town.stranger().get(link).words
    for photo in first.photos:
        assert digest(town.api().get(f"/api/v1/sites/{town.site}/photos/{photo}").data) == photo
    town.add("stop_work")
    for table in ("entries", "application_events", "access_events"):
        for change in (f"DELETE FROM {table}", f"UPDATE {table} SET kind = 'x'"):
            with pytest.raises(Exception, match="append-only"), town.runtime.database.write() as db:
                db.exec(text(change))


def test_a_backup_goes_from_sqlite_to_postgresql_and_s3_and_back_whole(
    season, places, postgres, s3, monkeypatch, tmp_path
):
    first = season
    Applicant(first, "erosion").all_the_way()
    first.tick()
    browser = first.browser()
    shared = browser.submit(f"/sites/{first.site}/evidence", follow_redirects=True).page.code.text
    link = shared.removeprefix("http://log.example.org")
    succeed("backup", backup := tmp_path / "0")
    original = contents(backup)
    with closing(Places(tmp_path / "servers", monkeypatch, postgres, s3)) as large:
        for number, place in enumerate((large, places), 1):
            place.move()
            succeed("restore", backup)
            town = Town(first.clock)
            assert town.runtime.database.is_postgresql == (place is large)
            previews.run(town.context)
            succeed("backup", backup := tmp_path / str(number))
            assert contents(backup) == original
            if place is large:
                check_counters(town)
            check_in_use(town, first, browser, link)


@pytest.mark.long
def test_a_restore_under_another_secret_key_is_refused_and_leaves_nothing(
    season, places, monkeypatch, tmp_path
):
    succeed("backup", backup := tmp_path / "backup")
    places.move()
    monkeypatch.setenv("INSPECTOR_SECRET_KEY", "another key, " * 3)
    assert "another secret key" in fail("restore", backup)
    assert (Town().rows(Site), list((places.data / "photos").iterdir())) == ([], [])
    monkeypatch.setenv("INSPECTOR_SECRET_KEY", season.runtime.secret_key)
    assert "Every chain is intact" in succeed("restore", backup)
