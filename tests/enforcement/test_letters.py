"""Written warnings and notices of violation, from the form through the preview to the log."""

import io

import pytest

from tests.support.town import digest, jpeg

WORDS = {"note": 'Mud in the <road>\n"again"', "remedy": "Sweep it"}


@pytest.fixture
def staff(town):
    town.start_work("05-01 07:00")
    town.put_photo(jpeg(), by="staff")
    town.add("defect", by="staff", photos=[digest(jpeg())])
    return town.browser("staff")


def press(client, preview, action, **changed):
    sent = {}
    for tag in preview.page.select("main form input[type=hidden]"):
        sent.setdefault(tag["name"], []).append(tag["value"])
    return client.post(preview.request.path, data=sent | {"action": action} | changed)


@pytest.mark.parametrize(
    ("kind", "series"), [("written_warning", "WW"), ("violation_notice", "NOV")]
)
def test_a_letter_is_issued_once_and_as_it_was_previewed(town, staff, kind, series):
    upload = (io.BytesIO(jpeg("red")), "road.jpg")
    preview = staff.fill(f"/sites/{town.site}/letters/{kind}", **WORDS, files=upload)
    assert "Weekly inspection" in preview.page.select_one(".paper").text
    assert len(preview.page.select(".paper img")) == 2
    assert not town.entries(kind)

    first, second = press(staff, preview, "issue"), press(staff, preview, "issue")
    assert first.location == second.location
    assert f"{series}-2026-001" in staff.get(first.location, follow_redirects=True).words
    (main,) = staff.get(first.location, follow_redirects=True).page.select(".steps a:not(.quiet)")
    assert main.text == "Print the letter"
    (letter,) = town.entries(kind)
    assert {name: letter[name] for name in WORDS} == WORDS
    assert (letter["duties"], letter["fix_by"]) == (["whitewater.weekly:first"], "2026-06-04")
    assert letter["photos"] == [digest(jpeg()), digest(jpeg("red"))]
    assert "already issued" in press(staff, preview, "issue", note="Other words").words


def test_going_back_from_the_preview_keeps_the_words_and_the_photos(town, staff):
    upload = (io.BytesIO(jpeg("red")), "road.jpg")
    preview = staff.fill(f"/sites/{town.site}/letters/written_warning", **WORDS, files=upload)
    page = press(staff, preview, "edit").page
    assert page.select_one("[name=note]").text.strip() == WORDS["note"]
    assert len(page.select("#photos [checked]")) == 2
    assert not town.entries("written_warning")


def test_a_past_deadline_or_another_sites_photo_gets_no_preview(town, staff):
    town.put_photo(jpeg("pink"), site=town.add_site(name="Other"))
    path = f"/sites/{town.site}/letters/violation_notice"
    assert "today or a later day" in staff.fill(path, **WORDS, fix_by="2026-05-31").words
    assert staff.fill(path, **WORDS, photos=digest(jpeg("pink"))).status_code == 422


def test_only_a_warning_offers_advice(town, staff):
    assert "Idle ground" in staff.get(f"/sites/{town.site}/letters/written_warning").words
    assert "Idle ground" not in staff.get(f"/sites/{town.site}/letters/violation_notice").words


def test_a_second_order_points_to_the_draft_in_hand(town, staff):
    path = f"/sites/{town.site}/orders/new"
    draft = staff.fill(path, note="Mud", lifts="Sweep it").location
    assert staff.get(path).page.find("a", string="Open that draft")["href"] == draft
