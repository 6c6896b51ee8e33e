"""An applicant is told what is wrong where it is typed, and is led to what comes next."""

import pytest

from inspector.models.tables import Message
from inspector.permits import progress
from tests.support.permits import Applicant


def main_button(applicant):
    button = applicant.client.get(applicant.path).page.select_one("section .button")
    return button.text, button["href"].removeprefix(applicant.path)


def test_a_failing_figure_is_explained_on_its_page_once_and_then_lets_them_on(town):
    applicant = Applicant(town, "erosion")
    client, path = applicant.client, f"{applicant.path}/pages/controls"
    assert not client.get(path).page.select(".doubts")
    stayed = client.fill(path, sediment_removed="72").location
    assert stayed.startswith(path)
    page = client.get(stayed).page
    assert "Sediment load removed, by design: 72%" in page.select_one(".doubts").text
    assert page.select_one("#answers")["action"] == path
    assert client.fill(path).location == f"{applicant.path}/pages/erosion-checklist"


def test_a_page_saves_on_the_way_to_any_other_step_and_to_nowhere_else(town):
    applicant = Applicant(town, "erosion")
    for go, reached in {
        "controls": "/pages/controls",
        "submit": "/submit",
        "//example.org": "/pages/people",
    }.items():
        reply = applicant.client.fill(f"{applicant.path}/pages/project", lots=go, go=go)
        assert (reply.location, applicant.row.answers["lots"]) == (applicant.path + reached, go)


def test_a_returned_application_leads_only_through_the_pages_that_need_work(town):
    applicant = Applicant(town, "erosion", sediment_removed="72")
    applicant.submit().review("returned", **{"comment:project": "Which lots?"})
    assert main_button(applicant) == ("Make the changes", "/pages/project")
    fill, pages = applicant.client.fill, f"{applicant.path}/pages"
    assert fill(f"{pages}/project", lots="1 to 9").location == f"{pages}/controls"
    assert fill(f"{pages}/controls", sediment_removed="84").location.endswith("/documents")


def test_a_drafts_main_button_is_its_next_step(town):
    applicant = Applicant(town, "erosion", owner_last="")
    assert main_button(applicant) == ("Go on filling it in", "/pages/people")
    applicant.answer()
    assert main_button(applicant) == ("Check and submit", "/submit")


def test_a_page_runs_the_checks_once(town, monkeypatch):
    applicant, runs, real = Applicant(town, "erosion"), [], progress.check_plan
    monkeypatch.setattr(progress, "check_plan", lambda *given: runs.append(1) or real(*given))
    for done, part in enumerate(("", "/pages/controls", "/documents", "/submit"), 1):
        applicant.client.get(applicant.path + part)
        assert len(runs) == done


def test_a_subject_says_which_of_a_projects_permits_it_is_about(town):
    Applicant(town, "erosion").submit()
    subjects = {message.subject for message in town.rows(Message)}
    assert "Heron Ridge (erosion control): Application received" in subjects


@pytest.mark.long
def test_a_condition_says_when_the_town_gave_no_source_for_its_figure(town):
    town.browser("admin").amend("/admin/settings/rules/whitewater.rain", inches="0.4")
    applicant = Applicant(town, "erosion").submit().approve()
    words = applicant.client.get(f"{applicant.path}/accept").words
    assert "phase of construction. (Assumed, with no source on record: 0.40.)" in words
    assert words.count("Assumed") == 1


def test_a_missing_date_keeps_its_picker_and_a_wrong_one_is_shown_as_typed(town):
    applicant = Applicant(town, "stormwater")
    path = f"{applicant.path}/pages/assurances"
    for typed, kind in (("", "date"), ("12/30/2025", "text")):
        applicant.client.fill(path, certified="yes", certified_on=typed)
        shown = applicant.client.get(f"{path}?all=1").page.select_one("#certified_on")
        assert (shown["type"], shown["value"], shown["aria-invalid"]) == (kind, typed, "true")
