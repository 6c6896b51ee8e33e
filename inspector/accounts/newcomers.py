"""Who is under the limits of `core.quotas`, and what lifts them."""

from datetime import datetime

from sqlmodel import Session, col, select, update

from inspector.accounts import access_log
from inspector.core import quotas
from inspector.duties.assignments import site_ids_of
from inspector.duties.recipients import members_of
from inspector.duties.refresh import mark_for_reminders
from inspector.models.actor import Actor
from inspector.models.statements import insert_once
from inspector.models.tables import EntryRow, Quota, Site, User


def limit(db: Session, user: User) -> None:
    """Give someone who registered themselves a quota of their own."""
    insert_once(db, Quota(user_id=user.id))
    user.quota_id = user.id


def lift(db: Session, user: User, why: str, now: datetime) -> None:
    """Lift the limits of a person and their sites, and of their invitees if they registered.

    An inviter's stay, or a stranger could shed them by inviting someone whom the city will know.
    """
    if user.quota_id is None:
        return
    theirs = [col(Site.quota_id) == user.quota_id]
    if user.quota_id != user.id:
        opened = select(EntryRow.site_id).where(EntryRow.seq == 0, EntryRow.author_id == user.id)
        theirs.append(opened.where(EntryRow.site_id == Site.id).exists())
    mark_for_reminders(db, now, *theirs)
    db.exec(update(Site).where(*theirs).values(quota_id=None))
    db.exec(update(User).where(col(User.quota_id) == user.id).values(quota_id=None))
    user.quota_id = None
    access_log.record(db, "account", user, f"New account's limits lifted: {why}", now)


def lift_for_entry(db: Session, site: Site, author: Actor, now: datetime) -> None:
    """Lift a locked site's limits, and its crew's, if the author is staff or has none."""
    if site.quota_id and author.id and quotas.quota_of(db, author.id) is None:
        site.quota_id, site.next_reminder = None, now
        for user in members_of(db, site.id):
            lift(db, user, f"{author.name} wrote in the log of {site.name}", now)


def lift_if_on_a_known_site(db: Session, user: User, now: datetime) -> None:
    """Lift the limits of someone who has been given a site that has none, by whatever way."""
    known = col(Site.quota_id).is_(None), col(Site.id).in_(site_ids_of(user.id, now))
    if name := db.exec(select(Site.name).where(*known).limit(1)).first():
        lift(db, user, f"they work on {name}", now)
