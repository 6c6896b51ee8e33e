"""Lists imported from spreadsheets."""

import io
from datetime import datetime

import pytest

from inspector.accounts.users import actor_for
from inspector.core.runtime import utc_now
from inspector.imports.sites import SiteListImport
from inspector.models.tables import Site
from tests.rain.test_reading_files import workbook
from tests.support.logs import at, iso


def preview(client, path, content):
    data = content if isinstance(content, bytes) else content.encode()
    return client.submit(path, {"file": (io.BytesIO(data), "list.csv")}).location


def bring_in(client, path, content, answers=""):
    return client.submit(
        preview(client, path, content) + answers, page="/account", follow_redirects=True
    )


LIST = """Active permits, spring 2026

Project Name,Site Address,Tax Key,Owner,Email,Acres,Permit #,Type,Issue Date,Start Date,Reviewer
Oak Lane,9 Oak Ln,WUP 001,Peña Sample,oak@example.org,1.5,EC-1,Erosion,3/14/2026,4/1/2026,Secret
Oak Lane,9 Oak Ln.,WUP 001,Peña Sample,,1.5,SW-1,Stormwater,3/16/2026,4/1/2026,
,12 Elm St,,,,0.2,EC-2,EC,5/2/2026,,
Total,,,,,3.2
"""


def typed(cell):
    if "/" in cell:
        return datetime.strptime(cell, "%m/%d/%Y")  # noqa: DTZ007
    return float(cell) if cell[:1].isdigit() and " " not in cell else cell or None


