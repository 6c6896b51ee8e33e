"""The ranking, the storm page and the morning digest."""

from sqlalchemy import event

from inspector.models.tables import Site
from tests.support.logs import iso
from tests.support.mail import text_of
from tests.support.town import digest, jpeg

STAFF = "staff@example.org"


def ranked(town, query=""):
    rows = town.browser("staff").get(f"/today{query}").page.select(".ranked > li")
    return {row.h2.text: " ".join(row.text.split()) for row in rows}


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
    assert "and was done Mon, Jun 8" in ranked(town)["Monday"]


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
    assert "14 inspections have reported no defect" in ranked(town)["B silent"]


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
        in ranked(town)["Prairie View"]
    )
    town.tick("06-16 06:00")
    assert "First visit (clocks started Mon, Jun 1) was due" in ranked(town)["Prairie View"]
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
