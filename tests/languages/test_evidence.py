"""What is stored, mailed to others, printed or exported does not depend on who asks."""

import io
import random
import re
import secrets
import uuid
import zipfile
from contextlib import contextmanager
from urllib.parse import urlsplit

import openpyxl
import pytest
from sqlalchemy import Engine, event

from inspector.models.entries import KINDS
from inspector.reports.listings import LISTINGS
from tests.repair_links.test_repair_links import Holder
from tests.support import tables
from tests.support.companies import make_company
from tests.support.examples import EXAMPLES
from tests.support.logs import entry, iso
from tests.support.mail import text_of
from tests.support.pdfs import words_of
from tests.support.town import CAST, CREW, MAKERS, PASSWORD, digest, jpeg, pdf

SPANISH_LETTERS = re.compile("[áéíóú¿¡º]")  # Not ñ, which the sample inspector has.
# A user's row holds their language, and the outbox their own mail. A packet's seal, like its
# manifest, covers a PDF's bytes, which are never the same twice.
MAY_DIFFER = ("users", "outbox", "packets")
# Each file that a site's crew can ask for. The sign is for the public, in both languages.
FILES = {
    "evidence.printed": ["{site}/log.pdf"],
    "evidence.corrective_actions": ["{site}/corrective-actions.pdf"],
    "evidence.packet": ["{site}/packet.zip"],
    "log.printed": ["{order}/notice.pdf", "{order}/placard.pdf", "{warning}/notice.pdf"],
    "log.report": ["{round}/report.pdf"],
    "clients.preview_pdf": ["/company/clients/1/preview.pdf"],
    "company_figures.workbook": ["/company/figures.xlsx"],
    "rain.sheet": ["{site}/rain.csv"],
    "shared.printed": ["{shared}/log.pdf"],
    "shared.report": ["{shared}/log/{seq}/report.pdf"],
    "sheets.sheet": [*(f"/sheets/{name}.csv" for name in LISTINGS), "/sheets/duties.xlsx"],
    "api.log_file": ["/api/v1{site}/log"],
    "api.list_duties": ["/api/v1{site}/duties"],
    "api.openapi": ["/api/v1/openapi.json"],
}
NOT_COMPARED = {
    "evidence.sign",
    "evidence.residents_sign",
    "paper_sheet.printed",  # A blank form, in the language that is asked for.
    *("facilities.print_letters", "release.download", "report.printed"),  # For staff alone.
    "calendar.feed",  # Reminders, for their reader alone.
    "orders.printed",  # A draft, printed as `log.printed` is.
    "applications.permit",  # Stored when staff issue it.
    "acceptance.permit",
}
PAST_INSPECTIONS = "Date,Inspector,Weather,Silt fence,Notes\n2026-05-04,Ann,Clear,Repair,Torn\n"
GAUGE_FILE = "Date,Rain (in)\n2026-05-27,0.1\n2026-05-28,0.8\n2026-05-29,T\n"


class Story:
    """One contractor's day, in a browser that asks for one language."""

    def __init__(self, town, language):
        self.town, self.site, self.browser = town, f"/sites/{town.site}", town.stranger()
        self.language = {"HTTP_ACCEPT_LANGUAGE": language}
        self.browser.environ_base |= self.language
        self.browser.submit("/sign-in", {"email": CREW, "password": PASSWORD})
        assert self.browser.get(f"{self.site}/log").tree.get("lang") == language
        self.token = {"X-CSRFToken": self.browser.get("/api/v1/session").json["csrf_token"]}

    def record(self, kind, when=None, **fields):
        if KINDS[kind].recorded_by in MAKERS:
            self.town.add(kind, when, **fields)
            return
        made = entry(kind, when, **fields)
        path = f"/api/v1{self.site}/entries"
        reply = self.browser.post(path, json={"entries": [made]}, headers=self.token)
        assert reply.status_code == 201, reply.json

    def every_kind(self):
        for kind, (_, fields) in EXAMPLES.items():
            if kind == "as_built_certified":
                self.record("permit_issued", id="stormwater", permit="stormwater")
            # These review the city's findings, and the close-out would end the story.
            if kind not in ("fix_accepted", "fix_rejected", "closed_out"):
                self.record(kind, **fields, id=kind)

    def a_round_gone_wrong(self):
        self.town.put_photo(jpeg())
        self.record("permit_issued", "05-01 08:00", id="permit", number="EC-1")
        self.record("work_started", "05-02 08:00", id="began")
        self.record("control_installed", "05-02 09:00", id="inlets", name="Inlet", count=3)
        self.record("notice", id="told", about="installation", refs=["inlets"], send=True)
        self.record("gauge", "05-20 08:00", id="wet", start=iso("05-19 08:00"), inches=1.2)
        failed = [
            {"ref": "inlets", "result": "needs_repair", "units": [2]},
            {"practice": "dewatering", "result": "needs_repair"},
        ]
        seen = {"checks": failed, "photos": [digest(jpeg())], "earth_worked": True}
        self.record("inspection", "05-25 08:00", id="round", **seen)
        seen["checks"] = failed[:1]
        self.record("inspection", "05-25 09:00", id="mended", corrects="round", **seen)
        self.record("inspection", "05-26 09:00", id="mistake", checks=failed[1:])
        self.record("void", id="undone", ref="mistake", note="Wrong site")
        pumped = EXAMPLES["dewatering_inspection"][1] | {"polluted": True}
        self.record("dewatering_inspection", id="plume", **pumped)
        duties = self.browser.get(f"/api/v1{self.site}/duties").json["duties"]
        lapsed = [duty["key"] for duty in duties if duty["status"] in ("overdue", "late")]
        assert lapsed
        warned = {"note": "Lapses", "duties": lapsed, "photos": seen["photos"]}
        self.record("written_warning", id="warning", **warned)
        self.record("written_warning", id="reworded", corrects="warning", **warned | {"note": "X"})

    def a_repair_by_link(self):
        self.record("defect", "05-03 08:00", id="torn", note="Torn")
        page = self.browser.fill("/repairs", repair=[f"{self.town.site}:torn"]).location
        holder = Holder(self.town, urlsplit(self.browser.get(page).page.code.text).path)
        holder.client.environ_base |= self.language
        for verb, colour in (("reject", "green"), ("accept", "blue")):
            holder.fix(jpeg(colour))
            answer = {"report": self.town.entries("repair_reported")[-1]["id"], "why": "Loose"}
            self.browser.submit(f"{self.site}/repairs/{verb}", answer, page="/account")
        assert len(self.town.entries("repair_rejected") + self.town.entries("repair")) == 2

    def forms_and_files(self):
        browser, site = self.browser, self.site
        sent = [
            browser.fill("/sites/new", name="Depot"),
            browser.fill(f"{site}/details", parcel="12-34"),
            browser.submit(f"{site}/plan", {"file": (io.BytesIO(pdf(1)), "plan.pdf")}),
        ]
        for path, table in (("inspections/import", PAST_INSPECTIONS), ("rain/files", GAUGE_FILE)):
            sent.append(browser.fill(tables.preview(browser, f"{site}/{path}", table)))
        assert [reply.words for reply in sent if not reply.location] == []

    def files(self):
        link = self.browser.submit(f"{self.site}/evidence", follow_redirects=True).page.code.text
        pages = {
            name: self.browser.get(f"{self.site}/log/find?id={entry_id}").location
            for name, entry_id in (("order", "stop_work"), ("warning",) * 2, ("round",) * 2)
        }
        seq = pages["round"].rpartition("/")[2]
        for paths in FILES.values():
            for path in paths:
                path = path.format(site=self.site, shared=urlsplit(link).path, seq=seq, **pages)
                reply = self.browser.get(path)
                assert reply.status_code == 200, path
                yield from texts_in(path, reply.data)


