"""A client's weekly summary as one PDF, small enough to mail."""

import io
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice, zip_longest
from typing import Any

from PIL import Image
from reportlab.lib.colors import Color, HexColor
from reportlab.platypus import Flowable, HRFlowable, KeepTogether, Spacer, Table

from inspector.core.errors import MissingFile, NotFound
from inspector.core.formatting import date_as, inches
from inspector.core.languages import ENGLISH, speaking
from inspector.core.runtime import Runtime
from inspector.logbook.photos import originals
from inspector.models.tables import Photo
from inspector.reports import pdf
from inspector.reports.client_summary import ClientSummary, MadeRepair, SiteWeek
from inspector.reports.pdf import words
from inspector.reports.pdf_text import Paragraph, Run
from inspector.reports.week_rain import WeekRain, is_whole
from inspector.rules.site.standing import Standing

# Photos of pure noise, the worst case, then come to about 4 MB.
MOST_PAIRS, PHOTO_PIXELS = 12, 640
MOST_LINES = 12
RAIN, PALE, ALARM = map(HexColor, ("#1c63a8", "#eef1ed", "#fdeceb"))
SITE = pdf.style(15, "Black", textColor=pdf.BRAND)
PART = pdf.style(8.5, "Semibold", textColor=pdf.SOFT, spaceBefore=8, spaceAfter=2)
LINE = pdf.style(9.5, spaceAfter=2)
FIGURE = pdf.style(26, "Black", textColor=pdf.BRAND, alignment=1)
UNDER_FIGURE = pdf.style(10, textColor=pdf.SOFT, alignment=1)


@speaking(ENGLISH)
def client_summary_pdf(runtime: Runtime, summary: ClientSummary) -> bytes:
    story = [*_masthead(runtime, summary), _figures(summary), *_overview(summary)]
    # The sites take turns, so that one busy site cannot use up the photos.
    shown = ([r for r in site.repairs if r.before or r.after] for site in summary.sites)
    pictured = list(islice(filter(None, chain(*zip_longest(*shown))), MOST_PAIRS))
    for site in summary.sites:
        story += _site(runtime, site, pictured)
    footer = f"{summary.company} · {summary.client} · {summary.week}"
    return pdf.document(story, f"Weekly summary: {footer}", summary.company, footer)


def _jpeg(runtime: Runtime, photo: Photo | None) -> bytes | None:
    try:
        data = originals.preview(runtime, photo, "preview") if photo else None
    except (MissingFile, NotFound):
        return None
    if data is None:
        return None
    out = io.BytesIO()
    with Image.open(io.BytesIO(data)) as image:
        image.thumbnail((PHOTO_PIXELS, PHOTO_PIXELS), reducing_gap=1)
        image.save(out, "JPEG", quality=75)
    return out.getvalue()


def _masthead(runtime: Runtime, summary: ClientSummary) -> list[Flowable]:
    subject = f"Prepared by {summary.company} · {summary.week}"
    *lines, rule = pdf.masthead("The week in erosion control", summary.client, subject)
    if (logo := _jpeg(runtime, summary.logo)) is None:
        return [*lines, rule]
    style = [*pdf.GRID, ("ALIGN", (1, 0), (1, 0), "RIGHT"), ("VALIGN", (1, 0), (1, 0), "MIDDLE")]
    style += [("RIGHTPADDING", (1, 0), (1, 0), 0)]
    return [Table([[lines, pdf.picture(logo, 140, 60)]], [pdf.WIDTH - 150, 150], style=style), rule]


def _figures(summary: ClientSummary) -> Table:
    cells = [[words(f"{n:,}", FIGURE), words(noun, UNDER_FIGURE)] for n, noun in summary.figures]
    style: list[Any] = [
        ("BACKGROUND", (0, 0), (-1, -1), PALE),
        ("LINEAFTER", (0, 0), (-2, -1), 6, HexColor("#ffffff")),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 9),
    ]
    return Table([cells], [pdf.WIDTH / len(cells)] * len(cells), style=style, spaceBefore=6)


def _colour(standing: Standing) -> Color:
    if standing <= Standing.VIOLATION:
        return pdf.BAD
    if standing < Standing.UP_TO_DATE:
        return pdf.WARN
    return pdf.GOOD if standing == Standing.UP_TO_DATE else pdf.SOFT


def _standing(site: SiteWeek) -> Run:
    return pdf.coloured(site.standing.label, _colour(site.standing), "Semibold")


def _alarm(lines: Sequence[Flowable]) -> Table:
    style: list[Any] = [
        ("BACKGROUND", (0, 0), (-1, -1), ALARM),
        ("LINEBEFORE", (0, 0), (0, -1), 2.5, pdf.BAD),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 4),
    ]
    return Table([[line] for line in lines], [pdf.WIDTH], style=style, spaceBefore=8, splitInRow=1)


