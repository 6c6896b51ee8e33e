"""Identifies the text encoding of an uploaded file or a request body."""

import math

from inspector.core.errors import Invalid
from inspector.core.languages import tr

# Among all encodings, a short file's "Peña" can pass for Big5.
ENCODINGS = [
    "utf_8",
    "utf_16",
    "utf_16_le",
    "utf_16_be",
    "utf_32",
    "utf_32_le",
    "utf_32_be",
    "cp1252",
]


def encoding_of(data: bytes, field: str) -> str:
    """Return the codec for `data`, or raise Invalid for `field` if it is not text."""
    from charset_normalizer import from_bytes

    # No threshold: users' text may look as odd as it likes.
    matches = from_bytes(
        data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # Valid UTF-8 wins whatever its score: a pasted zero-width space can rank it below cp1252.
    # A leading NUL is the exception, since ASCII saved as UTF-16 is valid UTF-8 too.
    best = min(matches, key=lambda match: match.encoding != "utf_8" or 0 in data[:2], default=None)
    if best is None:
        raise Invalid.field(field, tr("It is not text in a known encoding. Save it as UTF-8."))
    return "utf_8_sig" if best.encoding == "utf_8" else best.encoding
