"""The staff's pages for a site: reasons for attention, complaints, notes and linking records."""

from collections.abc import Sequence

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import Session, col

from inspector.core.errors import Forbidden, Invalid, NotFound
from inspector.core.runtime import utc_now
from inspector.duties import paths
from inspector.duties.load import load_state, lock_site
from inspector.duties.priority import (
    earthwork_after_closing,
    open_complaints,
    reasons_of,
    staff_notes,
)
from inspector.enforcement import casework
from inspector.enforcement.order_drafts import unsigned_drafts
from inspector.logbook.linked_sites import live_site
from inspector.logbook.permissions import denial_reason
from inspector.logbook.sites import find_site, visible_sites
from inspector.models import entries as kinds
from inspector.models.entries import Entry, RecordedBy
from inspector.models.tables import Photo, Site, StaffNote
from inspector.rules.assess import city_duties
from inspector.rules.site_state import SiteState
from inspector.web import context, downloads
from inspector.web.access import accepts_file, for_staff
from inspector.web.context import actor, locked_site, now, query_text, read, site_state, write
from inspector.web.enforcement.forms import ComplaintForm, NoteForm
from inspector.web.forms.base import PostForm, form_page, refusals_on, saving
from inspector.web.logbook.photo_details import PhotoDetails
from inspector.web.paging import page_from

blueprint = for_staff(Blueprint("casework", __name__, url_prefix=paths.SITE))


def _is_the_citys(entry: Entry) -> bool:
    """Return whether an entry was made by the city or is addressed to it."""
    subject = (
        site_state().by_id.get(entry.ref, entry)
        if isinstance(entry, kinds.Repair | kinds.Cleanup)
        else entry
    )
    answers = isinstance(entry, kinds.Request | kinds.Acknowledged)
    return (
        subject.is_finding
        or answers
        or entry.recorded_by in (RecordedBy.STAFF, RecordedBy.DESIGNEE)
    )


def _require(kind: str) -> None:
    if not actor().may_record(kind):
        raise Forbidden(denial_reason(actor(), kind))


def _open_matters(notes: Sequence[StaffNote], log: SiteState) -> dict[str, tuple[str, str | None]]:
    """Map each choice of what a note may answer to the note's kind and `ref`."""
    matters: dict[str, tuple[str, str | None]] = {"": ("note", None)}
    for complaint in open_complaints(notes, log):
        matters[complaint.id] = ("dismissal", complaint.id)
        matters[f"misfiled:{complaint.id}"] = ("misfiled", complaint.id)
    if work := earthwork_after_closing(notes, log):
        matters[f"earthwork:{work.id}"] = ("earthwork", work.id)
    return matters


def _save_note(db: Session, form: NoteForm, photos: list[str]) -> None:
    locked = locked_site(db)
    # Leave out this form's own note, so that a resubmission does not find the matter settled.
    others = [note for note in staff_notes(db, locked.id) if note.id != form.id.data]
    matters = _open_matters(others, load_state(db, locked, utc_now()))
    if (chosen := request.form.get("dismisses", "")) not in matters:
        why = "What this note answers was settled after you opened this page."
        raise Invalid.field("", f"{why} Send it again to keep it as a plain note.")
    kind, ref = matters[chosen]
    casework.add_note(db, locked, form.note(locked.id, kind, photos, ref=ref))


@blueprint.route(paths.CITY, methods=["GET", "POST"])
@accepts_file
def overview(site_id: str) -> ResponseReturnValue:
    form, notes = NoteForm(), staff_notes(read(), site_id)
    if form.is_valid_post():
        with refusals_on(form):
            photos = form.keep_photos()
            with write() as db:
                _save_note(db, form, photos)
            flash("The note is saved. Only city staff can see it.")
            return redirect(url_for(".overview", site_id=site_id))
    timeline = context.timeline()
    events = [timeline.event(t) for t in timeline.newest_first() if _is_the_citys(t.latest)]
    return form_page(
        "enforcement/casework.html",
        form,
        reasons=reasons_of(context.site()),
        drafts=unsigned_drafts(read(), site_id),
        visits=[duty for duty in city_duties(site_state()) if duty.closed is None],
        notes=notes,
        complaints=open_complaints(notes, site_state()),
        earthwork=earthwork_after_closing(notes, site_state()),
        closing=site_state().close_out,
        live=live_site(read(), context.site(), actor(), now()),
        events=events,
        photos=PhotoDetails(events),
    )


@blueprint.route("/complaint", methods=["GET", "POST"])
@accepts_file
def complaint(site_id: str) -> ResponseReturnValue:
    form, live = ComplaintForm(), live_site(read(), context.site(), actor(), now())
    if form.is_valid_post():
        with refusals_on(form):
            note = form.complaint(live.id, form.keep_photos())
            with write() as db:
                locked = lock_site(db, live.id)
                form.confirm(*form.date_questions(), *_repeat_questions(db, locked, note))
                casework.add_note(db, locked, note)
            flash("The complaint is on record. Only city staff can see it.")
            return redirect(url_for(".overview", site_id=live.id))
    return form_page("enforcement/complaint.html", form, live=live)


def _repeat_questions(db: Session, locked: Site, new: StaffNote) -> list[str]:
    notes = staff_notes(db, locked.id)
    waiting = open_complaints(notes, load_state(db, locked, utc_now()))
    repeats = any((old.text, old.complainant) == (new.text, new.complainant) for old in waiting)
    if repeats and all(old.id != new.id for old in notes):
        return ["A complaint in these words already awaits a visit. Is this another?"]
    return []


@blueprint.get("/city/photos/<sha256>")
def photo(site_id: str, sha256: str) -> ResponseReturnValue:
    if not any(sha256 in note.photos for note in staff_notes(read(), site_id)):
        raise NotFound("No note on this site has that photo.")
    found = read().get_one(Photo, sha256)
    if "original" in request.args:
        return downloads.original(found)
    return downloads.preview(found, "preview")


@blueprint.route("/link", methods=["GET", "POST"])
def link(site_id: str) -> ResponseReturnValue:
    _require("record_linked")
    form = PostForm()
    if request.method == "POST":
        with saving(form) as db:
            if not request.form.get("to"):
                raise Invalid.field("", "Choose the permitted site.")
            target = find_site(db, actor(), request.form["to"])
            # Lock sites in id order, to avoid deadlocks.
            locked = {each: lock_site(db, each) for each in sorted({site_id, target.id})}
            casework.link_record(db, locked[site_id], locked[target.id], actor(), utc_now())
            flash("The site with no permit is closed, and linked to this one.")
            return redirect(f"{paths.site_path(target.id)}/city")
    permitted = visible_sites(actor(), query_text("q")).where(
        col(Site.permitted_at).is_not(None), col(Site.closed_at).is_(None)
    )
    page = page_from(permitted.order_by(col(Site.permitted_at).desc(), col(Site.id)))
    return form_page("enforcement/link.html", form, page=page, search=query_text("q"))
