"""The server's own address, and what pages say when there is no mail server."""

import pytest

from inspector.accounts.setup import setup_path
from inspector.core.address import ServerAddress
from inspector.core.runtime import mail_sender, utc_now
from inspector.models.tables import Installation, Message
from tests.support.commands import printed, run, started
from tests.support.mail import text_of
from tests.support.pdfs import scanned
from tests.support.town import CREW

PAGE, ADDRESS = "/admin/settings/address", "https://erosion.example.org"
THERE = {"Origin": ADDRESS}


@pytest.fixture
def open_unset(open_town, monkeypatch):
    monkeypatch.delenv("INSPECTOR_BASE_URL")
    return open_town


def base_url(town):
    with town.runtime.database.read() as db:
        return mail_sender(db).base_url


def verdict():
    return next(line for line in run("doctor").stdout.splitlines() if "Address:" in line).split()[0]


def confirm(admin):
    return admin.post(PAGE, data=admin.form(PAGE) | {"address": ADDRESS}, headers=THERE)


def test_set_up_offers_the_browsers_address_asks_about_another_and_keeps_it(open_unset):
    town = open_unset()
    with town.runtime.database.write() as db:
        link = setup_path(db, utc_now())
    client = town.stranger()
    form = client.form(link)
    assert form["address"] == "http://localhost"
    form |= {"role": "city", "organization": "Sampleton", "name": "Ada", "email": CREW}
    form |= {"password": "tulip gravel lantern", "rules": "whitewater"}
    for typo in ("erosion.example.org", f"{ADDRESS}/log", f"{ADDRESS}:99999", "https://a b"):
        assert "The server's address:" in client.post(link, data=form | {"address": typo}).words
    form["address"] = f"{ADDRESS.upper()}/"
    assert f"but links will lead to {ADDRESS}." in client.post(link, data=form).words
    done = client.post(link, data=form, headers=THERE)
    assert (base_url(town), verdict()) == (ADDRESS, "ok")
    (cookie,) = (one for one in done.headers.getlist("Set-Cookie") if one.startswith("inspector="))
    assert "Secure" in cookie


@pytest.mark.long
def test_an_address_that_was_only_served_stays_put_until_an_admin_confirms_one(open_unset):
    town = open_unset().with_cast()
    with town.runtime.database.write() as db:
        Installation.of(db).served_url = "http://erosion.example.org:8000"
    with started("serve", "--port", "0", "--no-jobs") as second:
        assert printed(second, "erosion.example.org:8000, which nobody has confirmed")
    admin = town.browser("admin")
    assert "Confirm the address" in admin.get("/account").words
    assert verdict() == "FAILED"
    stale = admin.form(PAGE) | {"address": "http://localhost"}
    assert confirm(admin).status_code == 302
    assert "Confirm the address" not in admin.get("/account").words
    assert "after you opened this page" in admin.post(PAGE, data=stale).words
    assert base_url(town) == ADDRESS


def test_nothing_leads_to_loopback_without_saying_so(open_unset, clock, smtp):
    town = open_unset(clock).with_cast()
    crew, site = town.browser(), f"/sites/{town.site}"
    crew.submit(f"{site}/evidence")
    town.add("stop_work")
    town.tick()
    assert all("the links may not open" in text_of(one) for one in smtp.to(CREW))
    assert "which no phone can open" in crew.get(f"{site}/sign.pdf").words
    assert scanned(crew.get(f"{site}/log/1/placard.pdf").data) == []
    assert "no QR code" in crew.get(f"{site}/log/1").words
    crew.set_cookie("inspector", crew.get_cookie("inspector").value, domain="log.example.org")
    assert "will not open" in crew.get("/", base_url="http://log.example.org").words
    town.stranger().submit("/forgot", {"email": CREW})
    confirm(town.browser("admin"))
    town.tick()
    assert f"{ADDRESS}/password/" in text_of(smtp.to(CREW)[-1])
    for paper in ("sign.pdf", "log/1/placard.pdf"):
        assert scanned(crew.get(f"{site}/{paper}").data)[0].startswith(ADDRESS)


@pytest.mark.parametrize("host", ["127.0.0.2", "[::1]", "0.0.0.0", "localhost.", "a.localhost"])
def test_every_name_for_this_machine_is_loopback(host):
    assert ServerAddress(f"http://{host}:8000", from_environment=True, is_confirmed=True).fault


def test_with_no_mail_server_no_link_is_promised_or_kept(open_town, monkeypatch):
    monkeypatch.delenv("INSPECTOR_SMTP_URL")
    town = open_town().with_cast()
    admin, stranger = town.browser("admin"), town.stranger()
    admin.submit("/admin/settings/registration", {"open": "yes"}, page="/account")
    for path in ("/forgot", "/register"):
        for reply in (stranger.get(path), stranger.submit(path, {"email": CREW}, page="/sign-in")):
            assert "This server cannot send email" in reply.words
            assert not reply.page.select("main form")
    assert town.rows(Message) == []
    assert "nobody is emailed" in town.browser("staff").get("/").words
    given = {"name": "Noa", "email": "noa@example.org"}
    invited = town.browser().submit(f"/sites/{town.site}/crew", given, follow_redirects=True)
    assert "Ask an admin to give them a password link" in invited.words
