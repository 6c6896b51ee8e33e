"""The permit that is issued is the one that was approved: its plan, its site and its people."""

import io

import pytest

from inspector.accounts.invitations import remove_member
from inspector.accounts.users import actor_for
from inspector.core.runtime import utc_now
from inspector.models.tables import Application, Member, Photo, Site, User
from inspector.permits.cases import Case
from tests.support.mail import link_in, text_of
from tests.support.pdfs import words_of
from tests.support.permits import Applicant, questions
from tests.support.town import CREW, digest, jpeg, pdf

OTHER, OLIVE = "b" * 32, "olive@example.org"
ELSEWHERE = {"name": "Mill Lot", "address": "7 Mill Rd", "parcel": "M-7", "owner_last": "Miller"}


def ready(applicant):
    return applicant.submit().approve().accept()


def crew_of(town, site):
    return {member.user_id for member in town.rows(Member) if member.site_id == site}


def turn_off(town, name):
    with town.runtime.database.write() as db:
        db.get_one(User, town.users[name].id).active = False


@pytest.mark.long
def test_the_revised_drawings_that_the_reviewer_names_become_the_plan(town):
    applicant = Applicant(town, "erosion").submit()
    applicant.review("returned", text="Send revised drawings")
    applicant.attach(revised := pdf(3), "plan-rev2.pdf")
    assert "Name the one that is the plan" in applicant.submit().review("approved", tick=True).words
    applicant.approve(**{"plan:": digest(revised)})
    assert "plan-rev2.pdf" in applicant.client.get(f"{applicant.path}/accept").words
    applicant.accept()
    assert "plan-rev2.pdf" in town.browser("designee").get(f"{applicant.path}/issue").words
    applicant.issue(plan=applicant.row.answers["documents"][0]["file"])
    (plan,) = town.entries("plan", applicant.row.site_id)
    assert (plan["name"], plan["file"], len(plan["sheets"])) == (
        "plan-rev2.pdf",
        digest(revised),
        3,
    )
    assert "plan-rev2.pdf" in words_of(applicant.client.get(f"{applicant.path}/permit.pdf").data)


def test_a_file_is_replaced_in_place_and_only_under_its_own_heading(town):
    applicant, revised = Applicant(town, "erosion"), pdf(3)
    applicant.attach(pdf(1), "details.pdf")
    applicant.attach(revised)
    applicant.attach(revised, role="narrative")

    def attached():
        return [(one["name"], one["role"]) for one in applicant.row.answers["documents"]]

    assert attached() == [("plan.pdf", "plan"), ("details.pdf", "plan"), ("plan.pdf", "narrative")]
    applicant.post("/documents/remove", {"file": digest(revised), "role": "narrative"})
    assert attached() == [("plan.pdf", "plan"), ("details.pdf", "plan")]


def test_drawings_that_cannot_be_drawn_are_not_approved(town):
    applicant = Applicant(town, "erosion")
    applicant.attach(b"%PDF-1.4 cut short")
    refused = applicant.submit().review("approved", tick=True)
    assert "plan.pdf cannot be shown to the crew. This PDF is damaged." in refused.words
    assert applicant.row.state == "submitted"


def test_an_approval_that_named_no_plan_has_it_chosen_and_drawn_at_issue(town):
    applicant, damaged = Applicant(town, "erosion"), b"%PDF-1.4 cut short"
    applicant.attach(damaged, "rev2.pdf")
    applicant.attach(good := jpeg(), "rev3.jpg")
    applicant.submit()
    with town.runtime.database.write() as db:
        case = Case(db, db.get_one(Application, applicant.id))
        case.add("approved", "Designee Sample", utc_now(), data={"conditions": {"a": "Take care."}})
    assert "Choose the drawings that were approved" in applicant.accept().issue().words
    assert "This PDF is damaged" in applicant.issue(plan=digest(damaged)).words
    assert (applicant.row.state, len(town.rows(Site))) == ("accepted", 1)
    applicant.issue(plan=digest(good))
    assert town.entries("plan", applicant.row.site_id)[0]["name"] == "rev3.jpg"


@pytest.mark.long
def test_an_application_begun_from_an_old_project_is_not_issued_into_its_site_unasked(town):
    old = Applicant(town, "erosion")
    site = old.all_the_way()
    before = town.entries(site=site)
    new = ready(Applicant(town, "erosion", OTHER, old.id, **ELSEWHERE))
    assert "Choose the site" in new.issue().words
    assert questions(new.issue(site=site)) == [
        "Heron Ridge does not match: its address is 1500 Sample Street, and its parcel is "
        "SAMPLE-00015, and its owner is Olive Sample. The site keeps its details.",
        "Heron Ridge holds erosion control permit EC-2026-001. "
        "This replaces its term and the site's plan.",
    ]
    assert new.issue(site="new").status_code == 302
    assert town.get("log", new.row.site_id)["site"]["address"] == "7 Mill Rd"
    assert town.entries(site=site) == before
    second = ready(Applicant(town, "stormwater", "c" * 32, old.id, **ELSEWHERE))
    assert second.issue().status_code == 302
    assert second.row.site_id == new.row.site_id


@pytest.mark.long
def test_a_twin_is_pointed_out_even_if_it_came_after_the_page_was_opened(town):
    applicant = ready(Applicant(town, "erosion", address="900 West Main Street"))
    designee, path = town.browser("designee"), f"{applicant.path}/issue"
    opened = designee.form(path)
    twin = town.add_site("staff", name="Mud on Main", address="900 W Main St")
    assert "Choose the site" in designee.post(path, data=opened).words
    asked = questions(applicant.issue(site="new"))
    assert asked == ["Mud on Main has the same address or parcel. This opens a second site."]
    assert applicant.issue(site=twin, join="yes").status_code == 302
    assert (applicant.row.site_id, crew_of(town, twin)) == (twin, {town.users["crew"].id})


