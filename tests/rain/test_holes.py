"""How often the other feeds are asked for an hour that MRMS lacks, and their outages."""

import pytest

from tests.rain.test_earlier_rain import fails
from tests.rain.test_feeds import ADMIN, HOUR, choose
from tests.rain.test_grids import hour
from tests.support.logs import at


def status(town):
    return town.browser("admin").get("/admin/status").words


@pytest.mark.long
def test_an_outage_ends_when_the_feed_is_not_needed_and_the_next_is_mailed(town, grids, feed, smtp):
    town.start_work()
    feed.faults["stage4"] = fails
    for number, missing in enumerate((at("06-01 13:00"), at("06-02 03:00")), 1):
        grids.lacks(missing)
        for hours in (2.25, 5, 8.25, 9.25):
            town.tick(missing + hours * HOUR)
        assert "Silent Stage IV" in status(town)
        assert sum("Stage IV" in mail["Subject"] for mail in smtp.to(ADMIN)) == number
        grids.files.clear()
        for hours in (10, 13):
            town.tick(missing + hours * HOUR)
        assert "Not needed now Stage IV" in status(town)
        assert "answered 500" not in status(town)


def test_an_outage_ends_when_the_feeds_are_turned_off(town, feed, use):
    town.start_work()
    feed.faults["stage4"] = fails
    for when in ("06-01 12:00", "06-01 19:00"):
        town.tick(when)
    assert "Silent Stage IV" in status(town)
    use(iem="off")
    town.tick("06-01 23:00")
    assert "Silent" not in status(town)


@pytest.mark.long
@pytest.mark.parametrize(("inches", "later"), [(0, []), (0.2, [72, 96]), (None, [72, 96])])
def test_the_ages_at_which_stage4_is_asked_for_a_missing_hour(town, grids, feed, inches, later):
    town.start_work()
    grids.lacks(missing := at("06-01 13:00"))
    feed.hours[missing], ages = inches, []
    for age in (1, 2, 3, 4, 5, 23, 24, 25, 47, 48, 49, 71, 72, 73, 96):
        town.tick(missing + (age + 0.25) * HOUR)
        ages += [age] * (len(feed.asked["stage4"]) - len(ages))
    assert ages == [2, 4, 24, 48, *later]
    assert hour(town, "06-01 13:00")[-1][0] == inches


def test_a_second_hole_and_a_late_airport_report_do_not_wait_for_the_first(town, grids, feed):
    choose(town)
    town.start_work()
    for missing in ("06-01 08:00", "06-01 14:00"):
        grids.lacks(at(missing))
    feed.rain(at("06-01 14:00"), 0.2)
    town.tick("06-01 12:15")
    feed.report(at("06-01 07:53"), "0.60")
    town.tick("06-01 13:15")
    assert (hour(town, "06-01 08:00"), len(feed.asked["stage4"])) == ([(0.6, "JVL")], 1)
    town.tick("06-01 16:15")
    assert hour(town, "06-01 14:00") == [(0.2, "Stage IV")]
