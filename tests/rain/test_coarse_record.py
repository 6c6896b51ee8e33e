"""What pages, papers and mail say where the rain record is coarse or has holes."""

import csv
import io
import json
from datetime import timedelta
from itertools import pairwise
from urllib.parse import parse_qsl, urlsplit

import pytest

from inspector.duties.cache import all_duties
from inspector.models.tables import DutyChange, Member
from tests.support.commands import saved, succeed
from tests.support.logs import at, entry, iso, log, reading
from tests.support.mail import text_of
from tests.support.pdfs import words_of
from tests.support.town import CREW, OWNER

ADVICE = "up to 0.60 in of rain"


@pytest.fixture
def no_radar(town):
    town.site = town.add_site(latitude=None, longitude=None, backup_email="backup@example.org")
    town.start_work()
    return town


def read_gauge(town, start, end, inches, **more):
    town.go(end)
    return town.add("gauge", end, start=iso(start), inches=inches, **more)


def two_mornings(town):
    town.tick("06-03 06:00")
    read_gauge(town, "06-02 07:00", "06-03 07:00", 0.3)
    town.tick("06-04 06:50")
    read_gauge(town, "06-03 07:00", "06-04 07:00", 0.3)


def subjects(smtp, words, person=CREW):
    return [message["Subject"] for message in smtp.to(person) if words in text_of(message)]


def rain_duties(town, tmp_path):
    """Return the rain duties, once the cache, the API and an audit are seen to agree on them."""
    shown = [duty for duty in town.duties() if duty["rain"]]
    audited = json.loads(succeed("audit", saved(tmp_path, town.get("log")), "--json"))["duties"]
    assert [duty for duty in audited if duty["rain"]] == shown
    with town.runtime.database.read() as db:
        stored = [d.key for d in all_duties(db, town.site, at("06-01 12:00")) if d.rain]
    assert sorted(stored) == sorted(duty["key"] for duty in shown)
    return shown


def duty_page(town, key):
    return town.browser().get(f"/sites/{town.site}/duty", query_string={"key": key}).words


def test_the_same_water_read_twice_is_advice_and_is_counted_once(no_radar, smtp, tmp_path):
    town = no_radar
    read_gauge(town, "06-02 09:00", "06-02 14:00", 0.3)
    read_gauge(town, "06-02 09:00", "06-02 14:10", 0.3)
    for when in ("06-02 14:11", "06-03 09:00", "06-04 09:00"):
        town.tick(when)
    (duty,) = rain_duties(town, tmp_path)
    assert (duty["rule"], duty["status"]) == ("whitewater.rain_possible", "overdue")
    assert "Advisory. Inspect by 2:10 PM on Wed, Jun 3" in subjects(smtp, ADVICE)[0]
    assert not subjects(smtp, ADVICE, OWNER) + subjects(smtp, ADVICE, "backup@example.org")
    assert "0.60" not in town.page("/rain").words + town.page("/rain.csv").text
    page = duty_page(town, duty["key"])
    assert "Not added: 0.30 in from 9:00 AM to 2:10 PM" in page
    assert "0.00" not in page, "the hours inside a reading are not dry"
    storm = town.browser("staff").get("/storm").words
    assert "advice only" in storm
    assert "violation" not in storm


def test_radar_settles_two_wet_mornings_before_anyone_is_mailed(town, smtp, tmp_path):
    town.start_work()
    town.tick("06-03 06:00")
    read_gauge(town, "06-02 07:00", "06-03 07:00", 0.3)
    read_gauge(town, "06-03 07:00", "06-04 07:20", 0.3)
    town.tick()
    assert len(rain_duties(town, tmp_path)) == 1, "radar's last hour is still to come"
    for when in ("06-04 08:31", "06-04 09:31", "06-04 10:31"):
        town.tick(when)
    assert rain_duties(town, tmp_path) == []
    assert not subjects(smtp, ADVICE)
    assert ADVICE not in words_of(town.page("/log.pdf").data).split("Withdrawn")[0]


def test_advice_that_radar_fails_to_settle_is_mailed_after_all(town, feed, smtp):
    town.start_work()
    feed.rain(at("06-04 07:00"), None)
    two_mornings(town)
    town.tick("06-04 09:59")
    assert not subjects(smtp, ADVICE)
    town.tick("06-04 10:00")
    assert len(subjects(smtp, ADVICE)) == 1


def test_a_loggers_dry_readings_settle_the_doubt_and_the_crew_is_told(no_radar, smtp, tmp_path):
    town = no_radar
    two_mornings(town)
    town.tick()
    assert len(subjects(smtp, ADVICE)) == len(rain_duties(town, tmp_path)) == 1
    ends = [at("06-02 07:00") + timedelta(hours=n) for n in range(49)]
    dry = [
        {"start": start.isoformat(), "end": end.isoformat(), "inches": 0}
        for start, end in pairwise(ends)
    ]
    reply = town.api().post(f"/api/v1/sites/{town.site}/readings", json={"readings": dry})
    assert reply.status_code < 300, reply.json
    town.tick("06-04 07:30")
    assert rain_duties(town, tmp_path) == []
    assert "Withdrawn" in subjects(smtp, ADVICE)[-1]
    assert "now settle the doubt" in town.page().words


