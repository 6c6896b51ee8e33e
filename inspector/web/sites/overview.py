"""A site's overview page."""

from datetime import timedelta
from itertools import islice

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from inspector.duties import paths
from inspector.duties.cache import unclosed_duties
from inspector.duties.changes import Change, load_changes, withdrawn
from inspector.duties.recipients import has_crew_account
from inspector.duties.summary import PHOTOS_KEPT
from inspector.duties.tasks import tasks_of_groups
from inspector.duties.unknown_rain import recent_gauge_requests
from inspector.logbook.display.first_steps import first_steps
from inspector.logbook.display.form_options import Option, awaiting_options
from inspector.logbook.display.pictures import latest_photos
from inspector.logbook.display.site_profile import describe_profile
from inspector.logbook.display.stormwater_steps import Milestone, stormwater_steps
from inspector.logbook.forms import FORM_PAGES
from inspector.logbook.permissions import clocks_are_open_to
from inspector.models.entries import (
    Acknowledged,
    ControlInstalled,
    ControlRemoved,
    Entry,
    LotsBought,
    RequestRefused,
)
from inspector.models.site import SiteProfile
from inspector.rain.forecasts import thaw_sign
from inspector.repair_links.links import latest_links
from inspector.reports.rain_strip import RainStrip
from inspector.rules.books.schema import Rulebook
from inspector.rules.duty_groups import group_duties
from inspector.rules.site import repair_reports
from inspector.rules.site.paper_log import next_on_paper
from inspector.rules.site.permits import controls_to_install
from inspector.rules.site.requests import unanswered
from inspector.web import context
from inspector.web.context import now, query_text, read, rows, site, site_state
from inspector.web.duties.agenda import next_to_inspect
from inspector.web.duties.covers import cover_photos
from inspector.web.logbook.photo_details import PhotoDetails
from inspector.web.page_facts import page_facts
from inspector.web.rain import site_rain
from inspector.web.sites.contacts import people_to_call
from inspector.web.sites.winter import period_notes
from inspector.web.templating import application_url, entry_url, takes_applications

blueprint = Blueprint("site", __name__, url_prefix=paths.SITE)
LATEST_ENTRIES, LATEST_PHOTOS = 6, 4
CHANGES_SHOWN_FOR = timedelta(days=14)


def _is_notable(entry: Entry) -> bool:
    """Leave out pins, seals and work reported by an inspection, which would crowd a short list."""
    return entry.kind not in ("pin", "rain_sealed") and not (entry.kind == "work" and entry.visit)


def _unacknowledged() -> list[Option]:
    """List papers for the crew to acknowledge, except stop-work orders, which have a banner."""
    if context.actor().oversees or site_state().close_out:
        return []
    papers = awaiting_options(site_state(), Acknowledged)
    return [
        paper for paper in papers if paper.open and site_state().by_id[paper.id].kind != "stop_work"
    ]


def _recent_refusals() -> list[tuple[RequestRefused, Entry]]:
    recent = (one for one in site_state().of(RequestRefused) if now() - one.at < CHANGES_SHOWN_FOR)
    return [(one, site_state().by_id[one.ref]) for one in recent if one.ref in site_state().by_id]


def _recently_withdrawn() -> list[Change]:
    last, since = page_facts().last_withdrawal, now() - CHANGES_SHOWN_FOR
    if not (last and last > since):
        return []
    changes = withdrawn(load_changes(read(), site().id), context.duties())
    return [change for change in changes if change.noticed > since]


def _missing_state_book(profile: SiteProfile) -> Rulebook | None:
    """Return the state's rulebook, if a site under the town's is large enough and lacks it."""
    books = context.rulebooks()
    large = books.town in profile.rulebooks and books.needs_state_book(
        profile.disturbed_sq_ft, now()
    )
    book = books.state_book(now()) if large else None
    return book if book and book.id not in profile.rulebooks else None


