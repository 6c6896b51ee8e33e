"""A site as the city sees it: reasons, complaints, notes, and changes of hands."""

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import col

from inspector.duties.attention import open_complaints, reasons_of, staff_notes
from inspector.duties.load import lock_site
from inspector.duties.paths import site_path
from inspector.enforcement import casework
from inspector.enforcement.drafts import unsigned_drafts
from inspector.errors import Forbidden, Invalid, NotFound
from inspector.logbook.powers import why_not
from inspector.logbook.sites import find_site, visible_sites
from inspector.models.entries import (
    Acknowledged,
    Cleanup,
    Entry,
    Maker,
    Repair,
    Request,
)
from inspector.models.tables import Photo, Site
from inspector.rules.assess import city_duties
from inspector.runtime import utc_now
from inspector.web import context, downloads
from inspector.web.album import Album
from inspector.web.context import (
    actor,
    facts,
    letterhead,
    locked_site,
    query_text,
    read,
    write,
)
from inspector.web.desk.base import DeskForm, form_page, refusals_on, saving
from inspector.web.desk.casework import ComplaintForm, NoteForm
from inspector.web.guard import for_staff, takes_a_file
from inspector.web.paging import page_from

blueprint = for_staff(Blueprint("casework", __name__, url_prefix="/sites/<site_id>"))


def _is_the_citys(entry: Entry) -> bool:
    """Or the permittee's word to the city."""
    subject = facts().by_id.get(entry.ref, entry) if isinstance(entry, Repair | Cleanup) else entry
    answers = isinstance(entry, Request | Acknowledged)
    return subject.is_finding or answers or entry.maker in (Maker.STAFF, Maker.DESIGNEE)


def _require(kind: str) -> None:
    if not actor().may_record(kind):
        raise Forbidden(why_not(actor(), kind))


@blueprint.route("/city", methods=["GET", "POST"])
@takes_a_file
def desk(site_id: str) -> ResponseReturnValue:
    form, notes = NoteForm(), staff_notes(read(), site_id)
    complaints = open_complaints(notes, facts())
    answers = {c.id: ("dismissal", c.id) for c in complaints}
    answers |= {f"misfiled:{c.id}": ("misfiled", c.id) for c in complaints}
    if form.is_valid_post():
        with refusals_on(form):
            kind, ref = answers.get(request.form.get("dismisses", ""), ("note", None))
            note = form.note(site_id, kind, form.keep_photos(), ref=ref)
            with write() as db:
                casework.add_note(db, locked_site(db), note)
            flash("The note is saved. Only city staff can see it.")
            return redirect(url_for(".desk", site_id=site_id))
    timeline = context.timeline()
    events = [timeline.event(t) for t in timeline.threads() if _is_the_citys(t.latest)]
    return form_page(
        "city/site.html",
        form,
        reasons=reasons_of(context.site()),
        drafts=unsigned_drafts(read(), site_id),
        visits=[duty for duty in city_duties(facts()) if duty.closed is None],
        notes=notes,
        complaints=complaints,
        events=events,
        photos=Album(events),
    )


@blueprint.route("/complaint", methods=["GET", "POST"])
@takes_a_file
def complaint(site_id: str) -> ResponseReturnValue:
    form = ComplaintForm()
    if form.is_valid_post():
        with refusals_on(form):
            note = form.complaint(site_id, form.keep_photos())
            with write() as db:
                casework.add_note(db, locked_site(db), note)
            flash("The complaint is on record. Only city staff can see it.")
            return redirect(url_for(".desk", site_id=site_id))
    return form_page("city/complaint.html", form)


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
    form, head = DeskForm(), letterhead()
    if request.method == "POST":
        with saving(form) as db:
            if not request.form.get("to"):
                raise Invalid.field("", "Choose the permitted site.")
            target = find_site(db, actor(), request.form["to"])
            # Always in one order, so that two people linking at once cannot deadlock.
            held = {each: lock_site(db, each) for each in sorted({site_id, target.id})}
            casework.link_record(db, head, held[site_id], held[target.id], actor(), utc_now())
            flash("The site with no permit is closed, and linked to this one.")
            return redirect(f"{site_path(target.id)}/city")
    permitted = visible_sites(actor(), query_text("q")).where(
        col(Site.permitted_at).is_not(None), col(Site.closed_at).is_(None)
    )
    page = page_from(permitted.order_by(col(Site.permitted_at).desc(), col(Site.id)))
    return form_page("city/link.html", form, page=page, search=query_text("q"))
