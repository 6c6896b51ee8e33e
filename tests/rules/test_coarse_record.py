"""Overlapping readings, long totals and an airport's figures: no missed storm, no false charge."""

import random
from datetime import timedelta
from decimal import Decimal

import pytest

from inspector.models.logfile import Reading
from inspector.rules.rain.sums import total_of
from tests.rules.reference import total
from tests.support.logs import at, duties, entry, iso, log, reading

BEGUN = entry("work_started", "06-01 07:00")


def gauge(start, end, inches):
    return entry("gauge", end, start=iso(start), inches=inches)


def hour(end, inches, via="MRMS Pass 2", source="stage4"):
    start = (at(end) - timedelta(hours=1)).strftime("%m-%d %H:%M")
    return reading(start, end, inches, source, via=via)


def of_rain(*entries, now="06-09 12:00", **more):
    return [duty for duty in duties(log(BEGUN, *entries, **more), now) if duty.rain]


def openings(*entries, **more):
    return [(d.name, f"{d.opened:%m-%d %H:%M}") for d in of_rain(*entries, **more)]


MORNINGS = gauge("06-02 07:00", "06-03 07:00", 0.3), gauge("06-03 07:00", "06-04 07:00", 0.3)
TWICE = gauge("06-02 09:00", "06-02 14:00", 0.3), gauge("06-02 09:00", "06-02 14:10", 0.3)


def test_a_sum_is_the_most_that_readings_which_do_not_overlap_hold():
    for seed in range(300):
        chance, first = random.Random(seed), at("06-02 00:00")
        spans = [sorted(chance.sample(range(14), 2)) for _ in range(chance.randrange(9))]
        readings = [
            Reading(
                source="logger",
                start=first + timedelta(hours=start),
                end=first + timedelta(hours=end),
                inches=chance.choice([None, 0, 0.1, 0.2, 0.45]),
            )
            for start, end in spans
        ]
        assert total_of(readings) == total(readings), seed


def test_a_storm_read_twice_is_one_duty_for_the_rain_that_fell():
    twice = gauge("06-02 09:00", "06-02 14:00", 0.6), gauge("06-02 09:00", "06-02 14:00", 0.7)
    (duty,) = of_rain(*twice)
    assert (duty.name, duty.rain.inches) == ("rain", Decimal("0.7"))


def test_a_start_typed_to_the_minute_does_not_overlap_the_reading_before():
    first = gauge("06-02 09:00", "06-02 12:00:40", 0.3)
    assert openings(first, gauge("06-02 12:00", "06-02 14:00", 0.3)) == [("rain", "06-02 14:00")]
    assert openings(first, gauge("06-02 11:59", "06-02 14:00", 0.3)) == [
        ("rain_possible", "06-02 14:00")
    ]
    days = gauge("06-02 07:00", "06-03 07:00:40", 0.3), MORNINGS[1]
    assert openings(*days) == [("rain_possible", "06-04 07:00")]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([*TWICE, gauge("06-02 09:00", "06-02 14:20", 0.3)], [("rain_possible", "06-02 14:10")]),
        ([*MORNINGS, gauge("06-03 07:00", "06-04 07:10", 0.3)], [("rain_possible", "06-04 07:00")]),
        (
            [*TWICE, gauge("06-02 14:10", "06-02 16:00", 0.2)],
            [("rain_possible", "06-02 14:10"), ("rain", "06-02 16:00")],
        ),
        ([MORNINGS[0], gauge("06-03 07:00", "06-04 07:00", 0.19)], []),
        ([MORNINGS[0], gauge("06-03 07:00", "06-04 07:00", 0.6)], [("rain", "06-04 07:00")]),
        ([MORNINGS[0], gauge("06-03 09:00", "06-04 07:00", 0.3)], []),
        ([MORNINGS[0], gauge("06-03 07:00", "06-04 19:01", 0.3)], []),
        (
            [MORNINGS[0], gauge("06-03 07:00", "06-04 19:00", 0.2)],
            [("rain_possible", "06-04 19:00")],
        ),
        (
            [gauge("06-01 07:00", "06-02 07:00", 0.6), *MORNINGS],
            [("rain", "06-02 07:00"), ("rain_possible", "06-04 07:00")],
        ),
    ],
    ids=[
        *("a third person", "a second person on the second morning", "more rain", "too little"),
        *("enough alone", "not back to back", "over 36 hours", "36 hours", "after a storm"),
    ],
)
def test_when_rain_is_possible(entries, expected):
    assert openings(*entries) == expected


