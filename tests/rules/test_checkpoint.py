"""The duties that a checkpoint settles, and those worked out after it, are the whole log's."""

import random
from collections import Counter
from datetime import timedelta

import pytest

from inspector.models.logfile import LogFile
from inspector.rules.assess import duties_and_storms, duties_of, rain_duties
from inspector.rules.checkpoint import (
    ONE_SIDED_KINDS,
    TWO_SIDED_KINDS,
    checkpoint_holds,
    keeps_checkpoint,
    latest_checkpoint,
    settled_at,
)
from inspector.rules.not_seen import is_judged
from inspector.rules.site_state import SiteState
from tests.support.logs import at, entry, log, reading

START, HOUR = at("06-01 07:00"), timedelta(hours=1)


def weather(chance):
    """Showers and storms, hours to days apart, and a crew that comes and goes."""
    entries, rain, hour = [entry("work_started", "06-01 07:00")], [], 0

    def later(hours):
        return (START + hours * HOUR).isoformat()

    while hour < 40 * 24:
        hour += chance.choice([1, 1, 1, 2, 5, 7, 23, 24, 25, 30, 31, 32, 70])
        source = chance.choice(["radar"] * 5 + ["logger"])
        inches = chance.choice([None, 0, 0.01, 0.2, 0.3, 0.49, 0.6])
        span = {"start": later(hour - chance.choice([1] * 8 + [6])), "end": later(hour)}
        rain.append({"source": source, "inches": inches, "known": later(hour + 1), **span})
        if inches is not None and chance.random() < 0.1:
            rain[-1]["earlier"] = [{"inches": 0.55, "known": later(hour)}]
        near = later(hour + chance.choice([-0.5, 0, 0.5, 3, 20, 30, 60]))
        since = later(hour - chance.choice([1, 12, 60]))
        if (roll := chance.random()) < 0.4:
            entries.append(entry("inspection") | {"at": near})
        elif roll < 0.45:
            entries.append(entry("gauge", start=since, inches=0.7) | {"at": near})
        elif roll < 0.47:
            entries.append(entry("no_runoff", start=since) | {"at": near})
        elif roll < 0.55:
            step = chance.choice([0, 24])
            entries += [
                entry("gauge", start=later(end - (step or 3)), inches=0.3) | {"at": later(end)}
                for end in (hour, hour + step)
            ]
    return LogFile.model_validate(log(*entries, rain=rain, rulebooks=["whitewater", "wisconsin"]))


def as_it_stood(whole, then):
    entries = [one for one in whole.entries if one.at <= then]
    return SiteState(whole.model_copy(update={"entries": entries}), then)


@pytest.mark.long
def test_the_duties_before_a_checkpoint_stand_and_those_after_it_need_no_earlier_rain():
    tried = shortened = 0
    for seed in range(150):
        chance = random.Random(seed)
        whole, then = weather(chance), START + chance.randint(5 * 24, 35 * 24) * HOUR
        before = as_it_stood(whole, then)
        checkpoint, now = latest_checkpoint(before), then + chance.choice([0, 3, 30, 100]) * HOUR
        after = as_it_stood(whole, now)
        if not (
            checkpoint_holds(after, checkpoint)
            and keeps_checkpoint(after.entries[len(before.entries) :], checkpoint, before)
        ):
            continue
        settled = [duty for duty in rain_duties(before) if duty.opened <= checkpoint]
        assert settled + rain_duties(after, checkpoint) == rain_duties(SiteState(whole, now)), seed
        assert all(duty.closed for duty in settled), seed
        assert latest_checkpoint(after, checkpoint) >= checkpoint
        tried += bool(settled and rain_duties(after, checkpoint))
        recent = (e for e in whole.entries if e.kind in ONE_SIDED_KINDS and e.at >= checkpoint)
        loaded = {
            "entries": [*recent, *(e for e in whole.entries if e.kind in TWO_SIDED_KINDS)],
            "rain": [reading for reading in whole.rain if reading.end > checkpoint],
        }
        short = SiteState(whole.model_copy(update=loaded), now)
        short.watch = after.watch
        assert rain_duties(short, checkpoint) == rain_duties(after, checkpoint), seed
        shortened += bool(rain_duties(short, checkpoint))
    assert min(tried, shortened) > 30


