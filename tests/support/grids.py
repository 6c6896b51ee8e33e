"""Writes MRMS files, and imitates the bucket that serves them."""

import gzip
import io
import re
import struct
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

from PIL import Image

from tests.support import shared
from tests.support.loopback import LoopbackServer

HOUR = timedelta(hours=1)
DELAYS = {1: timedelta(minutes=16), 2: HOUR}
REAL_CONUS = "CONUS/MRMS_MultiSensor_QPE_01H_Pass2_00.00_20220602-120000.grib2.gz"
# North, west, columns and rows, in cells of 0.01 degree.
WISCONSIN, WHOLE_CONUS = (44, -90, 200, 200), (55, -130, 7000, 3500)
KEY = re.compile(
    r"/(\w+)/MultiSensor_QPE_01H_Pass([12])_00\.00/(\d{8})/(?:.*_(\d{8}-\d{6})\.grib2\.gz)?"
)


def real(name):
    return shared(f"rain/grids/{name}").read_bytes()


def section(number, body):
    return struct.pack(">IB", len(body) + 5, number) + body


def png_of(image):
    image.save(out := io.BytesIO(), "PNG", compress_level=1)
    return out.getvalue()


def grid_file(time, wet=(), area=WISCONSIN, *, everywhere=0, template=41, png=png_of):
    """Return a file with these millimeters at these points. None is a cell with no figure."""
    north, west, columns, rows = area
    image = Image.new("I;16", (columns, rows), round(everywhere * 10) + 30)
    for (latitude, longitude), millimeters in dict(wet).items():
        spot = int((longitude - west) * 100), int((north - latitude) * 100)
        image.putpixel(spot, 0 if millimeters is None else round(millimeters * 10) + 30)
    first = round((north - 0.005) * 1e6), round((west % 360 + 0.005) * 1e6)
    last = first[0] - (rows - 1) * 10**4, first[1] + (columns - 1) * 10**4
    layout = (columns * rows, columns, rows, *first, *last, 10**4, 10**4)
    body = b"".join(
        [
            section(1, bytes(7) + _stamp(time) + bytes(2)),
            section(3, struct.pack(">xI20xII8xIIxIIIIx", *layout)),
            section(4, bytes(29)),
            section(5, struct.pack(">IHfHHBx", columns * rows, template, -30, 0, 1, 16)),
            section(6, b"\xff"),
            section(7, png(image)),
            b"7777",
        ]
    )
    return gzip.compress(b"GRIB\0\0\xd1\x02" + struct.pack(">Q", len(body) + 16) + body, 1, mtime=0)


def _stamp(time):
    return struct.pack(">H5B", *time.astimezone(UTC).timetuple()[:6])


def redated(data, time):
    """Return a file with another time in its header, and all else as it was."""
    message = gzip.decompress(data)
    return gzip.compress(message[:28] + _stamp(time) + message[35:], 1, mtime=0)


class GridBucket(LoopbackServer):
    """Each CONUS hour appears after NOAA's usual delays, and is dry unless it is given.

    `files` maps (domain, pass, time) to a file's bytes, or to None if it is missing.
    """

    def __init__(self, area=WISCONSIN, *, delayed=True):
        super().__init__()
        self.area, self.files, self.fetched, self.listings = area, {}, [], []
        self.status = self.listing_status = 200
        self.dry, self.delayed = True, delayed

    def rain(self, end, wet, passes=(1, 2)):
        for number in passes:
            self.files["CONUS", number, end] = wet and grid_file(end, wet, self.area)

    def lacks(self, *ends):
        for end in ends:
            self.rain(end, None)

    def _has(self, domain, number, time):
        usual = self.dry and domain == "CONUS" and not time.minute
        there = self.files.get((domain, number, time), usual)
        return there and time + DELAYS[number] * self.delayed <= datetime.now(UTC)

    def _listing(self, prefix):
        domain, number, day, _ = KEY.fullmatch(f"/{prefix}").groups()
        midnight = datetime.strptime(f"{day}Z", "%Y%m%d%z")
        times = {midnight + n * HOUR for n in range(24)} | {
            t.astimezone(UTC) for *_, t in self.files
        }
        name = f"{prefix}MRMS_MultiSensor_QPE_01H_Pass{number}_00.00"
        keys = "".join(
            f"<Contents><Key>{name}_{time:%Y%m%d-%H%M%S}.grib2.gz</Key></Contents>"
            for time in sorted(times)
            if time.date() == midnight.date() and self._has(domain, int(number), time)
        )
        return f'<?xml version="1.0"?><ListBucketResult>{keys}</ListBucketResult>'.encode()

    def _reply(self, url):
        if self.status != 200:
            return self.status, b"<Error><Code>SlowDown</Code></Error>"
        if url.path == "/":
            self.listings.append(prefix := dict(parse_qsl(url.query))["prefix"])
            return self.listing_status, self._listing(prefix)
        domain, number, day, stamp = KEY.fullmatch(url.path).groups()
        key = domain, int(number), datetime.strptime(f"{stamp}Z", "%Y%m%d-%H%M%S%z")
        if not (stamp.startswith(day) and self._has(*key)):
            return 404, b"<Error><Code>NoSuchKey</Code></Error>"
        self.fetched.append(key)
        return 200, self.files.get(key) or grid_file(key[2], area=self.area)

    def answer(self, request):
        status, body = self._reply(urlsplit(request.path))
        request.send_response(status)
        request.end_headers()
        request.wfile.write(body)
