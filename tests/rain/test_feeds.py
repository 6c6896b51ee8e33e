"""The feeds that stand in for Stage IV, their health, and the doctor."""

import json
from datetime import timedelta
from decimal import Decimal

import pytest

from inspector.rain.feeds import airport
from tests.rain.test_radar import FAULTS, all_null
from tests.support import shared
from tests.support.commands import run, succeed
from tests.support.logs import at, iso
from tests.support.mail import text_of

ADMIN = "admin@example.org"
HOUR = timedelta(hours=1)


def choose(town, station="kjvl"):
    assert town.browser("admin").fill("/admin/settings/airport", airport=station).status_code == 302


def wet(town):
    found = [reading for reading in town.get("log")["rain"] if reading["inches"]]
    return [(r["source"], r.get("via"), r["inches"]) for r in found]


def hourly_reports(feed, first, *amounts):
    for number, amount in enumerate(amounts):
        feed.report(at(first) + number * HOUR, amount)


def test_a_storm_that_runs_into_december_31_is_one_storm(town, feed):
    town.go("12-30 12:00")
    town.start_work("12-30 07:00")
    feed.rain(at("12-30 18:00"), 0.3)
    feed.regridded = {at("12-30 19:00") + n * HOUR: 0 for n in range(24)}
    feed.regridded |= {at("12-30 19:00"): 0.3, at("12-31 18:00"): 0.01}
    town.tick("12-30 22:00")
    assert [duty["opened"] for duty in town.duties("rain")] == [iso("12-30 19:00")]
    town.tick("2027-01-01 09:00")
    assert wet(town) == [("stage4", None, 0.3), ("stage4", "IEMRE", 0.3), ("stage4", "IEMRE", 0.01)]
    assert "unknown for" not in town.page().words
    assert "From IEMRE" in town.page(f"/duty?key={town.duties('rain')[0]['key']}").words


def test_no_other_feed_is_asked_while_stage4_has_every_hour(town, feed):
    choose(town)
    town.start_work()
    town.tick("06-02 12:00")
    assert feed.asked["iemre"] == feed.asked["airport"] == []
    assert all("erosion-inspector/" in a and "inspector@log.example.org" in a for a in feed.agents)


def test_stage4_replaces_a_filled_hour_and_the_filled_figure_is_kept(town, feed):
    town.start_work()
    feed.rain(at("06-01 09:00"), None)
    feed.regridded = {at("06-01 09:00"): 0.6, at("06-01 10:00"): 0.9}
    town.tick()
    assert wet(town) == [("stage4", "IEMRE", 0.6)], "it fills holes, and overrules nothing"
    town.tick("06-01 12:30")
    assert len(feed.asked["iemre"]) == 1
    feed.rain(at("06-01 09:00"), 0.4)
    town.tick("06-01 13:00")
    (reading,) = [r for r in town.get("log")["rain"] if r["inches"]]
    assert [(old["inches"], old["via"]) for old in reading["earlier"]] == [(0.6, "IEMRE")]
    assert "0.60 in of rain on Mon, Jun 1. The record now shows 0.40 in" in town.page().words


@pytest.mark.parametrize("fault", ["500", "429", "null"])
def test_the_airport_stands_in_when_both_are_silent_until_radar_catches_up(town, feed, fault):
    choose(town)
    town.start_work()
    feed.faults["stage4"] = FAULTS[fault]
    hourly_reports(feed, "06-01 07:55", "0.00", "T", "0.55")
    feed.report(at("06-01 09:15"), "0.20")
    feed.report(at("06-01 09:35"), "0.41")
    feed.report(at("06-01 09:55"), "3.00", station="RYV")
    town.tick()
    assert wet(town) == [("airport", "JVL", 0.55)]
    assert "By the airport's gauge, 0.55 in fell" in town.duties("rain")[0]["why"]
    feed.faults.clear()
    feed.rain(at("06-01 10:00"), 0.1)
    town.tick("06-01 14:00")
    assert wet(town) == [("stage4", None, 0.1)]
    assert "0.55 in of rain on Mon, Jun 1. The record now shows 0.10 in" in town.page().words


def test_a_half_inch_split_between_radar_and_the_airport_is_left_to_the_sites_gauge(town, feed):
    choose(town)
    town.start_work()
    feed.hours |= {at("06-01 09:00"): 0.3, at("06-01 10:00"): None, at("06-02 11:00"): None}
    feed.report(at("06-01 09:53"), "0.30")
    feed.report(at("06-02 10:53"), "0.10")
    town.tick("06-02 18:00")
    assert town.duties("rain") == []
    assert "Rainfall is unknown for 1 hour" in town.page().words


def cut_at_pno(body):
    return 200, body.replace("SLP162", "PNO")[: body.index("SLP162") + 1]


OTHER_FAULTS = {
    "422": lambda _: (422, "Bad parameter"),
    "429": lambda _: (429, "Slow down"),
    "503": lambda _: (503, "Database unavailable"),
    "500": lambda _: (500, "Oops"),
    "empty": lambda _: (200, ""),
    "a web page": lambda _: (200, "<html>\nSign in to the Wi-Fi\n</html>"),
    "nothing": lambda _: None,
}
STAND_IN_FAULTS = [
    *((name, name, fault, fault) for name, fault in OTHER_FAULTS.items()),
    ("cut", "cut", lambda body: (200, body[:500]), cut_at_pno),
    (
        "null",
        "M",
        lambda b: (200, b.replace("0.0}", "null}")),
        lambda b: (200, b.replace("0.00", "M")),
    ),
    (
        "no rows",
        "header",
        lambda _: (200, '{"data": []}'),
        lambda b: (200, b.split("\n")[0] + "\n"),
    ),
    (
        "-9999",
        "PNO",
        lambda b: (200, b.replace("0.0}", "-9999}")),
        lambda b: (200, b.replace("SLP162", "PNO")),
    ),
    ("400", "another", lambda _: (400, ""), lambda body: (200, body.replace("JVL", "RYV"))),
]


