"""Months of rain and inspections, as calendars."""

from calendar import SUNDAY, Calendar
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import groupby
from typing import Any

from reportlab.lib.colors import HexColor, white
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Table

from inspector.core import formatting
from inspector.models.entries import CityVisit
from inspector.reports import pdf
from inspector.reports.rain_log import RainLog, Stretch
from inspector.rules.rain.gaps import RainDay

CELL_WIDTH, CELL_HEIGHT, HEAD = 34, 27, 32
WET, HEAVY, UNKNOWN = map(HexColor, ("#e0edf9", "#9cc3e8", "#fff1cf"))
BOLD = "Bold: the 24-hour total or a single reading reached {}. "
KEY = (
    "Each day gives its rain in inches by the wettest source. {}?: some hours are unknown, which "
    "is not dry. »: some of its rain is in a later day's total. A filled circle is the permittee's "
    "inspection, and a square a city visit."
)


class Month(Flowable):
    def __init__(self, log: RainLog, days: Iterable[RainDay], visited: set[date]) -> None:
        super().__init__()
        self.log, self.days, self.visited = log, {day.day: day for day in days}, visited
        self.first = min(self.days).replace(day=1)
        self.weeks = Calendar(SUNDAY).monthdatescalendar(self.first.year, self.first.month)
        self.width, self.height = 7 * CELL_WIDTH, HEAD + len(self.weeks) * CELL_HEIGHT + 8

    def draw(self) -> None:
        canvas, top = self.canv, self.height
        canvas.setFillColor(pdf.INK)
        canvas.setFont("Semibold", 11)
        canvas.drawString(0, top - 14, f"{self.first:%B %Y}")
        canvas.setFont("Regular", 7)
        for across, day in enumerate(self.weeks[0]):
            canvas.drawCentredString((across + 0.5) * CELL_WIDTH, top - HEAD + 4, f"{day:%a}")
        for down, week in enumerate(self.weeks, 1):
            for across, day in enumerate(week):
                if day.month == self.first.month:
                    self._day(canvas, day, across * CELL_WIDTH, top - HEAD - down * CELL_HEIGHT)

    def _day(self, canvas: Canvas, day: date, x: float, y: float) -> None:
        rain = self.days.get(day)
        heavy = rain and any(map(self.log.calls_for_inspection, (rain.inches, self.log.peak(day))))
        tint = HEAVY if heavy else rain and (UNKNOWN if rain.unknown_hours else rain.inches and WET)
        canvas.setStrokeColor(pdf.EDGE)
        canvas.setLineWidth(0.4)
        canvas.setFillColor(tint if isinstance(tint, type(WET)) else white)
        canvas.rect(x, y, CELL_WIDTH, CELL_HEIGHT, fill=1)
        canvas.setFillColor(pdf.SOFT if rain else pdf.EDGE)
        canvas.setFont("Regular", 7)
        canvas.drawString(x + 2, y + CELL_HEIGHT - 8, str(day.day))
        if rain:
            canvas.setFillColor(pdf.INK)
            canvas.setFont("Black" if heavy else "Regular", 8.5)
            canvas.drawCentredString(x + CELL_WIDTH / 2, y + 4.5, _figure(rain))
            canvas.setFillColor(pdf.GOOD)
            if self.log.inspected(day):
                canvas.circle(x + CELL_WIDTH - 6, y + CELL_HEIGHT - 6, 3.4, stroke=0, fill=1)
            if day in self.visited:
                canvas.setStrokeColor(pdf.INK)
                canvas.setLineWidth(1)
                canvas.rect(x + CELL_WIDTH - 18, y + CELL_HEIGHT - 9, 6, 6)


def _figure(day: RainDay) -> str:
    mark = "?" if day.unknown_hours or day.awaited_hours else "»" if day.deferred else ""
    return formatting.inches(day.inches).removesuffix(" in") + mark if day.inches else mark or "0"


def calendars(log: RainLog) -> Iterator[Flowable]:
    yield pdf.words(
        KEY.format(BOLD.format(formatting.inches(log.threshold)) if log.threshold else ""),
        pdf.style(8.5, textColor=pdf.SOFT, keepWithNext=True),
    )
    visited = {log.state.day(visit.at) for visit in log.state.of(CityVisit)}
    by_month = groupby(log.days, lambda day: day.day.replace(day=1))
    months = [Month(log, days, visited) for _, days in by_month]
    for stretch in log.stretches:
        before = [month for month in months if month.first < stretch.last]
        yield from (*_in_pairs(before), _in_words(stretch))
        months = months[len(before) :]
    yield from _in_pairs(months)


def _in_pairs(months: list[Month]) -> Iterator[Flowable]:
    cells: list[Any] = [*months, *[""] * (len(months) % 2)]
    for pair in zip(cells[::2], cells[1::2], strict=True):
        yield Table([pair], [pdf.WIDTH / 2] * 2, style=pdf.GRID)


def _in_words(stretch: Stretch) -> Flowable:
    alike = stretch.first
    rain = "unknown, which is not dry" if alike.unknown_hours else alike.record.lower()
    text = (
        f"{alike.day:%B %Y} to {stretch.last:%B %Y}: no inspection or city visit is on record. "
        f"Each day's rain record is the same: {rain}."
    )
    return pdf.words(text, pdf.style(10.5, "Semibold", spaceBefore=4, spaceAfter=12))
