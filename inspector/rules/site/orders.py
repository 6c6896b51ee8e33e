"""Where a stop-work order stands, and the work that was logged under it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from inspector.core.languages import tr
from inspector.models import entries as kinds
from inspector.models.entries import Entry
from inspector.rules.site_state import SiteState, first


@dataclass(frozen=True)
class OrderStatus:
    word: Literal["in force", "stayed", "lifted", "withdrawn"]
    since: datetime
    cause: Entry


def number_of(paper: Entry) -> str | None:
    stamped = paper.heading.number if isinstance(paper, kinds.Paper) and paper.heading else None
    return stamped or vars(paper).get("number")


def order_status(order_id: str, state: SiteState) -> OrderStatus:
    versions = state.history.versions_by_id[order_id]
    if versions.void:
        return OrderStatus("withdrawn", versions.void.at, versions.void)
    order = state.history.as_counted(versions)
    if lift := first(state.following(kinds.StopWorkLifted).get(order_id, []), order.at):
        return OrderStatus("lifted", lift.at, lift)
    if stay := first(
        [s for s in state.awaiting(kinds.OrderStayed, kinds.StayEnded) if s.ref == order_id]
    ):
        return OrderStatus("stayed", stay.at, stay)
    stays = {stay.id for stay in state.of(kinds.OrderStayed) if stay.ref == order_id}
    cause = [order, *(end for end in state.of(kinds.StayEnded) if end.ref in stays)][-1]
    return OrderStatus("in force", cause.at, cause)


def banned_by(entry: Entry, state: SiteState) -> Entry | None:
    """Return the order or revocation that was in force when this work was done, if any."""
    if not entry.is_construction:
        return None
    bans: list[Entry] = [*state.orders_at(entry.at), *state.revocations_at(entry.at)]
    return next((ban for ban in bans if ban.at < entry.at), None)


def ban_name(ban: Entry) -> str:
    if isinstance(ban, kinds.PermitRevoked):
        return tr("a revoked permit")
    number = number_of(ban)
    return tr("stop-work order {number}", number=number) if number else tr("a stop-work order")
