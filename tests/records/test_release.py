"""A records request, from asking to the zip."""

import hashlib
import io
import re

import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from inspector.core.runtime import utc_now
from inspector.models.site import Facility
from inspector.models.tables import (
    EntryRow,
    RecordsRelease,
    RecordsRequest,
    ResidentReport,
    Site,
)
from inspector.records import gather
from inspector.records.copy_pdf import copy_pages
from inspector.records.redactor import Phrase, Redactor, letters
from tests.support import parcels
from tests.support.pdfs import words_of
from tests.support.permits import Applicant
from tests.support.town import digest, jpeg
from tests.support.zips import unzipped

NEW = "/report/requests/new"


def ask(staff, **typed):
    reply = staff.fill(NEW, **{"requester": "Robin Press", **typed})
    assert reply.status_code == 302, reply.text
    return reply.location


def item_path(staff, path, words):
    (item,) = [one for one in staff.get(path).page.select(".record") if words in one.text]
    return item.header.a["href"]


def released(staff, path):
    assert staff.fill(path).status_code == 302
    return unzipped(staff.get(f"{path}/release.zip").data)


def all_text(files):
    """Return every name, every byte, and each PDF's text and metadata."""
    found = [*files, *(data.decode("latin-1") for data in files.values())]
    for data in (data for data in files.values() if data.startswith(b"%PDF")):
        found += [words_of(data), *pypdfium2.PdfDocument(data).get_metadata_dict().values()]
    return " ".join(found)


def paper(words, author="Nobody"):
    canvas = Canvas(out := io.BytesIO())
    canvas.setAuthor(author)
    canvas.drawString(72, 720, words)
    canvas.save()
    return out.getvalue()


def test_no_withheld_or_redacted_word_is_anywhere_in_the_zip(town):
    staff, exif = town.browser("staff"), Image.Exif()
    exif[0x013B] = "Zelda Quimby"
    town.change_site("staff", parcel="/WUP 0042")
    town.start_work()
    town.put_photo(hidden := jpeg("green"))
    defect = town.add("defect", "06-02 09:00", note="Gopherhole " * 15, photos=[digest(hidden)])
    town.add("repair", ref=defect, note="Mended by Xavier Peña")
    first = town.add("city_visit", note="Met XAVIER\nPENA and Mrs. Quimby by the gate")
    town.add("city_visit", corrects=first, note="Met xavier-pena at the road")
    town.add(
        "void", ref=town.add("violation_notice", note="Wrong lot"), note="Misfiled", by="staff"
    )
    keys = [duty["key"] for duty in town.duties() if defect in duty["key"]]
    town.add("written_warning", duties=keys, note="Mend it")
    staff.fill(
        f"/sites/{town.site}/complaint",
        words="zelda says mud is in her yard. Call 2625550188 or zq77@example.net",
        complainant="Zelda Quimby",
        contact="(262) 555-0188",
        files=(io.BytesIO(jpeg("pink", exif=exif)), "quimby.jpg"),
    )
    staff.fill(f"/sites/{town.site}/city", words="Ask the attorney about Wombat")
    order = {"id": "d" * 32, "grounds": "no_permit", "note": "Unsigned words", "lifts": "A permit"}
    staff.fill(f"/sites/{town.site}/orders/new", **order)
    applicant = Applicant(town, "erosion", parcel="wup-0042")
    applicant.attach(paper("Drawn for Xavier Pena"), "letter.pdf", "other")
    applicant.attach(paper("Harmless sums", "Xavier Pena"), "XavierPena.pdf", "calculations")
    applicant.attach(b"PK\0\0 Xavier Pena", "model.zip", "calculations")
    scan = Image.new("L", (9, 9))
    scan.save(pages := io.BytesIO(), "TIFF", save_all=True, append_images=[scan])
    applicant.attach(pages.getvalue(), "scan.tif", "other")
    applicant.submit()
    town.add_site(
        "staff",
        name="Heron Pond",
        parcel="WUP0042, WUP0043",
        rulebooks=["facility_upkeep"],
        facility=Facility(),
    )
    town.add_site("staff", name="Elsewhere", parcel="WUP00421")
    with town.runtime.database.write() as db:
        report = {"text": "Ottoline saw foam", "complainant": "Ottoline", "language": "en"}
        db.add(ResidentReport(id="r", at=utc_now(), sign_site_id=town.site, **report))
    log = [row.sealed for row in town.rows(EntryRow)]

    path = ask(staff, parcels="wup 0042")
    assert "Gopherhole" in staff.get(path).text
    staff.fill(f"{path}/redact", words="Xavier Peña", why="Xavier Peña is a minor")
    staff.fill(item_path(staff, path, "Wombat"), reason="Legal advice")
    page = staff.get(path).page
    (own,) = [one for one in page.select(".record") if re.search(r"\d\. Defect", one.h3.text)]
    staff.fill(own.header.a["href"], reason="Under investigation")
    staff.submit(item_path(staff, path, "came with a complaint"), {"allow": "send"})
    files = released(staff, path)

    everything = all_text(files)
    secrets = "zelda quimby 5550188 zq77 xavier wombat gopher ottoline elsewhere"
    assert [word for word in secrets.split() if word in letters(everything)] == []
    for words in (
        *("says mud is in her yard", "by the gate", "at the road", "Wrong lot", "Misfiled"),
        *("Unsigned words", "Version 1: submitted", "Harmless sums", "Heron Pond", "saw foam"),
        "Mend it",
    ):
        assert words in everything
    left_out = words_of(files["withheld.pdf"])
    for reason in ("Legal advice", "Part of item", "is a minor", "holds redacted", "be searched"):
        assert reason in left_out
    assert "cannot be copied whole" in left_out
    photos = [Image.open(io.BytesIO(data)) for name, data in files.items() if ".jpg" in name]
    assert [photo.getpixel((5, 5))[0] > 200 for photo in photos] == [True]  # Pink, not green.
    assert all(name in words_of(files["index.pdf"]) for name in files if "/" in name)
    assert [row.sealed for row in town.rows(EntryRow)] == log


