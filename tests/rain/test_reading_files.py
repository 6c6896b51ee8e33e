"""`inspector rain read`, on real files and on files as people save them."""

import json
from datetime import datetime, time

import pytest

from inspector.tabular.rows import TABLE_LIMIT
from tests.support import shared
from tests.support.commands import fail, succeed
from tests.support.logs import iso
from tests.support.tables import INPUTS, ods, workbook, xls

CLEAN = "Date,Rain (in)\n2026-06-12 07:00,0.25\n2026-06-13 07:00,0\n2026-06-14 07:00,1.5\n"
READINGS = [
    (iso("06-11 07:00"), iso("06-12 07:00"), 0.25),
    (iso("06-12 07:00"), iso("06-13 07:00"), 0),
    (iso("06-13 07:00"), iso("06-14 07:00"), 1.5),
]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "rain.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def read(path, *options):
    found = json.loads(succeed("rain", "read", path, "--json", *options))
    return found["total_inches"], [tuple(reading.values()) for reading in found["readings"]]


def dated(*days):
    return "Date,Rain (in)\n" + "".join(
        f"{d},{n}\n" for d, n in zip(days, (0.25, 0, 1.5), strict=True)
    )


def sheet(*more):
    amounts = zip((12, 13, 14), (0.25, "T", 0.1 + 1.4), strict=True)
    rows = [[None, datetime(2026, 6, day), time(7), n] for day, n in amounts]  # noqa: DTZ001
    return [["Rain log"], [], [None, "Date", "Time", "Rain (in)"], *rows, *more]


@pytest.mark.parametrize(
    ("name", "options", "total", "unknown"),
    [
        ("files/usgs_05408480_WI_2016-03_to_09.csv", [], 42.24, 11),
        ("files/lcd_v1_ATL_2020-01_to_02.csv", [], 17.46, 0),
        ("files/lcd_v2_LNK_2023-01_to_02.csv", [], round(49.9 / 25.4, 6), 1),
        ("replies/iem_asos_JFK_2020-03_to_11.csv", [], 29.70, 15 + 17 + 7),
        ("made-up/davis.csv", [], 0.57, 1),
        ("made-up/ambient.csv", [], 0.60, 0),
        ("made-up/cocorahs.csv", ["--station", "XX-AA-1"], 0.64, 1),
        ("made-up/cocorahs.csv", ["--station", "xx-aa-2"], 0.43, 0),
        ("made-up/clipboard.csv", [], 2.10, 0),
    ],
)
def test_real_files_give_their_known_totals(name, options, total, unknown):
    found, readings = read(shared(f"rain/{name}"), *options)
    assert (found, [inches for *_, inches in readings].count(None)) == (total, unknown)
    ends = [datetime.fromisoformat(end) for _, end, _ in readings]
    assert ends == sorted(set(ends))


