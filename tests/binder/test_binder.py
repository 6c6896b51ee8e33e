"""Filing documents, who may open them, and the audit check."""

import io
import json
import zipfile

import pytest

from inspector.core.errors import Invalid
from inspector.models.tables import Site
from inspector.rules.books.loader import RulebookFile
from tests.reports.test_printing import shared_link
from tests.support.commands import saved, succeed
from tests.support.logs import iso
from tests.support.pdfs import words_of
from tests.support.rulebooks import FEDERAL, HEAD
from tests.support.town import CREW, Town, digest, jpeg, pdf

PAT = {"holder": "Pat Doe", "title": "CPESC"}
PERMIT = pdf(1)


def send(browser, path, data=None, **typed):
    file = {"file": (io.BytesIO(data), "scan.txt")} if data else {}
    return browser.fill(path, **file, **typed)


def lines(browser, site, level="mend"):
    page = browser.get(f"/sites/{site}/audit").page
    return {" ".join(line.h4.text.split()): line for line in page.select(f"#{level} .shortfall")}


@pytest.fixture
def federal(town):
    town.site = town.add_site(name="Mesa Lot", **FEDERAL)
    return town


def test_a_document_is_filed_once_corrected_printed_and_packed(town, tmp_path):
    crew, binder = town.browser(), f"/sites/{town.site}/binder"
    path = f"{binder}/permit_coverage"
    assert "neither a PDF nor an image" in send(crew, path, b"<html>", number="1").words
    backwards = {"dated": "2026-05-01", "expires": "2026-04-01"}
    assert "cannot end before" in send(crew, path, PERMIT, number="1", **backwards).words
    assert "Check the year" in send(crew, path, PERMIT, number="1", expires="2062-04-01").words
    for _ in range(2):
        assert send(crew, path, PERMIT, number="WI-1<b>").status_code == 302
    (filed,) = town.entries("permit_coverage")
    correct = crew.get(crew.get(binder).page.select_one(".document a")["href"]).page
    path = correct.find("a", string="Correct")["href"]
    stale = crew.form(path)
    assert send(crew, path, number="WI-2").status_code == 302
    assert crew.post(path, data=stale | {"number": "WI-3"}).status_code == 422
    assert [(e["number"], e["file"]) for e in town.entries("permit_coverage")[1:]] == [
        ("WI-2", filed["file"])
    ]
    packet = town.page("/packet.zip").data
    with zipfile.ZipFile(io.BytesIO(packet)) as files:
        assert files.read(f"photos/{digest(PERMIT)}.pdf") == PERMIT
        printed = words_of(files.read("log.pdf"))
    assert "Documents in the binder" in printed
    assert digest(PERMIT)[:16] in printed
    assert "No permit is on record" not in printed
    assert "Not here" not in succeed("verify", saved(tmp_path, packet))
    assert town.page("/binder/permit_coverage", by="staff").status_code == 403
    assert town.page("/audit", by="staff").status_code == 403


def hidden_in(reply):
    return {tag["name"]: tag["value"] for tag in reply.page.select("main input[type=hidden]")}


def correction_of_a_permit(town, crew):
    path = f"/sites/{town.site}/binder/permit_coverage"
    send(crew, path, PERMIT, number="WI-1")
    return f"{path}?corrects={town.entries('permit_coverage')[0]['id']}"


def test_a_typo_does_not_silently_cost_the_file_that_was_chosen(town):
    path = correction_of_a_permit(town, crew := town.browser())
    reply = send(crew, path, pdf(2), number="")
    assert "Choose the file again." in reply.words
    reply = crew.post(path, data=hidden_in(reply) | {"number": "WI-2"})
    assert "or send this without it" in reply.words
    assert len(town.entries("permit_coverage")) == 1
    assert crew.post(path, data=hidden_in(reply) | {"number": "WI-2"}).status_code == 302


