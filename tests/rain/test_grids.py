"""The rain job with MRMS on, against a loopback bucket."""

import json
import shutil
from collections import Counter
from datetime import datetime, timedelta

import pytest

from inspector.core.calendar import top_of_hour
from inspector.core.runtime import Runtime, utc_now
from inspector.core.settings import MRMS_BUCKET, load_settings
from inspector.jobs.job import JobContext
from inspector.models.tables import Cell, FeedDay, ReadingRow
from tests.ops.test_wrong_clock import clock_off
from tests.rain.test_feeds import ADMIN, choose
from tests.rain.test_grid_files import BAD
from tests.support.commands import eventually, printed, run, saved, started, succeed
from tests.support.grids import HOUR, REAL_CONUS, grid_file, real, redated
from tests.support.logs import at, contract, entry, iso
from tests.support.mail import text_of
from tests.support.town import CREW, PERMITTEE, PROFILE, digest

HERE, THERE = (42.8336, -88.7323), (43.5336, -88.7323)


@pytest.fixture
def use(town, monkeypatch):
    """Change the feeds' settings, as a restart would."""

    def restart(**addresses):
        for name, url in addresses.items():
            monkeypatch.setenv(f"INSPECTOR_{name.upper()}_URL", url)
        town.context = JobContext.of(Runtime.open(load_settings()))

    return restart


@pytest.fixture
def grids(bucket, use):
    use(mrms=bucket.url)
    return bucket


def hour(town, end, site=None):
    """Return an hour's figures in the exported log, oldest first, as (inches, via)."""
    found = [r for r in town.get("log", site)["rain"] if at(end) == at_of(r["end"])]
    assert len(found) <= 1
    return [(v["inches"], v.get("via")) for r in found for v in (*r.get("earlier", ()), r)]


def at_of(text):
    return datetime.fromisoformat(text)


def unknown(town, site=None):
    return [r["end"] for r in town.get("log", site)["rain"] if r["inches"] is None]


def subjects(smtp):
    return [message["Subject"] for message in smtp.to(CREW)]


def audits_the_same(town, tmp_path):
    audited = json.loads(succeed("audit", saved(tmp_path, town.get("log")), "--json"))["duties"]
    return contract(audited) == contract(town.duties())


def test_pass_1_opens_the_duty_at_once_and_pass_2_revises_it(town, grids, feed, smtp, tmp_path):
    town.start_work()
    grids.rain(at("06-01 13:00"), {HERE: 12.7}, [1])
    grids.rain(at("06-01 13:00"), {HERE: 25.4}, [2])
    town.tick("06-01 13:15")
    assert town.duties("rain") == []
    town.tick("06-01 13:16")
    assert [duty["due"] for duty in town.duties("rain")] == [iso("06-02 13:00")]
    town.tick("06-01 14:00")
    assert hour(town, "06-01 13:00") == [(0.5, "MRMS Pass 1"), (1.0, "MRMS Pass 2")]
    (wet,) = [r for r in town.get("log")["rain"] if r["inches"]]
    files = [digest(grids.files["CONUS", number, at("06-01 13:00")]) for number in (1, 2)]
    assert [wet["earlier"][0]["grid"], wet["grid"]] == files
    assert all(reading["grid"] for reading in town.get("log")["rain"]), "dry hours too"
    assert ["0.50 in of rain" in subject for subject in subjects(smtp)] == [True]
    assert (set(Counter(grids.fetched).values()), feed.asked["stage4"]) == ({1}, [])
    assert audits_the_same(town, tmp_path)


def test_a_log_keeps_its_grids_digests_when_imported(town, grids, tmp_path):
    town.start_work()
    grids.rain(at("06-01 09:00"), {HERE: 3})
    town.tick()
    rain = town.get("log")["rain"]
    log = {"format": 1, "site": PROFILE | {"name": "Other"}, "entries": [], "rain": rain}
    assert town.get("log", succeed("import", saved(tmp_path, log)).splitlines()[-1])["rain"] == rain


