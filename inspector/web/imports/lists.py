"""Importing a list of sites, or a site's past inspections: upload, preview and save."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from inspector.core.errors import Forbidden, Invalid, Question, TooLarge
from inspector.core.formatting import count
from inspector.core.runtime import utc_now
from inspector.imports import inspections, site_columns
from inspector.imports import sites as site_lists
from inspector.imports.cells import ImportPreview
from inspector.imports.staging import staged
from inspector.logbook.permissions import denial_reason
from inspector.tabular.dates import ORDERS
from inspector.web.access import accepts_table
from inspector.web.context import actor, locked_site, now, query_text, read, runtime, site, write
from inspector.web.forms.base import form_page, refusals_on
from inspector.web.forms.table_upload import TableForm

blueprint = Blueprint("imports", __name__)


@blueprint.before_request
def keep_others_out() -> None:
    if "site_id" in (request.view_args or {}):
        if not actor().may_record("inspection"):
            raise Forbidden(denial_reason(actor(), "inspection"))
    elif not actor().oversees:
        raise Forbidden("Only city staff can import a list of sites.")


def _answers() -> dict[str, str]:
    answers = {name: query_text(name) for name in (*request.args, "date_order")}
    return answers | ({} if answers["date_order"] in ORDERS else {"date_order": ""})


def _choose(what: str, columns: dict[str, Any]) -> ResponseReturnValue:
    form = TableForm()
    if form.is_valid_post():
        with refusals_on(form):
            digest, name = form.stage()
            return redirect(
                url_for(f".check_{what}", **request.view_args or {}, sha256=digest, name=name)
            )
    return form_page(f"imports/{what}.html", form, columns=columns, step="choose")


def _check(what: str, preview: Callable[[], ImportPreview[Any]]) -> ResponseReturnValue:
    found = question = refusal = None
    try:
        found = preview()
    except Question as asked:
        question = asked
    except (Invalid, TooLarge) as error:
        refusal = error.reason
    values = {"found": found, "question": question, "refusal": refusal}
    return render_template(f"imports/{what}.html", step="check", **values), 422 if refusal else 200


def _done(added: str, found: ImportPreview[Any], onward: str) -> ResponseReturnValue:
    """Report an import's result. Return to the preview if some rows were left out."""
    already = f" {count(found.already, 'row')} had come in before." * bool(found.already)
    flash(f"Imported {added}.{already}" + " The rows below were left out." * bool(found.faults))
    return redirect(request.full_path if found.faults else onward)


@blueprint.route("/sites/import", methods=["GET", "POST"])
@accepts_table
def sites() -> ResponseReturnValue:
    return _choose("sites", site_columns.COLUMNS)


@blueprint.route("/sites/import/<sha256>", methods=["GET", "POST"])
def check_sites(sha256: str) -> ResponseReturnValue:
    data = staged(runtime().store, actor().id, sha256)

    def preview() -> ImportPreview[site_lists.Listed]:
        return site_lists.SiteListImport(read(), actor(), data, _answers(), now()).preview()

    if request.method == "GET":
        return _check("sites", preview)
    found, added = preview(), 0
    for listed in found.ready:
        try:
            with write() as db:
                added += site_lists.import_rows(db, actor(), listed, utc_now()) is not None
        except (Invalid, Forbidden) as error:
            flash(f"Row {listed.lines[0]} was left out. {error.reason}", "warn")
    return _done(count(added, "site"), found, url_for("home.sites"))


@blueprint.route("/sites/<site_id>/inspections/import", methods=["GET", "POST"])
@accepts_table
def past_inspections(site_id: str) -> ResponseReturnValue:
    return _choose("inspections", inspections.COLUMNS)


@blueprint.route("/sites/<site_id>/inspections/import/<sha256>", methods=["GET", "POST"])
def check_inspections(site_id: str, sha256: str) -> ResponseReturnValue:
    data = staged(runtime().store, actor().id, sha256)
    if request.method == "GET":
        return _check(
            "inspections", lambda: inspections.preview(read(), site(), data, _answers(), now())
        )
    with write() as db:
        locked, moment = locked_site(db), utc_now()
        found = inspections.preview(db, locked, data, _answers(), moment)
        inspections.import_rows(db, locked, actor(), found, moment)
    return _done(
        count(len(found.ready), "inspection"), found, url_for("log.entries", site_id=site_id)
    )
