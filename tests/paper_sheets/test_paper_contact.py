"""A site on paper with no account: its rain reminders, its sheet, and the sheet's photo."""

import io

import pypdfium2
import pytest

from inspector.models.tables import Member, PaperContact, SheetLink
from inspector.paper_sheets import links
from tests.support.logs import iso
from tests.support.mail import text_of
from tests.support.town import PERMITTEE, digest, jpeg

ANA = "ana@example.net"


@pytest.fixture
def town(town):
    town.start_work()
    town.add("log_kept", medium="paper")
    return town


def rain(town, day):
    town.go(f"{day} 09:00")
    town.add("gauge", f"{day} 08:00", inches=0.8, start=iso(f"{day} 05:00"))
    town.tick()


def reminders(smtp, address):
    return [text_of(m) for m in smtp.to(address) if "/rain-reminders/" in text_of(m)]


@pytest.mark.long
def test_each_storm_is_one_reminder_until_its_reader_stops_them(town, smtp):
    page = f"/sites/{town.site}/rain-reminders"
    town.browser("staff").fill(page, email="Ana@example.net", language="es")
    rain(town, "06-02")
    town.tick("06-03 07:30")
    town.tick("06-04 12:00")
    [english], [spanish] = reminders(smtp, PERMITTEE), reminders(smtp, ANA)
    assert "only a reminder" in english
    assert "solo un recordatorio" in spanish
    link = f"/rain-reminders/{town.rows(PaperContact)[0].secret}"
    assert link in spanish
    town.stranger().submit(link, {"do": "stop"})
    town.browser("staff").fill(page, email=ANA, language="es")
    rain(town, "06-06")
    assert (len(reminders(smtp, PERMITTEE)), len(reminders(smtp, ANA))) == (2, 1)


def test_a_reminders_link_gives_the_log_to_nobody_until_staff_confirm(town, smtp):
    rain(town, "06-02")
    crew, staff = len(town.rows(Member)), town.browser("staff")
    link, page = town.rows(PaperContact)[0].secret, f"/sites/{town.site}/rain-reminders"
    town.stranger().submit(f"/rain-reminders/{link}", {"name": "Pat", "email": ANA})
    invite = {"do": "invite", "email": PERMITTEE, "language": "en"}
    assert "First confirm" in staff.submit(page, invite).words
    assert len(town.rows(Member)) == crew
    staff.submit(page, invite | {"checked": "on"})
    town.tick()
    assert len(town.rows(Member)) == crew + 1
    assert any("invited" in message["Subject"] for message in smtp.to(PERMITTEE))
    assert not smtp.to(ANA)


def test_a_sheets_photo_is_logged_once_settles_nothing_and_can_be_revoked(town, smtp, monkeypatch):
    page, holder = f"/sites/{town.site}/checklist", town.stranger()
    for _ in range(2):
        town.browser().submit(page)
    [link] = town.rows(SheetLink)
    path, duties = f"/sheet/{links.secret_of(link, town.runtime.secret_key)}", town.duties()

    def send(photo):
        return holder.fill(path, name="Ana", photo=(io.BytesIO(photo), "sheet.jpg"))

    monkeypatch.setattr(links, "LINK_LIMIT", len(jpeg()) + 10)
    assert [send(jpeg()).status_code for _ in range(2)] == [302, 302]
    assert "all the photos" in send(jpeg("pink")).words
    assert "not a photo" in send(b"words").words
    monkeypatch.setitem(vars(links.SENDING), "tries", 2)
    assert "Too many" in send(jpeg("red")).words
    [sheet] = town.entries("paper_sheet")
    assert (sheet["photos"], sheet["made_by"]) == ([digest(jpeg())], "Ana")
    assert town.duties() == duties
    town.tick()
    assert sum("paper log has come" in m["Subject"] for m in smtp.to("staff@example.org")) == 1
    town.browser("staff").submit(page, {"revoke": "1"})
    assert holder.get(path).status_code == 404


def test_a_voided_sheet_leaves_the_gallery_the_pdf_and_the_regulators_link(town):
    def shown():
        pdf = pypdfium2.PdfDocument(stranger.get(f"{shared}/log.pdf").data)
        return [
            photo in town.page("/pictures").text,
            photo in stranger.get(shared).text,
            stranger.get(f"{shared}/photos/{photo}").status_code == 200,
            any(photo[:12] in page.get_textpage().get_text_bounded() for page in pdf),
        ]

    site, stranger, photo = f"/sites/{town.site}", town.stranger(), digest(jpeg())
    town.browser().submit(f"{site}/checklist")
    shared = town.browser().submit(f"{site}/evidence", follow_redirects=True).page.code.text
    secret = links.secret_of(town.rows(SheetLink)[0], town.runtime.secret_key)
    links.receive(town.runtime, secret, jpeg(), "Ana")
    assert shown() == [True] * 4
    assert "Ana (sin cuenta)" in stranger.get(shared, headers={"Accept-Language": "es"}).words
    town.add("void", ref=town.entries("paper_sheet")[0]["id"], note="No sheet", by="staff")
    links.receive(town.runtime, secret, jpeg(), "Ana")
    assert shown() == [False] * 4
    assert town.browser("staff").get(f"/api/v1{site}/photos/{photo}").data == jpeg()


def test_the_sheet_is_one_page_in_the_chosen_language_with_the_sites_lots(town):
    town.add("lots_added", lots=[{"name": str(number)} for number in range(1, 41)])
    [page] = pypdfium2.PdfDocument(town.page("/checklist-es.pdf", by="staff").data)
    words = page.get_textpage().get_text_bounded().lower()
    assert [
        w for w in ("lote 40", "cerca de sedimentos", "certifico", "página 1") if w not in words
    ] == []


def test_storms_whose_deadline_has_passed_mail_nobody(town, smtp):
    town.go("06-09 12:00")
    for day in ("06-02", "06-05", "06-07"):
        town.add("gauge", f"{day} 08:00", inches=0.8, start=iso(f"{day} 05:00"))
    town.tick()
    assert not reminders(smtp, PERMITTEE)
    rain(town, "06-10")
    assert len(reminders(smtp, PERMITTEE)) == 1
