"""The rain job, against a loopback service."""

import json
import threading
from decimal import Decimal

import pytest

from inspector.jobs.schedule import run_job
from inspector.rain.feeds import service, stage4
from tests.support import shared
from tests.support.logs import at, iso
from tests.support.mail import text_of
from tests.support.town import CREW


def days_asked(feed):
    asked = [request["valid"][5:] for request in feed.asked["stage4"]]
    feed.asked["stage4"].clear()
    return sorted(asked)


def all_null(body):
    reply = json.loads(body)
    return 200, json.dumps(reply | {"data": [row | {"precip_in": None} for row in reply["data"]]})


FAULTS = {
    "null": all_null,
    "negative": lambda body: (200, body.replace("0.0}", "-9999}")),
    "no rows": lambda body: (200, json.dumps(json.loads(body) | {"data": []})),
    "off the grid": lambda _: (200, '{"gridi": -1, "gridj": -1, "data": []}'),
    "empty": lambda _: (200, ""),
    "cut": lambda body: (200, body[:700]),
    "a web page": lambda _: (200, "<html>Sign in to the Wi-Fi</html>"),
    "429": lambda _: (429, "Slow down"),
    "500": lambda _: (500, "Oops"),
    "nothing": lambda _: None,
}


@pytest.mark.long
@pytest.mark.parametrize("fault", FAULTS)
def test_a_failing_feed_is_unknown_never_dry_and_is_caught_up_afterwards(town, feed, smtp, fault):
    town.start_work()
    feed.faults["stage4"] = FAULTS[fault]
    town.tick("06-02 09:00")
    rain = town.get("log")["rain"]
    assert (len(rain), {reading["inches"] for reading in rain}) == (20, {None})
    page = town.page()
    assert "Rainfall is unknown for 20 hours" in page.words
    assert "0.00" not in page.words + town.page("/rain").words
    assert "Rain unknown" in town.browser("staff").get("/").words
    town.tick("06-02 15:00")
    assert ["Read the rain gauge" in m["Subject"] for m in smtp.to(CREW)] == [True], "once a day"
    smtp.take()

    feed.faults.clear()
    feed.rain(at("06-01 20:00"), 0.7)
    town.tick("06-02 16:00")
    (duty,) = town.duties("rain")
    assert (duty["due"], duty["cite_after"]) == (iso("06-02 20:00"), iso("06-03 16:00"))
    assert "came late" in text_of(smtp.to(CREW)[0])
    assert "unknown" not in town.page().words.lower()


def test_a_feed_that_hangs_is_given_up_on(feed, monkeypatch):
    monkeypatch.setattr(service, "TIMEOUT_SECONDS", 0.05)
    release = threading.Event()
    feed.faults["stage4"] = lambda _: release.wait(30) and None
    with pytest.raises(service.FeedError, match="did not answer"):
        stage4.stage4(service.Service(feed.url, ""), 42.8, -88.7, at("06-01 12:00").date())
    release.set()


def test_a_missing_hour_is_absent_for_six_hours_and_only_then_unknown(town, feed, smtp):
    town.start_work()
    feed.rain(at("06-01 13:00"), None)
    town.tick("06-01 18:59")
    assert None not in [reading["inches"] for reading in town.get("log")["rain"]]
    assert smtp.messages == []
    town.tick("06-01 19:00")
    assert [reading["inches"] for reading in town.get("log")["rain"]].count(None) == 1
    assert "The site has no figure for 1 hour" in text_of(smtp.take()[0])
    town.add("gauge", start=iso("06-01 07:00"), inches=0)
    town.tick("06-02 08:00")
    assert smtp.to(CREW) == []


def test_a_site_with_no_position_is_asked_for_its_gauge_each_morning(town, feed, smtp):
    town.start_work(site=town.add_site(latitude=None, longitude=None))
    for when in ("06-01 12:00", "06-02 06:00", "06-02 07:00", "06-02 20:00", "06-03 07:00"):
        town.tick(when)
    assert ["rainfall is unknown" in message["Subject"] for message in smtp.messages] == [True] * 2
    assert feed.asked["stage4"] == []


def test_the_first_read_goes_back_to_the_watch_but_14_days_at_most(town, feed):
    town.tick()
    assert days_asked(feed) == [], "a site that has not started is not read"
    town.start_work("05-30 07:00")
    town.tick()
    assert days_asked(feed) == ["05-30", "05-31", "06-01"]
    town.add("work", "04-01 07:00")
    town.tick()
    assert days_asked(feed) == [f"05-{day}" for day in range(18, 30)]
    assert "Unknown" in town.page("/rain").page.select("tr")[20].text


def test_sites_in_one_cell_share_a_request_and_it_is_made_at_twelve_past(town, feed):
    neighbor, far = town.add_site(latitude=42.834), town.add_site(latitude=43.5)
    for site in (town.site, neighbor, far, town.add_site()):
        town.start_work(site=site)
    town.tick("06-01 12:12")
    assert days_asked(feed) == ["06-01"] * 3, "each new point is asked for its cell"
    town.tick("06-01 13:11")
    assert days_asked(feed) == []
    feed.rain(at("06-01 13:00"), 0.5)
    town.tick("06-01 13:12")
    assert days_asked(feed) == ["06-01"] * 2
    assert len(town.duties("rain")) == len(town.duties("rain", neighbor)) == 1


def test_a_dry_hour_touches_no_site(town):
    town.start_work()
    town.tick()
    assert town.tick("06-01 13:00")["deadlines"].summary == "0 sites checked"


def test_the_hour_that_ends_at_midnight_utc_is_read_with_the_day_before(town, feed):
    town.start_work()
    feed.rain(at("06-01 19:00"), 0.5)
    town.tick("06-01 19:00")
    assert days_asked(feed) == ["06-01"]
    assert town.duties("rain")[0]["opened"] == iso("06-01 19:00")


