"""Builds a site's timeline: each entry as text, with the values that corrections replaced."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from inspector.core.languages import tr
from inspector.logbook.display.entry_fields import EntryFormatter
from inspector.logbook.display.entry_names import heading_of, reason_for
from inspector.logbook.display.site_profile import describe_profile
from inspector.models.entries import Entry, Round, SiteChanged
from inspector.models.record import Record, SealedRow
from inspector.rules.duty import Duty
from inspector.rules.site.corrections import EntryVersions
from inspector.rules.site.orders import ban_name, banned_by
from inspector.rules.site_state import SiteState

# Smaller differences are normal: a form takes time to fill in, and clocks drift.
LATE_ARRIVAL = timedelta(hours=1)
CLOCK_DRIFT = timedelta(minutes=5)


@dataclass(frozen=True)
class Detail:
    """One field's current value, and the values that it replaced."""

    label: str
    value: str | None
    replaced: tuple[str, ...]
    brief: bool
    key: object = None  # The field's name, or for a check its control and practice.
    failed: bool = False
    english: bool = False

    @property
    def lead(self) -> str:
        """Return the label as it stands before its value. A question takes no colon."""
        return self.label if self.label.endswith("?") else f"{self.label}:"


@dataclass(frozen=True)
class Event:
    versions: EntryVersions
    entry: Entry
    rows: list[SealedRow]
    title: str
    details: list[Detail]
    marks: list[str]
    breach: str | None

    @property
    def seq(self) -> int:
        return self.rows[0].seq

    @property
    def why_voided(self) -> str:
        return reason_for(self.versions.void) if self.versions.void else ""

    @property
    def dropped_photos(self) -> list[str]:
        named = dict.fromkeys(digest for v in self.versions.entries for digest in v.photos)
        return [digest for digest in named if digest not in self.entry.photos]


class Timeline:
    def __init__(self, rows: Sequence[SealedRow], state: SiteState, duties: Iterable[Duty]) -> None:
        self.state, self.formatter = state, EntryFormatter(state, duties)
        self.rows = {row.entry_id: row for row in rows}
        self.profiles = [row for row in rows if row.kind == "site_changed"]

    def newest_first(self) -> list[EntryVersions]:
        """List the entries newest first, keeping one visit's entries in their own order."""
        shown = (v for v in self.state.history.versions_by_id.values() if v.latest.kind != "void")
        return sorted(shown, key=self._counted_at, reverse=True)

    def _counted_at(self, versions: EntryVersions) -> datetime:
        return (self.state.by_id.get(versions.id) or self.state.history.as_counted(versions)).at

    def about(self, entry_id: str) -> list[Event]:
        """List the entries that were recorded during this one, or that follow it up."""
        first_ids = self.state.history.first_ids
        return [
            self.event(versions)
            for versions in reversed(self.newest_first())
            if any(
                first_ids[ref] == entry_id
                for name, ref, _ in versions.latest.links()
                if name != "checks"
            )
        ]

    def event_of(self, entry_id: str) -> Event:
        return self.event(self.state.history.versions_of(entry_id))

    def event(self, versions: EntryVersions, *, brief: bool = False) -> Event:
        """Describe an entry. With `brief`, only the details so marked are sure to be there."""
        rows = [self.rows[version.id] for version in versions.entries]
        entry = self.state.history.as_counted(versions)
        marks = [*self._arrival(rows[0].record, entry), *self._marks(rows[-1].record)]
        ban = None if versions.void else banned_by(entry, self.state)
        breach = tr("Work under {ban}", ban=ban_name(ban)) if ban else None
        # A correction makes any detail that it changes a brief one.
        details = self._details(versions, brief=brief and len(rows) == 1)
        return Event(versions, entry, rows, heading_of(entry, self.state), details, marks, breach)

    def _details(self, versions: EntryVersions, *, brief: bool) -> list[Detail]:
        if isinstance(versions.latest, SiteChanged):
            return self._profile_change(versions.latest)
        texts = [self.formatter.parts(version, brief=brief) for version in versions.entries]
        details = []
        for key in dict.fromkeys(key for text in reversed(texts) for key in text):
            last = next(text[key] for text in reversed(texts) if key in text)
            *earlier, value = (text[key].value if key in text else None for text in texts)
            replaced = tuple(dict.fromkeys(old or "" for old in earlier if old != value))
            shown, failed = last.brief or bool(replaced), last.failed and value is not None
            details.append(Detail(last.label, value, replaced, shown, key, failed, last.english))
        return details

    def _profile_change(self, change: SiteChanged) -> list[Detail]:
        seq = self.rows[change.id].seq
        earlier = [row.record.entry for row in self.profiles if row.seq < seq][-1]
        old = describe_profile(earlier.site, self.state) if isinstance(earlier, SiteChanged) else {}
        new = describe_profile(change.site, self.state)
        details = [Detail(tr("Note"), change.note, (), True)] if change.note else []
        if change.position_was_wrong:
            details.append(
                Detail(tr("Past rain"), tr("Read again: the position was wrong"), (), True)
            )
        return details + [
            Detail(tr(label), new.get(label), (old.get(label, ""),), True)
            for label in {**new, **old}
            if old.get(label) != new.get(label)
        ]

    def _arrival(self, first: Record, counted: Entry) -> Iterator[str]:
        """Flag an imported or late entry by its first version, so that no correction hides it."""
        if first.imported_by:
            yield tr("Imported by {name}, author as stated", name=first.imported_by)
        if first.received - min(first.entry.at, counted.at) > LATE_ARRIVAL:
            yield tr("Received {when}", when=self.state.say.stamp(first.received))

    def _marks(self, record: Record) -> Iterator[str]:
        entry, say = record.entry, self.state.say
        same_day = entry.untimed and self.state.day(entry.at) == self.state.day(record.received)
        if entry.at - record.received > CLOCK_DRIFT and not same_day:
            yield tr(
                "Dated {when}, after it arrived, so it counts from its arrival",
                when=say.stamp(entry),
            )
        if error := _clock_error(record):
            yield error
        if isinstance(entry, Round) and entry.from_paper:
            yield tr("Entered from paper")
        closed = self.state.close_out
        if (
            closed
            and not entry.outlives_close_out
            and entry.at < closed.at
            and record.seq > self.rows[closed.id].seq
        ):
            yield tr("Recorded after the site was closed out")


def _clock_error(record: Record) -> str | None:
    signed, sent = record.entry.device_time, record.sender_time
    if any(clock - record.received > CLOCK_DRIFT for clock in (signed, sent) if clock):
        return tr("The phone's clock was ahead")
    if sent and record.received - sent > CLOCK_DRIFT:
        return tr("The phone's clock was behind")
    if signed and min(record.entry.at, record.received) - signed > LATE_ARRIVAL:
        return tr("The phone's clock was behind")
    return None
