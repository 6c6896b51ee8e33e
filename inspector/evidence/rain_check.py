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
from inspector.models.entries import Ending, SiteChanged
from inspector.models.logfile import LogFile, Reading
from inspector.models.record import Record
from inspector.rules.rain.sources import CITY_GAUGE, RADAR
from inspector.rules.site_state import SiteState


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


def _revises(new: Reading, old: Reading) -> bool:
    before, after = ([*(v.inches for v in r.earlier), r.inches] for r in (old, new))
    return after[: len(before)] == before and (new.start == old.start or after != before)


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
        notes = [f"Not sealed: {count(len(unsealed), 'reading')} of rain in a storm."] * bool(
            unsealed
        )
        return [*notes, *self._changes(receipts), *self._vouched(receipts)]

    def _changes(self, receipts: Sequence[int]) -> Iterator[str]:
        for change in self.changes:
            since_receipt = any(change.earlier_seq <= seq < change.seq for seq in receipts)
            words = (
                f"{self._name(change.slot)} was {_figures(change.was)} (record "
                f"{change.earlier_seq}), and is {_figures(change.now)} (record {change.seq})"
            )
            if _figures(change.was) == _figures(change.now):
                words += ", with another feed, grid file or time"
            if change.is_revision:
                yield from [f"Revised since the receipt: {words}."] if since_receipt else []
            elif cause := self._cause(change):
                yield f"Replaced after {cause}: {words}."
            elif since_receipt:
                raise UserError(f"{LOG}: {words}, which keeps no revision. It has been altered.")
            else:
                yield f"Warning: {words}, which keeps no revision."

    def _cause(self, change: Change) -> str | None:
        """Name the record, if any, that gave the product reason to drop a shared reading."""
        slot = change.slot
        for record in self.records[: change.seq + 1]:
            entry = record.entry
            mistyped = isinstance(entry, SiteChanged) and entry.position_was_wrong
            if mistyped and slot.source == RADAR and change.was[0].start < record.received:
                return f"record {record.seq} corrected the site's position"
            ended = isinstance(entry, Ending) and entry.at < slot.end
            if ended and not change.now and slot.source in (RADAR, CITY_GAUGE):
                return f"record {record.seq} closed the site before it fell"
        return None

    def _vouched(self, receipts: Sequence[int]) -> Iterator[str]:
        if receipts and self.latest:
            covered = sum(seq <= max(receipts) for seq in self.first_seq.values())
            yield (
                f"Of {count(len(self.latest), 'sealed reading')} of rain, {covered:,} "
                f"had been sealed by record {max(receipts)}."
            )

    def _name(self, slot: Slot) -> str:
        return f"the reading of {slot.source!a} that ends {self.say.stamp(slot.end)}"


def _figures(readings: Sequence[Reading]) -> str:
    figures = ("unknown" if r.inches is None else f"{float(r.inches)} in" for r in readings)
    return " and ".join(figures) or "no rain"
