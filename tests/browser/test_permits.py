"""The permit desk, on a phone."""

import pytest
from playwright.sync_api import expect

from inspector.demo.applications import STORMWATER
from tests.browser.steps import all_clear, check_named, choose, press, save, tap
from tests.support.permits import Applicant
from tests.support.town import digest, pdf

pytestmark = pytest.mark.no_worker


def tick_all(page):
    for box in page.get_by_role("checkbox").all():
        box.check()


def approve_sign_and_issue(engineer, director, path):
    director.goto(f"{path}/review")
    tick_all(director)
    director.get_by_label("To the applicant").fill("Sweep the street daily")
    press(director, "Approve")
    expect(director.get_by_role("status").last).to_contain_text("It is approved")
    engineer.goto(path)
    tap(engineer, "Read and sign")
    engineer.get_by_label("Full name").fill("Olive Sample")
    choose(engineer, "Owner")
    tick_all(engineer)
    press(engineer, "Sign")
    expect(engineer.get_by_text("Signed by Olive Sample")).to_be_visible()
    director.reload()
    tap(director, "Issue the permit")
    press(director, "Sign and issue")
    expect(director.get_by_role("link", name="Print the permit")).to_be_visible()


def test_a_failing_peak_is_returned_mended_approved_and_issued_and_the_site_is_inspected(
    town, phone
):
    stormwater = Applicant(town, "stormwater", peaks=[])
    erosion = Applicant(town, "erosion", "b" * 32, stormwater.id).submit()
    engineer, director = phone(), phone("designee")

    stormwater.post("/pages/stormwater-checklist")
    engineer.goto(f"{stormwater.path}/pages/stormwater-checklist")
    engineer.locator("#item_B1_note").fill("Sheet 2")
    expect(engineer.locator("#item_B1").get_by_label("Included")).to_be_checked()
    press(engineer, "Save and go on")
    expect(engineer.get_by_text("Saved as a draft: plan checklist")).to_be_visible()
    stormwater.answer(peaks=[])

    engineer.goto(f"{stormwater.path}/pages/methods")
    expect(engineer.get_by_label("Which program")).to_be_hidden()
    choose(engineer, "Another program")
    expect(engineer.get_by_label("Which program")).to_be_visible()
    choose(engineer, "HEC-HMS")
    press(engineer, "Save and go on")
    peaks = engineer.locator("#peaks")
    peaks.get_by_text("Paste from a spreadsheet").click()
    copied = "\n".join("\t".join(row.values()) for row in STORMWATER["peaks"])
    peaks.get_by_label("Rows for").fill(copied.replace("15.8", "17.9"))
    press(peaks, "Read these rows")
    expect(peaks).to_contain_text("Saved, with 6 rows")
    assert engineer.evaluate("document.documentElement.scrollWidth") <= 360
    tap(engineer, "Check and submit")
    expect(engineer.locator("#peak")).to_contain_text(
        "FailsOutfall 1, 100-year. Before development: 16.4 cfs"
    )
    press(engineer, "Submit to the city")
    expect(engineer.get_by_text("The city has your application")).to_be_visible()

    director.goto("/")
    tap(director, "2 permit applications")
    tap(director.get_by_role("row").filter(has_text="Stormwater"), "Heron Ridge")
    tap(director, "Review it")
    director.locator("#peak summary", has_text="Comment").click()
    director.get_by_label("Comment: Peak discharge").fill("Enlarge the basin")
    press(director, "Approve")
    expect(director.get_by_role("alert")).to_contain_text("Peak discharge (2.02 B.1) fails.")
    press(director, "Return for changes")
    expect(director.get_by_text("The application is returned")).to_be_visible()

    engineer.reload()
    expect(engineer.get_by_text("Enlarge the basin")).to_be_visible()
    tap(engineer, "Make the changes")
    engineer.get_by_label("Peak discharge, row 6: With detention").fill("15.8")
    tap(engineer, "Check and submit")  # Leaving by the list of pages saves the figure.
    press(engineer, "Submit it again")
    expect(engineer.get_by_text("Version 2 submitted")).to_be_visible()
    for application in (stormwater, erosion):
        approve_sign_and_issue(engineer, director, application.path)

    engineer.reload()
    tap(engineer, "Open the site")
    engineer.get_by_role("link", name="Inspect", exact=True).click()
    expect(engineer.locator("#conditions")).to_contain_text("Sweep the street daily")
    all_clear(engineer)
    choose(check_named(engineer, "Site entrance"), "Not in yet")
    choose(inlets := check_named(engineer, "Curb inlet"), "Needs repair", "3")
    inlets.get_by_label("What is wrong").fill("Torn")
    save(engineer)

    site = stormwater.row.site_id
    controls = {entry["name"]: entry["id"] for entry in town.entries("control_installed", site)}
    checks = {
        c["ref"]: c["result"] for c in town.entries("inspection", site)[0]["checks"] if "ref" in c
    }
    assert checks == {controls["East silt fence"]: "ok", controls["Curb inlet"]: "needs_repair"}
    (defect,) = town.entries("defect", site)
    assert (len(controls), defect["ref"], defect["units"]) == (2, controls["Curb inlet"], [3])
    assert [entry["number"][:2] for entry in town.entries("permit_issued", site)] == ["SW", "EC"]
    expect(engineer.get_by_text("Planned, not in yet")).to_have_count(1)


