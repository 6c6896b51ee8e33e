"""The register, its clock, and what finishing a stormwater permit adds to it."""

import io

from sqlmodel import update

from inspector.logbook import submit
from inspector.models.tables import Coverage, Site
from inspector.reports.annual import REGISTERED, annual_report
from tests.support.logs import at, entry
from tests.support.pdfs import pages_of
from tests.support.tables import bring_in, preview
from tests.support.town import PROFILE, pdf


def facilities(town):
    return {site.name: site for site in town.rows(Site) if site.is_facility and not site.closed_at}


def test_a_due_inspection_is_the_citys_and_a_facility_is_no_site(town, smtp):
    pond = town.add_pond()
    town.add("city_visit", site=pond, type="routine", earth_worked=True)
    assert "North Pond" not in town.staff.get("/today").words
    town.tick("2027-06-03 09:00")
    staff = town.browser("staff")
    assert "Inspection is late (assumed)" in staff.get("/today").page.select_one("#facilities").text
    assert [p["mark"] for p in staff.get("/map/sites").json if p["id"] == pond] == ["facility"]
    assert pond in [site["id"] for site in staff.get("/api/v1/bundle").json["sites"]]
    assert town.duties(site=pond) == []
    assert smtp.to("hoa@example.org") == []
    assert [c for c in town.rows(Coverage) if c.site_id == pond] == []
    for path in ("/sites", "/api/v1/sites", "/today?list=all"):
        assert b"North Pond" not in staff.get(path).data
    assert town.browser("crew").get(f"/facilities/{pond}").status_code == 404

    staff.fill(f"/facilities/{pond}/edit", interval_months="36")
    shown = staff.get(f"/sites/{pond}", follow_redirects=True).page.select_one("#next-inspection")
    assert "2029" in shown.text
    assert "Assumed" not in shown.text
    assert not staff.get("/today").page.select("#facilities")
    assert town.post(entry("site_changed", site=PROFILE), by="staff", site=pond).status_code == 422


def test_an_import_is_never_late_and_adds_each_once(town):
    table = (
        "Pond name,Type,Parcel,Owner,Last inspection,Interval\n"
        "Old,Wet pond,P-1,Elm HOA,2014-05-20,\n"
        "Recent,Dry basin,P-2,Oak HOA,2026-03-15,2 years\n"
        "Undated,Rain garden,P-3,,,\n"
        "Vague,Swale,P-4,,,3\n"
        "Future,Swale,P-5,,2062-03-15,\n"
    )
    for _ in range(2):
        reply = bring_in(town.staff, "/facilities/import", table)
    assert "with its unit" in reply.words
    assert "has not come yet" in reply.words
    assert {name: site.inspection_due for name, site in facilities(town).items()} == {
        "Old": at("08-31 00:00"),
        "Recent": at("2028-03-16 00:00"),
        "Undated": at("2027-06-02 00:00"),
    }
    assert len(town.rows(Site)) == 4
    assert "Bioretention" in town.staff.get("/facilities").words


def test_a_footnote_under_a_list_is_no_facility(town):
    table = "Name,Type,Owner\nMill Pond,Wet pond,Mill HOA\nSource: county GIS,,"
    shown = town.staff.get(preview(town.staff, "/facilities/import", table))
    assert "looks like a heading or a footnote" in shown.words


def test_a_document_is_filed_and_the_log_prints(town):
    pond = town.add_pond()
    town.staff.fill(f"/facilities/{pond}/document", file=(io.BytesIO(pdf(1)), "a.pdf"))
    (filed,) = town.entries("facility_document", pond)
    assert town.staff.get(f"/api/v1/sites/{pond}/photos/{filed['file']}").status_code == 200
    for part in ("log", "log/1", "city", "log.pdf", "packet.zip"):
        assert town.staff.get(f"/sites/{pond}/{part}").status_code == 200, part


