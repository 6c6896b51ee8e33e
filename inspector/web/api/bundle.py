"""All that the field forms need to know about a site, as one JSON document."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import Field
from sqlmodel import Session

from inspector.duties.cache import all_duties
from inspector.duties.load import load_ground_facts
from inspector.duties.paths import closing_kinds, settling_path
from inspector.duties.priority import reasons_of
from inspector.logbook.display.available_forms import untimely
from inspector.logbook.display.first_steps import start_violations
from inspector.logbook.display.form_context import Brief, briefs
from inspector.logbook.display.form_options import Option, choices
from inspector.logbook.forms import FORMS
from inspector.models import entries as kinds
from inspector.models.actor import Actor
from inspector.models.tables import Installation, Site
from inspector.models.values import Moment, Shape
from inspector.rules.clocks.findings import offered_deadline
from inspector.rules.clocks.permits import PERMIT_NAMES
from inspector.rules.duty_groups import Line, lines_of
from inspector.rules.site.priority_reasons import Weight
from inspector.rules.site.requests import unanswered
from inspector.rules.site.reviews import open_demands
from inspector.rules.site.standing import standing_of_duty
from inspector.rules.site_state import Facts, latest


class OwedLine(Shape):
    """An unclosed duty, worded with whole dates, since it may be read days later."""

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


class PlanSheets(Shape):
    name: str
    file: str
    sheets: tuple[str, ...]


class Spot(Shape):
    sheet: str
    x: float
    y: float


class SiteBundle(Shape):
    id: str
    name: str
    timezone: str
    closed: bool
    unknown_hours: int
    conditions: list[str]
    duties: list[OwedLine]
    lists: dict[str, list[Option]]
    briefs: dict[str, Brief]
    start_violations: list[str] | None = Field(description="Null once work has started")
    practices_source: str
    offers: dict[str, str]
    untimely: list[str]  # Kinds to leave out of the menu.
    plan: PlanSheets | None
    pins: dict[str, Spot]


def bundle_for(db: Session, site: Site, actor: Actor, now: datetime) -> SiteBundle:
    facts = load_ground_facts(db, site, now)
    duties = all_duties(db, site.id, now)
    lines = lines_of(duty for duty in duties if duty.closed is None)
    plan = latest(facts.of(kinds.Plan))
    return SiteBundle(
        id=site.id,
        name=site.name,
        timezone=site.zone.key,
        closed=site.closed_at is not None,
        unknown_hours=site.unknown_hours,
        conditions=_conditions(facts),
        duties=[_owed(line, site, actor, facts) for line in lines],
        lists=choices(facts, duties, for_city=actor.oversees),
        briefs=briefs(facts, lines, for_city=actor.oversees),
        start_violations=start_violations(facts),
        practices_source=Installation.of(db).city.practices_source,
        offers=_offers(facts, lines) | (_city_offers(site, facts) if actor.staff else {}),
        untimely=sorted(untimely(facts)),
        plan=PlanSheets(name=plan.name, file=plan.file, sheets=plan.sheets) if plan else None,
        pins={pin.ref: Spot(sheet=pin.sheet, x=pin.x, y=pin.y) for pin in facts.of(kinds.Pin)},
    )


def _owed(line: Line, site: Site, actor: Actor, facts: Facts) -> OwedLine:
    duty, offered = line.duty, closing_kinds(site, line.duty, actor)
    return OwedLine(
        demand=line.demand(facts.say),
        citations=line.citations,
        standing=standing_of_duty(duty, facts.now).name.lower(),
        task=FORMS[offered[0]].task if offered else None,
        path=settling_path(site, duty, actor),
        **duty.model_dump(include=set(OwedLine.model_fields)),
    )


def _offers(facts: Facts, lines: Sequence[Line]) -> dict[str, str]:
    offers = {"type": "rain" if any(line.duty.rain for line in lines) else "weekly"}
    if inspections := facts.of(kinds.Inspection):
        offers["phase"] = inspections[-1].phase
    if readings := facts.of(kinds.Gauge):
        offers["gauge_emptied"] = readings[-1].at.isoformat()
    return offers


def _city_offers(site: Site, facts: Facts) -> dict[str, str]:
    asked = {request.kind for request in unanswered(facts)}
    calls = {
        "complaint": any(reason.weight == Weight.COMPLAINT for reason in reasons_of(site)),
        "final": "close_out_requested" in asked,
        "follow_up": site.stopped or bool(facts.open_findings or open_demands(facts)),
    }
    deadline = offered_deadline(facts.day(facts.now), facts.rule("whitewater.finding"))
    visit_type = next((name for name, called in calls.items() if called), "routine")
    return {"visit_type": visit_type, "fix_by": deadline.isoformat()}


def _conditions(facts: Facts) -> list[str]:
    """Those of each permit's latest issue, and of its extensions and changes since."""
    held: dict[str, list[str | None]] = {permit: [] for permit in PERMIT_NAMES}
    for paper in facts.entries:
        if isinstance(paper, kinds.PermitIssued):
            held[paper.permit] = [paper.special_conditions]
        elif isinstance(paper, kinds.PermitExtended | kinds.ModificationApproved):
            added = getattr(paper, "added_controls", None)
            held[paper.permit] += [paper.special_conditions, added and f"Added controls: {added}"]
    return [text for texts in held.values() for text in texts if text]