def with_defects_and_excuses(whole, chance):
    def made(kind, hour, **fields):
        return entry(kind, **fields) | {"at": (START + hour * HOUR).isoformat()}

    def some_hour():
        return chance.randrange(40 * 24)

    def some_day():
        return (START + some_hour() * HOUR).date()

    more = [made("lots_added", some_hour(), lots=[{"name": "1"}])]
    for number in range(12):
        found = some_hour()
        more += [made("defect", found, id=f"d{number}", note="Down", lot="1")]
        more += [made("repair", found + chance.choice([1, 30, 200]), ref=f"d{number}")]
    first, last = sorted(str(some_day()) for _ in range(2))
    waived = chance.choice(["weekly:first", "repair:d0"])
    rare = [
        made("lot_renamed", some_hour(), lot="1", name="1A"),
        made("duty_waived", some_hour(), duty=f"whitewater.{waived}", note="Flood"),
        made("inspections_suspended", some_hour(), since=first, until=last, note="Idle"),
        made("log_kept", 0, medium="paper", since=first),
        made("binder_checked", some_hour(), through=last),
        made("closed_out", some_hour()),
    ]
    more += [one for one in rare if chance.random() < 0.25]
    added = LogFile.model_validate(log(*more)).entries
    return whole.model_copy(update={"entries": [*whole.entries, *added]})


@pytest.mark.long
def test_no_later_entry_that_keeps_the_checkpoint_changes_a_duty_that_it_settled():
    skipped = Counter()
    for seed in range(400):
        chance = random.Random(seed)
        whole = with_defects_and_excuses(weather(chance), chance)
        then = START + chance.randint(5 * 24, 35 * 24) * HOUR
        before = as_it_stood(whole, then)
        after = as_it_stood(whole, then + chance.choice([3, 99]) * HOUR)
        checkpoint, new = latest_checkpoint(before), after.entries[len(before.entries) :]
        if not (checkpoint_holds(after, checkpoint) and keeps_checkpoint(new, checkpoint, before)):
            continue
        settled = {d.key: d for d in duties_of(before) if (settled_at(d) or then) <= checkpoint}
        fresh = {d.key: d for d in duties_and_storms(after, checkpoint) if is_judged(d)}
        rained = {d.key: d for d in duties_of(before) if d.rain and d.opened <= checkpoint}
        assert fresh | settled | rained == {d.key: d for d in duties_of(after)}, seed
        skipped.update({settled[key].clock for key in settled.keys() - fresh.keys()})
    assert min(skipped[clock] for clock in ("routine", "repair", "rain")) > 30


@pytest.mark.parametrize(
    ("inspected", "next_rain", "checkpoint"),
    [
        ("06-02 15:00", "06-20 00:00", "06-09 12:00"),
        ("06-02 15:00", "06-08 00:00", "06-08 00:00"),
        ("06-02 15:00", "06-03 12:00", "06-02 09:00"),
        ("06-02 09:30", "06-20 00:00", "06-02 09:00"),
        ("06-10 09:00", "06-20 00:00", "06-02 09:00"),
    ],
    ids=["a day back", "before a shower", "too soon after", "mid-storm", "inspected too lately"],
)
def test_a_checkpoint_follows_a_dry_spell_and_an_inspection(inspected, next_rain, checkpoint):
    shower_ends = (at(next_rain) + HOUR).strftime("%m-%d %H:%M")
    rain = [reading("06-02 09:00", "06-02 10:00", 0.6), reading(next_rain, shower_ends, 0.1)]
    entries = entry("work_started", "06-01 07:00"), entry("inspection", inspected)
    state = SiteState(LogFile.model_validate(log(*entries, rain=rain)), at("06-10 12:00"))
    assert latest_checkpoint(state) == at(checkpoint)
