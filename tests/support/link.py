"""A loopback proxy between the phone and the server, which can drop requests and replies."""

from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tests.support.loopback import LoopbackServer

LOSE_REQUEST, LOSE_REPLY = "lose the request", "lose the reply"


class Link(LoopbackServer):
    def __init__(self, target):
        super().__init__()
        self.target = target
        self.passed = []  # Each (method, path) that reached the server.
        # Maps (method, path) to None, LOSE_REQUEST, LOSE_REPLY or a (status, headers, body) reply.
        self.fate = lambda method, path: None

    def cut(self):
        self.fate = lambda *_: LOSE_REQUEST

    def mend(self):
        self.fate = lambda *_: None

    def sent(self, method):
        return [path for verb, path in self.passed if verb == method and path.startswith("/api/")]

    def answer(self, request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        fate = self.fate(request.command, request.path)
        if fate == LOSE_REQUEST:
            return
        if isinstance(fate, tuple):
            reply(request, *fate)
            return
        answer = forward(self.target, request, body)
        self.passed.append((request.command, request.path))
        if fate != LOSE_REPLY:
            reply(request, *answer)


def forward(target, request, body):
    with closing(HTTPConnection(urlsplit(target).netloc, timeout=60)) as server:
        server.request(request.command, request.path, body, dict(request.headers))
        answer = server.getresponse()
        # The body is passed on whole, however it came.
        headers = [h for h in answer.getheaders() if h[0].lower() != "transfer-encoding"]
        return answer.status, headers, answer.read()


def reply(request, status, headers, body):
    request.send_response_only(status)
    for header in headers:
        request.send_header(*header)
    request.end_headers()
    request.wfile.write(body)