def test_another_source_settles_the_doubt_only_by_a_duty_or_by_every_hour():
    hours = [hour(f"06-02 {n}:00", 0) for n in range(10, 16)]
    assert openings(*TWICE, rain=hours) == []
    for missing in (hours[1:], hours[:-1], [hours[0] | {"inches": None}, *hours[1:]]):
        assert openings(*TWICE, rain=missing) == [("rain_possible", "06-02 14:10")]
    assert openings(*TWICE, rain=[reading("06-02 07:00", "06-03 07:00", 0)])
    assert openings(*MORNINGS, rain=[hour("06-03 09:00", 0.5)]) == [("rain", "06-03 09:00")]


def test_two_sources_that_doubt_the_same_morning_make_one_duty():
    city = [reading(f"06-0{n} 07:00", f"06-0{n + 1} 07:00", 0.3, "city") for n in (2, 3)]
    assert openings(*MORNINGS, rain=city) == [("rain_possible", "06-04 07:00")]


def test_possible_rain_is_never_a_violation_and_closes_as_rain_does():
    def ended(*closing):
        both = of_rain(*MORNINGS, *closing, rulebooks=["whitewater", "wisconsin"])
        assert not any(d.citable(at("12-01 00:00")) or d.cite_after or not d.advisory for d in both)
        return [duty.status for duty in both]

    assert ended() == ["overdue", "overdue"]
    assert ended(entry("inspection", "06-04 06:30")) == ["met", "met"]
    assert ended(entry("inspection", "06-06 06:30")) == ["late", "late"]
    statement = entry("no_runoff", "06-04 08:00", start=iso("06-02 07:00"))
    assert ended(statement) == ["excused", "overdue"]
    assert ended(statement | {"snow": True}) == ["excused", "excused"]


def test_possible_rain_follows_the_citys_own_rain_rule():
    def with_value(name, value):
        changed = {"rule": "whitewater.rain", "name": name, "value": value, "since": "2026-01-01"}
        return of_rain(*MORNINGS, more={"city": {"values": [changed]}})

    assert with_value("inches", 0.61) == with_value("in_force", 0) == []
    assert with_value("hours", 48)[0].due == at("06-06 07:00")


@pytest.mark.parametrize(
    ("start", "inspected", "outcome"),
    [
        ("06-06 19:00", "06-08 08:00", "met"),
        ("06-06 18:59", "06-08 08:00", "inspected, timing unknown"),
        ("06-02 07:00", "06-09 08:00", "late"),
    ],
)
def test_a_total_of_over_36_hours_is_never_called_on_time(start, inspected, outcome):
    (duty,) = of_rain(gauge(start, "06-08 07:00", 0.8), entry("inspection", inspected))
    assert (duty.outcome, duty.status) == (outcome, "late" if outcome == "late" else "met")


SPLIT = [hour("06-02 14:00", 0.3), hour("06-02 15:00", 0.3, "JVL")]


def test_two_radar_feeds_make_one_storm_and_sources_named_apart_do_not():
    (duty,) = of_rain(rain=[SPLIT[0], hour("06-02 15:00", 0.3, "Stage IV")])
    assert duty.citable(at("06-09 12:00"))
    assert of_rain(rain=[SPLIT[0], hour("06-02 15:00", 0.3, "JVL", "airport")]) == []
    (duty,) = of_rain(rain=[hour("06-02 15:00", 0.6, "JVL", "airport")])
    assert duty.citable(at("06-09 12:00")), "a stored airport reading keeps its duty"


def test_a_duty_that_needs_an_airports_figure_is_owed_but_cannot_be_cited():
    (duty,) = of_rain(rain=SPLIT)
    assert (duty.status, duty.advisory, duty.cite_after) == ("overdue", False, None)
    assert not duty.citable(at("12-01 00:00"))
    assert duty.why.startswith("By radar and the airport's gauge, 0.60 in fell")
    assert duty.rain.measured_by == "radar and the airport's gauge"


def test_it_can_be_cited_once_the_rest_of_the_record_shows_the_storm_and_only_from_then():
    (duty,) = of_rain(rain=[*SPLIT, hour("06-02 17:00", 0.2)])
    assert (duty.opened, duty.cite_after) == (at("06-02 15:00"), at("06-03 17:00"))
    assert duty.citable(at("06-09 12:00"))
    (duty,) = of_rain(gauge("06-02 07:00", "06-03 07:00", 0.7), rain=SPLIT)
    assert (duty.due, duty.cite_after) == (at("06-03 15:00"), at("06-04 07:00"))


def test_radars_inspected_storm_does_not_vouch_for_the_airports_next_half_inch():
    rain = [hour("06-02 13:00", 0.6), hour("06-02 15:00", 0.4, "JVL"), hour("06-02 16:00", 0.1)]
    first, second = of_rain(entry("inspection", "06-02 13:30"), rain=rain)
    assert (first.status, second.status, second.unverified) == ("met", "overdue", True)
