"""What new entries must satisfy beyond their shape."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from inspector.errors import Fault, Invalid
from inspector.models.entries import (
    STAMP,
    ControlInstalled,
    Defect,
    Entry,
    FollowUp,
    PermitExtended,
    PermitIssued,
    Pin,
    Round,
    SiteChanged,
    Void,
)
from inspector.rules.clocks.permits import PERMIT_NAMES, erosion_term, papers
from inspector.rules.facts import Facts, first
from inspector.rules.rulebook import find_rule, rules_for
from inspector.rules.wording import full_date

# The stormwater permit, orders and the site's own particulars outlive a close-out.
AFTER_CLOSE_OUT = ("stormwater", "stop_work", "city_visit", "site_changed", "void")


def well_formed(entries: Sequence[Entry]) -> None:
    seen: set[str] = set()
    for entry in entries:
        if entry.id in seen:
            raise Invalid.field("id", "Two entries have this id.", entry.id)
        seen.add(entry.id)
        if stamped := sorted(STAMP & entry.model_fields_set):
            raise Invalid.field(stamped[0], "The server sets this. Leave it out.", entry.id)


def sensible(new: Sequence[Entry], before: Facts, after: Facts) -> None:
    faults = [fault for entry in new for fault in _faults(entry, before, after)]
    faults += _order_faults(new, before, after)
    known = set(overlong_extensions(before))
    faults += [fault for fault in overlong_extensions(after) if fault not in known]
    if faults:
        raise Invalid(faults)


def _faults(entry: Entry, before: Facts, after: Facts) -> Iterator[Fault]:
    if isinstance(entry, SiteChanged):
        rules_for(entry.site.rulebooks)
    target = entry.ref if isinstance(entry, Void) else entry.corrects
    if target in before.history.first_ids and before.history.thread(target).void:
        yield Fault("", "That entry is already void. Record a new one instead.", entry.id)
    counted = after.by_id.get(after.history.first_ids[entry.id])
    if counted is None:
        return
    if before.close_out and after.close_out and target is None:
        yield from _after_close_out(entry, counted, after)
    if set(entry.captions) - set(entry.photos):
        yield Fault("captions", "A caption names a photo that is not in `photos`.", entry.id)
    yield from _unit_faults(entry, counted, after)
    if isinstance(counted, PermitExtended):
        yield from _extension_faults(entry, counted, after)


def _unit_faults(entry: Entry, counted: Entry, facts: Facts) -> Iterator[Fault]:
    checks = counted.checks if isinstance(counted, Round) else ()
    for part in [counted] if isinstance(counted, Defect) else checks:
        control = facts.by_id.get(part.ref or "")
        if isinstance(control, ControlInstalled) and max(part.units or [1]) > (control.count or 1):
            yield Fault("units", f"{control.label} has no number {max(part.units)}.", entry.id)


def _after_close_out(entry: Entry, counted: Entry, facts: Facts) -> Iterator[Fault]:
    topics = (entry.kind, getattr(entry, "permit", ""), getattr(entry, "about", ""))
    allowed = any(topic.startswith(AFTER_CLOSE_OUT) for topic in topics)
    if facts.close_out and counted.at > facts.close_out.at and not allowed:
        closed = facts.say.stamp(facts.close_out.at)
        yield Fault("at", f"The site was closed out on {closed}, before this time.", entry.id)


def _out_of_order(facts: Facts) -> dict[tuple[str, str], tuple[Entry, Entry]]:
    """Each follow-up that is dated before its cause, and so closes nothing, with that cause."""
    return {
        (entry.id, cause.id): (entry, cause)
        for entry in facts.entries
        if not isinstance(entry, Pin)
        for ref in ([entry.ref] if isinstance(entry, FollowUp) else getattr(entry, "refs", ()))
        if (cause := facts.by_id.get(ref)) and entry.at < cause.at
    }


def _order_faults(new: Sequence[Entry], before: Facts, after: Facts) -> Iterator[Fault]:
    sent = {after.history.first_ids[entry.id]: entry.id for entry in new}
    known = _out_of_order(before)
    for pair, (follow_up, cause) in _out_of_order(after).items():
        if pair in known:
            continue
        if follow_up.id in sent:
            message = f"This comes before the entry that it follows ({after.say.stamp(cause.at)})."
            yield Fault("at", message, sent[follow_up.id])
        else:
            later = f"{follow_up.kind.replace('_', ' ')} entry of {after.say.stamp(follow_up.at)}"
            message = f"This would undo the {later}. Correct that one's time first."
            yield Fault("at", message, sent.get(cause.id))


def _extension_faults(entry: Entry, extension: PermitExtended, facts: Facts) -> Iterator[Fault]:
    issue = first(facts.permits(extension.permit))
    if issue is None or issue.at > extension.at:
        name = PERMIT_NAMES[extension.permit]
        yield Fault("permit", f"No {name} had been issued by then. Record it first.", entry.id)
    elif extension.until <= facts.day(issue.at):
        yield Fault("until", "The new last day must come after the permit was issued.", entry.id)


def overlong_extensions(facts: Facts) -> Iterator[Fault]:
    rule = find_rule("whitewater.erosion_permit")
    issue = None
    for paper in papers(facts, "erosion"):
        if isinstance(paper, PermitIssued):
            issue = paper
        elif issue:
            days = rule.whole("extension_days", facts.day(paper.at))
            limit = erosion_term(issue, facts, rule)[0] + timedelta(days=days)
            if paper.until > limit:
                message = (
                    f"Extensions may add {days} days in all: {full_date(limit)} at the latest."
                )
                yield Fault("until", message, facts.history.threads[paper.id].latest.id)
