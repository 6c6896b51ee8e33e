"""A site's duty history, and the page that explains one duty."""

from collections.abc import Sequence
from decimal import Decimal

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue
from sqlmodel import col, select

from inspector.core.errors import NotFound
from inspector.core.languages import tr
from inspector.duties import paths
from inspector.duties.changes import AFTER_DEADLINE, load_changes, withdrawn
from inspector.duties.unknown_rain import every_reading
from inspector.models.tables import Message, Reminder
from inspector.rules.books.site_rules import Rule
from inspector.rules.clocks.rain import rain_rule_of
from inspector.rules.duty import Duty
from inspector.rules.duty_groups import DutyGroup, group_duties, on_time_or_not, twin_key
from inspector.rules.rain.rolling_totals import StormHour, hour_by_hour
from inspector.rules.rain.sources import AIRPORT, RADAR
from inspector.rules.rain.storms import is_total
from inspector.web import context
from inspector.web.context import query_text, read, site, site_state
from inspector.web.logbook.photo_details import PhotoDetails
from inspector.web.paging import page_of

blueprint = Blueprint("duties", __name__, url_prefix=paths.SITE)


@blueprint.get("/duties")
def history(site_id: str) -> ResponseReturnValue:
    duties, changes = context.duties(), load_changes(read(), site_id)
    groups = sorted(group_duties(duties), key=lambda group: group.duty.opened, reverse=True)
    return render_template(
        "duties/history.html",
        page=page_of(sorted(groups, key=lambda group: group.duty.closed is not None)),
        statuses=[duty.status for duty in on_time_or_not(duties)],
        withdrawn=withdrawn(changes, duties),
        changed=[change for change in changes if change.kind == AFTER_DEADLINE],
    )


@blueprint.get(paths.DUTY)
def detail(site_id: str) -> ResponseReturnValue:
    key = query_text("key")
    groups = group_duties(context.duties())
    group = next((each for each in groups if any(duty.key == key for duty in each.twins)), None)
    changes = [c for c in load_changes(read(), site_id) if twin_key(c.before.key) == twin_key(key)]
    mailed = select(Reminder, Message).join(Message).order_by(col(Reminder.id))
    keys = {twin_key(key), *([group.key] if group else [])}
    mailed = mailed.where(Reminder.site_id == site_id, col(Reminder.key).in_(keys))
    told = read().exec(mailed).all()
    if group is None and not changes:
        if not told:
            raise NotFound(tr("This site has no such duty now. Its log shows what has changed."))
        return render_template("duties/duty_gone.html", told=told)
    shown = group or DutyGroup((changes[0].before,))
    timeline = context.timeline()
    ids = dict.fromkeys(filter(None, (shown.duty.opened_by, shown.duty.closed_by)))
    events = [timeline.event_of(entry_id) for entry_id in ids]
    if shown.duty.clock in ("finding", "remedy") and shown.duty.subject:
        events[1:] = timeline.about(shown.duty.subject) or events[1:]
    # A withdrawn duty may be of a rulebook that turned out never to cover the site.
    rules = [rule for duty in shown.twins if (rule := site_state().rules.rules.get(duty.rule))]
    return render_template(
        "duties/duty.html",
        line=shown,
        stands=group is not None,
        rules=[rule.at(shown.duty.opened) for rule in rules],
        threshold=_threshold(shown.duty, rules),
        changes=changes,
        told=told,
        events=events,
        photos=PhotoDetails(events),
        hours=_storm_hours(shown.duty),
    )


def _threshold(duty: Duty, rules: Sequence[Rule]) -> Decimal | None:
    if not (duty.rain and rules):
        return None
    return rain_rule_of(rules[0], site_state()).at(duty.opened).amount("inches")


def _storm_hours(duty: Duty) -> list[StormHour]:
    if duty.rain is None or not duty.rain.timing_known:
        return []
    fall = duty.rain
    readings = every_reading(read(), site(), site_state(), fall.start, fall.stop)
    stand_in = {RADAR: AIRPORT, AIRPORT: RADAR}.get(fall.source)
    own = [r for r in readings if r.source == fall.source and not is_total(r)]
    others = [r for r in readings if r.source == stand_in and r.inches is not None]
    return hour_by_hour(own, others, fall.start, fall.stop)
