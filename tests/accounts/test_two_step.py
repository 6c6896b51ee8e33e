import pyotp
import pytest

from inspector.accounts import authenticator
from inspector.models.tables import Credential, User
from tests.accounts.test_accounts import NEW, sign_in, signed_in
from tests.support.commands import fail, succeed
from tests.support.logs import entry
from tests.support.mail import link_in
from tests.support.town import PASSWORD, Town
from tests.support.two_step import Enrolled, key_on, require_two_step
from tests.web.test_routes import PUBLIC, everything, routes, token_of

ENROL, STAFF = "/account/two-step/new", "staff@example.org"


def subjects(town, smtp, address=STAFF):
    town.tick()
    return [message["Subject"] for message in smtp.to(address)]


def test_enrolling_takes_the_right_code_for_a_key_that_outlasts_a_reload(town, smtp):
    client = town.browser("staff")
    page = client.get(ENROL).page
    app = pyotp.parse_uri(page.select_one("[href^=otpauth]")["href"])
    assert (app.secret, app.name) == (key_on(page), STAFF)
    refused = client.submit(ENROL, {"code": "12345é"})
    assert "not the app's code" in refused.words
    assert key_on(refused.page) == app.secret
    assert not [user for user in town.rows(User) if user.totp_key]
    assert "Your recovery codes" in client.submit(ENROL, {"code": app.now()}).words
    assert subjects(town, smtp) == ["Two-step sign-in was turned on"]
    assert key_on(client.get(ENROL).page) != app.secret


def test_neither_the_key_nor_a_recovery_code_can_be_read_from_the_database(town):
    staff = Enrolled(town)
    stored = repr(everything(town)) + repr(town.rows(Credential))
    assert len(set(staff.recovery)) == 8
    secrets = [staff.key, *staff.recovery, *(code.replace("-", "") for code in staff.recovery)]
    assert [secret for secret in secrets if secret in stored] == []
    (user,) = [user for user in town.rows(User) if user.totp_key]
    assert authenticator.unseal(town.runtime.secret_key, user.id, user.totp_key) == staff.key
    assert authenticator.unseal(town.runtime.secret_key, user.id + 1, user.totp_key) is None


def test_the_password_alone_opens_nothing(town):
    staff = Enrolled(town)
    client = staff.halfway("/sign-in?next=/rules")
    assert not signed_in(client)
    assert client.get("/account").location.startswith("/sign-in")
    code = staff.next_code()
    reply = client.submit("/sign-in/code?next=/rules", {"code": f"{code[:3]} {code[3:]}"})
    assert (reply.location, signed_in(client)) == ("/rules", True)


def test_a_code_alone_opens_nothing_and_the_password_is_soon_forgotten(town):
    staff = Enrolled(town)
    slow = staff.halfway()
    town.go("06-01 12:11")
    for client in (town.stranger(), slow):
        reply = client.submit("/sign-in/code", {"code": staff.code()}, page="/forgot")
        assert (reply.location, signed_in(client)) == ("/sign-in", False)


def test_a_code_works_once_and_only_near_its_time(town):
    staff = Enrolled(town)
    assert staff.sign_in(staff.code()).status_code == 422, "enrolling used it"
    town.go("06-01 12:20")
    tried = [staff.sign_in(staff.code(steps)).status_code for steps in (-2, 2, -1, -1, 1, 0)]
    assert tried == [422, 422, 302, 422, 302, 422]


def test_guessing_is_throttled_by_the_quarter_hour_and_by_the_day(town):
    staff = Enrolled(town)
    for hour in range(13, 17):
        town.go(f"06-01 {hour}:00")
        for _ in range(5):
            assert "code is wrong" in staff.sign_in(staff.wrong_code()).words
        assert "Wait 15 minutes" in staff.sign_in(staff.code()).words
    town.go("06-01 18:00")
    assert "Use a recovery code" in staff.sign_in(staff.code()).words
    assert staff.sign_in(staff.recovery[0]).status_code == 302


def test_a_recovery_code_works_once_for_its_owner_until_replaced(town, smtp):
    staff, crew = Enrolled(town), Enrolled(town, "crew")
    assert "not an unused recovery code" in crew.sign_in(staff.recovery[0]).words
    assert staff.sign_in(staff.recovery[0].upper()).status_code == 302
    assert staff.sign_in(staff.recovery[0]).status_code == 422
    assert "7 unused codes" in staff.client.get("/account/two-step").words
    new = staff.client.submit("/account/two-step/recovery-codes", page="/account")
    assert staff.sign_in(staff.recovery[1]).status_code == 422
    assert subjects(town, smtp)[1:] == ["A recovery code was used", "Recovery codes were replaced"]
    assert staff.sign_in(new.page.select_one(".codes").text.split()[0]).status_code == 302


def test_under_another_secret_key_only_recovery_codes_work(town, monkeypatch):
    staff = Enrolled(town)
    monkeypatch.setenv("INSPECTOR_SECRET_KEY", "another key " * 4)
    staff.town = Town(town.clock)
    assert staff.sign_in(staff.next_code()).status_code == 422
    assert staff.sign_in(staff.recovery[0]).status_code == 302


@pytest.mark.parametrize("source", ["reset", "admin", "command"])
def test_no_password_link_gets_round_the_code(town, smtp, source):
    staff, client = Enrolled(town), town.stranger()
    if source == "reset":
        client.submit("/forgot", {"email": STAFF})
        town.tick()
        link = link_in(smtp.to(STAFF)[-1])
    elif source == "admin":
        path = f"/admin/people/{town.users['staff'].id}/invitation"
        link = town.browser("admin").submit(path, page="/account").page.select_one(".secret").text
    else:
        link = succeed("user", "link", STAFF)
    link = link.removeprefix("http://log.example.org")
    for code in ("", staff.wrong_code()):
        assert client.submit(link, NEW | {"code": code}).status_code == 422
    assert (signed_in(client), signed_in(staff.client)) == (False, True)
    halfway = staff.halfway()
    assert client.submit(link, NEW | {"code": staff.next_code()}).status_code == 302
    halfway.submit("/sign-in/code", {"code": staff.next_code()}, page="/forgot")
    assert [signed_in(one) for one in (client, staff.client, halfway)] == [True, False, False]


