"""Decoding MRMS files, and finding a place's cell."""

import csv
import gzip
import io
import struct
import zlib
from datetime import UTC, datetime
from decimal import Decimal
from itertools import groupby

import pytest
from PIL import ImageFile

from inspector.rain.feeds.grib import Grid
from inspector.rain.feeds.mrms import FileName, RainGrid, domain_of
from inspector.rain.feeds.service import BadFile
from tests.support import shared
from tests.support.grids import HOUR, grid_file, png_of, real

NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)
NAME, HERE = FileName("CONUS", 1, NOON), (42.8336, -88.7323)


def test_real_grids_agree_with_an_independent_decoder_at_the_cell_that_a_site_is_given():
    rows = list(csv.DictReader(io.StringIO(shared("rain/grids/expected.csv").read_text())))
    assert len(rows) == 27
    for name, points in groupby(rows, key=lambda row: row["file"]):
        grid = Grid(real(name))
        assert f"{grid.time:%Y%m%d-%H%M%S}" in name
        for point in points:
            place = float(point["latitude"]), float(point["longitude"])
            expected = Decimal(point["millimetres"]) if point["millimetres"] else None
            assert name.startswith(domain_of(*place).name)
            center = domain_of(*place).center_of_cell(*place)
            assert grid.millimeters(*place) == grid.millimeters(*center) == expected


@pytest.mark.parametrize(
    ("place", "domain"),
    [
        ((24.55, -81.78), "CONUS"),
        ((61.22, -149.9), "ALASKA"),
        ((55.34, -131.65), "ALASKA"),
        ((21.31, -157.86), "HAWAII"),
        ((18.47, -66.11), "CARIB"),
        ((13.48, 144.75), "GUAM"),
        ((42.83, 88.73), None),
    ],
)
def test_each_region_has_its_domain(place, domain):
    assert getattr(domain_of(*place), "name", None) == domain


def test_a_cell_with_no_figure_and_a_place_off_the_grid_are_unknown():
    grid = RainGrid(NAME, grid_file(NOON, {HERE: None}))
    assert [grid.inches(*place) for place in (HERE, (45, -89), (43, -91), (43.5, -89.5))] == [
        *[None] * 3,
        0,
    ]


def test_hours_reach_half_an_inch_exactly_when_their_millimeters_do():
    def inches(tenths):
        area = (43, -89, 1, 1)
        return RainGrid(NAME, grid_file(NOON, area=area, everywhere=tenths / 10)).inches(
            42.995, -88.995
        )

    table = {tenths: inches(tenths) for tenths in range(128)}
    for each in range(1, 127):
        hours = min(126 // each, 23)
        assert hours * table[each] + table[127 - hours * each] >= Decimal("0.5")
        assert hours * table[each] + table[126 - hours * each] < Decimal("0.5")


def half_the_rows(image):
    """Return a PNG whose checksums all hold, but whose rows stop early."""
    whole, rows = png_of(image), zlib.compress(bytes((1 + image.width * 2) * image.height // 2))
    chunk = struct.pack(">I", len(rows)) + b"IDAT" + rows
    return whole[:33] + chunk + struct.pack(">I", zlib.crc32(chunk[4:])) + whole[-12:]


def patched(at, new):
    message = gzip.decompress(grid_file(NOON))
    return gzip.compress(message[:at] + new + message[at + len(new) :])


BAD = {
    "cut": (lambda: grid_file(NOON)[:-30], "cut short"),
    "cut inside": (lambda: gzip.compress(gzip.decompress(grid_file(NOON))[:-99]), "cut short"),
    "cut picture": (lambda: grid_file(NOON, png=lambda i: png_of(i)[:-60]), "cut short"),
    "short picture": (lambda: grid_file(NOON, png=half_the_rows), "cut short"),
    "other picture": (lambda: grid_file(NOON, png=lambda i: png_of(i.crop((0, 0, 9, 9)))), "match"),
    "mis-dated": (lambda: grid_file(NOON - HOUR), "dated 2026-06-01 11:00 UTC"),
    "JPEG 2000": (lambda: grid_file(NOON, template=40), "template 5.40"),
    "Lambert": (lambda: patched(49, b"\0\x1e"), "template 3.30"),
    "south first": (lambda: patched(108, b"\x40"), "laid out"),
    "huge": (lambda: patched(67, b"\x7f" * 8), "laid out"),
    "24 bits": (lambda: patched(162, b"\x18"), "24 bits"),
    "no number": (lambda: patched(154, b"\x7f\xc0\0\0"), "scale"),
    "bitmap": (lambda: patched(169, b"\0"), "bitmap"),
    "two grids": (lambda: grid_file(NOON) * 2, "more than one"),
    "endless": (lambda: gzip.compress(bytes(2**20)) * 40, "over 32 MB"),
    "a web page": (lambda: b"<html>Sign in to the Wi-Fi</html>", "not a gzip"),
    "empty": (lambda: gzip.compress(b""), "not a GRIB2"),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_file_is_refused_with_its_cause(fault, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)  # As the photos' module sets it.
    make, cause = BAD[fault]
    with pytest.raises(BadFile, match=cause):
        RainGrid(NAME, make())
