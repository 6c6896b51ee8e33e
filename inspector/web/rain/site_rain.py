"""A site's rain: its chart and log, and the tokens of its logger."""

from collections.abc import Sequence
from datetime import date

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from inspector.accounts import credentials
from inspector.core.calendar import DAY
from inspector.core.errors import NotFound
from inspector.core.languages import ENGLISH, speaking, tr
from inspector.core.runtime import mail_sender
from inspector.models.entries import RainFile
from inspector.rain.forecasts import outlooks_for
from inspector.reports.rain_log import RainChart, RainLog
from inspector.reports.sheets import CSV, csv_file
from inspector.rules.duty_groups import DutyGroup
from inspector.rules.rain.forecast import Outlook, describe_forecast
from inspector.web.accounts.forms import TokenForm
from inspector.web.context import now, page_number, read, runtime, site, site_state, write
from inspector.web.downloads import download
from inspector.web.forms.base import form_page
from inspector.web.forms.repeats import TOKEN_ALREADY_MADE, claim_form
from inspector.web.page_facts import page_facts
from inspector.web.paging import ListPage

blueprint = Blueprint("rain", __name__, url_prefix="/sites/<site_id>")
DAYS_PER_PAGE = 30


def _last_day() -> date:
    ending = site_state().close_out
    return site_state().day(ending.at if ending else now())


def chart_of(days: int, page: int = 1) -> RainChart:
    last = _last_day() - (page - 1) * days * DAY
    # A new site's chart starts when its clocks did, but covers at least a week.
    begun = min(site_state().day(site_state().watch or now()), last - 6 * DAY)
    return RainChart(
        RainLog(read(), site(), site_state(), max(begun, last - (days - 1) * DAY), last)
    )


def forecast_for(unclosed: Sequence[DutyGroup]) -> tuple[Outlook, str] | None:
    found = outlooks_for(read(), [site()], now()).get(site().id)
    return found and (found[0], describe_forecast(found[0], unclosed, site_state().say))


def feed_trouble() -> str | None:
    if site().latitude is None:
        return tr("This site has no position, so no radar rainfall is read for it.")
    if not page_facts().has_radar:
        off = runtime().settings.iem_url == runtime().settings.mrms_address == "off"
        return tr("The radar feed is turned off on this server.") if off else None
    error: str | None = page_facts().radar_error
    return error and tr("No radar rainfall for this position. {why}", why=tr(error))


@blueprint.get("/rain")
def days(site_id: str) -> ResponseReturnValue:
    chart, watch = chart_of(DAYS_PER_PAGE, page_number()), site_state().watch
    return render_template(
        "rain/site_rain.html",
        chart=chart,
        page=ListPage(chart.log.days, page_number(), bool(watch and watch < chart.log.dawn)),
        feed_trouble=feed_trouble(),
        files=site_state().of(RainFile)[::-1],
    )


@blueprint.get("/rain.csv")
@speaking(ENGLISH)
def sheet(site_id: str) -> ResponseReturnValue:
    log = RainLog(
        read(), site(), site_state(), site_state().day(site_state().watch or now()), _last_day()
    )
    return download(csv_file(log.sheet()), f"rain-{site_id}.csv", CSV)


@blueprint.route("/rain/logger", methods=["GET", "POST"])
def logger(site_id: str) -> ResponseReturnValue:
    form, token = TokenForm(), None
    if form.is_valid_post():
        with write() as db:
            claim_form(db, request.path, TOKEN_ALREADY_MADE)
            label = form.data["label"]
            token = credentials.issue(db, "logger", g.user.id, now(), label=label, site_id=site_id)
    return form_page(
        "rain/logger.html",
        form,
        token=token,
        tokens=credentials.of_site(read(), "logger", site_id, now()),
        address=mail_sender(read()).base_url + url_for("api.add_readings", site_id=site_id),
    )


@blueprint.post("/rain/logger/<int(max=2147483647):credential_id>/revoke")
def revoke(site_id: str, credential_id: int) -> ResponseReturnValue:
    with write() as db:
        claim_form(db, url_for(".logger", site_id=site_id))
        if not credentials.revoke_for_site(db, "logger", site_id, credential_id):
            raise NotFound(tr("This site has no such token, or it has been revoked already."))
    flash(tr("Revoked. The readings that it sent stay on record."))
    return redirect(url_for(".logger", site_id=site_id))
