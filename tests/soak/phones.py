"""Clients that send as the phone does: the text, then each photo, each until it is receipted."""

import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

FIRST_PAUSE, LONGEST_PAUSE = 0.1, 2


class Phones:
    """Runs inside a `with`. `refused` holds each answer that no fault can excuse."""

    def __init__(self, url, tokens):
        self.url, self.tokens = url, tokens
        self.queues = {name: queue.Queue() for name in tokens}
        self.refused, self.leaving = [], threading.Event()

    def __enter__(self):
        self.threads = ThreadPoolExecutor(len(self.queues))
        self.runs = [self.threads.submit(self._run, name) for name in self.queues]
        return self

    def __exit__(self, *_):
        self.leaving.set()
        self.threads.shutdown()
        for run in self.runs:
            run.result()

    def take(self, visit):
        self.queues[visit.sender].put(visit)

    @property
    def unsent(self):
        return sum(waiting.unfinished_tasks for waiting in self.queues.values())

    def _run(self, name):
        waiting = self.queues[name]
        # Replies come plain, so that the proxy can read them.
        headers = {"Authorization": f"Bearer {self.tokens[name]}", "Accept-Encoding": "identity"}
        options = {"timeout": 90, "trust_env": False, "verify": False}  # Plain HTTP needs no roots.
        with httpx.Client(base_url=f"{self.url}/api/v1/sites/", headers=headers, **options) as http:
            while not self.leaving.is_set():
                with suppress(queue.Empty):
                    self._send(http, waiting.get(timeout=0.1))
                    waiting.task_done()

    def _send(self, http, visit):
        self._insist(http, "POST", f"{visit.site}/entries", json={"entries": visit.entries})
        for digest, data in visit.photos.items():
            self._insist(http, "PUT", f"{visit.site}/photos/{digest}", content=data)

    def _insist(self, http, method, path, **body):
        pause = FIRST_PAUSE
        while True:
            with suppress(httpx.TransportError):
                reply = http.request(method, path, **body)
                if reply.status_code not in (200, 201, 503):
                    self.refused.append(f"{method} {path}: {reply.status_code} {reply.text[:200]}")
                if reply.status_code != 503:
                    return
            if self.leaving.wait(pause):
                return
            pause = min(2 * pause, LONGEST_PAUSE)
