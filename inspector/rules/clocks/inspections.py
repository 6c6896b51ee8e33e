"""The weekly inspection."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime

from inspector.core import formatting
from inspector.core.calendar import DAY
from inspector.models.entries import Entry, Inspection
from inspector.rules.books.loader import Rule
from inspector.rules.duty import DutyDraft
from inspector.rules.site_state import SiteState

WEEK_STARTS = {
    None: ("clocks started", "The site's clocks started"),
    "inspection": ("last inspected", "The site was inspected"),
    "duty_waived": ("last one waived", "The city waived an inspection"),
    "inspections_suspended": ("resumed", "Inspections resumed after a suspension"),
}


def weekly(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    """Yield consecutive weekly duties: the entry that closes one opens the next."""
    if state.watch is None:
        return
    inspections = deque(state.watched(Inspection))
    opened = state.watch
    opener: Entry | None = None
    while True:
        while rule.suspendable and (suspension := state.suspension_at(opened)):
            opened, opener = suspension.end, suspension.entry
            while inspections and inspections[0].at < opened:
                inspections.popleft()
        if opened > state.now:
            return
        draft = _week(opened, opener, state, rule)
        draft.closer = _end_of_week(draft, inspections[0] if inspections else None, state, rule)
        yield draft
        if draft.closer is None:
            return
        opened, opener = max(opened, draft.closer.at), draft.closer
        if isinstance(opener, Inspection):
            inspections.popleft()


def _end_of_week(
    draft: DutyDraft, inspection: Entry | None, state: SiteState, rule: Rule
) -> Entry | None:
    begun = (s for s in state.suspensions if draft.opened < s.start <= state.now)
    endings = [inspection, state.waivers.get(f"{rule.id}:{draft.tag}")]
    endings += [s.excuse(draft.opened) for s in begun if rule.suspendable]
    return min(filter(None, endings), key=lambda entry: entry.at, default=None)


def _week(opened: datetime, opener: Entry | None, state: SiteState, rule: Rule) -> DutyDraft:
    day = state.day(opened)
    days = rule.whole("days", day)
    due = state.end_of(day + days * DAY)
    weeks = rule.whole("weeks", day)
    sunday = day + (6 + 7 * weeks - day.weekday()) * DAY
    since, cause = WEEK_STARTS[opener.kind if opener else None]
    return DutyDraft(
        tag=f"after:{opener.id}" if opener else "first",
        opened=opened,
        due=due,
        cite_after=max(due, state.end_of(sunday)) if weeks else due,
        opener=opener,
        closer=None,
        about=f"weekly, {since} {state.say.day(day)}",
        why=f"{cause} on {state.say.day(day)}, so the next inspection is due within "
        f"{formatting.count(days, 'day')}.",
    )
