"""Shared PDF styles and parts."""

import io
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any

import segno
from reportlab import rl_config
from reportlab.lib.colors import Color, HexColor
from reportlab.lib.pagesizes import LETTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, HRFlowable, Image, KeepTogether, Table

from inspector.core import progress
from inspector.core.formatting import legible, one_line
from inspector.core.languages import tr
from inspector.reports.pdf_file import JpegFile, Template
from inspector.reports.pdf_fonts import WRITING
from inspector.reports.pdf_text import Paragraph, Run

INK, SOFT, EDGE, BAD = map(HexColor, ("#16211f", "#4a5754", "#c5cbc4", "#a3160f"))
BRAND, GOOD, WARN = map(HexColor, ("#123b36", "#14592f", "#6b4300"))
MARGIN = 54
WIDTH = LETTER[0] - 2 * MARGIN - 12  # A frame pads each side by 6.
rl_config.useA85 = 0


def style(size: float, font: str = "Regular", **more: Any) -> ParagraphStyle:
    return ParagraphStyle(
        "", **{"fontName": font, "fontSize": size, "leading": size * 1.27, "textColor": INK, **more}
    )


BODY = style(10.5)
STRONG = style(10.5, "Semibold")
LABEL = style(10.5, textColor=SOFT)
SMALL = style(8.5, textColor=SOFT)
CELL = style(9.5)
COLUMN = style(8.5, "Semibold", textColor=SOFT)
CHAPTER = style(18, "Black", textColor=BRAND, spaceBefore=20, spaceAfter=6, keepWithNext=True)
HEADING = style(13, "Semibold", spaceBefore=14, spaceAfter=5, keepWithNext=True)
RULED: list[Any] = [
    ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ("LEFTPADDING", (0, 0), (0, -1), 0),
    ("RIGHTPADDING", (-1, 0), (-1, -1), 0),
    ("LINEBELOW", (0, 0), (-1, -1), 0.4, EDGE),
    ("BOTTOMPADDING", (0, 0), (-1, -1), 4),
]
GRID: list[Any] = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("LEFTPADDING", (0, 0), (-1, -1), 0)]


def words(text: str, paragraph_style: ParagraphStyle = BODY) -> Paragraph:
    return Paragraph([text], paragraph_style)


def struck(text: str) -> Run:
    return Run(text, SOFT, struck=True)


def coloured(text: str, colour: Color, font: str = "Regular") -> Run:
    return Run(text, colour, font)


class Bookmark(Flowable):
    """An entry in the PDF's outline, pointing at the flowable that follows it."""

    keepWithNext = True

    def __init__(self, title: str, level: int = 0) -> None:
        super().__init__()
        self.title, self.level, self.key = title, level, uuid.uuid4().hex

    def draw(self) -> None:
        canvas: Any = self.canv
        canvas.bookmarkHorizontal(self.key, 0, 30)
        canvas.addOutlineEntry(legible(self.title), self.key, self.level, closed=True)
        canvas.showOutline()
        canvas.beginForm(f"page-{self.key}", 0, -5, 40, 20)
        canvas.setFont("Regular", 10.5)
        canvas.drawRightString(40, 0, str(canvas.getPageNumber()))
        canvas.endForm()


class PageOf(Flowable):
    """The number of a bookmark's page, which is drawn once that page is reached."""

    def __init__(self, bookmark: Bookmark) -> None:
        super().__init__()
        self.key, self.width, self.height = bookmark.key, 40, 13

    def draw(self) -> None:
        self.canv.translate(0, 2.5)
        self.canv.doForm(f"page-{self.key}")


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]], shares: Sequence[float]) -> Table:
    """Build a ruled table of text or flowables. `shares` are the columns' relative widths."""
    cells = [[words(c, CELL) if isinstance(c, str) else c for c in row] for row in rows]
    head = [[words(heading, COLUMN) for heading in headings]] if headings else []
    widths = [WIDTH * share / sum(shares) for share in shares]
    return Table(head + cells, widths, style=RULED, repeatRows=len(head), splitInRow=1)


def headed(heading: list[Flowable], body: list[Flowable]) -> list[Flowable]:
    """Keep a heading with its body. reportlab needs it inside a leading KeepTogether for that."""
    first: Any = body[0]
    if isinstance(body[0], KeepTogether):
        return [KeepTogether([*heading, *first._content]), *body[1:]]
    return [*heading, *body]


def masthead(kind: str, name: str, subject: str, size: float = 24) -> list[Flowable]:
    return [
        words(kind.upper(), style(10.5, "Semibold", textColor=SOFT)),
        words(name, style(size, "Black", textColor=BRAND)),
        words(subject, style(13)),
        HRFlowable(width="100%", thickness=1.5, color=BRAND, spaceBefore=8, spaceAfter=6),
    ]


