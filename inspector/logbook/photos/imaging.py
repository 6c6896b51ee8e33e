"""Photo previews and metadata, through Pillow. An unreadable photo is still kept as evidence."""

import io
import logging
import re
import warnings
from collections.abc import Mapping
from contextlib import closing, suppress
from datetime import datetime
from functools import cache
from typing import Any

from PIL import ExifTags, Image, ImageCms, ImageFile, ImageOps

from inspector.logbook.photos import decoding
from inspector.logbook.photos.formats import SIZES, PreviewResult

ORIENTATION = ExifTags.Base.Orientation
FORMATS = ("JPEG", "PNG", "AVIF", "HEIF", "WEBP", "GIF", "TIFF")

log = logging.getLogger(__name__)
# Pillow opens twice this, so a 200 MP photo too. Merely opening a GIF can take a byte a pixel.
Image.MAX_IMAGE_PIXELS = 105_000_000
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
ImageFile.LOAD_TRUNCATED_IMAGES = True
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")  # Damaged EXIF is expected.


def has_more_pages(data: bytes) -> bool:
    """Return True for a multi-page TIFF, of which `make_previews` draws only the first page."""
    with suppress(Exception), Image.open(io.BytesIO(data), formats=["TIFF"]) as image:
        return bool(getattr(image, "is_animated", False))
    return False


@cache
def _register_heic() -> None:
    """Register the HEIC decoder on first use, since it takes 6 MB."""
    import pillow_heif

    pillow_heif.register_heif_opener()


def make_previews(data: bytes, sizes: Mapping[str, int] = SIZES) -> PreviewResult:
    """Return upright sRGB JPEGs with no metadata, along with the original's metadata."""
    result = PreviewResult()
    _register_heic()
    try:
        with closing(Image.open(io.BytesIO(data), formats=FORMATS)) as image:
            largest = max(sizes.values())
            # Reading a PNG's EXIF decodes the whole image.
            too_big = image.format == "PNG" and not decoding.fits(image, data, largest)
            exif = Image.Exif() if too_big else _exif(image)
            result.metadata = _read_metadata(image, exif)
            picture = decoding.shrunk(image, data, largest)
            if picture is None and image.format == "HEIF":
                picture = decoding.own_thumbnail(image, data, largest)
                result.from_thumbnail = picture is not None
            # Read last: Pillow drops a TIFF's orientation once it has applied it.
            orientation, profile = exif.get(ORIENTATION), image.info.get("icc_profile")
        if picture is not None:
            result.previews = _previews(picture, orientation, profile, sizes)
    except Exception as error:  # Decoders raise nearly anything on damaged files.
        log.warning("A photo has no preview: %s", error)
    return result


def _exif(image: Image.Image) -> Image.Exif:
    try:
        return image.getexif()
    except Exception:
        return Image.Exif()


def _read_metadata(image: Image.Image, exif: Image.Exif) -> dict[str, Any]:
    # Pillow already reports a TIFF's size after rotation, as pillow-heif does a HEIC's.
    rotated = image.format != "TIFF" and exif.get(ORIENTATION) in (5, 6, 7, 8)
    width, height = image.size[::-1] if rotated else image.size
    metadata: dict[str, Any] = {"width": width, "height": height}
    for read in (_time_taken, _gps_position):
        with suppress(Exception):
            metadata |= read(exif)
    return metadata


def _time_taken(exif: Image.Exif) -> dict[str, Any]:
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    written = tags[ExifTags.Base.DateTimeOriginal].strip("\0 ").replace(":", "-", 2)
    offset = re.match(r"[+-]\d\d:\d\d", str(tags.get(ExifTags.Base.OffsetTimeOriginal)))
    return {"taken": datetime.fromisoformat(written + (offset[0] if offset else "")).isoformat()}


def _gps_position(exif: Image.Exif) -> dict[str, Any]:
    gps = exif.get_ifd(ExifTags.IFD.GPSInfo)

    def degrees(value: int, reference: int) -> float:
        size = sum(float(part) / 60**place for place, part in enumerate(gps[value]))
        return {"N": 1, "E": 1, "S": -1, "W": -1}[gps[reference][0]] * size

    latitude = degrees(ExifTags.GPS.GPSLatitude, ExifTags.GPS.GPSLatitudeRef)
    longitude = degrees(ExifTags.GPS.GPSLongitude, ExifTags.GPS.GPSLongitudeRef)
    real = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    return {"latitude": latitude, "longitude": longitude} if real else {}


def _previews(
    picture: Image.Image, orientation: object, profile: bytes | None, sizes: Mapping[str, int]
) -> dict[str, bytes]:
    """Return a JPEG for each of `sizes`, which must be ordered largest first."""
    if orientation in range(2, 9):
        picture.getexif()[ORIENTATION] = orientation
        ImageOps.exif_transpose(picture, in_place=True)
    picture = _srgb(picture, profile)
    picture.info = {}
    previews = {}
    for name, size in sizes.items():
        picture.thumbnail((size, size))
        out = io.BytesIO()
        picture.save(out, "JPEG", quality=82)
        previews[name] = out.getvalue()
    return previews


def _srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        with suppress(ImageCms.PyCMSError, OSError):
            source, target = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(picture, source, target, outputMode="RGB") or picture
    return picture.convert("RGB")
