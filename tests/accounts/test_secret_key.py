"""The secret key stays out of the database, and a server with the wrong one stops."""

import io
import zipfile
from contextlib import closing

import pytest

from inspector.core.runtime import Runtime
from inspector.core.settings import load_settings
from inspector.models.tables import Credential, Installation
from inspector.notify.channels.push import public_key
from tests.support.commands import fail, run, succeed
from tests.support.places import Places
from tests.support.town import Town
from tests.support.two_step import Enrolled

OTHER_KEY = "another key, " * 3


def start(clock=None):
    """Start as `serve` and `worker` do."""
    Runtime.open(load_settings()).claim_secret_key()
    return Town(clock)


def stored(town):
    return town.rows(Installation)[0]


def doctor_says():
    return next(line for line in run("doctor").stdout.splitlines() if "Secret key:" in line)


def as_release_one_left_it(town):
    with town.runtime.database.write() as db:
        Installation.of(db).shared_key = town.runtime.secret_key
    town.runtime.settings.secret_key_file.unlink()


def test_a_new_fleet_keeps_its_key_outside_and_a_machine_without_it_stops(
    on_postgresql, monkeypatch, tmp_path
):
    key = start().runtime.secret_key
    assert key not in stored(on_postgresql).model_dump_json()
    assert succeed("key", "show") == key
    monkeypatch.setenv("INSPECTOR_DATA", str(tmp_path / "second"))
    for command in (["serve", "--port", "0"], ["worker"], ["backup", tmp_path / "backup"]):
        assert "does not have this installation's secret key" in fail(*command)
    assert not (tmp_path / "second" / "secret-key").exists()
    assert doctor_says().startswith("FAILED")
    monkeypatch.setenv("INSPECTOR_SECRET_KEY", key)
    assert start().runtime.secret_key == key


def test_an_old_fleet_keeps_running_and_moves_its_key_with_nothing_lost(
    clock, on_postgresql, monkeypatch, tmp_path
):
    town, on_postgresql.clock = on_postgresql, clock
    staff, admin, pushes = (
        Enrolled(town),
        town.browser("admin"),
        public_key(town.runtime.secret_key),
    )
    link = town.browser().submit(f"/sites/{town.site}/evidence", follow_redirects=True).page.code
    as_release_one_left_it(town)

    def check(machine):
        monkeypatch.setenv("INSPECTOR_DATA", str(tmp_path / machine))
        staff.town = there = start(clock)
        assert staff.sign_in(staff.next_code()).status_code == 302
        assert "Prairie View" in there.stranger().get(link.text).words
        assert public_key(there.runtime.secret_key) == pushes
        (browser := there.stranger()).set_cookie("inspector", admin.get_cookie("inspector").value)
        status = browser.get("/admin/status")
        assert status.status_code == 200
        return ["inspector key show" in words for words in (status.words, doctor_says())]

    assert check("first") == check("second") == [True, True]
    key = succeed("key", "show")
    monkeypatch.setenv("INSPECTOR_SECRET_KEY", OTHER_KEY)
    assert "INSPECTOR_SECRET_KEY is not" in fail("worker")
    monkeypatch.setenv("INSPECTOR_SECRET_KEY", key)
    assert check("first") == check("second") == [False, False]
    assert key not in stored(town).model_dump_json()


def test_a_key_that_was_set_under_the_old_release_outranks_the_databases(
    on_postgresql, monkeypatch
):
    as_release_one_left_it(on_postgresql)
    succeed("sweep")  # From a shell that lacks the servers' settings.
    monkeypatch.setenv("INSPECTOR_SECRET_KEY", OTHER_KEY)
    assert start().runtime.secret_key == OTHER_KEY
    assert "Warning" not in doctor_says()
    monkeypatch.delenv("INSPECTOR_SECRET_KEY")
    assert "secret key" in fail("worker")


@pytest.mark.parametrize("changed", [False, True])
def test_a_lost_or_changed_key_stops_the_server_until_it_is_accepted(town, monkeypatch, changed):
    staff, old = Enrolled(town), start().runtime.secret_key
    town.browser().submit(f"/sites/{town.site}/evidence")
    assert "share" in {one.purpose for one in town.rows(Credential)}
    assert "already works" in succeed("key", "accept")
    if changed:
        monkeypatch.setenv("INSPECTOR_SECRET_KEY", OTHER_KEY)
    else:
        town.runtime.settings.secret_key_file.unlink()
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert "Nothing was changed" in fail("key", "accept")
    assert "inspector key accept" in fail("worker")
    assert "authenticator apps stop" in succeed("key", "accept", "--yes")
    staff.town = start(town.clock)
    assert staff.town.runtime.secret_key != old
    assert not {"session", "share"} & {one.purpose for one in town.rows(Credential)}
    assert staff.sign_in(staff.recovery[0]).status_code == 302


def test_a_restore_puts_the_key_in_the_database_only_for_a_fleet_that_kept_it_there(
    on_postgresql, postgres, monkeypatch, tmp_path
):
    key = start().runtime.secret_key
    succeed("backup", tmp_path / "new")
    as_release_one_left_it(on_postgresql)
    succeed("backup", tmp_path / "old")
    for backup, server, kept in (
        ("old", postgres, key),
        ("old", None, None),
        ("new", postgres, None),
    ):
        assert zipfile.Path(tmp_path / backup, "secret-key").read_text() == key
        folder = tmp_path / f"{backup}-{bool(server)}"
        with closing(Places(folder, monkeypatch, server, None)) as place:
            place.move()
            told = "INSPECTOR_SECRET_KEY" in succeed("restore", tmp_path / backup)
            town = Town()
            assert (town.runtime.secret_key, stored(town).shared_key) == (key, kept)
            assert told == (backup == "new")
            monkeypatch.setenv("INSPECTOR_SECRET_KEY", OTHER_KEY)
            assert "secret key" in fail("worker")
            monkeypatch.delenv("INSPECTOR_SECRET_KEY")