def _path_of(stage: Milestone) -> str | None:
    """Link to a milestone's entry if it is done, or else to its form if the user may use that."""
    actor = context.actor()
    if stage.done:
        return entry_url(stage.done.id)
    if stage.kind == "plan":
        return url_for("plan.upload", site_id=site().id)
    if actor.may_record(FORM_PAGES[stage.kind].kind):
        return paths.form_path(stage.kind, site().id, **stage.fields)
    if stage.kind == "permit_issued" and takes_applications() and not actor.staff:
        return application_url()
    return None


def _is_timed_with_no_crew() -> bool:
    timed = site().watch_start and not (site().on_paper or site().closed_at)
    timed = timed and not next_on_paper(site_state(), now())
    return bool(context.actor().staff and timed and not has_crew_account(read(), site().id))


@blueprint.get("")
def overview(site_id: str) -> ResponseReturnValue:
    timeline = context.timeline()
    groups = group_duties(unclosed_duties(read(), [site_id], now())[site_id])
    notable = (each for each in timeline.newest_first() if _is_notable(each.latest))
    events = [timeline.event(versions, brief=True) for versions in islice(notable, LATEST_ENTRIES)]
    profile, chart = site().profile, site_rain.chart_of(7)
    forecast = site_rain.forecast_for(groups)
    saved = {row.hash: row for row in rows()}.get(query_text("saved"))
    following = next_to_inspect(site()) if saved and saved.kind == "inspection" else None
    pictures = latest_photos(site_state(), PHOTOS_KEPT)
    faults = (*site_state().open_defects, *site_state().open_sediment)
    named = [*(digest for digest, _ in pictures), *(d for fault in faults for d in fault.photos)]
    photos = PhotoDetails(events, also=named)
    shown = {digest for digest, photo in photos.received.items() if photo.preview != "none"}
    unrepaired = (
        repair_reports.unrepaired(site_state()) if context.actor().may_record("repair") else []
    )
    return render_template(
        "sites/overview.html",
        tasks=tasks_of_groups(site(), groups, now()),
        withdrawn=_recently_withdrawn(),
        rain=RainStrip(chart.log, forecast[0] if forecast else None),
        forecast=forecast,
        gauge_requests=recent_gauge_requests(chart.log.readings, site_state()),
        feed_trouble=site_rain.feed_trouble(),
        requests=unanswered(site_state()),
        refusals=_recent_refusals(),
        unacknowledged=_unacknowledged(),
        events=events,
        unnoticed=[group.duty.subject for group in groups if group.duty.clock == "install_notice"],
        photos=photos,
        controls=site_state().awaiting(ControlInstalled, ControlRemoved),
        planned=controls_to_install(site_state()),
        first_steps=[(stage, _path_of(stage)) for stage in first_steps(site_state())],
        stages=[(stage, _path_of(stage)) for stage in stormwater_steps(site_state())],
        may_place=profile.latitude is None and clocks_are_open_to(context.actor(), site_state()),
        profile=describe_profile(profile, site_state()),
        missing_book=_missing_state_book(profile),
        periods=period_notes(),
        thaw_sign=thaw_sign(site(), forecast[0] if forecast else None, now()),
        saved=saved,
        crewless=_is_timed_with_no_crew(),
        purchases=site_state().of(LotsBought),
        unrepaired=unrepaired,
        to_check=[one for one in repair_reports.to_check(site_state()) if one not in unrepaired],
        just_found=saved and any(saved.entry_id in (one.id, one.visit) for one in unrepaired),
        repair_links=latest_links(read(), [site_id], now()) if unrepaired else {},
        next_task=following,
        next_photo=following and cover_photos([following.site]).get(following.site.id),
        latest=[(digest, entry) for digest, entry in pictures if digest in shown][:LATEST_PHOTOS],
        faults={f.id: next((d for d in f.photos if d in shown), None) for f in faults},
        people=people_to_call(read(), site(), context.actor()),
    )
