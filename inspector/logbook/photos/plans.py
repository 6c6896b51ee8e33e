"""The erosion control plan: its file, kept as uploaded, and a picture of each sheet."""

import subprocess
import sys
import tempfile
import threading
import uuid
from pathlib import Path
from typing import NamedTuple

from inspector.core import quotas
from inspector.core.errors import Invalid
from inspector.core.formatting import one_line
from inspector.core.languages import current_language, tr
from inspector.core.runtime import Runtime, utc_now
from inspector.core.workers import MEMORY_LIMIT, long_wait
from inspector.logbook.photos import formats, picture_worker
from inspector.logbook.photos.originals import PHOTO_LIMIT, attach_to_site, put_file
from inspector.logbook.photos.render_pdf import SHEET_PIXELS
from inspector.models.actor import Actor
from inspector.models.entries import Plan
from inspector.models.tables import Photo

PDF = "application/pdf"
DRAWING_SECONDS = 120
_drawing = threading.Lock()  # One plan at a time, to bound memory use.


def plan_type(data: bytes) -> str | None:
    return formats.media_type(data) or (PDF if b"%PDF-" in data[:1024] else None)


class Drawing(NamedTuple):
    """A plan's file with a JPEG of each sheet, not yet stored."""

    name: str
    data: bytes
    media_type: str
    sheets: list[bytes]


def draw_plan(name: str, data: bytes) -> Drawing:
    if len(data) > PHOTO_LIMIT:
        raise Invalid.field("file", tr("A plan may be {most} MB at most.", most=PHOTO_LIMIT >> 20))
    if (media_type := plan_type(data)) is None:
        raise Invalid.field("file", tr("This is neither a PDF nor an image."))
    with long_wait(), _drawing:
        sheets = _pdf_sheets(data) if media_type == PDF else _image_sheets(data)
    return Drawing(one_line(name.replace("\0", "")) or "Plan", data, media_type, sheets)


def put_plan(runtime: Runtime, drawing: Drawing) -> tuple[Plan, list[Photo]]:
    """Store a drawing's files. Return its entry, and the rows to attach to its site."""
    preview = "none" if drawing.media_type == PDF else "pending"
    file = put_file(runtime, drawing.data, drawing.media_type, preview)
    sheets = [put_file(runtime, sheet, "image/jpeg") for sheet in drawing.sheets]
    plan = Plan(
        id=str(uuid.uuid4()),
        kind="plan",
        at=utc_now(),
        name=drawing.name,
        file=file.digest,
        sheets=tuple(sheet.digest for sheet in sheets),
    )
    return plan, [file, *sheets]


def store_plan(runtime: Runtime, site_id: str, actor: Actor, name: str, data: bytes) -> Plan:
    """Store a plan's files, and return the entry that makes them the site's plan."""
    drawing = draw_plan(name, data)
    with runtime.database.write() as db:  # The sheets may be far larger than the file.
        quotas.spend(db, quotas.quota_of(db, actor.id), "files", sum(map(len, drawing.sheets)))
    plan, files = put_plan(runtime, drawing)
    with runtime.database.write() as db:
        for file in files:
            attach_to_site(db, site_id, actor, file)
    return plan


def _image_sheets(data: bytes) -> list[bytes]:
    from inspector.logbook.photos import imaging

    if imaging.has_more_pages(data):
        raise Invalid.field(
            "file", tr("This TIFF has several pages. Save it as a PDF to keep them all.")
        )
    result = picture_worker.make_previews(data, {"sheet": SHEET_PIXELS})
    drawn = result.previews
    if not drawn or result.from_thumbnail:
        raise Invalid.field(
            "file", tr("This image is damaged or too large to draw. Save it as a JPEG or a PDF.")
        )
    return [drawn["sheet"]]


def _pdf_sheets(data: bytes) -> list[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        pdf = Path(folder) / "plan.pdf"
        pdf.write_bytes(data)
        command = [sys.executable, "-P", "-Xutf8", "-m", "inspector.logbook.photos.render_pdf"]
        command += [str(pdf), current_language.get(), str(MEMORY_LIMIT)]
        try:
            done = subprocess.run(
                command,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=DRAWING_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise Invalid.field(
                "file", tr("It took too long to draw. Upload fewer sheets.")
            ) from None
        sheets = [path.read_bytes() for path in sorted(pdf.parent.glob("*.jpg"))]
    if done.returncode or done.stdout.strip() or not sheets:
        why = done.stdout.strip().rpartition("\n")[2]  # A library may print before it.
        raise Invalid.field("file", why or tr("This PDF could not be drawn."))
    return sheets
