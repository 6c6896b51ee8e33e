"""The table of who may do what."""

import pytest

from inspector.models.entries import KINDS
from inspector.models.tables import Installation
from tests.support.examples import ANYONE, BY_LINK, EXAMPLES, OF_FACILITIES
from tests.support.logs import entry, iso
from tests.support.pdfs import words_of
from tests.support.town import PROFILE

ONCE_ONLY = (
    "check_restored",
    "notice_received",
    "no_runoff_rejected",
    "fix_rejected",
    "fix_accepted",
    "served",
)
ONCE_ONLY += ("appealed", "appeal_decided")


@pytest.mark.long
def test_each_role_records_its_own_kinds_and_each_entry_has_a_page(town):
    others = {"void", "record_linked", "record_closed", "rain_sealed", *BY_LINK, *OF_FACILITIES}
    others |= {"lots_linked", "lots_bought"}
    assert {*EXAMPLES, *others} == set(KINDS)
    for kind, (allowed, fields) in EXAMPLES.items():
        if kind == "as_built_certified":
            town.add("permit_issued", permit="stormwater")
        for who in sorted(ANYONE):
            made = entry(kind, **fields, id=kind if who == min(allowed) else f"{kind}-{who}")
            # Asked first, since a review or a receipt is taken only once.
            reply = town.preview(made, by=who)
            assert reply.status_code == (200 if who in allowed else 403), (kind, who)
        for who in sorted(ANYONE):
            made = entry(kind, **fields, id=kind if who == min(allowed) else f"{kind}-{who}")
            if kind == "rain_file":  # The crew and the city never share a gauge.
                made["gauge"] = f"Gauge of {who}"
            once_only = kind in ONCE_ONLY and who != min(allowed)
            expected = 403 if who not in allowed else 422 if once_only else 201
            assert town.post(made, by=who).status_code == expected, (kind, who)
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
