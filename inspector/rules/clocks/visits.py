"""The city's own schedule."""

from collections.abc import Iterator
from datetime import date, datetime

from inspector.core.calendar import DAY, months_on
from inspector.core.formatting import count
from inspector.models.entries import (
    CityVisit,
    CloseOutRequested,
    Defect,
    Entry,
    StabilizationOrdered,
    Stabilized,
    Work,
    WorkStarted,
)
from inspector.models.site import SQ_FT_PER_ACRE
from inspector.rules.books.loader import Rule
from inspector.rules.duty import Draft
from inspector.rules.site_state import Facts, first


def _visit(
    facts: Facts, rule: Rule, tag: str, since: datetime, cause: str, value: str = "days"
) -> Iterator[Draft]:
    """A visit within so many days, if the site is large enough to be owed one."""
    day, area = facts.day(since), facts.log.site.disturbed_sq_ft
    if area is None or area >= rule.amount("acres", day) * SQ_FT_PER_ACRE:
        days = rule.whole(value, day)
        yield Draft(
            tag=tag,
            opened=since,
            due=facts.end_of(day + days * DAY),
            closer=next((visit for visit in facts.of(CityVisit) if visit.at > since), None),
            about=f"{cause} {facts.say.day(day)}",
            why=f"{cause.capitalize()} {facts.say.day(day)}, so the city's visit is due within "
            f"{count(days, 'day')}.",
        )


def first_visit(facts: Facts, rule: Rule) -> Iterator[Draft]:
    for draft in _visit(facts, rule, "first", facts.watch, "clocks started") if facts.watch else ():
        draft.closer = first(facts.watched(CityVisit))
        yield draft


def routine(facts: Facts, rule: Rule) -> Iterator[Draft]:
    visits = facts.watched(CityVisit)
    for visit, following in zip(visits, [*visits[1:], None], strict=False):
        pace = "active_days" if _active(facts, visit, following) else "inactive_days"
        yield from _visit(facts, rule, visit.id, visit.at, "last visited", pace)


def _active(facts: Facts, visit: Entry, following: Entry | None) -> bool:
    until = following.at if following else facts.now
    work = [e.at for e in (*facts.of(Work), *facts.of(WorkStarted)) if e.at <= until]
    rests = [e.at for e in facts.of(Stabilized) if e.area is None and e.at <= visit.at]
    if suspension := facts.suspension_at(visit.at):
        rests.append(suspension.start)
    return not rests or any(at > max(rests) for at in work)


def follow_up(facts: Facts, rule: Rule) -> Iterator[Draft]:
    """The findings of one day call for one visit."""
    latest = {facts.day(found.at): found.at for found in facts.of(Defect) if found.is_finding}
    for day, at in latest.items():
        yield from _visit(facts, rule, day.isoformat(), at, "findings made")


def final(facts: Facts, rule: Rule) -> Iterator[Draft]:
    for request in facts.of(CloseOutRequested):
        yield from _visit(facts, rule, request.id, request.at, "close-out requested")


def _seeding_deadline(day: date, rule: Rule) -> date:
    # Counted from January, so that the 31st of a shorter month is its last day.
    return months_on(date(day.year, 1, rule.whole("day", day)), rule.whole("month", day) - 1)


def late_grading(facts: Facts, rule: Rule) -> Iterator[Draft]:
    earliest: dict[int, Work] = {}
    for work in facts.watched(Work):
        if (day := facts.day(work.at)) > _seeding_deadline(day, rule):
            earliest.setdefault(day.year, work)
    answers: list[Entry] = [*facts.of(CityVisit), *facts.of(StabilizationOrdered)]
    answers += [done for done in facts.of(Stabilized) if done.area is None]
    for year, work in earliest.items():
        deadline = facts.say.day(_seeding_deadline(facts.day(work.at), rule))
        yield Draft(
            tag=str(year),
            opener=work,
            opened=work.at,
            due=work.at,
            closer=first(sorted(answers, key=lambda answer: answer.at), work.at),
            about=f"earth worked {facts.say.day(work.at)}",
            why=f"Earth was worked on {facts.say.day(work.at)}, after the seeding deadline of "
            f"{deadline}.",
            form_fields={"reason": "seeding_deadline"},
        )
