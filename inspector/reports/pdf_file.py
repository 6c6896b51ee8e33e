"""Writes a PDF without holding all of its flowables, or several copies of its photos."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from PIL import Image
from reportlab.pdfbase.pdfdoc import PDFImageXObject, PDFObject
from reportlab.platypus import Flowable, SimpleDocTemplate

# Further than any run of flowables that must be kept together.
LOOK_AHEAD = 20


class Template(SimpleDocTemplate):
    """Takes flowables from a story as they are needed."""

    def write(self, story: Iterable[Flowable], decorate: Any, canvasmaker: Any) -> None:
        self._story = iter(story)
        self._ahead = list(islice(self._story, LOOK_AHEAD))
        self.build(self._ahead, decorate, decorate, canvasmaker=canvasmaker)

    def filterFlowables(self, flowables: list[Flowable]) -> None:
        self._ahead += islice(self._story, max(LOOK_AHEAD - len(self._ahead), 0))


class JpegFile(Flowable):
    """A JPEG that is scaled to fit a box, and is read only as the PDF is saved."""

    def __init__(self, path: Path, width: float, height: float) -> None:
        super().__init__()
        with Image.open(path) as image:
            scale = min(width / image.width, height / image.height)
            self.path, self.width, self.height = path, image.width * scale, image.height * scale

    def draw(self) -> None:
        canvas: Any = self.canv
        if not canvas.hasForm(name := self.path.stem):
            canvas._doc.addForm(name, _JpegObject(self.path, canvas._filename))
        canvas.scale(self.width, self.height)
        canvas.doForm(name)


class _JpegObject(PDFObject):
    __RefOnly__ = 1

    def __init__(self, path: Path, out: Any) -> None:
        self.path, self.out = path, out

    def format(self, document: Any) -> bytes:
        # reportlab gathers the whole file in this list, and then joins it. Write what is there.
        gathered = document.__accum__.strings
        self.out.writelines(gathered)
        gathered.clear()
        return PDFImageXObject(self.path.stem, str(self.path)).format(document)
