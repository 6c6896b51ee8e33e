"""A pond's inspection, on a phone with no signal."""

from datetime import timedelta

from playwright.sync_api import expect

from inspector.core.runtime import utc_now
from inspector.models.tables import Site
from tests.browser.steps import all_sent, check_named, choose, ready_for_no_signal, sign_offline


def test_a_pond_that_is_due_is_inspected_offline_with_its_own_checks(town, phone, link):
    added = town.browser("staff").fill("/facilities/new", name="North Pond", interval_months="1")
    pond = added.location.rpartition("/")[2]
    town.add("city_visit", by="staff", site=pond, at=(utc_now() - timedelta(days=5)).isoformat())
    town.add("defect", by="staff", site=pond, note="Litter")
    page = phone("staff", link.url)
    ready_for_no_signal(page)
    link.cut()
    page.goto(f"/record/city_visit?site={pond}")
    expect(page.locator("h1")).to_have_text("Inspect the facility")
    bank = check_named(page, "Embankment")
    choose(bank, "Needs repair")
    bank.get_by_label("What is wrong").fill("Burrows")
    for part in ("#controls", "#gauge", "[data-field=earth_worked]"):
        expect(page.locator(part)).to_be_hidden()
    sign_offline(page)
    link.mend()
    all_sent(page, 60)
    found = town.entries("defect", pond)[-1]
    assert (found["practice"], bool(found["fix_by"])) == ("embankment", True)
    assert town.entries("city_visit", pond)[-1]["type"] == "routine"
    (site,) = (site for site in town.rows(Site) if site.is_facility)
    assert site.inspection_due > utc_now() + timedelta(days=27, hours=12)
