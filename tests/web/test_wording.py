"""Pages offer and name only what fits the site."""

import pytest

from inspector.models.tables import Site
from tests.support.pdfs import words_of


def test_a_ponds_log_and_report_have_its_own_titles(town):
    staff = town.browser("staff")
    pond = staff.fill("/facilities/new", name="North Pond").location.rpartition("/")[2]
    town.add("city_visit", by="staff", site=pond)
    town.add("defect", by="staff", site=pond, note="Litter")
    log = staff.get(f"/sites/{pond}/log").words + words_of(staff.get(f"/sites/{pond}/log.pdf").data)
    assert log.count("Facility inspection") > 1
    assert "City visit" not in log
    assert "Finding: defect" not in log
    town.add("city_visit", by="staff")
    assert "City visit" in town.page("/log").words


def test_a_record_with_no_permit_is_not_said_to_keep_a_paper_log(town):
    staff, site = town.browser("staff"), town.add_site(by="staff", name="Complaint")
    page = staff.get(f"/sites/{site}")
    assert "Paper log" not in page.words
    assert page.page.select_one(f"a[href='/sites/{site}/paper-log']")
    town.add("permit_issued", site=site)
    assert staff.get(f"/sites/{site}").words.count("Paper log") == 2


@pytest.mark.parametrize("stored", ["America/Denver", "US/Central"])
def test_only_current_time_zones_are_offered_but_a_stored_one_stays(town, stored):
    site = town.add_site(timezone=stored)
    crew, path = town.browser(), f"/sites/{site}/clocks"
    options = crew.get(path).page.select("#timezone option")
    names = {option["value"] for option in options}
    assert [option["value"] for option in options if option.has_attr("selected")] == [stored]
    assert {"America/Indiana/Knox", "Pacific/Guam"} <= names
    assert names & {"US/Central", "US/Eastern", "EST", "America/Knox_IN"} <= {stored}
    assert crew.amend(path).status_code == 302
    assert {one.id: one.zone.key for one in town.rows(Site)}[site] == stored


@pytest.mark.parametrize("count", [5, 6])
def test_each_working_sites_gauge_is_one_tap_from_today(town, count):
    sites = [town.site, *(town.add_site(name=f"Site {n}") for n in range(1, count))]
    for site in sites[1:]:
        town.add("work_started", site=site)
    links = town.browser().get("/").page.select(".places a[href^='/record/gauge']")
    assert sorted(link["href"].rpartition("=")[2] for link in links) == sorted(sites[1:])
