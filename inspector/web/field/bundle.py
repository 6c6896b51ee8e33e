"""All that the field forms need to know about a site, as one JSON document."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session

from inspector.duties.load import load_ground_facts
from inspector.enforcement.orders import GROUNDS
from inspector.models import entries as kinds
from inspector.models.entries import Entry
from inspector.models.tables import Site
from inspector.models.values import Shape
from inspector.rules.facts import Facts
from inspector.rules.practices import catalogue
from inspector.web.field.names import name_of

PHASES = ("Clearing", "Rough grading", "Utilities", "Building", "Paving", "Final grading")


class Option(Shape):
    """Something that a form can name. One that is not `open` is offered only in corrections."""

    id: str
    label: str
    open: bool = True
    detail: str | None = None
    item: str | None = None  # For a finding: the control or practice that it is about.


class SiteBundle(Shape):
    id: str
    name: str
    timezone: str
    lists: dict[str, list[Option]]
    offers: dict[str, str]


def bundle_for(db: Session, site: Site, now: datetime) -> SiteBundle:
    facts = load_ground_facts(db, site, now)
    offers = {}
    if inspections := facts.of(kinds.Inspection):
        offers["phase"] = inspections[-1].phase
    if readings := facts.of(kinds.Gauge):
        offers["gauge_emptied"] = readings[-1].at.isoformat()
    return SiteBundle(
        id=site.id, name=site.name, timezone=site.zone.key, lists=_lists(facts), offers=offers
    )


def _lists(facts: Facts) -> dict[str, list[Option]]:
    gone = {e.ref for e in facts.of(kinds.StockpileSecured) if e.method == "removed"}
    piles = [pile for pile in facts.of(kinds.Stockpile) if pile.id not in gone]
    areas = [work.area for work in facts.of(kinds.Work) if work.area]
    phases = [*PHASES, *(inspection.phase for inspection in facts.of(kinds.Inspection))]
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
        )
        for entry in facts.of(kind)
    ]


def _detail(entry: Entry, facts: Facts) -> str:
    if isinstance(entry, kinds.ControlInstalled):
        return catalogue().name_of(entry.practice)
    if isinstance(entry, kinds.StopWork):
        return ". ".join(GROUNDS[ground] for ground in entry.grounds)
    return f"Since {facts.say.day(entry.at)}"