@pytest.mark.long
@pytest.mark.parametrize(
    ("first", "second", "figures"),
    [
        (0, 12.7, [(0, "MRMS Pass 1"), (0.5, "MRMS Pass 2")]),
        (12.7, 0, [(0.5, "MRMS Pass 1"), (0, "MRMS Pass 2")]),
        (12.7, 12.7, [(0.5, "MRMS Pass 1")]),
        (12.7, None, [(0.5, "MRMS Pass 1")]),
        (None, 12.7, [(0.5, "MRMS Pass 2")]),
        (None, 0, [(0, "MRMS Pass 2")]),
        (0, None, [(None, None)]),
        (None, None, [(None, None)]),
    ],
)
def test_what_pass_2_does_to_pass_1(town, grids, first, second, figures):
    town.start_work()
    grids.rain(at("06-01 13:00"), {HERE: first}, [1])
    grids.rain(at("06-01 13:00"), {HERE: second}, [2])
    for when in ("13:20", "14:00", "15:00", "19:00"):
        town.tick(f"06-01 {when}")
    assert hour(town, "06-01 13:00") == figures
    assert len(town.duties("rain")) == (figures[-1][0] == 0.5)
    assert ("Rain unknown" in town.browser("staff").get("/").words) == (figures[-1][0] is None)


def test_a_dry_hour_stores_nothing_for_a_cell_and_touches_no_site(town, grids):
    town.start_work()
    town.tick()
    assert town.tick("06-01 13:20")["deadlines"].summary == "0 sites checked"
    assert town.rows(ReadingRow) == town.rows(FeedDay) == []
    assert [cell.next_read for cell in town.rows(Cell)] == [None]
    assert hour(town, "06-01 13:00") == [(0, "MRMS Pass 1")]


@pytest.mark.parametrize("kept", [True, False])
def test_a_site_added_later_has_its_own_rain_from_the_files_already_fetched(town, grids, kept):
    town.start_work()
    grids.rain(at("06-01 09:00"), {THERE: 15})
    town.tick()
    fetched = list(grids.fetched)
    if not kept:
        shutil.rmtree(town.runtime.settings.data / "grids")
    town.start_work(site=(later := town.add_site(latitude=THERE[0])))
    town.tick("06-01 12:01")
    assert (len(town.duties("rain", later)), town.duties("rain")) == (1, [])
    assert grids.fetched == fetched * (1 if kept else 2)


def test_an_hour_is_not_dry_for_a_cell_that_its_file_was_never_read_for(town, grids, feed):
    town.start_work()
    town.tick("06-01 16:00")
    shutil.rmtree(town.runtime.settings.data / "grids")
    grids.status = 500
    town.start_work(site=(later := town.add_site(latitude=THERE[0])))
    town.tick("06-01 16:01")
    assert (len(unknown(town, later)), unknown(town)) == (3, [])
    assert feed.asked["stage4"], "the holes go to Stage IV, whose zeros must wait"
    grids.status = 200
    town.tick("06-01 17:01")
    assert unknown(town, later) == []


@pytest.mark.long
def test_files_are_kept_for_two_days(town, grids):
    town.start_work()
    for when in ("06-01 12:00", "06-04 12:00"):
        town.tick(when)
    assert len(list((town.runtime.settings.data / "grids").iterdir())) == 49


@pytest.mark.long
@pytest.mark.parametrize("status", [None, 500, 503])
def test_it_catches_up_after_an_outage_of_its_own_or_the_buckets(town, grids, use, status):
    use(iem="off")
    town.start_work()
    town.tick()
    grids.rain(at("06-01 19:00"), {HERE: 6.4})
    grids.rain(at("06-01 20:00"), {HERE: 6.3})
    if status:
        grids.status = status
        town.tick("06-04 09:00")
        assert "Rain unknown" in town.browser("staff").get("/").words
    grids.status, grids.fetched = 200, []
    town.tick("06-04 12:00")
    (duty,) = town.duties("rain")
    assert (duty["opened"], duty["cite_after"]) == (iso("06-01 20:00"), iso("06-05 12:00"))
    assert (unknown(town), [number for _, number, _ in grids.fetched]) == ([], [2] * 72)
    assert "Rain unknown" not in town.browser("staff").get("/").words


