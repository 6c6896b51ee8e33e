"""A rulebook's file: its faults, the commands, and the files that ship."""

import json
import re
from pathlib import Path

import pytest

from inspector.models.tables import DutyRow
from inspector.rules.books.clock_types import CLOCK_TYPES
from inspector.rules.books.loader import sample_town, shipped
from inspector.rules.wording import DUTIES
from tests.support.commands import fail, run, succeed
from tests.support.rulebooks import BOOK, HEAD, add, rule, written

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "rulebooks.md").read_text("utf-8")
DIGESTS = Path(__file__).with_name("shipped_digests.txt")
CASE = """
[[cases]]
name = "Ten days"
at = 2026-06-02T08:00:00
entries = [{ kind = "work_started", at = 2026-06-01T07:00:00 }]
duties = [{ rule = "look", due = 2026-06-11 }]
"""
CHOICE = '[choices.size]\nlabel = "Size"\noptions = { small = "Small", big = "Big" }\n'
REPAIR = rule(
    "mend", "repair", "figures = { days = 1, longer_days = 7 }", 'longer_for = ["silt_fence"]'
)
RELIEF = '[relief.frozen_idle]\ncitation = "Code 2"\nsummary = "None."\n'


@pytest.mark.parametrize("file", shipped(), ids=lambda file: file.book.id)
@pytest.mark.usefixtures("empty_database")
def test_each_shipped_file_shows_and_passes_its_own_cases(file, tmp_path):
    shown = succeed("rulebook", "show", file.book.id)
    assert file.data["cases"]
    assert f"{len(file.data['cases'])} worked case" in succeed(
        "rulebook", "check", written(tmp_path, shown)
    )
    assert "here already" in add(tmp_path, shown)
    assert re.search(
        rf"^{file.book.id} +{re.escape(file.book.title)} +{file.book.edition}",
        succeed("rulebook", "list"),
        re.M,
    )


def test_a_shipped_edition_never_changes():
    """Logs seal these digests, so a change to a released edition breaks every export of them."""
    found = "".join(f"{file.edition.digest} {file.book.id}\n" for file in shipped())
    advice = f"Ship a change as a new file. If it is unreleased, put this in {DIGESTS.name}:"
    assert found == DIGESTS.read_text("utf-8"), f"{advice}\n{found}"


