"""Every form of the permit desk, sent twice and from a tab that has gone stale."""

import io

import pytest

from inspector.models.tables import Application, ApplicationEvent
from tests.support.permits import Applicant, questions
from tests.support.town import digest, pdf

SIGNED = {"name": "Olive Sample", "capacity": "owner", "agreed": "y"}


class Tab:
    """A page that was opened earlier. After a refusal it is the page that came back."""

    def __init__(self, client, path):
        self.client, self.path, self.form = client, path, client.form(path)

    def send(self, **typed):
        return self.client.post(self.path, data=self.form | typed)

    def again(self, refused, **typed):
        inputs = refused.page.select("main form[method=post] input[type=hidden]")
        return self.send(**{tag["name"]: tag.get("value", "") for tag in inputs} | typed)


def events(town, kind):
    return [event for event in town.rows(ApplicationEvent) if event.kind == kind]


def test_answers_that_a_stale_tab_did_not_touch_survive(town):
    applicant = Applicant(town, "erosion")
    tab = Tab(applicant.client, f"{applicant.path}/pages/project")
    applicant.client.fill(tab.path, parcel="NEW-1", plat="")
    assert [tab.send(lots="9").status_code for _ in range(2)] == [302, 302]
    answers = applicant.row.answers
    assert (answers["parcel"], answers["lots"], answers.get("plat")) == ("NEW-1", "9", None)


def test_an_answer_changed_in_both_tabs_is_refused_named_and_kept(town):
    applicant = Applicant(town, "erosion")
    tab = Tab(applicant.client, f"{applicant.path}/pages/project")
    applicant.client.fill(tab.path, parcel="NEW-1", plat="Theirs")
    refused = tab.send(parcel="MINE-2")
    assert "Parcel numbers was changed to “NEW-1” since you opened this page" in refused.words
    shown = {key: refused.page.select_one(f"#{key}")["value"] for key in ("parcel", "plat")}
    assert shown == {"parcel": "MINE-2", "plat": "Theirs"}
    assert applicant.row.answers["parcel"] == "NEW-1"
    assert tab.again(refused, **shown).status_code == 302
    assert shown.items() <= applicant.row.answers.items()


def test_two_tabs_edits_to_one_table_are_merged_by_row_and_cell(town):
    applicant = Applicant(town, "erosion")
    tab = Tab(applicant.client, f"{applicant.path}/pages/controls")
    theirs = {"controls.0.control": "", "controls.0.practice": "", "controls.2.count": "5"}
    theirs |= {"controls.3.control": "West fence", "controls.3.practice": "silt_fence"}
    applicant.client.fill(tab.path, **theirs)
    assert "Curb inlet: How many was changed to “5”" in tab.send(**{"controls.2.count": "6"}).words
    assert "East silt fence was taken out" in tab.send(**{"controls.0.count": "2"}).words
    mine = {"controls.3.control": "Pad 2", "controls.3.practice": "tracking_pad"}
    assert tab.send(**mine, **{"controls.1.count": "2"}).status_code == 302
    assert [(row["control"], row.get("count")) for row in applicant.row.answers["controls"]] == [
        ("Site entrance", "2"),
        ("Curb inlet", "5"),
        ("West fence", None),
        ("Pad 2", None),
    ]


@pytest.mark.parametrize("opened", ["", "[", '{"controls": "x"}', '{"sediment_why": []}'])
def test_a_damaged_record_of_what_was_opened_saves_nothing(town, opened):
    applicant = Applicant(town, "erosion")
    path = f"{applicant.path}/pages/controls"
    assert applicant.client.fill(path, opened=opened, sediment_removed="1").status_code == 422
    assert applicant.row.answers["sediment_removed"] == "83"


def test_starting_twice_makes_one_and_a_second_for_the_project_is_asked_about(town):
    first, second = (Tab(town.browser(), "/applications/new") for _ in range(2))
    chosen = {"permit": "erosion", "basis": town.site}
    assert first.send(**chosen).location == first.send(**chosen).location
    assert "already under way" in questions(second.send(**chosen))[0]
    refused = first.send(permit="stormwater", basis="new")
    assert "already started another application" in refused.words
    assert len(town.rows(Application)) == 1
    first.again(refused, permit="stormwater", basis="new")
    assert sorted(row.permit for row in town.rows(Application)) == ["erosion", "stormwater"]


def test_a_stale_tab_does_not_replace_or_remove_a_file_that_it_never_listed(town):
    applicant, theirs, mine = Applicant(town, "erosion"), pdf(3), pdf(4)
    tab = Tab(applicant.client, f"{applicant.path}/documents")
    original = applicant.row.answers["documents"][0]["file"]
    applicant.attach(theirs)
    applicant.post("/documents/remove", {"file": original, "role": "plan"})
    refused = tab.send(file=(io.BytesIO(mine), "plan.pdf"))
    assert "Another plan.pdf was attached" in refused.words
    assert [one["file"] for one in applicant.row.answers["documents"]] == [digest(theirs)]
    for _ in range(2):
        assert tab.again(refused, file=(io.BytesIO(mine), "plan.pdf")).status_code == 302
    assert [one["file"] for one in applicant.row.answers["documents"]] == [digest(mine)]


