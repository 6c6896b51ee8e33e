"""Creating and changing users."""

from datetime import datetime
from typing import Any, Literal

from pydantic import ValidationInfo, field_validator
from sqlmodel import Session, col, select

from inspector.accounts import access_log, credentials, newcomers
from inspector.accounts.locks import advisory_lock, lock_user
from inspector.core import quotas
from inspector.core.errors import Invalid, UserError
from inspector.core.languages import tr
from inspector.duties.assignments import position_of, site_ids_of
from inspector.duties.load import lock_site
from inspector.duties.recipients import admins
from inspector.duties.refresh import mark_for_reminders
from inspector.logbook.paper_marks import mark_if_crew_is_gone
from inspector.models.actor import Actor
from inspector.models.tables import Installation, Member, Site, User
from inspector.models.values import Email, FrozenModel, Name, Text


class Role(FrozenModel):
    name: Name
    role: Literal["city", "contractor"]
    designee: bool = False
    admin: bool = False
    title: Text | None = None

    @field_validator("designee")
    @classmethod
    def _designee_is_staff(cls, designee: bool, info: ValidationInfo) -> bool:
        if designee and info.data.get("role") == "contractor":
            raise ValueError("Only city staff can be designees.")
        return designee


class Person(Role):
    email: Email


def actor_for(db: Session, user: User) -> Actor:
    has_city = Installation.of(db).has_city
    staff = user.role == "city"
    return Actor(user.id, user.name, staff, user.designee, user.admin, has_city, user.title)


def find_user(db: Session, email: str) -> User | None:
    address = email.strip().lower()
    query = select(User).where(User.email == address)
    return db.exec(query).first() if address.isprintable() else None


def require_user(db: Session, email: str) -> User:
    user = find_user(db, email)
    if user is None:
        raise UserError(f"Nobody has the address {email!r}. Add them with `inspector user add`.")
    if not user.active:
        raise UserError(f"The account of {user.email} is turned off.")
    return user


def has_users(db: Session) -> bool:
    return db.exec(select(User.id)).first() is not None


def claim_address(db: Session, email: str) -> User | None:
    """Lock an email address until the transaction ends, and return its user, if any."""
    advisory_lock(db, f"address:{email}")
    return find_user(db, email)


def add_user(db: Session, person: Person, now: datetime) -> User:
    if claim_address(db, person.email):
        raise Invalid.field("email", tr("{email} already has an account.", email=person.email))
    _check_role(db, person)
    user = User(**person.model_dump(), created=now, quota_id=quotas.current.get())
    db.add(user)
    db.flush()
    access_log.record(
        db, "account", user, f"Account made for {user.name}, as {_describe_role(user)}", now
    )
    return user


def change_user(db: Session, user_id: int, role: Role, now: datetime, *, active: bool) -> None:
    _check_role(db, role)
    advisory_lock(db, "admins")  # Or two admins could demote each other at once.
    user = lock_user(db, user_id)
    if [admin.id for admin in admins(db)] == [user.id] and not (role.admin and active):
        field = "active" if role.admin else "admin"
        raise Invalid.field(field, "This is the only admin. Make someone else an admin first.")
    if role.role == "city" and position_of(db, user.id):
        raise Invalid.field("role", "They are in a builder's company, and must leave it first.")
    if active != user.active:  # An inspector's reminders pass to the managers, or back.
        mark_for_reminders(db, now, col(Site.id).in_(site_ids_of(user.id, now)))
    leaves = user.active and user.password_hash and not active
    own = select(Member.site_id).where(Member.user_id == user.id).order_by(col(Member.site_id))
    left = db.exec(own).all() if leaves else []
    _update(db, user, {**role.model_dump(), "active": active}, now)
    if role.role == "city" or role.admin:
        newcomers.lift(db, user, "their role changed", now)
    for site_id in left:
        mark_if_crew_is_gone(db, lock_site(db, site_id), now)
    if not active:
        credentials.revoke_all(db, user.id, *credentials.WAYS_IN)


def rename(db: Session, user_id: int, name: str, now: datetime) -> None:
    _update(db, lock_user(db, user_id), {"name": name}, now)


def _update(db: Session, user: User, fields: dict[str, Any], now: datetime) -> None:
    before = _logged_fields(user)
    user.sqlmodel_update(fields)
    for what, new in _logged_fields(user).items():
        if new != before[what]:
            access_log.record(
                db, "account", user, f"{what} changed from {before[what]} to {new}", now
            )


def _logged_fields(user: User) -> dict[str, str]:
    return {
        "Name": f"“{user.name}”",
        "Role": _describe_role(user),
        "Job title": f"“{user.title}”" if user.title else "none",
        "Access": "on" if user.active else "off",
    }


def _describe_role(user: User) -> str:
    role = "designee" if user.designee else "city staff" if user.role == "city" else "contractor"
    return f"{role} and admin" if user.admin else role


def _check_role(db: Session, role: Role) -> None:
    if role.role == "city" and not Installation.of(db).has_city:
        raise Invalid.field("role", "This installation was set up with no city in it.")
