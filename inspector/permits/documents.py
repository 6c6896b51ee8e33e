"""The files that go with an application. One that is taken off stays with earlier versions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from inspector.errors import Invalid, NotFound
from inspector.logbook.photos import PHOTO_LIMIT, keep_privately
from inspector.logbook.plans import plan_type
from inspector.permits.cases import Case
from inspector.rules.wording import one_line
from inspector.runtime import Runtime

DOCUMENTS = "documents"
MOST_DOCUMENTS = 50
ROLES = {
    "plan": "Plan drawings",
    "calculations": "Calculations or model files",
    "narrative": "Narrative",
    "agreement": "Maintenance agreement",
    "guarantee": "Financial guarantee",
    "other": "Something else",
}
Document = dict[str, Any]


def store_document(runtime: Runtime, name: str, role: str, data: bytes) -> Document:
    if not data:
        raise Invalid.field("file", "Choose a file that is not empty.")
    if len(data) > PHOTO_LIMIT:
        raise Invalid.field("file", f"A document may be {PHOTO_LIMIT >> 20} MB at most.")
    media_type = plan_type(data)
    if role == "plan" and media_type is None:
        raise Invalid.field("file", "Plan drawings must be a PDF or an image.")
    preview = "pending" if (media_type or "").startswith("image/") else "none"
    digest = keep_privately(runtime, data, media_type or "application/octet-stream", preview)
    name = one_line(name.replace("\0", "")) or "Document"
    return {"name": name, "role": role, "file": digest, "size": len(data)}


def with_document(held: Sequence[Document], new: Document) -> list[Document]:
    """A file of the same name or content gives way to the new one."""
    kept = [one for one in held if one["name"] != new["name"] and one["file"] != new["file"]]
    if len(kept) >= MOST_DOCUMENTS:
        raise Invalid.field("file", f"An application may have {MOST_DOCUMENTS} documents at most.")
    return [*kept, new]


def find_document(case: Case, digest: str, *, with_draft: bool) -> Document:
    def versions() -> Iterator[Mapping[str, Any]]:
        yield from [case.application.answers] if with_draft else []
        yield from (event.data for event in reversed(case.of("submitted")))

    for typed in versions():
        for document in typed.get(DOCUMENTS, []):
            if document["file"] == digest:
                return dict(document)
    raise NotFound("This application has no such document.")
