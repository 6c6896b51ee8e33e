"""Clients, and the weekly summary that each can get."""

import io
import re

import pytest

from inspector.jobs import summaries
from inspector.logbook.photos.originals import key_of
from inspector.models.tables import Client, CompanySite, Message
from inspector.reports import client_summary_pdf
from tests.support.companies import make_company
from tests.support.logs import iso
from tests.support.mail import link_in, text_of
from tests.support.pdfs import pictures_in, words_of
from tests.support.town import digest, jpeg

CLIENTS, OAK, ELM = "/company/clients", "/company/clients/1", "/company/clients/2"
TO_OAK, TO_ELM = "oak@example.org", "elm@example.org"
MONDAY = "06-08 07:00"


@pytest.fixture
def town(town):
    """Oak has the town's site and one with only a gauge. Elm has one in the Pacific zone."""
    town.gauged = town.add_site(name="Gauge Hill", latitude=None, longitude=None)
    town.western = town.add_site(name="Elm Court", timezone="America/Los_Angeles")
    owners = {town.site: "Oak <Land>", town.gauged: "Oak <Land>", town.western: "Elm"}
    make_company(town, people=("ana",), sites={s: {"client": c} for s, c in owners.items()})
    return town


def save(boss, path, **typed):
    form = boss.get(path).page.select_one("main form")
    shown = {tag["name"]: tag["value"] for tag in form.select("input:not([type=checkbox])")}
    return boss.post(path, data=shown | typed)


def turn_on(town, path=OAK, emails=TO_OAK):
    assert save(town.browser("boss"), path, emails=emails, summary_on="y").status_code == 302


def run(town, when):
    town.go(when)
    return summaries.run(town.context)


def queued(town):
    found = [m for m in town.rows(Message) if m.key.startswith("summary:")]
    return [(m.recipient, m.subject.rpartition(", Jun ")[2][:2].strip()) for m in found]


def photo(town, colour):
    town.put_photo(data := jpeg(colour))
    return [digest(data)]


def test_the_summary_tells_the_week_as_it_was(town, smtp):
    town.start_work()
    town.start_work(site=town.gauged)
    turn_on(town)
    logo = {"file": (io.BytesIO(jpeg("navy")), "logo.jpg")}
    assert town.browser("boss").submit(f"{CLIENTS}/logo", logo).status_code == 302
    town.go("06-08 06:30")
    town.add("inspection", "06-02 09:00")
    town.add("void", ref=town.add("inspection", "06-03 09:00", inspector="Mistaken"))
    town.add("inspection", "06-08 06:00", inspector="Next Week")
    fence = town.add("defect", "06-02 09:00", note="Fence <b>down", photos=photo(town, "red"))
    town.add("repair", "06-02 15:00", ref=fence, photos=photo(town, "green"))
    town.add("defect", "06-04 06:00", note="Inlet clogged, call 262-555-0142")
    town.add("gauge", "06-05 07:00", start=iso("06-04 07:00"), inches=0.7, site=town.gauged)
    town.add("stop_work", "06-05 10:00")
    town.browser("staff").fill(f"/sites/{town.site}/city", words="Secret note")
    town.add("defect", "06-04 06:00", note="Elm's own trouble", site=town.western)
    town.tick(MONDAY)
    town.tick()

    (mail,) = smtp.to(TO_OAK)
    assert mail["Subject"] == "Acme Homes: erosion control for Oak <Land>, Jun 1 to Jun 7, 2026"
    assert "2 sites, 1 inspection, 1 repair made, 1 repair open." in text_of(mail)
    html = mail.get_body(["html"]).get_content()
    assert ("Oak &lt;Land&gt;" in html, "<Land>" in html) == (True, False)
    (file,) = mail.iter_attachments()
    assert file.get_filename() == "weekly-summary-2026-06-01.pdf"
    words = words_of(file.get_content())
    for told in (words, text_of(mail), html):
        assert re.search(r"Stop-work order \S+, issued Fri, Jun 5, is in force\.", told)
        assert re.findall(r"\d+ deadlines? missed", told) == ["1 deadline missed"]
        assert "At least 0.70 in from Monday 7 AM" in told
    assert re.search(r"Inlet clogged, call \[withheld\] 4 days", words)
    assert "due by 7:00 AM on Sat, Jun 6; not yet on record as done." in words
    assert "The deadline is advice, not law." in words
    assert "? Mon ? Tue ? Wed ? Thu 0.70 ? Fri ? Sat ? Sun" in words
    assert "Fence <b>down" in words
    assert pictures_in(file.get_content()) == 3
    assert re.findall("Mistaken|Next Week|Secret|Elm", words + html) == []