def test_real_files_are_placed_in_time():
    def readings(name, *options):
        return read(shared(f"rain/{name}"), *options)[1]

    assert readings("made-up/clipboard.csv")[-1] == (iso("06-04 07:10"), iso("06-08 07:00"), 1.25)
    assert readings("files/lcd_v1_ATL_2020-01_to_02.csv")[0][1] == iso("2019-12-31 23:52")
    daily = readings("files/ghcn_daily_MSN_tenths_mm.csv", "--unit", "tenths-mm")
    (flood,) = [inches for start, _, inches in daily if start == iso("2008-06-08 00:00")]
    assert round(flood, 2) == 4.11


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("files/ghcn_daily_MSN_tenths_mm.csv", [], "--unit"),
        ("files/ghcn_daily_MSN_tenths_mm.csv", ["--unit", "in"], "Check the unit"),
        ("made-up/cocorahs.csv", [], "--station with one of: XX-AA-1, XX-AA-2"),
        ("made-up/cocorahs.csv", ["--station", "XX-9"], "no station “XX-9”"),
        ("replies/iem_asos_empty_reply.tsv", [], "unknown, not dry"),
    ],
)
def test_real_files_that_leave_a_doubt_are_asked_about(name, options, cause):
    assert cause in fail("rain", "read", shared(f"rain/{name}"), *options)


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "titles": f"Rain log, June\nExported,2026-06-20\n\n{CLEAN}",
    "empty rows": CLEAN.replace("\n", "\r\n,\r\n"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "marked": CLEAN.encode("utf-8-sig"),
    "windows": f"Peña's gauge, °F\n{CLEAN}".encode("cp1252"),
    "trace": CLEAN.replace(",0\n", ",T\n"),
    "fractions": CLEAN.replace("0.25", '1/4"').replace("1.5", "1½"),
    "totals": f"{CLEAN}Total,1.75\n",
    "bare total": f"{CLEAN},1.75\n",
    "units row": CLEAN.replace(" (in)\n", "\n,inches\n"),
    "millimeters": CLEAN.replace("(in)", "(mm)").replace("0.25", "6.35").replace("1.5", "38.1"),
    "hundredths": CLEAN.replace("(in)", "(0.01 in)").replace("0.25", "25").replace("1.5", "150"),
    "marked cells": CLEAN.replace(" (in)", "").replace("0.25", "0.25 in").replace("1.5", '1.5"'),
    "a row twice": f"{CLEAN}2026-06-12 07:00,0.25\n",
    "newest first": "\n".join(CLEAN.splitlines()[i] for i in (0, 3, 2, 1)),
    "month first": dated("6/12/26 7 am", "6/13/26 7:00 AM", "6/14/26 7:00:00"),
    "day first": dated("12.06.2026 07:00", "13.06.2026 07:00", "14.06.2026 07:00"),
    "names": dated('"June 12, 2026 7:00 AM"', "13-Jun-26 07:00", "Sun 14th June 2026 at 7am"),
    "offsets": dated("2026-06-12T12:00:00Z", "2026-06-13 08:00 EDT", "2026-06-14T17:30+0530"),
    "bare clocks": dated("2026-06-12 0700", "2026-06-13 7.00", "20260614 07h00"),
    "serials": dated("46185.2916667", "46186.2916667", "46187.2916667"),
    "workbook": workbook([["Notes"]], sheet([None, "Total", None, 1.75])),
    "old excel": xls([["Notes"]], sheet([None, "Total", None, 1.75])),
    "open document": ods([["Notes"]], sheet([None, "Total", None, 1.75])),
    "aligned": "   Date   Time  Rain(in)\n"
    + "".join(f"6/{d}/26  7:00a{n:>10}\n" for d, n in ((12, 0.25), (13, 0), (14, 1.5))),
    "a note of two lines": CLEAN.replace("(in)", "(in),Note").replace(
        "0.25", '0.25,"Fence, north\nFixed 6/15/2026"'
    ),
    "empty columns": CLEAN.replace("\n", "," * 16_000 + "\n"),
    "day of the year": "Year,DOY,Hour,Rain (in)\n2026,163,7,0.25\n2026,164,7,0\n2026,165,7,1.5",
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(saved, form):
    assert read(saved(SAME[form])) == (1.75, READINGS)


CLIMBING = "Time,Rain (in)\n" + "".join(f"2026-06-13 1{n}:00,0.{n}\n" for n in range(6))
DOUBTS = {
    "unit": (CLEAN.replace(" (in)", ""), "--unit"),
    "both units": (CLEAN.replace("(in)", "(in or mm)"), "--unit"),
    "order": (dated("01/02/2026", "03/04/2026", "05/06/2026"), "January 2, 2026"),
    "order of a week": (dated("01/06/2026", "02/06/2026", "03/06/2026"), "--date-order"),
    "year first": (dated("26/06/01", "26/06/02", "26/06/03"), "ymd"),
    "mixed orders": (dated("13/06/2026", "06/14/2026", "15/06/2026"), "Line 3"),
    "no year": (dated("Jun 12", "Jun 13", "Jun 14"), "Line 2: “Jun 12” is not a date"),
    "no such day": (dated("2026-06-12", "2026-06-31", "2026-07-01"), "Line 3"),
    "no time": (
        dated("2026-06-12 07:00", "2026-06-13", "2026-06-14 07:00"),
        "Line 3: it has no time",
    ),
    "no date": (f"{CLEAN},0.3\n", "Line 5: the amount “0.3” has no date"),
    "no rain": (CLEAN.replace("Rain (in)", "Temp (F)"), "no rain column"),
    "a rate": (CLEAN.replace("Rain (in)", "Rain rate (in/hr)"), "no rain column"),
    "snow": (CLEAN.replace("Rain", "Snow amount"), "no rain column"),
    "two columns": (CLEAN.replace("(in)", "east (in),Rain west (in)"), "--column"),
    "words": (CLEAN.replace("1.5", "lots"), "Line 4: “lots” is not an amount"),
    "negative": (CLEAN.replace("1.5", "-1.5"), "Line 4"),
    "thousands": (CLEAN.replace("1.5", '"1,500"'), "decimal or thousands"),
    "split number": (CLEAN.replace("1.5", "1,5"), "makes two cells"),
    "two amounts": (f"{CLEAN}2026-06-12 07:00,0.35\n", "Line 5: it gives line 2's time"),
    "stray quote": (CLEAN.replace("0.25", '0.25,"oops'), "Line 2 opens a quotation mark"),
    "running total": (CLIMBING, "--amounts"),
    "tips": (CLEAN.replace("Rain (in)", "Tips"), "--tip"),
    "two sheets": (workbook(sheet(), sheet()), "--sheet with one of: Sheet1, Sheet2"),
    "damaged": (workbook(sheet())[:900], "damaged"),
    "old excel": (b"\xd0\xcf\x11\xe0 and more", "damaged or has a password"),
    "empty": (b"", "empty"),
    "prose": ("It rained a lot.\n", "No table of rain"),
    "all unknown": (
        dated("2026-06-12", "2026-06-13", "2026-06-14")[:15] + "2026-06-12,M",
        "not dry",
    ),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_doubtful_file_is_never_guessed_at(saved, doubt):
    content, cause = DOUBTS[doubt]
    assert cause in fail("rain", "read", saved(content))


def test_an_answer_settles_the_doubt_and_a_wrong_one_is_refused(saved):
    assert read(saved(CLIMBING), "--amounts", "running")[0] == 0.5
    assert read(saved(CLIMBING), "--amounts", "each")[0] == 1.5
    first = read(saved(DOUBTS["order"][0]), "--date-order", "dmy")[1][0]
    assert first == (iso("02-01 00:00"), iso("02-02 00:00"), 0.25)
    assert read(saved(DOUBTS["two sheets"][0]), "--sheet", "Sheet2")[0] == 1.75
    assert read(saved(DOUBTS["two columns"][0]), "--column", "rain east (in)")[0] == 1.75
    assert "says inches, not millimeters" in fail("rain", "read", saved(CLEAN), "--unit", "mm")


def test_a_gap_or_an_empty_cell_is_unknown(saved):
    times = ("10:00", "10:15", "10:30", "10:45", "16:00", "16:15")
    rows = zip(times, ("0", "", "0", "-9999", "0.1", "0"), strict=True)
    _, readings = read(
        saved("Time,Rain (in)\n" + "".join(f"2026-06-13 {t},{n}\n" for t, n in rows))
    )
    assert [inches for *_, inches in readings] == [0, None, 0, None, None, 0.1, 0]
    assert readings[4][:2] == (iso("06-13 10:45"), iso("06-13 15:45"))
    days = read(saved(dated("2026-06-12", "2026-06-13", "2026-06-20")))[1]
    assert days[2] == (iso("06-14 00:00"), iso("06-20 00:00"), None)


def test_small_steps_of_millimeters_reach_the_half_inch(saved):
    rows = "".join(f"2026-06-13 {n // 60:02}:{n % 60:02},0.1\n" for n in range(1, 128))
    assert 0.5 <= sum(inches for *_, inches in read(saved(f"Time,Rain (mm)\n{rows}"))[1]) < 0.50001


TIPS = (
    "06/13/26 01:00:07 PM",
    "06/20/26 02:10:11 PM",
    "06/20/26 02:10:11 PM",
    "06/20/26 02:13:40 PM",
)
HOBO = '"Plot Title: Sample"\n"#","Date Time, GMT-05:00","Temp, °F","{}"\n'


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Timestamp\n" + "\n".join(TIPS), ["--tip", "0.01in"]),
        ("Timestamp,Rain (in)\n" + "".join(f"{tip},0.01\n" for tip in TIPS), []),
        *(
            (
                HOBO.format(heading)
                + "1,06/13/26 09:00:00 AM,70,0\n2,06/13/26 10:00:00 AM,71,\n"
                + "".join(f"{n + 2},{tip},,{n * size}\n" for n, tip in enumerate(TIPS, 1)),
                options,
            )
            for heading, size, options in (
                ("Event", 1, ["--tip", "0.01in"]),
                ("Rain, in", 0.01, []),
            )
        ),
    ],
    ids=["times alone", "a row a tip", "counted tips", "a running total"],
)
def test_a_tip_after_a_dry_week_fell_just_then(saved, content, options):
    total, readings = read(saved(content), *options)
    assert total == 0.04
    assert ("2026-06-20T14:09:11-05:00", "2026-06-20T14:10:11-05:00", 0.02) in readings
    assert None not in [inches for *_, inches in readings]


