"""Marking sites frozen, and being asked about the thaw."""

import json

import pytest

from inspector.models.tables import Message
from inspector.rain.feeds.nws import parse_forecast
from inspector.rules.rain.forecast import HEAVY_ANYWHERE, outlook
from tests.support.logs import at, iso
from tests.support.rulebooks import FEDERAL


@pytest.fixture
def sites(town):
    """The town's site, and one under EPA's permit, both at work in December."""
    federal = town.add_site(name="Mesa Lot", rulebooks=["epa"], choices={"epa.schedule": "7-day"})
    town.go("12-15 09:00")
    town.start_work("12-14 07:00")
    town.add("work_started", "12-14 07:00", site=federal)
    return town.site, federal


def test_one_action_marks_many_sites_and_says_what_each_permit_gives(town, sites):
    crew = town.browser()
    offered = crew.get("/winter").words
    assert "Whitewater's permit: No relief. Inspections go on, unless the city suspends" in offered
    assert "No inspections until it thaws. Only if: Past winters" in offered
    assert "Part 4.4.3a" in offered
    data = crew.form("/winter") | {"mark": "idle", "sites": list(sites)}
    assert [crew.post("/winter", data=data).status_code for _ in range(2)] == [302, 302]
    assert [len(town.entries("frozen", site)) for site in sites] == [1, 1]
    town.tick("2027-01-10 09:00")
    assert [d["status"] for d in town.duties("weekly")] == ["overdue"]
    assert [d["status"] for d in town.duties(site=sites[1])] == ["excused"]
    town.browser().fill("/winter", mark="thawed", sites=list(sites))
    assert town.duties(site=sites[1])[-1]["due"] == iso("2027-01-18 00:00")
    assert (
        "Marked thawed: 0 sites"
        in town.browser()
        .submit("/winter", {"mark": "thawed", "sites": sites[0]}, follow_redirects=True)
        .words
    )


def test_anothers_site_is_not_marked_and_then_neither_are_the_rest(town, sites):
    theirs = town.add_site("rival", **FEDERAL)
    assert town.browser().fill("/winter", mark="idle", sites=[*sites, theirs]).status_code == 404
    assert not any(town.entries("frozen", site) for site in (*sites, theirs))


@pytest.mark.long
def test_rain_asks_about_a_thaw_and_at_the_threshold_ends_the_relief_for_good(town, sites):
    town.site = sites[1]
    town.add("frozen", working=False)
    town.tick("2027-01-05 12:00")  # So that the question has a mail to itself.
    town.add("gauge", start=iso("2027-01-05 08:00"), inches=0.1)
    for _ in range(2):
        town.tick()
    (asked,) = (" ".join(m.text.split()) for m in town.rows(Message) if "site thawed?" in m.text)
    assert "Rain can end a permit's relief for frozen ground. If what fell was snow" in asked
    assert "Has it thawed? Rain or snow fell on Tue, Jan 5" in town.page().words
    assert "Has Mesa Lot thawed?" in town.browser().get("/").words
    town.go("2027-01-12 12:00")
    town.add("gauge", start=iso("2027-01-12 08:00"), inches=0.25)
    assert "Rain ended the relief at 12:00 PM today" in town.page().words
    for day in ("01-18", "01-25"):  # Long enough for a checkpoint to pass that rain.
        town.go(f"2027-{day} 09:00")
        town.add("inspection")
        town.add("thawed") if day == "01-18" else town.tick()
    assert [d["status"] for d in town.duties("routine")] == ["excused", "met", "met", "open"]


@pytest.mark.parametrize(("highs", "thaw"), [((3, 4, -2), True), ((3, 0, -2), False)])
def test_two_days_forecast_above_freezing_suggest_a_thaw(highs, thaw):
    days = [f"2027-01-0{day}T13:00:00+00:00/PT13H" for day in (5, 6, 7)]
    layers = {
        "updateTime": iso("2027-01-05 05:00"),
        "quantitativePrecipitation": {
            "uom": "wmoUnit:mm",
            "values": [{"validTime": days[0], "value": 20}],
        },
        "maxTemperature": {
            "uom": "wmoUnit:degC",
            "values": [
                {"validTime": day, "value": high} for day, high in zip(days, highs, strict=True)
            ],
        },
    }
    forecast = parse_forecast(json.dumps({"properties": layers}).encode())
    assert outlook(forecast, HEAVY_ANYWHERE, at("2027-01-05 06:00")).thaw is thaw


def test_dewatering_falls_due_each_day_with_nothing_to_prompt_it(town, sites):
    town.site = sites[1]
    town.add("dewatering_started")
    town.add(
        "dewatering_inspection", inspector="A", hours="All day", gallons_a_day=9, polluted=False
    )
    town.tick("12-16 07:30")
    assert [duty["status"] for duty in town.duties("dewatering")] == ["met", "open"]
    assert any("Inspect the dewatering by end of Wed, Dec 16" in m.text for m in town.rows(Message))
