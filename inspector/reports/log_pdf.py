"""A site's erosion control log for any dates, as one document."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from datetime import date, datetime
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from reportlab.platypus import CondPageBreak, Flowable, KeepTogether, PageBreak, Spacer

from inspector.core import formatting
from inspector.core.calendar import DAY
from inspector.core.errors import Invalid
from inspector.core.languages import ENGLISH, speaking, tr
from inspector.duties.changes import AFTER_DEADLINE, WITHDRAWN, Change, withdrawn
from inspector.logbook.display.entry_names import name_of
from inspector.logbook.display.paper_periods import paper_periods
from inspector.logbook.display.site_profile import describe_profile
from inspector.logbook.display.timeline import Event
from inspector.models import entries as kinds
from inspector.reports import pdf
from inspector.reports.calendar_pdf import calendars
from inspector.reports.corrective_actions_pdf import TITLE, corrective_actions
from inspector.reports.documents_pdf import BINDER, documents
from inspector.reports.entries_pdf import listing
from inspector.reports.inspection_pdf import place_of, report_of
from inspector.reports.listings import SANCTIONS
from inspector.reports.lots_pdf import lots_table
from inspector.reports.pdf import coloured, words
from inspector.reports.pdf_text import Paragraph, Run
from inspector.reports.rain_log import RainLog
from inspector.reports.report_data import ReportData, grouped
from inspector.rules.duty_groups import DutyGroup, group_duties
from inspector.rules.site.orders import order_status

PERMITS = (
    *("permit_issued", "permit_extended", "modification_approved", "permit_transferred"),
    *("permit_revoked", "permit_reinstated", "inspections_suspended", "closed_out"),
    *("as_built_certified", "stormwater_inspected", "maintenance_assigned"),
)
FIXES = (kinds.Fix, kinds.RepairReported, kinds.FixAccepted, kinds.FixRejected)
NOTHING = "None is on record for these dates."
PROOF = (
    "The log is append-only: a correction or a void is a further record, and what it replaced is "
    "printed here struck through. Each record's hash covers the one before it, so the log is "
    "tamper-evident, not tamper-proof. A receipt that someone else kept, checked against the "
    "evidence packet, shows that nothing up to that receipt has been changed or cut. Each "
    "storm's figures are sealed with the next entry or packet; other rain is outside the hashes. "
    "A deadline marked assumed is a reading of its rule, not law."
)


def whole_span(report_data: ReportData) -> tuple[date, date]:
    state = report_data.state
    earliest = min([state.now, *(event.entry.at for event in report_data.events)])
    return state.day(earliest), state.day(state.now)


def log_pdf(
    report_data: ReportData, first: date | None = None, last: date | None = None
) -> IO[bytes]:
    """Return a temporary file, for the caller to close. Ten years with photos make 100 MB."""
    with speaking(ENGLISH):  # It words the events, which `report_data` keeps.
        begins, ends = whole_span(report_data)
    if first and first > ends:
        raise Invalid.field("", tr("The first day is still to come."))
    last = min(last or ends, ends)
    return _printed(report_data, min(first or begins, last), last)


@speaking(ENGLISH)
def _printed(report_data: ReportData, first: date, last: date) -> IO[bytes]:
    log = _LogDocument(report_data, first, last)
    title = f"{report_data.state.log.site.name} · {log.title}, {log.period}"
    with report_data.printing():
        report_data.make_prints(log.events)
        with ExitStack() as on_failure:
            out = on_failure.enter_context(TemporaryFile())
            pdf.write_document(out, log.story(), title, report_data.keeper, title)
            on_failure.pop_all()
    out.seek(0)
    return out


class _LogDocument:
    def __init__(self, report_data: ReportData, first: date, last: date) -> None:
        self.report_data, self.state = report_data, report_data.state
        self.say = self.state.say
        self.start, self.end = self.state.end_of(first - DAY), self.state.end_of(last)
        self.period = f"{formatting.full_date(first)} to {formatting.full_date(last)}"
        self.first, self.last = first, last
        self.events = [event for event in report_data.events if self._within(event.entry.at)]
        owed = (
            d
            for d in report_data.duties
            if d.opened < self.end and (d.closed or self.end) >= self.start
        )
        self.groups = sorted(
            group_duties(owed), key=lambda group: (group.duty.opened, group.duty.due)
        )
        self.printed: set[str] = set()
        self.title = "Maintenance log" if self.state.log.site.facility else "Erosion control log"

    def _within(self, moment: datetime) -> bool:
        return self.start <= moment < self.end

    def story(self) -> Iterator[Flowable]:
        chapters: dict[str, Callable[[], Iterable[Flowable]]] = {
            "Permits": self._permits,
            BINDER: lambda: documents(self.report_data, self.end),
            "Lots": lambda: lots_table(self.state, self.end),
            "Rain and inspections": self._calendar,
            "Duties, and how each ended": self._duties,
            "Defects and sediment": self._defects,
            TITLE: lambda: corrective_actions(self.report_data, self.start, self.end),
            "Warnings and orders": self._orders,
            "Every entry, in order": self._entries,
            "Inspection and visit reports": self._reports,
        }
        if not self.state.rules.using("action_log"):
            del chapters[TITLE]
        if not any(isinstance(entry, kinds.Document) for entry in self.state.log.entries):
            del chapters[BINDER]
        if not self.state.lots:
            del chapters["Lots"]
        if self.state.log.site.facility:
            del chapters["Permits"], chapters["Rain and inspections"]
        marks = {title: pdf.Bookmark(title) for title in chapters}
        yield from (*self._cover(marks), PageBreak())
        for title, chapter in chapters.items():
            body = iter(chapter())
            opening = list(islice(body, 2)) or [words(NOTHING)]
            yield PageBreak() if chapter == self._reports and opening[1:] else CondPageBreak(170)
            yield from pdf.headed([marks[title], words(title, pdf.CHAPTER)], opening)
            yield from body

    def _cover(self, marks: dict[str, pdf.Bookmark]) -> Iterator[Flowable]:
        report_data, head = self.report_data, self.report_data.rows[-1]
        yield pdf.Bookmark("Cover")
        yield Spacer(0, 24)
        yield from pdf.masthead(self.title, self.state.log.site.name, self.period, 30)
        yield pdf.particulars([*place_of(self.state), *self._figures()])
        yield words("Contents", pdf.HEADING)
        yield pdf.table(
            (), [[words(title), pdf.PageOf(mark)] for title, mark in marks.items()], (10, 1)
        )
        yield words("About this log", pdf.HEADING)
        withheld = " Contact details are withheld from this copy." * report_data.discreet
        yield words(PROOF + withheld, pdf.CELL)
        yield Spacer(0, 6)
        printed = (
            f"Printed {self.say.stamp(self.state.now)}, from the log kept by {report_data.keeper}."
        )
        yield words(
            f"{printed}\nIt then had {head.seq + 1:,} records. Latest hash: {head.hash}", pdf.SMALL
        )

    def _figures(self) -> Iterator[tuple[str, str]]:
        counts = Counter(event.entry.kind for event in self.events if not event.versions.void)
        ended = Counter(group.duty.outcome for group in self.groups)
        yield "Rules", describe_profile(self.state.log.site, self.state)["Permits"]
        if books := self.state.books:
            yield "Editions", "\n".join(f"{book.title}: {book.edition}" for book in books)
        if (watch := self.state.watch) and (work := self.state.start_of_work):
            yield "Clocks started", self.say.stamp(work if work.at == watch else watch)
        if paper := paper_periods(self.state, self.start, self.end):
            yield "Paper log", paper
            copied = counts["paper_inspection"]
            yield "Inspections", f"{counts['inspection']} in the app; {copied} taken from paper"
        elif not self.state.log.site.facility:  # Its inspections are the city's visits.
            yield "Inspections", str(counts["inspection"])
        visits = "Inspections" if self.state.log.site.facility else "City visits"
        yield visits, str(counts["city_visit"])
        yield "Duties", "; ".join(f"{n} {status}" for status, n in ended.most_common()) or "None"
        yield "Defects and sediment", f"{counts['defect'] + counts['sediment']} found"
        for order in self.state.orders_in_force:
            yield "In force now", name_of(order, self.state)

    def _permits(self) -> Iterator[Flowable]:
        """List permit entries, including those from before the period, which still govern it."""
        papers = [
            e for e in self.report_data.events if e.entry.kind in PERMITS and e.entry.at < self.end
        ]
        in_binder = any(one.at < self.end for one in self.state.of(kinds.PermitCoverage))
        lack = (
            "The only permit on record is in the binder."
            if in_binder
            else "No permit is on record."
        )
        yield listing(papers, self.report_data) if papers else words(lack)

    def _calendar(self) -> Iterator[Flowable]:
        if paper := paper_periods(self.state, self.start, self.end):
            yield from (words(paper), Spacer(0, 6))
        data = self.report_data
        rain = RainLog(data.db, data.site, self.state, self.first, self.last)
        if rain.days:
            yield from calendars(rain)
            sources = ", ".join(map(rain.name, rain.sources)) or "none"
            yield words(f"Sources: {sources}. They are never added together.", pdf.SMALL)
            yield from [words(rain.radar_caveat, pdf.SMALL)] if rain.radar_caveat else []

    def _duties(self) -> Iterator[Flowable]:
        if self.groups:
            yield pdf.table(
                ("Duty", "Due", "How it ended"), map(self._duty, self.groups), (48, 24, 28)
            )
        changes = [c for c in self.report_data.changes if c.kind == AFTER_DEADLINE]
        changes += withdrawn(self.report_data.changes, self.report_data.duties)
        for change in changes:
            if change.before.opened < self.end and change.before.due >= self.start:
                yield from (
                    Spacer(0, 4),
                    Paragraph([coloured(self._change(change), pdf.WARN)], pdf.CELL),
                )

    def _change(self, change: Change) -> str:
        before, noticed = change.before, self.say.stamp(change.noticed)
        if change.kind == WITHDRAWN:
            shown = f"then showed {change.rain_now}" if change.rain_now else "then had no figure"
            return f"Withdrawn {noticed}: {before.label}. The record {shown}."
        became = (
            f"was {before.status}, and became {change.after.outcome if change.after else 'no duty'}"
        )
        return f"Changed after its deadline, {noticed}: {before.label} {became}."

    def _duty(self, group: DutyGroup) -> list[object]:
        duty, say = group.duty, self.say
        what: list[Run | str] = [duty.label, "\n", Run(group.citations, pdf.SOFT, size=8)]
        qualifiers = ", ".join(word for word in ("assumed", "advisory") if getattr(duty, word))
        due = formatting.sentence(say.full_deadline(duty.when("due"))) + (
            f" ({qualifiers})" if qualifiers else ""
        )
        citable = group.citable(self.state.now)
        lapsed = duty.status in ("late", "overdue")
        colour = pdf.WARN if lapsed else pdf.GOOD if duty.outcome == "met" else pdf.INK
        word = duty.outcome.capitalize() + (", not citable" if lapsed and not citable else "")
        ending: list[Run | str] = [coloured(word, pdf.BAD if citable else colour, "Semibold")]
        if duty.closed and duty.closed_by:
            closed = formatting.sentence(f"{duty.ending} {say.brief_stamp(duty.when('closed'))}")
            ending.append(
                f", by no. {self.report_data.timeline.rows[duty.closed_by].seq}\n{closed}"
            )
        if duty.rain and duty.rain.learned_late:
            ending.append(f"\nRain learned of {say.brief_stamp(duty.rain.learned_late)}")
        return [Paragraph(what, pdf.CELL), due, Paragraph(ending, pdf.CELL)]

    def _defects(self) -> Iterator[Flowable]:
        """List defects found in the period, and those that were still open when it began."""
        owed = {group.duty.subject for group in self.groups}
        answers = (event for event in self.report_data.events if isinstance(event.entry, FIXES))
        fixes = grouped(answers, lambda fix: getattr(fix.entry, "ref", None))
        for event in self.report_data.events:
            found = isinstance(event.entry, kinds.Defect | kinds.Sediment)
            if found and (self._within(event.entry.at) or event.versions.id in owed):
                yield self._defect(event, fixes.get(event.versions.id, []))

    def _defect(self, found: Event, steps: list[Event]) -> Flowable:
        reports = [step for step in steps if isinstance(step.entry, kinds.RepairReported)]
        fixes = [step for step in steps if step not in reports]
        heading = words(name_of(found.entry, self.state), pdf.HEADING)
        lack = (
            [] if fixes or found.versions.void else [words("No repair is on record.", pdf.STRONG)]
        )
        # An accepted report's photo is printed once, with its repair.
        self.printed.update(getattr(fix.entry, "report", None) or "" for fix in fixes)
        photos = self._gallery({"Before": [found], "Reported": reports, "After": fixes})
        answers = (e for one in reports for e in self.report_data.timeline.about(one.versions.id))
        rejections = [answer for answer in answers if answer.entry.kind == "repair_rejected"]
        story = sorted([*steps, *rejections], key=lambda step: (step.entry.at, step.seq))
        return KeepTogether([heading, listing([found, *story], self.report_data), *lack, *photos])

    def _gallery(self, groups: dict[str, list[Event]], across: int = 2) -> list[Flowable]:
        found = []
        for label, events in groups.items():
            for event in (event for event in events if event.versions.id not in self.printed):
                self.printed.add(event.versions.id)
                void = ", void" * bool(event.versions.void)
                when = self.say.brief_stamp(event.entry)
                caption = f"{label or event.title}, no. {event.seq}{void}, {when}."
                found += self.report_data.pictures(event.entry, caption)
        return [Spacer(0, 4), pdf.gallery(found, across)] if found else []

    def _orders(self) -> Iterator[Flowable]:
        for event in (e for e in self.report_data.events if isinstance(e.entry, SANCTIONS)):
            status = (
                order_status(event.versions.id, self.state)
                if event.entry.kind == "stop_work"
                else None
            )
            lasted = status and (
                status.word in ("in force", "stayed") or status.since >= self.start
            )
            if self._within(event.entry.at) or (lasted and event.entry.at < self.end):
                after = self.report_data.timeline.about(event.versions.id)
                state = (
                    f": {status.word} since {self.say.brief_stamp(status.cause)}" if status else ""
                )
                yield words(event.title + state, pdf.HEADING)
                yield listing([event, *after], self.report_data, whole=True)
                yield from self._gallery({"": [event, *after]}, 3)

    def _entries(self) -> Iterator[Flowable]:
        if self.events:
            yield listing(self.events, self.report_data)
        others = [event for event in self.events if not isinstance(event.entry, kinds.Round)]
        if photos := self._gallery({"": others}, 3):
            yield from (words("Photos of those entries", pdf.HEADING), photos[1])

    def _reports(self) -> Iterator[Flowable]:
        rounds = [event for event in self.events if isinstance(event.entry, kinds.Round)]
        for number, event in enumerate(rounds):
            title = f"{event.title}, {self.say.stamp(event.entry)}"
            title += " (void)" * bool(event.versions.void)
            yield from [CondPageBreak(450), Spacer(0, 14)] if number else []
            yield pdf.Bookmark(title, 1)
            yield words(title, pdf.style(15, "Semibold", textColor=pdf.BRAND, spaceAfter=4))
            yield from report_of(self.report_data, event)
            yield from self._gallery({"": [event]}, 3)
