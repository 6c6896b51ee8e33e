"""What the story's town talks to, all on loopback."""

import re
from contextlib import ExitStack

from inspector.notify import pushes
from tests.support.feed import RainService
from tests.support.grids import GridBucket
from tests.support.mail import MailServer
from tests.support.phones import PushService, TextProvider

ADDRESS = "http://log.example.org"


class Services(ExitStack):
    def __init__(self, patch):
        super().__init__()
        self._patch = patch
        self.smtp, self.feed, self.grids, self.push, self.texts = (
            self.enter_context(service())
            for service in (MailServer, RainService, GridBucket, PushService, TextProvider)
        )
        urls = {"BASE": ADDRESS, "SMTP": self.smtp.url, "IEM": self.feed.url, "NWS": self.feed.url}
        for name, url in (urls | {"TEXT": f"json://{self.texts.host}/{{number}}"}).items():
            patch.setenv(f"INSPECTOR_{name}_URL", url)
        patch.setattr(pushes, "KNOWN_SERVICES", re.compile(f"http://{self.push.host}/.*"))

    def turn_on_mrms(self):
        self._patch.setenv("INSPECTOR_MRMS_URL", self.grids.url)
