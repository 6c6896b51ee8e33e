"""Importing a corrected list says what differs, and corrects the log."""

import pytest

from inspector.accounts.users import actor_for
from inspector.core.runtime import utc_now
from inspector.duties.load import load_state, lock_site
from inspector.logbook.submit import submit_entries
from inspector.models.entries import Inspection
from inspector.models.tables import Site
from tests.support.logs import at, entry
from tests.support.tables import bring_in, preview, questions

SITES = """Project,Parcel,Owner,Acres,Permit #,Issued,Extended to,Start date
Oak Lane,P-1,Olive Sample,0.5,EC-31,2026-03-14,2026-10-01,2026-04-01
"""
PAST = """Date,Time,Inspector,Notes
2026-05-04,,Ann,Fence sound
2026-05-11,9:00 AM,Ann,Pad muddy
2026-05-18,9:00 AM,Ann,All sound
"""


def differences(client, path, content):
    rows = client.get(preview(client, path, content)).page.select(".differences tbody tr")
    return [[cell.text for cell in row.select("th, td")] for row in rows]


def standing(town, site_id=None):
    with town.runtime.database.read() as db:
        return load_state(db, db.get(Site, site_id or town.site), at("06-01 13:00"))


def oak(town):
    return next(site for site in town.rows(Site) if site.id != town.site)


def test_a_corrected_list_of_sites_corrects_them(town):
    designee = town.browser("designee")
    bring_in(designee, "/sites/import", SITES)
    fixed = SITES.replace("Olive", "Oliver").replace("0.5", "1.5").replace("03-14", "03-16")
    fixed = fixed.replace("10-01", "09-30")
    assert differences(designee, "/sites/import", fixed) == [
        ["Oak Lane: Owner", "Olive Sample", "Oliver Sample"],
        ["Oak Lane: Square feet disturbed", "21,780", "65,340"],
        ["Oak Lane: State coverage", "No", "Yes"],
        ["Oak Lane: Permit issued: date", "Mar 14, 2026", "Mar 16, 2026"],
        ["Oak Lane: Permit extended: date", "Mar 14, 2026", "Mar 16, 2026"],
        ["Oak Lane: Permit extended: end", "Oct 1, 2026", "Sep 30, 2026"],
    ]
    assert "corrected" not in bring_in(designee, "/sites/import", fixed, "&differences=keep").words
    assert "and corrected 1" in bring_in(designee, "/sites/import", fixed).words
    assert "1 row had come in before" in bring_in(designee, "/sites/import", fixed).words
    bring_in(designee, "/sites/import", fixed.replace("EC-31", "EC-13"))
    state = standing(town, oak(town).id)
    assert (state.log.site.owner_name, state.log.site.rulebooks[1]) == (
        "Oliver Sample",
        "wisconsin",
    )
    assert [(p.number, p.at, p.untimed) for p in state.permits("erosion")] == [
        ("EC-13", at("03-16 12:00"), True)
    ]
    assert [e["number"] for e in town.entries("permit_issued", oak(town).id)] == ["EC-31"] * 2 + [
        "EC-13"
    ]


def test_an_old_list_undoes_nothing_that_was_done_by_hand(town):
    designee = town.browser("designee")
    bring_in(designee, "/sites/import", SITES)
    site = oak(town).id
    profile = town.get("log", site)["site"] | {"owner_name": "New Owner"}
    assert (
        town.post(entry("site_changed", site=profile), by="designee", site=site).status_code == 201
    )
    (start,) = town.entries("work_started", site)
    town.add("work_started", "04-03 08:00", by="designee", site=site, corrects=start["id"])
    assert differences(designee, "/sites/import", SITES) == []
    town.add("permit_issued", "05-01 09:00", number="SW-2", permit="stormwater", site=site)
    other = "Project,Stormwater permit,Stormwater permit issued\nOak Lane,SW-2,2026-05-02"
    assert differences(designee, "/sites/import", other) == [
        ["Oak Lane: Permit issued: date Left as it is", "May 1, 2026, 9:00 AM", "May 2, 2026"]
    ]


def inspections(town):
    return [(e.at, e.untimed, e.inspector, e.note) for e in standing(town).of(Inspection)]


def test_a_corrected_list_of_inspections_doubles_none(town):
    crew, path = town.browser(), f"/sites/{town.site}/inspections/import"
    bring_in(crew, path, PAST)
    fixed = PAST.replace("04,,", "04,8:15 AM,").replace("muddy", "swept")
    assert differences(crew, path, fixed) == [
        ["Row 2: date", "May 4, 2026", "May 4, 2026, 8:15 AM"],
        ["Row 3: note", "Pad muddy", "Pad swept"],
    ]
    assert "Imported 0 inspections, and corrected 2" in bring_in(crew, path, fixed).words
    assert inspections(town)[:2] == [
        (at("05-04 08:15"), None, "Ann", "Fence sound"),
        (at("05-11 09:00"), None, "Ann", "Pad swept"),
    ]
    for retyped in ("2026-05-19,9:00 AM,Ann", "2026-05-18,3:00 PM,Ann", "2026-05-18,9:00 AM,Anne"):
        again = fixed.replace("2026-05-18,9:00 AM,Ann", retyped)
        assert list(questions(crew.get(preview(crew, path, again))).values()) == [
            ["Another inspection", "A correction of May 18, 2026, 9:00 AM by Ann"]
        ]
    bring_in(crew, path, again, "&alike=same")
    assert [who for _, _, who, _ in inspections(town)] == ["Ann", "Ann", "Anne"]
    assert "Imported 1 inspection" in bring_in(crew, path, "Date,Inspector\n2026-05-25,Ann").words


