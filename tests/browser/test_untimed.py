"""Correcting an entry that came with only a date."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import choose, open_form, save
from tests.support.logs import iso

pytestmark = pytest.mark.no_worker


def test_a_correction_keeps_the_date_alone_until_a_time_is_given(town, phone):
    visit = town.add("inspection", "2024-05-20 12:00", untimed=True, earth_worked=True)
    (work,), page = town.entries("work"), phone()
    day, time = page.locator("#at"), page.get_by_label("Time of day")

    def correct():
        open_form(page, town, "inspection", f"&corrects={visit}")

    def saved():
        save(page)
        found = (town.get(f"entry?id={one}")["entry"] for one in (visit, work["id"]))
        (timing,) = {(one["at"].replace(".000", ""), bool(one.get("untimed"))) for one in found}
        return timing

    correct()
    expect(day).to_have_value("2024-05-20")
    expect(time).to_have_value("")
    choose(page, "Cloudy")
    assert saved() == (iso("2024-05-20 12:00"), True)

    correct()
    day.fill("2094-05-21")
    page.locator("#save").click()
    expect(page.locator("[data-field=at] .error")).to_contain_text("in the future")
    day.fill("2024-05-21")
    assert saved() == (iso("2024-05-21 12:00"), True)

    correct()
    time.fill("12:00")
    assert saved() == (iso("2024-05-21 12:00"), False)

    correct()
    expect(time).to_have_value("12:00")
    time.fill("08:30")
    assert saved() == (iso("2024-05-21 08:30"), False)

    correct()
    time.fill("")
    assert saved() == (iso("2024-05-21 12:00"), True)


def test_a_draft_keeps_its_new_date_when_another_tab_adds_a_time(town, phone):
    work, page = town.add("work_started", "2024-05-20 12:00", untimed=True), phone()
    open_form(page, town, "work_started", f"&corrects={work}")
    page.locator("#at").fill("2024-05-22")
    town.add("work_started", "2024-05-20 07:00", corrects=work, untimed=False, note="Early")
    page.locator("#save").click()
    expect(page.locator("#refusal")).to_contain_text("shows those changes with yours")
    expect(page.locator("#at")).to_have_value("2024-05-22")
    save(page)
    found = town.get(f"entry?id={work}")["entry"]
    assert (found["at"][:16], found["untimed"], found["note"]) == (
        "2024-05-22T12:00",
        True,
        "Early",
    )
