"""The shortcuts that make many sites affordable change no result, and are really taken."""

import random
from contextlib import contextmanager
from datetime import UTC, timedelta
from decimal import Decimal

import pytest
from sqlalchemy import event

from inspector.core.calendar import HOUR, top_of_hour
from inspector.core.runtime import utc_now
from inspector.duties.cache import all_duties
from inspector.duties.load import load_log, lock_site
from inspector.duties.refresh import mark_for_refresh, refresh
from inspector.jobs import deadlines
from inspector.models.tables import Cell, Reminder, Site
from inspector.rain import hourly_store
from inspector.rules import assess as engine
from inspector.rules.assess import assess
from tests.support.logs import at, entry
from tests.support.town import CREW

SUMMARY = {"standing", "next_due", "reasons", "rank", "concerns", "last_inspected"}


@contextmanager
def statements(town):
    seen, database = [], town.runtime.database.engine

    def note(_connection, _cursor, statement, *_):
        seen.append(statement)

    event.listen(database, "before_cursor_execute", note)
    yield seen
    event.remove(database, "before_cursor_execute", note)


def reads_a_log(seen):
    return any("FROM entries" in statement for statement in seen)


def reads_a_whole_log(seen):
    return reads_a_log(statement for statement in seen if "entries.kind IN" not in statement)


def refreshes_in_full(seen):
    """Only a full refresh looks for the staff's notes."""
    return any("FROM staff_notes" in statement for statement in seen)


def report(town, hours):
    """As the radar feed would."""
    (cell,) = town.rows(Cell)
    with town.runtime.database.write() as db:
        for day in {(end - HOUR).astimezone(UTC).date() for end in hours}:
            figures = {end: Decimal(inches) for end, inches in hours.items()}
            hourly_store.store_hours(db, cell.id, day, figures, hourly_store.FROM_STAGE4, utc_now())


def assert_as_if_worked_out_afresh(town):
    with town.runtime.database.write() as db:
        site, now = lock_site(db, town.site), utc_now()
        cached = sorted(all_duties(db, site.id, now), key=lambda duty: duty.key)
        assert cached == sorted(assess(load_log(db, site, now), now), key=lambda duty: duty.key)
        kept, looks_again = site.model_dump(include=SUMMARY), site.next_change
        refresh(db, site, now)
        assert kept == site.model_dump(include=SUMMARY)
        assert looks_again <= site.next_change
        db.rollback()


def happen(town, chance, inspections):
    now, roll = utc_now(), chance.random()
    earlier = (now - chance.choice([0, 0, 1, 30, 90]) * HOUR).isoformat()
    if roll < 0.5:
        end = top_of_hour(now) - chance.choice([0] * 8 + [1, 2, 30, 90]) * HOUR
        report(town, {end: chance.choice(["0", "0.1", "0.3", "0.6", "0.6"])})
    elif roll < 0.58:
        found = town.add("defect", at=(now - 100 * HOUR).isoformat(), note="Fence down")
        town.add("repair", ref=found, at=earlier)
    elif roll < 0.88:
        inspections.append(town.add("inspection", at=earlier))
    elif roll < 0.92:
        town.add("gauge", start=(now - 100 * HOUR).isoformat(), at=earlier, inches=0.7)
    elif roll < 0.94:
        town.add("no_runoff", start=(now - 100 * HOUR).isoformat(), at=earlier)
    elif inspections:
        town.add("void", ref=inspections.pop(chance.randrange(len(inspections))))


@pytest.mark.long
@pytest.mark.parametrize("seed", range(2))
def test_through_any_weather_the_cache_is_what_the_whole_log_gives(town, seed):
    town.site = town.add_site(rulebooks=["whitewater", "wisconsin"])
    town.start_work()
    town.tick()
    chance, inspections, shortcuts = random.Random(seed), [], 0
    for _ in range(50):
        town.clock.shift(timedelta(hours=chance.choice([1, 1, 2, 40, 60])))
        deadlines.run(town.context)
        happen(town, chance, inspections)
        with statements(town) as seen:
            assert not deadlines.run(town.context).faults
        shortcuts += "INTO duties" in " ".join(seen) and not refreshes_in_full(seen)
        assert_as_if_worked_out_afresh(town)
    assert shortcuts >= 3


def add_sites(town, count):
    for number in range(count):
        site = town.add_site(name=f"Site {number}")
        town.start_work(site=site)


