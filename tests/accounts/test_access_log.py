import logging

import pytest
from sqlalchemy.exc import DBAPIError

from inspector.accounts import access_log
from inspector.core.runtime import utc_now
from inspector.models.tables import AccessEvent
from tests.accounts.test_accounts import NEW, sign_in
from tests.support.commands import succeed
from tests.support.town import CREW, PASSWORD
from tests.support.two_step import Enrolled
from tests.web.test_routes import everything

ADMIN, RIVAL = "admin@example.org", "rival@example.org"


@pytest.fixture
def news(town):
    """The events since it was last asked."""
    seen = {event.id for event in town.rows(AccessEvent)}

    def since():
        events = sorted(town.rows(AccessEvent), key=lambda event: event.id)
        fresh = [event for event in events if event.id not in seen]
        seen.update(event.id for event in fresh)
        return [(event.person, event.author, event.summary) for event in fresh]

    return since


def listed(client, **query):
    rows = client.get("/admin/access", query_string=query).page.select("tbody th")
    return [" ".join(row.text.split()) for row in rows]


def test_good_failed_and_throttled_sign_ins_are_recorded(town, news):
    sign_in(town.stranger())
    for _ in range(11):
        sign_in(town.stranger(), password="wrong")
    assert news() == [
        (CREW, CREW, "Signed in (A browser)"),
        *[(CREW, None, "Wrong password")] * 10,
        (CREW, None, "Turned away after too many tries"),
    ]
    assert {e.address for e in town.rows(AccessEvent) if e.kind == "sign_in"} == {"127.0.0.1"}


def test_a_password_typed_into_the_email_box_is_kept_nowhere(town, news, caplog):
    caplog.set_level(logging.DEBUG)
    sign_in(town.stranger(), "tr0ub@dor.and3", "hunter2hunter2")
    assert news() == [(None, None, "No such account")]
    (line,) = [record for record in caplog.records if record.msg == "access"]
    assert line.fields == {"kind": "wrong_password", "account": None, "address": "127.0.0.1"}
    assert [w for w in ("tr0ub", "hunter2") if w in repr(everything(town)) + caplog.text] == []


def test_strangers_can_add_only_so_much_in_a_day(town, news, monkeypatch):
    monkeypatch.setattr(access_log, "MOST_FOR_A_PERSON", 3)
    monkeypatch.setattr(access_log, "MOST_IN_ALL", 5)
    for email in [*(f"nobody{n}@example.org" for n in range(4)), *[CREW] * 3, RIVAL]:
        sign_in(town.stranger(), email, "wrong")
    recorded = news()
    assert [person for person, _, _ in recorded] == [None, None, None, CREW, CREW]
    assert ["More like it" in summary for *_, summary in recorded] == [0, 0, 1, 0, 1]
    sign_in(town.stranger())
    town.go("06-02 12:01")
    sign_in(town.stranger(), password="wrong")
    assert [summary for *_, summary in news()] == ["Signed in (A browser)", "Wrong password"]


def test_an_admins_changes_name_the_admin_and_a_refused_one_leaves_nothing(town, news):
    admin, rival = town.browser("admin"), f"/admin/people/{town.users['rival'].id}"
    news()
    admin.submit(rival, {"name": "Rival Sample", "role": "city", "admin": "y", "active": "y"})
    admin.submit(rival, {"name": "Riva", "role": "city"})
    admin.submit(f"/admin/people/{town.users['admin'].id}", {"name": "A", "role": "city"})
    admin.fill("/admin/settings/airport", airport="JVL")
    assert news() == [
        (RIVAL, ADMIN, "Role changed from contractor to city staff and admin"),
        (RIVAL, ADMIN, "Name changed from “Rival Sample” to “Riva”"),
        (RIVAL, ADMIN, "Role changed from city staff and admin to city staff"),
        (RIVAL, ADMIN, "Access changed from on to off"),
        (None, ADMIN, "Setting changed: the fallback airport, JVL"),
    ]


