"""What someone who registered themselves may use, until `accounts.newcomers` lifts the limits.

The people whom they invite and the sites that they open carry the same `quota_id`. It is None for
everyone else, who therefore costs no query here.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import Literal

from sqlmodel import Session, col, or_, select, update

from inspector.core.errors import Forbidden
from inspector.core.languages import tr, tr_later
from inspector.models.tables import EntryRow, Quota, Site, User

Kind = Literal["files", "forms", "sites", "applications", "imports", "messages", "staff_mail"]
MOST: dict[Kind, int] = {
    "files": 500 * 2**20,
    "forms": 20 * 2**20,
    "sites": 5,
    "applications": 10,
    "imports": 20,
    "messages": 20,
    "staff_mail": 200,
}
# However small, a file brings previews with it, and a form brings rows.
LEAST: dict[Kind, int] = {"files": 2**18, "forms": 2**11}
REFUSALS: dict[Kind, str] = {
    "files": tr_later("A new account may store {most} MB of photos and files."),
    "forms": tr_later("A new account may store {most} MB of entries and forms."),
    "sites": tr_later("A new account may have {most} sites."),
    "applications": tr_later("A new account may start {most} applications."),
    "imports": tr_later("A new account may import {most} files."),
    "messages": tr_later("A new account may send {most} invitations, links and texts."),
}
# The quota of whoever is making this request. `web.access` sets it.
current: ContextVar[int | None] = ContextVar("quota", default=None)


def in_units(kind: Kind, amount: int) -> int:
    """Return megabytes for what is counted in bytes."""
    return amount >> 20 if kind in LEAST else amount


def quota_of(db: Session, user_id: int | None) -> int | None:
    return db.exec(select(User.quota_id).where(User.id == user_id)).first()


def take(db: Session, quota_id: int | None, kind: Kind, amount: int = 1) -> bool:
    """Use some of a quota, atomically. Return False, and use none, if too little is left."""
    if quota_id is None:
        return True
    total = getattr(Quota, kind) + max(amount, LEAST.get(kind, 1))
    room = update(Quota).where(col(Quota.user_id) == quota_id, total <= MOST[kind])
    return bool(db.exec(room.values({kind: total})).rowcount)


def spend(db: Session, quota_id: int | None, kind: Kind, amount: int = 1) -> None:
    if not take(db, quota_id, kind, amount):
        raise refusal_of(kind)


def left(db: Session, user_id: int | None, kind: Kind) -> int | None:
    """Return how much more a person may use, or None if they have no limits."""
    quota = db.get(Quota, quota_id) if (quota_id := quota_of(db, user_id)) else None
    return max(MOST[kind] - int(getattr(quota, kind)), 0) if quota else None


def warning_if_used_up(db: Session, user_id: int | None, kind: Kind) -> str | None:
    """Return the refusal that a form would meet, to show before it is filled in."""
    return str(refusal_of(kind)) if left(db, user_id, kind) == 0 else None


def refusal_of(kind: Kind) -> Forbidden:
    return refusal(tr(REFUSALS[kind], most=in_units(kind, MOST[kind])))


def refusal(limit: str) -> Forbidden:
    """A phone keeps work that is Forbidden, shows why, and goes on to send the rest."""
    return Forbidden(" ".join([limit, tr("Ask the city to lift your limits, then try again.")]))


def count_site(db: Session, site: Site, opener_id: int | None) -> None:
    site.quota_id = quota_of(db, opener_id)
    spend(db, site.quota_id, "sites")


def willing_readers(db: Session, sites: Sequence[Site]) -> dict[str, set[str]]:
    """Return whom each limited site may remind: those who took up its invitation or wrote in it."""
    found = {}
    for site in (site for site in sites if site.quota_id):
        authors = select(EntryRow.author_id).where(EntryRow.site_id == site.id)
        theirs = or_(col(User.quota_id) == site.quota_id, col(User.id).in_(authors))
        query = select(User.email).where(theirs, col(User.password_hash).is_not(None))
        found[site.id] = set(db.exec(query))
    return found