@pytest.mark.long
@pytest.mark.parametrize("fault", ["cut", "short picture", "mis-dated", "JPEG 2000"])
def test_a_bad_file_is_unknown_with_its_cause_and_holds_up_no_other(town, grids, fault):
    town.start_work("06-01 02:00")
    for end in (at("06-01 08:00") + n * HOUR for n in range(3)):
        grids.files |= {("CONUS", number, end): BAD[fault][0]() for number in (1, 2)}
    grids.rain(at("06-01 15:00"), {HERE: 20})
    assert BAD[fault][1] in town.tick("06-01 16:00")["rain"].trouble[0]
    assert (len(unknown(town)), len(town.duties("rain"))) == (3, 1)
    fetched = len(grids.fetched)
    town.tick("06-01 16:01")
    assert len(grids.fetched) == fetched
    assert BAD[fault][1] in town.browser("admin").get("/admin/status").words
    grids.files.clear()
    town.tick("06-01 16:20")
    assert unknown(town) == []
    assert BAD[fault][1] not in town.browser("admin").get("/admin/status").words


def test_a_bucket_that_will_not_list_is_asked_for_the_usual_names(town, grids):
    grids.listing_status = 403
    town.start_work()
    grids.rain(at("06-01 09:00"), {HERE: 20})
    assert town.tick()["rain"].trouble == []
    assert len(town.duties("rain")) == 1


@pytest.mark.long
@pytest.mark.parametrize(
    ("domain", "place"), [("HAWAII", (21.313, -157.863)), ("CARIB", (18.473, -66.113))]
)
def test_a_file_named_just_before_midnight_is_that_hours(town, grids, feed, domain, place):
    town.start_work("05-28 07:00", site := town.add_site(latitude=place[0], longitude=place[1]))
    time = at("05-28 18:58")
    area = (int(place[0]) + 1, int(place[1]) - 1, 100, 100)
    grids.files[domain, 2, time] = grid_file(time, {place: 20}, area)
    town.tick()
    assert [duty["opened"] for duty in town.duties("rain", site)] == [iso("05-28 19:00")]
    assert feed.asked["stage4"] == [], "it does not reach there"


def test_stage4_fills_a_hole_at_twelve_past_and_mrms_replaces_it(town, grids, feed):
    town.start_work()
    grids.lacks(at("06-01 13:00"))
    feed.hours |= {at("06-01 13:00"): 0.6, at("06-01 12:00"): 0.9}
    for when in ("14:59", "15:00", "15:11"):
        town.tick(f"06-01 {when}")
    assert feed.asked["stage4"] == []
    for when in ("15:12", "16:00", "16:11"):
        town.tick(f"06-01 {when}")
    assert (len(feed.asked["stage4"]), len(town.duties("rain"))) == (1, 1)
    assert hour(town, "06-01 12:00") == [(0, "MRMS Pass 2")], "it overrules nothing"
    grids.files.clear()
    for when in ("16:30", "17:12"):
        town.tick(f"06-01 {when}")
    assert hour(town, "06-01 13:00") == [(0.6, "Stage IV"), (0, "MRMS Pass 2")]
    assert (len(feed.asked["stage4"]), town.duties("rain")) == (1, [])


def test_neighbors_share_a_stage4_request_for_a_hole(town, grids, feed):
    for site in (town.site, town.add_site(latitude=42.8436)):
        town.start_work(site=site)
    grids.lacks(at("06-01 09:00"))
    town.tick()
    feed.asked["stage4"].clear()
    town.tick("06-01 13:12")
    assert (len(town.rows(Cell)), len(feed.asked["stage4"])) == (2, 1)


@pytest.mark.long
@pytest.mark.parametrize("gauged", [None, 0.6])
def test_a_stage4_zero_counts_only_after_48_hours(town, grids, feed, gauged):
    town.start_work()
    grids.lacks(at("06-01 13:00"))
    if gauged:
        choose(town)
        feed.report(at("06-01 12:53"), "0.60")
    before = [(gauged, gauged and "JVL")]
    for when in ("06-01 20:00", "06-03 11:12", "06-03 12:12"):
        town.tick(when)
        assert hour(town, "06-01 13:00") == before
        assert len(town.duties("rain")) == bool(gauged)
    town.tick("06-03 13:12")
    assert hour(town, "06-01 13:00") == [*(before if gauged else []), (0, "Stage IV")]


