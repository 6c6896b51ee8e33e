"""Reads a PDF as a person or a phone's camera would."""

import pypdfium2
import zxingcpp


def pages_of(data):
    pages = pypdfium2.PdfDocument(data)
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pages]


def words_of(data):
    return " ".join(pages_of(data))


def pictures_in(data):
    kind = [pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]
    return sum(len(list(page.get_objects(kind))) for page in pypdfium2.PdfDocument(data))


def scanned(data):
    picture = pypdfium2.PdfDocument(data)[0].render(scale=1.5).to_pil()
    return [code.text for code in zxingcpp.read_barcodes(picture)]