FORMS = {
    "clean": LIST,
    "semicolons": LIST.replace(",", ";").replace("1.5", "1,5").encode("cp1252"),
    "utf-16": LIST.replace(",", "\t").encode("utf-16"),
    "workbook": workbook([["Notes"]], [[*map(typed, row.split(","))] for row in LIST.splitlines()]),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_list_of_sites_is_previewed_brought_in_and_never_doubled(town, smtp, form):
    designee = town.browser("designee")
    assert (
        "2 sites to import" in designee.get(preview(designee, "/sites/import", FORMS[form])).words
    )
    assert len(town.rows(Site)) == 1
    for added in ("2 sites", "0 sites"):
        assert f"Imported {added}" in bring_in(designee, "/sites/import", FORMS[form]).words
    _, oak, elm = town.rows(Site)
    assert (oak.profile.owner_name, oak.profile.disturbed_sq_ft, elm.name) == (
        "Peña Sample",
        65340,
        "12 Elm St",
    )
    assert [site.profile.rulebooks for site in (oak, elm)] == [
        ("whitewater", "wisconsin"),
        ("whitewater",),
    ]
    permits = [(e["permit"], e["number"], e["at"]) for e in town.entries("permit_issued", oak.id)]
    assert permits == [
        ("erosion", "EC-1", iso("03-14 12:00")),
        ("stormwater", "SW-1", iso("03-16 12:00")),
    ]
    assert {duty["status"] for duty in town.duties(site=oak.id)} == {"open"}
    assert "Imported by Designee Sample" in designee.get(f"/sites/{oak.id}/log").words
    assert "Reviewer: Secret" in designee.get(f"/sites/{oak.id}/city").words
    assert "Secret" not in str(town.get("log", oak.id))
    town.tick()
    assert smtp.to("oak@example.org") == []


def faults(reply):
    return [
        [cell.text for cell in row.select("th, td")][:2]
        for row in reply.page.select(".faults tbody tr")
    ]


def test_bad_rows_are_named_by_row_and_column_and_come_in_once_mended(town):
    designee = town.browser("designee")
    bad = (
        LIST.replace("0.2", "some")
        .replace("3/16/2026", "3/32/2026")
        .replace("5/2/2026", "5/2/2027")
    )
    reply = bring_in(designee, "/sites/import", bad)
    assert faults(reply) == [
        ["Row 5", "I, Issue Date"],
        ["Row 6", "F, Acres"],
        ["Row 6", "I, Issue Date"],
    ]
    bring_in(designee, "/sites/import", LIST)
    assert [len(town.entries("permit_issued", site.id)) for site in town.rows(Site)] == [0, 2, 1]
    staff = town.browser("staff")
    assert "Only a designee" in staff.get(preview(staff, "/sites/import", LIST)).words
    assert town.browser().get("/sites/import").status_code == 403


def test_an_exported_list_of_sites_is_already_here(season):
    designee = season.browser("designee")
    address = preview(designee, "/sites/import", designee.get("/sheets/sites.xlsx").data)
    assert "0 sites to import. 1 row already here" in designee.get(address).words


PAST = """Date,Time,Inspected by,Type,Comments,Rain (in)
5/4/2026,9:30 AM,A. Peña,Weekly,"Fence OK,
pad muddy",
5/11/2026,,A. Peña,After storm,,0.7
5/12/2026,25:00,,Weekly,,
"""


def test_past_inspections_come_in_marked_with_nothing_lost_or_doubled(town):
    town.start_work("05-01 07:00")
    town.go("06-01 13:00")
    crew, path = town.browser(), f"/sites/{town.site}/inspections/import"
    assert "ambiguous" in crew.get(preview(crew, path, PAST)).words
    for added in ("2 inspections", "0 inspections"):
        reply = bring_in(crew, path, PAST, "&date_order=mdy")
        assert f"Imported {added}" in reply.words
    assert faults(reply) == [["Row 5", "B, Time"], ["Row 5", "C, Inspected by"]]
    first, second = town.entries("inspection")
    assert (first["at"], first["type"], first["note"]) == (
        iso("05-04 09:30"),
        "weekly",
        "Fence OK,\npad muddy",
    )
    assert (second["type"], second["phase"]) == ("rain", "Not recorded")
    assert second["note"].splitlines()[:2] == ["Rain (in): 0.7", "Type: After storm"]
    assert "taken as noon" in second["note"]
    assert [duty["status"] for duty in town.duties("weekly")] == ["met", "met", "overdue"]
    assert "Imported by Crew Sample" in town.page("/log").words
    assert "received only on Mon, Jun 1, with" in town.page("/city", by="staff").words
    own = preview(crew, path, crew.get("/sheets/inspections.csv").data)
    assert "2 rows already here" in crew.get(own).words
    assert town.browser("staff").get(path).status_code == 403


def listed(town, content, **answers):
    with town.runtime.database.read() as db:
        actor = actor_for(db, town.users["designee"])
        return SiteListImport(db, actor, content.encode(), answers, utc_now()).preview()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Project,Impervious Area (sf),Acres Disturbed\nA,3000,5", {"disturbed_sq_ft": 217_800}),
        ("Project,Total Site Acres,Disturbed Acres\nA,9,0.5", {"disturbed_sq_ft": 21_780}),
        ('Project,Site Acres,Disturbed SF\nA,9,"20,000"', {"disturbed_sq_ft": 20_000}),
        ("Project;Lat;Long\nA;42,831;-88,732", {"latitude": 42.831, "longitude": -88.732}),
        ("Project,Lat,Long\nA,42.8° N,88.7° W", {"longitude": -88.7}),
        ("Name,Project,Type\nJo Sample,A,Swimming pool", {"name": "A"}),
    ],
)
def test_a_heading_that_says_more_wins_over_one_that_says_less(town, content, expected):
    found = listed(town, content)
    assert found.faults == []
    assert found.ready[0].profile.model_dump(include=set(expected)) == expected


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("Project,Disturbed acres\nA,20000 sq ft", "this column's unit"),
        ("Project;Disturbed acres\nA;1,125", "could be a decimal"),
        ("Project,Disturbed acres,Disturbed SF\nA,5,3000", "not the same area"),
        ("Project,Lat,Long\nA,42.8,88.7", "from -180 to -64"),
        ("Project,Address,Owner\n2025 PERMITS,,", "heading or a footnote"),
        ("Project,Issued,Status\nA,2022-03-01,Closed", "Closed out"),
        ("Project,Issued\nA,1926-03-01", "Check the year"),
        ("Project,Issued,Permit type\nA,2026-03-01,Swimming pool", "erosion, stormwater or both"),
    ],
)
def test_a_row_that_could_be_misread_is_named_instead(town, content, why):
    found = listed(town, content)
    assert (found.ready, why in found.faults[0].message) == ([], True)


