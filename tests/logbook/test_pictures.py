"""A site's gallery, and its season at a glance."""

import pytest

from inspector.duties.load import load_state
from inspector.logbook.display.pictures import latest_photos
from inspector.models.tables import Site
from tests.support.logs import at, iso
from tests.support.town import digest, jpeg


@pytest.fixture
def town(town):
    town.go("06-20 12:00")
    return town


def photo(town, colour):
    town.put_photo(jpeg(colour))
    return digest(jpeg(colour))


def shown(reply, within="main"):
    return [image["src"].split("/")[-2] for image in reply.page.select(f"{within} .prints img")]


def texts(reply, selector):
    return [" ".join(found.get_text().split()) for found in reply.page.select(selector)]


def latest(town, most):
    with town.runtime.database.read() as db:
        state = load_state(db, db.get_one(Site, town.site), at("06-20 12:00"))
    return [(found, entry.kind) for found, entry in latest_photos(state, most)]


def test_photos_are_listed_newest_first_under_the_sites_own_months(town):
    red, green, blue = (photo(town, colour) for colour in ("red", "green", "blue"))
    town.add("inspection", "06-02 09:00", photos=[green, blue])
    town.add("work", "05-31 23:30", photos=[red])
    reply = town.page("/pictures")
    assert texts(reply, ".months h2") == ["June 2026", "May 2026"]
    assert shown(reply) == [green, blue, red]
    assert texts(reply, ".prints .cite") == ["Jun 2", "Jun 2", "May 31"]
    assert latest(town, 2) == [(green, "inspection"), (blue, "inspection")]
    link = reply.page.select_one(".prints a")["href"]
    assert "Original" in town.browser().get(link).words


def test_a_photo_shared_with_a_round_or_a_paper_is_shown_once_and_a_reused_one_is_flagged(town):
    red, blue = photo(town, "red"), photo(town, "blue")
    fence = town.add("control_installed", "06-01 09:00")
    visit = town.add("inspection", "06-02 09:00", photos=[red])
    town.add("defect", "06-02 09:00", ref=fence, visit=visit, photos=[red])
    town.add("written_warning", "06-03 09:00", note="Mend it", photos=[red])
    assert texts(town.page("/pictures"), ".prints a") == ["Defect South line Jun 2"]
    town.add("work", "06-04 09:00", photos=[blue])
    town.add("work", "06-05 09:00", photos=[red])
    reply = town.page("/pictures")
    assert shown(reply) == [red, blue, red]
    assert texts(reply, ".prints .tag") == ["Used before, on Tue, Jun 2"]
    assert latest(town, 9) == [(blue, "work"), (red, "defect")]


def test_one_control_is_followed_through_its_own_entries_defects_and_repairs(town):
    new, near, torn, mended, gone, other = (photo(town, (n * 40, 0, 0)) for n in range(6))
    fence = town.add("control_installed", "06-01 09:00", name="<b>Fence", photos=[new, near])
    inlet = town.add("control_installed", "06-01 10:00", name="Inlet")
    defect = town.add("defect", "06-02 09:00", ref=fence)
    town.add("defect", "06-02 09:00", ref=fence, corrects=defect, photos=[torn])
    town.add("repair", "06-02 09:00", ref=defect, photos=[mended])
    town.add("defect", "06-03 09:00", ref=inlet, photos=[other])
    town.add("control_removed", "06-04 09:00", ref=fence, photos=[gone])
    town.add("work", "06-05 09:00", photos=[photo(town, "white")])
    reply = town.page("/pictures/controls")
    assert texts(reply, ".followed h2") == ["<b>Fence 5 photos", "Inlet 1 photo"]
    link = reply.page.select_one(".followed a")["href"]
    assert shown(town.browser().get(link)) == [new, near, torn, mended, gone]
    assert town.page(f"/pictures/controls?control={defect}").status_code == 404


@pytest.mark.long
def test_before_stands_beside_after_unless_the_repair_is_missing_or_rejected(town):
    torn, mended, found, tried = (photo(town, (0, n * 60, 0)) for n in range(4))
    defect = town.add("defect", "06-02 09:00", note="Torn", photos=[torn])
    assert "No repairs to compare" in town.page("/pictures/repairs").words
    town.add("repair", "06-02 15:00", ref=defect, photos=[mended])
    finding = town.add("defect", "06-03 09:00", by="staff", note="Low", photos=[found])
    town.add("repair", "06-04 09:00", ref=finding, photos=[tried])
    reply = town.page("/pictures/repairs")
    assert shown(reply) == [found, tried, torn, mended]
    assert ["to review" in card for card in texts(reply, ".compared")] == [True, False]

    town.add("fix_rejected", "06-05 09:00", ref=finding, note="Still low")
    assert shown(town.page("/pictures/repairs")) == [torn, mended]
    town.add("repair", "06-06 09:00", ref=finding)
    reply = town.page("/pictures/repairs")
    assert shown(reply) == [found, torn, mended]
    assert texts(reply, ".absent") == ["No photo taken"]


