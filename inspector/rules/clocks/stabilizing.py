"""Stabilizing ground in two steps: starting once work has stopped, and finishing."""

from collections.abc import Iterator, Sequence

from inspector.core.formatting import one_line
from inspector.models.entries import Entry, StabilizationStarted, Stabilized, Work, WorkStopped
from inspector.rules.books.site_rules import Rule
from inspector.rules.clocks.deadlines import deadline, may_follow
from inspector.rules.clocks.idle import area_key, with_stabilized_lots
from inspector.rules.duty import DutyDraft
from inspector.rules.site_state import SiteState, is_work

Opener = WorkStopped | StabilizationStarted


def start(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    return _steps(state, rule, state.of(WorkStopped), (StabilizationStarted, Stabilized))


def finish(state: SiteState, rule: Rule) -> Iterator[DutyDraft]:
    def counts(entry: Opener) -> bool:
        from_the_stop = rule.at(entry.at).option("count_from") == "work_stopped"
        return from_the_stop == isinstance(entry, WorkStopped)

    openers: list[Opener] = [*state.of(WorkStopped), *state.of(StabilizationStarted)]
    return _steps(state, rule, sorted(filter(counts, openers), key=lambda e: e.at), (Stabilized,))


def _steps(
    state: SiteState, rule: Rule, openers: Sequence[Opener], closers: tuple[type[Entry], ...]
) -> Iterator[DutyDraft]:
    last: dict[str | None, DutyDraft] = {}
    entries = with_stabilized_lots(state)
    for opener in openers:
        running = last.get(area := area_key(opener.area, state))
        if running and (running.closer is None or running.closer.at > opener.at):
            continue  # Saying it again neither adds a duty nor gains time.
        if isinstance(opener, WorkStopped) and _done_already(opener, closers, state):
            continue
        terms, option = rule.at(opener.at), rule.at(opener.at).option("count_from")
        closer = next((e for e in entries if _ends(e, opener, closers, state)), None)
        last[area] = DutyDraft(
            tag=opener.id,
            subject=opener.area,
            opener=opener,
            opened=opener.at,
            due=deadline(opener, terms, state)[0],
            closer=closer,
            message=state.message(
                f"{rule.clock}.{option}" if option else rule.clock,
                area=opener.area and one_line(opener.area),
                since=state.day(opener.at),
                allowed=terms.allowed,
            ),
            form_fields={"area": opener.area} if opener.area else {},
        )
        if isinstance(closer, Work):
            last[area].ends = closer.at, "work_resumed"
        yield last[area]


def _done_already(stop: WorkStopped, closers: tuple[type[Entry], ...], state: SiteState) -> bool:
    """Return whether the step was taken before the stop, and since that ground was last worked."""
    wanted = area_key(stop.area, state)
    for entry in (entry for entry in reversed(with_stabilized_lots(state)) if entry.at < stop.at):
        area = area_key(getattr(entry, "area", None), state)
        if is_work(entry) and (None in (area, wanted) or area == wanted):
            return False
        if isinstance(entry, closers) and area in (None, wanted):
            return True
    return False


def _ends(entry: Entry, opener: Opener, closers: tuple[type[Entry], ...], state: SiteState) -> bool:
    """Return whether an entry does the step for the opener's ground, or works that ground again."""
    area, wanted = area_key(getattr(entry, "area", None), state), area_key(opener.area, state)
    if isinstance(entry, Work):
        return entry.at > opener.at and area == wanted
    covers = isinstance(entry, closers) and area in (None, wanted)
    return covers and may_follow(entry, opener, state)
