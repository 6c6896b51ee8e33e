"""After a storm: who owes an inspection, who has made it, and who says that nothing ran off."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue
from sqlmodel import col, or_, select

from inspector.core.formatting import TimeFormatter
from inspector.duties.readings import Radar
from inspector.duties.unknown_rain import rain_is_known
from inspector.models.tables import DutyRow, Site
from inspector.rules.duty import Duty
from inspector.rules.duty_groups import DutyGroup, group_duties
from inspector.web.access import for_staff
from inspector.web.context import installation, now, page_number, query_text, read
from inspector.web.paging import PAGE, ListPage

blueprint = for_staff(Blueprint("storm", __name__))
# A gauge is often read the morning after radar saw the same rain.
ONE_STORM = timedelta(hours=24)
GROUPS = ("citable", "strict", "owed", "advised", "no_runoff", "inspected", "excused")


def _storms() -> list[tuple[datetime, datetime]]:
    """Return the times of the first and last duty that each storm opened, latest storm first."""
    opened = col(DutyRow.rain_opened)
    storms: list[tuple[datetime, datetime]] = []
    for moment in filter(None, read().exec(select(opened).distinct().order_by(opened))):
        joins = storms and moment - storms[-1][1] <= ONE_STORM
        storms.append((storms.pop()[0] if joins else moment, moment))
    return storms[::-1]


def _category(duty_group: DutyGroup) -> str:
    duty = duty_group.duty
    if duty.closed is None and duty.advisory:
        return "advised"
    if duty.closed is None:
        lapsed = "citable" if duty_group.citable(now()) else "strict"
        return "owed" if duty.status == "open" else lapsed
    endings = {"inspection": "inspected", "no_runoff": "no_runoff"}
    return endings.get(duty.closed_kind or "", "excused")


def _groups(start: datetime, end: datetime) -> dict[str, list[tuple[Site, DutyGroup]]]:
    query = (
        select(Site, DutyRow.body).join(DutyRow).where(col(DutyRow.rain_opened).between(start, end))
    )
    found: dict[str, tuple[Site, list[Duty]]] = {}
    for site, body in read().exec(query.order_by(col(Site.name))):
        found.setdefault(site.id, (site, []))[1].append(Duty.model_validate_json(body).as_of(now()))
    groups: dict[str, list[tuple[Site, DutyGroup]]] = {name: [] for name in GROUPS}
    for site, duties in found.values():
        for duty_group in group_duties(duties):
            groups[_category(duty_group)].append((site, duty_group))
    return groups


def _sites_without_duty(start: datetime, end: datetime) -> Sequence[Site]:
    touched = select(DutyRow.site_id).where(col(DutyRow.rain_opened).between(start, end))
    active = (
        col(Site.watch_start) <= end,
        or_(col(Site.closed_at).is_(None), col(Site.closed_at) > start),
    )
    query = select(Site).where(*active, col(Site.id).not_in(touched))
    return read().exec(query.order_by(col(Site.name))).all()


@blueprint.get("/storm")
def after() -> ResponseReturnValue:
    storms, number = _storms(), page_number()
    page = ListPage(storms[number - 1 : number], number, len(storms) > number)
    groups = _groups(*page.items[0]) if page.items else {}
    spared: dict[bool, list[Site]] = {True: [], False: []}
    for start, end in page.items:
        radar = Radar(read(), sites := _sites_without_duty(start, end), start - ONE_STORM)
        for site in sites:
            spared[rain_is_known(read(), site, radar, start - ONE_STORM, end, now())].append(site)
    say = TimeFormatter(installation().city.zone, now())
    return render_template(
        "rain/storm.html",
        page=page,
        groups=groups,
        known=spared[True],
        unknown=spared[False],
        say=say,
        shown=lambda name, listed: listed if name == query_text("all") else listed[:PAGE],
    )
