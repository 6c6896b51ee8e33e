"""A stop-work order as a one-page placard, with a headline that is legible from the street."""

import io
import re

from reportlab.lib.enums import TA_CENTER
from reportlab.lib.pagesizes import LETTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Frame, KeepInFrame

from inspector.core.formatting import one_line
from inspector.core.languages import ENGLISH, speaking
from inspector.logbook.forms import FORMS
from inspector.logbook.forms.enforcement import GROUNDS
from inspector.models.entries import StopWork
from inspector.reports import pdf
from inspector.reports.paper_copy import PaperCopy
from inspector.reports.pdf import words
from inspector.reports.pdf_fonts import WRITING

PAGE_WIDTH, PAGE_HEIGHT = LETTER
EDGE, QR = 24, 168
INNER = PAGE_WIDTH - 2 * EDGE
# Capitals 1.7 inches high.
HEADLINE_SIZE = 188


@speaking(ENGLISH)
def placard_pdf(copy: PaperCopy, order: StopWork, status_url: str | None) -> bytes:
    out = io.BytesIO()
    with WRITING:
        canvas = Canvas(out, LETTER, lang="en-US")
        canvas.setTitle(f"Placard {copy.number}".strip())
        _draw_headline(canvas, copy.stamp)
        _fit(canvas, _address(copy), EDGE + 8, 300, INNER - 16, 120)
        _fit(canvas, _terms(copy, order), EDGE + 10, EDGE + 8, INNER - QR - 24, 262)
        if status_url:
            left = PAGE_WIDTH - EDGE - QR - 8
            pdf.draw_qr(canvas, status_url, left, 118, QR)
            ask = words("Scan to see whether this order is still in force.", _centred(13))
            _fit(canvas, [ask], left, 62, QR, 62)
        canvas.save()
    return out.getvalue()


def _centred(size: float, font: str = "Semibold") -> ParagraphStyle:
    return pdf.style(size, font, alignment=TA_CENTER, leading=size * 1.15)


def _draw_headline(canvas: Canvas, stamp: str) -> None:
    """Draw the border and headline: red if the order is in force, and grey if not."""
    canvas.setFillColor(pdf.SOFT if stamp else pdf.BAD)
    canvas.setStrokeColor(pdf.SOFT if stamp else pdf.BAD)
    canvas.setLineWidth(6)
    canvas.rect(EDGE, EDGE, INNER, PAGE_HEIGHT - 2 * EDGE)
    canvas.rect(EDGE, 428, INNER, PAGE_HEIGHT - EDGE - 428, fill=1)
    canvas.setLineWidth(2)
    canvas.line(EDGE, 298, PAGE_WIDTH - EDGE, 298)
    canvas.setFillGray(1)
    for word, height in zip(
        ("ORDER", stamp) if stamp else ("STOP", "WORK"), (612, 456), strict=True
    ):
        canvas.setFont(
            "Black", min(HEADLINE_SIZE, (INNER - 24) / canvas.stringWidth(word, "Black", 1))
        )
        canvas.drawCentredString(PAGE_WIDTH / 2, height, word)


def _fit(
    canvas: Canvas, story: list[Flowable], x: float, y: float, width: float, height: float
) -> None:
    Frame(x, y, width, height).addFromList([KeepInFrame(0, 0, story, mode="shrink")], canvas)


def _address(copy: PaperCopy) -> list[Flowable]:
    parcel = dict(copy.addressing()).get("Parcel")
    number = " · ".join(filter(None, [copy.number, parcel and f"Parcel {parcel}"]))
    return [
        words(f"By order of {_with_article(copy.heading.city)}", _centred(26)),
        words(copy.heading.address or copy.heading.site, _centred(38, "Black")),
        words(number, _centred(22)),
    ]


def _terms(copy: PaperCopy, order: StopWork) -> list[Flowable]:
    """Return the order's public terms. The facts and the owner's name appear only in the notice."""
    body = pdf.style(12, spaceAfter=6)
    allowed = one_line(order.allowed or "", 400)
    lines = [
        f"Grounds: {'. '.join(GROUNDS[ground] for ground in order.grounds)}.",
        allowed and f"Work still allowed: {allowed}{' See the notice.' * allowed.endswith('…')}",
        f"Issued {copy.dated}. {copy.remark}",
        copy.signature().replace("\n", ", "),
        one_line(", ".join((copy.heading.letterhead or "").splitlines()), 200),
    ]
    lead = words(
        "This order is not in force." if copy.stamp else FORMS[order.kind].lead,
        pdf.style(17, "Semibold", spaceAfter=8, leading=20),
    )
    return [lead, *(words(line, body) for line in lines if line)]


def _with_article(city: str) -> str:
    return f"the {city}" if re.match(r"(City|Village|Town|County|State) of ", city) else city
