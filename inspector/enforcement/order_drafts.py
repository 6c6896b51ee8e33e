"""Stop-work orders before they are signed. Callers hold the site's lock."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlmodel import Session, col, select

from inspector.core.errors import Invalid, NotFound
from inspector.duties.paths import draft_path
from inspector.duties.recipients import staff
from inspector.duties.refresh import refresh
from inspector.logbook.submit import submit_entries
from inspector.models.actor import Actor
from inspector.models.entries import StopWork
from inspector.models.parsing import validate
from inspector.models.tables import OrderDraft, Site
from inspector.notify import outbox
from inspector.notify.message import MailSection, about_site

UNSIGNED = ("draft", "submitted")


def find_draft(db: Session, site_id: str, draft_id: str) -> OrderDraft:
    draft = db.get(OrderDraft, draft_id) if draft_id.isalnum() else None
    if draft is None or draft.site_id != site_id:
        raise NotFound("This site has no such draft.")
    return draft


def unsigned_drafts(db: Session, site_id: str) -> Sequence[OrderDraft]:
    query = select(OrderDraft).where(
        OrderDraft.site_id == site_id, col(OrderDraft.state).in_(UNSIGNED)
    )
    return db.exec(query.order_by(col(OrderDraft.updated))).all()


def as_order(draft: OrderDraft, now: datetime) -> StopWork:
    own = {"id": draft.id, "kind": "stop_work", "at": now, "drafted_by": draft.author}
    return validate(StopWork, draft.terms | own)


def save_draft(
    db: Session,
    site: Site,
    actor: Actor,
    draft_id: str,
    version: int,
    terms: Mapping[str, Any],
    now: datetime,
) -> None:
    """Create or update a draft. `version` is the one that the form showed: 0 for a new draft."""
    if db.get(OrderDraft, draft_id) is None:
        draft = OrderDraft(
            id=draft_id,
            site_id=site.id,
            terms=dict(terms),
            author=actor.name,
            author_id=actor.id,
            updated=now,
        )
        db.add(draft)
    elif (draft := find_draft(db, site.id, draft_id)).terms != terms:
        _still_as_seen(draft, version)
        draft.terms, draft.version, draft.updated = dict(terms), draft.version + 1, now
    as_order(draft, now)


def _still_as_seen(draft: OrderDraft, version: int) -> None:
    if draft.state not in UNSIGNED:
        raise Invalid.field("", f"This draft has already been {draft.state}.")
    if draft.version != version:
        raise Invalid.field("", "The draft has changed since you opened it. Read it again.")


def submit_draft(db: Session, site: Site, draft: OrderDraft, version: int, now: datetime) -> None:
    _still_as_seen(draft, version)
    draft.state = "submitted"
    item = MailSection(
        "A stop-work order awaits your signature",
        [f"Drafted by {draft.author}. It is not in force until a designee signs it."],
        button="Read and sign it",
        path=draft_path(site.id, draft.id),
        urgent=True,
    )
    message = about_site(site.name, item, "You sign orders for the city.")
    outbox.enqueue_for(db, f"draft:{draft.id}", staff(db, designees=True), message, now)
    refresh(db, site, now)


def sign_draft(
    db: Session, site: Site, actor: Actor, draft: OrderDraft, version: int, now: datetime
) -> bool:
    """Issue the order. Return False if it was already signed."""
    if draft.state == "issued":
        return False
    _still_as_seen(draft, version)
    draft.state, draft.updated = "issued", now
    submit_entries(db, site, actor, [as_order(draft, now)], now)
    return True


def discard_draft(
    db: Session, site: Site, actor: Actor, draft: OrderDraft, version: int, now: datetime
) -> None:
    """Discard a draft, and tell its author if someone else did so."""
    if draft.state == "discarded":
        return
    _still_as_seen(draft, version)
    draft.state, draft.updated = "discarded", now
    item = MailSection(
        "Your draft stop-work order was discarded",
        [f"{actor.name} discarded it. It was never in force."],
        button="See the draft",
        path=draft_path(site.id, draft.id),
    )
    message = about_site(site.name, item, "You drafted this order.")
    author = (user for user in staff(db) if user.id == draft.author_id != actor.id)
    outbox.enqueue_for(db, f"discarded:{draft.id}", author, message, now)
    refresh(db, site, now)
