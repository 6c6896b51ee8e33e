"""A site's lots in its printed log, and the lots of one inspection in its report."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby

from reportlab.platypus import Flowable

from inspector.core.formatting import full_date
from inspector.logbook.display.timeline import Detail, Event
from inspector.models.entries import LotsLinked
from inspector.reports import entries_pdf, pdf
from inspector.reports.pdf import words
from inspector.reports.pdf_text import Paragraph
from inspector.rules.site.lots import LOT_STATES, Lot, as_ranges, lots_named_by
from inspector.rules.site_state import SiteState


def lots_table(state: SiteState, end: datetime) -> Iterator[Flowable]:
    """Yield the lots as they stood just before `end`, with neighbours that are alike in one row."""
    links = {link.ref: link for link in state.of(LotsLinked)}

    def terms(lot: Lot) -> tuple[str, str, str]:
        status = lot.at(end - timedelta.resolution)
        builder, link = status.builder or "", links.get(status.since.id)
        builder += f"\nOwn log: {link.site_name} ({link.site_id})" if link else ""
        return LOT_STATES[status.state], full_date(state.day(status.since.at)), builder

    lots = [lot for lot in state.lots if lot.began < end]
    rows = [[as_ranges(lot.name for lot in run), *alike] for alike, run in groupby(lots, terms)]
    if rows:
        yield pdf.table(("Lots", "State", "Since", "Builder or buyer"), rows, (25, 17, 23, 35))
        yield words("As at the end of these dates. A sale does not transfer a permit.", pdf.SMALL)


def is_of_a_lot(detail: Detail) -> bool:
    return isinstance(detail.key, tuple) and detail.key[:2] == (None, None)


def lots_of_visit(state: SiteState, event: Event) -> Iterator[Flowable]:
    checked = list(filter(is_of_a_lot, event.details))
    if not checked:
        return
    cells: list[object] = []
    for detail in checked:
        cells += [detail.label, Paragraph(entries_pdf.value_of(detail, event), pdf.CELL)]
    cells += ["", ""] * (len(checked) % 2)
    yield words("Lots", pdf.HEADING)
    yield pdf.table((), [cells[n : n + 4] for n in range(0, len(cells), 4)], (7, 3, 7, 3))
    seen = set(map(state.lots.key, lots_named_by(event.entry)))
    active = (lot for lot in state.lots.active(event.entry.at) if lot.began <= event.entry.at)
    if left := as_ranges(lot.name for lot in active if lot.key not in seen):
        yield pdf.particulars([("Active, with no check of their own", left)])
