"""The inspection after rain, and the advice to inspect after rain that may have called for one."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from inspector.core import formatting
from inspector.models.entries import NoRunoff, NoRunoffRejected
from inspector.rules.books.loader import Rule
from inspector.rules.duty import DutyDraft, Rainfall
from inspector.rules.rain.possible import possible_storms
from inspector.rules.rain.revisions import learned_late_by_all, storm_tags
from inspector.rules.rain.sources import is_airport, is_airport_id, measured_by
from inspector.rules.rain.storms import Storm, StormFinder, is_total
from inspector.rules.rain.sums import plain_sum, total_of
from inspector.rules.site_state import SiteState

NOTICE_OF_LATE_RAIN = timedelta(hours=24)


def certain(
    state: SiteState, rule: Rule, checkpoint: datetime | None = None
) -> Iterator[DutyDraft]:
    """Yield one duty for each storm, or only for each storm after `checkpoint`."""
    if state.watch is None:
        return
    finder = StormFinder(state, rule, max(state.watch, checkpoint or state.watch))
    storms = finder.storms()
    proof = None
    if any(map(_had_airport, storms)):
        proof = StormFinder(state, rule, finder.since, airport=False)
        proof.storms()
    for storm, tag in _tagged(storms, state, rule):
        day = state.day(storm.opened)
        late, cite_after = _lenient_deadline(storm, finder)
        shown = _same_storm(storm, proof.found) if proof and _had_airport(storm) else None
        if proof and shown:  # It can be cited only from when the rest of the record showed it.
            proven, citable = _lenient_deadline(shown, proof)
            late, cite_after = proven or late, max(cite_after, citable)
        fall = _rainfall(storm, state, late)
        about = f"{formatting.inches(fall.inches)} of rain {'on' if fall.timing_known else 'by'}"
        draft = _draft(storm, tag, fall, state, rule)
        draft.about, draft.why = f"{about} {state.say.day(day)}", _why(storm, fall, state, rule)
        if shown or not fall.airport_inches:
            draft.cite_after = cite_after
        else:
            draft.unverified = True
            draft.why += " It rests on the airport's figure, so it cannot be cited."
        yield draft


def possible(
    state: SiteState, rule: Rule, checkpoint: datetime | None = None
) -> Iterator[DutyDraft]:
    """Yield advice wherever the record may hide a storm. The `rain` rule gives every figure."""
    if state.watch is None:
        return
    rain = state.rule(f"{rule.book}.rain")
    storms = possible_storms(state, rain, max(state.watch, checkpoint or state.watch))
    for storm, tag in _tagged(storms, state, rule):
        if rain.in_force(day := state.day(storm.opened)):
            fall = _rainfall(storm, state, None)
            draft = _draft(storm, tag, fall, state, rain)
            most = formatting.inches(plain_sum(storm.readings))
            draft.about = f"up to {most} of rain by {state.say.day(day)}"
            draft.why, draft.assumed = _why_possible(storm, fall, state, rain), rain.assumed_on(day)
            yield draft


def _had_airport(storm: Storm) -> bool:
    replaced = (old.via for reading in storm.readings for old in reading.earlier)
    return any(map(is_airport, storm.readings)) or any(map(is_airport_id, replaced))


def _tagged(storms: Sequence[Storm], state: SiteState, rule: Rule) -> Iterator[tuple[Storm, str]]:
    known = [storm for storm in state.log.storms if storm.rule == rule.id]
    return zip(storms, storm_tags(storms, known), strict=True)


def _lenient_deadline(storm: Storm, finder: StormFinder) -> tuple[datetime | None, datetime]:
    """Return when the storm became known, if that was late, and when a lapse can be cited."""
    day = finder.state.day(storm.opened)
    late = learned_late_by_all(storm, finder, finder.rule.amount("inches", day))
    deadline = storm.stop + finder.rule.hours("hours", day)
    return late, max(deadline, late + NOTICE_OF_LATE_RAIN) if late else deadline


def _same_storm(storm: Storm, others: Sequence[Storm]) -> Storm | None:
    """Return the first of `others` that overlaps a storm, and that nothing earlier closed."""
    for other in others:
        owed = not other.closer or (storm.closer and other.closer.at >= storm.closer.at)
        if owed and other.start < storm.stop and storm.start < other.stop:
            return other
    return None


def _rainfall(storm: Storm, state: SiteState, late: datetime | None) -> Rainfall:
    return Rainfall(
        source=storm.opening.source,
        start=state.local(storm.start),
        stop=state.local(storm.stop),
        inches=total_of(storm.readings),
        timing_known=not is_total(storm.opening),
        learned_late=state.local(late) if late else None,
        airport_inches=total_of(filter(is_airport, storm.readings)) or None,
    )


def _draft(storm: Storm, tag: str, fall: Rainfall, state: SiteState, rule: Rule) -> DutyDraft:
    """Draft a storm's duty, but for its words and its lenient deadline."""
    suspension = state.suspension_at(storm.opened) if rule.suspendable else None
    return DutyDraft(
        tag=tag,
        opened=storm.opened,
        due=storm.opened + rule.hours("hours", state.day(storm.opened)),
        closer=suspension.excuse(storm.opened) if suspension else storm.closer,
        nothing_owed=storm.excuse is not None,
        rain=fall,
        rejection=_rejection(storm, state),
        form_fields={"start": fall.start.isoformat()},
        about="",
        why="",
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
    measured = f"By {measured_by(storm.readings)}, {formatting.inches(fall.inches)} fell"
    owed = f"an inspection is due within {rule.amount('hours', day)} hours"
    if not fall.timing_known:
        return (
            f"{measured} between {say.moment(fall.start)} and {say.moment(storm.opened)}; "
            f"the timing is unknown, so {owed} of the reading."
        )
    threshold = formatting.inches(rule.amount("inches", day))
    return f"{measured}, reaching {threshold} at {say.moment(storm.opened)}, so {owed}."


def _why_possible(storm: Storm, fall: Rainfall, state: SiteState, rule: Rule) -> str:
    day, say = state.day(storm.opened), state.say
    threshold = formatting.inches(rule.amount("inches", day))
    span = f"between {say.moment(fall.start)} and {say.moment(storm.opened)}"
    if not any(map(is_total, storm.readings)):
        most, least = map(formatting.inches, (plain_sum(storm.readings), fall.inches))
        doubt = f"readings that overlap {span} add up to {most}, or to {least} if they are of the"
        doubt += " same water"
    else:
        parts = storm.readings[:-1], storm.readings[-1:]
        first, later = (formatting.inches(plain_sum(part)) for part in parts)
        doubt = f"{first} and then {later} fell {span}, and {threshold} of it may have come within"
        doubt += f" {rule.amount('window_hours', day)} hours"
    return f"By {measured_by(storm.readings)}, {doubt}, so an inspection is advised."
