"""A stranger cannot use up the tries of a device that has signed in before."""

from dataclasses import replace

from inspector.accounts import throttle
from tests.support.town import CREW, PASSWORD
from tests.support.two_step import Enrolled

RIVAL, COOKIE = "rival@example.org", "inspector_device"


def sign_in(client, email=CREW, password=PASSWORD):
    return client.submit("/sign-in", {"email": email, "password": password}, page="/forgot")


def signed_out(client):
    client.submit("/sign-out", page="/account")
    return client


def use_up(client, email=CREW):
    replies = [sign_in(client, email, "wrong") for _ in range(11)]
    assert ["Too many tries" in reply.words for reply in replies] == [False] * 10 + [True]


def test_a_shared_tablet_lets_in_each_of_its_people_from_the_strangers_address(town, monkeypatch):
    monkeypatch.setattr(
        throttle, "SIGN_IN_BY_ADDRESS", replace(throttle.SIGN_IN_BY_ADDRESS, tries=20)
    )
    tablet = signed_out(town.browser())
    sign_in(tablet, RIVAL)
    signed_out(tablet)
    use_up(town.stranger())
    use_up(town.stranger(), RIVAL)
    assert "Too many tries" in sign_in(tablet, "staff@example.org").words
    assert [sign_in(tablet, email).status_code for email in (RIVAL, CREW)] == [302, 302]
    assert tablet.submit("/account/confirm", {"current": PASSWORD}).status_code == 302
    assert "Too many tries" in sign_in(town.stranger()).words


def test_a_device_gives_tries_for_its_own_account_alone_and_only_so_many(town, monkeypatch):
    monkeypatch.setattr(throttle, "DEVICES_AT_ONCE", 2)
    phones, rivals = [signed_out(town.browser()) for _ in range(3)], town.browser("rival")
    use_up(phones[0])
    assert sign_in(town.stranger()).status_code == 302
    use_up(phones[1])
    assert "Too many tries" in sign_in(phones[2]).words
    town.go("06-01 12:16")
    use_up(rivals)
    for cookie in ("x" + phones[2].get_cookie(COOKIE).value, "-", "é.-.", ""):
        rivals.set_cookie(COOKIE, cookie)
        assert "Too many tries" in sign_in(rivals).words


def test_a_phone_that_was_signed_in_before_the_upgrade_gains_its_tries(town):
    phone = town.browser()
    phone.delete_cookie(COOKIE)
    assert phone.get("/api/v1/session").status_code == 200
    assert "Set-Cookie" not in phone.get("/api/v1/session").headers
    use_up(town.stranger())
    assert sign_in(signed_out(phone)).status_code == 302


def test_someone_who_has_the_password_cannot_use_up_a_devices_codes(town):
    staff = Enrolled(town)
    for _ in range(5):
        staff.sign_in(staff.wrong_code())
    sign_in(signed_out(staff.client), staff.email)
    assert staff.client.submit("/sign-in/code", {"code": staff.next_code()}).status_code == 302
    assert "Too many tries" in staff.sign_in(staff.next_code()).words


def test_a_device_can_still_ask_for_a_reset_link(town, monkeypatch):
    monkeypatch.setattr(throttle, "RESET_BY_ADDRESS", replace(throttle.RESET_BY_ADDRESS, tries=3))
    phone = signed_out(town.browser())
    asking = [town.stranger()] * 4 + [phone] * 4
    statuses = [client.submit("/forgot", {"email": CREW}).status_code for client in asking]
    assert statuses == [302, 302, 302, 422] * 2
