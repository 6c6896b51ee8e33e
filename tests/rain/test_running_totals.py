"""Made-up rain, logged by counters with gaps and glitches, reads back right."""

import random
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import accumulate
from zoneinfo import ZoneInfo

import pytest

from inspector.rain.files.read import read_gauge_file
from inspector.rain.files.roles import ROLES
from inspector.tabular.table import Table

ZONE = ZoneInfo("America/Chicago")
# The last days of a year, so that a yearly total restarts too.
START = datetime(2025, 12, 29, 6, tzinfo=ZONE)
HEADINGS = {"daily": "Daily Rain (in)", "yearly": "Yearly Rain (in)", "tips": "Cumulative tips"}


def read(heading, rows):
    text = f"Time,{heading}\n" + "".join(f"{time:%F %R},{figure}\n" for time, figure in rows)
    tip = {"tip": "0.01in"} if "tips" in heading else {}
    return read_gauge_file(Table(text.encode(), ROLES, tip), ZONE)


def made_up_rain(chance, minutes):
    """Return five days' times, and the hundredths of an inch that fell up to each."""
    times = [START + timedelta(minutes=minutes * n) for n in range(5 * 1440 // minutes)]
    fell = [0] * len(times)
    for _ in range(chance.randint(1, 6)):
        first, peak = chance.randrange(1, len(times) - 1), chance.choice([1, 3, 10])
        for n in range(first, min(first + chance.randint(1, 240 // minutes), len(times) - 1)):
            fell[n] = chance.randint(0, peak)
    return times, fell


def counted(kind, times, fell):
    """Return the counter's figures. The row at midnight is the first of the new day."""
    figures, count = [], {"daily": 0, "yearly": 3150, "tips": 480}[kind]
    for n, time in enumerate(times):
        new_day = n and time.day != times[n - 1].day
        restarts = new_day and (kind == "daily" or (kind == "yearly" and time.day == 1))
        count = fell[n] + (0 if restarts else count)
        figures.append(count)
    return figures


def glitched(chance, times, figures):
    """Return the rows with gaps, blanks, dropouts, slips and spikes, hours apart."""
    rows, hour = list(zip(times, figures, strict=True)), 3600 // (times[1] - times[0]).seconds
    for place in range(len(rows) - 4 * hour, 4 * hour, -9 * hour):
        time, figure = rows[place]
        if not 2 <= time.hour <= 19:
            continue
        glitch = chance.choice(["gap", "blank", "dropout", "slip", "spike", "wild", None])
        if glitch == "gap":
            del rows[place : place + chance.randint(1, 3 * hour)]
        elif glitch in ("blank", "dropout") and rows[place - 1][1]:  # From zero, nothing drops.
            for n in range(place, place + chance.randint(1, 2)):
                rows[n] = (rows[n][0], None if glitch == "blank" else 0)
        elif glitch == "slip" and rows[place - 1][1] > 20:
            rows[place] = (time, rows[place - 1][1] - chance.randint(1, 5))
        elif glitch in ("spike", "wild"):
            rows[place] = (time, figure + (chance.randint(60, 200) if glitch == "spike" else 9000))
    return rows


@pytest.mark.long
@pytest.mark.parametrize("kind", HEADINGS)
def test_made_up_rain_reads_back_right(kind):
    exact = 0
    for seed in range(120):
        chance = random.Random(seed)
        times, fell = made_up_rain(chance, chance.choice([5, 15, 30]))
        rows = glitched(chance, times, counted(kind, times, fell))
        scale = 1 if kind == "tips" else 100
        rows = [(time, "" if n is None else Decimal(n) / scale) for time, n in rows]
        found = read(HEADINGS[kind], rows[:: chance.choice([1, -1])])
        so_far = dict(zip((t.timestamp() for t in times), accumulate(fell), strict=True))
        for start, end, inches in found.readings.spans():
            # Every reading is exactly right, or unknown and pointed out.
            right = inches == Decimal(so_far[end] - so_far[start]) / 100
            assert right or (inches is None and found.doubts), (seed, start, end)
        exact += found.total == Decimal(sum(fell)) / 100
    assert exact >= 115


def figures(heading, minutes, *shown, start=START):
    rows = [(start + timedelta(minutes=minutes * n), figure) for n, figure in enumerate(shown)]
    found = read(heading, rows)
    return [None if amount is None else float(amount) for amount in found.readings.amounts], sorted(
        found.doubts
    )


@pytest.mark.parametrize(
    ("heading", "minutes", "shown", "rain", "lines"),
    [
        ("yearly", 5, (0, 20.4, 20.4, 20.41), [None, 0, 0.01], [3]),  # A logger starts up.
        ("yearly", 5, (20.4, 20.4, 25, 25, 25.01), [0, None, 0, 0.01], [4]),  # It is set by hand.
        ("yearly", 60, (20.4, 20.4, 19, 19, 19.1), [0, None, 0, 0.1], [4]),
        ("yearly", 5, (20.4, 20.4, 21.9), [0, None], [4]),  # The file ends on a spike.
        ("cumulative", 1440, (20.4, 20.4, 0, 0, 0, 20.6), [0, 0.2], [4]),  # Days without a figure.
        ("cumulative", 1440, (1.5, 1.5, 0, 1.5, 1.5), [0, None, 0], [5]),
        ("monthly", 60, (0.35, *[0] * 7, 0.35, 0.35), [None, 0], [10]),
        ("daily", 5, (0, 0, 1.5, 0, 0), [0, None, 0], [4]),  # A cloudburst and a reset, or not.
        ("daily", 5, (0, 0.4, 0.4, 0, 0.01, 0.41), [0.4, 0, 0.01], [5]),
    ],
)
def test_what_a_total_cannot_explain_is_never_rain(heading, minutes, shown, rain, lines):
    assert figures(f"{heading} rain (in)", minutes, *shown) == (rain, lines)


def test_a_day_that_restarts_at_nine_is_learned_from_the_file():
    day = [0] * 14 + [0.2, 0.3] + [0.3] * 8  # Hourly from 9 AM, with rain across midnight.
    rain, lines = figures(HEADINGS["daily"], 60, *day * 3, start=START.replace(hour=9))
    assert (round(sum(rain), 2), lines) == (0.9, [])


def test_midnight_is_not_taken_for_a_reset_against_the_files_own_signs():
    evening = START.replace(hour=20)
    shown = (0, 0.1, 0.2, 0.3, 0.31, *[0.31] * 6)
    rain, _ = figures(HEADINGS["daily"], 60, *shown, 0, 0, start=evening)
    assert round(sum(rain), 2) == 0.31
    assert figures(HEADINGS["daily"], 60, *shown[:6], start=evening) == (
        [0.1, 0.1, 0.1, None, 0],
        [6],
    )


def test_the_step_to_a_wet_midnight_is_not_dry():
    rain = figures(HEADINGS["daily"], 60, 0, 0.2, 0, 0.2, start=START.replace(hour=22))
    assert rain == ([0.2, None, 0.2], [4])
