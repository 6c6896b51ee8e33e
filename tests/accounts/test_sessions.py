"""Cookies, headers, passwords, and ending or renewing sessions."""

import pytest
from sqlalchemy import event

from inspector.models.tables import User
from tests.accounts.test_accounts import NEW, signed_in
from tests.support.commands import succeed
from tests.support.speedups import REAL_HASHING
from tests.support.town import CREW, PASSWORD, Town
from tests.support.two_step import Enrolled, require_two_step
from tests.web.test_routes import everything, routes, token_of

SENSITIVE = {
    *("account.new_token", "account.revoke", "account.end_other_sessions"),
    *("two_step.overview", "two_step.enrol", "two_step.new_codes", "two_step.turn_off"),
    *("admin.invite", "admin.person", "admin.invite_again", "admin.sign_out"),
    *("admin.reset_two_step", "access.require_two_step", "access.sign_everyone_out"),
    "layers.overview",
}


def test_https_brings_strict_transport_and_cookies_tied_to_the_host(town, monkeypatch):
    assert "Strict-Transport-Security" not in town.stranger().get("/sign-in").headers
    monkeypatch.setenv("INSPECTOR_BASE_URL", "https://localhost")
    client = Town().stranger()
    reply = client.submit("/sign-in", {"email": CREW, "password": PASSWORD})
    cookies = {line.partition("=")[0]: line for line in reply.headers.getlist("Set-Cookie")}
    assert set(cookies) == {"__Host-inspector", "__Host-inspector_owner", "__Host-inspector_device"}
    for name, line in cookies.items():
        flags = set(line.split("; "))
        assert {"Secure", "Path=/", "SameSite=Lax"} <= flags
        assert ("HttpOnly" in flags, "Domain" in line) == (name != "__Host-inspector_owner", False)
    assert client.get("/").page.html["data-owner-cookie"] == "__Host-inspector_owner"
    for path in ("/", "/nowhere", "/api/v1/sites", "/healthz", "/worker.js"):
        headers = client.get(path).headers
        assert headers["Strict-Transport-Security"] == "max-age=31536000; includeSubDomains"
        assert "object-src 'none'" in headers["Content-Security-Policy"]
        assert headers["Cross-Origin-Resource-Policy"] == "same-origin"


@pytest.mark.parametrize(
    "weak", ["password123", "qwertyuiop", "x" * 200, "Erosion Inspector", "crewsample1", CREW]
)
def test_a_common_or_personal_password_is_refused(town, weak):
    link = succeed("user", "link", CREW).removeprefix("http://log.example.org")
    assert "too easy to guess" in town.stranger().submit(link, {"password": weak}).words
    change = {"current": PASSWORD, "password": weak}
    assert "too easy to guess" in town.browser().submit("/account/password", change).words


def test_a_new_password_is_hashed_slowly_and_its_owner_is_told(town, smtp, monkeypatch):
    monkeypatch.setattr("inspector.accounts.passwords.HASHING", REAL_HASHING)
    town.browser().submit("/account/password", NEW | {"current": PASSWORD})
    (crew,) = [user for user in town.rows(User) if user.email == CREW]
    assert crew.password_hash.startswith("scrypt:32768:8:3$")
    town.tick()
    assert [m["Subject"] for m in smtp.to(CREW)] == ["Your Erosion Inspector password was changed"]


def test_a_stale_session_changes_nothing_sensitive(town):
    admin = town.browser("admin")
    town.go("06-01 12:31")
    headers, before, asked = token_of(admin), everything(town), set()
    for rule, method, path in routes(town):
        if rule.endpoint in SENSITIVE:
            reply = admin.open(path, method=method, headers=headers, data={"required": "yes"})
            assert reply.location.startswith("/account/confirm"), path
            asked.add(rule.endpoint)
    assert (asked, everything(town)) == (SENSITIVE, before)


def test_signing_in_again_replaces_the_session_and_keeps_open_forms_good(town):
    client, copy = town.browser(), town.stranger()
    copy.set_cookie("inspector", client.get_cookie("inspector").value)
    open_form = client.form("/account") | {"name": "Renamed"}
    town.go("06-01 12:16")
    confirm = client.get("/account/tokens").location
    assert "not your current" in client.submit(confirm, {"current": "wrong"}).words
    assert client.submit(confirm, {"current": PASSWORD}).location == "/account/tokens"
    assert client.get("/account/tokens").status_code == 200
    assert client.post("/account", data=open_form).status_code == 302
    assert not signed_in(copy)


def test_a_form_opened_in_time_can_be_sent_and_a_late_button_says_that_it_did_nothing(town):
    client = town.browser()
    form = client.form("/account/tokens") | {"label": "Script"}
    town.go("06-01 12:25")
    assert client.post("/account/tokens", data=form).page.select(".secret")
    town.go("06-01 12:31")
    came_from = {"Referer": "http://localhost/account"}
    confirm = client.submit("/account/sessions/end", page="/account", headers=came_from).location
    back = client.submit(confirm, {"current": PASSWORD}, follow_redirects=True)
    assert (back.request.path, "Nothing has been changed" in back.words) == ("/account", True)


def test_a_person_ends_their_other_sessions(town):
    clients = [town.browser(), town.browser(), town.api(), town.browser("rival")]
    clients[0].submit("/account/sessions/end", page="/account")
    assert list(map(signed_in, clients)) == [True, False, True, True]


@pytest.mark.parametrize("by", ["admin", "command"])
def test_one_persons_sessions_and_tokens_are_ended_for_them(town, by):
    clients = [town.browser(), town.api(), town.browser("rival"), town.api("rival")]
    if by == "admin":
        path = f"/admin/people/{town.users['crew'].id}"
        assert "1 session and 1 API token" in town.browser("admin").get(path).words
        town.browser("admin").submit(f"{path}/sign-out", page=path)
    else:
        succeed("user", "sign-out", CREW)
    assert list(map(signed_in, clients)) == [False, False, True, True]
    assert signed_in(town.browser())


def test_an_admin_signs_everyone_else_out(town):
    clients = [town.browser("admin"), town.browser("admin"), town.browser(), town.api()]
    clients[0].submit("/admin/access/sign-out", page="/admin/access")
    assert list(map(signed_in, clients)) == [True, False, False, True]


def test_the_guard_asks_the_database_three_things_at_most(town):
    staff = Enrolled(town).client
    require_two_step(town.browser("admin"))
    assert signed_in(staff)
    asked = []
    event.listen(town.runtime.database.engine, "before_cursor_execute", lambda *a: asked.append(a))
    assert signed_in(staff)
    assert 0 < len(asked) <= 3
