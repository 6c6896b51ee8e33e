"""Another town, with no code touched."""

import io
import re
import tomllib

import pytest

from inspector.core.runtime import utc_now
from inspector.models.logfile import LogFile
from inspector.models.tables import EditionRow
from inspector.rules.assess import assess
from tests.support.commands import succeed
from tests.support.logs import contract, iso
from tests.support.pdfs import pictures_in, words_of
from tests.support.town import jpeg

SETTINGS = "/admin/settings"


@pytest.fixture
def change(town):
    admin = town.browser("admin")
    return lambda page, **typed: admin.amend(f"{SETTINGS}/{page}", **typed)


def test_new_papers_take_the_towns_words_and_old_ones_keep_theirs(town, change):
    town.add("stop_work")
    change(
        "letterhead",
        name="Village of Sample",
        letterhead="1 Main\r\n555-0100",
        director="Village Engineer",
        file=(io.BytesIO(jpeg()), "seal.jpg"),
    )
    change("wording", ordinance="Chapter 99", order_basis="99.07", appeal="Within 30 days")
    role = {"name": "D. Sample", "role": "city", "designee": "y", "active": "y"}
    path = f"/admin/people/{town.users['designee'].id}"
    town.browser("admin").submit(path, role | {"title": "Senior inspector"})
    town.add("stop_work")
    old, new = (town.page(f"/log/{seq}/notice.pdf").data for seq in (1, 2))
    assert "City of Whitewater" in words_of(old)
    assert "Chapter 99" not in words_of(old)
    assert "Village of Sample 1 Main 555-0100" in words_of(new)
    assert "Authority 99.07 Ordinance Chapter 99 Appeal Within 30 days" in words_of(new)
    assert "Senior inspector Designee of the Village Engineer" in words_of(new)
    assert "Whitewater" not in words_of(new)
    assert (pictures_in(old), pictures_in(new)) == (0, 1)


def test_a_value_counts_from_its_date_and_the_exported_log_agrees(town, change):
    town.start_work()
    assert (
        "today or a later day"
        in change("rules/whitewater.weekly", days="14", since="2026-05-01").words
    )
    change("rules/whitewater.weekly", days="14", since="2026-06-05")
    for day in ("06-04", "06-05"):
        town.go(f"{day} 09:00")
        town.add("inspection")
    dues = [duty["due"] for duty in town.duties("weekly")]
    assert dues == [iso("06-09 00:00"), iso("06-12 00:00"), iso("06-20 00:00")]
    audited = assess(LogFile.model_validate(town.get("log")), utc_now())
    assert contract(d.model_dump(mode="json") for d in audited) == contract(town.duties())
    said = (
        "from Jun 5, 2026. Weekly inspection, days allowed after an inspection: 14, assumed (was 7"
    )
    assert said in town.browser("admin").get(SETTINGS).words


def test_a_figure_is_assumed_until_the_town_names_its_source(town, change):
    def assumed():
        town.add("stockpile")
        return town.duties("stockpile")[-1]["assumed"]

    assert not assumed()
    change("rules/whitewater.stockpile", days="30")
    assert assumed()
    change("rules/whitewater.stockpile", days_sourced="y", source="Section 99.04")
    assert not assumed()
    assert "covered: 30 (Section 99.04)" in town.browser().get("/rules").words


@pytest.mark.long
def test_a_rule_is_reworded_or_turned_off_and_the_states_is_not(town, change):
    change("rules/whitewater.no_permit", citation="Village code 99.03")
    change("rules/whitewater.start_notice", in_force=[])
    change("rules/wisconsin.rain", inches="2", citation="Ours", in_force=[], dry_hours="8")
    town.add("work_started")
    assert [duty["citation"] for duty in town.duties("no_permit")] == ["Village code 99.03"]
    assert town.duties("start_notice") == []
    rain = tomllib.loads(succeed("rulebook", "show", "wisconsin"))["rules"]["rain"]
    assert (rain["citation"], rain.get("in_force", True)) == ("Wisconsin NR 216.46(9)", True)
    assert (rain["figures"]["inches"], rain["figures"]["dry_hours"]["value"]) == (0.5, 8)


def test_a_holiday_moves_a_business_day_deadline_on_the_sites_page(town, change):
    town.add("stormwater_completed")
    change("holidays", days_off="2026-06-02")
    town.tick()
    assert re.search("Notify the city: [^:]* By end of Fri, Jun 5", town.page().words)


@pytest.mark.parametrize("typed", ["0", "7.5", "NaN", "1e3", "-1", "9999", ""])
def test_a_bad_value_is_named_and_changes_nothing(town, change, typed):
    assert change("rules/whitewater.weekly", days=typed).page.select_one("#days-about .error")
    assert town.rows(EditionRow) == []


def test_tiles_are_allowed_only_on_pages_with_a_map(town, change):
    def policy(path):
        return town.browser("staff").get(path).headers["Content-Security-Policy"]

    assert policy("/map") == policy("/sites")
    for bad in ("https://a.example; script-src */{z}/{x}/{y}", "https://a.example/{z}/{key}"):
        assert change("map", tiles_url=bad).status_code == 422
    change("map", openstreetmap="1")
    for path in ("/map", "/", "/sites/new", "/complaints/new", f"/sites/{town.site}/clocks"):
        assert "blob: https://tile.openstreetmap.org data:;" in policy(path)
    for path in ("/sites", f"/sites/{town.site}", "/account"):
        assert "openstreetmap" not in policy(path)
    assert "openstreetmap" not in town.browser().get("/").headers["Content-Security-Policy"]


def test_a_logo_stays_until_it_is_replaced_or_removed(town, change):
    admin = town.browser("admin")
    assert "Remove the present logo" not in admin.get(f"{SETTINGS}/letterhead").words
    change("letterhead", file=(io.BytesIO(jpeg()), "seal.jpg"))
    change("letterhead", letterhead="1 Main")
    assert admin.get(SETTINGS).page.select("img.logo")
    change("letterhead", no_logo="y")
    assert not admin.get(SETTINGS).page.select("img.logo")


def test_a_changed_rule_leads_back_to_the_rules_and_first_steps_end_with_a_site(town, change):
    back = change("rules/whitewater.weekly", days="14").location
    assert "Days allowed after an inspection: 14" in town.browser("admin").get(back).words
    assert "First steps" not in town.browser("admin").get(SETTINGS).words
