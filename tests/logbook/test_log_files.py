"""Log files: audit, import and export."""

import json

import pytest

from inspector.models.tables import EntryRow, Site
from inspector.rules.rain.sources import RADAR
from tests.support.commands import fail, run, saved, succeed
from tests.support.logs import at, entry, iso, log, reading
from tests.support.town import CREW, PROFILE

SAMPLE = log(
    entry("work_started", "05-20 07:00"),
    entry("inspection", "05-22 09:00", id="i", author="Someone Else"),
    entry("defect", "05-22 09:00", id="../a b/?#", note="Peña\x1b[2J"),
    rain=[reading("05-21 14:00", "05-21 15:00", 0.62), reading("05-21 15:00", "05-21 16:00", None)],
)


def audit(path):
    return json.loads(succeed("audit", path, "--json"))["duties"]


def live_site(town, feed):
    """With a revised storm, an unknown hour, a correction and a change of calendar."""
    town.start_work()
    feed.rain(at("06-02 03:00"), 0.3)
    feed.rain(at("06-02 04:00"), 0.3)
    feed.rain(at("06-02 05:00"), None)
    town.tick("06-02 06:00")
    feed.rain(at("06-02 03:00"), 0.55)
    town.tick("06-02 13:00")
    town.add("inspection", corrects=town.add("inspection", earth_worked=True), phase="Paving")
    town.change_site("staff", calendars=[{"weekdays": ["mon"]}])
    return town.get("log")


def test_an_audit_of_the_export_gives_what_the_product_showed(town, feed, tmp_path):
    exported = live_site(town, feed)
    assert audit(saved(tmp_path, exported)) == town.duties()
    assert [r["end"] for r in exported["rain"] if r["inches"] is None] == [
        "2026-06-02T10:00:00+00:00"
    ]
    assert [r["earlier"][0]["inches"] for r in exported["rain"] if "earlier" in r] == [0.3]


@pytest.fixture
def elsewhere(places, empty_database, open_town, clock):
    """Start another installation, which the commands then use."""

    def start():
        places.move(empty_database)
        return open_town(clock).with_cast()

    return start


@pytest.mark.long
def test_an_import_keeps_a_chain_that_verifies(town, feed, tmp_path, elsewhere):
    exported, duties = live_site(town, feed), town.duties()
    other = elsewhere()
    copy = succeed("import", saved(tmp_path, exported), "--member", CREW.upper())
    assert other.get("log", copy)["chain"][:-1] == exported["chain"]
    assert other.duties(site=copy) == duties
    for each in (town, other):
        each.tick("06-02 14:00")
    assert other.duties(site=copy) == town.duties(), "the feed's hours are not counted twice"
    other.add("work", site=copy)
    onward = saved(tmp_path, other.get("log", copy))
    elsewhere()
    done = run("import", onward)
    assert (done.stderr, len(done.stdout.split())) == ("", 1)


def test_a_log_that_is_here_already_is_refused_by_its_sites_name(town, tmp_path, elsewhere):
    town.start_work()
    exported = town.get("log")
    town.change_site("staff", name="Renamed")
    for data in (exported, exported | {"chain": []}):
        assert f"here, as 'Renamed' ({town.site})" in fail("import", saved(tmp_path, data))
    other = elsewhere()
    for data in (exported, SAMPLE, log(name="Empty"), log(*SAMPLE["entries"], name="Next door")):
        first = succeed("import", saved(tmp_path, data))
        assert f"({first})" in fail("import", saved(tmp_path, data))
    longer = SAMPLE | {"entries": [*SAMPLE["entries"], entry("work", "05-23 07:00")]}
    assert "already here" in fail("import", saved(tmp_path, longer))
    assert (len(town.rows(Site)), len(other.rows(Site))) == (1, 5)


@pytest.mark.long
@pytest.mark.parametrize(
    "tamper",
    [
        lambda data: data["entries"][0].update(number="forged"),
        lambda data: data["chain"][1].update(sealed=data["chain"][1]["sealed"] + " "),
        lambda data: (data["chain"].pop(2), data["entries"].pop(1)),
        lambda data: data["site"].update(tracked_from=iso("06-02 00:00")),
    ],
    ids=["entry", "sealed text", "deletion", "site"],
)
def test_a_chain_that_does_not_verify_is_marked_as_imported(
    town, feed, tmp_path, tamper, elsewhere
):
    data = live_site(town, feed)
    tamper(data)
    town = elsewhere()
    done = run("import", saved(tmp_path, data))
    assert "chain was not kept" in done.stderr
    assert (
        "author as stated" in town.browser("staff").get(f"/sites/{done.stdout.strip()}/log").words
    )


