"""Draws a PDF's pages as JPEGs. It runs as a process of its own, which may crash or be stopped."""

import sys
from pathlib import Path

SHEET_PIXELS = 4000
SHEET_LIMIT = 40


def draw(pdf: Path) -> str | None:
    """Writes the sheets beside the file. Returns what is wrong with it, if anything."""
    import pypdfium2  # Here, so that the server, which needs only the limits, never loads it.

    try:
        document = pypdfium2.PdfDocument(pdf)
        document.init_forms()
        if len(document) > SHEET_LIMIT:
            return f"It has {len(document)} pages. Upload {SHEET_LIMIT} at most."
        for number in range(len(document)):
            page = document[number]
            scale = (SHEET_PIXELS - 0.5) / max(page.get_size())  # The size is rounded up.
            picture = page.render(scale=scale).to_pil()
            picture.convert("RGB").save(pdf.with_name(f"{number:03}.jpg"), quality=75)
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        return "It needs a password. Save a copy without one." if locked else "This PDF is damaged."
    return None


if __name__ == "__main__":
    print(draw(Path(sys.argv[1])) or "")
