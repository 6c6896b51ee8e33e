"""Who is in a company, which sites are, and what ends with either."""

import re

import pytest
from flask import request

from inspector.accounts.setup import setup_path
from inspector.core.runtime import utc_now
from inspector.models.tables import Assignment, Client, CompanyPerson, CompanySite, Site, User
from tests.support.companies import make_company
from tests.support.logs import entry
from tests.support.mail import link_in, text_of
from tests.support.tables import bring_in, preview
from tests.support.town import CREW, PASSWORD

PEOPLE, ADD, IMPORT = "/company/people", "/company/assign/add", "/company/assign/import"
FORM = "/account/company"


def send(client, path, **data):
    return client.submit(path, data, page="/account")


def sees(town, who, site=None):
    return town.api(who).get(f"/api/v1/sites/{site or town.site}/log").status_code == 200


@pytest.mark.long
def test_25_sites_and_six_people_are_set_up_and_assigned_in_under_15_forms(open_town, clock, smtp):
    town, forms = open_town(clock), []

    @town.app.after_request
    def count(response):
        forms.extend([request.endpoint] * (request.method == "POST"))
        return response

    with town.runtime.database.write() as db:
        first_run = setup_path(db, utc_now())
    boss, names = town.stranger(), ["ana", "ben", "cy", "dee", "eli", "flo"]
    given = {"organization": "Acme", "name": "Pat Boss", "email": "boss@example.org"}
    boss.fill(first_run, role="contractor", rules="whitewater", password=PASSWORD, **given)
    assert "Company" not in boss.get("/").words
    boss.fill(
        boss.get("/account").page.find(string="Form a company").parent["href"], company_name="Acme"
    )
    boss.submit(PEOPLE, {"people": "\n".join(f"{n.title()} Ruiz\t{n}@example.org" for n in names)})
    rows = [
        f"Site {n},{n + 1}00 Oak St,{names[n % 6]},Town {n % 3},Client {n % 2}" for n in range(25)
    ]
    done = bring_in(boss, IMPORT, "\n".join(["Site,Address,Inspector,Town,Client", *rows]))
    assert "Imported 25 sites" in done.words
    town.tick()
    seen = []
    for name in names:
        (invitation,) = smtp.to(f"{name}@example.org")
        (person := town.stranger()).fill(link_in(invitation), password=PASSWORD)
        seen.append({site["name"] for site in person.get("/api/v1/sites").json["sites"]})
    assert seen == [{f"Site {n}" for n in range(first, 25, 6)} for first in range(6)]
    assert len({(one.town, one.client_id) for one in town.rows(CompanySite)}) == 6
    assert len(forms) == 11  # Six of them are the people choosing their passwords.


def test_someone_with_an_account_joins_only_by_accepting_and_only_one_company(town, smtp):
    make_company(town, people=(), sites={town.site: {}})
    make_company(town, "Other", manager="chief", people=(), sites={})
    boss, rival, rival_id = town.browser("boss"), town.browser("rival"), town.users["rival"].id
    typo = boss.submit(PEOPLE, {"people": "Al, al@example.org\nBo bo.example.org"})
    assert "“Bo bo.example.org”: Give one name and one email address." in typo.words
    comma = boss.submit(PEOPLE, {"people": "Al, al@example.org\nBo bo@example,org"})
    assert "“Bo bo@example,org”: Give an email address like name@example.com." in comma.words
    assert "city staff" in boss.submit(PEOPLE, {"people": "S staff@example.org"}).words
    for manager in (boss, town.browser("chief")):
        manager.submit(PEOPLE, {"people": "Rival <RIVAL@example.org>"})
    send(boss, "/company/assign", sites=town.site, inspector=rival_id)
    assert not sees(town, "rival")
    assert "Acme Homes invites you" in rival.get("/").words
    acme, other = rival.get(FORM).tree.xpath("//*[@name='accept']/@value")
    send(rival, f"{FORM}/answer", accept=acme)
    assert sees(town, "rival")
    assert "already in a company" in send(rival, f"{FORM}/answer", accept=other).words
    assert rival.submit(PEOPLE, {"people": "Al al@example.org"}).status_code == 422
    assert send(rival, f"{PEOPLE}/{rival_id}/role", role="manager").status_code == 403
    assert "only manager" in send(boss, f"{PEOPLE}/{town.users['boss'].id}/remove").words
    assert "al@example.org" not in [user.email for user in town.rows(User)]


def test_a_password_link_from_elsewhere_joins_no_company(town, smtp):
    make_company(town, people=(), sites={})
    town.browser().submit(f"/sites/{town.site}/crew", {"name": "Al", "email": "al@example.org"})
    town.browser("boss").submit(PEOPLE, {"people": "Al al@example.org"})
    town.tick()
    to_site = next(m for m in smtp.to("al@example.org") if "Prairie" in m["Subject"])
    assert town.stranger().fill(link_in(to_site), password=PASSWORD).status_code == 302
    assert sum(bool(person.joined) for person in town.rows(CompanyPerson)) == 1


