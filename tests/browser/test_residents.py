"""The residents' form in a browser that knows where it is."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.no_worker


def test_a_residents_position_stands_in_for_a_typed_place(town, phone):
    town.browser("admin").submit("/admin/settings/residents", {"on": "yes"}, page="/forgot")
    page = phone(permissions=["geolocation"], geolocation={"latitude": 42.8, "longitude": -88.7})
    page.goto("/tell-us")
    page.get_by_role("button", name="Use where I am now").click()
    expect(page.locator("[name=position]")).to_have_value("42.80000, -88.70000")
    expect(page.locator("[name=place]")).to_have_js_property("required", False)
