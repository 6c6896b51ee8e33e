"""After a storm: who owes an inspection, who has made it, and who says that nothing ran off."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache
from typing import TypeVar

from flask import Blueprint, jsonify, render_template
from flask.typing import ResponseReturnValue
from sqlalchemy import ColumnElement, true
from sqlalchemy.orm import load_only
from sqlmodel import col, or_, select

from inspector.core.formatting import TimeFormatter, inches
from inspector.core.languages import tr, tr_context, tr_later
from inspector.duties.storm_rain import Fall, may_be_unknown, rain_between
from inspector.models.statements import columns_of, fetch
from inspector.models.tables import DutyRow, Site
from inspector.rules.duty import Duty
from inspector.rules.duty_groups import DutyGroup, group_duties
from inspector.rules.rain.sources import source_name
from inspector.web.access import for_staff
from inspector.web.context import installation, now, page_number, query_text, read
from inspector.web.maps import pin, send_company_to
from inspector.web.paging import PAGE, ListPage

blueprint = Blueprint("storm", __name__)
send_company_to(blueprint, "after", "company_overview.after_storm")
for_staff(blueprint)
# A gauge is often read the morning after radar saw the same rain.
ONE_STORM = timedelta(hours=24)
# Each group's title and its mark on the map, worst first.
GROUPS = {
    "citable": (tr_later("Not inspected: violation"), "late"),
    "strict": (tr_later("Not inspected: overdue"), "late"),
    "owed": (tr_later("Not inspected, with time left"), "owed"),
    "advised": (tr_later("Not inspected, where enough may have fallen: advice only"), "spared"),
    "no_runoff": (tr_later("Stated no runoff"), "spared"),
    "inspected": (tr_later("Inspected"), "inspected"),
    "excused": (tr_later("Waived, suspended or closed out"), "spared"),
}
UNKNOWN = tr_later("Rainfall is not known: an inspection may be owed")
SPARED = tr_later("No inspection called for")
Groups = dict[str, list[tuple[str, DutyGroup]]]  # With their sites' ids.
Among = ColumnElement[bool]  # Which sites to look at.
EVERY_SITE = true()
T = TypeVar("T")


@dataclass(frozen=True)
class Line:
    """What a storm means for a site, in words and as a mark."""

    site: Site
    mark: str
    title: str
    figure: str
    measured: str | None = None
    duty: Duty | None = None


def _storms(among: Among) -> list[tuple[datetime, datetime]]:
    """Return the times of the first and last duty that each storm opened, latest storm first."""
    opened = col(DutyRow.rain_opened)
    storms: list[tuple[datetime, datetime]] = []
    query = select(opened).where(opened.is_not(None))
    if among is not EVERY_SITE:  # Otherwise the index has the whole answer.
        query = query.join(Site).where(among)
    for moment in filter(None, read().exec(query.distinct().order_by(opened))):
        joins = storms and moment - storms[-1][1] <= ONE_STORM
        storms.append((storms.pop()[0] if joins else moment, moment))
    return storms[::-1]


def _category(duty_group: DutyGroup, moment: datetime) -> str:
    duty = duty_group.duty
    if duty.closed is None and duty.advisory:
        return "advised"
    if duty.closed is None:
        lapsed = "citable" if duty_group.citable(moment) else "strict"
        return "owed" if duty.status == "open" else lapsed
    endings = {"inspection": "inspected", "no_runoff": "no_runoff"}
    return endings.get(duty.closed_kind or "", "excused")


def _groups(start: datetime, end: datetime, among: Among) -> Groups:
    query = select(*columns_of(DutyRow, "site_id", "body")).join(Site)
    query = query.where(col(DutyRow.rain_opened).between(start, end), among)
    bodies: dict[str, list[str]] = {}
    for site_id, body in fetch(read(), query.order_by(col(Site.name))):
        bodies.setdefault(site_id, []).append(body)
    moment = now()

    @cache  # Sites under one radar cell have the same duties, until they inspect.
    def sorted_out(*own: str) -> list[tuple[str, DutyGroup]]:
        duties = (Duty.model_validate_json(body).as_of(moment) for body in own)
        return [(_category(group, moment), group) for group in group_duties(duties)]

    groups: Groups = {name: [] for name in GROUPS}
    for site_id, own in bodies.items():
        for name, duty_group in sorted_out(*own):
            groups[name].append((site_id, duty_group))
    return groups


def _sites(ids: Iterable[str]) -> dict[str, Site]:
    query = select(Site).where(col(Site.id).in_(set(ids)))
    return {site.id: site for site in read().exec(query)}


def _sites_without_duty(start: datetime, end: datetime, among: Among) -> Sequence[Site]:
    """Return the active sites where the storm opened no duty. `_falls` loads the rest of each."""
    touched = select(DutyRow.site_id).where(col(DutyRow.rain_opened).between(start, end))
    active = (
        col(Site.watch_start) <= end,
        or_(col(Site.closed_at).is_(None), col(Site.closed_at) > start),
    )
    query = select(Site).where(among, *active, col(Site.id).not_in(touched))
    brief = load_only(Site.watch_start)  # type: ignore[arg-type]
    return read().exec(query.options(brief).order_by(col(Site.name))).all()


def chosen_storm(among: Among) -> ListPage[tuple[datetime, datetime]]:
    storms, number = _storms(among), page_number()
    return ListPage(storms[number - 1 : number], number, len(storms) > number)


def _rain_span(start: datetime, end: datetime, groups: Groups) -> tuple[datetime, datetime]:
    rains = (line.duty.rain for lines in groups.values() for _, line in lines)
    return start - ONE_STORM, max([end, *(rain.stop for rain in rains if rain)])


def _falls(sites: Sequence[Site], start: datetime, end: datetime) -> list[tuple[Site, Fall | None]]:
    whole = _sites(site.id for site in sites)
    falls = rain_between(read(), list(whole.values()), start, end, now())
    return [(site, falls[site.id]) for site in sites]


def _shown(name: str, listed: list[T]) -> list[T]:
    return listed if name == query_text("all") else listed[:PAGE]


def _others(
    sites: Sequence[Site], start: datetime, end: datetime
) -> list[tuple[str, str, int, list[tuple[Site, str | None]]]]:
    """Count the sites whose rain is unknown and the rest, and measure only those that are shown."""
    doubtful = _falls(may_be_unknown(read(), sites, start, end), start, end)
    unknown = {site.id: site for site, fall in doubtful if not fall}
    spared = [site for site in sites if site.id not in unknown]
    measured = _falls(_shown("spared", spared), start, end)
    return [
        (
            "unknown",
            UNKNOWN,
            len(unknown),
            _shown("unknown", [(s, None) for s in unknown.values()]),
        ),
        ("spared", SPARED, len(spared), [(s, _measured(f)) for s, f in measured if f]),
    ]


def _by(amount: Decimal, source: str) -> str:
    return tr("{inches} by {source}", inches=inches(amount), source=source)


def _measured(fall: Fall) -> str:
    measured = _by(fall.inches, source_name(fall.source))
    return tr("At most {rain}", rain=measured) if fall.at_most else measured


@blueprint.get("/storm")
def after() -> ResponseReturnValue:
    page = chosen_storm(EVERY_SITE)
    groups = _groups(*page.items[0], EVERY_SITE) if page.items else {}
    shown = {name: _shown(name, lines) for name, lines in groups.items()}
    others = []
    for start, end in page.items:
        sites = _sites_without_duty(start, end, EVERY_SITE)
        others = _others(sites, *_rain_span(start, end, groups))
    return render_template(
        "rain/storm.html",
        page=page,
        titles=GROUPS,
        groups=groups,
        shown=shown,
        sites=_sites(site_id for lines in shown.values() for site_id, _ in lines),
        others=others,
        say=TimeFormatter(installation().city.zone, now()),
    )


@blueprint.get("/storm/sites")
def places() -> ResponseReturnValue:
    storms = chosen_storm(EVERY_SITE).items
    return jsonify(storm_pins(storm_lines(*storms[0], EVERY_SITE) if storms else []))


def storm_lines(start: datetime, end: datetime, among: Among) -> list[Line]:
    """Return a line for each duty that a storm opened, worst first, and for each other site."""
    groups = _groups(start, end, among)
    sites = _sites(site_id for own in groups.values() for site_id, _ in own)
    lines = [
        Line(
            sites[id_],
            mark,
            tr(title),
            _figure(rain.inches),
            _by(rain.inches, rain.measured_by),
            duty,
        )
        for name, (title, mark) in GROUPS.items()
        for id_, group in groups[name]
        if (rain := (duty := group.duty).rain)
    ]
    others = _sites_without_duty(start, end, among)
    for site, fall in _falls(others, *_rain_span(start, end, groups)):
        if fall:
            figure = "≤" * fall.at_most + _figure(fall.inches)
            lines.append(Line(site, "spared", tr(SPARED), figure, _measured(fall)))
        else:
            lines.append(Line(site, "unknown", tr(UNKNOWN), tr_context("rain", "unknown")))
    return lines


def storm_pins(lines: Sequence[Line]) -> list[dict[str, object]]:
    pins: dict[str, dict[str, object]] = {}
    for line in (line for line in lines if line.site.latitude is not None):
        words = ". ".join(filter(None, (line.measured, line.title)))
        # A site with two duties keeps the pin of its worse one.
        pins.setdefault(line.site.id, pin(line.site, line.mark, words, figure=line.figure))
    return list(pins.values())


def _figure(amount: Decimal) -> str:
    return inches(amount).rpartition(" ")[0]
