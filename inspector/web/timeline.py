"""A site's entries in words, with what corrections replaced."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from inspector.models.entries import Check, Defect, Entry, Inspection, SiteChanged
from inspector.models.record import Record
from inspector.models.tables import EntryRow
from inspector.rules.facts import Facts
from inspector.rules.history import Thread
from inspector.rules.practices import catalogue
from inspector.rules.wording import full_date
from inspector.web.field.forms import FORMS
from inspector.web.field.names import name_by_id, title_of
from inspector.web.field.spec import Field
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
        for field in FORMS[entry.kind].fields:
            value = getattr(entry, field.name)
            if value not in (None, "", ()) and (value or field.widget != "flag"):
                brief = field.name not in ("at", "type", "weather", "earth_worked")
                found[field.name] = (field.label, self._in_words(field, value), brief)
            elif field.name == "inches":
                found[field.name] = (field.label, "Unknown", True)
        if isinstance(entry, Defect) and entry.practice:
            found["practice"] = ("Practice", catalogue().name_of(entry.practice), True)
        for check in entry.checks if isinstance(entry, Inspection) else ():
            failed = check.result == "needs_repair"
            found[check.ref, check.practice] = (self._checked(check), RESULTS[check.result], failed)
        return found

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
            return f"{float(value):.12g} {field.unit}"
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
        if entry.device_time and entry.device_time - record.received > CLOCK_DRIFT:
            yield "The phone's clock was ahead"
        elif (
            entry.device_time and min(entry.at, record.received) - entry.device_time > LATE_ARRIVAL
        ):
            yield "The phone's clock was behind"
