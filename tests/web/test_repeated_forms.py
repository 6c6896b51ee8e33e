"""Desk forms that are sent twice, from a stale tab, or with an unlikely figure."""

import io
import json

import pytest

from inspector.models.tables import CityReading, Credential, Message, SentForm, Site, User
from tests.support.logs import iso
from tests.support.town import pdf

LETTER = {"note": "Mud on the road", "remedy": "Sweep it"}


def fields(reply):
    """Return what a page's first form would send, with each question ticked."""
    sent = {"confirmed": questions(reply)}
    for name, value in reply.tree.xpath("//main//form[@method='post']")[0].form_values():
        sent.setdefault(name, []).append(value.strip())
    return sent


def resend(browser, reply, **typed):
    """Send a page's form again. If the answer is a preview, save what it shows."""
    reply = browser.post(reply.request.path, data=fields(reply) | typed)
    previewed = reply.is_page and reply.tree.xpath("//*[@id='preview']")
    return resend(browser, reply) if previewed else reply


def questions(reply):
    return reply.tree.xpath("//*[@name='confirmed'][@type='checkbox']/@value")


@pytest.mark.parametrize(
    ("by", "path", "typed", "table"),
    [
        ("crew", "/sites/new", {"name": "Depot"}, Site),
        ("crew", "/sites/{}/crew", {"name": "Al", "email": "al@example.org"}, Message),
        ("crew", "/sites/{}/crew", {"name": "Al", "email": "rival@example.org"}, Message),
        ("crew", "/account/tokens", {"label": "Script"}, Credential),
        ("crew", "/sites/{}/rain/logger", {"label": "Roof"}, Credential),
        ("admin", "/admin/people/new", {"name": "A", "email": "a@b.org", "role": "city"}, Message),
    ],
)
def test_a_second_tap_makes_nothing_more_and_is_no_error(town, by, path, typed, table):
    browser, path = town.browser(by), path.format(town.site)
    before, sent = len(town.rows(table)), browser.form(path) | typed
    first, second = (browser.post(path, data=sent) for _ in range(2))
    assert len(town.rows(table)) == before + 1
    assert second.status_code == 302
    assert first.location in (None, second.location)
    assert "once." in browser.get(second.location).words


def test_a_form_that_is_changed_and_sent_again_counts_and_old_ones_are_forgotten(town):
    crew = town.browser()
    form = crew.form("/sites/new")
    assert len({crew.post("/sites/new", data=form | {"name": n}).location for n in "AB"}) == 2
    town.go("06-01 14:00")
    crew.fill("/sites/new", name="C")
    assert (len(town.rows(Site)), len(town.rows(SentForm))) == (4, 1)


def test_a_button_tapped_twice_acts_once(town):
    admin, page = town.browser("admin"), f"/admin/people/{town.users['crew'].id}"
    sent = admin.form(page)
    replies = [admin.post(f"{page}/invitation", data=sent) for _ in range(2)]
    assert ([r.status_code for r in replies], len(town.rows(Message))) == ([200, 302], 1)
    (token,) = [c for c in town.rows(Credential) if c.user_id == town.users["admin"].id][:1]
    revoke = f"/account/credentials/{token.id}/revoke"
    assert [admin.post(revoke, data=sent).status_code for _ in range(2)] == [302, 302]


@pytest.mark.parametrize(
    ("path", "theirs", "mine", "said"),
    [
        (
            "/sites/{site}/details",
            {"owner_name": "Jo"},
            {"parcel": "7"},
            "Owner was changed to “Jo”",
        ),
        (
            "/sites/{site}/clocks",
            {"weekdays": ["mon", "sat"]},
            {"days_off": "2026-11-27"},
            "Days worked was changed to “mon, sat”",
        ),
        ("/admin/people/{user}", {"designee": ["y"]}, {"title": "Clerk"}, "Designee was changed"),
        ("/admin/settings/letterhead", {"name": "Elm"}, {"director": "Mayor"}, "Name was changed"),
        ("/admin/settings/wording", {"appeal": "A\nB"}, {"penalties": "$5"}, "How to appeal was"),
        ("/admin/settings/holidays", {"days_off": "2026-11-27"}, {"weekdays": ["mon"]}, "days off"),
        ("/admin/settings/rules/whitewater.weekly", {"citation": "§1"}, {"summary": "Go"}, "“§1”"),
    ],
)
def test_a_stale_tab_is_told_what_changed_and_both_changes_survive(town, path, theirs, mine, said):
    path = path.format(site=town.site, user=town.users["staff"].id)
    admin = town.browser("admin")

    def is_saved(values):
        shown = fields(admin.get(path))
        return all(shown.get(n) == ([v] if isinstance(v, str) else v) for n, v in values.items())

    stale = admin.get(path)
    assert resend(admin, admin.get(path), **theirs).status_code == 302
    refused = resend(admin, stale, **mine)
    assert (refused.status_code, said in refused.words) == (422, True)
    assert (is_saved(theirs), is_saved(mine)) == (True, False)
    assert resend(admin, refused).status_code == 302
    assert is_saved(theirs | mine)


