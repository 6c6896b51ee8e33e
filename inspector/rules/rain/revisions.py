"""What revised and delayed rain figures mean for a storm: its key, and when it became known."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import accumulate

from inspector.core.calendar import HOUR
from inspector.models.entries import Entry
from inspector.models.logfile import KnownStorm, Reading
from inspector.rules.rain.storms import Storm, StormFinder, ending_within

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


def learned_late(storm: Storm, threshold: Decimal, inspections: Sequence[Entry]) -> datetime | None:
    """Since when the figures have called for this inspection, if that was not in good time."""
    if any(reading.known is None for reading in storm.readings):
        return None
    standing: dict[datetime, Decimal] = {}
    since, by_revision = None, False
    for known, end, inches in _figures(storm.reported):
        revised, standing[end] = end in standing, inches
        if not _calls_for_it(standing, storm, threshold, inspections):
            since = None
        elif since is None:
            since, by_revision = known, revised
    return since if since and (by_revision or since - storm.opened > FEED_LAG) else None


def learned_late_by_all(storm: Storm, finder: StormFinder, threshold: Decimal) -> datetime | None:
    """A late file or gauge gives no more time for a storm that another source had shown."""
    rivals = (
        _as_seen(ending_within(readings, storm.start - HOUR, storm.stop + HOUR), storm, threshold)
        for source, readings in finder.wet_short.items()
        if source != storm.opening.source
    )
    if (own := learned_late(storm, threshold, finder.inspections)) is None:
        return None
    others = [learned_late(seen, threshold, finder.inspections) for seen in rivals if seen]
    return None if None in others else min([own, *filter(None, others)])


def _as_seen(readings: Sequence[Reading], storm: Storm, threshold: Decimal) -> Storm | None:
    sums = zip(readings, accumulate(r.inches or Decimal(0) for r in readings), strict=True)
    opening = next((reading for reading, so_far in sums if so_far >= threshold), None)
    return Storm(opening, storm.stop, [*readings], [*readings], storm.closer) if opening else None


def _calls_for_it(
    standing: dict[datetime, Decimal],
    storm: Storm,
    threshold: Decimal,
    inspections: Sequence[Entry],
) -> bool:
    """Figures that opened it earlier, in time for an inspection that no longer counts, did not."""
    ends = sorted(standing)
    sums = zip(ends, accumulate(standing[end] for end in ends), strict=True)
    opened = next((end for end, so_far in sums if so_far >= threshold), None)
    if opened is None or opened >= storm.opened:
        return opened is not None
    return not any(
        opened - HOUR < i.at < storm.opened and i is not storm.closer for i in inspections
    )


def _figures(readings: Sequence[Reading]) -> list[tuple[datetime, datetime, Decimal]]:
    """Each (known, end, inches), in order of arrival."""
    figures = []
    for reading in readings:
        versions = [(old.known, old.inches) for old in reading.earlier]
        versions.append((reading.known or reading.end, reading.inches or Decimal(0)))
        for number, (known, inches) in enumerate(versions):
            # Within one reply: new hours, then raised ones, then lowered ones. A revision that
            # was not needed is then no cause, and rain moved between hours never seems to lapse.
            rank = 0 if number == 0 else 1 if inches > versions[number - 1][1] else 2
            figures.append((known, rank, reading.end, inches))
    return [(known, end, inches) for known, _, end, inches in sorted(figures)]
