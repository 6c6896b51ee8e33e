"""Whose fault a refusal is, and what is held for it."""

import re
import threading

import pytest
from aiosmtpd.smtp import AuthResult
from sqlmodel import update

from inspector.core.calendar import HOUR
from inspector.core.runtime import utc_now
from inspector.jobs import schedule
from inspector.models.tables import ChannelHold, Message
from inspector.notify import delivery
from inspector.notify.channels.base import ChannelDown
from inspector.notify.channels.registry import CHANNELS
from inspector.notify.channels.smtp_replies import fault_of
from inspector.notify.outbox import enqueue_short
from tests.support.commands import eventually, fail, succeed
from tests.support.mail import MailServer
from tests.support.outbox import deliver, mail_check, queue
from tests.support.town import Town

SEND_AS = "554 5.2.252 SendAsDenied; a@city.gov not allowed to send as b@city.gov"
PEOPLE = [f"{name}@example.org" for name in "abcde"]
REPLIES = {
    "holds all": [
        ("DATA", SEND_AS),
        ("DATA", "554 5.2.0 STOREDRV.Submission.Exception:OutboundSpamException"),
        ("DATA", "554 5.2.2 mailbox full; STOREDRV.Submission.Exception:QuotaExceededException"),
        ("DATA", "550 5.4.5 Daily user limit exceeded"),
        ("DATA", "550 5.1.8 Access denied, bad outbound account"),
        ("DATA", "554 Message rejected: Email address is not verified"),
        ("DATA", "550 5.7.708 Access denied, traffic not accepted from this IP"),
        ("RCPT", "550 5.7.64 TenantAttribution"),
        ("RCPT", "554 5.7.1 <a@b.org>: Relay access denied"),
        ("RCPT", "550 relay not permitted"),
        ("RCPT", "550 Mailbox unavailable: authentication is required"),
        ("RCPT", "550 5.1.1 <me@b.org>: Sender address rejected: User unknown"),
        ("RCPT", "554 5.7.1 Recipient address rejected: You have exceeded your mail quota"),
        ("RCPT", "421 4.7.0 Try again later"),
        ("MAIL", "530 5.7.57 Client not authenticated"),
        ("MAIL", "550 No such user"),
    ],
    "refused": [
        ("RCPT", "550 5.1.1 <a@b.org>: User unknown in relay recipient table"),
        ("RCPT", "550 5.1.10 RESOLVER.ADR.RecipientNotFound"),
        ("RCPT", "550 <sender@relay.example.org> no such user"),
        ("RCPT", "552 5.2.2 Over quota"),
        ("RCPT", "550 5.7.133 RESOLVER.RST.SenderNotAuthenticatedForGroup"),
        ("RCPT", "550 5.7.136 RESOLVER.RST: sender not authenticated"),
        ("RCPT", "550 5.7.1 Sender blocked by the recipient"),
        ("DATA", "554 5.6.0 Invalid message content"),
        ("MAIL", "552 5.3.4 Message size exceeds fixed limit"),
    ],
    "waits": [
        ("RCPT", "450 4.2.0 Greylisted"),
        ("RCPT", "452 4.2.2 Mailbox full"),
        ("RCPT", "554 5.7.1 <a@b.org>: Recipient address rejected: Access denied"),
        ("DATA", "554 Transaction failed"),
    ],
}


def states(town):
    return [message.state for message in sorted(town.rows(Message), key=lambda m: m.id)]


def test_each_reply_is_blamed_on_the_sender_or_the_message_or_neither():
    for expected, replies in REPLIES.items():
        for stage, reply in replies:
            fault = fault_of(stage, int(reply[:3]), reply[4:].encode())
            down = isinstance(fault, ChannelDown)
            verdict = "holds all" if down else "refused" if fault.permanent else "waits"
            assert (verdict, reply in str(fault)) == (expected, True), reply


