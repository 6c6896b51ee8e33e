"""Paragraphs for PDFs. They are made of runs of plain text, so nothing is ever read as markup.

reportlab's own paragraph parses markup, which is slow and not safe between threads, and breaks
all of its remaining lines again on each page.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from reportlab.lib.colors import Color
from reportlab.lib.enums import TA_CENTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from inspector.reports.pdf_fonts import printable

# How much of its width a space may give up, so that one more word fits on a line.
SQUEEZE = 0.05
_BLANKS = re.compile(r"[^\S\N{NO-BREAK SPACE}]+")
_WORDS_AND_SPACES = re.compile(" |[^ ]+")


class Run(NamedTuple):
    """Text in one manner. What is None comes from the paragraph's style."""

    text: str
    colour: Color | None = None
    font: str | None = None
    size: float | None = None
    struck: bool = False


class _Manner(NamedTuple):
    font: str
    size: float
    colour: Color
    struck: bool


class _Piece(NamedTuple):
    text: str
    manner: _Manner
    width: float


_Line = list[_Piece]


class Paragraph(Flowable):
    def __init__(self, runs: Iterable[Run | str], style: ParagraphStyle) -> None:
        super().__init__()
        self.runs = tuple(Run(run) if isinstance(run, str) else run for run in runs)
        self.style = style
        self.lines: list[_Line] | None = None

    def wrap(self, aW: float, aH: float) -> tuple[float, float]:
        if self.lines is None or (self.runs and aW != self.width):
            self._hold(_lines(self.runs, self.style, aW), aW)
        return self.width, self.height

    def _hold(self, lines: list[_Line], width: float) -> "Paragraph":
        self.lines, self.width, self.height = lines, width, len(lines) * self.style.leading
        return self

    def split(self, aW: float, aH: float) -> list[Flowable]:
        """Share out the lines as they are already broken, leaving none alone at a page's foot."""
        if self.lines is None:
            self.wrap(aW, aH)
        lines, room = self.lines or [], int(aH / self.style.leading)
        if room < 2:
            return []
        parts = filter(None, (lines[:room], lines[room:]))
        return [Paragraph((), self.style)._hold(part, self.width) for part in parts]

    def drawOn(self, canvas: Canvas, x: float, y: float, _sW: float = 0) -> None:
        """Draw in place, since moving the canvas's origin would cost as much as the text."""
        if self.lines:
            canvas.saveState()
            self._draw(canvas, self.lines, x, y + self.height)
            canvas.restoreState()

    def _draw(self, canvas: Canvas, lines: list[_Line], margin: float, top: float) -> None:
        out: Any = canvas.beginText()
        last = None
        top -= max((piece.manner.size for piece in lines[0]), default=self.style.fontSize)
        for number, line in enumerate(lines):
            spare = self.width - sum(piece.width for piece in line)
            x = margin + (max(spare, 0) / 2 if self.style.alignment == TA_CENTER else 0)
            y = top - number * self.style.leading
            spaces = sum(piece.text.count(" ") for piece in line) if spare < 0 else 0
            squeeze = spare / spaces if spaces else 0
            out.setTextOrigin(x, y)
            if squeeze:
                out.setWordSpace(squeeze)
            for text, manner, width in line:
                if manner != last:
                    out.setFont(manner.font, manner.size)
                    out.setFillColor(manner.colour)
                    last = manner
                out._textOut(text)  # `textOut` would measure it again.
                left, x = x, x + width + squeeze * text.count(" ")
                if manner.struck:
                    canvas.setStrokeColor(manner.colour)
                    canvas.line(left, y + manner.size / 4, x, y + manner.size / 4)
            if squeeze:
                out.setWordSpace(0)
        canvas.drawText(out)


@lru_cache(maxsize=256)  # Each inspection's report repeats the same labels.
def _lines(runs: tuple[Run, ...], style: ParagraphStyle, width: float) -> list[_Line]:
    return [line for pieces in _as_typed(runs, style) for line in _broken(pieces, width)]


def _piece(text: str, manner: _Manner) -> _Piece:
    return _Piece(text, manner, stringWidth(text, manner.font, manner.size))


def _as_typed(runs: Sequence[Run], style: ParagraphStyle) -> list[_Line]:
    """Split runs at their line ends, with single spaces and each letter in a font that has it."""
    lines: list[_Line] = [[]]
    for run in runs:
        font, size = run.font or style.fontName, run.size or style.fontSize
        manner = _Manner(font, size, run.colour or style.textColor, run.struck)
        text = unicodedata.normalize("NFC", run.text).replace("\N{SOFT HYPHEN}", "")
        # A run that is only a line end is one between runs. Any other's last is dropped.
        for number, typed in enumerate(["", ""] if text == "\n" else text.splitlines()):
            lines += [[]] if number else []
            line, typed = lines[-1], _BLANKS.sub(" ", typed)
            if not line or line[-1].text.endswith(" "):
                typed = typed.lstrip(" ")
            line += _in_fonts(typed, manner) if typed else []
    return lines if lines[-1] else lines[:-1]


def _in_fonts(text: str, manner: _Manner) -> list[_Piece]:
    if text.isascii() and text.isprintable():
        return [_piece(text, manner)]
    letters = (printable(letter, manner.font) for letter in text)
    return [
        _piece("".join(shown for shown, _ in own), manner._replace(font=font))
        for font, own in groupby(letters, lambda letter: letter[1])
    ]


def _broken(pieces: _Line, width: float) -> Iterator[_Line]:
    """Break a line at its spaces, and within any word that is wider than a line."""
    if sum(piece.width for piece in pieces) <= width:
        yield pieces
        return
    line: _Line = []
    used = give = 0.0
    for space, word in _words(pieces):
        length = sum(piece.width for piece in word)
        parts = [word] if length <= width else [[_piece(c, p.manner)] for p in word for c in p.text]
        for part in parts:
            gap = space.width if space and line else 0
            length, give = sum(piece.width for piece in part), give + gap * SQUEEZE
            if line and used + gap + length > width + give:
                yield _joined(line)
                line, used, give, gap = [], 0, 0, 0
            line += [space, *part] if space and line else part
            used, space = used + gap + length, None
    yield _joined(line)


def _words(pieces: _Line) -> Iterator[tuple[_Piece | None, _Line]]:
    """Yield each word, which may change manner midway, with the space before it."""
    tokens = (_piece(text, p.manner) for p in pieces for text in _WORDS_AND_SPACES.findall(p.text))
    space = None
    for is_space, own in groupby(tokens, lambda token: token.text == " "):
        if is_space:
            space = next(own)
        else:
            yield space, list(own)


def _joined(line: _Line) -> _Line:
    alike = (list(own) for _, own in groupby(line, lambda piece: piece.manner))
    return [
        _Piece("".join(p.text for p in own), own[0].manner, sum(p.width for p in own))
        for own in alike
    ]
