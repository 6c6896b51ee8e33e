"""Finds who receives mail about a site."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session, col, select

from inspector.core.languages import tr_later
from inspector.duties.assignments import HAS_JOINED, assignments_of, inspector_at
from inspector.models.statements import among, fetch
from inspector.models.tables import CompanyPerson, CompanySite, Member, Site, User

# What a person may turn off. Orders, and lapses on a site that they answer for, always go.
CREW_TOPICS = {
    "rain": tr_later("Rain calls for an inspection"),
    "forecast": tr_later("Half an inch of rain or more is forecast"),
    "ahead": tr_later("A deadline is coming"),
    "overdue": tr_later("Something is overdue"),
    "advisory": tr_later("Advice: idle ground, and repairs with no legal deadline"),
    "gauge": tr_later("Rainfall is unknown, so the gauge should be read"),
}
CITY_TOPICS = {
    "digest": "There is news in the morning",
    "notices": "A permittee sends the city a notice",
    "requests": "A permittee asks for a reinspection, an extension or the like",
    "applications": "A permit application needs the city",
    "residents": "A resident reports a problem",
}
_HELD = select(CompanySite.site_id, CompanySite.company_id).where(
    among(col(CompanySite.site_id), "sites")
)
_CREWS = (
    select(Member.site_id, User.email, User.muted)
    .join(User)
    .where(col(User.active), among(col(Member.site_id), "sites"))
)


@dataclass(frozen=True)
class CompanyContacts:
    """A site's present inspector, if they can sign in, and its company's managers."""

    inspector: User | None = None
    managers: Sequence[User] = ()
    changes: Sequence[datetime] = ()  # When a cover begins or ends.

    @property
    def reminded(self) -> Sequence[User]:
        return [self.inspector] if self.inspector else self.managers


def company_contacts(
    db: Session, site_ids: Sequence[str], now: datetime
) -> dict[str, CompanyContacts]:
    found = dict.fromkeys(site_ids, CompanyContacts())
    held = fetch(db, _HELD, sites=list(found))
    if not held:
        return found
    theirs = col(CompanyPerson.company_id).in_({one.company_id for one in held})
    query = select(CompanyPerson, User).join(User).where(theirs, HAS_JOINED, col(User.active))
    people = db.exec(query.order_by(col(User.name))).all()
    assignments = assignments_of(db, [one.site_id for one in held])
    for one in held:
        own = [(place, user) for place, user in people if place.company_id == one.company_id]
        periods = assignments[one.site_id]
        inspector_id = inspector_at(periods, now)
        found[one.site_id] = CompanyContacts(
            next((user for _, user in own if user.id == inspector_id), None),
            [user for place, user in own if place.manager],
            [moment for a in periods for moment in (a.since, a.until) if moment and moment > now],
        )
    return found


def told_of_papers(db: Session, site_id: str, now: datetime) -> set[str]:
    """Return the addresses of a site's crew, its present inspector and its managers."""
    company = company_contacts(db, [site_id], now)[site_id]
    return {user.email for user in (*members_of(db, site_id), *company.reminded, *company.managers)}


def members_of(db: Session, site_id: str) -> Sequence[User]:
    """Return those invited to the site itself, and not those who see it through a company."""
    query = select(User).join(Member).where(Member.site_id == site_id, col(User.active).is_(True))
    return db.exec(query.order_by(col(User.name))).all()


def has_crew_account(db: Session, site_id: str) -> bool:
    """Return whether anyone can sign in to keep the log. An unused invitation is no account."""
    signs_in = any(user.password_hash for user in members_of(db, site_id))
    return signs_in or db.get(CompanySite, site_id) is not None


def crews_of(db: Session, site_ids: Iterable[str]) -> dict[str, dict[str, list[str]]]:
    """Return, for each site, each member's address with the topics that they have turned off."""
    found: dict[str, dict[str, list[str]]] = {site_id: {} for site_id in site_ids}
    for site_id, email, muted in fetch(db, _CREWS, sites=list(found)):
        found[site_id][email] = list(muted)
    return found


def staff(db: Session, topic: str = "", *, designees: bool = False) -> list[User]:
    """Return the staff who want a topic. With `designees`, only designees, if there are any."""
    everyone = db.exec(select(User).where(User.role == "city", col(User.active).is_(True))).all()
    chosen = [user for user in everyone if user.designee and designees] or everyone
    return [user for user in chosen if topic not in user.muted]


def admins(db: Session) -> Sequence[User]:
    return db.exec(select(User).where(col(User.admin).is_(True), col(User.active).is_(True))).all()


def responsible_for(site: Site) -> set[str]:
    """Return the permittee's and the owner's addresses. Neither need have an account."""
    return set(filter(None, map(site.profile_json.get, ("permittee_email", "owner_email"))))


def languages_of(db: Session, emails: Iterable[str]) -> dict[str, str]:
    """Return the language of each of these addresses that has an account."""
    users = db.exec(select(User).where(col(User.email).in_(emails)))
    return {user.email: user.reads for user in users}
