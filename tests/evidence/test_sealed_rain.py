"""A storm's readings are sealed in the chain, and a change to one is caught."""

import json
import random
from datetime import timedelta

import pytest
from sqlmodel import delete, update

from inspector.logbook.sealed_rain import by_slot, same_readings, storm_slots
from inspector.models.logfile import LogFile, Reading
from inspector.models.tables import ReadingRow
from inspector.rules.site_state import SiteState
from tests.evidence.conftest import zipped
from tests.rain.test_gauges import STORM, upload
from tests.rain.test_grids import HERE, THERE, grids, reposition, use  # noqa: F401
from tests.support.commands import fail, saved, succeed
from tests.support.logs import at, entry, iso
from tests.support.town import PROFILE, digest
from tests.support.zips import unzipped

HOUR = timedelta(hours=1)


def send(town, *hours):
    """Have the site's logger report each (end, inches)."""
    readings = [
        {"start": (end - HOUR).isoformat(), "end": end.isoformat(), "inches": inches}
        for end, inches in hours
    ]
    reply = town.api().post(f"/api/v1/sites/{town.site}/readings", json={"readings": readings})
    assert reply.status_code < 300, reply.json


@pytest.fixture
def storm(town):
    town.start_work()
    town.go("06-02 18:00")
    send(town, (at("06-02 14:00"), 0.3), (at("06-02 15:00"), 0.32))
    return town


def sealed(town):
    """Return the figures that each record sealed, by its number."""
    records = [json.loads(link["sealed"]) for link in town.get("log")["chain"]]
    return {r["seq"]: [one["inches"] for one in r["rain"]] for r in records if "rain" in r}


def receipt(town):
    return town.post(entry("inspection")).json["head"]


def files_of(town):
    return unzipped(town.page("/packet.zip").data)


def exported(town, tmp_path):
    succeed("export", town.site, "--out", path := tmp_path / "out.zip")
    return path


def test_the_next_entry_seals_a_storm_once_and_a_revision_again(storm):
    assert sealed(storm) == {}
    length = storm.post(entry("inspection")).json["length"]
    storm.add("work")
    assert sealed(storm) == {length - 1: [0.3, 0.32]}
    storm.tick("06-20 09:00")
    storm.add("inspection")
    send(storm, (at("06-02 15:00"), 0.1), (at("06-19 15:00"), 0.1))
    storm.tick()
    storm.add("work")
    assert sealed(storm) == {length - 1: [0.3, 0.32], length + 2: [0.1]}
    (revised,) = json.loads(storm.get("log")["chain"][-1]["sealed"])["rain"]
    assert [old["inches"] for old in revised["earlier"]] == [0.32]


def test_a_packet_seals_what_no_entry_has_and_only_then_adds_a_record(storm, tmp_path):
    storm.add("closed_out")
    send(storm, (at("06-02 16:00"), 0.1))
    first = files_of(storm)
    assert [e["kind"] for e in storm.entries()[-2:]] == ["closed_out", "rain_sealed"]
    assert list(sealed(storm).values()) == [[0.3, 0.32], [0.1]]
    assert files_of(storm)["log.json"] == first["log.json"]
    assert "Not sealed" not in succeed("verify", zipped(tmp_path, first))
    assert "Rain and rules sealed for an evidence packet" in storm.page("/log").words
    made = storm.entries()[-1]["id"]
    for forged in (entry("rain_sealed"), entry("void", ref=made)):
        assert storm.post(forged, by="designee").status_code == 403


def test_a_storm_that_an_entry_brings_into_the_watch_is_sealed_with_it(town):
    send(town, (at("06-01 10:00"), 0.6))
    town.add("permit_issued")
    assert sealed(town) == {}
    town.add("work_started", "06-01 07:00")
    assert list(sealed(town).values()) == [[0.6]]


