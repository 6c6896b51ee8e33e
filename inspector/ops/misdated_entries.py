"""Lists the entries that a wrong clock stamped, so that someone can correct or void them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement
from sqlalchemy.orm import aliased
from sqlmodel import Session, and_, col, exists, select

from inspector.core.calendar import HOUR
from inspector.duties.load import CLOCK_SKEW, entries_of, load_rows
from inspector.duties.paths import entry_path, site_path
from inspector.logbook.display.entry_names import title_of
from inspector.models.statements import insert_new
from inspector.models.tables import ClockFault, EntryRow, MisdatedEntry, Site
from inspector.rules.site.corrections import History, build_history_unchecked

_SAME_ENTRY = and_(
    col(MisdatedEntry.site_id) == EntryRow.site_id, col(MisdatedEntry.entry_id) == EntryRow.entry_id
)
UNLISTED = ~exists().where(_SAME_ENTRY)
MISDATED = (
    select(EntryRow)
    .join(MisdatedEntry, _SAME_ENTRY)
    .join(ClockFault, col(ClockFault.id) == MisdatedEntry.fault_id)
    .where(~col(ClockFault.dismissed))
    .order_by(col(MisdatedEntry.site_id), col(EntryRow.seq))
)


@dataclass(frozen=True)
class EntryToCheck:
    row: EntryRow
    site_name: str
    title: str
    path: str
    amended: str | None  # "Corrected" or "Voided"


def list_misdated(db: Session, fault: ClockFault, now: datetime) -> None:
    """Add to a fault the entries that the wrong clock stamped, each once."""
    horizon = now + CLOCK_SKEW
    wrong: ColumnElement[bool] = col(EntryRow.received) > horizon
    if fault.behind:  # Then the wrong ones are those just sealed, after a record dated later.
        before = aliased(EntryRow)
        wrong = col(EntryRow.received).between(now - HOUR, horizon) & exists().where(
            col(before.site_id) == EntryRow.site_id,
            col(before.seq) < EntryRow.seq,
            col(before.received) > horizon,
        )
    found = db.exec(select(EntryRow.site_id, EntryRow.entry_id).where(wrong, UNLISTED))
    rows = [{"site_id": site, "entry_id": entry, "fault_id": fault.id} for site, entry in found]
    insert_new(db, MisdatedEntry, rows)


def describe(db: Session, rows: Sequence[EntryRow]) -> list[EntryToCheck]:
    """Name each entry, and say whether it has been put right. This reads each site's log."""
    site_ids = {row.site_id for row in rows}
    names = dict(db.exec(select(Site.id, Site.name).where(col(Site.id).in_(site_ids))).all())
    histories = {
        site_id: build_history_unchecked(entries_of(load_rows(db, site_id))) for site_id in site_ids
    }
    return [
        EntryToCheck(
            row,
            names[row.site_id],
            title_of(row.kind) if row.seq else "Site added",
            entry_path(row.site_id, row.entry_id) if row.seq else site_path(row.site_id),
            _amended(histories[row.site_id], row.entry_id) if row.seq else None,
        )
        for row in rows
    ]


def _amended(history: History, entry_id: str) -> str | None:
    versions = history.versions_of(entry_id)
    if versions.void:
        return "Voided"
    return "Corrected" if versions.latest.id != entry_id else None
