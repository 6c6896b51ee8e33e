"""A company's table, storm page and figures, and the day's stops."""

import io
import json
from urllib.parse import parse_qs, urlsplit

import pytest
from openpyxl import load_workbook
from sqlalchemy import event

from inspector.companies.assign import cover
from inspector.core.runtime import utc_now
from inspector.models.tables import Site
from tests.support.companies import make_company
from tests.support.logs import at


def started(town, name, **profile):
    site = town.add_site(name=name, **profile)
    town.start_work(site=site)
    return site


def texts(reply, selector):
    return [" ".join(found.get_text(" ").split()) for found in reply.page.select(selector)]


def pins(reply):
    return json.loads(reply.page.select_one("site-map")["data-pins"])


@pytest.fixture
def stormed(town, feed):
    """Rain fell on the town's own site too, which is another company's."""
    town.start_work()
    sites = {
        started(town, "Alder"): {"inspector": "ana", "town": "Milton", "client": "Oak LLC"},
        (birch := started(town, "Birch")): {"inspector": "ben", "town": "Elkhorn"},
        started(town, "Cedar", latitude=None, longitude=None): {},
    }
    make_company(town, sites=sites)
    make_company(town, "Other Homes", manager="olga", people=("oscar",))
    feed.rain(at("06-01 15:00"), 0.8)
    town.tick("06-01 20:00")
    town.add("inspection", site=birch)
    return town


@pytest.mark.long
def test_the_table_puts_the_worst_first_filters_and_holds_only_ones_own(stormed):
    boss = stormed.browser("boss")
    table = boss.get("/map", follow_redirects=True)
    assert texts(table, "tbody th a") == ["Alder", "Cedar", "Birch"]
    alder, cedar, _ = texts(table, "tbody tr")
    assert all(words in alder for words in ("Milton · Oak LLC", "Ana Sample", "after rain"))
    assert all(words in cedar for words in ("Nobody assigned", "Rain unknown", "Not on the map"))
    assert [(pin["name"], pin["mark"], pin["visit"]) for pin in pins(table)] == [
        ("Alder", "owed", None),
        ("Birch", "clear", None),
    ]
    assert not any(other in table.text for other in ("Prairie", "Oscar"))
    ana = stormed.users["ana"].id
    for query, names in {
        f"inspector={ana}": ["Alder"],
        "inspector=-": ["Cedar"],
        "town=Elkhorn&client=-": ["Birch"],
        f"town=Elkhorn&inspector={ana}": [],
    }.items():
        assert texts(boss.get(f"/company?{query}"), "tbody th a") == names
    ben = stormed.browser("ben")
    assert texts(ben.get("/company"), "tbody th a") == ["Birch"]
    for refused in ("/company/figures", "/company/figures.xlsx", "/map/sites", "/storm/sites"):
        assert ben.get(refused).status_code == 403


def test_a_storm_is_listed_by_person_and_unknown_rain_is_not_dry(stormed):
    storm = stormed.browser("boss").get("/storm", follow_redirects=True)
    assert texts(storm, ".person > summary") == [
        "Nobody assigned Rain unknown",
        "Ana Sample 1 to inspect",
        "Ben Sample Owes none",
    ]
    cedar, alder, birch = texts(storm, ".person li")
    assert "an inspection may be owed" in cedar
    assert "0.80 in by radar" in alder
    assert birch.endswith("Inspected")
    assert [(pin["name"], pin["figure"]) for pin in pins(storm)] == [
        ("Alder", "0.80"),
        ("Birch", "0.80"),
    ]
    assert "Prairie" not in storm.text
    assert texts(stormed.browser("ben").get("/company/storm"), ".person h3") == ["Birch"]


