"""What must go on, and who must be told, when sites and companies change hands."""

from urllib.parse import urlsplit

from inspector.models.tables import Client, CompanyPerson, CompanySite, User
from tests.companies.test_manager_pages import texts
from tests.companies.test_membership import ADD, FORM, IMPORT, PEOPLE, sees, send, transfer
from tests.reports.test_printing import shared_link
from tests.support.companies import make_company
from tests.support.logs import entry, iso
from tests.support.mail import link_in
from tests.support.repair_links import Holder
from tests.support.tables import preview
from tests.support.town import PASSWORD, digest, jpeg

ASSIGN, CLIENTS = "/company/assign", "/company/clients"


def reassign(town, who):
    town.clock.shift(60)
    town.browser("boss").submit(ASSIGN, {"sites": town.site, "inspector": town.users[who].id})


def logger_of(town, who):
    """Return a function that posts a reading with a token that someone made."""
    made = town.browser(who).submit(f"/sites/{town.site}/rain/logger", {"label": "Trailer"})
    headers = {"Authorization": f"Bearer {made.page.select_one('.secret').text}"}
    body = {"readings": [{"start": iso("06-01 09:00"), "end": iso("06-01 09:15"), "inches": 0}]}
    return lambda site=town.site: (
        (
            town.stranger().post(f"/api/v1/sites/{site}/readings", json=body, headers=headers)
        ).status_code
    )


def test_a_logger_outlasts_its_makers_assignment_but_not_the_companys_hold(town):
    other = town.add_site(name="Oak Hill")
    make_company(town, sites={town.site: {"inspector": "ana"}, other: {"inspector": "ana"}})
    post, boss = logger_of(town, "ana"), town.browser("boss")
    reassign(town, "ben")
    assert (sees(town, "ana"), post(), post(other)) == (False, 201, 404)
    send(boss, f"/sites/{town.site}/crew/leave-company")
    assert "so it has stopped" in boss.get("/").words
    assert post() == 404


def test_work_signed_during_an_assignment_still_arrives_after_it(town):
    make_company(town, people=("ana", "ben", "cy"))
    first, photo = town.add("work", by="ana"), jpeg()
    unsent = entry("defect", "06-01 12:00", note="Fence down.", photos=[digest(photo)])
    reassign(town, "ben")
    assert town.post(unsent, by="cy").status_code == 404
    assert town.post(unsent, by="ana").status_code == 201
    assert town.put_photo(photo, by="ana").status_code == 201
    assert town.post(entry("void", ref=first), by="ana").status_code == 403
    assert not sees(town, "ana")
    town.go("06-15 12:02")
    assert town.post(entry("work"), by="ana").status_code == 404


def test_leaving_the_company_ends_sending_too(town):
    make_company(town)
    town.clock.shift(60)
    send(town.browser("boss"), f"{PEOPLE}/{town.users['ana'].id}/remove")
    assert town.post(entry("work"), by="ana").status_code == 404


def test_a_transfer_ends_the_regulators_link_unless_the_crew_stays(town):
    link = shared_link(town)
    transfer(town, "rival@example.org", keep_crew="y")
    assert town.stranger().get(link).status_code == 200
    town.go("06-03 12:00")
    transfer(town, "next@example.org")
    assert town.stranger().get(link).status_code == 404


def test_a_repair_link_outlasts_its_senders_assignment_and_tells_the_new_inspector(town, smtp):
    make_company(town)
    town.start_work()
    town.add("defect", note="Fence down")
    ana = town.browser("ana")
    shown = ana.get(ana.fill("/repairs").location).page.select_one("code.secret").text
    holder = Holder(town, urlsplit(shown).path)
    reassign(town, "ben")
    holder.fix()
    town.tick()
    assert [m["To"] for m in smtp.take() if "to check" in m["Subject"]] == ["ben@example.org"]
    send(town.browser("boss"), f"{PEOPLE}/{town.users['ana'].id}/remove")
    assert "Fence down" not in holder.page().words


def test_an_admin_who_turns_off_the_only_manager_chooses_the_next(town):
    make_company(town)
    admin, path = town.browser("admin"), f"/admin/people/{town.users['boss'].id}"
    assert "successor" not in admin.get(f"/admin/people/{town.users['ana'].id}").text
    off = {"name": "Boss Sample", "role": "contractor"}
    for nobody in ("", town.users["rival"].id):
        refused = admin.submit(path, off | {"successor": nobody})
        assert "Choose who takes over" in refused.words
    assert texts(refused, "#successor option") == ["Choose", "Ana Sample", "Ben Sample"]
    assert admin.submit(path, off | {"successor": town.users["ben"].id}).status_code == 302
    assert [user.name for user in town.rows(User) if not user.active] == ["Boss Sample"]
    assert [town.browser(who).get(ASSIGN).status_code for who in ("ana", "ben")] == [403, 200]


