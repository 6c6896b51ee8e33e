"""Notices that the permittee owes the city."""

from collections.abc import Iterator
from datetime import datetime

from inspector.core.calendar import DAY
from inspector.core.formatting import one_line
from inspector.models import entries as kinds
from inspector.models.entries import Entry
from inspector.rules.books.site_rules import Rule
from inspector.rules.clocks.deadlines import latest_time
from inspector.rules.duty import DutyDraft
from inspector.rules.messages import Message
from inspector.rules.site_state import SiteState, first


def _notices(state: SiteState, about: str) -> list[kinds.Notice]:
    return [notice for notice in state.of(kinds.Notice) if notice.about == about]


def _tracked(state: SiteState, event: Entry) -> bool:
    return event.at >= (state.log.site.tracked_from or event.at)


def _draft(
    event: Entry, topic: str, due: datetime, closer: kinds.Notice | None, message: Message
) -> DutyDraft:
    return DutyDraft(
        tag="first",
        opener=event,
        opened=event.at,
        due=due,
        closer=closer,
        message=message,
        form_fields={"about": topic},
    )


def start(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    work = state.start_of_work
    if work and _tracked(state, work):
        terms = rule.at(work.at)
        yield _draft(
            work,
            "start",
            due=latest_time(work, state) - terms.hours("hours"),
            closer=first(_notices(state, "start")),
            message=state.message("start_notice", started=work, hours=terms.whole("hours")),
        )


def installation(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    naming: dict[str, list[kinds.Notice]] = {}
    for notice in _notices(state, "installation"):
        for ref in notice.refs:
            naming.setdefault(ref, []).append(notice)
    for control in state.of(kinds.ControlInstalled):
        if _tracked(state, control):
            day = state.day(control.at)
            days = rule.at(control.at).whole("days")
            several = {"count": control.count} if (control.count or 1) > 1 else {}
            yield DutyDraft(
                tag=control.id,
                subject=control.id,
                opener=control,
                opened=control.at,
                due=state.end_of(day + days * DAY),
                closer=first(naming.get(control.id, []), control.at),
                message=state.message(
                    "install_notice.several" if several else "install_notice",
                    control=one_line(control.name),
                    installed=day,
                    days=days,
                    **several,
                ),
                form_fields={"about": "installation", "refs": control.id},
            )


def stormwater_start(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    work = first(state.of(kinds.StormwaterStarted))
    if work and _tracked(state, work):
        day = state.day(work.at)
        days = rule.at(work.at).whole("business_days")
        yield _draft(
            work,
            "stormwater_start",
            due=state.end_of(state.business_days.shift(day, -days)),
            closer=first(_notices(state, "stormwater_start")),
            message=state.message("stormwater_start_notice", day=day, days=days),
        )


def stormwater_completion(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    done = first(state.of(kinds.StormwaterCompleted))
    if done and _tracked(state, done):
        day = state.day(done.at)
        days = rule.at(done.at).whole("business_days")
        yield _draft(
            done,
            "stormwater_completion",
            due=state.end_of(state.business_days.shift(day, days)),
            closer=first(_notices(state, "stormwater_completion"), done.at),
            message=state.message("stormwater_completion_notice", day=day, days=days),
        )
