"""Checks followed by writes, many at once. It is on PostgreSQL that these could go wrong."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from sqlalchemy import event

from inspector.accounts import passwords, sessions, throttle
from inspector.accounts.devices import Device
from inspector.core.errors import Invalid, Throttled
from inspector.core.runtime import utc_now
from inspector.models.tables import Credential, Member, User
from tests.accounts.test_accounts import NEW
from tests.support.commands import succeed
from tests.support.mail import link_in
from tests.support.town import CREW, PASSWORD, password_hash
from tests.support.two_step import Enrolled


@pytest.fixture
def force(town):
    """Runs calls together, and holds each commit back so that their transactions overlap."""

    def run(calls):
        start = Barrier(len(calls))

        def when_all_are_ready(call):
            start.wait(30)
            return call()

        event.listen(town.runtime.database.engine, "commit", lambda _: time.sleep(0.05))
        with ThreadPoolExecutor(len(calls)) as pool:
            return sorted(pool.map(when_all_are_ready, calls))

    return run


def posting(client, path, data):
    token = client.get("/forgot").page.select_one("[name=csrf_token]")["value"]
    return lambda: client.post(path, data={"csrf_token": token, **data}).status_code


def test_parallel_tries_do_not_outrun_a_throttle(town, force):
    def count():
        try:
            with town.runtime.database.write() as db:
                throttle.RESET_BY_EMAIL.count(db, CREW, utc_now())
        except Throttled:
            return False
        return True

    assert sum(force([count] * 10)) == 3
    town.go("06-01 12:16")
    assert sum(force([count] * 10)) == 3


def test_two_admins_cannot_both_step_down(town, force):
    town.add_user("chief", role="city", admin=True)
    form = {"name": "Plain", "role": "city", "active": "y"}
    calls = [
        posting(town.browser(name), f"/admin/people/{town.users[name].id}", form)
        for name in ("admin", "chief")
    ]
    assert force(calls) == [302, 422]
    assert sum(user.admin for user in town.rows(User)) == 1


def test_a_persons_password_links_work_once_between_them(town, force):
    links = [succeed("user", "link", CREW).removeprefix("http://log.example.org") for _ in "ab"]
    assert force([posting(town.stranger(), link, NEW) for link in links * 2]) == [302, *[404] * 3]


def test_a_registration_link_makes_one_account(town, smtp, force):
    town.browser("admin").submit("/admin/settings/registration", {"open": "yes"}, page="/account")
    town.stranger().submit("/register", {"email": "eden@example.org"})
    town.tick()
    link, form = link_in(smtp.to("eden@example.org")[0]), NEW | {"name": "Eden"}
    assert force([posting(town.stranger(), link, form) for _ in range(3)]) == [302, 404, 404]


def test_one_address_gets_one_account(town, force):
    form = {"name": "Noa", "email": "noa@example.org", "role": "contractor"}
    calls = [posting(town.browser("admin"), "/admin/people/new", form) for _ in range(3)]
    assert force(calls) == [200, 422, 422]


def test_two_crews_can_invite_one_newcomer_together(town, force):
    form, sites = {"name": "Noa", "email": "noa@example.org"}, [town.site, town.add_site()]
    assert force([posting(town.browser(), f"/sites/{s}/crew", form) for s in sites]) == [302, 302]
    (noa,) = [user for user in town.rows(User) if user.name == "Noa"]
    assert {m.site_id for m in town.rows(Member) if m.user_id == noa.id} == set(sites)


def test_a_person_has_one_calendar_address(town, force):
    force([posting(town.browser(), "/account/calendar", {}) for _ in range(3)])
    assert [credential.purpose for credential in town.rows(Credential)].count("calendar") == 1


@pytest.mark.parametrize("kind", ["app", "recovery"])
def test_one_code_lets_one_browser_in(town, force, kind):
    staff = Enrolled(town)
    form = {"code": staff.next_code() if kind == "app" else staff.recovery[0]}
    calls = [posting(staff.halfway(), "/sign-in/code", form) for _ in range(4)]
    assert force(calls) == [302, 422, 422, 422]


def test_a_password_replaced_while_it_was_being_checked_begins_no_session(town):
    database = town.runtime.database
    checked = passwords.check_password(database, CREW, PASSWORD, Device(""), utc_now())
    with database.write() as db:
        db.get_one(User, checked.id).password_hash = password_hash() + "0"
    with pytest.raises(Invalid, match="just been changed"), database.write() as db:
        sessions.begin(db, checked, "", "Signed in", utc_now())
