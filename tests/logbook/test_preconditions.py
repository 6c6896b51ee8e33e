"""An action on something that has since changed is refused, and says what changed."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from inspector.logbook.preconditions import PRECONDITIONS
from inspector.models.entries import KINDS, FollowUp
from tests.support.examples import BY_LINK, EXAMPLES, OF_FACILITIES
from tests.support.logs import entry
from tests.support.mail import text_of
from tests.support.town import CREW, digest, jpeg

# Each of these may truly happen twice.
REPEATABLE = {
    "pin",
    "stockpile_moved",
    "stockpile_secured",
    "order_posted",
    "modification_approved",
}


def refusal(reply):
    assert reply.status_code == 422, reply.json
    return reply.json["detail"]


def test_every_follow_up_declares_the_state_that_it_needs():
    assert {kind for kind, model in KINDS.items() if issubclass(model, FollowUp)} <= {
        *PRECONDITIONS
    }


@pytest.mark.long
def test_nothing_that_happens_once_is_taken_twice(town):
    refused = set()
    for kind, (allowed, fields) in EXAMPLES.items():
        if kind == "as_built_certified":
            town.add("permit_issued", permit="stormwater")
        if kind == "fix_rejected":
            town.add("defect", id="defect-staff", by="staff")
        fields = {"fix_accepted": {"ref": "defect-staff"}, "permit_issued": {"number": "7"}}.get(
            kind, fields
        )
        by = "crew" if "crew" in allowed else "designee"
        assert town.post(entry(kind, id=kind, **fields), by=by).status_code == 201
        second = town.preview(entry(kind, **fields), by=by)
        if kind in PRECONDITIONS and second.status_code != 200:
            assert "Already in the log" in refusal(second), kind
            refused.add(kind)
    assert refused == PRECONDITIONS.keys() - REPEATABLE - {
        "record_closed",
        *BY_LINK,
        *OF_FACILITIES,
    }


@pytest.mark.parametrize("kind", ["stop_work_lifted", "guarantee_released"])
def test_two_tabs_at_once_are_logged_and_mailed_once(town, smtp, kind):
    town.add("permit_issued", permit="stormwater")
    town.add("guarantee_held", form="surety_bond", amount=1000)
    fields = {"ref": town.add("stop_work")} if kind == "stop_work_lifted" else {}
    town.tick()
    smtp.take()
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda _: town.post(entry(kind, **fields), by="designee"), range(4))
    assert sorted(reply.status_code for reply in replies) == [201, 422, 422, 422]
    town.tick()
    assert (len(town.entries(kind)), len(smtp.to(CREW))) == (1, 1)


def test_one_request_cannot_hold_the_same_follow_up_twice(town):
    order = town.add("stop_work")
    lifts = [entry("stop_work_lifted", ref=order) for _ in range(2)]
    reply = town.post(*lifts, by="designee")
    assert [fault["entry"] for fault in reply.json["errors"]] == [lifts[1]["id"]]


def test_a_voided_lift_can_be_made_again_and_a_lift_can_be_corrected(town):
    order = town.add("stop_work")
    town.add("void", ref=town.add("stop_work_lifted", ref=order), by="designee")
    lift = town.add("stop_work_lifted", ref=order)
    town.add("stop_work_lifted", ref=order, note="Fence rebuilt", corrects=lift)
    assert "Stop-work order in force" not in town.page().words


@pytest.fixture
def reported(town):
    town.start_work()
    finding = town.add("defect", by="staff")
    town.put_photo(jpeg())
    return finding, town.add("repair", ref=finding, photos=[digest(jpeg())])


def test_a_repair_that_was_just_accepted_cannot_be_rejected(town, smtp, reported):
    finding, _ = reported
    town.add("fix_accepted", ref=finding, by="designee")
    late = entry("fix_rejected", ref=finding, note="Too low", fix_by="2026-06-09")
    assert "“Repair accepted”, by Designee Sample" in refusal(town.post(late, by="staff"))
    town.tick()
    assert not any("Jun 9" in text_of(message) for message in smtp.to(CREW))


def test_a_review_of_a_repair_that_is_no_longer_the_latest_is_refused(town, reported):
    finding, repair = reported
    town.add("fix_rejected", ref=finding, note="Too low", based_on=repair)
    stale = entry("fix_accepted", ref=finding, based_on=repair)
    assert "“Repair rejected”, by Staff Sample" in refusal(town.post(stale, by="designee"))
    second = town.add("repair", ref=finding)
    stale = entry("fix_rejected", ref=finding, note="Too low", based_on=repair)
    assert "“Repair”, by Crew Sample" in refusal(town.post(stale, by="designee"))
    town.add("void", ref=second)
    assert "was voided" in refusal(town.post(stale | {"based_on": second}, by="designee"))


def test_an_earlier_repair_that_arrives_later_counts(town):
    defect = town.add("defect", "05-30 09:00")
    town.add("repair", "06-01 09:00", ref=defect)
    town.add("repair", "05-30 15:00", ref=defect)
    assert town.duties("repair")[0]["status"] == "met"


def test_an_inspection_is_not_held_up_by_a_repair_that_a_colleague_logged(town):
    defect = town.add("defect", "06-01 09:00")
    town.add("repair", "06-01 10:00", ref=defect)
    visit = entry("inspection")
    assert town.post(visit, entry("repair", ref=defect, visit=visit["id"])).status_code == 201


def test_an_old_correction_or_void_does_not_undo_a_later_correction(town):
    first = town.add("inspection", weather="Clear")
    second = town.add("inspection", weather="Rain", corrects=first, based_on=first)
    for stale in (entry("inspection", note="Gate", corrects=first), entry("void", ref=first)):
        said = refusal(town.post(stale | {"based_on": first}))
        assert "Crew Sample corrected this entry on Mon, Jun 1, 2026" in said
        assert "Weather: Rain (was Clear)." in said
    current = town.get(f"entry?id={first}&seen={first}")
    assert (current["version"], "based_on" in current["entry"]) == (second, False)
    assert "Weather: Rain (was Clear)." in current["changed"]
    town.add("inspection", note="Gate", corrects=first, based_on=second)
    town.add("inspection", note="With no version named", corrects=first)


def test_the_same_paper_twice_in_a_day_is_asked_about(town):
    warning = {"given_to": "Crew Sample", "note": "Sweep the street"}
    assert town.preview(entry("verbal_warning", **warning), by="staff").json["questions"] == []
    town.add("verbal_warning", **warning)
    (question,) = town.preview(entry("verbal_warning", **warning), by="staff").json["questions"]
    assert question.endswith("This adds a second.")
