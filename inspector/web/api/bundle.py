"""The site bundle: everything that the phone's forms need to work offline, as JSON."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import Field
from sqlmodel import Session

from inspector.core.languages import tr
from inspector.duties.cache import all_duties
from inspector.duties.load import load_log, load_state
from inspector.duties.paths import action_path, closing_kinds
from inspector.duties.priority import reasons_of
from inspector.duties.tasks import Task, tasks_of_groups
from inspector.duties.unknown_rain import stored_gauge_requests
from inspector.logbook.display.available_forms import unavailable_kinds
from inspector.logbook.display.first_steps import start_violations
from inspector.logbook.display.form_context import Brief, briefs, gauge_brief
from inspector.logbook.display.form_lots import FormLot, form_lots
from inspector.logbook.display.form_options import Option, option_lists
from inspector.logbook.display.paper_options import paper_lists
from inspector.logbook.display.site_checklist import SiteChecklist, site_checklist
from inspector.logbook.forms import FORMS
from inspector.models import entries as kinds
from inspector.models.actor import Actor
from inspector.models.tables import Site
from inspector.models.values import Exact, FrozenModel, Moment
from inspector.rules.clocks.findings import offered_deadline
from inspector.rules.duty_groups import DutyGroup, group_duties
from inspector.rules.rain.gauge_requests import GaugeRequest
from inspector.rules.site.conditions import special_conditions
from inspector.rules.site.periods import lowest_rain, pause_at, pauses_of
from inspector.rules.site.priority_reasons import Concern, Weight
from inspector.rules.site.requests import unanswered
from inspector.rules.site.reviews import open_demands
from inspector.rules.site.standing import standing_of_duty
from inspector.rules.site_state import SiteState, latest
from inspector.web.sites.contacts import directions_url


class OwedLine(FrozenModel):
    """An open or overdue duty. Its dates are written in full, since it may be read days later."""

    demand: str
    about: str
    citations: str
    standing: str
    advisory: bool
    assumed: bool
    subject: str | None
    rejection: str | None
    opened: Moment
    due: Moment
    closes_with: tuple[str, ...]
    form_fields: dict[str, str]
    task: str | None
    path: str
    pressing: bool
    awaits_city: bool


class PlanSheets(FrozenModel):
    name: str
    file: str
    sheets: tuple[str, ...]


class Spot(FrozenModel):
    sheet: str
    x: float
    y: float


class RainRule(FrozenModel):
    """The least rain that calls for an inspection."""

    inches: Exact
    more_than: bool


class SiteBundle(FrozenModel):
    id: str
    name: str
    timezone: str
    address: str | None
    directions: str | None
    closed: bool
    facility: bool
    unknown_hours: int
    conditions: list[str]
    duties: list[OwedLine]
    lists: dict[str, list[Option]]
    briefs: dict[str, Brief]
    start_violations: list[str] | None = Field(description="Null once work has started")
    practices_source: str
    checklist: SiteChecklist
    lots: list[FormLot] | None = Field(description="Null if the site never had any")
    rain_rule: RainRule | None
    offers: dict[str, str]
    untimely: list[str]  # Kinds to leave out of the menu.
    plan: PlanSheets | None
    pins: dict[str, Spot]


def bundle_for(db: Session, site: Site, actor: Actor, now: datetime) -> SiteBundle:
    state = load_state(db, site, now)
    duties = all_duties(db, site.id, now)
    groups = group_duties(duty for duty in duties if duty.closed is None)
    tasks = tasks_of_groups(site, groups, now)
    requests = stored_gauge_requests(site)
    plan = latest(state.of(kinds.Plan))
    checklist = site_checklist(state)
    return SiteBundle(
        id=site.id,
        name=site.name,
        timezone=site.zone.key,
        address=site.profile_json.get("address"),
        directions=directions_url(site),
        closed=site.closed_at is not None,
        facility=site.is_facility,
        unknown_hours=site.unknown_hours,
        conditions=special_conditions(state),
        duties=[_owed(group, task, actor, state) for task in tasks for group in task.groups],
        lists=option_lists(state, duties, for_city=actor.oversees)
        | (_paper_lists(db, site, state) if actor.oversees and state.paper_spans else {}),
        briefs=briefs(state, groups, for_city=actor.oversees) | gauge_brief(requests, state),
        start_violations=start_violations(state),
        practices_source=checklist.checks_source,
        checklist=checklist,
        lots=form_lots(state),
        rain_rule=_rain_rule(state),
        offers=_form_defaults(state, groups, requests)
        | _own_credentials(state, actor)
        | (_city_form_defaults(site, state) if actor.staff else {}),
        untimely=sorted(unavailable_kinds(state)),
        plan=PlanSheets(name=plan.name, file=plan.file, sheets=plan.sheets) if plan else None,
        pins={pin.ref: Spot(sheet=pin.sheet, x=pin.x, y=pin.y) for pin in state.of(kinds.Pin)},
    )


def _paper_lists(db: Session, site: Site, state: SiteState) -> dict[str, list[Option]]:
    log = load_log(db, site, state.now, state.log.entries)
    return paper_lists(SiteState(log, state.now, stored=True))


def _rain_rule(state: SiteState) -> RainRule | None:
    """Return None if no rain would call for an inspection now."""
    rules = state.rules.using("rain") if state.watch and not state.close_out else []
    running = (rule for rule in rules if not pause_at(pauses_of(state, rule), state.now))
    if (terms := lowest_rain(state, state.now, among=running)) is None:
        return None
    return RainRule(
        inches=terms.amount("inches"), more_than=terms.option("threshold") == "more_than"
    )


def _owed(group: DutyGroup, task: Task, actor: Actor, state: SiteState) -> OwedLine:
    duty, offered = group.duty, closing_kinds(task.site, group.duty, actor)
    return OwedLine(
        demand=group.demand(state.say),
        citations=group.citations,
        standing=standing_of_duty(duty, state.now).name.lower(),
        task=tr(FORMS[offered[0]].task) if offered else None,
        path=action_path(task.site, duty, actor),
        pressing=task.is_pressing,
        awaits_city=task.awaits_city,
        **duty.model_dump(include=set(OwedLine.model_fields)),
    )


def _form_defaults(
    state: SiteState, groups: Sequence[DutyGroup], requests: Sequence[GaugeRequest]
) -> dict[str, str]:
    offers = {"type": "rain" if any(group.duty.rain for group in groups) else "weekly"}
    if inspections := state.of(kinds.Inspection):
        offers["phase"] = inspections[-1].phase
    if readings := state.of(kinds.Gauge):
        offers["gauge_emptied"] = readings[-1].at.isoformat()
    elif requests:
        offers["rain_unknown_since"] = requests[0].form_fields.get("start", "")
    return offers


def _own_credentials(state: SiteState, actor: Actor) -> dict[str, str]:
    """Offer the title and qualification that this person last gave for themselves."""
    own = (one for one in state.of(kinds.Inspection) if actor.name == one.author == one.inspector)
    names = ("inspector_title", "qualification")
    return {name: said for one in own for name in names if (said := getattr(one, name))}


def _city_form_defaults(site: Site, state: SiteState) -> dict[str, str]:
    asked = {request.kind for request in unanswered(state)}
    calls = {
        # Only a routine visit counts as a facility's inspection.
        "routine": site.is_facility and bool(site.concerns & Concern.VISIT),
        "complaint": any(reason.weight == Weight.COMPLAINT for reason in reasons_of(site)),
        "final": "close_out_requested" in asked,
        "follow_up": site.stopped or bool(state.open_findings or open_demands(state)),
    }
    deadline = offered_deadline(state, state.now)
    visit_type = next((name for name, called in calls.items() if called), "routine")
    paper = {"binder_through": state.day(state.now).isoformat()} if state.paper_spans else {}
    return {"visit_type": visit_type, "fix_by": deadline.isoformat()} | paper
