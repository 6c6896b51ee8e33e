"""One site: its standing, and its rain."""

from datetime import time, timedelta

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from inspector.chronicle.choices import Option, choices
from inspector.chronicle.profile import describe_profile
from inspector.duties.changes import load_changes, withdrawn
from inspector.duties.rain_record import every_reading, recent_silences
from inspector.models.entries import ControlInstalled, ControlRemoved, Entry
from inspector.models.site import SQ_FT_PER_ACRE
from inspector.rain.coverage import current_coverage
from inspector.rules.calendar import DAY, end_of, local_moment
from inspector.rules.gaps import RainDay, hours_in, rain_days
from inspector.rules.lines import lines_of
from inspector.rules.requests import unanswered
from inspector.rules.standing import standing_of_duty
from inspector.web import context
from inspector.web.album import Album
from inspector.web.context import facts, now, page_number, query_text, read, rows, runtime, site
from inspector.web.paging import Page

blueprint = Blueprint("site", __name__, url_prefix="/sites/<site_id>")
LATEST_ENTRIES = 6
RAIN_DAYS_PER_PAGE = 30
WITHDRAWN_SHOWN_FOR = timedelta(days=14)


def _rain(days: int, page: int = 1) -> Page[RainDay]:
    """Days of the watch, newest first."""
    known, zone = facts(), site().zone
    if known.watch is None:
        return Page([], page, False)
    end = known.close_out.at if known.close_out else now()
    last = known.day(end) - (page - 1) * days * DAY
    start = max(known.watch, local_moment(last - (days - 1) * DAY, time.min, zone))
    readings = every_reading(read(), site(), known, start)
    found = rain_days(readings, start, min(end, end_of(last, zone)), now(), zone)
    return Page(found[::-1], page, start > known.watch)


def _feed_trouble() -> str | None:
    coverage = current_coverage(read(), site().id)
    if site().latitude is None:
        return "This site has no position, so no radar rainfall is read for it."
    if runtime().settings.iem_url == "off" and coverage is None:
        return "The radar feed is turned off on this server."
    return (
        f"No radar rainfall for this position. {coverage.error}"
        if coverage and coverage.error
        else None
    )


def _is_notable(entry: Entry) -> bool:
    """Pins, and work that an inspection reported, would crowd a short list."""
    return entry.kind != "pin" and not (entry.kind == "work" and entry.visit)


def _unacknowledged() -> list[Option]:
    """For the crew. An order in force has a banner of its own."""
    if context.actor().oversees or facts().close_out:
        return []
    papers = choices(facts(), [], for_city=False)["unacknowledged"]
    return [paper for paper in papers if paper.open and facts().by_id[paper.id].kind != "stop_work"]


@blueprint.get("")
def overview(site_id: str) -> ResponseReturnValue:
    duties, timeline = context.duties(), context.timeline()
    lines = lines_of(duty for duty in duties if duty.closed is None)
    notable = [thread for thread in timeline.threads() if _is_notable(thread.latest)]
    events = [timeline.event(thread) for thread in notable[:LATEST_ENTRIES]]
    gone = withdrawn(load_changes(read(), site_id), duties)
    profile = site().profile
    return render_template(
        "site/overview.html",
        lines=sorted(lines, key=lambda line: standing_of_duty(line.duty, now())),
        withdrawn=[change for change in gone if now() - change.noticed < WITHDRAWN_SHOWN_FOR],
        rain=_rain(7).items,
        unknown_hours=hours_in(recent_silences(read(), site(), facts())),
        feed_trouble=_feed_trouble(),
        requests=unanswered(facts()),
        unacknowledged=_unacknowledged(),
        events=events,
        unnoticed=[line.duty.subject for line in lines if line.duty.name == "install_notice"],
        photos=Album(events),
        controls=facts().awaiting(ControlInstalled, ControlRemoved),
        profile=describe_profile(profile),
        state_unchecked=(profile.disturbed_sq_ft or 0) >= SQ_FT_PER_ACRE
        and "wisconsin" not in profile.rulebooks,
        saved=next((row for row in rows() if row.hash == query_text("saved")), None),
    )


@blueprint.get("/rain")
def rain(site_id: str) -> ResponseReturnValue:
    page = _rain(RAIN_DAYS_PER_PAGE, page_number())
    return render_template("site/rain.html", page=page, feed_trouble=_feed_trouble())
