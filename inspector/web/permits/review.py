"""The staff's pages for an application: receipt, reassignment, review and issue."""

from functools import partial
from urllib.parse import parse_qsl, urlencode

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import Field

from inspector.core.errors import Invalid
from inspector.duties.paths import application_path
from inspector.duties.recipients import staff
from inspector.logbook.photos.plans import put_plan
from inspector.logbook.sites import visible_sites
from inspector.models.tables import Site
from inspector.models.values import parse_day
from inspector.permits import applying, issue, receipts, review, site_choice
from inspector.permits.applying import Confirm
from inspector.permits.cases import Case
from inspector.permits.documents import draw_document, drawings_of, named_plan
from inspector.permits.parsing import parse
from inspector.permits.review import NOTE, Marks
from inspector.web.access import for_staff
from inspector.web.context import (
    actor,
    case,
    installation,
    locked_case,
    now,
    query_text,
    read,
    runtime,
    write,
)
from inspector.web.forms.base import PostForm, choices, form_page, refusals_on, saving
from inspector.web.maps import zone_of
from inspector.web.permits import forms
from inspector.web.reports import printing
from inspector.web.sites.permit_fields import with_permit_fields

blueprint = for_staff(Blueprint("review", __name__, url_prefix="/applications/<application_id>"))
SITES_FOUND = 10
DONE = {
    "returned": "The application is returned, with your comments.",
    "recommended": "The designees are asked for a decision.",
    "approved": "It is approved. The permit can be issued once the owner has signed.",
    "denied": "It is denied, and the applicant has been told why.",
}


def _refill(field: Field, value: object) -> None:
    field.data, field.raw_data = str(value), None


def _repeatable_confirm(form: PostForm) -> Confirm:
    """Return `form.confirm` for checks that run twice: before a plan is drawn, and under lock."""

    def confirm(*questions: str) -> None:
        form.questions = ()
        form.confirm(*questions)

    return confirm


@blueprint.route("/receipt", methods=["GET", "POST"])
def receipt(application_id: str) -> ResponseReturnValue:
    held = receipts.receipt_of(case().application)
    people = {str(user.id): user.name for user in staff(read())}
    reviewer = held["reviewer"] or str(actor().id)
    form = forms.ReceiptForm(**held | {"reviewer": reviewer}, opened=urlencode(held))
    form.reviewer.choices = choices({"": "Nobody yet"} | people)
    if form.is_valid_post():
        sent = {
            "received": parse_day(form.received.data).isoformat(),
            "fee": f"{parse(forms.FEE, form.fee.data):.2f}" if form.fee.data else "",
            "reviewer": form.reviewer.data,
        }
        opened = dict(parse_qsl(form.opened.data or "", keep_blank_values=True))
        with saving(form) as db:
            merged, conflicts = receipts.merge_receipt(locked := locked_case(db), opened, sent)
            _refill(form.opened, urlencode(receipts.receipt_of(locked.application)))
            for name in (name for name in merged if merged[name] != sent[name]):
                _refill(form[name], merged[name])
            if conflicts:
                raise Invalid(conflicts)
            receipts.note_receipt(locked, actor(), merged, now(), form.confirm)
            return redirect(application_path(application_id))
    return form_page("permits/receipt.html", form)


@blueprint.route("/applicant", methods=["GET", "POST"])
def reassign(application_id: str) -> ResponseReturnValue:
    form = forms.ReassignForm(steps=case().steps)
    if form.is_valid_post():
        with saving(form) as db:
            locked, steps = locked_case(db), int(form.data["steps"])
            applying.reassign(locked, actor(), form.data["email"], steps, now())
            flash(f"The application is now {locked.applicant.name}'s.")
            return redirect(application_path(application_id))
    _refill(form.steps, case().steps)
    return form_page("permits/reassign.html", form)


def _sent(held: Marks) -> Marks:
    names = {key: "text" if key == NOTE else ":".join(key) for key in held}
    return {key: forms.as_typed(request.form.get(name, "")) for key, name in names.items()}


