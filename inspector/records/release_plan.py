"""Applies staff's decisions to the records. The preview and the zip are both made from this."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlmodel import Session, col, select

from inspector.core.formatting import full_date
from inspector.core.languages import ENGLISH, speaking
from inspector.core.runtime import Runtime
from inspector.logbook.display.redaction import contacts_in
from inspector.models.tables import RecordsDecision, RecordsRequest
from inspector.records import files
from inspector.records.gather import Gathered, gather
from inspector.records.items import Item, Row, key_of
from inspector.records.redactor import Phrase, Redactor, phrases_of

BY_STAFF = ("Recorded by", "Filed", "Closed", "Files")  # Rows that hold no one's own words.
BY_COMPLAINANT = ("Text", "Place")
COMPLAINANT = "Identifies a complainant."


@dataclass
class Planned:
    """An item as it will go. Every text here is redacted. `source` is not."""

    number: int
    source: Item
    title: str
    when: str
    rows: list[Row] = field(default_factory=list)
    withheld: str = ""  # The reason.
    redactions: set[str] = field(default_factory=set)  # Their reasons, as they were typed.
    doubtful: bool = False  # Staff may send it all the same.


@dataclass
class ReleasePlan:
    request: RecordsRequest
    cover: list[Row]
    places: list[tuple[str, list[Planned]]]
    decisions: Sequence[RecordsDecision]
    redactor: Redactor
    unmatched_parcels: list[str]

    @property
    def items(self) -> list[Planned]:
        return [item for _, items in self.places for item in items]

    @property
    def fingerprint(self) -> str:
        """Change whenever anything that would go changes."""
        places = [
            (name, [(i.source.key, i.title, i.when, i.rows, i.withheld) for i in items])
            for name, items in self.places
        ]
        whole = (self.cover, places, self.redactor.reasons, decided(self.decisions))
        return hashlib.sha256(repr(whole).encode()).hexdigest()

    def decision(self, kind: str, target: str) -> RecordsDecision | None:
        return next((d for d in self.decisions if (d.kind, d.target) == (kind, target)), None)


def decisions_of(db: Session, request_id: str) -> Sequence[RecordsDecision]:
    query = select(RecordsDecision).where(RecordsDecision.request_id == request_id)
    return db.exec(query.order_by(col(RecordsDecision.at), col(RecordsDecision.target))).all()


def decided(decisions: Sequence[RecordsDecision]) -> list[tuple[str, str, str]]:
    return sorted((one.kind, one.target, one.reason) for one in decisions)


def dates_in_words(request: RecordsRequest) -> str:
    first, last = (day and full_date(day) for day in (request.first_day, request.last_day))
    if first and last:
        return f"{first} to {last}"
    return f"From {first}" if first else f"Through {last}" if last else "All dates"


@speaking(ENGLISH)
def plan_release(
    runtime: Runtime, db: Session, request: RecordsRequest, now: datetime
) -> ReleasePlan:
    gathered, decisions = gather(db, request, now), decisions_of(db, request.id)
    withheld = {one.target: one.reason for one in decisions if one.kind == "withhold"}
    sent = {one.target for one in decisions if one.kind == "send"}
    redactor = Redactor(_phrases(gathered, decisions, withheld), gathered.other_names)
    items = [item for place in gathered.places for item in place.items]
    numbers = {item.key: number for number, item in enumerate(items, 1)}
    for item in items:
        for file in item.attachments if item.key in withheld else ():
            reason = f"Part of item {numbers[item.key]}. {withheld[item.key]}"
            withheld.setdefault(key_of("file", file.digest), reason)
    named = {one.target for one in decisions if one.kind == "name"}
    # Even a view says whose window it was taken from.
    unnamed = (item for item in items if item.complainant and item.key not in named)
    telling = {file.digest for item in unnamed for file in item.attachments}

    def planned(item: Item) -> Planned:
        reason = withheld.get(item.key, "")
        if item.file and not reason:
            reason = files.obstacle(runtime, item.file, redactor)
            reason = reason or (files.FROM_COMPLAINANT if item.file.digest in telling else "")
            reason = "" if reason in files.DOUBTS and item.key in sent else reason
        if reason:
            listed = Planned(numbers[item.key], item, redactor(item.kind), redactor(item.when))
            listed.withheld, listed.doubtful = redactor(reason), reason in files.DOUBTS
            return listed
        return _redacted(item, numbers, redactor)

    cover = [
        ("Asked by", request.requester),
        ("Asked on", full_date(request.received)),
        ("Dates", dates_in_words(request)),
        ("Parcels", ", ".join(request.parcels)),
        ("No site, facility or application on", ", ".join(gathered.unmatched_parcels)),
    ]
    return ReleasePlan(
        request,
        [(redactor(label), redactor(value)) for label, value in cover if value],
        [(redactor(place.name), list(map(planned, place.items))) for place in gathered.places],
        decisions,
        redactor,
        gathered.unmatched_parcels,
    )


def _phrases(
    gathered: Gathered, decisions: Sequence[RecordsDecision], withheld: Mapping[str, str]
) -> Iterator[Phrase]:
    named = {one.target for one in decisions if one.kind == "name"} - set(withheld)
    for complaint in gathered.complaints:
        if complaint.complainant and complaint.key not in named:
            yield from phrases_of(complaint.complainant, COMPLAINANT)
            typed = (value for label, value in complaint.rows if label in BY_COMPLAINANT)
            for contact in contacts_in("\n".join(typed)):
                yield Phrase(contact, COMPLAINANT)
    yield from (Phrase(one.target, one.reason) for one in decisions if one.kind == "redact")
    for item in (item for place in gathered.places for item in place.items):
        if item.key in withheld:
            yield from (Phrase(words, withheld[item.key]) for words in item.own_words)


def _redacted(item: Item, numbers: Mapping[str, int], redactor: Redactor) -> Planned:
    reasons: set[str] = set()

    def clean(text: str, *, informal: bool = False) -> str:
        text, used = redactor.redact(text, informal=informal)
        reasons.update(used)
        return text

    title = clean(item.title, informal=item.file is not None)
    attached = sorted({numbers[key_of("file", file.digest)] for file in item.attachments})
    rows = [
        *item.rows,
        *([("Files", ", ".join(f"item {n}" for n in attached))] if attached else []),
    ]
    rows = [
        (clean(label), clean(value, informal=item.informal and label not in BY_STAFF))
        for label, value in rows
    ]
    return Planned(numbers[item.key], item, title, clean(item.when), rows, "", reasons)
