"""The annual report."""

import io

import pytest
from openpyxl import load_workbook

from inspector.core.runtime import utc_now
from inspector.models.site import Facility
from inspector.models.tables import ResidentReport, StaffNote
from tests.support.pdfs import words_of


def counts(town, year):
    rows = town.browser("staff").get(f"/report?year={year}").page.select("[data-count]")
    found = {row["data-count"]: int(row.td.text) for row in rows}
    return {key: number for key, number in found.items() if number}


@pytest.mark.long
def test_each_record_counts_once_in_its_own_year_and_each_count_opens_to_them(town):
    town.start_work("2025-11-20 07:00")
    town.add("city_visit", "2025-12-31 23:30", type="routine")
    moved = town.add("city_visit", "2025-12-30 09:00", type="routine")
    town.add("city_visit", "01-02 09:00", type="complaint", corrects=moved)
    town.add("void", ref=town.add("violation_notice"), by="staff")
    town.add("violation_notice", "02-01 09:00")
    town.add("defect", "02-01 09:00")
    town.add("defect", "02-01 09:00", by="staff")
    town.add("closed_out", "03-05 09:00")
    visits = {"active": 1, "city_visit": 1}
    assert counts(town, 2024) == {}
    assert counts(town, 2025) == {**visits, "city_visit.routine": 1, "permit_issued.erosion": 1}
    assert counts(town, 2026) == {
        **visits,
        "city_visit.complaint": 1,
        "violation_notice": 1,
        "defect": 1,
        "closed_out": 1,
    }
    staff = town.browser("staff")
    page = staff.get("/report").page
    so_far = [cell.text for cell in page.select("[data-count=active] .month")]
    assert so_far == [*"111000", *[""] * 6]
    for link in page.select("[data-count] a"):
        (record,) = staff.get(link["href"]).page.select("a.row")
        assert staff.get(record["href"], follow_redirects=True).status_code == 200


def test_the_spreadsheet_has_the_same_counts_and_keeps_text_as_text(town):
    town.change_site("staff", name="=1+1")
    town.add("city_work", note="@Peña\x0b", cost=1250.5)
    town.browser("staff").fill(
        f"/sites/{town.site}/complaint", words="Secret", complainant="Secret"
    )
    book = load_workbook(io.BytesIO(town.browser("staff").get("/report/spreadsheet").data))
    totals = {row[1]: (row[2], row[8]) for row in book["Counts"].values if row[2]}
    assert totals == {
        "Count": ("2026", "Jun"),
        "Work done by the city": (1, 1),
        "Complaints received": (1, 1),
    }
    work = book["Records"][3]
    assert [(c.value, c.data_type) for c in (work[2], work[7], work[8])] == [
        ("=1+1", "s"),
        (1250.5, "n"),
        ("@Peña\ufffd", "s"),
    ]
    assert "Secret" not in str(list(book["Records"].values))


def test_transfers_rejections_and_service_count_and_a_duplicate_is_not_active(town):
    town.start_work()
    town.add("permit_transferred", permittee_name="New Owner")
    finding = town.add("defect", by="staff")
    town.add("repair", ref=finding)
    town.add("fix_rejected", ref=finding, note="Still torn")
    notice = town.add("violation_notice")
    for recipient in ("Owner", "Permittee"):
        town.add("served", ref=notice, recipient=recipient, method="hand")
    twin = town.add_site("staff", name="Twin")
    town.add("work", "06-01 08:00", by="staff", site=twin)
    assert counts(town, 2026)["active"] == 2
    town.add("record_closed", reason="duplicate", site=twin)
    found = counts(town, 2026)
    wanted = {"active": 1, "permit_transferred": 1, "fix_rejected": 1, "served": 2}
    assert {key: found[key] for key in wanted} == wanted


def test_sites_split_at_one_acre_and_facilities_count_apart(town):
    staff = town.browser("staff")
    assert "facilit" not in staff.get("/report").page.main.text.lower()
    assert "facilit" not in words_of(staff.get("/report/annual.pdf").data).lower()
    for area in (43_560, 43_560, 43_559, None):
        site = town.add_site("staff", name=f"Of {area}", disturbed_sq_ft=area)
        town.add("work", "05-01 08:00", by="staff", site=site)
    town.add("log_kept", medium="paper", by="staff", site=site)
    town.add("violation_notice", site=site)
    pond = town.add_site(
        "staff",
        name="Pond",
        rulebooks=["facility_upkeep"],
        facility=Facility(inspected_before="2025-05-01"),
    )
    for kind in ("city_visit", "defect"):
        town.add(kind, by="staff", site=pond, note="Blocked")
    town.add("verbal_warning", by="staff", site=pond, note="Blocked", given_to="The owner")
    with town.runtime.database.write() as db:
        db.add(ResidentReport(id="a" * 32, at=utc_now(), text="Foam", language="en"))
    letter = {"addressed_to": "Owner", "about": "Pond", "items": ["Clear it"]}
    town.add("owner_letter", by="staff", site=pond, **letter)
    at_the_pond = (
        "registered",
        "owner_letter",
        "city_visit",
        "defect",
        "enforcement",
        "verbal_warning",
    )
    at_sites = {"active": 4, "violation_notice": 1, "unfiled_report": 1}
    assert counts(town, 2026) == at_sites | {f"facility.{key}": 1 for key in at_the_pond}
    assert counts(town, 2025) == {"facility.registered": 1, "facility.inspected_before": 1}
    page = staff.get("/report").page
    assert [cell.text for cell in page.select("[data-sized=active] td")] == ["2", "1", "1"]
    for link in page.select("[data-sized] a, [data-count] strong a"):
        records = staff.get(link["href"]).page.select("a.row")
        assert len(records) == int(link.text)
        assert staff.get(records[0]["href"], follow_redirects=True).status_code == 200
    printed = words_of(staff.get("/report/annual.pdf").data)
    for words in ("Active sites 2 1 1", "Facility inspections by the city 1", "has not been seen"):
        assert words in printed


def test_a_report_whose_complaint_was_withdrawn_still_counts_once(town):
    note = {"site_id": town.site, "at": utc_now(), "author": "Staff", "text": "Foam"}
    with town.runtime.database.write() as db:
        db.add(ResidentReport(id="r", at=utc_now(), text="Foam", language="en", state="filed"))
        db.add(StaffNote(id="r", kind="complaint", ref="r", **note))
    assert counts(town, 2026) == {"complaint": 1}
    with town.runtime.database.write() as db:
        db.add(StaffNote(id="w", kind="misfiled", ref="r", **note))
    assert counts(town, 2026) == {"unfiled_report": 1}
