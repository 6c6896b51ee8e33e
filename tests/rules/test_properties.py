"""What must hold of any log. Hypothesis picks the seeds, the same ones on every run."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.models.logfile import Reading
from tests.rules.reference import rain_duties
from tests.support.logs import at, contract, duties, entry, log

# The stretch takes in the autumn clock change and Thanksgiving.
BEGIN, END = at("10-20 00:00"), at("12-05 00:00")
seeds = st.integers(0, 2**32).map(random.Random)
BOTH = ["whitewater", "wisconsin"]


def moment(minutes):
    return BEGIN + timedelta(minutes=minutes)


def made(kind, minutes, **fields):
    return entry(kind, at=moment(minutes).isoformat(), **fields)


def some_rain(chance, hours):
    return [
        {
            "source": chance.choice(["radar", "radar", "airport"]),
            "start": moment(60 * (end - chance.choice([1, 1, 1, 1, 3, 6, 7, 24]))).isoformat(),
            "end": moment(60 * end).isoformat(),
            "inches": chance.choice([None, 0, 0.01, 0.1, 0.2, 0.25, 0.49, 0.5, 1.2]),
        }
        for end in chance.choices(range(hours), k=chance.randrange(40))
    ]


def some_log(chance):
    """No two entries share an instant."""
    minutes = iter(chance.sample(range(40 * 24 * 60), 100))
    pick = chance.choice
    entries = [made("work_started", next(minutes) // 8 + 0.5)]
    for n in range(chance.randrange(8)):
        entries += [
            made("inspection", next(minutes)),
            made(pick(["work", "stabilized"]), next(minutes), area=pick([None, "A", "B"])),
            made("permit_issued", next(minutes), permit=pick(["erosion", "stormwater"])),
            made("defect", next(minutes), id=f"d{n}"),
            made("repair", next(minutes), ref=f"d{chance.randint(0, n)}"),
            made("stockpile", next(minutes), id=f"p{n}", setback_ft=pick([None, 10, 25])),
            made("stockpile_moved", next(minutes), ref=f"p{n}", setback_ft=pick([10, 40])),
            made("control_installed", next(minutes), id=f"c{n}"),
            made("notice", next(minutes), about=pick(["start", "installation"]), refs=[f"c{n}"]),
            made("sediment", next(minutes), cause=pick(["storm", "work"])),
        ]
    entries += [made("closed_out", next(minutes))] if chance.random() < 0.2 else []
    return log(*entries, rain=some_rain(chance, 30 * 24), rulebooks=BOTH)


def listed(data, now=END, rule=None):
    return contract(duty.model_dump(mode="json") for duty in duties(data, now, rule))


def plus(data, *entries):
    return data | {"entries": [*data["entries"], *entries]}


@pytest.mark.long
@settings(max_examples=600)
@given(seeds)
def test_the_rain_rule_agrees_with_its_step_by_step_statement(chance):
    rain, watch, now = some_rain(chance, 120), chance.randrange(600), moment(chance.randrange(9000))
    visits = [30 * n + chance.choice([0, 0, 10]) for n in chance.sample(range(260), 6)]
    spans = [sorted(chance.sample(range(0, 8000, 60), 2)) for _ in range(chance.randrange(2))]
    data = log(
        made("work_started", watch),
        *(made("inspection", visit) for visit in visits),
        *(made("no_runoff", end, start=moment(start).isoformat()) for start, end in spans),
        rain=rain,
    )
    expected = rain_duties(
        sorted(map(Reading.model_validate, rain), key=lambda reading: reading.source),
        [moment(visit) for visit in visits],
        [(moment(start), moment(end)) for start, end in spans],
        moment(watch),
        now,
    )
    assert [
        (d.opened, d.cite_after, d.closed, d.status) for d in duties(data, now, "rain")
    ] == expected


@pytest.mark.long
@given(seeds)
def test_the_order_of_entries_and_readings_is_irrelevant(chance):
    data = some_log(chance)
    shuffled = {name: chance.sample(data[name], len(data[name])) for name in ("entries", "rain")}
    assert listed(data | shuffled) == listed(data)


@pytest.mark.long
@given(seeds)
def test_the_offset_that_a_time_is_written_in_is_irrelevant(chance):
    data = some_log(chance)
    in_utc = [
        e | {"at": datetime.fromisoformat(e["at"]).astimezone(UTC).isoformat()}
        for e in data["entries"]
    ]
    assert listed(data | {"entries": in_utc}) == listed(data)


@given(seeds)
def test_adding_an_inspection_never_makes_a_weekly_duty_worse(chance):
    def lapses(data):
        weekly = duties(data, END, "weekly")
        return [(d.due, d.closed or END) for d in weekly if d.status in ("late", "overdue")]

    data = some_log(chance)
    before = lapses(data)
    after = lapses(plus(data, made("inspection", chance.randrange(45 * 24 * 60))))
    assert all(any(a <= start and end <= b for a, b in before) for start, end in after)


@pytest.mark.long
@given(seeds)
def test_a_voided_entry_is_as_if_it_had_never_been(chance):
    data = some_log(chance)
    kind = chance.choice(["inspection", "work", "closed_out", "defect", "permit_issued"])
    extra = made(kind, chance.randrange(50_000))
    assert listed(plus(data, extra, made("void", 10**6, ref=extra["id"]))) == listed(data)


@pytest.mark.long
@given(seeds)
def test_a_correction_equals_having_written_it_so(chance):
    data = some_log(chance)
    index = chance.randrange(len(data["entries"]))
    right = data["entries"][index] | {"at": moment(chance.randrange(50_000)).isoformat()}
    rewritten = data | {"entries": [*data["entries"][:index], right, *data["entries"][index + 1 :]]}
    assert listed(plus(data, right | {"id": "fix", "corrects": right["id"]})) == listed(rewritten)


@pytest.mark.long
@given(seeds)
def test_dry_hours_can_only_settle_a_doubt_and_unknown_ones_alone_open_nothing(chance):
    def owed(data):
        return [duty for duty in listed(data) if not duty[0].endswith(".rain_possible")]

    data = some_log(chance)
    dry = [reading | {"inches": 0} for reading in some_rain(chance, 30 * 24)]
    assert owed(data | {"rain": data["rain"] + dry}) == owed(data)
    assert listed(data | {"rain": [r | {"inches": None} for r in dry]}, rule="rain") == []


@given(seeds)
def test_the_future_is_never_seen_and_orders_stop_no_clock(chance):
    data, minutes = some_log(chance), chance.randrange(50_000)
    more = [made("inspection", minutes + 1), made("closed_out", minutes + 1), made("stop_work", 1)]
    assert listed(plus(data, *more), moment(minutes)) == listed(data, moment(minutes))


@given(seeds)
def test_every_duty_is_consistent_and_has_its_own_key(chance):
    now = moment(chance.randrange(70_000))
    found = duties(some_log(chance), now)
    assert len({duty.key for duty in found}) == len(found)
    for duty in found:
        assert duty.opened <= now
        assert (duty.closed is None) == (duty.status in ("open", "overdue"))
        assert ((duty.closed or now) > duty.due) == (duty.status in ("late", "overdue"))
        assert (duty.cite_after is not None) == (duty.name in ("weekly", "rain"))
        assert (duty.cite_after or duty.due) >= duty.due
