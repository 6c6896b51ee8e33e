"""Turns one of the site's papers into a PDF, and any document into a download."""

import io
import mimetypes

from flask import Response, send_file, url_for

from inspector.errors import NotFound
from inspector.logbook import photos
from inspector.logbook.plans import PDF
from inspector.models.entries import Round, StopWork
from inspector.models.tables import Photo
from inspector.permits.cases import Case
from inspector.reports.dossier import Dossier
from inspector.reports.inspection_pdf import inspection_pdf
from inspector.reports.papers import Copy, letter_pdf
from inspector.reports.placard import placard_pdf
from inspector.web.context import facts, letterhead, read, runtime, site
from inspector.web.headers import INERT

# Enough of an order's hash that nobody can guess it, and few enough for a coarse QR code.
STATUS_CODE = 20
UNKNOWN = "application/octet-stream"


def _sent(data: bytes, name: str, media_type: str, *, inline: bool) -> Response:
    response = send_file(io.BytesIO(data), media_type, as_attachment=not inline, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    del response.headers["Expires"]
    return response


def download(data: bytes, name: str, media_type: str) -> Response:
    """For what the server itself has written."""
    return _sent(data, name, media_type, inline=media_type == PDF)


def upload(data: bytes, name: str, media_type: str) -> Response:
    """For every file that someone sent. Only a picture is shown: a PDF can hold scripts."""
    endings = tuple(mimetypes.guess_all_extensions(media_type))
    if media_type != UNKNOWN and not name.lower().endswith(endings):
        name += mimetypes.guess_extension(media_type) or f".{media_type.partition('/')[2]}"
    response = _sent(data, name, media_type, inline=media_type.startswith("image/"))
    response.headers["Content-Security-Policy"] = INERT
    return response


def original(photo: Photo, name: str | None = None) -> Response:
    return upload(photos.original(runtime(), photo), name or photo.digest[:16], photo.media_type)


def preview(photo: Photo, size: str) -> Response:
    return upload(photos.preview(runtime(), photo, size), photo.digest[:16], "image/jpeg")


def printed(copy: Copy, sheet: str) -> Response:
    if sheet == "notice":
        data = letter_pdf(copy, logo_of(copy.heading.logo), _photos(copy))
    elif isinstance(copy.paper, StopWork):
        data = placard_pdf(copy, copy.paper, _status_url(copy.paper))
    else:
        raise NotFound("Only a stop-work order has a placard.")
    name = (copy.number or copy.title.lower().replace(" ", "-")) + "-placard" * (sheet != "notice")
    return download(data, f"{name}.pdf", PDF)


def stored(digest: str, name: str) -> Response:
    return original(read().get_one(Photo, digest), name)


def permit(case: Case) -> Response:
    if not (issued := case.latest("issued")):
        raise NotFound("No permit has been issued on this application.")
    paper = photos.original(runtime(), read().get_one(Photo, issued.data["file"]))
    return download(paper, f"{case.application.permit_number}.pdf", PDF)


def logo_of(digest: str | None) -> bytes | None:
    return _preview(read().get(Photo, digest) if digest else None)


def report(dossier: Dossier, seq: int) -> Response:
    rounds = (event for event in dossier.events if isinstance(event.entry, Round))
    event = next((event for event in rounds if seq in (row.seq for row in event.rows)), None)
    if event is None:
        raise NotFound("That entry is not an inspection.")
    return download(
        inspection_pdf(dossier, event), f"inspection-{dossier.facts.day(event.entry.at)}.pdf", PDF
    )


def _status_url(order: StopWork) -> str | None:
    """From the order as first issued, so that a placard outlives a correction."""
    issued = facts().history.threads[order.id].versions[0].hash if order.hash else None
    path = issued and url_for("status.order", place=site().id, code=issued[:STATUS_CODE])
    return path and letterhead().base_url + path


def _preview(photo: Photo | None) -> bytes | None:
    try:
        return photos.preview(runtime(), photo, "preview") if photo else None
    except NotFound:
        return None


def _photos(copy: Copy) -> list[tuple[bytes | None, str]]:
    paper, found = copy.paper, []
    received = photos.site_photos(read(), site().id, paper.photos)
    for number, digest in enumerate(paper.photos, 1):
        source = next((entry for entry in facts().entries if digest in entry.photos), paper)
        jpeg = _preview(received.get(digest))
        parts = [f"Photo {number}, logged {facts().say.stamp(source.at)}."]
        parts += [paper.captions.get(digest) or source.captions.get(digest, "")]
        parts += (
            [] if jpeg else ["It cannot be shown here." if digest in received else "Not received."]
        )
        found.append((jpeg, " ".join(parts)))
    return found
