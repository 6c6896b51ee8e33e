"""Reading a site's past: its first days, a backdated start and a corrected position."""

import pytest

from tests.evidence.test_sealed_rain import exported
from tests.rain.test_feeds import choose
from tests.rain.test_grids import HERE, THERE, audits_the_same, hour, reposition, subjects, unknown
from tests.support.commands import saved, succeed
from tests.support.logs import at, entry, iso
from tests.support.town import PROFILE


def fails(_body):
    return 500, "Oops"


def opened(town):
    return [duty["opened"] for duty in town.duties("rain")]


@pytest.mark.long
def test_a_new_site_has_december_31_from_mrms(town, grids):
    town.go("2027-01-04 12:00")
    grids.rain(at("12-31 09:00"), {HERE: 25.4})
    town.start_work("12-30 07:00")
    town.tick()
    assert (opened(town), unknown(town)) == ([iso("12-31 09:00")], [])
    assert len(grids.fetched) == 47 + 24


@pytest.mark.long
def test_a_correction_keeps_a_duty_of_december_31(town, grids):
    town.go("12-30 12:00")
    town.start_work("12-30 07:00")
    grids.rain(at("12-31 09:00"), {HERE: 25.4, THERE: 25.4})
    for when in ("12-31 12:00", "2027-01-04 12:00"):
        town.tick(when)
    reposition(town, THERE, "wrong")
    town.tick("2027-01-04 12:20")
    assert (opened(town), unknown(town)) == ([iso("12-31 09:00")], [])


@pytest.mark.long
@pytest.mark.parametrize("cause", ["no figure", "failure", "airport"])
def test_mrms_gives_an_earlier_hour_that_stage4_does_not(town, grids, feed, cause):
    feed.hours[at("05-27 09:00")] = None
    grids.rain(at("05-27 09:00"), {HERE: 25.4})
    if cause == "failure":
        feed.faults["stage4"] = fails
    if cause == "airport":
        choose(town)
        feed.report(at("05-27 08:53"), "0.10")
    town.start_work("05-26 07:00")
    town.tick()
    assert hour(town, "05-27 09:00") == [(0.1, "JVL")] * (cause == "airport") + [(1, "MRMS Pass 2")]
    assert (opened(town), unknown(town)) == ([iso("05-27 09:00")], [])
    assert len(grids.fetched) == len(set(grids.fetched)) == (148 if cause == "failure" else 48)


@pytest.mark.long
@pytest.mark.parametrize("since_then", ["nothing", "switch", "switch to MRMS alone", "move"])
def test_a_backdated_start_reads_the_earlier_rain(town, bucket, feed, use, since_then):
    feed.rain(at("05-30 09:00"), 0.9)
    bucket.rain(at("05-30 09:00"), {HERE: 22.86})
    if since_then == "move":
        use(mrms=bucket.url, iem="off")
    town.start_work()
    town.tick()
    if since_then == "move":
        reposition(town, THERE, "moved")
    elif since_then != "nothing":
        use(mrms=bucket.url, iem=feed.url if since_then == "switch" else "off")
    town.tick("06-01 14:20")
    for start in ("05-31 07:00", "05-29 07:00"):
        town.add("work_started", start)
        town.tick()
    assert (opened(town), unknown(town)) == ([iso("05-30 09:00")], [])
    ends = [reading["end"] for reading in town.get("log")["rain"]]
    assert len(ends) == len(set(ends)) == 79


@pytest.mark.long
def test_a_correction_covers_a_start_that_was_backdated_after_the_switch(town, bucket, use):
    town.start_work()
    town.tick()
    use(mrms=bucket.url, iem="off")
    bucket.rain(at("05-31 09:00"), {HERE: 25.4})
    bucket.rain(at("06-01 09:00"), {THERE: 25.4})
    town.tick("06-01 14:20")
    town.add("work_started", "05-31 07:00")
    town.tick()
    assert opened(town) == [iso("05-31 09:00")]
    reposition(town, THERE, "wrong")
    town.tick("06-01 14:21")
    assert (opened(town), unknown(town)) == ([iso("06-01 09:00")], [])
    assert [inches for inches, _ in hour(town, "05-31 09:00")] == [1, 0]


def import_again(town, tmp_path, *entries):
    """Make the town's site a new one, imported with the old one's rain."""
    log = {
        "format": 1,
        "site": PROFILE | {"name": "Other"},
        "entries": [entry("work_started", "06-01 07:00"), *entries],
        "rain": town.get("log")["rain"],
    }
    town.site = succeed("import", saved(tmp_path, log)).splitlines()[-1]
    town.tick()


