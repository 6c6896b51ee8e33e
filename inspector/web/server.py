"""Serves the app with waitress."""

import logging
import socket
import threading
import time
from typing import Any

from flask import Flask, request_finished
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import create_server

from inspector.core.errors import UserError
from inspector.ops import server_log
from inspector.tabular.rows import TABLE_LIMIT
from inspector.web.access import FORM_OVERHEAD
from inspector.web.exchange import Answered, TurnedAway, note_route
from inspector.web.spool import SpoolingParser

GRACE_SECONDS = 30
# A connection that has only just opened, or been answered, may have a request on its way.
QUIET_SECONDS = 0.5
log = logging.getLogger(__name__)


class _Channel(HTTPChannel):
    parser_class = SpoolingParser
    task_class = Answered
    error_task_class = TurnedAway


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


def build_server(app: Flask, listener: socket.socket, trusted_proxy: str | None = None) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    request_finished.connect(note_route, app)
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


def run_until(server: Any, stopping: threading.Event, grace: float = GRACE_SECONDS) -> None:
    """Then it takes no new connection, and has `grace` seconds to finish with those it has."""
    while not stopping.is_set():
        _turn(server)
    wasyncore.dispatcher.close(server)  # The server's own close would stop replies too.
    give_up = time.monotonic() + grace
    while server.active_channels and time.monotonic() < give_up:
        _turn(server)
        for channel in filter(_is_idle, list(server.active_channels.values())):
            channel.handle_close()
    if unfinished := len(server.active_channels):
        log.warning("Requests were cut short", extra=server_log.log_fields(count=unfinished))
    wasyncore.close_all(server._map)


def _turn(server: Any) -> None:
    wasyncore.loop(timeout=0.25, use_poll=True, map=server._map, count=1)


def _is_idle(channel: HTTPChannel) -> bool:
    busy = channel.request or channel.requests or channel.total_outbufs_len
    return not busy and time.time() - channel.last_activity > QUIET_SECONDS
