import pytest
from sqlalchemy import event

from inspector.logbook.forms import FORMS
from inspector.models.entries import KINDS, Document
from inspector.models.tables import Site
from tests.support.logs import at, iso

SITE_FORM = {"name": "Oak Lane", "timezone": "America/Chicago"}
MARKUP = '<b id="x">=1+1</b>\n{{ 7*7 }}'


def test_home_says_what_is_owed_by_when_and_why_a_tap_from_its_form(town, feed):
    town.start_work()
    other = town.add_site(name="Oak Lane")
    defect = town.add("defect", "05-30 09:00", site=other)
    feed.rain(at("06-01 15:00"), 0.62)
    town.tick("06-01 16:00")
    rain, repair = town.browser().get("/").page.select(".duty")[:2]
    assert all(words in rain.text for words in ("By 3:00 PM tomorrow", "0.62 in of rain"))
    assert rain.select_one(".button")["href"] == f"/record/inspection?site={town.site}"
    assert all(word in repair.text for word in ("Oak Lane", "Fence down", "Advisory", "Assumed"))
    assert repair.select_one(".button")["href"] == f"/record/repair?site={other}&ref={defect}"
    why = town.browser().get(rain.a["href"]).page.select_one(".next .demand a")
    assert why.text == "Inspect: 0.62 in of rain on Mon, Jun 1 Why?"
    state = town.browser().get(why["href"]).words
    assert all(fact in state for fact in ("condition (g)", "0.62 in", "Opened the duty", "crew@"))


def test_the_citys_list_is_worst_first_and_calls_only_citable_lapses_violations(town):
    town.go("06-20 12:00")
    started = {"Violation": "06-01", "Overdue": "06-11", "Due soon": "06-14", "Up to date": "06-19"}
    for name, day in reversed(started.items()):
        town.start_work(f"{day} 07:00", town.add_site(name=name))
    town.add("stop_work", site=town.add_site(name="Stop-work order"))
    town.add("defect", "06-02 09:00", site=town.add_site(name="Advisory"))
    town.add("closed_out", site=town.add_site(name="Closed"))
    rows = town.browser("staff").get("/sites").page.select("tbody tr")
    shown = [(row.a.text, row.select_one(".pill").text) for row in rows]
    order = ["Stop-work order", "Violation", "Overdue", "Advisory", "Due soon", "Up to date"]
    assert shown == [
        *zip(order, order, strict=True),
        ("Prairie View", "Not started"),
        ("Closed",) * 2,
    ]


def test_the_list_is_searched_without_case_or_accents_and_filtered(town):
    town.add("stop_work", site=town.add_site(name="Peña 100% Lots"))
    staff = town.browser("staff")
    for query in ("q=PENA", "q=%25", "standing=stopped"):
        assert [a.text for a in staff.get(f"/sites?{query}").page.select("tbody th a")] == [
            "Peña 100% Lots"
        ]


def test_lists_read_the_cache_with_a_fixed_number_of_queries(town):
    staff, crew, statements = town.browser("staff"), town.browser(), []
    event.listen(
        town.runtime.database.engine, "before_cursor_execute", lambda *a: statements.append(a[2])
    )

    def queries():
        statements.clear()
        assert {staff.get("/sites").status_code, crew.get("/").status_code} == {200}
        return list(statements)

    queries()
    few = len(queries())
    for _ in range(5):
        town.start_work(site=town.add_site())
    assert len(queries()) == few
    assert not any("FROM entries" in statement for statement in queries())


def test_nobody_opens_the_site_without_seeing_its_order(town):
    town.start_work()
    order = town.add("stop_work")
    pages = ["", "/duties", "/log", "/log/1", "/rain", "/crew", "/record", "/details", "/clocks"]
    for who in ("crew", "staff"):
        assert all("Stop-work order in force" in town.page(path, who).words for path in pages)
    assert "Stop-work order: Prairie View" in town.browser().get("/").words
    assert not town.page().page.select("a[href^='/record/work?']"), "it must not suggest more work"
    town.add("stop_work_lifted", ref=order)
    assert not town.page().page.select(".order")


