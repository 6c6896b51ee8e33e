"""A crew's first page, a site's page and its menu of forms."""

import pytest
from sqlalchemy import event

from inspector.models.tables import Installation, Message
from inspector.rules.site.standing import Standing
from inspector.web.sites.contacts import Contact
from tests.support.logs import iso
from tests.support.pdfs import words_of
from tests.support.rulebooks import FEDERAL
from tests.support.town import digest, jpeg


def text(node):
    return " ".join(node.text_content().split())


def rows(town):
    return [text(row) for row in town.browser().get("/").tree.xpath("//li[@data-site]")]


def storm(town, site=None, day="06-08"):
    town.add("gauge", f"{day} 08:00", start=iso(f"{day} 05:00"), inches=0.62, site=site)


def test_one_visit_is_one_row_and_an_old_violation_does_not_push_the_storm_down(town):
    town.go("06-08 09:00")
    neglected, seen = town.add_site(name="Abandoned"), town.add_site(name="Seen")
    town.start_work("05-01 07:00", neglected)
    for site in (town.site, seen):
        town.start_work(site=site)
        storm(town, site)
    town.add("inspection", site=seen)
    town.tick()
    first, second, third = rows(town)
    assert first.startswith("Prairie View")
    assert "By end of today Assumed Routine · 0.62 in of rain too" in first
    assert first.count("Inspect the site") == 1
    assert second.startswith("Abandoned Violation")
    assert third.startswith("Seen Inspected today")
    words = town.browser().get("/").words
    assert "2 to inspect, 1 done Up to 0.62 in fell by today." in words


def test_a_lapse_behind_the_next_thing_is_still_named(town):
    town.go("06-08 09:00")
    town.add("work_started", "06-01 07:00")  # With no permit and no notice.
    storm(town)
    assert "2 violations" in rows(town)[0]


def test_a_row_shows_the_latest_photo_that_has_arrived_and_still_counts(town):
    town.go("06-02 09:00")
    town.start_work()
    kept, voided = jpeg(), jpeg("blue")
    town.add("work", "06-01 09:00", photos=[digest(kept)])
    wrong = town.add("work", "06-01 10:00", photos=[digest(voided)])
    town.add("work", "06-01 11:00", photos=["0" * 64])
    for photo in (kept, voided):
        town.put_photo(photo)
    town.add("void", ref=wrong, note="Another site's")
    (src,) = town.browser().get("/").tree.xpath("//li[@data-site]//img/@src")
    assert digest(kept) in src
    assert town.browser().get(src).mimetype == "image/jpeg"
    assert town.browser().get("/sites").tree.xpath("//tbody//img/@src") == [src]
    town.add("work", "06-01 12:00", photos=[digest(voided)])
    (newest,) = town.browser().get("/sites").tree.xpath("//tbody//img/@src")
    assert digest(voided) in newest


@pytest.mark.parametrize(
    ("agent", "start"), [("iPhone", "https://maps.apple.com/?"), ("Android", "https://www.google.")]
)
def test_directions_open_the_phones_own_maps(town, agent, start):
    site = town.add_site(name="Far", latitude=42.5, longitude=-88.25)
    page = town.browser().get(f"/sites/{site}", headers={"User-Agent": agent})
    (link,) = page.tree.xpath("//a[@class='directions']/@href")
    assert link.startswith(start)
    assert link.endswith("=42.5%2C-88.25")


def test_idle_ground_offers_both_and_a_request_shows_as_waiting(town):
    town.go("06-02 09:00")
    town.start_work()
    town.go("11-20 09:00")
    town.add("extension_requested", permit="erosion", until="2027-01-31", note="Late steel")
    page = town.page()
    (idle,) = page.tree.xpath("//li[contains(@class, 'two')]")
    forms = [href.split("?")[0] for href in idle.xpath(".//a[contains(@class, 'button')]/@href")]
    assert forms == ["/record/work", "/record/stabilized"]
    assert "Extension requested, awaiting the city" in page.words
    town.add("permit_extended", until="2027-01-31")
    assert "awaiting the city" not in town.page().words