def texts_in(name, data):
    if name.endswith(".zip"):
        packet = zipfile.ZipFile(io.BytesIO(data))
        for part in packet.namelist():
            if not part.startswith(("photos/", "manifest")):
                yield from texts_in(f"{name}/{part}", packet.read(part))
    elif name.endswith(".xlsx"):
        yield name, repr([[*sheet.values] for sheet in openpyxl.load_workbook(io.BytesIO(data))])
    else:
        yield name, words_of(data) if name.endswith(".pdf") else data.decode()


@contextmanager
def writes():
    """Collect all that is written to a database, even what a later write replaces."""
    found = {}

    def note(_connection, _cursor, statement, _values, context, _many):
        table = re.match(r'(?:INSERT INTO|UPDATE) "?(\w+)', statement)
        if table and table[1] not in MAY_DIFFER:
            found.setdefault(table[1], set()).update(map(repr, context.compiled_parameters))

    event.listen(Engine, "before_cursor_execute", note)
    try:
        yield found
    finally:
        event.remove(Engine, "before_cursor_execute", note)


@pytest.fixture
def evidence(open_town, clock, places, empty_database, smtp, monkeypatch):
    def of(language):
        luck = random.Random(0)  # So that both tellings have the same ids and hashes.
        monkeypatch.setattr(uuid, "uuid4", lambda: uuid.UUID(int=luck.getrandbits(128)))
        monkeypatch.setattr(secrets, "choice", luck.choice)
        monkeypatch.setattr(secrets, "token_hex", lambda size: luck.randbytes(size).hex())
        places.move(empty_database)
        town = open_town(clock)
        for name in ("crew", "staff", "designee"):
            town.add_user(name, **CAST[name])
        luck.seed(1)  # Only the first telling had to salt the password.
        town.site = town.add_site()
        make_company(town, manager="crew", people=(), sites={town.site: {"client": "Oak"}})
        story = Story(town, language)
        with writes() as written:
            story.a_round_gone_wrong()
            story.a_repair_by_link()
            story.forms_and_files()
            story.every_kind()
            found = dict(story.files())
        town.tick()
        others = [mail for mail in smtp.take() if mail["To"] != CREW]
        assert others
        found["mail"] = "\n".join(sorted(f"{m['Subject']}\n{text_of(m)}" for m in others))
        return found | {table: "\n".join(sorted(rows)) for table, rows in written.items()}

    return of


def first_difference(english, spanish):
    pairs = zip(english.split(), spanish.split(), strict=False)
    at = next((n for n, (ours, theirs) in enumerate(pairs) if ours != theirs), 0)
    return [" ".join(text.split()[max(at - 8, 0) : at + 12]) for text in (english, spanish)]


@pytest.mark.long
def test_a_spanish_reader_leaves_the_same_evidence_as_an_english_one(evidence):
    # Spanish goes first, so that whatever it leaves in a cache shows in both.
    spanish, english = evidence("es"), evidence("en")
    assert spanish.keys() == english.keys() >= {"entries", "duties"}
    differing = (name for name in english if english[name] != spanish[name])
    leaks = [f"{name}: {first_difference(english[name], spanish[name])}" for name in differing]
    assert not leaks, "\n".join(leaks)
    assert [name for name, text in english.items() if SPANISH_LETTERS.search(text)] == []


def test_every_file_that_a_crew_can_ask_for_is_compared(town):
    rules = town.app.url_map.iter_rules()
    files = {r.endpoint for r in rules if re.search(r"\.(pdf|csv|zip|ics|xlsx|<any.csv)", r.rule)}
    assert files - NOT_COMPARED == {name for name in FILES if not name.startswith("api.")}