def test_a_stale_tab_does_not_turn_someone_back_on_or_undo_a_figure_to_come(town):
    admin, path = town.browser("admin"), f"/admin/people/{town.users['crew'].id}"
    stale = fields(admin.get(path))
    resend(admin, admin.get(path), active=[])
    assert "Can sign in was changed to “no”" in admin.post(path, data=stale).words
    assert [user.email for user in town.rows(User) if not user.active] == ["crew@example.org"]
    path = "/admin/settings/rules/whitewater.weekly"
    stale = admin.get(path)
    assert admin.amend(path, in_force=[], since="2026-07-01").status_code == 302
    assert resend(admin, stale, since="2026-08-01", days="9").status_code == 302
    assert "From Aug 1, 2026: Not in force" in admin.get(path).words


def test_two_changes_to_one_field_are_pointed_out_and_a_script_needs_no_hidden_field(town):
    crew, path = town.browser(), f"/sites/{town.site}/details"
    stale = crew.form(path)
    assert crew.submit(path, {"name": "By script"}).status_code == 302
    refused = crew.post(path, data=stale | {"name": "Mine"})
    assert "“By script” after you opened this page. Yours would replace that." in refused.words
    assert "out of date" in crew.post(path, data=stale | {"opened_with": "[1"}).words
    resend(crew, refused)
    assert town.rows(Site)[0].name == "Mine"


def test_one_plan_from_two_tabs_is_one_and_a_stale_tab_is_told_of_a_newer_plan(town):
    crew, path, drawing = town.browser(), f"/sites/{town.site}/plan", pdf(1)
    tabs = [crew.form(path) for _ in range(3)]
    replies = [
        crew.post(path, data=tab | {"file": (io.BytesIO(data), "plan.pdf")})
        for tab, data in zip(tabs, (drawing, drawing, pdf(2)), strict=True)
    ]
    assert [reply.status_code for reply in replies] == [302, 302, 422]
    assert "The current plan was changed to “plan.pdf" in replies[2].words
    assert len(town.entries("plan")) == 1


def test_a_stale_correction_or_withdrawal_of_the_citys_gauge_is_caught(town):
    staff = town.browser("staff")
    staff.fill("/gauge", inches="0.6")
    path = f"/gauge/{town.rows(CityReading)[0].id}"
    stale = staff.form(path)
    del stale["form_id"]
    assert "50 in at most" in staff.post(path, data=stale | {"inches": "62"}).words
    asked = staff.post(path, data=stale | {"inches": "6.2"})
    assert questions(asked) == ["6.2 inches is very heavy rain."]
    assert resend(staff, asked).status_code == 302
    for typed in ({"inches": "0.7"}, {"withdraw": "1"}):
        assert "The reading was changed to “6.2 in”" in staff.post(path, data=stale | typed).words
    assert town.rows(CityReading)[0].inches == "6.2"


@pytest.mark.parametrize("kind", ["written_warning", "violation_notice"])
def test_a_letter_from_two_tabs_is_asked_about_once(town, kind):
    staff, path = town.browser("staff"), f"/sites/{town.site}/letters/{kind}"
    previews = [staff.fill(path, **LETTER) for _ in range(2)]
    assert [resend(staff, previews[0], action="issue").status_code for _ in range(2)] == [302, 302]
    asked = resend(staff, previews[1], action="issue")
    assert "-2026-001 was issued on Jun 1, 2026, and still stands" in questions(asked)[0]
    assert len(town.entries(kind)) == 1
    assert resend(staff, resend(staff, asked), action="issue").status_code == 302
    assert len(town.entries(kind)) == 2


def test_an_order_while_one_is_in_force_is_asked_about_once(town):
    designee, terms = town.browser("designee"), {"grounds": "no_permit", "note": "A", "lifts": "B"}
    one, two = (designee.fill(f"/sites/{town.site}/orders/new", **terms).location for _ in "12")
    designee.fill(one, action="sign")
    asked = designee.fill(two, action="sign")
    assert "SWO-2026-001" in questions(asked)[0]
    assert len(town.entries("stop_work")) == 1
    assert resend(designee, asked, action="sign").status_code == 302
    assert len(town.entries("stop_work")) == 2