def test_adding_controls_offers_those_that_the_permit_plans(town, phone):
    site = Applicant(town, "erosion").all_the_way()
    page = phone()
    page.goto(f"/sites/{site}")
    page.locator("#first-steps").get_by_text("Add controls").click()
    page.get_by_label("East silt fence").check()
    page.get_by_label("Curb inlet").check()
    page.locator("[data-control=silt_fence] [type=checkbox]").check()
    save(page)
    logged = town.entries("control_installed", site)
    assert {(entry["name"], entry["practice"], entry.get("count")) for entry in logged} == {
        ("East silt fence", "silt_fence", None),
        ("Curb inlet", "inlet_protection", 4),
        ("Silt fence", "silt_fence", None),
    }
    expect(page.get_by_text("Planned, not in yet")).to_have_count(1)
    page.goto(f"/record/controls?site={site}")
    expect(page.locator("#from-permit strong")).to_have_text(["Site entrance"])


def test_pasted_columns_are_matched_by_hand(town, phone):
    applicant, page = Applicant(town, "stormwater"), phone()
    page.goto(f"{applicant.path}/pages/summary")
    peaks = page.locator("#peaks")
    peaks.get_by_text("Paste from a spreadsheet").click()
    peaks.get_by_label("Rows for").fill("Outfall\tStorm\tReleased\tLimit\nOutfall 1\t100\t17.9\t16")
    press(peaks, "Read these rows")
    peaks.get_by_label("Released").select_option(label="With detention (cfs)")
    peaks.get_by_label("Limit").select_option(label="Leave it out")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    press(peaks, "Read these rows")
    expect(page.locator(".doubts")).to_contain_text("FailsOutfall 1, 100-year")
    assert applicant.row.answers["peaks"][-1] == STORMWATER["peaks"][-1] | {"detained": "17.9"}


def test_an_as_built_pdf_is_attached_and_outlasts_a_correction(town, phone):
    town.add("permit_issued", permit="stormwater")
    page, certificate = phone(), pdf(1)
    page.goto(f"/record/as_built_certified?site={town.site}")
    tap(page, "I have it as a PDF")
    page.get_by_label("Engineer").fill("Eden Sample")
    page.get_by_label("License number").fill("SAMPLE-1")
    file = {"name": "as-built.pdf", "mimeType": "application/pdf", "buffer": certificate}
    page.get_by_label("The stamped certificate").set_input_files(file)
    press(page, "Save to the log")
    tap(page, "See the entry")
    tap(page, "Correct")
    page.get_by_label("License number").fill("SAMPLE-2")
    save(page)
    logged = [(e["license"], e["file"]) for e in town.entries("as_built_certified")]
    assert logged == [("SAMPLE-1", digest(certificate)), ("SAMPLE-2", digest(certificate))]
