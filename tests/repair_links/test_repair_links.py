"""A repair by link, from the crew's tick to the printed log."""

import io
import uuid
from urllib.parse import urlsplit

import pytest
from PIL import Image

from inspector.models.tables import Message, RepairLink
from inspector.repair_links import reports
from tests.support.logs import at, entry, iso
from tests.support.mail import link_in, text_of
from tests.support.pdfs import words_of
from tests.support.repair_links import AFTER, Holder
from tests.support.town import CREW, OWNER, digest, jpeg

BEFORE = jpeg("brown")


@pytest.fixture
def town(town):
    """A site under the state's permit, whose repairs can be cited, with one defect."""
    town.site = town.add_site(rulebooks=["wisconsin"])
    town.start_work()
    town.put_photo(BEFORE)
    town.defect = town.add("defect", "06-01 11:00", note="Fence down", photos=[digest(BEFORE)])
    town.crew = town.browser()
    return town


def make_link(town, *values):
    made = town.crew.fill("/repairs", **({"repair": list(values)} if values else {}))
    town.link_page = made.location
    return urlsplit(town.crew.get(made.location).page.select_one("code.secret").text).path


def answer(town, verb, report=None, **typed):
    named = {"report": report or town.entries("repair_reported")[-1]["id"], **typed}
    path = f"/sites/{town.site}/repairs/{verb}"
    return town.crew.submit(path, named, page="/account", follow_redirects=True)


def standing(town):
    return town.page().page.select_one(".heading .pill").text.strip()


@pytest.mark.long
def test_an_accepted_repair_counts_from_its_report_and_the_log_prints_it_all(town, smtp):
    holder = Holder(town, make_link(town))
    assert "Link made, not opened" in town.page().words
    holder.post("opened")
    assert "Link opened" in town.page().words
    town.go("06-02 09:00")
    holder.fix()
    town.tick("06-03 08:00")
    (duty,) = town.duties("repair")
    assert (duty["status"], standing(town)) == ("overdue", "Overdue")
    assert "Luis Sample" in duty["why"]
    (lapse,) = (text_of(mail) for mail in smtp.to(OWNER) if "Fence down" in text_of(mail))
    assert (
        "Luis Sample reported a repair" in " ".join(lapse.split()),
        "Violation. Repair" in lapse,
    ) == (True, False)
    assert [link_in(mail) for mail in smtp.to(CREW) if "to check" in mail["Subject"]] == [
        f"/repairs?site={town.site}"
    ]
    assert "Fixed, says Luis Sample" in town.crew.get("/").words

    assert "Accepted" in answer(town, "accept").words
    answer(town, "accept")
    (repair,), (duty,) = town.entries("repair"), town.duties("repair")
    assert (duty["status"], duty["closed"][:16]) == ("met", "2026-06-02T09:00")
    assert (repair["author"], repair["photos"]) == ("Crew Sample", [digest(AFTER)])
    printed = words_of(town.page("/log.pdf").data)
    assert "Link made by: Crew Sample, Mon, Jun 1, 2026, 12:00 PM CDT" in printed
    assert "Repaired by: Luis Sample" in printed
    assert "Accepted by: Crew Sample, Wed, Jun 3, 2026, 8:00 AM CDT" in printed
    assert "Used before" not in town.page("/log", by="staff").words
    assert "Nothing is left" in holder.page().words


@pytest.mark.long
def test_a_report_after_the_deadline_or_one_that_is_rejected_shields_nobody(town, smtp):
    holder = Holder(town, make_link(town))
    assert town.crew.fill(town.link_page, to="luis@example.org", language="es").status_code == 302
    holder.fix()
    town.go("06-03 08:00")
    assert answer(town, "reject", why=" ").status_code == 422
    answer(town, "reject", why="Not trenched in")
    answer(town, "reject", why="Not trenched in")
    assert (len(town.entries("repair_rejected")), standing(town)) == (1, "Violation")
    assert "Already in the log" in answer(town, "accept").words
    assert "Needs more work: Not trenched in" in holder.page().words
    holder.fix(jpeg("blue"))
    assert (town.duties("repair")[0]["reported_by"], standing(town)) == ("Luis Sample", "Violation")
    town.tick()
    sent = smtp.to("luis@example.org")
    assert [link_in(mail) for mail in sent] == [holder.path] * 2
    assert sent[0]["Subject"] == "1 reparación por hacer"
    assert not [row for row in town.rows(Message) if holder.path in row.text + row.html]


