"""What revised and delayed rain figures mean for a storm: its key, and when it became known."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from inspector.models.logfile import KnownStorm, Reading
from inspector.rules.storms import Storm

# Feeds lag. Until an hour is this old it is merely absent; afterwards it is unknown, or late.
FEED_LAG = timedelta(hours=6)


def storm_tags(storms: Sequence[Storm], known: Sequence[KnownStorm]) -> list[str]:
    """A tag for each storm: that of the known storm which it overlaps, or else a new one."""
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


def learned_late(storm: Storm, threshold: Decimal) -> datetime | None:
    """When the figures first showed the storm, if an outage or a revision held that back."""
    if any(reading.known is None for reading in storm.readings):
        return None
    standing: dict[int, Decimal] = {}
    for known, index, inches in _figures(storm.readings):
        revised = index in standing
        standing[index] = inches
        if sum(standing.values()) >= threshold:
            return known if revised or known - storm.opened > FEED_LAG else None
    return None


def _figures(readings: Sequence[Reading]) -> list[tuple[datetime, int, Decimal]]:
    figures = []
    for index, reading in enumerate(readings):
        figures += [(old.known, index, old.inches) for old in reading.earlier]
        figures.append((reading.known or reading.end, index, reading.inches or Decimal(0)))
    # Where one reply brings both, new hours go first: a revision that was not needed is no cause.
    return sorted(figures, key=lambda f: (f[0], bool(readings[f[1]].earlier), f[1]))
