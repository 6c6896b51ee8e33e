"""Serves the app with waitress."""

import json
import logging
import socket
from typing import Any, cast

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from inspector.errors import Refusal
from inspector.logbook.photos import PHOTO_LIMIT
from inspector.tabular.rows import TABLE_LIMIT
from inspector.web.guard import FORM_OVERHEAD
from inspector.web.problems import PROBLEM, problem_body


class _Problem(ErrorTask):
    """Waitress refuses an oversized body before the app sees it. It says so the app's way."""

    def execute(self) -> None:
        error = cast(Any, self.request).error
        too_large = (
            f"A photo may be {PHOTO_LIMIT >> 20} MB at most, a table {TABLE_LIMIT >> 20} MB."
        )
        detail = too_large if error.code == 413 else error.reason
        body = json.dumps(problem_body(error.code, detail)).encode()
        self.status = f"{error.code} {error.reason}"
        self.response_headers = [("Content-Type", PROBLEM), ("Connection", "close")]
        self.close_on_finish = True
        self.content_length = len(body)
        self.write(body)


class _Channel(HTTPChannel):
    error_task_class = _Problem


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, UnicodeError, TypeError) as error:
        raise Refusal(f"Cannot listen on {host} port {port}: {error}. Try --port.") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def build_server(app: Flask, listener: socket.socket, trusted_proxy: str | None = None) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    proxy: dict[str, Any] = {}
    if trusted_proxy:
        proxy = {"trusted_proxy": trusted_proxy, "trusted_proxy_headers": "x-forwarded-for"}
    server: Any = create_server(
        app,
        sockets=[listener],
        threads=8,
        ident="erosion-inspector",
        # Past this the connection is cut, which a sender may notice before it reads the reply.
        # Up to it the app answers, after the body has arrived.
        max_request_body_size=TABLE_LIMIT + FORM_OVERHEAD,
        asyncore_use_poll=True,
        **proxy,
    )
    server.channel_class = _Channel
    return server
