"""What a visiting regulator sees: one site's log, plan and binder, with no contact details."""

from flask import Blueprint, g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from inspector.accounts import credentials
from inspector.binder.contents import contents, public_document
from inspector.binder.filing import was_filed
from inspector.core.calendar import DAY
from inspector.core.errors import NotFound
from inspector.core.languages import tr
from inspector.logbook.display.document_fields import TITLES, document_fields
from inspector.logbook.display.pictures import struck_photos
from inspector.logbook.display.timeline import Event
from inspector.logbook.photos import originals
from inspector.logbook.photos.plans import PDF
from inspector.models.entries import Plan, Round
from inspector.models.tables import Site
from inspector.reports.rain_log import RainChart, RainLog
from inspector.reports.report_data import ReportData
from inspector.rules.duty_groups import group_duties
from inspector.rules.site_state import latest
from inspector.web import downloads
from inspector.web.access import public
from inspector.web.context import now, read, runtime, site, site_state, write
from inspector.web.filters import chosen_days
from inspector.web.heavy.handing_off import in_worker
from inspector.web.logbook.photo_details import PhotoDetails
from inspector.web.paging import page_of
from inspector.web.reports import printing

blueprint = Blueprint("shared", __name__, url_prefix="/shared/<secret>")
RAIN_DAYS = 30


def _open(secret: str) -> ReportData:
    _admit(secret)
    return ReportData(runtime(), read(), site(), now(), discreet=True)


def _admit(secret: str) -> None:
    credential = credentials.find(read(), "share", secret, now())
    if credential is None:
        raise NotFound(
            tr("This link has been revoked, or never was one. Ask the site for a new one.")
        )
    if credentials.should_record_use(credential, now()):
        with write() as db:
            credentials.note_use(db, credential, now())
    g.site = read().get_one(Site, credential.site_id)


class _SharedPhotos(PhotoDetails):
    """Photo details with previews only, since an original's metadata may identify people."""

    def __init__(self, events: list[Event], report_data: ReportData, secret: str) -> None:
        super().__init__(events, report_data.state, across_sites=False)
        self.secret, self.struck = secret, struck_photos(report_data.state)

    def are_shown(self, event: Event) -> bool:
        return super().are_shown(event) and self.struck.isdisjoint(event.entry.photos)

    def preview_url(self, digest: str, size: str | None = None) -> str:
        return url_for(".photo", secret=self.secret, sha256=digest, size=size)

    def original_url(self, digest: str) -> None:
        return None

    def entry_url(self, event: Event) -> str | None:
        if isinstance(event.entry, Round):
            return url_for(".report", secret=self.secret, seq=event.seq)
        return None


@blueprint.get("")
@public
def log(secret: str) -> ResponseReturnValue:
    from inspector.reports.inspection_pdf import place_of
    from inspector.reports.log_pdf import PERMITS

    report_data = _open(secret)
    state = report_data.state
    page = page_of([e for e in report_data.events[::-1] if e.entry.kind != "pin"])
    last = state.day(state.close_out.at if state.close_out else state.now)
    permits = [event for event in report_data.events if event.entry.kind in PERMITS]
    return render_template(
        "evidence/shared_log.html",
        secret=secret,
        known=state,
        place=place_of(state),
        permits=permits,
        owed=group_duties(duty for duty in report_data.duties if duty.closed is None),
        plan=latest(state.of(Plan)),
        documents=[
            (one.current, TITLES[kind], list(document_fields(one.current, state)))
            for kind, held in contents(state).items()
            for one in held
        ],
        received=report_data.received,
        chart=RainChart(RainLog(read(), site(), state, last - (RAIN_DAYS - 1) * DAY, last)),
        page=page,
        photos=_SharedPhotos([*page.items, *permits], report_data, secret),
    )


@blueprint.get("/log.pdf")
@public
def printed(secret: str) -> ResponseReturnValue:
    from inspector.reports.log_pdf import log_pdf

    _admit(secret)
    return in_worker(
        lambda: downloads.download(
            log_pdf(_open(secret), *chosen_days()), "erosion-control-log.pdf", PDF
        )
    )


@blueprint.get("/log/<int:seq>/report.pdf")
@public
def report(secret: str, seq: int) -> ResponseReturnValue:
    return printing.report(_open(secret), seq)


@blueprint.get("/photos/<sha256>")
@public
def photo(secret: str, sha256: str) -> ResponseReturnValue:
    """Serve a photo only if an entry names it, so that a draft order's photos stay private."""
    _admit(secret)
    found = originals.find_photo(read(), site().id, sha256)
    if not originals.is_named(read(), site().id, found.digest):
        raise NotFound(tr("This site has not received that photo."))
    if found.digest in struck_photos(site_state()):
        raise NotFound(tr("This link does not open that file. Ask the site for it."))
    if was_filed(read(), site().id, found.digest) and not _is_a_sheet(found.digest):
        if not (document := public_document(found.digest, site_state())):
            raise NotFound(tr("This link does not open that file. Ask the site for it."))
        if found.media_type == PDF:
            return downloads.original(found, TITLES[document.kind])
    if "whole" in request.args and found.media_type == "image/jpeg" and _is_a_sheet(found.digest):
        return downloads.original(found)
    return downloads.asked_preview(found)


def _is_a_sheet(digest: str) -> bool:
    return any(digest in plan.sheets for plan in site_state().of(Plan))
