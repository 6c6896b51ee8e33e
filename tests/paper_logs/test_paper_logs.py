"""A log that is kept on paper accuses nobody, until the city finds a gap in the binder."""

import json
import re
from datetime import datetime

import pytest
from sqlmodel import update

from inspector.accounts.devices import Device
from inspector.accounts.invitations import add_member
from inspector.accounts.passwords import set_password
from inspector.accounts.users import Person, Role, actor_for, add_user, change_user
from inspector.core.runtime import utc_now
from inspector.duties.cache import all_duties
from inspector.logbook.sites import open_site
from inspector.models.site import SiteProfile
from inspector.models.tables import DutyChange, Reminder, Site, User
from inspector.rules.site.standing import Standing
from tests.support import commands
from tests.support.logs import entry, iso
from tests.support.pdfs import words_of
from tests.support.tables import bring_in
from tests.support.town import PROFILE
from tests.web.test_routes import token_of

WEEK = "whitewater.weekly:paper:2026-06-{}".format
TERM = {"erosion_permit"}


def start(town):
    """Work starts on Monday, June 1. It rains on the 16th, and it is now the 24th."""
    town.add("permit_issued", "05-28 09:00")
    town.add("work_started", "06-01 07:00", by="staff")
    town.go("06-16 12:00")
    town.add("gauge", "06-16 08:00", start=iso("06-16 02:00"), inches=1, by="staff")
    town.tick("06-24 12:00")


@pytest.fixture
def paper(town):
    town.site = town.add_site("staff", name="Paper Lane")
    start(town)
    return town


def row(town):
    return next(site for site in town.rows(Site) if site.id == town.site)


def clocks(town):
    return {duty["clock"] for duty in town.duties()}


def owed(town):
    return [(d["clock"], d["due"][5:10], d["paper"]) for d in town.get("duties")["on_paper"]]


def citable(town):
    site = town.api("staff").get("/api/v1/bundle").json["sites"]
    lapses = next(one for one in site if one["id"] == town.site)["lists"]["lapses"]
    return [lapse["id"] for lapse in lapses if "can be cited" in lapse["label"]]


def join(town):
    with town.runtime.database.write() as db:
        add_member(db, db.get(Site, town.site), town.users["crew"], utc_now())


def test_a_site_with_no_crew_is_not_accused_and_its_export_agrees(paper, tmp_path):
    site = row(paper)
    assert clocks(paper) == TERM
    assert (site.on_paper, site.standing, site.unknown_hours) == (True, Standing.PAPER_LOG, 0)
    assert not [reason for reason in site.reasons if reason.get("duty")]
    assert not [one for one in paper.rows(Reminder) if one.stage.startswith("overdue")]
    assert owed(paper) == [
        ("routine", "06-15", "not_seen"),
        ("routine", "06-22", "not_seen"),
        ("rain", "06-17", "not_seen"),
        ("routine", "06-29", "not_seen"),
    ]
    assert len(paper.page("/paper-log", by="staff").page.select(".owed .pill")) == 4
    log = paper.get("log")

    def audited():
        (file := tmp_path / "log.json").write_text(json.dumps(log))
        return json.loads(commands.succeed("audit", str(file), "--json"))["duties"]

    assert audited() == paper.duties()
    log["entries"] = [one for one in log["entries"] if one["kind"] != "log_kept"]
    assert {"routine", "rain"} <= {d["clock"] for d in audited() if d["status"] == "overdue"}


def test_the_citys_own_findings_still_fall_overdue(paper):
    paper.add("defect", "06-20 09:00", by="staff", fix_by="2026-06-22")
    paper.add("sediment", "06-20 09:00", by="staff", cause="work")
    assert {d["clock"] for d in paper.duties() if d["status"] == "overdue"} == {
        "finding",
        "sediment",
    }


