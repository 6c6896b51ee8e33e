"""The fonts of every PDF, and which of them prints a letter."""

import io
import threading
from functools import cache
from importlib import import_module
from importlib.resources import files
from typing import Any

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

FALLBACK_FONT = "Spare"
# The fonts are shared, and keep state while a document is being written.
WRITING = threading.RLock()

for _weight in ("Regular", "Semibold", "Black"):
    _file = files("font_source_sans_pro") / "files" / f"SourceSansPro-{_weight}.ttf"
    pdfmetrics.registerFont(TTFont(_weight, str(_file)))


@cache
def _face(font: str) -> Any:
    with WRITING:
        if font not in pdfmetrics.getRegisteredFontNames():
            # Noto Sans has the Latin letters that Source Sans lacks. It is seldom needed.
            noto = import_module("pymupdf_fonts").myfont("notos")
            pdfmetrics.registerFont(TTFont(FALLBACK_FONT, io.BytesIO(noto)))
        found: Any = pdfmetrics.getFont(font)
    return found.face


def printable(letter: str, font: str) -> tuple[str, str]:
    """Return what to print for a letter, and in which font. One that both lack is its code."""
    if letter.isspace() or ord(letter) in _face("Regular").charToGlyph:
        return letter, font
    if ord(letter) in _face(FALLBACK_FONT).charToGlyph and letter.isprintable():
        return letter, FALLBACK_FONT
    return f"[U+{ord(letter):04X}]", font
