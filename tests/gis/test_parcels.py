"""Loading parcels, and who may look up what."""

import io

import pytest

from inspector.gis import loading
from inspector.models.tables import Parcel, Site
from inspector.web.gis.parcels import OWNERS
from tests.support.commands import fail, succeed
from tests.support.parcels import PARCELS, geojson, load, parcel, square

DENVER = [parcel("D1", "1 Mile High", "Dee", [square(-104.99, 39.74)])]


def found(client, **query):
    return [each["address"] for each in client.get("/map/parcels", query_string=query).json]


def test_an_admin_sees_the_guess_changes_it_and_loads_without_changing_a_site(town):
    admin, sites = town.browser("admin"), town.rows(Site)
    assert "Find the parcel" not in admin.get("/sites/new").words
    check = admin.submit("/admin/parcels", {"file": (io.BytesIO(geojson()), "c.json")}).location
    assert "312 W MAIN ST" in admin.get(check).words
    assert not town.rows(Parcel)
    admin.submit(check + "&owner=PSTLADRESS")
    assert [row.owner for row in town.rows(Parcel)] == ["PO Box 1"] * 3
    assert town.rows(Site) == sites
    assert "Find the parcel" in admin.get("/sites/new").words

    check = admin.submit("/admin/parcels", {"file": (io.BytesIO(geojson(DENVER)), "d")}).location
    asked = [box["value"] for box in admin.submit(check).page.select("[name=confirmed]")]
    assert ("miles from the town" in asked[0], asked[1]) == (True, "1 parcel would replace 3.")
    assert len(town.rows(Parcel)) == 3
    admin.submit(check, {"confirmed": asked})
    assert [row.number for row in town.rows(Parcel)] == ["D1"]
    admin.submit("/admin/parcels/remove", page="/admin/parcels")
    assert not town.rows(Parcel)


def test_the_command_asks_as_the_page_does(town, tmp_path):
    (path := tmp_path / "p.json").write_bytes(geojson([parcel("1", "", "", [square(2e6, 3e5, 9)])]))
    assert "names no projection" in fail("parcels", "load", path)
    assert "--yes" in fail("parcels", "load", path, "--projection", "2289")
    path.write_bytes(geojson())
    assert "Use --owner: PSTLADRESS" in fail("parcels", "load", path, "--owner", "typo")
    assert "José Peña" in succeed("parcels", "load", path, "--dry-run")
    assert not town.rows(Parcel)
    succeed("parcels", "load", path)
    assert len(town.rows(Parcel)) == 3


def test_between_batches_others_write_and_see_the_old_parcels_which_a_failure_keeps(
    town, monkeypatch
):
    load(town, DENVER)
    crew, seen = town.browser(), []

    def failing_after_one(starts):
        yield starts[0]
        if starts[1:]:
            town.add_site(name="Written meanwhile")
            seen.append(found(crew, q="1"))
            raise OSError("The disk is full")

    monkeypatch.setattr(loading, "BATCH", 2)
    monkeypatch.setattr(town.runtime.database, "in_turns", failing_after_one)
    with pytest.raises(OSError, match="full"):
        load(town, PARCELS)
    assert seen == [["1 Mile High"]]
    assert [row.number for row in town.rows(Parcel)] == ["D1"]


def test_parcels_are_found_as_people_type_and_by_a_point(town):
    load(town)
    staff, main, ring = town.browser("staff"), ["312 W MAIN ST"], ["9 Ring Road"]
    for typed in ("312 west main stre", "312 Main St., Whitewater", "wup-00012", "pena", "312"):
        assert found(staff, q=typed) == main, typed
    assert found(staff, q="obrien") == ["1312 N Elm Street"]
    assert found(staff, q="%") == []
    assert found(staff, position="42.8405, -88.7395") == ring
    assert found(staff, position="42.8415, -88.7385") == []  # In its hole.
    view = {"south": 42.83, "west": -88.733, "north": 42.835, "east": -88.732}
    assert len(staff.get("/map/parcels/outlines", query_string=view).json) == 1


def test_only_the_city_searches_owners_and_others_learn_a_few_a_day(town):
    load(town)
    crew = town.browser()
    assert found(crew, q="pena") == []
    (main,) = crew.get("/map/parcels?q=main").json
    assert "owner" not in main
    token = crew.form("/sites/new")["csrf_token"]
    names = [
        crew.post("/map/parcels/owner", data={"id": main["id"], "csrf_token": token}).json["owner"]
        for _ in range(OWNERS.tries + 1)
    ]
    assert names == ["José Peña"] * OWNERS.tries + [""]