def test_what_is_missing_from_the_binder_can_be_cited_until_that_is_corrected(paper):
    for key in (WEEK(28), WEEK(20)):  # One is not yet due, and the other is no duty.
        wrong = entry("binder_checked", through="2026-06-24", missing=[key])
        assert paper.post(wrong, by="staff").status_code == 422
    assert paper.post(entry("binder_checked", through="2026-07-24"), by="staff").status_code == 422
    check = paper.add("binder_checked", through="2026-06-21", missing=[WEEK(21)])
    assert [state for *_, state in owed(paper)] == ["seen", "missing", "seen", "not_seen"]
    assert citable(paper) == [WEEK(21)]
    assert paper.page(f"/duty?key={WEEK(21)}", by="staff").status_code == 200
    paper.add("violation_notice", duties=[WEEK(21)])
    rain = paper.get("duties")["on_paper"][2]["key"]
    paper.add("binder_checked", corrects=check, through="2026-06-21", missing=[rain])
    assert citable(paper) == [rain]
    paper.add("void", ref=check, note="Wrong site", by="staff")
    assert {state for *_, state in owed(paper)} == {"not_seen"}
    assert not citable(paper)


def test_imported_dates_are_the_citys_copy_and_never_the_permittees_inspection(paper):
    staff, path = paper.browser("staff"), f"/sites/{paper.site}"
    for _ in range(2):
        bring_in(staff, f"{path}/inspections/import", b"Date,Type\n2026-06-16,Rain\n")
    assert [one["kind"] for one in paper.entries() if "inspection" in one["kind"]] == [
        "paper_inspection"
    ]
    assert [state for *_, state in owed(paper)] == ["not_seen", "seen", "seen", "not_seen"]
    assert clocks(paper) == TERM
    assert "taken from paper by the city" in words_of(staff.get(f"{path}/log.pdf").data)


@pytest.mark.long
def test_a_crew_that_joins_is_judged_only_from_the_day_that_the_city_names(paper):
    join(paper)
    paper.tick()
    assert any(reason["key"].startswith("paper:") for reason in row(paper).reasons)
    paper.add("inspection")
    assert [duty["status"] for duty in paper.duties("weekly")] == ["met"]
    assert any(reason["key"].startswith("paper:") for reason in row(paper).reasons)
    paper.tick("07-08 12:00")
    assert row(paper).standing == Standing.PAPER_LOG
    mark = paper.entries("log_kept")[0]["id"]
    for own in (entry("log_kept", medium="paper"), entry("void", ref=mark, note="No")):
        assert paper.post(own).status_code == 403
    paper.add("log_kept", medium="app", since="2026-07-08")
    assert not any(reason["key"].startswith("paper:") for reason in row(paper).reasons)
    last = paper.duties("weekly")[-1]
    assert (last["status"], last["due"][:10]) == ("open", "2026-07-16")
    assert not citable(paper)
    paper.tick("07-21 12:00")
    assert row(paper).standing == Standing.VIOLATION


def test_a_mark_from_a_date_leaves_earlier_lapses_but_ends_them(town):
    start(town)
    town.add("log_kept", medium="paper", since="2026-06-16")
    (weekly,) = town.duties("weekly")
    assert (weekly["status"], weekly["ended"]) == ("late", "on_paper")
    assert weekly["key"] in citable(town)
    assert not town.duties("rain")
    assert row(town).standing == Standing.PAPER_LOG
    town.add("log_kept", medium="paper")
    assert not citable(town)
    printed = words_of(town.page("/log.pdf", by="staff").data)
    assert re.search(r"Changed after its deadline[^.]*Weekly[^.]*became no duty", printed)
    assert "The log is kept on paper." in printed


@pytest.mark.long
@pytest.mark.parametrize(
    ("crew", "marks"),
    [("none", [None]), ("invited", [None]), ("signs in", [])],
)
def test_an_upgrade_marks_a_stored_site_once_and_quietly(town, crew, marks):
    with town.runtime.database.write() as db:
        staff, profile = actor_for(db, town.users["staff"]), SiteProfile(**PROFILE)
        site = open_site(db, staff, profile, utc_now(), has_crew=True)
        town.site = site.id
        if crew == "invited":
            person = Person(name="New Sample", email="new@example.org", role="contractor")
            add_member(db, site, add_user(db, person, utc_now()), utc_now())
    if crew == "signs in":
        join(town)
    start(town)
    assert row(town).standing == Standing.VIOLATION
    reminded = len(town.rows(Reminder))
    for _ in range(2):
        with town.runtime.database.write() as db:
            db.exec(update(Site).values(check_crew=True))
        town.tick()
    assert [mark.get("since") for mark in town.entries("log_kept")] == marks
    assert (row(town).standing == Standing.VIOLATION) == (not marks)
    assert (len(town.rows(Reminder)), town.rows(DutyChange)) == (reminded, [])


