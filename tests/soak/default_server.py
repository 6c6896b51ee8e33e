"""One `inspector serve` with its jobs, on SQLite, with the memory of all its processes watched."""

import threading
from contextlib import ExitStack, suppress

import httpx
import psutil
import pytest

from benchmarks.memory import peak_bytes
from tests.soak.fleet import Machine
from tests.support.commands import eventually
from tests.support.mail import MailServer
from tests.support.places import Places, forget_settings
from tests.support.town import Town

LOOK_EVERY = 0.1


class DefaultServer(ExitStack):
    """`peak` adds the peaks of the processes that are alive together, which is never too little.

    Past `cap` the server is killed, as a container's would be.
    """

    def __init__(self, folder, cap=None):
        super().__init__()
        self.folder, self.cap, self.peak, self.peaks = folder, cap, 0, []

    def open(self):
        patch = self.enter_context(pytest.MonkeyPatch.context())
        forget_settings(patch)
        self.places = Places(self.folder, patch)
        self.places.move()
        patch.setenv("INSPECTOR_SMTP_URL", self.enter_context(MailServer()).url)
        patch.setenv("INSPECTOR_BASE_URL", "http://log.example.org")
        self.town = Town()
        self.callback(self.town.runtime.database.engine.dispose)
        return self.town.with_cast()

    def start(self):
        log, ended = self.folder / "server.log", threading.Event()
        self.machine = self.enter_context(Machine(log, self.places.data, "serve", "--port", "0"))
        self.url = eventually(lambda: self.machine.url, 150)
        watcher = threading.Thread(target=self._watch, args=(ended,))
        watcher.start()
        self.callback(watcher.join)
        self.callback(ended.set)

    def _watch(self, ended):
        server = psutil.Process(self.machine.process.pid)
        while not ended.wait(LOOK_EVERY):
            with suppress(psutil.NoSuchProcess, OSError):
                # Between fork and exec, a child shows its parent's memory as its own.
                own = [c for c in server.children(True) if c.cmdline() != c.parent().cmdline()]
                # Linux keeps each process's own peak, so none is missed between two looks.
                peaks = [peak_bytes(process.pid) for process in (server, *own)]
                if sum(peaks) > self.peak:
                    self.peak, self.peaks = sum(peaks), peaks
            if self.cap and self.peak > self.cap:
                self.machine.kill()
                return

    @property
    def memory(self):
        return f"{self.peak >> 20} MB ({' + '.join(str(one >> 20) for one in self.peaks)})"

    def client(self, name, **headers):
        """Signed in, and with a token for the API."""
        cookies = {"inspector": self.town.browser(name).get_cookie("inspector").value}
        headers["Authorization"] = f"Bearer {self.town.tokens[name]}"
        options = {"timeout": 900, "trust_env": False, "verify": False, "follow_redirects": True}
        return self.enter_context(
            httpx.Client(base_url=self.url, cookies=cookies, headers=headers, **options)
        )
