"""Renders a PDF's pages as JPEGs. It runs as a subprocess, since PDFium may crash or hang.

It must not run in a worker: at a limit on memory, PDFium draws a scan black and reports no error.
So it watches its own memory, and ends itself.
"""

import os
import sys
import threading
import time
from pathlib import Path

from inspector.core.languages import speaking, tr

SHEET_PIXELS = 4000
SHEET_LIMIT = 40


def draw(pdf: Path) -> str | None:
    """Write a JPEG of each page beside the PDF. Return an error message, or None on success."""
    import pypdfium2  # Imported late: the server imports this module only for its limits.

    try:
        document = pypdfium2.PdfDocument(pdf)
        document.init_forms()
        if len(document) > SHEET_LIMIT:
            return tr(
                "It has {pages} pages. Upload {most} at most.",
                pages=len(document),
                most=SHEET_LIMIT,
            )
        for number in range(len(document)):
            page = document[number]
            scale = (SHEET_PIXELS - 0.5) / max(page.get_size())  # The size is rounded up.
            picture = page.render(scale=scale).to_pil()
            picture.convert("RGB").save(pdf.with_name(f"{number:03}.jpg"), quality=75)
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        return (
            tr("It needs a password. Save a copy without one.")
            if locked
            else tr("This PDF is damaged.")
        )
    return None


def _end_above(memory: int, why: str) -> None:
    status = Path("/proc/self/status")
    while int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 <= memory:
        time.sleep(0.01)
    print(why, flush=True)
    os._exit(1)


if __name__ == "__main__":
    with speaking(sys.argv[2]):
        if sys.platform == "linux":  # As with a worker's limit.
            too_big = tr("It needs too much memory to draw. Save it at a lower resolution.")
            threading.Thread(
                target=_end_above, args=(int(sys.argv[3]), too_big), daemon=True
            ).start()
        print(draw(Path(sys.argv[1])) or "")
