"""Written warnings, notices of violation and stop-work orders: drafted, previewed and signed."""

from collections.abc import Iterable
from typing import Any

from flask import Blueprint, flash, redirect, request
from flask.typing import ResponseReturnValue
from wtforms import SelectChoice

from inspector.core.errors import Invalid, NotFound
from inspector.core.runtime import utc_now
from inspector.duties import paths
from inspector.duties.load import load_state
from inspector.duties.recipients import responsible_for, staff, told_of_papers
from inspector.enforcement import casework, order_drafts
from inspector.enforcement.violations import evidence_of, grounds_for, open_violations
from inspector.logbook.display.entry_fields import EntryFormatter
from inspector.logbook.display.form_options import option_lists
from inspector.logbook.forms import FORMS
from inspector.logbook.paper_headings import draft_heading
from inspector.logbook.paper_validation import may_cite
from inspector.logbook.photos import originals
from inspector.models.entries import Demand, Entry, Paper, StopWork, ViolationNotice, WrittenWarning
from inspector.models.parsing import validate
from inspector.models.tables import OrderDraft
from inspector.reports.paper_copy import PaperCopy
from inspector.rules.clocks.findings import offered_deadline
from inspector.rules.site.priority_reasons import RECENT
from inspector.rules.site_state import SiteState
from inspector.web import context
from inspector.web.access import accepts_file, for_staff
from inspector.web.context import actor, locked_site, now, read, runtime, site, site_state, write
from inspector.web.enforcement.forms import LetterForm, OrderForm, PaperForm
from inspector.web.forms.base import PostForm, form_page, refusals_on, saving, uploads
from inspector.web.forms.unlikely_dates import day_questions
from inspector.web.reports import printing

blueprint = for_staff(Blueprint("orders", __name__, url_prefix=paths.SITE))
MOST_PHOTOS_OFFERED = 24
USUAL_DAYS_ALLOWED = 90


def _offer_lapses(form: PaperForm, paper: type[Entry]) -> None:
    barred = {duty.key for duty in context.duties() if not may_cite(paper, duty)}
    form.duties.choices = [
        SelectChoice(lapse.id, lapse.detail or "")
        for lapse in option_lists(site_state(), context.duties(), for_city=True)["lapses"]
        if lapse.id not in barred and (lapse.open or lapse.id in (form.duties.data or ()))
    ]


def _offer_photos(form: PaperForm, own: Iterable[str]) -> dict[str, Entry | None]:
    """Offer the paper's `own` photos and the log's latest. Map each to its source entry."""
    shown = (e for e in reversed(site_state().entries) if not isinstance(e, Paper))
    sources = {digest: entry for entry in shown for digest in entry.photos}
    recent = [digest for digest, entry in sources.items() if now() - entry.at < RECENT]
    added = originals.site_photos(read(), site().id, filter(str.isalnum, form.photos.data or ()))
    digests = dict.fromkeys([*own, *sorted(added), *recent[:MOST_PHOTOS_OFFERED]])
    form.photos.choices = [SelectChoice(digest) for digest in digests]
    return {digest: sources.get(digest) for digest in digests}


def _store_uploads(form: PaperForm) -> None:
    """Store uploaded photos, and add them to those that are checked."""
    typed = [(data, originals.photo_type(data, "files")) for data in uploads("files")]
    kept = [originals.store_site_file(runtime(), site().id, actor(), *photo)[0] for photo in typed]
    form.photos.data = list(dict.fromkeys([*(form.photos.data or ()), *kept]))


def _unsigned(paper: Paper) -> PaperCopy:
    heading = draft_heading(read(), paper, actor(), site_state(), context.duties())
    if not actor().may_record(paper.kind):
        heading = heading.model_copy(update={"signer_title": None})
    remark = "This is a draft. It is not in force."
    return PaperCopy(
        paper.stamped(heading=heading), heading, EntryFormatter(site_state()), "DRAFT", remark
    )


def _mailed() -> list[str]:
    """Return the addresses that a paper signed now would go to."""
    return sorted(told_of_papers(read(), site().id, now()) | responsible_for(site()))


@blueprint.route("/letters/written_warning", methods=["GET", "POST"])
@accepts_file
def warning(site_id: str) -> ResponseReturnValue:
    return _letter(WrittenWarning, "written_warning")


@blueprint.route("/letters/violation_notice", methods=["GET", "POST"])
@accepts_file
def violation(site_id: str) -> ResponseReturnValue:
    return _letter(ViolationNotice, "violation_notice")


def _letter(model: type[Demand], kind: str) -> ResponseReturnValue:
    """Edit, preview or issue a letter.

    No draft is stored: the preview carries the form's fields.
    """
    evidence = evidence_of(site_state(), open_violations(site_state(), context.duties()))
    action = request.form.get("action")
    deadline = offered_deadline(site_state(), now())
    form = LetterForm(**evidence, fix_by=deadline.isoformat())
    _offer_lapses(form, model)
    _offer_photos(form, evidence["photos"])
    if form.is_valid_post() and action != "edit":
        with refusals_on(form):
            _store_uploads(form)
            letter = validate(model, form.terms() | {"id": form.id.data, "kind": kind, "at": now()})
            if action == "issue":
                return _issue(form, letter)
            if letter.fix_by and letter.fix_by < site_state().day(now()):
                raise Invalid.field("fix_by", "Give today or a later day.")
            _confirm_letter(form, letter, site_state())
            shown = {"spec": FORMS[kind], "copy": _unsigned(letter), "mailed": _mailed()}
            return form_page("enforcement/letter_preview.html", form, **shown)
    pictures = _offer_photos(form, evidence["photos"])
    return form_page("enforcement/letter_form.html", form, spec=FORMS[kind], pictures=pictures)


