"""From a finding to its owner, by mail and by letter, and back through their link."""

import io
import json
import re
from urllib.parse import urlsplit

import pytest

from inspector.core.runtime import utc_now
from inspector.facilities import owner_links
from inspector.logbook.log_files import CheckedLog, ImportedRain, import_log
from inspector.models.logfile import LogFile
from inspector.models.tables import Site
from inspector.reports.annual import annual_report
from inspector.rules.site.standing import Standing
from tests.support.logs import at
from tests.support.mail import link_in, text_of
from tests.support.pdfs import pages_of
from tests.support.town import jpeg, pdf

HOA = "hoa@example.org"


@pytest.fixture
def town(town):
    town.site = town.add_pond(owner_language="es")
    found = {"practice": "inlets", "note": "Blocked", "fix_by": "2026-07-01"}
    town.finding = town.add("defect", by="staff", **found)
    return town


def make_link(town):
    page = f"/facilities/{town.site}"
    reply = town.staff.submit(f"{page}/link", {"do": "make"}, page=page, follow_redirects=True)
    return urlsplit(reply.page.select_one("#owner-link a")["href"]).path


def send(town, link, data, finding=""):
    given = {"finding": finding, "made_by": "Pat", "file": (io.BytesIO(data), "sent")}
    return town.stranger().submit(link, given)


def test_the_owner_is_reminded_until_a_photo_stops_the_clock(town, smtp):
    for day in ("06-02", "06-03", "06-17", "06-18"):
        town.tick(f"{day} 09:00")
    first, second = smtp.to(HOA)
    assert "Entradas y salidas: Hay obstrucción" in text_of(first)
    link = urlsplit(link_in(second)).path
    assert "This is not a photo" in send(town, link, pdf(1), town.finding).words
    for _ in range(2):
        assert send(town, link, jpeg(), town.finding).status_code == 302
    town.tick("07-03 09:00")
    assert len(smtp.to(HOA)) == 2
    assert len(town.entries("repair")) == 1
    assert [duty["status"] for duty in town.duties()] == ["open"]
    assert "A repair awaits review" in town.browser("staff").get("/today").words

    town.add("fix_rejected", ref=town.finding, note="Still half full", fix_by="2026-08-01")
    assert "Still half full" in town.stranger().get(link).words
    town.go("07-10 09:00")
    send(town, link, jpeg("green"), town.finding)
    town.add("fix_accepted", ref=town.finding)
    assert [duty["status"] for duty in town.duties()] == ["met"]
    assert "Nothing is left to repair" in town.stranger().get(link).words


def test_letters_are_logged_once_and_each_has_only_its_own_link(town):
    other = town.add_pond(name="South Pond", owner_name="Elm HOA")
    town.add("defect", by="staff", site=other, note="Burrows")
    for _ in range(2):
        done = town.staff.fill("/facilities/letters", facility=[town.site, other])
    assert len(town.entries("owner_letter")) == 1
    with town.runtime.database.read() as db:
        assert len(annual_report(db, 2026, at("06-02 09:00")).records["facility.owner_letter"]) == 2
    address = town.staff.get(done.location).page.select_one("a[href*='letters.pdf']")["href"]
    north, south = pages_of(town.staff.get(address).data)
    assert "Inlets and outlets: Blocked" in north
    assert "assumed" not in north
    assert "Elm HOA" in south
    assert "(assumed)" in south
    words = town.stranger().get(re.search(r"/owner/\w+", south)[0]).words
    assert "South Pond" in words
    assert "Blocked" not in words


