"""A site's pages, mail and papers follow its own permits, and a town its own rulebook."""

import io
import re
from zipfile import ZipFile

import pytest

from inspector.accounts.setup import setup_path
from inspector.core.runtime import utc_now
from inspector.models.tables import Installation, Message
from tests.support.commands import succeed
from tests.support.logs import iso
from tests.support.pdfs import words_of
from tests.support.rulebooks import FEDERAL, written
from tests.support.town import PASSWORD

SIGNED = {"inspector_title": "Foreman", "certification": "I certify it."}


def bundle(town, site):
    return town.api().get(f"/api/v1/bundle?site={site}").json["sites"][0]


@pytest.fixture
def federal_site(town):
    """A site under EPA's permit alone, with a storm, a corrective action and an order."""
    with town.runtime.database.write() as db:
        Installation.of(db).name = "Sample City"
    town.site = town.add_site(name="Mesa Lot", disturbed_sq_ft=90_000, **FEDERAL)
    town.add("work_started", "05-01 07:00")
    town.add("gauge", "05-28 09:00", start=iso("05-28 06:00"), inches=0.3)
    town.add("inspection", "05-28 12:00", id="look", qualification="EPA's course", **SIGNED)
    town.add("defect", "05-28 12:00", id="washout", significant=True, visit="look")
    town.add("repair", "05-29 09:00", ref="washout")
    town.add(
        "corrective_action",
        "05-29 10:00",
        ref="washout",
        note="Rebuilt",
        plan_must_change=True,
        **SIGNED,
    )
    town.add("defect", by="staff")
    town.add("stop_work", duties=["epa.routine:first"])
    town.tick("06-20 09:00")
    return town.site


@pytest.mark.long
def test_whitewater_is_nowhere_in_its_pages_mail_or_papers(town, federal_site):
    link = town.browser().submit(f"/sites/{federal_site}/evidence", follow_redirects=True)
    shared = re.search(r"/shared/[\w-]+|/s/[\w-]+", link.page.select_one(".secret").text)[0]
    seen = {"mail": " ".join(m.subject + m.text + m.html for m in town.rows(Message))}
    for role in ("crew", "designee"):
        client = town.browser(role)
        waiting, done = [f"/sites/{federal_site}", shared], set()
        while waiting:
            done.add(path := waiting.pop())
            reply = client.get(path, follow_redirects=True)
            if reply.mimetype == "application/pdf":
                seen[role, path] = words_of(reply.data)
            elif reply.mimetype == "application/zip":
                packet = ZipFile(io.BytesIO(reply.data))
                texts = (name for name in packet.namelist() if not name.endswith(".pdf"))
                seen[role, path] = " ".join(packet.read(name).decode() for name in texts)
            elif reply.is_page or reply.is_json:
                # The page that offers the town's permit needs its id as a box's value.
                seen[role, path] = reply.words if path.endswith("/permits") else reply.text
            links = (
                reply.tree.xpath("//main//@href | //main//form[not(@method)]/@action")
                if reply.is_page
                else ()
            )
            own = {
                a.partition("#")[0]
                for a in links
                if a[:1] == "/" and (federal_site in a or shared in a)
            }
            waiting += own - done - {*waiting}
    assert len(seen) > 80
    assert [
        where for where, text in seen.items() if re.search("whitewater|NR 216|DNR", text, re.I)
    ] == []
    assert "EPA permit, Parts 4.2" in seen["mail"]
    assert "Whitewater" not in str(bundle(town, federal_site))


def test_its_report_and_corrective_action_log_hold_what_the_permit_lists(town, federal_site):
    report = words_of(town.page("/log/3/report.pdf").data)
    for said in (
        "Title Foreman",
        "Qualification EPA's course",
        "0.30 in fell",
        "Areas unsafe to inspect None recorded",
    ):
        assert said in report
    for path in ("/corrective-actions.pdf", "/log.pdf"):
        printed = words_of(town.page(path).data)
        assert "What was done Rebuilt The plan must change Yes" in printed
        assert "“I certify it.” Crew Sample, Foreman" in printed


