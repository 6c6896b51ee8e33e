"""Pages for the city's settings. `web.access` restricts them to admins."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import Session, col, select

from inspector.accounts.city_settings import (
    change_city,
    check_effective_date,
    confirm_address,
    has_sites,
)
from inspector.core.errors import NotFound
from inspector.core.formatting import TimeFormatter, full_date
from inspector.duties.recipients import staff
from inspector.logbook.photos import originals
from inspector.models.tables import Installation, Photo, SettingChange
from inspector.models.values import parse_day
from inspector.rain.feeds.airport import station_id
from inspector.web import context, downloads
from inspector.web.access import accepts_file, sensitive
from inspector.web.context import actor, installation, now, read, runtime, write
from inspector.web.forms.base import PostForm, form_page, refusals_on, saving, uploads
from inspector.web.forms.repeats import claim_form
from inspector.web.forms.server_address import address_in_use, confirmed_address
from inspector.web.forms.unlikely_dates import day_questions
from inspector.web.maps import OPENSTREETMAP
from inspector.web.paging import PAGE
from inspector.web.settings import forms as forms

blueprint = Blueprint("city_settings", __name__, url_prefix="/admin/settings")


def _saved(db: Session, changes: Mapping[str, Any], what: str) -> ResponseReturnValue:
    change_city(db, actor(), changes, what, now())
    flash(f"Saved: {what}.")
    return redirect(url_for(".overview"))


def _values(stored: Installation) -> dict[str, Any]:
    return {"name": stored.name, **stored.city.model_dump()}


def _lock_unchanged(
    db: Session,
    form: PostForm,
    values: Callable[[Installation], Mapping[str, Any]] = _values,
) -> Installation:
    """Lock the settings, unless the form is a repeat or would undo a later change."""
    claim_form(db, url_for(".overview"))
    stored = Installation.locked(db)
    form.check_unchanged(values(stored))
    return stored


def _effective_date(db: Session, form: forms.HolidaysForm, *questions: str) -> date:
    check_effective_date(db, since := parse_day(form.since.data), context.today())
    form.confirm(*day_questions(form.since, since, context.today(), ahead=366), *questions)
    return since


@blueprint.get("")
def overview() -> ResponseReturnValue:
    city, people = installation().city, staff(read())
    changes = select(SettingChange).order_by(col(SettingChange.id).desc()).limit(PAGE)
    return render_template(
        "settings/overview.html",
        city=city,
        staff=people,
        designees=[user for user in people if user.designee],
        town_book=context.rulebooks().books(now()).get(installation().town_rulebook or ""),
        has_sites=has_sites(read()),
        tiles=city.tiles_url or runtime().settings.tiles_url,
        changes=read().exec(changes).all(),
        address=context.server_address(),
        say=TimeFormatter(city.zone),
    )


@blueprint.route("/letterhead", methods=["GET", "POST"])
@accepts_file
def letterhead() -> ResponseReturnValue:
    form = forms.LetterheadForm(**_values(installation()))
    form.watch(_values(installation()))
    if not installation().city.logo:
        del form["no_logo"]
    if form.is_valid_post():
        with refusals_on(form):
            changes = form.given("name", "letterhead", "director", "phone", "timezone")
            if sent := uploads("file"):
                changes["logo"] = originals.store_logo(runtime(), sent[0])
            elif form.data.get("no_logo"):
                changes["logo"] = None
            with write() as db:
                _lock_unchanged(db, form)
                return _saved(db, changes, "name and letterhead")
    return form_page(
        "settings/setting.html",
        form,
        title="Name and letterhead",
        hint="Papers that are already issued keep the letterhead that they had.",
    )


@blueprint.get("/logo")
def logo() -> ResponseReturnValue:
    if not (digest := installation().city.logo):
        raise NotFound("No logo is set.")
    return downloads.preview(read().get_one(Photo, digest), "thumbnail")


@blueprint.route("/wording", methods=["GET", "POST"])
def wording() -> ResponseReturnValue:
    form = forms.WordingForm(**_values(installation()))
    form.watch(_values(installation()))
    if form.is_valid_post():
        with saving(form) as db:
            _lock_unchanged(db, form)
            return _saved(db, form.given(*form.data), "ordinance wording")
    hint = "A paper leaves out whatever is empty. Those already issued keep their wording."
    return form_page("settings/setting.html", form, title="Ordinance wording", hint=hint)


@blueprint.route("/holidays", methods=["GET", "POST"])
def holidays() -> ResponseReturnValue:
    def days(stored: Installation) -> dict[str, Any]:
        return forms.HolidaysForm.days_of(stored.city.rules.calendars, date.max)

    form = forms.HolidaysForm(**days(installation()), since=context.today().isoformat())
    form.watch(days(installation()))
    if form.is_valid_post():
        with saving(form) as db:
            own = _lock_unchanged(db, form, days).city.rules
            since = _effective_date(
                db, form, *form.days_off_questions(own.calendars, context.today())
            )
            calendars = tuple(form.calendars(own.calendars, since, keep_history=True))
            changes = {"rules": own.model_copy(update={"calendars": calendars})}
            return _saved(db, changes, f"business days, from {full_date(since)}")
    hint = "These count the stormwater permit's business days. Each site has its own working days."
    return form_page("settings/setting.html", form, title="Business days and holidays", hint=hint)


@blueprint.route("/map", methods=["GET", "POST"])
def tiles() -> ResponseReturnValue:
    form = forms.MapForm(tiles_url=installation().city.tiles_url)
    form.watch(_values(installation()))
    if "openstreetmap" in request.form:
        form.tiles_url.data = OPENSTREETMAP
    if form.is_valid_post():
        with saving(form) as db:
            _lock_unchanged(db, form)
            return _saved(db, form.given("tiles_url"), "the map's background")
    return form_page("settings/map.html", form)


@blueprint.route("/address", methods=["GET", "POST"])
@sensitive  # Password links lead there.
def address() -> ResponseReturnValue:
    def kept(stored: Installation) -> dict[str, Any]:
        return {"address": stored.city.base_url}

    form = forms.AddressForm(address=installation().city.base_url or address_in_use())
    form.watch(kept(installation()))
    if not runtime().settings.base_url and form.is_valid_post():
        with saving(form) as db:
            url = confirmed_address(form)
            _lock_unchanged(db, form, kept)
            confirm_address(db, actor(), url, now())
            flash(f"Saved: links now lead to {url}.")
            return redirect(url_for(".overview"))
    return form_page("settings/address.html", form, address=context.server_address())


@blueprint.route("/airport", methods=["GET", "POST"])
def airport() -> ResponseReturnValue:
    form = forms.AirportForm(airport=installation().city.airport)
    form.watch(_values(installation()))
    if form.is_valid_post():
        with saving(form) as db:
            _lock_unchanged(db, form)
            station = station_id(form.airport.data) if form.airport.data else None
            return _saved(db, {"airport": station}, f"the fallback airport, {station or 'none'}")
    hint = (
        "Its gauge stands in, at every site, for hours that neither radar feed has. Summer rain "
        "can differ widely over a few miles, so choose none if no airport is near all your sites."
    )
    return form_page("settings/setting.html", form, title="The fallback airport", hint=hint)


@blueprint.post("/registration")
def registration() -> ResponseReturnValue:
    is_open = request.form.get("open") == "yes"
    with write() as db:
        what = f"registration is {'open' if is_open else 'by invitation'}"
        return _saved(db, {"open_registration": is_open}, what)


@blueprint.post("/residents")
def residents() -> ResponseReturnValue:
    is_on = request.form.get("on") == "yes"
    with write() as db:
        what = f"the residents' form is {'on' if is_on else 'off'}"
        return _saved(db, {"resident_reports": is_on}, what)
