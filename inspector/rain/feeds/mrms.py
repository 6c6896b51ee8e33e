"""NOAA's MRMS rain grids: where each region's cells are, and the bucket that holds the files."""

import hashlib
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import ROUND_UP, Decimal
from functools import cached_property

from inspector.core.calendar import HOUR
from inspector.rain.feeds.grib import Grid
from inspector.rain.feeds.service import UNREADABLE, BadFile, FeedError, Service, as_inches

# How far from the hour a file's name may be. Alaska's have been two minutes early.
NAME_LEEWAY = timedelta(minutes=15)
FILE_LIMIT = 16 * 2**20
BEST_FIRST = (2, 1)


@dataclass(frozen=True)
class Domain:
    """A region with its own files. The edges and step only group sites into cells.

    A cell's figure is looked up by each file's own header.
    """

    name: str
    north: float
    west: float
    south: float
    east: float
    step: float

    def center_of_cell(self, latitude: float, longitude: float) -> tuple[float, float]:
        row = (self.north - latitude) // self.step + 0.5
        column = (longitude - self.west) // self.step + 0.5
        return round(self.north - row * self.step, 4), round(self.west + column * self.step, 4)


CONUS = Domain("CONUS", 55, -130, 20, -60, 0.01)
DOMAINS = (
    CONUS,
    Domain("ALASKA", 72, -176, 50, -126, 0.01),
    Domain("HAWAII", 26, -164, 15, -151, 0.005),
    Domain("CARIB", 25, -90, 10, -60, 0.005),
    Domain("GUAM", 18.0005, 140.0005, 9, 150, 0.005),
)


def domain_of(latitude: float, longitude: float) -> Domain | None:
    covering = (d for d in DOMAINS if d.south < latitude < d.north and d.west < longitude < d.east)
    return next(covering, None)


@dataclass(frozen=True)
class FileName:
    domain: str
    pass_number: int
    time: datetime

    def __str__(self) -> str:
        return f"MRMS_{_product(self.pass_number)}_{self.time:%Y%m%d-%H%M%S}.grib2.gz"

    @property
    def key(self) -> str:
        return f"{_folder(self.domain, self.pass_number, self.time.date())}{self}"


def _product(pass_number: int) -> str:
    return f"MultiSensor_QPE_01H_Pass{pass_number}_00.00"


def _folder(domain: str, pass_number: int, day: date) -> str:
    return f"{domain}/{_product(pass_number)}/{day:%Y%m%d}/"


class RainGrid:
    """A file that is whole, and holds the hour that its name gives."""

    def __init__(self, name: FileName, data: bytes) -> None:
        self.data, self.grid = data, Grid(data)
        if self.grid.time != name.time:
            raise BadFile(f"It is dated {self.grid.time:%F %R} UTC inside, unlike its name.")

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def inches(self, latitude: float, longitude: float) -> Decimal | None:
        if (millimeters := self.grid.millimeters(latitude, longitude)) is None:
            return None
        if millimeters > 2540:
            return None
        # Rounded up, so that hours which add up to 12.7 mm never fall short of half an inch.
        return as_inches((millimeters / Decimal("25.4")).quantize(Decimal("1e-6"), ROUND_UP))


class Bucket:
    def __init__(self, service: Service) -> None:
        self.service = service

    def listing(self, domain: str, pass_number: int, day: date) -> list[FileName]:
        """List a day's files. If the server will not, return the names that they usually have."""
        try:
            query = {"list-type": "2", "prefix": _folder(domain, pass_number, day)}
            body = self.service.get("/", query).decode(errors="replace")
        except FeedError as error:
            if error.status not in (400, 403, 404, 405, 501):
                raise
            midnight = datetime(day.year, day.month, day.day, tzinfo=UTC)
            return [FileName(domain, pass_number, midnight + n * HOUR) for n in range(24)]
        if not re.search(r"</ListBucketResult>|<ListBucketResult[^>]*/>", body):
            raise FeedError(UNREADABLE)
        names = []
        for stamp in re.findall(r"_(\d{8}-\d{6})\.grib2\.gz</Key>", body, re.ASCII):
            with suppress(ValueError):
                time = datetime.strptime(f"{stamp}Z", "%Y%m%d-%H%M%S%z")
                names.append(FileName(domain, pass_number, time))
        return names

    def grid(self, name: FileName) -> RainGrid | None:
        """Fetch and decode a file. Return None if it is not there."""
        try:
            return RainGrid(name, self.service.get(f"/{name.key}", limit=FILE_LIMIT))
        except BadFile as error:
            raise BadFile(f"{name.domain}/{name}: {error}") from None
        except FeedError as error:
            if error.status == 404:
                return None
            raise


def name_of_hour(end: datetime, listing: Callable[[date], Iterable[FileName]]) -> FileName | None:
    """Return the listed file that is nearest to the end of an hour, if any is near."""
    days = dict.fromkeys((end.date(), (end - NAME_LEEWAY).date()))
    near = (name for day in days for name in listing(day) if abs(name.time - end) <= NAME_LEEWAY)
    return min(near, key=lambda name: abs(name.time - end), default=None)
