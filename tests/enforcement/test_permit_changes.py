"""From the first notice to close-out, and a site with no permit."""

import pytest

from inspector.models.tables import Site, StaffNote
from tests.support.logs import entry, iso
from tests.support.mail import text_of
from tests.support.town import CREW, OWNER, PERMITTEE, PROFILE

WHY = {"note": "Because"}
BOTH = {"rulebooks": ["whitewater", "wisconsin"]}


def steps(town, entry_id, by):
    page = town.browser(by).get(f"/sites/{town.site}/log/find?id={entry_id}", follow_redirects=True)
    return {link.text: link["href"] for link in page.page.select(".steps a")}


def waiting(town):
    return town.browser("staff").get("/today?concern=inbox").words


def statuses(town, rule):
    return [(duty["rule"].partition(".")[0], duty["status"]) for duty in town.duties(rule)]


def test_a_notice_waits_until_staff_mark_it_received(town):
    notice = town.add("notice", about="start")
    assert "is not marked received" in waiting(town)
    assert list(steps(town, notice, "staff")) == ["Mark a notice received"]
    town.add("notice_received", ref=notice)
    assert "No site matches" in waiting(town)
    assert steps(town, notice, "staff") == {}


def test_an_extension_is_asked_for_then_refused_or_granted_in_writing(town, smtp):
    town.add("permit_issued", "05-01 09:00")
    wanted = {"permit": "erosion", "until": "2027-01-15"}
    first = town.add("extension_requested", **wanted, **WHY)
    assert "asked for an extension" in waiting(town)
    assert steps(town, first, "crew") == steps(town, first, "staff") == {}
    assert "until=2027-01-15" in steps(town, first, "designee")["Extend a permit"]
    town.add("request_refused", ref=first, note="Seed it first")
    assert statuses(town, "erosion_permit") == [("whitewater", "open")]
    town.add("extension_requested", **wanted, **WHY)
    granted = town.add("permit_extended", **wanted, added_controls="Mat on the north slope")
    assert "No site matches" in waiting(town)
    assert "Print the letter" in steps(town, granted, "crew")
    assert town.api().get("/api/v1/bundle").json["sites"][0]["conditions"] == [
        "Added controls: Mat on the north slope"
    ]
    town.tick()
    refusal, grant = map(text_of, smtp.to(PERMITTEE))
    assert "Why: Seed it first" in refusal
    assert "New last valid day: Jan 15, 2027" in grant
    assert len(smtp.to("designee@example.org")) == 2


def test_a_waiver_excuses_the_citys_duty_alone(town):
    town.change_site("staff", **BOTH)
    town.start_work("05-20 07:00")
    refused = [
        "wisconsin.weekly:first",
        town.duties("erosion_permit")[0]["key"],
        "whitewater.weekly:none",
    ]
    for key in refused:
        assert town.post(entry("duty_waived", duty=key, **WHY), by="designee").status_code == 422
    waiver = town.add("duty_waived", duty="whitewater.weekly:first", **WHY)
    assert sorted(statuses(town, "weekly")) == [
        ("whitewater", "excused"),
        ("whitewater", "open"),
        ("wisconsin", "overdue"),
    ]
    town.add("void", ref=waiver, by="designee")
    assert sorted(statuses(town, "weekly")) == [("whitewater", "overdue"), ("wisconsin", "overdue")]


def test_a_rejected_no_runoff_statement_cannot_be_made_again(town):
    town.start_work("05-30 07:00")
    town.add("gauge", "06-01 08:00", start=iso("06-01 06:00"), inches=0.8)
    claim = town.add("no_runoff", start=iso("06-01 00:00"))
    assert statuses(town, "rain") == [("whitewater", "excused")]
    town.add("no_runoff_rejected", ref=claim, note="The ditch ran brown")
    town.add("void", ref=claim)
    town.add("no_runoff", start=iso("05-31 00:00"))
    assert statuses(town, "rain") == [("whitewater", "open")]


@pytest.mark.long
def test_a_suspension_pauses_the_citys_inspections_and_they_resume_by_themselves(town):
    town.change_site("staff", **BOTH)
    town.start_work()
    town.add("inspections_suspended", since="2026-06-03", until="2026-06-30", **WHY)
    town.go("06-20 09:00")
    town.add("gauge", start=iso("06-20 06:00"), inches=0.8)
    town.add("work", by="staff")
    assert sorted(statuses(town, "weekly")) == [("whitewater", "excused"), ("wisconsin", "overdue")]
    assert sorted(statuses(town, "rain")) == [("whitewater", "excused"), ("wisconsin", "open")]
    assert "while inspections are suspended" in town.page("/city", by="staff").words
    town.tick("07-01 00:01")
    assert "the weekly inspection, due end of Wed, Jul 8" in town.page().words
    assert "Weekly, resumed Wed, Jul 1" in town.page("/duties").words


