"""Drawn stand-ins for site photos."""

import io
import random

from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 960, 720


def fence_picture(seed: int, *, broken: bool) -> bytes:
    """A silt fence on bare ground, sound or flattened by a washout."""
    chance = random.Random(seed)
    picture = Image.new("RGB", (WIDTH, HEIGHT), "#c5d8e4")
    draw = ImageDraw.Draw(picture)
    for x in range(-40, WIDTH, 70):
        draw.ellipse((x, chance.randint(130, 190), x + 130, 300), fill="#56704c")
    draw.rectangle((0, 240, WIDTH, 480), fill="#9a7852")
    draw.rectangle((0, 480, WIDTH, HEIGHT), fill="#6f8f4d")
    for _ in range(500):
        x, y = chance.randrange(WIDTH), chance.randrange(245, HEIGHT)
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
