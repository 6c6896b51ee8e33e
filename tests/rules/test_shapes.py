"""The shapes of other towns' and states' rules, each as a file."""

import pytest

from tests.support.logs import at, duties, entry, log, reading
from tests.support.rulebooks import HEAD, rule, under

GO = entry("work_started", "06-03 07:00")  # A Wednesday.
STORM = [reading(f"06-04 {h}:00", f"06-04 {h + 1}:00", 0.5) for h in (10, 13)]


def found(lines, *entries, rain=(), now="06-05 09:00"):
    return duties(log(*entries, rain=rain, **under(HEAD + rule("own", *lines))), now, "own")


@pytest.mark.parametrize(
    ("lines", "due"),
    [
        (["figures.days = 10"], "06-14"),
        (["figures.days = 10", 'options.days_off = "move"'], "06-16"),
        (["figures.working_days = 5"], "06-11"),
        (["figures.months = 1"], "07-04"),
        (["figures.calendar_weeks = 1"], "06-15"),
        (["figures.calendar_weeks = 1", 'options.week_starts = "sunday"'], "06-14"),
        (["figures.calendar_months = 1"], "08-01"),
    ],
)
def test_intervals(lines, due):
    assert [duty.due for duty in found(["routine", *lines], GO)] == [at(f"{due} 00:00")]


@pytest.mark.parametrize(
    ("option", "opened", "due"),
    [
        ('threshold = "at_least"', "06-04 11:00", "06-05 11:00"),
        ('threshold = "more_than"', "06-04 14:00", "06-05 14:00"),
        ('count_from = "storm_end"', "06-04 11:00", "06-05 14:00"),
    ],
)
def test_depths_and_where_the_hours_begin(option, opened, due):
    lines = ["rain", "figures.inches = 0.5", "figures.hours = 24", f"options.{option}"]
    assert [(d.opened, d.due) for d in found(lines, GO, rain=STORM)] == [(at(opened), at(due))]


def test_an_inspection_owed_after_a_storms_end_is_not_met_in_the_middle_of_it():
    lines = [
        "rain",
        "figures.inches = 0.5",
        "figures.hours = 24",
        'options.count_from = "storm_end"',
    ]
    early = entry("inspection", "06-04 12:00")
    assert [duty.status for duty in found(lines, GO, early, rain=STORM)] == ["open"]


def test_an_inspection_with_a_bare_date_may_have_followed_that_afternoons_discharge():
    visit = entry("inspection", "06-04 12:00", untimed=True)
    seen = entry("discharge", "06-04 15:00")
    (duty,) = found(["discharge", "figures.hours = 24"], GO, visit, seen)
    assert duty.status == "met"


def test_hours_after_a_discharge_that_someone_records():
    seen = entry("discharge", "06-04 15:00")
    (duty,) = found(
        ["discharge", "figures.hours = 24"], GO, seen, entry("inspection", "06-05 08:00")
    )
    assert (duty.due, duty.status) == (at("06-05 15:00"), "met")


def test_a_gauge_reading_on_each_working_day():
    read = [entry("gauge", f"06-0{d} 08:00", start=GO["at"], inches=0) for d in (3, 4, 5)]
    days = found(["daily_gauge", 'options.days_off = "skip"'], GO, *read, now="06-08 09:00")
    assert [(d.opened.day, d.status) for d in days] == [
        (3, "met"),
        (4, "met"),
        (5, "met"),
        (8, "open"),
    ]


def test_a_repairs_time_by_the_kind_of_control():
    lines = ["repair", "figures.days = 3", "figures.longer_days = 10", 'longer_for = ["pond"]']
    lines.append('[controls]\npond = { name = "Pond" }')
    pond = entry("control_installed", "06-01 07:00", id="p", practice="pond")
    defects = [entry("defect", "06-04 09:00"), entry("defect", "06-04 10:00", ref="p")]
    assert [d.due for d in found(lines, pond, *defects)] == [at("06-08 00:00"), at("06-15 00:00")]


def test_a_rain_rule_of_any_name_brings_its_advice():
    text = HEAD + rule("storm", "rain", "figures.inches = 1.0", "figures.days = 1")
    days = [reading(f"06-0{d} 08:00", f"06-0{d + 1} 08:00", 0.6, "gauge") for d in (3, 4)]
    (duty,) = duties(log(GO, rain=days, **under(text)), "06-05 09:00")
    assert (duty.rule, duty.advisory, duty.due) == (
        "sampleton.rain_possible",
        True,
        at("06-07 00:00"),
    )
