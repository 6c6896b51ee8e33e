"""What an upgrade makes of records as release 0.1.0 left them. `make upgrade-check` is the walk."""

import json
from decimal import Decimal

import pytest
from sqlmodel import update

from inspector.accounts import invitations, users
from inspector.core.runtime import utc_now
from inspector.duties.load import load_log
from inspector.logbook import append, paper_headings, paper_marks
from inspector.logbook.visit_parts import PartChanges
from inspector.models.entries import RainFile
from inspector.models.tables import ReadingRow, Site
from inspector.rules.books.loader import shipped
from inspector.rules.duty import Duty
from inspector.rules.site_state import SiteState
from tests.released import FOLDER, KNOWN
from tests.support.logs import at, iso

FAILED = {"checks": [{"ref": "fence", "result": "needs_repair"}]}
PASSED = {"checks": [{"ref": "fence", "result": "ok"}]}


def upgrade(town):
    with town.runtime.database.write() as db:
        db.exec(update(Site).values(check_crew=True))
    town.tick()


@pytest.mark.parametrize("how", ["removed", "turned off"])
def test_a_crew_that_left_keeps_its_lapses_up_to_that_day(town, monkeypatch, how):
    town.start_work()
    town.go("06-20 09:00")
    crew = town.users["crew"]
    with monkeypatch.context() as before, town.runtime.database.write() as db:
        before.setattr(paper_marks, "mark_on_paper", lambda *_: None)
        if how == "removed":
            staff, site = users.actor_for(db, town.users["staff"]), db.get(Site, town.site)
            invitations.remove_member(db, staff, site, crew.id, utc_now())
        else:
            role = users.Role(name=crew.name, role="contractor")
            users.change_user(db, crew.id, role, utc_now(), active=False)
    town.go("07-15 09:00")
    upgrade(town)
    assert [mark["since"] for mark in town.entries("log_kept")] == ["2026-06-21"]
    assert town.duties("weekly")[0]["due"] < iso("06-20 09:00")


def test_an_old_letter_is_no_duty_until_the_city_finds_it_unmet(town, monkeypatch, smtp):
    letter = {"note": "Mud", "remedy": "Sweep", "fix_by": "2026-06-03"}
    with monkeypatch.context() as before:
        before.setattr(paper_headings, "Demand", RainFile)
        town.add("written_warning", **letter)
        town.go("06-01 13:00")
        town.add("city_visit")
        unvisited = town.add("violation_notice", **letter)
    town.tick()
    smtp.take()
    town.tick("06-10 06:00")
    assert (town.duties("remedy"), smtp.take()) == ([], [])
    (reason,) = (r["text"] for r in town.rows(Site)[0].reasons if "ran out" in r["text"])
    assert "NOV-2026-001" in reason
    town.add("city_visit", not_remedied=[unvisited])
    assert [duty["status"] for duty in town.duties("remedy")] == ["overdue"]


def test_an_old_correction_or_void_of_a_visit_reaches_its_defects(town, monkeypatch, smtp):
    town.add("control_installed", "05-30 08:00", id="fence")
    with monkeypatch.context() as before:
        before.setattr(append.VisitParts, "changes", lambda _: PartChanges())
        for visit in ("voided", "passed", "redated", "repaired"):
            town.add("inspection", "05-30 09:00", id=visit, **FAILED)
        town.add("city_visit", "05-30 09:00", id="city", **FAILED)
        town.go("06-01 13:00")
        town.add("repair", ref=town.entries("defect")[3]["id"])
        for visit, by in (("voided", "crew"), ("repaired", "crew"), ("city", "staff")):
            town.add("void", ref=visit, by=by)
        town.add("inspection", "05-30 09:00", corrects="passed", **PASSED)
        town.add("inspection", "06-01 09:00", corrects="redated", **FAILED)
        town.add("inspection", "05-30 10:00", id="added", **PASSED)
        town.add("inspection", "06-01 10:00", corrects="added", **FAILED)
    town.tick("06-08 12:00")
    smtp.take()
    for _ in range(2):
        upgrade(town)
        assert all("Withdrawn" in message["Subject"] for message in smtp.take())
        visits = {defect["id"]: defect["visit"] for defect in town.entries("defect")}
        assert {visits[d["subject"]]: d["opened"] for d in town.duties("repair")} == {
            "repaired": iso("05-30 09:00"),
            "redated": iso("06-01 09:00"),
            "added": iso("06-01 10:00"),
        }
        assert (town.duties("finding"), len(town.entries("void"))) == ([], 6)


def test_a_stored_duty_is_read_with_its_rules_clock():
    clocks = {f"{f.book.id}.{n}": r.clock for f in shipped() for n, r in f.book.all_rules.items()}
    sites = json.loads((FOLDER / "0.1.0" / KNOWN).read_text("utf-8"))["sites"].values()
    stored = [Duty.from_words(duty) for site in sites for duty in site["duties"]]
    assert "routine" in {duty.clock for duty in stored}
    assert [duty.clock for duty in stored] == [clocks[duty.rule] for duty in stored]


def store_old_file(town, name, readings, **said):
    """Store a day's figure for each reading, as 0.1.0 did: only those not already there."""
    town.clock.shift(60)
    file = RainFile(
        id=name,
        kind="rain_file",
        at=utc_now(),
        name=name,
        file="0" * 64,
        gauge="Trailer",
        understood=tuple(said.items()),
    )
    with town.runtime.database.write() as db:
        append.seal(
            db, db.get(Site, town.site), file, users.actor_for(db, town.users["crew"]), utc_now()
        )
        for day, inches in readings.items():
            span = {"start": at(f"05-{day - 1} 07:00"), "end": at(f"05-{day} 07:00")}
            own = {"site_id": town.site, "source": "file:Trailer", "entry": name}
            db.add(ReadingRow(**span, **own, inches=inches, dry=inches == "0", known=utc_now()))


@pytest.mark.parametrize(
    ("unknown", "count", "copied"),
    [("None", "3", {27: "0.8", 28: "0"}), ("24 hours", "2", {})],
)
def test_an_old_gauge_file_gets_the_readings_that_it_repeated(town, unknown, count, copied):
    period = "Tue, May 26, 2026, 7:00 AM CDT to Fri, May 29, 2026, 7:00 AM CDT"
    said = {"Period": period, "Readings": count, "Unknown": unknown}
    store_old_file(town, "first", {26: "0.3", 27: "0.8", 28: "0"})
    store_old_file(town, "second", {29: "0.1"}, Stored="2 readings already here", **said)
    store_old_file(town, "third", {27: "0.9"}, Stored="1 reading already here", Period="May")
    upgrade(town)
    town.add("void", ref="first")
    with town.runtime.database.read() as db:
        state = SiteState(load_log(db, db.get(Site, town.site), utc_now()), utc_now())
    copies = {r.end.day: r.inches for r in town.rows(ReadingRow) if r.entry == "second"}
    assert copies == {29: "0.1"} | copied
    assert [r.inches for r in state.readings if r.inches] == [Decimal("0.9"), Decimal("0.1")]
