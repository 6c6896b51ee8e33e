"""A correction or a void carries its consequences."""

import pytest

from inspector.models.tables import Site
from inspector.rules.site.standing import Standing
from tests.support.logs import entry, iso
from tests.support.mail import text_of
from tests.support.town import OWNER, digest, jpeg


def failed(ref, **more):
    return [{"ref": ref, "result": "needs_repair", **more}]


def passed(ref):
    return [{"ref": ref, "result": "ok"}]


def standing(town, kind):
    """The entries of a kind as they count now."""
    first = (e for e in town.entries(kind) if "corrects" not in e)
    current = (town.get(f"entry?id={e['id']}") for e in first)
    return [one["entry"] for one in current if not one["void"]]


def whole_visit(town, fence, when="06-03 09:00"):
    """As the form sends it: a defect fixed on the spot, sediment, a gauge reading and work."""
    checks = failed(fence, found="defect")
    checks += [{"practice": "off_site_sediment", "result": "needs_repair", "found": "mud"}]
    during = {"when": when, "visit": "visit"}
    reply = town.post(
        entry("inspection", when, id="visit", checks=checks, earth_worked=True),
        entry("defect", id="defect", ref=fence, **during),
        entry("repair", ref="defect", **during),
        entry("sediment", id="mud", cause="work", **during),
        entry("gauge", inches=0.6, start=iso("06-02 09:00"), **during),
    )
    assert reply.status_code == 201, reply.json
    return {"checks": checks, "earth_worked": True, "corrects": "visit"}


PARTS = ("defect", "repair", "sediment", "gauge", "work")


def test_a_check_corrected_to_ok_ends_its_duty_and_accuses_nobody(town, fences, smtp):
    town.change_site("staff", rulebooks=["whitewater", "wisconsin"])
    visit = town.add("inspection", checks=failed(fences[0]))
    assert len(town.duties("repair")) == 2
    town.add("inspection", checks=passed(fences[0]), corrects=visit)
    town.tick("06-06 12:00")
    assert town.duties("repair") == []
    assert town.rows(Site)[0].standing > Standing.OVERDUE
    assert [text_of(message) for message in smtp.to(OWNER)] == []


@pytest.mark.parametrize("names_its_defect", [False, True])
def test_a_failure_moved_to_another_control_is_one_duty(town, fences, names_its_defect):
    visit = town.add("inspection", checks=failed(fences[0]))
    found = {"found": town.entries("defect")[0]["id"]} if names_its_defect else {}
    town.add("inspection", checks=passed(fences[0]) + failed(fences[1], **found), corrects=visit)
    (duty,) = town.duties("repair")
    assert duty["about"].startswith("North fence")


def test_a_failure_that_is_taken_off_and_put_back_is_owed_again(town, fences):
    visit = town.add("inspection", checks=failed(fences[0]))
    for checks in (passed, failed, failed):
        town.add("inspection", checks=checks(fences[0]), corrects=visit)
    assert [duty["status"] for duty in town.duties("repair")] == ["open"]


def test_a_defect_follows_the_numbers_of_like_controls(town, fences):
    inlets = town.add("control_installed", name="Inlets", count=9)
    visit = town.add("inspection", checks=failed(inlets, units=[2]))
    town.add("inspection", checks=failed(inlets, units=[7]), corrects=visit)
    assert [defect["units"] for defect in standing(town, "defect")] == [[7]]


def test_a_corrected_date_takes_every_part_along(town, fences):
    town.add("inspection", "06-04 08:00", **whole_visit(town, fences[0]))
    for kind in PARTS:
        assert [part["at"] for part in standing(town, kind)] == [iso("06-04 08:00")], kind
    assert standing(town, "gauge")[0]["start"] == iso("06-02 09:00")
    assert [(d["opened"], d["status"]) for d in town.duties("rain")] == [
        (iso("06-04 08:00"), "met")
    ]


def test_a_gauge_reading_moved_before_its_start_keeps_its_length(town, fences):
    town.add("inspection", "06-02 08:00", **whole_visit(town, fences[0]))
    assert standing(town, "gauge")[0]["start"] == iso("06-01 08:00")


def test_a_void_takes_every_part_along_and_a_retry_adds_nothing(town, fences):
    whole_visit(town, fences[0])
    void = entry("void", ref="visit")
    said = town.preview(void).json["changes"]
    assert "Also voided: Defect (South fence: Fence down)." in said
    assert "Also voided: Gauge reading." in said
    assert len(standing(town, "defect")) == 1
    first, again = town.post(void), town.post(void)
    assert (first.status_code, again.status_code, first.json) == (201, 200, again.json)
    assert len(first.json["entries"]) == 1 + len(PARTS)
    assert [standing(town, kind) for kind in PARTS] == [[]] * len(PARTS)
    assert {duty["rule"] for duty in town.duties()} & {
        "whitewater.rain",
        "whitewater.sediment",
    } == set()


def test_a_defect_sent_without_naming_its_visit_is_still_a_part(town, fences):
    visit = entry("inspection", "06-03 09:00", checks=failed(fences[0]))
    town.post(visit, entry("defect", "06-03 09:00", ref=fences[0]))
    town.add("defect", "06-03 10:00", ref=fences[0], note="Reported on its own")
    town.add("void", ref=visit["id"])
    assert [defect["note"] for defect in standing(town, "defect")] == ["Reported on its own"]