def test_a_site_is_known_by_its_permit_its_street_or_its_only_name(town):
    town.change_site("crew", address="100 Sample Street")
    town.add("permit_issued", number="EC-7")
    rows = "Prairie View,100 Sample St.,,\nPrairie View Subdivision,,ec-7,2026-06-01\n"
    rows += "Prairie View,,EC-7,2026-06-01\nLot 1-2,9 Oak,EC-8,2026-05-01\n,,EC-9,2026-05-02\n"
    found = listed(town, f"Project,Address,Permit #,Issued\n{rows}Lot 12,9 Oak,,\n")
    assert found.already == 3
    assert [(one.profile.name, one.profile.address, len(one.entries)) for one in found.ready] == [
        ("Lot 1-2", "9 Oak", 2),
        ("Lot 12", "9 Oak", 0),
    ]


def test_a_column_can_be_read_as_something_else(town):
    designee = town.browser("designee")
    address = preview(designee, "/sites/import", "Project,Who\nOak Lane,Olive Sample")
    assert designee.get(address).page.select_one("#column0 [selected]").text == "Site name"
    designee.submit(f"{address}&column1=owner_name")
    assert town.rows(Site)[-1].profile.owner_name == "Olive Sample"


def test_no_past_inspection_is_dropped_or_given_the_wrong_type(town):
    crew, path = town.browser(), f"/sites/{town.site}/inspections/import"
    past = """Site,Name,Day,Date,Inspector,Type,Time
PV,x,Mon,2026-05-04,Ann,Weekly (no rain),
,x,Mon,2026-05-04,Ann,Post-storm,
,x,Tue,2026-05-05,ditto,Drain check,
,x,Wed,2026-05-06,Ann,Stormwater weekly,2:30
Other,x,Thu,2026-05-07,Bo,Weekly,
"""
    only_another = preview(crew, path, "Site,Date,Inspector\nOther,2026-05-04,Bo")
    assert "Which of the list's sites is Prairie View?" in crew.get(only_another).words
    for added in (3, 0):
        reply = bring_in(crew, path, past, "&site=PV")
        assert f"Imported {added} inspections" in reply.words
    assert "Add AM or PM" in reply.words
    bring_in(crew, path, past.replace("2:30", "2:30 PM"), "&site=PV")
    assert [(entry["inspector"], entry["type"]) for entry in town.entries("inspection")] == [
        ("Ann", kind) for kind in ("weekly", "rain", "other", "weekly")
    ]


def test_a_listed_extension_is_not_taken_for_the_request_for_it(town):
    town.add("permit_issued", number="EC-7")
    town.add("extension_requested", permit="erosion", until="2026-12-31", note="Late start")
    found = listed(
        town, "Project,Permit #,Issued,Extended to\nPrairie View,EC-7,2026-06-01,2026-12-31"
    )
    assert [entry.kind for entry in found.ready[0].entries] == ["permit_extended"]


def test_a_time_of_day_that_names_its_zone_is_read_in_that_zone(town):
    past = "Date,Time,Inspector\n2026-05-04,14:30 UTC,Ann\n2026-05-05,14:30,Ann"
    bring_in(town.browser(), f"/sites/{town.site}/inspections/import", past)
    moments = [datetime.fromisoformat(entry["at"]) for entry in town.entries("inspection")]
    assert moments == [at("05-04 09:30"), at("05-05 14:30")]