def test_the_small_chart_never_draws_an_unknown_day_as_dry(town):
    town.go("06-04 12:00")
    town.start_work()
    (chart,) = town.page().tree.xpath("//*[@class='rain-strip']")
    assert len(chart.xpath(".//*[@fill='url(#hatch)']")) == 4
    assert not chart.xpath(".//*[@class='dry']")


def test_saving_an_inspection_leads_to_the_next_site(town):
    town.go("06-08 09:00")
    for site in (town.site, town.add_site(name="Second")):
        town.start_work(site=site)
    town.add("inspection")
    page = town.page(f"?saved={town.entries('inspection')[0]['hash']}")
    assert text(page.tree.get_element_by_id("next-site")).startswith("Second By end of today")


def test_people_to_call_are_links_and_a_typo_is_refused(town):
    crew, path = town.browser(), f"/sites/{town.site}/details"
    assert "Give a number like" in crew.submit(path, {"owner_phone": "call me"}).words
    typed = {"name": "Prairie View", "permittee_phone": "(262) 555-0117 ext. 4"}
    assert crew.submit(path, typed).status_code == 302
    assert town.page().tree.xpath("//*[@class='people']//a/@href")[0] == "tel:2625550117"
    town.start_work("05-01 07:00")
    town.add("permit_transferred", permittee_name="Another firm")
    assert "555-0117" not in text(town.page().tree.xpath("//*[@class='aside']")[0])


def test_the_menu_starts_with_six_and_keeps_the_citys_papers_apart(town):
    town.go("06-02 09:00")
    town.start_work()
    town.add("defect")
    with town.runtime.database.write() as db:
        Installation.of(db).has_city = False
        db.merge(town.users["crew"]).admin = True
    tree = town.page("/record").tree
    likely = [text(link) for link in tree.xpath("//*[@class='likely']//a")]
    assert (len(likely), likely[:2]) == (6, ["Record a repair", "Inspect the site"])
    (group,) = tree.xpath("//details[.//a[contains(@href, '/record/stop_work?')]]")
    assert text(group).startswith("Something the city sent")


def test_mail_and_pages_use_one_word_for_a_lapse(town):
    town.go("06-02 09:00")
    town.start_work()
    town.add("stockpile", "06-01 09:00")
    town.tick("06-21 09:00")
    assert "Violation: was due end of yesterday" in town.page().words
    mail = " ".join(str(message.model_dump()) for message in town.rows(Message))
    assert f"{Standing.VIOLATION.label}. Cover the stockpile now" in mail


def test_a_retired_check_is_named_in_later_reports_and_retired_once(town):
    town.go("06-02 09:00")
    town.start_work()
    why = {"practice": "dewatering", "note": "Nothing is pumped"}
    town.add("check_retired", "06-01 09:00", **why)
    again = town.post({"id": "again", "kind": "check_retired", "at": iso("06-02 08:00"), **why})
    assert again.status_code == 422
    town.add("inspection")
    report = town.page(f"/log/{len(town.entries())}/report.pdf")
    assert "Retired, so not checked Pumped water: Nothing is pumped" in words_of(report.data)


@pytest.mark.long
def test_a_polluted_discharge_opens_a_repair_and_a_record_follows_its_repair(town):
    town.go("06-05 09:00")
    town.site = town.add_site(name="Mesa", **FEDERAL)
    town.add("work_started", "06-01 07:00")
    seen = {"inspector": "A", "hours": "7 to 3", "gallons_a_day": 900, "polluted": True}
    town.add("dewatering_inspection", "06-01 09:00", **seen)
    assert [duty["status"] for duty in town.duties("repair")] == ["overdue"]
    washout = town.add("defect", "06-02 09:00", significant=True)
    record = {"ref": washout, "note": "Rebuilt", "plan_must_change": False}
    town.add("corrective_action", "06-02 10:00", **record)
    town.add("repair", "06-05 08:00", ref=washout)
    logged = [duty for duty in town.duties() if duty["clock"] == "action_log"]
    assert [duty["status"] for duty in logged] == ["open"]
    town.add("corrective_action", **record)
    assert [d["status"] for d in town.duties() if d["clock"] == "action_log"] == ["met"]