@pytest.mark.parametrize("change", ["void", "ok"])
def test_a_defect_that_was_acted_on_is_kept_until_that_is_voided_too(town, fences, change):
    visit = town.add("inspection", "06-03 09:00", checks=failed(fences[0]))
    repair = town.add("repair", "06-03 15:00", ref=town.entries("defect")[0]["id"])
    amendment = entry("void", ref=visit)
    if change == "ok":
        amendment = entry("inspection", "06-03 09:00", checks=passed(fences[0]), corrects=visit)
    kept = [line for line in town.preview(amendment).json["changes"] if "Kept as it is" in line]
    assert "because “Repair” of Wed, Jun 3 depends on it" in kept[0]
    assert town.post(amendment).status_code == 201
    assert [duty["status"] for duty in town.duties("repair")] == ["met"]
    town.add("void", ref=repair)
    assert town.duties("repair") == []


def test_a_defect_is_not_moved_past_its_own_repair(town, fences):
    visit = town.add("inspection", "06-02 09:00", checks=failed(fences[0]))
    town.add("repair", "06-02 15:00", ref=town.entries("defect")[0]["id"])
    later = entry("inspection", "06-03 09:00", checks=failed(fences[0]), corrects=visit)
    assert any("Kept as it is" in line for line in town.preview(later).json["changes"])
    assert town.post(later).status_code == 201
    assert [(d["opened"], d["status"]) for d in town.duties("repair")] == [
        (iso("06-02 09:00"), "met")
    ]


def test_a_finding_that_the_city_has_cited_is_kept(town, fences):
    visit = town.add("city_visit", "06-02 09:00", checks=failed(fences[0]))
    town.add("stop_work", duties=[town.duties("finding")[0]["key"]])
    town.add("void", ref=visit, by="staff")
    assert len(town.duties("finding")) == 1


def test_a_voided_city_visit_takes_its_finding_and_gives_back_its_acceptance(town, fences):
    old = town.add("defect", "06-02 09:00", by="staff")
    visit = entry("city_visit", checks=failed(fences[0]))
    town.post(visit, entry("fix_accepted", ref=old, visit=visit["id"]), by="staff")
    town.add("void", ref=visit["id"], by="staff")
    assert [(d["subject"], d["closed"]) for d in town.duties("finding")] == [(old, None)]


def test_nobody_voids_the_other_sides_entry_by_way_of_a_visit(town, fences):
    visit = town.add("inspection")
    town.add("defect", by="staff", visit=visit)
    town.add("void", ref=visit)
    assert len(town.duties("finding")) == 1


def test_a_control_found_in_place_goes_with_its_visit_unless_it_was_noticed(town, fences):
    visit = entry("inspection", checks=passed("pad") + passed("mat"))
    found = [entry("control_installed", id=n, name=n, visit=visit["id"]) for n in ("pad", "mat")]
    town.post(visit, *found)
    town.add("notice", about="installation", refs=["mat"])
    town.add("void", ref=visit["id"])
    assert [c["id"] for c in standing(town, "control_installed")] == [*fences, "mat"]


def test_a_sweeping_takes_its_cleanups_along(town, fences):
    mud = town.add("sediment", "06-03 09:00", cause="work")
    swept = entry("street_swept", "06-04 09:00")
    town.post(swept, entry("cleanup", "06-04 09:00", ref=mud))
    town.add("street_swept", "06-03 16:00", corrects=swept["id"])
    assert town.duties("sediment")[0]["status"] == "met"
    town.add("void", ref=swept["id"])
    assert town.duties("sediment")[0]["status"] == "overdue"


@pytest.mark.parametrize("ending", ["void", "repair"])
def test_a_check_that_names_a_defect_that_has_ended_opens_its_own(town, fences, ending):
    defect = town.add("defect", "06-02 09:00", ref=fences[0])
    town.add(ending, "06-02 10:00", ref=defect)
    town.add("inspection", checks=failed(fences[0], found=defect))
    assert [d["opened"] for d in town.duties("repair") if not d["closed"]] == [iso("06-04 12:00")]


def test_what_is_void_keeps_its_name_and_takes_no_follow_up(town, fences):
    defect = town.add("defect", ref=fences[0])
    void = entry("void", ref=fences[0])
    assert (
        "Stays in the log: Defect (South fence: Fence down)." in town.preview(void).json["changes"]
    )
    town.post(void)
    assert town.duties("repair")[0]["about"] == "South fence: Fence down"
    town.add("void", ref=defect)
    town.put_photo(jpeg())
    for refused in (
        entry("repair", ref=defect, photos=[digest(jpeg())]),
        entry("control_removed", ref=fences[0]),
        entry("defect", ref=fences[0]),
        entry("notice", about="installation", refs=fences),
    ):
        reply = town.post(refused)
        assert reply.status_code == 422
        assert "was voided by Crew Sample: Wrong site" in reply.json["detail"]
    (site,) = town.api().get("/api/v1/bundle").json["sites"]
    assert [one["label"] for one in site["lists"]["void"]] == [
        "South fence",
        "South fence: Fence down",
    ]


@pytest.mark.parametrize("ending", ["void", "repair"])
def test_so_does_one_whose_defect_is_ended_by_an_entry_that_arrives_later(town, fences, ending):
    defect = town.add("defect", "06-02 09:00", ref=fences[0])
    town.add("inspection", checks=failed(fences[0], found=defect))
    town.add(ending, "06-02 10:00", ref=defect)
    (duty,) = (duty for duty in town.duties("repair") if not duty["closed"])
    assert duty["opened"] == iso("06-04 12:00")
    town.add("repair", ref=duty["subject"])
    assert all(duty["closed"] for duty in town.duties("repair"))


def test_an_offline_inspection_is_not_held_up_by_what_a_colleague_has_done(town, fences):
    town.add("void", ref=(defect := town.add("defect")))
    visit = entry("inspection")
    twin = entry("control_installed", name="South fence", visit=visit["id"])
    assert town.post(visit, twin, entry("repair", ref=defect, visit=visit["id"])).status_code == 201
