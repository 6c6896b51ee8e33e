"""The log's pages and refusals, as a crew reads them in Spanish."""

import io

import pytest

from tests.support.logs import entry, iso
from tests.support.town import pdf


@pytest.fixture
def crew(town):
    browser = town.browser()
    browser.environ_base["HTTP_ACCEPT_LANGUAGE"] = "es"
    return browser


def page_of(town, crew, entry_id):
    return crew.get(f"/sites/{town.site}/log/find?id={entry_id}", follow_redirects=True)


@pytest.mark.long
def test_listed_and_derived_text_is_translated_and_typed_text_is_not(town, crew):
    fence = town.add("control_installed", name="Silt fence", count=3)
    checks = [{"ref": fence, "result": "needs_repair", "units": [2]}]
    page = page_of(town, crew, town.add("inspection", checks=checks, note="Paving"))
    shown = {row.dt.text: row.dd for row in page.page.select("dl > div")}
    assert shown["Nota"].text == "Paving"
    failed = shown["Cerca de sedimentos 1 a 3"]
    assert failed.text.startswith("Necesita reparación: n.º 2")
    assert "error" in failed["class"]
    assert "Nivelación inicial" in page.words
    assert "En una inspección se vio que necesita reparación." in page.words


def test_an_orders_own_terms_stay_english(town, crew):
    page = page_of(town, crew, town.add("stop_work", grounds=["no_permit"]))
    english = [tag.text for tag in page.page.select("dd[lang=en]")]
    assert "Land is being disturbed without a permit" in english
    assert "Vigente" in page.words
    assert "Imprimir la orden" in page.words


def test_refusals_are_in_spanish_whichever_layer_makes_them(town, crew):
    token = {"X-CSRFToken": crew.get("/api/v1/session").json["csrf_token"]}
    for inches, start, said in (
        (-1, "06-01 07:00", "Indique 0 o más."),
        (1, "06-02 07:00", "El inicio debe ser anterior a la hora de la anotación."),
        (60, "06-01 07:00", "Ningún pluviómetro junta más de 50 pulgadas."),
    ):
        sent = {"entries": [entry("gauge", inches=inches, start=iso(start))]}
        reply = crew.post(f"/api/v1/sites/{town.site}/entries", json=sent, headers=token)
        assert reply.json["errors"][0]["message"].startswith(said)
    cut = {"file": (io.BytesIO(pdf(1)[:200]), "plan.pdf")}  # Another process reads a PDF.
    refused = crew.submit(f"/sites/{town.site}/plan", cut)
    assert "Este PDF está dañado." in [tag.text.strip() for tag in refused.page.select(".error")]
