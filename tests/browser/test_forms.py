"""Each field form, and what happens when one does not go through."""

from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from inspector.core.runtime import utc_now
from inspector.logbook.forms import FORMS, paper_logs, site, stormwater, weather
from inspector.models.entries import KINDS
from inspector.models.tables import Photo
from tests.browser.steps import (
    all_clear,
    all_sent,
    attach,
    check_named,
    choose,
    open_form,
    save,
    tap,
    unfold,
    upload,
)
from tests.support.commands import eventually
from tests.support.rulebooks import FEDERAL
from tests.support.town import MAKERS, digest, jpeg

pytestmark = pytest.mark.no_worker

NOT_SHOWN = {"refs", "cleans", "equivalent"}
TYPED = {
    "number": "80",
    "text": "Peña's <b>",
    "note": "Two\nlines",
    "day": f"{utc_now() + timedelta(days=200):%F}",
}


def refusal(page):
    page.locator("#save").click()
    return expect(page.get_by_role("alert"))


def fill_in(page, form):
    for field in form.fields:
        place = page.locator(f"[data-field={field.name}]")
        if not place.is_visible() or field.name == "at":
            continue
        if field.name == "lot":
            place.locator("select").select_option(index=1)
        elif field.widget == "moment":
            place.locator("input").fill("2020-06-01T07:00")
        elif field.unit == "in":
            place.locator("input").fill("0.8")
        elif field.name == "snow_fell":
            place.locator("input").fill(f"{utc_now() - timedelta(days=3):%F}")
        elif field.name == "until":  # It must pass the building permit's last day.
            place.locator("input").fill(f"{utc_now() + timedelta(days=230):%F}")
        elif field.widget in TYPED:
            place.locator("input, textarea").fill(TYPED[field.widget])
        else:
            place.locator("input").first.check()


SITE_FORMS = [f.kind for f in site.FORMS if not f.page and f.kind not in ("inspection", "void")]
# In an order in which each has something to name.
CITY_FORMS = """
    permit_issued notice_received extension_requested request_refused modification_requested
    modification_approved waiver_requested duty_waived no_runoff_rejected close_out_requested
    permit_extended stabilization_ordered inspections_suspended fix_rejected fix_accepted
    verbal_warning written_warning violation_notice citation order_posted served acknowledged
    reinspection_requested appealed appeal_decided order_stayed stay_ended stop_work_lifted
    permit_revoked permit_reinstated referred city_work deposit_forfeited closed_out
""".split()  # noqa: SIM905
WEATHER_FORMS = [form.kind for form in weather.FORMS]
FINISHING = [form.kind for form in stormwater.FORMS]
ON_PAPER = [form.kind for form in paper_logs.FORMS]


def test_only_the_rounds_and_the_desk_forms_are_tested_elsewhere():
    elsewhere = {"inspection", "city_visit", "void", "stop_work", "permit_transferred"}
    assert {
        *SITE_FORMS,
        *WEATHER_FORMS,
        *CITY_FORMS,
        *FINISHING,
        *ON_PAPER,
        "record_closed",
        *elsewhere,
    } == set(FORMS)


def something_for_the_city_to_answer(town):
    town.add("work_started")
    town.add("notice", about="start")
    town.add("no_runoff", start="2020-06-01T07:00:00Z")
    town.add("repair", ref=town.add("defect", by="staff"))
    town.add("stop_work")


@pytest.mark.parametrize(
    "kinds",
    [SITE_FORMS, WEATHER_FORMS, CITY_FORMS, FINISHING, ["record_closed"]],
    ids=["site", "weather", "city", "finishing", "no permit"],
)
def test_every_form_saves_every_field_and_a_correction_keeps_them(town, phone, kinds):
    pages = {"crew": phone(), "designee": phone("designee")}
    if kinds in (SITE_FORMS, WEATHER_FORMS):  # With every field that a rulebook can ask for.
        town.site = town.add_site(rulebooks=["whitewater", "epa"], choices=FEDERAL["choices"])
        town.add("lots_added", lots=[{"name": "7", "state": "active"}])
    if kinds is CITY_FORMS:
        something_for_the_city_to_answer(town)
    if kinds is FINISHING:
        town.add("permit_issued", permit="stormwater")
    for kind in sorted(kinds, key=lambda kind: kind != "control_installed"):
        page = pages["designee" if KINDS[kind].recorded_by in MAKERS else "crew"]
        if kind == "repeat_explained":  # The first repair has its record by now.
            town.add("repair", ref=town.add("defect"))
        open_form(page, town, kind)
        fill_in(page, FORMS[kind])
        if FORMS[kind].photos == "required":
            attach(page, "entry", jpeg())
        save(page)
        (stored,) = town.entries(kind)
        hidden = NOT_SHOWN | ({"until"} if kind == "slower_schedule" else set())
        assert {field.name for field in FORMS[kind].fields if not field.city_only} - hidden <= set(
            stored
        ), kind
        open_form(page, town, kind, f"&corrects={stored['id']}")
        save(page)
        correction = town.entries(kind)[1]
        for field in FORMS[kind].fields:
            was, now = stored.get(field.name), correction.get(field.name)
            if field.name == "at":
                was = min(datetime.fromisoformat(stored[name]) for name in ("at", "received"))
                now = datetime.fromisoformat(now)
            assert now == was, (kind, field.name)