@pytest.mark.long
def test_a_storm_reads_no_whole_log_and_takes_no_more_queries_over_more_sites(town, feed, smtp):
    counts = []
    for sites, hour in ((2, "06-01 13:00"), (6, "06-03 13:00")):
        town.go(at(hour) - HOUR)
        add_sites(town, sites)
        for site in town.rows(Site):
            town.add("inspection", site=site.id)
        town.tick()
        town.go(hour)
        feed.rain(at(hour), 0.7)
        report(town, {at(hour): "0.7"})
        with statements(town) as seen:
            deadlines.run(town.context)
        assert not reads_a_whole_log(seen)
        counts.append(sum(statement.startswith("SELECT") for statement in seen))
        town.tick()
    assert counts[0] == counts[1]
    assert sum(row.stage == "opened" and "rain" in row.key for row in town.rows(Reminder)) == 10
    assert "(and 7 more)" in smtp.to(CREW)[-1]["Subject"]


def storm_is_batched(town, hour):
    town.go(hour)
    deadlines.run(town.context)
    report(town, {at(hour): "0.7"})
    with statements(town) as seen:
        assert not deadlines.run(town.context).faults
    assert_as_if_worked_out_afresh(town)
    return not refreshes_in_full(seen)


def rain_statuses(town):
    return [duty["status"] for duty in town.duties() if duty["rule"] == "whitewater.rain"]


@pytest.mark.parametrize("change", ["void", "backdate"])
def test_the_batch_does_not_count_an_inspection_that_was_taken_back(town, change):
    town.start_work()
    town.tick("06-04 12:30")
    inspection = town.add("inspection")
    if change == "void":
        town.add("void", ref=inspection)
    else:
        town.add("inspection", at=at("06-02 09:00").isoformat(), corrects=inspection)
    assert storm_is_batched(town, "06-04 13:00")
    assert rain_statuses(town) == ["open"]


def test_a_correction_of_an_entry_from_before_the_checkpoint_takes_a_full_refresh(town):
    town.start_work()
    inspection = town.add("inspection")
    town.tick("06-04 12:30")
    town.add("inspection", corrects=inspection)
    assert not storm_is_batched(town, "06-04 13:00")
    assert rain_statuses(town) == ["met"]


def test_the_batch_reads_a_suspension_from_before_the_checkpoint(town):
    town.start_work()
    town.add("inspections_suspended", since="2026-06-02", until="2026-06-20", note="Frozen.")
    town.tick("06-09 12:00")
    storm_is_batched(town, "06-09 13:00")
    assert rain_statuses(town) == ["excused"]


def test_a_gauge_total_that_spans_the_checkpoint_counts_whole(town):
    town.start_work()
    town.tick("06-06 12:00")
    town.add("gauge", start=at("06-02 12:00").isoformat(), inches=0.7)
    assert rain_statuses(town) == ["open"]
    assert town.rows(Site)[0].checkpoint <= at("06-02 12:00")
    assert_as_if_worked_out_afresh(town)


def inspect_weekly(town, weeks):
    for _ in range(weeks):
        town.clock.shift(timedelta(days=6))
        town.add("inspection")


def test_a_post_works_out_no_more_duties_as_the_log_grows(town, monkeypatch):
    town.start_work()
    worked_out, finish, counts = [], engine._finish_draft, []
    monkeypatch.setattr(engine, "_finish_draft", lambda *a: worked_out.append(a) or finish(*a))
    for _ in range(2):
        town.add("repair", ref=town.add("defect", note="Fence down"))
        inspect_weekly(town, 3)
        worked_out.clear()
        inspect_weekly(town, 1)
        counts.append(len(worked_out))
    assert counts[0] == counts[1]
    assert_as_if_worked_out_afresh(town)


def test_a_late_inspection_still_ranks_its_site_once_it_is_settled(town):
    town.start_work()
    town.clock.shift(timedelta(days=14))
    inspect_weekly(town, 4)
    (site,) = town.rows(Site)
    assert [one for one in site.reasons if one.get("duty") == "whitewater.weekly:first"]
    assert_as_if_worked_out_afresh(town)


def test_a_settled_repair_takes_its_lots_new_name(town):
    town.start_work()
    town.add("lots_added", lots=[{"name": "1"}])
    town.add("repair", ref=town.add("defect", lot="1", note="Fence down"))
    inspect_weekly(town, 2)
    town.add("lot_renamed", lot="1", name="1A")
    assert "Lot 1A: Fence down" in [duty["about"] for duty in town.duties()]
    assert_as_if_worked_out_afresh(town)


def test_settled_duties_name_their_year_once_it_is_over(town):
    town.start_work()
    inspect_weekly(town, 2)
    town.clock.shift(timedelta(days=220))
    town.add("inspection")
    (first,) = (duty for duty in town.duties() if duty["key"] == "whitewater.weekly:first")
    assert "2026" in first["why"]
    assert_as_if_worked_out_afresh(town)


