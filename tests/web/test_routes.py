"""Every route, as a stranger, as another site's contractor, and with bad input."""

import io
import re
from urllib.parse import quote

import pytest

from inspector.duties.recipients import CREW_TOPICS
from inspector.models.tables import Site
from inspector.web import assets
from tests.support.companies import make_company
from tests.support.permits import APPLICATION, Applicant
from tests.support.town import digest, jpeg

PUBLIC = {
    "static",
    "health.healthz",
    "api.openapi",
    "auth.sign_in",
    "auth.forgot",
    "auth.choose_password",
    "auth.first_run",
    "calendar.feed",
    "layers.feed",
    "notifications.stop_texts",
    "language.choose",
    "phone.manifest",
    "phone.script",
    "phone.worker",
    "status.order",
    "registration.start",
    "registration.confirm",
    "acceptance.by_link",
    "acceptance.permit",
    "owner_link.page",
    "owner_link.photo",
    "paper_recipient.page",
    "paper_sheet.send",
    "repair_link.page",
    "repair_link.opened",
    "repair_link.report",
    "repair_link.put_photo",
    "repair_link.photo",
    "repair_link.place",
    "resident_form.page",
    "resident_form.thanks",
    "shared.log",
    "shared.photo",
    "shared.printed",
    "shared.report",
    "stop_summary.page",
}
# An upload that is waiting, a link, or an inspection.
NEED_MORE = (
    "gauge_files.preview",
    "imports.check_inspections",
    "evidence.sign",
    "evidence.residents_sign",
    "log.report",
)
NEED_MORE += ("lots.one", "lots.correct")  # A lot, which tests/lots has.
DRAFT = "d" * 32
CITY_ONLY = (
    *("facilities", "facility"),
    *("newcomers", "records", "release", "paper_log"),
    *("casework", "transfers", "complaints", "orders", "city_gauge"),
    *("report", "paper_contacts", "residents", "review", "storm", "today"),
)
NASTY = ["", "\0", "<b>'\"%_\\", "x" * 5000, "9" * 30, "-1", "../..", "é\n\r✓"]


def routes(town, **changed):
    values = {
        "site_id": town.site,
        "sha256": digest(jpeg()),
        "seq": 1,
        "version": assets.version(),
        "name": "form",
        "language": "es",
        "kind": "defect",
        "secret": "guess",
        "filename": "style.css",
        "user_id": town.users["crew"].id,
        "credential_id": 1,
        "message_id": 1,
        "draft_id": DRAFT,
        "reading_id": DRAFT,
        "listed": "sites",
        "form": "csv",
        "sheet": "notice",
        "part": "js",
        "place": town.site,
        "code": "0" * 20,
        "rule_id": "whitewater.weekly",
        "book_id": "whitewater",
        "application_id": APPLICATION,
        "key": "summary",
        "number": 1,
        "link_id": 1,
        "report_id": DRAFT,
        "document_kind": "qualification",
        "client_id": 1,
        "request_id": DRAFT,
    }
    for rule in town.app.url_map.iter_rules():
        path = re.sub(r"<(?:[^>]*:)?(\w+)>", lambda m: str((values | changed)[m[1]]), rule.rule)
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            yield rule, method, path


def is_the_citys(rule):
    return rule.endpoint.partition(".")[0] in CITY_ONLY


def everything(town):
    tables = [table for table in Site.metadata.sorted_tables if table.name != "credentials"]
    with town.runtime.database.engine.connect() as connection:
        return {
            table.name: sorted(map(repr, connection.execute(table.select()))) for table in tables
        }


def token_of(client):
    return {"X-CSRFToken": client.get("/forgot").page.select_one("[name=csrf_token]")["value"]}


@pytest.fixture
def town(town):
    town.put_photo(jpeg())
    town.add("violation_notice", note="A private matter", photos=[digest(jpeg())])
    town.add("defect", note="A private matter", photos=[digest(jpeg())])
    staff, site = town.browser("staff"), f"/sites/{town.site}"
    secrets = {"words": "Secret words", "files": (io.BytesIO(jpeg("pink")), "secret.jpg")}
    complaint = {"complainant": "Secret name", "contact": "Secret phone", **secrets}
    order = {"id": DRAFT, "grounds": "no_permit", "note": "Secret draft", "lifts": "A permit"}
    assert staff.fill(f"{site}/complaint", **complaint).status_code == 302
    assert staff.fill(f"{site}/city", words="Secret note").status_code == 302
    assert staff.fill(f"{site}/orders/new", **order).status_code == 302
    Applicant(town, "stormwater", name="Prairie Pond").submit()
    town.tick()
    return town


