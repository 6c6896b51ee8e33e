"""An entry that came with only a date never shows its stand-in, noon, as a time."""

import csv
import io
import re
from datetime import date

import openpyxl
import pytest

from inspector.core.calendar import HOUR
from inspector.models.logfile import LogFile
from inspector.reports.listings import LISTINGS
from inspector.rules.checkpoint import latest_checkpoint
from inspector.rules.site_state import SiteState
from tests.notify.test_calendar import address, events
from tests.support.examples import EXAMPLES
from tests.support.logs import at, duties, entry, iso, log
from tests.support.mail import text_of
from tests.support.pdfs import words_of

NOON = "06-01 12:00"


def shown(town, client, links):
    """Yield the path and text of each page, PDF and sheet that links lead to from these."""
    waiting, seen = list(links), set(links)
    for path in waiting:
        reply = client.get(path, follow_redirects=True)
        if reply.is_page:
            yield path, reply.words
            found = {link.partition("#")[0] for link in reply.tree.xpath("//a/@href")}
            own = {link for link in found if link.startswith(f"/sites/{town.site}")} - seen
            waiting += sorted(own)
            seen |= own
        elif reply.mimetype == "application/pdf":
            yield path, words_of(reply.data)
        elif path.endswith((".csv", "/bundle")):
            yield path, re.sub(r"\d\dT12:00", "", reply.text)
        elif path.endswith("spreadsheet"):
            book = openpyxl.load_workbook(io.BytesIO(reply.data))
            yield path, " ".join(str(cell) for row in book["Records"].values for cell in row)


@pytest.fixture
def evening(town):
    """A site that was opened, and is looked at, at times other than noon."""
    town.go("06-01 18:20")
    town.site = town.add_site(name="Quince Row")
    return town


def noons_in(texts):
    # A deadline so many hours from the stand-in does fall at noon, but on another day.
    noon = r"Inspected 12:00|12:00 PM (today|on Mon, Jun 1\b)|Jun 1, 2026,? 12:00|06-01 12:00"
    return {path: found[0] for path, text in texts if (found := re.search(noon, text))}


@pytest.mark.long
def test_no_kind_shows_noon_on_any_page_paper_sheet_or_mail(evening, smtp):
    town, site = evening, f"/sites/{evening.site}"
    town.add("permit_issued", NOON, permit="stormwater", untimed=True)
    for kind, (makers, fields) in EXAMPLES.items():
        by = min(makers)
        reply = town.post(entry(kind, NOON, id=kind, untimed=True, **fields), by=by)
        assert reply.status_code == 201, reply.json
        if kind == "defect":
            town.add(kind, NOON, id="defect-staff", by="staff", untimed=True)
    town.tick()
    links = [site, f"{site}/log.pdf", f"/api/v1{site}/bundle", "/report/spreadsheet"]
    links += [f"{site}/log/{seq}" for seq in range(1, len(EXAMPLES) + 3)]
    links += [f"/sheets/{name}.csv?site={town.site}&.csv" for name in LISTINGS]
    texts = dict(shown(town, town.browser("designee"), links))
    assert set(links) <= set(texts)
    assert "Mon, Jun 1, 2026" in texts[f"{site}/log.pdf"]
    assert noons_in(texts.items()) == {}
    assert len(smtp.messages) > 5
    assert noons_in((mail["Subject"], text_of(mail)) for mail in smtp.messages) == {}


@pytest.mark.long
def test_nor_do_the_duties_that_it_leaves_open(evening, smtp):
    town, site = evening, f"/sites/{evening.site}"
    town.add("work_started", NOON, untimed=True)
    failed = [{"practice": "slopes", "result": "needs_repair"}]
    town.add("inspection", NOON, untimed=True, earth_worked=True, checks=failed)
    finding = town.add("defect", NOON, by="staff", untimed=True)
    town.add("repair", NOON, ref=finding, untimed=True, photos=["a" * 64])
    town.tick()
    crew = town.browser()
    links = ["/", site, f"{site}/log.pdf", f"/api/v1{site}/bundle"]
    links += [f"/sheets/{name}.csv?site={town.site}&.csv" for name in LISTINGS]
    texts = [*shown(town, crew, links), *(("mail", text_of(mail)) for mail in smtp.messages)]
    assert any("Work started on Mon, Jun 1 with no" in text for _, text in texts)
    assert any("repair was reported today" in text for _, text in texts)
    assert noons_in(texts) == {}
    (permit,) = [e for e in events(town, address(crew)) if "no permit" in e["summary"]]
    assert permit.start == date(2026, 6, 1)


def test_a_real_noon_on_the_same_day_is_still_shown(evening):
    evening.add("inspection", NOON, untimed=True)
    evening.add("inspection", NOON)
    assert evening.page("/log").words.count("12:00 PM") == 1
    sheet = evening.browser().get("/sheets/inspections.csv").text
    assert [row[2] for row in csv.reader(io.StringIO(sheet))][1:] == [
        "2026-06-01",
        "2026-06-01 12:00",
    ]


