"""All that the field forms need to know about a site, as one JSON document."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session

from inspector.duties.cache import unclosed_duties
from inspector.duties.load import load_ground_facts
from inspector.duties.paths import closing_kinds, settling_path
from inspector.enforcement.orders import GROUNDS
from inspector.models import entries as kinds
from inspector.models.actor import Actor
from inspector.models.entries import Entry
from inspector.models.tables import Site
from inspector.models.values import Moment, Shape
from inspector.rules.clocks.permits import PERMIT_NAMES, papers
from inspector.rules.facts import Facts
from inspector.rules.lines import Line, lines_of
from inspector.rules.practices import catalogue
from inspector.rules.standing import standing_of_duty
from inspector.web.field.forms import FORMS
from inspector.web.field.names import name_of

PHASES = ("Clearing", "Rough grading", "Utilities", "Building", "Paving", "Final grading")


class Option(Shape):
    """Something that a form can name. One that is not `open` is offered only in corrections."""

    id: str
    label: str
    open: bool = True
    detail: str | None = None
    item: str | None = None  # For a finding: the control or practice that it is about.
    count: int | None = None
    photos: tuple[str, ...] = ()


class OwedLine(Shape):
    """An unclosed duty, worded with whole dates, since it may be read days later."""

    demand: str
    about: str
    citations: str
    standing: str
    advisory: bool
    assumed: bool
    subject: str | None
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
    offers: dict[str, str]
    plan: PlanSheets | None
    pins: dict[str, Spot]


def bundle_for(db: Session, site: Site, actor: Actor, now: datetime) -> SiteBundle:
    facts = load_ground_facts(db, site, now)
    lines = lines_of(unclosed_duties(db, [site.id], now)[site.id])
    plan = next(reversed(facts.of(kinds.Plan)), None)
    return SiteBundle(
        id=site.id,
        name=site.name,
        timezone=site.zone.key,
        closed=site.closed_at is not None,
        unknown_hours=site.unknown_hours,
        conditions=_conditions(facts),
        duties=[_owed(line, site, actor, facts) for line in lines],
        lists=_lists(facts),
        offers=_offers(facts, lines),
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


def _conditions(facts: Facts) -> list[str]:
    """Those of each permit's latest issue, and of its extensions since."""
    found: list[str] = []
    for permit in PERMIT_NAMES:
        held: list[str | None] = []
        for paper in papers(facts, permit):
            earlier = held if isinstance(paper, kinds.PermitExtended) else []
            held = [*earlier, paper.special_conditions]
        found += filter(None, held)
    return found


def _lists(facts: Facts) -> dict[str, list[Option]]:
    gone = {e.ref for e in facts.of(kinds.StockpileSecured) if e.method == "removed"}
    piles = [pile for pile in facts.of(kinds.Stockpile) if pile.id not in gone]
    areas = [work.area for work in facts.of(kinds.Work) if work.area]
    phases = [*PHASES, *(inspection.phase for inspection in facts.of(kinds.Inspection)[-3:])]
    return {
        "controls": _awaiting(facts, kinds.ControlInstalled, kinds.ControlRemoved),
        "defects": _awaiting(facts, kinds.Defect, kinds.Repair),
        "sediment": _awaiting(facts, kinds.Sediment, kinds.Cleanup),
        "orders": _awaiting(facts, kinds.StopWork, kinds.StopWorkLifted),
        "stockpiles": _options(facts, kinds.Stockpile, piles),
        "areas": [Option(id=area, label=area) for area in dict.fromkeys(areas)],
        "phases": [Option(id=phase, label=phase) for phase in dict.fromkeys(phases)],
    }


def _awaiting(facts: Facts, kind: type[Entry], follow_up: type[kinds.FollowUp]) -> list[Option]:
    return _options(facts, kind, facts.awaiting(kind, follow_up))


def _options(facts: Facts, kind: type[Entry], still_open: Sequence[Entry]) -> list[Option]:
    open_ids = {entry.id for entry in still_open}
    return [
        Option(
            id=entry.id,
            label=name_of(entry, facts),
            open=entry.id in open_ids,
            detail=_detail(entry, facts),
            item=(entry.ref or entry.practice) if isinstance(entry, kinds.Defect) else None,
            count=entry.count if isinstance(entry, kinds.ControlInstalled) else None,
            photos=entry.photos if entry.id in open_ids else (),
        )
        for entry in facts.of(kind)
    ]


def control_detail(key: str) -> str:
    maintain = practice.maintain if (practice := catalogue().controls.get(key)) else None
    name = catalogue().name_of(key)
    return f"{name}. Usually due for upkeep when {maintain.lower()}" if maintain else name


def _detail(entry: Entry, facts: Facts) -> str:
    if isinstance(entry, kinds.ControlInstalled):
        return control_detail(entry.practice)
    if isinstance(entry, kinds.StopWork):
        return ". ".join(GROUNDS[ground] for ground in entry.grounds)
    return f"Since {facts.say.day(entry.at)}"
