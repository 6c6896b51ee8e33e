"""Drafting, signing, numbering, printing and ending a stop-work order."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from sqlmodel import update

from inspector.core.runtime import utc_now
from inspector.logbook.forms import FORMS
from inspector.logbook.log_files import CheckedLog, ImportedRain, import_log
from inspector.models.entries import KINDS, Paper
from inspector.models.logfile import LogFile
from inspector.models.tables import User
from tests.support.logs import entry
from tests.support.mail import link_in, text_of
from tests.support.pdfs import pages_of, pictures_in, scanned, words_of
from tests.support.town import CREW, OWNER, digest, jpeg

TERMS = {"note": "Mud in the road", "lifts": "A clean road", "grounds": "plan_not_followed"}


def draft(town, site=None, **terms):
    reply = town.browser("staff").fill(f"/sites/{site or town.site}/orders/new", **TERMS | terms)
    assert reply.status_code == 302, reply.words
    return reply.location


def sign(client, path):
    return client.post(path, data=client.form(path) | {"action": "sign"}, follow_redirects=True)


def printed(town, entry_id, sheet="notice"):
    page = town.page(f"/log/find?id={entry_id}").location
    return town.browser().get(f"{page}/{sheet}.pdf").data


def force(*jobs):
    start = Barrier(len(jobs))
    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(lambda job: (start.wait(), job())[1], jobs))


def test_an_inspector_drafts_from_the_lapses_and_a_designee_signs(town, smtp):
    town.change_site("staff", parcel="/WUP 00123", owner_name="Peña Holdings")
    town.start_work("05-01 07:00")
    town.put_photo(jpeg())
    town.add("sediment", "05-20 09:00", cause="work", photos=[digest(jpeg())])
    path, staff = draft(town), town.browser("staff")
    assert "DRAFT" in words_of(staff.get(f"{path}/notice.pdf").data)
    assert scanned(staff.get(f"{path}/placard.pdf").data) == []
    assert "Only a designee" in sign(staff, path).words
    assert town.entries("stop_work") == []

    staff.fill(path, action="submit")
    town.tick()
    assert link_in(smtp.to("designee@example.org")[0]) == path
    assert "awaits a signature" in staff.get("/").words
    assert "The order is issued" in sign(town.browser("designee"), path).words
    assert "awaits a signature" not in staff.get("/").words

    (order,) = town.entries("stop_work")
    assert (order["author"], order["drafted_by"]) == ("Designee Sample", "Staff Sample")
    notice = printed(town, order["id"])
    for said in (
        "Stop-work order SWO-2026-001",
        "Parcel /WUP 00123 Owner Peña Holdings",
        "The erosion control plan is not being followed",
        "Weekly inspection (clocks started Fri, May 1): due by end of Fri, May 8, 2026; not done",
        "Installing and repairing erosion controls",
        "A clean road",
        "Designee of the Director of Public Works",
        order["hash"],
    ):
        assert said in words_of(notice)
    assert pictures_in(notice) == 1
    assert not any(
        word in words_of(notice) for word in ("Penalties", "Appeal", "Ordinance", "DRAFT")
    )


def test_nobody_signs_words_that_they_have_not_seen(town):
    path, designee = draft(town), town.browser("designee")
    seen = designee.form(path)
    town.browser("staff").fill(f"{path}/edit", note="Something else")
    refused = designee.post(path, data=seen | {"action": "sign"})
    assert "has changed since you opened it" in refused.words
    assert "Something else" in refused.words
    fresh = designee.form(path)
    town.browser("staff").fill(path, action="discard")
    assert "already been discarded" in designee.post(path, data=fresh | {"action": "sign"}).words
    assert town.entries("stop_work") == []


def test_staff_acting_at_once_never_share_a_number(town):
    sites = [town.add_site() for _ in range(4)] * 2
    replies = force(
        *(lambda s=s: town.post(entry("stop_work"), by="designee", site=s) for s in sites)
    )
    assert {reply.status_code for reply in replies} == {201}
    numbers = [o["heading"]["number"] for s in set(sites) for o in town.entries("stop_work", s)]
    assert sorted(numbers) == [f"SWO-2026-{n:03}" for n in range(1, 9)]


def test_a_double_tap_or_two_designees_issue_one_order_and_one_email(town, smtp):
    staff, new = town.browser("staff"), f"/sites/{town.site}/orders/new"
    sent = staff.form(new) | TERMS
    (path,) = {staff.post(new, data=sent).location for _ in range(2)}
    clients = [town.browser("designee") for _ in range(6)]
    taps = [(client, client.form(path) | {"action": "sign"}) for client in clients]
    replies = force(*(lambda c=client, d=data: c.post(path, data=d) for client, data in taps))
    assert len({reply.location for reply in replies}) == 1
    town.tick()
    assert len(town.entries("stop_work")) == len(smtp.to(OWNER)) == 1


def test_numbers_leave_no_gap_start_again_each_year_and_survive_correction_and_import(town):
    assert town.post(entry("stop_work"), entry("repair", ref="no"), by="designee").status_code > 400
    first = town.add("stop_work")
    town.add("stop_work", corrects=first, note="Better words")
    town.add("violation_notice")
    log = town.get("log")
    log["entries"][0]["heading"]["number"] = log["entries"][1]["heading"]["number"] = "SWO-2026-041"
    log["site"]["name"], log["chain"] = "Another site", []
    rain = ImportedRain(town.runtime.database.engine.dialect)
    checked = CheckedLog(LogFile.model_validate_json(json.dumps(log)), rain, utc_now())
    with town.runtime.database.write() as db:
        import_log(db, checked, "A script", utc_now())
    town.add("stop_work")
    town.go("2027-01-01 00:30")
    town.add("stop_work")
    numbers = [entry["heading"]["number"] for entry in town.entries()]
    assert numbers == [
        "SWO-2026-001",
        "SWO-2026-001",
        "NOV-2026-001",
        "SWO-2026-042",
        "SWO-2027-001",
    ]
    assert "As corrected" in words_of(printed(town, first))


def test_the_placards_code_shows_the_public_the_status_and_nothing_else(town, smtp):
    town.change_site("staff", address="12 Elm Street", owner_name="Peña Holdings")
    order = town.add("stop_work")
    (url,) = scanned(printed(town, order, "placard"))
    assert url.startswith("http://log.example.org/status/")

    def status():
        reply = town.stranger().get(url)
        assert not any(w in reply.text for w in ("Prairie", "Elm", "Peña", "Sediment", "Sample"))
        return reply.page.h1.text, reply.page.h2.text.strip()

    assert status() == ("Stop-work order SWO-2026-001", "In force")
    town.add("stop_work", corrects=order, note="Sediment in the ditch")
    appeal = town.add("appealed", ref=order, appellant="Peña Holdings")
    assert (status()[1], scanned(printed(town, order, "placard"))) == ("In force", [url])
    stay = town.add("order_stayed", ref=order, granted_by="The board")
    assert status()[1] == "Stayed"
    town.add("appeal_decided", ref=appeal, outcome="upheld")
    town.add("stay_ended", ref=stay)
    assert status()[1] == "In force"
    town.add("stop_work_lifted", ref=order)
    assert status()[1] == "Lifted"
    assert "LIFTED" in words_of(printed(town, order, "placard"))
    assert "By order of the City of Whitewater" in words_of(printed(town, order, "placard"))
    town.add("void", ref=order, by="designee")
    assert status()[1] == "Withdrawn"
    assert town.stranger().get(url[:-1]).status_code == 404
    town.tick()
    words = ["", " corrected", " stayed", " in force again", " lifted", " withdrawn"]
    assert [m["Subject"] for m in smtp.to(OWNER)] == [
        f"Stop-work order{w}: Prairie View" for w in words
    ]


@pytest.mark.parametrize(
    ("ban", "fields", "end"),
    [
        ("stop_work", {}, "stop_work_lifted"),
        ("permit_revoked", {"permit": "erosion", "note": "Why"}, "permit_reinstated"),
    ],
)
def test_work_under_a_ban_is_flagged_and_repairs_are_not(town, ban, fields, end):
    town.start_work()
    made = town.add(ban, "06-01 08:00", **fields)
    town.add("repair", "06-01 09:30", ref=town.add("defect", "06-01 09:00"))
    town.add("inspection", "06-01 10:00", earth_worked=True)
    assert "Work under" in town.browser("staff").get("/").words
    assert "Work was logged on Mon, Jun 1 under" in town.page("/city", "staff").words
    town.add(end, "06-01 11:00", ref=made)
    town.add("work")
    (flag,) = town.page("/log").page.select(".breach")
    assert "10:00 AM" in flag.find_parent("li").text


def test_peoples_text_stays_text_on_paper_however_long(town, smtp):
    odd = "<b>Łódź & Nguyễn</b> <img src='x'/> 雨"
    town.change_site("staff", name=odd, address="W" * 200)
    long = "A long line of facts. " * 450 + "The end."
    order = town.add("stop_work", note=long, allowed=long, lifts=odd, photos=["a" * 64])
    notice = words_of(printed(town, order))
    assert notice.count("The end.") == 2
    assert "<b>Łódź & Nguyễn</b> <img src='x'/> [U+96E8]" in notice
    assert "Not received." in notice
    placard = printed(town, order, "placard")
    assert len(pages_of(placard)) == len(scanned(placard)) == 1
    town.tick()
    assert odd in text_of(smtp.to(CREW)[0])


def test_a_papers_title_and_opening_sentence_are_never_reworded():
    """They are not sealed, so new words would change every reprint. Only a new kind may."""
    papers = sorted(kind for kind, model in KINDS.items() if issubclass(model, Paper))
    words = repr([(kind, FORMS[kind].title, FORMS[kind].lead) for kind in papers])
    assert hashlib.sha256(words.encode()).hexdigest()[:16] == "c074fe6659ffd12d"


def test_an_order_is_four_taps_from_today_and_says_who_is_mailed(town):
    site = town.add_site(
        "staff", name="9 Elm St", address="9 Elm St", owner_email=None, permittee_email=None
    )
    town.add("work", "05-20 09:00", by="staff", site=site)
    designee = town.browser("designee")
    row = designee.get("/today").page.select_one(f"[data-pin='{site}'] a")
    stop = designee.get(row["href"]).page.select_one(".thumb .grave")
    preview = designee.fill(stop["href"], note="Grading").location
    assert "Get the permit, correct what was found" in designee.get(preview).words
    assert "Nobody is emailed" in designee.get(preview).words
    assert f"It is emailed to {', '.join(sorted([CREW, OWNER]))}" in designee.get(draft(town)).words


def test_a_draft_says_when_nobody_can_sign_it(town):
    path, staff = draft(town), town.browser("staff")
    assert "Nobody can sign it" not in staff.get(path).words
    with town.runtime.database.write() as db:
        db.exec(update(User).values(designee=False))
    assert "Nobody can sign it" in staff.get(path).words


def test_mail_names_once_a_site_that_is_named_for_its_address(town, smtp):
    site = town.add_site("staff", name="9 Elm St", address="9 Elm St", owner_email=OWNER)
    sign(town.browser("designee"), draft(town, site))
    town.tick()
    assert text_of(smtp.to(OWNER)[-1]).splitlines()[0] == "9 Elm St"
