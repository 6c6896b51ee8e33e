"""Answering the request for a gauge reading, and taking a packet's seal."""

import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.steps import press, tap
from tests.support.town import digest

pytestmark = pytest.mark.no_worker


@pytest.mark.parametrize("way_in", ["the warning", "the usual form"])
def test_one_reading_ends_the_warning_of_unknown_rain(town, phone, way_in):
    town.site = town.add_site(latitude=None, longitude=None)
    town.add("work_started", at=(datetime.now(UTC) - timedelta(days=3)).isoformat())
    town.tick()
    page = phone()
    if way_in == "the warning":
        page.goto(f"/sites/{town.site}")
        tap(page, "Read the rain gauge")
    else:
        page.goto(f"/record/gauge?site={town.site}")
    expect(page.locator("#brief")).to_contain_text("Rainfall is unknown for")
    page.get_by_label("Rain in the gauge").fill("0.1")
    press(page, "Save")
    expect(page.locator("main")).to_contain_text("Saved to the log")
    expect(page.locator("main")).not_to_contain_text("is unknown for")


def test_the_page_shows_a_packets_seal_once_it_has_downloaded(town, phone):
    page = phone()
    page.goto(f"/sites/{town.site}/evidence")
    with page.expect_download() as download:
        tap(page, "Download the packet")
    with zipfile.ZipFile(download.value.path()) as packet:
        expect(page.locator("#seals")).to_contain_text(digest(packet.read("manifest.json")))