def test_a_stranger_gets_in_nowhere(town):
    stranger, before = town.stranger(), everything(town)
    headers = token_of(stranger)
    for rule, method, path in routes(town):
        reply = stranger.open(path, method=method, headers=headers)
        assert b"Prairie" not in reply.data
        if rule.endpoint in PUBLIC:
            assert reply.status_code in (200, 404, 422), path
        elif path.startswith("/api/"):
            assert reply.status_code == 401, path
        else:
            assert reply.location.startswith("/sign-in"), path
    assert everything(town) == before


def test_another_sites_contractor_sees_and_changes_nothing(town):
    rival, before = town.browser("rival"), everything(town)
    headers, own_mail = token_of(rival), {"topics": list(CREW_TOPICS)}
    for rule, method, path in routes(town):
        if rule.endpoint != "auth.sign_out":
            reply = rival.open(
                path,
                method=method,
                headers=headers,
                query_string={"site": town.site},
                data=own_mail,
            )
            assert not re.search(rb"Prairie|private matter|crew@", reply.data), path
            named = rule.arguments & {"site_id", "application_id"}
            if named or rule.endpoint in ("api.bundle", "account.revoke"):
                assert reply.status_code == 404, path
            elif path.startswith("/admin"):
                assert reply.status_code == 403, path
    after = everything(town)
    earlier, recorded = set(before.pop("access_events")), set(after.pop("access_events"))
    assert after == before
    assert earlier <= recorded
    assert all(event.count("'rival@example.org'") == 2 for event in recorded - earlier)


@pytest.mark.long
@pytest.mark.parametrize("who", ["rival", "staff"])
def test_a_company_is_hidden_from_another_and_from_the_city(town, who):
    about = {"inspector": "ana", "town": "Hushville", "client": "Hush Client"}
    make_company(town, "Hush Homes", people=("ana", "crew"), sites={town.site: about})
    own = town.add_site(by="rival", name="Elm Court")
    make_company(town, "Rival Homes", manager="rival", people=(), sites={own: {}})
    client, before = town.browser(who), everything(town)
    headers, ana = token_of(client), town.users["ana"].id
    named = {"site": town.site, "sites": town.site, "client": 1, "accept": 1}
    named |= dict.fromkeys(("inspector", "whose", "person"), ana)
    for rule, method, path in routes(town, user_id=ana):
        of_company = path.startswith(("/company", "/account/company"))
        if rule.endpoint == "auth.sign_out" or not (who == "rival" or of_company):
            continue
        data = named | {"topics": list(CREW_TOPICS)}
        reply = client.open(path, method=method, headers=headers, query_string=named, data=data)
        assert not re.search(rb"Prairie|Hush|private matter|Ana Sample|ana@", reply.data), path
        if who == "staff":
            assert reply.status_code == 403, path
        elif "site_id" in rule.arguments:
            assert reply.status_code == 404, path
    after = everything(town)
    assert {name for name in after if after[name] != before[name]} <= {"access_events"}


def test_the_sites_own_crew_does_reach_those_routes(town):
    crew = town.browser()
    query = {"key": town.duties()[0]["key"], "id": town.entries()[0]["id"]}
    for rule, method, path in routes(town):
        staged = rule.endpoint in NEED_MORE
        if "site_id" in rule.arguments and method == "GET" and not (is_the_citys(rule) or staged):
            assert crew.get(path, query_string=query, follow_redirects=True).status_code == 200, (
                path
            )


