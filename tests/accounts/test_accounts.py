import pytest

from inspector.accounts.setup import setup_path
from inspector.core.runtime import utc_now
from inspector.models.tables import Credential, Installation, Message, User
from tests.support.commands import fail, succeed
from tests.support.mail import link_in
from tests.support.town import CREW, PASSWORD, Town

NEW = {"password": "a brand new phrase"}


def sign_in(client, email=CREW, password=PASSWORD, path="/sign-in"):
    return client.submit(path, {"email": email, "password": password}, page="/forgot")


def signed_in(client):
    return client.get("/api/v1/session").status_code == 200


@pytest.mark.parametrize("role", ["city", "contractor"])
def test_first_run_set_up_works_once(open_town, role):
    town = open_town()
    with town.runtime.database.write() as db:
        old, link = setup_path(db, utc_now()), setup_path(db, utc_now())
    client = town.stranger()
    assert client.get(old).status_code == 404
    assert "Whitewater" not in client.get(link).page.header.text
    form = {"role": role, "organization": "Sampleton", "name": "Ada", "email": "Ada@Example.org"}
    refused = client.submit(link, form | {"password": "short"})
    assert "Which rules does the town have? This is required" in client.fill(link, **form).words
    assert "Password: Use 10 to 200 characters" in refused.words
    assert refused.page.select_one("#organization")["value"] == "Sampleton"
    landing = client.submit(link, form | NEW, follow_redirects=True).words
    assert "Set-up is done" in landing
    assert ("First steps" in landing) == (role == "city")
    assert ("Designee" in client.get("/admin/people/new").words) == (role == "city")
    assert ("Routine visit" in client.get("/admin/settings/rules").words) == (role == "city")
    invited = client.fill("/admin/people/new", name="Bo", email="x", admin="y")
    assert ("Role: This is required" in invited.words) == (role == "city")
    assert [(u.email, u.role, u.admin) for u in town.rows(User)] == [
        ("ada@example.org", role, True)
    ]
    assert town.rows(Installation)[0].has_city == (role == "city")
    assert town.stranger().get(link).status_code == 404


def test_an_invitation_survives_a_mail_scanner_and_works_once(town, smtp):
    town.browser().submit(f"/sites/{town.site}/crew", {"name": "Noa", "email": "noa@example.org"})
    town.tick()
    link = link_in(smtp.to("noa@example.org")[0])
    scanner, invited = town.stranger(), town.stranger()
    assert [scanner.get(link).status_code, scanner.head(link).status_code] == [200, 200]
    assert not signed_in(scanner)
    invited.submit(link, NEW)
    assert invited.get(f"/sites/{town.site}").status_code == 200
    assert town.stranger().get(link).status_code == 404
    assert all(link not in m.text + m.html for m in town.rows(Message)), "a sent link is erased"


def test_inviting_someone_with_an_account_adds_them_and_removing_them_ends_it(town, smtp):
    crew, rival, path = town.browser(), town.browser("rival"), f"/sites/{town.site}/crew"
    crew.submit(path, {"name": "Other Name", "email": "rival@example.org"})
    town.tick()
    assert link_in(smtp.messages[0]) == f"/sites/{town.site}"
    assert rival.get(path).status_code == 200
    crew.submit(f"{path}/{town.users['rival'].id}/remove", page=path)
    assert rival.get(path).status_code == 404
    assert (
        "last of this crew"
        in crew.submit(f"{path}/{town.users['crew'].id}/remove", page=path).words
    )
    assert "City staff" in crew.submit(path, {"name": "S", "email": "staff@example.org"}).words


def test_a_reset_tells_nothing_and_ends_every_session(town, smtp):
    phone = town.browser()
    pages = [
        town.stranger().submit("/forgot", {"email": email}, follow_redirects=True).words
        for email in (CREW, "nobody@example.org")
    ]
    assert pages[0] == pages[1]
    town.tick()
    (message,) = smtp.messages
    town.stranger().submit(link_in(message), NEW)
    assert not signed_in(phone)
    assert sign_in(town.stranger()).status_code == 422
    assert sign_in(town.stranger(), **NEW).status_code == 302


def test_a_reset_link_expires_and_ignores_the_host_header(town, smtp):
    client, evil = town.stranger(), "http://evil.example"
    token = client.get("/forgot", base_url=evil).page.select_one("[name=csrf_token]")["value"]
    client.post("/forgot", data={"email": CREW, "csrf_token": token}, base_url=evil)
    town.tick()
    assert "http://log.example.org/password/" in town.runtime.settings.base_url + link_in(
        smtp.messages[0]
    )
    assert "evil" not in smtp.messages[0].as_string()
    town.go("06-01 14:01")
    assert client.get(link_in(smtp.messages[0])).status_code == 404


def test_sign_in_is_throttled_across_processes_for_a_while(town):
    for _ in range(10):
        assert "do not match" in sign_in(town.stranger(), password="wrong").words
    other_process = Town()
    assert "Too many tries" in sign_in(other_process.stranger()).words
    assert sign_in(town.stranger(), "rival@example.org").status_code == 302
    town.go("06-01 12:16")
    assert sign_in(town.stranger()).status_code == 302


