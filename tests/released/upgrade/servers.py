"""A release's real server, and a town that is reached only through it."""

import os
import subprocess
import time
from contextlib import closing
from datetime import datetime, timedelta
from http.client import HTTPConnection
from pathlib import Path

import time_machine
from flask import Flask
from werkzeug import Request, Response

from tests.support.client import CheckedClient
from tests.support.commands import printed
from tests.support.feed import RainService
from tests.support.logs import ZONE
from tests.support.mail import free_port
from tests.support.town import Town

CLOCKED = Path(__file__).with_name("clocked.py")
PACKAGES = Path(time_machine.__file__).parents[1]


class Mesonet(RainService):
    def answer(self, request):
        if request.path.startswith("/iemre/"):  # Only 0.1.0 asks, for an hour that radar lacks.
            request.send_error(404)
        else:
            super().answer(request)


class Machine:
    """One address and data folder, on which one release after another is run."""

    def __init__(self, folder, settings):
        self.folder, self.port, self.process = folder, free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {"DATA": folder / "data", **settings}
        folder.mkdir()

    def _options(self):
        kept = {k: v for k, v in os.environ.items() if not k.startswith("INSPECTOR_")}
        given = {f"INSPECTOR_{name}": str(value) for name, value in self.settings.items()}
        environment = kept | given | {"PYTHONPATH": str(self.release.tree)}
        return {"env": environment, "cwd": self.folder, "text": True, "stdout": subprocess.PIPE}

    def start(self, release, *options):
        self.release = release
        command = [release.python, CLOCKED, PACKAGES, str(time.time()), "serve"]
        with (self.folder / "server.log").open("a") as log:
            self.process = subprocess.Popen(
                [*command, "--port", str(self.port), *options],
                **self._options(),
                stdin=subprocess.PIPE,
                stderr=log,
            )

    def says(self, pattern):
        return printed(self.process, pattern)

    def run(self, *arguments, status=0):
        command = [self.release.python, "-m", "inspector", *arguments]
        done = subprocess.run(command, **self._options(), check=False)
        assert done.returncode == status, done.stdout
        return done.stdout.strip()

    def stop(self):
        if self.process:
            with self.process:
                self.process.terminate()
            self.process = None


class ServedTown(Town):
    def __init__(self, machines, clock, today):
        self.machines, self.clock, self.today = machines, clock, today
        self.tokens, self.sites = {}, {}
        self.app = Flask(__name__)
        self.app.test_client_class = CheckedClient
        self.app.wsgi_app, self.serving = Request.application(self._forward), machines[0]

    def _forward(self, request):
        headers = dict(request.headers) | {"Host": f"127.0.0.1:{self.serving.port}"}
        with closing(HTTPConnection(headers["Host"])) as link:
            link.request(request.method, request.full_path, request.get_data(), headers)
            reply = link.getresponse()
            return Response(reply.read(), reply.status, reply.getheaders())

    def moment(self, day, hour):
        """Days count from today."""
        start = datetime.combine(self.today + timedelta(days=day), datetime.min.time(), ZONE)
        return start + timedelta(hours=hour)

    def tick(self, when=None):
        if when:
            self.go(when)
        running = [machine for machine in self.machines if machine.process]
        for machine in running:  # All at once, or one would see the clock go back.
            print(time.time(), file=machine.process.stdin, flush=True)
        assert {machine.says("swept.*") for machine in running} == {"swept with status 0"}