@pytest.mark.parametrize("rows", ["Timestamp\n{0}\n{1}\n{2}", "Time,Tips\n{0},1\n{1},2\n{2},3"])
def test_weeks_with_no_tip_are_unknown(saved, rows):
    content = rows.format("06/01/26 01:00:07 PM", "06/01/26 01:04:00 PM", "06/22/26 02:10:00 PM")
    method = ["--amounts", "running"] if "Tips" in rows else []
    readings = read(saved(content), "--tip", "0.01in", *method)[1]
    assert readings[-2:] == [
        (iso("06-01 13:04"), iso("06-22 14:09"), None),
        (iso("06-22 14:09"), iso("06-22 14:10"), 0.01),
    ]


def test_only_an_airports_ghcn_day_is_taken_for_the_calendar_day(saved):
    def file(station):
        return saved(f"STATION,DATE,PRCP\n{station},2026-06-02,0.6\n{station},2026-06-03,0\n")

    assert read(file("USW00014837"), "--unit", "in")[1][0][1] == iso("06-03 00:00")
    assert "--day-ends" in fail("rain", "read", file("USC00479190"), "--unit", "in")
    chosen = read(file("USC00479190"), "--unit", "in", "--day-ends", "7:00")
    assert chosen[1][0] == (iso("06-01 07:00"), iso("06-02 07:00"), 0.6)


