"""What a permit has planned for the ground, and how far the site has come with it."""

from inspector.models.entries import (
    ControlInstalled,
    GuaranteeHeld,
    GuaranteeReleased,
    MaintenanceAssigned,
    PlannedControl,
    PlannedFacility,
    StormwaterInspected,
)
from inspector.models.values import name_key
from inspector.rules.site_state import Facts, first, latest


def controls_to_install(facts: Facts) -> list[PlannedControl]:
    """One counts as installed once a control of its name is logged."""
    installed = {name_key(control.name) for control in facts.of(ControlInstalled)}
    planned = {name_key(c.name): c for p in facts.permits("erosion") for c in p.controls}
    return [control for name, control in planned.items() if name not in installed]


def facilities(facts: Facts) -> list[PlannedFacility | MaintenanceAssigned]:
    """Each permanent practice: its latest handing over, or else the plan for it."""
    planned = {
        name_key(p.name): p for issue in facts.permits("stormwater") for p in issue.facilities
    }
    handed = {name_key(e.facility): e for e in facts.of(MaintenanceAssigned)}
    return list((planned | handed).values())


def guarantee_in_hand(facts: Facts) -> GuaranteeHeld | None:
    held = latest(facts.of(GuaranteeHeld))
    return None if held is None or first(facts.of(GuaranteeReleased), held.at) else held


def final_inspection(facts: Facts) -> StormwaterInspected | None:
    return latest(facts.of(StormwaterInspected))
