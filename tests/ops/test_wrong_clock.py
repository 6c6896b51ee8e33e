"""A server whose clock was ahead heals once it is put back. One that is behind loses nothing."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timedelta

import pytest
from sqlmodel import update

from inspector.accounts import credentials
from inspector.core.calendar import DAY, HOUR
from inspector.core.runtime import utc_now
from inspector.core.settings import SQLITE_FILE
from inspector.duties.load import lock_site
from inspector.jobs import schedule
from inspector.jobs.lease import Lease
from inspector.logbook.log_files import excuse_from_mail
from inspector.models.tables import (
    ClockFault,
    Credential,
    FeedDay,
    JobRun,
    Message,
    ReadingRow,
    Site,
)
from inspector.ops.clock_faults import check_clock
from inspector.reports.report_data import ReportData
from tests.duties.test_batch_refresh import statements
from tests.released import FOLDER, KNOWN
from tests.support.commands import eventually, run
from tests.support.logs import at, contract
from tests.support.mail import text_of
from tests.support.town import CREW, OWNER, PASSWORD, Town
from tests.support.two_step import Enrolled

YEAR = timedelta(days=365)
ADMIN, STAFF = "admin@example.org", "staff@example.org"
WENT_BACK = "The server's clock went back"
any_offset = pytest.mark.parametrize("offset", [YEAR, DAY, HOUR], ids=["year", "day", "hour"])


@contextmanager
def clock_off(town, offset):
    """Set the clock wrong, and put it right a minute later."""
    right = utc_now()
    town.go(right + offset)
    yield
    town.go(right + timedelta(minutes=1))


@pytest.fixture
def gauge_town(open_town, clock, monkeypatch):
    """A working site with no feed, which spares a year ahead its 365 requests."""
    monkeypatch.setenv("INSPECTOR_IEM_URL", "off")
    town = open_town(clock).with_cast()
    town.start_work()
    town.tick()
    return town


def health(town):
    return town.stranger().get("/healthz")


def subjects(smtp, address, words=""):
    return [message["Subject"] for message in smtp.to(address) if words in message["Subject"]]


def summary(town):
    kept = {"standing", "next_due", "reasons", "rank", "next_change", "next_reminder"}
    return [site.model_dump(include=kept) for site in town.rows(Site)]


def press(town, label):
    admin = town.browser("admin")
    button = admin.get("/admin/status").page.find("button", string=label)
    reply = admin.submit("/admin/clock", {"action": button["value"]}, page="/admin/status")
    assert reply.status_code == 302


def listed(town):
    page = town.browser("admin").get("/admin/status").page
    return [" ".join(item.get_text(" ").split()) for item in page.select("#clock li")]


@pytest.mark.long
@any_offset
@pytest.mark.parametrize("version", ["this", "0.1.0"])
def test_a_false_lapse_is_withdrawn_and_admins_are_told_once(gauge_town, smtp, offset, version):
    town = gauge_town
    town.tick("06-08 23:30")  # The weekly inspection is due at midnight.
    before, duties = summary(town), contract(town.duties())
    with clock_off(town, offset):
        town.tick()
    assert summary(town) != before
    if version == "0.1.0":  # Its jobs ran on after the fault, and it kept no time of checking.
        with town.runtime.database.write() as db:
            db.exec(update(Site).values(checked_at=None))
            db.exec(update(JobRun).values(finished=utc_now()))
    else:
        assert "stale" in health(town).json["reason"]
        assert "duties may be shown wrongly" in town.page().words
    town.tick()
    town.tick()
    assert (summary(town), contract(town.duties())) == (before, duties)
    assert health(town).json == {"ok": True}
    assert subjects(smtp, ADMIN, "clock") == [WENT_BACK]
    assert WENT_BACK not in town.page().words
    assert WENT_BACK in town.page(by="admin").words
    press(town, "Dismiss")
    town.tick()
    assert WENT_BACK not in town.page(by="admin").words


@any_offset
def test_an_owner_told_of_a_false_lapse_hears_it_withdrawn_and_of_the_real_one(
    gauge_town, smtp, offset
):
    town = gauge_town
    town.tick("06-08 23:30")
    with clock_off(town, offset):
        town.tick()
    assert len(subjects(smtp, OWNER, "Violation" if offset == YEAR else "Overdue")) == 1
    smtp.take()
    town.tick()
    (retraction,) = smtp.to(OWNER)
    assert "Not overdue: " in text_of(retraction)
    assert "Changed after" not in str(town.rows(Site)[0].reasons)
    smtp.take()
    town.tick("06-09 00:01")
    assert len(subjects(smtp, OWNER, "Overdue")) == 1


def test_a_true_retraction_queued_under_the_wrong_clock_still_goes(gauge_town, smtp):
    town = gauge_town
    town.tick("06-09 08:00")
    with clock_off(town, HOUR):
        town.add("inspection", "06-08 09:00")
    town.tick()
    assert "done in time" in text_of(smtp.to(OWNER)[-1])


def test_a_run_finished_in_the_future_does_not_hide_stopped_jobs(gauge_town):
    with clock_off(gauge_town, YEAR):
        gauge_town.tick()
        assert Lease(gauge_town.runtime.database, "rain").hold()
    assert "have not run lately: rain, deadlines, mail" in health(gauge_town).json["reason"]
    assert "Last ran in the future" in gauge_town.browser("admin").get("/admin/status").words


def test_the_doctor_names_the_clock(gauge_town):
    with clock_off(gauge_town, YEAR):
        gauge_town.tick()
    assert "FAILED Database: It holds work dated 2027-06-01" in run("doctor").stdout


def test_the_days_reminders_and_digest_come_although_the_wrong_clock_sent_them(gauge_town, smtp):
    town = gauge_town
    town.tick("06-08 08:00")
    with clock_off(town, DAY):
        town.tick()
    assert subjects(smtp, STAFF, "digest")
    town.tick()
    smtp.take()
    town.tick("06-09 08:00")
    (digest,) = smtp.to(STAFF)
    assert "Overdue: " in text_of(digest)
    assert "gauge" in "".join(map(text_of, smtp.to(CREW))).lower()


def test_the_digest_goes_on_the_morning_that_the_clock_is_put_back(gauge_town, smtp):
    gauge_town.go("06-09 08:00")
    with clock_off(gauge_town, YEAR), smtp.down():
        gauge_town.tick()
    gauge_town.tick()
    (digest,) = smtp.to(STAFF)
    assert "Overdue: " in text_of(digest)
    assert "Violation" not in text_of(digest)


def test_false_mail_that_waits_is_never_sent_and_true_mail_goes_at_once(gauge_town, smtp):
    town = gauge_town
    with clock_off(town, YEAR), smtp.down():
        town.browser().submit("/forgot", {"email": "rival@example.org"})
        town.tick()
        assert any("Violation" in message.subject for message in town.rows(Message))
        with town.runtime.database.write() as db:  # As if its worker had been killed.
            db.exec(update(Message).values(leased_until=utc_now()))
    town.tick()
    assert (len(smtp.to("rival@example.org")), smtp.to(OWNER)) == (1, [])
    town.tick("06-09 08:00")
    assert len(subjects(smtp, OWNER, "Overdue")) == 1


@pytest.mark.long
@any_offset
def test_rain_is_read_and_mailed_again_at_once(town, feed, smtp, offset):
    town.start_work()
    town.tick()
    with clock_off(town, offset):
        town.tick()  # The feed calls every hour up to then dry.
        assert Lease(town.runtime.database, "rain").hold()
    town.tick()
    assert max(row.end for row in town.rows(ReadingRow)) == at("06-01 12:00")
    assert [day.known_hours for day in town.rows(FeedDay)] == [2**17 - 1]
    smtp.take()
    feed.rain(at("06-01 13:00"), 0.7)
    town.tick("06-01 13:01")
    assert subjects(smtp, CREW, "0.70 in of rain")
    assert town.duties("rain")[0]["rain"].get("learned_late") is None


@pytest.mark.long
def test_rain_first_read_under_the_wrong_clock_was_not_learned_late(town, feed):
    town.start_work()
    town.tick()
    feed.rain(at("06-01 13:00"), 0.7)
    town.go("06-01 13:00")
    with clock_off(town, 20 * DAY):
        town.tick()
        assert town.duties("rain")[0]["rain"]["learned_late"]
    town.tick()
    (duty,) = town.duties("rain")
    assert (duty["status"], duty["rain"].get("learned_late")) == ("open", None)


def test_a_resting_feed_and_the_forecast_are_asked_again_at_once(
    open_town, clock, feed, smtp, monkeypatch
):
    monkeypatch.setenv("INSPECTOR_NWS_URL", feed.url)
    town = open_town(clock).with_cast()
    town.start_work()
    town.tick()
    with clock_off(town, 20 * DAY):
        feed.faults = dict.fromkeys(feed.asked, lambda _: (429, "Slow down"))
        town.tick()
    feed.faults = {}
    feed.rain(at("06-01 12:00"), 0.7)
    feed.expect(at("06-02 06:00"), 25)
    smtp.take()
    town.tick()
    told = "".join(map(text_of, smtp.to(CREW)))
    assert "0.70 in of rain" in told
    assert "about 1.0 in expected" in told
    assert "silent" not in town.page(by="admin").words


@pytest.mark.long
@pytest.mark.parametrize("change", ["added", "moved"])
def test_a_site_added_or_moved_under_the_wrong_clock_gets_its_rain(town, feed, change):
    if change == "moved":
        town.start_work()
        town.tick()
    with clock_off(town, 20 * DAY):
        if change == "added":
            town.site = town.add_site()
            town.start_work()
        else:
            town.change_site("staff", latitude=43.5)
        town.tick()
    town.tick()
    feed.rain(at("06-01 14:00"), 0.7)
    town.tick("06-01 14:01")
    assert [duty["status"] for duty in town.duties("rain")] == ["open"]
    assert all(site.created <= utc_now() for site in town.rows(Site))


def test_entries_sealed_in_the_future_are_listed_and_can_be_put_right(gauge_town, smtp):
    town = gauge_town
    with clock_off(town, YEAR):  # Requests alone, with no sweep.
        inspection = town.add("inspection", at=utc_now().isoformat())
        swept = town.add("street_swept", at=utc_now().isoformat())
    town.add("stockpile")  # This works the site out again before any job has seen it.
    assert datetime.fromisoformat(town.entries()[-1]["received"]) == utc_now()
    assert health(town).status_code == 503
    town.tick()
    assert "Prairie View: Inspection, dated Jun 1, 2027, 12:00 PM." in text_of(smtp.to(ADMIN)[0])
    town.add("inspection", corrects=inspection)
    town.add("void", ref=swept)
    assert listed(town) == [
        "Prairie View: Inspection Corrected Dated Jun 1, 2027, 12:00 PM.",
        "Prairie View: Street swept Voided Dated Jun 1, 2027, 12:00 PM.",
    ]
    admin = town.browser("admin")
    link = admin.get("/admin/status").page.select_one("#clock li a")["href"]
    assert admin.get(link, follow_redirects=True).status_code == 200
    assert [duty["status"] for duty in town.duties("weekly")] == ["met", "open"]
    town.tick()
    assert (health(town).status_code, len(subjects(smtp, ADMIN, "clock"))) == (200, 1)


def test_a_second_fault_is_told_of_and_an_old_tab_does_not_dismiss_it(gauge_town, smtp):
    town = gauge_town
    for offset in (YEAR, HOUR):
        with clock_off(town, offset):
            town.add("street_swept")
        town.tick()
    assert len(subjects(smtp, ADMIN, "clock")) == len(listed(town)) == 2
    first = town.rows(ClockFault)[0].id
    town.browser("admin").submit("/admin/clock", {"action": first}, page="/admin/status")
    assert len(listed(town)) == 1


def test_an_entry_on_time_is_not_marked_as_changed_after_its_deadline(gauge_town):
    with clock_off(gauge_town, YEAR):
        gauge_town.tick()
        gauge_town.add("inspection", "06-01 11:00")
        assert "Changed after" in str(gauge_town.rows(Site)[0].reasons)
    gauge_town.tick()
    assert "Changed after" not in str(gauge_town.rows(Site)[0].reasons)


def test_a_lapse_that_only_the_wrong_clock_saw_at_import_is_mailed_when_real(gauge_town, smtp):
    town = gauge_town
    with clock_off(town, YEAR), town.runtime.database.write() as db:
        excuse_from_mail(db, site := lock_site(db, town.site), utc_now())
        site.note_check(utc_now())
        assert site.imported_lapses
    town.tick()
    town.tick("06-09 08:00")
    assert subjects(smtp, OWNER, "Overdue")


def test_papers_go_on_in_this_years_series(gauge_town):
    gauge_town.add("stop_work")
    with clock_off(gauge_town, YEAR):
        gauge_town.add("stop_work", at=utc_now().isoformat())
    gauge_town.add("stop_work")
    numbers = [order["heading"]["number"] for order in gauge_town.entries("stop_work")]
    assert numbers == ["SWO-2026-001", "SWO-2027-001", "SWO-2026-002"]


def test_a_receipt_seconds_ahead_is_carried_on_so_that_receipts_stay_in_order(gauge_town):
    with clock_off(gauge_town, timedelta(seconds=90)):
        gauge_town.add("street_swept")
    gauge_town.add("stockpile")
    first, second = gauge_town.entries()[-2:]
    assert first["received"] == second["received"]


def test_workers_whose_clocks_differ_by_seconds_raise_no_alarm(town, smtp):
    town.start_work()
    start = utc_now()
    for seconds in (40, 0, 50, 10, 120, 20):
        town.go(start + timedelta(seconds=seconds))
        town.add("street_swept")
        town.tick()
        assert health(town).status_code == 200
    assert (town.rows(ClockFault), smtp.to(ADMIN)) == ([], [])


def test_one_worker_that_stays_an_hour_ahead_makes_one_mail(gauge_town, smtp):
    for _ in range(3):
        with clock_off(gauge_town, HOUR):
            gauge_town.tick()
        gauge_town.tick()
    assert subjects(smtp, ADMIN, "clock") == [WENT_BACK]


def test_workers_that_notice_together_record_one_fault(gauge_town):
    with clock_off(gauge_town, YEAR):
        gauge_town.tick()
    with ThreadPoolExecutor() as threads:
        list(threads.map(check_clock, [gauge_town.runtime] * 4))
    assert len(gauge_town.rows(ClockFault)) == 1


def test_a_running_scheduler_ticks_on_after_the_clock_is_put_back(gauge_town, smtp, monkeypatch):
    town = gauge_town
    monkeypatch.setattr(schedule, "TICKS", dict.fromkeys(schedule.TICKS, 0.05))

    def as_time_passes(condition):
        eventually(lambda: town.clock.shift(0.05) or condition())

    scheduler = schedule.start(town.context)
    try:
        with clock_off(town, YEAR):
            as_time_passes(lambda: subjects(smtp, OWNER, "Violation"))
        as_time_passes(lambda: subjects(smtp, ADMIN, "clock") and health(town).status_code == 200)
    finally:
        scheduler.shutdown()


def test_the_check_of_a_sound_clock_is_two_reads(gauge_town):
    with statements(gauge_town) as seen:
        check_clock(gauge_town.runtime)
    assert [statement.split()[0] for statement in seen] == ["SELECT"] * 2


def test_a_clock_ahead_destroys_no_session_or_link(gauge_town):
    town, crew = gauge_town, gauge_town.browser()
    with town.runtime.database.write() as db:
        link = credentials.issue(db, "password", town.users["rival"].id, utc_now(), 14 * DAY)
    with clock_off(town, 10 * YEAR):
        town.browser("staff")
    town.tick()
    assert crew.get("/account").status_code == 200
    with town.runtime.database.read() as db:
        assert credentials.find(db, "password", link, utc_now())


def test_long_expired_credentials_are_still_cleared_out(town, monkeypatch):
    monkeypatch.setattr(credentials, "RECENT_CREDENTIALS", 1)
    town.browser()
    town.clock.shift(2 * YEAR)
    for _ in range(3):
        town.browser()
    assert [row.created for row in town.rows(Credential) if row.expires] == [utc_now()] * 3


def test_a_link_made_in_the_future_lasts_no_longer_than_usual(gauge_town):
    town = gauge_town
    with clock_off(town, YEAR), town.runtime.database.write() as db:
        link = credentials.issue(db, "password", town.users["rival"].id, utc_now(), 2 * HOUR)
    town.tick()
    with town.runtime.database.read() as db:
        assert credentials.find(db, "password", link, utc_now())
        assert not credentials.find(db, "password", link, utc_now() + 2 * HOUR)


def test_a_session_begun_in_the_future_is_never_a_fresh_sign_in(gauge_town):
    town, crew = gauge_town, gauge_town.browser()
    with town.runtime.database.write() as db:
        db.exec(update(Credential).values(created=utc_now() + HOUR))
    assert crew.get("/account/two-step/new").location.startswith("/account/confirm")
    town.tick()
    town.clock.shift(HOUR)
    assert crew.get("/account/two-step/new").location.startswith("/account/confirm")


def test_failed_tries_and_a_code_used_in_the_future_lock_nobody_out(gauge_town):
    town, staff = gauge_town, Enrolled(gauge_town)
    with clock_off(town, YEAR):
        assert staff.sign_in(staff.code()).status_code == 302
        for _ in range(10):
            town.stranger().submit("/sign-in", {"email": STAFF, "password": "a wrong one"})
        right = town.stranger().submit("/sign-in", {"email": STAFF, "password": PASSWORD})
        assert "Too many tries" in right.words
    assert staff.sign_in(staff.code()).status_code == 302
    assert staff.sign_in(staff.code()).status_code != 302, "a code still works only once"


def work_for_days(town, days):
    for _ in range(days):
        town.clock.shift(DAY)
        town.add("inspection", at=utc_now().isoformat())
        town.tick()


@pytest.mark.long
@pytest.mark.parametrize("offset", [-5 * DAY, -20 * YEAR], ids=["days", "decades"])
def test_a_clock_far_behind_is_reported_and_undoes_nothing(town, feed, smtp, offset):
    town.start_work()
    feed.rain(at("06-04 09:00"), 0.7)
    work_for_days(town, 7)
    before = summary(town), town.rows(ReadingRow), town.duties()
    smtp.take()
    with clock_off(town, offset):
        town.tick()
        town.clock.shift(2 * HOUR)
        town.tick()
        assert "stale" in health(town).json["reason"]
        assert "seems to be behind" in town.browser("admin").get("/admin/status").words
    town.tick()
    assert (summary(town), town.rows(ReadingRow), town.duties()) == before
    assert [message["Subject"] for message in smtp.messages] == [WENT_BACK]
    assert health(town).status_code == 200


@pytest.mark.long
def test_an_entry_sealed_while_the_clock_was_behind_is_listed(gauge_town):
    town = gauge_town
    work_for_days(town, 7)
    with clock_off(town, -YEAR):
        town.add("street_swept", at=utc_now().isoformat())
        town.tick()
    assert listed(town) == ["Prairie View: Street swept Dated Jun 8, 2025, 12:00 PM."]


def test_a_clock_an_hour_behind_loses_no_rain_and_no_duty(town, feed):
    town.start_work()
    feed.rain(at("06-01 14:00"), 0.7)
    town.tick("06-01 14:30")
    before = contract(town.duties())
    with clock_off(town, -HOUR):
        town.tick()
    town.tick()
    assert contract(town.duties()) == before
    assert [row.known for row in town.rows(ReadingRow) if not row.dry] == [at("06-01 14:30")]


@pytest.mark.long
def test_a_clock_that_was_a_year_ahead_for_a_week_heals_by_itself(gauge_town):
    town = gauge_town
    town.clock.shift(DAY)
    with clock_off(town, YEAR):
        work_for_days(town, 7)
    town.tick()
    assert (health(town).status_code, len(listed(town))) == (200, 7)


@pytest.mark.long
def test_an_admin_can_say_that_a_clock_that_seems_behind_is_right(gauge_town):
    town = gauge_town
    with clock_off(town, DAY):
        work_for_days(town, 7)
    town.tick()
    assert health(town).status_code == 503
    press(town, "That time is right")
    town.tick()
    assert (health(town).status_code, len(listed(town))) == (200, 7)


def test_the_data_of_0_1_0_heals_if_its_last_work_is_in_the_future(clock, tmp_path, monkeypatch):
    release = FOLDER / "0.1.0"
    known = json.loads((release / KNOWN).read_text("utf-8"))
    shutil.copytree(release / "data", data := tmp_path / "released")
    monkeypatch.setenv("INSPECTOR_DATA", str(data))
    monkeypatch.setenv("INSPECTOR_DATABASE_URL", f"sqlite:///{data / SQLITE_FILE}")
    monkeypatch.delenv("INSPECTOR_PHOTOS_URL")
    town = Town(clock)
    town.go(datetime.fromisoformat(known["now"]) - HOUR)
    town.tick()
    assert [fault.behind for fault in town.rows(ClockFault)] == [False]
    assert {site.checked_at for site in town.rows(Site)} == {utc_now()}
    assert health(town).status_code == 200


def test_a_printed_log_is_not_worked_out_at_a_future_receipt(gauge_town):
    with clock_off(gauge_town, YEAR):
        gauge_town.add("street_swept")
    gauge_town.tick()
    with gauge_town.runtime.database.read() as db:
        data = ReportData(gauge_town.runtime, db, db.get_one(Site, gauge_town.site), utc_now())
        assert data.state.now == utc_now()
