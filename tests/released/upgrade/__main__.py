"""Fills release 0.1.0, upgrades it as the changelog says, and checks that nothing is lost."""

import re
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path

import time_machine
from playwright.sync_api import expect

from benchmarks.scale.releases import CHECKOUT, RELEASED, installed
from tests.browser import steps
from tests.released.test_releases import holds
from tests.released.upgrade.servers import Machine, Mesonet, ServedTown
from tests.released.upgrade.weeks import CREW_LEAVES, FIRST_DAY, live
from tests.support.chromium import chromium, phone_with_storage
from tests.support.commands import eventually
from tests.support.grids import GridBucket
from tests.support.logs import CONTRACT, ZONE
from tests.support.mail import MailServer
from tests.support.postgres import Postgres
from tests.support.town import PASSWORD, digest, jpeg

PHOTO = jpeg("teal")
FAILED = []


def checked(check):
    """Go on after a failure, as the walk takes minutes."""

    def run(*arguments):
        try:
            check(*arguments)
        except Exception:
            traceback.print_exc()
            FAILED.append(check.__name__)

    return run


def real_now():
    return time_machine.escape_hatch.datetime.datetime.now(ZONE)


def logs_of(town):
    return {name: town.get("log", site) for name, site in town.sites.items()}


def duties_of(town):
    return {
        (name, duty["key"]): {field: duty[field] for field in CONTRACT}
        for name, site in town.sites.items()
        for duty in town.duties(site=site)
    }


def leave_work_on(page, town):
    page.goto("/")
    steps.sign_in(page)
    steps.ready_for_no_signal(page)
    town.machines[0].stop()
    steps.open_form(page, town, "defect")
    page.get_by_label("What is wrong").fill("Before the upgrade")
    steps.attach(page, "entry", PHOTO)
    steps.sign_offline(page)
    steps.open_form(page, town, "work")
    page.get_by_label("Note").fill("Half written")
    steps.mark(page).to_contain_text("1 draft")
    steps.draft_stored(page)
    return page.evaluate("caches.keys()")


@checked
def check_phone(page, town, old_caches):
    page.goto("/phone")
    eventually(lambda: town.entries("defect"))
    eventually(lambda: not set(old_caches) & set(page.evaluate("caches.keys()")))
    steps.open_form(page, town, "work")
    expect(page.get_by_label("Note")).to_have_value("Half written")
    steps.mark(page).to_have_text("Only on this phone: 1 draft.")
    (defect,) = town.entries("defect")
    assert (defect["note"], defect["photos"]) == ("Before the upgrade", [digest(PHOTO)])


@checked
def check_duties(town, before):
    """Print every difference with its reason. One with no reason fails."""
    after, left = duties_of(town), town.moment(CREW_LEAVES + 1, 0)
    visits = {e["id"]: e.get("visit") for e in town.entries("defect", town.sites["Slips"])}
    reasons = Counter()
    for site, key in sorted(before.keys() | after.keys()):
        was, now = before.get((site, key)), after.get((site, key))
        if was == now:
            continue
        why, visit = None, visits.get((was or now)["subject"]) if site == "Slips" else None
        if site == "No crew" and not now:
            why = "its log is on paper"
        elif site == "Crew left" and was and datetime.fromisoformat(was["due"]) >= left:
            why = "it fell due after the crew left"
        elif site == "Crew left" and now and now["closed"] == left.isoformat():
            why = "the lapse stands, and ends when the crew left"
        elif visit in ("voided", "passed", "visit") and not now:
            why = "its visit no longer finds that defect"
        elif visit == "redated" and now["opened"] > was["opened"]:
            why = "its visit was redated"
        print(f"  {site}, {key}: {why or (was, now)}")
        reasons[why] += 1
    print(f"  {len(before)} duties, of which {reasons.total()} differ")
    assert None not in reasons
    assert len(reasons) == 5
    assert "complaint has had no visit" not in town.browser("staff").get("/").words


@checked
def check_mail(smtp, when, queued_for=()):
    """Nobody gets more than what was queued for them, and one message of news."""
    sent = [(message["To"], message["Subject"]) for message in smtp.take()]
    print(f"  {len(sent)} messages {when}", *(f"    {to}: {about}" for to, about in sent), sep="\n")
    queued = [to for to, about in sent if "warning" in about.lower()]
    assert sorted(queued) == sorted(queued_for)
    news = Counter(to for to, _ in sent) - Counter(queued)
    assert max(news.values(), default=0) <= 1


@checked
def check_the_operators_steps(town, held, feed):
    first = town.machines[0]
    if "BASE_URL" not in first.settings:
        confirmed = held.two_step.client.fill("/admin/settings/address", address=first.url)
        assert confirmed.status_code == 302
    assert town.stranger().get("/healthz").status_code == 200
    feed.expect(town.moment(0, 0), *[0] * 12)
    said = first.run("doctor", status=1)
    failed = re.findall(r"FAILED ([^:]+)", said)
    assert set(failed) - {"Secret key"} == {"Address"}, said  # It is on loopback.
    print(*re.findall(r".*Secret key.*", said))


@checked
def check_logs(town, before, held):
    for name, log in logs_of(town).items():
        for part in ("entries", "chain"):
            assert holds(log[part][: len(before[name][part])], before[name][part]), name
        assert all(any(holds(r, old) for r in log["rain"]) for old in before[name]["rain"]), name
        for photo in (photo for entry in log["entries"] for photo in entry.get("photos", ())):
            path = f"/api/v1/sites/{town.sites[name]}/photos/{photo}"
            assert digest(town.api("staff").get(path).data) == photo
    for sent, receipt in held.receipts:
        assert holds(town.post(sent).json, receipt)


