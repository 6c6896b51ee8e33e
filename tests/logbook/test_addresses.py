"""An address is found, and its twin is noticed, however it is written."""

import pytest

from inspector.accounts.users import actor_for
from inspector.logbook.search import parcel_keys, same_address
from inspector.logbook.sites import visible_sites
from inspector.models.tables import Site

SAME = [
    ("900 West Main Street", "900 W Main St"),
    ("900 W. Main St.", "900 west main street, Whitewater, WI 53190"),
    ("900 W Main St Whitewater WI 53190-1234", "900 W.Main St"),
    ("900 W Main St, Apt. 4", "900 West Main Street #4"),
    ("Lot 3, 900 W Main St", "900 Main"),
    ("900 Main Street West", "900 W Main St"),
    ("900 W Main WI 53190", "900 W Main St"),
    ("12 N.W. First Avenue", "12 Northwest 1st Ave"),
    ("7 O'Brien Terrace", "7 OBrien Ter"),
    ("40 W Saint Paul Ave", "40 West St. Paul Avenue"),
    ("15 West Street", "15 West St"),
    ("3 N Court Street", "3 North Court St"),
    ("N1234 County Road P", "N1234 CTH P, Whitewater"),
    ("N56 W1234 Highway 12", "N56W1234 US Hwy 12"),
    ("900A Peña Blvd", "900 Pena Boulevard"),
    ("Quarry Road, Whitewater", "Quarry Rd"),
]
DIFFERENT = [
    ("900 W Main St", "900 E Main St"),
    ("900 W Main St", "90 W Main St"),
    ("900 Main St", "900 Main Ct"),
    ("900 Oak St", "900 Oak Hill St"),
    ("900 Main St Lot 1", "900 Main St, Lot 2"),
    ("15 West St", "15 East St"),
    ("N1234 County Road P", "N1234 County Road N"),
    ("N1234 Hwy 12", "W1234 Hwy 12"),
    ("Prairie View, Lot 1", "Prairie View, Lot 2"),
    ("Main St & 4th Ave", "Main St & Oak Ave"),
    ("Main St", "900 Main St"),
    ("", ""),
]


def found(town, search):
    with town.runtime.database.read() as db:
        staff = actor_for(db, town.users["staff"])
        return {site.id for site in db.exec(visible_sites(staff, search))}


@pytest.mark.parametrize(("a", "b"), SAME + DIFFERENT)
def test_two_spellings_are_one_address_and_two_places_are_not(a, b):
    assert same_address(a, b) == same_address(b, a) == ((a, b) in SAME)


def test_each_spelling_finds_the_other(town):
    for a, b in SAME[:-1]:
        one, other = (town.add_site(name="Job", address=address) for address in (a, b))
        assert {one, other} <= found(town, a) & found(town, b), (a, b)


def test_a_search_still_narrows(town):
    west = town.add_site(name="Westfield", address="900 W Main St", parcel="/WUP 00123-4")
    east = town.add_site(name="Depot", address="900 E Main St", owner_name="Smith, Jo")
    assert found(town, "900 West Main Street") == found(town, "west") == {west}
    assert found(town, "/WUP 00123-4") == {west}
    assert found(town, "Main Street, Whitewater") == found(town, "900 mai") == {west, east}
    assert found(town, "Smith, Jo") == {east}
    assert found(town, "%") == found(town, "900 Main Ct") == set()


def test_a_complaint_finds_the_lawful_site_and_opens_no_twin(town):
    town.add_site(name="Depot", address="900 W Main St")
    staff, typed = town.browser("staff"), "900 West Main Street"
    assert "Depot" in staff.get("/complaints", query_string={"q": typed}).words
    assert "Depot is already at that address" in staff.fill("/complaints/new", address=typed).words
    assert len(town.rows(Site)) == 2


def test_adding_a_twin_is_asked_about_once_and_reveals_no_other_crews_site(town):
    town.add_site(name="Depot", address="900 W Main St")
    crew, typed = town.browser(), {"name": "New depot", "address": "900 West Main Street"}
    asked = crew.fill("/sites/new", **typed)
    (question,) = asked.tree.xpath("//*[@name='confirmed']/@value")
    assert question == "Depot, 900 W Main St already has a log. Is this a different site?"
    assert "already has a log" in crew.fill("/sites/new", name="prairie view").words
    assert len(town.rows(Site)) == 2
    assert crew.fill("/sites/new", **typed, confirmed=question).status_code == 302
    assert town.browser("rival").fill("/sites/new", **typed).status_code == 302


def test_a_list_of_parcels_gives_only_its_numbers():
    typed = "Part of /WUP 00-12 AND wup-0013 (part); pending"
    assert parcel_keys(typed) == {"wup0012", "wup0013"}