def test_a_sweep_with_no_work_looks_at_no_site_and_no_cell(open_town, clock, feed, monkeypatch):
    monkeypatch.setenv("INSPECTOR_NWS_URL", feed.url)
    town, counts = open_town(clock).with_cast(), []
    for latitudes in ([42], [43, 44, 45]):
        for latitude in latitudes:
            town.start_work(site=town.add_site(latitude=latitude))
        town.tick()
        town.clock.shift(60)
        with statements(town) as seen:
            town.tick()
        counts.append(len(seen))
        assert not [one for one in seen if "feed_days" in one or "FROM duties" in one]
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    ("by", "path"), [("crew", "/"), ("staff", "/today?list=all"), ("staff", "/sites")]
)
def test_a_list_takes_as_many_queries_however_many_sites_it_has(town, by, path):
    browser, counts = town.browser(by), []
    for sites in (1, 4):
        add_sites(town, sites)
        browser.get(path)
        with statements(town) as seen:
            assert f"Site {sites - 1}" in browser.get(path).words
        assert not reads_a_log(seen)
        counts.append(len(seen))
    assert counts[0] == counts[1]


def test_an_entry_that_reaches_back_past_the_checkpoint_reopens_the_storm_there(town, feed):
    town.start_work()
    feed.rain(at("06-01 15:00"), 0.8)
    town.tick("06-01 16:00")
    inspection = town.add("inspection")
    town.tick("06-05 12:00")
    town.add("street_swept")
    assert town.rows(Site)[0].checkpoint == at("06-04 12:00")
    assert town.post(entry("void", ref=inspection)).status_code == 201
    assert "0.80 in of rain" in town.browser().get("/").words
    assert_as_if_worked_out_afresh(town)


def test_a_long_group_on_the_storms_page_is_cut_and_can_be_shown_whole(town, feed, monkeypatch):
    monkeypatch.setattr("inspector.web.rain.storm.PAGE", 2)
    add_sites(town, 3)
    feed.rain(at("06-01 11:00"), 0.8)
    town.tick()
    staff = town.browser("staff")
    group = staff.get("/storm").page.select_one("#owed")
    assert (group.select_one(".count").text, len(group.select("li"))) == ("3", 2)
    whole = staff.get(group.find("a", string="Show all 3 sites")["href"])
    assert (len(whole.page.select("#owed li")), "Show all" in whole.words) == (3, False)


def test_staff_carry_the_sites_that_rank_first_and_can_still_open_any(town, monkeypatch):
    monkeypatch.setattr("inspector.web.api.routes.STAFF_OFFLINE_SITES", 1)
    town.add("stop_work", site=(stopped := town.add_site(name="Stopped")))

    def carried(by, **query):
        bundle = town.api(by).get("/api/v1/bundle", query_string=query).json
        return {site["id"] for site in bundle["sites"]}

    assert carried("staff") == {stopped}
    assert carried("staff", site=town.site) == {town.site}
    assert carried("crew") == {stopped, town.site}


def test_sites_refreshed_together_share_their_queries_but_not_their_duties(town, monkeypatch):
    town.start_work()
    add_sites(town, 3)
    town.tick("06-01 12:30")
    report(town, {at("06-01 12:00"): "0.7"})
    town.add("inspection")
    with town.runtime.database.write() as db:
        mark_for_refresh(db, utc_now())
    two_logs = 2 * max(site.length for site in town.rows(Site))
    monkeypatch.setattr(deadlines, "RECORDS_AT_ONCE", two_logs)
    with statements(town) as seen:
        assert not deadlines.run(town.context).faults
    assert sum("FROM storms" in statement for statement in seen) == 2
    inspected = town.site
    for site in town.rows(Site):
        town.site = site.id
        assert rain_statuses(town) == ["met" if site.id == inspected else "open"]
        assert_as_if_worked_out_afresh(town)


def test_a_backlog_is_worked_off_in_turns_and_new_rain_goes_first(town, monkeypatch):
    add_sites(town, 1)
    town.tick("06-01 12:30")
    with town.runtime.database.write() as db:
        mark_for_refresh(db, utc_now())
    report(town, {at("06-01 12:00"): "0.7"})
    monkeypatch.setattr(deadlines, "SITES_AT_ONCE", 1)
    monkeypatch.setattr(deadlines, "TURN_SECONDS", 0)
    assert deadlines.run(town.context).summary == "1 site checked"
    assert [row.key[:4] for row in town.rows(Reminder)] == ["rain"]
    assert [deadlines.run(town.context).summary[0] for _ in range(2)] == ["1", "0"]


def test_a_post_gets_its_turn_while_sqlite_works_every_site_out_again(town, monkeypatch):
    if town.runtime.database.is_postgresql:
        pytest.skip("PostgreSQL locks rows, and queues its writers")
    for name in ("Oak Lane", "Elm Court"):
        town.add_site(name=name)
    with town.runtime.database.write() as db:
        mark_for_refresh(db, utc_now())
    monkeypatch.setattr(deadlines, "RECORDS_AT_ONCE", 1)
    monkeypatch.setattr("inspector.models.database.sleep", lambda _: town.add("work"))
    deadlines.run(town.context)
    assert len(town.entries("work")) == 2