def test_the_date_is_the_sites_and_one_logged_that_morning_is_not_flagged(town):
    town.go("06-02 09:10")
    town.add("inspection", at="2026-06-03T02:00:00+09:00", untimed=True)
    words = town.page("/log/1").words
    assert "Stated date" + "Tue, Jun 2, 2026" in words.replace("date ", "date")
    assert "after it arrived" not in words


def test_a_duty_says_which_of_its_times_are_stand_ins():
    work, visit = entry("work_started", "06-01 07:00"), entry("inspection", "06-03 12:00")
    weeks = duties(log(work, visit | {"untimed": True}), "06-04 09:00", "weekly")
    assert [duty.model_dump()["untimed"] for duty in weeks] == [("closed",), ("opened",)]
    assert (weeks[0].when("opened"), weeks[0].when("closed")) == (
        at("06-01 07:00"),
        date(2026, 6, 3),
    )
    assert not [d for d in duties(log(work, visit), "06-04 09:00") if "untimed" in d.model_dump()]


def test_a_visits_parts_follow_its_date_and_its_time(town):
    def timings():
        counted = (town.get(f"entry?id={part}")["entry"] for part in parts)
        return {(found["at"], bool(found.get("untimed"))) for found in counted}

    said = {"earth_worked": True, "checks": [{"practice": "slopes", "result": "needs_repair"}]}
    visit = town.add("inspection", "05-20 12:00", untimed=True, **said)
    parts = [found["id"] for found in town.entries() if found.get("visit") == visit]
    assert (len(parts), timings()) == (2, {(iso("05-20 12:00"), True)})
    for when, untimed in [
        ("05-21 12:00", True),
        ("05-21 12:00", None),
        ("05-21 12:00", True),
        ("05-21 08:30", None),
    ]:
        town.add("inspection", when, corrects=visit, untimed=untimed, **said)
        assert timings() == {(iso(when), bool(untimed))}


def test_a_correction_cannot_give_a_time_that_the_mark_would_hide(town):
    visit = town.add("inspection", "05-20 12:00", untimed=True)
    refused = town.post(entry("inspection", "05-20 08:30", corrects=visit, untimed=True))
    assert refused.status_code == 422
    assert "remove `untimed`" in refused.text


@pytest.mark.parametrize(("fixed", "status"), [("06-03 23:00", "met"), ("06-04 00:30", "late")])
def test_hours_from_a_bare_date_start_at_the_end_of_that_day(fixed, status):
    found = entry("defect", "06-02 12:00", id="d", untimed=True)
    entries = entry("work_started", "06-01 07:00"), found, entry("repair", fixed, ref="d")
    [duty] = duties(log(*entries), "06-05 09:00", "repair")
    assert (duty.due, duty.status) == (at("06-04 00:00"), status)
    assert "from the end of that day" in duty.why


def test_notice_is_in_time_if_work_may_have_started_late_that_day():
    notice = entry("notice", "06-01 16:00", about="start")
    work = entry("work_started", "06-03 12:00", untimed=True)
    assert duties(log(notice, work), "06-04 09:00", "start_notice")[0].status == "met"


@pytest.mark.parametrize(("day", "citable"), [("06-04", False), ("06-05", True)])
def test_a_bare_date_on_the_last_lenient_day_cannot_be_cited(day, citable):
    rain = entry("gauge", "06-03 08:00", inches=0.8, start=iso("06-02 08:00"))
    visit = entry("inspection", f"{day} 12:00", untimed=True)
    [duty] = duties(log(entry("work_started", "06-01 07:00"), rain, visit), "06-06 09:00", "rain")
    late = duty.model_copy(update={"status": "late", "cite_after": at("06-04 08:00")})
    assert late.citable(at("06-06 09:00")) == citable


@pytest.mark.parametrize(
    ("ended", "seen_at_work", "owed"),
    [("06-01 16:00", None, 0), ("06-01 16:00", "06-01 13:00", 1), ("06-02 02:00", None, 1)],
)
def test_rain_counts_only_once_work_with_a_bare_date_had_surely_started(ended, seen_at_work, owed):
    entries = [
        entry("work_started", NOON, untimed=True),
        entry("gauge", ended, inches=0.8, start=(at(ended) - HOUR).isoformat()),
        *([entry("work", seen_at_work)] if seen_at_work else []),
    ]
    assert len(duties(log(*entries), "06-04 09:00", "rain")) == owed


def test_no_checkpoint_falls_before_the_end_of_a_bare_start_date():
    started = LogFile.model_validate(log(entry("work_started", NOON, untimed=True)))
    assert latest_checkpoint(SiteState(started, at("06-02 14:00"))) is None
    assert latest_checkpoint(SiteState(started, at("06-03 14:00"))) == at("06-02 14:00")
