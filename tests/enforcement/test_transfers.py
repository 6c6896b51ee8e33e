"""A transfer's correction or void changes the crew too."""

from datetime import timedelta

import pytest
from sqlalchemy import text

from inspector.duties.recipients import members_of
from inspector.models.database import upgrade
from inspector.models.tables import CrewTransfer, Member, User
from tests.support.logs import entry
from tests.support.mail import link_in, text_of
from tests.support.town import CREW, PASSWORD

WRONG, RIGHT, RIVAL = "nxet@example.org", "next@example.org", "rival@example.org"


def transfer(town, email, **typed):
    town.clock.shift(timedelta(days=1))
    path = f"/sites/{town.site}/transfer"
    reply = town.browser("designee").fill(
        path, permittee_name="Next", permittee_email=email, **typed
    )
    assert reply.status_code == 302, reply.words
    return town.entries("permit_transferred")[-1]["id"]


def correct(town, paper, email):
    town.add("permit_transferred", permittee_name="Next", permittee_email=email, corrects=paper)


def crew(town):
    with town.runtime.database.read() as db:
        return sorted(user.email for user in members_of(db, town.site))


def test_a_corrected_address_loses_its_invitation_and_the_right_one_gets_it(town, smtp):
    paper = transfer(town, WRONG)
    town.tick()
    invitation = link_in(next(m for m in smtp.take() if "invited" in m["Subject"]))
    mended = entry(
        "permit_transferred", permittee_name="Next", permittee_email=RIGHT, corrects=paper
    )
    said = town.preview(mended, by="designee").json["changes"]
    assert said == [f"{WRONG} loses access to this log.", f"{RIGHT} is invited to the crew."]
    correct(town, paper, RIGHT)
    town.tick()
    assert crew(town) == [RIGHT]
    assert "password" not in [
        i.get("name") for i in town.stranger().get(invitation).tree.iter("input")
    ]
    assert any("invited" in message["Subject"] for message in smtp.to(RIGHT))
    (apology,) = smtp.to(WRONG)
    assert "by mistake" in text_of(apology)
    assert "next" not in text_of(apology).lower()


def test_a_stranger_who_got_in_is_shut_out_with_the_links_that_they_made(town, smtp):
    paper = transfer(town, RIVAL)
    stranger = town.browser("rival")
    shared = stranger.submit(f"/sites/{town.site}/evidence", follow_redirects=True).page.code.text
    town.add("void", ref=paper, by="designee")
    town.tick()
    assert crew(town) == [CREW]
    assert stranger.get(f"/sites/{town.site}").status_code == 404
    assert town.stranger().get(shared.removeprefix("http://log.example.org")).status_code == 404
    assert any("Withdrawn" in message["Subject"] for message in smtp.to(CREW))
    assert town.stranger().submit("/sign-in", {"email": RIVAL, "password": PASSWORD}).location


def test_an_invitation_that_has_not_left_never_does(town, smtp):
    town.add("void", ref=transfer(town, WRONG), by="designee")
    town.tick()
    assert ["Withdrawn" in message["Subject"] for message in smtp.to(WRONG)] == [True]


@pytest.mark.parametrize("keep", [{}, {"keep_crew": "y"}])
def test_a_transfer_to_someone_on_the_crew_stands_and_its_void_leaves_them_on(town, keep):
    town.browser().fill(f"/sites/{town.site}/crew", name="Rival", email=RIVAL)
    paper = transfer(town, RIVAL, **keep)
    assert crew(town) == ([CREW, RIVAL] if keep else [RIVAL])
    town.add("void", ref=paper, by="designee")
    assert crew(town) == [CREW, RIVAL]


@pytest.mark.parametrize(
    ("voided", "between"), [((0, 1), [RIGHT]), ((1, 0), [WRONG])], ids=["in order", "latest first"]
)
def test_two_transfers_are_undone_in_either_order(town, voided, between):
    papers = [transfer(town, WRONG), transfer(town, RIGHT)]
    town.add("void", ref=papers[voided[0]], by="designee")
    assert crew(town) == between
    town.add("void", ref=papers[voided[1]], by="designee")
    assert crew(town) == [CREW]


def test_a_second_tab_is_asked_and_a_second_tap_is_one_transfer(town):
    designee, path = town.browser("designee"), f"/sites/{town.site}/transfer"
    one = designee.form(path) | {"permittee_name": "Next", "permittee_email": RIGHT}
    other = designee.form(path) | {"permittee_name": "Rival", "permittee_email": RIVAL}
    assert [designee.post(path, data=one).status_code for _ in range(2)] == [302, 302]
    asked = designee.post(path, data=other)
    assert "Designee Sample has just transferred it to Next." in asked.words
    assert asked.page.select_one("#permittee_email")["value"] == RIVAL
    reopened = designee.fill(path, permittee_name="Next", permittee_email=RIVAL)
    assert "to mend the first, correct its entry" in reopened.words
    assert len(town.entries("permit_transferred")) == 1


def test_a_transfer_by_the_api_leaves_the_crew_alone(town):
    paper = town.add("permit_transferred", permittee_name="Next", permittee_email=WRONG)
    correct(town, paper, RIGHT)
    assert crew(town) == [CREW]


def as_released(town):
    """Take the database back to before transfers were remembered, and upgrade it."""
    with town.runtime.database.engine.execution_options(writes=True).begin() as connection:
        latest = connection.scalar(text("SELECT version_num FROM alembic_version"))
        connection.execute(text("DROP TABLE crew_transfers"))
        connection.execute(text("ALTER TABLE sites DROP COLUMN stayed"))
        connection.execute(text("UPDATE alembic_version SET version_num = '0009'"))
        upgrade(connection, "0010")
        connection.execute(text("UPDATE alembic_version SET version_num = :v"), {"v": latest})


def test_a_transfer_from_before_the_upgrade_can_be_undone(town):
    paper = transfer(town, WRONG)
    as_released(town)
    town.add("void", ref=paper, by="designee")
    assert crew(town) == [CREW]


@pytest.mark.parametrize("mend", ["void", "correct"])
def test_the_upgrade_ends_the_access_that_a_mended_transfer_had_left(town, mend):
    paper = transfer(town, WRONG, keep_crew="y")
    with town.runtime.database.write() as db:
        db.delete(db.get_one(CrewTransfer, (town.site, paper)))
    if mend == "void":
        town.add("void", ref=paper, by="designee")
    else:
        correct(town, paper, RIGHT)
    assert crew(town) == [CREW, WRONG]
    as_released(town)
    assert crew(town) == [CREW]


@pytest.mark.parametrize("gone", ["removed", "turned off"])
def test_a_void_is_not_held_up_by_an_earlier_permittee_nor_brings_back_one_who_left(town, gone):
    transfer(town, RIVAL)
    if gone == "removed":
        path = f"/sites/{town.site}/crew"
        town.browser("staff").submit(f"{path}/{town.users['rival'].id}/remove", page=path)
    paper = transfer(town, WRONG)
    with town.runtime.database.write() as db:
        db.get_one(User, town.users["rival"].id).active = gone == "removed"
    town.add("void", ref=paper, by="designee")
    assert town.rows(Member) == []
