"""Opening a site, and changing its profile."""

from flask import Blueprint, flash, redirect, url_for
from flask.typing import ResponseReturnValue

from inspector.accounts.locks import take_turn
from inspector.logbook.powers import clocks_are_open_to, has_entries
from inspector.logbook.sites import NEW_SITE_LOCK, change_site, find_twin, open_site
from inspector.models.parsing import validate
from inspector.models.site import SiteProfile
from inspector.web.context import actor, facts, locked_site, now, site
from inspector.web.desk.base import form_page, saving
from inspector.web.desk.sites import ClocksForm, DetailsForm, NewSiteForm

blueprint = Blueprint("site_settings", __name__, url_prefix="/sites")


def _saved(site_id: str, message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for("site.overview", site_id=site_id))


@blueprint.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    form = NewSiteForm()
    if form.is_valid_post():
        with saving(form) as db:
            profile = validate(SiteProfile, form.details() | form.place())
            take_turn(db, NEW_SITE_LOCK)
            if twin := find_twin(db, actor(), profile):
                place = ", ".join(dict.fromkeys(filter(None, [twin.name, twin.profile.address])))
                form.confirm(f"{place} already has a log. Is this a different site?")
            opened = open_site(db, actor(), profile, now())
            return _saved(opened.id, "The site's log is open.")
    return form_page("site/new.html", form)


@blueprint.route("/<site_id>/details", methods=["GET", "POST"])
def details(site_id: str) -> ResponseReturnValue:
    form = DetailsForm(**DetailsForm.values_of(site().profile))
    if form.is_valid_post():
        with saving(form) as db:
            change_site(db, locked_site(db), actor(), form.details(), now())
            return _saved(site_id, "The site's details are saved.")
    return form_page("site/details.html", form)


@blueprint.route("/<site_id>/clocks", methods=["GET", "POST"])
def clocks(site_id: str) -> ResponseReturnValue:
    today = facts().day(now())
    form = ClocksForm(**ClocksForm.values_of(site().profile, today))
    if form.is_valid_post():
        with saving(form) as db:
            locked = locked_site(db)
            calendars = form.calendars(
                locked.profile.calendars, today, keep_history=has_entries(facts())
            )
            changes = {**form.place(locked.profile), "calendars": calendars}
            change_site(db, locked, actor(), changes, now())
            return _saved(site_id, "The site's clock settings are saved.")
    return form_page("site/clocks.html", form, open_to_you=clocks_are_open_to(actor(), facts()))