def test_a_senders_fault_holds_all_mail_and_is_told_until_a_test_gets_through(town, smtp):
    tries = []
    smtp.on_data = lambda: tries.append(1) or SEND_AS
    queue(town, *PEOPLE)
    for minutes, expected in [(0, 1), (0.5, 1), (0.5, 2), (1, 2), (1, 3)]:
        assert (deliver(town, minutes).held, len(tries)) == (SEND_AS, expected)
    town.tick()
    assert town.stranger().get("/healthz").status_code == 200
    town.tick("06-01 13:05")
    assert "Mail has been held" in town.stranger().get("/healthz").json["reason"]
    admin = town.browser("admin")
    assert "all of it is being held" in admin.get("/").words
    assert SEND_AS in admin.get("/admin/status").page.select_one("[data-hold=mail]").text
    assert re.match("FAILED.*5.2.252", mail_check())
    assert SEND_AS in fail("mail", "test")
    assert states(town) == ["waiting"] * 5

    smtp.on_data = lambda: None
    for _tap in range(2):
        admin.submit("/admin/mail/test", {"form_id": "one"}, page="/account")
    assert [message["To"] for message in smtp.take()] == ["admin@example.org"]
    assert deliver(town).sent == 5
    assert mail_check().startswith("ok")
    assert "could not be delivered" not in admin.get("/").words
    assert town.stranger().get("/healthz").status_code == 200


@pytest.mark.long
@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
def test_a_wrong_password_is_tried_once_for_each_pause_whatever_the_workers(town, monkeypatch):
    logins, meanwhile = [], []

    def check(*_):
        logins.append(1)
        if len(logins) == 2:
            meanwhile.append(delivery.deliver(other.runtime, "mail").sent)
        return AuthResult(success=False, handled=False)

    queue(town, *PEOPLE)
    with MailServer(authenticator=check, auth_require_tls=False) as server:
        monkeypatch.setenv("INSPECTOR_SMTP_URL", f"smtp://me:hunter2@127.0.0.1:{server.port}")
        one, other = Town(town.clock), Town(town.clock)
        assert "refused the login: 535" in deliver(one).held
        deliver(other)
        assert len(logins) == 1
        deliver(one, 1)
    assert (len(logins), meanwhile) == (2, [0])
    assert {(message.state, message.tries) for message in town.rows(Message)} == {("waiting", 0)}


@pytest.mark.parametrize(
    ("reply", "at_once"), [("550 5.7.1 Relaying denied", 0), ("421 Bye", 0), ("554 No", 2)]
)
def test_one_failing_recipient_does_not_keep_the_others_waiting(town, smtp, reply, at_once):
    bad, *others = PEOPLE
    smtp.refusals = {bad: [reply] * 99}
    queue(town, bad, bad, bad, *others[:2])
    assert deliver(town).sent == at_once
    assert deliver(town, 1).sent == 2 - at_once
    for _ in range(8):
        deliver(town, 30)
    queue(town, others[2])
    assert deliver(town, 5).sent == 1
    assert states(town) == ["waiting"] * 3 + ["sent"] * 3


def test_an_unexplained_refusal_of_everyone_holds_the_rest_and_loses_nothing(town, smtp):
    smtp.on_data = lambda: "554 Transaction failed"
    queue(town, *PEOPLE)
    assert deliver(town).held == "554 Transaction failed"
    assert sorted(message.tries for message in town.rows(Message)) == [0, 0, 1, 1, 1]
    deliver(town, 1)
    assert mail_check().startswith("FAILED")
    smtp.on_data = lambda: None
    assert succeed("mail", "retry") == "5 messages will be tried again."
    assert deliver(town).sent == 5


def test_a_message_that_cannot_be_sent_blocks_nothing_and_is_given_up(town, smtp, monkeypatch):
    monkeypatch.setattr(delivery, "MOST_TRIES", 2)
    queue(town, "josé@example.org", *PEOPLE[:2])
    with town.runtime.database.write() as db:
        db.get(Message, 2).message_id = "<two\nlines@example.org>"
    assert deliver(town).faults == ["A message could not be sent: ValueError."]
    assert states(town) == ["refused", "waiting", "sent"]
    deliver(town, 1)
    assert states(town) == ["refused", "refused", "sent"]


def test_a_server_that_hangs_up_after_each_message_is_called_again(town, smtp):
    smtp.refusals = {person: ["421 Too many messages"] for person in PEOPLE[1:]}
    queue(town, *PEOPLE)
    assert (deliver(town).sent, town.rows(ChannelHold)) == (5, [])


