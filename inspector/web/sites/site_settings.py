"""Opening a site, and changing its profile."""

from flask import Blueprint, flash, redirect, url_for
from flask.typing import ResponseReturnValue
from wtforms import BooleanField

from inspector.companies.joining import bring_in
from inspector.core import quotas
from inspector.core.calendar import day_of
from inspector.core.languages import tr
from inspector.logbook.permissions import clocks_are_open_to, has_entries
from inspector.logbook.sites import find_duplicate, open_site
from inspector.logbook.submit import change_site
from inspector.models.parsing import validate
from inspector.models.site import SiteProfile
from inspector.models.tables import Installation
from inspector.web.companies.context import locked_company, position
from inspector.web.context import (
    actor,
    installation,
    locked_site,
    now,
    read,
    rulebooks,
    site,
    site_state,
)
from inspector.web.forms.base import form_page, saving
from inspector.web.forms.repeats import claim_form
from inspector.web.sites.forms import ClocksForm, DetailsForm, NewSiteForm
from inspector.web.sites.permit_fields import with_permit_fields

blueprint = Blueprint("site_settings", __name__, url_prefix="/sites")


class NewCompanySiteForm(NewSiteForm):
    in_company = BooleanField(default=True)


def _saved(site_id: str, message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for("site.overview", site_id=site_id))


@blueprint.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    fields = NewCompanySiteForm if position() else NewSiteForm
    form = with_permit_fields(fields)(rulebooks=rulebooks().usual(now()))
    if form.is_valid_post():
        with saving(form) as db:
            sent = claim_form(db, url_for("home.sites"))
            profile = validate(SiteProfile, form.details() | form.place() | form.permits())
            today = day_of(now(), installation().city.zone)
            questions = [
                *form.area_questions(),
                *form.position_questions(),
                *form.tracking_questions(today),
            ]
            joining = locked_company(db, manager=False) if form.data.get("in_company") else None
            Installation.locked(db)  # Add one site at a time, to detect duplicates.
            if twin := find_duplicate(db, actor(), profile):
                place = ", ".join(dict.fromkeys(filter(None, [twin.name, twin.profile.address])))
                questions.append(
                    tr("{place} already has a log. Is this a different site?", place=place)
                )
            form.confirm(*questions)
            opened = open_site(db, actor(), profile, now())
            if joining:
                bring_in(db, actor(), joining, opened, now())
            sent.location = url_for("site.overview", site_id=opened.id)
            return _saved(opened.id, tr("The site's log is open."))
    used_up = quotas.warning_if_used_up(read(), actor().id, "sites")
    return form_page("sites/new.html", form, used_up=used_up)


@blueprint.route("/<site_id>/details", methods=["GET", "POST"])
def details(site_id: str) -> ResponseReturnValue:
    form = DetailsForm(**(values := DetailsForm.values_of(site().profile)))
    form.watch(values)
    if form.is_valid_post():
        with saving(form) as db:
            claim_form(db, url_for("site.overview", site_id=site_id))
            locked = locked_site(db)
            form.check_unchanged(form.values_of(locked.profile))
            form.confirm(*form.area_questions(locked.profile))
            change_site(db, locked, actor(), form.details(), now())
            return _saved(site_id, tr("The site's details are saved."))
    return form_page("sites/details.html", form)


@blueprint.route("/<site_id>/clocks", methods=["GET", "POST"])
def clocks(site_id: str) -> ResponseReturnValue:
    today = site_state().day(now())
    form = ClocksForm(**(values := ClocksForm.values_of(site().profile, today)))
    form.watch(values)
    if form.is_valid_post():
        with saving(form) as db:
            claim_form(db, url_for("site.overview", site_id=site_id))
            locked = locked_site(db)
            form.check_unchanged(form.values_of(locked.profile, today))
            form.confirm(
                *form.position_questions(locked.profile),
                *form.tracking_questions(today, locked.profile),
                *form.days_off_questions(locked.profile.calendars, today),
            )
            calendars = form.calendars(
                locked.profile.calendars, today, keep_history=has_entries(site_state())
            )
            changes = {**form.place(locked.profile), "calendars": calendars}
            change_site(db, locked, actor(), changes, now(), **form.correction(locked.profile))
            return _saved(site_id, tr("The site's clock settings are saved."))
    return form_page(
        "sites/clocks.html",
        form,
        open_to_you=clocks_are_open_to(actor(), site_state()),
        counts_hours=any(
            rule.at(now()).option("days_off") == "move_if_no_working_hour"
            for rule in site_state().rules.owed
        ),
    )
