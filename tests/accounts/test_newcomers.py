"""Someone who registers themselves is limited until the city has dealt with them."""

import io
from urllib.parse import urlsplit

import pytest

from inspector.accounts import credentials
from inspector.accounts.users import find_user
from inspector.core import quotas
from inspector.core.runtime import utc_now
from inspector.models.database import upgrade
from inspector.models.tables import Message, Photo, Site, User
from tests.support.companies import make_company
from tests.support.logs import entry
from tests.support.mail import link_in
from tests.support.permits import Applicant
from tests.support.repair_links import Holder
from tests.support.tables import bring_in, preview
from tests.support.town import CREW, OWNER, PASSWORD, PERMITTEE, jpeg, pdf

EDEN, NOA, ASK = "eden@example.org", "noa@example.org", "Ask the city to lift your limits"


def join(town, smtp, name):
    """Follow the latest link that was mailed to someone, and choose a password."""
    town.tick()
    client, email = town.stranger(), f"{name}@example.org"
    assert client.fill(link_in(smtp.to(email)[-1]), name=name, password=PASSWORD).status_code == 302
    with town.runtime.database.write() as db:
        user = town.users[name] = find_user(db, email)
        town.tokens[name] = credentials.issue(db, "token", user.id, utc_now())
    return client


@pytest.fixture
def town(town, smtp):
    """Eden has registered, and opened a site."""
    town.browser("admin").submit("/admin/settings/registration", {"open": "yes"}, page="/account")
    town.stranger().submit("/register", {"email": EDEN})
    town.eden, town.known_site = join(town, smtp, "eden"), town.site
    town.site = town.add_site("eden", name="Cheap Pills")
    return town


@pytest.fixture
def allow(monkeypatch):
    def set_limits(**most):
        for kind, amount in most.items():
            monkeypatch.setitem(quotas.MOST, kind, amount)

    return set_limits


def invite(client, site, email):
    return client.fill(f"/sites/{site}/crew", name="Someone", email=email)


def limited(town):
    return {user.email for user in town.rows(User) if user.quota_id}


def test_a_photo_over_the_limit_is_refused_with_a_reason_and_taken_once_staff_lift_it(town, allow):
    allow(files=2**18)
    assert town.put_photo(jpeg("red"), by="eden").status_code == 201
    refused = town.put_photo(jpeg("blue"), by="eden")
    # A phone keeps what gets a 403, and shows the detail.
    assert (refused.status_code, ASK in refused.json["detail"]) == (403, True)
    for path in ("plan", "rain/files"):
        sent = {"file": (io.BytesIO(pdf(1)), "a.pdf")}
        assert ASK in town.eden.submit(f"/sites/{town.site}/{path}", sent, page="/account").words
    town.add("defect", by="eden")
    assert len(town.rows(Photo)) == 1
    staff = town.browser("staff")
    assert "1 new account at a limit" in staff.get("/today").words
    row = staff.get("/new-accounts").page.select_one("main .row")
    staff.submit(row.form["action"], page="/account")
    assert town.put_photo(jpeg("blue"), by="eden").status_code == 201
    assert "Nobody is limited" in staff.get("/new-accounts").words
    assert "at a limit" not in staff.get("/today").words


def test_someone_who_can_send_nothing_more_can_still_sign_out(town, allow):
    allow(forms=0)
    assert town.post(entry("defect"), by="eden").status_code == 403
    assert town.eden.submit("/sign-out", page="/account").status_code == 302
    assert town.post(entry("defect"), site=town.known_site).status_code == 201


def test_invited_people_share_the_limits_unless_they_register_themselves(town, smtp, allow):
    allow(messages=2, sites=1, applications=0, imports=0)
    for email in (NOA, "ida@example.org"):
        assert invite(town.eden, town.site, email).status_code == 302
    noa = join(town, smtp, "noa")
    assert ASK in invite(noa, town.site, "more@example.org").words
    assert ASK in noa.get("/sites/new").words
    assert ASK not in town.browser().get("/sites/new").words
    assert ASK in noa.fill("/sites/new", name="Another").words
    storm = "Time,Rain (in)\n2026-06-01 08:00,0\n2026-06-01 09:00,0.2\n"
    assert ASK in bring_in(noa, f"/sites/{town.site}/rain/files", storm).words
    assert ASK in noa.fill("/applications/new", permit="erosion", basis="new").words
    assert len(town.rows(Site)) == 2
    listed = town.browser("staff").get("/new-accounts").page
    assert [pill.text.strip() for pill in listed.select(".pill")][:2] == [
        "1 of 1 sites",
        "2 of 2 messages",
    ]
    town.stranger().submit("/register", {"email": "ida@example.org"})
    assert invite(join(town, smtp, "ida"), town.site, "more@example.org").status_code == 302