def test_the_sample_rulebook_passes_and_the_guide_names_every_clock(tmp_path):
    text = (ROOT / "examples" / "minnesota.toml").read_text("utf-8")
    assert "minnesota: 4 rules, and 2 worked cases passed" in succeed(
        "rulebook", "check", written(tmp_path, text)
    )
    assert not (tmp_path / "data").exists(), "a check needs no database"
    for name, clock in CLOCK_TYPES.items():
        words = [name, *clock.options, *(v for values in clock.options.values() for v in values)]
        words += [] if clock.owed_by_city else clock.figures
        assert name == "rain_possible" or not [word for word in words if f"`{word}`" not in GUIDE]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            BOOK.replace("routine", "rutine"),
            "rules.look.clock: There is no clock 'rutine'. Allowed: routine, rain,",
        ),
        (
            BOOK.replace("figures.days", "figures.day"),
            "rules.look.figures.day: Its clock has no such figure. Allowed: days,",
        ),
        (
            BOOK.replace("figures.days", "days"),
            "rules.look.days: There is no such key. Allowed: clock, citation,",
        ),
        (
            BOOK.replace("= 10", "= 7.5"),
            "rules.look.figures.days: Give a whole number from 1 to 3650.",
        ),
        (
            BOOK.replace("= 10", '= "10"'),
            "rules.look.figures.days.value: Give a number with no quotation marks",
        ),
        (BOOK.replace("= 10", "= nan"), "rules.look.figures.days.value: Give a number"),
        (
            BOOK.replace("= 10", "= { value = 7, asumed = true }"),
            "days.asumed: There is no such key. Allowed: value, assumed",
        ),
        (BOOK + "figures.months = 1", "rules.look.figures: Give exactly one of days, working_days"),
        (
            BOOK + 'options.days_off = "skip"',
            "options.days_off: It cannot be 'skip'. Allowed: count, move.",
        ),
        (
            BOOK.replace("As it says", "Every {hours} hours"),
            "summary: The rule has no figure {hours}. Allowed: days.",
        ),
        (
            BOOK.replace("As it says", "Every 7 calendar days"),
            "summary: It says 7 days, but the figure is 10. Write {days}",
        ),
        (
            BOOK + 'only_for.size = ["huge"]\n' + CHOICE,
            "only_for.size: The choice has no option 'huge'. Allowed: small, big.",
        ),
        (
            BOOK + RELIEF + 'stops = ["weekly"]',
            "relief.frozen_idle.stops: It cannot stop 'weekly'. Allowed: look.",
        ),
        (BOOK + RELIEF.replace("frozen_idle", "winter"), "relief.winter: Choose 'frozen_idle',"),
        (BOOK.replace('"town"', '"county"'), "level: Choose 'town', 'state' or 'federal'."),
        (BOOK.replace('"sampleton"', '"Sample Town"'), "id: Use up to 40 small letters"),
        (BOOK.replace('citation = "Code 1"', ""), "rules.look.citation: This is required."),
        (BOOK.replace('"First"', "First"), "not valid TOML: Invalid value (at line 7"),
        (
            HEAD + rule("r", "rain", "figures.hours = 24"),
            "rules.r.figures.inches: This is required. Give a number from 0.01",
        ),
        (
            BOOK + CASE.replace("06-11", "06-08"),
            "cases[0]: “Ten days”: look's due is end of Jun 11, 2026, not end of Jun 8",
        ),
        (
            BOOK + CASE.replace('rule = "look"', 'rule = "lok"'),
            "There is no rule 'lok'. Allowed: look.",
        ),
        (BOOK + CASE.replace("work_started", "work_began"), "kind: There is no such kind"),
        (
            BOOK + CASE.replace("duties", "expected"),
            "cases[0].expected: There is no such key. Allowed: name, at,",
        ),
        (BOOK + CASE.partition("duties")[0], "It checks nothing."),
        (BOOK + "[desk]\npages = []", "desk.conditions: This is required."),
        (
            sample_town().text.replace("== 'tp40'", "== == 'tp40'"),
            "desk.standards.tp40_distribution: “",
        ),
        (
            sample_town().text.replace("rule('rain', 'hours')", "rule.__globals__"),
            "desk.conditions.erosion: One cannot be",
        ),
        (BOOK + REPAIR.replace("silt_fence", "moat"), "no class or control 'moat'. Allowed: sig"),
        (BOOK + REPAIR + '[controls]\nmoat.name = "Moat"', "no class or control 'silt_fence'"),
        (
            BOOK + '[checks]\nmud = { name = "Mud", opens = "sediment" }',
            "checks.mud.opens: It needs a rule with the clock 'sediment'",
        ),
        (
            BOOK + '[checks]\na.name = "Dust"\nb.name = "dust"',
            "checks.b.name: checks.a is called “dust” too",
        ),
        (
            BOOK.replace('"First"', "First"),
            'Text needs "quotation marks", and a number no unit. The line is: edition = First',
        ),
        (BOOK.replace('"First"', "“First”"), 'Use straight "quotation marks".'),
        (BOOK.replace("= 10", "= .5"), "like 0.5 or 1000. The line is: figures.days = .5"),
        (f"```toml{BOOK}```", "Delete it: it only marks an example"),
        (BOOK.replace("id = ", "id =\xa0"), "It has a pasted, unseen space."),
        (HEAD + "since = 3/1/2027", "Write a date like 2027-03-01."),
        (BOOK + "advisory = True", "in small letters. The line is: advisory = True"),
        (BOOK + 'clock = "rain"\n', "It is given twice."),
        (BOOK + 'notes = ["A note"]', "move it above the first [heading]."),
        (BOOK + '[checks]\nchecks_source = "Code 3"', "move it above the first [heading]."),
        (BOOK + 'days_off = "move"', "Write it as options.days_off."),
        (BOOK + "weeks = 2", "Write it as figures.weeks."),
        (BOOK + CHOICE + 'huge = "Huge"', "write it as options.huge."),
        (BOOK + CASE.partition("duties")[0] + 'rules = ["look"]', "look has 1 duty, not 0"),
        (BOOK + "#" * 2**20, "A rulebook may be 1 MB at most."),
    ],
    ids=lambda value: value[:40],
)
@pytest.mark.usefixtures("empty_database")
def test_a_mistake_is_refused_with_its_key_and_what_is_allowed(text, said, tmp_path):
    for command in ("check", "add"):
        done = run("rulebook", command, written(tmp_path, text))
        assert (done.returncode, said in done.stderr) == (1, True), done.stderr
    assert "sampleton" not in succeed("rulebook", "list")


