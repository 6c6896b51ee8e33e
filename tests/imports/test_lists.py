"""Lists imported from spreadsheets."""

from datetime import datetime

import pytest

from inspector.accounts.users import actor_for
from inspector.core.runtime import utc_now
from inspector.imports.site_columns import ROLES
from inspector.imports.sites import SiteListImport
from inspector.models.tables import Site
from inspector.tabular.table import Table
from tests.support.logs import at, iso
from tests.support.tables import INPUTS, bring_in, ods, preview, questions, workbook, xls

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
    **{
        save.__name__: save([["Notes"]], [[*map(typed, r.split(","))] for r in LIST.splitlines()])
        for save in (workbook, xls, ods)
    },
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


@pytest.mark.long
def test_an_exported_list_of_sites_is_already_here(season):
    designee = season.browser("designee")
    address = preview(designee, "/sites/import", designee.get("/sheets/sites.xlsx").data)
    assert "0 sites to import 1 row already here" in designee.get(address).words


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
    assert (first.get("untimed"), second["untimed"]) == (None, True)
    assert [duty["status"] for duty in town.duties("weekly")] == ["met", "met", "overdue"]
    assert "Imported by Crew Sample" in town.page("/log").words
    assert "received only on Mon, Jun 1, with" in town.page("/city", by="staff").words
    own = preview(crew, path, crew.get("/sheets/inspections.csv").data)
    assert "2 rows already here" in crew.get(own).words
    assert town.browser("staff").get(path).status_code == 403


def listed(town, content, **answers):
    with town.runtime.database.read() as db:
        actor = actor_for(db, town.users["designee"])
        return SiteListImport(db, actor, Table(content.encode(), ROLES, answers), utc_now())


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
        ("Project,Parcel\nA,3.00007E+12", "has rounded"),
        ("Project,Issued,Closed,Status\nA,2026-01-14,2026-05-15,Active", "still live"),
        ("Project,Issued\nA,1926-03-01", "Check the year"),
    ],
)
def test_a_row_that_could_be_misread_is_named_instead(town, content, why):
    found = listed(town, content)
    assert (found.ready, why in found.faults[0].message) == ([], True)


def test_only_a_permit_or_a_parcel_makes_rows_one_site(town):
    town.change_site("crew", address="100 Sample Street")
    town.add("permit_issued", number="EC-7")
    rows = "Prairie View,100 Sample St.,,\nPrairie View,,ec 07,2026-06-01\n"
    rows += "Lot 1-2,9 Oak,EC-8,2026-05-01\n,,EC-9,2026-05-02\nLot 12,9 Oak,,\n"
    rows += "Lots 1 and 2,9 Oak Ln,EC-8,2026-05-01\nLot 12,14 Elm St,,\n"
    content, designee = f"Project,Address,Permit #,Issued\n{rows}", town.browser("designee")
    asked = questions(designee.get(preview(designee, "/sites/import", content)))
    assert asked["Row 5, Lot 1-2, 9 Oak, EC-9 is:"] == [
        "Another site",
        "The same as row 4: Lot 1-2, 9 Oak",
    ]
    assert list(asked)[1:] == ["Row 6, Lot 12, 9 Oak is:"]
    found = listed(town, content, row5="row4", alike="new")
    assert found.already == 2
    assert [(one.profile.name, one.lines, len(one.entries)) for one in found.ready] == [
        ("Lot 1-2", [4, 5, 7], 2),
        ("Lot 12", [6], 0),
        ("Lot 12", [8], 0),
    ]
    assert found.ready[0].note == "Site name on row 7: Lots 1 and 2\nAddress on row 7: 9 Oak Ln"


def test_a_live_permit_is_never_merged_into_a_closed_site(town):
    head = "Project,Address,Parcel,Permit #,Issued,Closed out\n"
    head += "House,Oak St,P-1,EC-1,2025-04-01,2025-09-01\n"
    for row in ("P-2,EC-2,2025-05-01", "P-1,EC-2,2026-05-01", ",EC-2,2026-05-01"):
        assert len(listed(town, f"{head}House,Oak St,{row},").ready) == 2
    (one,) = listed(town, f"{head}House,Oak St,P-1,EC-2,2025-05-01,").ready
    assert [entry.kind for entry in one.entries] == ["permit_issued"] * 2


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


def sample(town, name, answers=""):
    """Import one of the lists that release 0.1.0 misread, and return the reply and new sites."""
    content = (INPUTS / f"sites-{name}.csv").read_bytes()
    reply = bring_in(town.browser("designee"), "/sites/import", content, answers)
    return reply, [site for site in town.rows(Site) if site.id != town.site]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("gis-dates", [("12 Alder Ct", 42.8336, -88.7323), ("400 Birch St", 42.8401, -88.7411)]),
        ("same-name", [("New house", 42.8336, -88.7323), ("New house", 42.8501, -88.7011)]),
        ("split-address", [("12 FIR CT", 42.8336, -88.7323), ("400 GUM ST", 42.8401, -88.7411)]),
        (
            "permit-location",
            [("12 Dogwood Ct", 42.8336, -88.7323), ("400 Elm St", 42.8401, -88.7411)],
        ),
        ("long-outline", [("1 Larch St", None, None), ("2 Larch St", None, None)]),
    ],
)
def test_lists_that_were_misread_give_their_sites(town, name, expected):
    town.go("08-01 12:00")
    for _ in range(2):
        assert sorted((s.name, s.latitude, s.longitude) for s in sample(town, name)[1]) == expected


