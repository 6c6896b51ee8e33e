"""A site's binder, and adding or correcting a document."""

from collections.abc import Mapping, Sequence
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from inspector.binder import filing
from inspector.binder.audit import load_audit
from inspector.binder.contents import EXPIRES_SOON, contents, plan_changes
from inspector.core.errors import Forbidden, Invalid, NotFound
from inspector.core.languages import tr, tr_plural
from inspector.core.runtime import utc_now
from inspector.duties import paths
from inspector.duties.load import lock_site
from inspector.logbook.display.document_fields import TITLES, document_fields
from inspector.logbook.permissions import denial_reason
from inspector.logbook.photos.originals import site_photos
from inspector.logbook.sites import find_site
from inspector.models.entries import KINDS, Document, Inspection, Plan
from inspector.models.tables import Photo
from inspector.rules.clocks.repairs import defect_name
from inspector.rules.site_state import latest
from inspector.web.access import accepts_file
from inspector.web.binder.forms import FORMS, AmendmentForm, DocumentForm, QualificationForm
from inspector.web.context import (
    actor,
    duties,
    now,
    query_text,
    read,
    runtime,
    site,
    site_state,
    write,
)
from inspector.web.forms.base import choices, form_page, refusals_on
from inspector.web.forms.repeats import claim_form

blueprint = Blueprint("binder", __name__, url_prefix=paths.SITE + paths.BINDER)


@blueprint.get("")
def binder(site_id: str) -> ResponseReturnValue:
    state, keeps = site_state(), not actor().staff
    return render_template(
        "binder/binder.html",
        contents=contents(state),
        titles=TITLES,
        fields_of=lambda document: document_fields(document, state),
        received=site_photos(read(), site_id, (one.file for one in state.of(Document))),
        plan=latest(state.of(Plan)),
        day=state.day(state.now),
        soon=EXPIRES_SOON,
        keeps=keeps,
        lines=load_audit(read(), site(), state, duties()) if keeps else [],
    )


def _to_correct(kind: str) -> Document | None:
    if not (entry_id := query_text("corrects")):
        return None
    found = site_state().by_id.get(entry_id)
    if not isinstance(found, Document) or found.kind != kind:
        raise NotFound(tr("The binder has no such document. It may have been voided."))
    return found


def _as_typed(document: Document) -> dict[str, Any]:
    details = filing.details_of(document).items()
    return {name: v if isinstance(v, tuple) else str(v or "") for name, v in details}


def _file_of(document: Document) -> dict[str, str]:
    return {"File's digest": document.file[:16]}


def _form_for(kind: str, old: Document | None) -> DocumentForm:
    state = site_state()
    initial: dict[str, Any] = {"holder": query_text("holder"), "refs": [query_text("refs")]}
    form = FORMS[kind](**(_as_typed(old) if old else initial), everywhere=bool(old))
    form.file.flags.required = not old
    if isinstance(form, AmendmentForm):
        named = {*getattr(old, "refs", ()), *request.form.getlist("refs")}
        owed = (c.defect for c in plan_changes(state) if not c.amendment or c.defect.id in named)
        form.refs.choices = choices({one.id: defect_name(one, state) for one in owed})
    if old:
        form.watch(_as_typed(old), _file_of(old))
    return form


def _sent_file(old: Document | None) -> Photo:
    if sent := request.files.get("file"):
        return filing.store_file(runtime(), sent.read())
    if old and (kept := site_photos(read(), site().id, [old.file])):
        return kept[old.file]
    raise Invalid.field("file", tr("Choose a file."))


def _save(
    kind: str,
    details: Mapping[str, Any],
    old: Document | None,
    others: Sequence[str],
) -> int:
    """File it here and at the `others`, all or none. Return how many binders changed."""
    file, changed = _sent_file(old), 0
    version = site_state().history.versions_of(old.id).latest.id if old else None
    with write() as db:
        claim_form(db, url_for(".binder", site_id=site().id))
        locked = [lock_site(db, site_id) for site_id in sorted({site().id, *others})]
        for one in locked:
            seen = version if one.id == site().id else None
            own = find_site(db, actor(), one.id)
            changed += filing.file_document(
                db, own, actor(), kind, file, details, utc_now(), replaces=old, based_on=seen
            )
    return changed


@blueprint.route(f"/<any({', '.join(FORMS)}):document_kind>", methods=["GET", "POST"])
@accepts_file
def add(site_id: str, document_kind: str) -> ResponseReturnValue:
    kind, state = document_kind, site_state()
    if not actor().may_record(kind):
        raise Forbidden(denial_reason(actor(), kind))
    old = _to_correct(kind)
    form = _form_for(kind, old)
    shared = isinstance(form, QualificationForm)
    others = [*{*filing.own_open_sites(read(), actor(), now())} - {site_id}] if shared else []
    if form.is_valid_post():
        with refusals_on(form):
            if old:
                form.check_unchanged(_as_typed(old), _file_of(old))
            details = form.details(kind, state.day(state.now))
            changed = _save(kind, details, old, others if form.data.get("everywhere") else [])
            several = tr_plural("Saved in {n} binder.", "Saved in {n} binders.", changed)
            saved = several if form.data.get("everywhere") and others else tr("Saved to the log")
            flash(saved if changed else tr("The binder has that already."))
            return redirect(url_for(".binder", site_id=site_id))
    return form_page(
        "binder/document.html",
        form,
        title=TITLES[kind],
        model=KINDS[kind],
        old=old,
        others=len(others),
        inspectors=sorted({made.inspector for made in state.of(Inspection)}),
    )
