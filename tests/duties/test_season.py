"""A season, replayed under a moving clock through the running app."""

import json
import random
import re
from datetime import datetime, timedelta

import httpx
import pytest

from inspector.core.formatting import TimeFormatter
from inspector.models.entries import KINDS, RecordedBy
from inspector.models.tables import DutyRow
from tests.support import shared
from tests.support.logs import ZONE, at, contract, duties, entry, log
from tests.support.mail import text_of
from tests.support.town import CREW, OWNER

when = datetime.fromisoformat


def replay(town, feed, season, expected, end):
    """Steps to each wet hour, entry and deadline, and returns the duties at the end."""
    feed.hours = {when(reading["end"]): reading["inches"] for reading in season["rain"]}
    deadlines = [when(duty["due"]) + timedelta(seconds=1) for duty in expected]
    steps = {*feed.hours, *(when(e["at"]) for e in season["entries"]), *deadlines, end}
    town.go(min(steps))
    town.site = town.add_site(**season["site"])
    with (
        town.served() as url,
        httpx.Client(trust_env=False, headers={"Connection": "close"}) as http,
    ):
        for step in sorted(step for step in steps if step <= end):
            town.go(step)
            for happening in (e for e in season["entries"] if when(e["at"]) == step):
                who = (
                    "designee"
                    if KINDS[happening["kind"]].recorded_by is RecordedBy.DESIGNEE
                    else "crew"
                )
                http.post(
                    f"{url}/api/v1/sites/{town.site}/entries",
                    json={"entries": [happening]},
                    headers={"Authorization": f"Bearer {town.tokens[who]}"},
                ).raise_for_status()
            town.tick()
    return town.duties()


def check(town, smtp, found, expected):
    assert contract(found) == contract(expected)
    assert contract(json.loads(row.body) for row in town.rows(DutyRow)) == contract(expected)
    say = TimeFormatter(ZONE)
    to_crew, to_owner = ("\n".join(map(text_of, smtp.to(who))) for who in (CREW, OWNER))
    storms = [duty for duty in expected if duty["rule"] == "whitewater.rain"]
    for storm in storms:
        opening = f"reaching 0.50 in at {say.moment(when(storm['opened']))},"
        lapsed = storm["status"] in ("late", "overdue")
        assert (
            len(
                re.findall(
                    rf"Inspect by {say.deadline(when(storm['due']))}: \S+ in of rain", to_crew
                )
            )
            == 1
        )
        assert (to_crew.count(opening), to_owner.count(opening)) == (1 + lapsed, lapsed)
    assert len(re.findall(r"Inspect by .* in of rain", to_crew)) == len(storms)
    assert len({message["Message-ID"] for message in smtp.messages}) == len(smtp.messages)


@pytest.mark.long
def test_the_2016_season(town, feed, smtp):
    season = json.loads(shared("cases/season-2016.log.json").read_text())
    expected = json.loads(shared("cases/season-2016.duties.json").read_text())
    found = replay(town, feed, season, expected["duties"], when(expected["at"]))
    check(town, smtp, found, expected["duties"])


@pytest.mark.long
def test_an_invented_month(town, feed, smtp):
    chance, start, end = random.Random(4), at("06-02 00:00"), at("07-02 12:00")
    hours = {
        first + n for first in chance.sample(range(700), 12) for n in range(chance.randint(2, 5))
    }
    rain = [
        {
            "source": "stage4",
            "start": (start + timedelta(hours=hour - 1)).isoformat(),
            "end": (start + timedelta(hours=hour)).isoformat(),
            "inches": chance.randint(1, 40) / 100,
        }
        for hour in sorted(hours)
    ]
    visits = [entry("inspection", f"06-{day:02} 09:00") for day in (4, 5, 9, 12, 22, 24, 26, 29)]
    others = [entry("work_started", "06-01 13:00"), entry("stockpile", "06-03 10:00")]
    season = log(*others, *visits, rain=rain, latitude=43.6, longitude=-90.6)
    expected = [duty.model_dump(mode="json") for duty in duties(season, end)]
    assert {"met", "late"} <= {d["status"] for d in expected if d["rule"] == "whitewater.rain"}
    check(town, smtp, replay(town, feed, season, expected, end), expected)