def test_a_correction_replaces_an_imported_logs_radar(town, grids, tmp_path):
    town.start_work()
    grids.rain(at("06-01 08:00"), {HERE: 2.5})
    grids.rain(at("06-01 09:00"), {THERE: 25.4})
    town.tick()
    import_again(town, tmp_path)
    reposition(town, THERE, "wrong")
    town.tick("06-01 12:02")
    assert (opened(town), unknown(town)) == ([iso("06-01 09:00")], [])
    assert hour(town, "06-01 08:00") == [(0.098426, "MRMS Pass 2"), (0, "MRMS Pass 2")]
    assert audits_the_same(town, tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("moved", [None, "06-02 12:00", "06-10 12:00"])
def test_a_correction_reaches_all_imported_hours_since_the_last_move(town, feed, tmp_path, moved):
    town.start_work()
    feed.rain(at("06-01 09:00"), 0.8)
    for when in ("06-01 12:00", "06-20 12:00"):
        town.tick(when)
    profile = PROFILE | {"name": "Other"}
    move = [("06-01 07:00", profile | {"latitude": 41.0}), (moved, profile)] if moved else []
    import_again(town, tmp_path, *(entry("site_changed", when, site=site) for when, site in move))
    kept = town.post(entry("site_changed", site=profile), by="staff").json["head"]
    feed.hours = {at("06-01 09:00"): 0.1, at("06-15 09:00"): 0.7}
    reposition(town, THERE, "wrong")
    town.tick("06-20 12:01")
    assert [inches for inches, _ in hour(town, "06-01 09:00")] == ([0.8] if moved else [0.8, 0.1])
    assert (opened(town)[-1], unknown(town)) == (iso("06-15 09:00"), [])
    report = succeed("verify", exported(town, tmp_path), "--receipt", kept)
    assert ("Revised since the receipt" in report) == (not moved)


@pytest.mark.long
@pytest.mark.parametrize("down", ["Stage IV", "both", "Stage IV alone", "MRMS alone"])
def test_a_correction_in_an_outage_keeps_a_storm_of_both_places(town, grids, feed, use, smtp, down):
    use(**{"Stage IV alone": {"mrms": "off"}, "MRMS alone": {"iem": "off"}}.get(down, {}))
    town.start_work()
    grids.rain(at("06-01 13:00"), {HERE: 25.4, THERE: 12.7})
    feed.rain(at("06-01 13:00"), 1.0)
    for when in ("06-01 14:12", "06-05 09:00"):
        town.tick(when)
    (before,) = town.duties("rain")
    feed.rain(at("06-01 13:00"), 0.5)
    feed.faults["stage4"], grids.status = fails, 200 if down == "Stage IV" else 500
    reposition(town, THERE, "wrong")
    for when in ("09:01", "09:02", "16:00", "17:20", "17:21"):
        town.tick(f"06-05 {when}")
        assert [(d["key"], d["cite_after"]) for d in town.duties("rain")] == [
            (before["key"], before["cite_after"])
        ]
        if when == "16:00":
            feed.faults, grids.status = {}, 200
    assert [inches for inches, _ in hour(town, "06-01 13:00")] == [1.0, 0.5]
    assert not [subject for subject in subjects(smtp) if "Withdrawn" in subject]


def test_a_wrong_places_rain_stands_for_a_day_at_most(town, feed):
    town.start_work()
    feed.rain(at("06-01 09:00"), 1.0)
    town.tick()
    feed.faults["stage4"] = fails
    reposition(town, THERE, "wrong")
    for when in ("06-01 12:01", "06-02 12:00"):
        town.tick(when)
        assert opened(town) == [iso("06-01 09:00")]
    town.tick("06-02 12:01")
    assert (opened(town), hour(town, "06-01 09:00")) == ([], [(1.0, "Stage IV"), (None, None)])


@pytest.mark.long
def test_a_duty_that_a_typo_withdrew_has_a_day_from_its_return(town, grids):
    town.start_work()
    grids.rain(at("06-01 13:00"), {HERE: 20})
    town.tick("06-01 16:00")
    reposition(town, (HERE[0], -HERE[1]), insist=True)
    town.tick("06-01 16:15")
    assert opened(town) == []
    town.tick("06-03 09:00")
    reposition(town, HERE)
    town.tick("06-03 09:01")
    assert [duty["cite_after"] for duty in town.duties("rain")] == [iso("06-04 09:01")]


def test_a_second_pass_revises_an_imported_first(town, grids, tmp_path):
    town.start_work()
    grids.rain(at("06-01 13:00"), {HERE: 12.6}, [1])
    grids.rain(at("06-01 13:00"), {HERE: 25.4}, [2])
    town.tick("06-01 13:20")
    import_again(town, tmp_path)
    town.tick("06-01 15:00")
    assert [via for _, via in hour(town, "06-01 13:00")] == ["MRMS Pass 1", "MRMS Pass 2"]
    assert (opened(town), audits_the_same(town, tmp_path)) == ([iso("06-01 13:00")], True)


@pytest.mark.long
def test_a_move_that_was_really_a_correction_can_be_mended(town, grids):
    town.start_work()
    grids.rain(at("06-01 13:00"), {THERE: 20})
    town.tick("06-01 15:20")
    reposition(town, THERE, "moved")
    again = town.browser("staff").fill(f"/sites/{town.site}/clocks", old_position="wrong")
    assert "put the old position back" in again.words
    for minute, place in ((21, HERE), (23, THERE)):
        town.tick(f"06-01 15:{minute}")
        reposition(town, place)
    town.tick("06-01 15:25")
    assert opened(town) == [iso("06-01 13:00")]
