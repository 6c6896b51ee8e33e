"""What a record must not lose, or claim, as it is amended and ended."""

from inspector.logbook.forms import FORMS
from tests.enforcement.test_permit_changes import open_record, steps
from tests.support.logs import entry, iso
from tests.support.pdfs import words_of
from tests.support.town import PROFILE

STABLE = {"basis": "cover", "cover_percent": 80, "controls_removed": True}


def staff_page(town, site=None):
    return town.browser("staff").get(f"/sites/{site or town.site}/city").words


def refusal(town, kind, by="designee", site=None, **fields):
    return town.post(entry(kind, **fields), by=by, site=site).json["detail"]


def test_work_under_an_order_is_still_pointed_out_once_it_is_taken_back(town):
    town.add("stop_work", "06-01 08:00")
    town.add("void", ref=town.add("work", "06-01 09:00"))
    town.add("work", "06-01 07:00", corrects=town.add("work", "06-01 10:00"))
    assert "under stop-work order SWO-2026-001 was then voided" in staff_page(town)
    assert "was then given another time" in staff_page(town)


def test_a_permitted_crew_cannot_shrink_the_site_or_drop_its_owner(town):
    town.change_site("crew", disturbed_sq_ft=200_000)
    town.add("permit_issued")
    for change in ({"disturbed_sq_ft": 100}, {"disturbed_sq_ft": 200_000, "owner_email": None}):
        assert town.post(entry("site_changed", site=PROFILE | change)).status_code == 403
    town.change_site("staff", disturbed_sq_ft=100)


def test_close_out_waits_for_the_order_and_does_no_missed_inspection(town):
    town.start_work("05-01 07:00")
    order = town.add("stop_work")
    assert "Lift it first" in refusal(town, "closed_out", **STABLE)
    town.add("stop_work_lifted", ref=order)
    town.add("closed_out", **STABLE)
    assert "and was not done before close-out on Mon, Jun 1" in staff_page(town)
    placard = words_of(town.page("/log/4/placard.pdf").data)
    assert "ORDER LIFTED" in placard
    assert "must stop now" not in placard


def test_the_city_reviews_the_clean_up_of_sediment_that_it_found(town):
    mud = town.add("sediment", "05-28 09:00", cause="work", by="staff")
    swept = town.add("cleanup", "05-28 10:00", ref=mud)
    assert [duty["status"] for duty in town.duties("sediment")] == ["met"]
    assert "A clean-up reported Thu, May 28 awaits review" in staff_page(town)
    assert list(steps(town, swept, "staff")) == ["Accept the repair", "Reject the repair"]
    town.add("fix_rejected", "05-28 11:00", ref=mud, note="Still in the gutter")
    assert [duty["status"] for duty in town.duties("sediment")] == ["overdue"]
    town.add("fix_accepted", ref=mud)
    assert [duty["status"] for duty in town.duties("sediment")] == ["late"]
    assert "Finding: " in staff_page(town)
    report = town.browser("staff").get("/report").page
    assert report.select_one("[data-count=defect] strong").text == "1"
    own = town.add("sediment", cause="work")
    assert "permittee's own" in refusal(town, "fix_accepted", ref=own)


def test_a_record_with_no_case_is_closed_without_a_close_out(town):
    site = open_record(town, words="Mud")
    town.add("record_closed", reason="unfounded", site=site)
    assert "Nothing calls for a visit" in staff_page(town, site)
    report = town.browser("staff").get("/report").page
    assert report.select_one("[data-count=closed_out] strong").text == "0"
    town.add("permit_issued")
    assert "has a permit" in refusal(town, "record_closed", reason="exempt")
    assert "designee" in refusal(town, "record_closed", by="staff", reason="exempt")


def test_a_record_is_not_linked_past_its_complaint_or_to_a_closed_site(town):
    town.add("permit_issued", "05-01 09:00")
    designee, path = town.browser("designee"), f"/sites/{open_record(town, words='Mud')}/link"
    assert "awaits a visit" in designee.submit(path, {"to": town.site}).words
    town.add("closed_out")
    assert "Prairie View" not in designee.get(path).words
    assert "is closed" in designee.submit(path, {"to": town.site}, page="/account").words


def test_an_order_for_having_no_permit_offers_none_of_a_permits_conditions(town):
    town.add("city_visit", "05-01 09:00", earth_worked=True)
    offered = town.browser("staff").form(f"/sites/{town.site}/orders/new")["duties"]
    assert [key.partition(":")[0] for key in offered] == ["whitewater.no_permit"]


def test_advice_is_never_a_violation(town):
    town.start_work("05-01 07:00")
    (idle,) = town.duties("idle")
    assert "is advice" in refusal(town, "violation_notice", duties=[idle["key"]])


def test_an_address_is_found_however_it_is_written_and_not_opened_twice(town):
    town.change_site("crew", address="400 Quarry Road")
    staff = town.browser("staff")
    for typed in ("400 Quarry Rd.", "400 quarry road, Whitewater, WI"):
        assert "Prairie View" in staff.get("/complaints", query_string={"q": typed}).words
    asked = staff.fill("/complaints/new", address="400 Quarry Rd").page.select_one(
        "[name=confirmed]"
    )
    assert "is already at that address" in asked["value"]
    apart = staff.fill("/complaints/new", address="400 Quarry Rd", confirmed=asked["value"])
    assert apart.status_code == 302
    assert staff.fill("/complaints/new", address="40 Quarry Rd").status_code == 302


def test_a_complaint_has_its_own_date_and_can_be_withdrawn(town):
    staff, site = town.browser("staff"), f"/sites/{town.site}"
    assert (
        "earlier day" in staff.fill(f"{site}/complaint", words="Mud", received="2026-06-02").words
    )
    staff.fill(f"{site}/complaint", words="Mud", received="2026-05-29")
    assert "A complaint of Fri, May 29 has had no visit" in staff_page(town)
    misfiled = staff.get(f"{site}/city").page.select_one("[value^=misfiled]")["value"]
    staff.fill(f"{site}/city", words="Wrong site", dismisses=misfiled)
    assert "has had no visit" not in staff_page(town)
    assert staff.get("/report").page.select_one("[data-count=complaint] strong").text == "0"


def test_a_revoked_permit_is_the_sites_standing(town):
    town.start_work()
    town.add("permit_revoked", permit="erosion", note="Repeated lapses")
    assert town.api().get("/api/v1/sites").json["sites"][0]["standing"] == "revoked"


def test_a_town_may_cite_a_weekly_lapse_as_soon_as_it_is_late(town):
    town.browser("admin").amend("/admin/settings/rules/whitewater.weekly", weeks="0")
    town.start_work("06-01 12:00")
    assert [(d["due"], d["cite_after"]) for d in town.duties("weekly")] == [
        (iso("06-09 00:00"),) * 2
    ]


def test_a_complaint_about_a_known_site_can_be_dated(town):
    staff, path = town.browser("staff"), f"/sites/{town.site}/complaint"
    assert "received" in staff.form(path)
    staff.fill(path, words="Mud", received="2026-05-29")
    assert "A complaint of Fri, May 29" in staff_page(town, town.site)


def test_the_city_tab_offers_no_second_order_on_a_stopped_site(town):
    assert town.page("/city", by="staff").page.find("a", string="Stop work")
    town.add("stop_work")
    assert not town.page("/city", by="staff").page.find("a", string="Stop work")


def test_an_order_offers_a_reinspection_until_one_is_asked_for(town):
    town.add("stop_work")
    task = FORMS["reinspection_requested"].task
    assert task in town.page().words
    town.add("reinspection_requested", note="Mended")
    assert task not in town.page().words