def test_what_was_previewed_goes_once_and_stays_as_it_was(town):
    staff = town.browser("staff")
    town.add("defect", "05-31 23:30", note="Too early")
    town.add("defect", "06-01 00:30", note="In time")
    staff.fill(f"/sites/{town.site}/complaint", words="Mud", complainant="Zelda Quimby")
    path = ask(staff, site_ids=town.site, first_day="2026-06-01")
    stale = staff.form(path)
    town.add("defect", note="Came later")
    refused = staff.post(path, data=stale)
    assert refused.status_code == 422
    assert "changed after you opened" in refused.text
    stale = staff.form(path)
    staff.fill(item_path(staff, path, "Mud"), allow="name")
    assert staff.post(path, data=stale).status_code == 422
    assert not town.rows(RecordsRelease)

    form, redaction = staff.form(path), staff.form(f"{path}/redact")
    words = all_text(released(staff, path))
    assert [one in words for one in ("Too early", "In time", "Came later", "Zelda Quimby")] == [
        *(False, True, True, True)
    ]
    town.add("defect", note="After the release")
    assert staff.post(path, data=form | {"recipient": "Another"}).status_code == 302
    late = staff.post(f"{path}/redact", data=redaction | {"words": "Mud", "why": "Late"})
    assert "cannot change" in late.text
    (release,) = town.rows(RecordsRelease)
    assert (release.author, release.recipient) == ("Staff Sample", "Robin Press")
    assert hashlib.sha256(staff.get(f"{path}/release.zip").data).hexdigest() == release.digest
    assert release.digest in staff.get(path).text
    assert town.browser("crew").get(f"{path}/release.zip").status_code == 403
    with pytest.raises(DBAPIError, match="append-only"), town.runtime.database.write() as db:
        db.exec(text("UPDATE records_releases SET recipient = 'x'"))


def test_a_slip_is_refused_or_mended_and_a_large_request_is_refused(town, monkeypatch):
    staff = town.browser("staff")
    assert "choose a site" in staff.fill(NEW, requester="R").text
    backwards = {"first_day": "2026-06-02", "last_day": "2026-06-01"}
    assert "before the first" in staff.fill(NEW, requester="R", parcels="1", **backwards).text
    form = staff.form(NEW) | {"requester": "R", "parcels": "TYPO-1"}
    path, again = (staff.post(NEW, data=form).location for _ in range(2))
    assert path == again
    assert "is on TYPO-1" in staff.get(path).text
    mended = form | {"parcels": "", "site_ids": town.site}
    assert staff.post(f"{path}/change", data=mended).status_code == 302
    staff.fill(f"{path}/redact", words="Prairie", why="A slip")
    assert "Prairie" not in str(staff.get(path).page.select(".record"))
    staff.post(f"{path}/undo", data=staff.form(path) | {"decision": "redact:Prairie"})
    assert "Prairie" in str(staff.get(path).page.select(".record"))
    town.add("defect")
    monkeypatch.setattr(gather, "RECORD_LIMIT", 1)
    assert "holds 1 at most" in staff.fill(NEW, requester="R", site_ids=town.site).text
    assert "holds 1 at most" in staff.get(path, follow_redirects=True).text
    staff.post(f"{path}/discard", data=staff.form(NEW))
    assert not town.rows(RecordsRequest)


def test_a_namesake_is_not_redacted_since_that_would_name_the_complainant(town):
    staff = town.browser("staff")
    staff.fill(f"/sites/{town.site}/complaint", words="From jun sample", complainant="Jun Sample")
    words = all_text(released(staff, ask(staff, site_ids=town.site)))
    assert "Text From [redacted 1] Complainant [redacted 1] Recorded by Staff Sample" in words
    assert set(re.findall(r"\[redacted 1\] (\w+)", words)) == {
        "Complainant",
        "Recorded",
        "Identifies",
    }