def test_a_void_inspection_is_not_brought_back(town):
    crew, path = town.browser(), f"/sites/{town.site}/inspections/import"
    bring_in(crew, path, PAST)
    town.add("void", ref=town.entries("inspection")[0]["id"])
    assert "3 rows had come in before" in bring_in(crew, path, PAST).words


LIVE = "Project,Address,Parcel,Type,Permit #,Issued,Closed out,Reviewer\n"
FLATS = "New flats,1 Ash St,P-1,Erosion,EC-2,2026-05-02,,Kim\n"


def names(town):
    return sorted((s.name, bool(s.closed_at)) for s in town.rows(Site) if s.id != town.site)


@pytest.mark.long
def test_another_permit_on_the_parcel_never_closes_a_live_site(town):
    designee = town.browser("designee")
    bring_in(designee, "/sites/import", LIVE + FLATS)
    barn = "Old barn,1 Ash St,P-1,Erosion,EC-1,2020-03-01,2021-01-05,\n"
    bring_in(designee, "/sites/import", LIVE + barn)
    pond = "New flats,1 Ash St,P-1,Stormwater,SW-1,2026-05-03,2026-05-20,\n"
    bring_in(designee, "/sites/import", LIVE + pond)
    assert names(town) == [("New flats", False), ("Old barn", True)]
    bring_in(designee, "/sites/import", LIVE + FLATS.replace(",,", ",2026-05-30,"))
    assert names(town) == [("New flats", True), ("Old barn", True)]


def test_a_replaced_or_placeholder_number_merges_no_lots(town):
    designee = town.browser("designee")
    for row in (
        FLATS,
        FLATS.replace("EC-2", "EC-20"),
        "Elm,9 Elm St,P-9,Erosion,EC-2,2026-05-04,,",
    ):
        bring_in(designee, "/sites/import", LIVE + row)
    pending = "".join(f"Lot {n},{n} Fir St,,Erosion,Pending,2026-05-05,,\n" for n in (1, 2))
    bring_in(designee, "/sites/import", LIVE + pending)
    assert [name for name, _ in names(town)] == ["Elm", "Lot 1", "Lot 2", "New flats"]
    clash = preview(designee, "/sites/import", LIVE + "Gum,4 Gum St,P-4,Erosion,EC-2,2026-05-04,,")
    assert list(questions(designee.get(clash))) == ["Row 2, Gum, 4 Gum St, P-4, EC-2 is:"]


def test_a_changed_note_column_is_listed_and_kept(town):
    designee, fixed = town.browser("designee"), LIVE + FLATS.replace("Kim", "Lee")
    bring_in(designee, "/sites/import", LIVE + FLATS)
    assert differences(designee, "/sites/import", fixed) == [
        ["New flats: Staff note", "Nothing", "Reviewer: Lee"]
    ]
    bring_in(designee, "/sites/import", fixed)
    assert "Reviewer: Lee" in designee.get(f"/sites/{oak(town).id}/city").words
    assert differences(designee, "/sites/import", fixed) == []


def test_another_row_of_the_same_day_is_asked_about(town):
    crew, path = town.browser(), f"/sites/{town.site}/inspections/import"
    bring_in(crew, path, PAST)
    head = PAST.partition("\n")[0]
    for content, asked in (
        (f"{head}\n2026-05-04,4:30 PM,Ann,Fence down", 1),
        (f"{head}\n2026-05-04,,Ann,Fence down", 1),
        (f"{head}\n2026-05-05,,Ann,Fence sound", 1),
        (PAST.replace("Ann", "Ann Lee"), 3),
    ):
        assert len(questions(crew.get(preview(crew, path, content)))) == asked


def test_a_dated_inspection_from_release_0_1_0_is_known_and_takes_a_time(town):
    note = "Fence sound\nThe time of day was not recorded, and is taken as noon."
    fields = {"inspector": "Ann", "phase": "Not recorded", "from_paper": True, "note": note}
    old = Inspection(id="past-1", kind="inspection", at=at("05-04 12:00"), **fields)
    with town.runtime.database.write() as db:
        actor = actor_for(db, town.users["crew"])
        submit_entries(db, lock_site(db, town.site), actor, [old], utc_now(), imported=True)
    crew, path = town.browser(), f"/sites/{town.site}/inspections/import"
    assert "1 row had come in before" in bring_in(crew, path, PAST).words
    bring_in(crew, path, PAST.replace("04,,", "04,8:15 AM,"))
    assert inspections(town)[0] == (at("05-04 08:15"), None, "Ann", "Fence sound")
