"""Forms that follow a site's rulebooks, in Chromium at phone size."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import all_clear, attach, check_named, choose, open_form, press, save, tap
from tests.browser.test_round import days_ago
from tests.support.rulebooks import FEDERAL
from tests.support.town import jpeg

pytestmark = pytest.mark.no_worker


def test_a_site_under_the_federal_permit_from_its_form_to_a_corrective_action(town, phone):
    page = phone()
    page.goto("/sites/new")
    page.get_by_label("Site name").fill("Mesa Lot")
    expect(page.get_by_label("Every 7 days", exact=True)).to_be_hidden()
    page.get_by_label("City of Whitewater's permit").uncheck()
    page.get_by_label("EPA's permit").check()
    choose(page, "Every 14 days, and after rain")
    press(page, "Add the site")
    town.site = page.url.rpartition("/")[2]
    town.add("work_started", days_ago(3))
    town.add("control_installed", days_ago(3))

    open_form(page, town, "inspection")
    expect(page.locator(".check")).to_have_count(1 + 9)
    all_clear(page)
    page.get_by_label("Title").fill("Foreman")
    page.get_by_label("Qualification").fill("EPA's course")
    choose(fence := check_named(page, "South line"), "Needs repair")
    press(fence, "Undercut")
    choose(fence, "It needs a new control or a major repair", "Fixed on the spot")
    save(page)
    (defect,) = town.entries("defect")
    assert (defect["note"], defect["significant"]) == ("Undercut", True)

    tap(page, "Sign a corrective action")
    expect(page.get_by_label("Title")).to_have_value("Foreman")
    page.get_by_label("What was done").fill("Rebuilt")
    choose(page, "No")
    save(page)
    assert "what was done about it" in town.entries("corrective_action")[0]["certification"]
    assert [duty["status"] for duty in town.duties("action_log")] == ["met"]


@pytest.mark.no_worker
def test_a_corrective_action_starts_from_what_the_repair_said(town, phone):
    town.site = town.add_site(**FEDERAL)
    town.add("work_started", days_ago(3))
    town.add("repair", ref=town.add("defect", days_ago(1), significant=True), note="Regraded")
    page = phone()
    tap(page, "Sign a corrective action")
    expect(page.get_by_label("What was done")).to_have_value("Regraded")


def test_a_snow_covered_site_has_a_short_inspection(town, phone):
    town.start_work(days_ago(9))
    town.add("control_installed", days_ago(9))
    broken = town.add("control_installed", days_ago(9), name="Gate fence")
    town.add("defect", days_ago(1), ref=broken)
    page = phone()
    open_form(page, town, "inspection")
    expect(page.get_by_label("Snow covers the site")).to_have_count(0)
    expect(page.get_by_label("Qualification")).to_have_count(0)

    page.goto("/")
    tap(page, "Winter")
    choose(page, "Frozen, with no earthwork", "Prairie View")
    expect(page.get_by_text("No relief").first).to_be_visible()
    press(page, "Mark the sites")
    open_form(page, town, "inspection")
    page.get_by_label("Snow covers the site").check()
    expect(page.locator(".check:visible")).to_have_count(1 + 5)
    for ok in page.locator(".check:visible").get_by_label("OK", exact=True).all():
        ok.check()
    choose(page, "Snow", "No")
    page.get_by_label("Phase of construction").fill("Shut down")
    save(page)
    (short,) = town.entries("inspection")
    assert (short["snow_covered"], len(short["checks"])) == (True, 6)


def test_dewatering_is_started_inspected_and_stopped(town, phone):
    town.site = town.add_site(**FEDERAL)
    page = phone()
    open_form(page, town, "dewatering_started")
    save(page)
    page.locator(".duty .button", has_text="Inspect the dewatering").click()
    for label, typed in (("Title", "Foreman"), ("began and ended", "7 to 3"), ("Gallons", "900")):
        page.get_by_label(label).fill(typed)
    choose(page, "No")
    attach(page, "entry", jpeg())
    save(page)
    open_form(page, town, "dewatering_stopped")
    save(page)
    assert [duty["status"] for duty in town.duties("dewatering")] == ["met"]
