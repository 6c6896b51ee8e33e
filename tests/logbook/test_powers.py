"""The table of who may do what."""

import pytest

from inspector.models.entries import KINDS
from inspector.models.tables import Installation
from tests.support.logs import entry, iso
from tests.support.town import PROFILE

ANYONE, PERMITTEE, DESIGNEE = {"crew", "staff", "designee", "admin"}, {"crew"}, {"designee"}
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
    "pin": (ANYONE, {"ref": "defect", "sheet": "b" * 64, "x": 0.5, "y": 1}),
    "city_visit": (ANYONE - PERMITTEE, {"inspector": "Staff Sample"}),
    "permit_issued": (DESIGNEE, {}),
    "permit_extended": (DESIGNEE, {"until": "2027-01-01"}),
    "stop_work": (DESIGNEE, {}),
    "stop_work_lifted": (DESIGNEE, {"ref": "stop_work"}),
    "closed_out": (DESIGNEE, {}),
}


def test_each_role_records_its_own_kinds_and_each_entry_has_a_page(town):
    assert {*EXAMPLES, "void"} == set(KINDS)
    for kind, (allowed, fields) in EXAMPLES.items():
        for who in sorted(ANYONE):
            made = entry(kind, **fields, id=kind if who == min(allowed) else f"{kind}-{who}")
            assert town.post(made, by=who).status_code == (201 if who in allowed else 403), (
                kind,
                who,
            )
    browser = town.browser()
    for seq in range(1, len(town.entries()) + 1):
        assert browser.get(f"/sites/{town.site}/log/{seq}").status_code == 200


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
