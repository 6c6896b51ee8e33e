"""Bringing in a list of sites, or a site's past inspections."""

from flask import Blueprint, flash, request, url_for
from flask.typing import ResponseReturnValue

from inspector.core.errors import Forbidden, Invalid
from inspector.core.formatting import count
from inspector.core.runtime import utc_now
from inspector.imports import inspections, site_columns
from inspector.imports.inspections import InspectionImport
from inspector.imports.sites import SiteListImport
from inspector.logbook.permissions import denial_reason
from inspector.tabular.roles import NOTE, SKIP
from inspector.web.access import accepts_table
from inspector.web.context import actor, now, read, site, write
from inspector.web.imports.flow import Importer, unchanged_site

blueprint = Blueprint("imports", __name__)


@blueprint.before_request
def keep_others_out() -> None:
    if "site_id" in (request.view_args or {}):
        if not actor().may_record("inspection"):
            raise Forbidden(denial_reason(actor(), "inspection"))
    elif not actor().oversees:
        raise Forbidden("Only city staff can import a list of sites.")


def _done(
    plan: InspectionImport | SiteListImport, noun: str, added: int, corrected: int, onward: str
) -> str | None:
    """Report an import's result. Return to the preview if some rows need fixing."""
    words = f"Imported {count(added, noun)}" + f", and corrected {corrected:,}" * bool(corrected)
    already = f" {count(plan.already, 'row')} had come in before." * bool(plan.already)
    flash(f"{words}.{already}" + " The rows to fix were left out." * bool(plan.faults))
    return None if plan.faults else onward


def _store_sites(plan: SiteListImport, data: bytes) -> str | None:
    added = corrected = 0
    left_out = []
    for listed in plan.ready:
        try:
            with write() as db:
                plan.store(db, listed, utc_now())
        except (Invalid, Forbidden) as error:
            left_out.append(f"Row {listed.lines[0]} was left out. {error.reason}")
            continue
        added += not listed.site_id or bool(listed.entries)
        corrected += listed.is_corrected
    for words in left_out[:5] + [f"So were {len(left_out) - 5:,} more."] * bool(left_out[5:]):
        flash(words, "warn")
    return _done(plan, "site", added, corrected, url_for("home.sites"))


def _store_inspections(plan: InspectionImport, data: bytes) -> str | None:
    onward = url_for("log.entries", site_id=site().id)
    if not plan.is_empty:
        with write() as db:
            plan.store(db, unchanged_site(db, plan.head), utc_now())
    return _done(plan, "inspection", len(plan.new), len(plan.corrections), onward)


SITES = Importer(
    "sites",
    "imports/sites.html",
    site_columns.ROLES,
    lambda table, digest: SiteListImport(read(), actor(), table, now()),
    _store_sites,
    lambda: ({NOTE: "Kept as a staff note"} if actor().staff else {}) | {SKIP: "Not kept"},
)
INSPECTIONS = Importer(
    "inspections",
    "imports/inspections.html",
    inspections.ROLES,
    lambda table, digest: InspectionImport(read(), site(), actor(), table, now()),
    _store_inspections,
    lambda: {NOTE: "Kept in the note", SKIP: "Not kept"},
)


@blueprint.route("/sites/import", methods=["GET", "POST"])
@accepts_table
def sites() -> ResponseReturnValue:
    return SITES.choose(".check_sites")


@blueprint.route("/sites/import/<sha256>", methods=["GET", "POST"])
def check_sites(sha256: str) -> ResponseReturnValue:
    return SITES.check(sha256)


@blueprint.route("/sites/<site_id>/inspections/import", methods=["GET", "POST"])
@accepts_table
def past_inspections(site_id: str) -> ResponseReturnValue:
    return INSPECTIONS.choose(".check_inspections")


@blueprint.route("/sites/<site_id>/inspections/import/<sha256>", methods=["GET", "POST"])
def check_inspections(site_id: str, sha256: str) -> ResponseReturnValue:
    return INSPECTIONS.check(sha256)