def test_a_stale_tab_submits_neither_unseen_answers_nor_a_returned_application(town):
    applicant = Applicant(town, "erosion")
    tab = Tab(applicant.client, f"{applicant.path}/submit")
    applicant.answer(sediment_removed="70")
    refused = tab.send()
    assert "Changed since you opened this page: Erosion controls." in refused.words
    assert tab.again(refused).status_code == 302
    applicant.review("returned", "staff", text="Too little")
    assert "Staff Sample returned it" in tab.again(refused).words
    assert (applicant.row.state, applicant.row.version) == ("returned", 1)


def test_a_stale_tab_does_not_withdraw_what_has_since_been_approved(town):
    applicant = Applicant(town, "erosion").submit()
    seen = applicant.client.get(applicant.path).page.select_one("[name=steps]")["value"]
    applicant.approve()
    assert "Designee Sample approved it" in applicant.post("/withdraw", {"steps": seen}).words
    for _ in range(2):
        assert applicant.post("/withdraw", {"steps": int(seen) + 1}).status_code == 302
    assert len(events(town, "withdrawn")) == 1


def test_a_stale_receipt_keeps_a_colleagues_changes(town):
    applicant = Applicant(town, "erosion").submit()
    tab = Tab(town.browser("staff"), f"{applicant.path}/receipt")
    town.browser("admin").fill(tab.path, fee="250", reviewer="")
    refused = tab.send(fee="100")
    assert "Fee received was changed to “$250.00”" in refused.words
    assert refused.page.select_one("#fee")["value"] == "100"
    assert tab.send(received="2026-05-29").status_code == 302
    assert (applicant.row.fee, str(applicant.row.received)) == ("250.00", "2026-05-29")


@pytest.mark.long
def test_a_stale_review_neither_overwrites_a_comment_nor_drops_the_conditions(town):
    applicant = Applicant(town, "erosion").submit()
    tab = Tab(town.browser("designee"), f"{applicant.path}/review")
    applicant.review("", "staff", tick=True, text="Sweep daily", **{"comment:project": "Theirs"})
    refused = tab.send(**{"comment:project": "Mine"})
    assert "The comment on The project was changed to “Theirs”" in refused.words
    assert refused.page.select_one("[name='comment:project']").text == "Mine"
    assert tab.send().status_code == 302
    refused = tab.send(step="approved")
    assert "Changed since you opened this page: “To the applicant”" in refused.words
    assert refused.page.select_one("#text").text.strip() == "Sweep daily"
    assert applicant.approve().row.state == "approved"
    assert events(town, "approved")[0].text == "Sweep daily"


def test_a_stale_review_does_not_approve_a_plan_that_a_colleague_named_since(town):
    applicant, other = Applicant(town, "erosion"), pdf(3)
    applicant.attach(other, "other.pdf")
    first = applicant.row.answers["documents"][0]["file"]
    applicant.submit().review("", "staff", tick=True, **{"plan:": first})
    tab = Tab(town.browser("designee"), f"{applicant.path}/review")
    applicant.review("", "staff", **{"plan:": digest(other)})
    assert "Changed since you opened this page: The plan" in tab.send(step="approved").words


@pytest.mark.long
def test_a_stale_review_does_not_undo_an_approval_or_claim_one(town):
    applicant = Applicant(town, "erosion").submit()
    applicant.review("", tick=True, text="Words")
    tab, own = (Tab(town.browser(by), f"{applicant.path}/review") for by in ("staff", "designee"))
    own.send(step="approved")
    assert "Designee Sample approved it" in tab.send(step="returned").words
    assert "Blurred" in tab.send(step="returned", **{"comment:project": "Blurred"}).words
    assert applicant.row.state == "approved"
    applicant.review("returned", text="Second thoughts")
    assert "stands as returned" in own.send(step="approved").words


def test_a_second_signer_is_told_that_someone_has_signed(town):
    applicant = Applicant(town, "erosion").submit().approve()
    tab = Tab(applicant.client, f"{applicant.path}/accept")
    assert [tab.send(**SIGNED).status_code for _ in range(2)] == [302, 302]
    assert "Olive Sample signed for it" in tab.send(**SIGNED | {"name": "Otto Sample"}).words
    assert len(events(town, "accepted")) == 1


@pytest.mark.long
def test_a_stale_tab_does_not_issue_a_later_version(town):
    applicant = Applicant(town, "erosion").submit().approve().accept()
    tab = Tab(town.browser("designee"), f"{applicant.path}/issue")
    applicant.review("returned", "staff", text="Again")
    applicant.submit().approve().accept()
    refused = tab.send()
    assert "Since you opened this page, Staff Sample returned it" in refused.words
    assert [tab.again(refused).status_code for _ in range(2)] == [302, 302]
    assert len(events(town, "issued")) == 1