def test_their_words_reach_no_subject_and_their_site_reminds_nobody_unasked(town, smtp):
    make_company(town, "Cheap Pills", manager="eden", people=(), sites={})
    assert town.eden.fill("/company/people", people="Ida, ida@example.org").status_code == 302
    for email in (NOA, CREW):
        invite(town.eden, town.site, email)
    town.add("work_started", "06-01 07:00", by="eden")
    town.tick()
    town.tick("06-12 12:00")

    def told():
        return {one.recipient for one in town.rows(Message) if "Cheap Pills" in one.subject}

    assert (told(), len(smtp.to(NOA)), len(smtp.to("ida@example.org"))) == ({EDEN}, 1, 1)
    town.eden.fill("/company/clients", name="Anyone")
    summary = {"name": "Anyone", "emails": OWNER, "summary_on": "y"}
    assert ASK in town.eden.fill("/company/clients/1", **summary).words
    town.browser("staff").submit(f"/new-accounts/{town.users['eden'].id}/lift", page="/account")
    town.tick("06-12 12:05")
    assert told() >= {NOA, CREW, OWNER, PERMITTEE}


def test_a_repair_link_draws_on_its_senders_limits(town, allow):
    town.add("defect", by="eden")
    page = town.eden.fill("/repairs").location
    holder = Holder(town, urlsplit(town.eden.get(page).page.select_one("code.secret").text).path)
    allow(files=0, messages=0)
    assert ASK in town.eden.submit(page, {"to": NOA}).words
    assert (holder.report().status_code, holder.put().status_code) == (204, 403)


def test_mail_to_staff_stops_at_its_limit_and_the_entry_is_kept(town, allow):
    allow(staff_mail=1)
    for _ in range(2):
        town.add("notice", about="start", send=True, by="eden")
    to_staff = [one for one in town.rows(Message) if one.recipient == "designee@example.org"]
    assert sorted(one.state for one in to_staff) == ["dropped", "waiting"]
    assert "Notice" in to_staff[0].subject
    assert "Pills" not in to_staff[0].subject


def given_a_companys_site(town):
    make_company(town, manager="eden", people=(), sites={town.known_site: {}})
    town.add("defect", by="eden", site=town.known_site)


@pytest.mark.parametrize(
    "dealing",
    [
        lambda town: town.add("permit_issued", by="designee"),
        lambda town: Applicant(town, "erosion", by="eden").all_the_way(),
        lambda town: invite(town.browser("staff"), town.known_site, EDEN),
        lambda town: invite(town.browser(), town.known_site, EDEN),
        given_a_companys_site,
    ],
)
def test_any_dealing_lifts_the_limits_of_a_newcomer_and_their_people(town, dealing):
    invite(town.eden, town.site, NOA)
    assert limited(town) == {EDEN, NOA}
    dealing(town)
    assert (limited(town), {site.quota_id for site in town.rows(Site)}) == (set(), {None})


def test_inviting_someone_whom_the_city_knows_lifts_nothing(town):
    for email in (NOA, CREW):
        invite(town.eden, town.site, email)
    invite(town.browser("staff"), town.known_site, NOA)
    town.add("defect", by="eden")
    assert limited(town) == {EDEN}


def test_lifting_an_invitees_limits_frees_their_own_site_and_says_whose_stay(town, smtp):
    invite(town.eden, town.site, NOA)
    join(town, smtp, "noa")
    town.add_site("noa", name="Noa's Own")
    staff = town.browser("staff")

    def lift(name):
        path = f"/new-accounts/{town.users[name].id}/lift"
        return staff.submit(path, page="/account", follow_redirects=True).words

    assert "has no limits now. eden, who invited them, still does." in lift("noa")
    assert limited(town) == {EDEN}
    assert [site.name for site in town.rows(Site) if site.quota_id] == ["Cheap Pills"]
    assert "still does" not in lift("eden")


def test_an_imports_preview_offers_only_what_the_limits_allow(town, allow):
    allow(sites=3, imports=1)
    make_company(town, manager="eden", people=(), sites={})
    path = "/company/assign/import"
    check = preview(town.eden, path, "Name,Parcel\nAsh,P-1\nElm,P-2\nOak,P-3\n")
    shown = town.eden.get(check)
    (refused,) = shown.page.select(".faults tbody tr")
    assert ("Import 2 sites" in shown.words, refused.th.text) == (True, "Row 4")
    assert "A new account may have 3 sites." in refused.text
    done = town.eden.post(check, data=town.eden.form(check), follow_redirects=True)
    assert ("Imported 2 sites." in done.words, len(town.rows(Site))) == (True, 4)
    allow(sites=4)
    for page in (path, check):
        words = town.eden.get(page).words
        assert ("may import 1 files" in words, "Import 1 site" in words) == (True, False)


def test_an_upgrade_limits_only_accounts_that_made_themselves_and_are_unused(places):
    places.move()
    with places.database().write() as db:
        upgrade(connection := db.connection(), "0031")
        run = connection.exec_driver_sql
        for number, (name, author) in enumerate([("a", "a"), ("b", "b"), ("c", "staff")], 1):
            run(f"""INSERT INTO users (id, email, name, role, designee, admin, active, muted,
                created) VALUES ({number}, '{name}', '', 'contractor', false, false, true, '[]',
                '2026-01-01')""")
            run(f"""INSERT INTO access_events (at, kind, person, author, summary)
                VALUES ('2026-01-01', 'account', '{name}', '{author}', 'Account made for X')""")
        run("""INSERT INTO applications (id, permit, project, applicant_id, state, updated, answers,
            version, name) VALUES ('x', 'erosion', 'x', 2, 'draft', '2026-01-01', '{}', 0, '')""")
        upgrade(connection, "head")
        assert list(run("SELECT quota_id FROM users ORDER BY id").scalars()) == [1, None, None]
