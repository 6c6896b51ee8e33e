"""Makes the README's picture from the demo: `make screenshots`."""

import io
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

from inspector.demo import open_demo
from inspector.web.server import address_of, listen
from tests.support.chromium import chromium
from tests.support.town import serving

HEIGHT, GAP = 780, 24
PICTURE = Path(__file__).parents[1] / "docs" / "screenshot.png"


def first_page(browser, url, role, width):
    page = browser.new_page(viewport={"width": width, "height": HEIGHT})
    page.goto(url)
    page.click(f"[value={role}]")
    page.wait_for_load_state("networkidle")
    return ImageOps.expand(Image.open(io.BytesIO(page.screenshot())), 1, "#6b7874")


def main():
    listener = listen("127.0.0.1", 0)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        app, _ = open_demo(Path(folder), address_of(listener))
        with serving(app, listener) as url:
            phone = first_page(browser, url, "contractor", 360)
            desk = first_page(browser, url, "designee", 1200)
    both = Image.new("RGB", (phone.width + GAP + desk.width, desk.height), "white")
    both.paste(phone)
    both.paste(desk, (phone.width + GAP, 0))
    both.save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