def test_a_stale_session_and_the_password_cannot_remove_the_second_factor(town, smtp):
    staff = Enrolled(town)
    town.go("06-01 13:00")
    client, proof = staff.client, {"current": PASSWORD}
    assert client.submit("/account/confirm", proof).status_code == 422
    assert client.submit("/account/password", proof | NEW).status_code == 422
    assert "confirm" in client.submit("/account/two-step/off", page="/account").location
    staff.halfway()
    assert client.submit("/account/confirm", proof | {"code": staff.code()}).status_code == 302
    client.submit("/account/two-step/off", page="/account")
    assert sign_in(town.stranger(), STAFF).location == "/"
    assert subjects(town, smtp)[-1] == "Two-step sign-in was turned off"
    assert "recovery" not in {credential.purpose for credential in town.rows(Credential)}


def test_enrolling_closes_what_the_password_alone_opened(town):
    other, staff = town.browser("staff"), Enrolled(town)
    assert [signed_in(one) for one in (staff.client, other, town.api("staff"))] == [1, 0, 0]


def test_moving_to_a_new_phone_retires_the_old_one_and_keeps_tokens(town):
    old = Enrolled(town)
    town.tokens["staff"] = succeed("token", STAFF)
    new = Enrolled(town, client=old.client)
    assert old.sign_in(old.next_code()).status_code == 422
    assert old.sign_in(old.recovery[0]).status_code == 422
    assert new.sign_in(new.code()).status_code == 302
    assert signed_in(town.api("staff"))


@pytest.mark.long
def test_once_it_is_required_an_earlier_session_opens_nothing_but_enrolment(town):
    staff, crew = town.browser("staff"), town.browser()
    require_two_step(town.browser("admin"))
    headers, before = token_of(staff), everything(town)
    allowed = {*PUBLIC, "auth.code", "auth.sign_out", "two_step.enrol", "account.confirm"}
    for rule, method, path in routes(town):
        if rule.endpoint not in allowed:
            reply = staff.open(path, method=method, headers=headers)
            if path.startswith("/api/"):
                assert reply.status_code == 401, path
                assert reply.json["errors"][0]["field"] == "two_step"
            else:
                assert reply.location.startswith(ENROL), path
    assert everything(town) == before
    assert signed_in(crew)
    assert "requires two-step" in staff.get("/rules", follow_redirects=True).words
    Enrolled(town, client=staff)
    assert staff.get("/rules").status_code == 200
    assert staff.submit("/account/two-step/off", page="/account").status_code == 403


def test_it_is_required_of_an_admin_who_is_no_staff_and_of_someone_newly_invited(town):
    town.add_user("boss", role="contractor", admin=True)
    require_two_step(boss := town.browser("boss"))
    link = succeed("user", "add", "kit@example.org", "--name", "Kit", "--role", "city")
    kit = town.stranger()
    kit.submit(link.removeprefix("http://log.example.org"), NEW)
    assert [kit.get("/").location, boss.get("/").location] == [ENROL, ENROL]
    assert kit.submit("/sign-out", page=ENROL).location == "/sign-in"


def test_tokens_wait_for_their_owner_to_enrol_but_a_rain_logger_does_not(town):
    made = town.browser("staff").submit(f"/sites/{town.site}/rain/logger", {"label": "Gauge"})
    town.tokens["logger"] = made.page.select_one(".secret").text
    admin = Enrolled(town, "admin").client
    require_two_step(admin)
    assert town.post(entry("defect", note="Torn"), by="staff").status_code == 401
    assert "must first set up" in fail("token", STAFF)
    hour = {"start": "2026-06-01T09:00:00-05:00", "end": "2026-06-01T10:00:00-05:00", "inches": 0.1}
    sent = town.api("logger").post(f"/api/v1/sites/{town.site}/readings", json={"readings": [hour]})
    assert sent.status_code == 201
    assert "1 of 3 has set it up" in admin.get("/admin/access").words
    require_two_step(admin, "no")
    assert signed_in(town.api("staff"))


@pytest.mark.parametrize("by", ["admin", "command"])
def test_a_reset_for_a_lost_phone_signs_that_phone_out(town, smtp, by):
    staff = Enrolled(town)
    town.tokens["staff"] = succeed("token", STAFF)
    if by == "admin":
        path = f"/admin/people/{town.users['staff'].id}"
        town.browser("admin").submit(f"{path}/two-step/reset", page=path)
    else:
        succeed("user", "reset-two-step", STAFF)
    assert (signed_in(staff.client), signed_in(town.api("staff"))) == (False, False)
    assert sign_in(town.stranger(), STAFF).location == "/"
    assert subjects(town, smtp)[-1] == "Two-step sign-in was reset"
    assert "does not use" in fail("user", "reset-two-step", STAFF)


@pytest.mark.long
def test_a_second_factor_survives_a_backup(town, tmp_path, places):
    staff = Enrolled(town)
    before = everything(town)["access_events"]
    succeed("backup", tmp_path / "backup")
    places.move()
    succeed("restore", tmp_path / "backup")
    staff.town = Town(town.clock)
    assert everything(staff.town)["access_events"] == before
    assert staff.sign_in(staff.code()).status_code == 422
    assert staff.sign_in(staff.next_code()).status_code == 302
