"""The ranking, the storm page and the morning digest."""

import pytest
from sqlalchemy import event, update

from inspector.duties.refresh import refresh_if_rules_changed
from inspector.models.tables import Installation, Site
from tests.support.logs import at, iso
from tests.support.mail import text_of
from tests.support.town import digest, jpeg

STAFF = "staff@example.org"


def reasons_in(part):
    rows = part.select(".site-rows > li")
    return {row.strong.text: " ".join(row.select_one(".reason").text.split()) for row in rows}


def ranked(town, query="?list=all"):
    return reasons_in(town.browser("staff").get(f"/today{query}").page)


def today(town):
    """Return the rows under Go there, and those under Desk work."""
    page = town.browser("staff").get("/").page
    return [list(reasons_in(page.find(id=name)).items()) for name in ("go", "desk")]


def pins(town, path="/map/sites"):
    return {pin["name"]: pin for pin in town.browser("staff").get(path).json}


def working(town, name, since="06-01 07:00", **profile):
    site = town.add_site(name=name, disturbed_sq_ft=5000, **profile)
    town.start_work(since, site)
    return site


def test_sites_rank_by_what_needs_a_visit_and_strict_lapses_stand_apart(town):
    working(town, "Fine")
    working(town, "Citable", "05-01 07:00")
    town.add("work_started", "05-31 07:00", site=town.add_site(name="Unpermitted"))
    town.add("stop_work", site=working(town, "Stopped"))
    town.add("permit_issued", "05-01 07:00")
    strict = working(town, "Monday", "05-25 07:00")
    town.tick("06-02 06:00")
    found = ranked(town)
    assert list(found) == ["Unpermitted", "Stopped", "Citable", "Monday", "Prairie View", "Fine"]
    assert "Overdue Weekly inspection" in found["Monday"]
    assert "can be cited after end of Sun, Jun 7" in found["Monday"]
    assert "not yet posted or served" in found["Stopped"]
    assert "no start of work is logged" in found["Prairie View"]
    assert list(ranked(town, "?concern=strict")) == ["Monday"]
    assert list(ranked(town, "?concern=citable&q=unperm")) == ["Unpermitted"]
    town.tick("06-08 00:01")
    assert "Violation Weekly inspection" in ranked(town)["Monday"]
    town.add("inspection", site=strict)
    assert "and was done Mon, Jun 8" in ranked(town, "?concern=citable")["Monday"]


@pytest.mark.long
def test_a_site_that_reports_and_repairs_never_ranks_worse_than_a_silent_one(town):
    both = {"rulebooks": ["whitewater", "wisconsin"]}
    honest, silent = working(town, "A honest", **both), working(town, "B silent", **both)
    for day in range(2, 16):
        town.go(f"06-{day:02} 09:00")
        for site in (honest, silent):
            town.add("inspection", site=site, earth_worked=True)
        defect, mud = (
            town.add("defect", site=honest),
            town.add("sediment", cause="work", site=honest),
        )
        ranks = {site.id: site.rank for site in town.rows(Site)}
        assert ranks[honest] >= ranks[silent]
        town.go(f"06-{day + 1:02} 09:30" if day == 15 else f"06-{day:02} 15:00")
        town.add("repair", ref=defect, site=honest)
        town.add("cleanup", ref=mud, site=honest)
    assert "late" in {duty["status"] for duty in town.duties("repair", honest)}
    assert list(ranked(town))[:2] == ["B silent", "A honest"]
    assert "14 inspections have reported no defect" in ranked(town, "?concern=record")["B silent"]


