"""Lists as spreadsheets."""

import csv
import io

import openpyxl
from sqlalchemy import event

from tests.evidence.conftest import NAME
from tests.support.logs import iso

AWKWARD = '=Peña, "Lot"\n2'


def table(client, path):
    data = client.get(f"/sheets/{path}").data
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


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