def test_a_duty_counts_once_for_whoever_had_the_site_when_it_fell_due(town):
    site = started(
        town, "Alder", rulebooks=["whitewater", "epa"], choices={"epa.schedule": "7-day"}
    )

    def defect(found, repaired=None):
        town.go(found)
        made = town.add("defect", site=site, note=f"Torn {found}")
        if repaired:
            town.go(repaired)
            town.add("repair", site=site, ref=made)

    defect("06-01 12:00", "06-03 12:00")
    town.add("inspection", site=site)
    make_company(town, sites={site: {"inspector": "ana"}})
    with town.runtime.database.write() as db:
        away = at("06-05 00:00"), at("06-07 00:00")
        cover(db, db.get_one(Site, site), town.users["ben"].id, *away, utc_now())
    defect("06-03 13:00", "06-03 14:00")
    defect("06-04 13:00")
    defect("06-08 08:00", "06-08 09:00")
    town.go("06-08 10:00")
    repairs = town.duties("repair", site)
    assert len(repairs) == 8
    assert len({duty["due"] for duty in repairs}) > 4

    boss, period = town.browser("boss"), "?from=2026-06-02&to=2026-06-06"
    page = boss.get(f"/company/figures{period}")
    assert texts(page, "#by-person li") == [
        "Ben Sample 0% 0 of 1 on time · 1 overdue",
        "Ana Sample 100% 1 of 1 on time",
        "Before the site joined 0% 0 of 1 on time · 1 late",
    ]
    assert texts(page, "#by-site li") == ["Alder 33% 1 of 3 on time · 1 late · 1 overdue"]
    assert texts(page, ".band > summary") == ["3 to 7 days 1"]
    assert boss.get(page.page.select_one(".band h3 a")["href"]).status_code == 200
    book = load_workbook(io.BytesIO(boss.get(f"/company/figures.xlsx{period}").data))
    assert [cell.value for cell in book["By site"][2]][3:] == [3, 1, 1, 1, 33]
    assert [cell.value for cell in book["Open repairs"]["E"]] == ["Days", 4]
    assert "Nothing fell due" in boss.get("/company/figures?from=2026-06-09&to=2026-06-30").words
    assert "comes before the first" in boss.get("/company/figures?from=2026-07-01").words


@pytest.mark.long
def test_more_sites_take_no_more_queries(town, feed):
    for manager, number in (("boss", 1), ("olga", 4)):
        sites = {started(town, f"Site {n}"): {"inspector": manager} for n in range(number)}
        unplaced = {"latitude": None, "longitude": None}
        sites |= {started(town, f"No radar {n}", **unplaced): {} for n in range(number)}
        make_company(town, manager, manager=manager, people=(), sites=sites)
    feed.rain(at("06-01 15:00"), 0.8)
    town.tick("06-01 20:00")
    browsers, queries = [town.browser("boss"), town.browser("olga")], []
    event.listen(
        town.runtime.database.engine, "before_cursor_execute", lambda *_: queries.append(1)
    )
    for path in ("/company", "/company/storm", "/company/figures", "/stops"):
        counts = []
        for browser in browsers:
            browser.get(path)
            queries.clear()
            assert browser.get(path).status_code == 200
            counts.append(len(queries))
        assert counts[0] == counts[1] > 0, path


@pytest.mark.long
def test_stops_are_ones_own_from_where_one_is_in_legs_that_a_phone_can_open(town):
    places = {f"Stop {n}": {"latitude": 42 + n / 100} for n in (3, 1, 5, 2, 4)}
    places["Nowhere"] = {"latitude": None, "longitude": None}
    sites = {started(town, name, **place): {"inspector": "boss"} for name, place in places.items()}
    sites[started(town, "Not mine")] = {"inspector": "ana"}
    sites[done := started(town, "Done")] = {"inspector": "boss"}
    make_company(town, sites=sites)
    town.go("06-07 12:00")
    town.add("inspection", site=done)
    boss = town.browser("boss")
    assert boss.get("/").page.select('a[href="/stops"]')
    assert not town.browser("ana").get("/").page.select('a[href="/stops"]')
    token = boss.get("/stops").page.select_one("[name=csrf_token]")["value"]

    def stops_from(position, **headers):
        return boss.post(
            "/stops", data={"position": position, "csrf_token": token}, headers=headers
        )

    route = stops_from("42.123, -88.732", **{"User-Agent": "iPhone"})
    assert texts(route, ".stops h3") == [*(f"Stop {n}" for n in (5, 4, 3, 2, 1)), "Nowhere"]
    assert [pin["number"] for pin in pins(route)] == [1, 2, 3, 4, 5]
    assert "42.123" not in route.text
    apple, _, first, second = (
        parse_qs(urlsplit(link["href"]).query) for link in route.page.select(".legs a")
    )
    points = [f"42.0{n},-88.7323" for n in (5, 4, 3, 2, 1)]
    assert (apple["waypoint"], apple["destination"]) == (points[:3], [points[3]])
    assert (first["waypoints"], first["destination"]) == (["|".join(points[:3])], [points[3]])
    assert (second.get("waypoints"), second["destination"]) == (None, [points[4]])
    assert texts(stops_from("41.9, -88.7"), ".stops h3")[0] == "Stop 1"
    assert "Give latitude" in stops_from("north").words
