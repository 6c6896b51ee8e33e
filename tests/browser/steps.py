"""What a thumb does."""

import re
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from inspector.core.runtime import utc_now
from tests.support.commands import eventually
from tests.support.logs import ZONE
from tests.support.town import PASSWORD

KEYS_IN = """async (name) => {
    const done = (asked) => new Promise((give) => (asked.onsuccess = () => give(asked.result)));
    const database = await done(indexedDB.open("inspector"));
    const keys = await done(database.transaction(name).objectStore(name).getAllKeys());
    database.close();
    return keys.map(([, id]) => id);
}"""

# Most tests work on a site that has not started, or use far-off dates, which forms ask about.
SAYS_YES = """new MutationObserver(
    () => document.querySelector("#questions[open] [value=yes]")?.click(),
).observe(document, { subtree: true, attributeFilter: ["open"] })"""

expect.set_options(timeout=20_000)


def ago(**span):
    return f"{(utc_now() - timedelta(**span)).astimezone(ZONE):%FT%R}"


def tap(page, name):
    page.get_by_role("link", name=name).first.click()


def press(page, name):
    page.get_by_role("button", name=name).click()


def choose(place, *labels):
    for label in labels:
        place.get_by_label(label, exact=True).check()


def upload(data, name="image.jpg"):
    return {"name": name, "mimeType": "image/jpeg", "buffer": data}


def attach(place, role, *photos):
    picker = place.locator(f"[data-photos={role}]")
    picker.get_by_label("Choose photo").set_input_files([upload(data) for data in photos])
    expect(picker.locator("li")).to_have_count(len(photos))


def mark(page):
    return expect(page.locator("#unsent"))


def all_sent(page, seconds=30):
    mark(page).to_contain_text("Nothing is waiting", timeout=seconds * 1000)


def draft_stored(page):
    """A read waits for every earlier write. The unsent mark shows only the draft's first one."""
    page.evaluate(KEYS_IN, "drafts")


def ready_for_no_signal(page):
    """Waits for what one signed-in visit prepares, without opening anything more."""
    eventually(lambda: page.evaluate("Boolean(navigator.serviceWorker.controller)"))
    eventually(lambda: "refreshed" in page.evaluate(KEYS_IN, "people"))


def send_now(page):
    """The page's own timer may get there first, and take the button away with the queue."""
    page.locator("#send").dispatch_event("click")


def sign_offline(page):
    page.locator("#save").click()
    page.wait_for_url("**/phone?site=*")


def sign_in(page, name="crew"):
    page.get_by_label("Email").fill(f"{name}@example.org")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    page.wait_for_url(lambda url: "/sign-in" not in url)


def save(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator("#save").click()
    # On a busy machine the receipt may come after the form has stopped waiting for it. The form
    # then leads to the phone's own page, or gives way to a note if there is no worker yet.
    page.locator("#entry").wait_for(state="hidden")
    if not page.locator("#kept").is_visible():
        page.wait_for_url(re.compile(r"saved=|/phone"))
    all_sent(page)
    if "saved=" not in page.url:
        page.goto(f"/sites/{parse_qs(urlsplit(page.url).query)['site'][0]}")


def open_form(page, town, kind, query="", site=None):
    page.goto(f"/record/{kind}?site={site or town.site}{query}")
    expect(page.locator("#entry")).to_be_visible()


def check_named(page, name):
    return page.locator(".check").filter(has=page.locator("legend", has_text=name))


def unfold(page, *summaries):
    for summary in summaries or ("",):
        named = page.locator("summary", has_text=summary)
        for details in page.locator("main details", has=named).all():
            details.evaluate("one => (one.open = true)")


def not_applicable(check):
    """N/A is a tap away, under the check's name."""
    if not check.locator("[aria-expanded=true]").count():
        check.locator("[data-part=more]").click()
    check.locator("[value=not_applicable]").check()


def all_clear(page):
    unfold(page, "Who and when", "Remarks")
    choose(page, "Weekly", "Cloudy", "Yes")
    page.get_by_label("Phase of construction").fill("Rough grading")
    for ok in page.get_by_label("OK", exact=True).all():
        ok.check()