def test_an_import_gives_the_duties_of_its_file_and_pages_that_open(town, tmp_path):
    path = saved(tmp_path, SAMPLE)
    town.site = succeed("import", path, "--member", CREW)
    assert town.duties() == audit(path)
    assert town.entries("inspection")[0]["author"] == "Someone Else"
    browser = town.browser()
    for link in town.page("/duties").page.select("table a") + town.page().page.select(
        ".timeline a"
    ):
        assert browser.get(link["href"]).status_code == 200


def test_an_imported_dry_hour_overrules_the_feeds_wet_one(town, feed, tmp_path):
    rain = [reading("05-01 14:00", "05-01 15:00", 0), reading("05-31 14:00", "05-31 15:00", 0)]
    data = log(
        entry("work_started", "04-20 07:00"),
        rain=[one | {"source": RADAR} for one in rain],
        latitude=PROFILE["latitude"],
        longitude=PROFILE["longitude"],
    )
    town.site = succeed("import", saved(tmp_path, data), "--member", CREW)
    feed.rain(at("05-28 15:00"), 0.9)
    feed.rain(at("05-31 15:00"), 0.9)
    town.tick("06-01 13:00")
    opened = [duty["opened"] for duty in town.duties() if duty["rule"] == "whitewater.rain"]
    assert opened == [iso("05-28 15:00")]


@pytest.mark.parametrize(
    ("data", "arguments", "cause"),
    [
        (SAMPLE | {"rain": [*SAMPLE["rain"], {"source": "gauge"}]}, [], "rain[2].start: This is"),
        (SAMPLE, ["--member", "nobody@example.org"], "Nobody has the address"),
        (SAMPLE, ["--member", "staff@example.org"], "City staff"),
        (
            log(
                entry("permit_issued", "04-01 10:00"),
                entry("permit_extended", "05-01 10:00", until="2028-01-01"),
            ),
            [],
            "180 days",
        ),
    ],
)
def test_an_import_is_whole_or_not_at_all(town, tmp_path, data, arguments, cause):
    assert cause in fail("import", saved(tmp_path, data), *arguments)
    assert (len(town.rows(Site)), len(town.rows(EntryRow))) == (1, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_an_editor_saved_it(clock, tmp_path, encoding):
    expected = audit(saved(tmp_path, SAMPLE))
    text = json.dumps(SAMPLE, ensure_ascii=False, indent=2).replace("\n", "\r\n")
    assert audit(saved(tmp_path, text.encode(encoding))) == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b'{"format": 1,\n"site": }', "line 2, column 9"),
        (b'{"format": 1, "format": 1}', "given twice"),
        (SAMPLE | {"format": 2}, "format"),
        (log(timezone="Central"), "site.timezone: Give a time zone"),
        (log(rulebooks=["madison"]), "no rulebook 'madison'"),
        (
            log(
                more={
                    "city": {
                        "values": [
                            {
                                "rule": "whitewater.rain",
                                "name": "window_hours",
                                "value": 1e-12,
                                "since": "2026-01-01",
                            }
                        ]
                    }
                }
            ),
            "a whole number from 1 to 3650",
        ),
        (log(latitude=42.8), "both latitude and longitude"),
        (log(entry("inspection", id="i", at="June 3")), "entry 'i', at: Give a date and time"),
        (log(entry("repair", id="r", ref="gone")), "entry 'r', ref: This log has no entry 'gone'"),
        (log(rain=[reading("06-02 15:00", "06-02 14:00", 1)]), "rain[0].end"),
        (log(rain=[reading("06-02 14:00", "06-02 15:00", "")]), "rain[0].inches"),
    ],
)
@pytest.mark.usefixtures("empty_database")
def test_a_bad_file_gets_one_line_that_names_the_cause(tmp_path, data, cause):
    for command in ("audit", "import"):
        assert cause in fail(command, saved(tmp_path, data))


def test_a_missing_file_or_a_bad_time_gets_one_line(tmp_path):
    assert "No such file" in fail("audit", tmp_path / "none.json")
    assert "--at" in fail("audit", saved(tmp_path, SAMPLE), "--at", "2026-06-01")


def test_the_table_is_readable_and_cannot_steer_the_terminal(clock, tmp_path):
    table = succeed("audit", saved(tmp_path, SAMPLE))
    assert "Prairie View, as of Mon, Jun 1, 2026, 12:00 PM CDT" in table
    assert "0.62 in of rain on Thu, May 21" in table
    assert "\x1b" not in table
