import io

import pytest

from inspector.duties.load import load_rows
from inspector.logbook.display.redaction import redact_rows
from inspector.models.tables import Member, Site
from tests.support.commands import succeed
from tests.support.logs import entry
from tests.support.pdfs import words_of

SALE = {"lots": ["2"], "buyer": "Rival Homes", "buyer_email": "rival@example.org"}


@pytest.fixture
def crew(town):
    town.start_work()
    browser = town.browser()
    browser.lots = f"/sites/{town.site}/lots"
    assert browser.fill(f"{browser.lots}/add", lots="1-6", state="active").status_code == 302
    return browser


def states(crew):
    return [tile["class"][1] for tile in crew.get(crew.lots).page.select(".lot")]


def failed(*lots):
    return [{"lot": lot, "result": "needs_repair"} for lot in lots]


def test_a_second_tap_or_tab_changes_nothing_twice(town, crew):
    assert "already has or had this name: 5, 6" in crew.fill(f"{crew.lots}/add", lots="5-8").words
    assert "Listed twice: 9" in crew.fill(f"{crew.lots}/add", lots="8-9, Lot 9").words
    change = {"lots": ["1", "2"], "state": "stabilized", "builder": "Acme"}
    tab, stale = crew.form(crew.lots) | change, crew.form(crew.lots) | change
    assert [crew.post(crew.lots, data=tab).status_code for _ in "12"] == [302, 302]
    reply = crew.post(crew.lots, data=stale | {"state": "active"})
    assert "Changed since you opened this page: 1, 2" in reply.words
    assert "Already in the log" in crew.fill(crew.lots, **change).words
    assert len(town.entries("lots_changed")) == 1
    assert states(crew) == ["stabilized"] * 2 + ["active"] * 4
    assert reply.page.select_one(".lots-form")["action"] == crew.lots  # It drops "#change".
    assert town.page("/lots", by="staff").page.select("a.lot")


def test_mistakes_are_mended(town, crew):
    crew.fill(crew.lots, lots=["1"], state="stabilized", day="2026-05-30")
    seq = len(town.entries())
    (link,) = town.page(f"/log/{seq}").page.select("a[href*='lots/correct']")
    assert crew.fill(link["href"], lots=["2"]).status_code == 302
    assert "corrected this entry" in crew.fill(link["href"], lots=["3"]).words
    assert states(crew)[:3] == ["active", "stabilized", "active"]

    town.add("defect", lot="6")
    assert "Lot 6 must stay" in crew.fill(f"{crew.lots}/one?name=6", remove="1").words
    assert "already has" in crew.fill(f"{crew.lots}/one?name=6", name="5").words
    assert crew.fill(f"{crew.lots}/one?name=6", name="60").status_code == 302
    assert crew.fill(f"{crew.lots}/one?name=5", remove="1").status_code == 302
    assert "Lot 60: Fence down" in town.duties("repair")[0]["about"]
    assert town.post(entry("void", ref=town.entries("lots_added")[0]["id"])).status_code == 422
    file = (io.BytesIO(b"Lot,State\n5,Sold\n"), "lots.csv")
    assert crew.fill(f"{crew.lots}/add", file=file).status_code == 302
    assert states(crew)[4:] == ["sold", "active"]


def test_each_failed_lot_is_its_own_defect_through_a_correction(town, crew):
    assert "no such lot: 7" in town.post(entry("inspection", checks=failed("7"))).text
    town.add("lots_sold", lots=["2"], buyer="Acme")  # While the phone had no signal.
    visit = town.add("inspection", checks=[*failed("1", "2"), {"lot": "3", "result": "ok"}])
    assert [defect["lot"] for defect in town.entries("defect")] == ["1", "2"]
    town.add("inspection", corrects=visit, checks=failed("Lot 2", "4"))
    assert sorted(duty["about"][:6] for duty in town.duties("repair")) == ["Lot 2:", "Lot 4:"]
    printed = " ".join(words_of(town.page("/log.pdf").data).split())
    assert "2 Sold Jun" in printed.replace("Mon, ", "")
    assert "Active, with no check of their own 1, 3, 5, 6" in printed


def test_an_offline_inspection_is_taken_whatever_became_of_the_lots_it_starts(town, crew):
    listed = [{"name": "7"}, {"name": "8"}, {"name": "9", "state": "sold"}]
    town.add("lots_added", lots=listed)
    sale = town.add("lots_sold", lots=["7"], buyer="Acme")
    town.add("lots_removed", lots=["8"])
    town.go("06-03 10:00")
    for name in "1789":  # Already active, sold, removed, and listed as sold.
        visit = entry("inspection", "06-03 09:00", checks=[{"lot": name, "result": "ok"}])
        part = entry("lots_changed", "06-03 09:00", lots=[name], state="active", visit=visit["id"])
        assert town.post(visit, part).status_code == 201
        town.add("inspection", "06-03 08:00", corrects=visit["id"], checks=visit["checks"])
    sold_at = town.entries("lots_sold")[0]["at"]
    town.add("lots_sold", at=sold_at, corrects=sale, lots=["7"], buyer="Acme Homes")
    assert states(crew) == ["active"] * 6 + ["sold"] * 2
    assert "Already sold" in town.post(entry("lots_changed", lots=["7"], state="active")).text


