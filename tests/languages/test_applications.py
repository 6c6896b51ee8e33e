"""An application is filled in and signed in Spanish, and the city reads it in English."""

import pytest

from inspector.core.languages import speaking, tr
from inspector.models.tables import ApplicationEvent
from inspector.permits.paste import merge_paste
from inspector.permits.paste_columns import column_named
from inspector.permits.spec import heading_of
from inspector.permits.terms import ACCEPTANCE
from inspector.rules.books.translating import tr_book
from inspector.tabular.rows import clean
from tests.support.permits import DESK, Applicant

TABLES = [s for pages in DESK.pages.values() for p in pages for s in p.sections if s.table]


def test_an_application_in_spanish_is_read_by_staff_in_english(town):
    applicant = Applicant(town, "erosion")
    client, path, english = applicant.client, applicant.path, applicant.row.answers
    client.set_cookie("language", "es")
    applicant.answer()
    assert applicant.row.answers == english

    page = f"{path}/pages/controls"
    refused = client.get(client.fill(page, sediment_removed="mucho").location).page
    assert "Escriba un número, como 12.5." in refused.select_one(".refusal").text
    failing = client.get(client.fill(page, sediment_removed="72").location).page
    assert "No cumple" in failing.select_one(".doubts").text
    assert "Carga de sedimento removida" in failing.select_one(".doubts").text
    assert client.fill(f"{path}/submit").status_code == 302

    own, staff = (
        one.get(f"{path}/versions/1").page.text for one in (client, town.browser("staff"))
    )
    for words in ("Sediment load removed, by design: 72%", "Included: ", "Silt fence"):
        assert words in staff
        assert words not in own


@pytest.mark.long
def test_the_owner_signs_the_words_that_were_shown_and_the_permit_stays_english(town):
    applicant = Applicant(town, "erosion").submit().approve()
    client, path = applicant.client, f"{applicant.path}/accept"
    client.set_cookie("language", "es")
    translation, original = client.get(path).page.select(".conditions")
    assert all(a.text != b.text for a, b in zip(translation("li"), original("li"), strict=True))
    form = client.form(path) | {"name": "Olivia Peña", "capacity": "owner", "agreed": "y"}
    client.set_cookie("language", "en")  # In another tab.
    assert client.post(path, data=form).status_code == 302
    assert applicant.issue().status_code == 302

    events = {event.kind: event for event in town.rows(ApplicationEvent)}
    with speaking("es"):
        assert events["accepted"].data["words"] == tr(ACCEPTANCE) != ACCEPTANCE
    assert events["accepted"].text.startswith("By typing this name")
    assert events["issued"].text.startswith("It is valid for 180 days")
    client.set_cookie("language", "es")
    assert "Es válido por 180 días" in client.get(applicant.path).page.text


@speaking("es")
def test_a_table_is_pasted_under_the_headings_that_its_page_shows():
    for table in TABLES:
        assert [column_named(clean(heading_of(f)), table) for f in table.fields] == list(
            table.fields
        )


@pytest.mark.parametrize("language", ["en", "es"])
def test_an_option_pasted_as_it_is_shown_is_stored_by_its_key(language):
    table = next(
        table
        for table in TABLES
        if table.fields[0].widget == "text" and any(f.source == "practices" for f in table.fields)
    )
    name, kind = table.fields[0], next(f for f in table.fields if f.source == "practices")
    with speaking(language):
        pasted = (
            f"{heading_of(name)}\t{heading_of(kind)}\nNorte\t{tr_book(kind.choices['silt_fence'])}"
        )
        assert merge_paste(table, [], pasted) == [{name.name: "Norte", kind.name: "silt_fence"}]
