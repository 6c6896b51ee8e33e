import pytest

from inspector.models.tables import User


@pytest.fixture
def town(town):
    """Staff have turned their digest off, so that all the mail here is the sites' own."""
    with town.runtime.database.write() as db:
        for name in ("staff", "designee", "admin"):
            db.get_one(User, town.users[name].id).muted = ["digest"]
    return town
