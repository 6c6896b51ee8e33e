"""The erosion control plan: its file, kept as uploaded, and a picture of each sheet."""

import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from inspector.errors import Invalid
from inspector.logbook import imaging
from inspector.logbook.draw_pdf import SHEET_PIXELS
from inspector.logbook.photos import PHOTO_LIMIT, keep_file
from inspector.models.actor import Actor
from inspector.models.entries import Plan
from inspector.rules.wording import one_line
from inspector.runtime import Runtime, utc_now

PDF = "application/pdf"
DRAWING_SECONDS = 120


def plan_type(data: bytes) -> str | None:
    return imaging.media_type(data) or (PDF if b"%PDF-" in data[:1024] else None)


def store_plan(runtime: Runtime, site_id: str, actor: Actor, name: str, data: bytes) -> Plan:
    """Stores the files, and returns the entry that makes them the site's plan."""
    if len(data) > PHOTO_LIMIT:
        raise Invalid.field("file", f"A plan may be {PHOTO_LIMIT >> 20} MB at most.")
    if (media_type := plan_type(data)) is None:
        raise Invalid.field("file", "This is neither a PDF nor an image.")
    sheets = _pdf_sheets(data) if media_type == PDF else _image_sheets(data)

    def keep(content: bytes, kind: str) -> str:
        return keep_file(
            runtime, site_id, actor, content, kind, "none" if kind == PDF else "pending"
        )[0]

    return Plan(
        id=str(uuid.uuid4()),
        kind="plan",
        at=utc_now(),
        name=one_line(name.replace("\0", "")) or "Plan",
        file=keep(data, media_type),
        sheets=tuple(keep(sheet, "image/jpeg") for sheet in sheets),
    )


def _image_sheets(data: bytes) -> list[bytes]:
    if imaging.has_more_pages(data):
        raise Invalid.field(
            "file", "This TIFF has several pages. Save it as a PDF to keep them all."
        )
    developed = imaging.develop(data, {"sheet": SHEET_PIXELS})
    drawn = developed.previews
    if not drawn or developed.from_thumbnail:
        raise Invalid.field("file", "This image is damaged, or has over 52 megapixels.")
    return [drawn["sheet"]]


def _pdf_sheets(data: bytes) -> list[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        pdf = Path(folder) / "plan.pdf"
        pdf.write_bytes(data)
        command = [sys.executable, "-P", "-m", "inspector.logbook.draw_pdf", str(pdf)]
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=DRAWING_SECONDS)
        except subprocess.TimeoutExpired:
            raise Invalid.field("file", "It took too long to draw. Upload fewer sheets.") from None
        sheets = [path.read_bytes() for path in sorted(pdf.parent.glob("*.jpg"))]
    if done.returncode or done.stdout.strip() or not sheets:
        raise Invalid.field("file", done.stdout.strip() or "This PDF could not be drawn.")
    return sheets
