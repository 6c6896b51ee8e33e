"""The scheduler, several workers, and faults."""

from datetime import timedelta

import httpx
import pytest
import time_machine
from sqlmodel import func, update

from inspector.core.runtime import Runtime, utc_now
from inspector.core.settings import load_settings
from inspector.duties.cache import all_duties
from inspector.jobs import schedule
from inspector.jobs.job import JobContext
from inspector.models.tables import DutyRow, Installation, JobRun, Message, ReadingRow, Site
from inspector.rules.site.standing import Standing
from tests.support.commands import eventually, printed, run, started, succeed
from tests.support.logs import at, contract
from tests.support.mail import text_of
from tests.support.town import CREW


@pytest.mark.long
def test_two_schedulers_on_one_database_send_each_reminder_once(town, feed, smtp, monkeypatch):
    names = [f"Site {letter}" for letter in "ABCDEFGH"]
    for number, name in enumerate(names):
        town.add_user(f"crew{number}", role="contractor")
        site = town.add_site(by=f"crew{number}", name=name, latitude=42 + number % 2)
        town.add("permit_issued", "05-01 09:00", site=site)
        town.add("notice", "05-01 09:00", about="start", site=site, by=f"crew{number}")
        town.add("work_started", "06-01 07:00", site=site, by="staff")
    feed.rain(at("06-01 11:00"), 0.9)
    monkeypatch.setattr(schedule, "TICKS", dict.fromkeys(schedule.TICKS, 0.05))
    with time_machine.travel(utc_now()):
        workers = [schedule.start(JobContext.of(Runtime.open(load_settings()))) for _ in range(2)]
        try:
            eventually(lambda: sum(m.state == "sent" for m in town.rows(Message)) >= len(names))
        finally:
            for worker in workers:
                worker.shutdown()
        town.tick()
    assert sorted(message["Subject"].split(":")[0] for message in smtp.messages) == names
    assert len(feed.asked["stage4"]) == 2
    assert [run.error for run in town.rows(JobRun)] == [None] * len(schedule.JOBS)


def test_with_no_jobs_there_is_a_banner_and_healthz_fails(town):
    def state():
        health = town.stranger().get("/healthz")
        return health.status_code, "jobs are not running" in town.browser().get("/").words

    assert state() == (503, True)
    town.tick()
    assert state() == (200, False)
    town.go("06-01 12:16")
    assert state() == (503, True)
    assert "deadlines" in town.stranger().get("/healthz").json["reason"]


def test_a_page_shows_a_duty_as_overdue_even_while_the_jobs_are_down(town):
    town.add("sediment", cause="work")
    town.go("06-02 12:00")
    assert "Violation: was due end of yesterday Off-site sediment" in town.browser().get("/").words


def test_a_broken_database_is_a_503_not_a_fault(town):
    client = town.browser()
    with town.runtime.database.engine.begin() as connection:
        for table in ("job_runs", "credentials"):
            connection.exec_driver_sql(f"ALTER TABLE {table} RENAME TO lost_{table}")
    assert town.stranger().get("/healthz").json["reason"] == "The database does not answer."
    assert client.get("/").status_code == town.api().get("/api/v1/sites").status_code == 503


def test_one_sites_bad_data_is_reported_and_retried_while_the_others_are_swept(town, smtp):
    def set_reading(inches):
        hour = {"start": at("06-01 09:00"), "end": at("06-01 10:00"), "dry": False}
        with town.runtime.database.write() as db:
            db.merge(ReadingRow(id=1, site_id=broken, source="file", inches=inches, **hour))
            db.get(Site, broken).next_change = utc_now()

    sites = [town.site, broken := town.add_site(name="Broken"), town.add_site(name="Third")]
    for site in sites:
        town.add("defect", site=site)
    set_reading("wet")
    done = run("sweep")
    assert (done.returncode, done.stderr.count("\n"), broken in done.stderr) == (1, 1, True)
    assert all(name in text_of(smtp.to(CREW)[0]) for name in ("Prairie View", "Third"))
    assert "Broken" in smtp.to("admin@example.org")[0]["Subject"]
    admin = town.browser("admin")
    assert "InvalidOperation" in admin.get("/admin/status").words
    assert "Not checked" in admin.get("/").words
    set_reading("0.1")
    town.tick("06-01 12:06")
    assert "Broken" in smtp.to(CREW)[1]["Subject"]
    assert [site.sweep_error for site in town.rows(Site)] == [None] * 3


@pytest.mark.long
def test_the_cache_and_the_standing_keep_up_with_the_clock(town):
    town.start_work()
    seen = []
    for hours in range(0, 16 * 24, 6):
        town.tick(at("06-01 12:00") + timedelta(hours=hours))
        seen.append(Standing(town.rows(Site)[0].standing).name)
    with town.runtime.database.read() as db:
        cached = [duty.model_dump(mode="json") for duty in all_duties(db, town.site, utc_now())]
    assert contract(cached) == contract(town.duties())
    assert list(dict.fromkeys(seen)) == ["UP_TO_DATE", "DUE_SOON", "OVERDUE", "VIOLATION"]


def test_clocks_start_by_themselves_on_the_tracking_date(town):
    town.site = town.add_site(tracked_from=at("06-05 00:00"))
    town.start_work()
    assert "weekly" not in town.page().words
    town.tick("06-05 00:00")
    assert "weekly" in town.page().words


def test_after_an_upgrade_every_duty_is_worked_out_again(town):
    town.add("permit_issued")
    town.tick()
    with town.runtime.database.write() as db:
        db.exec(update(DutyRow).values(body=func.replace(DutyRow.body, "Extend", "Renew")))
        Installation.of(db).rules_stamp = "older"
    assert "Renew the permit" in town.page().words
    town.tick()
    assert "Extend the permit" in town.page().words


def test_sweep_runs_every_job_once_in_order(town):
    assert [line.split(":")[0] for line in succeed("sweep").splitlines()] == list(schedule.JOBS)
    assert list(schedule.JOBS)[:4] == ["rain", "deadlines", "previews", "mail"]


@pytest.mark.long
def test_serve_without_jobs_is_unhealthy_until_a_worker_runs():
    with started("serve", "--port", "0", "--no-jobs") as web, httpx.Client(trust_env=False) as http:
        url = printed(web, r"http://\S+")
        assert http.get(printed(web, r"http://\S+/setup/\S+")).status_code == 200
        assert http.get(f"{url}/healthz").status_code == 503
        with started("worker") as worker:
            eventually(lambda: http.get(f"{url}/healthz").status_code == 200)
            worker.terminate()
            assert worker.wait(30) == 0
        web.terminate()
        assert web.wait(30) == 0
