"""The PDFs, and the link for a regulator."""

import re

import pypdfium2
import pytest

from inspector.duties.load import load_rows
from inspector.logbook.display.redaction import redact_rows
from tests.evidence.conftest import NAME
from tests.support.pdfs import pages_of, pictures_in, scanned, words_of
from tests.support.town import digest, jpeg


def seq_of(town, entry_id):
    return 1 + [entry["id"] for entry in town.entries()].index(entry_id)


def test_an_inspections_report_has_the_states_facts_its_photos_and_signature(season):
    data = season.page(f"/log/{seq_of(season, season.round)}/report.pdf").data
    for fact in (
        "Wed, Jun 3, 2026, 9:00 AM CDT",
        "1 Sample Street; 42.8336, -88.7323",
        f"Inspector {NAME}",
        "Clearing Rough grading",
        "South line (Silt fence) Needs repair",
        "Corrected by Crew Sample",
        "“It is true.” Signed electronically by Crew Sample",
    ):
        assert fact in words_of(data)
    assert pictures_in(data) == 2
    later = season.page(f"/log/{seq_of(season, season.entries('inspection')[-1]['id'])}/report.pdf")
    assert re.search(
        "maintenance since the inspection before .* Repair .*=1\\+1", words_of(later.data)
    )
    assert season.page("/log/1/report.pdf").status_code == 404


@pytest.mark.long
def test_the_whole_log_has_each_part_with_bookmarks_and_page_numbers(season):
    data = season.page("/log.pdf").data
    pages, words = pages_of(data), words_of(data)
    assert all(f"Page {n} of {len(pages)}" in page for n, page in enumerate(pages, 1))
    marks = {m.get_title(): m.get_dest().get_index() for m in pypdfium2.PdfDocument(data).get_toc()}
    for title in (
        "Permits",
        "Defects and sediment",
        "Warnings and orders",
        "Inspection and visit reports",
    ):
        assert title in pages[marks[title]]
        assert f"{title} {marks[title] + 1}" in pages[0]
    for part in (
        season.get("log")["chain"][-1]["hash"],
        "June 2026",
        "0.62",
        "Met, by no. 7 Done Jun 3, 2026, 9:00 AM",
        "Before, no.",
        "After, no.",
        "Not received.",
        "Received Wed, Jun 10, 2026",
        "Voided by Crew Sample",
        "SWO-2026-001: in force",
        "(assumed)",
    ):
        assert part in words
    assert "Secret" not in words


@pytest.mark.long
def test_the_log_for_some_dates_keeps_the_permit_and_the_order_that_govern_them(season):
    words = words_of(season.page("/log.pdf?from=2026-06-12&to=2026-06-13").data)
    assert ["Permit issued" in words, "SWO-2026-001" in words, "Peña" in words] == [
        True,
        True,
        False,
    ]
    assert "None is on record" in words_of(season.page("/log.pdf?to=2020-01-01").data)
    assert "before the first" in season.page("/log.pdf?from=2026-06-12&to=2026-06-01").words


@pytest.mark.long
def test_the_longest_texts_still_print(town):
    town.change_site("crew", name="W" * 200, address="x " * 100)
    long = "A line.\n" * 1250
    fence = town.add("defect", note=long)
    town.add("inspection", note=long, certification=long, inspector="字" * 200)
    town.add("repair", ref=fence, note="y" * 10_000)
    assert words_of(town.page("/log.pdf").data).count("A line.") >= 2500
    assert town.page("/log/3/report.pdf").status_code == 200


def shared_link(town):
    page = town.browser().submit(f"/sites/{town.site}/evidence", follow_redirects=True).page
    return page.select_one("a > code.secret").text


@pytest.mark.long
def test_a_regulator_reads_the_log_from_the_sign_and_gets_no_contact_details(season):
    link = shared_link(season)
    assert scanned(season.page("/sign.pdf").data) == [link] == [shared_link(season)]
    visitor, path = season.stranger(), link.removeprefix("http://log.example.org")
    page = visitor.get(path)
    assert "noindex" in page.headers["X-Robots-Tag"]
    assert "Gap; call [withheld]" in page.words
    targets = {tag.get("href") or tag["src"] for tag in page.page.select("main a[href], main img")}
    replies = [visitor.get(target) for target in targets]
    assert {(reply.status_code, reply.mimetype) for reply in replies} == {
        (200, "application/pdf"),
        (200, "image/jpeg"),
    }
    texts = [page.text, *(words_of(r.data) for r in replies if r.mimetype == "application/pdf")]
    assert not re.search(
        "@example|555|Secret", " ".join(re.sub("[0-9a-f]{12,}", "", t) for t in texts)
    )
    season.put_photo(jpeg("pink"), by="staff")
    assert visitor.get(f"{path}/photos/{digest(jpeg('pink'))}").status_code == 404
    assert visitor.get(f"/sites/{season.site}").status_code == 302

    season.browser("staff").submit(f"/sites/{season.site}/evidence", {"revoke": "1"})
    assert {visitor.get(target).status_code for target in (path, *targets)} == {404}
    assert shared_link(season) != link


def test_the_link_withholds_phone_numbers_however_they_are_typed_but_not_figures(town):
    phones = [
        "262-555-0145x12",
        "cell-262-555-0148",
        "(262) 555 - 0149",
        "262\u2013555\u20130146",
        "555.0147",
    ]
    figures = [
        "800-1000 gal",
        "stations 100-1200 ft",
        "ticket 1234567890",
        "823.45 ft",
        "2026-06-01",
    ]
    town.add("defect", note="; ".join(phones + figures))
    town.add("city_visit", type="complaint")
    link = shared_link(town)
    printed = words_of(town.stranger().get(f"{link}/log.pdf").data)
    words = town.stranger().get(link).words
    assert not re.search(r"014\d\b|014\dx|Complaint", words + printed)
    assert [figure for figure in figures if figure not in words] == []
    assert town.stranger().get(f"{link}/log.pdf?from=2030-01-01").status_code == 422


def test_any_typed_field_is_withheld_and_no_id_or_reference_is(town):
    town.add("permit_issued", number="262-555-0100")
    town.add("defect", id="262-555-0101", practice="Ring 262-555-0102")
    town.add("repair", ref="262-555-0101")
    with town.runtime.database.read() as db:
        permit, defect, repair = (r.entry for r in redact_rows(load_rows(db, town.site))[1:])
    assert (permit.number, defect.id, repair.ref) == ("262-555-0100", *["262-555-0101"] * 2)
    assert defect.practice == "Ring [withheld]"
