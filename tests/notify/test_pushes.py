"""Web Push, against a service on loopback that checks the signature and decrypts."""

import re

import pytest

from inspector.models.tables import PushSubscription
from inspector.notify import pushes
from tests.support.logs import at
from tests.support.phones import PushService
from tests.support.town import CREW, PASSWORD

KNOWN_SERVICES = pushes.KNOWN_SERVICES


@pytest.fixture
def service(monkeypatch):
    with PushService() as found:
        monkeypatch.setattr(pushes, "KNOWN_SERVICES", re.compile(f"http://{found.host}/.*"))
        yield found


def subscribe(browser, service, **changed):
    key = browser.get("/account/mail").page.select_one("#push")["data-key"]
    return browser.submit("/account/push", service.subscribe(key) | changed)


@pytest.fixture
def phone(town, service):
    browser = town.browser()
    assert subscribe(browser, service).status_code == 302
    town.tick()
    assert [push["title"] for push in service.take()] == ["Notifications are on"]
    return browser


def test_rain_and_orders_are_pushed_once_and_muted_topics_are_not(town, phone, service, feed):
    phone.submit("/account/mail", {"topics": ["rain"]})
    town.start_work()
    town.add("defect")
    feed.rain(at("06-01 15:00"), 0.62)
    town.tick("06-01 15:00")
    town.tick()
    (rain,) = service.take()
    assert (rain["title"], rain["body"], rain["path"]) == (
        "Prairie View",
        "Inspect by 3:00 PM on Tue, Jun 2: 0.62 in of rain on Mon, Jun 1",
        f"/record/inspection?site={town.site}",
    )
    town.add("stop_work")
    town.tick()
    (order,) = service.take()
    assert order["body"] == "Stop-work order. Stop all construction on this site."
    assert phone.get(order["path"], follow_redirects=True).status_code == 200


def test_mail_that_is_written_again_is_not_pushed_again(town, phone, service, smtp):
    defect = town.add("defect")
    town.add("stockpile", "05-16 09:00")
    smtp.refusals[CREW] = ["451 Try later"]
    town.tick()
    town.add("repair", ref=defect)
    town.tick("06-01 13:00")
    assert (len(service.take()), len(smtp.to(CREW))) == (1, 1)


@pytest.mark.parametrize("repaired", [False, True])
def test_a_push_that_waited_goes_only_if_its_duty_still_stands(town, phone, service, repaired):
    service.replies = [503]
    defect = town.add("defect")
    town.tick()
    service.take()
    if repaired:
        town.add("repair", ref=defect)
    town.tick("06-01 13:00")
    assert len(service.take()) == (0 if repaired else 1)


def test_a_failing_service_delays_no_mail_and_one_that_is_gone_is_dropped(
    town, phone, service, smtp
):
    service.replies = [503, 200, 307, 410]
    town.add("defect")
    town.tick()
    assert (len(smtp.take()), service.take()) == (1, [])
    town.tick("06-01 12:05")
    assert len(service.take()) == 1
    for subscriptions in (1, 0):
        town.add("defect")
        town.tick()
        assert len(town.rows(PushSubscription)) == subscriptions
    assert set(service.paths) == {"/browser"}


def test_pushes_end_with_the_session_and_never_pass_to_the_next_person(town, phone, service):
    def pushed():
        town.add("defect")
        town.tick()
        return len(service.take())

    phone.submit("/account/confirm", {"current": PASSWORD})  # This replaces the session.
    phone.get("/account")
    assert pushed() == 1
    town.add("stop_work")  # Queued before signing out, and sent after.
    phone.submit("/sign-out", page="/account")
    assert pushed() == 0
    phone.submit("/sign-in", {"email": "rival@example.org", "password": PASSWORD})
    phone.get("/account")
    assert pushed() == 0


def test_only_known_services_and_real_keys_are_taken(town, phone, service, monkeypatch):
    assert "keys are not usable" in subscribe(phone, service, public_key="AAAA").words
    monkeypatch.setattr(pushes, "KNOWN_SERVICES", KNOWN_SERVICES)
    assert "does not know this browser's push service" in subscribe(phone, service).words
    service.paths.clear()
    town.add("defect")
    town.tick()  # A stored address is checked again.
    assert service.paths == []
    assert pushes.is_known_service("https://web.push.apple.com/a")
    assert pushes.is_known_service("https://fcm.googleapis.com/fcm/send/a:b")
    lookalikes = ("fcm.googleapis.com.example.org", "fcm.googleapis.com@example.org")
    assert not any(pushes.is_known_service(f"https://{host}/a") for host in lookalikes)