def test_advice_that_becomes_a_duty_is_not_called_no_longer_owed(no_radar, smtp):
    town = no_radar
    two_mornings(town)
    town.tick()
    later = town.entries("gauge")[-1]["id"]
    read_gauge(town, "06-03 07:00", "06-04 07:00", 0.8, corrects=later)
    town.tick("06-04 07:30")
    assert subjects(smtp, "0.80 in of rain")
    assert not subjects(smtp, "no longer owed")


def test_a_weekly_reading_is_inspected_with_timing_unknown_everywhere(no_radar, tmp_path):
    town = no_radar
    read_gauge(town, "06-01 07:00", "06-08 07:00", 1.2)
    town.add("inspection")
    (duty,) = rain_duties(town, tmp_path)
    assert duty["status"] == "met"
    for words in (
        town.page("/duties").words,
        duty_page(town, duty["key"]),
        town.browser("staff").get("/storm").words,
        words_of(town.page("/log.pdf").data),
        town.browser("staff").get("/sheets/duties.csv").text,
        succeed("audit", saved(tmp_path, town.get("log"))),
    ):
        assert "inspected, timing unknown" in words.lower()
    judged = [d for d in town.duties() if d["status"] != "open" and d["key"] != duty["key"]]
    met = sum(one["status"] == "met" for one in judged)
    assert f"{met} of {len(judged)} on time" in town.page("/duties").words


def test_an_airports_half_inch_reminds_the_crew_and_no_paper_may_cite_it(town, smtp, tmp_path):
    rain = [
        reading("06-01 09:00", "06-01 10:00", 0.3, "stage4", via="MRMS Pass 2"),
        reading("06-01 10:00", "06-01 11:00", 0.3, "stage4", via="JVL"),
    ]
    begun = entry("permit_issued", "05-01 07:00"), entry("work_started", "06-01 07:00")
    data = log(*begun, rain=rain, name="By the airport", owner_email=OWNER)
    town.site = succeed("import", saved(tmp_path, data)).splitlines()[-1]
    with town.runtime.database.write() as db:
        db.add(Member(site_id=town.site, user_id=town.users["crew"].id))
    town.tick()
    town.tick("06-04 12:00")
    (duty,) = rain_duties(town, tmp_path)
    assert subjects(smtp, "0.60 in of rain")
    assert not subjects(smtp, "0.60 in of rain", OWNER)
    refused = town.post(entry("violation_notice", duties=[duty["key"]]), by="designee")
    assert "rests on an airport's figure" in refused.text
    assert "0.60 in by radar and the airport's gauge" in town.page("/rain", "staff").words
    assert "so it cannot be cited" in town.browser("staff").get("/storm").words


@pytest.mark.parametrize(
    ("corrected", "said", "printed"),
    [
        (None, "the rain for that time is now unknown", "then had no figure"),
        ({"inches": None}, "the rain for that time is now unknown", "then had no figure"),
        ({"inches": 0, "start": iso("06-02 11:00")}, "is now unknown", "then had no figure"),
        ({"inches": 0.2, "start": iso("06-02 11:00")}, "0.20 in or more.", "0.20 in or more"),
        ({"inches": 0}, "The record now shows 0.00 in.", "then showed 0.00 in"),
    ],
    ids=["voided", "unread", "dry in part", "wet in part", "dry"],
)
def test_a_withdrawn_storm_shows_zero_only_if_it_was_dry(no_radar, corrected, said, printed):
    town = no_radar
    first = read_gauge(town, "06-02 09:00", "06-02 14:00", 0.6)
    key = town.duties("rain")[0]["key"]
    if corrected:
        town.add("gauge", corrects=first, **{"start": iso("06-02 09:00")} | corrected)
    else:
        town.add("void", ref=first)
    assert said in town.page("/duties").words
    assert printed in words_of(town.page("/log.pdf").data)
    if "unknown" in said:
        assert "Rain afterwardUnknown" in duty_page(town, key).replace("afterward ", "afterward")
    if not (corrected and corrected["inches"] == 0):
        assert "0.00" not in duty_page(town, key) + town.page().words


def test_a_zero_that_an_earlier_version_stored_for_no_record_is_not_shown(no_radar):
    town = no_radar
    town.add("void", ref=read_gauge(town, "06-02 09:00", "06-02 14:00", 0.6))
    with town.runtime.database.write() as db:
        for row in town.rows(DutyChange):
            db.get_one(DutyChange, row.id).sqlmodel_update(
                {"inches_now": "0", "unknown_hours": None}
            )
    assert "The record no longer shows that rain." in town.page().words


