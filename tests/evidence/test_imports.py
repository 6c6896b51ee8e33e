"""Lists brought in from spreadsheets."""

from datetime import datetime

from tests.evidence.test_sheets import bring_in, listed
from tests.support.logs import at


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
