"""Loads chosen kinds of entry from many sites at once, without loading their whole logs."""

from collections.abc import Collection, Iterator
from itertools import groupby

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from inspector.models.entries import Entry
from inspector.models.record import Record
from inspector.models.tables import EntryRow
from inspector.rules.site.corrections import build_history_unchecked


def live_entries(
    db: Session, kinds: Collection[str], sites: ColumnElement[bool]
) -> Iterator[tuple[str, list[Entry]]]:
    """Yield each site's id with its entries in time order, as corrected, and without void ones."""
    query = select(EntryRow.site_id, EntryRow.sealed, EntryRow.hash)
    query = query.where(col(EntryRow.kind).in_([*kinds, "void"]), sites)
    rows = db.exec(query.order_by(col(EntryRow.site_id), col(EntryRow.seq)))
    for site_id, own in groupby(rows, key=lambda row: row[0]):
        entries = [Record.model_validate_json(sealed).stamped(hash_) for _, sealed, hash_ in own]
        live = build_history_unchecked(entries).live()
        yield site_id, [entry for entry in live if entry.kind in kinds]
