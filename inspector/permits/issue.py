"""Turns an accepted application into a numbered permit in its site's log."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from inspector.accounts import newcomers
from inspector.accounts.invitations import add_member
from inspector.accounts.locks import advisory_lock
from inspector.core.errors import FieldError, Forbidden, Invalid
from inspector.core.runtime import Runtime, utc_now
from inspector.duties.load import load_state, lock_site
from inspector.duties.rulebooks import rulebooks
from inspector.logbook.paper_headings import next_number, signer_title
from inspector.logbook.photos import originals
from inspector.logbook.photos.plans import PDF
from inspector.logbook.sites import open_site
from inspector.logbook.submit import change_site, submit_entries
from inspector.models.actor import Actor
from inspector.models.entries import Entry, GuaranteeHeld, Heading, PermitIssued, Plan
from inspector.models.parsing import validate
from inspector.models.site import SiteProfile
from inspector.models.tables import Installation, Photo, Site
from inspector.models.values import NAME_LIMIT
from inspector.permits import mail
from inspector.permits.answers import ApplicationAnswers
from inspector.permits.applying import Confirm
from inspector.permits.cases import Case
from inspector.permits.documents import Document, drawings_of, named_plan
from inspector.permits.site_choice import Candidate, choose_site
from inspector.permits.terms import owner_name, term_of

SERIES = {"erosion": "EC", "stormwater": "SW"}


class Choices(NamedTuple):
    """The designee's answers on the issue form. `steps` is `Case.steps` when it was opened."""

    steps: int
    site: str  # A site's id, NEW_SITE, or empty if the form had nothing to choose from.
    join: bool | None  # Whether an applicant who is not on the site's crew is put on it.
    place: Mapping[str, Any]  # A new site's position, zone and rulebooks.
    plan: str  # The drawings' digest, where an approval named none.


def check_issuable(
    case: Case, actor: Actor, chosen: Choices, confirm: Confirm
) -> tuple[Document, Candidate | None]:
    """Refuse a permit that cannot be issued as chosen. Return its plan, and its site if any."""
    if not actor.designee:
        raise Forbidden("Only a designee of the Director can issue a permit.")
    case.must_be("accepted")
    case.must_be_at(chosen.steps)
    if mistakes := case.submitted.mistakes:
        said = (
            f"{problem.label}: {problem.message} Return the application." for problem in mistakes
        )
        raise Invalid([FieldError("", why) for why in said])
    if not (plan := named_plan(case) or drawings_of(case).get(chosen.plan)):
        raise Invalid.field("plan", "Choose the drawings that were approved.")
    return plan, choose_site(case, chosen.site, chosen.join, confirm)


def issue(
    runtime: Runtime,
    case: Case,
    actor: Actor,
    chosen: Choices,
    drawn: tuple[Plan, Sequence[Photo]],
    logo: bytes | None,
    confirm: Confirm,
) -> None:
    """Issue the permit and make the `drawn` plan its site's plan, in one transaction."""
    from inspector.permits.permit_pdf import permit_pdf

    db, application = case.db, case.application
    # Two permits for one address must not each find that it has no site yet.
    advisory_lock(db, "issuing")
    _, candidate = check_issuable(case, actor, chosen, confirm)
    if candidate:
        lock_site(db, candidate.site.id)
        _, candidate = check_issuable(case, actor, chosen, confirm)
    now, (plan, files) = utc_now(), drawn
    site = _site(case, actor, candidate, chosen.place, now)
    state = load_state(db, site, now)
    number = next_number(db, f"{SERIES[application.permit]}-{state.day(now).year}")
    permit = _permit(case, number, now)
    valid = f"It is {term_of(permit, state)}."
    if application.permit == "stormwater":
        valid += " All work must be finished by then, unless the city allows longer in writing."
    heading = _heading(case, actor, number)
    paper = permit_pdf(case, permit, heading, actor.name, valid, plan.name, state, logo)
    file = originals.put_file(runtime, paper, PDF, "none")
    entries = [permit.model_copy(update={"file": file.digest}), *_guarantee(case, now)]
    # Crews inspect by the erosion control plan, so a stormwater plan never replaces one.
    adopted = application.permit == "erosion" or not state.of(Plan)
    for one in (file, *(files if adopted else ())):
        originals.attach_to_site(db, site.id, actor, one)
    entries += [plan.model_copy(update={"at": now})] if adopted else []
    submit_entries(db, site, actor, entries, now)
    if case.applicant_can_act and (candidate is None or chosen.join):
        add_member(db, site, case.applicant, now)
    newcomers.lift(db, case.applicant, f"permit {number} was issued", now)
    application.site_id, application.permit_number = site.id, number
    event = case.add("issued", actor.name, now, valid, {"file": file.digest})
    mail.issued(case, event, site.receipt)


def _details(answers: ApplicationAnswers) -> dict[str, Any]:
    values = answers.values
    details = {
        **{name: values.get(name) for name in ("name", "address", "parcel", "owner_email")},
        "disturbed_sq_ft": float(values["disturbed_sq_ft"]),
        "owner_name": owner_name(answers)[:NAME_LIMIT],
        "permittee_name": values["applicant_name"],
        "permittee_email": values.get("applicant_email"),
    }
    return {name: value for name, value in details.items() if value is not None}


def _site(
    case: Case, actor: Actor, candidate: Candidate | None, place: Mapping[str, Any], now: datetime
) -> Site:
    """Open or update the permit's site. One that already has a permit keeps its details."""
    details = _details(case.submitted)
    if candidate is None:
        profile = validate(SiteProfile, details | dict(place))
        signs_in = case.applicant_can_act and bool(case.applicant.password_hash)
        return open_site(case.db, actor, profile, now, has_crew=signs_in)
    site = candidate.site
    kept = site.profile.model_dump(exclude_none=True) if site.permitted_at else {"name": site.name}
    # The town's own permit puts a site under the town's rules.
    books = dict.fromkeys([*site.profile.rulebooks, *rulebooks(case.db).usual(now)])
    change_site(case.db, site, actor, details | kept | {"rulebooks": list(books)}, now)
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
        signer_title=signer_title(actor, installation.city),
    )