def test_a_daily_counter_loses_what_fell_before_a_midnight_that_it_missed(saved):
    rows = ("06-13 19:45,0", "06-13 20:00,0.05", "06-14 08:00,0.52", "06-14 08:15,0.52")
    total, readings = read(saved("Date,Daily Rain (in)\n" + "".join(f"2026-{r}\n" for r in rows)))
    assert (total, readings[1]) == (0.57, (iso("06-13 20:00"), iso("06-14 00:00"), None))


@pytest.mark.parametrize("newest_first", [False, True])
def test_the_hour_that_autumn_repeats_is_two_hours(saved, newest_first):
    clocks = ["00:30", "01:00", "01:30", "01:00", "01:30", "02:00"]
    rows = [
        f"2026-11-01 {clock},{n}\n" for clock, n in zip(clocks, (0, 0.1, 0, 0.2, 0, 0), strict=True)
    ]
    _, readings = read(saved("Time,Rain (in)\n" + "".join(rows[:: -1 if newest_first else 1])))
    assert [(end[11:], inches) for _, end, inches in readings if inches] == [
        ("01:00:00-05:00", 0.1),
        ("01:00:00-06:00", 0.2),
    ]


def test_a_clock_that_does_not_skip_springs_hour_is_on_standard_time(saved):
    rows = "".join(f"2026-03-08 0{hour}:00,0.{hour % 2}\n" for hour in range(1, 6))
    _, readings = read(saved(f"Time,Rain (in)\n{rows}"))
    assert (len(readings), readings[-1][1]) == (5, iso("03-08 06:00"))