def particulars(rows: Iterable[tuple[str, str]], label_width: float = WIDTH / 4) -> Table:
    cells = [[words(label, LABEL), words(value)] for label, value in rows]
    return Table(cells, [label_width, WIDTH - label_width], style=RULED, splitInRow=1)


def picture(jpeg: bytes | Path, width: float, height: float) -> Flowable:
    """Scale a JPEG to fit a box.

    A path is embedded as it is; bytes are decoded and held in memory.
    """
    if isinstance(jpeg, Path):
        return JpegFile(jpeg, width, height)
    return Image(io.BytesIO(jpeg), width, height, kind="proportional", hAlign="LEFT")


def gallery(photos: Sequence[tuple[bytes | Path | None, str]], across: int = 2) -> Table:
    """Lay out captioned photos in a grid. A missing photo leaves only its caption."""
    width = WIDTH / across
    cells: list[Any] = [
        [*([picture(jpeg, width - 8, width * 0.72)] if jpeg else []), words(caption, SMALL)]
        for jpeg, caption in photos
    ]
    cells += [""] * (-len(cells) % across)
    rows = [cells[start : start + across] for start in range(0, len(cells), across)]
    return Table(rows, [width] * across, style=GRID)


def draw_qr(canvas: Canvas, url: str, x: float, y: float, size: float) -> None:
    """Draw a QR code. `size` includes the white border that scanners need."""
    rows = list(segno.make_qr(url, error="q").matrix_iter(border=4))
    unit, path = size / len(rows), canvas.beginPath()
    for down, row in enumerate(rows):
        for across in (n for n, dark in enumerate(row) if dark):
            path.rect(x + across * unit, y + size - (down + 1) * unit, unit, unit)
    canvas.setFillGray(0)
    canvas.drawPath(path, stroke=0, fill=1, fillMode=1)


class QrCode(Flowable):
    def __init__(self, url: str, size: float) -> None:
        super().__init__()
        self.url, self.width, self.height, self.hAlign = url, size, size, "CENTER"

    def draw(self) -> None:
        draw_qr(self.canv, self.url, 0, 0, self.width)


def draw_stamp(canvas: Canvas, stamp: str) -> None:
    """Draw a diagonal watermark, so that a draft or void copy cannot pass for one in force."""
    canvas.saveState()
    canvas.translate(LETTER[0] / 2, LETTER[1] / 2)
    canvas.rotate(50)
    canvas.setFillGray(0.3, 0.2)
    canvas.setFont("Black", min(190, 100 * 700 / pdfmetrics.stringWidth(stamp, "Black", 100)))
    canvas.drawCentredString(0, -45, stamp)
    canvas.restoreState()


class _NumberedCanvas(Canvas):
    """A canvas that fills in the total of "Page N of M" last, through a PDF form on each page."""

    def save(self) -> None:
        self.beginForm("pages")
        self.setFont("Regular", 8.5)
        self.setFillColor(SOFT)
        self.drawString(0, 0, str(self.getPageNumber() - 1))
        self.endForm()
        super().save()


def document(
    story: Iterable[Flowable], title: str, author: str, footer: str, stamp: str = ""
) -> bytes:
    write_document(out := io.BytesIO(), story, title, author, footer, stamp)
    return out.getvalue()


def write_document(
    out: IO[bytes], story: Iterable[Flowable], title: str, author: str, footer: str, stamp: str = ""
) -> None:
    foot = words(one_line(footer, 100), SMALL)

    def decorate_page(canvas: Canvas, _document: object) -> None:
        progress.report("pages", canvas.getPageNumber())
        canvas.saveState()
        if stamp:
            draw_stamp(canvas, stamp)
        canvas.setFont("Regular", 8.5)
        canvas.setFillColor(SOFT)
        foot.drawOn(canvas, MARGIN + 6, 40.5 - foot.wrap(WIDTH - 70, 40)[1])
        canvas.translate(LETTER[0] - MARGIN - 20, 32)
        canvas.drawRightString(-2, 0, tr("Page {number} of", number=canvas.getPageNumber()))
        canvas.doForm("pages")
        canvas.restoreState()

    margins: dict[str, Any] = dict.fromkeys(("leftMargin", "rightMargin", "bottomMargin"), MARGIN)
    with WRITING:
        Template(
            out,
            pagesize=LETTER,
            topMargin=42,
            title=legible(title),
            author=legible(author),
            lang="en-US",
            initialFontName="Regular",
            **margins,
        ).write(story, decorate_page, canvasmaker=_NumberedCanvas)