def _overview(summary: ClientSummary) -> Iterator[Flowable]:
    if troubled := summary.troubled:
        yield _alarm([words(f"{site.name}: {site.concerns}", LINE) for site in troubled])
    yield Spacer(0, 8)
    if len(summary.sites) > 1:
        rows = (
            [
                site.name,
                Paragraph([_standing(site)], pdf.CELL),
                site.rain.total,
                *(str(len(part)) for part in (site.inspections, site.repairs, site.open_repairs)),
            ]
            for site in summary.sites
        )
        headings = ("Site", "Now", "Rain", "Inspections", "Repaired", "Open")
        yield pdf.table(headings, rows, (15, 8, 9, 6, 5, 3))
        yield Spacer(0, 4)
    note = f"From each site's log. Its standing and open repairs are as of {summary.as_of}."
    yield words(note, pdf.SMALL)


class _RainChart(Flowable):
    """Seven bars. A day that is not fully known is shaded and marked, so it never looks dry."""

    BAR, FOOT = 40, 12

    def __init__(self, rain: WeekRain, width: float) -> None:
        super().__init__()
        self.days, self.width, self.height = rain.days, width, self.FOOT + self.BAR + 12

    def draw(self) -> None:
        canvas, each = self.canv, self.width / len(self.days)
        most = max(Decimal(1), *(one.inches or Decimal() for one in self.days.values() if one))
        canvas.setFont("Regular", 8)
        for number, (day, rain) in enumerate(self.days.items()):
            left, height, label = number * each, 0.0, "\N{EN DASH}" if rain is None else "0"
            if rain and rain.inches:
                height = max(1.5, float(self.BAR * rain.inches / most))
                label = inches(rain.inches).removesuffix(" in").replace("under ", "<")
            if rain and not is_whole(rain):
                label = f"{label} ?" if rain.inches else "?"
                canvas.setFillColor(PALE)
                canvas.rect(left + 1, self.FOOT, each - 2, self.BAR + 12, stroke=0, fill=1)
            if height:
                canvas.setFillColor(RAIN)
                canvas.rect(left + 6, self.FOOT, each - 12, height, stroke=0, fill=1)
            canvas.setFillColor(pdf.INK if height else pdf.SOFT)
            canvas.drawCentredString(left + each / 2, self.FOOT + height + 3, label)
            canvas.setFillColor(pdf.SOFT)
            canvas.drawCentredString(left + each / 2, 2, date_as(day, "EEE"))
        canvas.setStrokeColor(pdf.EDGE)
        canvas.line(0, self.FOOT, self.width, self.FOOT)


def _site(runtime: Runtime, site: SiteWeek, pictured: Sequence[MadeRepair]) -> Iterator[Flowable]:
    half = pdf.WIDTH / 2
    rain: list[Flowable] = [words(f"RAIN: {site.rain.total}", PART)]
    if any(site.rain.days.values()):
        rain += [_RainChart(site.rain, half - 24), Spacer(0, 3), words(site.rain.note, pdf.SMALL)]
    made = site.inspections[:MOST_LINES] or [site.paper or "None is on record for this week."]
    if more := len(site.inspections[MOST_LINES:]):
        made.append(f"And {more:,} more.")
    inspections = [words("INSPECTIONS", PART), *(words(line, LINE) for line in made)]
    place = pdf.coloured(f" · {site.address}", pdf.SOFT) if site.address else ""
    top: list[Flowable] = [
        HRFlowable(width="100%", thickness=0.8, color=pdf.BRAND, spaceBefore=16, spaceAfter=6),
        words(site.name, SITE),
        Paragraph([_standing(site), place], pdf.BODY),
    ]
    if site.inspections or site.standing != Standing.NOT_STARTED:
        top.append(Table([[rain, inspections]], [half, half], style=pdf.GRID, spaceBefore=6))
    yield KeepTogether(top)
    if concerns := [*site.orders, *site.lapses]:
        yield _alarm([words(line, LINE) for line in concerns])
    if site.doubts:
        yield Spacer(0, 4)
        yield pdf.table(["OVERDUE"], ([line] for line in site.doubts), [1])
    if site.open_repairs:
        rows = ([f"{one.name} {one.note}", one.age] for one in site.open_repairs)
        yield Spacer(0, 4)
        yield pdf.table(("OPEN REPAIRS", "OPEN FOR"), rows, (6, 1))
    heading: list[Flowable] = [words(f"REPAIRED THIS WEEK · {site.name}", PART)]
    for repair in site.repairs:
        parts = _repair(runtime, repair, any(repair is one for one in pictured))
        yield KeepTogether([*heading, *parts])
        heading = [Spacer(0, 4)]


def _repair(runtime: Runtime, repair: MadeRepair, pictured: bool) -> list[Flowable]:
    name = words(repair.name, pdf.style(9.5, "Semibold"))
    before, after = (_jpeg(runtime, p) if pictured else None for p in (repair.before, repair.after))
    if not (before or after):
        left_out = " Its photos are in the site's log." if repair.before or repair.after else ""
        return [name, words(f"{repair.found} {repair.fixed}{left_out}", pdf.SMALL)]
    sides = (("Before", before, repair.found), ("After", after, repair.fixed))
    captioned = [
        (jpeg, f"{side}{'' if jpeg else ' (no photo)'}: {told}") for side, jpeg, told in sides
    ]
    return [name, pdf.gallery(captioned)]
