"""A loopback proxy that stands between the phone and the server, and can fail like a real link."""

import threading
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

LOSE_REQUEST, LOSE_REPLY = "lose the request", "lose the reply"


class Link:
    def __init__(self, target):
        self.target = target
        self.passed = []  # Each (method, path) that reached the server.
        # Given the method and path: None, one of the two losses, or (status, headers, body).
        self.fate = lambda method, path: None
        link = self

        class Handler(BaseHTTPRequestHandler):
            def relay(self):
                with suppress(OSError):
                    link.relay(self)

            do_GET = do_POST = do_PUT = do_HEAD = relay

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server.request_queue_size = 128
        self.server.server_bind()
        self.server.server_activate()
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def cut(self):
        self.fate = lambda *_: LOSE_REQUEST

    def mend(self):
        self.fate = lambda *_: None

    def sent(self, method):
        return [path for verb, path in self.passed if verb == method and path.startswith("/api/")]

    def relay(self, request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        fate = self.fate(request.command, request.path)
        if fate == LOSE_REQUEST:
            return
        status, headers, answer = fate if isinstance(fate, tuple) else self.forward(request, body)
        if fate != LOSE_REPLY:
            request.send_response_only(status)
            for header in headers:
                request.send_header(*header)
            request.end_headers()
            request.wfile.write(answer)

    def forward(self, request, body):
        with closing(HTTPConnection(urlsplit(self.target).netloc, timeout=60)) as server:
            server.request(request.command, request.path, body, dict(request.headers))
            reply = server.getresponse()
            self.passed.append((request.command, request.path))
            return reply.status, reply.getheaders(), reply.read()