def test_the_records_oddities_are_pointed_out_for_a_month_and_rank_nothing(town):
    site, other = working(town, "Odd"), town.add_site(name="Elsewhere")
    for where, colour in ((other, "red"), (site, "red"), (site, "blue")):
        town.put_photo(jpeg(colour), site=where)
    town.add("inspection", site=site, photos=[digest(jpeg("red")), digest(jpeg("blue"))])
    town.go("06-10 09:00")
    town.add(
        "inspection", "06-08 09:00", site=site, photos=[digest(jpeg("blue"))], earth_worked=True
    )
    said = town.browser("staff").get(f"/sites/{site}/city").words
    assert "Inspection dated Mon, Jun 8 was received only on Wed, Jun 10" in said
    assert "Changed after its deadline, on Wed, Jun 10: Weekly inspection" in said
    assert "used before, at Elsewhere" in said
    assert "used before, on Mon, Jun 1" in said
    assert {each.rank for each in town.rows(Site)} == {0}
    town.tick("07-11 09:00")
    assert ranked(town, "?concern=record") == {}


def test_the_citys_schedule_falls_due_by_itself_and_is_kept_from_the_crew(town):
    town.start_work()
    town.add("stabilized")
    town.tick("06-10 06:00")
    assert (
        "First visit (clocks started Mon, Jun 1) is due by end of Mon, Jun 15 Assumed"
        in ranked(town, "?concern=visit")["Prairie View"]
    )
    town.tick("06-16 06:00")
    late = ranked(town, "?concern=visit")["Prairie View"]
    assert "First visit (clocks started Mon, Jun 1) was due" in late
    town.add("city_visit")
    assert "routine visit by end of Sat, Aug 15" in town.page("/city", by="staff").words
    town.go("06-17 06:00")
    town.add("work")
    assert "routine visit by end of Fri, Jul 31" in town.page("/city", by="staff").words
    assert not [duty for duty in town.duties() if duty["rule"].startswith("ms4")]
    assert "Routine visit" not in town.browser().get("/rules").words
    assert "Routine visit" in town.browser("staff").get("/rules").words


def test_after_the_storm_shows_who_owes_did_claimed_or_cannot_tell(town):
    town.start_work("05-30 07:00")
    names = ("Owes", "Did", "Claims", "Dry", "Blind")
    sites = {n: working(town, n, "05-30 07:00", latitude=None, longitude=None) for n in names}
    for name, inches in (("Owes", 1), ("Did", 1), ("Claims", 1), ("Dry", 0.1)):
        town.add("gauge", "06-01 08:00", start=iso("05-30 07:00"), inches=inches, site=sites[name])
    town.add("inspection", site=sites["Did"])
    town.add("no_runoff", start=iso("05-31 00:00"), site=sites["Claims"])
    town.tick()

    def groups():
        page = town.browser("staff").get("/storm").page
        parts = page.select("main section[id], main details[id]")
        return {part["id"]: [s.text for s in part.select("li strong")] for part in parts}

    common = {
        "no_runoff": ["Claims"],
        "inspected": ["Did"],
        "unknown": ["Blind"],
        "spared": ["Dry", "Prairie View"],
    }
    assert groups() == {"owed": ["Owes"], **common}
    town.go("06-02 09:00")
    assert groups() == {"citable": ["Owes"], **common}


def test_staff_get_one_digest_in_the_morning_and_only_with_news(town, smtp):
    def digests(when):
        town.tick(when)
        return [message for message in smtp.take() if message["To"] == STAFF]

    assert digests("06-02 07:00") == []
    town.add("work_started", by="staff")
    assert digests("06-02 11:00") == digests("06-03 06:59") == []
    (message,) = digests("06-03 07:00")
    assert message["Subject"] == "Morning digest: news of 1 site, 1 with a violation or an order"
    assert "Violation: Work without a permit" in text_of(message)
    assert digests("06-03 07:05") == digests("06-04 07:00") == []
    assert digests("06-10 20:00") == []
    (message,) = digests("06-11 07:00")
    assert "Weekly inspection" in text_of(message)
    assert "without a permit" not in text_of(message)


def test_todays_queries_do_not_grow_with_the_sites(town):
    staff, queries = town.browser("staff"), []
    event.listen(
        town.runtime.database.engine, "before_cursor_execute", lambda *a: queries.append(1)
    )

    def cost():
        queries.clear()
        assert staff.get("/").status_code == staff.get("/map/sites").status_code == 200
        return len(queries)

    cost()  # The first use of a session is written down.
    few = cost()
    for number in range(5):
        working(town, f"Site {number}", "05-01 07:00")
    assert cost() == few


