"""A holder's report of a repair, and the crew's answer to it."""

import hashlib
import uuid
from datetime import datetime

from sqlmodel import Session, col, update

from inspector.core import quotas
from inspector.core.errors import Invalid, NotFound, TooLarge
from inspector.core.languages import tr
from inspector.core.runtime import Runtime
from inspector.duties.load import load_state
from inspector.logbook.photos import originals
from inspector.logbook.submit import submit_entries
from inspector.models import entries as kinds
from inspector.models.actor import NO_ACCOUNT, Actor
from inspector.models.parsing import validate
from inspector.models.tables import RepairLink, Site, User
from inspector.repair_links import messages
from inspector.repair_links.repairs import RepairJob
from inspector.rules.site import repair_reports
from inspector.rules.site_state import SiteState

PHOTO_LIMIT, LINK_LIMIT = 25 * 2**20, 500 * 2**20
MOST_REPORTS = 10  # About one defect.


def _reports(job: RepairJob) -> list[kinds.RepairReported]:
    return repair_reports.reports_about(job.damage.id, job.state)


def report_repair(
    db: Session, link: RepairLink, job: RepairJob, given: dict[str, object], now: datetime
) -> None:
    """Log a report on a locked site. `given` has the holder's id, name, note and photo."""
    sender = db.get_one(User, link.sender_id)
    own = {"kind": "repair_reported", "ref": job.damage.id, "at": job.state.local(now)}
    sent = {"sent_by": sender.name, "sent": job.state.local(link.created)}
    report = validate(kinds.RepairReported, given | own | sent)
    waiting = job.report
    repeated = report.id in job.state.history.first_ids or (
        waiting and waiting.photos == report.photos
    )
    if repeated or job.stage == "done":
        return
    if len(_reports(job)) >= MOST_REPORTS:
        raise Invalid.field("", tr("This repair has had too many reports. Call the site's crew."))
    holder = Actor(None, report.made_by + NO_ACCOUNT, by_link=True)
    submit_entries(db, job.site, holder, [report], now)
    messages.tell_sender(db, link, job, report, now)


def check_photo(data: bytes) -> str:
    """Return a photo's digest, or raise if it is not one that a link may send."""
    if len(data) > PHOTO_LIMIT:
        raise TooLarge(tr("A photo may be {size} MB at most.", size=PHOTO_LIMIT >> 20))
    originals.photo_type(data, field="")
    return hashlib.sha256(data).hexdigest()


def store_photo(runtime: Runtime, link: RepairLink, job: RepairJob, data: bytes) -> None:
    """Keep a photo that a report names. It may come long after the report, or twice."""
    digest = check_photo(data)
    if not any(digest in report.photos for report in _reports(job)):
        raise NotFound(tr("No report names this photo."))
    with runtime.database.write() as db:
        if originals.site_photos(db, job.site.id, [digest]):
            return
        quotas.spend(db, job.site.quota_id, "files", len(data))
        total = col(RepairLink.uploaded) + len(data)
        room = update(RepairLink).where(col(RepairLink.id) == link.id, total <= LINK_LIMIT)
        if not db.exec(room.values(uploaded=total)).rowcount:
            raise TooLarge(tr("This link has taken all the photos that it can. Ask for a new one."))
    originals.add_photo(runtime, job.site.id, Actor(None, "", by_link=True), data)


def _find_report(state: SiteState, report_id: str) -> kinds.RepairReported:
    report = state.by_id.get(report_id)
    if not isinstance(report, kinds.RepairReported):
        raise NotFound(tr("This site has no such report."))
    return report


def accept(db: Session, site: Site, actor: Actor, report_id: str, now: datetime) -> None:
    """Log the repair on a locked site, dated when first reported. A second tap adds nothing."""
    state = load_state(db, site, now)
    report = _find_report(state, report_id)
    if isinstance(repair_reports.answer(report, state), kinds.Fix):
        return
    first = next(iter(repair_reports.unanswered(report.ref, state)), report)
    is_sediment = isinstance(state.history.versions_of(report.ref).latest, kinds.Sediment)
    fields = report.model_dump(include={"ref", "note", "photos"}, exclude_none=True)
    own = {"id": str(uuid.uuid4()), "kind": "cleanup" if is_sediment else "repair"}
    fix = kinds.ENTRY.validate_python(fields | own | {"report": report.id, "at": first.at})
    submit_entries(db, site, actor, [fix], now)


def reject(
    db: Session, key: str, site: Site, actor: Actor, report_id: str, why: str, now: datetime
) -> None:
    state = load_state(db, site, now)
    report = _find_report(state, report_id)
    earlier = repair_reports.answer(report, state)
    if isinstance(earlier, kinds.RepairRejected) and earlier.note == why:
        return
    fields = {"id": str(uuid.uuid4()), "kind": "repair_rejected", "at": state.local(now)}
    entry = validate(kinds.RepairRejected, fields | {"ref": report.id, "note": why})
    submit_entries(db, site, actor, [entry], now)
    messages.tell_holder_of_rejection(db, key, site, state, report, now)
