"""Filling an application in, and submitting it. One view serves every page of both forms."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from inspector.duties.paths import application_path
from inspector.errors import Forbidden, Invalid, NotFound
from inspector.permits import applying, paste
from inspector.permits.answers import Answers
from inspector.permits.cases import EDITABLE
from inspector.permits.documents import DOCUMENTS, store_document, with_document
from inspector.permits.progress import Progress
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


def _progress() -> Progress:
    return Progress(case(), case().draft, now())


@blueprint.route("/pages/<key>", methods=["GET", "POST"])
def page(application_id: str, key: str) -> ResponseReturnValue:
    found = next((p for p in pages_of(case().application.permit) if p.key == key), None)
    if found is None:
        raise NotFound("This application has no such page.")
    form, held, unread = DeskForm(), case().draft, {}
    answers = held
    if request.method == "POST":
        typed = typed_on(found, request.form)
        unread = _take_pastes(found, typed)
        answers = Answers(held.permit, {**held.typed, **typed}, held.waived)
        with saving(form) as db:
            applying.save(locked_case(db), typed, now())
        if not (form.errors or unread):
            changed = any((held.typed.get(k) or "") != (typed[k] or "") for k in typed)
            return _onward(found, Progress(case(), answers, now()), changed=changed)
    progress = Progress(case(), answers, now())
    shown = render_template(
        "permits/page.html", form=form, step=progress.step(found), progress=progress, unread=unread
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


def _onward(page: Page, progress: Progress, *, changed: bool) -> ResponseReturnValue:
    """Mistakes, pasted rows and a new figure that fails are shown before the next page is."""
    pasted = [s.table for s in page.sections if request.form.get(f"paste_{s.table}", "").strip()]
    step, chosen = progress.step(page), request.form.get("go", "")
    if any(not gap.blank for gap in step.gaps):
        return _to(".page", key=page.key)
    failed = changed and step.fails
    if table := request.form.get("stay") or next(iter(pasted), None):
        anchor = None if failed else table[:40]
        return _to(".page", key=page.key, saved=pasted or table[:40], _anchor=anchor)
    if failed and not chosen:
        return _to(".page", key=page.key, saved="main")
    flash(f"Saved as a draft: {page.title.lower()}.")
    if chosen in ("documents", "submit"):
        return _to(f".{chosen}")
    wanted = next((one for one in progress.answers.pages if one.key == chosen), None)
    following = wanted or progress.after(page)
    return _to(".page", key=following.key) if following else _to(".documents")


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
    return form_page("permits/documents.html", form, progress=_progress())


@blueprint.post("/documents/remove")
def remove(application_id: str) -> ResponseReturnValue:
    with write() as db:
        held = (locked := locked_case(db)).application.answers.get(DOCUMENTS, [])
        kept = [one for one in held if one["file"] != request.form.get("file")]
        applying.save(locked, {DOCUMENTS: kept}, now())
    return _to(".documents")


@blueprint.route("/submit", methods=["GET", "POST"])
def submit(application_id: str) -> ResponseReturnValue:
    form, head = DeskForm(), letterhead()
    if form.is_valid_post():
        with saving(form) as db:
            applying.submit(locked_case(db), head, actor(), now())
            flash("The city has your application. You will be emailed at each step.")
            return _to("applications.overview")
    progress = _progress()
    wanted = applying.still_wanted(progress.answers)
    return form_page("permits/submit.html", form, progress=progress, wanted=wanted)
