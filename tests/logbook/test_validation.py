"""The impossible is refused. The browser's tests have what forms ask about."""

import pytest

from tests.support.logs import entry, iso
from tests.support.town import PROFILE


def faults(reply):
    assert reply.status_code == 422, reply.json
    return {fault["field"]: fault["message"] for fault in reply.json["errors"]}


@pytest.mark.parametrize("inches", [50.01, 60, 62])
def test_a_gauge_reading_over_fifty_inches_is_refused(town, inches):
    reading = entry("gauge", inches=inches, start=iso("06-01 07:00"))
    assert "Check the decimal point" in faults(town.post(reading))["inches"]
    assert town.post(reading | {"inches": 50}).status_code == 201


@pytest.mark.parametrize(
    ("kind", "by"), [("permit_extended", "designee"), ("extension_requested", "crew")]
)
@pytest.mark.parametrize("until", ["2026-05-30", "2026-11-01", "2026-11-25"])
def test_an_extension_must_extend(town, kind, by, until):
    town.start_work()
    paper = entry(kind, permit="erosion", until=until, note="Wet spring")
    assert "already runs through Nov 25, 2026" in faults(town.post(paper, by=by))["until"]
    (site,) = town.api(by).get("/api/v1/bundle").json["sites"]
    assert site["briefs"][kind]["lines"] == ["Erosion control permit: Nov 25, 2026"]


def test_an_extension_of_a_lapsed_permit_must_reach_the_day_it_is_granted(town):
    town.add("permit_issued", "2025-11-01 09:00")
    past = entry("permit_extended", until="2026-05-15")
    assert "already passed" in faults(town.post(past, by="designee"))["until"]
    town.add("permit_extended", "05-01 09:00", until="2026-05-15")


def test_an_extension_that_went_too_far_can_be_corrected_back(town):
    town.start_work()
    extension = town.add("permit_extended", until="2027-03-01")
    town.add("permit_extended", until="2026-12-15", corrects=extension)
    assert town.duties("erosion_permit")[-1]["due"] == iso("12-16 00:00")


def test_a_permits_term_is_told_before_it_is_signed(town):
    permit = entry("permit_issued", building_permit_expires="2072-06-01")
    said = town.preview(permit, by="designee").json["changes"]
    assert said == ["The erosion control permit will be valid through Jun 1, 2072."]
    assert town.entries() == []
    town.add("permit_issued", "05-01 09:00")
    asked = town.preview(entry("permit_issued"), by="designee").json["questions"]
    assert asked == ["This replaces the site's erosion control permit, valid through Oct 28, 2026."]


def test_a_day_of_another_year_is_shown_with_its_year(town, smtp):
    town.add("work_started", "2025-06-01 07:00")
    assert town.duties("start_notice")[0]["about"] == "work started Sun, Jun 1, 2025"
    assert "clocks started Sun, Jun 1, 2025" in town.browser().get("/").words
    town.tick()
    assert "end of Sun, Jun 8, 2025" in smtp.messages[0].get_body(["plain"]).get_content()


def test_nothing_is_no_guarantee_and_no_area(town):
    town.add("permit_issued", permit="stormwater")
    held = entry("guarantee_held", form="surety_bond", amount=0)
    assert "above zero" in faults(town.post(held, by="staff"))["amount"]
    flat = entry("site_changed", site=PROFILE | {"disturbed_sq_ft": 0})
    assert "above zero" in faults(town.post(flat, by="staff"))["disturbed_sq_ft"]


def test_an_emailed_notice_counts_from_when_it_is_sent(town):
    town.add("permit_issued", "05-20 09:00")
    town.add("work_started", "06-01 07:00")
    notice = town.add("notice", "05-25 09:00", about="start", send=True)
    assert [(d["status"], d["closed"]) for d in town.duties("start_notice")] == [
        ("late", iso("06-01 12:00"))
    ]
    town.go("06-03 12:00")
    town.add("notice", "05-25 09:00", about="start", send=True, note="Typo", corrects=notice)
    assert town.duties("start_notice")[0]["closed"] == iso("06-01 12:00")


def test_a_notice_given_another_way_counts_from_its_stated_time(town):
    town.add("work_started", "06-01 07:00")
    town.add("notice", "05-25 09:00", about="start", note="By phone")
    assert town.duties("start_notice")[0]["status"] == "met"


def test_an_emailed_notice_cannot_be_corrected_to_say_more(town, fences):
    notice = town.add("notice", about="installation", refs=fences[:1], send=True)
    more = entry("notice", about="installation", refs=fences, send=True, corrects=notice)
    assert "Send a new one" in faults(town.post(more))[""]


def test_the_forms_are_told_what_a_start_of_work_would_open(town):
    def warning():
        return town.api().get("/api/v1/bundle").json["sites"][0]["start_violations"]

    assert warning() == ["Notice of the start of work", "Work without a permit"]
    town.add("permit_issued", "05-20 09:00")
    town.add("notice", "05-25 09:00", about="start")
    assert warning() == []
    town.add("work_started")
    assert warning() is None


@pytest.mark.parametrize("typed", ["north lot", " NORTH  LOT "])
def test_an_area_is_the_same_however_it_is_typed(town, typed):
    town.start_work()
    town.add("work", area="North lot")
    town.add("stabilization_ordered", reason="idle", area="North Lot", fix_by="2026-06-05")
    town.add("stabilized", area=typed)
    assert [duty["subject"] for duty in town.duties("idle")] == [None]
    assert town.duties("stabilization")[0]["status"] == "met"


def test_two_standing_controls_cannot_share_a_name(town, fences):
    twin = entry("control_installed", name="south  FENCE")
    assert "already called" in faults(town.post(twin))["name"]
    renamed = entry("control_installed", "06-01 08:00", name="South fence", corrects=fences[1])
    assert "already called" in faults(town.post(renamed))["name"]
    town.add("control_removed", ref=fences[0])
    assert town.post(twin).status_code == 201
