"""What is decoded, and how. benchmarks/intake.py measures the memory itself."""

import io
import struct

import pillow_heif
import pytest
from PIL import Image, ImageChops

from inspector.logbook.photos import decoding, imaging

pillow_heif.register_heif_opener()


def saved(form, mode="RGB", size=(400, 300), **options):
    Image.new(mode, size).save(out := io.BytesIO(), form, **options)
    return out.getvalue()


@pytest.mark.parametrize(
    ("form", "mode", "options", "previewed"),
    [
        ("JPEG", "CMYK", {}, True),
        ("JPEG", "RGB", {"progressive": True}, True),
        ("JPEG", "RGB", {"progressive": True, "subsampling": 0}, False),
        ("JPEG", "CMYK", {"progressive": True}, False),
        ("PNG", "RGBA", {}, True),
        ("WEBP", "RGB", {}, False),
        ("AVIF", "RGB", {"speed": 10}, False),
        ("HEIF", "RGB", {}, True),
        ("HEIF", "RGB", {"chroma": 444}, False),
        ("GIF", "P", {}, True),
        ("TIFF", "RGB", {"compression": "tiff_lzw"}, True),
        ("TIFF", "RGB", {"compression": "tiff_lzw", "strip_size": 2**30}, False),
        ("TIFF", "RGB", {"compression": "tiff_lzw", "tiffinfo": {0x0112: 6}}, False),
    ],
)
def test_which_kinds_fit_in_the_memory_that_a_pixel_of_50_million_has(
    monkeypatch, form, mode, options, previewed
):
    data = saved(form, mode, **options)
    monkeypatch.setattr(decoding, "MEMORY_BUDGET", decoding.MEMORY_BUDGET * 400 * 300 // 50e6)
    found = imaging.make_previews(data, {"preview": 80})
    assert (bool(found.previews), sorted(found.metadata.values())) == (previewed, [300, 400])


def claiming(jpeg, width, height):
    at = jpeg.index(b"\x00\x11\x08") + 3
    return jpeg[:at] + struct.pack(">HH", height, width) + jpeg[at + 4 :]


def test_a_200_megapixel_jpeg_is_previewed_only_if_it_comes_in_one_scan():
    plain = claiming(saved("JPEG"), 16320, 12240)
    by_colour = plain.replace(
        b"\xff\xda\x00\x0c\x03\x01\x00\x02\x11\x03\x11", b"\xff\xda\0\x08\1\1\0"
    )
    progressive = claiming(saved("JPEG", progressive=True), 16320, 12240)
    found = [imaging.make_previews(data) for data in (plain, by_colour, progressive)]
    assert [bool(one.previews) for one in found] == [True, False, False]
    assert [one.metadata["width"] for one in found] == [16320] * 3


def test_strips_leave_no_seams(monkeypatch):
    monkeypatch.setattr(decoding, "STRIP_PIXELS", 5000)
    noise = Image.effect_noise((333, 517), 90)
    difference = ImageChops.difference(decoding.shrunk(noise, b"", 200), noise.resize((129, 200)))
    assert difference.getextrema()[1] <= 1


@pytest.mark.parametrize(
    ("form", "mode", "colour", "shown"),
    [
        ("PNG", "RGBA", (9, 9, 9, 0), 255),
        ("PNG", "LA", (0, 128), 127),
        ("PNG", "I;16", 100 * 256, 100),
        ("TIFF", "I;16B", 100 * 256, 100),
        ("TIFF", "1", 1, 255),
        ("HEIF", "RGBA", (9, 9, 9, 0), 255),
        ("HEIF", "I;16", 100 * 256, 100),
    ],
)
def test_deep_and_transparent_pictures_keep_their_tone(form, mode, colour, shown):
    Image.new(mode, (70, 66), colour).save(out := io.BytesIO(), form)
    preview = Image.open(io.BytesIO(imaging.make_previews(out.getvalue()).previews["preview"]))
    assert preview.getpixel((9, 9)) == pytest.approx((shown,) * 3, abs=3)