def test_crews_tokens_and_links_are_recorded(town, news):
    crew, staff, site = town.browser(), town.browser("staff"), f"/sites/{town.site}"
    news()
    crew.submit(f"{site}/crew", {"name": "R", "email": RIVAL})
    crew.submit(f"{site}/crew/{town.users['rival'].id}/remove", page=site + "/crew")
    crew.submit("/account/tokens", {"label": "Script"})
    crew.submit(crew.get("/account").page.select_one("[action*=revoke]")["action"], page="/account")
    crew.submit(f"{site}/rain/logger", {"label": "Gauge"})
    crew.submit(f"{site}/evidence")
    staff.submit(f"{site}/evidence", {"revoke": "1"})
    assert news() == [
        (RIVAL, CREW, f"Added to the crew of Prairie View ({town.site})"),
        (RIVAL, CREW, f"Removed from the crew of Prairie View ({town.site})"),
        (CREW, CREW, "API token “Script” made"),
        (CREW, CREW, "API token “Script” revoked"),
        (CREW, CREW, f"Rain logger's token “Gauge” for site {town.site} made"),
        (CREW, CREW, f"Regulator's link for site {town.site} made"),
        (CREW, "staff@example.org", f"Regulator's link for site {town.site} revoked"),
    ]


def test_passwords_and_second_factors_are_recorded(town, news):
    crew = Enrolled(town, "crew")
    crew.sign_in(crew.wrong_code())
    crew.client.submit("/account/password", NEW | {"current": PASSWORD, "code": crew.next_code()})
    assert [summary for *_, summary in news() if not summary.startswith("Signed in")] == [
        "Two-step sign-in was turned on",
        "Wrong two-step code",
        "Password changed",
    ]


def test_the_command_line_is_recorded_as_itself(town, news, monkeypatch):
    monkeypatch.setenv("USER", "pat")
    town.browser("admin").get("/")
    news()
    succeed("user", "add", kit := "kit@example.org", "--name", "Kit", "--role", "city", "--admin")
    succeed("token", kit)
    assert news() == [
        (kit, "pat at the command line", "Account made for Kit, as city staff and admin"),
        (kit, "pat at the command line", "Link for choosing a password made"),
        (kit, "pat at the command line", "API token “From the command line” made"),
    ]


@pytest.mark.parametrize(
    "statement", ["UPDATE access_events SET author = 'x'", "DELETE FROM access_events"]
)
def test_the_database_refuses_to_alter_the_record(town, statement):
    with (
        pytest.raises(DBAPIError, match="append-only"),
        town.runtime.database.engine.begin() as connection,
    ):
        connection.exec_driver_sql(statement)


def test_an_admin_filters_and_pages_through_the_record(town):
    town.go("06-02 23:30")
    sign_in(town.stranger(), password="wrong")
    town.go("06-03 00:30")
    with town.runtime.database.write() as db:
        for number in range(51):
            access_log.record(db, "crew", town.users["rival"], f"Change {number}", utc_now())
    admin = town.browser("admin")
    assert listed(admin, topic="failed") == ["Wrong password Failed"]
    assert listed(admin, **{"from": "2026-06-02", "to": "2026-06-02"}) == ["Wrong password Failed"]
    assert listed(admin, q="ADMIN@", topic="sign_in") == ["Signed in (A browser)"]
    assert listed(admin, q="%") == []
    assert listed(admin, topic="crew") == [f"Change {number}" for number in range(50, 0, -1)]
    assert listed(admin, topic="crew", page=2) == ["Change 0"]


def test_people_see_their_own_sign_ins_alone(town):
    elsewhere = town.stranger()
    elsewhere.environ_base["REMOTE_ADDR"] = "127.0.0.9"
    sign_in(elsewhere, password="wrong")
    assert "Wrong password12:00 PM today, from 127.0.0.9" in town.browser().get("/account").words
    assert "127.0.0.9" not in town.browser("rival").get("/account").words


def test_failures_do_not_push_a_good_sign_in_off_the_account_page(town):
    crew, elsewhere = town.browser(), town.stranger()
    elsewhere.environ_base["REMOTE_ADDR"] = "127.0.0.9"
    sign_in(elsewhere)
    for _ in range(9):
        sign_in(town.stranger(), password="wrong")
    words = crew.get("/account").words
    assert (words.count("Wrong password"), words.count("from 127.0.0.9")) == (5, 1)


def test_a_transfer_records_who_left_the_crew(town, news):
    designee = town.browser("designee")
    news()
    designee.fill(f"/sites/{town.site}/transfer", permittee_name="Next Sample")
    assert news() == [
        (CREW, "designee@example.org", f"Removed from the crew of Prairie View ({town.site})")
    ]