def _confirm_letter(form: LetterForm, letter: Demand, log: SiteState) -> None:
    if letter.id not in log.history.versions_by_id:
        today = log.day(log.now)
        deadline = day_questions(
            form.fix_by, letter.fix_by or today, today, ahead=USUAL_DAYS_ALLOWED
        )
        form.confirm(*deadline, *casework.repeat_questions(letter.kind, log))


def _issue(form: LetterForm, letter: Demand) -> ResponseReturnValue:
    with write() as db:
        locked, moment = locked_site(db), utc_now()
        _confirm_letter(form, letter, load_state(db, locked, moment))
        casework.issue_letter(db, locked, actor(), letter, moment)
    flash("It is issued. Print the letter, and record its service.")
    return redirect(paths.entry_path(site().id, letter.id))


def _offered_terms() -> dict[str, Any]:
    violations = open_violations(site_state(), context.duties())
    grounds = grounds_for(violations)
    mend = "Get the permit, correct" if "no_permit" in grounds else "Correct"
    return {
        **evidence_of(site_state(), violations),
        "grounds": grounds,
        "lifts": f"{mend} what was found, and ask the city to inspect the site.",
        "allowed": "Installing and repairing erosion controls, and cleaning up sediment.",
        "parcel": site().profile.parcel,
        "owner": site().profile.owner_name,
    }


def _edit(terms: dict[str, Any], **known: Any) -> ResponseReturnValue:
    form = OrderForm(**terms, **known)
    _offer_lapses(form, StopWork)
    pictures = _offer_photos(form, terms.get("photos", ()))
    if form.is_valid_post():
        with refusals_on(form):
            _store_uploads(form)
            draft_id = str(known.get("id", form.id.data))
            version = request.form.get("version", 0, type=int)
            with write() as db:
                locked = locked_site(db)
                order_drafts.save_draft(db, locked, actor(), draft_id, version, form.terms(), now())
            return redirect(paths.draft_path(site().id, draft_id))
    others = [] if known else order_drafts.unsigned_drafts(read(), site().id)
    return form_page("enforcement/order_form.html", form, pictures=pictures, others=others)


@blueprint.route("/orders/new", methods=["GET", "POST"])
@accepts_file
def new(site_id: str) -> ResponseReturnValue:
    return _edit(_offered_terms())


@blueprint.route("/orders/<draft_id>/edit", methods=["GET", "POST"])
@accepts_file
def edit(site_id: str, draft_id: str) -> ResponseReturnValue:
    draft = order_drafts.find_draft(read(), site_id, draft_id)
    return _edit(draft.terms, id=draft.id, version=draft.version)


def _copy(draft: OrderDraft) -> PaperCopy:
    return _unsigned(order_drafts.as_order(draft, now()))


@blueprint.route(paths.DRAFT, methods=["GET", "POST"])
def preview(site_id: str, draft_id: str) -> ResponseReturnValue:
    form = PostForm()
    if request.method == "POST":
        order_drafts.find_draft(read(), site_id, draft_id)
        if going_to := _act(form, draft_id):
            return redirect(going_to)
        read().expire_all()
    draft = order_drafts.find_draft(read(), site_id, draft_id)
    if draft.state == "issued" and not form.errors:
        return redirect(paths.entry_path(site_id, draft_id))
    return form_page(
        "enforcement/order_preview.html",
        form,
        draft=draft,
        copy=_copy(draft),
        mailed=_mailed(),
        has_designee=any(user.designee for user in staff(read())),
    )


def _act(form: PostForm, draft_id: str) -> str | None:
    version = request.form.get("version", 0, type=int)
    with saving(form) as db:
        locked = locked_site(db)
        draft = order_drafts.find_draft(db, locked.id, draft_id)
        match request.form.get("action"):
            case "sign":
                if draft.state in order_drafts.UNSIGNED and actor().may_record("stop_work"):
                    log = load_state(db, locked, utc_now())
                    form.confirm(*casework.repeat_questions("stop_work", log))
                first = order_drafts.sign_draft(db, locked, actor(), draft, version, utc_now())
                flash(
                    "The order is issued. Print its placard, post it, and serve the order."
                    if first
                    else "This order is issued."
                )
                return paths.entry_path(locked.id, draft_id)
            case "submit":
                order_drafts.submit_draft(db, locked, draft, version, utc_now())
                flash("It waits for a designee to sign it, and is not in force yet.")
                return paths.draft_path(locked.id, draft_id)
            case "discard":
                order_drafts.discard_draft(db, locked, actor(), draft, version, utc_now())
                flash("The draft is discarded.")
                return f"{paths.site_path(locked.id)}/city"
        raise NotFound("A draft can be signed, submitted or discarded.")
    return None


@blueprint.get("/orders/<draft_id>/<any(notice, placard):sheet>.pdf")
def printed(site_id: str, draft_id: str, sheet: str) -> ResponseReturnValue:
    return printing.printed(_copy(order_drafts.find_draft(read(), site_id, draft_id)), sheet)
