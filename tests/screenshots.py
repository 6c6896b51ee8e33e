"""Makes the manual's pictures from the demo: `make screenshots`."""

import io
import re
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

from inspector.demo import open_demo
from inspector.web.server import address_of, listen
from tests.support.chromium import chromium
from tests.support.town import serving

HEIGHT, GAP = 780, 24
DOCS = Path(__file__).parents[1] / "docs"
# Each picture's pages, side by side: who looks, how wide, and the links that they follow.
PICTURES = {
    "phone.png": [
        ("contractor", 360, []),
        ("contractor", 360, ["Prairie View"]),
        ("contractor", 360, ["Prairie View", "Inspect"]),
        ("contractor", 360, ["Prairie View", "Photos"]),
    ],
    "more.png": [
        ("manager", 360, ["Sites", "Meadowlark", "Lots"]),
        ("manager", 360, ["Sites", "Meadowlark", "Binder", "Ready for an audit"]),
        ("contractor", 360, ["Today's stops"]),
        ("manager", 360, ["Company"]),
    ],
    "desk.png": [("designee", 1132, [])],
}


def shot(browser, url, role, width, links):
    page = browser.new_page(viewport={"width": width, "height": HEIGHT})
    page.goto(url)
    page.click(f"[value={role}]")
    for name in links:
        page.get_by_role("link", name=re.compile(f"^{name}")).first.click()
    page.wait_for_load_state("networkidle")
    return ImageOps.expand(Image.open(io.BytesIO(page.screenshot())), 1, "#6b7874")


def side_by_side(shots):
    width = sum(one.width + GAP for one in shots) - GAP
    joined, left = Image.new("RGB", (width, shots[0].height), "white"), 0
    for one in shots:
        joined.paste(one, (left, 0))
        left += one.width + GAP
    return joined


def main():
    listener = listen("127.0.0.1", 0)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        app, _ = open_demo(Path(folder), address_of(listener))
        with serving(app, listener) as url:
            for name, pages in PICTURES.items():
                shots = [shot(browser, url, *page) for page in pages]
                side_by_side(shots).save(DOCS / name, optimize=True)


if __name__ == "__main__":
    main()
