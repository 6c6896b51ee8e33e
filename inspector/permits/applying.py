"""What an applicant does. Callers hold the application's lock."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from sqlmodel import Session

from inspector.chronicle.profile import position_text
from inspector.errors import Fault, Invalid
from inspector.logbook.headings import next_number
from inspector.models.actor import Actor
from inspector.models.statements import insert_once
from inspector.models.tables import Application, Site
from inspector.permits import letters
from inspector.permits.answers import Answers, Gap, keys_of
from inspector.permits.cases import EDITABLE, Case
from inspector.permits.documents import DOCUMENTS
from inspector.permits.spec import pages_of
from inspector.runtime import Letterhead


def begin(
    db: Session,
    applicant_id: int,
    application_id: str,
    permit: str,
    basis: Application | Site | None,
    now: datetime,
) -> None:
    """`basis` is the project's other application, or its site. What that knows is filled in."""
    application = Application(
        id=application_id,
        permit=permit,
        project=application_id,
        applicant_id=applicant_id,
        updated=now,
    )
    if isinstance(basis, Application):
        application.project, application.site_id = basis.project, basis.site_id
        keys = {key for page in pages_of(permit) if page.shared for key in keys_of(page)}
        same = basis.permit == permit
        application.answers = {k: v for k, v in basis.answers.items() if same or k in keys}
    elif basis:
        application.site_id, application.answers = basis.id, _from_site(basis)
    insert_once(db, application)


def _from_site(site: Site) -> dict[str, str]:
    profile, area = site.profile, site.profile.disturbed_sq_ft
    known = {
        "name": profile.name,
        "address": profile.address,
        "parcel": profile.parcel,
        "position": position_text(profile),
        "disturbed_sq_ft": f"{area:,}".removesuffix(".0") if area else None,
        "applicant_name": profile.permittee_name,
        "applicant_email": profile.permittee_email,
        "owner_last": profile.owner_name,
        "owner_email": profile.owner_email,
    }
    return {key: typed for key, typed in known.items() if typed}


def save(case: Case, typed: Mapping[str, Any], now: datetime) -> None:
    """Keeps whatever was typed, right or wrong, beside the other pages' answers."""
    case.must_be(*EDITABLE)
    answers = case.application.answers | dict(typed)
    case.application.answers = {key: answer for key, answer in answers.items() if answer}
    case.application.updated = now


def still_wanted(answers: Answers) -> list[Gap]:
    """What stands in the way of submitting."""
    if any(document["role"] == "plan" for document in answers.typed.get(DOCUMENTS, [])):
        return answers.gaps
    return [*answers.gaps, Gap(DOCUMENTS, "file", "The plan", "Attach its drawings.", True)]


def submit(case: Case, head: Letterhead, actor: Actor, now: datetime) -> None:
    application, draft = case.application, case.draft
    if application.state == "submitted":
        return
    case.must_be(*EDITABLE)
    if gaps := still_wanted(draft):
        raise Invalid([Fault("", f"{gap.label}: {gap.message}") for gap in gaps])
    if application.number is None:
        application.received = case.day_of(now)
        application.number = next_number(case.db, f"APP-{application.received.year}")
    application.version, application.name = application.version + 1, draft.values["name"]
    letters.submitted(case, head, case.add("submitted", actor.name, now, data=application.answers))


def withdraw(case: Case, head: Letterhead, actor: Actor, now: datetime) -> None:
    if case.application.state != "withdrawn":
        case.must_be(*EDITABLE, "submitted", "approved", "accepted")
        event = case.add("withdrawn", actor.name, now)
        if case.application.version:
            letters.tell_the_city(case, head, event, "Withdrawn by its applicant")
