import pytest

from tests.browser.steps import SAYS_YES, ready_for_no_signal, sign_in
from tests.support.chromium import PHONE, chromium
from tests.support.link import Link


def pytest_itemcollected(item):
    if not item.get_closest_marker("core"):
        item.add_marker("long")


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
def phone(browser, town, request):
    """Signs someone in on a phone that is set to another time zone than the site."""
    contexts, faults = [], []
    # Filling its cache takes longer than most tests do.
    worker = "block" if request.node.get_closest_marker("no_worker") else "allow"

    def signed_in(name="crew", url=town.url, **options):
        options |= {"service_workers": worker}
        contexts.append(
            browser.new_context(base_url=url, timezone_id="Asia/Tokyo", **PHONE, **options)
        )
        if not request.node.get_closest_marker("meets_questions"):
            contexts[-1].add_init_script(SAYS_YES)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto("/")
        sign_in(page, name)
        return page

    yield signed_in
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def link(town):
    with Link(town.url) as between:
        yield between


@pytest.fixture
def stranded(phone, link):
    """Signed in once, and then out of reach of the server."""
    page = phone(url=link.url)
    ready_for_no_signal(page)
    link.cut()
    return page
