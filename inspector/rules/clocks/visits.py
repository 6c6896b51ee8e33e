"""Clocks for the visits that the city owes each site."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from inspector.core.calendar import DAY, add_months
from inspector.models import entries as kinds
from inspector.models.entries import Entry
from inspector.models.site import SQ_FT_PER_ACRE
from inspector.rules.books.site_rules import Rule
from inspector.rules.books.terms import Terms
from inspector.rules.duty import DutyDraft
from inspector.rules.site_state import SiteState, first


def _visit(
    state: SiteState, rule: Rule, tag: str, since: datetime, cause: str, value: str = "days"
) -> Iterator[DutyDraft]:
    """Yield a visit due some days after `since`, if the site is large enough to need one."""
    day, area = state.day(since), state.log.site.disturbed_sq_ft
    if area is None or area >= rule.at(since).amount("acres") * SQ_FT_PER_ACRE:
        days = rule.at(since).whole(value)
        yield DutyDraft(
            tag=tag,
            opened=since,
            due=state.end_of(day + days * DAY),
            closer=first(state.of(kinds.CityVisit), since + timedelta.resolution),
            message=state.message("visit", cause=cause, since=day, allowed=(days, "days")),
        )


def first_visit(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    for draft in _visit(state, rule, "first", state.watch, "clocks_started") if state.watch else ():
        draft.closer = first(state.watched(kinds.CityVisit))
        yield draft


def routine(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    visits = state.watched(kinds.CityVisit)
    for visit, following in zip(visits, [*visits[1:], None], strict=False):
        pace = "active_days" if _active(state, visit, following) else "inactive_days"
        yield from _visit(state, rule, visit.id, visit.at, "last_visited", pace)


def _active(state: SiteState, visit: Entry, following: Entry | None) -> bool:
    until = following.at if following else state.now
    rests = [e.at for e in state.of(kinds.Stabilized) if e.area is None and e.at <= visit.at]
    if suspension := state.suspension_at(visit.at):
        rests.append(suspension.start)
    if not rests:
        return True
    rested, work = max(rests), (*state.of(kinds.Work), *state.of(kinds.WorkStarted))
    return any(rested < one.at <= until for one in work)


def follow_up(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    """Yield one follow-up visit for each day with findings."""
    latest = {state.day(found.at): found.at for found in state.of(kinds.Defect) if found.is_finding}
    for day, at in latest.items():
        yield from _visit(state, rule, day.isoformat(), at, "findings_made")


def final(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    for request in state.of(kinds.CloseOutRequested):
        yield from _visit(state, rule, request.id, request.at, "close_out_requested")


def _seeding_deadline(day: date, terms: Terms) -> date:
    # Counted from January, so that the 31st of a shorter month is its last day.
    return add_months(date(day.year, 1, terms.whole("day")), terms.whole("month") - 1)


def late_grading(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    earliest: dict[int, kinds.Work] = {}
    for work in state.watched(kinds.Work):
        day = state.day(work.at)
        if day.year not in earliest and day > _seeding_deadline(day, rule.at(work.at)):
            earliest[day.year] = work
    answers: list[Entry] = [*state.of(kinds.CityVisit), *state.of(kinds.StabilizationOrdered)]
    answers += [done for done in state.of(kinds.Stabilized) if done.area is None]
    for year, work in earliest.items():
        deadline = _seeding_deadline(state.day(work.at), rule.at(work.at))
        yield DutyDraft(
            tag=str(year),
            opener=work,
            opened=work.at,
            due=work.at,
            closer=first(sorted(answers, key=lambda answer: answer.at), work.at),
            message=state.message("late_grading", worked=state.day(work.at), deadline=deadline),
            form_fields={"reason": "seeding_deadline"},
        )
