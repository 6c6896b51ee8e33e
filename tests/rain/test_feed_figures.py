"""Where a feed's figures could mislead: an airport's storm, a trace, a changed position."""

import pytest

from tests.rain.test_feeds import choose
from tests.rain.test_grids import HERE, grids, use  # noqa: F401
from tests.support.logs import at, iso


@pytest.mark.long
def test_an_airports_storm_is_citable_a_day_after_radar_bears_it_out(town, grids, feed):  # noqa: F811
    choose(town)
    town.start_work()
    grids.lacks(at("06-01 13:00"))
    feed.report(at("06-01 12:53"), "0.60")
    for when in ("06-01 16:20", "06-03 08:00"):
        town.tick(when)
    assert town.duties("rain")[0]["cite_after"] is None
    grids.rain(at("06-01 13:00"), {HERE: 15})
    town.tick("06-03 09:00")
    assert town.duties("rain")[0]["cite_after"] == iso("06-04 09:00")


def test_a_trace_does_not_show_as_nothing(town, grids):  # noqa: F811
    town.start_work()
    grids.rain(at("06-01 09:00"), {HERE: 0.2})
    town.tick()
    assert "under 0.01 in by radar" in town.page("/rain").words


def test_a_new_position_must_say_what_became_of_the_old(town):
    reply = town.browser("staff").fill(f"/sites/{town.site}/clocks", position="43.1, -88.7")
    assert "Say whether it was wrong" in reply.words
    assert town.entries("site_changed") == []
