"""Computes a site's duties from its log, by running each rule's clock."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from inspector.core.calendar import DAY
from inspector.models.entries import Ending, Entry, FollowUp
from inspector.models.logfile import LogFile
from inspector.rules.books.loader import VISITS_BOOK, Rule, city_rules, rules_for
from inspector.rules.clocks.registry import CLOCKS
from inspector.rules.duty import Duty, DutyDraft, DutyTime, Status
from inspector.rules.site_state import SiteState


def assess(log: LogFile, now: datetime) -> list[Duty]:
    """Return every duty of the log as it stood at `now`, in order of opening."""
    return duties_of(SiteState(log, now))


def duties_of(state: SiteState, checkpoint: datetime | None = None) -> list[Duty]:
    """Return the permittee's duties, leaving out the rain duties from before `checkpoint`."""
    return _run_clocks(rules_for(state.log.site.rulebooks, state.log.city), state, checkpoint)


def rain_rules(state: SiteState) -> list[Rule]:
    rules = rules_for(state.log.site.rulebooks, state.log.city)
    return [rule for rule in rules if CLOCKS[rule.name].find_after]


def rain_duties(state: SiteState, checkpoint: datetime | None = None) -> list[Duty]:
    return _run_clocks(rain_rules(state), state, checkpoint)


def doubtful_spans(
    state: SiteState, checkpoint: datetime | None = None
) -> set[tuple[datetime, datetime]]:
    """Return the spans in which another source's dry hours would undo a duty."""
    rules = [rule for rule in rain_rules(state) if rule.name == "rain_possible"]
    drafts = (d for rule in rules for d in CLOCKS[rule.name].drafts(state, rule, checkpoint))
    return {(draft.rain.start, draft.opened) for draft in drafts if draft.rain}


def city_duties(state: SiteState) -> list[Duty]:
    """Return the visits that the city owes this site. The permittee never sees these."""
    rules = city_rules(state.log.city).values()
    return _run_clocks([rule for rule in rules if rule.book == VISITS_BOOK], state)


def _run_clocks(
    rules: Iterable[Rule], state: SiteState, checkpoint: datetime | None = None
) -> list[Duty]:
    duties = [
        duty
        for rule in rules
        for draft in CLOCKS[rule.name].drafts(state, rule, checkpoint)
        if (duty := _finish_draft(draft, rule, state))
    ]
    return sorted(duties, key=lambda duty: duty.opened)


def _finish_draft(draft: DutyDraft, rule: Rule, state: SiteState) -> Duty | None:
    day = state.day(draft.opened)
    if not rule.in_force(day):
        return None
    key, closers = f"{rule.id}:{draft.tag}", [draft.closer]
    if state.close_out and rule.close_out != "ignored":
        if draft.opened >= state.close_out.at:
            return None
        closers.append(state.close_out)
    closers.append(waiver := state.waivers.get(key))
    # On a tie min() keeps the first, so the thing asked for beats an excuse.
    closer = min(filter(None, closers), key=lambda entry: entry.at, default=None)
    draft.nothing_owed |= waiver is not None
    status = _status(draft, closer, rule, state)
    if status in ("met", "excused") and not (rule.listed_when_kept or waiver):
        return None

    local = state.local
    return Duty(
        key=key,
        rule=rule.id,
        subject=draft.subject,
        opened=local(draft.opened),
        due=local(draft.due),
        closed=local(closer.at) if closer else None,
        status=status,
        cite_after=local(draft.cite_after) if draft.cite_after else None,
        citation=rule.citation,
        why=draft.why,
        title=rule.title,
        action=rule.action,
        about=draft.about,
        advisory=rule.advisory,
        assumed=rule.assumed_on(day) if draft.assumed is None else draft.assumed,
        closes_with=draft.closes_with or rule.closes_with,
        form_fields=draft.form_fields,
        opened_by=draft.opener.id if draft.opener else None,
        closed_by=closer.id if closer else None,
        closed_kind=closer.kind if closer else None,
        reported=local(draft.reported) if draft.reported and not closer else None,
        rain=draft.rain,
        rejection=None if closer else draft.rejection,
        unverified=draft.unverified,
        untimed=tuple(_untimed(draft, closer, state)),
    )


def _untimed(draft: DutyDraft, closer: Entry | None, state: SiteState) -> Iterator[DutyTime]:
    opener = None if draft.rain else draft.opener or state.start_of_work
    if opener and opener.untimed and opener.at == draft.opened:
        yield from ("opened", "due") if draft.due == draft.opened else ("opened",)
    if closer and closer.untimed:
        yield "closed"
    if draft.reported and not closer:
        fixes = state.following(FollowUp).get(draft.opener.id if draft.opener else "", [])
        if any(fix.untimed and fix.at == draft.reported for fix in fixes):
            yield "reported"


def _status(draft: DutyDraft, closer: Entry | None, rule: Rule, state: SiteState) -> Status:
    if closer is None:
        return "open" if (draft.reported or state.now) <= draft.due else "overdue"
    # An entry with only a date may have been made at any time that day.
    may_be_in_time = closer.untimed and state.end_of(state.day(closer.at) - DAY) < draft.due
    if closer.at > draft.due and not may_be_in_time:
        return "excused" if draft.nothing_owed else "late"
    if isinstance(closer, Ending) and rule.close_out == "meets":
        return "met"
    return "excused" if closer.excuses else "met"
