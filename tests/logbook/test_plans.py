import io
import sys

import pytest
from PIL import Image

from tests.support.town import jpeg, pdf


def upload(town, data, name="plan.pdf"):
    return town.browser().submit(f"/sites/{town.site}/plan", {"file": (io.BytesIO(data), name)})


def stored(town, digest):
    return town.api().get(f"/api/v1/sites/{town.site}/photos/{digest}")


def test_a_pdf_is_kept_whole_with_a_picture_of_each_sheet(town):
    data = pdf(2) + b"\n%" + b"x" * 3_000_000
    assert upload(town, data, "Peña.pdf").location == f"/plan?site={town.site}"
    (plan,) = town.entries("plan")
    original = stored(town, plan["file"])
    assert (plan["name"], original.data) == ("Peña.pdf", data)
    assert original.headers["Content-Disposition"].startswith("attachment")
    sheets = [Image.open(io.BytesIO(stored(town, sheet).data)) for sheet in plan["sheets"]]
    assert [sheet.getpixel((99, 99))[0] for sheet in sheets] == pytest.approx([0, 60], abs=4)
    town.tick()
    assert "Peña.pdf, 2 sheets" in town.page("/log").words


def test_a_photographed_plan_is_upright_and_the_latest_is_the_sites(town):
    exif = Image.Exif()
    exif[0x0112] = 6
    upload(town, jpeg())
    upload(town, jpeg(size=(300, 200), exif=exif.tobytes()), "photo.jpg")
    plan = town.api().get("/api/v1/bundle").json["sites"][0]["plan"]
    assert Image.open(io.BytesIO(stored(town, plan["sheets"][0]).data)).size == (200, 300)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "neither a PDF nor an image"),
        (b"PK\x03\x04 a drawing", "neither a PDF nor an image"),
        (b"%PDF-1.7 and no more", "damaged"),
        (pdf(41), "41 pages"),
        (pdf(2, "TIFF"), "several pages"),
        (jpeg()[:40], "damaged"),
    ],
    ids=range(6),
)
def test_a_bad_plan_is_refused_with_its_cause(town, data, cause):
    reply = upload(town, data)
    assert (reply.status_code, cause in reply.words, town.entries()) == (422, True, [])


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits memory")
def test_a_pdf_that_needs_too_much_memory_is_refused_and_not_drawn_black(town, monkeypatch):
    monkeypatch.setattr("inspector.logbook.photos.plans.MEMORY_LIMIT", 60 * 2**20)
    reply = upload(town, pdf(40))
    assert (reply.status_code, "too much memory" in reply.words, town.entries()) == (422, True, [])


def test_the_sign_opens_a_plans_sheets_as_both_pages_warn_and_not_its_file(town):
    assert "or its sign can see each sheet, with any contact details" in town.page("/plan").words
    upload(town, pdf(1))
    assert "show as they are, with any contact details" in town.page("/evidence").words
    link = town.browser().submit(f"/sites/{town.site}/evidence", follow_redirects=True).page.code
    (plan,) = town.entries("plan")
    sheet, file = (
        town.stranger().get(f"{link.text}/photos/{one}?whole")
        for one in (plan["sheets"][0], plan["file"])
    )
    assert (sheet.status_code, file.status_code) == (200, 404)


def test_no_file_and_too_large_a_file(town):
    assert "Choose a file" in town.browser().submit(f"/sites/{town.site}/plan").words
    assert upload(town, bytes(52 * 2**20)).status_code == 413
