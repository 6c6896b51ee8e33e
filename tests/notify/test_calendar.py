from datetime import date

from icalendar import Calendar

from tests.support.logs import at


def address(client):
    link = client.submit("/account/calendar", page="/account").page.select_one(".secret").text
    return link.removeprefix("http://log.example.org")


def events(town, path):
    reply = town.stranger().get(path)
    assert reply.mimetype == "text/calendar"
    return Calendar.from_ical(reply.data).walk("VEVENT")


def test_the_feed_holds_ones_own_unclosed_deadlines_under_lasting_ids(town):
    town.site = town.add_site(name="Peña; Lots\r\nEND:VEVENT")
    defect = town.add("defect")
    town.add("stockpile")
    town.add("defect", site=town.add_site(by="rival"), by="rival")
    path = address(town.browser())
    repair, pile = events(town, path)
    assert repair["summary"].startswith("Peña; Lots END:VEVENT: Repair by 12:00 PM on Tue, Jun 2")
    assert repair["summary"].endswith("(advisory, assumed)")
    assert (repair.start, len(repair.walk("VALARM"))) == (at("06-02 12:00"), 1)
    assert repair["url"] == f"http://log.example.org/record/repair?site={town.site}&ref={defect}"
    assert (pile.start, pile.end) == (date(2026, 6, 20), date(2026, 6, 21))
    town.add("repair", ref=defect)
    assert [event["uid"] for event in events(town, path)] == [pile["uid"]]


def test_an_address_opens_nothing_else_and_ends_when_replaced_or_the_account_is_off(town):
    old, new = address(town.browser()), address(town.browser())
    assert [town.stranger().get(path).status_code for path in (old, new)] == [404, 200]
    town.tokens["feed"] = new.split("/")[-1].removesuffix(".ics")
    assert town.api("feed").get("/api/v1/sites").status_code == 401
    town.browser("admin").submit(
        f"/admin/people/{town.users['crew'].id}", {"name": "C", "role": "contractor"}
    )
    assert town.stranger().get(new).status_code == 404
