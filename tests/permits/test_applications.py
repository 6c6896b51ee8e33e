"""An application's way from a draft to a permit."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text
from sqlalchemy.exc import DatabaseError

from inspector.demo.applications import STORMWATER, sample_answers
from inspector.models.tables import ApplicationEvent, Site, User
from tests.support.logs import entry
from tests.support.mail import link_in, text_of
from tests.support.pdfs import words_of
from tests.support.permits import DESK, Applicant, as_form
from tests.support.town import CREW, PASSWORD, digest, pdf

OTHER = "b" * 32
RISING = [*STORMWATER["peaks"][:-1], STORMWATER["peaks"][-1] | {"detained": "17.9"}]


def subjects(town, smtp, address):
    town.tick()
    return [m["Subject"].partition(": ")[2] for m in smtp.to(address) if "Heron" in m["Subject"]]


def test_registering_is_the_citys_choice_and_makes_no_account_until_confirmed(town, smtp):
    visitor = town.stranger()
    assert visitor.get("/register").status_code == 404
    town.browser("admin").submit("/admin/settings/registration", {"open": "yes"}, page="/account")
    assert "Register to apply" in visitor.get("/sign-in").words
    replies = [visitor.fill("/register", email=email) for email in ("Eden@Example.org", CREW)]
    assert "A link is on its way to eden@example.org" in replies[0].words
    assert replies[0].words.replace("eden@example.org", CREW) == replies[1].words
    town.tick()
    assert len(town.rows(User)) == 5
    assert link_in(smtp.to(CREW)[0]).startswith("/password/")
    link = link_in(smtp.to("eden@example.org")[0])
    assert visitor.fill(link, name="Eden Sample", password=PASSWORD).location == "/applications/new"
    assert visitor.get("/applications/new").status_code == 200
    assert (town.rows(User)[-1].role, town.rows(User)[-1].admin) == ("contractor", False)
    assert town.stranger().get(link).status_code == 404


@pytest.mark.parametrize("permit", ["erosion", "stormwater"])
def test_every_page_gives_back_what_was_typed(town, permit):
    applicant = Applicant(town, permit, legal="Lot 1,\n<b>block</b> 2")
    before = applicant.row.answers
    assert sample_answers(permit).items() <= before.items()
    for page in DESK.pages[permit]:
        assert applicant.client.fill(f"{applicant.path}/pages/{page.key}").status_code == 302
    assert applicant.row.answers == before


def test_a_draft_keeps_bad_answers_names_them_and_is_hidden_from_the_city(town):
    applicant = Applicant(town, "erosion", disturbed_sq_ft="5 acres", item_B2="na", item_B2_note="")
    words = applicant.client.get(f"{applicant.path}/pages/project").words
    assert "Area to be disturbed: Give a number of sq ft" in words
    assert applicant.row.answers["disturbed_sq_ft"] == "5 acres"
    refused = applicant.post("/submit")
    assert refused.status_code == 422
    assert "B.2 Soil survey map. Explain why it does not apply." in refused.words
    assert town.browser("staff").get(applicant.path).status_code == 404
    assert "Heron" not in town.browser("staff").get("/applications").words


@pytest.mark.long
@pytest.mark.parametrize(
    "nasty", ["\0", "<b>'\"{{ 1/0 }}", "x" * 20_000, "9" * 40, "é\n\r✓", ";\t"]
)
def test_no_answer_breaks_a_page(town, nasty):
    applicant = Applicant(town, "stormwater")
    for page in DESK.pages["stormwater"]:
        sent = as_form(page, sample_answers("stormwater"))
        sent |= {f"paste_{section.table}": nasty for section in page.sections}
        sent = {name: typed if name.startswith("has_") else nasty for name, typed in sent.items()}
        applicant.post(f"/pages/{page.key}", dict(list(sent.items())[:80]))
        assert applicant.client.get(f"{applicant.path}/pages/{page.key}").status_code == 200
    assert applicant.post("/submit").status_code == 422


def test_a_paste_that_cannot_be_read_is_kept_in_its_box_and_the_rest_is_saved(town):
    applicant, pasted = Applicant(town, "erosion"), "Fence\tRope\t2"
    reply = applicant.client.fill(
        f"{applicant.path}/pages/controls", paste_controls=pasted, sediment_removed="91"
    )
    assert "Line 1: “Rope”, under Kind" in reply.words
    assert reply.page.select_one("#paste_controls").text.strip() == pasted
    assert applicant.row.answers["sediment_removed"] == "91"


def test_it_cannot_go_in_without_drawings(town):
    applicant = Applicant(town, "erosion")
    applicant.post("/documents/remove", {"file": applicant.row.answers["documents"][0]["file"]})
    assert "must be a PDF or an image" in applicant.attach(b"<html>", "plan.html").words
    assert applicant.attach(b"<html>", "model.html", "calculations").status_code == 302
    assert "Attach its drawings" in applicant.post("/submit").words
    file = applicant.client.get(f"{applicant.path}/documents/{digest(b'<html>')}")
    assert file.mimetype == "application/octet-stream"
    assert file.headers["Content-Disposition"].startswith("attachment")


def test_a_failing_plan_is_returned_mended_and_both_versions_are_kept(town, smtp):
    applicant = Applicant(town, "stormwater", peaks=RISING).submit().submit()
    assert (applicant.row.number, applicant.row.version) == ("APP-2026-001", 1)
    assert applicant.post("/pages/project", {"name": "Changed"}).status_code == 422
    assert "Peak discharge (2.02 B.1) fails." in applicant.review("approved", tick=True).words
    assert "Say what must change" in applicant.review("returned", "staff").words
    applicant.review("", "staff", **{"comment:peak": "Enlarge the basin"})
    first = f"{applicant.path}/versions/1"
    assert "Enlarge" not in applicant.client.get(first).words
    assert applicant.review("returned", "staff").status_code == 302
    assert "Enlarge the basin" in applicant.client.get(applicant.path).words
    applicant.answer()
    applicant.attach(revised := pdf(3))
    staff = town.browser("staff")
    assert staff.get(f"{applicant.path}/documents/{digest(revised)}").status_code == 404
    applicant.submit()
    assert "17.9 cfs" in staff.get(first).words
    second = staff.get(f"{applicant.path}/versions/2").page
    assert [tag.text for tag in second.select("td del, td ins")] == ["17.9 cfs", "15.8 cfs"]
    old, new = (event.data["documents"] for event in town.rows(ApplicationEvent) if event.data)
    assert old != new
    assert staff.get(f"{applicant.path}/documents/{old[0]['file']}").data.startswith(b"%PDF")
    # The ticks were for the first drawings. The Director's consent was for unchanged figures.
    refused = applicant.review("approved").words
    assert "Infiltration (2.02 C) is not checked off." in refused
    assert "needs the Director's approval." not in refused
    applicant.approve().accept().issue()
    assert subjects(town, smtp, CREW) == [
        "Application received",
        "Returned for changes",
        "Version 2 of the application received",
        "Approved, and awaiting the owner's signature",
        "Signed, and ready to issue",
        "Permit SW-2026-001 is issued",
    ]
    assert "Peak discharge (2.02 B.1): Enlarge the basin" in text_of(smtp.to(CREW)[1])
    assert subjects(town, smtp, "designee@example.org")[-1] == "Ready to issue"


def test_an_explained_miss_warns_and_a_reviewer_must_tick_the_explanation(town):
    applicant = Applicant(town, "erosion", sediment_removed="5", sediment_why="n/a").submit()
    assert "during construction (2.01 A) is not checked off" in applicant.review("approved").words
    assert applicant.approve().row.state == "approved"


@pytest.mark.long
def test_a_consent_lapses_when_its_figure_changes(town):
    applicant = Applicant(town, "stormwater").submit()
    applicant.review("returned", tick=True, text="Resend")
    applicant.answer(pipes=[STORMWATER["pipes"][1] | {"pipe_cover": "0.5"}])
    assert (
        "cover (1.04 C.3) needs the Director's approval"
        in applicant.submit().review("approved").words
    )


@pytest.mark.long
def test_only_a_designee_consents_waives_approves_denies_and_issues(town, smtp):
    applicant = Applicant(
        town, "stormwater", item_B2="waiver", item_B2_note="Unmapped fill"
    ).submit()
    theirs = {"consent:pipe_cover": "on", "waiver:item_B2": "Fine"}
    applicant.review("recommended", "staff", tick=True, advice="I would deny it", **theirs)
    assert town.browser("designee").form(f"{applicant.path}/review")["text"] == ""
    assert "I would deny" not in applicant.client.get(applicant.path).words
    assert subjects(town, smtp, "designee@example.org")[-1] == "Ready for a decision"
    assert {e.kind for e in town.rows(ApplicationEvent)} == {"submitted", "tick", "recommended"}
    for step in ("approved", "denied"):
        assert "Only a designee" in applicant.review(step, "staff", text="No").words
    assert "neither given nor waived" in applicant.review("approved", tick=True).words
    applicant.approve(**theirs)
    assert "stands as awaiting signature" in applicant.issue().words
    assert "Only a designee" in applicant.accept().issue("staff").words
    applicant.issue()
    printed = words_of(applicant.client.get(f"{applicant.path}/permit.pdf").data)
    assert "Storm sewer: cover. P2: Least cover: 1.7 ft" in printed
    assert "B.2 Soil survey map: waived. Fine" in printed


def test_two_reviewers_do_not_undo_each_other_or_decide_on_what_they_have_not_seen(town):
    applicant = Applicant(town, "erosion").submit()
    slow, path = town.browser("designee"), f"{applicant.path}/review"
    opened = slow.form(path)
    applicant.review("", "staff", tick=True, **{"comment:sediment": "Show the sums"})
    slow.post(path, data=opened | {"comment:item_B2": "Blurred"})
    held = slow.form(path)
    assert (held["comment:sediment"], held["comment:item_B2"]) == ("Show the sums", "Blurred")
    assert held["tick:technical"]
    applicant.review("returned")
    applicant.submit()
    assert "A newer version has come in" in slow.post(path, data=held | {"step": "approved"}).words


@pytest.mark.long
def test_receipt_denial_and_withdrawal(town, smtp):
    applicant, staff = Applicant(town, "erosion").submit(), town.users["staff"].id
    noted = {"received": "2026-05-29", "fee": "$1,250", "reviewer": staff}
    town.browser("admin").fill(f"{applicant.path}/receipt", **noted)
    words = applicant.client.get(applicant.path).words
    assert "Received May 29, 2026. Fee received: $1,250.00. Reviewer: Staff Sample" in words
    assert "Give the reasons" in applicant.review("denied").words
    applicant.review("denied", text="In the floodway")
    assert subjects(town, smtp, "staff@example.org")[-1] == "You are its reviewer"
    assert "Why: In the floodway" in text_of(smtp.to(CREW)[-1])
    assert applicant.post("/submit").status_code == applicant.post("/withdraw").status_code == 422
    again = Applicant(town, "erosion", OTHER, applicant.id).submit()
    again.post("/withdraw")
    assert (again.row.state, again.row.number) == ("withdrawn", "APP-2026-002")
    assert subjects(town, smtp, "staff@example.org")[-1] == "Withdrawn by its applicant"


@pytest.mark.long
def test_the_owner_signs_from_a_link_that_dies_with_its_approval(town, smtp):
    applicant = Applicant(town, "erosion").submit().approve(text="No work on Sundays")
    town.tick()
    owner, first = town.stranger(), link_in(smtp.to("olive@example.org")[0])
    assert "No work on Sundays" in owner.get(first).words
    applicant.review("returned", text="Second thoughts")
    applicant.submit().approve(text="No work at night")
    assert owner.get(first).status_code == 404
    town.tick()
    link, signed = (
        link_in(smtp.to("olive@example.org")[2]),
        {"name": "O. Peña", "capacity": "owner"},
    )
    assert owner.fill(link, **signed).status_code == 422
    assert owner.fill(link, **signed, agreed="y").status_code == 302
    applicant.issue()
    town.tick()
    printed = words_of(owner.get(link_in(smtp.to("olive@example.org")[3]) + "/permit.pdf").data)
    for words in ("EC-2026-001", "through Nov 28, 2026", "No work at night", "O. Peña", "48 hours"):
        assert words in printed
    assert "from the link sent to olive@example.org" in printed


@pytest.mark.long
def test_issuing_opens_the_site_with_its_crew_clock_plan_and_controls(town):
    applicant = Applicant(town, "erosion", by="rival", building_permit_expires="2027-03-01")
    site = applicant.all_the_way(text="Sweep daily")
    (permit,), log = town.entries("permit_issued", site), town.get("log", site)
    assert (permit["number"], permit["special_conditions"]) == ("EC-2026-001", "Sweep daily")
    assert permit["file"] == digest(applicant.client.get(f"{applicant.path}/permit.pdf").data)
    assert town.duties("erosion_permit", site)[0]["due"].startswith("2027-03-02T00:00")
    assert len(town.entries("plan", site)[0]["sheets"]) == 2
    assert (log["site"]["latitude"], log["site"]["disturbed_sq_ft"]) == (42.8412, 218_000)
    assert log["site"]["rulebooks"] == ["whitewater", "wisconsin"]
    assert (log["site"]["owner_name"], log["site"]["permittee_name"]) == (
        "Olive Sample",
        "Sample Builders",
    )
    assert applicant.client.get(f"/sites/{site}").words.count("Planned, not in yet") == 3
    town.add(
        "control_installed", by="rival", site=site, name="site entrance", practice="tracking_pad"
    )
    assert applicant.client.get(f"/sites/{site}").words.count("Planned, not in yet") == 2


@pytest.mark.long
def test_a_projects_two_permits_share_answers_and_one_site(town):
    erosion = Applicant(town, "erosion")
    erosion.client.fill("/applications/new", id=OTHER, permit="stormwater", basis=erosion.id)
    assert erosion.client.form(f"/applications/{OTHER}/pages/people")["owner_last"] == "Sample"
    stormwater = Applicant(town, "stormwater", OTHER, erosion.id)
    assert stormwater.all_the_way() == erosion.all_the_way() != town.site
    assert len(town.rows(Site)) == 2


@pytest.mark.long
def test_an_application_can_be_for_ones_own_site_and_no_other(town):
    rival = town.browser("rival")
    assert rival.fill("/applications/new", permit="erosion", basis=town.site).status_code == 422
    assert Applicant(town, "erosion", basis=town.site).all_the_way() == town.site
    assert town.get("log")["site"]["parcel"] == "SAMPLE-00015"


@pytest.mark.long
def test_numbers_are_never_shared_and_a_double_tap_issues_once(town):
    town.add("permit_issued", number="EC-2026-001")
    drafts = [Applicant(town, "erosion", n * 32, address=f"{n} Elm St", parcel=n) for n in "12"]
    ready = [draft.submit().approve().accept() for draft in drafts]
    taps = [(town.browser("designee"), f"{one.path}/issue") for one in ready * 2]
    forms = [client.form(path) for client, path in taps]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda tap, form: tap[0].post(tap[1], data=form), taps, forms))
    assert {reply.status_code for reply in replies} == {302}
    assert {one.row.permit_number for one in ready} == {"EC-2026-002", "EC-2026-003"}
    assert len(town.rows(Site)) == 3


@pytest.mark.parametrize(
    "change", ["UPDATE application_events SET text = ''", "DELETE FROM application_events"]
)
def test_the_database_refuses_to_change_an_applications_history(town, change):
    Applicant(town, "erosion").submit()
    with pytest.raises(DatabaseError, match="append-only"), town.runtime.database.write() as db:
        db.exec(text(change))


@pytest.mark.long
def test_a_stormwater_permit_is_finished_step_by_step(town, smtp):
    site = Applicant(town, "stormwater", guarantee_expires="2026-07-20").all_the_way()

    def stages():
        page = town.browser().get(f"/sites/{site}").page
        return [" ".join(li.text.split()) for li in page.select(".stages li:not(.done)")]

    def today():
        return town.browser("staff").get("/today").words

    assert len(stages()) == 8
    assert "Irrevocable letter of credit of $48,000.00, which expires Jul 20, 2026" in stages()[-1]
    assert "The permittee's, until it passes to Heron Ridge Owners' Association" in stages()[-2]
    assert "guarantee" not in today()
    town.add("notice", about="stormwater_start", site=site)
    town.tick("06-25 12:00")
    town.add("stormwater_started", "06-04 08:00", site=site)
    town.add("stormwater_completed", "06-24 15:00", site=site)
    town.add("notice", about="stormwater_completion", site=site)
    notices = [d["status"] for d in town.duties(site=site) if "notice" in d["rule"]]
    assert notices == ["met", "met"]
    assert "awaits its final inspection" in today()
    assert "runs only to Jul 20, 2026" in today()
    town.add("closed_out", site=site)
    town.go("06-26 12:00")
    town.add("as_built_certified", site=site, engineer="Eden Sample", license="SAMPLE-1")
    town.add("stormwater_inspected", site=site, passed=False, note="The outlet is too high")
    assert "The outlet is too high" in stages()[0]
    bundle = town.api("designee").get(f"/api/v1/bundle?site={site}").json["sites"][0]
    assert len(bundle["briefs"]["guarantee_released"]["lines"]) == 2
    town.add("stormwater_inspected", site=site, passed=True)
    town.add("maintenance_assigned", site=site, facility="Basin A", keeper="The city")
    town.add("guarantee_released", site=site)
    town.tick()
    assert stages() == []
    assert "guarantee" not in today()
    assert "Guarantee released" in smtp.to("olive@example.org")[-1]["Subject"]


def test_the_finishing_steps_need_their_permit_a_reason_and_a_guarantee(town):
    def refusal(kind, **fields):
        return town.post(entry(kind, **fields), by="designee").json["detail"]

    assert "no stormwater permit" in refusal("stormwater_inspected", passed=True)
    town.add("permit_issued", permit="stormwater")
    assert "Say what must be fixed" in refusal("stormwater_inspected", passed=False)
    assert "No guarantee was on record" in refusal("guarantee_released")
