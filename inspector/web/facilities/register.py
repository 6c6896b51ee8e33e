"""The register of facilities: its list, adding to it, and letters in a batch."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import col

from inspector.core.errors import NotFound
from inspector.core.formatting import count, full_date
from inspector.core.runtime import utc_now
from inspector.duties.load import load_state, lock_site
from inspector.facilities import owner_links
from inspector.facilities.register import FacilityStatus, identity, new_profile, registered
from inspector.imports.facilities import ROLES, FacilityImport
from inspector.logbook.photos.plans import PDF
from inspector.logbook.sites import open_site, visible_facilities
from inspector.logbook.submit import submit_entries
from inspector.models.entries import Heading, OwnerLetter
from inspector.models.tables import Installation, Site
from inspector.rules.site_state import latest
from inspector.web import context
from inspector.web.access import accepts_table, for_staff
from inspector.web.context import actor, now, query_text, read, runtime, write
from inspector.web.downloads import download
from inspector.web.facilities.forms import FacilityForm
from inspector.web.forms.base import PostForm, form_page, saving
from inspector.web.forms.repeats import claim_form
from inspector.web.heavy.handing_off import heavy
from inspector.web.imports.flow import Importer
from inspector.web.maps import far_position_questions
from inspector.web.paging import page_from
from inspector.web.reports.printing import logo_of

blueprint = for_staff(Blueprint("facilities", __name__, url_prefix="/facilities"))
OPEN = col(Site.closed_at).is_(None)
# Their ids must fit in the address of the PDF.
MOST_LETTERS = 100
AT_ONCE = 25


def _status(site: Site) -> FacilityStatus:
    return FacilityStatus(site, load_state(read(), site, now()))


@blueprint.get("")
def listing() -> ResponseReturnValue:
    search = query_text("q")
    order = ~OPEN, col(Site.rank), col(Site.inspection_due), col(Site.name), col(Site.id)
    page = page_from(visible_facilities(actor(), search).order_by(*order))
    owing = visible_facilities(actor()).where(OPEN, col(Site.next_due).is_not(None))
    return render_template(
        "facilities/list.html",
        page=page,
        statuses=[_status(site) for site in page.items],
        search=search,
        any_owing=read().exec(owing.limit(1)).first() is not None,
    )


@blueprint.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    form = FacilityForm()
    if form.is_valid_post():
        with saving(form) as db:
            sent = claim_form(db, url_for(".listing"))
            values = form.values(context.today())
            form.confirm(*far_position_questions(form.position.data))
            Installation.locked(db)
            if identity(values) in registered(db):
                form.confirm(f"{values['name']} is in the register. Is this a different one?")
            added = open_site(db, actor(), new_profile(db, values, now()), now())
            sent.location = url_for("facility.page", site_id=added.id)
            flash("It is in the register.")
            return redirect(sent.location)
    return form_page("facilities/form.html", form, facility=None)


def _store(plan: FacilityImport, data: bytes) -> str | None:
    added = 0
    for start in range(0, len(plan.new), AT_ONCE):
        with write() as db:
            Installation.locked(db)
            known = registered(db)  # A second tap may be storing the same rows.
            for profile in plan.new[start : start + AT_ONCE]:
                if identity(profile.model_dump()) not in known:
                    open_site(db, actor(), profile, utc_now(), imported=True)
                    added += 1
    said = f"Imported {added:,} {'facility' if added == 1 else 'facilities'}."
    flash(f"{said} The rows to fix were left out." if plan.faults else said)
    return None if plan.faults else url_for(".listing")


IMPORT = Importer(
    "facilities",
    "facilities/import.html",
    ROLES,
    lambda table, digest: FacilityImport(read(), table, now()),
    _store,
)


@blueprint.route("/import", methods=["GET", "POST"])
@accepts_table
def choose_file() -> ResponseReturnValue:
    return IMPORT.choose(".check_file")


@blueprint.route("/import/<sha256>", methods=["GET", "POST"])
def check_file(sha256: str) -> ResponseReturnValue:
    return IMPORT.check(sha256)


@blueprint.route("/letters", methods=["GET", "POST"])
def write_letters() -> ResponseReturnValue:
    from inspector.facilities import letters

    form = PostForm()
    owing = visible_facilities(actor()).where(OPEN, col(Site.next_due).is_not(None))
    statuses = [s for s in map(_status, read().exec(owing.order_by(col(Site.name)))) if s.to_repair]
    if form.is_valid_post():
        chosen = sorted({s.site.id for s in statuses} & {*request.form.getlist("facility")})
        if not 0 < len(chosen) <= MOST_LETTERS:
            form.form_errors = [f"Tick from 1 to {MOST_LETTERS} facilities."]
        else:
            with saving(form) as db:
                for site in [lock_site(db, site_id) for site_id in chosen]:
                    status = FacilityStatus(site, load_state(db, site, utc_now()))
                    # A second tap, or printing it again, adds no second letter.
                    if letters.needs_new_letter(status):
                        submit_entries(db, site, actor(), [letters.draft_letter(status)], utc_now())
                    owner_links.link_to_send(db, runtime().secret_key, site, now())
                return redirect(url_for(".write_letters", ready=",".join(chosen)))
    ready = _named("ready")
    return form_page(
        "facilities/letters.html",
        form,
        rows=[(status, letters.covering_letter(status)) for status in statuses],
        ready=ready,
        ready_words=count(len(ready), "letter"),
    )


def _named(argument: str) -> list[str]:
    return [
        one for one in request.args.get(argument, "").split(",")[:MOST_LETTERS] if one.isalnum()
    ]


@blueprint.get("/letters.pdf")
@heavy
def print_letters() -> ResponseReturnValue:
    """Print each facility's latest letter."""
    from inspector.facilities import letters

    key, address, printed = runtime().secret_key, context.server_address(), []
    named = visible_facilities(actor()).where(col(Site.id).in_(_named("of")))
    for site in read().exec(named.order_by(col(Site.name))):
        status = _status(site)
        if letter := latest(status.state.of(OwnerLetter)):
            # A letter to an earlier owner must not carry the present one's link.
            current = letter.addressed_to == letters.addressee(status) and not address.misleads
            link = owner_links.live_link(read(), key, site, now()) if current else None
            url = address.url + owner_links.path_of(link, key) if link else None
            printed.append(letters.Printed(letter, full_date(status.state.day(letter.at)), url))
    if not printed:
        raise NotFound("None of these facilities has a letter.")
    town = context.installation()
    heading = Heading(city=town.name, letterhead=town.city.letterhead, site="")
    data = letters.letters_pdf(printed, heading, logo_of(town.city.logo))
    return download(data, f"letters-{context.today()}.pdf", PDF)
