"""Remembers a person's choices for their next file with the same headings."""

from collections.abc import Mapping, Sequence

from sqlmodel import Session, col, select

from inspector.models.statements import upsert
from inspector.models.tables import RememberedChoices
from inspector.tabular.table import Table


def recall(
    db: Session, user_id: int | None, importer: str, digests: Sequence[str]
) -> tuple[str, Mapping[str, str]] | None:
    query = select(RememberedChoices).where(
        RememberedChoices.user_id == user_id,
        RememberedChoices.importer == importer,
        col(RememberedChoices.headings).in_(digests),
    )
    found = db.exec(query.order_by(col(RememberedChoices.headings))).first()
    return (found.headings, found.choices) if found else None


def remember(db: Session, user_id: int | None, importer: str, table: Table) -> None:
    if table.digest:
        key = {"user_id": user_id, "importer": importer, "headings": table.digest}
        upsert(db, RememberedChoices, [key | {"choices": table.choices.to_remember()}])
