"""How little a thumb has to do. Taps are counted by the page, and typing is not allowed."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import (
    ago,
    all_clear,
    all_sent,
    check_named,
    choose,
    open_form,
    press,
    save,
    tap,
    unfold,
    upload,
)
from tests.browser.subdivision import ACTIVE, COUNT_TAPS, subdivision_entries, visit_subdivision
from tests.support.mail import text_of
from tests.support.town import digest, jpeg

pytestmark = [pytest.mark.no_worker, pytest.mark.meets_questions]

BREAK_DRAFTS = """
    const { getAll } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.getAll = function (range) {
        if (this.name === "drafts") throw new Error("gone");
        return getAll.call(this, range);
    };
"""


def taps(page):
    return int(page.evaluate("sessionStorage.taps"))


@pytest.fixture
def home(town, phone):
    town.start_work(ago(days=3))

    def open_home(**options):
        page = phone(**options)
        page.add_init_script(COUNT_TAPS)
        page.reload()
        return page

    return open_home


@pytest.mark.core
@pytest.mark.parametrize(("first", "extra"), [(True, 5), (False, 4)])
def test_an_all_clear_inspection_is_a_tap_a_check_and_at_most_five_more(town, home, first, extra):
    town.add("control_installed", name="Inlets", count=30)
    if not first:
        town.add("inspection", ago(days=1), phase="Utilities")
    page = home()
    page.get_by_role("link", name="Inspect", exact=True).tap()
    expect(page.locator(".check")).to_have_count(13)
    for ok in page.get_by_label("OK", exact=True).all():
        ok.tap()
    choose(page, "Clear", "Yes")
    if first:
        press(page, "Utilities")
    expect(page.locator("#signing")).to_contain_text("Crew Sample")
    save(page)
    assert taps(page) == 13 + extra
    inspection = town.entries("inspection")[-1]
    assert [inspection[n] for n in ("phase", "inspector", "type")] == [
        "Utilities",
        "Crew Sample",
        "weekly",
    ]
    assert inspection["certification"].startswith("I certify that this inspection was made")
    assert "position" not in inspection


def test_a_subdivision_with_eight_active_lots_and_two_defects_is_under_35_taps(town, home):
    for entry in subdivision_entries():
        town.add(when=ago(days=2), **entry)
    page = home()
    visit_subdivision(page, town.site)
    assert taps(page) == 33
    checks = town.entries("inspection")[-1]["checks"]
    assert (len(checks), [check["lot"] for check in checks if "lot" in check]) == (23, ACTIVE)
    assert [(one["lot"], one["note"], len(one["photos"])) for one in town.entries("defect")] == [
        ("12", "Silt fence; Torn", 1),
        ("34", "Waste and materials; Litter", 1),
    ]
    assert len(town.duties("repair")) == 2


@pytest.mark.core
def test_a_repair_with_its_after_photo_is_three_taps(town, home):
    town.add("defect")
    page = home()
    tap(page, "Record a repair")
    with page.expect_file_chooser() as camera:
        page.get_by_text("Take photo").tap()
    camera.value.set_files(upload(jpeg()))
    save(page)
    assert (taps(page), town.entries("repair")[0]["photos"]) == (3, [digest(jpeg())])


@pytest.mark.core
def test_a_gauge_reading_is_four_taps(town, home):
    page = home()
    page.get_by_role("link", name="Gauge", exact=True).tap()
    page.get_by_role("button", name="0.6", exact=True).tap()
    press(page, "+.02")
    save(page)
    assert (taps(page), town.entries("gauge")[0]["inches"]) == (4, 0.62)


def test_swept_the_street_is_three_taps_and_cleans_up_what_was_there(town, home):
    town.add("sediment", cause="work", note="Mud at the gate")
    page = home()
    tap(page, "Swept")
    page.get_by_label("Mud at the gate").tap()
    save(page)
    assert (taps(page), len(town.entries("street_swept"))) == (3, 1)
    assert town.duties("sediment")[0]["closed"]


def test_special_conditions_and_open_defects_come_first(town, phone):
    town.add("permit_issued", special_conditions="No work near the oak.")
    town.add("work_started")
    town.add("control_installed", name="North line")
    town.add("defect", ref=town.add("control_installed", name="South line"))
    stray = town.add("defect", note="Rut by the gate")
    page = phone()
    open_form(page, town, "inspection")
    expect(page.locator("#entry > :visible").first).to_contain_text("No work near the oak.")
    names = page.locator(".check [data-part=name]").all_text_contents()
    assert names[:3] == ["South line", "Rut by the gate", "North line"]
    all_clear(page)
    check_named(page, "Rut by the gate").get_by_label("Record as fixed").check()
    check_named(page, "South line").get_by_label("Needs repair").check()
    save(page)
    assert [repair["ref"] for repair in town.entries("repair")] == [stray]


def test_controls_come_from_the_catalogue_and_one_tap_notifies_the_city(town, home, smtp):
    page = home()
    page.goto(f"/sites/{town.site}")
    page.locator("summary", has_text="Controls").tap()
    tap(page, "Add controls")
    expect(page.locator("[data-control=silt_fence]")).to_contain_text("half its height")
    for practice in ("silt_fence", "inlet_protection", "tracking_pad"):
        page.locator(f"[data-control={practice}] [type=checkbox]").check()
    page.locator("[data-control=inlet_protection]").get_by_label("Name").fill("Inlets")
    page.locator("[data-control=inlet_protection]").get_by_label("How many").fill("30")
    save(page)
    expect(owed := page.locator(".duty", has_text="installed")).to_have_count(3)
    press(page, "Send the city the notice for 3 controls")
    expect(owed).to_have_count(0)
    expect(page.locator(".timeline .notice", has_text="Controls installed")).to_have_count(1)
    all_sent(page)
    assert [duty["status"] for duty in town.duties("install_notice")] == ["met"] * 3
    town.tick()
    (notice,) = smtp.to("designee@example.org")
    assert "Inlets 1 to 30 (Inlet protection)" in text_of(notice)


def test_a_paper_inspection_needs_its_own_time_and_is_marked(town, home):
    page = home(permissions=["geolocation"], geolocation={"latitude": 42.83, "longitude": -88.73})
    open_form(page, town, "inspection")
    all_clear(page)
    page.get_by_label("made on paper").check()
    page.get_by_label("Inspector").fill("Someone Else")
    press(page, "Next")
    expect(page.get_by_label("Date and time")).to_be_focused()
    page.get_by_label("Date and time").fill(ago(days=2))
    save(page)
    (inspection,) = town.entries("inspection")
    assert (inspection["from_paper"], "position" in inspection) == (True, False)
    assert "true copy of a paper record" in inspection["certification"]
    assert "Entered from paper" in town.page("/log", "staff").words


def test_the_phones_position_is_recorded_if_it_is_allowed(town, home):
    page = home(
        permissions=["geolocation"],
        geolocation={"latitude": 42.83, "longitude": -88.73, "accuracy": 8},
    )
    open_form(page, town, "work")
    expect(page.locator("#position")).to_contain_text("position goes with the entry")
    save(page)
    assert town.entries("work")[0]["position"] == {
        "latitude": 42.83,
        "longitude": -88.73,
        "accuracy_m": 8,
    }


def test_the_phones_own_menu_fits_the_site_and_unreadable_drafts_are_not_none(town, home):
    town.add("stockpile")
    page = home()
    page.goto(f"/phone?site={town.site}")
    expect(page.locator(".likely a")).to_have_count(6)
    unfold(page)
    expect(page.locator("[data-form=stockpile_moved]")).to_be_visible()
    for form in ("repair", "work_started"):
        expect(page.locator(f"[data-form={form}]")).to_be_hidden()
    page.add_init_script(BREAK_DRAFTS)
    page.reload()
    expect(page.locator("#unsent")).to_contain_text("storage cannot be read")
    expect(page.get_by_role("alert")).to_contain_text("unsent work may be missing")
