"""File responses, for generated and uploaded files."""

import io
import mimetypes
from typing import IO

from flask import Response, send_file

from inspector.logbook.photos import originals
from inspector.logbook.photos.plans import PDF
from inspector.models.tables import Photo
from inspector.web.context import query_text, read, runtime
from inspector.web.headers import INERT

UNKNOWN = "application/octet-stream"
NOT_IN_FILE_NAMES = '"*/:<>?\\|'
NAME_BYTES = 200  # File systems allow 255, and a browser may add " (1)".


def _file_name(name: str) -> str:
    """Return a name that a header can carry and any system can save, with its ending kept."""
    plain = "".join(c if c.isprintable() and c not in NOT_IN_FILE_NAMES else "_" for c in name)
    if len(data := plain.encode()) <= NAME_BYTES:
        return plain
    return (data[: NAME_BYTES - 20] + b"_" + data[-19:]).decode(errors="ignore")


def _file_response(
    data: bytes | IO[bytes], name: str, media_type: str, *, inline: bool
) -> Response:
    name, file = _file_name(name), io.BytesIO(data) if isinstance(data, bytes) else data
    response = send_file(file, media_type, as_attachment=not inline, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    del response.headers["Expires"]
    return response


def download(data: bytes | IO[bytes], name: str, media_type: str) -> Response:
    """Send a file that the server generated."""
    return _file_response(data, name, media_type, inline=media_type == PDF)


def upload(data: bytes, name: str, media_type: str) -> Response:
    """Send an uploaded file. Only images are shown inline, since a PDF can hold scripts."""
    endings = tuple(mimetypes.guess_all_extensions(media_type))
    if media_type != UNKNOWN and not name.lower().endswith(endings):
        name += mimetypes.guess_extension(media_type) or f".{media_type.partition('/')[2]}"
    response = _file_response(data, name, media_type, inline=media_type.startswith("image/"))
    response.headers["Content-Security-Policy"] = INERT
    return response


def original(photo: Photo, name: str | None = None) -> Response:
    return upload(originals.original(runtime(), photo), name or photo.digest[:16], photo.media_type)


def preview(photo: Photo, size: str) -> Response:
    read().close()  # It may wait for the preview, and must not hold a connection meanwhile.
    return upload(originals.preview(runtime(), photo, size), photo.digest[:16], "image/jpeg")


def asked_preview(photo: Photo) -> Response:
    """Send a preview, or a thumbnail if the address says `size=thumbnail`."""
    return preview(photo, "thumbnail" if query_text("size") == "thumbnail" else "preview")


def stored(digest: str, name: str) -> Response:
    return original(read().get_one(Photo, digest), name)