@pytest.mark.parametrize("case", STAND_IN_FAULTS, ids=lambda case: f"{case[0]}, {case[1]}")
def test_a_failing_stand_in_leaves_the_hours_unknown(town, feed, case):
    choose(town)
    town.start_work()
    feed.regridded = {at("06-01 08:00") + n * HOUR: 0.0 for n in range(8)}
    hourly_reports(feed, "06-01 07:53", *["0.00"] * 8)
    feed.faults = {"stage4": all_null, "iemre": case[2], "airport": case[3]}
    town.tick("06-01 18:00")
    assert {reading["inches"] for reading in town.get("log")["rain"]} == {None}
    assert "Rainfall is unknown for 5 hours" in town.page().words
    del feed.faults["airport"]
    town.tick("06-01 20:00")
    assert "unknown for" not in town.page().words


def test_recorded_airport_replies():
    body = shared("rain/replies/iem_asos_empty_reply.tsv").read_bytes()
    assert airport.parse_reports(body, "JFK") == {}
    header, *rows = shared("rain/replies/iem_asos_JFK_2020-03_to_11.csv").read_bytes().splitlines()
    routine = [row for row in rows if row.split(b",")[1].endswith(b":51")]
    hours = airport.parse_reports(b"\n".join([header, *routine, b""]), "JFK")
    assert (sum(hours.values()), len(routine) - len(hours)) == (Decimal("29.70"), 15), (
        "15 of its 19 PNO reports are routine"
    )


def test_slpno_is_not_a_broken_gauge():
    body = b"station,valid,p01i,metar\nJVL,2026-06-01 14:53,0.02,KJVL RMK SLPNO\n"
    assert airport.parse_reports(body, "JVL") == {at("06-01 10:00"): Decimal("0.02")}


def test_a_throttled_feed_is_left_longer_each_time_and_as_long_as_it_asks(town, feed):
    town.start_work()
    town.tick()
    feed.faults["stage4"], asked_at = FAULTS["429"], []
    for quarter in range(12):
        before = len(feed.asked["stage4"])
        town.tick(at("06-01 13:00") + quarter * HOUR / 4)
        asked_at += [quarter] * (len(feed.asked["stage4"]) - before)
    assert asked_at == [0, 1, 3, 7, 11]
    feed.faults["stage4"] = lambda _: (503, "", ("Retry-After", "7200"))
    feed.asked["stage4"].clear()
    for when in ("17:00", "18:30", "19:00"):
        town.tick(f"06-01 {when}")
    assert len(feed.asked["stage4"]) == 2


@pytest.mark.parametrize("fault", ["500", "null"])
def test_admins_hear_once_of_six_silent_hours(town, feed, smtp, fault):
    def told():
        return [mail for mail in smtp.to(ADMIN) if "Stage IV" in mail["Subject"]]

    town.start_work()
    town.tick()
    feed.faults["stage4"] = FAULTS[fault]
    for hour in range(13, 18):
        town.tick(f"06-01 {hour}:00")
    assert told() == []
    town.tick("06-01 18:00")
    town.tick("06-01 19:00")
    (mail,) = told()
    assert "Stage IV radar has been silent since 12:00 PM on Mon, Jun 1" in text_of(mail)
    status = town.browser("admin").get("/admin/status")
    assert "Silent Stage IV radar Last success: 12:00 PM today" in status.words
    feed.faults.clear()
    town.tick("06-01 21:00")
    assert "Answering Stage IV radar" in town.browser("admin").get("/admin/status").words


def test_a_feed_that_works_is_never_called_silent(town, smtp):
    town.start_work()
    for hour in range(12, 24):
        town.tick(f"06-01 {hour}:00")
    assert smtp.to(ADMIN) == []


@pytest.fixture
def working(town, feed, monkeypatch):
    monkeypatch.setenv("INSPECTOR_NWS_URL", feed.url)
    choose(town)
    feed.regridded = {at("05-31 09:00"): 0.1}
    feed.report(at("05-31 09:53"), "0.02")
    feed.expect(at("06-01 12:00"), 0, 1)
    return feed


def test_the_doctor_tries_each_part_once_and_sends_nothing(working, smtp):
    assert [line.split()[0] for line in succeed("doctor").splitlines()] == ["ok"] * 7
    assert [len(asked) for asked in working.asked.values()] == [1] * 5
    assert smtp.messages == []


def test_the_doctor_names_each_thing_that_is_wrong_and_goes_on(working, monkeypatch, tmp_path):
    (tmp_path / "file").write_text("not a database, nor a folder")
    monkeypatch.setenv("INSPECTOR_DATABASE_URL", f"sqlite:///{tmp_path}/file")
    monkeypatch.setenv("INSPECTOR_PHOTOS_URL", f"{tmp_path}/file/photos")
    monkeypatch.setenv("INSPECTOR_SMTP_URL", "smtp://127.0.0.1:1")
    refusal = json.dumps({"title": "Forbidden", "status": 403})
    working.faults = {"stage4": all_null, "points": lambda _: (403, refusal)}
    done = run("doctor")
    wrong = "Database, Photo store, Mail (SMTP), Stage IV radar, NWS forecast"
    assert (done.returncode, done.stderr) == (1, f"inspector: Not working: {wrong}.\n")
    for cause in ("not a database", "Not a directory", "refused", "no figures", "answered 403"):
        assert cause in done.stdout
