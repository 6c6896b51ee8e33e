"""Finds the sites that a permit could be issued into, and checks the designee's choice."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import col, select

from inspector.core.errors import Invalid
from inspector.core.runtime import utc_now
from inspector.duties.assignments import site_ids_of
from inspector.duties.load import load_state
from inspector.duties.rulebooks import rulebooks
from inspector.logbook.search import parcel_keys, same_address
from inspector.models.tables import AccessEvent, Application, Site
from inspector.models.tables.logbook import IS_CONSTRUCTION
from inspector.models.values import name_key
from inspector.permits.applying import Confirm
from inspector.permits.cases import SHORT_TITLES, Case
from inspector.permits.terms import owner_name

NEW_SITE = "new"


@dataclass(frozen=True)
class Candidate:
    site: Site
    of_project: bool  # The application was begun from it, or a sibling was issued into it.
    same_place: bool  # It is open, and has the application's address or parcel.
    differences: list[str]
    has_applicant: bool
    had_applicant: bool
    replaced: str | None  # The permit of the same kind that it already holds.


def _is_same_place(case: Case, address: str | None, parcel: str | None) -> bool:
    values = case.submitted.values
    at_address = bool(address) and same_address(address or "", values["address"])
    return at_address or bool(parcel_keys(parcel) & parcel_keys(values["parcel"]))


def _differences(case: Case, site: Site) -> list[str]:
    profile, values, found = site.profile, case.submitted.values, []
    if profile.address and not same_address(profile.address, values["address"]):
        found.append(f"address is {profile.address}")
    held, given = parcel_keys(profile.parcel), parcel_keys(values["parcel"])
    if held and given and not held & given:
        found.append(f"parcel is {profile.parcel}")
    if profile.owner_name and name_key(profile.owner_name) != name_key(owner_name(case.submitted)):
        found.append(f"owner is {profile.owner_name}")
    return found


def _permit_held(case: Case, site: Site) -> str | None:
    kind = case.application.permit
    permits = load_state(case.db, site, utc_now()).permits(kind)
    return f"{SHORT_TITLES[kind]} permit {permits[-1].number or ''}".strip() if permits else None


def _was_on_the_crew(case: Case, site: Site) -> bool:
    theirs = (AccessEvent.kind == "crew", AccessEvent.person == case.applicant.email)
    query = select(AccessEvent.id).where(*theirs, col(AccessEvent.summary).contains(site.id))
    return case.db.exec(query.limit(1)).first() is not None


def candidates(case: Case, also: Iterable[str] = ()) -> dict[str, Candidate]:
    """List the project's sites, any at the same address or parcel, and those in `also`."""
    db, application = case.db, case.application
    siblings = select(Application.site_id).where(Application.project == application.project)
    own = set(filter(None, db.exec(siblings)))
    open_sites = select(Site.id, Site.profile_json).where(
        IS_CONSTRUCTION, col(Site.closed_at).is_(None)
    )
    same_place = {
        site_id
        for site_id, profile in db.exec(open_sites)
        if _is_same_place(case, profile.get("address"), profile.get("parcel"))
    }
    crews = set(db.scalars(site_ids_of(application.applicant_id, utc_now())))
    query = select(Site).where(col(Site.id).in_({*own, *same_place, *also}))
    return {
        site.id: Candidate(
            site,
            site.id in own,
            site.id in same_place,
            _differences(case, site),
            site.id in crews,
            _was_on_the_crew(case, site),
            _permit_held(case, site),
        )
        for site in db.exec(query.order_by(col(Site.name), col(Site.id))).all()
    }


def obvious_choice(case: Case, found: Iterable[Candidate]) -> str | None:
    """Return the site's id or NEW_SITE if there is no doubt, so that the form can offer it."""
    likely = [one for one in found if one.of_project or one.same_place]
    if not likely:
        return NEW_SITE
    fitting = [one for one in likely if one.of_project and not one.differences]
    closed = case.application.permit == "erosion" and fitting and fitting[0].site.closed_at
    return fitting[0].site.id if len(fitting) == 1 and not closed else None


def usual_rulebooks(case: Case, now: datetime) -> list[str]:
    """Return the town's rulebook, and the state's if the site is large enough to need it."""
    books, area = rulebooks(case.db), float(case.submitted.values["disturbed_sq_ft"])
    return books.usual(now, state=books.needs_state_book(area, now))


def choose_site(case: Case, choice: str, join: bool | None, confirm: Confirm) -> Candidate | None:
    """Validate the designee's choice and confirm any mismatch. Return None for a new site."""
    found = candidates(case, [choice])
    choice = choice or obvious_choice(case, found.values()) or ""
    if choice not in (NEW_SITE, *found):
        raise Invalid.field("site", "Choose the site that this permit is for.")
    chosen = found.get(choice)
    questions = _questions_about(case, chosen, join) if chosen else []
    if chosen is None or not chosen.same_place:
        result = f"goes to {chosen.site.name}" if chosen else "opens a second site"
        same_place = (one.site.name for one in found.values() if one.same_place)
        questions += [
            f"{name} has the same address or parcel. This {result}." for name in same_place
        ]
    confirm(*dict.fromkeys(questions))
    return chosen


def _questions_about(case: Case, chosen: Candidate, join: bool | None) -> list[str]:
    site, erosion, questions = chosen.site, case.application.permit == "erosion", []
    if site.closed_at and erosion:
        raise Invalid.field("site", f"{site.name} is closed. Void its closing, or open a new site.")
    if join is None and case.applicant_can_act and not chosen.has_applicant:
        why = f"{case.applicant.name} is not on the crew of {site.name}. Choose one."
        raise Invalid.field("join", why)
    if chosen.differences:
        outcome = (
            "The site keeps its details" if site.permitted_at else "The application's are used"
        )
        differences = ", and its ".join(chosen.differences)
        questions.append(f"{site.name} does not match: its {differences}. {outcome}.")
    if chosen.replaced:
        what = "term and the site's plan" if erosion else "term"
        questions.append(f"{site.name} holds {chosen.replaced}. This replaces its {what}.")
    return questions
