"""The inspection's bar, retired checks, the gauge's notice and the way to the next site."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from inspector.core.runtime import utc_now
from tests.browser.steps import (
    all_clear,
    attach,
    check_named,
    choose,
    draft_stored,
    not_applicable,
    open_form,
    press,
    ready_for_no_signal,
    save,
    sign_offline,
)
from tests.support.logs import ZONE
from tests.support.town import digest, jpeg


def start(town, days, site=None):
    at = f"{(utc_now() - timedelta(days=days)).astimezone(ZONE):%FT%R}"
    town.add("work_started", at, site=site)


@pytest.mark.no_worker
def test_the_bar_counts_moves_on_and_becomes_sign_with_its_statement(town, phone):
    start(town, 3)
    page = phone()
    open_form(page, town, "inspection")
    expect(page.locator(".check :checked")).to_have_count(0)
    expect(page.locator("#answered")).to_have_text("0 of 12")
    first, second, *rest = page.locator(".check").all()
    expect(first.get_by_label("N/A")).to_be_hidden()
    for check in (first, *rest):
        choose(check, "OK")
    press(page, "Next")
    expect(second.get_by_label("OK", exact=True)).to_be_focused()
    expect(second).to_be_in_viewport()
    expect(page.locator("#answered")).to_have_text("11 of 12")
    not_applicable(second)
    press(page, "Next")
    expect(page.get_by_label("Clear")).to_be_focused()
    expect(page.locator("#signing")).to_be_hidden()
    expect(page.get_by_label("Inspector")).to_be_hidden()
    choose(page, "Clear", "No")
    press(page, "Paving")
    expect(page.locator("#save")).to_have_text("Sign and save")
    expect(page.locator("#statement")).to_be_in_viewport()
    assert not town.entries("inspection")
    save(page)
    results = [check["result"] for check in town.entries("inspection")[0]["checks"]]
    assert results == ["ok", "not_applicable", *["ok"] * 10]


@pytest.mark.no_worker
def test_a_common_defect_is_one_tap_and_a_later_tap_takes_it_back(town, phone):
    start(town, 3)
    fence = town.add("control_installed", practice="silt_fence", name="North line")
    page = phone()
    open_form(page, town, "defect")
    page.get_by_label("North line").check()
    press(page, "Torn")
    page.get_by_role("button", name="Undercut").dblclick()
    page.wait_for_timeout(450)  # Longer than a double tap.
    press(page, "Torn")
    expect(page.get_by_role("button", name="Undercut")).to_have_attribute("aria-pressed", "true")
    save(page)
    assert [(one["ref"], one["note"]) for one in town.entries("defect")] == [(fence, "Undercut")]


@pytest.mark.no_worker
def test_a_check_is_retired_with_a_reason_and_the_city_is_still_asked(town, phone):
    start(town, 3)
    page = phone()
    open_form(page, town, "inspection")
    all_clear(page)
    not_applicable(check := check_named(page, "Pumped water"))
    check.get_by_label("It never applies here").check()
    page.locator("#save").click()
    expect(page.get_by_role("alert")).to_contain_text("Pumped water: Say why it never applies.")
    check.get_by_label("Why not").fill("Nothing is pumped")
    save(page)
    (retired,) = town.entries("check_retired")
    assert retired["note"] == "Nothing is pumped"
    open_form(page, town, "inspection")
    expect(page.locator("#answered")).to_have_text("0 of 11")
    open_form(city := phone("staff"), town, "city_visit")
    expect(check_named(city, "Pumped water")).to_be_visible()
    town.add("check_restored", ref=retired["id"])
    open_form(page, town, "inspection")
    expect(page.locator("#answered")).to_have_text("0 of 12")


def test_with_no_signal_the_gauge_says_what_is_owed_and_saving_leads_on(town, phone):
    start(town, 6)
    start(town, 6, other := town.add_site(name="Second site"))
    page = phone()
    ready_for_no_signal(page)
    page.context.set_offline(True)
    open_form(page, town, "gauge")
    page.get_by_label("Rain in the gauge").fill("0.49")
    expect(page.locator("#rain-owed")).to_be_hidden()
    page.get_by_role("button", name="0.5", exact=True).tap()
    expect(page.locator("#rain-owed")).to_contain_text("An inspection will be owed")
    open_form(page, town, "inspection")
    all_clear(page)
    sign_offline(page)
    following = page.locator("#next-site").get_by_role("link", name="Inspect")
    expect(following).to_have_attribute("href", f"/record/inspection?site={other}")


@pytest.mark.no_worker
def test_a_site_that_only_awaits_the_city_comes_last_as_at_a_desk(town, phone):
    town.add("repair", ref=town.add("defect", by="staff"), photos=["a" * 64])
    town.add("stockpile", site=town.add_site(name="Second site"))
    page = phone()
    page.goto("/phone")
    expect(page.locator("#sites h3")).to_have_text(["Second site", "Prairie View"])


@pytest.mark.no_worker
def test_one_form_adds_two_of_a_kind_with_a_photo_and_keeps_its_draft(town, phone):
    page = phone()
    open_form(page, town, "controls")
    fence = page.locator("[data-control=silt_fence]")
    fence.get_by_role("checkbox").check()
    attach(fence, "control", jpeg())
    fence.get_by_role("button", name="Add another").dblclick()
    page.locator("[data-part=name]:visible").last.fill("Silt fence 2 east")
    expect(page.locator("#unsent")).to_contain_text("1 draft")
    draft_stored(page)
    page.reload()
    expect(page.locator("#draft")).to_be_visible()
    save(page)
    added = [(one["name"], one.get("photos")) for one in town.entries("control_installed")]
    assert added == [("Silt fence", [digest(jpeg())]), ("Silt fence 2 east", None)]


@pytest.mark.no_worker
@pytest.mark.meets_questions
def test_answers_that_contradict_their_check_are_asked_about(town, phone):
    start(town, 3)
    town.add("defect", ref=town.add("control_installed", name="North line"), note="Torn")
    page = phone()
    open_form(page, town, "inspection")
    choose(piles := check_named(page, "Stockpiles"), "Needs repair")
    piles.get_by_label("What is wrong").fill("Uncovered")
    all_clear(page)
    page.locator("#save").click()
    asked = expect(page.locator("#questions"))
    asked.to_contain_text("North line is marked OK, but this stays open")
    asked.to_contain_text("Stockpiles is not marked Needs repair, so its note and photos are left")
