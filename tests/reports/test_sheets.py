"""Lists as spreadsheets."""

import csv
import io
from datetime import date

import openpyxl
import pytest
from sqlalchemy import event

from inspector.accounts.users import actor_for
from inspector.core.runtime import utc_now
from inspector.duties.load import lock_site
from inspector.logbook.submit import submit_entries
from inspector.models.entries import ENTRY
from tests.evidence.conftest import NAME
from tests.support.logs import entry, iso

AWKWARD = '=Peña, "Lot"\n2'


def table(client, path):
    data = client.get(f"/sheets/{path}").data
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@pytest.mark.long
def test_each_list_has_its_rows_in_both_forms(season):
    staff = season.browser("staff")
    expected = {
        "sites": {
            "Standing": "Stopped",
            "Longitude": "-88.7323",
            "Work started": "2026-06-01 07:00",
        },
        "inspections": {
            "Inspector": NAME,
            "Phase": "Rough grading",
            "Record": "Corrected",
            "Needing repair": "1",
        },
        "defects": {"Control": "South line", "Status": "met", "What was done": "'=1+1"},
        "duties": {"Duty": "Erosion control permit", "Status": "open"},
        "orders": {"Number": "SWO-2026-001", "Status": "in force"},
    }
    for name, cells in expected.items():
        rows = table(staff, f"{name}.csv")
        assert {heading: rows[0][heading] for heading in cells} == cells
        assert {row["Time zone"] for row in rows} == {"America/Chicago"}
        sheet = openpyxl.load_workbook(io.BytesIO(staff.get(f"/sheets/{name}.xlsx").data)).active
        assert ([cell.value for cell in sheet[1]], sheet.max_row) == (list(rows[0]), len(rows) + 1)


def test_the_list_of_sites_follows_corrections_and_voids_and_reads_no_log_whole(town):
    staff, queries = town.browser("staff"), []
    first = town.add("permit_issued", "05-01 09:00", number="EC-1")
    town.add("permit_issued", "05-02 09:00", number="EC-2", corrects=first)
    town.add("void", ref=town.add("permit_issued", number="EC-3"), by="designee")
    town.add("work", "05-04 07:00")
    table(staff, "sites.csv")  # The first use of a session is written down.
    event.listen(
        town.runtime.database.engine, "before_cursor_execute", lambda *_: queries.append(1)
    )
    (row,) = table(staff, "sites.csv")
    cost = len(queries)
    assert (row["Erosion permit"], row["Stormwater permit"]) == ("EC-2", "")
    assert row["Work started"] == "2026-05-04 07:00"

    watched = town.add_site(name="Watched later", tracked_from=iso("05-20 00:00"))
    town.add("void", ref=town.add("work_started", "05-05 07:00", site=watched), site=watched)
    town.add("work", "05-06 07:00", site=watched)
    queries.clear()
    assert table(staff, "sites.csv")[1]["Work started"] == "2026-05-06 07:00"
    assert len(queries) == cost


@pytest.mark.long
def test_text_stays_text_and_lists_follow_the_filters(season):
    season.add_site(name=AWKWARD, by="rival")
    staff, crew = season.browser("staff"), season.browser()
    assert [row["Site"] for row in table(staff, "sites.csv?q=pena")] == [f"'{AWKWARD}"]
    sheet = openpyxl.load_workbook(io.BytesIO(staff.get("/sheets/sites.xlsx?q=pena").data)).active
    assert [(sheet[at].value, sheet[at].data_type) for at in ("A2", "G2")] == [
        (AWKWARD, "s"),
        (-88.7323, "n"),
    ]
    for query in ("standing=stopped", "concern=order", f"site={season.site}"):
        assert [row["Site"] for row in table(staff, f"sites.csv?{query}")] == ["Prairie View"]
    assert len(table(crew, "sites.csv")) == 1
    assert [row["Date"] for row in table(crew, "inspections.csv?from=2026-06-04")] == [
        "2026-06-10 09:00"
    ]
    link = staff.get("/sites?standing=stopped").page.find("a", string="Spreadsheets")["href"]
    assert staff.get(link).page.select_one("[name=standing]")["value"] == "stopped"


def test_a_deadline_at_the_end_of_a_day_is_that_day(town):
    town.add("stockpile")
    town.add("defect", by="staff", fix_by="2026-06-05")
    staff = town.browser("staff")
    due = {row["Duty"]: row["Due"] for row in table(staff, "duties.csv")}
    assert sorted(due.values()) == ["2026-06-05", "2026-06-20"]
    assert table(staff, "defects.csv")[0]["Due"] == "2026-06-05"
    assert table(staff, "sites.csv")[0]["Next due"] == "2026-06-05"
    sheet = openpyxl.load_workbook(io.BytesIO(staff.get("/sheets/defects.xlsx").data)).active
    assert (sheet["H2"].value.date(), sheet["H2"].number_format) == (date(2026, 6, 5), "yyyy-mm-dd")


