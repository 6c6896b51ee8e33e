"""The buyer's own site that a sale of lots begins, and what voiding the sale does to it.

The server seals these records itself, since the seller has no right to write in the buyer's log.
"""

import uuid
from datetime import datetime

from sqlmodel import Session, col, delete

from inspector.accounts import access_log
from inspector.accounts.invitations import add_member
from inspector.core import quotas
from inspector.core.formatting import one_line
from inspector.core.languages import ENGLISH, speaking
from inspector.duties.load import load_rows, load_state, not_before_last_receipt
from inspector.duties.recipients import members_of
from inspector.duties.refresh import refresh
from inspector.logbook.append import Appended
from inspector.logbook.chain import seal
from inspector.logbook.linked_sites import lock_second_site
from inspector.logbook.sites import blank_site, profile_entry
from inspector.models.actor import Actor
from inspector.models.entries import Entry, LotsBought, LotsLinked, LotsSold, RecordClosed, Void
from inspector.models.record import SealedRow
from inspector.models.site import SiteProfile
from inspector.models.tables import Member, Site, User
from inspector.rules.site.lots import as_ranges, lot_label
from inspector.rules.site_state import SiteState

# The seller's people, calendar and past rules are not the buyer's.
COPIED = {"timezone", "rulebooks", "choices", "latitude", "longitude"}
OPENING_RECORDS = 2


@speaking(ENGLISH)
def open_buyers_site(
    db: Session, seller: Site, actor: Actor, sold: SealedRow, buyer: User, now: datetime
) -> Site:
    """Open a site with the buyer as its only crew, and have each log name the other."""
    sale = sold.record.entry
    assert isinstance(sale, LotsSold)
    lots = f"Lots {as_ranges(sale.lots)}" if sale.lots[1:] else lot_label(sale.lots[0])
    profile = SiteProfile(
        name=f"{one_line(seller.name, 100)}, {one_line(lots, 80)}",
        owner_name=sale.buyer,
        **seller.profile.model_dump(include=COPIED),
    )
    site = blank_site(db, profile, now)
    quotas.count_site(db, site, actor.id)
    seal(db, site, profile_entry(profile, now), actor, now)
    add_member(db, site, buyer, now)
    bought = LotsBought(
        id=_new_id(),
        kind="lots_bought",
        **sale.timing(),
        lots=sale.lots,
        site_id=seller.id,
        site_name=seller.name,
        sale=sale.id,
        sale_hash=sold.hash,
    )
    link = LotsLinked(
        id=_new_id(), kind="lots_linked", at=now, ref=sale.id, site_id=site.id, site_name=site.name
    )
    _seal(db, site, actor, [bought], now)
    _seal(db, seller, actor, [link], now, implied_by=sale.id)
    return site


def undo_voided_sales(db: Session, site: Site, actor: Actor, done: Appended, now: datetime) -> None:
    """Void a voided sale's link in both logs. Close the buyer's site if it was never used."""
    for link in done.after.of(LotsLinked):
        void = done.after.history.versions_of(link.ref).void
        if void is None or link.ref not in done.before.by_id:
            continue
        _seal(db, site, actor, [_void_of(link, "Its sale was voided.", now)], now, void.id)
        if db.get(Site, link.site_id) is None:  # This log was imported from another server.
            continue
        other = lock_second_site(db, site, link.site_id)
        for bought in _purchases(load_state(db, other, now), site.id, link.ref):
            _undo_purchase(db, other, actor, bought, now)


def redate_purchases(db: Session, site: Site, actor: Actor, done: Appended, now: datetime) -> None:
    """Carry a correction of a sale's date into the buyer's log."""
    for link in done.after.of(LotsLinked):
        was, sale = done.before.by_id.get(link.ref), done.after.by_id.get(link.ref)
        if not (was and sale and was.timing() != sale.timing() and db.get(Site, link.site_id)):
            continue
        other = lock_second_site(db, site, link.site_id)
        for bought in _purchases(load_state(db, other, now), site.id, link.ref):
            kept = {k: v for k, v in bought.stated().items() if k != "untimed"}
            fields = kept | sale.timing() | {"id": _new_id(), "corrects": bought.id}
            _seal(db, other, actor, [LotsBought.model_validate(fields)], now)


def _purchases(buyer: SiteState, seller_id: str, sale: str) -> list[LotsBought]:
    return [one for one in buyer.of(LotsBought) if (one.site_id, one.sale) == (seller_id, sale)]


def _undo_purchase(
    db: Session, site: Site, actor: Actor, bought: LotsBought, now: datetime
) -> None:
    why = f"The sale was voided in the log of {bought.site_name}."
    entries: list[Entry] = [_void_of(bought, why, now)]
    if site.length == OPENING_RECORDS:
        entries.append(
            RecordClosed(id=_new_id(), kind="record_closed", at=now, reason="duplicate", note=why)
        )
        for user in members_of(db, site.id):
            summary = f"Removed from the crew of {site.name} ({site.id})"
            access_log.record(db, "crew", user, summary, now)
        db.exec(delete(Member).where(col(Member.site_id) == site.id))
    _seal(db, site, actor, entries, now)


def _new_id() -> str:
    return str(uuid.uuid4())


def _void_of(entry: Entry, why: str, now: datetime) -> Void:
    return Void(id=_new_id(), kind="void", at=now, ref=entry.id, note=why)


def _seal(
    db: Session,
    site: Site,
    actor: Actor,
    entries: list[Entry],
    now: datetime,
    implied_by: str | None = None,
) -> None:
    now = not_before_last_receipt(now, load_rows(db, site.id))
    for entry in entries:
        seal(db, site, entry, actor, now, implied_by=implied_by)
    refresh(db, site, now)