def test_a_source_that_saw_part_of_a_day_shows_no_zero_for_it(no_radar):
    town = no_radar
    read_gauge(town, "06-02 00:00", "06-03 00:00", 0.2)
    hour = {"start": iso("06-02 01:00"), "end": iso("06-02 02:00"), "inches": 0}
    town.api().post(f"/api/v1/sites/{town.site}/readings", json={"readings": [hour]})
    town.go("06-03 12:00")
    assert "0.00" not in town.page("/rain").words
    rows = csv.DictReader(io.StringIO(town.page("/rain.csv").text.lstrip("\ufeff")))
    day = next(row for row in rows if row["Date"] == "2026-06-02")
    assert (day["The site's gauge (in)"], day["The site's logger (in)"]) == ("0.2", "")


def offered(reply):
    links = reply.page.select("p.note a[href*='/record/gauge']")
    return [dict(parse_qsl(urlsplit(link["href"]).query)) for link in links]


def test_the_warning_names_the_hours_and_ends_with_the_reading_that_it_offers(no_radar, smtp):
    town = no_radar
    town.tick("06-04 09:00")
    named = "7:00 AM on Mon, Jun 1 to 3:00 AM"
    assert f"68 hours, so an inspection may be owed. {named}" in town.page().words
    assert named in text_of(smtp.to(CREW)[-1])
    assert "start=2026-06-01T07%3A00%3A00-05%3A00" in text_of(smtp.to(CREW)[-1])
    sites = town.api().get("/api/v1/bundle").json["sites"]
    bundle = next(site for site in sites if site["id"] == town.site)
    assert named in bundle["briefs"]["gauge"]["lines"][0]
    crew = town.browser()
    assert offered(town.page()) == offered(crew.get("/")) == offered(town.page("/rain"))
    (fields,) = offered(town.page())
    town.add("gauge", start=fields["start"], inches=0.1)
    assert not offered(town.page()) + offered(crew.get("/"))


def test_water_in_the_gauge_now_is_not_offered_for_hours_before_it_was_emptied(no_radar):
    town = no_radar
    read_gauge(town, "06-02 07:00", "06-03 07:00", 0.1)
    town.tick("06-04 09:00")
    latest, earlier = offered(town.page())
    assert (earlier["start"], earlier["at"]) == (iso("06-01 07:00"), iso("06-02 07:00"))
    assert (latest["start"], latest.get("at")) == (iso("06-03 07:00"), None)
    town.add("gauge", start=latest["start"], inches=0)
    assert offered(town.page()) == [earlier]
    town.add("gauge", start=earlier["start"], at=earlier["at"], inches=0)
    assert offered(town.page()) == []


@pytest.mark.parametrize(("again", "duties"), [(0.6, 1), (0.9, 1), (1.1, 2)])
def test_a_total_read_twice_is_one_storm(no_radar, tmp_path, again, duties):
    read_gauge(no_radar, "06-02 07:00", "06-03 07:00", 0.6)
    no_radar.go("06-03 07:30")
    no_radar.add("inspection")
    read_gauge(no_radar, "06-02 07:00", "06-03 09:00", again)
    assert len(rain_duties(no_radar, tmp_path)) == duties


@pytest.mark.parametrize("between", ["06-02 22:00", "06-03 07:00"])
def test_a_total_and_the_short_reading_beside_it_are_advice(no_radar, tmp_path, between):
    read_gauge(no_radar, "06-02 17:00", between, 0.3)
    read_gauge(no_radar, between, "06-03 12:00", 0.3)
    (duty,) = rain_duties(no_radar, tmp_path)
    assert (duty["rule"], duty["cite_after"]) == ("whitewater.rain_possible", None)
    assert "0.30 in and then 0.30 in fell" in duty["why"]


@pytest.mark.parametrize(
    "readings",
    [
        [("06-02 07:00", "06-03 07:00", 0.3), ("06-03 07:05", "06-04 07:00", 0.3)],
        [("06-02 07:00", "06-03 07:00", 0.3), ("06-03 06:55", "06-04 07:00", 0.3)],
        [
            ("06-02 07:00", "06-02 15:00", 0.2),
            ("06-02 15:00", "06-02 23:00", 0.2),
            ("06-02 23:00", "06-03 07:00", 0.2),
        ],
    ],
)
def test_totals_that_roughly_meet_are_advice(no_radar, tmp_path, readings):
    for one in readings:
        read_gauge(no_radar, *one)
    assert [duty["rule"] for duty in rain_duties(no_radar, tmp_path)] == [
        "whitewater.rain_possible"
    ]


def test_a_gauge_that_was_never_read_is_not_said_to_have_been_emptied(town, feed):
    town.start_work()
    feed.hours[at("06-03 01:00")] = None
    town.tick("06-03 12:00")
    assert offered(town.page()) == [{"site": town.site}]
    assert town.api().get("/api/v1/bundle").json["sites"][0]["offers"]["rain_unknown_since"] == ""
