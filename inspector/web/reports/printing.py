"""PDF responses for a site's letters, placards, permits and inspection reports."""

from flask import Response, url_for

from inspector.core.errors import NotFound
from inspector.core.languages import ENGLISH, speaking, tr
from inspector.logbook.photos import originals
from inspector.logbook.photos.plans import PDF
from inspector.models.entries import Round, StopWork
from inspector.models.tables import Photo
from inspector.permits.cases import Case
from inspector.reports.paper_copy import PaperCopy
from inspector.reports.report_data import ReportData
from inspector.web.context import read, runtime, server_address, site, site_state
from inspector.web.downloads import download

# Enough of an order's hash that nobody can guess it, and few enough for a coarse QR code.
STATUS_CODE = 20


@speaking(ENGLISH)
def printed(copy: PaperCopy, sheet: str) -> Response:
    from inspector.reports.letter_pdf import letter_pdf
    from inspector.reports.placard_pdf import placard_pdf

    if sheet == "notice":
        data = letter_pdf(copy, logo_of(copy.heading.logo), _photos(copy))
    elif isinstance(copy.paper, StopWork):
        data = placard_pdf(copy, copy.paper, _status_url(copy.paper))
    else:
        raise NotFound("Only a stop-work order has a placard.")
    name = (copy.number or copy.title.lower().replace(" ", "-")) + "-placard" * (sheet != "notice")
    return download(data, f"{name}.pdf", PDF)


def permit(case: Case) -> Response:
    if not (issued := case.latest("issued")):
        raise NotFound(tr("No permit has been issued on this application."))
    paper = originals.original(runtime(), read().get_one(Photo, issued.data["file"]))
    return download(paper, f"{case.application.permit_number}.pdf", PDF)


def logo_of(digest: str | None) -> bytes | None:
    return _preview(read().get(Photo, digest) if digest else None)


@speaking(ENGLISH)
def report(report_data: ReportData, seq: int) -> Response:
    from inspector.reports.inspection_pdf import inspection_pdf

    rounds = (event for event in report_data.events if isinstance(event.entry, Round))
    event = next((event for event in rounds if seq in (row.seq for row in event.rows)), None)
    if event is None:
        raise NotFound("That entry is not an inspection.")
    return download(
        inspection_pdf(report_data, event),
        f"inspection-{report_data.state.day(event.entry.at)}.pdf",
        PDF,
    )


def _status_url(order: StopWork) -> str | None:
    """Return the placard's URL, from the order's first version so that it survives corrections."""
    issued = site_state().history.versions_by_id[order.id].entries[0].hash if order.hash else None
    path = issued and url_for("status.order", place=site().id, code=issued[:STATUS_CODE])
    # An order cannot wait for the address to be set, so its placard goes without a QR code.
    return None if server_address().misleads else path and server_address().url + path


def _preview(photo: Photo | None) -> bytes | None:
    try:
        return originals.preview(runtime(), photo, "preview") if photo else None
    except NotFound:
        return None


def _photos(copy: PaperCopy) -> list[tuple[bytes | None, str]]:
    paper, found = copy.paper, []
    received = originals.site_photos(read(), site().id, paper.photos)
    for number, digest in enumerate(paper.photos, 1):
        source = next((entry for entry in site_state().entries if digest in entry.photos), paper)
        jpeg = _preview(received.get(digest))
        parts = [f"Photo {number}, logged {site_state().say.stamp(source)}."]
        parts += [paper.captions.get(digest) or source.captions.get(digest, "")]
        parts += (
            [] if jpeg else ["It cannot be shown here." if digest in received else "Not received."]
        )
        found.append((jpeg, " ".join(parts)))
    return found