@pytest.mark.parametrize(
    ("path", "typed", "question"),
    [
        ("/gauge", {"inches": "4"}, "4 inches is very heavy rain."),
        ("/gauge", {"inches": "1", "start": "2026-03-01T07:00"}, "Mar 1, 2026 is 92 days ago"),
        ("/sites/new", {"name": "A", "disturbed_sq_ft": "2.5"}, "2.5 square feet is a very small"),
        ("/sites/new", {"name": "A", "position": "42.83, 88.73"}, "far from the time zone"),
        ("/sites/new", {"name": "A", "position": "-88.73, 42.83"}, "far from the time zone"),
        ("/sites/{}/clocks", {"position": "42.8, 88.7", "old_position": "wrong"}, "is far from"),
        ("/sites/new", {"name": "A", "tracked_from": "2029-06-01"}, "is 3 years from now"),
        ("/sites/{}/clocks", {"tracked_from": "2029-06-01"}, "is 3 years from now"),
        ("/sites/{}/clocks", {"days_off": "2024-11-27"}, "Nov 27, 2024 is 551 days ago"),
        ("/sites/{}/complaint", {"words": "Mud", "received": "2023-05-31"}, "is 3 years ago"),
        ("/complaints/new", {"address": "9 Oak", "received": "2025-05-31"}, "is 366 days ago"),
        ("/admin/settings/holidays", {"since": "2029-06-01"}, "is 3 years from now"),
        (
            "/admin/settings/rules/whitewater.weekly",
            {"since": "2029-06-01", "days": "9"},
            "is 3 years from now",
        ),
        (
            "/sites/{}/letters/written_warning",
            {**LETTER, "fix_by": "2027-06-04", "action": "issue"},
            "Jun 4, 2027 is 368 days from now",
        ),
    ],
)
def test_the_unlikely_is_asked_about_once(town, path, typed, question):
    admin = town.browser("admin")
    asked = admin.fill(path.format(town.site), **typed)
    assert [question in one for one in questions(asked)] == [True]
    assert (town.entries(), town.rows(CityReading), len(town.rows(Site))) == ([], [], 1)
    assert resend(admin, asked, action="issue").status_code == 302


def test_a_yes_outlasts_another_slip_but_not_a_changed_figure(town):
    staff = town.browser("staff")
    slip = resend(staff, staff.fill("/gauge", inches="5"), end="noon")
    assert questions(resend(staff, slip, end="2026-06-01T12:00", inches="6")) == [
        "6 inches is very heavy rain."
    ]
    assert resend(staff, slip, end="2026-06-01T12:00").status_code == 302


@pytest.mark.parametrize(
    ("path", "typed", "why"),
    [
        ("/gauge", {"inches": "60"}, "50 in at most, not 60"),
        ("/gauge", {"inches": "620"}, "50 in at most, not 620"),
        ("/sites/new", {"name": "A", "disturbed_sq_ft": "0"}, "more than 0"),
        ("/sites/{}/details", {"disturbed_sq_ft": "0"}, "more than 0"),
        ("/sites/{}/clocks", {"tracked_from": "2062-06-01"}, "over 10 years from now"),
        ("/sites/{}/complaint", {"words": "Mud", "received": "2006-05-31"}, "over 10 years ago"),
    ],
)
def test_the_impossible_is_refused(town, path, typed, why):
    refused = town.browser("staff").fill(path.format(town.site), **typed)
    assert (refused.status_code, why in refused.words, questions(refused)) == (422, True, [])


def test_a_stored_area_of_0_blocks_no_other_change_but_a_list_cannot_bring_one(town):
    town.site = town.add_site(disturbed_sq_ft=0)
    staff = town.browser("staff")
    assert staff.fill(f"/sites/{town.site}/details", parcel="7").status_code == 302
    table = (io.BytesIO(b"Name,Acres disturbed\nOak Hill,0\n"), "list.csv")
    assert "more than 0" in staff.get(staff.fill("/sites/import", file=table).location).words


@pytest.mark.parametrize(("inches", "status"), [(50, 201), (60, 422)])
def test_a_logger_may_send_50_inches_at_most(town, inches, status):
    reading = {"start": iso("06-01 09:00"), "end": iso("06-01 10:00"), "inches": inches}
    reply = town.api().post(f"/api/v1/sites/{town.site}/readings", json={"readings": [reading]})
    assert (reply.status_code, "50 in at most" in json.dumps(reply.json)) == (status, inches > 50)