def test_usgs_tab_separated_download(saved):
    lines = ["# Data for 1 site", "agency_cd site_no datetime tz_cd 1234_00045 1234_00045_cd"]
    lines += ["5s 15s 20d 6s 14n 10s"]
    lines += [f"USGS 054 2026-06-13T10:{m} EDT {n} P" for m, n in (("00", 0.1), ("15", "Eqp"))]
    _, readings = read(saved("\n".join(line.replace(" ", "\t") for line in lines)))
    assert [reading[1:] for reading in readings] == [
        (iso("06-13 09:00"), 0.1),
        (iso("06-13 09:15"), None),
    ]


def test_a_file_past_the_limit_is_refused_unread(saved):
    with (path := saved(CLEAN)).open("r+b") as file:
        file.truncate(TABLE_LIMIT + 1)
    assert "100 MB at most" in fail("rain", "read", path)


def lines(text):
    return text.replace(" / ", "\n")


def hourly(heading, *amounts):
    return f"Time,{heading}\n" + "".join(
        f"2026-06-15 {n + 1:02}:00,{a}\n" for n, a in enumerate(amounts)
    )


TOTALS = {
    "a remark in the heading": (
        "Date,Rainfall (inspect if 0.5 in or more) / 6/15/2026,0.62 / 6/16/2026,0.1",
        0.72,
    ),
    "a remark, whole inches": ("Date,Rain (to nearest 0.01 in) / 6/15/2026,1 / 6/16/2026,0", 1),
    "beside its total": (
        "Date,Rain since last reading (in),Total rain (in) / 6/15/2026,0.2,0.2 / 6/16/2026,0,0.2",
        0.2,
    ),
    "beside a forecast": ("Date,Forecast Rain (in),Gauge Reading (in) / 6/15/2026,0.1,0.8", 0.8),
    "beside a flag": ("Date,Rain >= 0.5 in,Amount (in) / 6/15/2026,1,0.62 / 6/16/2026,0,0.1", 0.72),
    "a total that slips": (hourly("Cumulative Rain (in)", 12.30, 12.31, 12.30, 12.31), 0.01),
    "a total that drops out": (hourly("Cumulative Rain (in)", 12.30, 0, 12.30, 12.31), 0.01),
    "a total that is reset": (hourly("Cumulative Rain (in)", 12.30, 0, 0.2), 0.2),
    "steady rain": (hourly("Rain (in)", 0, 0.1, 0.1, 0.1, 0.1, 0.1, 0), 0.5),
    "a dated total": (
        "Date,Rain (in),Notes / 6/27/2026,0.1, / 6/28/2026,0.2, / 6/30/2026,0.3,Monthly total",
        0.3,
    ),
    "a weekend's total": (
        "Date,Rain (in),Notes / 6/26/2026,0.2, / 6/27/2026,0, / 6/29/2026,0.4,Weekend total",
        0.6,
    ),
    "an overnight total": (
        "Date,Rain (in),Notes / 6/14/2026,0, / 6/15/2026,0.6, / 6/16/2026,0, / 6/17/2026,0.6,overnight total",
        1.2,
    ),
    "a total on every row": (
        hourly("Rain (in),Type", *(f"{n},Hourly total" for n in (0.1, 0.1, 0.2, 0))),
        0.4,
    ),
    "tips in one minute": (
        "Time,Rain (in) / 2026-06-14 09:00,0"
        + " / 2026-06-15 01:01,0.01" * 3
        + " / 2026-06-15 01:02,0.01",
        0.04,
    ),
    "rain through midnight": (
        "Date,Daily Rain (in) / 2026-06-14 23:25,0 / 2026-06-14 23:55,0.2 / 2026-06-15 00:25,0.3",
        0.5,
    ),
    "local midnight in another offset": (
        "Date,Daily Rain (in) / 2026-06-15T10:00+05:30,0 / 2026-06-15T10:15+05:30,0.45 / 2026-06-15T10:45+05:30,0.1",
        0.55,
    ),
    "daily, read twice once": (
        "Date,Daily Rainfall (in) / 6/15/2026 07:00,0.6 / 6/16/2026 07:00,0.7 / 6/16/2026 11:00,0.1 / 6/17/2026 07:00,0",
        1.4,
    ),
    "days not filled in": ("Date,Time,Rain (in) / 6/15/2026,7:00 AM,0.1 / 6/16/2026,,", 0.1),
}


