import pytest

from tests.support.chromium import PHONE, chromium
from tests.support.town import PASSWORD


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def town(open_town):
    """On the real clock, which the browser shares."""
    town = open_town().with_cast()
    town.tick()
    with town.served() as town.url:
        yield town


@pytest.fixture
def phone(browser, town):
    """Signs someone in on a phone that is set to another time zone than the site."""
    contexts, faults = [], []

    def sign_in(name="crew", url=town.url):
        contexts.append(browser.new_context(base_url=url, timezone_id="Asia/Tokyo", **PHONE))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto("/")
        page.get_by_label("Email").fill(f"{name}@example.org")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url("/")
        return page

    yield sign_in
    for context in contexts:
        context.close()
    assert faults == []
