"""A checkpoint: a moment before which no later reading or inspection can change a rain duty.

The duties that opened before it are settled, and those after it follow from the rain after it.
So news costs the same in November as in April.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import accumulate

from inspector.core.calendar import DAY, HOUR
from inspector.models.entries import (
    DutyWaived,
    Ending,
    Entry,
    Gauge,
    Inspection,
    InspectionsSuspended,
    NoRunoff,
    NoRunoffRejected,
    RainFile,
    SiteChanged,
    Void,
    WorkStarted,
)
from inspector.models.logfile import FORMAT, KnownStorm, LogFile
from inspector.models.site import SiteProfile
from inspector.rules.assess import rain_rules
from inspector.rules.rain.storms import LONGEST_SHORT
from inspector.rules.site_state import SiteState

# A checkpoint is kept this far back, because feeds and phones both report late.
ROOM_FOR_LATECOMERS = DAY
# Every kind but an inspection that the rain clock reads. Each can bear on earlier rain.
REACHING_BACK = (
    DutyWaived,
    Ending,
    Gauge,
    InspectionsSuspended,
    NoRunoff,
    NoRunoffRejected,
    RainFile,
    SiteChanged,
    Void,
)
KEPT = {"id", "kind", "at", "start", "inches", "inspector", "phase"}


def latest_checkpoint(state: SiteState) -> datetime | None:
    """Before it the ground was dry for longer than any rule looks, and had been inspected."""
    if state.watch is None:
        return None
    wet = [reading for reading in state.readings if reading.inches or reading.earlier]
    latest = state.now - ROOM_FOR_LATECOMERS
    moments = list(accumulate((reading.start for reading in reversed(wet)), min, initial=latest))
    inspected, reach = [one.at for one in state.watched(Inspection)], _reach(state)
    for checkpoint, last in zip(moments, reversed(wet), strict=False):
        seen_since = bisect_left(inspected, last.end) < bisect_right(inspected, checkpoint)
        if checkpoint - last.end >= reach and seen_since:
            return checkpoint
    return max(moments[-1], state.checkpoint or moments[-1])


def _reach(state: SiteState) -> timedelta:
    hours = [
        figure.value
        for rule in rain_rules(state)
        for name in ("window_hours", "dry_hours")
        for figure in rule.values[name].figures
    ]
    return timedelta(hours=float(max(hours, default=0))) + LONGEST_SHORT + HOUR


def keeps_checkpoint(entries: Sequence[Entry], checkpoint: datetime) -> bool:
    """Whether these new entries can change no rain duty from before it."""
    return all(
        entry.at > checkpoint and entry.corrects is None and not isinstance(entry, REACHING_BACK)
        for entry in entries
    )


def checkpoint_holds(state: SiteState) -> bool:
    """Not once a reading has come that began before it."""
    return not (
        state.checkpoint and any(r.inches and r.start < state.checkpoint for r in state.readings)
    )


def short_log(
    state: SiteState, checkpoint: datetime, storms: Sequence[KnownStorm]
) -> LogFile | None:
    """Stands in for the whole log in working out the rain duties after a checkpoint, if it can."""
    if not (state.watch and state.start_of_work) or _has_exceptions(state, checkpoint):
        return None
    start = WorkStarted(id=state.start_of_work.id, kind="work_started", at=state.watch)
    entries = [
        type(entry)(**entry.model_dump(include=KEPT))
        for entry in state.entries
        if entry.at >= checkpoint and isinstance(entry, Inspection | Gauge)
    ]
    site = state.log.site
    return LogFile.model_construct(
        format=FORMAT,
        site=SiteProfile(name=site.name, timezone=site.timezone, rulebooks=site.rulebooks),
        entries=[start, *entries],
        storms=[storm for storm in storms if storm.stop > checkpoint],
    )


def _has_exceptions(state: SiteState, checkpoint: datetime) -> bool:
    excused = any(statement.at >= checkpoint for statement in state.of(NoRunoff))
    suspended = any(suspension.end > checkpoint for suspension in state.suspensions)
    waived = any(key.startswith(rule.id) for key in state.waivers for rule in rain_rules(state))
    return bool(excused or suspended or waived or state.close_out or state.of(NoRunoffRejected))