def test_corrections_and_voids_show_the_old_text_struck_through(town):
    gauge = {"start": iso("06-01 07:00")}
    town.add("gauge", inches=0.4, corrects=town.add("gauge", inches=4.0, **gauge), **gauge)
    town.add("void", ref=town.add("defect", note="Fence down"), note="Wrong site")
    log = town.page("/log")
    assert [tag.text for tag in log.page.select("del")] == ["4 in", "Defect", "Fence down"]
    assert [tag.text for tag in log.page.select("ins")] == ["0.4 in"]
    assert "Voided by Crew Sample: Wrong site" in log.words


def test_an_entry_that_arrives_after_the_deadline_is_on_time_and_marked(town):
    town.start_work()
    town.tick("06-10 12:00")
    town.add("inspection", "06-08 09:00")
    assert town.duties("weekly")[0]["status"] == "met"
    assert "Received Wed, Jun 10, 2026, 12:00 PM CDT" in town.page("/log").words
    staff = town.browser("staff")
    assert "Changed after a deadline" in staff.get("/sites").words
    both = staff.get(
        town.page("/duties", "staff").page.select_one("a:-soup-contains('both versions')")["href"]
    )
    assert "Overdue. Due end of Mon, Jun 8." in both.words
    assert "Met. Due end of Mon, Jun 8, closed 9:00 AM on Mon, Jun 8." in both.words


def test_an_honest_late_inspection_is_no_change_after_the_deadline(town):
    town.start_work()
    town.tick("06-20 12:00")
    town.add("inspection")
    assert "Changed after" not in town.browser("staff").get("/sites").words


def test_a_permitted_site_that_never_started_is_pointed_out_to_both_sides(town):
    town.add("permit_issued")
    assert "No start logged" not in town.browser().get("/").words
    town.tick("06-16 12:00")
    assert all("No start logged" in town.browser(who).get("/").words for who in ("crew", "staff"))


def test_a_start_that_is_logged_before_the_tracking_date_is_a_start(town):
    site = town.add_site(name="Later", tracked_from="2026-07-01T00:00:00-05:00")
    town.start_work(site=site)
    town.go("06-16 12:00")
    assert "No start logged" not in town.browser().get("/").words


def test_peoples_text_stays_text(town):
    town.site = town.add_site(name=MARKUP, address=MARKUP)
    town.add("stop_work", note=MARKUP)
    town.add("defect", note=MARKUP)
    for reply in (
        town.page(),
        town.page("/log"),
        town.browser().get("/"),
        town.browser("staff").get("/"),
        town.browser("staff").get("/sites"),
    ):
        assert not reply.page.select("#x")
        assert '<b id="x">=1+1</b> {{ 7*7 }}' in reply.words


@pytest.mark.parametrize("area", ["52,000", "52,000 sq ft"])
def test_a_new_site_takes_its_particulars_as_people_write_them(town, area):
    typed = {"position": "42.8336° N, 88.7323° W", "disturbed_sq_ft": area, "state_permit": "y"}
    typed |= {"owner_email": " Owner@Example.org ", "tracked_from": "2026-06-01", "parcel": "/A 12"}
    site_id = town.browser("rival").submit("/sites/new", SITE_FORM | typed).location.split("/")[-1]
    assert town.api("rival").get(f"/api/v1/sites/{site_id}/log").json["site"] == SITE_FORM | {
        "rulebooks": ["whitewater", "wisconsin"],
        "latitude": 42.8336,
        "longitude": -88.7323,
        "tracked_from": "2026-06-01T05:00:00+00:00",
        "disturbed_sq_ft": 52000,
        "owner_email": "owner@example.org",
        "parcel": "/A 12",
        **dict.fromkeys(("address", "owner_name", "permittee_name", "permittee_email")),
        **dict.fromkeys(("owner_phone", "permittee_phone", "backup_phone")),
        **dict.fromkeys(("backup_name", "backup_email")),
    }


@pytest.mark.parametrize(
    ("field", "typed", "message"),
    [
        ("name", " ", "Site name: This is required"),
        ("address", "x" * 201, "Address: Use at most 200"),
        ("position", "42.8", "Position: Give latitude, then longitude"),
        ("position", "142, 1", "Position: Give latitude"),
        ("disturbed_sq_ft", "2 acres", "square feet: Give square feet as a number"),
        ("disturbed_sq_ft", "1,5", "Give square feet as a number"),
        ("disturbed_sq_ft", "0,500", "Give square feet as a number"),
        ("disturbed_sq_ft", "-5", "Give square feet as a number"),
        ("owner_email", "owner", "Owner's email: Give an email address"),
        ("tracked_from", "6/1/26", "Give a date like"),
    ],
)
def test_a_refused_site_form_names_the_field_and_keeps_what_was_typed(town, field, typed, message):
    reply = town.browser().submit("/sites/new", SITE_FORM | {"parcel": "A-12", field: typed})
    assert (reply.status_code, message in reply.words) == (422, True)
    assert reply.page.select_one("#parcel")["value"] == "A-12"
    assert reply.page.select_one(f"#{field}")["value"] == typed.strip()
    assert len(town.rows(Site)) == 1


