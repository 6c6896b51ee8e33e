"""A calm: a moment before which no later reading or inspection can change a rain duty.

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
from inspector.rules.site_state import Facts

# A calm is kept this far back, because feeds and phones both report late.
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


def latest_calm(facts: Facts) -> datetime | None:
    """Before it the ground was dry for longer than any rule looks, and had been inspected."""
    if facts.watch is None:
        return None
    wet = [reading for reading in facts.readings if reading.inches or reading.earlier]
    latest = facts.now - ROOM_FOR_LATECOMERS
    moments = list(accumulate((reading.start for reading in reversed(wet)), min, initial=latest))
    inspected, reach = [one.at for one in facts.watched(Inspection)], _reach(facts)
    for calm, last in zip(moments, reversed(wet), strict=False):
        seen_since = bisect_left(inspected, last.end) < bisect_right(inspected, calm)
        if calm - last.end >= reach and seen_since:
            return calm
    return max(moments[-1], facts.calm or moments[-1])


def _reach(facts: Facts) -> timedelta:
    hours = [
        figure.value
        for rule in rain_rules(facts)
        for name in ("window_hours", "dry_hours")
        for figure in rule.values[name].figures
    ]
    return timedelta(hours=float(max(hours, default=0))) + LONGEST_SHORT + HOUR


def leaves_calm(entries: Sequence[Entry], calm: datetime) -> bool:
    """Whether these new entries can change no rain duty from before it."""
    return all(
        entry.at > calm and entry.corrects is None and not isinstance(entry, REACHING_BACK)
        for entry in entries
    )


def calm_holds(facts: Facts) -> bool:
    """Not once a reading has come that began before it."""
    return not (facts.calm and any(r.inches and r.start < facts.calm for r in facts.readings))


def short_log(facts: Facts, calm: datetime, storms: Sequence[KnownStorm]) -> LogFile | None:
    """Stands in for the whole log in working out the rain duties after a calm, if it can."""
    if not (facts.watch and facts.start_of_work) or _has_exceptions(facts, calm):
        return None
    start = WorkStarted(id=facts.start_of_work.id, kind="work_started", at=facts.watch)
    entries = [
        type(entry)(**entry.model_dump(include=KEPT))
        for entry in facts.entries
        if entry.at >= calm and isinstance(entry, Inspection | Gauge)
    ]
    site = facts.log.site
    return LogFile.model_construct(
        format=FORMAT,
        site=SiteProfile(name=site.name, timezone=site.timezone, rulebooks=site.rulebooks),
        entries=[start, *entries],
        storms=[storm for storm in storms if storm.stop > calm],
    )


def _has_exceptions(facts: Facts, calm: datetime) -> bool:
    excused = any(statement.at >= calm for statement in facts.of(NoRunoff))
    suspended = any(suspension.end > calm for suspension in facts.suspensions)
    waived = any(key.startswith(rule.id) for key in facts.waivers for rule in rain_rules(facts))
    return bool(excused or suspended or waived or facts.close_out or facts.of(NoRunoffRejected))
