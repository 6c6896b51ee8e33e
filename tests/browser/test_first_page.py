"""The core is one tap from the first page, and fits a small phone in the longer language."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import press
from tests.browser.test_taps import ago

pytestmark = pytest.mark.no_worker


def test_one_sites_shortcuts_fit_a_small_phone_in_spanish(town, phone):
    town.start_work(ago(days=3))
    page = phone()
    page.goto("/account")
    press(page, "Español")
    page.get_by_role("link", name="Hoy").click()
    page.get_by_role("link", name="Pluviómetro", exact=True).wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("link", name="Registro", exact=True).tap()
    page.wait_for_url(f"**/sites/{town.site}/log")


def test_a_phones_bar_has_five_tabs_and_the_last_holds_the_rest(town, phone):
    town.add_user("chief", role="city", admin=True)
    page = phone("chief")
    tabs = page.locator("nav.main :is(a, summary):visible")
    expect(tabs).to_have_text(["Today", "Sites", "Permits", "Report", "More"])
    tabs.last.tap()
    page.get_by_role("link", name="Admin").tap()
    page.wait_for_url("**/admin/people")
    page.set_viewport_size({"width": 1000, "height": 700})
    expect(tabs).to_have_text(["Today", "Sites", "Permits", "Report", "Rules", "Admin", "Account"])