def test_a_change_of_details_is_an_entry_with_the_old_value(town):
    town.start_work()
    form = {"name": "Prairie View", "owner_email": "new@example.org"}
    for _ in range(2):
        town.browser("staff").submit(f"/sites/{town.site}/details", form)
    assert len(town.entries("site_changed")) == 1
    assert "owner@example.org" in [tag.text for tag in town.page("/log").page.select("del")]


def test_the_city_changes_a_calendar_from_today_and_the_contractor_cannot(town):
    town.add("sediment", "05-29 09:00", cause="storm")
    town.go("06-05 12:00")
    place = {"timezone": "America/Chicago", "position": "42.8336, -88.7323"}
    path, form = f"/sites/{town.site}/clocks", {**place, "weekdays": ["fri", "sat"]}
    assert "only the city" in town.browser().submit(path, form, page="/account").words
    town.browser("staff").submit(path, form)
    town.add("sediment", cause="storm")
    assert [duty["due"] for duty in town.duties()] == [iso("06-02 00:00"), iso("06-07 00:00")]


def test_every_kind_has_a_form_that_asks_for_all_that_it_requires():
    formless = {"site_changed", "plan", "pin", "rain_file", "rain_sealed", "record_linked"}
    formless |= {"repair_reported", "repair_rejected"}
    formless |= {kind for kind, model in KINDS.items() if issubclass(model, Document)}
    formless |= {kind for kind in KINDS if kind.startswith("lot")}  # The Lots page has their forms.
    formless |= {k for k, model in KINDS.items() if model.__module__.endswith(".facilities")}
    assert set(FORMS) == set(KINDS) - formless
    for kind, form in FORMS.items():
        model = KINDS[kind].model_fields
        supplied = {"id", "kind", *(["ref"] if kind == "void" else [])}
        supplied |= {"photos"} if form.photos == "required" else set()
        needed = {name for name, field in model.items() if field.is_required()} - supplied
        assert needed <= {field.name for field in form.fields if field.required}, kind
        assert {field.name for field in form.fields} - {"cleans"} <= set(model), kind


def test_a_field_forms_shell_is_the_same_for_everyone_and_never_pre_answered(town):
    client, other = town.browser(), town.add_site(name="Oak Lane")
    shells = [client.get(f"/record/inspection?site={site}") for site in (town.site, other)]
    assert shells[0].data == shells[1].data == town.browser("admin").get("/record/inspection").data
    assert len(town.api().get("/api/v1/bundle").json["sites"][0]["checklist"]["checks"]) == 12
    assert not shells[0].page.select("[checked], [selected]")


def test_the_rules_page_marks_what_is_assumed(town):
    items = {
        li.text.split(":")[0]: li.text for li in town.browser().get("/rules").page.select("main li")
    }
    assert "Assumed" in items["Days allowed after an inspection"]
    assert "Assumed" not in items["Inches of rain that call for an inspection"]


def test_every_list_of_deadlines_marks_the_assumed_ones(town):
    town.add("defect")
    for reply in (town.browser("staff").get("/sites"), town.page("/duties")):
        assert "Advisory Assumed" in reply.words


def links(reply, within):
    return [" ".join(a.text.split()) for a in reply.page.select(f"{within} a")]


def menu(browser, town, within=".measure > .folds"):
    found = browser.get(f"/sites/{town.site}/record").page.select(f"{within} a")
    return {a["href"].removeprefix("/record/").partition("?")[0] for a in found}


def test_a_new_sites_menu_has_only_what_can_be_done_there(town):
    assert menu(town.browser(), town) == {
        *("inspection", "defect", "sediment", "street_swept", "gauge", "work_started"),
        *("stockpile", "controls", "check_retired", "notice"),
    }


