"""The maps' background, and a position's time zone."""

import sys

import pytest

from inspector.accounts.setup import setup_path
from inspector.core.runtime import utc_now
from inspector.models.tables import Installation, Site
from tests.support.permits import DESK, Applicant
from tests.support.town import PASSWORD

DENVER = "39.7392, -104.9903"
ADMIN = {"organization": "Sampleton", "name": "Ada", "email": "ada@example.org"}


def set_up_link(town):
    with town.runtime.database.write() as db:
        return setup_path(db, utc_now())


@pytest.mark.parametrize("role", ["city", "contractor"])
@pytest.mark.parametrize("unticked", [False, True])
def test_set_up_offers_a_background_that_is_already_ticked(open_town, role, unticked):
    town = open_town()
    client, link = town.stranger(), set_up_link(town)
    assert "the OpenStreetMap Foundation sees their IP address" in client.get(link).words
    typed = ADMIN | {"role": role, "rules": "whitewater", "password": PASSWORD}
    typed |= {"background": []} if unticked else {}
    assert client.fill(link, **typed).status_code == 302
    assert (town.rows(Installation)[0].city.tiles_url is None) == unticked
    assert ("tile.openstreetmap.org" in client.get("/admin/settings").words) != unticked


def test_set_up_is_in_the_browsers_language(open_town):
    town = open_town()
    page = town.stranger().get(set_up_link(town), headers={"Accept-Language": "es-MX"})
    assert "¿Quién lleva este registro?" in page.words
    assert "Ninguna: solo permisos estatales o federales" in page.words


def test_set_up_does_not_replace_the_servers_own_background(open_town, monkeypatch):
    monkeypatch.setenv("INSPECTOR_TILES_URL", "http://127.0.0.1:9/{z}/{x}/{y}.png")
    town = open_town()
    client, link = town.stranger(), set_up_link(town)
    assert "OpenStreetMap" not in client.get(link).words
    typed = ADMIN | {"role": "city", "rules": "whitewater", "password": PASSWORD}
    assert client.fill(link, background="y", **typed).status_code == 302
    assert town.rows(Installation)[0].city.tiles_url is None


def test_a_position_gives_its_zone_and_the_server_keeps_no_borders_in_memory(town):
    crew = town.browser()

    def asked(position):
        return crew.get("/map/zone", query_string={"position": position}).json

    assert asked("39.7392° N, 104.9903° W") == {
        "at": [39.7392, -104.9903],
        "zone": "America/Denver",
    }
    assert asked("30, -40") == {"at": [30, -40], "zone": None}
    assert asked("Main Street") == {"at": None, "zone": None}
    assert "tzfpy" not in sys.modules


@pytest.mark.parametrize(
    ("position", "lookup", "zone"),
    [(DENVER, None, "Denver"), ("", None, "Chicago"), ("39.1, -105.1", "exit(1)", "Chicago")],
)
def test_a_site_with_no_permit_takes_the_zone_of_its_position_or_else_the_towns(
    town, monkeypatch, position, lookup, zone
):
    if lookup:
        monkeypatch.setattr("inspector.core.zones.LOOKUP", lookup)
    town.browser("staff").fill("/complaints/new", address="9 Elm St", position=position)
    (added,) = (site for site in town.rows(Site) if site.id != town.site)
    assert added.zone.key == f"America/{zone}"


def test_an_application_offers_the_map_and_its_permit_takes_the_zone_there(town):
    applicant = Applicant(town, "erosion", position=DENVER)
    pages = (
        applicant.client.get(f"{applicant.path}/pages/{page.key}") for page in DESK.pages["erosion"]
    )
    assert (
        sum(len(reply.page.select("position-picker[data-input=position]")) for reply in pages) == 1
    )
    opened = applicant.all_the_way()
    assert [site.zone.key for site in town.rows(Site) if site.id == opened] == ["America/Denver"]


def test_a_picker_opens_on_ones_own_site_and_gives_away_nobody_elses(town):
    def centre(who):
        return town.browser(who).get("/sites/new").page.find("position-picker")["data-centre"]

    assert (centre("crew"), centre("rival")) == ("42.8336,-88.7323", "42.8,-88.7")


def test_a_lost_minus_sign_is_asked_about_and_never_sets_the_zone(town):
    staff, slip = town.browser("staff"), "42.83, 88.73"
    assert staff.get("/map/zone", query_string={"position": slip}).json["zone"] is None
    for path, typed in (
        ("/complaints/new", {"address": "9 Elm St"}),
        ("/facilities/new", {"name": "Pond"}),
    ):
        assert "minus sign" in staff.fill(path, position=slip, **typed).words
    pond = staff.fill("/facilities/new", name="Pond", position=DENVER).location
    assert "minus sign" in staff.fill(f"{pond}/edit", position=slip).words
    assert len(town.rows(Site)) == 2
    applicant = Applicant(town, "erosion", position=slip).submit().approve().accept()
    question = applicant.issue().page.select_one("[name=confirmed]")["value"]
    assert "minus sign" in question
    assert applicant.issue(confirmed=question).status_code == 302
