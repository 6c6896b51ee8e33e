"""A change of rules or of coverage never changes the past."""

import json
import tomllib
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from inspector.duties.rulebooks import rulebooks
from inspector.logbook.chain import BrokenChain, verify_log
from inspector.models.logfile import LogFile
from inspector.models.tables import EditionRow, Installation, Message
from inspector.rulebooks.editions import add_file
from tests.support.commands import fail, run, saved, succeed
from tests.support.logs import at, contract, iso
from tests.support.rulebooks import BOOK, FEDERAL, add, rule, written

RULES = "/admin/settings/rules"
BOTH = ["whitewater", "wisconsin"]


@pytest.fixture
def admin(town):
    return town.browser("admin")


def shown(book="whitewater"):
    return tomllib.loads(succeed("rulebook", "show", book))


def test_an_edit_is_shown_first_with_its_values_and_its_sites(town, admin):
    reply = admin.fill(f"{RULES}/whitewater.stockpile", days="30", since="2026-07-01")
    preview = " ".join(reply.page.select_one("#preview").text.split())
    assert "from Jul 1, 2026" in preview
    assert "Was 20 → Now 30, assumed" in preview
    assert "1 open site: Prairie View." in preview
    assert "no longer hold are dropped: A stockpile is covered" in preview
    assert town.rows(EditionRow) == []


@pytest.mark.long
def test_only_what_was_shown_is_saved_and_only_once(town, admin):
    path = f"{RULES}/whitewater.stockpile"
    data = admin.form(path) | {"days": "30"}
    data["previewed"] = admin.post(path, data=data).page.find(attrs={"name": "previewed"})["value"]
    assert "Now 40" in admin.post(path, data=data | {"days": "40"}).words
    assert [admin.post(path, data=data).status_code for _ in range(2)] == [302, 302]
    assert len(town.rows(EditionRow)) == 1
    assert "This changes nothing" in admin.amend(path).words
    with pytest.raises(DBAPIError), town.runtime.database.write() as db:
        db.connection().execute(text("UPDATE editions SET toml = ''"))


@pytest.mark.long
def test_a_violation_keeps_the_words_of_its_own_edition(town, admin):
    town.add("stockpile")
    admin.amend(f"{RULES}/whitewater.stockpile", days="30", citation="Code 9", since="2026-07-01")
    town.tick("07-02 09:00")
    town.add("stockpile")
    old, new = town.duties("stockpile")
    assert (old["citation"], new["citation"]) == ("Whitewater requirements, 2.01 B.10", "Code 9")
    pages = [town.page(f"/duty?key={duty['key']}").words for duty in (old, new)]
    assert ["stays for 20 days" in pages[0], "stays for 30 days" in pages[1]] == [True, True]


def test_a_summary_cannot_contradict_its_figure(town, admin):
    refused = admin.amend(f"{RULES}/whitewater.stockpile", days="30", summary="Cover in 20 days.")
    assert "the figure is 30" in refused.page.select_one("#summary-about .error").text


def test_a_permit_issued_that_morning_keeps_its_term(town, admin):
    town.add("permit_issued", "06-01 09:00")
    admin.amend(f"{RULES}/whitewater.erosion_permit", days="90")
    other = town.add_site()
    town.add("permit_issued", site=other)
    town.tick()
    dues = [town.duties("erosion_permit", site)[0]["due"] for site in (None, other)]
    assert dues == [iso("11-29 00:00"), iso("08-31 00:00")]


@pytest.mark.long
def test_a_second_edit_keeps_a_scheduled_figure_and_reaches_the_scheduled_edition(town, admin):
    admin.amend(f"{RULES}/whitewater.rain", inches="0.25", since="2026-07-01")
    assert "From Jul 1, 2026: Rain of 0.25 in" in admin.get(f"{RULES}/whitewater.rain").words
    admin.amend(f"{RULES}/whitewater.rain", hours="48")
    admin.amend(f"{RULES}/whitewater.rain", inches="0.4", since="2026-06-15")
    admin.amend(f"{RULES}/whitewater.rain", citation="Code 9", since="2026-08-01")
    listed = admin.get("/admin/settings/rulebooks/whitewater").words
    assert "Was 0.4, assumed → Now 0.25, assumed" in listed
    found = []
    for day in ("06-02", "06-16", "07-02", "08-02"):
        town.go(f"{day} 09:00")
        figures = shown()["rules"]["rain"]["figures"]
        found.append(
            [
                f["value"] if isinstance(f, dict) else f
                for f in map(figures.get, ("inches", "hours"))
            ]
        )
    assert found == [[0.5, 48], [0.4, 48], [0.25, 48], [0.25, 48]]


