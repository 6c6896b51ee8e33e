"""Measures the phone's targets on the demo, in Chromium: `make bench-phone`. A miss exits 1."""

import re
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Browser, Page, StorageState

from inspector.accounts.credentials import issue
from inspector.core.runtime import utc_now
from inspector.demo import open_demo
from inspector.web.server import address_of, listen
from tests.support.chromium import PHONE, chromium
from tests.support.town import serving

SLOW_LINK = {
    "offline": False,
    "latency": 400,
    "downloadThroughput": 50_000,
    "uploadThroughput": 50_000,
}
MAX_BYTES, MAX_SECONDS, RUNS = 100_000, 2.0, 5
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
NOTE_WHEN_USABLE = """new MutationObserver(() => {
    const usable = document.querySelector("#entry:not([hidden]) .check");
    if (usable) window.usableAt ??= performance.now();
}).observe(document, { attributes: true, subtree: true })"""


def enter(browser: Browser, url: str, role: str, width: int = 360) -> Page:
    page = browser.new_page(base_url=url, viewport={"width": width, "height": 740}, bypass_csp=True)
    page.goto("/sign-in")
    if role:
        page.click(f"[value={role}]")
    return page


def first_load(browser: Browser, form: str, cookies: StorageState) -> tuple[int, float, set[str]]:
    """Return the bytes transferred, the seconds until usable, and the hosts requested."""
    with browser.new_context(storage_state=cookies, **PHONE) as context:
        page, sizes, hosts = context.new_page(), [], set()
        tools = context.new_cdp_session(page)
        tools.send("Network.enable")
        tools.send("Network.emulateNetworkConditions", SLOW_LINK)
        tools.on("Network.loadingFinished", lambda done: sizes.append(done["encodedDataLength"]))
        context.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        page.add_init_script(NOTE_WHEN_USABLE)
        page.goto(form, wait_until="networkidle")
        return int(sum(sizes)), page.evaluate("usableAt") / 1000, hosts


def measure_load(browser: Browser, url: str) -> bool:
    page = enter(browser, url, "contractor")
    form = url + str(page.locator("a[href^='/record/inspection']").first.get_attribute("href"))
    runs = [first_load(browser, form, page.context.storage_state()) for _ in range(RUNS)]
    size, seconds = max(run[0] for run in runs), [run[1] for run in runs]
    outside = set().union(*(run[2] for run in runs)) - {urlsplit(url).netloc}
    print(f"Inspection page, first load: {size / 1000:.0f} KB, {len(outside)} third-party hosts")
    median, worst = statistics.median(seconds), max(seconds)
    print(f"Usable after {median:.2f} s (median of {RUNS}; worst {worst:.2f} s)")
    return size <= MAX_BYTES and median <= MAX_SECONDS and not outside


def crawl(page: Page, seen: set[str], starts: list[str]) -> Iterator[str]:
    """Crawl one page of each type, and submit the main forms once with errors."""
    while starts:
        # Scrolled to an anchor, any button may happen to lie under the bar that sticks to the top.
        path = starts.pop(0).partition("#")[0]
        sort = re.sub(
            r"/sites/\w{10}|[0-9a-f]{32}|/\d+|(site|ref|corrects|standing|year|month|count)=[^&]*|%3A.*",
            "",
            path,
        )
        if sort in seen or path.startswith("/api/"):
            continue
        seen.add(sort)
        if "html" not in page.request.get(path).headers["content-type"]:
            continue
        page.goto(path, wait_until="networkidle")
        starts += page.eval_on_selector_all(
            "a[href^='/']", "all => all.map(a => a.getAttribute('href'))"
        )
        yield path
        if (
            sort.startswith(("/record/inspection?", "/sites/new", "/sign-in"))
            and "corrects" not in sort
        ):
            for needs_repair in page.get_by_label("Needs repair").all()[:5]:
                needs_repair.check()
            page.locator("#save, form[novalidate] button:not([type=button])").click()
            page.get_by_role("alert").wait_for()
            yield f"{path} (refused)"


def check_pages(browser: Browser, url: str, password_link: str) -> bool:
    axe, faults, count = Axe(), [], 0
    for width in (320, 1280):
        seen: set[str] = set()
        for role in ("", "contractor", "designee", "admin"):
            page = enter(browser, url, role, width)
            starts = ["/", "/nowhere"] if role else ["/sign-in", password_link]
            seen -= {"/", "", "/record"}
            for path in crawl(page, seen, starts):
                count += 1
                found = axe.run(page, options={"runOnly": WCAG, "iframes": False}).response[
                    "violations"
                ]
                faults += [
                    f"{width} px {path}: {v['id']} at {v['nodes'][0]['target']}" for v in found
                ]
                if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                    faults.append(f"{width} px {path}: scrolls sideways")
            page.close()
    print(
        *faults, f"{count} views at 320 and 1280 px: {len(faults)} axe or sideways faults", sep="\n"
    )
    return not faults


def main() -> int:
    listener = listen("127.0.0.1", 0)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        app, context = open_demo(Path(folder), address_of(listener))
        with context.runtime.database.write() as db:
            password_link = f"/password/{issue(db, 'password', 1, utc_now())}"
        print(f"Chromium {browser.version}")
        with serving(app, listener) as url:
            return (
                0
                if all([measure_load(browser, url), check_pages(browser, url, password_link)])
                else 1
            )


if __name__ == "__main__":
    sys.exit(main())