def test_the_airports_figure_is_a_revision_when_radar_gives_the_same(town, grids, feed):
    choose(town)
    town.start_work()
    grids.lacks(at("06-01 09:00"))
    feed.report(at("06-01 08:53"), "0.50")
    town.tick()
    grids.rain(at("06-01 09:00"), {HERE: 12.7})
    town.tick("06-01 12:20")
    assert hour(town, "06-01 09:00") == [(0.5, "JVL"), (0.5, "MRMS Pass 2")]


@pytest.mark.long
def test_a_new_sites_earlier_days_come_from_stage4(town, grids, feed):
    feed.rain(at("05-27 09:00"), 0.8)
    town.start_work("05-26 07:00")
    town.tick()
    assert (len(town.duties("rain")), unknown(town)) == (1, [])
    assert (len(grids.fetched), len(feed.asked["stage4"])) == (47, 5)


@pytest.mark.long
def test_turning_mrms_on_and_off_keeps_what_is_stored(town, bucket, feed, use):
    town.start_work()
    feed.hours |= {at("06-01 09:00"): 0.6, at("06-01 11:00"): None, at("06-01 12:00"): None}
    town.tick()
    rain, duties = town.get("log")["rain"], town.duties()
    use(mrms=bucket.url)
    town.tick("06-01 18:20")
    assert (town.get("log")["rain"][: len(rain)], town.duties()) == (rain, duties)
    assert (hour(town, "06-01 11:00"), unknown(town)) == ([(0, "MRMS Pass 2")], [])
    use(mrms="off")
    town.tick("06-01 21:20")
    assert hour(town, "06-01 18:00") == [(0, "MRMS Pass 1")]
    assert hour(town, "06-01 21:00") == [(0, "Stage IV")]
    use(mrms=bucket.url)
    town.tick("06-02 09:20")
    assert (hour(town, "06-02 09:00"), unknown(town)) == ([(0, "MRMS Pass 1")], [])
    assert (len(town.get("log")["rain"]), town.duties("rain")[0]["opened"]) == (
        26,
        iso("06-01 09:00"),
    )


def test_a_closed_sites_grids_are_no_longer_fetched(town, grids):
    town.start_work()
    town.tick()
    town.add("closed_out")
    town.tick("06-01 13:00")
    asked = len(grids.fetched), len(grids.listings)
    town.tick("06-03 13:00")
    assert (len(grids.fetched), len(grids.listings)) == asked


def test_a_site_on_no_grid_is_told_so(town, grids, use):
    use(iem="off")
    town.change_site("crew", longitude=88.7323)
    town.start_work()
    town.tick()
    assert "No radar rainfall for this position" in town.page("/rain").words


@pytest.mark.long
def test_admins_hear_of_a_bucket_with_nothing_new_and_not_of_an_idle_stage4(town, grids, smtp):
    town.start_work("05-26 07:00")
    for when in range(12, 21):
        town.tick(f"06-01 {when}:20")
    assert smtp.to(ADMIN) == []
    grids.dry = False
    for when in range(1, 8):
        town.tick(at("06-01 20:20") + when * HOUR)
    assert [m["Subject"].rpartition(": ")[2] for m in smtp.to(ADMIN)] == ["MRMS radar"]


@pytest.mark.long
def test_grids_are_read_again_at_once_after_a_wrong_clock(town, grids):
    town.start_work()
    town.tick()
    with clock_off(town, 48 * HOUR):
        town.tick()
    town.tick()
    grids.rain(at("06-01 13:00"), {HERE: 20})
    town.go("06-01 13:20")
    assert hour(town, "06-01 13:00") == []
    town.tick()
    assert len(town.duties("rain")) == 1


def reposition(town, place, why="wrong", *, insist=False):
    fields = {"position": f"{place[0]}, {place[1]}", "old_position": why}
    staff, path = town.browser("staff"), f"/sites/{town.site}/clocks"
    reply = staff.fill(path, **fields)
    if insist:
        reply = staff.fill(
            path, **fields, confirmed=reply.tree.xpath("//*[@name='confirmed']/@value")
        )
    assert reply.status_code == 302