@pytest.mark.long
def test_the_city_closes_all_that_it_opened_and_cites_only_what_it_saw_undone(paper):
    paper.add("permit_issued", "06-02 09:00", permit="stormwater")
    paper.add(
        "stabilization_ordered", "06-18 09:00", reason="seeding_deadline", fix_by="2026-06-22"
    )
    found = [
        paper.add("defect", "06-20 09:00", by="staff", fix_by="2026-06-22"),
        paper.add("sediment", "06-20 09:00", by="staff", cause="work"),
        paper.add(
            "written_warning", "06-20 09:00", note="Mud", remedy="Sweep", fix_by="2026-06-22"
        ),
    ]
    assert (citable(paper), row(paper).standing) == ([], Standing.OVERDUE)
    assert sum("see whether it was done" in str(reason) for reason in row(paper).reasons) == 3
    paper.add("city_visit")
    assert len(citable(paper)) == 3
    for ref in found[:2]:
        paper.add("fix_accepted", ref=ref)
    paper.add("stabilized", by="staff")
    paper.add("stormwater_completed", by="staff")
    assert {duty["clock"] for duty in paper.duties() if not duty["closed"]} == TERM
    assert not citable(paper)  # The visit that saw them done shows no lapse.
    paper.add("city_visit", "06-23 09:00")
    assert len(citable(paper)) == 3


@pytest.mark.long
@pytest.mark.parametrize("how", ["removed", "turned off", "transferred"])
def test_a_crew_that_is_gone_keeps_its_lapses_and_gains_none(town, how):
    start(town)
    lapses, crew = citable(town), town.users["crew"]
    if how == "removed":
        staff, page = town.browser("staff"), f"/sites/{town.site}/crew"
        assert staff.post(f"{page}/{crew.id}/remove", headers=token_of(staff)).status_code == 302
    with town.runtime.database.write() as db:
        if how == "turned off":
            role = Role(name=crew.name, role="contractor")
            change_user(db, crew.id, role, utc_now(), active=False)
    if how == "transferred":
        new = {"permittee_name": "New Sample", "permittee_email": "new@example.org"}
        assert (
            town.browser("designee").fill(f"/sites/{town.site}/transfer", **new).status_code == 302
        )
    assert [mark["since"] for mark in town.entries("log_kept")] == ["2026-06-25"]
    assert any(reason["key"].startswith("no crew:") for reason in row(town).reasons)
    town.tick("07-20 12:00")
    assert lapses
    assert citable(town) == lapses
    assert row(town).standing == Standing.PAPER_LOG


def test_the_city_is_asked_when_an_invited_crew_first_signs_in(paper):
    with paper.runtime.database.write() as db:
        user = add_user(db, Person(name="N", email="n@example.org", role="contractor"), utc_now())
        add_member(db, db.get(Site, paper.site), user, utc_now())
    paper.tick()
    assert "move its log" not in str(row(paper).reasons)
    with paper.runtime.database.write() as db:
        set_password(db, db.get(User, user.id), "hash", Device(""), utc_now())
    paper.tick()
    assert "move its log" in str(row(paper).reasons)


def test_a_slip_in_moving_to_the_app_does_not_accuse_the_past(paper):
    paper.add("binder_checked", through="2026-06-21")
    for since in ({}, {"since": "2025-06-24"}):
        reply = paper.post(entry("log_kept", medium="app", **since), by="staff")
        assert reply.status_code == 422
    join(paper)
    audit = paper.page("/audit").words
    assert "The city checked the binder through" in audit
    assert "Rain unknown for" not in audit


def test_old_rain_is_not_read_again_unless_the_crew_inspects(paper):
    storm = paper.get("duties")["on_paper"][2]
    assert row(paper).checkpoint > datetime.fromisoformat(storm["opened"])
    paper.add("binder_checked", through="2026-06-21", missing=[storm["key"]])
    paper.add("gauge", "06-24 08:00", start=iso("06-24 02:00"), inches=1, by="staff")
    join(paper)
    paper.add("inspection", "06-24 09:00")
    with paper.runtime.database.read() as db:
        stored = {duty.key: duty.closed_kind for duty in all_duties(db, paper.site, utc_now())}
    assert stored == {duty["key"]: duty["closed_kind"] for duty in paper.duties()}
    assert stored[storm["key"]] == "inspection"