def test_each_site_is_offered_only_the_forms_of_its_own_permits(town):
    federal = town.add_site(**FEDERAL)
    for site in (town.site, federal):
        town.add("work_started", site=site)
    menus = [town.browser().get(f"/sites/{site}/record").words for site in (town.site, federal)]
    assert ["Notify the city" in menu for menu in menus] == [True, False]
    assert ["start of dewatering" in menu for menu in menus] == [False, True]
    assert "Get the permit" not in town.browser().get(f"/sites/{town.add_site(**FEDERAL)}").words


def test_one_inspection_serves_three_permits_with_no_check_twice(town):
    books = ["whitewater", "wisconsin", "epa"]
    town.site = town.add_site(rulebooks=books, choices={"epa.schedule": "sensitive"})
    town.start_work()
    checklist = bundle(town, town.site)["checklist"]
    names = [check["name"] for _, check in checklist["checks"]]
    assert len(names) == len(set(names)) == 16
    assert dict(checklist["checks"])["waste"]["source"] == "2.01 B.7; Parts 4.5.3 and 4.6.1b"
    assert town.page().words.count("Inspect the site") == 1
    town.add("inspection")
    assert [d["rule"] for d in town.duties() if d["closed_kind"] == "inspection"] == [
        *("whitewater.weekly", "wisconsin.weekly", "epa.routine")
    ]


def test_a_storm_under_two_permits_is_mailed_with_the_earlier_deadline(town):
    town.site = town.add_site(rulebooks=["whitewater", "epa"], choices=FEDERAL["choices"])
    town.start_work()
    town.go("06-05 19:00")
    town.add("gauge", start=iso("06-05 17:00"), inches=0.6)
    town.tick()
    (subject,) = {m.subject for m in town.rows(Message) if "of rain" in m.subject}
    assert "Inspect by 7:00 PM on Sat, Jun 6" in subject


def test_the_rules_page_shows_ones_own_rulebooks_with_their_caveats(town):
    own = town.browser().get("/rules").words
    assert "undated. The city published a revision in April 2018, which we have not seen" in own
    assert "EPA" not in own
    town.add_site("rival", **FEDERAL)
    theirs = town.browser("rival").get("/rules").words
    assert "Not tracked here" in theirs
    assert "Whitewater" not in theirs.replace("City of Whitewater Today", "")


@pytest.mark.parametrize("answer", ["+copy", "+none"])
def test_another_town_sees_nothing_of_whitewater_and_has_no_permit_desk(
    open_town, answer, tmp_path
):
    town = open_town()
    with town.runtime.database.write() as db:
        link = setup_path(db, utc_now())
    client = town.stranger()
    typed = {"role": "city", "organization": "Village of Peña", "name": "Ada", "rules": answer}
    client.submit(link, typed | {"email": "ada@example.org", "password": PASSWORD})
    books = {"rulebooks": ["epa"], "choice:epa.schedule": "7-day"} if answer == "+none" else {}
    site = client.fill("/sites/new", name="Lot 1", **books).location
    for path in (
        site,
        "/",
        "/rules",
        "/sites/new",
        "/admin/settings",
        "/admin/settings/rules",
        "/admin/settings/wording",
    ):
        reply = client.get(path)
        assert "hitewater" not in reply.text
        assert "Permits" not in reply.page.select_one("nav[aria-label=Main]").text
    assert client.get("/applications").status_code == 404
    if answer == "+copy":
        assert "Village of Peña's permit" in client.get(site).words
        copy = succeed("rulebook", "show", "pena")
        assert "3 worked cases passed" in succeed("rulebook", "check", written(tmp_path, copy))
        assert copy.count("assumed = true") == copy.count("value =") > 15
