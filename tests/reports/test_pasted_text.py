"""No character that a person can paste breaks a file or a message that leaves the server."""

import csv
import io
import re
import sys
import unicodedata
import zipfile
from contextlib import closing
from xml.etree import ElementTree

import openpyxl
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from icalendar import Calendar
from openpyxl.utils.escape import unescape
from werkzeug.http import parse_options_header

from inspector.core.formatting import legible
from inspector.core.runtime import mail_sender, utc_now
from inspector.models.tables import Message
from inspector.notify.channels.smtp import SmtpClient
from inspector.notify.message import MailMessage, MailSection
from inspector.notify.outbox import enqueue, fresh_key
from inspector.reports import pdf, sheets
from inspector.reports.listings import LISTINGS
from inspector.web import downloads
from tests.notify.test_calendar import address
from tests.support.mail import text_of
from tests.support.pdfs import words_of
from tests.support.town import CREW, PERMITTEE

CONTROLS = "".join(map(chr, [*range(1, 32), *range(0x7F, 0xA0)]))
UNSEEN = "\ufffe\uffff\ufdd0\U0001fffe\ufeff\u200b\u202e\u2028\u2029\xad\xa0\u0301"
SYNTAX = [*'"\\/;,:<>&=%', "\r\n", "\r\nBcc: x@example.org", "\nFrom here", "\n.\n", "]]>", "\\N"]
SYNTAX += ["=?utf-8?q?=0A?=", "_xFFFE_", "_x0041_x0042_", "</para>", "\nEND:VEVENT", "🌧", "ñ"]
WORST = f"A{CONTROLS}{UNSEEN}{''.join(SYNTAX)}Z"
PIECES = st.sampled_from([*CONTROLS, *UNSEEN, "\0", "\ud800"]) | st.sampled_from(SYNTAX)
# Between two letters, so that each test can see that nothing was cut off.
pasted = st.lists(PIECES | st.text(max_size=4), max_size=12).map(lambda p: f"A{''.join(p)}Z")
shared_town = settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])


def has_no_controls(text, but=""):
    return not [c for c in text if unicodedata.category(c) in ("Cc", "Cs") and c not in but]


def cells_of(workbook):
    """Read a workbook as Excel would, after checking that each of its parts is sound XML."""
    with zipfile.ZipFile(io.BytesIO(workbook)) as parts:
        for name in parts.namelist():
            ElementTree.fromstring(parts.read(name))
    pages = openpyxl.load_workbook(io.BytesIO(workbook))
    cells = (cell for page in pages for row in page.values for cell in row)
    return [unescape(cell) for cell in cells if isinstance(cell, str)]


def test_only_what_is_not_text_is_replaced():
    assert legible("sedi\ufffement\x07\ud800") == "sedi\ufffdment\ufffd\ufffd"
    assert legible("a\r\nb\rc\u2029d\u2028e\n\tf") == "a\nb\nc\nd\ne\n\tf"
    every = map(chr, range(sys.maxunicode + 1))
    text = "".join(c for c in every if c.isprintable() or unicodedata.category(c) in ("Cf", "Zs"))
    assert legible(text) == text


def test_a_workbook_takes_every_character_there_is():
    every = "".join(map(chr, range(sys.maxunicode + 1)))
    rows = [[every[start : start + 8192]] for start in range(0, len(every), 8192)]
    found = cells_of(sheets.workbook([sheets.Sheet("All", {"Note": 9}, rows)]))
    assert "".join(found[1:]) == legible(every)


@pytest.mark.long
@given(pasted)
@example(WORST)
def test_a_sheet_reads_back_with_the_text_in_its_cell(text):
    sheet = sheets.Sheet("Notes", {text: 9, "Next": 9}, [[text, "End"]])
    expected = [legible(text), "Next", legible(text), "End"]
    assert cells_of(sheets.workbook([sheet])) == expected
    rows = csv.reader(io.StringIO(sheets.csv_file(sheet).decode("utf-8-sig"), newline=""))
    assert list(rows) == [expected[:2], expected[2:]]


@settings(max_examples=40)
@given(pasted)
@example(WORST)
def test_a_pdf_prints_it(text):
    story = [pdf.Bookmark(text), pdf.words(text), pdf.table([text], [[text]], [1])]
    assert re.search("A.*Z.*A.*Z.*A.*Z", words_of(pdf.document(story, text, text, text)))


