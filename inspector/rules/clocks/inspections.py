"""The weekly inspection and the inspection after rain."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime, timedelta

from inspector.core import formatting
from inspector.core.calendar import DAY
from inspector.models.entries import Entry, Inspection, NoRunoff, NoRunoffRejected
from inspector.rules.books.loader import Rule
from inspector.rules.duty import DutyDraft, Rainfall
from inspector.rules.rain.revisions import learned_late_by_all, storm_tags
from inspector.rules.rain.sources import source_name
from inspector.rules.rain.storms import Storm, StormFinder, is_total, total_of
from inspector.rules.site_state import SiteState

NOTICE_OF_LATE_RAIN = timedelta(hours=24)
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


def rain(state: SiteState, rule: Rule, checkpoint: datetime | None = None) -> Iterator[DutyDraft]:
    """Yield one duty for each storm, or only for each storm after `checkpoint`."""
    if state.watch is None:
        return
    finder = StormFinder(state, rule, max(state.watch, checkpoint or state.watch))
    storms = finder.storms()
    known = [storm for storm in state.log.storms if storm.rule == rule.id]
    for storm, tag in zip(storms, storm_tags(storms, known), strict=True):
        day = state.day(storm.opened)
        allowed = rule.hours("hours", day)
        late = learned_late_by_all(storm, finder, rule.amount("inches", day))
        fall = Rainfall(
            source=storm.opening.source,
            start=state.local(storm.start),
            stop=state.local(storm.stop),
            inches=total_of(storm.readings),
            timing_known=not is_total(storm.opening),
            learned_late=state.local(late) if late else None,
        )
        cite_after = storm.stop + allowed
        if fall.learned_late:
            cite_after = max(cite_after, fall.learned_late + NOTICE_OF_LATE_RAIN)
        suspension = state.suspension_at(storm.opened) if rule.suspendable else None
        yield DutyDraft(
            tag=tag,
            opened=storm.opened,
            due=storm.opened + allowed,
            cite_after=cite_after,
            closer=suspension.excuse(storm.opened) if suspension else storm.closer,
            nothing_owed=storm.excuse is not None,
            rain=fall,
            rejection=_rejection(storm, state),
            form_fields={"start": fall.start.isoformat()},
            about=f"{formatting.inches(fall.inches)} of rain {'on' if fall.timing_known else 'by'} "
            f"{state.say.day(day)}",
            why=_why(storm, fall, state, rule),
        )


def _rejection(storm: Storm, state: SiteState) -> str | None:
    for rejected in reversed(state.of(NoRunoffRejected)):
        claims = (
            v for v in state.history.versions_by_id[rejected.ref].entries if isinstance(v, NoRunoff)
        )
        if any(claim.start <= storm.opened <= claim.at for claim in claims):
            day, why = state.say.day(rejected.at), formatting.one_line(rejected.note, 500)
            return f"The city rejected the no-runoff statement on {day}: {why}"
    return None


def _why(storm: Storm, fall: Rainfall, state: SiteState, rule: Rule) -> str:
    day, say = state.day(storm.opened), state.say
    measured = f"By {source_name(fall.source)}, {formatting.inches(fall.inches)} fell"
    owed = f"an inspection is due within {rule.amount('hours', day)} hours"
    if not fall.timing_known:
        return (
            f"{measured} between {say.moment(fall.start)} and {say.moment(storm.opened)}; "
            f"the timing is unknown, so {owed} of the reading."
        )
    threshold = formatting.inches(rule.amount("inches", day))
    return f"{measured}, reaching {threshold} at {say.moment(storm.opened)}, so {owed}."