def test_a_correction_from_an_older_tab_takes_in_the_other_and_can_be_sent_again(town):
    path = correction_of_a_permit(town, crew := town.browser())
    stale = crew.form(path)
    send(crew, path, other := pdf(2), dated="2026-05-01")
    reply = crew.post(path, data=stale | {"number": "WI-2"})
    assert "File's digest was changed" in reply.words
    shown = {name: reply.page.find(id=name)["value"] for name in ("number", "dated")}
    assert crew.post(path, data=hidden_in(reply) | shown).status_code == 302
    last = town.entries("permit_coverage")[-1]
    assert (last["number"], last["dated"], last["file"]) == ("WI-2", "2026-05-01", digest(other))


def test_the_link_serves_no_certificate_and_nothing_withdrawn(town):
    crew, binder = town.browser(), f"/sites/{town.site}/binder"
    send(crew, f"{binder}/permit_coverage", PERMIT, number="WI-1")
    send(crew, f"{binder}/qualification", jpeg("red"), **PAT)
    send(crew, f"{binder}/prevention_plan", jpeg("green"))
    plan = town.entries("prevention_plan")[0]["id"]
    send(crew, f"{binder}/prevention_plan?corrects={plan}", jpeg("blue"))
    link, stranger = shared_link(town), town.stranger()

    def opened(data):
        return stranger.get(f"{link}/photos/{digest(data)}")

    assert "CPESC" in stranger.get(link).page.select_one("#binder").text
    assert opened(PERMIT).data == PERMIT
    assert opened(PERMIT).headers["Content-Disposition"].startswith("attachment")
    assert [opened(jpeg(c)).status_code for c in ("red", "green", "blue")] == [404, 404, 200]
    town.add("void", ref=town.entries("permit_coverage")[0]["id"])
    assert opened(PERMIT).status_code == 404


def test_a_qualification_goes_to_all_own_sites_and_is_reminded_of_once(town, smtp):
    other, foreign = town.add_site(name="Oak Lane"), town.add_site(by="staff", name="Elm")
    crew, path = town.browser(), f"/sites/{town.site}/binder/qualification"
    send(crew, path, jpeg(), **PAT, expires="2026-07-01", everywhere="y")
    send(crew, f"{path}?corrects={town.entries('qualification')[0]['id']}", expires="2026-07-20")
    for site in (town.site, other):
        ends = [one["expires"] for one in town.entries("qualification", site)]
        assert ends == ["2026-07-01", "2026-07-20"]
    assert town.entries("qualification", foreign) == []
    for day, mails in (("06-10", 0), ("06-21", 1), ("06-22", 1)):
        town.tick(f"{day} 09:00")
        assert sum("Pat Doe" in mail["Subject"] for mail in smtp.to(CREW)) == mails


def test_each_line_of_the_check_is_mended_by_its_button(federal):
    town, crew = federal, federal.browser()
    town.add("work_started", "05-28 07:00")
    town.add("gauge", start=iso("05-28 07:00"), inches=0)
    town.add("inspection", "05-28 12:00", inspector="pat  doe", photos=[digest(jpeg("red"))])
    town.add("defect", "05-28 12:00", id="gap", note="Gap", significant=True)
    town.add("repair", "05-29 09:00", ref="gap")
    said = {"ref": "gap", "note": "Rebuilt", "plan_must_change": True}
    action = town.add("corrective_action", "05-29 10:00", **said)
    duties, found = town.duties(), lines(crew, town.site)
    assert "Its record is not signed" in found.pop("Corrective action for: Gap").text
    town.add("corrective_action", "05-29 10:00", corrects=action, certification="True.", **said)
    assert "Amend the plan" in town.page().words
    assert "plan change? Yes" in town.page("/log").words
    assert "Due by Jun 5, 2026" in found["Plan amendment for: Gap"].text
    assert "Parts 5.2.1 and 7.4" in found["Plan amendment for: Gap"].details.text
    typed = {
        "State or federal permit": {"number": "NMR10"},
        "Pollution prevention plan": {},
        "Qualification of pat doe": PAT,
        "Plan amendment for: Gap": {"changes": "A", "dated": "2026-05-30", "authorized_by": "B"},
    }
    assert list(found) == list(typed)
    for title, line in found.items():
        assert send(crew, line.a["href"], PERMIT, **typed[title]).status_code == 302
    upload = lines(crew, town.site, "advice")["1 photo or file never arrived"].a["href"]
    assert crew.fill(upload, files=(io.BytesIO(jpeg("blue")), "a.jpg")).status_code == 422
    assert crew.fill(upload, files=(io.BytesIO(jpeg("red")), "a.jpg")).status_code == 302
    assert "Nothing is missing or late" in town.page("/audit").words
    assert "Amend the plan" not in town.page().words
    assert town.duties() == duties
    town.add("void", ref="gap")
    assert "Authorized by" in town.page("/binder").words


