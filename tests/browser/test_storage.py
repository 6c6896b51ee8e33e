"""Drafts, and a phone's storage at its worst."""

from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from inspector.core.runtime import utc_now
from tests.browser.steps import (
    all_clear,
    all_sent,
    attach,
    check_named,
    choose,
    mark,
    open_form,
    press,
    ready_for_no_signal,
    save,
    send_now,
    sign_in,
    sign_offline,
    tap,
)  # fmt: skip
from tests.support.chromium import phone_with_storage
from tests.support.commands import eventually
from tests.support.link import LOSE_REQUEST
from tests.support.town import digest, jpeg

WATCH_STORAGE = """
    window.connections = []; window.stored = [];
    const { transaction } = IDBDatabase.prototype, { put } = IDBObjectStore.prototype;
    IDBDatabase.prototype.transaction = function (...given) {
        connections.push(this);
        return transaction.apply(this, given);
    };
    IDBObjectStore.prototype.put = function (value, key) {
        const request = put.call(this, value, key);
        // A full disk shows only as the transaction commits, after the request has succeeded.
        request.onsuccess = () => window.full && this.transaction.abort();
        this.transaction.addEventListener("complete", () => stored.push([this.name, value]));
        return request;
    };
"""
# Waits for the commit: leaving the page any sooner would undo it.
LOSE_PHOTOS = """() => new Promise((committed) => {
    const transaction = connections[0].transaction("files", "readwrite");
    transaction.objectStore("files").clear();
    transaction.oncomplete = () => committed();
})"""


@pytest.mark.core
def test_a_draft_is_restored_in_place_after_the_camera_kills_the_tab(town, phone):
    fence = town.add("control_installed", name="Inlets", count=30)
    page = phone()
    page.add_init_script(WATCH_STORAGE)
    open_form(page, town, "inspection")
    expect(page.get_by_label("Take photo").last).to_have_attribute("capture", "environment")
    assert page.get_by_label("Choose photo").last.get_attribute("capture") is None
    all_clear(page)
    inlets = check_named(page, "Inlets 1 to 30")
    choose(inlets, "Needs repair", "7", "12")
    inlets.get_by_label("What is wrong").fill("Bags are full")
    attach(inlets, "found", jpeg())
    inlets.get_by_label("Caption").fill("Inlet 7, from the curb")
    eventually(lambda: page.evaluate("JSON.stringify(stored).includes('from the curb')"))
    assert page.evaluate("stored.find(([name]) => name === 'files')[1] instanceof ArrayBuffer")
    context = page.context
    page.close()

    page = context.new_page()
    page.goto("/phone")
    tap(page, "Continue")
    expect(page.locator("#draft")).to_contain_text("This is your draft")
    expect(page.locator(".check .gallery img")).to_have_js_property("naturalWidth", 64)
    save(page)
    (inspection,), (defect,) = town.entries("inspection"), town.entries("defect")
    check = {"ref": fence, "units": [7, 12], "result": "needs_repair", "found": defect["id"]}
    assert (inspection["checks"][0], len(inspection["checks"]), inspection["weather"]) == (
        check,
        13,
        "Cloudy",
    )
    assert defect["captions"] == {digest(jpeg()): "Inlet 7, from the curb"}
    assert town.duties("repair")[0]["about"] == "Inlets 7, 12: Bags are full"
    open_form(page, town, "inspection")
    expect(page.locator(".results :checked")).to_have_count(0)


def test_a_draft_can_be_started_over(town, phone):
    page = phone()
    open_form(page, town, "work")
    page.get_by_label("Note").fill("Never mind")
    mark(page).to_contain_text("1 draft")
    page.reload()
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Start over")
    expect(page.get_by_label("Note")).to_have_value("")
    all_sent(page)


def test_a_database_that_closed_in_the_background_is_reopened(town, phone):
    page = phone()
    page.add_init_script(WATCH_STORAGE)
    open_form(page, town, "work")
    page.evaluate("connections.forEach((connection) => connection.close())")
    page.get_by_label("Note").fill("Still saved")
    mark(page).to_contain_text("1 draft")


def test_with_full_storage_nothing_is_called_saved_until_the_server_has_it(town, phone, link):
    page = phone(url=link.url)
    ready_for_no_signal(page)
    page.add_init_script(WATCH_STORAGE)
    open_form(page, town, "work")
    page.evaluate("window.full = true")
    attach(page, "entry", jpeg())
    expect(page.locator("#as-of")).to_contain_text("cannot store this form")
    link.cut()
    page.locator("#save").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    mark(page).to_contain_text("not stored")
    link.fate = lambda method, _: LOSE_REQUEST if method == "PUT" else None
    page.locator("#save").click()
    eventually(lambda: page.title() and town.entries())
    expect(page.locator("#save")).to_be_enabled()
    link.mend()
    save(page)
    assert town.api().get(f"/api/v1/sites/{town.site}/photos/{digest(jpeg())}").data == jpeg()
    assert len(town.entries()) == 1


