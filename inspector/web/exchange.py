"""One request and its reply, as waitress runs it: its id, and its line in the journal."""

import json
import logging
import random
import time
from contextvars import ContextVar
from http import HTTPMethod, HTTPStatus
from typing import Any, cast

from flask import Flask, g, request
from waitress.channel import ClientDisconnected
from waitress.task import ErrorTask, Task, WSGITask

from inspector.logbook.photos.originals import PHOTO_LIMIT
from inspector.ops import server_log
from inspector.tabular.rows import TABLE_LIMIT
from inspector.web.errors import PROBLEM, failure_of, problem_body

METHODS = frozenset(HTTPMethod)
_asked: ContextVar[tuple[str | None, int | None]] = ContextVar("asked")
log = logging.getLogger("inspector.requests")


def note_route(_app: Flask, **_: Any) -> None:
    """The route's pattern, never its path or query: links carry secrets."""
    rule = request.url_rule
    _asked.set((rule.rule if rule else None, g.actor.id if "actor" in g else None))


class _Exchange(Task):
    @property
    def method(self) -> str | None:
        """A sender may put any word there."""
        given = getattr(self.request, "command", None)
        return given if given in METHODS else None

    def service(self) -> None:
        began = time.perf_counter()
        server_log.request_id.set(f"{random.getrandbits(64):016x}")
        _asked.set((None, None))
        try:
            super().service()
        finally:
            self._write_line(round((time.perf_counter() - began) * 1000, 1))
            server_log.request_id.set(None)

    def _write_line(self, ms: float) -> None:
        status, (route, user) = int(self.status[:3]), _asked.get()
        fields = server_log.log_fields(
            method=self.method, route=route, status=status, ms=ms, user=user
        )
        log.log(logging.INFO if status < 500 else logging.WARNING, "request", extra=fields)

    def build_response_header(self) -> bytes:
        self.response_headers = [
            *self.response_headers,
            ("X-Request-Id", server_log.request_id.get() or ""),
        ]
        if not cast(Any, self.channel).server.accepting:
            cast(Any, self).set_close_on_finish()
        return super().build_response_header()

    def refuse(self, status: int, detail: str) -> None:
        body = json.dumps(problem_body(status, detail)).encode()
        self.status = f"{status} {HTTPStatus(status).phrase}"
        self.response_headers = [("Content-Type", PROBLEM), ("Connection", "close")]
        self.close_on_finish = True
        self.content_length = len(body)
        self.write(body)


class Answered(_Exchange, WSGITask):
    def execute(self) -> None:
        """The app's handlers miss what fails in a streamed reply, or as the request is put away."""
        try:
            super().execute()
        except ClientDisconnected:
            raise
        except Exception as error:
            if self.wrote_header:
                raise
            log.exception("A reply could not be made")
            self.refuse(*failure_of(error, self.method))


class TurnedAway(_Exchange, ErrorTask):
    """Waitress refuses an oversized body before the app sees it. It says so the app's way."""

    def execute(self) -> None:
        error = cast(Any, self.request).error
        too_large = (
            f"A photo may be {PHOTO_LIMIT >> 20} MB at most, a table {TABLE_LIMIT >> 20} MB."
        )
        self.refuse(error.code, too_large if error.code == 413 else error.reason)