def test_a_mistaken_answer_is_undone_by_a_void(town):
    Holder(town, make_link(town)).fix()
    answer(town, "reject", why="Wrong button")
    town.add("void", ref=town.entries("repair_rejected")[0]["id"], note="Slip")
    answer(town, "accept")
    assert "Already in the log" in answer(town, "reject", why="From another tab").words
    town.add("void", ref=town.entries("repair")[0]["id"], note="Slip")
    assert town.crew.get("/repairs").page.select("[name=report]")


def test_a_retry_adds_nothing_even_after_a_rejection(town):
    holder, first = Holder(town, make_link(town)), uuid.uuid4().hex
    for _ in range(2):
        assert holder.report(id=first).status_code == 204
    assert "the photo has not arrived" in holder.page().words
    holder.fix()  # From a second tab.
    holder.put()
    answer(town, "reject", why="No")
    holder.report(id=first)
    assert len(town.entries("repair_reported")) == 1
    assert town.rows(RepairLink)[0].uploaded == len(AFTER)


def test_with_no_script_one_post_carries_the_photo(town):
    holder = Holder(town, make_link(town))
    assert "Take a photo" in holder.report(sha256="").words
    given = {"id": uuid.uuid4().hex, "made_by": "Luis Sample"}
    assert "not a photo" in holder.post(1, **given, photo=(io.BytesIO(b"text"), "a.jpg")).words
    assert "Your name" in holder.report(made_by=" ").words
    assert town.entries("repair_reported") == []
    assert holder.post(1, **given, photo=(io.BytesIO(AFTER), "a.jpg")).status_code == 302
    assert "Sent. The crew will check it." in holder.page().words


def test_a_link_shows_its_own_repairs_on_any_site_and_nothing_else(town):
    second, secret = town.add_site(name="Second Street"), jpeg("pink")
    town.put_photo(secret)
    town.add("defect", note="Not for them", photos=[digest(secret)])
    mud = town.add("sediment", site=second, cause="storm", note="Mud in the road")
    theirs = town.add_site(by="rival")
    other = town.add("defect", site=theirs, by="rival", note="The rival's")
    assert town.crew.fill("/repairs", repair=[f"{theirs}:{other}"]).status_code == 422
    assert "Tick at least one" in town.crew.fill("/repairs", repair=[]).words
    holder = Holder(town, make_link(town, f"{town.site}:{town.defect}", f"{second}:{mud}"))
    page = holder.page()
    assert [title.text for title in page.page.select(".job h2")] == [
        "Fence down",
        "Mud in the road",
    ]
    assert ("Not for them" in page.text, town.site in page.text) == (False, False)
    number = page.page.select_one("img[src*=photos]")["src"].split("/")[3]
    for photo, status in ((BEFORE, 200), (secret, 404)):
        assert (
            holder.client.get(f"{holder.path}/{number}/photos/{digest(photo)}").status_code
            == status
        )
    assert holder.report(number=3).status_code == holder.put(jpeg("red")).status_code == 404
    assert holder.client.get(f"/sites/{town.site}").location.startswith("/sign-in")
    assert town.browser("rival").get(town.link_page).status_code == 404
    assert holder.path.split("/")[-1] not in repr(town.rows(RepairLink))

    holder.fix(number=3 - int(number))
    town.site = second
    answer(town, "accept")
    assert [cleanup["ref"] for cleanup in town.entries("cleanup")] == [mud]


def test_a_link_shows_the_plan_only_around_the_pin(town):
    plan = (io.BytesIO(jpeg("white", (1000, 700))), "plan.jpg")
    town.crew.fill(f"/sites/{town.site}/plan", file=plan)
    holder = Holder(town, make_link(town))
    assert holder.client.get(f"{holder.path}/1/place").status_code == 404
    town.add("pin", ref=town.defect, sheet=town.entries("plan")[0]["sheets"][0], x=1, y=0.5)
    detail = Image.open(io.BytesIO(holder.client.get(f"{holder.path}/1/place").data))
    red, green, _ = detail.getpixel((450 - 22, 135))
    assert (detail.size, red > 150, green < 100) == ((450, 270), True, True)


