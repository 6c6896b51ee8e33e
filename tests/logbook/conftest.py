import pytest


@pytest.fixture
def fences(town):
    """Two controls, noticed to the city, on a site under way. It is noon on June 4."""
    town.start_work()
    names = ("South fence", "North fence")
    made = [town.add("control_installed", "06-01 08:00", name=name) for name in names]
    town.add("notice", "06-01 09:00", about="installation", refs=made)
    town.go("06-04 12:00")
    return made
