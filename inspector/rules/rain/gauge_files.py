"""Works out a gauge's readings from its standing files. A later file wins for its span."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from inspector.core.calendar import HOUR
from inspector.models.entries import Entry, RainFile
from inspector.models.logfile import Reading

Span = tuple[datetime, datetime]


def standing_readings(readings: Sequence[Reading], standing: Mapping[str, Entry]) -> list[Reading]:
    """Drop the readings of void files and those replaced. `standing` is by id, in time order.

    It goes by the files' spans, not their readings, because dry readings are often not loaded.
    """
    if not any(reading.entry for reading in readings):
        return list(readings)
    files = [entry for entry in standing.values() if isinstance(entry, RainFile)]
    later = {file.id: _spans_over(file, files[n + 1 :]) for n, file in enumerate(files)}
    starts = {file.id: file.covers[0] for file in files if file.covers}
    kept = [
        _outside(r, later.get(r.entry, ()), r.start == starts.get(r.entry)) if r.entry else r
        for r in readings
        if r.entry is None or r.entry in standing
    ]
    # A file that states no span replaces only the readings that end when one of its own does.
    order = {file.id: n for n, file in enumerate(files)}
    by_file = sorted((r for r in kept if r and r.entry), key=lambda r: order.get(r.entry or "", 0))
    last = {(r.source, r.end): r for r in by_file}
    return [r for r in kept if r and (r.entry is None or last[r.source, r.end] is r)]


def _spans_over(file: RainFile, others: Sequence[RainFile]) -> list[Span]:
    spans = (other.covers for other in others if other.covers and other.gauge == file.gauge)
    own = file.covers
    return [span for span in spans if not own or (span[0] < own[1] and own[0] < span[1])]


def _outside(reading: Reading, spans: Sequence[Span], is_first: bool) -> Reading | None:
    """Return what is left of a reading. One on a span's edge goes if half of it is inside."""
    for start, end in spans:
        length, inside = (
            reading.end - reading.start,
            min(end, reading.end) - max(start, reading.start),
        )
        if is_first and start <= reading.start < end < reading.end:
            # A sheet does not say when its first reading began, so it follows on from this one.
            reading = reading.model_copy(update={"start": end})
        elif (length and inside * 2 >= length) or (start < reading.end <= end and length <= HOUR):
            return None
    return reading
