"""A repair link on a second phone, in Spanish, with no account and a poor signal."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.steps import press, tap, upload
from tests.support.chromium import PHONE
from tests.support.town import digest, jpeg


@pytest.mark.no_worker
def test_a_report_outlasts_a_lost_signal_and_a_closed_page(town, phone, browser):
    town.add("defect", note="Fence down")
    crew = phone()
    crew.goto(f"/sites/{town.site}")
    tap(crew, "Send 1 repair by link")
    press(crew, "Send by link")
    path = urlsplit(crew.locator("code.secret").text_content()).path

    with browser.new_context(base_url=town.url, locale="es-MX", **PHONE) as second:
        page = second.new_page()
        with page.expect_response("**/opened"):
            page.goto(path)
        second.route("**/1/photo", lambda route: route.abort())
        with page.expect_file_chooser() as chooser:
            page.get_by_text("Reparado", exact=True).click()
        chooser.value.set_files(upload(b"%PDF-1.4"))
        expect(page.get_by_role("alert")).to_have_text("No es una foto.")
        page.locator("[name=photo]").set_input_files(upload(jpeg("green")))
        page.get_by_label("Su nombre").fill("Luis Muestra")
        press(page, "Enviar")
        expect(page.get_by_role("status")).to_contain_text("Sin señal")
        page.close()
        crew.goto("/repairs")
        expect(crew.get_by_text("The photo has not arrived yet")).to_be_visible()

        second.unroute("**/1/photo")
        page = second.new_page()
        page.goto(path)
        expect(page.locator(".note.good")).to_contain_text("Enviado")

    crew.reload()
    expect(crew.get_by_alt_text("After")).to_be_visible()
    press(crew, "Accept")
    expect(crew.get_by_text("No repair is open")).to_be_visible()
    (report,), (repair,) = town.entries("repair_reported"), town.entries("repair")
    assert (report["made_by"], repair["photos"]) == ("Luis Muestra", [digest(jpeg("green"))])


@pytest.mark.no_worker
def test_another_photo_can_follow_one_that_was_refused(town, phone):
    town.add("defect")
    page = phone()
    page.goto("/repairs")
    press(page, "Send by link")
    page.goto(urlsplit(page.locator("code.secret").text_content()).path)
    refusal = {"status": 413, "content_type": "text/html", "body": "Too large"}
    page.route("**/1/photo", lambda route: route.fulfill(**refusal), times=1)
    page.locator(".report").evaluate("one => (one.open = true)")
    page.get_by_label("Your name").fill("Luis")
    page.locator("[name=photo]").set_input_files(upload(jpeg("red")))
    press(page, "Send")
    expect(page.get_by_role("alert")).to_have_text("The server refused it.")
    page.locator("[name=photo]").set_input_files(upload(jpeg("green")))
    press(page, "Send")
    expect(page.locator(".note.good")).to_contain_text("Sent.")
    assert town.entries("repair_reported")[-1]["photos"] == [digest(jpeg("green"))]
