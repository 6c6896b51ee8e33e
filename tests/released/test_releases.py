"""Each release's data opens whole in this version, and each of its names still works.

Nothing in a release's folder may change. If a later version corrects one of its results, or a
migration moves a column, say so here, by release.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime

import pyotp
import pytest

from inspector.accounts.devices import Device
from inspector.core.calendar import HOUR
from inspector.core.runtime import utc_now
from inspector.core.settings import SQLITE_FILE
from inspector.logbook.chain import verify_log
from inspector.models.logfile import LogFile
from inspector.models.parsing import validate
from inspector.models.tables import User
from tests.released import FOLDER, KNOWN, SURFACE
from tests.released.surface import surface
from tests.support.commands import succeed
from tests.support.logs import contract
from tests.support.pdfs import words_of
from tests.support.town import CREW, PASSWORD, Town, digest

RENAMED_COLUMNS = {
    "0.1.0": {
        "calm": "checkpoint",
        "rain_news": "rain_changed_at",
        "digested": "digested_reasons",
        "to_cover": "needs_coverage",
        "to_forecast": "needs_forecast",
        "rests": "backoffs",
        "resting_until": "backoff_until",
    }
}
# Caches that are no longer kept, by table.
DROPPED_COLUMNS = {"0.1.0": {"sites": ["short_log"]}}
# What each link that was given out still shows. 0.1.0 had none of these.
NAMED_LINKS = {
    "repair": "Not trenched in",
    "owner": "North Pond",
    "sheet": "Paper Lane",
    "reminders": "foreman@example.org",
    "layer": "Prairie View",
}


@pytest.fixture(params=sorted(path.parent.name for path in FOLDER.glob(f"*/{KNOWN}")))
def release(request):
    return FOLDER / request.param


@pytest.fixture
def known(release, clock):
    found = json.loads((release / KNOWN).read_text("utf-8"))
    clock.move_to(datetime.fromisoformat(found["now"]).timestamp())
    return found


def log_file(release, site):
    return json.loads((release / f"log-{site}.json").read_text("utf-8"))


def holds(now, then):
    """Whether all that a release gave is still given. A later version may give more keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], then[key]) for key in then)
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def rows_of(path, columns=None, dropped=None):
    """Read the rows by table: only `columns` if they are given, and none that is `dropped`."""
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable={int(not columns)}", uri=True)) as db:
        listing = """SELECT t.name, group_concat('"' || c.name || '"') FROM sqlite_master t,
            pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name != 'alembic_version'
            GROUP BY t.name"""
        columns = columns or dict(db.execute(listing))
        for table, names in (dropped or {}).items():
            for name in names:
                columns[table] = columns[table].replace(f',"{name}"', "")
        found = {t: set(db.execute(f"SELECT {names} FROM {t}")) for t, names in columns.items()}
    return found, columns


def check_logs(town, release, known):
    for site, was in known["sites"].items():
        log = town.get("log", site)
        assert holds(log, log_file(release, site))
        read = validate(LogFile, log)
        assert (len(verify_log(read)), read.chain[-1].hash) == (was["length"], was["head"])
        assert contract(town.duties(site=site)) == contract(was["duties"])
        reader = town.api(was.get("reader", "crew"))
        for name in {name for entry in read.entries for name in entry.files()}:
            assert digest(reader.get(f"/api/v1/sites/{site}/photos/{name}").data) == name


def check_access(town, known):
    crew = town.stranger()
    crew.set_cookie("inspector", known["cookie"])
    assert "Stop-work order in force" in crew.get(f"/sites/{town.site}").words
    assert [town.stranger().get(link).status_code for link in known["links"]] == [200, 200]
    designee = town.stranger()
    designee.submit("/sign-in", {"email": "designee@example.org", "password": PASSWORD})
    town.clock.shift(60)
    designee.submit("/sign-in/code", {"code": pyotp.TOTP(known["two_step_key"]).now()})
    assert "Neighbor Sample" in designee.get(f"/sites/{town.site}/city").words
    assert "Issued" in designee.get("/applications/" + "a" * 32).words
    assert "Peña's fence" in words_of(designee.get(f"/sites/{town.site}/log.pdf").data)


