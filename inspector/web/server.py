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
from inspector.core.proxies import client_address, proxy_networks
from inspector.core.workers import extra_thread
from inspector.ops import heavy_work, server_log
from inspector.tabular.rows import TABLE_LIMIT
from inspector.web import connections
from inspector.web.access import FORM_OVERHEAD
from inspector.web.request_log import LoggedRequest, note_route
from inspector.web.threads import WORKING, Threads

GRACE_SECONDS = 30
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
        self.proxies = proxy_networks(trusted_proxy)
        self.sockets, self.limit = connections.Sockets(), connections.connection_limit()
        self.next_check = 0.0
        self.waitress: Any = create_server(
            self._respond,
            map=self.sockets,
            sockets=[listener],
            threads=WORKING,
            ident="erosion-inspector",
            # Waitress refuses a larger body itself. Smaller limits are the app's to enforce.
            max_request_body_size=TABLE_LIMIT + FORM_OVERHEAD,
            # It counts its listener and its trigger, and one connection more makes us drop one.
            connection_limit=self.limit + 3,
            # What each stalled connection can hold in memory. The rest goes to a temporary file.
            max_request_header_size=64 * 1024,
            inbuf_overflow=32 * 1024,
            outbuf_overflow=128 * 1024,
            recv_bytes=64 * 1024,
            clear_untrusted_proxy_headers=False,  # `_respond` reads the only one that is used.
        )
        self.threads = Threads(self.waitress.task_dispatcher.set_thread_count)

    def _respond(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def start(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
            # WSGI forbids "Connection: close", but waitress sends it if a reply has no length.
            if not self.waitress.accepting:
                headers = [header for header in headers if header[0] != "Content-Length"]
            return start_response(status, headers, exc_info)

        if hops := environ.pop("HTTP_X_FORWARDED_FOR", ""):
            environ["REMOTE_ADDR"] = client_address(environ["REMOTE_ADDR"], hops, self.proxies)
        extra_thread.set(self.threads.one_more)
        return LoggedRequest(environ, start).run(self.app)

    def run_until(self, stopping: threading.Event, grace: float = GRACE_SECONDS) -> None:
        """Serve until `stopping` is set, then give open requests `grace` seconds to finish.

        Waitress's own `run` cannot do this: on a signal it drops uploads and unsent replies.
        """
        while not stopping.is_set():
            self._poll()
        wasyncore.dispatcher.close(self.waitress)  # Its own `close` would stop replies too.
        channels, deadline = self.waitress.active_channels, time.monotonic() + grace
        # An import may be under way with no connection open, behind its progress page.
        while (channels or heavy_work.DOCUMENTS.is_busy) and time.monotonic() < deadline:
            self._poll()
            for channel in filter(connections.is_idle, list(channels.values())):
                channel.handle_close()
        if unfinished := sum(not connections.is_idle(one) for one in channels.values()):
            log.warning("Requests were cut short", extra=server_log.log_fields(count=unfinished))
        self.waitress.task_dispatcher.shutdown()
        wasyncore.close_all(self.sockets)
        self.sockets.selector.close()

    def _poll(self) -> None:
        self.sockets.poll(timeout=0.25)
        channels = self.waitress.active_channels
        if len(channels) > self.limit:
            connections.drop_one(list(channels.values()))
        if time.monotonic() >= self.next_check:
            self.next_check = time.monotonic() + 1
            connections.drop_stale(list(channels.values()))
