"""The inspection after rain, and the advice to inspect after rain that may have called for one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta

from inspector.core import formatting
from inspector.core.calendar import DAY, last_day
from inspector.models.entries import NoRunoff, NoRunoffRejected
from inspector.models.logfile import Reading
from inspector.rules.books.site_rules import Rule
from inspector.rules.books.terms import Terms
from inspector.rules.clocks.deadlines import citable_after, deadline
from inspector.rules.duty import DutyDraft, Rainfall
from inspector.rules.messages import Message
from inspector.rules.rain.possible import possible_storms
from inspector.rules.rain.revisions import learned_late_by_all, storm_tags
from inspector.rules.rain.sources import is_airport, is_airport_id, source_name, sources_of
from inspector.rules.rain.storms import Storm, StormFinder, ending_within, is_total
from inspector.rules.rain.sums import first_to_reach, plain_sum, total_of
from inspector.rules.site.periods import applies, may_apply, pause_at, pauses_of
from inspector.rules.site_state import SiteState

NOTICE_OF_LATE_RAIN = timedelta(hours=24)


def _since(state: SiteState, rule: Rule, checkpoint: datetime | None) -> datetime | None:
    """Return the time after which rain counts for a rule, or None if none does."""
    if state.rain_watch is None or not may_apply(state, rule):
        return None
    covered = next((version.start for version in rule.versions if version.binds), None)
    return covered and max(state.rain_watch, covered, checkpoint or covered)


def certain(
    state: SiteState, rule: Rule, checkpoint: datetime | None = None
) -> Iterator[DutyDraft]:
    """Yield one duty for each storm, or only for each storm after `checkpoint`."""
    if (since := _since(state, rule, checkpoint)) is None:
        return
    finder = StormFinder(state, rule, since)
    storms = finder.storms()
    proof = None
    if any(map(_had_airport, storms)):
        proof = StormFinder(state, rule, finder.since, airport=False)
        proof.storms()
    for storm, tag in _tagged(storms, state, rule):
        terms = rule.at(storm.opened)
        late, cite_after = _lenient_deadline(storm, finder)
        shown = _same_storm(storm, proof.found) if proof and _had_airport(storm) else None
        if proof and shown:  # It can be cited only from when the rest of the record showed it.
            proven, citable = _lenient_deadline(shown, proof)
            late, cite_after = proven or late, max(cite_after, citable)
        fall = _rainfall(storm, state, late)
        draft = _draft(storm, tag, fall, _message(storm, fall, state, terms), state, rule)
        if shown or not fall.airport_inches:
            draft.cite_after = cite_after
        else:
            draft.unverified = True
            draft.message = draft.message.noting(state.message("note.airport"))
        if terms.option("long_storms") == "first_and_last_day":
            _excuse_if_between(draft, finder, terms)
        if terms.option("radar") == "not_named" and source_name(fall.source) == "radar":
            draft.message = draft.message.noting(state.message("note.radar"))
        yield draft


def possible(
    state: SiteState, rule: Rule, checkpoint: datetime | None = None
) -> Iterator[DutyDraft]:
    """Yield advice wherever the record may hide a storm. The rain rule gives every figure."""
    rain = rain_rule_of(rule, state)
    if (since := _since(state, rain, checkpoint)) is None:
        return
    for storm, tag in _tagged(possible_storms(state, rain, since), state, rule):
        fall, terms = _rainfall(storm, state, None), rain.at(storm.opened)
        draft = _draft(storm, tag, fall, _doubt(storm, fall, state, terms), state, rain)
        draft.assumed = terms.assumed
        yield draft


def rain_rule_of(rule: Rule, state: SiteState) -> Rule:
    return next(rain for rain in state.rules.using("rain") if rain.book == rule.book)


def _had_airport(storm: Storm) -> bool:
    replaced = (old.via for reading in storm.readings for old in reading.earlier)
    return any(map(is_airport, storm.readings)) or any(map(is_airport_id, replaced))


def _tagged(storms: Sequence[Storm], state: SiteState, rule: Rule) -> Iterator[tuple[Storm, str]]:
    known = [storm for storm in state.log.storms if storm.rule == rule.id]
    return zip(storms, storm_tags(storms, known), strict=True)


def _due(storm: Storm, terms: Terms, state: SiteState) -> tuple[datetime, list[Message]]:
    from_end = terms.option("count_from") == "storm_end"
    return deadline(storm.stop if from_end else storm.opened, terms, state)


def _lenient_deadline(storm: Storm, finder: StormFinder) -> tuple[datetime | None, datetime]:
    """Return when the storm became known, if that was late, and when a lapse can be cited."""
    terms, state = finder.rule.at(storm.opened), finder.state
    late = learned_late_by_all(storm, finder, terms.threshold)
    if terms.option("citable_after") == "storm_end":
        lenient = deadline(storm.stop, terms, state)[0]
    else:
        lenient = citable_after(_due(storm, terms, state)[0], terms, state)
    return late, max(lenient, late + NOTICE_OF_LATE_RAIN) if late else lenient


def _excuse_if_between(draft: DutyDraft, finder: StormFinder, terms: Terms) -> None:
    """Excuse a wet day between two others. Until the next is over, it may still prove to be."""
    state = finder.state
    day = last_day(draft.opened, state.zone)
    before = _reached_on(day - DAY, finder, terms)
    if not (before and applies(state, finder.rule, before) and _reached_on(day, finder, terms)):
        return
    if later := _reached_on(day + DAY, finder, terms):
        draft.ends, draft.nothing_owed = (later, "later_rain"), True
        draft.message = draft.message.noting(state.message("note.between"))
    elif draft.cite_after and not draft.closer and state.now <= state.end_of(day + DAY):
        draft.cite_after = max(draft.cite_after, state.end_of(day + DAY))


def _reached_on(day: date, finder: StormFinder, terms: Terms) -> datetime | None:
    """Return when one source's rain within a calendar day reached the threshold, if it did."""
    state = finder.state
    by_source: dict[str, list[Reading]] = defaultdict(list)
    for reading in ending_within(finder.wet, state.end_of(day - DAY), state.end_of(day)):
        by_source[reading.source].append(reading)
    reaching = (first_to_reach(readings, terms.threshold) for readings in by_source.values())
    return min((reading.end for reading in reaching if reading), default=None)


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
        stop=state.local(storm.lasts_until or storm.stop),
        inches=total_of(storm.readings),
        timing_known=not is_total(storm.opening),
        learned_late=state.local(late) if late else None,
        airport_inches=total_of(filter(is_airport, storm.readings)) or None,
    )