def test_the_sites_own_crew_learns_of_no_complainant_note_or_draft(town, smtp):
    town.tick("06-02 07:00")
    town.add_user("boss", role="contractor", admin=True)
    town.browser().submit(f"/sites/{town.site}/crew", {"name": "B", "email": "boss@example.org"})
    query = {"site": town.site, "key": town.duties()[0]["key"], "id": town.entries()[0]["id"]}
    hidden = digest(jpeg("pink"))
    for crew in (town.browser(), boss := town.browser("boss")):
        headers = token_of(crew)
        for rule, method, path in routes(town, sha256=hidden):
            if method == "GET" or is_the_citys(rule):
                reply = crew.open(path, method=method, query_string=query, headers=headers)
                assert not re.search(f"Secret|complaint of|{hidden}".encode(), reply.data), path
                anothers = "application_id" in rule.arguments and crew is boss
                assert reply.status_code == (404 if anothers else 403) or not is_the_citys(rule), (
                    path
                )
                assert reply.status_code in (403, 404) or "sha256" not in rule.arguments, path
    assert smtp.to("staff@example.org")
    assert not [message for message in smtp.messages if "Secret" in message.as_string()]
    seen = town.page("/city", by="staff").words
    assert [w for w in ("words", "name", "phone", "note") if f"Secret {w}" not in seen] == []
    assert town.page(f"/city/photos/{hidden}?original", by="staff").data == jpeg("pink")


def test_nothing_changes_without_a_csrf_token_or_by_merely_opening_a_page(town):
    admin, before = town.browser("admin"), everything(town)
    for _, method, path in routes(town):
        reply = admin.open(path, method=method, data={"name": "Forged", "email": "a@example.org"})
        assert method == "GET" or reply.status_code in (400, 403), path
    assert everything(town) == before


def test_a_token_opens_the_api_alone_and_a_bad_one_is_not_saved_by_a_cookie(town):
    assert town.api().get("/").location.startswith("/sign-in")
    reply = town.browser().get("/api/v1/sites", headers={"Authorization": "Bearer wrong"})
    assert reply.status_code == 401


@pytest.mark.long
@pytest.mark.parametrize("nasty", NASTY, ids=range(len(NASTY)))
def test_no_bad_input_is_a_server_error(town, nasty):
    town.add_user("chief", role="city", designee=True, admin=True)
    admin = town.browser("chief")
    headers = token_of(admin)
    query = dict.fromkeys(
        ("q", "page", "key", "id", "after", "site", "standing", "next", "saved"), nasty
    )
    query |= dict.fromkeys(("concern", "year", "month", "count", "address", "from", "to"), nasty)
    query |= {"topic": nasty}
    quoted = quote(nasty, safe="")
    in_path = dict.fromkeys(("sha256", "seq", "kind", "secret", "user_id", "message_id"), quoted)
    in_path |= dict.fromkeys(
        ("draft_id", "reading_id", "rule_id", "book_id", "place", "code"), quoted
    )
    asked = [*routes(town), *routes(town, **in_path), *routes(town, site_id=quoted)]
    for (method, path), rule in {(method, path): rule for rule, method, path in asked}.items():
        if rule.endpoint != "auth.sign_out":
            form = admin.get(path) if method == "POST" else None
            names = form.tree.xpath("//main//@name") if form and form.is_page else ()
            typed = dict.fromkeys(names, nasty)
            typed.pop("csrf_token", None)
            reply = admin.open(path, method=method, query_string=query, data=typed, headers=headers)
            assert reply.status_code < 500, path


def test_the_api_description_covers_every_route_and_resolves(town):
    reply = town.stranger().get("/api/v1/openapi.json")
    described = sum(len(methods) for methods in reply.json["paths"].values())
    assert described == sum(path.startswith("/api/") for _, _, path in routes(town))
    assert "post" in reply.json["paths"]["/sites/{site}/entries"]
    named = set(re.findall(r"#/components/schemas/([\w-]+)", reply.text))
    assert "Inspection" in named
    assert named <= set(reply.json["components"]["schemas"])


def test_the_api_pages_through_sites(town, monkeypatch):
    monkeypatch.setattr("inspector.web.api.routes.SITES_PER_PAGE", 2)
    expected = sorted([town.site, town.add_site(), town.add_site()])
    town.add_site(by="rival")
    first = town.api().get("/api/v1/sites").json
    second = town.api().get(first["next"]).json
    assert [site["id"] for site in first["sites"] + second["sites"]] == expected
    assert second["next"] is None