@pytest.mark.long
def test_a_scheduled_figure_stays_its_own_after_an_earlier_edition_matches_it(town, admin):
    path = f"{RULES}/whitewater.rain"
    admin.amend(path, inches="0.25", since="2026-08-01")
    admin.amend(path, inches="0.25", hours="48", since="2026-06-10")
    typed = {"inches": "0.4", "hours": "36", "since": "2026-06-10"}
    assert "from Aug 1, 2026 the scheduled edition decides" in admin.fill(path, **typed).words
    admin.amend(path, **typed)
    found = []
    for day in ("06-11", "08-02"):
        town.go(f"{day} 09:00")
        figures = shown()["rules"]["rain"]["figures"]
        found.append((figures["inches"]["value"], figures["hours"]["value"]))
    assert found == [(0.4, 36), (0.25, 36)]


def test_an_older_edition_added_afterwards_leaves_the_first_as_it_was(town, tmp_path):
    add(tmp_path, BOOK.replace('"First"', '"New"\nsince = 2026-03-01'))
    add(tmp_path, BOOK.replace('"First"', '"Old"\nsince = 2020-01-01').replace("= 10", "= 30"))
    assert shown("sampleton")["rules"]["look"]["figures"]["days"] == 10


def test_a_new_rule_starts_with_its_edition_whatever_date_the_file_claims(town, tmp_path):
    add(tmp_path, BOOK)
    site = town.add_site(rulebooks=["sampleton"])
    town.add("work_started", "05-01 07:00", site=site)
    town.add("stockpile", "05-02 07:00", site=site)
    more = rule("often", "routine", "figures.days = 2") + rule(
        "pile", "stockpile", "figures.days = 5"
    )
    said = add(tmp_path, BOOK.replace('"First"', '"Second"\nsince = 2026-01-01') + more)
    assert "from now" in said
    town.tick()
    found = [(d["rule"], d["status"], d["due"]) for d in town.duties(site=site)]
    assert found == [
        ("sampleton.look", "overdue", iso("05-12 00:00")),
        ("sampleton.often", "open", iso("06-04 00:00")),
    ]


def test_a_rule_keeps_its_clock(town, tmp_path):
    add(tmp_path, BOOK)
    errors = fail("rulebook", "add", written(tmp_path, BOOK.replace("routine", "stockpile")))
    assert "rules.look.clock: A rule keeps its clock" in errors


def test_the_checklist_is_edited_and_old_inspections_keep_their_words(town, admin):
    town.add("inspection", "06-01 09:00", checks=[{"practice": "waste", "result": "ok"}])
    typed = {"checks:waste:name": "Litter", "checks:slopes:drop": "y", "checks:+0:name": "Dust"}
    admin.amend("/admin/settings/rulebooks/whitewater/checklist", certification="I swear.", **typed)
    (site,) = town.api().get("/api/v1/bundle").json["sites"]
    checks = {key: check["name"] for key, check in site["checklist"]["checks"]}
    assert (checks["waste"], checks["dust"], "slopes" in checks) == ("Litter", "Dust", False)
    assert site["checklist"]["certification"]["inspection"] == "I swear."
    assert "Waste and materials" in town.page("/log/1").words


def test_the_preview_gives_the_text_of_a_whole_check_that_is_added_or_dropped(admin):
    typed = {
        "checks:+0:name": "Dust",
        "checks:+0:defects": "Dry; Blowing",
        "checks:waste:drop": "y",
    }
    page = admin.fill("/admin/settings/rulebooks/whitewater/checklist", **typed).page
    dropped, added = (row.text for row in page.select("#preview dd"))
    assert dropped.startswith("Was name: “Waste and materials”, ")
    assert added == "Was none → Now name: “Dust”, defects: Dry; Blowing"


@pytest.mark.parametrize(
    ("has_city", "book", "name"),
    [(True, "sampleton", "Town of Sampleton's permit"), (False, "town", "The town's permit")],
)
def test_a_copy_is_named_for_a_town_and_offered_once(town, admin, has_city, book, name):
    with town.runtime.database.write() as db:
        Installation.of(db).has_city, Installation.of(db).name = has_city, "Town of Sampleton"
    path = "/admin/settings/town-rules"
    assert admin.fill(path, rules="+copy").status_code == 302
    assert shown(book)["name"] == name
    offered = [tag["value"] for tag in admin.get(path).page.select("[name=rules]")]
    assert offered == ["whitewater", book, "+none"]


