"""Complaints, closed sites, links and drafts: nothing that awaits the city drops from sight."""

import pytest
from sqlalchemy import column, literal_column, table
from sqlmodel import select
from sqlmodel.sql.sqltypes import UTCDateTime

from inspector.models.database import upgrade
from inspector.models.tables import OrderDraft, Site, StaffNote
from tests.support.logs import at, entry

EARTHWORK = "Earthwork was found on Mon, Jun 1, after the site was closed"


def reasons(town, site=None):
    (found,) = [one for one in town.rows(Site) if one.id == (site or town.site)]
    return " ".join(reason["text"] for reason in found.reasons)


def complain(town, site=None, **typed):
    path = f"/sites/{site or town.site}/complaint"
    return town.browser("staff").fill(path, words="Mud", **typed)


def linked_record(town):
    town.add("permit_issued")
    record = town.add_site("staff", name="9 Oak Lane")
    town.add("work", "05-20 09:00", by="staff", site=record)
    assert town.browser("designee").fill(f"/sites/{record}/link", to=town.site).status_code == 302
    return record


@pytest.mark.parametrize("received", ["", "2026-05-31"])
def test_only_a_visit_made_after_a_complaint_was_recorded_answers_it(town, received):
    town.add("city_visit", "06-01 12:00")
    town.clock.shift(30)
    complain(town, received=received)
    town.add("city_visit", "06-01 09:00")
    assert "has had no visit" in reasons(town)
    town.add("city_visit", "06-01 12:00")
    assert "has had no visit" not in reasons(town)


def test_a_complaint_on_a_linked_record_reaches_the_permitted_site(town):
    record = linked_record(town)
    page = town.browser("staff").get(f"/sites/{record}/complaint")
    assert "the complaint goes to Prairie View" in page.words
    assert complain(town, record).location == f"/sites/{town.site}/city"
    assert "has had no visit" in reasons(town)


def test_a_complaint_on_a_closed_record_reaches_the_open_site_at_its_address(town):
    record = town.add_site("staff", name="900 West Main Street")
    complain(town, record)
    town.add("record_closed", reason="duplicate", site=record)
    assert "has had no visit" in reasons(town, record), "closing a duplicate answers nothing"
    town.change_site("staff", address="900 W Main St")
    complain(town, record)
    assert "has had no visit" in reasons(town)


def test_a_complaint_on_a_closed_site_with_no_successor_offers_a_visit_on_today(town):
    town.add("record_closed", "05-01 09:00", reason="exempt")
    complain(town)
    today = town.browser("staff").get("/today")
    assert today.tree.xpath("//a[@aria-label='Visit Prairie View']")
    town.add("city_visit")
    assert reasons(town) == ""


def test_a_complaint_from_two_tabs_is_asked_about_and_a_stale_answer_is_caught(town):
    complain(town)
    assert "already awaits a visit" in complain(town).words
    (complaint,) = town.rows(StaffNote)
    staff, path = town.browser("staff"), f"/sites/{town.site}/city"
    stale = staff.form(path) | {"words": "Wrong site", "dismisses": f"misfiled:{complaint.id}"}
    town.add("city_visit")
    refused = staff.post(path, data=stale)
    assert "was settled after you opened this page" in refused.words
    assert (refused.page.textarea.text.strip(), len(town.rows(StaffNote))) == ("Wrong site", 1)


@pytest.mark.parametrize("settled_by", ["note", "correction", "reopening"])
def test_earthwork_on_a_closed_site_is_on_today_until_it_is_settled(town, settled_by):
    town.start_work("05-01 07:00")
    closing = town.add("closed_out", "05-02 09:00")
    visit = town.add("city_visit", "06-01 09:00", earth_worked=True)
    town.add("city_visit", "06-01 10:00", earth_worked=False)
    staff = town.browser("staff")
    assert "Earthwork after the site was closed" in staff.get("/today").words
    assert EARTHWORK in reasons(town)
    if settled_by == "note":
        staff.fill(f"/sites/{town.site}/city", words="A garden", dismisses=f"earthwork:{visit}")
    elif settled_by == "correction":
        town.add("city_visit", "06-01 09:00", earth_worked=False, corrects=visit)
    else:
        town.add("void", ref=closing, by="designee")
    assert EARTHWORK not in reasons(town)
    town.add("city_visit", earth_worked=True)
    assert (EARTHWORK in reasons(town)) == (settled_by != "reopening")


def test_voiding_a_link_takes_back_the_start_of_work_that_it_carried(town):
    record = linked_record(town)
    assert town.duties("weekly")
    void = entry("void", ref=town.entries("record_linked", record)[0]["id"])
    assert [town.post(void, by="designee", site=record).status_code for _ in "12"] == [201, 200]
    assert [one["ref"] for one in town.entries("void")] == [town.entries("work_started")[0]["id"]]
    assert town.duties("weekly") == []
    assert "9 Oak Lane, was withdrawn" in town.page("/city", "staff").words
    town.browser("designee").fill(f"/sites/{record}/link", to=town.site)
    assert town.duties("weekly")


@pytest.mark.parametrize(("by", "told"), [("designee", ["staff@example.org"]), ("staff", [])])
def test_a_drafts_author_is_told_once_when_another_discards_it(town, smtp, by, told):
    terms = {"grounds": "no_permit", "note": "Mud", "lifts": "A fence"}
    draft = town.browser("staff").fill(f"/sites/{town.site}/orders/new", **terms).location
    browser = town.browser(by)
    sent = browser.form(draft) | {"action": "discard"}
    assert [browser.post(draft, data=sent).status_code for _ in "12"] == [302, 302]
    town.tick()
    assert [m["To"] for m in smtp.messages if "was discarded" in m["Subject"]] == told


def test_an_upgrade_does_not_guess_when_a_backdated_complaint_was_recorded(places):
    database, noon = places.database(), at("05-31 12:00")

    def insert(db, name, **row):
        kinds = {key: UTCDateTime() if value is noon else None for key, value in row.items()}
        db.connection().execute(table(name, *map(column, kinds, kinds.values())).insert(), row)

    with database.write() as db:
        upgrade(db.connection(), "0008")
        site = {"id": "s", "chain_id": "s", "created": noon, "stopped": False}
        site |= dict.fromkeys(("length", "standing", "unknown_hours"), 0)
        site |= dict.fromkeys(("head", "name", "search_text"), "")
        site |= {"imported_lapses": literal_column("'[]'"), "profile_json": literal_column("'{}'")}
        columns = (column(name, UTCDateTime() if name == "created" else None) for name in site)
        db.connection().execute(table("sites", *columns).insert().values(site))
        flags = {"designee": False, "admin": False, "active": True}
        user = {"id": 7, "name": "Al", "email": "al@example.org", "role": "city", "created": noon}
        user |= flags | {"muted": literal_column("'[]'")}
        columns = (column(name, UTCDateTime() if name == "created" else None) for name in user)
        db.connection().execute(table("users", *columns).insert().values(user))
        common = {"site_id": "s", "author": "Al"}
        for kind in ("complaint", "note"):
            insert(db, "staff_notes", id=kind, kind=kind, at=noon, text="", photos="[]", **common)
        draft = {"id": "d", "terms": "{}", "version": 1, "state": "draft", "updated": noon}
        insert(db, "order_drafts", **draft, **common)
        upgrade(db.connection(), "0009")
        recorded = dict(db.exec(select(StaffNote.id, StaffNote.recorded)).all())
        assert recorded == {"complaint": None, "note": None}
        assert db.exec(select(OrderDraft.author_id)).all() == [7]
