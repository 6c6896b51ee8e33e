"""A site's checkpoint: the time before which its inspections' and repairs' duties are final.

A refresh keeps those as they are stored, and reads only the rain after the checkpoint, so that
its cost hardly grows over the years.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import accumulate

from inspector.core.calendar import DAY, HOUR
from inspector.models.entries import Entry, Inspection, LotRenamed, LotsAdded, SiteChanged
from inspector.rules.clocks.registry import CLOCKS
from inspector.rules.duty import Duty
from inspector.rules.rain.storms import LONGEST_SHORT, ending_within
from inspector.rules.site.paper_log import on_paper
from inspector.rules.site.periods import has_relief
from inspector.rules.site_state import SiteState

# The checkpoint stays this far behind now, because feeds and phones both report late.
CHECKPOINT_LAG = DAY
# An entry of these kinds affects rain duties only on its own side of the checkpoint, apart from
# starting the clocks. Any other kind that the rain clock reads can affect both sides.
ONE_SIDED_KINDS = frozenset({"inspection", "gauge", "work", "work_started"})
TWO_SIDED_KINDS = CLOCKS["rain"].kinds - ONE_SIDED_KINDS
# A profile can change any duty, and a lot's name is in the words of its past repairs.
_REWORDING = (SiteChanged, LotsAdded, LotRenamed)


def settled_at(duty: Duty) -> datetime | None:
    """Return the earliest checkpoint that makes a duty final, if any can."""
    return max(duty.opened, duty.closed) if duty.closed and CLOCKS[duty.clock].find_after else None


def latest_checkpoint(state: SiteState, previous: datetime | None = None) -> datetime | None:
    """Return the latest time that follows an inspection and a dry spell longer than any window."""
    # Any rain may mean that a frozen site has thawed, so such a site is always refreshed whole.
    if state.watch is None or state.frozen or has_relief(state):
        return None
    if len(state.entries) < len(state.by_id):  # One stamped by a fast clock has yet to count.
        return None
    found = _after_a_dry_spell(state, previous)
    # A refresh from a checkpoint may not load the start of work, or see that it has only a date.
    is_early = state.rain_watch != state.watch and found < (state.rain_watch or found)
    return None if is_early else found


def _after_a_dry_spell(state: SiteState, previous: datetime | None) -> datetime:
    readings = ending_within(state.readings, previous, state.now) if previous else state.readings
    wet = [reading for reading in readings if reading.inches or reading.earlier]
    latest = state.now - CHECKPOINT_LAG
    moments = list(accumulate((reading.start for reading in reversed(wet)), min, initial=latest))
    inspected, dry_spell = [one.at for one in state.watched(Inspection)], _dry_spell(state)
    for checkpoint, last in zip(moments, reversed(wet), strict=False):
        seen_since = bisect_left(inspected, last.end) < bisect_right(inspected, checkpoint)
        # On paper no duty is left open. `keeps_checkpoint` allows for an inspection in the app.
        if checkpoint - last.end >= dry_spell and (seen_since or on_paper(state, checkpoint)):
            return checkpoint
    return max(moments[-1], previous or moments[-1])


def _dry_spell(state: SiteState) -> timedelta:
    spells = [timedelta()]
    for terms in (version.terms for rule in state.rules.using("rain") for version in rule.versions):
        spells += [terms.hours("window_hours"), terms.hours("dry_hours")]
        # Such a duty also depends on the whole calendar day before it and the one after.
        spells += [2 * DAY] if terms.option("long_storms") == "first_and_last_day" else []
    return max(spells) + LONGEST_SHORT + HOUR


def keeps_checkpoint(entries: Sequence[Entry], checkpoint: datetime, state: SiteState) -> bool:
    """Return False if a new entry could change a duty that is settled by the checkpoint."""
    if on_paper(state, checkpoint) and any(isinstance(e, Inspection) for e in entries):
        return False
    return not any(
        e.at <= checkpoint or e.corrects or e.kind in TWO_SIDED_KINDS or isinstance(e, _REWORDING)
        for e in entries
    )


def checkpoint_holds(state: SiteState, checkpoint: datetime) -> bool:
    """Return False if a wet reading spans the checkpoint."""
    return not any(r.inches and r.start < checkpoint < r.end for r in state.readings)