def test_a_file_is_checked_shown_and_added_in_the_browser(town, admin):
    path = "/admin/settings/rulebooks"
    refused = admin.amend(path, toml=BOOK.replace("= 10", "= 0"))
    assert "rules.look.figures.days: Give a whole number" in refused.words
    assert "= 0" in refused.page.textarea.text
    assert admin.amend(path, toml=BOOK).status_code == 302
    assert admin.get(f"{path}/sampleton/file").text.strip() == BOOK.strip()
    assert "Sampleton's permit" in town.browser().get("/sites/new").words


@pytest.mark.parametrize("through", ["the API", "the form"])
def test_coverage_starts_and_ends_on_a_date(town, through):
    def cover(books):
        if through == "the API":
            town.change_site("staff", rulebooks=books)
        else:
            reply = town.browser("staff").fill(f"/sites/{town.site}/permits", rulebooks=books)
            assert reply.status_code == 302

    def states():
        return [
            (d["rule"], d["status"], d["due"]) for d in town.duties() if "wisconsin" in d["rule"]
        ]

    town.start_work("05-01 07:00")
    town.add("defect", "05-02 09:00")
    cover(BOTH)
    assert states() == [("wisconsin.weekly", "open", iso("06-09 00:00"))]
    town.go("06-03 09:00")
    cover(["whitewater"])
    town.tick("07-01 09:00")
    assert states() == [("wisconsin.weekly", "excused", iso("06-09 00:00"))]
    town.change_site("staff", rulebooks=["whitewater"], address="1 Sample Street")
    assert len(states()) == 1


def test_backdated_coverage_and_a_mistaken_answer_are_asked_about(town):
    town.start_work("05-01 07:00")
    staff, path = town.browser("staff"), f"/sites/{town.site}/permits"
    asked = staff.fill(path, rulebooks=BOTH, since="2026-05-10")
    assert "This makes 1 violation of days already past." in asked.words
    typed = {"rulebooks": ["epa"], "were_wrong": "y"}
    assert "Inspection schedule: Choose one" in staff.fill(path, **typed).words
    typed["choice:epa.schedule"] = "14-day"
    questions = [box["value"] for box in staff.fill(path, **typed).page.select("[name=confirmed]")]
    assert "This removes 1 past violation." in questions
    staff.fill(path, confirmed=questions, **typed)
    assert [duty["rule"] for duty in town.duties()] == ["epa.routine"]
    assert "only city staff can change these" in town.page("/permits").words


def test_a_change_of_schedule_neither_adds_nor_drops_an_earlier_storm(town):
    town.site = town.add_site(**FEDERAL)
    town.add("work_started", "05-28 07:00")
    town.add("gauge", "06-01 09:00", start=iso("06-01 07:00"), inches=0.3)
    town.change_site("staff", rulebooks=["epa"], choices={"epa.schedule": "7-day"})
    town.go("06-03 12:00")
    town.add("gauge", "06-03 09:00", start=iso("06-03 07:00"), inches=0.3)
    town.change_site("staff", **FEDERAL)
    assert [(d["opened"], d["status"]) for d in town.duties("rain")] == [
        (iso("06-01 09:00"), "overdue")
    ]


@pytest.mark.long
def test_an_export_stands_alone_and_its_editions_are_sealed(town, admin, tmp_path, monkeypatch):
    add(tmp_path, BOOK)
    town.site = town.add_site(rulebooks=["sampleton"])
    town.add("work_started", "05-28 07:00")
    admin.amend(f"{RULES}/sampleton.look", days="3")
    town.add("inspection")
    admin.amend(f"{RULES}/sampleton.look", days="5", since="2026-07-01")
    succeed("export", town.site, "--out", packet := tmp_path / "packet.zip")
    assert "Intact" in succeed("verify", packet)
    log, duties = town.get("log"), town.duties()
    assert "whitewater" not in json.dumps(log).lower()
    audited = json.loads(succeed("audit", path := saved(tmp_path, log), "--json"))["duties"]
    assert (contract(audited), audited[1]["due"]) == (contract(duties), iso("06-05 00:00"))

    monkeypatch.setenv("INSPECTOR_DATA", str(tmp_path / "elsewhere"))
    monkeypatch.delenv("INSPECTOR_DATABASE_URL")
    done = run("import", path)
    assert (done.returncode, done.stderr.strip()) == (
        0,
        "Warning: The file's rulebook 'sampleton' was added here.",
    )

    assert verify_log(LogFile.model_validate(log))
    edited = next(e for e in log["editions"] if e["not_before"])
    edited["rulebook"]["rules"]["look"]["figures"]["days"]["value"] = 30
    with pytest.raises(BrokenChain, match="edition"):
        verify_log(LogFile.model_validate(log))


