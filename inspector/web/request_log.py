"""WSGI middleware that gives each request an id and a line in the server log."""

import json
import logging
import random
import sys
import time
from collections.abc import Iterable, Iterator
from http import HTTPMethod, HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, g, request

from inspector.ops import server_log
from inspector.web.errors import PROBLEM, describe_failure, problem_body

METHODS = frozenset(HTTPMethod)
log = logging.getLogger("inspector.requests")


def note_route(_app: Flask, **_: Any) -> None:
    """Note the user and the route's pattern. The path and query may hold secrets."""
    request.environ["inspector.route"] = request.url_rule.rule if request.url_rule else None
    request.environ["inspector.user"] = g.actor.id if "actor" in g else None


class LoggedRequest:
    def __init__(self, environ: WSGIEnvironment, start_response: StartResponse) -> None:
        self.environ, self.start_response = environ, start_response
        # A client may send any word as its method.
        self.method = environ["REQUEST_METHOD"] if environ["REQUEST_METHOD"] in METHODS else None
        self.id = f"{random.getrandbits(64):016x}"
        self.began, self.status = time.perf_counter(), 500

    def run(self, app: Flask) -> Iterable[bytes]:
        server_log.request_id.set(self.id)
        try:
            body = app(self.environ, self._start)
        except Exception as error:
            body = [self._error_reply(error)]
        if type(body) is not self.environ["wsgi.file_wrapper"]:
            return self._stream(body)
        self._log()
        return body  # Left unwrapped, a file is sent without holding a thread.

    def _start(self, status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
        write = self.start_response(status, [*headers, ("X-Request-Id", self.id)], exc_info)
        self.status = int(status[:3])
        return write

    def _stream(self, body: Iterable[bytes]) -> Iterator[bytes]:
        try:
            yield from body
        except Exception as error:
            yield self._error_reply(error)
        finally:
            self._log()
            if hasattr(body, "close"):
                body.close()

    def _error_reply(self, error: Exception) -> bytes:
        """Answer an error in teardown or a streamed body, which Flask's handlers do not see."""
        log.error("A reply could not be made", exc_info=error)
        status, detail = describe_failure(error, self.method)
        line = f"{status} {HTTPStatus(status).phrase}"
        body = json.dumps(problem_body(status, detail)).encode()
        headers = [("Content-Type", PROBLEM), ("Content-Length", str(len(body)))]
        self._start(line, headers, sys.exc_info())  # Re-raises if headers were already sent.
        return body

    def _log(self) -> None:
        fields = server_log.log_fields(
            method=self.method,
            route=self.environ.get("inspector.route"),
            status=self.status,
            ms=round((time.perf_counter() - self.began) * 1000, 1),
            user=self.environ.get("inspector.user"),
        )
        log.log(logging.INFO if self.status < 500 else logging.WARNING, "request", extra=fields)
        server_log.request_id.set(None)
