"""Where a stop-work order stands, and the work that was logged under it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from inspector.models.entries import (
    Entry,
    OrderStayed,
    Paper,
    PermitReinstated,
    PermitRevoked,
    StayEnded,
    Stockpile,
    StopWork,
    StopWorkLifted,
    StormwaterStarted,
    Work,
    WorkStarted,
)
from inspector.rules.facts import Facts, first

CONSTRUCTION = (Work, WorkStarted, Stockpile, StormwaterStarted)


@dataclass(frozen=True)
class OrderStatus:
    word: Literal["in force", "stayed", "lifted", "withdrawn"]
    since: datetime
    cause: Entry


def number_of(paper: Entry) -> str | None:
    stamped = paper.heading.number if isinstance(paper, Paper) and paper.heading else None
    return stamped or getattr(paper, "number", None)


def order_status(order_id: str, facts: Facts) -> OrderStatus:
    thread = facts.history.threads[order_id]
    if thread.void:
        return OrderStatus("withdrawn", thread.void.at, thread.void)
    order = facts.history.as_counted(thread)
    if lift := first(facts.following(StopWorkLifted).get(order_id, []), order.at):
        return OrderStatus("lifted", lift.at, lift)
    if stay := first([s for s in facts.awaiting(OrderStayed, StayEnded) if s.ref == order_id]):
        return OrderStatus("stayed", stay.at, stay)
    stays = {stay.id for stay in facts.of(OrderStayed) if stay.ref == order_id}
    cause = [order, *(end for end in facts.of(StayEnded) if end.ref in stays)][-1]
    return OrderStatus("in force", cause.at, cause)


def _ended_by(ending: list[Entry], start: Entry, moment: datetime) -> bool:
    return any(start.at <= entry.at <= moment for entry in ending)


def _bans(facts: Facts, moment: datetime) -> Iterator[Entry]:
    def about(
        cause: Entry, kind: type[StopWorkLifted | StayEnded | PermitReinstated]
    ) -> list[Entry]:
        return [entry for entry in facts.of(kind) if entry.ref == cause.id]

    stays = [stay for stay in facts.of(OrderStayed) if stay.at <= moment]
    stayed = {stay.ref for stay in stays if not _ended_by(about(stay, StayEnded), stay, moment)}
    for order in facts.of(StopWork):
        lifted = _ended_by(about(order, StopWorkLifted), order, moment)
        if order.at < moment and not lifted and order.id not in stayed:
            yield order
    for revoked in facts.of(PermitRevoked):
        endings = [*about(revoked, PermitReinstated), *facts.permits(revoked.permit)]
        if revoked.at < moment and not _ended_by(endings, revoked, moment):
            yield revoked


def banned_by(entry: Entry, facts: Facts) -> Entry | None:
    """The order or revocation that was in force when this work was done, if any."""
    return next(_bans(facts, entry.at), None) if isinstance(entry, CONSTRUCTION) else None


def ban_name(ban: Entry) -> str:
    if isinstance(ban, PermitRevoked):
        return "a revoked permit"
    return f"stop-work order {number_of(ban)}" if number_of(ban) else "a stop-work order"
