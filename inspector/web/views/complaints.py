"""From an address to a record: an existing site's, or a new one with no permit."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import col

from inspector.enforcement.casework import add_note
from inspector.logbook.sites import open_site, visible_sites
from inspector.models.tables import Site, StaffNote
from inspector.web.context import actor, now, query_text, read, write
from inspector.web.desk.base import form_page, refusals_on
from inspector.web.desk.casework import RecordForm
from inspector.web.guard import for_staff, takes_a_file

blueprint = for_staff(Blueprint("complaints", __name__, url_prefix="/complaints"))
MATCHES = 20


@blueprint.get("")
def where() -> ResponseReturnValue:
    search = query_text("q").strip()
    query = visible_sites(actor(), search).order_by(col(Site.standing), col(Site.name))
    sites = read().exec(query.limit(MATCHES)).all() if search else []
    return render_template("city/where.html", search=search, sites=sites)


@blueprint.route("/new", methods=["GET", "POST"])
@takes_a_file
def new() -> ResponseReturnValue:
    form = RecordForm(address=query_text("address"))
    if form.is_valid_post():
        with refusals_on(form):
            photos = form.keep_photos()
            with write() as db:
                earlier = db.get(StaffNote, form.id.data)
                site = (
                    db.get_one(Site, earlier.site_id)
                    if earlier
                    else open_site(db, actor(), form.profile(), now())
                )
                add_note(db, site, form.first_note(site.id, photos))
            flash("The record is open. Only city staff can see it.")
            return redirect(url_for("casework.desk", site_id=site.id))
    return form_page("city/record.html", form)