@pytest.mark.parametrize(
    ("readings", "total"),
    [
        ([], "Unknown"),
        ([("06-01 00:00", "06-08 00:00", 0)], "Dry"),
        ([("06-01 00:00", "06-07 00:00", 0)], "Unknown"),
        ([("06-01 00:00", "06-03 00:00", 0.2), ("06-03 00:00", "06-08 00:00", 0.1)], "0.30 in"),
        ([("06-02 00:00", "06-03 00:00", 0.2)], "At least 0.20 in"),
        ([("05-30 00:00", "06-02 00:00", 0.4), ("06-02 00:00", "06-08 00:00", 0)], "Unknown"),
    ],
)
def test_a_total_claims_only_the_rain_that_was_measured_in_the_week(town, readings, total):
    town.start_work("05-29 07:00", site=town.gauged)
    town.go(MONDAY)
    for start, end, inches in readings:
        town.add("gauge", end, start=iso(start), inches=inches, site=town.gauged)
    row = town.browser("boss").get(f"{OAK}/preview/mail").page.select("table")[1].select("tr")[1]
    assert (row.strong.text, row.select("td")[1].text) == ("Gauge Hill", total)


def test_it_goes_once_a_week_from_when_it_is_turned_on(town):
    boss = town.browser("boss")
    assert "Prairie View" in words_of(boss.get(f"{OAK}/preview.pdf").data)
    assert "sends nothing" in boss.get(f"{OAK}/preview").words
    turn_on(town)
    turn_on(town, ELM, TO_ELM)
    run(town, "06-08 06:59")
    assert queued(town) == []
    run(town, MONDAY)
    run(town, "06-08 08:59")
    assert queued(town) == [(TO_OAK, "1")]
    run(town, "06-08 09:00")
    assert queued(town) == [(TO_OAK, "1"), (TO_ELM, "1")]
    assert save(town.browser("boss"), ELM, emails=TO_ELM).status_code == 302
    run(town, "06-30 12:00")
    assert queued(town)[2:] == [(TO_OAK, "22")]


def test_after_an_outage_of_the_mail_only_the_latest_is_sent(town, smtp):
    turn_on(town)
    run(town, MONDAY)
    run(town, "06-15 07:00")
    town.tick()
    assert ["Jun 8 to Jun 14" in mail["Subject"] for mail in smtp.to(TO_OAK)] == [True]


def test_a_client_whose_sites_closed_earlier_gets_none(town):
    turn_on(town, ELM, TO_ELM)
    town.add("closed_out", site=town.western)
    run(town, "06-08 09:00")
    run(town, "06-15 09:00")
    assert queued(town) == [(TO_ELM, "1")]
    assert "gets no summary" in town.browser("boss").get(f"{ELM}/preview").words


def test_a_change_while_the_pdf_is_made_is_heeded(town, monkeypatch):
    turn_on(town)
    draw = client_summary_pdf.client_summary_pdf

    def slow(runtime, summary):
        with runtime.database.write() as db:
            db.get_one(CompanySite, town.gauged).client_id = 2
        return draw(runtime, summary)

    with monkeypatch.context() as patched:
        patched.setattr(client_summary_pdf, "client_summary_pdf", slow)
        run(town, MONDAY)
    assert queued(town) == []
    run(town, MONDAY)
    assert ["Gauge Hill" in m.text for m in town.rows(Message) if m.attachment] == [False]