@shared_town
@given(pasted)
@example(WORST)
@example("A" + "é" * 300 + "Z")
def test_a_download_has_a_plain_name(town, text):
    with town.app.test_request_context():
        header = downloads.download(b"", f"{text}.pdf", "application/pdf").headers
    assert header["Content-Disposition"].isascii()
    assert header["Content-Disposition"].isprintable()
    name = parse_options_header(header["Content-Disposition"])[1]["filename"]
    assert re.fullmatch(r'A[^"\\/:<>]*\.pdf', name)
    assert name.isprintable()
    assert len(name.encode()) <= 255


def mailed(town, smtp, text):
    message = MailMessage(text, [MailSection("Title", [text])], "Reason")
    with town.runtime.database.write() as db:
        row = db.get(Message, enqueue(db, fresh_key("test"), CREW, message, utc_now()))
        with closing(SmtpClient(town.runtime.settings, mail_sender(db))) as client:
            client.send(row)
    (arrived,) = smtp.take()
    return arrived


@shared_town
@given(pasted)
@example(WORST)
@example("A\x07\x7fZ")
@example("A\nFrom here Z")
def test_mail_arrives_with_the_text_and_no_other_header(town, smtp, text):
    mail = mailed(town, smtp, text)
    assert " ".join(mail) == (
        "From To Subject Date Message-ID Auto-Submitted MIME-Version Content-Type"
    )
    assert not [part.defects for part in mail.walk() if part.defects]
    assert has_no_controls(mail["Subject"])
    assert mail["Subject"] == " ".join(legible(text).split())
    assert legible(text) in text_of(mail).replace("\r\n", "\n")
    assert has_no_controls(mail.get_body(["html"]).get_content(), but="\r\n\t")


def test_an_address_that_looks_encoded_holds_up_nobody_elses_mail(town, smtp):
    town.change_site("crew", owner_email="=?utf-8?q?a=0Ab?=@example.org")
    town.add("stop_work")
    town.tick()
    assert {CREW, PERMITTEE} <= {mail["To"] for mail in smtp.messages}


@pytest.mark.long
@settings(shared_town, max_examples=15)
@given(pasted.filter(lambda text: "\0" not in text and "\ud800" not in text))
@example(WORST)
def test_the_calendar_feed_keeps_its_shape(town, text):
    site = town.add_site(name=text[:200])
    pile = town.add("stockpile", site=site, id=text[:64], name=text[:200])
    feed = town.stranger().get(address(town.browser())).data
    lines = feed.split(b"\r\n")
    assert all(len(line) <= 75 and has_no_controls(line.decode(), but="\t") for line in lines)
    (event,) = Calendar.from_ical(feed).walk("VEVENT")
    assert not event.errors
    assert event["summary"].startswith("A")
    assert event["description"].endswith(event["url"])
    town.add("void", site=site, ref=pile)


@pytest.mark.long
def test_every_export_of_a_site_full_of_pasted_text_opens(town, smtp):
    text, staff = f"A{CONTROLS}{UNSEEN}Z", town.browser("staff")
    town.change_site("crew", name=text, address=text, owner_name=text)
    town.add("permit_issued", "05-20 09:00", number=text)
    town.add("work_started", "06-01 07:00")
    town.add("inspection", inspector=text, phase=text, note=WORST)
    town.add("void", ref=town.add("inspection", note="sedi\ufffement trap"), note=text)
    town.add("defect", ref=town.add("control_installed", name=text), note=WORST)
    town.add("stop_work", note=WORST, allowed=WORST)
    town.tick()
    assert smtp.messages
    assert all(has_no_controls(mail["Subject"]) for mail in smtp.messages)
    for path in [*(f"/sheets/{name}.xlsx" for name in LISTINGS), "/report/spreadsheet"]:
        assert legible(text) in cells_of(staff.get(path).data)
    assert "sedi\ufffdment trap" in cells_of(staff.get("/sheets/inspections.xlsx").data)
    papers = [f"/sites/{town.site}/log.pdf"]
    for seq in range(1, len(town.entries()) + 1):
        links = staff.get(f"/sites/{town.site}/log/{seq}", follow_redirects=True)
        papers += [link for link in links.tree.xpath("//a/@href") if link.endswith(".pdf")]
    assert {"log.pdf", "report.pdf", "notice.pdf", "placard.pdf"} <= {
        path.rpartition("/")[2] for path in papers
    }
    for path in set(papers):
        assert "[U+FFFE]" in words_of(staff.get(path).data)