def test_other_deadlines_keep_their_time_and_one_due_at_once_its_day(town):
    town.add("work_started", "06-01 00:00")
    town.add("defect", "06-01 09:30")
    staff = town.browser("staff")
    rows = {row["Key"].partition(":")[0]: row for row in table(staff, "duties.csv")}
    assert rows["whitewater.no_permit"]["Due"] == "2026-06-01 00:00"
    assert table(staff, "defects.csv")[0]["Due"] == "2026-06-02 09:30"
    assert not [row for row in rows.values() if row["Citable after"].endswith("00:00")]


def test_imported_rows_are_marked_even_once_corrected(town):
    past = [entry("permit_issued", "05-01 12:00", untimed=True), entry("work", "05-04 07:00")]
    past += [entry("inspection", f"05-0{day} 12:00", id=f"i{day}", untimed=True) for day in (5, 6)]
    with town.runtime.database.write() as db:
        for made, name in zip(past, ["designee", "crew", "crew", "crew"], strict=True):
            actor, site = actor_for(db, town.users[name]), lock_site(db, town.site)
            submit_entries(db, site, actor, [ENTRY.validate_python(made)], utc_now(), imported=True)
    town.add("inspection", "05-05 09:00", corrects="i5")
    town.add("inspection", "05-04 09:00", note='"imported_by":"me"')
    town.add_site(name="Typed in")
    staff = town.browser("staff")
    rows = table(staff, "inspections.csv")
    assert [(row["Date"], row["Record"], row["Imported by"]) for row in rows] == [
        ("2026-05-04 09:00", "As entered", ""),
        ("2026-05-05 09:00", "Corrected", "Crew Sample"),
        ("2026-05-06", "Imported", "Crew Sample"),
    ]
    listed, typed = table(staff, "sites.csv")
    assert (listed["Imported by"], typed["Imported by"]) == ("Designee Sample", "")
    assert [listed[name] for name in ("Erosion permit issued", "Last inspected")] == [
        "2026-05-01",
        "2026-05-06",
    ]
    book = openpyxl.load_workbook(io.BytesIO(staff.get("/report/spreadsheet").data))
    headings, *records = book["Records"].values
    assert [row[headings.index("Imported by")] for row in records] == [None, "Designee Sample"]


def test_the_list_of_sites_has_those_that_were_open_on_the_chosen_days(town):
    def listed(query):
        return [row["Site"] for row in table(town.browser("staff"), f"sites.csv?{query}")]

    old, unpermitted = town.add_site(name="Old"), town.add_site(name="Inspected")
    town.add("permit_issued", "2025-04-01 23:30", site=old)
    town.add("closed_out", "2025-09-30 23:30", site=old)
    town.add("inspection", "2025-10-01 09:00", site=unpermitted)
    town.add("inspection", "2026-05-01 09:00", site=unpermitted)
    town.add("void", ref=town.add("permit_issued", "2025-01-01 09:00"), by="designee")
    assert listed("to=2025-03-31") == []
    assert listed("to=2025-04-01") == listed("from=2025-09-30&to=2025-09-30") == ["Old"]
    assert listed("from=2025-10-01&to=2025-12-31") == ["Inspected"]
    assert listed("from=2025-10-01") == ["Inspected", "Prairie View"]


def test_the_list_of_sites_has_every_permit_and_extension(town):
    town.add("permit_issued", "2025-03-01 09:00", number="EC-1")
    town.add("permit_extended", "2025-08-01 09:00", until="2025-11-01")
    town.add("permit_issued", "2025-09-01 09:00", permit="stormwater", number="SW-1")
    town.add("permit_issued", "01-05 09:00", number="EC-2")
    (row,) = table(town.browser("staff"), "sites.csv")
    assert (row["Erosion permit"], row["Erosion permit extended to"]) == ("EC-2", "")
    town.add("permit_extended", "05-01 09:00", until="2026-09-01")
    (row,) = table(town.browser("staff"), "sites.csv")
    assert row["Erosion permit extended to"] == "2026-09-01"
    assert row["Permits and extensions"].splitlines() == [
        "Erosion control permit EC-1 issued Mar 1, 2025",
        "Erosion control permit extended Aug 1, 2025, through Nov 1, 2025",
        "Stormwater permit SW-1 issued Sep 1, 2025",
        "Erosion control permit EC-2 issued Jan 5, 2026",
        "Erosion control permit extended May 1, 2026, through Sep 1, 2026",
    ]