def check_later_access(town, known):
    for name, words in NAMED_LINKS.items():
        reply = town.stranger().get(known["named_links"][name])
        assert (name, reply.status_code, words in reply.text) == (name, 200, True)
    (crew,) = (user for user in town.rows(User) if user.email == CREW)
    assert Device("", known["device_cookie"], town.runtime.secret_key).id_for(crew)
    inspector = town.browser("ana").get("/")
    assert (inspector.tree.get("lang"), "Mesa Lot" in inspector.words) == ("es", True)


def check_in_use(release, known, clock):
    town = Town(clock)
    town.site, town.tokens = known["site"], known["tokens"]
    check_logs(town, release, known)
    check_access(town, known)
    if release.name != "0.1.0":
        check_later_access(town, known)
    town.tick()
    town.add("stop_work", id="after-the-upgrade")
    assert town.entries("stop_work")[-1]["heading"]["number"] == "SWO-2026-003"


def test_its_data_folder_opens_whole(release, known, clock, tmp_path, monkeypatch):
    shutil.copytree(release / "data", data := tmp_path / "released")
    monkeypatch.setenv("INSPECTOR_DATA", str(data))
    for name in ("INSPECTOR_DATABASE_URL", "INSPECTOR_PHOTOS_URL"):
        monkeypatch.delenv(name)
    Town()
    then, columns = rows_of(
        release / "data" / SQLITE_FILE, dropped=DROPPED_COLUMNS.get(release.name)
    )
    assert then["entries"]
    for old, new in RENAMED_COLUMNS.get(release.name, {}).items():
        columns = {table: names.replace(f'"{old}"', f'"{new}"') for table, names in columns.items()}
    assert rows_of(data / SQLITE_FILE, columns)[0] == then
    check_in_use(release, known, clock)


def test_its_readings_and_duties_stay_when_mrms_takes_over(
    release, known, clock, bucket, tmp_path, monkeypatch
):
    shutil.copytree(release / "data", data := tmp_path / "released")
    monkeypatch.setenv("INSPECTOR_DATA", str(data))
    monkeypatch.setenv("INSPECTOR_MRMS_URL", bucket.url)
    for name in ("INSPECTOR_DATABASE_URL", "INSPECTOR_PHOTOS_URL"):
        monkeypatch.delenv(name)
    town = Town(clock)
    town.site, town.tokens = known["site"], known["tokens"]
    rain, duties = town.get("log")["rain"], contract(town.duties("rain"))
    clock.shift(2 * 3600)
    town.tick()
    found = town.get("log")["rain"]
    assert (found[: len(rain)], contract(town.duties("rain"))) == (rain, duties)
    # Each hour since the last that was stored, but for the one that NOAA has yet to publish.
    hours = (utc_now() - datetime.fromisoformat(rain[-1]["end"])) // HOUR - 1
    assert hours > 0
    assert [new["via"] for new in found[len(rain) :]] == ["MRMS Pass 2"] * hours


def test_its_backup_restores_whole(release, known, clock):
    assert "Every chain is intact" in succeed("restore", release / "backup.zip")
    check_in_use(release, known, clock)


def test_its_log_files_audit_the_same_and_import_with_their_chains(release, known, town):
    town.go(datetime.fromisoformat(known["now"]))
    for site, was in known["sites"].items():
        path = release / f"log-{site}.json"
        audited = json.loads(succeed("audit", path, "--json"))["duties"]
        assert contract(audited) == contract(was["duties"])
        imported = town.get("log", succeed("import", path).splitlines()[-1])
        assert imported["chain"][: was["length"]] == log_file(release, site)["chain"]


def test_its_packet_verifies_with_its_receipt(release, known):
    head = known["sites"][known["site"]]["head"]
    assert "the log is unchanged up to there" in succeed(
        "verify", release / "packet.zip", "--receipt", head
    )


def test_its_routes_commands_settings_rules_and_fields_are_all_still_here(release, town):
    released = set((release / SURFACE).read_text().splitlines())
    assert len(released) > 1000
    assert released - surface(town) == set()
