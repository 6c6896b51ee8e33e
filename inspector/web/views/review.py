"""The city's side of an application: its receipt, its review and its permit."""

from collections.abc import Mapping

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from inspector.duties.paths import application_path
from inspector.duties.people import staff
from inspector.errors import Invalid, Refusal
from inspector.models.site import SQ_FT_PER_ACRE
from inspector.models.tables import Site
from inspector.models.values import NOTE_LIMIT, parse_day
from inspector.permits import issue, review
from inspector.permits.cases import Case
from inspector.permits.parsing import parse
from inspector.runtime import utc_now
from inspector.web import printing
from inspector.web.context import (
    actor,
    case,
    installation,
    letterhead,
    locked_case,
    now,
    read,
    runtime,
    write,
)
from inspector.web.desk.applications import FEE, DecisionForm, IssueForm, ReceiptForm, as_typed
from inspector.web.desk.base import DeskForm, choices, form_page, refusals_on, saving
from inspector.web.guard import for_staff

blueprint = for_staff(Blueprint("review", __name__, url_prefix="/applications/<application_id>"))
NOTE = ("note", "")  # The words to the applicant, until they go with a decision.
DONE = {
    "returned": "The application is returned, with your comments.",
    "recommended": "The designees are asked for a decision.",
    "approved": "It is approved. The permit can be issued once the owner has signed.",
    "denied": "It is denied, and the applicant has been told why.",
}


@blueprint.route("/receipt", methods=["GET", "POST"])
def receipt(application_id: str) -> ResponseReturnValue:
    application, head = case().application, letterhead()
    people = {str(user.id): user for user in staff(read())}
    form = ReceiptForm(
        received=str(application.received),
        fee=application.fee,
        reviewer=str(application.reviewer_id or actor().id),
    )
    form.reviewer.choices = choices({"": "Nobody yet"} | {k: u.name for k, u in people.items()})
    if form.is_valid_post():
        fee = parse(FEE, form.fee.data) if form.fee.data else None
        noted = (parse_day(form.received.data), fee, people.get(form.reviewer.data))
        with saving(form) as db:
            review.note_receipt(locked_case(db), head, actor(), *noted, now())
            return redirect(application_path(application_id))
    return form_page("permits/receipt.html", form)


def _changed(held: Mapping[tuple[str, str], str]) -> dict[tuple[str, str], str]:
    """Only what this reviewer touched, so that two at once do not undo each other."""
    typed = {key: as_typed(request.form.get(":".join(key), "")) for key in held}
    return {key: text for key, text in typed.items() if text != held[key]}


@blueprint.route("/review", methods=["GET", "POST"])
def desk(application_id: str) -> ResponseReturnValue:
    version = case().application.version
    note = (
        case().by_item("note", version).get("") if case().application.state == "submitted" else None
    )
    form = DecisionForm(version=version, seen=len(case().events), text=note and note.text)
    changed: dict[tuple[str, str], str] = {}
    if request.method == "POST":
        seen = request.form.get("seen", len(case().events), type=int)
        changed = _changed(review.marks_of(case().as_of(seen), actor()))
    if form.is_valid_post():
        with refusals_on(form):
            return _act(form, changed)
    fresh = Case.find(read(), actor(), application_id)
    marks = review.marks_of(fresh, actor())
    form.seen.data, form.seen.raw_data = str(len(fresh.events)), None
    return form_page(
        "permits/review.html",
        form,
        held=fresh,
        marks=marks | {key: text for key, text in changed.items() if key in marks},
        obstacles=dict(review.obstacles(fresh)),
    )


def _act(form: DecisionForm, changed: dict[tuple[str, str], str]) -> ResponseReturnValue:
    """The marks are saved first, and stay saved if the decision is refused."""
    version, step, head = int(form.data["version"]), request.form.get("step", ""), letterhead()
    if any(len(text) > NOTE_LIMIT for text in changed.values()):
        raise Invalid.field("", f"A comment may have {NOTE_LIMIT:,} characters at most.")
    with write() as db:
        locked = locked_case(db)
        if locked.application.state == "submitted":
            review.mark(locked, actor(), version, changed | {NOTE: form.data["text"]}, now())
        elif changed and not locked.latest(step):
            locked.must_be("submitted")
    if step not in DONE:
        flash("The review is saved. The applicant sees none of it until you decide.")
        return redirect(url_for(".desk", application_id=case().application.id))
    words = form.data["advice" if step == "recommended" else "text"]
    with write() as db:
        review.decide(locked_case(db), head, actor(), version, step, words, now())
    flash(DONE[step])
    return redirect(application_path(case().application.id))


@blueprint.route("/issue", methods=["GET", "POST"])
def permit(application_id: str) -> ResponseReturnValue:
    answers, site_id = case().submitted, issue.site_id_of(case())
    large = answers.values["disturbed_sq_ft"] >= SQ_FT_PER_ACRE
    placing = IssueForm(position=answers.typed.get("position"), state_permit=large)
    form = DeskForm() if site_id else placing
    if form.is_valid_post():
        head, logo = letterhead(), printing.logo_of(installation().city.logo)
        place = {} if site_id else placing.place()
        with refusals_on(form):
            with write() as db:
                issued = locked_case(db)
                is_new = issue.issue(runtime(), issued, head, actor(), place, logo, utc_now())
            if is_new:
                _adopt_plan(issued)
            flash(f"Permit {issued.application.permit_number} is issued, and in the site's log.")
            return redirect(application_path(application_id))
    return form_page("permits/issue.html", form, site=site_id and read().get(Site, site_id))


def _adopt_plan(issued: Case) -> None:
    try:
        issue.adopt_plan(runtime(), issued, actor())
    except Refusal as error:
        flash(f"The drawings could not be made the site's plan. {error.reason}", "warn")
