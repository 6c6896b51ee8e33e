"""What an owner sends by link, and the city's review of a certification."""

from datetime import datetime
from typing import Any

from sqlmodel import Session

from inspector.core.errors import Invalid, NotFound
from inspector.core.languages import tr
from inspector.duties.load import load_state
from inspector.facilities import owner_links, reminders
from inspector.facilities.register import FacilityStatus, Finding, new_entry
from inspector.logbook.photos.originals import attach_to_site
from inspector.logbook.submit import submit_entries
from inspector.models.actor import NO_ACCOUNT, Actor
from inspector.models.entries import OwnerCertification
from inspector.models.tables import OwnerLink, Photo, Site


def open_finding(status: FacilityStatus, finding_id: str) -> Finding:
    finding = next((one for one in status.findings if one.defect.id == finding_id), None)
    if finding is None:
        raise Invalid.field("", tr("This repair is no longer on the list."))
    return finding


def take_file(
    db: Session,
    link: OwnerLink,
    site: Site,
    file: Photo,
    now: datetime,
    *,
    made_by: str,
    note: str,
    finding_id: str | None,
) -> None:
    """Log a photo of a finding's repair, or else a certification, on a locked facility.

    Sending again what already awaits the city adds nothing.
    """
    status = FacilityStatus(site, load_state(db, site, now))
    fields: dict[str, Any]
    if finding_id:
        finding = open_finding(status, finding_id)
        waiting = [digest for repair in finding.review.repairs for digest in repair.photos]
        kind, fields = "repair", {"ref": finding_id, "photos": [file.digest]}
    else:
        waiting = [sent.file for sent, answer in status.certifications if answer is None]
        kind, fields = "owner_certification", {"made_by": made_by, "file": file.digest}
    if file.digest in waiting:
        return
    owner_links.check_room(link, file.size)
    link.files, link.uploaded = link.files + 1, link.uploaded + file.size
    # The owner is the facility's own party, so their repair goes straight to the city's review.
    owner = Actor(None, made_by + NO_ACCOUNT, by_link=not finding_id)
    attach_to_site(db, site.id, owner, file)
    submit_entries(db, site, owner, [new_entry(kind, status.state, note=note, **fields)], now)


def review_certification(
    db: Session,
    key: str,
    site: Site,
    actor: Actor,
    ref: str,
    outcome: str,
    note: str,
    now: datetime,
) -> None:
    state = load_state(db, site, now)
    if not isinstance(state.by_id.get(ref), OwnerCertification):
        raise NotFound("This facility has no such certification.")
    if outcome == "rejected" and not note:
        raise Invalid.field("note", "Tell the owner why it is rejected.")
    review = new_entry("certification_reviewed", state, ref=ref, outcome=outcome, note=note)
    submit_entries(db, site, actor, [review], now)
    reminders.mail_review(db, key, site, review.id, outcome != "rejected", note, now)
