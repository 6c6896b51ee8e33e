"""A person with an authenticator app."""

from datetime import timedelta

import pyotp

from inspector.core.runtime import utc_now
from tests.support.town import PASSWORD


class Enrolled:
    def __init__(self, town, name="staff", client=None):
        self.town, self.email = town, f"{name}@example.org"
        self.client = client or town.browser(name)
        self.key = key_on(self.client.get("/account/two-step/new").page)
        reply = self.client.submit("/account/two-step/new", {"code": self.code()})
        self.recovery = reply.page.select_one(".codes").text.split()

    def code(self, steps=0):
        return pyotp.TOTP(self.key).at(utc_now() + timedelta(seconds=30 * steps))

    def next_code(self):
        self.town.go(utc_now() + timedelta(seconds=30))
        return self.code()

    def wrong_code(self):
        near = {self.code(steps) for steps in (-1, 0, 1)}
        return next(code for code in map("{:06}".format, range(4)) if code not in near)

    def halfway(self, path="/sign-in"):
        """Return a client that has passed the password step, and has yet to give a code."""
        client = self.town.stranger()
        reply = client.submit(path, {"email": self.email, "password": PASSWORD})
        assert reply.location.startswith("/sign-in/code")
        return client

    def sign_in(self, code):
        return self.halfway().submit("/sign-in/code", {"code": code})


def key_on(page):
    return page.select_one(".codes").text.replace(" ", "")


def require_two_step(admin, answer="yes"):
    reply = admin.submit("/admin/access/two-step", {"required": answer}, page="/admin/access")
    assert reply.location == "/admin/access"
