"""One facility's page, and what staff do from it."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from inspector.binder.filing import store_file
from inspector.core.errors import Invalid, NotFound
from inspector.core.runtime import utc_now
from inspector.duties.load import load_state
from inspector.facilities import owner_answers, owner_links, reminders
from inspector.facilities.register import FacilityStatus, new_entry, profile_changes
from inspector.logbook.photos.originals import attach_to_site
from inspector.logbook.submit import change_site, submit_entries
from inspector.models import entries as kinds
from inspector.models.tables import Site
from inspector.rules.site_state import latest
from inspector.web import context
from inspector.web.access import accepts_file, for_staff
from inspector.web.context import actor, locked_site, now, read, runtime, site, site_state, write
from inspector.web.facilities.forms import DocumentForm, FacilityForm, RemovalForm, ReviewForm
from inspector.web.forms.base import form_page, refusals_on, saving, uploads
from inspector.web.forms.repeats import claim_form
from inspector.web.maps import far_position_questions

blueprint = for_staff(Blueprint("facility", __name__, url_prefix="/facilities/<site_id>"))
# A site's pages that mean nothing for a facility. Its log, photos and exports are a site's.
CONSTRUCTION_ONLY = (
    *("site", "site_settings", "site_permits", "record", "rain", "gauge_files"),
    *("crew", "lots", "binder", "orders", "transfers", "audit", "imports", "as_built"),
    *("paper_log", "paper_contacts", "paper_sheet"),
)


@blueprint.before_app_request
def leave_construction_pages() -> ResponseReturnValue | None:
    unfit = request.blueprint in CONSTRUCTION_ONLY or request.endpoint == "casework.link"
    if unfit and "site" in g and site().is_facility:
        saved = context.query_text("saved") or None
        return redirect(url_for("facility.page", site_id=site().id, saved=saved))
    return None


@blueprint.before_request
def require_facility() -> None:
    if not site().is_facility:
        raise NotFound("There is no such facility.")


def _back(message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".page", site_id=site().id))


@blueprint.get("")
def page(site_id: str) -> ResponseReturnValue:
    status, key = FacilityStatus(site(), site_state()), runtime().secret_key
    link = owner_links.live_link(read(), key, site(), now())
    origin = read().get(Site, status.details.site_id) if status.details.site_id else None
    return render_template(
        "facilities/facility.html",
        status=status,
        saved=next((r for r in context.rows() if r.hash == context.query_text("saved")), None),
        documents=site_state().of(kinds.FacilityDocument),
        letter=latest(site_state().of(kinds.OwnerLetter)),
        origin=origin,
        certified=origin and latest(load_state(read(), origin, now()).of(kinds.AsBuiltCertified)),
        link=link,
        link_url=link and context.server_address().url + owner_links.path_of(link, key),
        may_mail=context.can_mail() and site().profile.owner_email,
    )


@blueprint.route("/edit", methods=["GET", "POST"])
def edit(site_id: str) -> ResponseReturnValue:
    form = FacilityForm(**(values := FacilityForm.values_of(site().profile)))
    form.watch(values)
    if form.is_valid_post():
        with saving(form) as db:
            claim_form(db, url_for(".page", site_id=site_id))
            locked = locked_site(db)
            form.check_unchanged(form.values_of(locked.profile))
            if form.position.data != values["position"]:
                form.confirm(*far_position_questions(form.position.data))
            origin = locked.profile_json["facility"].get("site_id")
            changes = profile_changes(form.values(context.today()), origin)
            change_site(db, locked, actor(), changes, now())
            return _back("Its details are saved.")
    return form_page("facilities/form.html", form, facility=site())


@blueprint.route("/document", methods=["GET", "POST"])
@accepts_file
def add_document(site_id: str) -> ResponseReturnValue:
    form = DocumentForm()
    form.file.flags.required = True
    if form.is_valid_post():
        with refusals_on(form):
            if not (sent := uploads("file")):
                raise Invalid.field("file", "Choose a file.")
            file = store_file(runtime(), sent[0])
            with write() as db:
                claim_form(db, url_for(".page", site_id=site_id))
                locked = locked_site(db)
                attach_to_site(db, site_id, actor(), file)
                fields = form.given("title", "note") | {"file": file.digest}
                entry = new_entry("facility_document", load_state(db, locked, utc_now()), **fields)
                submit_entries(db, locked, actor(), [entry], utc_now())
            return _back("It is filed.")
    return form_page("facilities/step.html", form, title="Add a document", submit="File it")


@blueprint.route("/certification", methods=["GET", "POST"])
def review(site_id: str) -> ResponseReturnValue:
    sent = site_state().by_id.get(context.query_text("id"))
    if not isinstance(sent, kinds.OwnerCertification):
        raise NotFound("This facility has no such certification.")
    form = ReviewForm()
    if form.is_valid_post():
        with saving(form) as db:
            claim_form(db, url_for(".page", site_id=site_id))
            answer = sent.id, form.outcome.data, form.note.data or ""
            key = runtime().secret_key
            owner_answers.review_certification(
                db, key, locked_site(db), actor(), *answer, utc_now()
            )
            return _back("Your answer is in the log.")
    return form_page(
        "facilities/step.html", form, title="Review the certification", submit="Save", sent=sent
    )


@blueprint.route("/remove", methods=["GET", "POST"])
def remove(site_id: str) -> ResponseReturnValue:
    form = RemovalForm()
    if form.is_valid_post():
        with saving(form) as db:
            claim_form(db, url_for(".page", site_id=site_id))
            locked = locked_site(db)
            state = load_state(db, locked, utc_now())
            entry = new_entry("facility_removed", state, **form.given("reason", "note"))
            submit_entries(db, locked, actor(), [entry], utc_now())
            return _back("It is off the register.")
    title = "Take it off the register"
    return form_page("facilities/step.html", form, title=title, submit="Take it off")


@blueprint.post("/link")
def link(site_id: str) -> ResponseReturnValue:
    key, asked = runtime().secret_key, request.form.get("do")
    with write() as db:
        claim_form(db, url_for(".page", site_id=site_id))
        locked = locked_site(db)
        if asked == "revoke":
            owner_links.revoke_all(db, locked, now())
            return _back("The link has ended, on letters and in mail too.")
        if locked.closed_at:
            raise Invalid.field("", "This facility is no longer in the register.")
        owner_links.link_to_send(db, key, locked, now())
        if asked == "mail" and context.can_mail() and locked.profile.owner_email:
            reminders.mail_link(db, key, locked, now())
            return _back(f"The link is on its way to {locked.profile.owner_email}.")
    return _back("The owner's link is ready.")