@pytest.mark.parametrize("end", ["expired", "revoked", "sender left"])
def test_a_link_ends(town, end):
    holder = Holder(town, make_link(town))
    assert "Fence down" in holder.page().words
    if end == "expired":
        town.go("06-15 12:01")
    elif end == "revoked":
        town.crew.submit(f"{town.link_page}/revoke", page=town.link_page)
    else:
        path = f"/sites/{town.site}/crew"
        town.browser("staff").submit(f"{path}/{town.users['crew'].id}/remove", page=path)
    assert ("Fence down" in holder.page().words, holder.report().status_code) == (False, 404)
    assert holder.client.get(f"{holder.path}/1/photos/{digest(BEFORE)}").status_code == 404


def test_a_colleague_can_revoke_a_link_but_not_read_it(town):
    path = make_link(town)
    town.crew.fill(f"/sites/{town.site}/crew", name="R", email="rival@example.org")
    colleague = town.browser("rival")
    assert path not in colleague.get(town.link_page).text
    assert colleague.submit(town.link_page, {"to": "rival@example.org"}).status_code == 422
    colleague.submit(f"{town.link_page}/revoke", page=town.link_page)
    assert town.stranger().get(path).status_code == 404


def test_uploads_are_limited(town, monkeypatch):
    holder = Holder(town, make_link(town))
    assert holder.put(AFTER + bytes(reports.PHOTO_LIMIT)).status_code == 413
    monkeypatch.setattr(reports, "LINK_LIMIT", len(AFTER))
    holder.fix()
    shades = [jpeg((n * 20, 0, 0)) for n in range(reports.MOST_REPORTS)]
    assert [holder.report(photo).status_code for photo in shades[:-1]] == [204] * 9
    assert holder.put(shades[0]).status_code == 413
    assert "too many reports" in holder.report(shades[-1]).words


def test_only_a_link_can_report_and_a_repair_names_only_its_own_report(town):
    Holder(town, make_link(town)).fix()
    (report,) = town.entries("repair_reported")
    fields = {name: report[name] for name in ("ref", "made_by", "sent_by", "sent")}
    assert town.post(entry("repair_reported", **fields)).status_code == 403
    assert town.post(entry("void", ref=report["id"], note="Gone")).status_code == 403
    other = town.add("defect", "06-01 11:00", note="Another")
    assert town.post(entry("repair", ref=other, report=report["id"])).status_code == 422


def test_a_finding_goes_on_to_the_city_and_can_be_reported_again_if_it_is_rejected(town):
    found = town.add("defect", by="staff", note="The city's", fix_by="2026-06-05")
    holder = Holder(town, make_link(town, f"{town.site}:{found}"))
    town.go("06-02 09:00")
    holder.fix()
    answer(town, "accept")
    assert town.duties("finding")[0]["reported"][:16] == "2026-06-02T09:00"
    town.go("06-03 09:00")
    town.add("fix_rejected", ref=found, note="Still leaks")
    assert "Needs more work: Still leaks" in holder.page().words
    town.go("06-03 15:00")
    holder.fix(jpeg("blue"))
    answer(town, "accept")
    assert len(town.entries("repair")) == 2


def test_it_is_offered_after_an_inspection_that_found_a_defect(town):
    def offered(result):
        made = entry("inspection", checks=[{"practice": "tracking", "result": result}])
        saved = town.post(made).json["entries"][0]["hash"]
        return bool(town.page(f"?saved={saved}").page.select("#send-repairs"))

    assert (offered("ok"), offered("needs_repair")) == (False, True)


def test_repairs_come_first_where_half_an_inch_is_forecast(open_town, clock, feed, monkeypatch):
    monkeypatch.setenv("INSPECTOR_NWS_URL", feed.url)
    town = open_town(clock).with_cast()
    town.start_work()
    town.add("defect", "06-01 09:00", site=town.add_site(latitude=None, longitude=None))
    wet = town.add("defect")
    assert "Before the rain" not in town.browser().get("/").words
    feed.expect(at("06-01 13:00"), 0, 20)
    town.tick()
    assert "Before the rain: 1 repair first" in town.browser().get("/").words
    boxes = town.browser().get("/repairs").page.select("[name=repair]")
    assert [(box["value"].endswith(wet), box.has_attr("checked")) for box in boxes] == [
        (True, True),
        (False, False),
    ]


