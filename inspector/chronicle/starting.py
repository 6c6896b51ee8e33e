"""The steps that come before the first ground is broken."""

from collections.abc import Iterator

from inspector.chronicle.finishing import Stage, notice_stage
from inspector.models import entries as kinds
from inspector.rules.facts import Facts, first, latest
from inspector.rules.rulebook import CITY_BOOK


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
