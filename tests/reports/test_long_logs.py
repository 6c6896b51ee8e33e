"""A log that spans a century, text that spans pages, and several prints at once."""

import ast
import csv
import io
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from inspector.reports import pdf, pdf_text
from tests.support.pdfs import pages_of, words_of


def test_years_with_nothing_on_record_are_told_at_once_and_never_as_dry(town):
    town.add("work_started", "1926-06-10 07:00")
    town.add("inspection", "1976-03-05 09:00")
    data = town.page("/log.pdf?from=1900-01-01&to=2099-12-31").data
    assert len(pages_of(data)) < 12
    unknown = "no inspection or city visit is on record. Each day's rain record is the same: "
    unknown += "unknown, which is not dry."
    told = (
        f"June 1926 .* July 1926 to February 1976: {unknown} March 1976 .* April 1976 to April 2026"
    )
    assert re.search(told, words_of(data))
    rows = list(csv.DictReader(io.StringIO(town.page("/rain.csv").data.decode("utf-8-sig"))))
    assert len(rows) < 100
    assert [(row["Date"], row["Record"]) for row in rows[20:23]] == [
        ("1926-06-30", "Unknown"),
        ("1926-07-01", "Unknown, each day through 1976-02-29"),
        ("1976-03-01", "Unknown"),
    ]
    assert {row["Rain (in)"] for row in rows} == {""}
    assert int(rows[21]["Unknown hours"]) == 18_141 * 24 + 1  # It began in summer time.
    assert [row["Date"] for row in rows if row["Inspections"] == "1"] == ["1976-03-05"]


@pytest.mark.parametrize("unit", ["{}\n", "{} ", "{}"], ids=["lines", "one line", "one word"])
def test_long_text_is_measured_once_and_printed_whole(unit, monkeypatch):
    text, measured = "".join(unit.format(f"#{n}#") for n in range(1500)), []
    width = pdf_text.stringWidth
    monkeypatch.setattr(
        pdf_text, "stringWidth", lambda part, *font: measured.append(part) or width(part, *font)
    )
    data = pdf.document([pdf.words(text), pdf.table((), [["", text]], (2, 1))], "", "", "")
    printed = re.sub(r"Page \d+ of \d+|\s", "", words_of(data))
    assert printed == "".join(text.split()) * 2
    assert sum(map(len, measured)) <= 6 * len(text)


def test_prints_at_once_each_say_their_own_words():
    def printed(number):
        runs = [pdf.coloured(f"Ɗanjuma {number}", pdf.BAD), " ", pdf.struck("Nguyễn")]
        story = [pdf.table((), [[pdf_text.Paragraph(runs, pdf.CELL)]], [1])]
        return pdf.document(story, "", "", "")

    with ThreadPoolExecutor(8) as pool:
        for number, data in enumerate(pool.map(printed, range(16))):
            assert f"Ɗanjuma {number} Nguyễn" in words_of(data)


def test_printing_parses_no_python(season, monkeypatch):
    """reportlab parses a colour given as text, and Python 3.11's parser fails between threads."""
    parsed = []
    monkeypatch.setattr(ast, "literal_eval", parsed.append)
    assert "Stop-work order" in words_of(season.page("/log.pdf").data)
    assert parsed == []
