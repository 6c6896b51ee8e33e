"""What a thumb does."""

from playwright.sync_api import expect

expect.set_options(timeout=20_000)


def tap(page, name):
    page.get_by_role("link", name=name).first.click()


def press(page, name):
    page.get_by_role("button", name=name).click()


def choose(place, *labels):
    for label in labels:
        place.get_by_label(label, exact=True).check()


def attach(place, role, data, name="image.jpg"):
    picker = place.locator(f"[data-photos={role}]").get_by_label("Choose photo")
    picker.set_input_files({"name": name, "mimeType": "image/jpeg", "buffer": data})


def save(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator(".thumb button").click()
    expect(page.get_by_role("status")).to_contain_text("Saved to the log")


def open_form(page, town, kind, query=""):
    page.goto(f"/record/{kind}?site={town.site}{query}")
    expect(page.locator("#entry")).to_be_visible()


def check_named(page, name):
    return page.locator(".check").filter(has=page.locator("legend", has_text=name))


def all_clear(page):
    choose(page, "Weekly", "Cloudy", "Yes")
    page.get_by_label("Phase of construction").fill("Rough grading")
    for ok in page.get_by_label("OK", exact=True).all():
        ok.check()