def test_a_request_ranks_above_a_site_that_needs_nothing(town):
    town.add("close_out_requested", site=town.add_site(name="Waiting"))
    assert list(ranked(town)) == ["Waiting", "Prairie View"]


def test_today_splits_what_needs_a_visit_from_what_waits_at_the_desk(town):
    working(town, "Fine")
    town.add("work_started", "05-31 07:00", site=(both := town.add_site(name="Unpermitted")))
    town.add("close_out_requested", site=both)
    town.add("stop_work", site=working(town, "Stopped"))
    town.add("permit_issued", "05-01 07:00")
    for site in town.rows(Site):
        for notice in town.entries("notice", site.id):
            town.add("notice_received", ref=notice["id"], site=site.id)
    go, desk = today(town)
    assert go == [
        ("Unpermitted", "Violation: Work without a permit"),
        ("Stopped", "Under stop-work order SWO-2026-001, not yet posted or served"),
    ]
    assert desk == [
        ("Prairie View", "No start logged since its permit"),
        ("Unpermitted", "The permittee asked for close-out"),
    ]
    marks = {name: pin["mark"] for name, pin in pins(town).items()}
    assert marks == {
        "Unpermitted": "first",
        "Stopped": "first",
        "Prairie View": "desk",
        "Fine": "clear",
    }


def test_a_permit_that_ran_out_is_desk_work(town):
    town.add("permit_issued", "2025-06-01 07:00")
    assert today(town) == [
        [],
        [("Prairie View", "Violation: Erosion control permit ran out +1 more")],
    ]


def test_what_cannot_be_acted_on_stays_off_today_and_can_still_be_listed(town):
    town.start_work("05-22 07:00")
    town.add("city_visit", "05-23 09:00")
    town.add("inspection")
    town.add("notice_received", ref=town.entries("notice")[0]["id"])
    assert "and was done Mon, Jun 1" in ranked(town, "?concern=citable")["Prairie View"]
    assert today(town) == [[], []]


def test_a_closed_site_is_off_today_until_someone_complains_of_it(town):
    town.start_work("05-30 07:00")
    assert [name for name, _ in today(town)[1]] == ["Prairie View"]
    town.add("closed_out")
    assert (today(town), pins(town)["Prairie View"]["mark"]) == ([[], []], "closed")
    town.browser("staff").fill(f"/sites/{town.site}/complaint", words="Mud in the road")
    assert today(town) == [[("Prairie View", "A complaint has had no visit")], []]


def test_a_long_list_is_cut_on_today_and_paged_on_its_own(town, monkeypatch):
    names = list("ABCDEFGHIJKLM")
    monkeypatch.setattr("inspector.web.paging.PAGE", 10)
    for name in names:
        town.add("stop_work", site=town.add_site(name=name))
    staff = town.browser("staff")
    group = staff.get("/").page.find(id="go")
    assert (group.select_one(".count").text, list(reasons_in(group))) == ("13", names[:12])
    first = staff.get(group.find("a", string="Show all 13 sites")["href"]).page
    second = staff.get(first.find("a", string="Next")["href"]).page
    assert (list(reasons_in(first)), list(reasons_in(second))) == (names[:10], names[10:])


def test_today_and_the_map_show_who_owes_a_rain_inspection_until_it_is_made(town, feed):
    town.start_work()
    town.tick()
    assert pins(town)["Prairie View"]["rain"] is None
    feed.rain(at("06-01 15:00"), 0.8)
    town.tick("06-01 16:00")
    assert pins(town)["Prairie View"]["rain"] == "owed"
    assert "1 site owes a rain inspection" in town.browser("staff").get("/").words
    assert ranked(town, "?list=rain") == {"Prairie View": "Rain inspection due by 3:00 PM tomorrow"}
    town.tick("06-02 16:00")
    assert pins(town)["Prairie View"]["rain"] == "late"
    town.add("inspection")
    assert (pins(town)["Prairie View"]["rain"], ranked(town, "?list=rain")) == (None, {})