def test_an_inspection_is_corrected_and_then_voided(town, phone):
    fence = town.add("control_installed")
    town.put_photo(jpeg())
    checks = [{"ref": fence, "result": "ok"}]
    town.add("inspection", checks=checks, photos=[digest(jpeg())], weather="Sleet")
    page = phone()
    page.goto(f"/sites/{town.site}/log/2")
    tap(page, "Correct")
    page.get_by_label("Phase of construction").fill("Paving")
    choose(page, "Needs repair")
    page.get_by_label("What is wrong").fill("Missed at first")
    save(page)
    corrected = town.entries("inspection")[1]
    assert (corrected["photos"], corrected["weather"]) == ([digest(jpeg())], "Sleet")
    assert len(town.duties("repair")) == 1
    page.goto(f"/sites/{town.site}/log/2")
    expect(page.locator("del")).to_have_text(["Rough grading", "OK"])
    tap(page, "Void")
    page.get_by_label("Why").fill("Wrong site")
    save(page)
    assert town.entries("void")[0]["ref"] == corrected["corrects"]


def test_a_refused_form_names_each_field_and_keeps_what_was_typed(town, phone):
    page = phone()
    open_form(page, town, "inspection")
    unfold(page, "Remarks")
    page.get_by_label("Note").fill("A long story")
    # The bar moves on rather than signs, so only a script can send it this empty.
    page.locator("#entry").evaluate("form => form.requestSubmit()")
    expect(page.get_by_role("alert")).to_contain_text("Weather: Choose one.")
    expect(page.get_by_role("alert").locator("li")).to_have_count(3 + 12)
    all_clear(page)
    choose(check_named(page, "Open channels"), "Needs repair")
    page.get_by_label("Rain in the gauge").fill("half")
    refusal(page).to_contain_text("Open channels: Say what is wrong.")
    expect(page.get_by_role("alert")).to_contain_text("Rain in the gauge: Give a plain number")
    choose(check_named(page, "Open channels"), "OK")
    page.get_by_label("Rain in the gauge").fill("500")
    page.get_by_label("Gauge last emptied").fill("2020-06-01T07:00")
    refusal(page).to_contain_text("Rain in the gauge: It cannot be over 50 in.")
    page.get_by_label("Rain in the gauge").fill("")
    page.locator("[data-photos=entry]").get_by_label("Choose photo").set_input_files(
        upload(b"not a picture", "notes.jpg")
    )
    expect(page.get_by_text("notes.jpg was not added. It is not a photo.")).to_be_visible()
    assert town.entries() == []
    save(page)
    assert town.entries("inspection")[0]["note"] == "A long story"


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("2025-07-01T07:00", "2025-07-01T07:00:00-05:00"),
        ("2025-11-02T03:00", "2025-11-02T03:00:00-06:00"),
    ],
)
def test_a_typed_time_is_the_sites_not_the_phones(town, phone, typed, stored):
    page = phone()
    open_form(page, town, "work")
    page.get_by_label("When").fill("2025-03-09T02:30")
    refusal(page).to_contain_text("There is no such time")
    page.get_by_label("When").fill(typed)
    save(page)
    assert town.entries()[0]["at"] == stored


def test_a_wrong_phone_clock_is_kept_but_not_believed(town, phone):
    page = phone()
    page.clock.set_system_time(datetime.fromisoformat("2001-01-01T00:00:00+00:00"))
    open_form(page, town, "work")
    save(page)
    (work,) = town.entries()
    gap = datetime.fromisoformat(work["received"]) - datetime.fromisoformat(work["at"])
    assert (work["device_time"][:4], abs(gap) < timedelta(minutes=5)) == ("2001", True)


def test_on_plain_http_forms_photos_and_the_queue_work_and_what_is_missing_is_said(town, phone):
    page = phone(url=town.url.replace("127.0.0.1", "plain.test"))
    open_form(page, town, "work")
    assert page.evaluate("isSecureContext") is False
    expect(page.locator("#unsent")).to_contain_text("Offline use needs HTTPS")
    # Lengths on each side of where SHA-256's padding spills into another block.
    photos = [jpeg().ljust(6400 + extra, b"x") for extra in (0, 55, 56, 63, 3_000_000)]
    attach(page, "entry", *photos)
    page.context.set_offline(True)
    page.locator("#save").click()
    expect(page.locator("#kept")).to_contain_text("Saved on this phone")
    page.context.set_offline(False)
    all_sent(page)
    assert town.entries()[0]["photos"] == [digest(photo) for photo in photos]
    assert len(town.rows(Photo)) == 5
    page.locator("#unsent a").click()
    expect(page.locator("#insecure")).to_be_visible()


def test_the_city_keeps_a_paper_log_and_checks_the_binder_offline(town, phone):
    def days_ago(days):
        return utc_now() - timedelta(days=days)

    page = phone("staff")
    town.add("work_started", at=days_ago(30).isoformat())
    open_form(page, town, "log_kept", "&medium=paper")
    save(page)
    open_form(page, town, "paper_inspection")
    page.locator("[data-field=at] input").fill(f"{days_ago(29):%F}T09:00")
    save(page)
    open_form(page, town, "paper_sheet")
    attach(page, "entry", jpeg())
    save(page)
    open_form(page, town, "binder_checked")
    page.context.set_offline(True)
    page.locator("[data-field=missing] input").first.check()
    page.locator("#save").click()
    page.context.set_offline(False)
    eventually(lambda: town.entries("binder_checked"))
    assert [one["paper"] for one in town.get("duties")["on_paper"][:3]] == [
        "seen",
        "missing",
        "seen",
    ]
    assert len(town.entries("paper_sheet")) == 1