@pytest.mark.parametrize("case", TOTALS)
def test_totals_that_are_easy_to_get_wrong(saved, case):
    assert read(saved(lines(TOTALS[case][0])))[0] == TOTALS[case][1]


SPANS = {
    "read twice a day": (
        "Date,Rain (in) / 6/14/2026 07:00,0 / 6/14/2026 12:00,0 / 6/15/2026 07:00,0.6 / 6/15/2026 12:00,0",
        "06-14 12:00",
        "06-15 07:00",
    ),
    "from and to": (
        "From,To,Rain (in) / 6/15/2026 07:00,6/19/2026 07:00,0.6",
        "06-15 07:00",
        "06-19 07:00",
    ),
    "started and stopped": (
        "Date,Time Rain Started,Time Rain Stopped,Rain (in) / 6/15/2026,2:00 PM,4:00 PM,0.6",
        "06-15 14:00",
        "06-15 16:00",
    ),
    "four columns": (
        "Start Date,Start Time,End Date,End Time,Rain (in) / 6/15/2026,2:00 PM,6/16/2026,4:00 AM,0.6",
        "06-15 14:00",
        "06-16 04:00",
    ),
    "overnight": (
        "Date,Start,End,Rain (in) / 6/15/2026,10:00 PM,2:00 AM,0.6",
        "06-15 22:00",
        "06-16 02:00",
    ),
    "AM and PM apart": (
        "Date,Time,AM/PM,Rain (in) / 6/15/2026,7:00,AM,0 / 6/15/2026,3:30,PM,0.6",
        "06-15 07:00",
        "06-15 15:30",
    ),
    "past midnight": (
        "Date,Time,Rain (in) / 6/15/2026,11:30 PM,0 / ,12:00 AM,0 / ,12:30 AM,0.6",
        "06-16 00:00",
        "06-16 00:30",
    ),
    "minutes apart": (
        "Year,Month,Day,Hour,Minute,Rain (in) / 2026,6,15,7,0,0 / 2026,6,15,7,5,0.6",
        "06-15 07:00",
        "06-15 07:05",
    ),
    "a zone in the heading": (
        "Time (EDT),Rain (in) / 2026-06-15 02:00,0 / 2026-06-15 03:00,0.6",
        "06-15 01:00",
        "06-15 02:00",
    ),
    "only the wet hours": (
        "STATION,DATE,HPCP / 1,20260601 01:00,0 in / 1,20260617 03:00,0.6 in / 1,20260624 09:00,0.3 in",
        "06-17 02:00",
        "06-17 03:00",
    ),
    "a logger's day": (
        "TIMESTAMP,RECORD,Rain_in_Tot / 2026-06-15 00:00:00,1,0.6 / 2026-06-16 00:00:00,2,0",
        "06-14 00:00",
        "06-15 00:00",
    ),
    "another thing's time": (
        "Date,Time of high gust,Rain (in) / 2026-06-15,14:10,0.6",
        "06-15 00:00",
        "06-16 00:00",
    ),
    "standard time": (
        "Date/Time (LST),Rain (in) / 2026-06-15 01:00,0 / 2026-06-15 02:00,0.6",
        "06-15 02:00",
        "06-15 03:00",
    ),
    "a zone in the title": (
        "All times UTC / Time,Rain (in) / 2026-06-15 06:00,0 / 2026-06-15 07:00,0.6",
        "06-15 01:00",
        "06-15 02:00",
    ),
}


@pytest.mark.parametrize("case", SPANS)
def test_times_that_are_easy_to_get_wrong(saved, case):
    content, start, end = SPANS[case]
    assert (iso(start), iso(end), 0.6) in read(saved(lines(content)))[1]


