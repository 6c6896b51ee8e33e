"""Finding the site at a complaint's address, or adding one that has no permit."""

from collections.abc import Sequence

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import Session, col

from inspector.enforcement.casework import add_note
from inspector.logbook.search import parse_address
from inspector.logbook.sites import find_duplicate, open_site, visible_sites
from inspector.models.tables import Installation, Site, StaffNote
from inspector.residents import handling
from inspector.web.access import accepts_file, for_staff
from inspector.web.context import actor, now, query_text, read, write
from inspector.web.enforcement.forms import UnpermittedSiteForm
from inspector.web.forms.base import form_page, refusals_on
from inspector.web.maps import far_position_questions

blueprint = for_staff(Blueprint("complaints", __name__, url_prefix="/complaints"))
MATCHES = 20


@blueprint.get("")
def where() -> ResponseReturnValue:
    search = query_text("q").strip()
    return render_template(
        "enforcement/find_site.html", search=search, sites=sites_at(search) if search else []
    )


def sites_at(address: str) -> Sequence[Site]:
    """Find sites at an address, ignoring any city and state, which sites' addresses seldom have."""
    query = visible_sites(actor(), address if parse_address(address) else address.partition(",")[0])
    return read().exec(query.order_by(col(Site.standing), col(Site.name)).limit(MATCHES)).all()


def _open_site(db: Session, form: UnpermittedSiteForm) -> Site:
    profile = form.profile()
    if twin := find_duplicate(db, actor(), profile):
        form.confirm(f"{twin.name} is already at that address. This is a different site.")
    return open_site(db, actor(), profile, now())


@blueprint.route("/new", methods=["GET", "POST"])
@accepts_file
def new() -> ResponseReturnValue:
    report = handling.find_report(read(), query_text("report")) if query_text("report") else None
    placed = report and report.latitude is not None and f"{report.latitude}, {report.longitude}"
    form = UnpermittedSiteForm(address=query_text("address"), position=placed or None)
    if form.is_valid_post():
        with refusals_on(form):
            form.confirm(*form.date_questions(), *far_position_questions(form.position.data))
            photos = form.keep_photos()
            with write() as db:
                Installation.locked(db)  # Add one site at a time, to detect duplicates.
                earlier = db.get(StaffNote, form.id.data)
                site = db.get_one(Site, earlier.site_id) if earlier else _open_site(db, form)
                add_note(db, site, form.first_note(site.id, photos))
                if report:
                    locked = handling.find_report(db, report.id, lock=True)
                    handling.file_with(db, locked, site, actor(), now())
            flash("The site is added. Only city staff can see it.")
            return redirect(url_for("casework.overview", site_id=site.id))
    return form_page("enforcement/unpermitted.html", form, report=report)