def test_todays_storm_keeps_its_own_deadline_beside_an_old_violation(town):
    town.go("06-20 09:00")
    town.start_work()
    storm(town, day="06-20")
    (row,) = rows(town)
    assert "By 8:00 AM tomorrow 0.62 in of rain · routine too Violation: weekly inspection" in row
    assert "Also settles the weekly inspection (Violation)" in town.page().words


def test_asking_for_a_waiver_hides_no_violation(town):
    town.go("06-05 09:00")
    town.start_work()
    town.add("sediment", "06-01 09:00", cause="work")
    town.add("waiver_requested", duty=town.duties("sediment")[0]["key"], note="It rained")
    assert "Violation" in rows(town)[0]
    assert "Waiver requested, awaiting the city" in rows(town)[0]


def test_a_dewatering_inspection_is_one_to_inspect(town):
    town.site = town.add_site(name="Mesa", **FEDERAL)
    for kind in ("work_started", "inspection", "dewatering_started"):
        town.add(kind)
    assert "Today: 1 to inspect" in town.browser().get("/").words


@pytest.mark.parametrize(
    ("typed", "dialled"),
    [
        ("262-555-0100 (24 hours)", "2625550100"),
        ("262-555-0100 - 7am to 5", "2625550100"),
        ("262 555 0100 262 555 0101", "2625550100"),
        ("+1 (262) 555.0100", "+12625550100"),
        ("555-0100", "5550100"),
        ("+525555550100", "+525555550100"),
        ("262555010", None),
    ],
)
def test_only_the_first_number_is_dialled(typed, dialled):
    assert Contact("Owner", None, typed, None).dial == dialled


def test_correcting_the_answer_takes_back_a_retirement_and_the_check_must_exist(town):
    town.start_work()
    why = {"kind": "check_retired", "at": iso("06-01 09:00"), "note": "Nothing is pumped"}
    assert town.post({"id": "typo", "practice": "nonsense", **why}).status_code == 422
    checks = [{"practice": "dewatering", "result": "not_applicable"}]
    town.add("inspection", "06-01 09:00", id="look", checks=checks)
    town.post({"id": "off", "practice": "dewatering", "visit": "look", **why})
    town.add("inspection", "06-01 09:00", corrects="look", checks=[checks[0] | {"result": "ok"}])
    assert [void["ref"] for void in town.entries("void")] == ["off"]


def test_a_total_of_several_days_is_not_drawn_as_one_days_rain(town):
    town.go("06-05 09:00")
    town.start_work()
    town.add("gauge", start=iso("06-01 07:00"), inches=0.3)
    assert "0.30* Fri * A gauge's total" in town.page().words


def test_a_site_wide_defect_is_named_with_its_check(town):
    town.start_work()
    town.add("defect", practice="dewatering", note="Muddy")
    assert "Repair: Pumped water: Muddy" in town.page().words


def test_the_list_of_sites_takes_no_query_for_each_site(town):
    town.go("06-20 09:00")
    town.start_work()
    crew, asked = town.browser(), []
    event.listen(town.runtime.database.engine, "before_cursor_execute", lambda *a: asked.append(a))

    def queries():
        crew.get("/sites")  # An hour's first request is a write.
        asked.clear()
        assert "was due" in crew.get("/sites").words
        return len(asked)

    for_one = queries()
    town.start_work(site=town.add_site(name="Begun"))
    town.add_site(name="Not begun")
    assert queries() == for_one > 0


@pytest.mark.parametrize("more", [0, 4])
def test_with_a_few_sites_the_core_of_each_is_one_tap_away(town, more):
    sites = [town.site, *(town.add_site(name=f"Lot {n}") for n in range(more))]
    for site in sites:
        town.start_work(site=site)
    town.go("06-01 09:00")
    town.add("defect")
    links = {link["href"] for link in town.browser().get("/").page.select("main a")}
    for site in sites:
        assert {f"/sites/{site}/log", f"/sites/{site}/rain"} <= links
        assert {f"/record/{kind}?site={site}" for kind in ("inspection", "gauge")} <= links
