"""The steps of a stormwater permit, from its first notice to its last handing over."""

from collections.abc import Iterator
from typing import NamedTuple

from inspector.core.formatting import dollars, full_date
from inspector.logbook.forms.stormwater import GUARANTEES
from inspector.models import entries as kinds
from inspector.rules.site import permits
from inspector.rules.site_state import Facts, first, latest


class Stage(NamedTuple):
    """`kind` and `fields` name the form that records it."""

    label: str
    done: kinds.Entry | None
    kind: str
    fields: dict[str, str] = {}
    detail: str = ""


def stages(facts: Facts) -> Iterator[Stage]:
    if not facts.permits("stormwater"):
        return
    yield notice_stage("Notice before the work starts", "stormwater_start", facts)
    yield Stage("Work started", latest(facts.of(kinds.StormwaterStarted)), "stormwater_started")
    yield Stage(
        "Work finished", latest(facts.of(kinds.StormwaterCompleted)), "stormwater_completed"
    )
    yield notice_stage("Notice that it is finished", "stormwater_completion", facts)
    yield Stage(
        "Certified as built", latest(facts.of(kinds.AsBuiltCertified)), "as_built_certified"
    )
    yield _inspection(facts)
    yield from _maintenance(facts)
    yield _guarantee(facts)


def notice_stage(label: str, about: str, facts: Facts) -> Stage:
    given = [notice for notice in facts.of(kinds.Notice) if notice.about == about]
    return Stage(label, first(given), "notice", {"about": about})


def _inspection(facts: Facts) -> Stage:
    last, label = permits.final_inspection(facts), "The city's final inspection"
    if last and not last.passed:
        detail = f"Not passed on {facts.say.day(last.at)}: {last.note}"
        return Stage(label, None, "stormwater_inspected", detail=detail)
    return Stage(label, last, "stormwater_inspected", detail="Passed" if last else "")


def _maintenance(facts: Facts) -> Iterator[Stage]:
    kind, practices = "maintenance_assigned", permits.facilities(facts)
    if not practices:
        yield Stage("Maintenance handed over", None, kind, detail="The permittee's until then")
    for one in practices:
        if isinstance(one, kinds.MaintenanceAssigned):
            yield Stage(f"Maintenance of {one.facility}", one, kind, detail=f"By {one.keeper}")
        else:
            detail = f"The permittee's, until it passes to {one.keeper}"
            fields = {"facility": one.name, "keeper": one.keeper}
            yield Stage(f"Maintenance of {one.name}", None, kind, fields, detail)


def _guarantee(facts: Facts) -> Stage:
    held, released = permits.guarantee_in_hand(facts), facts.of(kinds.GuaranteeReleased)
    if held is None and not released:
        return Stage("Financial guarantee", None, "guarantee_held", detail="None is on record")
    if held is None:
        return Stage("Release of the guarantee", released[-1], "guarantee_released")
    detail = f"{GUARANTEES[held.form]} of {dollars(held.amount)}"
    if held.expires:
        verb = "expired" if held.expires < facts.day(facts.now) else "expires"
        detail += f", which {verb} {full_date(held.expires)}"
    return Stage("Release of the guarantee", None, "guarantee_released", detail=detail)
