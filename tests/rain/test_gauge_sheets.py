"""A gauge's readings come from all its standing files, and a later file wins for its span."""

import pytest

from inspector.duties.load import load_state
from inspector.duties.readings import LONG_AGO
from inspector.duties.unknown_rain import every_reading
from inspector.models.tables import Site
from tests.rain.test_gauges import audit_agrees, preview, upload
from tests.support.logs import at, entry
from tests.support.tables import questions


def sheet(*rows, title=""):
    return f"{title}\nDate,Rain (in)\n" + "".join(f"2026-05-{row}\n" for row in rows)


FIRST = ("18 07:00,0", "19 07:00,0.1", "20 07:30,0.6")


@pytest.fixture(autouse=True)
def _work_has_started(town):
    town.start_work("05-10 07:00")


def readings(town):
    with town.runtime.database.read() as db:
        site = db.get(Site, town.site)
        state = load_state(db, site, at("06-01 13:00"))
        found = [r for r in every_reading(db, site, state, LONG_AGO) if r.entry]
    day = "{:%d %R}".format
    return [
        (day(state.local(r.start)), day(state.local(r.end)), r.inches and float(r.inches))
        for r in found
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_one_sheet_follows_another(town, tmp_path, order):
    for rows in (FIRST, ("21 07:00,0.2", "22 07:00,0"))[::order]:
        upload(town, sheet(*rows))
    assert readings(town)[2:4] == [("19 07:00", "20 07:30", 0.6), ("20 07:30", "21 07:00", 0.2)]
    assert audit_agrees(town, tmp_path)


@pytest.mark.long
@pytest.mark.parametrize(
    "rows",
    [
        (*FIRST[:2], "20 07:00,0.6"),
        (*FIRST[:2], "20 09:00,0.6"),
        ("18 06:00,0", *FIRST[1:]),
        ("18 08:00,0", *FIRST[1:]),
        (*FIRST[:2], "19 18:00,0.5", "20 07:30,0.1"),
        (*FIRST[:2], "20 07:30,"),
        (FIRST[0], FIRST[2]),
    ],
)
def test_a_corrected_sheet_stands_as_if_it_were_the_only_one(town, tmp_path, rows):
    upload(town, sheet(*rows))
    alone, duties = readings(town), [duty["due"] for duty in town.duties("rain")]
    town.add("void", ref=town.entries("rain_file")[0]["id"])
    upload(town, sheet(*FIRST))
    upload(town, sheet(*rows))
    assert (readings(town), [duty["due"] for duty in town.duties("rain")]) == (alone, duties)
    assert audit_agrees(town, tmp_path)


def test_voiding_a_superseded_sheet_keeps_the_storm(town, tmp_path):
    upload(town, sheet(*FIRST))
    (storm,) = town.duties("rain")
    town.go("06-03 12:00")
    upload(town, sheet(*FIRST, "21 07:00,0"))
    town.add("void", "06-03 12:00", ref=town.entries("rain_file")[0]["id"])
    assert [(d["key"], d["cite_after"]) for d in town.duties("rain")] == [
        (storm["key"], storm["cite_after"])
    ]
    assert audit_agrees(town, tmp_path)


OTHER = ("18 07:00,0", "19 07:00,0.2", "20 07:30,0.3")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("next_read", ["20 09:30", "20 16:00"])
def test_a_sheet_that_starts_later_that_day_takes_no_storm_away(town, next_read, order):
    for rows in (FIRST, (f"{next_read},0.05", "21 16:00,0"))[::order]:
        upload(town, sheet(*rows))
    assert readings(town)[2:4] == [("19 07:00", "20 07:30", 0.6), ("20 07:30", next_read, 0.05)]


def test_a_short_file_leaves_the_days_total_around_it(town):
    upload(town, sheet(*FIRST))
    upload(town, sheet("19 19:00,0", "19 19:30,0", "19 20:00,0"))
    assert ("19 07:00", "20 07:30", 0.6) in readings(town)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("North pond gauge", "South pond gauge"),
        ("gauge1", "gauge2"),
        ("Corrected gauge log", "Final gauge log"),
    ],
)
def test_file_names_alone_never_decide_that_rain_is_replaced_or_kept(town, one, other):
    upload(town, sheet(*FIRST), name=f"{one}.csv")
    client, address = preview(town, sheet(*FIRST[:2], "20 07:30,0.3"), name=f"{other}.csv")
    assert "Which gauge is it?" in next(iter(questions(client.get(address))))


@pytest.mark.parametrize("where", ["title", "heading"])
def test_two_named_gauges_stay_apart(town, where):
    for gauge, rows in (("North gauge", FIRST), ("South gauge", OTHER)):
        content = sheet(*rows, title=f"{gauge}, May" * (where == "title"))
        content = content.replace("Rain", gauge) if where == "heading" else content
        upload(town, content, name="rain.csv")
    assert [file["gauge"] for file in town.entries("rain_file")] == ["North gauge", "South gauge"]
    assert len(town.duties("rain")) == 1


def test_a_file_that_may_be_another_gauges_is_asked_about(town):
    upload(town, sheet(*FIRST), name="trailer-may.csv")
    client, address = preview(town, sheet(*OTHER), name="pond.csv")
    assert list(questions(client.get(address)).values()) == [
        ["“Gauge sheet”, whose figures it corrects", "Another gauge, “pond”"]
    ]
    upload(town, sheet(*OTHER), "&gauge=pond", name="pond.csv")
    upload(town, sheet("25 07:00,0"), name="pond 2.csv")
    assert [file["gauge"] for file in town.entries("rain_file")] == ["Gauge sheet", "pond", "pond"]


@pytest.mark.long
def test_a_crews_file_cannot_replace_the_citys(town):
    upload(town, sheet(*FIRST), by="staff")
    assert "could not void" in upload(town, sheet(*OTHER), "&gauge=Gauge sheet").words
    upload(town, sheet(*OTHER))
    theirs, own = town.entries("rain_file")
    assert (own["gauge"], len(town.duties("rain"))) == ("Gauge sheet 2", 1)
    posted = entry(
        "rain_file", **{name: theirs[name] for name in ("name", "file", "gauge", "covers")}
    )
    reply = town.api().post(f"/api/v1/sites/{town.site}/entries", json={"entries": [posted]})
    assert reply.status_code == 403


def test_the_preview_has_a_chart_and_the_wettest_day(town):
    client, address = preview(town, sheet(*FIRST, "21 07:00,", "22 07:00,0"))
    reply = client.get(address)
    assert "0.70 in of rain Wettest day: 0.60 in on May 20, 2026" in reply.words
    assert [len(reply.page.select(f".chart {shape}")) for shape in (".amount", "rect.unknown")] == [
        2,
        1,
    ]