@blueprint.route("/review", methods=["GET", "POST"])
def edit(application_id: str) -> ResponseReturnValue:
    held = review.marks_of(case(), actor())
    version, events = case().application.version, len(case().events)
    form = forms.DecisionForm(version=version, seen=events, text=held.get(NOTE))
    changed: Marks = {}
    if request.method == "POST":
        # Save only what this reviewer changed, so that two at once do not undo each other.
        held = review.marks_of(case().as_of(request.form.get("seen", events, type=int)), actor())
        changed = {key: text for key, text in _sent(held).items() if text != held[key]}
    if form.is_valid_post():
        with refusals_on(form):
            return _save_and_decide(form, _sent(held), changed)
    fresh = Case.find(read(), actor(), application_id)
    marks = review.marks_of(fresh, actor())
    _refill(form.seen, len(fresh.events))
    if NOTE in marks and NOTE not in changed:
        _refill(form.text, marks[NOTE])
    typed = {key: text for key, text in changed.items() if key[0] in ("comment", "waiver", "note")}
    return form_page(
        "permits/review.html",
        form,
        held=fresh,
        marks=marks | {key: text for key, text in changed.items() if key in marks},
        unsaved={key: text for key, text in typed.items() if text and key not in marks},
        obstacles=dict(review.obstacles(fresh)),
    )


def _save_and_decide(form: forms.DecisionForm, sent: Marks, changed: Marks) -> ResponseReturnValue:
    """Save the marks, then take any decision. The marks stay saved if it is refused."""
    version, step = int(form.data["version"]), request.form.get("step", "")
    seen = int(form.data["seen"])
    with write() as db:
        decision = step if step in DONE else None
        review.save_marks(locked_case(db), actor(), version, seen, changed, decision, now())
    if step not in DONE:
        flash("The review is saved. The applicant sees none of it until you decide.")
        return redirect(url_for(".edit", application_id=case().application.id))
    if step == "approved":
        with runtime().database.read() as db:
            fresh = Case.find(db, actor(), case().application.id)
            plan = review.check_approvable(fresh, actor(), now(), form.confirm)
        if plan:
            draw_document(runtime(), plan)
    words = form.data["advice" if step == "recommended" else "text"]
    with write() as db:
        locked = locked_case(db)
        review.refuse_unseen_changes(locked, actor(), seen, sent, step)
        steps = locked.as_of(seen).steps
        review.decide(locked, actor(), version, step, words, now(), steps)
        flash(DONE[step])
        if step != "recommended":
            _warn_if_not_emailed(locked, step)
    return redirect(application_path(case().application.id))


def _warn_if_not_emailed(decided: Case, step: str) -> None:
    if not decided.applicant.active:
        flash("The applicant's account is turned off, so they were not emailed.", "warn")
    signed = step != "approved" and decided.latest("accepted")
    if signed and not decided.submitted.values.get("owner_email"):
        flash(f"The owner gave no email address. Tell {signed.author}, who signed.", "warn")


@blueprint.route("/issue", methods=["GET", "POST"])
def permit(application_id: str) -> ResponseReturnValue:
    search = query_text("q").strip()
    if request.method == "POST" and case().application.state == "issued":
        return _issued(case())
    found = read().exec(visible_sites(actor(), search).limit(SITES_FOUND)) if search else ()
    sites = site_choice.candidates(case(), [site.id for site in found])
    position = case().submitted.typed.get("position")
    form = with_permit_fields(forms.IssueForm)(
        steps=case().steps,
        site=site_choice.obvious_choice(case(), sites.values()),
        position=position,
        timezone=zone_of(position) or installation().city.timezone,
        rulebooks=site_choice.usual_rulebooks(case(), now()),
    )
    form.site.choices = choices({key: key for key in (*sites, site_choice.NEW_SITE)})
    form.plan.choices = choices({key: one["name"] for key, one in drawings_of(case()).items()})
    if form.is_valid_post():
        with refusals_on(form):
            return _issue(form)
    _refill(form.steps, case().steps)
    return form_page("permits/issue.html", form, sites=sites, plan=named_plan(case()))


def _issue(form: forms.IssueForm) -> ResponseReturnValue:
    logo = printing.logo_of(installation().city.logo)
    join, steps = {"yes": True, "no": False}.get(form.join.data), int(form.data["steps"])
    chosen = issue.Choices(
        steps, form.site.data or "", join, form.place() | form.permits(), form.plan.data or ""
    )
    placed = form.position_questions() if chosen.site in ("", site_choice.NEW_SITE) else []
    confirm = partial(_repeatable_confirm(form), *placed)
    confirm()
    plan, _ = issue.check_issuable(case(), actor(), chosen, confirm)
    drawn = put_plan(runtime(), draw_document(runtime(), plan))
    with write() as db:
        if (locked := locked_case(db)).application.state != "issued":
            issue.issue(runtime(), locked, actor(), chosen, drawn, logo, confirm)
        return _issued(locked)


def _issued(issued: Case) -> ResponseReturnValue:
    application, author = issued.application, issued.of("issued")[-1].author
    site = issued.db.get_one(Site, application.site_id)
    flash(f"Permit {application.permit_number} is issued by {author}, in the log of {site.name}.")
    return redirect(application_path(application.id))