def test_retry_all_takes_refused_and_held_mail_but_no_text_before_its_time(town, smtp):
    smtp.refusals = {PEOPLE[0]: ["550 No such user"], PEOPLE[1]: ["550 5.7.64 No"]}
    queue(town, *PEOPLE)
    with town.runtime.database.write() as db:
        enqueue_short(db, "text", "k", "+1", "S", "T", utc_now(), not_before=utc_now() + HOUR)
    assert deliver(town).sent == 0
    reply = town.browser("admin").submit("/admin/mail/retry", page="/admin/status")
    assert (reply.status_code, deliver(town).sent) == (302, 5)
    assert [m.next_try for m in town.rows(Message) if m.channel == "text"] == [utc_now() + HOUR]


def test_the_test_command_names_what_is_wrong(town, smtp, monkeypatch):
    assert "accepted a test to a@example.org" in succeed("mail", "test", "A@example.org")
    assert "Give an email address" in fail("mail", "test", "a@@example.org")
    smtp.refusals = {PEOPLE[1]: ["550 No such user"]}
    assert "550 No such user" in fail("mail", "test", PEOPLE[1])
    assert (len(smtp.messages), town.rows(ChannelHold)) == (1, [])
    monkeypatch.delenv("INSPECTOR_SMTP_URL")
    assert "INSPECTOR_SMTP_URL" in fail("mail", "test")


class Recorder:
    """A channel that keeps what it is given, and answers when it is allowed to."""

    def __init__(self):
        self.texts, self.allowed = [], threading.Event()

    def send(self, message):
        self.texts.append(message.text)
        self.allowed.wait(60)

    def close(self):
        pass


def test_a_short_message_goes_once_in_its_time_with_no_mail_server(town, monkeypatch):
    monkeypatch.setitem(CHANNELS, "text", lambda _: channel)
    monkeypatch.delenv("INSPECTOR_SMTP_URL")
    channel, now, cut_off = Recorder(), utc_now(), Town(town.clock)
    channel.allowed.set()
    with town.runtime.database.write() as db:
        for key in ("now", "now"):
            enqueue_short(db, "text", key, "+1", "S", key, now)
        later = {"not_before": now + HOUR, "secret": True}
        enqueue_short(db, "text", "later", "+1", "S", "later", now, **later)
        enqueue_short(db, "text", "stale", "+1", "S", "stale", now, expires=now + 2 * HOUR, **later)
    delivery.deliver(cut_off.runtime, "text", force=True)
    assert channel.texts == ["now"]
    cut_off.tick("06-01 14:01")
    assert (channel.texts, states(town)) == (["now", "later"], ["sent", "sent", "dropped"])
    assert sorted(message.text for message in town.rows(Message)) == ["", "", "now"]


def test_mail_goes_while_another_channel_hangs(town, smtp, monkeypatch):
    monkeypatch.setitem(CHANNELS, "push", lambda _: channel)
    ticks = {names: 0.05 for names in schedule.TICKS if {"mail", "push"} & set(names)}
    monkeypatch.setattr(schedule, "TICKS", ticks)
    channel = Recorder()
    with town.runtime.database.write() as db:
        enqueue_short(db, "push", "k", "1", "S", "T", utc_now())
    scheduler = schedule.start(town.context)
    try:
        eventually(lambda: channel.texts)
        queue(town, PEOPLE[0])
        eventually(lambda: town.clock.shift(1) or states(town) == ["waiting", "sent"])
    finally:
        channel.allowed.set()
        scheduler.shutdown()


def test_a_server_that_puts_everything_off_stays_held(town, smtp):
    queue(town, *PEOPLE)
    smtp.on_data = lambda: "451 Not now"
    began = utc_now()
    for minutes in range(0, 70, 10):
        town.tick(began + HOUR * minutes / 60)
    assert [hold.since for hold in town.rows(ChannelHold)] == [began]


def test_a_message_that_is_dropped_during_its_try_stays_dropped(town, smtp):
    queue(town, PEOPLE[0])

    def drop():
        with town.runtime.database.write() as db:
            db.exec(update(Message).values(state="dropped"))
        return "451 Not now"

    smtp.on_data = drop
    town.tick()
    assert [message.state for message in town.rows(Message)] == ["dropped"]


def test_retry_all_leaves_old_news_alone(town, smtp):
    queue(town, PEOPLE[0])
    smtp.refusals[PEOPLE[0]] = ["550 5.1.1 User unknown"]
    town.tick()
    with town.runtime.database.write() as db:
        assert delivery.retry_all(db, utc_now() + delivery.RETRIED_FOR) == 0
        assert delivery.retry_all(db, utc_now()) == 1