def test_resets_are_throttled(town, smtp):
    replies = [town.stranger().submit("/forgot", {"email": CREW}) for _ in range(4)]
    town.tick()
    assert ([r.status_code for r in replies], len(smtp.messages)) == ([302, 302, 302, 422], 3)


@pytest.mark.parametrize(
    ("wanted", "location"),
    [("/rules?a=1", "/rules?a=1"), ("//evil.example", "/"), ("https://evil.example", "/"),
     ("/%5Cevil.example", "/"), ("/%09/evil.example", "/")],
)  # fmt: skip
def test_sign_in_returns_only_to_this_site(town, wanted, location):
    assert sign_in(town.stranger(), path=f"/sign-in?next={wanted}").location == location


def test_a_session_follows_its_phone_to_another_network_until_it_is_revoked(town):
    phone, laptop = town.browser(), town.browser()
    phone.environ_base["REMOTE_ADDR"] = "127.0.0.9"
    assert signed_in(phone)
    revoke = laptop.get("/account").page.select_one("form[action*=revoke]")["action"]
    laptop.submit(revoke, page="/account")
    assert (signed_in(phone), signed_in(laptop)) == (False, True)


def test_signing_out_kills_a_copied_cookie(town):
    client, thief = town.browser(), town.stranger()
    thief.set_cookie("inspector", client.get_cookie("inspector").value)
    assert signed_in(thief)
    client.submit("/sign-out", page="/account")
    assert not signed_in(thief)


def test_a_session_lasts_while_it_is_used_and_ninety_days_at_most(town):
    used, idle = town.browser(), town.browser()
    town.go("06-30 12:00")
    assert signed_in(used)
    town.go("07-29 12:00")
    assert (signed_in(used), signed_in(idle)) == (True, False)
    town.go("08-27 12:00")
    assert signed_in(used)
    town.go("08-30 12:01")
    assert not signed_in(used)


def test_changing_a_password_takes_the_old_one_and_ends_other_sessions(town):
    here, there = town.browser(), town.browser()
    assert "not your current" in here.submit("/account/password", NEW | {"current": "wrong"}).words
    here.submit("/account/password", NEW | {"current": PASSWORD})
    assert (signed_in(here), signed_in(there)) == (True, False)


def test_an_api_token_is_shown_once_stored_hashed_and_revocable(town):
    client = town.browser()
    town.tokens["new"] = (
        client.submit("/account/tokens", {"label": "Logger"}).page.select_one(".secret").text
    )
    assert signed_in(town.api("new"))
    assert town.tokens["new"] not in repr(town.rows(Credential))
    client.submit(
        client.get("/account").page.select_one("form[action*=revoke]")["action"], page="/account"
    )
    assert not signed_in(town.api("new"))


def test_an_admin_invites_staff_and_turns_accounts_off(town, smtp):
    admin, crew = town.browser("admin"), town.browser()
    form = {"name": "Dee", "email": "dee@example.org", "role": "contractor", "designee": "y"}
    assert "Only city staff can be designees" in admin.submit("/admin/people/new", form).words
    link = (
        admin.submit("/admin/people/new", form | {"role": "city"}).page.select_one(".secret").text
    )
    assert (
        "already has an account" in admin.submit("/admin/people/new", form | {"role": "city"}).words
    )
    town.tick()
    assert link.endswith(link_in(smtp.messages[0]))
    admin.submit(f"/admin/people/{town.users['crew'].id}", {"name": "Crew", "role": "contractor"})
    assert not signed_in(crew)
    assert not signed_in(town.api())
    assert sign_in(town.stranger()).status_code == 422


def test_the_last_admin_cannot_step_down(town):
    form = {"name": "Admin", "role": "city", "active": "y"}
    reply = town.browser("admin").submit(f"/admin/people/{town.users['admin'].id}", form)
    assert "only admin" in reply.words


def test_users_and_tokens_from_the_command_line(town):
    add = ["user", "add", "kit@example.org", "--name", "Kit", "--role"]
    assert "Only city staff" in fail(*add, "contractor", "--designee")
    link = succeed(*add, "city", "--designee")
    assert "already has an account" in fail(*add, "city")
    assert "email" in fail("user", "add", "kit", "--name", "Kit", "--role", "city")
    assert (
        town.stranger().submit(link.removeprefix("http://log.example.org"), NEW).status_code == 302
    )
    assert succeed("user", "link", "kit@example.org").startswith("http://log.example.org/password/")
    town.tokens["kit"] = succeed("token", "kit@example.org")
    assert town.api("kit").get("/api/v1/session").json["designee"] is True
    assert "Nobody has" in fail("token", "nobody@example.org")


def test_people_are_found_by_name_or_email(town):
    def found(words):
        page = town.browser("admin").get("/admin/people", query_string={"q": words}).page
        return [link.text for link in page.select("tbody a")]

    assert found("sample RIVAL") == found("rival@") == ["Rival Sample"]
    assert found("%") == []
