"""One inspection as a report, with the facts that the site's rulebooks ask for."""

from bisect import bisect_left
from collections.abc import Iterator

from reportlab.platypus import Flowable, KeepTogether, Spacer

from inspector.core.languages import ENGLISH, speaking, tr, tr_later
from inspector.logbook.display.entry_names import name_of
from inspector.logbook.display.site_profile import position_text
from inspector.logbook.display.statements import quoted_statement
from inspector.logbook.display.timeline import Event
from inspector.logbook.forms import FORMS
from inspector.models import entries as kinds
from inspector.reports import entries_pdf, pdf
from inspector.reports.lots_pdf import is_of_a_lot, lots_of_visit
from inspector.reports.pdf import words
from inspector.reports.pdf_text import Paragraph, Run
from inspector.reports.report_data import ReportData
from inspector.rules.clocks.permits import PERMIT_NAMES
from inspector.rules.site_state import SiteState

UPKEEP = (
    kinds.ControlInstalled,
    kinds.ControlRemoved,
    kinds.Repair,
    kinds.Cleanup,
    kinds.StreetSwept,
    kinds.StockpileSecured,
    kinds.StockpileMoved,
    kinds.Stabilized,
)


@speaking(ENGLISH)
def inspection_pdf(report_data: ReportData, event: Event) -> bytes:
    site, say = report_data.state.log.site, report_data.state.say
    title = "Erosion control inspection" if event.entry.kind == "inspection" else event.title
    statement = report_data.state.rules.checklist(event.entry.at).report_statement
    with report_data.printing():
        story = [
            *pdf.masthead(title, site.name, say.stamp(event.entry)),
            pdf.particulars(place_of(report_data.state)),
            Spacer(0, 10),
            *report_of(report_data, event),
            *_photos(report_data, event),
            Spacer(0, 10),
            words(f"{statement} Printed {say.stamp(report_data.state.now)}.".strip(), pdf.SMALL),
        ]
        footer = f"{site.name} · {title}, {say.stamp(event.entry)}"
        return pdf.document(
            story, footer, report_data.keeper, footer, "VOID" * bool(event.versions.void)
        )


def place_of(state: SiteState) -> list[tuple[str, str]]:
    site, permits = state.log.site, state.of(kinds.PermitIssued)
    numbers = (f"{p.number} ({tr(PERMIT_NAMES[p.permit])})" for p in permits if p.number)
    rows = {
        tr_later("Location"): "; ".join(filter(None, [site.address, position_text(site)]))
        or tr("Not on record"),
        tr_later("Parcel"): site.parcel,
        tr_later("Owner"): site.owner_name,
        tr_later("Permittee"): site.permittee_name,
        tr_later("Permit"): "\n".join(dict.fromkeys(numbers)),
    }
    return [(label, value) for label, value in rows.items() if value]


def report_of(report_data: ReportData, event: Event) -> Iterator[Flowable]:
    """Yield the body of an inspection's report, without its photos."""
    for note in entries_pdf.warnings_for(event, report_data):
        yield Paragraph([pdf.coloured(note, pdf.WARN, "Semibold")], pdf.BODY)
    plain = (d for d in event.details if isinstance(d.key, str) and not d.key.startswith("Caption"))
    yield entries_pdf.particulars((d for d in plain if d.key != "Signed" or d.replaced), event)
    if met := report_data.closed_by.get(event.versions.id):
        yield pdf.particulars([("It answers", "\n".join(group.duty.label for group in met))])
    if asked := list(_asked_for(report_data, event)):
        yield pdf.particulars(asked)
    yield words("Assessment of the controls", pdf.HEADING)
    if getattr(event.entry, "snow_covered", None):
        yield words("Snow covered the site, so only what could be seen was checked.")
    yield _checks(report_data.state, event)
    if event.entry.kind == "inspection" and (left_out := _retired(report_data.state, event)):
        yield pdf.particulars([("Retired, so not checked", "\n".join(left_out))])
    yield from lots_of_visit(report_data.state, event)
    during, upkeep = _related(report_data, event)
    if during:
        yield words("Found or recorded at the time", pdf.HEADING)
        yield entries_pdf.listing(during, report_data)
    if event.entry.kind == "inspection":
        yield words("Installation and maintenance since the inspection before", pdf.HEADING)
        yield entries_pdf.listing(upkeep, report_data) if upkeep else words("None is on record.")
    yield _signature(report_data, event)


