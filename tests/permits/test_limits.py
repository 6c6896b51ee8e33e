"""On the permit desk the impossible is refused, and the unlikely is asked about once."""

from datetime import date

import pytest

from inspector.core.runtime import utc_now
from inspector.demo.applications import EROSION, sample_answers
from inspector.models.tables import Application
from inspector.permits.answers import ApplicationAnswers
from inspector.permits.cases import Case
from tests.support.permits import DESK, Applicant, questions

TODAY = date(2026, 6, 1)
TWINS = [*EROSION["controls"], {"control": "east  Silt fence", "practice": "silt_fence"}]


def read(key, typed):
    permit = "erosion" if key in ("building_permit_expires", "controls") else "stormwater"
    return ApplicationAnswers(DESK, permit, sample_answers(permit, **{key: typed}), today=TODAY)


@pytest.mark.parametrize(
    ("key", "typed", "why"),
    [
        ("building_permit_expires", "2072-03-01", "Mar 1, 2072 is over 10 years away."),
        ("guarantee_expires", "2072-03-01", "over 30 years away"),
        ("certified_on", "2026-06-02", "in the future"),
        ("agreement_date", "2031-01-01", "in the future"),
        ("guarantee_amount", "$0", "above 0"),
        ("disturbed_sq_ft", "0", "above 0"),
        ("site_sq_ft", "0", "above 0"),
        ("rational_acres", "0", "above 0"),
        ("cropland", [{"field": "North", "curve": "0"}], "above 0"),
        ("controls", TWINS, "Row 1 has this name"),
        ("practices", [{"facility": n, "keeper": "Us"} for n in ("Pond", "POND")], "Row 1 has"),
        ("pipes", [{"pipe": "P 1"}, {"pipe": "p  1"}], "Row 1 has this name"),
        ("peaks", [{"outfall": n, "storm": "2"} for n in ("A 1", "a  1")], "listed twice"),
    ],
)
def test_the_impossible_is_a_mistake(key, typed, why):
    assert why in read(key, typed).mistakes[0].message


@pytest.mark.parametrize(
    ("key", "typed", "remark"),
    [
        ("building_permit_expires", "2028-06-01", None),
        ("building_permit_expires", "2028-06-02", "Jun 2, 2028 is over 2 years away."),
        ("building_permit_expires", "2025-09-01", "Sep 1, 2025 is already past."),
        ("certified_on", "2026-06-01", None),
        ("certified_on", "2016-06-01", "Jun 1, 2016 is over 3 years ago."),
        ("disturbed_sq_ft", "5", "5 sq ft is unusually small."),
        ("guarantee_amount", "48", "$48.00 is unusually small."),
        ("guarantee_amount", "48,000,000", "$48,000,000.00 is unusually large."),
    ],
)
def test_the_unlikely_gets_a_remark(key, typed, remark):
    answers = read(key, typed)
    assert answers.problems == []
    assert [said.partition(": ")[2] for said in answers.unlikely.values()] == [remark] * bool(
        remark
    )


def test_a_building_permit_to_2072_cannot_be_submitted(town):
    applicant = Applicant(town, "erosion", building_permit_expires="2072-03-01")
    assert "Mar 1, 2072 is over 10 years away" in applicant.post("/submit").words
    assert applicant.row.state == "draft"


@pytest.mark.long
def test_a_long_term_is_asked_about_once_and_shown_at_each_signature(town):
    applicant = Applicant(town, "erosion", building_permit_expires="2029-03-01")
    asked = questions(applicant.post("/submit"))
    assert asked == ["Building permit expires: Mar 1, 2029 is over 2 years away."]
    assert applicant.post("/submit", {"confirmed": asked}).status_code == 302
    applicant.review("returned", text="Blurred")
    applicant.submit()
    term, designee = "as long as the building permit, through Mar 1, 2029", town.browser("designee")
    assert term in designee.get(f"{applicant.path}/review").words
    asked = questions(applicant.review("approved", tick=True))
    assert asked == [f"The permit will be valid {term}."]
    assert term in applicant.approve(confirmed=asked).client.get(f"{applicant.path}/accept").words
    assert term in designee.get(f"{applicant.accept().path}/issue").words


@pytest.mark.parametrize(
    ("wrong", "why"),
    [
        ({"building_permit_expires": "2072-03-01"}, "over 10 years away"),
        ({"disturbed_sq_ft": "0"}, "above 0"),
        ({"controls": TWINS}, "Row 1 has this name"),
    ],
)
def test_a_mistake_that_is_already_with_the_city_is_neither_approved_nor_issued(town, wrong, why):
    applicant = Applicant(town, "erosion").submit()

    def add(kind, data):
        with town.runtime.database.write() as db:
            case = Case(db, db.get_one(Application, applicant.id))
            case.application.version = 2
            case.add(kind, "Someone", utc_now(), data=data)

    add("submitted", applicant.row.answers | wrong)
    assert why in applicant.review("approved", tick=True).page.select_one(".refusal").text
    add("approved", {"conditions": {}})
    assert why in applicant.accept().issue().page.select_one(".refusal").text


def test_the_date_received_and_the_fee(town):
    applicant = Applicant(town, "erosion").submit()
    staff, path = town.browser("staff"), f"{applicant.path}/receipt"
    assert "Jun 1, 2031 is in the future" in staff.fill(path, received="2031-06-01").words
    odd = {"received": "2025-06-01", "fee": "$0"}
    asked = questions(staff.fill(path, **odd))
    assert asked == [
        "Jun 1, 2025 is 365 days before it was submitted.",
        "A fee of $0.00 is unusual.",
    ]
    assert applicant.row.received == TODAY
    assert staff.fill(path, **odd, confirmed=asked).status_code == 302
    assert staff.fill(path, reviewer="").status_code == 302
    assert (applicant.row.fee, applicant.row.reviewer_id) == ("0.00", None)
    applicant.approve()
    town.go("06-03 12:00")
    assert "after it was approved" in staff.fill(path, received="2026-06-02").words
