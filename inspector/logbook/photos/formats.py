"""What is known of a picture without Pillow: its kind, and the previews that it gets."""

import re
from dataclasses import dataclass, field
from typing import Any

SIZES = {"preview": 1600, "thumbnail": 400}
SIGNATURES = {
    rb"\xff\xd8\xff": "image/jpeg",
    rb"\x89PNG\r\n\x1a\n": "image/png",
    rb"GIF8[79]a": "image/gif",
    rb"RIFF.{4}WEBP": "image/webp",
    rb"II\*\x00|MM\x00\*": "image/tiff",
    rb".{4}ftypavi[fs]": "image/avif",
    rb".{4}ftyp(hei[cxms]|hev[cxms]|mif1|msf1)": "image/heic",
}
# The same test, for a phone's scripts.
SIGNATURE_PATTERN = "|".join(mark.decode() for mark in SIGNATURES)


@dataclass
class PreviewResult:
    metadata: dict[str, Any] = field(default_factory=dict)
    previews: dict[str, bytes] = field(default_factory=dict)
    from_thumbnail: bool = False


def media_type(data: bytes) -> str | None:
    return next((kind for mark, kind in SIGNATURES.items() if re.match(mark, data, re.S)), None)
