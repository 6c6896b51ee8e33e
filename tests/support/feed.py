"""A loopback server that answers in the shape of the Stage IV point service."""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class RainService:
    """Hours that are not listed are dry, and hours to come are null."""

    def __init__(self):
        self.hours = {}
        self.requests = []
        self.fault = None  # A function of the true body, giving (status, body), or None to hang up.
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                query = dict(parse_qsl(url.query))
                assert (url.path, query["tz"]) == ("/json/stage4.py", "UTC")
                service.requests.append(query)
                body = service.body(query)
                if reply := service.fault(body) if service.fault else (200, body):
                    self.send_response(reply[0])
                    self.end_headers()
                    self.wfile.write(reply[1].encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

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
