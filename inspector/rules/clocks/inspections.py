"""The routine inspection."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise

from inspector.core.calendar import END, last_day
from inspector.models.entries import Entry, Inspection
from inspector.rules.books.site_rules import Rule
from inspector.rules.clocks.deadlines import deadline, end_of_week, is_settled
from inspector.rules.duty import DutyDraft
from inspector.rules.site.paper_log import on_paper, turns
from inspector.rules.site.periods import RelievedPeriod, pause_at, pauses_of, relieved_periods
from inspector.rules.site_state import SiteState, first

WEEKLY = ((7, "days"), (1, "calendar_weeks"))


def routine(
    state: SiteState, rule: Rule, checkpoint: datetime | None = None
) -> Iterator[DutyDraft]:
    for start, end in rule.spans if state.watch else ():
        start = max(start, state.watch or start)
        for since, until in pairwise(
            [start, *(at for at in turns(state) if start < at < end), end]
        ):
            if on_paper(state, since):
                yield from _fixed_periods(state, rule, since, until)
            else:
                yield from _consecutive(state, rule, since, until, checkpoint)


def _fixed_periods(
    state: SiteState, rule: Rule, opened: datetime, end: datetime
) -> Iterator[DutyDraft]:
    """Yield a duty for each period of a paper log, where no known inspection starts the next.

    Each is so long that having no inspection in it is a lapse on the lenient reading too.
    """
    pauses, inspections = pauses_of(state, rule), state.of(Inspection)
    slowed = [p for p in relieved_periods(state, rule.book) if rule.name in p.relief.slows]
    while True:
        while pause := pause_at(pauses, opened):
            opened = pause.end
        if opened > state.now or opened >= end:
            return
        terms, eve = rule.at(opened), opened - timedelta.resolution
        draft = _draft(eve, None, state, rule)
        draft.opened, draft.due = opened, draft.cite_after or draft.due
        if terms.allowed in WEEKLY:  # Whole weeks, so that every rulebook's list is the same.
            weeks = terms.whole("weeks") if "weeks" in terms.figures else 1
            draft.due = state.end_of(end_of_week(state.day(eve), max(weeks, 1), terms))
        for period in slowed:
            _slow_down(draft, period, state, rule)
        draft.due = max(draft.due, state.end_of(state.day(opened)))
        draft.cite_after, last = draft.due, last_day(draft.due, state.zone)
        draft.tag = f"paper:{last}"
        draft.message = state.message("routine.paper", since=state.day(opened), last=last)
        made = first(inspections, opened)
        endings = [made, *(p.excuse(opened) for p in pauses if opened < p.start <= state.now)]
        draft.closer = min(filter(None, endings), key=lambda entry: entry.at, default=None)
        draft.ends = (end, "rule_ended") if end < draft.due else None
        yield draft
        opened = min([draft.due, *(p.start for p in pauses if opened < p.start)])


def _consecutive(
    state: SiteState, rule: Rule, opened: datetime, end: datetime, checkpoint: datetime | None
) -> Iterator[DutyDraft]:
    """Yield duties up to `end`. The entry that closes one opens the next."""
    inspections = deque(one for one in state.of(Inspection) if one.at >= opened)
    pauses = pauses_of(state, rule)
    slowed = [p for p in relieved_periods(state, rule.book) if rule.name in p.relief.slows]
    opener: Entry | None = None
    while True:
        while pauses and (pause := pause_at(pauses, opened)):
            opened, opener = pause.end, pause.entry
            while inspections and inspections[0].at < opened:
                inspections.popleft()
        if opened > state.now or opened >= end:
            return
        closer: Entry | None = inspections[0] if inspections else None
        if pauses or state.waivers:
            waiver = state.waivers.get(f"{rule.id}:{_tag(opened, opener, state)[0]}")
            excuses = (p.excuse(opened) for p in pauses if opened < p.start <= state.now)
            endings = filter(None, (closer, waiver, *excuses))
            closer = min(endings, key=lambda entry: entry.at, default=None)
        if not is_settled(opened, closer, checkpoint, state):
            draft, closed = _draft(opened, opener, state, rule), closer.at if closer else END
            draft.closer, draft.ends = closer, (end, "rule_ended") if end < END else None
            _follow_choices(draft, closed, state, rule)
            for period in (period for period in slowed if period.start < closed):
                _slow_down(draft, period, state, rule)
            yield draft
        if closer is None:
            return
        opened, opener = max(opened, closer.at), closer
        if isinstance(opener, Inspection):
            inspections.popleft()


def _tag(opened: datetime, opener: Entry | None, state: SiteState) -> tuple[str, str]:
    """Return a duty's tag, and what began it."""
    if opener:
        return f"after:{opener.id}", opener.kind
    if opened == state.watch:
        return "first", "first"
    return f"from:{opened.timestamp():.0f}", "in_app" if opened in turns(state) else "rule_began"


def _draft(opened: datetime, opener: Entry | None, state: SiteState, rule: Rule) -> DutyDraft:
    terms, day = rule.at(opened), state.day(opened)
    due, moved = deadline(opened, terms, state)
    weeks = terms.whole("weeks") if "weeks" in terms.figures else 0
    tag, cause = _tag(opened, opener, state)
    pace = "weekly" if terms.allowed in WEEKLY else "routine"
    message = state.message(f"routine.{cause}", pace=pace, since=day, allowed=terms.allowed)
    return DutyDraft(
        tag=tag,
        opened=opened,
        due=due,
        cite_after=max(due, state.end_of(end_of_week(day, weeks, terms))) if weeks else due,
        opener=opener,
        closer=None,
        message=message.noting(*moved),
    )


def _follow_choices(draft: DutyDraft, closed: datetime, state: SiteState, rule: Rule) -> None:
    """Bring a deadline forward if the site has since chosen a shorter interval."""
    for before, (start, terms, _, applies) in pairwise(rule.versions):
        chosen = applies and terms.edition == before.terms.edition
        if chosen and draft.opened < start < closed and terms.allowed != before.terms.allowed:
            sooner = _draft(start, None, state, rule)
            if sooner.due < draft.due:
                draft.due, draft.cite_after = sooner.due, sooner.cite_after
                draft.message = sooner.message


def _slow_down(draft: DutyDraft, period: RelievedPeriod, state: SiteState, rule: Rule) -> None:
    """Put off a deadline that falls in a slower period, but not past its end by the usual time."""
    if period.start > draft.due or period.end <= draft.opened:
        return
    terms, pace = rule.at(draft.opened), period.relief.slows[rule.name]
    since = max(draft.opened, period.start)
    allowed = (pace.months, "months") if pace.months else (pace.days or 0, "days")
    made = sum(period.start < one.at <= draft.opened for one in state.of(Inspection))
    if pace.first_days and made < (pace.first_inspections or 0):
        allowed = pace.first_days, "days"
    due, moved = deadline(since, terms, state, allowed)
    message = state.message(
        "routine.slowed", period=period.kind, since=state.day(since), allowed=allowed
    )
    citation = period.relief.citation
    if period.end < END and (usual := deadline(period.end, terms, state))[0] < due:
        (due, moved), citation, allowed = usual, terms.spec.citation, terms.allowed
        day = state.day(period.end)
        message = state.message("routine.resumed", pace="routine", since=day, allowed=allowed)
    if due > draft.due:
        draft.due, draft.cite_after = due, max(due, draft.cite_after or due)
        draft.message, draft.citation = message.noting(*moved), citation
        # No text says where "once a month" is counted from.
        draft.assumed = allowed[1] == "months" or None
