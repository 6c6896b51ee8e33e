"""Backing up, restoring and upgrading."""

import json
import threading
import zipfile

import pytest

from inspector.core.runtime import Runtime, open_store, utc_now
from inspector.core.settings import load_settings
from inspector.evidence.archive import save
from inspector.evidence.backup import Backup
from inspector.models.database import Database, known_revisions, upgrade
from tests.support.commands import fail, succeed
from tests.support.town import Town, digest, jpeg
from tests.web.test_routes import everything


@pytest.fixture
def move(places):
    return places.move


def test_a_restored_backup_is_the_same_installation(season, tmp_path, move):
    link = season.browser().submit(f"/sites/{season.site}/evidence", follow_redirects=True)
    season.runtime.claim_secret_key()  # As its first server would have.
    assert "1 site" in succeed("backup", backup := tmp_path / "backup")
    assert "never overwrites" in fail("restore", backup)
    move()
    succeed("sweep")
    assert "Every chain is intact" in succeed("restore", backup)
    restored = Town(season.clock)
    restored.site, restored.tokens = season.site, season.tokens
    for photo in season.photos:
        assert (
            digest(restored.api().get(f"/api/v1/sites/{season.site}/photos/{photo}").data) == photo
        )
        restored.api().get(f"/api/v1/sites/{season.site}/photos/{photo}/preview")
    assert everything(restored) == everything(season)
    assert restored.page("/evidence").page.code.text == link.page.code.text
    restored.add("inspection")
    restored.add_user("new", role="contractor")
    with (
        pytest.raises(Exception, match="append-only"),
        restored.runtime.database.engine.begin() as db,
    ):
        db.exec_driver_sql("DELETE FROM entries")


@pytest.mark.long
def test_a_backup_made_while_people_write_is_whole(town, tmp_path, move):
    stop, added = threading.Event(), []

    def write():
        while not stop.is_set():
            town.put_photo(photo := jpeg((len(added) % 256, 9, 9), (64 + len(added), 48)))
            added.append(town.add("inspection", photos=[digest(photo)]))

    writer = threading.Thread(target=write)
    writer.start()
    try:
        while len(added) < 3 and writer.is_alive():
            succeed("backup", tmp_path / "backup")
        before = list(added)
        succeed("backup", tmp_path / "backup")
    finally:
        stop.set()
        writer.join()
    move()
    succeed("restore", tmp_path / "backup")
    succeed("export", town.site, "--out", tmp_path / "packet.zip")
    assert "Not here" not in succeed("verify", tmp_path / "packet.zip")
    kept = json.loads(zipfile.ZipFile(tmp_path / "packet.zip").read("log.json"))["entries"]
    assert [entry["id"] for entry in kept][: len(before)] == before != []


def forged(path, change):
    with zipfile.ZipFile(path) as backup:
        files = {name: backup.read(name) for name in backup.namelist()}
    contents = json.loads(files.pop("backup.json"))
    change(files, contents)
    contents["files"] = {name: digest(data) for name, data in files.items()}
    contents["rows"]["entries"] = files["tables/entries.jsonl"].count(b"\n")
    with zipfile.ZipFile(other := path.with_name("forged"), "w") as backup:
        for name, data in (files | {"backup.json": json.dumps(contents)}).items():
            backup.writestr(name, data)
    return other


@pytest.mark.long
def test_a_damaged_backup_restores_nothing(season, tmp_path, move):
    succeed("backup", backup := tmp_path / "backup")
    move()
    entries, photo = "tables/entries.jsonl", f"photos/{season.photos[0]}"
    changes = {
        "does not match its hash": lambda f, _: f.update(
            {entries: f[entries].replace(b"Gap", b"Fine")}
        ),
        "its end is missing": lambda f, _: f.update(
            {entries: b"".join(f[entries].splitlines(True)[:-1])}
        ),
        "does not match its digest": lambda f, _: f.update({photo: jpeg("pink")}),
        "a photo is missing": lambda f, _: f.pop(photo),
        "newer": lambda _, contents: contents.update(revision="9999"),
    }
    for cause, change in changes.items():
        assert cause in fail("restore", forged(backup, change))
    (tmp_path / "notes").write_text("Not a backup")
    assert "not a zip" in fail("restore", tmp_path / "notes")
    succeed("restore", backup)


@pytest.mark.long
def test_a_lost_photo_is_reported_and_the_rest_is_backed_up(season, tmp_path, move):
    season.runtime.store.delete(f"original/{season.photos[0][:2]}/{season.photos[0]}")
    (tmp_path / "notes").write_text("Not a backup")
    assert season.photos[0] in fail("backup", tmp_path / "backup")
    assert "there already" in fail("backup", tmp_path / "notes")
    move()
    assert "holds nothing" in fail("backup", tmp_path / "backup")
    succeed("restore", tmp_path / "backup")
    assert "it is a backup" in fail("verify", tmp_path / "backup")
    succeed("export", season.site, "--out", tmp_path / "packet")
    lost = f"the photo {season.photos[0]}, which the packet says that its store had lost"
    assert lost in succeed("verify", tmp_path / "packet")


@pytest.mark.parametrize("command", ["backup", "export"])
def test_the_last_file_that_holds_a_lost_photo_is_never_replaced(town, tmp_path, command):
    def run():
        given = [town.site, "--out"] if command == "export" else []
        (fail if lost and command == "backup" else succeed)(command, *given, folder / "all.zip")

    (folder := tmp_path / "copies").mkdir()
    town.put_photo(jpeg())
    photo, lost = digest(jpeg()), False
    town.add("defect", photos=[photo])
    run()
    run()
    whole = (folder / "all.zip").read_bytes()
    town.runtime.store.delete(f"original/{photo[:2]}/{photo}")
    lost = True
    run()
    run()
    [kept] = {*folder.iterdir()} - {folder / "all.zip"}
    assert kept.read_bytes() == whole != (folder / "all.zip").read_bytes()


@pytest.fixture
def old_database(places):
    return made_old(places.database())


def made_old(database):
    with database.write() as db:
        upgrade(db.connection(), "0001")
        db.connection().exec_driver_sql("UPDATE installation SET name = 'Old Town'")
    return database


def version_and_name(database):
    with database.engine.connect() as db:
        query = "SELECT version_num, name FROM alembic_version, installation"
        return tuple(db.exec_driver_sql(query).one())


def test_an_older_database_is_upgraded(old_database):
    succeed("sweep")
    assert version_and_name(old_database) == (known_revisions()[0], "Old Town")


def test_an_upgrade_of_sqlite_first_keeps_a_copy(tmp_path, monkeypatch):
    made_old(Database(tmp_path / "old"))
    monkeypatch.setenv("INSPECTOR_DATABASE_URL", f"sqlite:///{tmp_path}/old")
    succeed("sweep")
    assert version_and_name(Database(tmp_path / "old.version-0001")) == ("0001", "Old Town")


def test_an_older_versions_backup_is_migrated_as_it_is_restored(old_database, tmp_path, places):
    runtime = Runtime(load_settings(), old_database, open_store(load_settings()))
    vars(runtime)["secret_key"] = "k" * 32  # That version checked no fingerprint.
    save(tmp_path / "backup", Backup(runtime, utc_now(), lambda _: None).stream())
    places.move()
    succeed("restore", tmp_path / "backup")
    assert version_and_name(places.database()) == (known_revisions()[0], "Old Town")