@pytest.mark.long
@pytest.mark.parametrize("why", ["wrong", "moved"])
def test_a_corrected_position_reads_the_past_again_and_a_move_does_not(town, grids, why, tmp_path):
    town.start_work(site=town.add_site(latitude=THERE[0]))
    town.start_work()
    grids.rain(at("06-01 13:00"), {HERE: 25.4})
    grids.rain(at("06-02 21:00"), {THERE: 12.7})
    for when in ("06-01 14:00", "06-02 22:00", "06-03 09:00"):
        town.tick(when)
    reposition(town, THERE, why)
    town.tick("06-03 09:01")
    grids.rain(at("06-03 10:00"), {THERE: 2.5})
    town.tick("06-03 10:20")
    (duty,) = town.duties("rain")
    assert (hour(town, "06-03 10:00"), unknown(town)) == ([(0.098426, "MRMS Pass 1")], [])
    assert audits_the_same(town, tmp_path)
    assert ("the position was wrong" in town.page("/log").words) == (why == "wrong")
    if why == "moved":
        assert duty["opened"] == iso("06-01 13:00")
        return
    assert (duty["opened"], duty["cite_after"]) == (iso("06-02 21:00"), iso("06-04 09:01"))
    assert hour(town, "06-01 13:00") == [(1.0, "MRMS Pass 2"), (0, "MRMS Pass 2")]
    assert "1.00 in of rain on Mon, Jun 1. The record now shows 0.00 in" in town.page().words


@pytest.mark.long
def test_a_storm_that_fell_on_both_positions_stands_throughout(town, grids, smtp, monkeypatch):
    town.start_work()
    grids.rain(at("06-01 13:00"), {HERE: 25.4, THERE: 12.7})
    town.tick("06-01 14:00")
    (before,) = town.duties("rain")
    reposition(town, THERE)
    with monkeypatch.context() as patch:  # As if the job were still reading.
        patch.setattr("inspector.jobs.rain.GridPoll.run", lambda _: None)
        patch.setattr("inspector.jobs.rain.finish_corrections", lambda *_: None)
        town.tick("06-01 22:00")
    assert town.duties("rain") == [before]
    town.tick("06-01 22:01")
    (after,) = town.duties("rain")
    assert (after["key"], after["cite_after"]) == (before["key"], before["cite_after"])
    assert ["Withdrawn" in s for s in subjects(smtp) if "in of rain" in s] == [False]
    reposition(town, HERE)
    town.tick("06-01 22:05")
    assert [inches for inches, _ in hour(town, "06-01 13:00")] == [1.0, 0.5, 1.0]


@pytest.mark.long
@pytest.mark.parametrize("closed", [False, True])
def test_a_correction_reaches_back_past_14_days_with_stage4_alone(town, feed, closed):
    town.start_work()
    town.tick()
    if closed:
        town.go("06-03 12:00")
        town.add("closed_out")
    town.tick("06-20 12:00")
    feed.rain(at("06-01 13:00"), 0.7)
    change = entry("site_changed", site=PROFILE | {"latitude": THERE[0]}, position_was_wrong=True)
    assert town.post(change, by="staff").status_code == 201
    town.tick("06-20 12:01")
    assert [duty["opened"] for duty in town.duties("rain")] == [iso("06-01 13:00")]
    assert unknown(town) == []


@pytest.mark.long
def test_a_wrong_position_that_is_removed_leaves_its_days_unknown(town, grids):
    town.start_work()
    grids.rain(at("06-01 09:00"), {HERE: 25.4, THERE: 12.7})
    town.tick()
    removal = {"position": "", "old_position": "wrong"}
    assert town.browser("staff").fill(f"/sites/{town.site}/clocks", **removal).status_code == 302
    town.tick("06-01 12:01")
    assert [r["inches"] for r in town.get("log")["rain"]] == [None]
    assert town.duties("rain") == []
    reposition(town, THERE)
    town.tick("06-01 12:02")
    assert [inches for inches, _ in hour(town, "06-01 09:00")] == [1.0, 0.5]


def test_mrms_is_the_default_unless_the_mesonet_was_turned_off(monkeypatch):
    monkeypatch.delenv("INSPECTOR_MRMS_URL")
    assert load_settings().mrms_address == "off"
    assert "off    MRMS radar: INSPECTOR_IEM_URL is off" in run("doctor").stdout
    monkeypatch.setenv("INSPECTOR_IEM_URL", "http://127.0.0.1:1")
    assert load_settings().mrms_address == MRMS_BUCKET
    monkeypatch.delenv("INSPECTOR_IEM_URL")
    assert load_settings().mrms_address == MRMS_BUCKET


