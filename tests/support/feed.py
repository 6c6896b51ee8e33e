"""A loopback server that answers in the shape of the Stage IV point service."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

from tests.support.loopback import LoopbackServer


class RainService(LoopbackServer):
    """Hours that are not listed are dry, and hours to come are null."""

    def __init__(self):
        super().__init__()
        self.hours = {}
        self.requests = []
        self.fault = None  # A function of the true body, giving (status, body), or None to hang up.

    def answer(self, request):
        url = urlsplit(request.path)
        query = dict(parse_qsl(url.query))
        assert (request.command, url.path, query["tz"]) == ("GET", "/json/stage4.py", "UTC")
        self.requests.append(query)
        body = self.body(query)
        if reply := self.fault(body) if self.fault else (200, body):
            request.send_response(reply[0])
            request.end_headers()
            request.wfile.write(reply[1].encode())

    def rain(self, end, inches):
        self.hours[end] = inches

    def body(self, query):
        dawn = datetime.fromisoformat(query["valid"]).replace(tzinfo=UTC)
        now = datetime.now(UTC)
        data = [
            {
                "end_valid": f"{end:%Y-%m-%dT%H:%M:%SZ}",
                "precip_in": self.hours.get(end, 0.0) if end <= now else None,
            }
            for end in (dawn + timedelta(hours=n) for n in range(1, 25))
        ]
        cell = {
            "gridi": int((float(query["lon"]) + 180) * 20),
            "gridj": int(float(query["lat"]) * 20),
        }
        return json.dumps({**cell, "for_date_in_timezone": "UTC", "data": data})
