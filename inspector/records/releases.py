"""Deciding about a request, and releasing it once."""

from datetime import datetime

from sqlmodel import Session

from inspector.core.errors import Invalid, NotFound
from inspector.core.formatting import TimeFormatter
from inspector.core.languages import ENGLISH, speaking
from inspector.core.runtime import Runtime
from inspector.logbook.photos.originals import put_file
from inspector.models.statements import insert_once
from inspector.models.tables import Installation, RecordsDecision, RecordsRelease, RecordsRequest
from inspector.records.release_plan import ReleasePlan, decided, decisions_of
from inspector.reports.city_heading import city_heading

ZIP = "application/zip"
CHANGED = (
    "The records or the decisions changed after you opened this page, so nothing was released. "
    "This is what would go now: look again."
)


def find_request(db: Session, request_id: str, *, lock: bool = False) -> RecordsRequest:
    well_formed = request_id.isalnum()
    found = db.get(RecordsRequest, request_id, with_for_update=lock) if well_formed else None
    if found is None:
        raise NotFound("There is no such records request.")
    return found


def lock_unreleased(db: Session, request_id: str) -> RecordsRequest:
    request = find_request(db, request_id, lock=True)
    if release := db.get(RecordsRelease, request_id):
        raise Invalid.field(
            "", f"{release.author} has released this request, so it cannot change. Make a new one."
        )
    return request


def decide(db: Session, decision: RecordsDecision) -> None:
    lock_unreleased(db, decision.request_id)
    if not insert_once(db, decision):
        kept = db.get_one(RecordsDecision, (decision.request_id, decision.kind, decision.target))
        if kept.reason != decision.reason:
            raise Invalid.field(
                "", f"{kept.author} already decided that, for another reason. Undo it first."
            )


def undo(db: Session, request_id: str, kind: str, target: str) -> None:
    lock_unreleased(db, request_id)
    for decision in decisions_of(db, request_id):
        if (decision.kind, decision.target) == (kind, target):
            db.delete(decision)


def discard(db: Session, request_id: str) -> None:
    request = lock_unreleased(db, request_id)
    for decision in decisions_of(db, request_id):
        db.delete(decision)
    db.flush()
    db.delete(request)


@speaking(ENGLISH)
def release(
    runtime: Runtime, plan: ReleasePlan, previewed: str, recipient: str, author: str, now: datetime
) -> None:
    """Store the zip and record it, unless the request is released already. Hold no lock."""
    from inspector.records.release_zip import ReleaseWriter

    if previewed != plan.fingerprint:
        raise Invalid.field("", CHANGED)
    with runtime.database.read() as db:
        heading, logo = city_heading(runtime, db)
        stamp = TimeFormatter(Installation.of(db).city.zone).stamp(now)
    writer = ReleaseWriter(plan, heading, logo, f"{stamp}, by {author}, to {recipient}")
    file = put_file(runtime, writer.write(runtime), ZIP, "none")
    items = [
        {
            "number": item.number,
            "key": item.source.key,
            "place": name,
            "title": item.title,
            "when": item.when,
            "path": writer.paths.get(item.number),
            "withheld": item.withheld,
            "redactions": sorted(item.redactions),
        }
        for name, own in plan.places
        for item in own
    ]
    with runtime.database.write() as db:
        request = find_request(db, plan.request.id, lock=True)
        if db.get(RecordsRelease, request.id):
            return
        same = decided(decisions_of(db, request.id)) == decided(plan.decisions)
        if not same or request.model_dump() != plan.request.model_dump():
            raise Invalid.field("", CHANGED)
        insert_once(db, file)
        db.add(
            RecordsRelease(
                request_id=request.id,
                at=now,
                author=author,
                recipient=recipient,
                items=items,
                decisions=[one.model_dump(mode="json") for one in plan.decisions],
                digest=file.digest,
            )
        )
