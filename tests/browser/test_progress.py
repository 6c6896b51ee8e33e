"""A file that takes a while, in a browser's tab and in the installed app."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import press
from tests.browser.test_real_phones import IPHONE_APP, shared_file, visit
from tests.heavy.conftest import real_workers, worker_busy  # noqa: F401


@pytest.mark.long
@pytest.mark.usefixtures("real_workers")
def test_progress_ends_in_the_file_with_no_script_and_in_the_app(town, phone, worker_busy):  # noqa: F811
    evidence, app = f"/sites/{town.site}/evidence", phone()
    plain = app.context.browser.new_page(
        base_url=town.url, java_script_enabled=False, storage_state=app.context.storage_state()
    )
    with plain:
        plain.goto(evidence)
        with plain.expect_download(timeout=120_000) as download, worker_busy():
            plain.click("#download-packet")
            expect(plain.locator("#how-far")).to_have_text("1 other is ahead of it.")
        assert download.value.path().read_bytes().startswith(b"PK")
        expect(plain.locator("h1")).to_have_text("Your file is ready")
        plain.get_by_role("link", name="Back").click()
        expect(plain).to_have_url(evidence)

    app.add_init_script(IPHONE_APP)
    visit(app, evidence, "installed")
    with worker_busy():
        app.click("#download-packet")
        expect(app.locator("dialog")).to_contain_text("1 other is ahead of it.")
    assert shared_file(app)[2].startswith(b"PK")
    press(app, "Close")
    assert app.url.endswith(evidence)