def test_one_clients_failure_stops_no_other_mail(town, smtp, monkeypatch):
    turn_on(town)
    turn_on(town, ELM, TO_ELM)
    draw = client_summary_pdf.client_summary_pdf

    def faulty(runtime, summary):
        assert summary.client == "Elm"
        return draw(runtime, summary)

    with monkeypatch.context() as patched:
        patched.setattr(client_summary_pdf, "client_summary_pdf", faulty)
        assert len(run(town, "06-08 09:00").faults) == 1
    (lost,) = (message for message in town.rows(Message) if message.attachment)
    town.runtime.store.delete(key_of("original", lost.attachment))
    run(town, "06-08 09:05")
    town.tick()
    assert (len(smtp.to(TO_OAK)), smtp.to(TO_ELM)) == (1, [])
    assert [m.error for m in town.rows(Message) if m.error] == [
        "The store has lost its attachment."
    ]


def test_a_recipient_stops_it_and_the_company_cannot_undo_that(town, smtp):
    turn_on(town, emails=f"{TO_OAK}, Second@example.org")
    run(town, MONDAY)
    town.tick()
    link, stranger = link_in(smtp.to(TO_OAK)[0]), town.stranger()
    assert "Acme Homes may send" in stranger.get(link).words
    run(town, "06-15 07:00")
    assert "Stopped." in stranger.submit(link, follow_redirects=True).words
    town.tick()
    assert (len(smtp.to(TO_OAK)), len(smtp.to("second@example.org"))) == (1, 2)

    boss = town.browser("boss")
    assert boss.submit(f"{OAK}/remove", page=OAK).status_code == 302
    assert [held.client_id for held in town.rows(CompanySite)].count(None) == 2
    turn_on(town, ELM, TO_OAK)
    assert "Stopped by the client" in boss.get(CLIENTS).words
    assert run(town, "06-22 09:00").summary == "0 messages queued"
    stranger.submit(link, {"resume": "1"})
    assert run(town, "06-29 09:00").summary == "1 message queued"


def test_a_busy_week_keeps_to_its_share_of_photos(town, monkeypatch):
    monkeypatch.setattr(client_summary_pdf, "MOST_PAIRS", 1)
    town.go(MONDAY)
    for colour in ("red", "blue"):
        found = town.add("defect", "06-02 09:00", note=colour, photos=photo(town, colour))
        town.add("repair", "06-02 15:00", ref=found)
    data = town.browser("boss").get(f"{OAK}/preview.pdf").data
    assert pictures_in(data) == 1
    assert "After (no photo)" in words_of(data)
    assert "blue Found Tue, Jun 2. Repaired Tue, Jun 2. Its photos are in" in words_of(data)


def test_mistakes_in_a_client_are_named(town, monkeypatch):
    boss = town.browser("boss")
    six = " ".join(f"{n}@example.org" for n in range(6))
    for typed, cause in (
        ({"emails": "oak@example.org\noak.example.org"}, "“oak.example.org” is not an email"),
        ({"emails": six}, "at most 5 addresses"),
        ({"summary_on": "y"}, "needs an address"),
        ({"name": "ELM"}, "already have a client"),
    ):
        assert cause in save(boss, OAK, **typed).words
    twice = boss.form(CLIENTS) | {"name": "Ash"}
    assert [boss.post(CLIENTS, data=twice).location for _ in "12"] == [f"{CLIENTS}/3"] * 2
    monkeypatch.setattr("inspector.companies.sites.MOST_CLIENTS", 3)
    assert "at most 3 clients" in boss.fill(CLIENTS, name="Yew").words
    assert [client.summary_on for client in town.rows(Client)] == [False] * 3
    text = {"file": (io.BytesIO(b"words"), "logo.png")}
    assert "not a photo" in boss.submit(f"{CLIENTS}/logo", text).words


def test_only_the_companys_managers_reach_its_clients(town):
    make_company(town, "Rival Homes", manager="rival", people=(), sites={})
    rival, inspector = town.browser("rival"), town.browser("ana")
    for part in ("", "/preview", "/preview/mail", "/preview.pdf"):
        assert (rival.get(OAK + part).status_code, inspector.get(OAK + part).status_code) == (
            404,
            403,
        )
    assert rival.submit(f"{OAK}/remove", page=CLIENTS).status_code == 404
