"""Real `inspector` processes, each started again when it dies, and the proxy in front of them."""

import json
import os
import re
import subprocess
import sys
import threading
from collections import Counter
from http.client import HTTPException

from tests.support.link import forward, reply
from tests.support.loopback import LoopbackServer


class Machine:
    """Runs inside a `with`. `greeting` is None until its process is up."""

    def __init__(self, log, data, *arguments):
        self.log, self.command = log, [sys.executable, "-m", "inspector", *arguments]
        self.environment = os.environ | {"INSPECTOR_DATA": str(data)}
        self.greeting = self.process = None
        self.killed, self.bad_ends = set(), []
        self.retiring, self.lock = False, threading.Lock()
        self.keeper = threading.Thread(target=self._keep_running)

    def __enter__(self):
        self.log.touch()
        self.keeper.start()
        return self

    def __exit__(self, *_):
        with self.lock:
            self.retiring = True
        self.kill()
        self.keeper.join()

    def _keep_running(self):
        with self.log.open("a") as log:
            while process := self._start(log):
                with process:
                    self.greeting = greeting = process.stdout.readline() or None
                    status = process.wait()
                self.greeting = None
                # One that starts during an outage may give up. One that was up must outlive it.
                expected = process in self.killed or (self.retiring and status == 0)
                if greeting and not expected:
                    self.bad_ends.append(f"{self.log.stem} ended with status {status}")

    def _start(self, log):
        with self.lock:
            if self.retiring:
                return None
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdout=subprocess.PIPE, stderr=log, text=True
            )
            return self.process

    def kill(self):
        if process := self.process:
            self.killed.add(process)
            self.greeting = None
            process.kill()

    def retire(self):
        with self.lock:
            self.retiring = True
        self.process.terminate()

    @property
    def url(self):
        return (greeting := self.greeting) and re.search(r"http://\S+", greeting)[0]


class Balancer(LoopbackServer):
    """It keeps every receipt that a server gives, even one that it then drops."""

    def __init__(self, servers, chance):
        super().__init__()
        self.servers, self.chance = servers, chance
        self.receipts, self.outages, self.seen = [], [], Counter()
        self.serving = []  # A server, once for each request that it has in hand.
        self.losing = False

    def answer(self, request):
        body = request.rfile.read(int(request.headers["Content-Length"]))
        if not (up := [(one, url) for one in self.servers if (url := one.url)]):
            return
        server, url = self.chance.choice(up)
        self.serving.append(server)
        try:
            status, headers, answer = forward(url, request, body)
        except (OSError, HTTPException) as error:
            self.seen["cut"] += not isinstance(error, ConnectionRefusedError)
            return
        finally:
            self.serving.remove(server)
        self._note(request, status, answer)
        if status < 300 and self.losing and self.chance.random() < 0.5:
            self.seen["dropped"] += 1
        else:
            reply(request, status, headers, answer)

    def _note(self, request, status, answer):
        if status == 503:
            self.outages.append(json.loads(answer)["detail"])
        elif status < 300 and request.command == "POST":
            self.receipts.append((request.path.split("/")[-2], json.loads(answer)))
