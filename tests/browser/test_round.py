"""The whole loop, in Chromium at phone size."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from inspector.core.runtime import utc_now
from tests.browser.steps import (
    all_clear,
    attach,
    check_named,
    choose,
    not_applicable,
    open_form,
    press,
    save,
    tap,
    upload,
)
from tests.support.logs import ZONE
from tests.support.mail import link_in
from tests.support.town import CREW, OWNER, digest, jpeg


def days_ago(days):
    return f"{(utc_now() - timedelta(days=days)).astimezone(ZONE):%Y-%m-%dT%H:%M}"


@pytest.mark.core
def test_a_contractor_inspects_finds_a_defect_and_repairs_it(town, phone):
    town.start_work(days_ago(9))
    fence = town.add("control_installed", days_ago(2))
    town.add("control_removed", ref=town.add("control_installed", days_ago(2), name="Old pad"))
    overall, before, after = jpeg("green"), jpeg("brown"), jpeg("black")

    page = phone()
    tap(page, "Inspect the site")
    expect(page.locator(".check")).to_have_count(1 + 12)
    expect(page.locator("#entry :checked:not([name=type])")).to_have_count(0)
    all_clear(page)
    line = check_named(page, "South line")
    choose(line, "Needs repair")
    line.get_by_label("What is wrong").fill("Undercut at the low point")
    attach(line, "found", before)
    attach(page, "entry", overall)
    not_applicable(check_named(page, "Pumped water"))
    page.get_by_label("Rain in the gauge").fill("0,2")
    page.get_by_label("Gauge last emptied").fill(days_ago(1))
    save(page)

    (inspection,), (defect,), (gauge,) = (
        town.entries(kind) for kind in ("inspection", "defect", "gauge")
    )
    assert inspection["checks"][0] == {
        "ref": fence,
        "result": "needs_repair",
        "found": defect["id"],
    }
    assert {"practice": "dewatering", "result": "not_applicable"} in inspection["checks"]
    answers = [
        inspection[name] for name in ("inspector", "type", "weather", "earth_worked", "photos")
    ]
    assert answers == ["Crew Sample", "weekly", "Cloudy", True, [digest(overall)]]
    assert (defect["ref"], defect["photos"], gauge["inches"]) == (fence, [digest(before)], 0.2)
    assert len(town.entries("work")) == 1
    assert [duty["status"] for duty in town.duties("weekly")] == ["late", "open"]

    page.goto("/")
    tap(page, "Record a repair")
    expect(page.get_by_label("Undercut at the low point")).to_be_checked()
    attach(page, "entry", after)
    save(page)
    assert [duty["status"] for duty in town.duties("repair")] == ["met"]
    page.reload()
    tap(page, "Repair")
    for half, photo in zip(page.locator(".pair img").all(), (before, after), strict=True):
        half.scroll_into_view_if_needed()
        expect(half).to_have_js_property("naturalWidth", 64)
        assert digest(photo) in half.get_attribute("src")
    assert page.request.get(f"/api/v1/sites/{town.site}/photos/{digest(after)}").body() == after


@pytest.mark.core
def test_a_designee_issues_and_lifts_an_order(town, phone, smtp):
    city, crew = phone("designee"), phone()
    tap(city, "Sites")
    tap(city, "Prairie View")
    tap(city, "Stop work")
    choose(city, "The erosion control plan is not being followed")
    city.get_by_label("What was found").fill("No inlet is guarded.")
    city.get_by_label("What will lift").fill("Guarded inlets.")
    city.get_by_label("Add photos").set_input_files([upload(jpeg())])
    press(city, "Preview the order")
    press(city, "Sign and issue")
    expect(city.get_by_role("status")).to_contain_text("The order is issued")
    assert town.entries("stop_work")[0]["photos"] == [digest(jpeg())]

    crew.reload()
    expect(crew.locator(".order")).to_contain_text("Stop-work order: Prairie View")
    tap(crew, "Stop-work order: Prairie View")
    crew.get_by_text("Why, and what lifts it").click()
    expect(crew.locator(".order")).to_contain_text("No inlet is guarded.", use_inner_text=True)
    expect(crew.get_by_role("link", name="Lift the order")).to_have_count(0)
    open_form(crew, town, "work")
    expect(crew.locator(".order")).to_contain_text("plan is not being followed")
    expect(crew.locator(".order")).to_be_visible()

    tap(city, "Lift the order")
    expect(city.locator("#entry :checked")).to_have_count(1)
    save(city)
    expect(city.locator(".order")).to_have_count(0)
    town.tick()
    for address in (CREW, OWNER):
        subjects = [message["Subject"] for message in smtp.to(address)]
        assert subjects == ["Stop-work order: Prairie View", "Stop-work order lifted: Prairie View"]


def test_findings_are_put_right_on_the_spot_and_open_ones_are_not_doubled(town, phone):
    fence, pad = town.add("control_installed"), town.add("control_installed", name="Gate pad")
    still_down, mended = town.add("defect", ref=fence), town.add("defect", ref=pad)
    page = phone()
    open_form(page, town, "inspection")
    all_clear(page)
    choose(check_named(page, "South line"), "Needs repair")
    check_named(page, "Gate pad").get_by_label("Record as fixed").check()
    street = check_named(page, "Streets and neighbors")
    choose(street, "Needs repair", "The work", "Fixed on the spot")
    street.get_by_label("What is wrong").fill("Mud tracked out")
    attach(street, "after", jpeg())
    save(page)
    assert {d["subject"]: d["status"] for d in town.duties("repair")} == {
        still_down: "open",
        mended: "met",
    }
    assert [duty["status"] for duty in town.duties("sediment")] == ["met"]
    assert town.entries("cleanup")[0]["photos"] == [digest(jpeg())]


def test_a_mail_scanner_that_runs_scripts_changes_nothing(town, phone, smtp):
    town.add("defect")
    town.stranger().submit("/forgot", {"email": CREW})
    town.tick()
    links, page, requests = [link_in(message) for message in smtp.messages], phone(), []
    page.on("request", lambda request: requests.append(request.method))
    for link in links:
        assert page.goto(link, wait_until="networkidle").ok
    assert (len(links), set(requests), len(town.entries())) == (2, {"GET"}, 1)
    page.goto(links[0])
    page.get_by_label("New password").fill("a brand new phrase")
    press(page, "Set it and sign in")
    expect(page.get_by_role("status")).to_contain_text("Your password is set")
