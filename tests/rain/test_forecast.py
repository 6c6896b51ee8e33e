"""The forecast: on the page, in one mail a storm, and in no duty."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from inspector.rain.feeds.nws import parse_forecast
from inspector.rules.rain.forecast import outlook
from tests.rain.test_feeds import OTHER_FAULTS
from tests.support import shared
from tests.support.logs import at
from tests.support.mail import text_of
from tests.support.town import CREW

WORDS = "about 0.8 in expected by Thursday 6 PM; 2 repairs still open"


@pytest.fixture
def open_town(open_town, feed, monkeypatch):
    monkeypatch.setenv("INSPECTOR_NWS_URL", feed.url)
    return open_town


def forecasts(smtp):
    return [mail for mail in smtp.to(CREW) if "Rain forecast" in text_of(mail)]


def said(town):
    return " ".join(tag.text for tag in town.page().page.select("[data-forecast]"))


def test_a_storm_is_announced_once_however_it_shifts_and_opens_no_duty(town, feed, smtp):
    other = town.add_site(name="Oak Lane")
    for site in (town.site, other):
        town.start_work(site=site)
    town.go("06-02 12:00")
    for _ in range(2):
        town.add("defect")
    feed.expect(at("06-02 12:00"), *[0] * 7, 8, 12.3, 0, 0)
    town.tick()
    assert WORDS in said(town)
    (mail,) = forecasts(smtp)
    assert WORDS in text_of(mail)
    assert text_of(mail).count("Rain forecast") == 2, "one message for both sites"
    assert len(feed.asked["grid"]) == 1
    for when, amounts in (("06-03 00:00", (0, 3, 4)), ("06-03 06:00", (0, 0, 9, 20))):
        feed.expect(at("06-02 12:00"), *[0] * 7, *amounts)
        town.tick(when)
    town.tick("06-05 12:00")
    assert len(forecasts(smtp)) == 1
    assert town.duties("rain") == []
    feed.expect(at("06-05 12:00"), 0, 0, 0, 0, 0, 0, 30)
    town.tick("06-05 13:00")
    assert len(forecasts(smtp)) == 2


def test_a_nearer_storm_is_announced_too_and_the_farther_one_not_again(town, feed, smtp):
    town.start_work()
    for when, near, far in (("06-01 12:00", 0, 8), ("06-01 13:00", 30, 8), ("06-02 07:00", 30, 9)):
        feed.expect(at("06-01 12:00"), 0, near, *[0] * far, 20, 0)
        town.tick(when)
    assert [mail["Subject"].split("about ")[1][:6] for mail in forecasts(smtp)] == [
        "0.8 in",
        "1.2 in",
    ]


def test_light_rain_is_shown_but_not_mailed_and_a_null_is_not_a_dry_spell(town, feed, smtp):
    town.start_work()
    feed.expect(at("06-01 12:00"), 0, 5, 0)
    town.tick()
    assert "about 0.2 in expected by Monday midnight" in said(town)
    feed.expect(at("06-01 12:00"), 0, None, 0, 0)
    town.tick("06-01 13:00")
    assert "little or no rain expected before Monday 6 PM" in said(town)
    assert forecasts(smtp) == []


FAULTS = OTHER_FAULTS | {
    "403": lambda _: (403, '{"title": "Forbidden"}'),
    "404": lambda _: (404, '{"title": "Data Unavailable For Requested Point"}'),
    "304": lambda _: (304, ""),
    "cut": lambda body: (200, body[:50]),
    "odd": lambda body: (200, body.replace("wmoUnit:mm", "wmoUnit:K").replace("gridpoints", "x")),
}


@pytest.mark.long
@pytest.mark.parametrize("service", ["points", "grid"])
def test_a_failing_forecast_is_no_forecast(town, feed, service):
    town.start_work()
    feed.expect(at("06-01 12:00"), *[0] * 80)
    for number, fault in enumerate(FAULTS.values()):
        feed.faults[service] = fault
        town.tick(f"06-{number + 2:02} 12:00")
        assert said(town) == ""
    assert len(feed.asked[service]) == len(FAULTS)
    feed.faults.clear()
    town.tick("06-15 12:00")
    assert "little or no rain" in said(town)
    town.go("06-16 12:01")
    assert said(town) == "", "it is stale"


def test_the_recorded_forecast():
    forecast = parse_forecast(shared("rain/replies/nws_gridpoint_TAE_2022-02-04.json").read_bytes())
    found = outlook(forecast, Decimal("0.5"), datetime(2022, 2, 4, 4, tzinfo=UTC))
    assert (found.heavy, found.period.inches) == (True, Decimal("0.67"))
    assert found.period.end == datetime(2022, 2, 5, 12, tzinfo=UTC)


def sites_under(town, feed, offices):
    """Start a site under each office, of which all but MKX answer 503."""
    for number, office in enumerate(offices):
        feed.offices[f"{43 + number}.5"] = f"{office}/{number},1"
        town.start_work(site=town.add_site(latitude=43.5 + number))
    feed.faults["other grid"] = lambda _: (503, "{}")


@pytest.mark.long
def test_one_offices_503_rests_its_grids_and_not_the_feed(town, feed):
    sites_under(town, feed, ["ARX"] * 6)
    town.start_work()
    feed.expect(at("06-01 12:00"), *[0] * 20)
    for quarter in range(9):
        town.tick(at("06-01 12:00") + timedelta(minutes=15 * quarter))
        town.tick(at("06-01 12:01") + timedelta(minutes=15 * quarter))
    assert (len(feed.asked["grid"]), len(feed.asked["other grid"])) == (3, 6 * 9)
    assert "little or no rain" in said(town)


def test_five_offices_failing_in_a_row_rest_the_feed(town, feed):
    sites_under(town, feed, ["ARX", "GRB", "DLH", "MPX", "LOT", "DVN"])
    town.tick()
    assert len(feed.asked["other grid"]) == 5
