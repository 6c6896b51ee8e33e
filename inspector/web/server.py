"""The HTTP server: waitress, with a graceful stop."""

import logging
import socket
import threading
import time
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, request_finished
from waitress import wasyncore
from waitress.server import create_server

from inspector.core.errors import UserError
from inspector.ops import server_log
from inspector.tabular.rows import TABLE_LIMIT
from inspector.web.access import FORM_OVERHEAD
from inspector.web.request_log import LoggedRequest, note_route

GRACE_SECONDS = 30
# A connection that has only just opened, or been answered, may have a request on its way.
QUIET_SECONDS = 0.5
log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, UnicodeError, TypeError) as error:
        raise UserError(f"Cannot listen on {host} port {port}: {error}. Try --port.") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


class Server:
    def __init__(self, app: Flask, listener: socket.socket, trusted_proxy: str | None = None):
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        request_finished.connect(note_route, app)
        self.app = app
        self.sockets: dict[int, Any] = {}
        self.waitress: Any = create_server(
            self._respond,
            map=self.sockets,
            sockets=[listener],
            threads=8,
            ident="erosion-inspector",
            # Waitress refuses a larger body itself. Smaller limits are the app's to enforce.
            max_request_body_size=TABLE_LIMIT + FORM_OVERHEAD,
            trusted_proxy=trusted_proxy,
            trusted_proxy_headers="x-forwarded-for" if trusted_proxy else "",
        )

    def _respond(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def start(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
            # WSGI forbids "Connection: close", but waitress sends it if a reply has no length.
            if not self.waitress.accepting:
                headers = [header for header in headers if header[0] != "Content-Length"]
            return start_response(status, headers, exc_info)

        return LoggedRequest(environ, start).run(self.app)

    def run_until(self, stopping: threading.Event, grace: float = GRACE_SECONDS) -> None:
        """Serve until `stopping` is set, then give open requests `grace` seconds to finish.

        Waitress's own `run` cannot do this: on a signal it drops uploads and unsent replies.
        """
        while not stopping.is_set():
            self._poll()
        wasyncore.dispatcher.close(self.waitress)  # Its own `close` would stop replies too.
        channels, deadline = self.waitress.active_channels, time.monotonic() + grace
        while channels and time.monotonic() < deadline:
            self._poll()
            for channel in filter(_is_idle, list(channels.values())):
                channel.handle_close()
        if unfinished := sum(not _is_idle(channel) for channel in channels.values()):
            log.warning("Requests were cut short", extra=server_log.log_fields(count=unfinished))
        self.waitress.task_dispatcher.shutdown()
        wasyncore.close_all(self.sockets)

    def _poll(self) -> None:
        wasyncore.loop(timeout=0.25, use_poll=True, map=self.sockets, count=1)


def _is_idle(channel: Any) -> bool:
    busy = channel.request or channel.requests or channel.total_outbufs_len
    return not busy and time.time() - channel.last_activity > QUIET_SECONDS