def test_a_qualification_covers_its_last_day_and_no_later(federal):
    town = federal
    town.put_photo(jpeg())
    town.add("qualification", file=digest(jpeg()), **PAT, expires="2026-05-20")
    town.add("inspection", "05-20 23:00", inspector="Pat Doe")
    assert "Qualification of Pat Doe" not in lines(town.browser(), town.site)
    town.add("inspection", "05-21 07:00", inspector="Pat Doe")
    words = lines(town.browser(), town.site)["Qualification of Pat Doe"].text
    assert "Signed 1 inspection, on May 21, 2026. No qualification on file was valid" in words


def test_the_check_follows_the_sites_own_books_and_calls_no_assumption_a_fault(town):
    town.site = town.add_site(name="Acre", rulebooks=["whitewater", "wisconsin"])
    town.start_work("05-01 07:00")
    town.add("inspection", "05-20 09:00")
    crew = town.browser()
    mend, advice, past = (lines(crew, town.site, level) for level in ("mend", "advice", "past"))
    assert [title.partition(" (")[0] for title in mend] == [
        "Weekly inspection",
        "Erosion control plan",
    ]
    assert [title[:12] for title in advice] == ["Idle ground ", "State or fed", "Rain unknown"]
    assert "State or federal permit Assumed" in advice
    (late,) = past.values()
    assert [a.text for a in late.select(".buttons a")] == [
        "Enter a paper inspection",
        "Ask for a waiver",
    ]
    for line in (*mend.values(), *advice.values(), late):
        assert all(crew.get(a["href"]).status_code == 200 for a in line.select("a"))


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ('[documents.plan]\nsummary = "Kept."\ndays = 3', "Only a plan_amendment"),
        ('[documents.plan_amendment]\nsummary = "In {days} days."', "no figure {days}"),
        ('[documents.swppp]\nsummary = "Kept."', "prevention_plan"),
    ],
)
def test_a_rulebooks_documents_are_checked(table, fault):
    with pytest.raises(Invalid, match=fault):
        assert RulebookFile(f'{HEAD}\n{table}\ncitation = "Part 1"').book


@pytest.mark.long
def test_the_binder_outlasts_a_backup_and_an_imported_log_asks_for_its_files(
    town, tmp_path, places
):
    send(town.browser(), f"/sites/{town.site}/binder/permit_coverage", PERMIT, number="WI-1")
    log = saved(tmp_path, json.dumps(town.get("log")).encode())
    succeed("backup", backup := tmp_path / "backup")
    places.move()
    succeed("restore", backup)
    crew = Town(town.clock).browser()
    link = crew.get(f"/sites/{town.site}/binder").page.select_one(".document .button")
    assert crew.get(link["href"]).data == PERMIT
    places.move()
    elsewhere = Town(town.clock).with_cast()
    succeed("import", log)
    (imported,) = (site for site in elsewhere.rows(Site) if site.id != elsewhere.site)
    words = elsewhere.browser("staff").get(f"/sites/{imported.id}/binder").words
    assert "WI-1" in words
    assert "File not received" in words