SLIPS = {
    "a plateau": (hourly("Rain (in)", 0, 0.1, 0.2, 0.3, 0.3, 0.3, 0.3, 0), "--amounts"),
    "the month's so far": (
        "Date,Rain this month (in) / 6/15/2026,0.2 / 6/16/2026,0.2 / 6/17/2026,0.6",
        "--amounts",
    ),
    "a total that holds": (hourly("Precip. Accum. (in)", 0, 0.2, 0.2, 0.2, 0), "--amounts"),
    "a long plateau": (hourly("Rain (in)", 0, *[0.03] * 9, 0), "--amounts"),
    "rain lost at midnight": (
        "Time,Daily Rain (in),Yearly Rain (in) / 2026-05-14 22:00,0,20 / 2026-05-14 23:00,0.2,20.2 / 2026-05-15 00:00,0,20.4 / 2026-05-15 01:00,0.2,20.6",
        "“Yearly Rain (in)” 0.60 in",
    ),
    "days that end at some hour": (
        "Days are 24 hours ending at 1200 UTC / Date,ppt (inches) / 2026-06-15,0.6",
        "--day-ends",
    ),
    "a rolling total": (hourly("24 Hour Rain (in)", 0, 0.1, 0.1, 0), "figures overlap"),
    "a minor washout": ("Date,Rain (in),Notes / 6/14/2026,0.1, / 6/15,0.8,minor washout", "Line 3"),
    "read by Max": ("Date,Rain (in),By / 6/14/2026,0.1,Max / ,0.6,Max", "Line 3"),
    "a merged heading": ("Date,Rain (in), / ,AM,PM / 6/15/2026,0.1,0.5", "column with no heading"),
    "a second table": (
        "Date,Rain (in) / 6/15/2026,0.6 / Date,Rain (mm) / 7/15/2026,12",
        "second table",
    ),
    "side by side": (
        "Date,Rain (in),,Date,Rainfall (in) / 6/15/2026,0.6,,7/15/2026,0",
        "side by side",
    ),
    "two depths": ("Date,Rain (in),Gauge reading (in) / 6/15/2026,0.1,0.8", "--column"),
    "times in words": (
        "Date,Time,Rain (in) / 6/15/2026,early,0 / 6/16/2026,late,0 / 6/17/2026,7:00,0",
        "Line 2",
    ),
    "no PM": (
        "Date,Time,Rain (in) / 6/15/2026,7:00,0 / 6/15/2026,3:30,0.4 / 6/16/2026,7:00,0",
        "AM or PM",
    ),
    "last year's date": (
        "Date,Rain (in) / 12/31/2025,0.1 / 1/1/2025,0.6 / 1/2/2026,0",
        "Check its year",
    ),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_slips_that_would_change_the_rain_are_named(saved, slip):
    assert SLIPS[slip][1] in fail("rain", "read", saved(lines(SLIPS[slip][0])))


@pytest.mark.parametrize(
    "content",
    [
        "Date,Daily Rain (in) / 2026-06-14 12:00,0 / 2026-06-14 12:05,0 / 2026-06-15 09:00,0 / 2026-06-15 09:05,0",
        "Date,Rain (in) / 2026-05-14 07:00,0 / 2026-06-15 07:00,0",
        "Date,Time,Station Number,Gauge Catch in. / 6/15/2026,7:00 AM,WI-1,0.1 / 6/20/2026,7:00 AM,WI-1,0",
    ],
)
def test_time_that_nothing_watched_is_not_dry(saved, content):
    assert None in [inches for *_, inches in read(saved(lines(content)))[1]]


VALUE = ["--column", "VALUE", "--unit", "in"]


@pytest.mark.parametrize(
    ("name", "options", "total", "wet"),
    [
        ("local-and-utc.csv", ["--unit", "in"], 0.30, ["09-14 16:30", "09-14 17:30"]),
        ("hobo-labelled.csv", ["--tip", "0.01in"], 0.06, None),
        ("counter-spike.csv", [], 0.02, ["09-14 10:30", "09-14 10:35"]),
        ("counter-wobble.csv", [], 0.35, None),
        ("counter-overnight.csv", [], 0.71, ["09-14 14:15", "09-14 23:30", "09-15 09:30"]),
        ("rate-at-hourly-step.csv", [], 0.60, None),
        ("german-columns.csv", [], round(14 / 25.4, 6), None),
        ("minute-of-day-same.csv", VALUE, 0.06, None),
        ("minute-of-day.csv", VALUE, 0.55, ["09-14 10:15", "09-14 10:30"]),
        (
            "davis-fixed-width.txt",
            ["--unit", "in"],
            0.55,
            ["09-14 10:30", "09-14 11:00", "09-14 11:30"],
        ),
    ],
)
def test_files_that_were_misread_give_their_right_totals(name, options, total, wet):
    found, readings = read(INPUTS / f"rain-{name}", *options)
    assert found == total
    assert wet is None or [end for _, end, inches in readings if inches] == [*map(iso, wet)]
    assert "overnight" in name or None not in [inches for *_, inches in readings]


def test_files_that_were_misread_ask_the_right_question():
    for options in ([], ["--unit", "in"]):
        assert "Give --tip" in fail("rain", "read", INPUTS / "rain-hobo-labelled.csv", *options)
    assert "a grid with a column for each month" in fail(
        "rain", "read", INPUTS / "rain-month-grid.csv"
    )
    assert "Line 5: the total jumps" in succeed("rain", "read", INPUTS / "rain-counter-spike.csv")


def test_every_guess_can_be_overruled(saved):
    odd = saved(
        "Zeit;Wert;Rain (in)\nWann;Menge;x\n"
        + "".join(f"2026-06-{d} 07:00;{n};9\n" for d, n in ((12, 25), (13, 0), (14, 150)))
    )
    options = ["--heading-row", "2", "--role", "Menge=rain", "--role", "C=skip", "--tip", "0.01in"]
    assert read(odd, *options) == (1.75, READINGS)
    bare = saved(CLEAN.partition("\n")[2])
    assert read(bare, "--column", "B", "--unit", "in") == (1.75, READINGS)
    assert "--role: Give a heading" in fail("rain", "read", bare, "--role", "B=snow")
    assert "--heading-row: That line" in fail("rain", "read", bare, "--heading-row", "90")
    assert "each taken for “Rain”" in fail(
        "rain", "read", bare, "--role", "A=rain", "--role", "B=rain"
    )
    in_mm = ["--unit", "mm", "--overrule-unit", "yes"]
    assert read(saved(CLEAN), *in_mm)[0] == round(1.75 / 25.4, 6)
    days = saved(dated("2026-06-12", "2026-06-13", "2026-06-14"))
    assert read(days, "--day-ends", "7:00") == (1.75, READINGS)
    zulu = saved(CLEAN.replace("07:00", "07:00Z"))
    assert read(zulu)[1][0][1] == iso("06-12 02:00")
    assert read(zulu, "--overrule-zone", "yes") == (1.75, READINGS)


def test_a_column_that_the_files_running_total_contradicts_is_asked_about(saved):
    rows = [(0, 0), (0.04, 0.1), (0, 0.3), (0.12, 0.6)]
    content = hourly("Pluie (in),Daily Rain (in)", *(f"{a},{b}" for a, b in rows))
    assert "“Pluie (in)” 0.16 in, and “Daily Rain (in)” 0.60 in" in fail(
        "rain", "read", saved(content)
    )
    agreeing = hourly("Pluie (in),Daily Rain (in)", "0,0", "0.1,0.1", "0.2,0.3", "0,0.3")
    assert read(saved(agreeing))[0] == 0.3


def test_dates_at_midnight_utc_are_those_dates(saved):
    days = read(saved(dated(*(f"2026-06-{day}T00:00:00Z" for day in (12, 13, 14)))))[1]
    assert days[0] == (iso("06-12 00:00"), iso("06-13 00:00"), 0.25)


def test_rain_that_cannot_fall_so_fast_is_unknown(saved):
    rows = "".join(f"2026-06-13 10:{5 * n:02},{a}\n" for n, a in enumerate((0, 0.1, 6.5, 0)))
    path = saved(f"Time,Rain (in)\n{rows}")
    assert [inches for *_, inches in read(path)[1]] == [0, 0.1, None, 0]
    assert "Line 4: 6.50 in is more than can fall" in succeed("rain", "read", path)


def test_one_stray_cell_far_out_in_a_workbook_is_refused(saved):
    far = workbook(sheet(), stray="XFD1000000")
    assert "stray cell" in fail("rain", "read", saved(far))
