"""The table of who may do what."""

import pytest

from inspector.models.entries import KINDS
from inspector.models.tables import Installation
from tests.support.logs import entry, iso
from tests.support.pdfs import words_of
from tests.support.town import PROFILE

ANYONE, PERMITTEE, DESIGNEE = {"crew", "staff", "designee", "admin"}, {"crew"}, {"designee"}
STAFF, SAID = ANYONE - PERMITTEE, {"note": "Because"}
EROSION, WEEKLY = {"permit": "erosion", **SAID}, {"duty": "whitewater.weekly:first", **SAID}
SPAN = {"start": iso("06-01 07:00")}
EXAMPLES = {
    "work_started": (ANYONE, {}),
    "work": (ANYONE, {}),
    "stockpile": (ANYONE, {}),
    "sediment": (ANYONE, {"cause": "work"}),
    "defect": (ANYONE, {}),
    "gauge": (ANYONE, {**SPAN, "inches": 0.1}),
    "site_changed": (ANYONE, {"site": PROFILE | {"address": "1 Sample Street"}}),
    "inspection": (PERMITTEE, {}),
    "repair": (PERMITTEE, {"ref": "defect"}),
    "cleanup": (PERMITTEE, {"ref": "sediment"}),
    "notice": (PERMITTEE, {"about": "start"}),
    "no_runoff": (PERMITTEE, SPAN),
    "stabilized": (PERMITTEE, {}),
    "control_installed": (PERMITTEE, {}),
    "control_removed": (PERMITTEE, {"ref": "control_installed"}),
    "stockpile_moved": (PERMITTEE, {"ref": "stockpile", "setback_ft": 30}),
    "stockpile_secured": (PERMITTEE, {"ref": "stockpile", "method": "tarp"}),
    "stormwater_started": (PERMITTEE, {}),
    "stormwater_completed": (PERMITTEE, {}),
    "street_swept": (PERMITTEE, {}),
    "plan": (ANYONE, {"name": "Plan", "file": "a" * 64, "sheets": ["b" * 64]}),
    "rain_file": (ANYONE, {"name": "rain.csv", "file": "a" * 64, "gauge": "Trailer"}),
    "pin": (ANYONE, {"ref": "defect", "sheet": "b" * 64, "x": 0.5, "y": 1}),
    "city_visit": (STAFF, {}),
    "permit_issued": (DESIGNEE, {}),
    "extension_requested": (PERMITTEE, {**EROSION, "until": "2027-01-01"}),
    "modification_requested": (PERMITTEE, EROSION),
    "waiver_requested": (PERMITTEE, WEEKLY),
    "close_out_requested": (PERMITTEE, {}),
    "request_refused": (DESIGNEE, {"ref": "close_out_requested", **SAID}),
    "notice_received": (STAFF, {"ref": "notice"}),
    "permit_extended": (DESIGNEE, {"until": "2027-01-01"}),
    "modification_approved": (DESIGNEE, EROSION),
    "duty_waived": (DESIGNEE, WEEKLY),
    "no_runoff_rejected": (STAFF, {"ref": "no_runoff", **SAID}),
    "inspections_suspended": (DESIGNEE, {"since": "2026-12-01", "until": "2027-03-01", **SAID}),
    "permit_transferred": (DESIGNEE, {"permittee_name": "Next Sample"}),
    "fix_rejected": (STAFF, {"ref": "defect-staff", **SAID}),
    "fix_accepted": (STAFF, {"ref": "defect"}),
    "verbal_warning": (STAFF, {"given_to": "Crew Sample", **SAID}),
    "written_warning": (STAFF, SAID),
    "violation_notice": (STAFF, {}),
    "citation": (DESIGNEE, {"given_to": "Crew Sample", **SAID}),
    "stabilization_ordered": (DESIGNEE, {"reason": "idle", "fix_by": "2026-06-05"}),
    "stop_work": (DESIGNEE, {}),
    "order_posted": (STAFF, {"ref": "stop_work"}),
    "served": (STAFF, {"ref": "stop_work", "recipient": "Owner Sample", "method": "hand"}),
    "acknowledged": (PERMITTEE, {"ref": "stop_work"}),
    "reinspection_requested": (PERMITTEE, SAID),
    "appealed": (STAFF, {"ref": "stop_work", "appellant": "Owner Sample"}),
    "appeal_decided": (STAFF, {"ref": "appealed", "outcome": "upheld"}),
    "order_stayed": (DESIGNEE, {"ref": "stop_work", "granted_by": "The board"}),
    "stay_ended": (DESIGNEE, {"ref": "order_stayed"}),
    "stop_work_lifted": (DESIGNEE, {"ref": "stop_work"}),
    "permit_revoked": (DESIGNEE, EROSION),
    "permit_reinstated": (DESIGNEE, {"ref": "permit_revoked"}),
    "referred": (DESIGNEE, SAID),
    "city_work": (STAFF, {"cost": 1250.5, **SAID}),
    "deposit_forfeited": (DESIGNEE, {"amount": 500, **SAID}),
    "as_built_certified": (ANYONE, {"engineer": "Eden Sample", "license": "SAMPLE-1"}),
    "stormwater_inspected": (STAFF, {"passed": True}),
    "guarantee_held": (STAFF, {"form": "surety_bond", "amount": 1000}),
    "guarantee_released": (DESIGNEE, {}),
    "maintenance_assigned": (STAFF, {"facility": "Basin A", "keeper": "The city"}),
    "closed_out": (DESIGNEE, {}),
}


