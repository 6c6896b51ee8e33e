"""The base class of the tests' HTTP servers."""

import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        with suppress(OSError):  # The caller may have given up.
            self.server.answer(self)

    do_GET = do_POST = do_PUT = do_HEAD = answer

    def log_message(self, *_):
        pass


class LoopbackServer(ThreadingHTTPServer):
    """An HTTP server that runs inside a `with`. Subclasses define `answer(request)`."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        self._closing, self._thread = False, threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        return self

    def _serve(self):
        """Wait without polling. `serve_forever` would make each test wait for its next poll."""
        while not self._closing:
            self.handle_request()

    def verify_request(self, *_):
        return not self._closing

    def __exit__(self, *_):
        self._closing = True
        # Closed at once, or a server with TLS would wait for its handshake.
        socket.create_connection(self.server_address).close()
        self._thread.join()
        self.server_close()