def test_a_second_photo_after_the_deadline_keeps_the_first_reports_time(town):
    holder = Holder(town, make_link(town))
    holder.report()
    town.go("06-03 08:00")
    holder.fix(jpeg("blue"))
    assert standing(town) == "Overdue"
    answer(town, "accept")
    assert (town.duties("repair")[0]["status"], town.entries("repair")[0]["photos"]) == (
        "met",
        [digest(jpeg("blue"))],
    )
    assert not town.crew.get(f"/repairs?site={town.site}").page.select("[name=report]")


def test_a_report_outlives_the_crews_own_later_repair(town):
    Holder(town, make_link(town)).fix()
    town.go("06-03 08:00")
    town.add("repair", ref=town.defect)
    assert (town.duties("repair")[0]["status"], "1 repair to check" in town.page().words) == (
        "late",
        True,
    )
    assert town.crew.get(f"/repairs?site={town.site}").page.select("[name=report]")
    answer(town, "accept")
    assert (town.duties("repair")[0]["status"], "to check" in town.page().words) == ("met", False)


def test_a_report_that_nobody_answers_holds_off_a_citation_for_three_days(town):
    Holder(town, make_link(town)).report()
    (duty,) = town.duties("repair")
    assert (duty["due"], duty["cite_after"]) == (iso("06-02 11:00"), iso("06-05 11:00"))


def test_a_mistyped_address_is_named_and_kept(town):
    make_link(town)
    for typed in ("luis@", "luis@gmail", "luis example.org"):
        refused = town.crew.fill(town.link_page, to=typed)
        assert (refused.status_code, refused.page.select_one("#to")["value"]) == (422, typed)
        assert "Give an email address" in refused.words


@pytest.mark.long
def test_a_second_attempt_within_the_hour_is_told_to_both_sides(town, smtp):
    holder = Holder(town, make_link(town))
    town.crew.fill(town.link_page, to="luis@example.org")
    for why, is_repeat in (("Not trenched in", False), ("Still not", True)):
        holder.fix()
        shown = town.crew.get("/repairs").words
        assert ("Rejected before: Not trenched in" in shown) == is_repeat
        assert ("This photo was sent before" in shown) == is_repeat
        answer(town, "reject", why=why)
    town.tick()
    assert sum("to check" in mail["Subject"] for mail in smtp.to(CREW)) == 2
    assert sum("more work" in mail["Subject"] for mail in smtp.to("luis@example.org")) == 2


def test_a_rejection_goes_to_whoever_reported(town, smtp):
    holder = Holder(town, make_link(town))
    town.crew.fill(town.link_page, to="luis@example.org")
    town.go("06-01 13:00")
    make_link(town, f"{town.site}:{town.defect}")
    town.crew.fill(town.link_page, to="ana@example.org")
    holder.fix()
    answer(town, "reject", why="No")
    town.tick()
    assert [len(smtp.to(f"{name}@example.org")) for name in ("luis", "ana")] == [2, 1]


def test_a_rejected_photo_leaves_the_regulators_link_until_the_crew_accepts_it(town):
    def shown():
        served = stranger.get(f"{shared}/photos/{photo}").status_code == 200
        return photo in stranger.get(shared).text, served

    stranger, photo, holder = town.stranger(), digest(AFTER), Holder(town, make_link(town))
    shared = town.crew.submit(f"/sites/{town.site}/evidence", follow_redirects=True).page.code.text
    holder.fix()
    assert shown() == (True, True)
    answer(town, "reject", why="Not our fence")
    assert (shown(), photo in town.page("/log").text) == ((False, False), True)
    town.go("06-02 09:00")
    holder.fix()
    assert shown() == (False, False)
    answer(town, "accept")
    assert shown() == (True, True)
    town.add("void", ref=town.entries("repair")[0]["id"], note="Wrong tap")
    assert shown() == (False, False)


def test_a_link_whose_repair_is_done_keeps_its_time_and_says_why_it_takes_no_photo(town):
    holder = Holder(town, make_link(town))
    holder.fix()
    assert "12:00 PM today" in answer(town, "accept").words
    holder.report(jpeg("red"))
    assert "marked this done" in holder.put(jpeg("red")).words