def test_installing_is_urged_and_persistence_is_asked_for(town, phone):
    page = phone()
    expect(page.locator("#install-hint")).to_be_visible()
    page.add_init_script("navigator.storage.persist = async () => (sessionStorage.asked = 'yes')")
    open_form(page, town, "work")
    save(page)
    assert page.evaluate("sessionStorage.asked") == "yes"


def test_chromium_finds_the_app_installable(town, browser, tmp_path):
    with phone_with_storage(browser, tmp_path / "profile", town.url) as page:
        page.goto("/")
        tools = page.context.new_cdp_session(page)
        assert tools.send("Page.getAppManifest")["errors"] == []
        assert tools.send("Page.getInstallabilityErrors")["installabilityErrors"] == []


def test_a_mail_link_opens_after_a_password_in_storage_apart_from_the_apps(town, phone, browser):
    app = phone()
    with browser.new_page() as safari:
        safari.goto(f"{town.url}/sites/{town.site}/duties")
        sign_in(safari)
        assert safari.url.endswith("/duties")
    assert app.request.get("/api/v1/session").ok


def test_a_phone_that_fills_up_still_sends_what_it_holds(town, phone, link):
    page = phone(url=link.url)
    ready_for_no_signal(page)
    link.cut()
    for colour in ("red", "blue"):
        open_form(page, town, "work")
        attach(page, "entry", jpeg(colour))
        sign_offline(page)
    page.evaluate(WATCH_STORAGE + "window.full = true")
    link.mend()
    send_now(page)
    all_sent(page)
    assert (len(town.entries()), len(link.sent("POST")), len(link.sent("PUT"))) == (2, 2, 2)


def test_unreadable_storage_is_never_reported_as_empty(phone):
    page = phone()
    page.add_init_script("indexedDB.open = () => { throw new Error('gone'); }")
    page.reload()
    mark(page).to_contain_text("storage cannot be read")


def test_a_photo_that_the_phone_lost_is_not_passed_off_as_attached(town, phone):
    page = phone()
    page.add_init_script(WATCH_STORAGE)
    open_form(page, town, "work")
    attach(page, "entry", jpeg())
    mark(page).to_contain_text("1 draft")
    page.evaluate(LOSE_PHOTOS)
    page.reload()
    expect(page.get_by_text("image.jpg was not kept by this phone")).to_be_visible()
    save(page)
    assert "photos" not in town.entries()[0]


def test_two_tabs_neither_erase_a_draft_nor_log_it_twice(town, phone):
    one = phone()
    ready_for_no_signal(one)  # A form that gets no receipt is left only for a page of the worker's.
    other = one.context.new_page()
    for page in (one, other):
        open_form(page, town, "defect")
    other.get_by_label("What is wrong").fill("Fence down")
    mark(other).to_contain_text("1 draft")
    one.get_by_label("It damaged").click()
    expect(one.get_by_label("What is wrong")).to_have_value("Fence down")
    save(other)
    one.locator("#save").click()
    one.wait_for_url(lambda url: "/record/" not in url)
    assert [entry["note"] for entry in town.entries()] == ["Fence down"]


def test_each_subject_has_its_own_draft(town, phone):
    page = phone()
    open_form(page, town, "stabilized", "&area=North")
    page.get_by_label("How").fill("Seeded")
    mark(page).to_contain_text("1 draft")
    open_form(page, town, "stabilized", "&area=South")
    expect(page.get_by_label("Area")).to_have_value("South")


@pytest.mark.parametrize(("button", "hours"), [(0, 0), (1, 20)], ids=["then", "now"])
def test_a_form_signed_long_after_it_was_begun_asks_which_time_is_meant(town, phone, button, hours):
    page = phone()
    open_form(page, town, "defect")
    page.get_by_label("What is wrong").fill("Fence down")
    mark(page).to_contain_text("1 draft")
    page.clock.set_system_time(utc_now() + timedelta(hours=20))
    page.locator("#save").click()
    expect(page.get_by_role("alert")).to_contain_text("Choose when it happened")
    page.locator("[data-field=at] button").nth(button).click()
    save(page)
    stated = datetime.fromisoformat(town.entries()[0]["at"])
    assert abs(stated - utc_now() - timedelta(hours=hours)) < timedelta(minutes=5)