def _asked_for(report_data: ReportData, event: Event) -> Iterator[tuple[str, str]]:
    """Yield what a rulebook wants a report to show, beyond the fields that were filled in."""
    entry, state = event.entry, report_data.state
    if not isinstance(entry, kinds.Inspection):
        return
    shows = state.rules.checklist(entry.at).report_shows
    for field in FORMS[entry.kind].fields:
        if field.name in shows and not getattr(entry, field.name):
            yield field.label, "Not recorded" if field.required else "None recorded"
    if "trigger" in shows:
        met = (group.duty for group in report_data.closed_by.get(event.versions.id, []))
        if causes := [duty.why for duty in met if duty.rain or duty.clock == "snowmelt"]:
            yield "What called for it", "\n".join(dict.fromkeys(causes))


def _retired(state: SiteState, event: Event) -> list[str]:
    made = {check.practice for check in getattr(event.entry, "checks", ())}
    retired = state.retired_checks(event.entry.at)
    return [name_of(entry, state) for key, entry in retired.items() if key not in made]


def _checks(state: SiteState, event: Event) -> Flowable:
    """Lay out the checks in two columns, so that an inspection fits on a page."""
    cells: list[object] = []
    for detail in event.details:
        if isinstance(detail.key, tuple) and not is_of_a_lot(detail):
            control = state.by_id.get(detail.key[0] or "")
            name = [Run(detail.label)]
            if isinstance(control, kinds.ControlInstalled):
                kind = state.rules.practice_name(control.practice, event.entry.at)
                name.append(pdf.coloured(f" ({kind})", pdf.SOFT))
            result = entries_pdf.value_of(detail, event)
            cells += [Paragraph(name, pdf.CELL), Paragraph(result, pdf.CELL)]
    if not cells:
        return words("No check of a single control was recorded.")
    cells += ["", ""] * (len(cells) % 4 // 2)
    return pdf.table((), [cells[n : n + 4] for n in range(0, len(cells), 4)], (7, 3, 7, 3))


def _related(report_data: ReportData, event: Event) -> tuple[list[Event], list[Event]]:
    """Return the entries recorded during an inspection, and the upkeep since the one before."""
    at, rounds = event.entry.at, report_data.state.of(kinds.Inspection)
    earlier = bisect_left(rounds, at, key=lambda inspection: inspection.at)
    since = report_data.between(rounds[earlier - 1].at if earlier else None, at)
    during = [
        e for e in report_data.parts_of(event) if not isinstance(e.entry, (*UPKEEP, kinds.Work))
    ]
    return during, [other for other in since if isinstance(other.entry, UPKEEP)]


def _signature(report_data: ReportData, event: Event) -> Flowable:
    record, entry = event.rows[-1].record, event.entry
    statement = quoted_statement(entry, report_data.state)
    signed = f"Signed electronically by {record.author}"
    if record.imported_by or not statement:
        signed = f"Recorded by {record.imported_by or record.author}, with no signed statement"
    proof = f"Received {report_data.state.say.stamp(record.received)}. "
    proof += f"Record {record.seq} of the site's log, hash {event.rows[-1].hash}"
    lines = [words(statement)] if statement else []
    heading = words("Signature", pdf.HEADING)
    return KeepTogether([heading, *lines, words(signed, pdf.STRONG), words(proof, pdf.SMALL)])


def _photos(report_data: ReportData, event: Event) -> list[Flowable]:
    found = report_data.pictures(event.entry)
    for other in report_data.parts_of(event):
        name = name_of(other.entry, report_data.state)
        void = " (void)" * bool(other.versions.void)
        found += report_data.pictures(other.entry, f"{name.rstrip('.')}{void}.")
    return [words("Photos", pdf.HEADING), pdf.gallery(found)] if found else []
