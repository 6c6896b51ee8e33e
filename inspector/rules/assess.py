"""Computes a site's duties from its log, by running each rule's clock."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import cache
from importlib.metadata import version

from inspector.core.calendar import DAY
from inspector.core.formatting import one_line
from inspector.core.languages import ENGLISH, speaking
from inspector.models.entries import Ending, Entry, FollowUp
from inspector.models.logfile import LogFile
from inspector.rules.books.library import library_of_log
from inspector.rules.books.loader import shipped
from inspector.rules.books.site_rules import Rule
from inspector.rules.books.terms import Terms
from inspector.rules.clocks.rain import rain_rule_of
from inspector.rules.clocks.registry import CLOCKS
from inspector.rules.duty import Duty, DutyDraft, DutyTime, Status
from inspector.rules.not_seen import (
    INSPECTIONS,
    awaits_a_look,
    is_judged,
    needs_the_log,
    with_paper_log,
)
from inspector.rules.site.paper_log import next_on_paper
from inspector.rules.site.periods import applies
from inspector.rules.site.repair_reports import TIME_TO_ANSWER, unanswered
from inspector.rules.site_state import SiteState

# Raise this when a change to the code changes any duty, standing or priority reason. Every site
# is then refreshed from its first entry. tests/rules/test_engine_version.py checks it.
ENGINE_VERSION = 8


@cache
def rules_stamp() -> str:
    """Return a digest of the engine's version, the holidays and the shipped rulebooks."""
    parts = [str(ENGINE_VERSION), version("holidays"), *(file.edition.digest for file in shipped())]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def assess(log: LogFile, now: datetime) -> list[Duty]:
    """Return every duty of the log as it stood at `now`, in order of opening."""
    library_of_log(log).check_site(log.site)
    return duties_of(SiteState(log, now))


def duties_of(state: SiteState) -> list[Duty]:
    """Return the permittee's duties."""
    return run_clocks(state.rules.owed, state, keep=is_judged)


def duties_and_storms(state: SiteState, checkpoint: datetime | None = None) -> list[Duty]:
    """Return the rain duties on paper too. They are not judged, but their storms are kept."""
    return run_clocks(
        state.rules.owed, state, checkpoint, keep=lambda duty: is_judged(duty) or bool(duty.rain)
    )


def owed_on_paper(state: SiteState) -> list[Duty]:
    """Return the inspections to hold against the binder, with what is known of each."""
    duties = run_clocks(state.rules.using(*INSPECTIONS), state) if state.paper_spans else []
    return [duty for duty in duties if duty.paper not in (None, "not_owed")]


def rain_duties(state: SiteState, checkpoint: datetime | None = None) -> list[Duty]:
    """Return the duties of every storm, those on paper included."""
    return run_clocks(state.rules.using("rain", "rain_possible"), state, checkpoint)


def doubtful_spans(
    state: SiteState, checkpoint: datetime | None = None
) -> set[tuple[datetime, datetime]]:
    """Return the spans in which another source's dry hours would undo a duty."""
    rules = state.rules.using("rain_possible")
    drafts = (d for rule in rules for d in CLOCKS[rule.clock].drafts(state, rule, checkpoint))
    return {(draft.rain.start, draft.opened) for draft in drafts if draft.rain}


def city_duties(state: SiteState) -> list[Duty]:
    """Return the visits that the city owes this site. The permittee never sees these."""
    return run_clocks(state.rules.owed_by_city, state)


@speaking(ENGLISH)  # Duties are stored, and worded for each reader when shown.
def run_clocks(
    rules: Iterable[Rule],
    state: SiteState,
    checkpoint: datetime | None = None,
    keep: Callable[[Duty], bool] | None = None,
) -> list[Duty]:
    """Drop what `keep` refuses as it is found: a mistyped year makes thousands of paper weeks."""
    duties: Iterable[Duty] = (
        duty
        for rule in rules
        for draft in CLOCKS[rule.clock].drafts(state, rule, checkpoint)
        if (duty := _finish_draft(draft, rule, state))
    )
    if state.paper_spans:
        duties = (with_paper_log(duty, state) for duty in duties)
    return sorted(filter(keep, duties), key=lambda duty: duty.opened)