def test_photos_that_are_withdrawn_awaited_or_unreadable_are_said_to_be(town):
    damaged = b"\xff\xd8\xff not a picture"
    town.put_photo(damaged)
    wrong = town.add("work", "06-01 09:00", photos=[photo(town, "red")])
    town.add("void", ref=wrong, note="Another site")
    first = town.add("work", "06-02 09:00", photos=[photo(town, "blue")])
    town.add("work", "06-02 09:00", corrects=first, photos=[digest(jpeg()), digest(damaged)])
    town.tick()
    reply = town.page("/pictures")
    assert shown(reply) == []
    assert texts(reply, ".absent") == ["Not received yet", "No preview"]
    assert "Not shown: 2 photos that a void or a correction took off" in reply.words


def test_a_long_gallery_is_paged(town):
    for day in range(1, 7):
        town.add("work", f"06-0{day} 09:00", photos=[f"{day}{n:063}" for n in range(10)])
    first, second = town.page("/pictures"), town.page("/pictures?page=2")
    assert (len(texts(first, ".prints li")), "Earlier photos" in first.words) == (50, True)
    assert texts(second, ".prints .cite") == ["Jun 1"] * 10


def test_the_season_never_draws_unknown_rain_as_dry(town):
    town.start_work("06-01 00:00")
    town.add("gauge", "06-05 00:00", start=iso("06-01 00:00"), inches=0)
    town.add("gauge", "06-05 07:00", start=iso("06-05 00:00"), inches=0.3)
    town.add("gauge", "06-11 00:00", start=iso("06-05 07:00"), inches=0)
    town.add("gauge", "06-13 09:00", start=iso("06-11 00:00"), inches=0.15)
    reply = town.page("/pictures")
    assert texts(reply, ".figures dl div dt") == [
        "Jun 5",
        "Jun 13",
        "Jun 11 to Jun 12",
        "Jun 13 to Jun 20",
    ]
    assert texts(reply, ".figures dd") == [
        "0.30 in",
        "0.15 in or more",
        "In a later gauge total, in whole or part",
        "Rain unknown, in whole or part",
    ]
    drawn = [
        (rect["class"][0], float(rect["x"][:-1]), float(rect["width"][:-1]), int(rect["height"]))
        for rect in reply.page.select(".lanes :is(.wet, .later, .unknown)")
    ]
    # Twenty days, so each is 5% of the width.
    assert drawn == [
        ("later", 50, 10, 56),
        ("unknown", 60, 40, 56),
        ("wet", 20, 5, 56),
        ("wet", 60, 5, 28),
    ]


def test_the_season_calls_a_lapse_a_violation_only_once_it_can_be_cited(town):
    town.start_work("06-18 07:00")
    town.add("inspection", "06-18 09:00")
    town.add("gauge", "06-19 08:00", start=iso("06-19 06:00"), inches=0.6)
    town.add("gauge", "06-19 13:00", start=iso("06-19 08:00"), inches=0.2)
    assert [duty["status"] for duty in town.duties("rain")] == ["overdue"]
    reply = town.page("/pictures")
    assert texts(reply, ".symbols li")[:2] == ["1 inspection", "1 lapse, not citable"]
    assert "violation" not in str(reply.page.select_one(".season")).lower()
    town.tick("06-21 12:00")
    reply = town.page("/pictures")
    assert texts(reply, ".symbols li")[:2] == ["1 inspection", "1 violation"]
    assert len(reply.page.select(".lanes :is(.violation, .uncitable)")) == 1
    assert texts(reply, ".lapse .pill") == ["Violation"]


def test_a_long_log_has_earlier_seasons(town):
    town.start_work("2025-06-02 07:00")
    town.add("inspection", "2025-06-03 09:00")
    now = town.page("/pictures")
    assert texts(now, ".season h2") == ["The season Nov 23, 2025 to Jun 20, 2026"]
    assert texts(now, ".symbols li")[0] == "0 inspections"
    for number in (2, 10**30):
        before = town.page(f"/pictures?season={number}")
        assert texts(before, ".season h2") == ["The season Jun 2, 2025 to Nov 22, 2025"]
        assert texts(before, ".symbols li")[0] == "1 inspection"
        assert texts(before, ".season nav a") == ["Later season"]
