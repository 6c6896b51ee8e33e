"""Compares a permit's planned controls, facilities and guarantee with the log."""

from inspector.models import entries as kinds
from inspector.models.values import name_key
from inspector.rules.site_state import SiteState, first, latest


def controls_to_install(state: SiteState) -> list[kinds.PlannedControl]:
    """Return the planned controls for which no control of the same name is logged."""
    installed = {name_key(control.name) for control in state.of(kinds.ControlInstalled)}
    planned = {name_key(c.name): c for p in state.permits("erosion") for c in p.controls}
    return [control for name, control in planned.items() if name not in installed]


def facilities(state: SiteState) -> list[kinds.PlannedFacility | kinds.MaintenanceAssigned]:
    """Return each permanent facility's latest maintenance assignment, or else its plan."""
    planned = {
        name_key(p.name): p for issue in state.permits("stormwater") for p in issue.facilities
    }
    handed = {name_key(e.facility): e for e in state.of(kinds.MaintenanceAssigned)}
    return list((planned | handed).values())


def guarantee_in_hand(state: SiteState) -> kinds.GuaranteeHeld | None:
    held = latest(state.of(kinds.GuaranteeHeld))
    return None if held is None or first(state.of(kinds.GuaranteeReleased), held.at) else held


def final_inspection(state: SiteState) -> kinds.StormwaterInspected | None:
    return latest(state.of(kinds.StormwaterInspected))
