"""What staff should have in view before they fill a form in."""

from collections.abc import Sequence
from itertools import takewhile

from inspector.chronicle.describe import Describer
from inspector.chronicle.finishing import stages
from inspector.chronicle.names import name_of
from inspector.models.entries import ControlInstalled, ControlRemoved, Inspection
from inspector.models.values import Shape
from inspector.rules.facts import Facts
from inspector.rules.lines import Line


class Brief(Shape):
    title: str
    lines: list[str]
    checks: dict[str, str] = {}  # By control or practice: what the permittee last said of it.


def briefs(facts: Facts, lines: Sequence[Line]) -> dict[str, Brief]:
    """By the kind of entry that each is for."""
    return {
        "city_visit": _last_inspection(facts),
        "closed_out": _open_items(facts, lines),
        **{kind: _before(kind, facts) for kind in ("stormwater_inspected", "guarantee_released")},
    }


def _before(kind: str, facts: Facts) -> Brief:
    earlier = takewhile(lambda stage: stage.kind != kind, stages(facts))
    lines = [". ".join(filter(None, [s.label, s.detail])) for s in earlier if not s.done]
    return Brief(title="Earlier steps still to be recorded", lines=lines or ["None."])


def _last_inspection(facts: Facts) -> Brief:
    title = "The permittee's last inspection"
    if not (inspections := facts.of(Inspection)):
        return Brief(title=title, lines=["None is on record."])
    last = inspections[-1]
    parts = Describer(facts).parts(last)
    said = [f"{part.label}: {part.value}" for part in parts.values() if part.brief]
    checks = {
        check.ref or check.practice or "": f"Permittee, {facts.say.day(last.at)}: "
        + parts[check.ref, check.practice].value
        for check in last.checks
    }
    return Brief(title=title, lines=[facts.say.stamp(last.at), *said], checks=checks)


def _open_items(facts: Facts, lines: Sequence[Line]) -> Brief:
    items = [f"In force: {name_of(order, facts)}" for order in facts.orders_in_force]
    items += [f"{line.duty.status.capitalize()}: {line.duty.label}" for line in lines]
    standing = facts.awaiting(ControlInstalled, ControlRemoved)
    items += [f"Not logged as removed: {name_of(control, facts)}" for control in standing]
    return Brief(title="Still open on this site", lines=items or ["Nothing."])