def test_a_rulebook_with_no_controls_may_give_a_usual_one_longer(tmp_path):
    case = """
    [[cases]]
    name = "A fence has a week"
    at = 2026-06-02T08:00:00
    duties = [{ rule = "mend", due = 2026-06-08 }]
    [[cases.entries]]
    id = "fence"
    kind = "control_installed"
    at = 2026-06-01T07:00:00
    practice = "silt_fence"
    name = "North fence"
    [[cases.entries]]
    kind = "defect"
    at = 2026-06-01T09:00:00
    ref = "fence"
    """
    path = written(tmp_path, BOOK + REPAIR + case)
    assert "1 worked case passed" in succeed("rulebook", "check", path)


def test_a_towns_state_rulebook_must_be_here(tmp_path):
    said = fail("rulebook", "add", written(tmp_path, f'state_rulebook = "ohio"{BOOK}'))
    assert "no state rulebook 'ohio'. Add that first. Allowed: wisconsin, epa." in said
    assert "Added sampleton" in add(tmp_path, f'state_rulebook = "wisconsin"{BOOK}')


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.usefixtures("empty_database")
def test_a_file_reads_the_same_as_windows_saves_it(encoding, tmp_path):
    text = (BOOK + CASE).replace("Sampleton's rules", "Peñasco rules")
    (path := tmp_path / "book.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    succeed("rulebook", "add", path)
    assert succeed("rulebook", "show", "sampleton") == text.strip()


def test_lines_may_end_with_a_bare_carriage_return(tmp_path):
    add(tmp_path, BOOK.replace("\n", "\r"))
    assert succeed("rulebook", "show", "sampleton") == BOOK.strip()


def test_no_code_names_a_rulebook_or_a_town():
    ids = "|".join(file.book.id for file in shipped() if file.book.id != "general")
    named = re.compile(rf"whitewater|wisconsin|['\"]({ids})['\".]", re.I)
    sources = (
        path
        for folder in ("inspector", "jobs", "models", "templates", "static")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".js", ".html", ".txt")
        and not {"demo", "migrations"} & {*path.parts}
    )
    assert [path.name for path in sources if named.search(path.read_text("utf-8"))] == []


def test_a_duty_is_stored_as_a_message_and_the_api_words_it(town):
    town.start_work()
    stored = next(json.loads(row.body) for row in town.rows(DutyRow) if "weekly" in row.key)
    figures = {"pace": "weekly", "since": "2026-06-01", "allowed": [7, "days"]}
    assert stored["message"] == {"id": "routine.first", "figures": figures}
    assert stored["message"]["id"] in DUTIES
    assert not {"why", "about"} & stored.keys()
    said = "The site's clocks started on Mon, Jun 1, so the next inspection is due within 7 days."
    assert town.duties("weekly")[0]["why"] == said