def test_a_certification_is_the_inspection_only_if_staff_say_so(town, smtp):
    link = make_link(town)
    for day, outcome, due in ((10, "accepted", 2), (20, "accepted_as_inspection", 21)):
        town.go(f"06-{day} 09:00")
        send(town, link, pdf(day // 10))
        sent = town.entries("owner_certification")[-1]["id"]
        staff, review = town.browser("staff"), f"/facilities/{town.site}/certification?id={sent}"
        assert "why it is rejected" in staff.fill(review, outcome="rejected").words
        assert staff.fill(review, outcome=outcome).status_code == 302
        assert staff.fill(review, outcome="rejected", note="A second tab").status_code == 422
        (pond,) = (site for site in town.rows(Site) if site.is_facility)
        assert pond.inspection_due == at(f"2027-06-{due:02} 00:00")


def test_a_link_is_limited_and_ends(town, monkeypatch):
    monkeypatch.setattr(owner_links, "MOST_FILES", 1)
    link, page = make_link(town), f"/facilities/{town.site}"
    assert [send(town, link, pdf(pages)).status_code for pages in (1, 2)] == [302, 413]
    endings = (
        lambda: town.staff.submit(f"{page}/link", {"do": "revoke"}, page=page),
        lambda: town.staff.fill(f"{page}/edit", owner_name="Someone new"),
        lambda: town.go("12-01 09:00"),
    )
    for end in endings:
        link = make_link(town)
        assert town.stranger().get(link).status_code == 200
        end()
        assert town.stranger().get(link).status_code == 404


def test_the_owner_is_told_once_how_each_finding_that_they_knew_of_ended(town, smtp):
    slip = town.add("defect", by="staff", note="Wrong pond")
    town.tick("06-02 09:00")
    town.go("06-02 12:00")
    unseen = town.add("defect", by="staff", note="Never mailed")
    for ref in (slip, unseen):
        town.add("void", ref=ref, by="staff")
    accepted = town.add("fix_accepted", ref=town.finding)
    for day in ("06-03", "06-04"):
        town.tick(f"{day} 09:00")
    _, closed = map(text_of, smtp.to(HOA))
    assert "Reparación aceptada: Entradas y salidas" in closed
    assert "no se pide ninguna reparación: Wrong pond" in closed
    assert "Never mailed" not in closed

    town.add("void", ref=accepted, by="staff")
    town.tick("06-05 09:00")
    send(town, urlsplit(link_in(smtp.to(HOA)[2])).path, jpeg(), town.finding)
    town.add("fix_rejected", ref=town.finding, note="Still half full")
    town.tick("06-06 09:00")
    (rejected,) = map(text_of, smtp.to(HOA)[3:])
    assert "Still half full" in rejected
    assert "Plazo: " in rejected


def test_an_assumed_deadline_accuses_nobody_and_an_imported_lapse_is_not_mailed(town, smtp):
    other = town.add_pond(name="South Pond", owner_email="elm@example.org")
    town.add("defect", by="staff", site=other, note="Burrows")
    town.tick("09-01 09:00")
    (mail,) = smtp.to("elm@example.org")
    assert mail["subject"] == "South Pond: 1 repair to make"
    standings = {site.name: site.standing for site in town.rows(Site)}
    assert standings["North Pond"] == Standing.VIOLATION
    assert standings["South Pond"] == Standing.OVERDUE
    assert "South Pond" in town.browser("staff").get("/today").page.select_one("#facilities").text

    log = town.get("log") | {"chain": []}
    log["site"] |= {"name": "Moved Pond", "owner_email": "moved@example.org"}
    rain = ImportedRain(town.runtime.database.engine.dialect)
    checked = CheckedLog(LogFile.model_validate_json(json.dumps(log)), rain, utc_now())
    with town.runtime.database.write() as db:
        moved = import_log(db, checked, "A script", utc_now())
        assert moved.site.is_facility
        assert moved.site.next_due
    town.tick("09-02 09:00")
    assert smtp.to("moved@example.org") == []


def test_a_letter_needs_no_owner_and_never_asks_again_for_what_was_voided(town):
    pond = town.add_pond(name="Orphan", owner_name="", owner_address="")
    slip = town.add("defect", by="staff", site=pond, note="Wrong pond")
    town.add("defect", by="staff", site=pond, note="Burrows")
    assert town.staff.fill("/facilities/letters", facility=[pond]).status_code == 302
    town.add("void", ref=slip, by="staff", site=pond)
    town.staff.fill("/facilities/letters", facility=[pond])
    (page,) = pages_of(town.staff.get(f"/facilities/letters.pdf?of={pond}").data)
    assert "To the owner" in page
    assert "Burrows" in page
    assert "Wrong pond" not in page
