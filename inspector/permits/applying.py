"""Starts, saves, submits and withdraws applications. Callers hold the application's lock."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlmodel import Session, col, select

from inspector.accounts.users import find_user
from inspector.core import quotas
from inspector.core.errors import Conflict, FieldError, Forbidden, Invalid
from inspector.core.languages import tr
from inspector.logbook.display.site_profile import position_text
from inspector.logbook.paper_headings import next_number
from inspector.models.actor import Actor
from inspector.models.statements import insert_once
from inspector.models.tables import Application, Site
from inspector.permits import mail
from inspector.permits.answers import ApplicationAnswers, Problem, keys_of
from inspector.permits.cases import EDITABLE, OPEN, SHORT_TITLES, Case, lock_project
from inspector.permits.desk import desk_at
from inspector.permits.documents import DOCUMENTS, Document
from inspector.permits.merging import page_digests

# Raises Invalid until each of the questions that it is given has been confirmed.
Confirm = Callable[..., None]
MOST_DOCUMENTS = 50


def begin(
    db: Session,
    applicant_id: int,
    application_id: str,
    permit: str,
    basis: Application | Site | None,
    now: datetime,
    confirm: Confirm,
) -> None:
    """Start a draft, filled in from `basis`: the project's other application, or its site."""
    if isinstance(basis, Application):
        lock_project(db, basis := db.get_one(Application, basis.id))
    application = Application(
        id=application_id,
        permit=permit,
        project=application_id,
        applicant_id=applicant_id,
        updated=now,
    )
    if isinstance(basis, Application):
        application.project, application.site_id = basis.project, basis.site_id
        keys = {
            key for page in desk_at(db, now).pages[permit] if page.shared for key in keys_of(page)
        }
        same = basis.permit == permit
        application.answers = {k: v for k, v in basis.answers.items() if same or k in keys}
    elif basis:
        application.site_id, application.answers = basis.id, _from_site(basis)
    if insert_once(db, application):
        quotas.spend(db, quotas.quota_of(db, applicant_id), "applications")
        if any(other.permit == permit for other in _open_siblings(db, application)):
            confirm(
                tr(
                    "This project's {permit} application is already under way. "
                    "This starts a second.",
                    permit=tr(SHORT_TITLES[permit]),
                )
            )
        return
    made = db.get_one(Application, application_id)
    alike = (made.permit, made.project) == (permit, application.project)
    if not alike or (isinstance(basis, Site) and made.site_id != basis.id):
        why = tr(
            "This page has already started another application. Send it again to start this too."
        )
        raise Conflict([FieldError("", why)])


def _open_siblings(db: Session, application: Application) -> Sequence[Application]:
    """List the same applicant's other open applications for the project."""
    query = select(Application).where(
        Application.project == application.project,
        Application.applicant_id == application.applicant_id,
        Application.id != application.id,
        col(Application.state).in_(OPEN),
    )
    return db.exec(query).all()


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
    """Merge `typed` into the draft's answers, valid or not."""
    case.must_be(*EDITABLE)
    answers = case.application.answers | dict(typed)
    case.application.answers = {key: answer for key, answer in answers.items() if answer}
    case.application.updated = now


def attach(case: Case, new: Document, seen: str | None, now: datetime) -> bool:
    """Attach a document. Return whether it replaced one of the same role and name or content.

    `seen` has the digests that the page listed, so that no unseen document is replaced.
    """
    stored = case.application.answers.get(DOCUMENTS, [])
    alike = (one for one in stored if one["name"] == new["name"] or one["file"] == new["file"])
    replaced = [one for one in alike if one["role"] == new["role"]]
    for one in replaced:
        if one != new and seen is not None and one["file"] not in seen.split():
            why = tr(
                "Another {file} was attached since you opened this page. "
                "Choose yours again to replace it.",
                file=one["name"],
            )
            raise Invalid.field("file", why)
    kept = [one for one in stored if one not in replaced]
    if len(kept) >= MOST_DOCUMENTS:
        raise Invalid.field(
            "file", tr("An application may have {most} documents at most.", most=MOST_DOCUMENTS)
        )
    kept.insert(stored.index(replaced[0]) if replaced else len(kept), new)
    save(case, {DOCUMENTS: kept}, now)
    return any(one != new for one in replaced)


def detach(case: Case, digest: str | None, role: str | None, now: datetime) -> list[Document]:
    """Remove a file from one role, or from all, and return the documents removed."""
    stored = case.application.answers.get(DOCUMENTS, [])
    gone = [one for one in stored if one["file"] == digest and role in (None, one["role"])]
    save(case, {DOCUMENTS: [one for one in stored if one not in gone]}, now)
    return gone


def submission_problems(answers: ApplicationAnswers) -> list[Problem]:
    """List the problems that block submission."""
    if any(document["role"] == "plan" for document in answers.typed.get(DOCUMENTS, [])):
        return answers.problems
    return [
        *answers.problems,
        Problem(DOCUMENTS, "file", tr("The plan"), tr("Attach its drawings."), True),
    ]


def submit(
    case: Case,
    actor: Actor,
    now: datetime,
    confirm: Confirm,
    steps: int | None = None,
    digests: Collection[str] = (),
) -> None:
    """Submit the draft, unless its `steps` or page `digests` differ from those last shown."""
    application, draft = case.application, case.draft(now)
    if application.state == "submitted":
        return
    case.must_be(*EDITABLE)
    case.must_be_at(steps)
    changed = [title for digest, title in page_digests(draft).items() if digest not in digests]
    if digests and changed:
        why = tr(
            "Changed since you opened this page: {pages}. Look again first.",
            pages="; ".join(changed),
        )
        raise Invalid.field("", why)
    if problems := submission_problems(draft):
        raise Invalid(
            [FieldError("", f"{problem.label}: {problem.message}") for problem in problems]
        )
    asked = case.submitted.unlikely.values() if application.version else ()
    confirm(*(remark for remark in draft.unlikely.values() if remark not in asked))
    if application.number is None:
        application.received = case.day_of(now)
        application.number = next_number(case.db, f"APP-{application.received.year}")
    application.version, application.name = application.version + 1, draft.values["name"]
    mail.submitted(case, case.add("submitted", actor.name, now, data=application.answers))


def withdraw(case: Case, actor: Actor, steps: int | None, now: datetime) -> None:
    if actor.staff and case.applicant_can_act:
        raise Forbidden("Only its applicant can withdraw an application.")
    if case.application.state != "withdrawn":
        case.must_be(*OPEN)
        case.must_be_at(steps)
        event = case.add("withdrawn", actor.name, now)
        if case.application.version:
            mail.withdrawn(case, event, by_staff=actor.staff)


def reassign(case: Case, actor: Actor, email: str, steps: int, now: datetime) -> None:
    """Move an application to another account, with its siblings if the old one cannot act."""
    db, former, user = case.db, case.applicant, find_user(case.db, email)
    if user is None:
        raise Invalid.field("email", "No account has this address. An admin can invite them.")
    if not (user.active and user.role == "contractor"):
        raise Invalid.field("email", "Give a contractor whose account is turned on.")
    if user.id == former.id:
        return
    case.must_be(*OPEN)
    case.must_be_at(steps)
    others = [] if case.applicant_can_act else _open_siblings(db, case.application)
    for one in (case, *(Case(db, other) for other in others)):
        one.application.applicant_id = user.id or 0
        event = one.add("reassigned", actor.name, now, f"From {former.name} to {user.name}")
        if one.application.version:
            mail.reassigned(one, event, former)
