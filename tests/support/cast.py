"""The standing cast and its site, made once. Each test gets a copy of that database."""

import pytest
import time_machine

from inspector.core.settings import SQLITE_FILE
from inspector.models.tables import User
from tests.support.places import Places, forget_settings
from tests.support.town import START, Town


class Cast:
    def __init__(self, folder, postgres):
        with pytest.MonkeyPatch.context() as patch, time_machine.travel(START, tick=False):
            forget_settings(patch)
            places = Places(folder, patch, postgres)
            places.move()
            town = Town().with_cast()
        town.runtime.database.engine.dispose()
        self.template = places.databases[-1] if postgres else places.data / SQLITE_FILE
        self.site, self.tokens = town.site, town.tokens
        self.user_ids = {name: user.id for name, user in town.users.items()}

    def meet(self, town):
        """Tell a town that was opened on a copy of the template who is in it."""
        users = {user.id: user for user in town.rows(User)}
        town.users = {name: users[user_id] for name, user_id in self.user_ids.items()}
        town.site, town.tokens = self.site, dict(self.tokens)
        return town
