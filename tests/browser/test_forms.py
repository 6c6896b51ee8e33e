"""Each field form, and what happens when one does not go through."""

from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from inspector.runtime import utc_now
from inspector.web.field.forms import FORMS
from tests.browser.steps import all_clear, attach, check_named, choose, open_form, press, save, tap
from tests.support.town import digest, jpeg

TYPED = {
    "number": "30",
    "text": "Peña's <b>",
    "note": "Two\nlines",
    "day": f"{utc_now() + timedelta(days=200):%F}",
}


def refusal(page):
    page.locator(".thumb button").click()
    return expect(page.get_by_role("alert"))


def fill_in(page, form):
    for field in form.fields:
        place = page.locator(f"[data-field={field.name}]")
        if not place.is_visible() or field.name == "at":
            continue
        if field.widget == "moment":
            place.locator("input").fill("2020-06-01T07:00")
        elif field.widget in TYPED:
            place.locator("input, textarea").fill(TYPED[field.widget])
        else:
            place.locator("input").first.check()


def test_every_form_saves_every_field_and_a_correction_keeps_them(town, phone):
    pages = {"crew": phone(), "designee": phone("designee")}
    kinds = sorted(set(FORMS) - {"inspection", "void"}, key=list(FORMS).index)
    kinds.insert(0, kinds.pop(kinds.index("control_installed")))
    for kind in kinds:
        page = pages["designee" if FORMS[kind].group == "The city's papers" else "crew"]
        open_form(page, town, kind)
        fill_in(page, FORMS[kind])
        save(page)
        (stored,) = town.entries(kind)
        assert {field.name for field in FORMS[kind].fields} - {"refs"} <= set(stored), kind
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
    tap(page, "See the entry")
    expect(page.locator("del")).to_have_text(["Rough grading", "OK"])
    tap(page, "Void")
    page.get_by_label("Why").fill("Wrong site")
    save(page)
    assert town.entries("void")[0]["ref"] == corrected["corrects"]


def test_a_refused_form_names_each_field_and_keeps_what_was_typed(town, phone):
    page = phone()
    open_form(page, town, "inspection")
    page.get_by_label("Note").fill("A long story")
    refusal(page).to_contain_text("Weather: Choose one.")
    expect(page.get_by_role("alert").locator("li")).to_have_count(4 + 12)
    all_clear(page)
    choose(check_named(page, "Open channels"), "Needs repair")
    page.get_by_label("Rain in the gauge").fill("half")
    refusal(page).to_contain_text("Open channels: Say what is wrong.")
    expect(page.get_by_role("alert")).to_contain_text("Rain in the gauge: Give a plain number")
    choose(check_named(page, "Open channels"), "OK")
    page.get_by_label("Rain in the gauge").fill("500")
    page.get_by_label("Gauge last emptied").fill("2020-06-01T07:00")
    refusal(page).to_contain_text("Rain in the gauge: Give 100 or less.")
    page.get_by_label("Rain in the gauge").fill("")
    attach(page, "entry", b"not a picture", "notes.jpg")
    refusal(page).to_contain_text("notes.jpg: This is not a photo.")
    assert town.entries() == []
    press(page, "Remove")
    save(page)
    assert town.entries("inspection")[0]["note"] == "A long story"


def test_a_lost_reply_is_retried_without_a_double_and_an_edit_is_never_dropped_silently(
    town, phone
):
    def lose_reply(route):
        route.fetch()
        route.abort()

    page = phone()
    open_form(page, town, "defect")
    page.get_by_label("What is wrong").fill("Fence down")
    page.route("**/entries", lose_reply, times=1)
    refusal(page).to_contain_text("No receipt yet")
    page.get_by_label("What is wrong").fill("Fence down, twice")
    refusal(page).to_contain_text("An earlier try was saved")
    expect(page.get_by_label("What is wrong")).to_have_value("Fence down, twice")
    page.get_by_label("What is wrong").fill("Fence down")
    save(page)
    assert len(town.entries()) == 1


def test_no_signal_a_portal_and_signing_out_each_keep_the_form(town, phone):
    page = phone()
    open_form(page, town, "work")
    page.context.set_offline(True)
    refusal(page).to_contain_text("no connection")
    page.context.set_offline(False)
    page.route("**/entries", lambda route: route.fulfill(body="<h1>Welcome</h1>"), times=1)
    refusal(page).to_contain_text("Something other than the server answered")
    cookies = page.context.cookies()
    page.context.clear_cookies()
    refusal(page).to_contain_text("You are signed out")
    page.context.add_cookies(phone("staff").context.cookies())
    refusal(page).to_contain_text("Someone else has signed in")
    page.context.add_cookies(cookies)
    save(page)
    assert [entry["author"] for entry in town.entries()] == ["Crew Sample"]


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


def test_photos_work_on_plain_http(town, phone):
    page = phone(url=town.url.replace("127.0.0.1", "plain.test"))
    open_form(page, town, "work")
    assert page.evaluate("isSecureContext") is False
    for colour in ("red", "blue"):
        attach(page, "entry", jpeg(colour))
    save(page)
    assert town.entries()[0]["photos"] == [digest(jpeg("red")), digest(jpeg("blue"))]
