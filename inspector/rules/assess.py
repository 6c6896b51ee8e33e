"""The one function that turns a log into duties."""

from collections.abc import Callable, Iterable
from datetime import datetime

from inspector.models.entries import ClosedOut, Entry, NoRunoff
from inspector.models.logfile import LogFile
from inspector.rules.clocks import ground, idle, inspections, notices, permits
from inspector.rules.duty import Draft, Duty, Status
from inspector.rules.facts import Facts
from inspector.rules.rulebook import Rule, rules_for

CLOCKS: dict[str, Callable[[Facts, Rule], Iterable[Draft]]] = {
    "weekly": inspections.weekly,
    "rain": inspections.rain,
    "repair": ground.repair,
    "sediment": ground.sediment,
    "stockpile": ground.stockpile,
    "setback": ground.setback,
    "idle": idle.idle,
    "start_notice": notices.start,
    "install_notice": notices.installation,
    "stormwater_start_notice": notices.stormwater_start,
    "stormwater_completion_notice": notices.stormwater_completion,
    "no_permit": permits.no_permit,
    "erosion_permit": permits.erosion,
    "stormwater_permit": permits.stormwater,
}


def assess(log: LogFile, now: datetime) -> list[Duty]:
    """Every duty of the log as it stood at `now`, in order of opening."""
    return duties_of(Facts(log, now))


def duties_of(facts: Facts) -> list[Duty]:
    duties = [
        duty
        for rule in rules_for(facts.log.site.rulebooks, facts.log.city.values)
        for draft in CLOCKS[rule.name](facts, rule)
        if (duty := _settle(draft, rule, facts))
    ]
    return sorted(duties, key=lambda duty: duty.opened)


def _settle(draft: Draft, rule: Rule, facts: Facts) -> Duty | None:
    closer = draft.closer
    if facts.close_out and rule.close_out != "ignored":
        if draft.opened >= facts.close_out.at:
            return None
        if closer is None or facts.close_out.at < closer.at:
            closer = facts.close_out
    status = _status(draft, closer, rule, facts.now)
    if status in ("met", "excused") and not rule.listed_when_kept:
        return None

    local = facts.local
    return Duty.model_construct(
        key=f"{rule.id}:{draft.tag}",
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
        assumed=rule.deadline_assumed,
        closes_with=rule.closes_with,
        form_fields=draft.form_fields,
        opened_by=draft.opener.id if draft.opener else None,
        closed_by=closer.id if closer else None,
        rain=draft.rain,
    )


def _status(draft: Draft, closer: Entry | None, rule: Rule, now: datetime) -> Status:
    if closer is None:
        return "open" if now <= draft.due else "overdue"
    if closer.at > draft.due:
        return "excused" if draft.nothing_owed else "late"
    if isinstance(closer, ClosedOut):
        return "met" if rule.close_out == "meets" else "excused"
    return "excused" if isinstance(closer, NoRunoff) else "met"
