"""Texts, sent by Apprise to a provider on loopback."""

import re

import pytest

from inspector.core.errors import Invalid
from inspector.models.tables import ChannelHold, Message
from inspector.notify.texts import normal_number
from tests.support.logs import at
from tests.support.phones import TextProvider
from tests.support.repair_links import Holder
from tests.support.town import CREW

NUMBER = "+12625550117"


@pytest.fixture
def provider():
    with TextProvider() as found:
        yield found


@pytest.fixture
def open_town(open_town, provider, monkeypatch):
    monkeypatch.setenv("INSPECTOR_TEXT_URL", f"json://{provider.host}/{{number}}")
    return open_town


@pytest.fixture
def texts(town, provider):
    """Run the jobs, and return the first line of each new text."""

    def sent(when=None):
        town.tick(when)
        return [body.partition("\n")[0] for _, body in provider.take()]

    return sent


def ask_for_code(town, provider, browser):
    browser.submit("/account/texts", {"number": "(262) 555-0117"})
    town.tick()
    ((number, body),) = provider.take()
    assert number == NUMBER
    return body[:6], re.search(r"/stop/\w+", body)[0]


@pytest.fixture
def stop_link(town, provider):
    browser = town.browser()
    code, link = ask_for_code(town, provider, browser)
    assert browser.submit("/account/texts/confirm", {"code": code}).status_code == 302
    assert not [
        message for message in town.rows(Message) if code in message.subject + message.text[:6]
    ]
    return link


def test_numbers_are_read_as_people_write_them():
    assert {normal_number(n) for n in ("262.555.0117", "1 (262) 555-0117", NUMBER)} == {NUMBER}
    assert normal_number("+52 55 5555 0117") == "+525555550117"
    for typed in ("555-0117", "262-555-01177", "+1262555011", "262-555-0117/x", ""):
        with pytest.raises(Invalid, match="area code"):
            normal_number(typed)


@pytest.mark.long
def test_codes_are_limited_and_an_unconfirmed_number_gets_nothing(town, provider, texts):
    browser = town.browser()
    for abroad in ("+44 7700 900123", "876-555-0117"):
        assert "does not text that" in browser.submit("/account/texts", {"number": abroad}).words
    code, _ = [ask_for_code(town, provider, browser) for _ in range(5)][-1]
    refused = browser.submit("/account/texts", {"number": NUMBER})
    assert "Too many tries" in refused.words
    assert len(refused.page.select("[name=topics][checked]")) == 6
    for _ in range(5):
        assert "not the code" in browser.submit("/account/texts/confirm", {"code": "1"}).words
    assert "Too many tries" in browser.submit("/account/texts/confirm", {"code": code}).words
    town.add("stop_work")
    assert texts() == []


@pytest.mark.long
@pytest.mark.usefixtures("stop_link")
def test_rain_is_texted_at_once_and_again_on_its_last_day(town, feed, provider, texts):
    town.start_work()
    feed.rain(at("06-01 15:00"), 0.62)
    town.tick("06-01 15:00")
    ((_, body),) = provider.take()
    line, link, _ = body.splitlines()
    assert line == "Prairie View: Inspect by 3:00 PM on Tue, Jun 2: 0.62 in of rain on Mon, Jun 1"
    assert link == f"http://log.example.org/record/inspection?site={town.site}"
    later = ("06-02 00:30", "06-02 07:00", "06-02 12:00", "06-02 15:01")
    assert [texts(when) for when in later] == [[], [line], [], []]


@pytest.mark.usefixtures("stop_link")
@pytest.mark.parametrize("settled", [False, True])
def test_the_nights_news_waits_for_the_morning_unless_it_is_settled(town, feed, texts, settled):
    town.start_work()
    feed.rain(at("06-01 22:00"), 0.62)
    town.go("06-01 22:00")
    order = town.add("stop_work")
    assert texts() == []
    town.go("06-02 06:00")
    if settled:
        town.add("inspection")
        town.add("stop_work_lifted", ref=order)
    assert texts("06-02 06:59") == []
    starts = [line.removeprefix("Prairie View: ")[:29] for line in texts("06-02 07:00")]
    assert starts == (
        ["The stop-work order is lifted"]
        if settled
        else ["Stop-work order. Stop all con", "Inspect by 10:00 PM on Tue, J"]
    )


@pytest.mark.usefixtures("stop_link")
def test_a_deadline_before_morning_is_texted_at_night_and_a_later_one_is_not(town, texts):
    town.go("06-01 22:00")
    town.add("stockpile", "05-16 09:00")
    town.add("sediment", cause="work")
    (line,) = texts()
    assert ("Clean up" in line, "more)" in line) == (True, False)


def test_the_link_stops_texts_with_no_sign_in(town, stop_link, texts):
    stranger = town.stranger()
    assert "ends in 0117" in stranger.get(stop_link).words
    town.add("stop_work")
    stranger.submit(stop_link)
    town.add("sediment", cause="work")
    assert texts() == []
    assert "has stopped" in town.browser("rival").submit("/account/texts", {"number": NUMBER}).words
    stranger.submit(stop_link, {"texts": "on"})
    assert len(texts()) == 1


@pytest.mark.usefixtures("stop_link")
def test_a_refused_account_holds_texts_and_mail_still_goes(town, provider, smtp, texts):
    provider.replies = [401]
    town.add("stop_work")
    assert (texts(), len(smtp.to(CREW))) == ([], 1)
    assert "answered 401" in town.rows(ChannelHold)[0].error
    assert len(texts("06-01 12:30")) == 1


@pytest.mark.long
def test_a_repair_link_is_texted_and_its_rejection_waits_for_the_morning(town, provider):
    town.add("defect")
    crew = town.browser()
    page = crew.fill("/repairs").location
    assert "does not text that country" in crew.fill(page, to="+525555550117", language="es").words
    crew.fill(page, to="262 555 0117")
    town.tick()
    ((number, body),) = provider.take()
    assert number == NUMBER
    town.go("06-02 02:00")
    Holder(town, re.search(r"/fix/\w+", body)[0]).fix()
    rejection = {"report": town.entries("repair_reported")[0]["id"], "why": "No"}
    crew.submit(f"/sites/{town.site}/repairs/reject", rejection, page="/account")
    for when, sent in (("06-02 06:59", 0), ("06-02 07:00", 1)):
        town.tick(when)
        assert len(provider.take()) == sent
