"""Who in a company inspects a site, and so which of its sites each person sees."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from sqlalchemy import BindParameter, ColumnElement, CompoundSelect, bindparam, union_all
from sqlmodel import Session, and_, col, or_, select
from sqlmodel.sql.expression import SelectOfScalar

from inspector.models.tables import Assignment, CompanyPerson, CompanySite, Member

HAS_JOINED = col(CompanyPerson.joined).is_not(None)
_PLACES = select(CompanyPerson).where(CompanyPerson.user_id == bindparam("user"))


def position_of(db: Session, user_id: int | None) -> CompanyPerson | None:
    """Return a person's place in the one company that they have joined, if any."""
    return db.exec(
        select(CompanyPerson).where(CompanyPerson.user_id == user_id, HAS_JOINED)
    ).first()


def places_of(db: Session, user_id: int | None) -> Sequence[CompanyPerson]:
    """Return a person's place in each company that they have joined or are invited to."""
    return db.exec(_PLACES, params={"user": user_id}).all()


def not_ended(now: datetime | BindParameter[datetime]) -> ColumnElement[bool]:
    return or_(col(Assignment.until).is_(None), col(Assignment.until) > now)


def company_site_ids_of(user_id: int | BindParameter[int] | None) -> SelectOfScalar[str]:
    """Select every site of someone's company, whether they see it or not."""
    return (
        select(CompanySite.site_id)
        .join(CompanyPerson, col(CompanyPerson.company_id) == CompanySite.company_id)
        .where(CompanyPerson.user_id == user_id, HAS_JOINED)
    )


def site_ids_of(
    user_id: int | BindParameter[int] | None, now: datetime | BindParameter[datetime]
) -> CompoundSelect[str]:
    """Select the sites that someone is invited to, manages, inspects or is going to cover."""
    of_company = company_site_ids_of(user_id)
    assigned = and_(
        Assignment.site_id == CompanySite.site_id,
        Assignment.company_id == CompanySite.company_id,
        Assignment.user_id == user_id,
        not_ended(now),
    )
    return union_all(
        select(Member.site_id).where(Member.user_id == user_id),
        of_company.where(col(CompanyPerson.manager)),
        of_company.join(Assignment, assigned),
    )


def inspected_by(db: Session, user_id: int | None, now: datetime) -> set[str]:
    """Return the sites whose inspector someone is at this moment."""
    theirs = select(Assignment.site_id).where(Assignment.user_id == user_id, not_ended(now))
    found = assignments_of(db, db.exec(theirs).all())
    return {site_id for site_id, held in found.items() if inspector_at(held, now) == user_id}


def assignments_of(db: Session, site_ids: Iterable[str]) -> dict[str, list[Assignment]]:
    """Return each site's assignments under its present company, past ones too, oldest first."""
    found: dict[str, list[Assignment]] = {site_id: [] for site_id in site_ids}
    same = and_(
        CompanySite.site_id == Assignment.site_id, CompanySite.company_id == Assignment.company_id
    )
    query = select(Assignment).join(CompanySite, same).where(col(Assignment.site_id).in_(found))
    for assignment in db.exec(query.order_by(col(Assignment.id))):
        found[assignment.site_id].append(assignment)
    return found


def inspector_at(assignments: Sequence[Assignment], moment: datetime) -> int | None:
    """Return the id of whoever was a site's inspector at a moment."""
    held = (a for a in assignments if a.since <= moment and (a.until is None or moment < a.until))
    chosen = max(held, key=lambda assignment: (assignment.covers, assignment.id), default=None)
    return chosen.user_id if chosen else None