@pytest.mark.long
def test_a_subcontractor_cannot_take_a_builders_site_even_by_naming_themselves(town, smtp):
    make_company(town, "Subs", manager="rival", people=(), sites={})
    make_company(town, people=("crew",), sites={})
    crew, rival = town.browser(), town.browser("rival")
    crew.submit(f"/sites/{town.site}/crew", {"name": "R", "email": "rival@example.org"})
    town.change_site("rival", permittee_email="rival@example.org")
    town.change_site("crew", permittee_email="rival@example.org", parcel="7")
    assert "Only someone who runs" in send(rival, ADD, sites=town.site).words
    assert send(crew, ADD, sites=town.site).status_code == 302
    town.tick()
    assert "Prairie View is now a site of Acme Homes" in [
        m["Subject"] for m in smtp.to("rival@example.org")
    ]
    assert re.search(
        "Boss Sample.*Manager.*Crew Sample.*Inspector", town.page("/crew", "rival").words
    )
    leave, boss = f"/sites/{town.site}/crew/leave-company", town.browser("boss")
    assert [send(who, leave).status_code for who in (rival, crew, boss)] == [403, 403, 302]
    assert not town.rows(CompanySite)
    assert sees(town, "crew")
    assert send(boss, ADD, sites=town.site).status_code == 302  # It was a mistake.


def test_a_new_site_joins_unless_its_box_is_cleared(town):
    make_company(town, sites={})
    ana = town.browser("ana")
    kept = ana.fill("/sites/new", name="Own barn", in_company=[]).location.rpartition("/")[2]
    joined = ana.fill("/sites/new", name="Oak Hill").location.rpartition("/")[2]
    assert [sees(town, "boss", kept), sees(town, "boss", joined)] == [False, True]
    assert sees(town, "ana", joined)
    assert "in_company" not in town.browser().form("/sites/new")


@pytest.mark.long
def test_removal_ends_every_way_in_and_tells_the_managers(town, smtp):
    make_company(town)
    town.start_work()
    ana, boss, site = town.browser("ana"), town.browser("boss"), f"/sites/{town.site}"
    ana.submit(f"{site}/crew", {"name": "Ana", "email": "ana@example.org"})
    shared = ana.submit(f"{site}/evidence", follow_redirects=True).page.code.text
    calendar = send(ana, "/account/calendar").page.code.text
    links = [url.removeprefix("http://log.example.org") for url in (shared, calendar)]
    assert all(b"Prairie" in town.stranger().get(link).data for link in links)
    send(boss, f"{PEOPLE}/{town.users['ana'].id}/remove")
    assert "Make a new one at: Prairie View" in boss.get(PEOPLE).words
    assert not any(b"Prairie" in town.stranger().get(link).data for link in links)
    assert ana.get("/api/v1/bundle").json["sites"] == []
    town.tick()
    assert any("in place of Ana" in text_of(m) for m in smtp.to("boss@example.org"))


def test_the_last_person_closes_the_company_and_keeps_its_sites(town):
    make_company(town, people=())
    boss, leave = town.browser("boss"), f"{PEOPLE}/{town.users['boss'].id}/remove"
    assert [send(boss, leave).status_code for _ in range(2)] == [302, 302]
    assert boss.get(PEOPLE).status_code == 403
    assert sees(town, "boss")
    assert not town.rows(CompanySite)


def transfer(town, email, **typed):
    town.clock.shift(3600)
    path = f"/sites/{town.site}/transfer"
    town.browser("designee").fill(path, permittee_name="Next", permittee_email=email, **typed)
    return town.entries("permit_transferred")[-1]["id"]


def test_a_transfer_takes_the_site_out_and_its_void_puts_it_back(town):
    make_company(town, sites={town.site: {"inspector": "ana", "town": "Elm", "client": "Oak"}})
    make_company(town, "Buyers", manager="rival", people=("cy",), sites={})
    before, paper = town.rows(CompanySite), transfer(town, "rival@example.org")
    assert [sees(town, who) for who in ("boss", "ana", "rival")] == [False, False, True]
    assert send(town.browser("rival"), ADD, sites=town.site).status_code == 302
    town.clock.shift(60)
    town.add("void", ref=paper, by="designee")
    assert [sees(town, who) for who in ("boss", "ana", "rival")] == [True, True, False]
    assert [one.model_dump() for one in town.rows(CompanySite)] == [before[0].model_dump()]


def test_a_misaddressed_permittees_company_loses_the_site(town):
    make_company(town, "Buyers", manager="rival", people=(), sites={})
    paper = transfer(town, "rival@example.org", keep_crew="y")
    assert send(town.browser("rival"), ADD, sites=town.site).status_code == 302
    town.add("permit_transferred", permittee_name="Next", permittee_email=CREW, corrects=paper)
    assert not sees(town, "rival")


def test_a_companys_list_touches_only_its_own_sites_and_nothing_of_the_citys(town):
    own = town.add_site(name="Oak Hill", parcel="A1")
    assert town.post(entry("permit_issued"), by="designee", site=own).status_code == 201
    make_company(town, sites={own: {"inspector": "ana"}})
    boss, heads = town.browser("boss"), {site.id: site.head for site in town.rows(Site)}
    listed = (
        "Site id,Site,Parcel,Inspector,Client,Permit issued\n"
        f"{town.site},Prairie View,,Ben,,\n,Oak Hill,A1,,Maple LLC,\n"
        ",Elm,,Zed,,\n,Ash,,Ben,,2026-05-01"
    )
    shown = boss.get(preview(boss, IMPORT, listed)).words
    assert "“Zed” is not among the company's people" in shown
    assert "Only a designee can record a permit" in shown
    bring_in(boss, IMPORT, listed)
    assert [client.name for client in town.rows(Client)] == ["Maple LLC"]
    assert len(town.rows(Assignment)) == len(town.rows(CompanySite)) == 2
    owner = "Site,Parcel,Owner's email\nOak Hill,A1,new@example.org"
    assert "Ask the city" in bring_in(boss, IMPORT, owner, "&differences=correct").words
    assert heads.items() < {site.id: site.head for site in town.rows(Site)}.items()
    assert town.browser("ana").get(IMPORT).status_code == 403