def test_an_invited_person_who_became_staff_cannot_join(town, smtp):
    make_company(town, people=(), sites={})
    town.browser("boss").submit(PEOPLE, {"people": "Al al@example.org"})
    town.tick()
    (al,) = (user for user in town.rows(User) if user.name == "Al")
    staff = {"name": "Al", "role": "city", "active": "y"}
    town.browser("admin").submit(f"/admin/people/{al.id}", staff)
    chosen = town.stranger().fill(link_in(smtp.to(al.email)[0]), password=PASSWORD)
    assert chosen.status_code == 302
    assert sum(bool(person.joined) for person in town.rows(CompanyPerson)) == 1


def test_a_company_is_told_when_an_owner_takes_its_site_out(town, smtp):
    town.browser().submit(f"/sites/{town.site}/crew", {"name": "R", "email": "rival@example.org"})
    town.change_site("crew", owner_email="rival@example.org")
    make_company(town)
    send(town.browser("rival"), f"/sites/{town.site}/crew/leave-company")
    town.tick()
    told = {m["To"] for m in smtp.take() if "no longer a site of" in m["Subject"]}
    assert told == {"ana@example.org", "boss@example.org"}


def test_removing_someone_says_where_they_still_get_mail(town):
    town.change_site("crew", backup_email="ana@example.org")
    make_company(town)
    boss = town.browser("boss")
    send(boss, f"{PEOPLE}/{town.users['ana'].id}/remove")
    assert "until you change their details: Prairie View" in boss.get(PEOPLE).words


def test_whoever_closes_a_company_can_bring_its_sites_into_another(town):
    make_company(town, people=())
    boss = town.browser("boss")
    send(boss, f"{PEOPLE}/{town.users['boss'].id}/remove")
    boss.fill(FORM, company_name="Acme Again")
    assert send(boss, ADD, sites=town.site).status_code == 302


def test_a_new_client_inherits_nothing_from_a_removed_one(town):
    make_company(town, sites={town.site: {"client": "Oak"}})
    boss, paper = town.browser("boss"), transfer(town, "rival@example.org")
    remove = f"{CLIENTS}/{town.rows(Client)[0].id}/remove"
    send(boss, remove, name="Oak")
    boss.fill(CLIENTS, name="Elm")
    assert send(boss, remove, name="Oak").status_code == 404  # From an older tab.
    town.add("void", ref=paper, by="designee")
    assert [one.client_id for one in town.rows(CompanySite)] == [None]


def test_no_way_of_adding_a_client_passes_the_limit(town, monkeypatch):
    monkeypatch.setattr("inspector.companies.sites.MOST_CLIENTS", 2)
    make_company(town, sites={town.site: {"client": "Oak"}})
    boss = town.browser("boss")
    shown = boss.get(preview(boss, IMPORT, "Site,Client\nAsh,OAK\nBay,Elm\nCob,elm\nDale,Yew"))
    assert shown.words.count("at most 2 clients") == 1
    typed = [boss.submit(ASSIGN, {"sites": town.site, "client": n}) for n in ("Elm", "Yew", "oak")]
    assert [reply.status_code for reply in typed] == [302, 422, 302]
    assert len(town.rows(Client)) == 2


def test_no_lapse_counts_against_someone_who_had_not_joined(town):
    company = make_company(town, people=(), sites={town.site: {}})
    boss, rival = town.browser("boss"), town.users["rival"]
    town.start_work()
    boss.submit(PEOPLE, {"people": f"Rival {rival.email}"})
    reassign(town, "rival")
    town.tick("06-10 12:00")

    def blamed():
        page = boss.get("/company/figures?from=2026-06-02")
        return [row.split()[0] for row in texts(page, "#by-person li")]

    assert blamed() == ["Nobody"]
    send(town.browser("rival"), f"{FORM}/answer", decline=company)
    assert blamed() == ["Nobody"]


def test_rain_that_may_have_been_enough_is_not_shown_as_owing_none(town):
    site = town.add_site(name="Gauge Hill", latitude=None, longitude=None)
    town.start_work(site=site)
    make_company(town, sites={site: {"inspector": "ana"}})
    for start, end in (("06-02 07:00", "06-03 07:00"), ("06-03 07:00", "06-04 07:00")):
        town.go(end)
        town.add("gauge", end, inches="0.3", start=iso(start), site=site)
    storm = town.browser("boss").get("/company/storm")
    assert texts(storm, ".person > summary") == ["Ana Sample May owe an inspection"]


def test_an_inspector_has_the_companys_sites_and_people_as_tabs(town):
    make_company(town)
    ana = town.browser("ana")
    assert ana.get("/").page.select_one("nav.main a[href^='/company']")["href"] == "/company"
    storm = ana.get("/company/storm")
    assert texts(storm, "nav.tabs a") == ["Sites", "People"]
    assert texts(storm, "nav.tabs [aria-current]") == ["Sites"]
    for far in ("to=0001-01-02", "from=0001-01-01&to=9999-12-31"):
        assert town.browser("boss").get(f"/company/figures?{far}").status_code < 500
