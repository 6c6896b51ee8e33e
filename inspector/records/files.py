"""A stored file as it goes out. One that holds redacted words cannot go: nothing is blacked out."""

import mimetypes
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from inspector.core.encoding import encoding_of
from inspector.core.errors import Invalid, NotFound, Unavailable
from inspector.core.runtime import Runtime
from inspector.core.store import Store
from inspector.logbook.photos import originals
from inspector.logbook.photos.plans import PDF
from inspector.logbook.photos.render_pdf import SHEET_PIXELS
from inspector.models.tables import Photo
from inspector.records.items import Attachment
from inspector.records.redactor import Redactor

COPYING_SECONDS = 20
NOT_RECEIVED = "The file never reached the city."
HOLDS_WORDS = "The file holds redacted words, which cannot be removed from it."
MAY_NAME = "The file may name a complainant."
UNSEARCHED = "The file cannot be searched for the redacted words."
NO_PICTURE = "The picture cannot be copied whole without its metadata."
FROM_COMPLAINANT = "The picture came with a complaint, and may show who made it."
# Staff can read such a file themselves, and send it as it is.
DOUBTS = (MAY_NAME, UNSEARCHED, NO_PICTURE, FROM_COMPLAINANT)
_EMBEDDED_METADATA = re.compile(rb"Exif\0\0.{0,4000}|<x:xmpmeta.{0,20000}?</x:xmpmeta>", re.S)


class PdfCopy(NamedTuple):
    data: bytes
    text: str


def is_picture(file: Photo) -> bool:
    return file.media_type.startswith("image/")


def can_be_copied(runtime: Runtime, file: Photo) -> bool:
    """Say whether a file is a picture that a JPEG can show whole."""
    from inspector.logbook.photos.imaging import has_more_pages

    if not is_picture(file):
        return False
    if file.media_type == "image/tiff" and has_more_pages(originals.original(runtime, file)):
        return False
    pending = file.preview == "pending"
    return (originals.ensure_previews(runtime, file.digest) if pending else file.preview) == "ready"


def obstacle(runtime: Runtime, attachment: Attachment, redactor: Redactor) -> str:
    """Return why a file cannot go, or nothing if it can."""
    file = attachment.stored
    if file is None:
        return NOT_RECEIVED
    if is_picture(file):
        return "" if can_be_copied(runtime, file) else NO_PICTURE
    if not redactor.phrases:
        return ""
    if not (text := _text_of(runtime, file)):
        return UNSEARCHED
    # Only the product's own quotations are cut short with an ellipsis.
    found = [phrase for _, _, phrase in redactor.find(text.replace("…", " "))]
    return "" if not found else MAY_NAME if all(p.partial for p in found) else HOLDS_WORDS


def outgoing(runtime: Runtime, attachment: Attachment, *, redacting: bool) -> tuple[bytes, str]:
    """Return the bytes that go, and the ending of their name."""
    from inspector.logbook.photos.imaging import make_previews

    file = attachment.stored
    assert file
    is_copied = can_be_copied(runtime, file)
    if is_copied and not attachment.name:
        return originals.preview(runtime, file, "preview"), ".jpg"
    data = originals.original(runtime, file)
    if is_copied:  # A scan or a drawing, whose small print a preview would lose.
        large = make_previews(data, {"sheet": SHEET_PIXELS}).previews.get("sheet")
        return large or originals.preview(runtime, file, "preview"), ".jpg"
    if file.media_type == PDF:
        if not redacting or _pdf_text(runtime.store, file.digest) is None:
            return data, ".pdf"
        if (copy := _copy_pdf(data)) is None:
            raise Unavailable("A PDF took too long to copy. Nothing was released. Try again.")
        return copy.data, ".pdf"
    own = Path(attachment.name).suffix.lower()
    known = own if own in mimetypes.types_map or own in (".xlsx", ".docx") else None
    return data, known or mimetypes.guess_extension(file.media_type) or ".bin"


def _text_of(runtime: Runtime, file: Photo) -> str | None:
    if file.media_type == PDF:
        return _pdf_text(runtime.store, file.digest)
    data = originals.original(runtime, file)
    with suppress(Invalid, UnicodeError):
        return None if b"\0" in data else data.decode(encoding_of(data, "file"))
    return None


@lru_cache(maxsize=64)
def _pdf_text(store: Store, digest: str) -> str | None:
    copy = _copy_pdf(store.get(originals.key_of("original", digest)))
    return copy.text if copy else None


def _copy_pdf(data: bytes) -> PdfCopy | None:
    with tempfile.TemporaryDirectory() as name, suppress(subprocess.SubprocessError):
        folder = Path(name)
        (folder / "source.pdf").write_bytes(data)
        command = [sys.executable, "-P", "-m", "inspector.records.copy_pdf", name]
        subprocess.run(command, capture_output=True, timeout=COPYING_SECONDS, check=True)
        copy = (folder / "copy.pdf").read_bytes()
        # A photo on a page keeps its own metadata.
        hidden = [found.decode("latin-1") for found in _EMBEDDED_METADATA.findall(copy)]
        text = (folder / "text").read_text("utf-8").strip()  # A scan has none.
        return PdfCopy(copy, text and "\n".join([text, *hidden]))
    return None


def thumbnail(runtime: Runtime, attachment: Attachment) -> bytes | None:
    with suppress(NotFound):
        if attachment.stored and is_picture(attachment.stored):
            return originals.preview(runtime, attachment.stored, "thumbnail")
    return None