def test_each_role_records_its_own_kinds_and_each_entry_has_a_page(town):
    assert {*EXAMPLES, "void", "record_linked", "record_closed"} == set(KINDS)
    for kind, (allowed, fields) in EXAMPLES.items():
        if kind == "as_built_certified":
            town.add("permit_issued", permit="stormwater")
        for who in sorted(ANYONE):
            made = entry(kind, **fields, id=kind if who == min(allowed) else f"{kind}-{who}")
            assert town.post(made, by=who).status_code == (201 if who in allowed else 403), (
                kind,
                who,
            )
    browser = town.browser()
    for seq in range(1, len(town.entries()) + 1):
        page = browser.get(f"/sites/{town.site}/log/{seq}")
        assert page.status_code == 200
        for link in page.page.select("a[href$='.pdf']"):
            assert "1 Sample Street" in words_of(browser.get(link["href"]).data)


def test_only_a_designee_ends_a_record_by_linking_it(town):
    for who in ("crew", "staff", "designee"):
        made = entry("record_linked", site_id="other", site_name="Oak Lane")
        assert town.post(made, by=who).status_code == (201 if who == "designee" else 403)


@pytest.mark.parametrize(
    ("kind", "maker", "allowed"),
    [
        ("defect", "crew", {"crew"}),
        ("defect", "staff", {"staff", "designee", "admin"}),
        ("inspection", "crew", {"crew"}),
        ("stop_work", "designee", {"designee"}),
    ],
)
def test_correcting_and_voiding_belong_to_the_side_that_made_the_entry(town, kind, maker, allowed):
    for who in sorted(ANYONE):
        made = town.add(kind, by=maker)
        latest = town.add(kind, by=maker, corrects=made)
        expected = 201 if who in allowed else 403
        assert town.post(entry(kind, corrects=latest), by=who).status_code == expected
        assert town.post(entry("void", ref=latest), by=who).status_code == expected


@pytest.mark.parametrize(
    "change",
    [
        {"latitude": 43.0},
        {"timezone": "Pacific/Honolulu"},
        {"rulebooks": ["wisconsin"]},
        {"tracked_from": iso("12-01 00:00")},
        {"calendars": [{"weekdays": ["sun"]}]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_once_a_site_has_entries_only_the_city_moves_its_clocks(town, change):
    def move(who, profile):
        return town.post(entry("site_changed", site=profile), by=who).status_code

    assert [move("crew", PROFILE | change), move("crew", PROFILE)] == [201, 201]
    town.add("work_started")
    assert [move("crew", PROFILE | change), move("staff", PROFILE | change)] == [403, 201]


def test_with_no_city_the_admin_records_its_papers(town):
    town.add_user("boss", role="contractor", admin=True)
    assert town.post(entry("permit_issued"), by="boss").status_code == 404
    with town.runtime.database.write() as db:
        Installation.of(db).has_city = False
    order = town.add("stop_work", by="boss")
    town.change_site("boss", latitude=43.0)
    assert town.post(entry("void", ref=order)).status_code == 403
    assert town.post(entry("permit_issued")).status_code == 403
