"""A loopback server that imitates the rain and forecast services."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

from tests.support.loopback import LoopbackServer

HOUR = timedelta(hours=1)
SERVICES = {
    "/json/stage4.py": "stage4",
    "/cgi-bin/request/asos.py": "airport",
    "/points/": "points",
    "/gridpoints/MKX/": "grid",
    "/gridpoints/": "other grid",
}


class RainService(LoopbackServer):
    """A fake weather service. Unlisted hours are dry in Stage IV, and missing at the airport."""

    def __init__(self):
        super().__init__()
        self.hours, self.reports, self.periods = {}, [], {}
        self.asked = {name: [] for name in SERVICES.values()}
        self.agents = set()
        self.offices = {}  # A grid, by the latitude of its point. The rest share one of MKX.
        # By service: a function of the true body, giving (status, body), or None to hang up.
        self.faults = {}

    def answer(self, request):
        url = urlsplit(request.path)
        query = dict(parse_qsl(url.query))
        name = next(name for path, name in SERVICES.items() if url.path.startswith(path))
        assert (request.command, query.get("tz", "UTC")) == ("GET", "UTC")
        self.asked[name].append(query or url.path)
        self.agents.add(request.headers["User-Agent"])
        body = getattr(self, name.split()[-1])(query or url.path)
        if reply := self.faults[name](body) if name in self.faults else (200, body):
            request.send_response(reply[0])
            for header in reply[2:]:
                request.send_header(*header)
            request.end_headers()
            request.wfile.write(reply[1].encode())

    def rain(self, end, inches):
        self.hours[end] = inches

    def stage4(self, query):
        dawn = datetime.fromisoformat(query["valid"]).replace(tzinfo=UTC)
        now = datetime.now(UTC)
        data = [
            {
                "end_valid": f"{end:%Y-%m-%dT%H:%M:%SZ}",
                "precip_in": self.hours.get(end, 0.0) if end <= now else None,
            }
            for end in (dawn + n * HOUR for n in range(1, 25))
            if (dawn.month, dawn.day) != (12, 31)
        ]
        cell = {
            "gridi": int((float(query["lon"]) + 180) * 20),
            "gridj": int(float(query["lat"]) * 20),
        }
        return json.dumps({**cell, "for_date_in_timezone": query["tz"], "data": data})

    def report(self, moment, amount, remark="SLP162", station="JVL"):
        self.reports.append((moment.astimezone(UTC), station, amount, remark))

    def airport(self, query):
        assert (query["report_type"], query["format"]) == ("3", "onlycomma")
        start, end = (datetime.fromisoformat(query[name]) for name in ("sts", "ets"))
        return "station,valid,p01i,metar\n" + "".join(
            f"{station},{at:%F %R},{amount},K{station} {at:%d%H%M}Z RMK AO2 {remark}\n"
            for at, station, amount, remark in sorted(self.reports, key=lambda report: report[0])
            if start <= at < end
        )

    def points(self, path):
        square = self.offices.get(path.removeprefix("/points/").partition(",")[0], "MKX/52,55")
        grid = f"https://forecast.example.org/gridpoints/{square}"
        return json.dumps({"properties": {"forecastGridData": grid}})

    def expect(self, start, *millimeters):
        """Set the forecast, with one amount for each six hours from `start`."""
        self.periods = {start + 6 * n * HOUR: amount for n, amount in enumerate(millimeters)}

    def grid(self, _query):
        values = [
            {"validTime": f"{start.astimezone(UTC).isoformat()}/PT6H", "value": amount}
            for start, amount in self.periods.items()
        ]
        rain = {"uom": "wmoUnit:mm", "values": values}
        issued = datetime.now(UTC).isoformat()
        return json.dumps({"properties": {"updateTime": issued, "quantitativePrecipitation": rain}})