def test_a_map_programs_dates_are_dates(town):
    town.go("08-01 12:00")
    site = min(sample(town, "gis-dates")[1], key=lambda site: site.name)
    (permit,) = town.entries("permit_issued", site.id)
    assert (permit["at"], permit["untimed"]) == (iso("06-01 12:00"), True)


def test_a_position_in_one_column_and_columns_that_are_not_kept(town):
    for cell in ('"(42.8336, -88.7323)"', "POINT (-88.7323 42.8336)"):
        (one,) = listed(town, f"Street name,Street no,Location\nFir Ct,12,{cell}").ready
        assert (one.profile.address, one.profile.longitude) == ("12 Fir Ct", -88.7323)
    assert listed(town, "Street,Unit\n400 Gum St,2").ready[0].profile.address == "400 Gum St 2"
    designee = town.browser("designee")
    address = preview(designee, "/sites/import", (INPUTS / "sites-long-outline.csv").read_bytes())
    assert "Not kept: B, the_geom." in designee.get(address).words


def test_an_unknown_value_is_asked_about_once_and_remembered(town):
    town.go("08-01 12:00")
    reply, sites = sample(town, "permit-type")
    assert (reply.status_code, sites) == (422, [])
    assert list(questions(reply)) == [
        "Permit type “New Construction” means:",
        "Permit type “Storm Sewer Connection” means:",
    ]
    _, sites = sample(
        town, "permit-type", "&type:newconstruction=erosion&type:stormsewerconnection=skip"
    )
    assert [p["permit"] for s in sites for p in town.entries("permit_issued", s.id)] == [
        "erosion"
    ] * 4
    assert "4 rows had come in before" in sample(town, "permit-type")[0].words


def test_permits_that_ended_are_held_back(town):
    assert list(questions(sample(town, "ended-status")[0])) == ["Status “Expired” means:"]
    reply, sites = sample(town, "ended-status", "&status:expired=live")
    assert [site.name for site in sites] == ["1 Ivy St"]
    assert faults(reply) == [[f"Row {line}", "D, Status"] for line in (3, 4, 5, 6)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "two-line-note",
            [
                ("09-14 12:00", "Fence down, north side\nFixed 9/15/2026"),
                ("09-21 12:00", "All sound"),
            ],
        ),
        ("form-timestamp", [("09-14 09:01:02", "All sound"), ("09-21 14:15:40", "Fence sagging")]),
    ],
)
def test_ordinary_inspection_lists_are_read(town, name, expected):
    town.go("10-01 12:00")
    content = (INPUTS / f"inspections-{name}.csv").read_bytes()
    bring_in(town.browser(), f"/sites/{town.site}/inspections/import", content)
    found = [(entry["at"], entry["note"]) for entry in town.entries("inspection")]
    assert found == [(iso(when), note) for when, note in expected]


@pytest.mark.parametrize(
    ("rain", "row", "status"),
    [
        ("05-20 10:00", "2026-05-21,Ann,Weekly", "met"),  # Due at 10 AM that day.
        ("05-20 10:00", "2026-05-22,Ann,Weekly", "late"),
        ("05-20 15:00", "2026-05-20,Ann,After storm", "met"),
        ("05-20 15:00", "2026-05-20,Ann,Weekly", "overdue"),
    ],
)
def test_a_bare_date_is_not_held_to_noon(town, rain, row, status):
    town.start_work("05-18 07:00")
    town.add("gauge", rain, start=iso("05-20 09:00"), inches=0.6)
    bring_in(
        town.browser(), f"/sites/{town.site}/inspections/import", f"Date,Inspector,Type\n{row}"
    )
    assert [duty["status"] for duty in town.duties("rain")] == [status]


def test_one_number_on_two_unlike_rows_is_asked_about(town):
    designee, head = town.browser("designee"), "Project,Address,Permit #,Issued\n"
    rows = "Oak,1 Oak St,EC-1,2026-03-14\n{},EC-1,2026-03-14"
    for second, asked in (("Elm,9 Elm St", 1), ("Oaks,1 Oka St", 0)):
        address = preview(designee, "/sites/import", head + rows.format(second))
        assert len(questions(designee.get(address))) == asked


def test_adding_a_part_of_an_address_keeps_the_others(town):
    assert (
        listed(town, "Nr,Street\n12,Fir Ct", column0="address").ready[0].profile.name == "12 Fir Ct"
    )


def test_an_inspection_that_was_due_or_missed_is_not_logged(town):
    past = "Due Date,Date Completed,Inspector,Status\n5/14/2026,5/18/2026,Ann,Done\n"
    past += "5/21/2026,5/21/2026,Ann,Missed"
    crew, path = town.browser(), f"/sites/{town.site}/inspections/import"
    assert list(questions(bring_in(crew, path, past))) == ["Status “Missed” means:"]
    bring_in(crew, path, past, "&status:missed=skip")
    assert [entry["at"] for entry in town.entries("inspection")] == [iso("05-18 12:00")]


def test_a_wrong_longitude_is_one_fault(town):
    rows = "Site,Latitude,Longitude\nOak,42.83,-88.73\nElm,42.84,-88.74\nBirch,42.85,88.75\n"
    designee = town.browser("designee")
    (fault,) = designee.get(preview(designee, "/sites/import", rows)).page.select(
        ".faults tbody tr"
    )
    assert "from -180 to -64" in fault.text