@pytest.mark.long
def test_after_any_entry_every_storm_is_sealed_as_it_stands(town):
    """Appending reads only recent rain, and must still notice every change."""
    town.start_work()
    chance, now, ends = random.Random(1), at("06-01 12:00"), []
    for _ in range(45):
        town.go(now := now + chance.choice([1, 3, 30, 80]) * HOUR)
        if chance.random() < 0.6:
            ends.append(now)
            send(town, (chance.choice(ends[-1:] * 6 + ends), chance.choice([0, 0.3, 0.6])))
        if chance.random() < 0.5:
            town.tick()
        if chance.random() < 0.6:
            town.add("inspection")
            log = LogFile.model_validate(town.get("log"))
            held = {}
            for link in log.chain:
                held |= by_slot(
                    map(Reading.model_validate, json.loads(link.sealed).get("rain", []))
                )
            for slot, readings in storm_slots(SiteState(log, now)).items():
                assert same_readings(held.get(slot, []), readings), slot
    assert len(held) > 5


@pytest.mark.parametrize(
    "tampering",
    [
        update(ReadingRow).where(ReadingRow.inches == "0.32").values(inches="0.12"),
        update(ReadingRow).where(ReadingRow.inches == "0.32").values(inches="0.92"),
        update(ReadingRow).where(ReadingRow.inches == "0.32").values(inches="0", dry=True),
        delete(ReadingRow).where(ReadingRow.inches == "0.32"),
    ],
    ids=["lowered", "raised", "made dry", "deleted"],
)
def test_a_reading_altered_in_the_database_is_caught_from_a_receipt(storm, tampering, tmp_path):
    kept = receipt(storm)
    with storm.runtime.database.write() as db:
        db.exec(tampering)
    path = exported(storm, tmp_path)
    said = fail("verify", path, "--receipt", kept)
    assert "ends Tue, Jun 2, 2026, 3:00 PM CDT was 0.32 in" in said
    assert "It has been altered" in said
    assert "Warning: the reading" in succeed("verify", path)


@pytest.mark.long
def test_an_honest_revision_passes_and_is_named(storm, tmp_path):
    kept = receipt(storm)
    storm.go("06-03 09:00")
    send(storm, (at("06-02 15:00"), 0))
    said = succeed("verify", exported(storm, tmp_path), "--receipt", kept)
    assert "Revised since the receipt" in said
    assert "was 0.32 in (record 4), and is 0.0 in (record 5)" in said
    assert "Of 2 sealed readings of rain, 2 had been sealed by record 4" in said


@pytest.mark.parametrize(
    "forge",
    [
        lambda wet, rain: wet.update(inches=0.33),
        lambda wet, rain: wet.update(inches=0.1, earlier=[{"inches": 0.32, "known": wet["known"]}]),
        lambda wet, rain: wet.update(known=iso("06-02 15:01")),
        lambda wet, rain: wet.update(grid="0" * 64),
        lambda wet, rain: wet.update(start=iso("06-02 14:30")),
        lambda wet, rain: rain.remove(wet),
        lambda wet, rain: rain.append(wet | {"start": wet["end"], "end": iso("06-02 16:00")}),
    ],
    ids=["figure", "false revision", "arrival", "grid", "start", "removed", "added"],
)
def test_a_reading_altered_in_the_packet_is_caught(storm, packed, forge, tmp_path):
    kept, files = receipt(storm), files_of(storm)
    log = json.loads(files["log.json"])
    forge(next(reading for reading in log["rain"] if reading["inches"] == 0.32), log["rain"])
    duties = succeed("audit", saved(tmp_path, log), "--json").encode()
    said = fail("verify", packed(files | {"duties.json": duties}, log), "--receipt", kept)
    assert "log.json: the reading by the site's logger" in said


def test_a_grids_digest_is_sealed_with_each_pass(town, grids, tmp_path):  # noqa: F811
    town.start_work()
    grids.rain(end := at("06-01 13:00"), {HERE: 12.7}, [1])
    grids.rain(end, {HERE: 25.4}, [2])
    town.tick("06-01 13:20")
    kept = receipt(town)
    town.tick("06-01 15:00")
    said = succeed("verify", exported(town, tmp_path), "--receipt", kept)
    assert "was 0.5 in (record 4), and is 1.0 in (record 5)" in said
    (first,), (second,) = (json.loads(k["sealed"])["rain"] for k in town.get("log")["chain"][4:])
    one, two = (digest(grids.files["CONUS", number, end]) for number in (1, 2))
    assert (first["grid"], second["earlier"][0]["grid"], second["grid"]) == (one, one, two)