def test_the_storms_map_has_what_fell_and_never_shows_unknown_as_dry(town, feed):
    feed.rain(at("06-01 07:00"), 0.2)
    town.start_work("05-30 07:00")
    town.tick()
    readings = {
        "Wet": ("05-31 08:00", "06-01 08:00", 1),
        "Read later": ("05-31 07:00", "06-01 11:00", 0.3),
        "Read seldom": ("05-29 07:00", "06-01 09:00", 0.4),
        "Dry": ("05-30 07:00", "06-01 08:00", 0),
        "Partly read": ("05-30 07:00", "05-31 20:00", 0),
    }
    for number, (name, (start, end, inches)) in enumerate(readings.items(), 1):
        site = working(town, name, "05-29 07:00", latitude=43 + number)
        town.add("gauge", end, start=iso(start), inches=inches, site=site)
    working(town, "Blind", "05-30 07:00", latitude=41)
    found = pins(town, "/storm/sites")
    assert {name: (pin["mark"], pin["figure"]) for name, pin in found.items()} == {
        "Wet": ("owed", "1.00"),
        "Prairie View": ("spared", "0.20"),
        "Read later": ("spared", "0.30"),
        "Read seldom": ("spared", "≤0.40"),
        "Dry": ("spared", "0.00"),
        "Partly read": ("unknown", "unknown"),
        "Blind": ("unknown", "unknown"),
    }
    assert found["Dry"]["reason"] == "0.00 in by the site's gauge. No inspection called for"
    assert "Prairie View 0.20 in by radar" in town.browser("staff").get("/storm").words


@pytest.fixture
def numbered(town):
    town.add("permit_issued", number="EC-2026-014")
    town.add("stop_work")
    other = town.add_site(
        name="Oak Lane", address="14 Main St", parcel="WUP 00312", owner_name="Peña"
    )
    town.add("permit_issued", number="EC-2026-001", site=other)
    town.add("void", ref=town.add("stop_work", site=other), by="designee", site=other)
    return town


def test_one_search_finds_a_site_by_any_of_its_names_and_numbers(numbered):
    wanted = {
        "prairie": ["Prairie View"],
        "14 main street": ["Oak Lane"],
        "wup 00312": ["Oak Lane"],
        "pena": ["Oak Lane"],
        "EC-2026-014": ["Prairie View"],
        "ec 2026 014": ["Prairie View"],
        "2026-014": ["Prairie View"],
        "SWO-2026-001": ["Prairie View"],
        "swo-2026-002": ["Oak Lane"],
        "SWO-2026": ["Oak Lane", "Prairie View"],
        "SWO-2026-014": [],
        "14": ["Oak Lane"],
        "202 Main St": [],
        "ec": [],
    }
    assert {typed: sorted(ranked(numbered, f"?q={typed}")) for typed in wanted} == wanted


def test_a_number_finds_no_site_for_someone_who_may_not_see_it(numbered):
    assert "Prairie View" in numbered.browser().get("/sites?q=EC-2026-014").words
    assert "Prairie View" not in numbered.browser("rival").get("/sites?q=EC-2026-014").words


def test_an_upgrade_fills_in_the_lists_and_numbers_of_sites_stored_before(numbered):
    with numbered.runtime.database.write() as db:
        db.exec(update(Site).values(paper_numbers="", visit_rank=None, desk_rank=None))
        Installation.of(db).rules_stamp = "earlier"
    assert (ranked(numbered, "?q=EC-2026-014"), today(numbered)[0]) == ({}, [])
    with numbered.runtime.database.write() as db:
        refresh_if_rules_changed(db, at("06-01 12:00"))
    numbered.tick()
    assert list(ranked(numbered, "?q=EC-2026-014")) == ["Prairie View"]
    assert [name for name, _ in today(numbered)[0]] == ["Prairie View"]
