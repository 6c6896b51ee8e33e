"""Deadlines that the city sets itself: its findings, and its orders to stabilize."""

from collections.abc import Iterator, Sequence
from datetime import date

from inspector.models.entries import (
    Defect,
    Entry,
    FixAccepted,
    FixRejected,
    Repair,
    StabilizationOrdered,
    Stabilized,
)
from inspector.rules.calendar import DAY
from inspector.rules.clocks.ground import defect_name
from inspector.rules.duty import Draft
from inspector.rules.facts import Facts, first
from inspector.rules.rulebook import Rule
from inspector.rules.wording import one_line

REVIEW = ("fix_accepted", "fix_rejected")


def offered_deadline(day: date, rule: Rule) -> date:
    return day + rule.whole("days", day) * DAY


def finding(facts: Facts, rule: Rule) -> Iterator[Draft]:
    histories: dict[str, list[Entry]] = {d.id: [] for d in facts.of(Defect) if d.is_finding}
    for step in facts.entries if histories else ():
        if isinstance(step, Repair | FixAccepted | FixRejected) and step.ref in histories:
            histories[step.ref].append(step)
    for defect in facts.of(Defect):
        if defect.is_finding:
            steps = [step for step in histories[defect.id] if step.at >= defect.at]
            yield _finding(defect, steps, facts, rule)


def _finding(defect: Defect, steps: Sequence[Entry], facts: Facts, rule: Rule) -> Draft:
    set_by_city, rejected, closer = defect.fix_by, None, None
    fixes: list[Entry] = []
    for step in steps:
        if isinstance(step, FixAccepted):
            closer = first(fixes) or step
            break
        if isinstance(step, FixRejected):
            set_by_city, rejected, fixes = step.fix_by or set_by_city, step, []
        else:
            fixes.append(step)
    # The city judges a fix by its photo, so a report with none leaves the clock running.
    shown = first([fix for fix in fixes if fix.photos])
    last = set_by_city or offered_deadline(facts.day(defect.at), rule)
    why = f"The city found this on {facts.say.day(defect.at)} and wants it fixed by the end of "
    why += f"{facts.say.day(last)}. Report the repair with a photo; only the city closes it."
    if rejected:
        why += f" It rejected a repair on {facts.say.day(rejected.at)}: {one_line(rejected.note)}"
    return Draft(
        tag=defect.id,
        subject=defect.id,
        opener=defect,
        opened=defect.at,
        due=facts.end_of(last),
        closer=closer,
        reported=shown.at if shown else None,
        closes_with=REVIEW if shown else None,
        assumed=False if set_by_city else None,
        about=defect_name(defect, facts),
        why=why,
        form_fields={"ref": defect.id},
    )


def stabilization(facts: Facts, rule: Rule) -> Iterator[Draft]:
    for order in facts.of(StabilizationOrdered):
        place = one_line(order.area) if order.area else "the site"
        covering = [done for done in facts.of(Stabilized) if done.area in (None, order.area)]
        yield Draft(
            tag=order.id,
            subject=order.id,
            opener=order,
            opened=order.at,
            due=facts.end_of(order.fix_by),
            closer=first(covering, order.at),
            about=f"{place}, ordered {facts.say.day(order.at)}",
            why=f"On {facts.say.day(order.at)} the city ordered {place} stabilized by the end of "
            f"{facts.say.day(order.fix_by)}.",
            form_fields={"area": order.area} if order.area else {},
        )