@pytest.mark.long
def test_correcting_a_position_is_a_revision_and_is_sealed_once(town, feed, tmp_path):
    town.start_work()
    feed.rain(at("06-01 13:00"), 0.6)
    town.tick("06-01 16:00")
    kept = receipt(town)
    town.tick("06-20 16:00")
    feed.rain(at("06-01 13:00"), 0)
    right = entry("site_changed", site=PROFILE | {"latitude": 43.5}, position_was_wrong=True)
    assert town.post(right, by="staff").status_code == 201
    for when in ("06-20 16:01", "06-20 17:15"):
        town.tick(when)
    town.add("inspection")
    assert list(sealed(town).values()) == [[0.6], [0]]
    assert "Revised since" in succeed("verify", exported(town, tmp_path), "--receipt", kept)
    assert not town.entries("rain_sealed")


def test_a_files_storm_is_sealed_by_the_entry_that_brings_it(town):
    town.start_work()
    upload(town, STORM)
    assert sealed(town) == {len(town.entries()): [0.2, 0.4]}


def test_the_citys_reading_may_be_withdrawn_or_fall_after_a_backdated_close_out(town, tmp_path):
    town.start_work("05-30 07:00")
    staff = town.browser("staff")
    staff.post("/gauge", data=(sent := staff.form("/gauge") | {"inches": "0.62"}))
    kept = town.post(entry("work", "05-30 08:00")).json["head"]
    staff.submit(f"/gauge/{sent['id']}", {"withdraw": "1"})
    said = succeed("verify", exported(town, tmp_path), "--receipt", kept)
    assert "was 0.62 in (record 4), and is unknown (record 5)" in said
    town.add("closed_out", "05-31 07:00")
    said = succeed("verify", exported(town, tmp_path), "--receipt", kept)
    assert "Dropped, since the site had been closed before it fell" in said


def test_a_moved_log_keeps_its_sealed_rain(storm, places, open_town, tmp_path):
    kept, path = receipt(storm), saved(tmp_path, storm.get("log"))
    places.move()
    site = succeed("import", path).splitlines()[-1]
    succeed("export", site, "--out", out := tmp_path / "moved.zip")
    said = succeed("verify", out, "--receipt", kept)
    assert "Revised" not in said
    assert "2 had been sealed" in said


def test_a_packet_made_in_the_browser_shows_its_seal(storm, tmp_path):
    files = files_of(storm)
    seal = digest(files["manifest.json"])
    assert seal in storm.page("/evidence").words
    assert "own seal" in succeed("verify", zipped(tmp_path, files), "--receipt", seal)


def alter(town, statement):
    with town.runtime.database.write() as db:
        db.exec(statement)


WET = update(ReadingRow).where(~ReadingRow.dry)


@pytest.mark.parametrize("change", [{"inches": "0.1"}, {"grid": "0" * 64}, {"via": "JVL"}])
def test_an_old_correction_excuses_no_later_change(town, grids, tmp_path, change):  # noqa: F811
    town.start_work()
    grids.rain(at("06-01 09:00"), {THERE: 25.4})
    town.tick()
    reposition(town, THERE, "wrong")
    town.tick("06-01 12:01")
    kept = receipt(town)
    alter(town, WET.values(**change))
    assert "It has been altered" in fail("verify", exported(town, tmp_path), "--receipt", kept)


@pytest.mark.long
def test_a_void_close_out_excuses_no_lost_storm(town, grids, tmp_path):  # noqa: F811
    town.start_work()
    town.add("void", ref=town.add("closed_out"), by="designee")
    grids.rain(at("06-02 09:00"), {HERE: 25.4})
    town.tick("06-02 12:00")
    kept = receipt(town)
    alter(town, delete(ReadingRow))
    assert "It has been altered" in fail("verify", exported(town, tmp_path), "--receipt", kept)


def test_a_changed_time_of_arrival_is_pointed_out(storm, tmp_path):
    kept = receipt(storm)
    alter(storm, WET.values(known=at("06-02 15:05")))
    said = succeed("verify", exported(storm, tmp_path), "--receipt", kept)
    assert ("time of arrival differs" in said, "Revised" in said) == (True, False)


def test_rain_that_joins_a_storm_after_the_receipt_is_named(storm, tmp_path):
    kept = receipt(storm)
    send(storm, (at("06-02 10:00"), 0.6))
    said = succeed("verify", exported(storm, tmp_path), "--receipt", kept)
    assert "10:00 AM CDT (0.6 in) was added since the receipt" in said
