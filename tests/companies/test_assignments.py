"""Who inspects a site, and so who is reminded of it."""

import pytest

from inspector.models.tables import CompanySite
from tests.support.companies import make_company
from tests.support.mail import link_in, text_of

ASSIGN = "/company/assign"


def told(smtp, about="in of rain"):
    """Return which of the company's people were just mailed about something."""
    found = {m["To"].partition("@")[0] for m in smtp.take() if about in m["Subject"].lower()}
    return found & {"boss", "ana", "ben"}


def storm(town):
    town.start_work()
    town.tick()
    town.go("06-02 09:00")
    town.add("gauge", inches="1.0", start="2026-06-02T01:00:00-05:00", by="boss")


@pytest.mark.long
def test_reminders_go_to_the_inspector_and_then_to_the_managers(town, smtp):
    make_company(town)
    storm(town)
    town.tick("06-02 09:10")
    assert told(smtp) == {"ana"}
    town.browser("boss").submit(ASSIGN, {"sites": town.site, "inspector": town.users["ben"].id})
    town.tick("06-02 09:20")
    assert told(smtp) == {"ben"}
    town.tick("06-03 03:10")
    (near,) = smtp.to("boss@example.org")
    assert "Not logged yet" in near["Subject"]
    assert "Its inspector is Ben Sample." in text_of(near)
    assert town.browser("boss").get(link_in(near)).status_code == 200
    smtp.take()
    town.tick("06-03 09:10")
    assert told(smtp, "violation") == {"ben", "boss"}
    town.add("violation_notice", note="Mud")
    town.tick()
    assert told(smtp, "notice") == {"ben", "boss"}


def test_a_site_whose_inspector_cannot_sign_in_reminds_the_managers(town, smtp):
    make_company(town)
    storm(town)
    town.tick("06-02 09:10")
    smtp.take()
    turned_off = {"name": "Ana Sample", "role": "contractor"}
    town.browser("admin").submit(f"/admin/people/{town.users['ana'].id}", turned_off)
    town.tick("06-02 09:20")
    assert told(smtp) == {"boss"}


@pytest.mark.long
def test_cover_begins_and_ends_by_itself(town, smtp):
    make_company(town)
    boss, cover = town.browser("boss"), {"sites": town.site, "inspector": town.users["ben"].id}
    for days, why in (
        ({"first_day": "2026-06-03"}, "needs a last day"),
        ({"last_day": "2025-06-03"}, "in the past"),
        ({"last_day": "2062-06-03"}, "Check the year"),
    ):
        assert why in boss.submit(ASSIGN, cover | days).words
    boss.submit(ASSIGN, cover | {"first_day": "2026-06-03", "last_day": "2026-06-04"})
    storm(town)
    town.tick("06-02 23:50")
    assert told(smtp) == {"ana"}
    town.tick("06-03 00:10")
    assert told(smtp) == {"ben"}
    town.tick("06-04 23:50")
    assert told(smtp, "violation") == {"ben", "boss"}
    assert town.page(by="ben").status_code == 200
    town.tick("06-05 00:10")
    assert told(smtp, "violation") == {"ana"}
    assert town.page(by="ben").status_code == 404


def test_many_sites_change_at_once_and_today_shows_mine(town):
    oak, elm = town.add_site(name="Oak Hill"), town.add_site(name="Elm Court")
    make_company(town, sites={town.site: {"town": "Old"}, oak: {}, elm: {"town": "Old"}})
    boss = town.browser("boss")
    assert "Mine (" not in boss.get("/").words
    boss.submit(ASSIGN, {"sites": [oak, elm], "inspector": town.users["boss"].id, "town": "New"})
    towns = {one.site_id: one.town for one in town.rows(CompanySite)}
    assert towns == {town.site: "Old", oak: "New", elm: "New"}
    mine = boss.get("/").words
    assert ("Mine (2)" in mine, "Oak Hill" in mine, "Prairie" in mine) == (True, True, False)
    assert "Prairie" in boss.get("/?show=all").words
    theirs = boss.get(f"{ASSIGN}?whose={town.users['boss'].id}").tree
    assert set(theirs.xpath("//*[@name='sites'][@checked]/@value")) == {oak, elm}


def test_a_managers_phone_keeps_their_own_sites_whatever_their_rank(town, monkeypatch):
    monkeypatch.setattr("inspector.web.api.routes.STAFF_OFFLINE_SITES", 1)
    ash, oak, zed = (town.add_site(name=name) for name in ("Ash", "Oak", "Zed"))
    make_company(town, sites={ash: {}, oak: {}, zed: {"inspector": "boss"}})
    kept = town.api("boss").get("/api/v1/bundle").json["sites"]
    assert {site["id"] for site in kept} == {ash, zed}
