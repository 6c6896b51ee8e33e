"""Entries in PDFs, with their corrections and provenance."""

from collections.abc import Iterable, Sequence

from reportlab.platypus import Flowable

from inspector.logbook.display.timeline import Detail, Event
from inspector.reports import pdf
from inspector.reports.pdf import coloured, struck
from inspector.reports.pdf_text import Paragraph, Run
from inspector.reports.report_data import ReportData


def value_of(detail: Detail, event: Event) -> list[Run]:
    old = [run for text in detail.replaced if text for run in (struck(text), Run(" "))]
    value = detail.value or ""
    if event.versions.void:
        return [*old, struck(value)]
    return [*old, coloured(value, pdf.BAD, "Semibold") if detail.failed else Run(value)]


def particulars(details: Iterable[Detail], event: Event) -> Flowable:
    rows = [
        [pdf.words(detail.label, pdf.LABEL), Paragraph(value_of(detail, event), pdf.BODY)]
        for detail in details
    ]
    return pdf.table((), rows, (1, 3))


def warnings_for(event: Event, report_data: ReportData) -> list[str]:
    """Return the warnings to print with an entry, such as that it was corrected or voided."""
    say, void = report_data.state.say, event.versions.void
    corrections = [row.record for row in event.rows[1:]]
    notes = [event.breach] if event.breach else []
    notes += [
        f"Corrected by {r.author or 'its author'}, {say.stamp(r.received)}" for r in corrections
    ]
    if void:
        notes.append(f"Voided by {void.author or 'its author'}, {say.stamp(void)}: {void.note}")
    return [*notes, *event.marks]


def summary(event: Event, report_data: ReportData, details: Sequence[Detail]) -> Paragraph:
    void, author = event.versions.void, event.entry.author
    title = struck(event.title) if void else coloured(event.title, pdf.INK, "Semibold")
    runs: list[Run | str] = [title, coloured(f" by {author}" if author else "", pdf.SOFT)]
    for detail in details:
        runs += ["\n", coloured(detail.lead, pdf.SOFT), " ", *value_of(detail, event)]
    for note in warnings_for(event, report_data):
        runs += ["\n", coloured(note, pdf.WARN, "Semibold")]
    return Paragraph(runs, pdf.CELL)


def listing(events: Sequence[Event], report_data: ReportData, *, whole: bool = False) -> Flowable:
    """Return a table with a row for each event.

    `whole` includes every detail, not just the brief.
    """
    say = report_data.state.say
    rows = []
    for event in events:
        day = say.stamp(report_data.state.day(event.entry.at))
        when = say.stamp(event.entry).replace(f"{day}, ", f"{day}\n")
        details = [d for d in event.details if d.brief or (whole and d.key != "at")]
        rows.append([when, summary(event, report_data, details), str(event.seq)])
    return pdf.table(("When", "Entry", "No."), rows, (19, 74, 7))