def test_stabilization_is_ordered_for_late_grading_and_met_by_stabilizing(town):
    town.start_work()
    town.go("09-15 09:00")
    town.add("work")
    assert "seeding deadline" not in town.page("/city", by="designee").words
    town.go("09-16 09:00")
    town.add("work")
    assert "Order stabilization" in town.page("/city", by="designee").words
    town.add("stabilization_ordered", reason="seeding_deadline", area="North", fix_by="2026-09-20")
    town.add("stabilized", area="South")
    assert statuses(town, "stabilization") == [("whitewater", "open")]
    town.add("stabilized", area="North")
    assert statuses(town, "stabilization") == [("whitewater", "met")]


@pytest.mark.parametrize(
    ("grounds", "fault"),
    [
        ({"basis": "cover", "cover_percent": 69.9}, "cover_percent"),
        ({"basis": "cover"}, "cover_percent"),
        ({"basis": "equivalent", "equivalent": " "}, "equivalent"),
        ({"basis": "cover", "cover_percent": 90, "controls_removed": False}, "controls_removed"),
        ({"basis": "cover", "cover_percent": 70, "controls_removed": True}, None),
        ({"basis": "equivalent", "equivalent": "Riprap", "controls_removed": True}, None),
    ],
)
def test_close_out_takes_seventy_percent_or_its_equivalent(town, grounds, fault):
    reply = town.post(entry("closed_out", **grounds), by="designee")
    assert [error["field"] for error in reply.json.get("errors", [])] == ([fault] if fault else [])


def test_a_transfer_changes_the_permittee_and_the_crew_once(town, smtp):
    town.change_site("crew", permittee_name="First Builders")
    town.start_work()
    assert (
        town.post(entry("site_changed", site=PROFILE | {"permittee_name": "Me"})).status_code == 403
    )
    designee, path = town.browser("designee"), f"/sites/{town.site}/transfer"
    assert town.browser("staff").get(path).status_code == 403
    sent = designee.form(path) | {
        "permittee_name": "Rival Co",
        "permittee_email": "rival@example.org",
    }
    assert [designee.post(path, data=sent).status_code for _ in range(2)] == [302, 302]
    (paper,) = town.entries("permit_transferred")
    assert (paper["heading"]["permittee"], town.get("log")["site"]["permittee_name"]) == (
        "First Builders",
        "Rival Co",
    )
    assert (town.page().status_code, town.page(by="rival").status_code) == (404, 200)
    assert statuses(town, "weekly") == [("whitewater", "open")]
    town.tick()
    for address in (CREW, OWNER, PERMITTEE):
        assert "Permit transferred: Prairie View" in [m["Subject"] for m in smtp.to(address)]


def open_record(town, **typed):
    staff = town.browser("staff")
    sent = staff.form("/complaints/new?address=9+Elm") | typed
    (location,) = {staff.post("/complaints/new", data=sent).location for _ in range(2)}
    return location.split("/")[2]


def test_a_complaint_opens_one_record_and_waits_for_a_visit_or_a_reason(town):
    site = open_record(town, words="Mud", complainant="Nell Sample")
    assert (len(town.rows(Site)), town.duties(site=site)) == (2, [])
    assert "9 Elm" in town.browser("staff").get("/complaints?q=elm").words
    assert "has had no visit" in waiting(town)
    (complaint,) = town.rows(StaffNote)
    town.browser("staff").fill(
        f"/sites/{site}/city", words="Outside the city", dismisses=complaint.id
    )
    assert "No site matches" in waiting(town)


def test_a_record_is_linked_to_the_permit_that_comes_later(town):
    site = open_record(town)
    town.add("city_visit", "05-28 09:00", earth_worked=True, site=site)
    finding = town.add("defect", by="staff", site=site)
    designee, path = town.browser("designee"), f"/sites/{site}/link"
    assert (
        "has no permit on record" in designee.submit(path, {"to": town.site}, page="/account").words
    )
    town.add("permit_issued")
    assert "finding open" in designee.submit(path, {"to": town.site}).words
    town.add("fix_accepted", ref=finding, site=site)
    assert designee.submit(path, {"to": town.site}).status_code == 302
    assert not [duty for duty in town.duties(site=site) if duty["closed"] is None]
    (lapse,) = town.duties("no_permit")
    assert (lapse["opened"], lapse["status"]) == (iso("05-28 09:00"), "late")
    assert "earlier log of this work: 9 Elm" in town.page("/city", by="staff").words
