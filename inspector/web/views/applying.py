"""Filling an application in, and submitting it. One view serves every page of both forms."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from inspector.duties.paths import application_path
from inspector.errors import Forbidden, Invalid, NotFound
from inspector.permits import applying, paste
from inspector.permits.answers import Answers
from inspector.permits.cases import EDITABLE
from inspector.permits.checks import check_plan
from inspector.permits.documents import DOCUMENTS, store_document, with_document
from inspector.permits.spec import Page, pages_of
from inspector.web.context import actor, case, letterhead, locked_case, now, runtime, write
from inspector.web.desk.applications import DocumentForm, typed_on
from inspector.web.desk.base import DeskForm, form_page, refusals_on, saving
from inspector.web.guard import takes_a_file

blueprint = Blueprint("applying", __name__, url_prefix="/applications/<application_id>")


@blueprint.before_request
def _for_the_applicant() -> ResponseReturnValue | None:
    if actor().staff:
        raise Forbidden("Only its applicant can change an application.")
    if request.method == "GET" and case().application.state not in EDITABLE:
        return redirect(application_path(case().application.id))
    return None


def _to(endpoint: str, **more: Any) -> ResponseReturnValue:
    return redirect(url_for(endpoint, application_id=case().application.id, **more))


@blueprint.route("/pages/<key>", methods=["GET", "POST"])
def page(application_id: str, key: str) -> ResponseReturnValue:
    found = next((p for p in pages_of(case().application.permit) if p.key == key), None)
    if found is None:
        raise NotFound("This application has no such page.")
    form, answers, unread = DeskForm(), case().draft, {}
    if request.method == "POST":
        typed = typed_on(found, request.form)
        unread = _take_pastes(found, typed)
        answers = Answers(answers.permit, {**answers.typed, **typed}, answers.waived)
        with saving(form) as db:
            applying.save(locked_case(db), typed, now())
        if not (form.errors or unread):
            return _onward(found, answers)
    shown = render_template(
        "permits/page.html", form=form, page=found, answers=answers, unread=unread
    )
    return shown, 422 if form.errors or unread else 200


def _take_pastes(page: Page, typed: dict[str, Any]) -> dict[str, str]:
    """Adds pasted rows to `typed`. Returns, by table, why any could not be read."""
    unread = {}
    for section in page.sections:
        pasted = request.form.get(f"paste_{section.table}", "").replace("\0", "")
        try:
            if section.table and pasted.strip():
                typed[section.table] = paste.merged(section, typed[section.table], pasted)
        except ValueError as error:
            unread[section.table or ""] = str(error)
    return unread


def _onward(page: Page, answers: Answers) -> ResponseReturnValue:
    """Pasted rows and mistakes are shown before the next page is."""
    pasted = [s.table for s in page.sections if request.form.get(f"paste_{s.table}", "").strip()]
    if any(not gap.blank for gap in answers.gaps_on(page)):
        return _to(".page", key=page.key)
    if table := request.form.get("stay") or next(iter(pasted), None):
        return _to(".page", key=page.key, saved=pasted or table[:40], _anchor=table[:40])
    order = [one.key for one in pages_of(answers.permit)]
    later = [one for one in answers.pages if order.index(one.key) > order.index(page.key)]
    flash(f"Saved as a draft: {page.title.lower()}.")
    return _to(".page", key=later[0].key) if later else _to(".documents")


@blueprint.route("/documents", methods=["GET", "POST"])
@takes_a_file
def documents(application_id: str) -> ResponseReturnValue:
    form = DocumentForm()
    form.file.flags.required = True
    if form.is_valid_post():
        with refusals_on(form):
            case().must_be(*EDITABLE)
            if not (sent := request.files.get("file")):
                raise Invalid.field("file", "Choose a file.")
            new = store_document(runtime(), sent.filename or "", form.role.data, sent.read())
            with write() as db:
                held = (locked := locked_case(db)).application.answers.get(DOCUMENTS, [])
                applying.save(locked, {DOCUMENTS: with_document(held, new)}, now())
            flash(f"{new['name']} is attached.")
            return _to(".documents")
    return form_page("permits/documents.html", form, answers=case().draft)


@blueprint.post("/documents/remove")
def remove(application_id: str) -> ResponseReturnValue:
    with write() as db:
        held = (locked := locked_case(db)).application.answers.get(DOCUMENTS, [])
        kept = [one for one in held if one["file"] != request.form.get("file")]
        applying.save(locked, {DOCUMENTS: kept}, now())
    return _to(".documents")


@blueprint.route("/submit", methods=["GET", "POST"])
def submit(application_id: str) -> ResponseReturnValue:
    form, head, answers = DeskForm(), letterhead(), case().draft
    if form.is_valid_post():
        with saving(form) as db:
            applying.submit(locked_case(db), head, actor(), now())
            flash("The city has your application. You will be emailed at each step.")
            return _to("applications.overview")
    checks, wanted = check_plan(answers, case().day_of(now())), applying.still_wanted(answers)
    return form_page("permits/submit.html", form, answers=answers, checks=checks, wanted=wanted)