@checked
def check_access(town, held):
    assert "Stop-work order in force" in held.crew.get(f"/sites/{town.site}").words
    assert {town.stranger().get(a).status_code for a in held.links + held.password_links} == {200}
    assert {town.api(name).get("/api/v1/sites").status_code for name in town.tokens} == {200}
    assert town.api("rival").get(f"/api/v1/sites/{town.sites['Sold']}/log").status_code == 404
    assert town.browser("staff").get(f"/applications/{'a' * 32}/review").status_code == 200
    end = datetime.now(ZONE).replace(minute=0, second=0, microsecond=0)
    hour = {"start": (end - timedelta(hours=1)).isoformat(), "end": end.isoformat(), "inches": 0}
    assert town.stranger().post(
        f"/api/v1/sites/{town.site}/readings",
        json={"readings": [hour]},
        headers={"Authorization": f"Bearer {held.logger}"},
    ).status_code in (200, 201)
    town.tick(datetime.now(ZONE) + timedelta(seconds=30))  # A code works once.
    assert held.two_step.sign_in(held.two_step.code()).location == "/"


@checked
def check_files(town, held, folder, head):
    machine = town.machines[0]
    (folder / "old.zip").write_bytes(held.packet)
    assert "unchanged" in machine.run("verify", folder / "old.zip", "--receipt", head)
    for name, site in town.sites.items():
        if name in ("Kept well", "Slips", "Gauges"):
            machine.run("export", site, "--out", packet := folder / f"{site}.zip")
            machine.run("verify", packet, *(["--receipt", head] if site == town.site else []))
    spare = Machine(folder / "spare", dict.fromkeys(("MRMS_URL", "IEM_URL", "NWS_URL"), "off"))
    spare.release = CHECKOUT
    assert "Every chain is intact" in spare.run("restore", folder / "backup.zip")


@checked
def check_later_changes(town, held):
    site = town.sites["Gauges"]
    town.add("void", ref=town.entries("rain_file", site)[0]["id"], site=site)
    assert [duty["rain"]["inches"] for duty in town.duties("rain", site)] == [0.8]
    for link in held.password_links:
        assert town.stranger().submit(link, {"password": f"{PASSWORD} 2"}).status_code == 302


def start_all(machines):
    for machine in machines:
        machine.start(CHECKOUT)
    for machine in machines:
        machine.says("is at")


def move_the_key(town, held, postgres, database):
    key = town.machines[0].run("key", "show")
    for machine in town.machines:  # One at a time, so that the site stays up.
        machine.stop()
        machine.settings["SECRET_KEY"] = key
        start_all([machine])
        for other in town.machines:
            town.serving = other
            assert held.crew.get(f"/sites/{town.site}").status_code == 200
    check_access(town, held)
    postgres.execute(
        f"DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM installation i WHERE strpos(i::text, '{key}')"
        " > 0); END $$",
        database,
    )


def walk(folder, browser, postgres, stack):
    smtp, feed, radar = map(stack.enter_context, (MailServer(), Mesonet(), GridBucket()))
    today = datetime.now(ZONE).replace(hour=8)
    clock = stack.enter_context(time_machine.travel((today + timedelta(FIRST_DAY)).timestamp()))
    settings = {"SMTP_URL": smtp.url, "IEM_URL": feed.url, "NWS_URL": feed.url}
    settings["MRMS_URL"] = radar.url
    if postgres:
        database = postgres.create()
        settings |= {"DATABASE_URL": postgres.url(database), "PHOTOS_URL": folder / "photos"}
    machines = [Machine(folder / name, settings) for name in ("one", "two")[: 1 + bool(postgres)]]
    first, town = machines[0], ServedTown(machines, clock, today.date())
    for machine in machines:
        machine.settings |= {"BASE_URL": first.url} if postgres else {}
        stack.callback(machine.stop)

    first.start(installed(RELEASED), "--no-jobs")
    held = live(town, feed, smtp, real_now)
    logs, duties = logs_of(town), duties_of(town)
    print(f"  0.1.0 sent {len(smtp.take())} messages")
    first.run("backup", folder / "backup.zip")
    with phone_with_storage(browser, folder / "phone", first.url) as page:
        old_caches = leave_work_on(page, town)

    start_all(machines)
    town.tick(real_now() + timedelta(minutes=2))  # Past the queued mail's next try.
    eventually(lambda: town.tick() or held.queued_for <= {m["To"] for m in smtp.messages})
    town.tick()
    check_duties(town, duties)
    check_mail(smtp, "after the first sweeps", held.queued_for)
    check_the_operators_steps(town, held, feed)
    with phone_with_storage(browser, folder / "phone", first.url) as page:
        check_phone(page, town, old_caches)
    check_logs(town, logs, held)
    check_access(town, held)
    check_files(town, held, folder, logs["Kept well"]["chain"][-1]["hash"])
    if postgres:
        move_the_key(town, held, postgres, database)
    check_later_changes(town, held)
    town.tick()
    smtp.take()
    town.tick(town.moment(1, 7.5))
    town.tick()
    check_mail(smtp, "the next morning")
    for machine in machines:
        assert '"error"' not in (machine.folder / "server.log").read_text()


def main(databases):
    with chromium() as browser:
        for name in databases:
            print(name)
            folder = Path(tempfile.mkdtemp(prefix="upgrade-"))  # Kept if the walk fails.
            with ExitStack() as stack:
                postgres = stack.enter_context(Postgres()) if name == "postgresql" else None
                walk(folder, browser, postgres, stack)
            assert not FAILED, f"{FAILED} failed. The servers' data and logs are in {folder}."
            shutil.rmtree(folder)
    print("The upgrade lost nothing.")


if __name__ == "__main__":
    main(sys.argv[1:] or ("sqlite", "postgresql"))