def test_a_lot_can_be_sold_on_the_day_of_its_last_change_but_not_before(town, crew):
    town.go("06-03 10:00")
    town.add("lots_changed", "06-02 15:00", lots=["1"], state="stabilized")
    sale = {"lots": ["1"], "buyer": "Acme"}
    assert "changed later" in crew.fill(f"{crew.lots}/sell", **sale, day="2026-06-01").words
    assert crew.fill(f"{crew.lots}/sell", **sale, day="2026-06-02").status_code == 302
    assert states(crew)[0] == "sold"


def sell(town, crew):
    assert crew.fill(f"{crew.lots}/sell", **SALE).status_code == 302
    return town.entries("lots_linked")[-1]["site_id"]


def test_a_sale_starts_a_site_that_only_the_buyer_sees_and_each_log_verifies(town, crew, tmp_path):
    town.add("defect", lot="2")
    assert "Lot 2: Fence down" in crew.fill(crew.lots, lots=["2"], sell="1").words
    own = crew.fill(f"{crew.lots}/sell", **SALE | {"buyer_email": "crew@example.org"})
    assert "your own address" in own.words
    bought, buyer = sell(town, crew), town.browser("rival")
    assert "Already sold: 2" in crew.fill(f"{crew.lots}/sell", **SALE).words
    assert len(town.rows(Site)) == 2
    assert "copied from Prairie View" in buyer.get(f"/sites/{bought}").words
    assert "Hash of the sale" in buyer.get(f"/sites/{bought}/log").words
    assert crew.get(f"/sites/{bought}").status_code == 404
    assert buyer.get(f"/sites/{town.site}").status_code == 404
    (purchase,), (sale,) = town.entries("lots_bought", bought), town.entries("lots_sold")
    assert (purchase["site_id"], purchase["sale_hash"]) == (town.site, sale["hash"])
    assert [duty["status"] for duty in town.duties("repair")] == ["open"]

    terms = {name: sale[name] for name in ("lots", "buyer", "buyer_email")}
    town.go("06-03 09:00")
    town.add("lots_sold", "06-02 12:00", corrects=sale["id"], untimed=True, **terms)
    redated = town.entries("lots_bought", bought)[-1]
    assert (redated["corrects"], redated["at"][:16]) == (purchase["id"], "2026-06-02T12:00")

    town.add("work_started", by="rival", site=bought)
    town.add("void", ref=sale["id"])
    assert [void["ref"] for void in town.entries("void", bought)] == [purchase["id"]]
    assert buyer.get(f"/sites/{bought}").status_code == 200
    assert states(crew)[1] == "active"
    for site in (town.site, bought):
        exported = tmp_path / f"{site}.zip"
        exported.write_bytes(town.browser("staff").get(f"/sites/{site}/packet.zip").data)
        assert "Intact" in succeed("verify", exported)


def test_voiding_a_sale_closes_a_site_that_was_never_used(town, crew):
    bought = sell(town, crew)
    with town.runtime.database.read() as db:
        shared = redact_rows(load_rows(db, town.site))
    assert shared[-2].record.entry.buyer_email is None
    town.add("void", ref=town.entries("lots_sold")[0]["id"])
    assert [site.id for site in town.rows(Site) if site.closed_at] == [bought]
    assert bought not in {member.site_id for member in town.rows(Member)}
    assert sell(town, crew) != bought


def test_a_long_list_of_lots_still_names_the_buyers_site(town):
    site, names = town.add_site(name="Prairie " * 20), [str(n) for n in range(1, 120, 2)]
    town.add("lots_added", site=site, lots=[{"name": name} for name in names])
    assert town.browser().fill(f"/sites/{site}/lots/sell", **SALE | {"lots": names}).location


def test_a_duty_names_its_lot_in_the_readers_language(town, crew):
    town.add("defect", lot="2")
    town.add("stockpile", lot="3", name="Topsoil", setback_ft=5)
    town.add("work", area="Lot 4")
    crew.environ_base["HTTP_ACCEPT_LANGUAGE"] = "es"
    said = crew.get(f"/sites/{town.site}/duties").words
    assert all(text in said for text in ("Lote 2: ", "Lote 3: Topsoil", "Lote 4"))
    assert "Lot " not in said
