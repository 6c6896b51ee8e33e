"""The outbox, against a real SMTP server."""

import ssl
import threading
from datetime import timedelta

import pytest
import time_machine
import trustme
from aiosmtpd.smtp import AuthResult

from inspector.core.runtime import utc_now
from inspector.models.tables import Message
from tests.support.commands import started
from tests.support.mail import MailServer, free_port
from tests.support.town import CREW, OWNER, PERMITTEE, Town


def states(town):
    return {message.recipient: message.state for message in town.rows(Message)}


def test_451_is_retried_and_550_is_shown_and_blocks_no_other_mail(town, smtp):
    smtp.refusals = {CREW: ["451 Try later"], OWNER: ["451 Try later", "550 No such mailbox"]}
    town.add("stop_work")
    town.tick()
    town.tick()
    assert states(town) == {CREW: "waiting", OWNER: "waiting", PERMITTEE: "sent"}
    town.tick("06-01 12:01")
    town.tick("06-02 12:00")
    assert states(town) == {CREW: "sent", OWNER: "refused", PERMITTEE: "sent"}
    assert f"Mail to {OWNER} was refused" in town.page("/crew").words
    admin = town.browser("admin")
    assert "could not be delivered" in admin.get("/").words
    status = admin.get("/admin/status")
    assert "550 No such mailbox" in status.words
    again = status.page.select_one(".rows form")["action"]
    admin.submit(again, {"action": "retry"}, page="/admin/status")
    town.tick()
    assert sorted(message["To"] for message in smtp.messages) == [CREW, OWNER, PERMITTEE]
    stale = admin.submit(again, {"action": "drop"}, page="/account", follow_redirects=True)
    assert ("nothing was changed" in stale.words, states(town)[OWNER]) == (True, "sent")


def test_a_dropped_message_keeps_no_link_that_signs_someone_in(town, smtp):
    smtp.refusals = {CREW: ["550 No such mailbox"] * 2}
    town.add("stop_work")
    town.stranger().submit("/forgot", {"email": CREW})
    town.tick()
    admin = town.browser("admin")
    for form in admin.get("/admin/status").page.select("main .rows form"):
        admin.submit(form["action"], {"action": "drop"}, page="/account")
    dropped = [message for message in town.rows(Message) if message.state == "dropped"]
    kept = [(message.secret, bool(message.text or message.html)) for message in dropped]
    assert sorted(kept) == [(False, True), (True, False)]


@pytest.mark.long
@pytest.mark.parametrize(("accepted", "copies"), [(False, 1), (True, 2)], ids=["before", "after"])
def test_a_sender_killed_around_acceptance_sends_at_least_once_with_one_id(
    open_town, smtp, accepted, copies
):
    town = open_town().with_cast()
    town.add("defect")
    reached, dead = threading.Event(), threading.Event()

    def hold():
        reached.set()
        dead.wait(60)
        return None if accepted else "451 Interrupted"

    smtp.on_data = hold
    with started("sweep") as sender:
        assert reached.wait(60)
        sender.kill()
        sender.wait()
    smtp.on_data = lambda: None
    dead.set()
    assert states(town) == {CREW: "waiting"}
    with time_machine.travel(utc_now() + timedelta(minutes=6)):
        town.tick()
    (row,) = town.rows(Message)
    assert (row.state, [m["Message-ID"] for m in smtp.messages]) == (
        "sent",
        [row.message_id] * copies,
    )


@pytest.mark.parametrize(
    ("url", "banner"),
    [("", "No mail server is set"), ("smtp://127.0.0.1:{port}", "could not be delivered")],
)
def test_with_no_mail_server_mail_waits_and_admins_are_told(town, smtp, monkeypatch, url, banner):
    town.add("stop_work")
    monkeypatch.setenv("INSPECTOR_SMTP_URL", url.format(port=free_port()))
    cut_off = Town()
    cut_off.tick()
    assert set(states(town).values()) == {"waiting"}
    assert banner in cut_off.browser("admin").get("/").words
    # Staff must know that nobody is mailed. Only an admin can mend a server that fails.
    assert (banner in cut_off.browser("staff").get("/").words) == (not url)
    assert banner not in cut_off.browser("crew").get("/").words
    town.tick("06-01 12:05")
    assert len(smtp.messages) == 3


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
@pytest.mark.parametrize("scheme", ["smtps", "smtp+starttls", "smtp"])
def test_tls_and_a_password_with_a_certificate_that_is_checked(town, monkeypatch, tmp_path, scheme):
    monkeypatch.setattr("inspector.notify.channels.smtp.LOOPBACK", ())
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def check(_server, _session, _envelope, _mechanism, login):
        return AuthResult(success=(login.login, login.password) == (b"a@b", b"p:/w"), handled=False)

    tls = (
        {"ssl_context": context, "auth_require_tls": False}
        if scheme == "smtps"
        else {"tls_context": context}
    )
    with MailServer(authenticator=check, auth_required=True, **tls) as server:
        monkeypatch.setenv(
            "INSPECTOR_SMTP_URL", f"{scheme}://a%40b:p%3A%2Fw@127.0.0.1:{server.port}"
        )
        town.add("defect")
        assert "CERTIFICATE_VERIFY_FAILED" in Town().tick()["mail"].trouble[0]
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        town.clock.shift(120)
        Town().tick()
    assert [message["To"] for message in server.messages] == [CREW]


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
def test_a_password_goes_to_another_machine_in_the_clear_only_if_asked(town, monkeypatch):
    monkeypatch.setattr("inspector.notify.channels.smtp.LOOPBACK", ())
    seen = []

    def check(_server, _session, _envelope, _mechanism, login):
        seen.append(login.password)
        return AuthResult(success=True)

    with MailServer(authenticator=check, auth_require_tls=False) as server:
        monkeypatch.setenv("INSPECTOR_SMTP_URL", f"smtp://me:pw@127.0.0.1:{server.port}")
        town.add("defect")
        assert "password was not sent" in Town().tick()["mail"].trouble[0]
        assert not seen
        monkeypatch.setenv("INSPECTOR_SMTP_URL", f"smtp+insecure://me:pw@127.0.0.1:{server.port}")
        town.clock.shift(120)
        Town().tick()
    assert (seen, len(server.messages)) == ([b"pw"], 1)
