"""The feeds that stand in for radar, their health, and the doctor."""

import json
from datetime import timedelta
from decimal import Decimal

import pytest
from sqlmodel import update

from inspector.models.tables import ReadingRow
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


def test_the_airport_stands_in_on_december_31_which_stage4_lacks(town, feed):
    town.go("12-30 12:00")
    choose(town)
    town.start_work("12-30 07:00")
    feed.rain(at("12-30 18:00"), 0.3)
    hourly_reports(feed, "12-30 18:53", "0.30", *["0.00"] * 23)
    town.tick("12-30 22:00")
    assert [duty["opened"] for duty in town.duties("rain")] == [iso("12-30 19:00")]
    town.tick("2027-01-01 09:00")
    assert wet(town) == [("stage4", "Stage IV", 0.3), ("stage4", "JVL", 0.3)]
    assert None not in [reading["inches"] for reading in town.get("log")["rain"]]


def test_no_other_feed_is_asked_while_stage4_has_every_hour(town, feed):
    choose(town)
    town.start_work()
    town.tick("06-02 12:00")
    assert feed.asked["airport"] == []
    assert all("erosion-inspector/" in a and "inspector@log.example.org" in a for a in feed.agents)


def test_a_reading_stored_under_the_airports_own_source_keeps_it(town, feed):
    choose(town)
    town.start_work()
    feed.hours |= {at("06-01 08:00"): 0.3, at("06-01 09:00"): None}
    feed.report(at("06-01 08:53"), "0.30")
    town.tick()
    with town.runtime.database.write() as db:  # As release 0.1.0 stored them.
        db.exec(update(ReadingRow).where(ReadingRow.via == "JVL").values(source="airport"))
        db.exec(update(ReadingRow).where(ReadingRow.via == "Stage IV").values(via=None))
    town.tick("06-01 14:00")
    assert wet(town) == [("stage4", None, 0.3), ("airport", "JVL", 0.3)]


@pytest.mark.parametrize("fault", ["500", "429", "null"])
def test_the_airport_stands_in_when_radar_is_silent_until_radar_catches_up(town, feed, fault):
    choose(town)
    town.start_work()
    feed.faults["stage4"] = FAULTS[fault]
    hourly_reports(feed, "06-01 07:55", "0.00", "T", "0.55")
    feed.report(at("06-01 09:15"), "0.20")
    feed.report(at("06-01 09:35"), "0.41")
    feed.report(at("06-01 09:55"), "3.00", station="RYV")
    town.tick()
    assert wet(town) == [("stage4", "JVL", 0.55)]
    assert "0.55 in fell" in town.duties("rain")[0]["why"]
    feed.faults.clear()
    feed.rain(at("06-01 10:00"), 0.1)
    town.tick("06-01 14:00")
    assert wet(town) == [("stage4", "Stage IV", 0.1)]
    assert "0.55 in of rain on Mon, Jun 1. The record now shows 0.10 in" in town.page().words


def test_a_half_inch_split_between_radar_and_the_airport_opens_a_duty(town, feed):
    choose(town)
    town.start_work()
    feed.hours |= {at("06-01 09:00"): 0.3, at("06-01 10:00"): None, at("06-02 11:00"): None}
    feed.report(at("06-01 09:53"), "0.30")
    feed.report(at("06-02 10:53"), "0.10")
    town.tick("06-02 18:00")
    assert [duty["opened"] for duty in town.duties("rain")] == [iso("06-01 10:00")]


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
STAND_IN_FAULTS = OTHER_FAULTS | {
    "cut": cut_at_pno,
    "M": lambda body: (200, body.replace("0.00", "M")),
    "header": lambda body: (200, body.split("\n")[0] + "\n"),
    "PNO": lambda body: (200, body.replace("SLP162", "PNO")),
    "rain with no amount": lambda body: (200, body.replace("RMK", "-RA RMK")),
    "another": lambda body: (200, body.replace("JVL", "RYV")),
}


@pytest.mark.parametrize("fault", STAND_IN_FAULTS)
def test_a_failing_stand_in_leaves_the_hours_unknown(town, feed, fault):
    choose(town)
    town.start_work()
    hourly_reports(feed, "06-01 07:53", *["0.00"] * 8)
    feed.faults = {"stage4": all_null, "airport": STAND_IN_FAULTS[fault]}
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
    assert (sum(hours.values()), len(routine) - len(hours)) == (Decimal("29.70"), 15 + 17), (
        "15 routine reports say PNO, and 17 tell of rain or thunder with no amount"
    )


def test_slpno_is_not_a_broken_gauge():
    body = b"station,valid,p01i,metar\nJVL,2026-06-01 14:53,0.02,KJVL RMK SLPNO\n"
    assert airport.parse_reports(body, "JVL") == {at("06-01 10:00"): Decimal("0.02")}


def hours_from(*reports):
    rows = "".join(
        f"JVL,2026-06-01 {time},{amount},KJVL {text}\n" for time, amount, text in reports
    )
    hours = airport.parse_reports(f"station,valid,p01i,metar\n{rows}".encode(), "JVL")
    return {end.hour: float(inches) for end, inches in hours.items()}


@pytest.mark.parametrize(
    "text", ["-RA BR", "+TSRA", "TS", "DZ RMK AO2", "FZRAPL", "-SHRA", "UP", "RMK AO2 RAB15E30"]
)
def test_a_report_of_rain_with_no_amount_is_unknown(text):
    assert hours_from(("14:53", "0.00", text)) == {}
    assert hours_from(("14:53", "0.00", f"{text} P0000")) == {15: 0}
    assert hours_from(("14:35", "0.00", text), ("14:55", "0.00", "CLR")) == {}


@pytest.mark.parametrize("text", ["BR", "VCSH", "VCTS", "BLSN", "RMK AO2 TSNO", "RMK TS DSNT W"])
def test_weather_that_wets_no_gauge_leaves_a_zero(text):
    assert hours_from(("14:53", "0.00", text)) == {15: 0}


@pytest.mark.parametrize("minute", range(60))
def test_a_routine_report_may_come_at_any_minute(minute):
    reports = [(f"{hour}:{minute:02}", f"0.{hour}", "RMK") for hour in (11, 12, 13)]
    assert hours_from(*reports) == {hour + (minute >= 30): hour / 100 for hour in (11, 12, 13)}


def test_one_odd_report_does_not_change_the_closing_minute():
    routine = [(f"{hour}:20", "0.10", "RMK") for hour in (11, 12, 13)]
    assert hours_from(*routine, ("12:50", "0.04", "RMK")) == {11: 0.1, 12: 0.1, 13: 0.1}
    assert hours_from(("11:15", "0.00", "RMK"), ("11:35", "0.00", "RMK")) == {}


@pytest.mark.long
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
def working(town, feed, bucket, monkeypatch):
    monkeypatch.setenv("INSPECTOR_MRMS_URL", bucket.url)
    monkeypatch.setenv("INSPECTOR_NWS_URL", feed.url)
    choose(town)
    feed.report(at("05-31 09:53"), "0.02")
    feed.expect(at("06-01 12:00"), 0, 1)
    return feed


def test_the_doctor_tries_each_part_once_and_sends_nothing(working, smtp):
    assert [line.split()[0] for line in succeed("doctor").splitlines()] == ["ok"] * 9
    assert [len(asked) for asked in working.asked.values()] == [1, 1, 1, 1, 0]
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