def _finish_draft(draft: DutyDraft, rule: Rule, state: SiteState) -> Duty | None:
    deciding = rain_rule_of(rule, state) if rule.clock == "rain_possible" else rule
    if not applies(state, deciding, draft.opened) and not (
        rule.type.counts_earlier and _resumed(draft, rule, state) > draft.opened
    ):
        return None
    key, terms, closers = f"{rule.id}:{draft.tag}", rule.at(draft.opened), [draft.closer]
    if state.close_out and rule.type.close_out != "ignored":
        if draft.opened >= state.close_out.at:
            return None
        closers.append(state.close_out)
    closers.append(waiver := state.waivers.get(key))
    # On a tie min() keeps the first, so the thing asked for beats an excuse.
    closer = min(filter(None, closers), key=lambda entry: entry.at, default=None)
    draft.nothing_owed |= waiver is not None
    if awaits_a_look(draft, rule.clock, state):
        draft.unverified = draft.nothing_owed = True
        draft.message = draft.message.noting(state.message("note.not_looked"))
    closed, ended = closer.at if closer else None, None
    if end := _end_with_no_entry(draft, closer, rule, state):
        (closed, ended), closer = end, None
        status: Status = "late" if closed > draft.due and not draft.nothing_owed else "excused"
    else:
        status = _status(draft, closer, rule, state)
    if status in ("met", "excused") and not (rule.type.listed_when_kept or waiver):
        return None

    _note_expiry(draft, terms, state)
    reported_by = None if closed else _note_report(draft, state)
    local = state.local
    return Duty(
        key=key,
        rule=rule.id,
        clock=rule.clock,
        subject=draft.subject,
        opened=local(draft.opened),
        due=local(draft.due),
        closed=local(closed) if closed else None,
        status=status,
        cite_after=local(draft.cite_after) if draft.cite_after else None,
        citation=draft.citation or terms.spec.citation,
        message=draft.message,
        title=terms.english_title,
        action=terms.english_action,
        advisory=terms.spec.advisory,
        assumed=terms.assumed if draft.assumed is None else draft.assumed,
        closes_with=draft.closes_with or rule.type.closes_with,
        form_fields=draft.form_fields,
        opened_by=draft.opener.id if draft.opener else None,
        closed_by=closer.id if closer else None,
        closed_kind=closer.kind if closer else None,
        ended=ended,
        reported=local(draft.reported) if draft.reported and not closed else None,
        reported_by=reported_by,
        rain=draft.rain,
        rejected=None if closed else draft.rejected,
        unverified=draft.unverified,
        untimed=tuple(_untimed(draft, closer, state)),
        soon_days=terms.spec.soon_days,
        remind=terms.spec.remind,
    )


def _resumed(draft: DutyDraft, rule: Rule, state: SiteState) -> datetime:
    """Return since when a duty is covered. A gap that is over by its deadline does not end it."""
    return rule.resumed(
        draft.opened, min(draft.due, draft.closer.at if draft.closer else state.now)
    )


def _end_with_no_entry(
    draft: DutyDraft, closer: Entry | None, rule: Rule, state: SiteState
) -> tuple[datetime, str] | None:
    """Return when and why a duty ended before any entry closed it, if it did."""
    ends: list[tuple[datetime, str]] = [draft.ends] if draft.ends else []
    may_end = len(rule.versions) > 1 and not rule.type.set_by_city
    if may_end and (uncovered := rule.end_after(_resumed(draft, rule, state))):
        ends.append((uncovered, "rule_ended"))
    moved = next_on_paper(state, draft.opened) if state.paper_spans else None
    if moved and needs_the_log(rule.clock, draft.opener.id if draft.opener else None, state):
        ends.append((moved, "on_paper"))
    return min(ends) if ends and min(ends)[0] <= (closer.at if closer else state.now) else None


def _note_expiry(draft: DutyDraft, terms: Terms, state: SiteState) -> None:
    """Keep reminding under an edition that has ended with no successor, but not as law."""
    until = terms.book.until
    if until and draft.opened >= state.end_of(until):
        draft.message = draft.message.noting(state.message("note.expired", until=until))
        draft.assumed = True


def _note_report(draft: DutyDraft, state: SiteState) -> str | None:
    """Tell of a repair reported by link, and return who made it.

    One that came in time meets the duty if it is accepted, so the crew gets some days to answer.
    """
    reports = unanswered(draft.subject, state) if draft.subject else []
    if not reports:
        return None
    report = reports[0]
    note = state.message("note.reported", name=one_line(report.made_by), reported=report)
    draft.message = draft.message.noting(note)
    if report.at <= draft.due:
        draft.cite_after = max(draft.cite_after or draft.due, draft.due + TIME_TO_ANSWER)
    return reports[-1].made_by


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
    if isinstance(closer, Ending) and rule.type.close_out == "meets":
        return "met"
    return "excused" if closer.excuses else "met"
