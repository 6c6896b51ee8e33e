"""A site's entries in words, with what corrections replaced."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from inspector.models.entries import Check, Defect, Entry, Pin, Plan, Round, SiteChanged
from inspector.models.record import Record
from inspector.models.tables import EntryRow
from inspector.rules.facts import Facts
from inspector.rules.history import Thread
from inspector.rules.practices import catalogue
from inspector.rules.wording import count, full_date
from inspector.web.field.forms import FORMS
from inspector.web.field.names import name_by_id, title_of
from inspector.web.field.spec import NOTE, Field, when
from inspector.web.profile import describe_profile

RESULTS = {"ok": "OK", "needs_repair": "Needs repair", "not_applicable": "Not applicable"}
# Gaps under these are ordinary: a form takes a while, and no two clocks agree exactly.
LATE_ARRIVAL = timedelta(hours=1)
CLOCK_DRIFT = timedelta(minutes=5)


@dataclass(frozen=True)
class Detail:
    """One field: what it says now, and what it said before."""

    label: str
    value: str | None
    replaced: tuple[str, ...]
    brief: bool


@dataclass(frozen=True)
class Event:
    thread: Thread
    entry: Entry
    rows: list[EntryRow]
    title: str
    details: list[Detail]
    marks: list[str]

    @property
    def seq(self) -> int:
        return self.rows[0].seq

    @property
    def dropped_photos(self) -> list[str]:
        named = dict.fromkeys(digest for v in self.thread.versions for digest in v.photos)
        return [digest for digest in named if digest not in self.entry.photos]


class Timeline:
    def __init__(self, rows: Sequence[EntryRow], facts: Facts) -> None:
        self.facts = facts
        self.rows = {row.entry_id: row for row in rows}
        self.profiles = [row for row in rows if row.kind == "site_changed"]

    def threads(self) -> list[Thread]:
        """Newest first, with one visit's entries in their own order."""
        history = self.facts.history
        shown = [thread for thread in history.threads.values() if thread.latest.kind != "void"]
        return sorted(shown, key=lambda thread: history.as_counted(thread).at, reverse=True)

    def about(self, entry_id: str) -> list[Event]:
        """The entries that were recorded during this one, or that follow it up."""
        first_ids = self.facts.history.first_ids
        return [
            self.event(thread)
            for thread in reversed(self.threads())
            if any(
                first_ids[ref] == entry_id
                for name, ref, _ in thread.latest.links()
                if name != "checks"
            )
        ]

    def event_of(self, entry_id: str) -> Event:
        return self.event(self.facts.history.thread(entry_id))

    def event(self, thread: Thread) -> Event:
        rows = [self.rows[version.id] for version in thread.versions]
        entry = self.facts.history.as_counted(thread)
        marks = list(self._marks(rows[-1].record))
        return Event(thread, entry, rows, title_of(entry.kind), self._details(thread), marks)

    def _details(self, thread: Thread) -> list[Detail]:
        if isinstance(thread.latest, SiteChanged):
            return self._profile_change(thread.latest)
        versions = [self._describe(version) for version in thread.versions]
        details = []
        for key in dict.fromkeys(key for version in reversed(versions) for key in version):
            values = [version.get(key, (None, None, False)) for version in versions]
            label = next(found[0] for found in reversed(values) if found[0])
            *earlier, (_, value, brief) = values
            replaced = tuple(dict.fromkeys(v or "" for _, v, _ in earlier if v != value))
            details.append(Detail(label, value, replaced, brief or bool(replaced)))
        return details

    def _describe(self, entry: Entry) -> dict[object, tuple[str, str, bool]]:
        """Each field's label, its value in words, and whether a short listing shows it."""
        found: dict[object, tuple[str, str, bool]] = {}
        for field in FORMS[entry.kind].fields if entry.kind in FORMS else (when(), NOTE):
            value = getattr(entry, field.name, None)
            if value not in (None, "", ()) and (value or field.widget != "flag"):
                brief = field.name not in ("at", "type", "weather", "earth_worked", "paper")
                found[field.name] = (field.label, self._in_words(field, value), brief)
            elif field.name == "inches":
                found[field.name] = (field.label, "Unknown", True)
        for check in entry.checks if isinstance(entry, Round) else ():
            result = RESULTS[check.result]
            result += f": {_numbers(check.units)}. The rest are OK" if check.units else ""
            failed = check.result == "needs_repair"
            found[check.ref, check.practice] = (self._checked(check), result, failed)
        return found | {part[0]: part for part in self._without_inputs(entry)}

    def _without_inputs(self, entry: Entry) -> Iterator[tuple[str, str, bool]]:
        if isinstance(entry, Defect) and entry.practice:
            yield "Practice", catalogue().name_of(entry.practice), True
        if isinstance(entry, Defect) and entry.units:
            yield "Which", _numbers(entry.units), True
        if isinstance(entry, Plan):
            yield "File", f"{entry.name}, {count(len(entry.sheets), 'sheet')}", True
        if isinstance(entry, Pin):
            yield "Pinned", name_by_id(entry.ref, self.facts), True
            yield "Place on the sheet", f"{entry.x:.0%} across, {entry.y:.0%} down", False
        if isinstance(entry, Round) and entry.certification:
            yield "Signed", f"{entry.author or 'Its author'}: “{entry.certification}”", False
        if place := entry.position:
            within = f", within {place.accuracy_m:,.0f} m" if place.accuracy_m else ""
            yield "Phone's position", f"{place.latitude:.5f}, {place.longitude:.5f}{within}", False
        for number, digest in enumerate(entry.photos, 1):
            if digest in entry.captions:
                yield f"Caption of photo {number}", entry.captions[digest], False

    def _checked(self, check: Check) -> str:
        if check.ref:
            return name_by_id(check.ref, self.facts)
        return catalogue().name_of(check.practice or "")

    def _in_words(self, field: Field, value: Any) -> str:
        if isinstance(value, tuple):
            return "; ".join(self._in_words(field, one) for one in value)
        if field.widget in ("pick", "picks"):
            return name_by_id(value, self.facts)
        if isinstance(value, bool):
            return "Yes" if value else "No"
        if isinstance(value, date):
            return self.facts.say.stamp(value) if isinstance(value, datetime) else full_date(value)
        if field.widget == "number":
            return f"{float(value):.12g} {field.unit}".strip()
        return field.choices.get(value, str(value))

    def _profile_change(self, change: SiteChanged) -> list[Detail]:
        seq = self.rows[change.id].seq
        earlier = [row.record.entry for row in self.profiles if row.seq < seq][-1]
        old = describe_profile(earlier.site) if isinstance(earlier, SiteChanged) else {}
        new = describe_profile(change.site)
        details = [Detail("Note", change.note, (), True)] if change.note else []
        return details + [
            Detail(label, new.get(label), (old.get(label, ""),), True)
            for label in {**new, **old}
            if old.get(label) != new.get(label)
        ]

    def _marks(self, record: Record) -> Iterator[str]:
        entry, say = record.entry, self.facts.say
        if record.imported_by:
            yield f"Imported by {record.imported_by}, author as stated"
        elif record.received - entry.at > LATE_ARRIVAL and not entry.corrects:
            yield f"Received {say.stamp(record.received)}"
        if entry.at - record.received > CLOCK_DRIFT:
            yield f"Dated {say.stamp(entry.at)}, after it arrived, so it counts from its arrival"
        if fault := _clock_fault(record):
            yield f"The phone's clock was {fault}"
        if isinstance(entry, Round) and entry.paper:
            yield "Entered from paper"
        closed = self.facts.close_out
        if closed and entry.at < closed.at and record.seq > self.rows[closed.id].seq:
            yield "Recorded after the site was closed out"


def _clock_fault(record: Record) -> str | None:
    signed, sent = record.entry.device_time, record.sender_time
    if any(clock - record.received > CLOCK_DRIFT for clock in (signed, sent) if clock):
        return "ahead"
    if sent and record.received - sent > CLOCK_DRIFT:
        return "behind"
    if signed and min(record.entry.at, record.received) - signed > LATE_ARRIVAL:
        return "behind"
    return None


def _numbers(units: Sequence[int]) -> str:
    return f"no. {', '.join(map(str, units))}"