@pytest.mark.parametrize(
    "forged",
    [{}, {"migrated": True}, {"not_before": iso("05-01 00:00")}],
    ids=["undated", "migrated", "backdated"],
)
def test_an_unsealed_edition_cannot_reach_behind_the_last_record(
    town, forged, tmp_path, monkeypatch
):
    add(tmp_path, BOOK)
    town.site = town.add_site(rulebooks=["sampleton"])
    town.add("work_started", "05-02 07:00")
    town.go("06-02 09:00")
    add(tmp_path, BOOK.replace("= 10", "= 12"))
    log = town.get("log")
    assert len(verify_log(LogFile.model_validate(log))) == 2

    log["editions"].append({"rulebook": tomllib.loads(BOOK.replace("= 10", "= 300")), **forged})
    with pytest.raises(BrokenChain, match="starts before the last record"):
        verify_log(LogFile.model_validate(log))
    monkeypatch.setenv("INSPECTOR_DATA", str(tmp_path / "elsewhere"))
    monkeypatch.delenv("INSPECTOR_DATABASE_URL")
    assert "cannot be added here" in fail("import", saved(tmp_path, log))
    assert "sampleton" not in succeed("rulebook", "list")


def test_an_edition_that_waited_for_a_record_starts_after_it(town, tmp_path):
    add(tmp_path, BOOK)
    town.site = town.add_site(rulebooks=["sampleton"])
    town.go("06-02 09:01")
    town.add("work_started")
    with town.runtime.database.write() as db:
        add_file(db, BOOK.replace("= 10", "= 12"), "Ada", at("06-02 09:00"))
    log = LogFile.model_validate(town.get("log"))
    assert log.editions[-1].not_before == verify_log(log)[-1].received


def test_changes_from_the_first_release_are_editions_with_the_same_duties(town, admin):
    def value(rule_name, name, amount, since):
        return {"rule": f"whitewater.{rule_name}", "name": name, "value": amount, "since": since}

    values = [
        value("weekly", "days", 14, "2026-05-10"),
        value("weekly", "in_force", 0, "2026-05-20"),
    ]
    values += [
        value("weekly", "in_force", 1, "2026-05-25"),
        value("rain", "inches", 0.125, "2026-09-01"),
    ]
    texts = [{"rule": "whitewater.weekly", "citation": "Code 9", "summary": "Look {often}."}]
    with town.runtime.database.write() as db:
        settings = {"rulebook_title": "Sample code", "rules": {"values": values, "texts": texts}}
        Installation.of(db).city_json = json.dumps(settings)
    town.start_work("05-01 07:00")
    for day in ("05-08", "05-12", "05-22"):
        town.add("inspection", f"{day} 09:00")
    found = [(duty["due"], duty["citation"]) for duty in town.duties("weekly")]
    assert found == [(iso(f"{day} 00:00"), "Code 9") for day in ("05-09", "05-16", "05-27")]
    assert shown()["title"] == "Sample code"
    listed = admin.get("/admin/settings/rulebooks/whitewater").words
    assert "Scheduled From Sep 1, 2026" in listed.replace("ScheduledFrom", "Scheduled From")
    assert "Was 0.5 → Now 0.125, assumed" in listed


def test_admins_are_warned_before_an_edition_in_use_ends(town, tmp_path):
    def warnings(when):
        town.tick(when)
        return [m.subject for m in town.rows(Message) if "General Permit end" in m.subject]

    assert warnings("12-20 09:00") == []
    town.add_site(**FEDERAL)
    assert len(warnings("12-21 09:00")) == len(warnings("2027-02-01 09:00")) == 1
    assert "ends on Feb 16, 2027. Add its successor" in town.browser("admin").get("/").words
    assert "ends on Feb 16" not in town.browser("staff").get("/").words
    assert len(warnings("2027-02-03 09:00")) == 2
    old = succeed("rulebook", "show", "epa")
    add(tmp_path, old.replace("until = 2027-02-16", "since = 2027-02-17"))
    assert len(warnings("2027-02-18 09:00")) == 2
    assert "Add its successor" not in town.browser("admin").get("/").words


def test_an_undated_edition_beats_one_that_has_yet_to_begin_further_west(town, tmp_path):
    first = succeed("rulebook", "show", "whitewater")
    town.browser("admin").amend(f"{RULES}/whitewater.stockpile", days="30", since="2026-07-01")
    town.go("07-01 00:30")
    add(tmp_path, first)
    with town.runtime.database.read() as db:
        library = rulebooks(db).library
    for zone in map(ZoneInfo, ("America/New_York", "America/Chicago", "Pacific/Honolulu")):
        rules = library.in_force("whitewater", at("07-02 00:00"), zone).rulebook["rules"]
        assert rules["stockpile"] == tomllib.loads(first)["rules"]["stockpile"]