def test_the_menu_follows_the_site(town):
    browsers = town.browser(), town.browser("designee")

    def change(step):
        before = set().union(*(menu(browser, town) for browser in browsers))
        step()
        after = set().union(*(menu(browser, town) for browser in browsers))
        return after - before, before - after

    came, went = change(town.start_work)
    assert {"work", "extension_requested", "close_out_requested", "closed_out"} <= came
    assert went == {"work_started", "record_closed"}
    assert change(lambda: town.add("defect", id="d")) == ({"repair"}, set())
    assert change(lambda: town.add("repair", ref="d")) == (set(), {"repair"})
    came, _ = change(lambda: town.add("stop_work", id="o"))
    assert {"stop_work_lifted", "acknowledged", "reinspection_requested"} <= came
    _, went = change(lambda: town.add("stop_work_lifted", ref="o"))
    assert went == {"stop_work_lifted", "order_posted", "order_stayed"}
    came, _ = change(lambda: town.add("permit_issued", permit="stormwater"))
    assert {"stormwater_started", "as_built_certified", "guarantee_held"} <= came
    assert "guarantee_released" not in came


def test_a_closed_site_still_offers_work_dated_before_it_closed(town):
    town.start_work()
    town.add("closed_out")
    crew = town.browser()
    assert {"inspection", "extension_requested"} <= menu(crew, town, "details") - menu(crew, town)


@pytest.mark.long
def test_a_new_site_leads_through_the_permit_and_the_notice_to_the_start(town):
    crew, path = town.browser(), f"/sites/{town.site}"
    steps = crew.get(path).page.select("#first-steps a")
    assert [crew.get(step["href"]).status_code for step in steps] == [200] * 5
    assert crew.get(steps[0]["href"]).page.select_one(f"[value='{town.site}']:checked")
    assert "48 hours' notice" in steps[1].text
    town.add("notice", about="start")
    assert "Do not start before 12:00 PM on Wed, Jun 3" in crew.get(path).words
    town.add("work_started")
    assert "Before work starts" not in crew.get(path).words + crew.get("/").words
    no_permit = crew.get(f"{path}/duty?key={town.duties('no_permit')[0]['key']}")
    assert no_permit.page.find("a", string="Apply for a permit")["href"] == steps[0]["href"]


def test_a_site_with_no_position_says_so_while_its_crew_can_still_give_one(town):
    town.site = town.add_site(latitude=None, longitude=None)
    assert "Give it one before its first entry" in town.page().words
    town.add("stockpile")
    words = town.page().words
    assert ("has no position" in words, "Give it one" in words) == (True, False)


@pytest.mark.parametrize(
    ("who", "tabs"),
    [
        ("crew", "Today Sites Permits Rules Account"),
        ("staff", "Today Sites Permits Report Rules Account"),
        ("admin", "Today Sites Permits Report Rules Admin Account"),
    ],
)
def test_every_role_has_the_same_navigation_in_the_same_order(town, who, tabs):
    page = town.browser(who).get("/sites").page
    assert [tab.text for tab in page.select("header nav > a")] == tabs.split()
    assert [tab.text for tab in page.select("nav details a")] == [
        tab.text for tab in page.select("nav .wide-only")
    ]


def test_each_of_a_sites_tabs_opens_a_page_that_marks_it(town):
    staff = town.browser("staff")
    tabs = staff.get(f"/sites/{town.site}").page.select("[aria-label=Site] a")
    assert [tab.text for tab in tabs] == ["Now", "Log", "Photos", "Rain", "Plan", "Crew", "City"]
    for tab in tabs:
        marked = staff.get(tab["href"]).page.select("[aria-label=Site] [aria-current]")
        assert [one.text for one in marked] == [tab.text]


def test_an_entry_names_what_it_is_about(town):
    town.add("repair", ref=town.add("defect"))
    assert "See the defect" in links(town.page("/log/2"), "main")


def test_a_save_is_confirmed_above_a_stop_work_order(town):
    town.add("stop_work")
    town.add("defect")
    said = town.page(f"?saved={town.entries('defect')[0]['hash']}").words
    assert said.index("Saved to the log") < said.index("Stop-work order in force")


def test_the_rain_charts_key_names_the_days_before_it_was_watched(town):
    town.start_work()
    assert "Not watched" in town.page("/rain").page.select_one(".chart .key").text


def test_an_address_with_half_a_domain_is_refused(town):
    refused = town.browser().fill(f"/sites/{town.site}/crew", name="Luis", email="luis@gmail")
    assert (refused.status_code, "Give an email address like" in refused.words) == (422, True)
