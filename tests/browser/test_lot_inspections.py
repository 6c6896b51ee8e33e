"""Lots on the phone's forms."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import (
    ago,
    all_clear,
    all_sent,
    attach,
    choose,
    draft_stored,
    open_form,
    press,
    ready_for_no_signal,
    save,
    send_now,
    sign_offline,
    unfold,
)
from tests.browser.subdivision import line, pick
from tests.support.town import digest, jpeg


@pytest.fixture
def lots(town):
    town.start_work(ago(days=3))
    states = {"1": "active", "2": "active", "3": "not_started"}
    town.add("lots_added", ago(days=2), lots=[{"name": n, "state": s} for n, s in states.items()])


def said(town, kind):
    return [(one.get("lot"), one.get("note")) for one in town.entries(kind)]


def lot_lines(page):
    return page.locator(".check [data-part=name]").filter(has_text="Lot ")


def test_each_failure_is_its_own_entry_and_lots_change_with_no_signal(town, lots, phone, link):
    page = phone(url=link.url)
    ready_for_no_signal(page)
    link.cut()
    open_form(page, town, "inspection")
    unfold(page, "stabilize a lot")
    choose(page, "2", "3")
    all_clear(page)
    choose(first := line(page, "Lot 1"), "Needs repair")
    pick(first, "Silt fence", "Torn")
    attach(first, "found", jpeg())
    press(page, "Another defect on this lot")
    pick(second := line(page, "Lot 1, defect 2"), "Streets and neighbors", "Mud on the street")
    choose(second, "The work", "Fixed on the spot")
    attach(second, "found", jpeg("red"))
    draft_stored(page)
    page.reload()
    press(page, "Another defect on this lot")
    pick(line(page, "Lot 1, defect 3"), "Waste and materials", "Litter")
    sign_offline(page)

    open_form(page, town, "inspection")
    expect(lot_lines(page)).to_have_text(["Lot 1", "Lot 3"])
    all_clear(page)
    choose(line(page, "Lot 1"), "Needs repair", "Fixed on the spot")
    page.locator("#save").click()
    expect(page.get_by_role("alert")).to_contain_text("Several defects are open here")
    line(page, "Lot 1").get_by_label("Fixed on the spot").uncheck()
    choose(page, "Record as fixed: Lot 1: Waste and materials; Litter")
    sign_offline(page)
    link.mend()
    send_now(page)
    all_sent(page)

    assert said(town, "defect") == [("1", "Silt fence; Torn"), ("1", "Waste and materials; Litter")]
    (fence, litter), (mud,) = town.entries("defect"), town.entries("sediment")
    assert (fence["photos"], mud["photos"]) == ([digest(jpeg())], [digest(jpeg("red"))])
    assert (mud["lot"], town.entries("cleanup")[0]["ref"]) == ("1", mud["id"])
    assert [repair["ref"] for repair in town.entries("repair")] == [litter["id"]]
    again = town.entries("inspection")[1]["checks"]
    assert {"lot": "1", "result": "needs_repair", "found": fence["id"]} in again
    (site,) = town.api().get("/api/v1/bundle").json["sites"]
    assert [lot["state"] for lot in site["lots"]] == ["active", "stabilized", "active"]


@pytest.mark.no_worker
def test_a_draft_outlasts_changes_to_its_lots_and_can_be_corrected(town, lots, phone):
    old = town.add("defect", ago(days=1), lot="2", note="Rut")
    page = phone()
    open_form(page, town, "inspection")
    all_clear(page)
    choose(line(page, "Lot 2"), "Record as fixed: Lot 2: Rut")
    choose(line(page, "Lot 1"), "Needs repair")
    pick(line(page, "Lot 1"), "Silt fence", "Torn")
    press(page, "Another defect on this lot")
    pick(line(page, "Lot 1, defect 2"), "Tracking pad", "Bypassed")
    draft_stored(page)
    town.add("lot_renamed", ago(hours=1), lot="1", name="1A")
    town.add("lots_sold", ago(hours=1), lots=["2"], buyer="Oak Homes")
    town.add("lots_changed", ago(hours=1), lots=["3"], state="active")
    page.reload()
    expect(line(page, "Lot 3").locator(":checked")).to_have_count(0)
    choose(line(page, "Lot 3"), "OK")
    save(page)
    (inspection,) = town.entries("inspection")
    answers = {check["lot"]: check["result"] for check in inspection["checks"] if "lot" in check}
    assert answers == {"1A": "needs_repair", "2": "ok", "3": "ok"}
    assert said(town, "defect")[1:] == [
        ("1A", "Silt fence; Torn"),
        ("1A", "Tracking pad; Bypassed"),
    ]
    assert [repair["ref"] for repair in town.entries("repair")] == [old]

    open_form(page, town, "inspection", f"&corrects={inspection['id']}")
    choose(line(page, "Lot 1A"), "OK")
    choose(line(page, "Lot 3"), "Needs repair")
    pick(line(page, "Lot 3"), "Silt fence", "Undercut")
    save(page)
    owed = [duty["subject"] for duty in town.duties("repair") if not duty["closed"]]
    assert owed == [one["id"] for one in town.entries("defect") if one.get("lot") == "3"] != []


@pytest.mark.no_worker
def test_the_city_sees_the_crews_answer_and_makes_a_finding_on_a_lot(town, lots, phone):
    town.add("inspection", ago(days=1), checks=[{"lot": "1", "result": "needs_repair"}])
    page = phone("staff")
    open_form(page, town, "city_visit")
    expect(line(page, "Lot 1").locator(".theirs")).to_contain_text("Needs repair")
    expect(page.get_by_text("stabilize a lot")).to_have_count(0)
    choose(line(page, "Lot 2"), "Needs repair")
    pick(line(page, "Lot 2"), "Inlet protection", "Clogged")
    choose(page, "Cloudy", "Yes")
    save(page)
    finding = town.entries("defect")[-1]
    assert (finding["lot"], finding["side"], "fix_by" in finding) == ("2", "city", True)


@pytest.mark.no_worker
def test_forms_offer_a_lot_only_where_there_are_lots_and_store_english(town, lots, phone):
    page, plain = phone(), town.add_site(name="One house")
    for kind in ("defect", "stabilized"):
        open_form(page, town, kind, site=plain)
        expect(page.locator("#entry select")).to_have_count(0)
    assert not page.evaluate("performance.getEntries().some(({ name }) => /lots.js/.test(name))")
    page.goto("/account")
    press(page, "Español")
    open_form(page, town, "defect")
    page.get_by_label("Lote").select_option(label="Lote 2")
    pick(page, "Cerca de sedimentos")
    page.locator(".faults button").first.click()
    page.locator("#save").click()
    page.wait_for_url(lambda url: "/record" not in url)
    open_form(page, town, "stabilized")
    page.get_by_label("Lote").select_option(label="Lote 1")
    page.locator("#save").click()
    page.wait_for_url(lambda url: "/record" not in url)
    expect(page.locator("#send")).to_be_hidden()
    assert said(town, "defect") == [("2", "Silt fence; Torn")]
    assert town.entries("stabilized")[0]["area"] == "Lot 1"
