"""The city's papers as PDF letters. Their terms and heading come from the sealed entry."""

from collections.abc import Sequence

from reportlab.platypus import Flowable, HRFlowable, KeepTogether, Spacer, Table

from inspector.core.languages import ENGLISH, speaking
from inspector.logbook.forms import FORMS
from inspector.models.entries import SERVABLE, Heading, Paper
from inspector.reports import pdf
from inspector.reports.paper_copy import PaperCopy
from inspector.reports.pdf import words


@speaking(ENGLISH)
def letter_pdf(
    copy: PaperCopy, logo: bytes | None, photos: Sequence[tuple[bytes | None, str]]
) -> bytes:
    title = f"{copy.title} {copy.number}".strip()
    colour = pdf.BAD if copy.paper.kind in SERVABLE else pdf.INK
    story: list[Flowable] = [
        *letterhead(copy.heading, logo),
        words(title, pdf.style(22, "Black", textColor=colour, spaceAfter=4)),
        *(
            [words(copy.remark, pdf.style(10.5, "Semibold", textColor=pdf.BAD))]
            if copy.remark
            else []
        ),
        pdf.particulars(copy.addressing()),
        words(FORMS[copy.paper.kind].lead, pdf.style(13, "Semibold", spaceBefore=12, spaceAfter=8)),
        *([pdf.particulars(copy.terms())] if copy.terms() else []),
        KeepTogether([Spacer(0, 16), words(copy.signature(), pdf.STRONG), *_seal(copy.paper)]),
    ]
    if photos:
        story += [words("Photos", pdf.HEADING), pdf.gallery(photos)]
    return pdf.document(
        story, title, copy.heading.city, f"{title} · {copy.heading.site}", copy.stamp
    )


def letterhead(heading: Heading, logo: bytes | None) -> list[Flowable]:
    lines = [
        words(heading.city, pdf.style(17, "Semibold")),
        words(heading.letterhead or "", pdf.LABEL),
    ]
    cells, widths = (
        ([pdf.picture(logo, 60, 60), lines], [72, pdf.WIDTH - 72])
        if logo
        else ([lines], [pdf.WIDTH])
    )
    return [
        Table([cells], widths, style=[*pdf.RULED[:2], ("VALIGN", (0, 0), (-1, -1), "MIDDLE")]),
        HRFlowable(width="100%", thickness=1.5, color=pdf.INK, spaceBefore=4, spaceAfter=12),
    ]


def _seal(paper: Paper) -> list[Flowable]:
    return [words(f"Hash in the site's log: {paper.hash}", pdf.SMALL)] if paper.hash else []
