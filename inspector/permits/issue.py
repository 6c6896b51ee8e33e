"""Turns an accepted application into a numbered permit in its site's log."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from sqlmodel import Session, col, select

from inspector.accounts.invitations import add_member
from inspector.duties.load import load_ground_facts, lock_site
from inspector.errors import Forbidden, Invalid
from inspector.logbook import photos
from inspector.logbook.append import append
from inspector.logbook.headings import authority, next_number
from inspector.logbook.plans import PDF, store_plan
from inspector.logbook.sites import change_site, open_site
from inspector.models.actor import Actor
from inspector.models.entries import Entry, GuaranteeHeld, Heading, PermitIssued, Plan
from inspector.models.parsing import validate
from inspector.models.site import SiteProfile
from inspector.models.tables import Application, Installation, Photo, Site, User
from inspector.models.values import NAME_LIMIT
from inspector.permits import letters
from inspector.permits.answers import Answers
from inspector.permits.cases import Case
from inspector.permits.documents import DOCUMENTS
from inspector.permits.permit_pdf import permit_pdf
from inspector.permits.terms import owner_name
from inspector.rules.clocks.permits import erosion_term, stormwater_term
from inspector.rules.facts import Facts
from inspector.rules.wording import full_date
from inspector.runtime import Letterhead, Runtime, utc_now

SERIES = {"erosion": "EC", "stormwater": "SW"}
TERMS = {"erosion": erosion_term, "stormwater": stormwater_term}


def site_id_of(case: Case) -> str | None:
    query = select(Application.site_id).where(Application.project == case.application.project)
    return next(filter(None, case.db.exec(query.order_by(col(Application.id))).all()), None)


def issue(
    runtime: Runtime,
    case: Case,
    head: Letterhead,
    actor: Actor,
    place: Mapping[str, Any],
    logo: bytes | None,
    now: datetime,
) -> bool:
    """`place` holds a new site's position, zone and rulebooks. False if it was issued already."""
    if not actor.designee:
        raise Forbidden("Only a designee of the Director can issue a permit.")
    db, application = case.db, case.application
    if application.state == "issued":
        return False
    case.must_be("accepted")
    site = _site(case, actor, place, now)
    facts = load_ground_facts(db, site, now)
    number = next_number(db, f"{SERIES[application.permit]}-{facts.day(now).year}")
    permit = _permit(case, number, now)
    last, reason = _term(permit, facts)
    valid = f"It is valid {reason}, through {full_date(last)}."
    if application.permit == "stormwater":
        valid += " All work must be finished by then, unless the city allows longer in writing."
    paper = permit_pdf(case, permit, _heading(case, actor, number), actor.name, valid, facts, logo)
    file = photos.put_file(runtime, paper, PDF, "none")
    photos.give_to_site(db, site.id, actor, file)
    entries = [permit.model_copy(update={"file": file.digest}), *_guarantee(case, now)]
    append(db, site, actor, entries, now)
    applicant = db.get_one(User, application.applicant_id)
    if applicant.active and applicant.role == "contractor":
        add_member(db, site, applicant, now)
    application.site_id, application.permit_number = site.id, number
    event = case.add("issued", actor.name, now, valid, {"file": file.digest})
    letters.issued(case, head, event, site.receipt)
    return True


def _details(answers: Answers) -> dict[str, Any]:
    values = answers.values
    details = {
        **{name: values.get(name) for name in ("name", "address", "parcel", "owner_email")},
        "disturbed_sq_ft": float(values["disturbed_sq_ft"]),
        "owner_name": owner_name(answers)[:NAME_LIMIT],
        "permittee_name": values["applicant_name"],
        "permittee_email": values.get("applicant_email"),
    }
    return {name: value for name, value in details.items() if value is not None}


def _site(case: Case, actor: Actor, place: Mapping[str, Any], now: datetime) -> Site:
    """A site that has a permit keeps its details. One that has none takes the application's."""
    details = _details(case.submitted)
    if not (site_id := site_id_of(case)):
        return open_site(case.db, actor, validate(SiteProfile, details | dict(place)), now)
    site = lock_site(case.db, site_id)
    if site.closed_at and case.application.permit == "erosion":
        raise Invalid.field(
            "", f"{site.name} is closed. Void its closing, or have them apply anew."
        )
    kept = site.profile.model_dump(exclude_none=True) if site.permitted_at else {"name": site.name}
    change_site(case.db, site, actor, details | kept, now)
    return site


def _permit(case: Case, number: str, now: datetime) -> PermitIssued:
    answers, approval = case.submitted, case.of("approved")[-1]
    fields = {
        "number": number,
        "application": case.application.number,
        "building_permit_expires": answers.values.get("building_permit_expires"),
        "special_conditions": approval.text,
        "controls": [
            {"name": row["control"], "practice": row["practice"], "count": int(row.get("count", 1))}
            for row in answers.tables.get("controls", [])
        ],
        "facilities": [
            {"name": row["facility"], "keeper": row["keeper"]}
            for row in answers.tables.get("practices", [])
        ],
    }
    own = {"id": case.application.id, "kind": "permit_issued", "at": now, "permit": answers.permit}
    return validate(PermitIssued, own | {name: value for name, value in fields.items() if value})


def _term(permit: PermitIssued, facts: Facts) -> tuple[date, str]:
    return TERMS[permit.permit](permit, facts, facts.rule(f"whitewater.{permit.permit}_permit"))


def _guarantee(case: Case, now: datetime) -> list[Entry]:
    values = case.submitted.values
    if not values.get("has_guarantee"):
        return []
    given = {name: values.get(f"guarantee_{name}") for name in ("amount", "expires", "issuer")}
    given |= {"form": values["guarantee"], "note": values.get("guarantee_release")}
    own = {"id": f"{case.application.id}-guarantee", "kind": "guarantee_held", "at": now}
    return [validate(GuaranteeHeld, own | {k: v for k, v in given.items() if v is not None})]


def _heading(case: Case, actor: Actor, number: str) -> Heading:
    installation = Installation.of(case.db)
    return Heading(
        number=number,
        city=installation.name,
        letterhead=installation.city.letterhead,
        site=case.application.name,
        signer_title=authority(actor, installation.city),
    )


def adopt_plan(runtime: Runtime, case: Case, actor: Actor) -> None:
    """Makes the approved drawings the site's plan. Drawing is slow, so it follows the issue."""
    site_id = case.application.site_id or ""
    with runtime.database.read() as db:
        if not _plan_is_wanted(db, db.get_one(Site, site_id), case):
            return
        drawings = next(d for d in case.submitted.typed[DOCUMENTS] if d["role"] == "plan")
        file = db.get_one(Photo, drawings["file"])
    plan = store_plan(runtime, site_id, actor, drawings["name"], photos.original(runtime, file))
    with runtime.database.write() as db:
        # Asked again, as the project's other plan may have come while this one was drawn.
        if _plan_is_wanted(db, site := lock_site(db, site_id), case):
            append(db, site, actor, [plan.model_copy(update={"at": (now := utc_now())})], now)


def _plan_is_wanted(db: Session, site: Site, case: Case) -> bool:
    """The crew's rounds are walked on the erosion control plan."""
    is_erosion = case.application.permit == "erosion"
    return is_erosion or not load_ground_facts(db, site, utc_now()).of(Plan)
