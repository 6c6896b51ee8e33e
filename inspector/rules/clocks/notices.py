"""Notices that the permittee owes the Director of Public Works."""

from collections.abc import Iterator
from datetime import datetime

from inspector.core.calendar import DAY
from inspector.core.formatting import one_line
from inspector.models.entries import (
    ControlInstalled,
    Entry,
    Notice,
    StormwaterCompleted,
    StormwaterStarted,
)
from inspector.rules.books.loader import Rule
from inspector.rules.duty import Draft
from inspector.rules.site_state import Facts, first


def _notices(facts: Facts, about: str) -> list[Notice]:
    return [notice for notice in facts.of(Notice) if notice.about == about]


def _tracked(facts: Facts, event: Entry) -> bool:
    return event.at >= (facts.log.site.tracked_from or event.at)


def _draft(
    event: Entry, topic: str, due: datetime, closer: Notice | None, about: str, why: str
) -> Draft:
    return Draft(
        tag="first",
        opener=event,
        opened=event.at,
        due=due,
        closer=closer,
        about=about,
        why=why,
        form_fields={"about": topic},
    )


def start(facts: Facts, rule: Rule) -> Iterator[Draft]:
    work = facts.start_of_work
    if work and _tracked(facts, work):
        day = facts.day(work.at)
        yield _draft(
            work,
            "start",
            due=work.at - rule.hours("hours", day),
            closer=first(_notices(facts, "start")),
            about=f"work started {facts.say.day(day)}",
            why=f"Work started at {facts.say.moment(work.at)}, and the city was owed "
            f"{rule.amount('hours', day)} hours' notice.",
        )


def installation(facts: Facts, rule: Rule) -> Iterator[Draft]:
    naming: dict[str, list[Notice]] = {}
    for notice in _notices(facts, "installation"):
        for ref in notice.refs:
            naming.setdefault(ref, []).append(notice)
    for control in facts.of(ControlInstalled):
        if _tracked(facts, control):
            day = facts.day(control.at)
            days = rule.whole("days", day)
            yield Draft(
                tag=control.id,
                subject=control.id,
                opener=control,
                opened=control.at,
                due=facts.end_of(day + days * DAY),
                closer=first(naming.get(control.id, []), control.at),
                about=f"{one_line(control.label)} installed {facts.say.day(day)}",
                why=f"The control was installed on {facts.say.day(day)}, and the city is owed "
                f"notice within {days} days.",
                form_fields={"about": "installation", "refs": control.id},
            )


def stormwater_start(facts: Facts, rule: Rule) -> Iterator[Draft]:
    work = first(facts.of(StormwaterStarted))
    if work and _tracked(facts, work):
        day = facts.day(work.at)
        days = rule.whole("business_days", day)
        yield _draft(
            work,
            "stormwater_start",
            due=facts.end_of(facts.business_days.shift(day, -days)),
            closer=first(_notices(facts, "stormwater_start")),
            about=f"stormwater work started {facts.say.day(day)}",
            why=f"Stormwater work started on {facts.say.day(day)}, and the city was owed "
            f"{days} business days' notice.",
        )


def stormwater_completion(facts: Facts, rule: Rule) -> Iterator[Draft]:
    done = first(facts.of(StormwaterCompleted))
    if done and _tracked(facts, done):
        day = facts.day(done.at)
        days = rule.whole("business_days", day)
        yield _draft(
            done,
            "stormwater_completion",
            due=facts.end_of(facts.business_days.shift(day, days)),
            closer=first(_notices(facts, "stormwater_completion"), done.at),
            about=f"stormwater work finished {facts.say.day(day)}",
            why=f"Stormwater work was finished on {facts.say.day(day)}, and the city is owed "
            f"notice within {days} business days.",
        )