def test_the_doctor_gives_a_sites_rain_or_the_cause(town, grids):
    town.start_work()
    grids.rain(at("06-01 11:00"), {HERE: 15.3})
    found = (
        "Pass 2 of the hour to 2026-06-01 16:00 UTC at Prairie View (42.8336, -88.7323): 0.60 in"
    )
    assert found in succeed("doctor")
    grids.files["CONUS", 2, at("06-01 11:00")] = BAD["JPEG 2000"][0]()
    assert "template 5.40" in run("doctor").stdout
    grids.files, grids.dry = {}, False
    assert "no CONUS file for the six hours" in run("doctor").stdout
    grids.status = 503
    assert "It answered 503. It said: SlowDown" in run("doctor").stdout


@pytest.mark.long
def test_serve_opens_and_mails_the_duties_that_the_real_grids_call_for(
    open_town, bucket, smtp, monkeypatch
):
    end = top_of_hour(utc_now()) - 2 * HOUR
    early = end - timedelta(minutes=2)
    alaska = real("ALASKA/MRMS_MultiSensor_QPE_01H_Pass1_00.00_20221024-015800.grib2.gz")
    guam = real("GUAM/MRMS_MultiSensor_QPE_01H_Pass1_00.00_20220601-120000.grib2.gz")
    bucket.dry, bucket.files = (
        False,
        {
            ("CONUS", 2, end): redated(real(REAL_CONUS), end),
            ("ALASKA", 1, early): redated(alaska, early),
            ("GUAM", 1, end - HOUR): redated(guam, end - HOUR),
            ("GUAM", 1, end): redated(guam, end),
        },
    )
    places = {  # With the inches that the independent decoder's millimeters make.
        "Arkansas": (33.158, -92.282, "2.77"),
        "Ketchikan": (55.388, -131.562, "0.60"),
        "Saipan": (15.3645, 144.3645, "0.71"),
        "Just under": (34.148, -94.782, None),
        "Dry": (37.798, -93.312, None),
        "Out of range": (14.7995, 149.2995, None),
    }
    monkeypatch.setenv("INSPECTOR_MRMS_URL", bucket.url)
    monkeypatch.setenv("INSPECTOR_IEM_URL", "off")
    town, sites = open_town().with_cast(), {}
    for name, (latitude, longitude, _) in places.items():
        sites[name] = town.add_site(name=name, latitude=latitude, longitude=longitude)
        town.add("work_started", at=(end - 2 * HOUR).isoformat(), site=sites[name])
    owed = {name: inches for name, (*_, inches) in places.items() if inches}

    def told():
        mail = " ".join(map(text_of, smtp.to(CREW)))
        return all(f"{inches} in" in mail for inches in owed.values())

    town.settle()
    with started("serve", "--port", "0") as server:
        printed(server, r"http://\S+")
        eventually(told)
    for name, site in sites.items():
        opened = [at_of(duty["opened"]) for duty in town.duties("rain", site)]
        assert opened == [end] * (name in owed)
    assert [r["inches"] for r in town.get("log", sites["Dry"])["rain"]] == [0]
    assert town.get("log", sites["Out of range"])["rain"] == []
    assert Counter(bucket.fetched) == Counter(bucket.files.keys())


@pytest.mark.long
def test_a_paper_sites_reminder_follows_the_radar_down_and_up_again(town, grids, smtp):
    def told(when):
        town.tick(when)
        return [m["Subject"] for m in smtp.to(PERMITTEE) if "Rain reminder" in m["Subject"]]

    town.start_work()
    town.add("log_kept", medium="paper")
    grids.rain(at("06-01 13:00"), {HERE: 15}, [1])
    grids.rain(at("06-01 13:00"), {HERE: 8}, [2])
    grids.rain(at("06-01 15:00"), {HERE: 10})
    assert len(told("06-01 13:16")) == 1
    assert len([m for m in smtp.to(CREW) if "Rain reminder" in m["Subject"]]) == 1
    assert ["withdrawn" in subject for subject in told("06-01 14:00")] == [False, True]
    assert "no longer owed" in text_of(smtp.to(PERMITTEE)[-1])
    assert ["withdrawn" in subject for subject in told("06-01 15:16")] == [False, True, False]
    assert len(told("06-01 18:00")) == 3
