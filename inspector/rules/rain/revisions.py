"""What revised and delayed rain figures mean for a storm: its key, and when it became known."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import pairwise

from inspector.core.calendar import HOUR
from inspector.models.entries import Entry
from inspector.models.logfile import KnownStorm, Reading
from inspector.rules.rain.storms import Storm, StormFinder, ending_within
from inspector.rules.rain.sums import first_to_reach

# Feeds lag. Until an hour is this old it is merely absent; afterwards it is unknown, or late.
FEED_LAG = timedelta(hours=6)


def storm_tags(storms: Sequence[Storm], known: Sequence[KnownStorm]) -> list[str]:
    """Tag each storm, reusing the tag of a known storm that it overlaps."""
    own = [_new_tag(storm) for storm in storms]
    spare = {earlier.key.partition(":")[2]: earlier for earlier in known}
    kept = {tag for tag in own if spare.pop(tag, None)}
    tags = []
    for storm, tag in zip(storms, own, strict=True):
        if tag not in kept:
            same = [t for t, k in spare.items() if k.start < storm.stop and storm.start < k.stop]
            tag = min(same, key=lambda t: abs(spare[t].opened - storm.opened), default=tag)
            spare.pop(tag, None)
        tags.append(tag)
    return tags


def _new_tag(storm: Storm) -> str:
    return storm.opened.astimezone(UTC).replace(tzinfo=None).isoformat() + "Z"


def learned_late(storm: Storm, threshold: Decimal, inspections: Sequence[Entry]) -> datetime | None:
    """Return when the figures first called for this inspection, if late or by a revision."""
    if any(reading.known is None for reading in storm.readings):
        return None
    on_time = storm.opened + FEED_LAG
    if all(not r.earlier and (r.known or r.end) <= on_time for r in storm.reported):
        return None
    current: dict[int, Reading] = {}
    since, by_revision = None, False
    readings = sorted(storm.reported, key=lambda reading: (reading.end, reading.start))
    for known, index, version in _figures(readings):
        revised, current[index] = index in current, version
        so_far = [current[index] for index in sorted(current)]
        if not _requires_inspection(so_far, storm, threshold, inspections):
            since = None
        elif since is None:
            since, by_revision = known, revised
    return since if since and (by_revision or since - storm.opened > FEED_LAG) else None


def learned_late_by_all(storm: Storm, finder: StormFinder, threshold: Decimal) -> datetime | None:
    """Return when the storm became known, unless any source showed it on time."""
    other_sources = (
        _storm_in(ending_within(readings, storm.start - HOUR, storm.stop + HOUR), storm, threshold)
        for source, readings in finder.wet_short.items()
        if source != storm.opening.source
    )
    if (own := learned_late(storm, threshold, finder.inspections)) is None:
        return None
    others = [learned_late(seen, threshold, finder.inspections) for seen in other_sources if seen]
    return None if None in others else min([own, *filter(None, others)])


def _storm_in(readings: Sequence[Reading], storm: Storm, threshold: Decimal) -> Storm | None:
    opening = first_to_reach(readings, threshold)
    return Storm(opening, storm.stop, [*readings], [*readings], storm.closer) if opening else None


def _requires_inspection(
    readings: Sequence[Reading], storm: Storm, threshold: Decimal, inspections: Sequence[Entry]
) -> bool:
    """Return whether the figures opened a duty that no earlier inspection had already met."""
    opening = first_to_reach(readings, threshold)
    if opening is None or opening.end >= storm.opened:
        return opening is not None
    return not any(
        opening.end - HOUR < i.at < storm.opened and i is not storm.closer for i in inspections
    )


def _figures(readings: Sequence[Reading]) -> list[tuple[datetime, int, Reading]]:
    """Return each version of each reading as (known, its index, version), in order of arrival."""
    figures = []
    for index, reading in enumerate(readings):
        versions = [(old.known, old.inches) for old in reading.earlier]
        versions.append((reading.known or reading.end, reading.inches or Decimal(0)))
        del versions[: _came_back_at(reading)]
        for number, (known, inches) in enumerate(versions):
            # Within one reply, apply new hours, then raised, then lowered. That way a needless
            # revision is not blamed, and rain moved between hours never dips below the threshold.
            rank = 0 if number == 0 else 1 if inches > versions[number - 1][1] else 2
            figures.append((known, rank, index, inches))
    return [
        (known, index, _with_inches(readings[index], inches))
        for known, _, index, inches in sorted(figures)
    ]


def _came_back_at(reading: Reading) -> int:
    """Return the last version that repeats the one before: the hour was unknown in between."""
    if not reading.earlier:
        return 0
    figures = [(old.inches, old.via, old.grid) for old in reading.earlier]
    pairs = enumerate(pairwise([*figures, (reading.inches, reading.via, reading.grid)]), 1)
    return max((number for number, (one, other) in pairs if one == other), default=0)


def _with_inches(reading: Reading, inches: Decimal) -> Reading:
    return reading if reading.inches == inches else reading.model_copy(update={"inches": inches})
