"""The steps that come before the first ground is broken."""

import uuid
from collections.abc import Iterator
from datetime import timedelta

from inspector.logbook.display.stormwater_steps import Stage, notice_stage
from inspector.models import entries as kinds
from inspector.models.entries import WorkStarted
from inspector.rules.assess import duties_of
from inspector.rules.books.loader import CITY_BOOK
from inspector.rules.site_state import Facts, first, latest


def first_steps(facts: Facts) -> Iterator[Stage]:
    if facts.start_of_work or facts.close_out:
        return
    if CITY_BOOK in facts.log.site.rulebooks:
        permit = first(facts.permits("erosion"))
        yield Stage("Get the permit", permit, "permit_issued", {"permit": "erosion"})
        yield _notice(facts)
    yield Stage("Upload the plan", latest(facts.of(kinds.Plan)), "plan")
    yield Stage("Add controls", first(facts.of(kinds.ControlInstalled)), "controls")
    yield Stage(
        "Record the start of work",
        None,
        "work_started",
        detail="Until then the weekly, rain and idle clocks are not running",
    )


def _notice(facts: Facts) -> Stage:
    stage = notice_stage("Notify the city of the start", "start", facts)
    rule, today = facts.rule("whitewater.start_notice"), facts.day(facts.now)
    if stage.done is None:
        return stage._replace(
            detail=f"The city is owed {rule.amount('hours', today)} hours' notice"
        )
    runs_out = stage.done.at + rule.hours("hours", today)
    waiting = f"Do not start before {facts.say.moment(runs_out)}"
    return stage._replace(detail=waiting if facts.now < runs_out else "")


def start_violations(facts: Facts) -> list[str] | None:
    """Return the violations that a start of work would open now, or None if work has started."""
    if facts.start_of_work or facts.close_out:
        return None
    start = WorkStarted(id=uuid.uuid4().hex, kind="work_started", at=facts.now)
    log = facts.log.model_copy(update={"entries": [*facts.log.entries, start]})
    duties = duties_of(Facts(log, facts.now + timedelta.resolution, stored=True))
    return [d.title for d in duties if d.opened_by == start.id and d.status in ("overdue", "late")]
