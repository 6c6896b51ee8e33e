"""The steps of a stormwater permit, from the first notice to the release of the guarantee."""

from collections.abc import Iterator
from typing import NamedTuple

from inspector.core.formatting import dollars, full_date
from inspector.logbook.forms.stormwater import GUARANTEES
from inspector.models import entries as kinds
from inspector.rules.site import permits
from inspector.rules.site_state import SiteState, first, latest


class Milestone(NamedTuple):
    """One step of a checklist. `kind` is the form that records it, and `fields` prefill it."""

    label: str
    done: kinds.Entry | None
    kind: str
    fields: dict[str, str] = {}
    detail: str = ""


def stormwater_steps(state: SiteState) -> Iterator[Milestone]:
    if not state.permits("stormwater"):
        return
    yield notice_milestone("Notice before the work starts", "stormwater_start", state)
    yield Milestone("Work started", latest(state.of(kinds.StormwaterStarted)), "stormwater_started")
    yield Milestone(
        "Work finished", latest(state.of(kinds.StormwaterCompleted)), "stormwater_completed"
    )
    yield notice_milestone("Notice that it is finished", "stormwater_completion", state)
    yield Milestone(
        "Certified as built", latest(state.of(kinds.AsBuiltCertified)), "as_built_certified"
    )
    yield _inspection(state)
    yield from _maintenance(state)
    yield _guarantee(state)


def notice_milestone(label: str, about: str, state: SiteState) -> Milestone:
    given = [notice for notice in state.of(kinds.Notice) if notice.about == about]
    return Milestone(label, first(given), "notice", {"about": about})


def _inspection(state: SiteState) -> Milestone:
    last, label = permits.final_inspection(state), "The city's final inspection"
    if last and not last.passed:
        detail = f"Not passed on {state.say.day(last.at)}: {last.note}"
        return Milestone(label, None, "stormwater_inspected", detail=detail)
    return Milestone(label, last, "stormwater_inspected", detail="Passed" if last else "")


def _maintenance(state: SiteState) -> Iterator[Milestone]:
    kind, practices = "maintenance_assigned", permits.facilities(state)
    if not practices:
        yield Milestone("Maintenance handed over", None, kind, detail="The permittee's until then")
    for one in practices:
        if isinstance(one, kinds.MaintenanceAssigned):
            yield Milestone(f"Maintenance of {one.facility}", one, kind, detail=f"By {one.keeper}")
        else:
            detail = f"The permittee's, until it passes to {one.keeper}"
            fields = {"facility": one.name, "keeper": one.keeper}
            yield Milestone(f"Maintenance of {one.name}", None, kind, fields, detail)


def _guarantee(state: SiteState) -> Milestone:
    held, released = permits.guarantee_in_hand(state), state.of(kinds.GuaranteeReleased)
    if held is None and not released:
        return Milestone("Financial guarantee", None, "guarantee_held", detail="None is on record")
    if held is None:
        return Milestone("Release of the guarantee", released[-1], "guarantee_released")
    detail = f"{GUARANTEES[held.form]} of {dollars(held.amount)}"
    if held.expires:
        verb = "expired" if held.expires < state.day(state.now) else "expires"
        detail += f", which {verb} {full_date(held.expires)}"
    return Milestone("Release of the guarantee", None, "guarantee_released", detail=detail)
