"""Email invitations and crew membership."""

from datetime import datetime

from sqlmodel import Session, col, delete

from inspector.accounts import access_log, credentials, newcomers, throttle
from inspector.accounts.passwords import password_path
from inspector.accounts.users import Person, add_user, claim_address
from inspector.core import quotas
from inspector.core.errors import Invalid
from inspector.core.languages import current_language, speaking, tr
from inspector.duties.paths import site_path
from inspector.duties.recipients import members_of
from inspector.models.actor import Actor
from inspector.models.statements import insert_once
from inspector.models.tables import CompanySite, Member, Site, User
from inspector.notify import outbox
from inspector.notify.message import MailMessage, MailSection


def invitation_path(db: Session, user: User, now: datetime, label: str = "") -> str:
    secret = credentials.issue(db, "password", user.id, now, credentials.INVITATION_LIFE, label)
    access_log.record(db, "account", user, "Link for choosing a password made", now)
    return password_path(secret)


def invite(db: Session, inviter: Actor, user: User, now: datetime, site: Site | None = None) -> str:
    """Queue an invitation, and return the path of its link."""
    throttle.INVITATIONS.count(db, str(inviter.id), now)
    path = site_path(site.id) if site and user.password_hash else invitation_path(db, user, now)
    queue_invitation(db, user, lambda: _invitation(inviter, user, site, path), now)
    return path


def queue_invitation(db: Session, user: User, compose: outbox.Compose, now: datetime) -> None:
    if quotas.current.get() is None:
        newcomers.lift(db, user, "invited by someone who has none", now)
    # Of a newcomer's language, the page that invited them is the only sign.
    is_new = user.role != "city" and not (user.password_hash or user.language)
    with speaking(current_language.get() if is_new else user.reads):
        message = compose()
    outbox.enqueue(db, outbox.fresh_key("invitation"), user.email, message, now)


def _invitation(inviter: Actor, user: User, site: Site | None, path: str) -> MailMessage:
    if site:
        subject = tr("You are invited to the erosion control log of {site}", site=site.name)
        title = tr(
            "{name} has added you to the erosion control log of {site}",
            name=inviter.name,
            site=site.name,
        )
    else:
        subject = tr("You are invited to Erosion Inspector")
        title = tr("{name} has added you to Erosion Inspector", name=inviter.name)
    has_way_in = site and user.password_hash
    step = (tr("Its reminders will come to you."), tr("Open the site")) if has_way_in else None
    return invitation_mail(user, subject, title, path, step)


def invitation_mail(
    user: User, subject: str, title: str, path: str, step: tuple[str, str] | None
) -> MailMessage:
    """Word an invitation. `step` is its sentence and button, unless a password is to be chosen."""
    sentence, button = step or (
        tr(
            "Choose a password to sign in as {email}. The link works once, for 14 days.",
            email=user.email,
        ),
        tr("Choose a password"),
    )
    section = MailSection(title, [sentence], button=button, path=path)
    reason = tr("If you did not expect this, you can ignore it.")
    return MailMessage(subject, [section], reason, secret=True)


def add_member(db: Session, site: Site, user: User, now: datetime) -> bool:
    """Add a user to a site's crew. Return False if they were already a member."""
    if user.role == "city":
        raise Invalid.field("email", tr("City staff see every site, and cannot be on its crew."))
    if not user.active:
        raise Invalid.field("email", tr("That account is turned off. An admin can turn it on."))
    site.crew_changed(now)
    new = insert_once(db, Member(site_id=site.id, user_id=user.id))
    if new:
        access_log.record(db, "crew", user, f"Added to the crew of {site.name} ({site.id})", now)
    return new


def invite_to_crew(db: Session, inviter: Actor, site: Site, person: Person, now: datetime) -> User:
    user = claim_address(db, person.email) or add_user(db, person, now)
    if not add_member(db, site, user, now) and user.password_hash:
        raise Invalid.field("email", tr("{email} is already on this crew.", email=user.email))
    invite(db, inviter, user, now, site)
    return user


def remove_member(db: Session, actor: Actor, site: Site, user_id: int, now: datetime) -> None:
    has_others = actor.oversees or db.get(CompanySite, site.id) is not None
    if not has_others and [user.id for user in members_of(db, site.id)] == [user_id]:
        raise Invalid.field("", tr("You are the last of this crew. Invite someone else first."))
    membership = (col(Member.site_id) == site.id, col(Member.user_id) == user_id)
    if db.exec(delete(Member).where(*membership)).rowcount:
        summary = f"Removed from the crew of {site.name} ({site.id})"
        access_log.record(db, "crew", db.get(User, user_id), summary, now)
