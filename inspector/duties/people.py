"""Who is told about a site."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from inspector.models.tables import Member, Site, User


def members_of(db: Session, site_id: str) -> Sequence[User]:
    query = select(User).join(Member).where(Member.site_id == site_id, col(User.active).is_(True))
    return db.exec(query.order_by(col(User.name))).all()


def responsible_for(site: Site) -> set[str]:
    """The permittee's and the owner's addresses. Neither need have an account."""
    profile = site.profile
    return {email for email in (profile.permittee_email, profile.owner_email) if email}