def test_finishing_a_permit_registers_its_practices_and_a_slip_is_mended(town):
    planned = [{"name": "Wet pond", "keeper": "Prairie HOA"}]
    town.add("permit_issued", "05-01 09:00", permit="stormwater", facilities=planned)
    assert facilities(town) == {}
    town.add("stormwater_completed", "05-20 09:00")
    passed = town.add("stormwater_inspected", "05-25 09:00", passed=True)
    town.add("maintenance_assigned", facility="wet pond", keeper="Prairie HOA")
    (pond,) = facilities(town).values()
    assert (pond.profile.owner_name, pond.profile.facility.site_id) == ("Prairie HOA", town.site)
    assert pond.inspection_due == at("2027-05-26 00:00")
    assert [link["site_id"] for link in town.entries("facility_registered")] == [pond.id]
    assert f"/facilities/{pond.id}" in town.page("/log/4", by="staff").text

    slip = town.add("maintenance_assigned", facility="Swael", keeper="City")
    made = facilities(town)["Swael, Prairie View"]
    town.add("maintenance_assigned", facility="Swale", keeper="Parks", corrects=slip)
    mended = facilities(town)["Swale, Prairie View"]
    assert (mended.id, mended.profile.owner_name) == (made.id, "Parks")
    town.add("void", ref=slip, by="staff")
    town.add("void", ref=passed, by="staff")
    assert [site.id for site in facilities(town).values()] == [pond.id]


def test_a_permit_that_was_finished_before_the_upgrade_is_registered_once(town, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr(submit, "register_finished_practices", lambda *_: None)
        town.add("permit_issued", "05-01 09:00", permit="stormwater")
        town.add("maintenance_assigned", facility="Wet pond", keeper="Prairie HOA")
    assert facilities(town) == {}
    for _ in range(2):
        with town.runtime.database.write() as db:
            db.exec(update(Site).where(Site.id == town.site).values(check_crew=True))
        town.tick()
    (pond,) = (site for site in town.rows(Site) if site.is_facility)
    assert pond.profile.owner_name == "Prairie HOA"
    assert len(town.entries("facility_registered")) == 1


def test_a_facility_takes_nothing_that_is_a_construction_sites(town):
    pond = town.add_pond()
    for kind in ("log_kept", "work_started", "permit_issued", "record_closed"):
        fields = {"log_kept": {"medium": "paper"}, "record_closed": {"reason": "exempt"}}
        reply = town.post(entry(kind, **fields.get(kind, {})), by="designee", site=pond)
        assert "log of a facility" in reply.text, kind
    assert "construction" in town.post(entry("facility_removed", reason="gone"), by="designee").text
    for part in ("paper-log", "rain-reminders", "checklist", "as-built"):
        assert town.staff.get(f"/sites/{pond}/{part}").location == f"/facilities/{pond}"
    printed = " ".join(pages_of(town.staff.get(f"/sites/{pond}/log.pdf").data))
    assert "No permit" not in printed
    assert "Rain and inspections" not in printed


def test_one_added_by_mistake_is_taken_off_once_and_can_be_put_back(town):
    pond, designee = town.add_pond(), town.browser("designee")
    remove, finding = f"/facilities/{pond}/remove", town.add("defect", by="staff", site=pond)
    assert "Settle it first" in designee.fill(remove, reason="mistake").words
    town.add("void", ref=finding, by="staff", site=pond)
    assert [designee.fill(remove, reason="mistake").status_code for _ in range(2)] == [302, 422]
    assert facilities(town) == {}
    assert "Taken off the register" in designee.get(f"/sites/{pond}/log").words
    with town.runtime.database.read() as db:
        assert not annual_report(db, 2026, at("06-02 09:00")).records[REGISTERED]
    town.add("void", ref=town.entries("facility_removed", pond)[0]["id"], by="designee", site=pond)
    assert list(facilities(town)) == ["North Pond"]
