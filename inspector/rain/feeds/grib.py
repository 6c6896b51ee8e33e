"""Decodes a GRIB2 file of the one kind that MRMS publishes: a regular grid, packed as a PNG."""

import gzip
import io
import struct
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import TYPE_CHECKING

from inspector.rain.feeds.service import BadFile

if TYPE_CHECKING:
    from PIL import Image

CUT = "It is cut short or damaged."
MOST_BYTES = 32 * 2**20
# The contiguous states' grid has 24.5 million.
MOST_CELLS = 50_000_000
PNG_PACKING, NO_BITMAP, MICRO = 41, 255, 10**6


class Grid:
    """One file's figures. Raises BadFile unless every cell of it can be read."""

    def __init__(self, gzipped: bytes) -> None:
        try:
            sections = dict(_sections(_unzipped(gzipped)))
            year, month, day, hour, minute, second = struct.unpack_from(">H5B", sections[1], 12)
            self.time = datetime(year, month, day, hour, minute, second, tzinfo=UTC)
            self._read_layout(sections[3])
            self._read_packing(sections[5], sections[6])
            self.image = self._decode(sections[7][5:])
        except (OSError, EOFError, KeyError, ValueError, SyntaxError, struct.error, zlib.error):
            raise BadFile(CUT) from None

    def _read_layout(self, section: bytes) -> None:
        if template := int.from_bytes(section[12:14]):
            raise BadFile(f"Its grid is laid out in another way (template 3.{template}).")
        self.columns, self.rows = struct.unpack_from(">II", section, 30)
        self.north, self.west = (_signed(section[at : at + 4]) / MICRO for at in (46, 50))
        across, down, scanning = struct.unpack_from(">IIB", section, 63)
        if scanning or not (across and down and 0 < self.columns * self.rows <= MOST_CELLS):
            raise BadFile("Its grid is laid out in another way (its size, step or order).")
        self.across, self.down = across / MICRO, down / MICRO

    def _read_packing(self, section: bytes, bitmap: bytes) -> None:
        if (template := int.from_bytes(section[9:11])) != PNG_PACKING:
            raise BadFile(f"It is packed in another way (template 5.{template}, not 5.41).")
        reference, self.bits = struct.unpack_from(">f4xB", section, 11)
        if self.bits not in (8, 16):
            raise BadFile(f"It is packed in another way ({self.bits} bits, not 8 or 16).")
        if bitmap[5:] != bytes([NO_BITMAP]):
            raise BadFile("It is packed in another way (with a bitmap).")
        binary, decimal = _signed(section[15:17]), _signed(section[17:19])
        self.reference = Decimal(reference)
        if not self.reference.is_finite() or max(abs(binary), abs(decimal)) > 30:
            raise BadFile("It is packed in another way (with an impossible scale).")
        self.factor, self.divisor = Decimal(2) ** binary, Decimal(10) ** decimal

    def _decode(self, png: bytes) -> "Image.Image":
        from PIL import Image

        if struct.unpack_from(">IIBB", png, 16) != (self.columns, self.rows, self.bits, 0):
            raise BadFile("Its picture does not match its header.")
        # Pillow fills the rest of a short picture with zeros, which would read as dry.
        if _inflated_size(png) != self.rows * (1 + self.columns * self.bits // 8):
            raise BadFile(CUT)
        image = Image.open(io.BytesIO(png), formats=["PNG"])
        image.load()
        return image

    def millimeters(self, latitude: float, longitude: float) -> Decimal | None:
        """Return the nearest cell's figure, or None if it is unknown or there is no such cell."""
        row = round((self.north - latitude) / self.down)
        column = round(((longitude - self.west + 180) % 360 - 180) / self.across)
        if not (0 <= row < self.rows and 0 <= column < self.columns):
            return None
        packed = self.image.getpixel((column, row))
        assert isinstance(packed, int)
        figure = (self.reference + packed * self.factor) / self.divisor
        return None if figure < 0 else figure


def _unzipped(gzipped: bytes) -> bytes:
    if not gzipped.startswith(b"\x1f\x8b"):
        raise BadFile("It is not a gzip file.")
    with gzip.open(io.BytesIO(gzipped)) as file:
        message = file.read(MOST_BYTES + 1)
    if len(message) > MOST_BYTES:
        raise BadFile(f"It unpacks to over {MOST_BYTES >> 20} MB.")
    return message


def _sections(message: bytes) -> Iterator[tuple[int, bytes]]:
    if message[:4] != b"GRIB" or message[7:8] != b"\x02":
        raise BadFile("It is not a GRIB2 file.")
    length, at, previous = int.from_bytes(message[8:16]), 16, 0
    if message[length - 4 : length] != b"7777":
        raise BadFile(CUT)
    while at < length - 4:
        size, number = struct.unpack_from(">IB", message, at)
        if size < 5 or at + size > length - 4:
            raise BadFile(CUT)
        if number <= previous or length < len(message):
            raise BadFile("It is packed in another way (with more than one grid).")
        yield number, message[at : at + size]
        at, previous = at + size, number


def _signed(field: bytes) -> int:
    """Read a GRIB integer, whose first bit is its sign."""
    value, sign = int.from_bytes(field), 1 << 8 * len(field) - 1
    return sign - value if value & sign else value


def _inflated_size(png: bytes) -> int:
    """Count the bytes of a PNG's rows without keeping them. Return 0 if they do not end."""
    inflater, at, total = zlib.decompressobj(), 8, 0
    while at < len(png):
        size, kind = struct.unpack_from(">I4s", png, at)
        waiting = png[at + 8 : at + 8 + size] if kind == b"IDAT" else b""
        while waiting and not inflater.eof and total <= 3 * MOST_CELLS:
            total += len(inflater.decompress(waiting, 2**20))
            waiting = inflater.unconsumed_tail
        at += size + 12
    return total if inflater.eof else 0