def _draft(
    storm: Storm, tag: str, fall: Rainfall, message: Message, state: SiteState, rule: Rule
) -> DutyDraft:
    """Draft a storm's duty, but for its lenient deadline."""
    pause = pause_at(pauses_of(state, rule), storm.opened)
    due, moved = _due(storm, rule.at(storm.opened), state)
    return DutyDraft(
        tag=tag,
        opened=storm.opened,
        due=due,
        closer=pause.excuse(storm.opened) if pause else storm.closer,
        message=message.noting(*moved),
        nothing_owed=storm.excuse is not None,
        rain=fall,
        rejected=_rejection(storm, state),
        form_fields={"start": fall.start.isoformat()},
    )


def _rejection(storm: Storm, state: SiteState) -> Message | None:
    for rejected in reversed(state.of(NoRunoffRejected)):
        claims = (
            v for v in state.history.versions_by_id[rejected.ref].entries if isinstance(v, NoRunoff)
        )
        if any(claim.start <= storm.opened <= claim.at for claim in claims):
            note = formatting.one_line(rejected.note, 500)
            return state.message("rejected.no_runoff", day=state.day(rejected.at), note=note)
    return None


def _figures(storm: Storm, fall: Rainfall, terms: Terms) -> dict[str, object]:
    return {
        "sources": sources_of(storm.readings),
        "inches": fall.inches,
        "threshold": terms.amount("inches"),
        "start": fall.start,
        "opened": storm.opened,
    }


def _message(storm: Storm, fall: Rainfall, state: SiteState, terms: Terms) -> Message:
    figures = _figures(storm, fall, terms) | {"allowed": terms.allowed}
    if not fall.timing_known:
        return state.message("rain.total", **figures)
    if terms.option("count_from") == "storm_end":
        return state.message("rain.storm_end", stop=storm.stop, **figures)
    more_than = terms.option("threshold") == "more_than"
    return state.message("rain.more_than" if more_than else "rain", **figures)


def _doubt(storm: Storm, fall: Rainfall, state: SiteState, terms: Terms) -> Message:
    figures = _figures(storm, fall, terms) | {"most": plain_sum(storm.readings)}
    if not any(map(is_total, storm.readings)):
        return state.message("rain.overlap", **figures)
    first, later = plain_sum(storm.readings[:-1]), plain_sum(storm.readings[-1:])
    window = terms.whole("window_hours")
    return state.message("rain.split", first=first, later=later, window=window, **figures)
