import io

import pyotp
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from tests.browser.steps import all_sent, mark, press, ready_for_no_signal, tap
from tests.browser.test_offline import notes, queue_defect
from tests.support.commands import succeed
from tests.support.permits import Applicant
from tests.support.town import digest
from tests.support.two_step import require_two_step
from tests.web.test_uploads import POLYGLOTS


def test_work_from_before_two_steps_were_required_is_sent_after_enrolling(town, phone):
    page = phone("staff")
    ready_for_no_signal(page)
    page.context.set_offline(True)
    queue_defect(page, town, "Seen with no signal")
    require_two_step(town.browser("admin"))
    page.context.set_offline(False)
    page.goto("/")
    mark(page).to_contain_text("1 entry. Set up two-step sign-in first")
    (scanned,) = zxingcpp.read_barcodes(Image.open(io.BytesIO(page.locator(".qr").screenshot())))
    page.get_by_label("six-digit code").fill(pyotp.parse_uri(scanned.text).now())
    press(page, "Turn it on")
    tap(page, "I have kept them")
    all_sent(page)
    town.tokens["staff"] = succeed("token", "staff@example.org")  # Enrolling revoked the old one.
    assert notes(town) == ["Seen with no signal"]


def test_a_photo_that_is_also_a_page_is_shown_as_a_photo_from_no_origin(town, phone, browser):
    town.put_photo(data := POLYGLOTS["jpeg"])
    with browser.new_context(base_url=town.url) as context:
        context.add_cookies(phone().context.cookies())
        page = context.new_page()
        page.goto(f"/api/v1/sites/{town.site}/photos/{digest(data)}")
        expect(page.locator("img")).to_have_js_property("naturalWidth", 64)
        assert (page.evaluate("origin"), page.title() == "ran") == ("null", False)


def test_an_uploaded_pdf_is_saved_and_not_opened(town, phone):
    applicant = Applicant(town, "erosion")
    applicant.attach(POLYGLOTS["pdf"], "notes.html", "other")
    page = phone()
    page.goto(f"{applicant.path}/documents")
    ready_for_no_signal(page)
    with page.expect_download() as saved:
        tap(page, "notes.html")
    assert saved.value.suggested_filename == "notes.html.pdf"
    assert saved.value.path().read_bytes() == POLYGLOTS["pdf"]
