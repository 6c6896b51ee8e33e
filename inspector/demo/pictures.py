"""Generated placeholder images for site photos and plans."""

import io
import math
import random

from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 960, 720
PLAN_SPOTS = {"fence": (0.55, 0.705), "pad": (0.177, 0.71), "inlet": (0.793, 0.797)}


def plan_picture() -> bytes:
    """Draw a site plan: lots along a street, with the three controls of every sample site."""
    picture = Image.new("RGB", (2200, 1700), "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(44)
    for y in range(150, 1250, 130):
        draw.line([(x, y + 45 * math.sin(x / 330 + y)) for x in range(160, 2050, 20)], "#c9b99d", 3)
    for lot, x in enumerate(range(160, 2040, 470), 1):
        draw.rectangle((x, 120, x + 470, 1250), outline="#16211f", width=4)
        draw.rectangle((x + 110, 480, x + 360, 800), "#eeeeee", "#4a5754", 4)
        draw.text((x + 235, 640), f"LOT {lot}", "#16211f", font, anchor="mm")
    draw.rectangle((60, 1320, 2140, 1480), "#dddddd")
    draw.rectangle((300, 1100, 480, 1320), "#b5b5b5", "#16211f", 4)
    draw.rectangle((1700, 1330, 1790, 1380), "#1c63a8")
    for x in range(520, 2020, 70):
        draw.line((x, 1200, x + 45, 1200), "#16211f", 12)
    draw.text((1100, 1410), "SAMPLE STREET", "#16211f", font, anchor="mm")
    draw.text((60, 1580), "SAMPLE DRAWING: EROSION CONTROL PLAN", "#16211f", font)
    out = io.BytesIO()
    picture.save(out, "PNG")
    return out.getvalue()


def fence_picture(seed: int, *, broken: bool) -> bytes:
    """Draw a silt fence on bare ground, either intact or flattened by a washout."""
    rng = random.Random(seed)
    picture = Image.new("RGB", (WIDTH, HEIGHT), "#c5d8e4")
    draw = ImageDraw.Draw(picture)
    for x in range(-40, WIDTH, 70):
        draw.ellipse((x, rng.randint(130, 190), x + 130, 300), fill="#56704c")
    draw.rectangle((0, 240, WIDTH, 480), fill="#9a7852")
    draw.rectangle((0, 480, WIDTH, HEIGHT), fill="#6f8f4d")
    for _ in range(500):
        x, y = rng.randrange(WIDTH), rng.randrange(245, HEIGHT)
        draw.ellipse((x, y, x + 9, y + 4), fill="#826343" if y < 476 else "#5d7c40")
    if broken:
        draw.polygon([(400, 420), (560, 420), (720, 660), (470, 700), (270, 640)], fill="#7d5d3d")
    tops = [(x, 470 if broken and x == 480 else 360) for x in range(0, WIDTH + 1, 160)]
    draw.polygon([*tops, (WIDTH, 490), (0, 490)], fill="#1e2224")
    for x, top in tops:
        lean = 90 if top > 360 else 0
        draw.line((x, 500, x + lean, top - 35 + lean // 2), fill="#d8b97f", width=14)
    draw.rectangle((0, 0, WIDTH, 70), fill="#f6b73c")
    font = ImageFont.load_default(40)
    draw.text((WIDTH / 2, 35), "SAMPLE DRAWING", fill="#16211f", font=font, anchor="mm")
    out = io.BytesIO()
    picture.save(out, "JPEG", quality=80)
    return out.getvalue()
