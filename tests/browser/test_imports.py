"""Bringing a table in, on a phone."""

import pytest
from playwright.sync_api import expect

from inspector.models.tables import ReadingRow
from tests.browser.steps import press, upload

pytestmark = pytest.mark.no_worker
SHEET = "Zeit,Wert,Menge\n2026-06-12 07:00,25,3\n2026-06-13 07:00,0,4\n2026-06-14 07:00,150,2\n"


def choose_file(page, town, content):
    page.goto(f"/sites/{town.site}/rain/files")
    page.locator("#file").set_input_files(upload(content.encode(), "rain.csv"))
    press(page, "Read the file")


def test_choices_are_asked_changed_and_remembered(town, phone):
    town.start_work("2026-06-01 07:00")
    page = phone()
    choose_file(page, town, SHEET)
    expect(page.locator(".first-rows tbody tr")).to_have_count(3)
    for answer in ("Wert", "Inches"):
        page.get_by_role("radio", name=answer).check()
        press(page, "Go on")
    expect(page.get_by_role("alert")).to_contain_text("Line 4: read in inches")

    page.get_by_label("Size of a tip").fill("0.01in")
    press(page, "Read it again")
    expect(page.locator(".result")).to_have_text("1.75 in of rain")

    # A change that has not been previewed is never stored.
    page.get_by_label("Time zone").select_option("America/Denver")
    press(page, "Add these readings")
    expect(page.locator("main")).to_contain_text("Nothing was saved")
    assert town.rows(ReadingRow) == []
    press(page, "Add these readings")
    expect(page.locator("main")).to_contain_text("3 readings added")
    assert {row.end.hour for row in town.rows(ReadingRow)} == {13}

    choose_file(page, town, SHEET.replace("-06-", "-07-"))
    expect(page.locator(".result")).to_have_text("1.75 in of rain")
    expect(page.get_by_label("Time zone")).to_have_value("")
    expect(page.locator("#timezone option:checked")).to_have_text("America/Denver")
    page.get_by_label("C, Menge").select_option("Rain")
    press(page, "Read it again")
    expect(page.locator(".result")).to_have_text("0.09 in of rain")

    other = phone("staff")
    choose_file(other, town, SHEET)
    expect(other.locator(".questions")).to_contain_text("no rain column")
