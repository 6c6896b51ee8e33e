"""A stop-work order: drafted, previewed, and signed."""

from typing import Any

from flask import Blueprint, flash, redirect, request
from flask.typing import ResponseReturnValue
from wtforms import SelectChoice

from inspector.chronicle.choices import choices
from inspector.chronicle.describe import Describer
from inspector.duties.paths import draft_path, entry_path, site_path
from inspector.enforcement import drafts
from inspector.errors import NotFound
from inspector.logbook import photos
from inspector.logbook.headings import unnumbered
from inspector.models.entries import Entry, Paper
from inspector.models.tables import OrderDraft
from inspector.reports.papers import Copy
from inspector.rules.attention import RECENT
from inspector.rules.lines import lines_of
from inspector.runtime import utc_now
from inspector.web import context, printing
from inspector.web.context import (
    actor,
    facts,
    letterhead,
    locked_site,
    now,
    read,
    runtime,
    site,
    write,
)
from inspector.web.desk.base import DeskForm, form_page, refusals_on, saving, uploads
from inspector.web.desk.casework import OrderForm
from inspector.web.guard import for_staff, takes_a_file

blueprint = for_staff(Blueprint("orders", __name__, url_prefix="/sites/<site_id>/orders"))
MOST_PHOTOS_OFFERED = 24
PERMIT_CONDITIONS = ("weekly", "rain", "repair", "start_notice", "install_notice")


def _offered_terms() -> dict[str, Any]:
    """From the lapses that can be cited and are still open, and the city's own open findings."""
    lines = lines_of(duty for duty in context.duties() if duty.closed is None)
    citable = [line.duty for line in lines if line.citable(now())]
    if not facts().permits("erosion"):  # Nobody has accepted a permit's conditions.
        citable = [duty for duty in citable if duty.name not in PERMIT_CONDITIONS]
    causes = [facts().by_id.get(duty.opened_by or "") for duty in citable if duty.subject]
    causes += facts().open_findings
    grounds = {
        "no_permit" if duty.name == "no_permit" else "conditions_not_met" for duty in citable
    }
    return {
        "grounds": ["no_permit"] if "no_permit" in grounds else list(grounds),
        "duties": [duty.key for duty in citable],
        "photos": [digest for cause in causes if cause for digest in cause.photos],
        "allowed": "Installing and repairing erosion controls, and cleaning up sediment.",
        "parcel": site().profile.parcel,
        "owner": site().profile.owner_name,
    }


def _offer(form: OrderForm, terms: dict[str, Any]) -> dict[str, Entry | None]:
    """Fills the form's lists, and returns each offered photo with the entry that it is from."""
    lapses = choices(facts(), context.duties(), for_city=True)["lapses"]
    form.duties.choices = [
        SelectChoice(lapse.id, lapse.detail or "")
        for lapse in lapses
        if lapse.open or lapse.id in terms.get("duties", ())
    ]
    shown = (e for e in reversed(facts().entries) if not isinstance(e, Paper))
    sources = {digest: entry for entry in shown for digest in entry.photos}
    recent = [digest for digest, entry in sources.items() if now() - entry.at < RECENT]
    digests = dict.fromkeys([*terms.get("photos", ()), *recent[:MOST_PHOTOS_OFFERED]])
    form.photos.choices = [SelectChoice(digest) for digest in digests]
    return {digest: sources.get(digest) for digest in digests}


def _edit(terms: dict[str, Any], **known: Any) -> ResponseReturnValue:
    form = OrderForm(**terms, **known)
    offered = _offer(form, terms)
    if form.is_valid_post():
        with refusals_on(form):
            typed = [(data, photos.photo_type(data, "files")) for data in uploads("files")]
            uploaded = [
                photos.keep_file(runtime(), site().id, actor(), *photo)[0] for photo in typed
            ]
            draft_id, version = (
                str(known.get("id", form.id.data)),
                request.form.get("version", 0, type=int),
            )
            with write() as db:
                drafts.save_draft(
                    db, locked_site(db), actor(), draft_id, version, form.terms(uploaded), now()
                )
            return redirect(draft_path(site().id, draft_id))
    return form_page("city/order_form.html", form, pictures=offered)


@blueprint.route("/new", methods=["GET", "POST"])
@takes_a_file
def new(site_id: str) -> ResponseReturnValue:
    return _edit(_offered_terms())


@blueprint.route("/<draft_id>/edit", methods=["GET", "POST"])
@takes_a_file
def edit(site_id: str, draft_id: str) -> ResponseReturnValue:
    draft = drafts.find_draft(read(), site_id, draft_id)
    return _edit(draft.terms, id=draft.id, version=draft.version)


def _copy(draft: OrderDraft) -> Copy:
    order = drafts.as_order(draft, now())
    heading = unnumbered(read(), order, actor(), facts(), context.duties())
    heading = heading if actor().designee else heading.model_copy(update={"signer_title": None})
    remark = "This is a draft. It is not in force."
    return Copy(order.stamped(heading=heading), heading, Describer(facts()), "DRAFT", remark)


@blueprint.route("/<draft_id>", methods=["GET", "POST"])
def preview(site_id: str, draft_id: str) -> ResponseReturnValue:
    form = DeskForm()
    if request.method == "POST":
        drafts.find_draft(read(), site_id, draft_id)
        if going_to := _act(form, draft_id):
            return redirect(going_to)
        read().expire_all()
    draft = drafts.find_draft(read(), site_id, draft_id)
    if draft.state == "issued" and not form.errors:
        return redirect(entry_path(site_id, draft_id))
    return form_page("city/order_preview.html", form, draft=draft, copy=_copy(draft))


def _act(form: DeskForm, draft_id: str) -> str | None:
    head, version = letterhead(), request.form.get("version", 0, type=int)
    with saving(form) as db:
        held = locked_site(db)
        draft = drafts.find_draft(db, held.id, draft_id)
        match request.form.get("action"):
            case "sign":
                first = drafts.sign_draft(db, head, held, actor(), draft, version, utc_now())
                flash(
                    "The order is issued. Print its placard, post it, and serve the notice."
                    if first
                    else "This order is issued."
                )
                return entry_path(held.id, draft_id)
            case "submit":
                drafts.submit_draft(db, head, held, draft, version, utc_now())
                flash("The designees are asked to sign it. It is not in force yet.")
                return draft_path(held.id, draft_id)
            case "discard":
                drafts.discard_draft(db, held, draft, version, utc_now())
                flash("The draft is discarded.")
                return f"{site_path(held.id)}/city"
        raise NotFound("A draft can be signed, submitted or discarded.")
    return None


@blueprint.get("/<draft_id>/<any(notice, placard):sheet>.pdf")
def printed(site_id: str, draft_id: str, sheet: str) -> ResponseReturnValue:
    return printing.printed(_copy(drafts.find_draft(read(), site_id, draft_id)), sheet)
