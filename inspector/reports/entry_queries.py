"""Loads chosen kinds of entry from many sites at once, without loading their whole logs."""

from collections.abc import Collection, Iterator
from itertools import groupby

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, or_, select

from inspector.models.entries import Entry
from inspector.models.record import Record
from inspector.models.tables import EntryRow, Site
from inspector.models.tables.logbook import IMPORTED, UNTIMED
from inspector.rules.site.corrections import build_history_unchecked

WORK = ("work_started", "work")
IN_LOG_ORDER = (col(EntryRow.site_id), col(EntryRow.seq))


def live_entries(
    db: Session, kinds: Collection[str], sites: ColumnElement[bool]
) -> Iterator[tuple[str, list[Entry]]]:
    """Yield each site's id with its entries in time order, as corrected, and without void ones."""
    query = select(EntryRow.site_id, EntryRow.sealed, EntryRow.hash)
    query = query.where(col(EntryRow.kind).in_([*kinds, "void"]), sites)
    rows = db.exec(query.order_by(*IN_LOG_ORDER))
    for site_id, own in groupby(rows, key=lambda row: row[0]):
        entries = [Record.model_validate_json(sealed).stamped(hash_) for _, sealed, hash_ in own]
        live = build_history_unchecked(entries).live
        yield site_id, [entry for entry in live if entry.kind in kinds]


def importers(db: Session, *where: ColumnElement[bool]) -> dict[tuple[str, str], str | None]:
    """Return who imported each imported entry, by its site's id and its own."""
    query = select(EntryRow.site_id, EntryRow.entry_id, EntryRow.sealed)
    rows = db.exec(query.where(*where, IMPORTED))
    return {
        (site_id, entry_id): Record.model_validate_json(sealed).imported_by
        for site_id, entry_id, sealed in rows
    }


def untimed_in_summary(db: Session, sites: ColumnElement[bool]) -> set[tuple[str, str]]:
    """Return (site id, kind) where a start of work or last inspection may have no time of day."""
    kind = col(EntryRow.kind)
    latest = (kind == "inspection") & (col(EntryRow.at) >= Site.last_inspected)
    query = select(EntryRow.site_id, EntryRow.kind).join(Site).where(sites)
    query = query.where(or_(kind.in_(WORK), latest))
    return set(db.exec(query.where(UNTIMED)))