def test_a_throttled_feed_is_left_alone_for_a_while(town, feed):
    town.start_work("05-25 07:00")
    town.tick()
    feed.asked["stage4"].clear()
    feed.faults["stage4"] = FAULTS["429"]
    for when in ("06-01 13:00", "06-01 13:01", "06-01 13:14"):
        town.tick(when)
    assert len(feed.asked["stage4"]) == 1
    assert town.stranger().get("/healthz").status_code == 200
    assert "answered 429" in town.browser("admin").get("/admin/status").words


def test_a_revised_storm_keeps_its_key_and_is_not_announced_again(town, feed, smtp):
    town.start_work()
    feed.hours |= {at("06-01 13:00"): 0.3, at("06-01 14:00"): 0.3}
    town.tick("06-01 15:00")
    (before,) = town.duties("rain")
    feed.rain(at("06-01 13:00"), 0.6)
    town.tick("06-01 18:00")
    (after,) = town.duties("rain")
    assert (after["key"], after["opened"]) == (before["key"], iso("06-01 13:00"))
    assert after["cite_after"] == iso("06-02 14:00"), "the storm was known in good time"
    assert len(smtp.messages) == 1


def test_a_storm_revised_away_shows_as_withdrawn_with_both_figures(town, feed):
    town.start_work()
    feed.rain(at("06-01 13:00"), 0.62)
    town.tick("06-01 14:00")
    key = town.duties("rain")[0]["key"]
    feed.rain(at("06-01 13:00"), 0.41)
    town.tick("06-09 14:00")
    assert town.duties("rain") == []
    assert "0.62 in of rain on Mon, Jun 1. The record now shows 0.41 in" in town.page().words
    assert "No longer stands" in town.page(f"/duty?key={key}").words


def test_a_null_never_replaces_a_figure(town, feed):
    town.start_work()
    feed.rain(at("06-01 13:00"), 0.62)
    town.tick("06-01 14:00")
    feed.faults["stage4"] = all_null
    town.tick("06-01 15:00")
    assert len(town.duties("rain")) == 1


def test_a_moved_site_keeps_the_rain_that_it_had(town, feed):
    town.start_work()
    feed.rain(at("06-01 13:00"), 0.3)
    town.tick("06-01 14:00")
    town.change_site("staff", latitude=44.0)
    feed.rain(at("06-01 15:00"), 0.1)
    town.tick()
    town.tick("06-01 16:00")
    assert [r["inches"] for r in town.get("log")["rain"] if r["inches"]] == [0.3, 0.1]
    assert "44.0000" in [request["lat"] for request in feed.asked["stage4"]]


def test_a_closed_site_is_no_longer_read(town, feed):
    town.start_work()
    town.tick()
    town.add("closed_out")
    town.tick("06-01 13:00")
    feed.asked["stage4"].clear()
    town.tick("06-20 13:00")
    assert feed.asked["stage4"] == []


def test_recorded_replies_give_their_totals():
    replies = [
        shared(f"rain/replies/stage4/2026-10-{day}.json").read_bytes() for day in (10, 11, 12, 13)
    ]
    totals = [sum(stage4.parse_reply(reply).hours.values()) for reply in replies]
    assert totals == [Decimal(total) for total in ("0.21", "0.87", "0.26", "0.33")]


def test_a_revision_that_undoes_an_inspection_gives_a_day_before_it_can_be_cited(town, feed):
    town.start_work()
    feed.hours |= {at("06-01 14:00"): 0.55, at("06-01 18:00"): 0.1}
    town.tick("06-01 15:30")
    town.add("inspection")
    town.tick("06-01 19:00")
    feed.rain(at("06-01 14:00"), 0.45)
    town.tick("06-04 12:00")
    assert [(d["status"], d["cite_after"]) for d in town.duties("rain")] == [
        ("overdue", iso("06-05 12:00"))
    ]


def test_a_storm_that_comes_back_is_learned_of_late_and_told_of_again(town, feed, smtp):
    town.start_work()
    for when, inches in (("06-01 15:00", 0.55), ("06-01 16:00", 0), ("06-01 17:00", 0.55)):
        feed.rain(at("06-01 14:00"), inches)
        town.tick(when)
    assert town.duties("rain")[0]["cite_after"] == iso("06-02 17:00")
    assert ["0.55 in of rain" in message["Subject"] for message in smtp.messages] == [True] * 3
    assert ["Withdrawn" in message["Subject"] for message in smtp.messages] == [False, True, False]


def test_hours_that_only_a_later_wet_total_covers_are_not_shown_as_dry(town, feed):
    town.start_work()
    feed.hours |= {at(f"06-02 {hour:02}:00"): None for hour in range(6, 23)}
    town.tick("06-03 08:00")
    town.add("gauge", start=iso("06-01 08:00"), inches=1.8)
    figures = [
        row.select("td")[-1].text.strip()
        for row in town.page("/rain").page.select(".rain tbody tr")
    ]
    assert figures == ["1.80 in", "In a later total", "0.00 in"]


def test_the_gauge_is_not_asked_for_before_the_feed_has_been(town, smtp):
    town.tick("06-02 15:00")
    town.start_work("06-02 07:00")
    for job in ("deadlines", "mail"):
        run_job(town.context, job)
    town.tick("06-02 15:02")
    assert smtp.messages == []


def test_a_duty_that_the_log_withdraws_does_not_blame_the_rain(town, feed):
    town.start_work()
    feed.rain(at("06-01 13:00"), 0.6)
    town.tick("06-01 14:00")
    town.add("work_started", corrects=town.entries("work_started")[0]["id"])
    assert "That rain stands" in town.page().words
