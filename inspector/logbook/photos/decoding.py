"""Decodes and shrinks an image within a memory budget, which is checked from its header alone."""

import io
import math
import re
from collections.abc import Callable

from PIL import ExifTags, Image
from PIL import TiffImagePlugin as tiff
from PIL.JpegImagePlugin import JpegImageFile

# With Python and the decoders themselves, a process then stays under 300 MB.
MEMORY_BUDGET = 250 * 2**20
LEAST_THUMBNAIL = (200, 200)
MOST_SIDE = 32_000  # Bounds the size of a strip.
STRIP_PIXELS = 500_000
BICUBIC_REACH = 2

Size = tuple[int, int]
# Gives an image's rows from a top to a bottom.
Rows = Callable[[int, int], Image.Image]


def fitted(size: Size, largest: int) -> Size:
    scale = min(1, largest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def shrunk(image: Image.Image, data: bytes, largest: int) -> Image.Image | None:
    """Return the opened `data` as RGB, L or CMYK, or None if that would take too much memory."""
    scans = 0
    if isinstance(image, JpegImageFile):
        scans = _scan_bytes(image, data)
        image.draft(None, fitted(image.size, largest))
    if not fits(image, data, largest, scans):
        return None
    if image.format == "HEIF":
        return _in_strips(*_heic_rows(data), largest)
    return _in_strips(*_pillow_rows(image), largest)


def own_thumbnail(heic: Image.Image, data: bytes, largest: int) -> Image.Image | None:
    """Return the small copy that a camera puts in a HEIC, if it has one."""
    if heic.draft(None, LEAST_THUMBNAIL) and fits(heic, data, largest, 4 * math.prod(heic.size)):
        return _in_strips(*_pillow_rows(heic), largest)
    return None


def fits(image: Image.Image, data: bytes, largest: int, more: int = 0) -> bool:
    """Estimate the decoder's peak. The bytes for a pixel are measured: see benchmarks/intake.py."""
    pixels, result = math.prod(image.size), 4 * math.prod(fitted(image.size, largest))
    decoded = pixels * (1 if image.mode in ("1", "L", "P") else 2 if "16" in image.mode else 4)
    if image.format == "HEIF":
        peak = max(pixels * _heic_bytes(image), pixels * len(image.getbands()) + result)
    elif image.format == "AVIF":
        peak = pixels * _avif_bytes(image, data) + result
    elif image.format == "WEBP":
        peak = pixels * 16 + len(data) + result
    elif image.format == "GIF":
        peak = 2 * decoded + result  # It may keep a background for the next frame.
    elif isinstance(image, tiff.TiffImageFile):
        peak = decoded + _tiff_bytes(image, decoded) + result
    else:
        peak = decoded + result
    # A worker holds the file twice: as it was sent, and unpickled.
    return max(image.size) <= MOST_SIDE and peak + more + 2 * len(data) <= MEMORY_BUDGET


def _scan_bytes(image: JpegImageFile, data: bytes) -> int:
    """A JPEG that comes in several scans is held whole, at two bytes a sample, however small."""
    JpegImageFile(stream := io.BytesIO(data))  # It reads to the end of the first scan's header.
    has_every_colour = data.startswith(b"\xff\xda", stream.tell() - 8 - 2 * len(image.layer))
    if has_every_colour and not image.info.get("progressive"):
        return 0
    samples = [across * down for _, across, down, _ in image.layer]
    return 2 * math.prod(image.size) * sum(samples) // max(samples)


def _heic_bytes(image: Image.Image) -> float:
    colours, chroma = len(image.getbands()), image.info.get("chroma", 444)
    is_deep = image.info["bit_depth"] > 8
    if (colours, chroma, is_deep) == (3, 420, False):  # As phones write it.
        return 4.6
    return (3 * colours - (1.5 if chroma == 420 else 0)) * (2 if is_deep else 1)


def _avif_bytes(image: Image.Image, data: bytes) -> int:
    # Pillow does not tell the depth or the chroma, which are bits of the AV1 configuration.
    flags = re.findall(rb"av1C\x81.(.)", data, re.S)
    is_8_bit_420 = all(flag[0] & 0x44 == 0x04 for flag in flags)
    return 10 if is_8_bit_420 and image.mode == "RGB" else 18


def _tiff_bytes(image: tiff.TiffImageFile, decoded: int) -> int:
    """Return the size of a strip or a tile, which may be the whole image, or of a rotated copy."""
    tags = image.tag_v2
    width = tags.get(tiff.TILEWIDTH, tags[tiff.IMAGEWIDTH])
    rows = min(tags.get(tiff.ROWSPERSTRIP, math.inf), tags[tiff.IMAGELENGTH])
    bits = max(tags.get(tiff.BITSPERSAMPLE, (1,))) * tags.get(tiff.SAMPLESPERPIXEL, 1)
    if tags.get(tiff.PHOTOMETRIC_INTERPRETATION) == 6:  # YCbCr also goes through RGBA.
        bits += 32
    strip = int(width * tags.get(tiff.TILELENGTH, rows) * bits / 8)
    return strip + (decoded if tags.get(ExifTags.Base.Orientation, 1) != 1 else 0)


def _pillow_rows(image: Image.Image) -> tuple[Size, Rows]:
    image.load()
    return image.size, lambda top, bottom: image.crop((0, top, image.width, bottom))


def _heic_rows(data: bytes) -> tuple[Size, Rows]:
    """Read the decoder's own buffer: Pillow's copy of 50 megapixels would take 200 MB more."""
    import pillow_heif

    heic = pillow_heif.open_heif(io.BytesIO(data), remove_stride=False)
    pixels, stride, mode = memoryview(heic.data), heic.stride, heic.mode

    def rows(top: int, bottom: int) -> Image.Image:
        part = bytes(pixels[top * stride : bottom * stride])
        return Image.frombytes(mode, (heic.size[0], bottom - top), part, "raw", mode, stride)

    return heic.size, rows


def _in_strips(size: Size, rows: Rows, largest: int) -> Image.Image:
    """Convert and scale a strip at a time, since either would copy the whole image."""
    width, height = fitted(size, largest)
    picture = Image.new(_opaque(rows(0, 1)).mode, (width, height))
    scale = size[1] / height
    step = math.ceil(STRIP_PIXELS / size[0] / scale)
    for line in range(0, height, step):
        lines = min(step, height - line)
        top, bottom = line * scale, min((line + lines) * scale, size[1])
        first = max(0, math.floor(top - BICUBIC_REACH * scale))
        strip = _opaque(rows(first, min(size[1], math.ceil(bottom + BICUBIC_REACH * scale))))
        box = (0, top - first, size[0], bottom - first)
        picture.paste(strip.resize((width, lines), box=box, reducing_gap=2), (0, line))
    return picture


def _opaque(strip: Image.Image) -> Image.Image:
    if strip.mode.startswith("I;16"):
        return strip.convert("I").point(lambda value: value / 256).convert("L")
    if strip.has_transparency_data:
        white = Image.new("RGBA", strip.size, "white")
        return Image.alpha_composite(white, strip.convert("RGBA")).convert("RGB")
    if strip.mode == "1":
        return strip.convert("L")
    return strip if strip.mode in ("RGB", "L", "CMYK") else strip.convert("RGB")