@pytest.mark.parametrize(
    ("words", "written", "left"),
    [
        ("Ann", "Ann's annual plan", "#'s annual plan"),
        ("Ann Lee", "annlee99@x.org, the Ann Lees", "#99@x.org, the #s"),
        ("555-0188", "12625550188", "1262#"),
        ("12 Larch St", "112 Larch St, 12 Larch St", "112 Larch St, #"),
        ("Jo Henderson", "Told Jo Hend…", "Told #…"),
    ],
)
def test_words_are_found_however_they_are_written(words, written, left):
    assert Redactor([Phrase(words, "Why")])(written) == left.replace("#", "[redacted 1]")


def test_a_parcel_brings_sites_by_position_or_address_and_their_linked_logs(town):
    parcels.load(town)
    staff, away = town.browser("staff"), {"latitude": 42.9, "longitude": -88.6}
    town.change_site("staff", latitude=42.8336, longitude=-88.7323)
    town.add_site("staff", name="By address", address="312 West Main Street", **away)
    town.add_site("staff", name="By number", address="1 Ash Ct", parcel="Part of WUP-77", **away)
    town.add_site("staff", name="Next door", address="314 W Main St", parcel="pending", **away)
    pond = {"rulebooks": ["facility_upkeep"], "facility": Facility(), "address": "2 Ash Ct", **away}
    town.add_site("staff", name="Far pond", parcel="Pending", **pond)
    town.add("permit_issued")
    earlier = town.add_site("staff", name="Earlier log", address="9 Oak Lane", **away)
    town.browser("designee").fill(f"/sites/{earlier}/link", to=town.site)

    def places(**typed):
        page = staff.get(ask(staff, **typed)).page
        assert "Check the number" not in page.text
        return [heading.contents[0].strip() for heading in page.select("h2:has(.count)")]

    found = places(parcels="wup 00012 and WUP 77")
    assert (found[:3], len(found)) == (["By address", "By number", "Earlier log"], 4)
    assert places(parcels="314 West Main") == ["Next door"]
    (door,) = [site.id for site in town.rows(Site) if site.name == "Next door"]
    assert places(site_ids=door) == ["Next door"]


@pytest.mark.long
def test_a_complainant_is_found_as_a_hurried_inspector_writes(town):
    staff = town.browser("staff")
    who = {"complainant": "Ina O'Dowd Hill", "contact": "12 North Larch Street, Waupun"}
    staff.fill(f"/sites/{town.site}/complaint", words="Mud", **who)
    town.add("city_visit", note="met mrs odowd at 12 N. Larch St, then ina at 12 larch")
    town.add("city_visit", note="A rill in a ditch up the hill")
    with town.runtime.database.write() as db:
        report = {"text": "Foam", "place": "Behind us, ring 262-555-0177", "language": "en"}
        db.add(ResidentReport(id="r", at=utc_now(), sign_site_id=town.site, **report))
    applicant = Applicant(town, "erosion", parcel="77")
    applicant.attach(paper(""), "scan.pdf", "other")
    applicant.submit()
    town.change_site("staff", backup_phone="262-555-0166")
    path = ask(staff, site_ids=town.site, parcels="77")
    staff.fill(item_path(staff, path, "1. Details"), reason="A home telephone")
    words = all_text(released(staff, path))
    assert "met mrs [redacted 1] at [redacted 1], then [redacted 1] at [redacted 1]" in words
    assert "A rill in a ditch up the hill" in words
    assert ("555-0177" in words, "555-0166" in words) == (False, False)
    assert "cannot be searched" in words


def test_a_pdf_with_one_scanned_page_is_not_taken_as_searched(tmp_path):
    def text_of(*, with_scan):
        canvas = Canvas(str(tmp_path / "source.pdf"))
        canvas.drawString(72, 720, "A typed cover")
        canvas.showPage()
        if with_scan:
            canvas.drawImage(ImageReader(Image.new("L", (9, 9))), 0, 0)
        canvas.showPage()
        canvas.save()
        copy_pages(tmp_path)
        return (tmp_path / "text").read_text().strip()

    assert (text_of(with_scan=False), text_of(with_scan=True)) == ("A typed cover", "")


@pytest.mark.parametrize(("item", "allow"), [("Mud on", "name"), ("came with a complaint", "send")])
def test_a_complainants_photo_goes_only_if_staff_say_so(town, item, allow):
    def photos(path):
        return sum(name.endswith(".jpg") for name in released(staff, path))

    staff = town.browser("staff")
    town.change_site("staff", parcel="/WUP 0042")
    told = {"words": "Mud on the road", "complainant": "Zelda Quimby"}
    staff.fill(f"/sites/{town.site}/complaint", files=(io.BytesIO(jpeg()), "mud.jpg"), **told)
    assert photos(ask(staff, parcels="/WUP 0042")) == 0
    path = ask(staff, parcels="/WUP 0042", requester="Kim Other")
    staff.submit(item_path(staff, path, item), {"allow": allow})
    assert photos(path) == 1
