"""Checks a log file's rain against the readings that its chain has sealed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from inspector.core.errors import UserError
from inspector.core.formatting import TimeFormatter, count
from inspector.evidence.manifest import LOG
from inspector.logbook.sealed_rain import (
    Slot,
    Slots,
    by_slot,
    same_readings,
    sealed_in,
    storm_slots,
)
from inspector.models.entries import Ending
from inspector.models.logfile import LogFile, Reading, Revision
from inspector.models.record import Record
from inspector.rules.rain.sources import CITY_GAUGE, NAMES, RADAR
from inspector.rules.site.corrections import build_history_unchecked
from inspector.rules.site_state import SiteState

MOST_NAMED = 10


@dataclass(frozen=True)
class Change:
    """A slot that record `seq` sealed again, with other readings than record `earlier_seq` had."""

    slot: Slot
    earlier_seq: int
    seq: int
    was: list[Reading]
    now: list[Reading]

    @property
    def is_revision(self) -> bool:
        """Whether every figure that was sealed is still there, if only as an earlier one."""
        return all(any(_revises(new, old) for new in self.now) for old in self.was)

    @property
    def is_redated(self) -> bool:
        """Whether a figure's time of arrival has changed, which can move a lenient deadline."""
        return any(all(_redated(new, old) for new in self.now) for old in self.was)


def _versions(reading: Reading) -> list[Revision | Reading]:
    versions: list[Revision | Reading] = [*reading.earlier, reading]
    return [one for one in versions if one.inches is not None]


def _revises(new: Reading, old: Reading) -> bool:
    before, after = ([(v.inches, v.via, v.grid) for v in _versions(r)] for r in (old, new))
    return after[: len(before)] == before and (new.start == old.start or after != before)


def _redated(new: Reading, old: Reading) -> bool:
    pairs = zip(_versions(old), _versions(new), strict=False)
    return any(was.known and was.known != now.known for was, now in pairs)


class SealedRain:
    """The rain in a chain that has been verified."""

    def __init__(self, log: LogFile, records: Sequence[Record]) -> None:
        self.log, self.records = log, records
        self.say = TimeFormatter(ZoneInfo(log.site.timezone))
        self.latest: Slots = {}
        self.first_seq: dict[Slot, int] = {}
        self.last_seq: dict[Slot, int] = {}
        self.changes: list[Change] = []
        for record in records:
            for slot, readings in sealed_in(record).items():
                if was := self.latest.get(slot):
                    self.changes.append(
                        Change(slot, self.last_seq[slot], record.seq, was, readings)
                    )
                self.latest[slot], self.last_seq[slot] = readings, record.seq
                self.first_seq.setdefault(slot, record.seq)

    def check(self, exported: datetime, receipts: Sequence[int], *, same_rules: bool) -> list[str]:
        """Raise UserError if a reading was altered. Return what the reader should know of the rest.

        `receipts` are the numbers of the records that the reader holds receipts for.
        """
        listed = by_slot(self.log.rain)
        for slot, sealed in self.latest.items():
            if not same_readings(sealed, listed.get(slot, [])):
                raise UserError(
                    f"{LOG}: {self._name(slot)} differs from what record {self.last_seq[slot]} "
                    f"sealed, which was {_figures(sealed)}."
                )
        unsealed = sorted(storm_slots(SiteState(self.log, exported)).keys() - self.latest.keys())
        # An export seals every storm, but another version's rules may have found other storms.
        if unsealed and self.latest and same_rules:
            raise UserError(f"{LOG}: {self._name(unsealed[0])} is in a storm, but is not sealed.")
        notes = [*self._changes(receipts), *self._added(receipts), *self._vouched(receipts)]
        if unsealed:
            notes.insert(0, f"Not sealed: {count(len(unsealed), 'reading')} of rain in a storm.")
        return notes

    def _changes(self, receipts: Sequence[int]) -> Iterator[str]:
        for change in self.changes:
            since_receipt = any(change.earlier_seq <= seq < change.seq for seq in receipts)
            words = (
                f"{self._name(change.slot)} was {_figures(change.was)} (record "
                f"{change.earlier_seq}), and is {_figures(change.now)} (record {change.seq})"
            )
            if _figures(change.was) == _figures(change.now):
                words += ", with another feed, grid file or time"
            if change.is_revision and change.is_redated:
                # Only a repair of the server's clock does this, and the chain cannot show one.
                yield f"Warning: {words}. Its time of arrival differs: ask if a clock was mended."
            elif change.is_revision:
                if since_receipt:
                    yield f"Revised since the receipt: {words}."
            elif self._fell_after_close_out(change):
                yield f"Dropped, since the site had been closed before it fell: {words}."
            elif since_receipt:
                raise UserError(f"{LOG}: {words}, which keeps no revision. It has been altered.")
            else:
                yield f"Warning: {words}, which keeps no revision."

    def _fell_after_close_out(self, change: Change) -> bool:
        """Return whether a close-out that stood at the time took a shared reading away."""
        if change.now or change.slot.source not in (RADAR, CITY_GAUGE):
            return False
        entries = [record.entry for record in self.records[1 : change.seq + 1]]
        # The record that seals may be the first of a request, so a later one counts too.
        received = self.records[change.seq].received
        entries += [r.entry for r in self.records[change.seq + 1 :] if r.received == received]
        histories = (build_history_unchecked(e) for e in (entries[: change.seq], entries))
        live = (entry for history in histories for entry in history.live)
        return any(isinstance(entry, Ending) and entry.at < change.slot.end for entry in live)

    def _added(self, receipts: Sequence[int]) -> Iterator[str]:
        """Name rain that fell before the last receipt, but joined a storm only after it."""
        last = max(receipts, default=None)
        before = self.records[last].received if last is not None else None
        late = (slot for slot, seq in sorted(self.first_seq.items()) if seq > (last or 0))
        slots = [slot for slot in late if before and slot.end <= before]
        for slot in slots[:MOST_NAMED]:
            figures = _figures(self.latest[slot])
            yield f"Warning: {self._name(slot)} ({figures}) was added since the receipt."
        if more := len(slots[MOST_NAMED:]):
            yield f"Warning: so were {count(more, 'more reading')} that ended before the receipt."

    def _vouched(self, receipts: Sequence[int]) -> Iterator[str]:
        if receipts and self.latest:
            covered = sum(seq <= max(receipts) for seq in self.first_seq.values())
            yield (
                f"Of {count(len(self.latest), 'sealed reading')} of rain, {covered:,} "
                f"had been sealed by record {max(receipts)}."
            )

    def _name(self, slot: Slot) -> str:
        source = NAMES.get(slot.source, ascii(slot.source))
        return f"the reading by {source} that ends {self.say.stamp(slot.end)}"


def _figures(readings: Sequence[Reading]) -> str:
    figures = ("unknown" if r.inches is None else f"{float(r.inches)} in" for r in readings)
    return " and ".join(figures) or "no rain"