@pytest.mark.long
def test_any_site_can_be_found_and_chosen(town):
    applicant = ready(Applicant(town, "erosion"))
    reply = town.browser("designee").fill(f"{applicant.path}/issue?q=prairie", site=town.site)
    assert (reply.status_code, applicant.row.site_id) == (302, town.site)


def test_a_removed_person_is_not_put_back_on_the_crew_unseen(town):
    applicant = ready(Applicant(town, "erosion", basis=town.site))
    designee, path = town.browser("designee"), f"{applicant.path}/issue"
    opened = designee.form(path)
    with town.runtime.database.write() as db:
        staff, site = actor_for(db, town.users["staff"]), db.get_one(Site, town.site)
        remove_member(db, staff, site, town.users["crew"].id, utc_now())
    assert "Crew Sample was removed from its crew" in designee.post(path, data=opened).words
    assert applicant.issue(join="no").status_code == 302
    assert (applicant.row.site_id, crew_of(town, town.site)) == (town.site, set())
    assert "Open the site" not in applicant.client.get(applicant.path).words


@pytest.mark.long
def test_an_owner_who_signed_is_told_of_a_denial(town, smtp):
    applicant = ready(Applicant(town, "erosion"))
    applicant.review("denied", text="In the floodway")
    town.tick()
    asked, told = smtp.to(OLIVE)
    assert told["Subject"].endswith("Application denied")
    assert "Why: In the floodway" in text_of(told)
    assert "The city has denied" in town.stranger().get(link_in(asked)).words


@pytest.mark.long
def test_an_owner_is_told_of_a_return_and_a_withdrawal_only_after_an_approval(town, smtp):
    applicant = Applicant(town, "erosion").submit()
    applicant.review("returned", text="Blurred")
    ready(applicant).review("returned", text="Second thoughts")
    applicant.post("/withdraw")
    town.tick()
    assert [message["Subject"].partition(": ")[2] for message in smtp.to(OLIVE)] == [
        "A permit awaits your signature",
        "Approval taken back",
        "Withdrawn by its applicant",
    ]


def test_an_expired_signing_link_is_sent_again_once_for_two_taps(town, smtp):
    applicant = Applicant(town, "erosion").submit().approve()
    town.tick()
    town.go("08-05 12:00")
    owner, crew = town.stranger(), town.browser()
    assert "send it again" in owner.get(link_in(smtp.to(OLIVE)[0])).words
    assert "olive@example.org expired" in crew.get(applicant.path).words
    for _ in range(2):
        crew.submit(f"{applicant.path}/accept/resend", page=applicant.path)
    town.tick()
    _, again = smtp.to(OLIVE)
    owner.fill(link_in(again), name="Olive", capacity="owner", agreed="y")
    assert applicant.row.state == "accepted"


@pytest.mark.long
def test_staff_give_a_turned_off_applicants_project_to_another_account(town, smtp):
    applicant = Applicant(town, "erosion").submit()
    draft = Applicant(town, "stormwater", OTHER, applicant.id)
    town.tick()
    turn_off(town, "crew")
    applicant.review("returned", text="Blurred")
    staff, path = town.browser("staff"), f"{applicant.path}/applicant"
    assert "Crew Sample can no longer act" in staff.get(applicant.path).words
    assert "Applicant turned off" in staff.get("/applications").words
    assert "No account has this address" in staff.fill(path, email="rivl@example.org").words
    assert "Give a contractor" in staff.fill(path, email="admin@example.org").words
    sent = staff.form(path) | {"email": "Rival@example.org"}
    assert [staff.post(path, data=sent).status_code for _ in range(2)] == [302, 302]
    rival = town.browser("rival")
    assert rival.get(draft.path).status_code == 200
    assert rival.fill(f"{applicant.path}/submit").status_code == 302
    town.tick()
    assert len(smtp.to(CREW)) == 1
    assert [m["Subject"].partition(": ")[2] for m in smtp.to("rival@example.org")] == [
        "This application is now yours",
        "Version 2 of the application received",
    ]


def test_staff_withdraw_an_application_only_if_its_applicant_cannot(town):
    applicant, staff = Applicant(town, "erosion").submit(), town.browser("staff")
    assert staff.submit(f"{applicant.path}/withdraw", page="/account").status_code == 403
    turn_off(town, "crew")
    staff.submit(f"{applicant.path}/withdraw", page=applicant.path)
    assert applicant.row.state == "withdrawn"


@pytest.mark.long
def test_an_as_built_pdf_is_logged_once_and_leaves_the_plan_alone(town):
    site, certificate = Applicant(town, "stormwater").all_the_way(), pdf(5)
    crew, path, plans = town.browser(), f"/sites/{site}/as-built", town.entries("plan", site)
    form = crew.form(path) | {"engineer": "Eden Sample", "license": "SAMPLE-1"}

    def send(data=certificate, **typed):
        return crew.post(path, data=form | typed | {"file": (io.BytesIO(data), "as-built.pdf")})

    assert "Choose a PDF" in send(b"<html>").words
    assert "in the future" in send(at="2031-06-01T09:00").words
    assert "before the permit was issued" in questions(send(at="2025-06-01T09:00"))[0]
    assert send().location == send().location
    assert "certification is on record" in questions(send(id=OTHER))[0]
    (entry,) = town.entries("as_built_certified", site)
    assert crew.get(f"/api/v1/sites/{site}/photos/{entry['file']}").data == certificate
    assert town.entries("plan", site) == plans
    assert {p.preview for p in town.rows(Photo) if p.digest == entry["file"]} == {"none"}
