"""Reads a zip that holds shapefiles, or GeoJSON."""

import codecs
import io
import re
import struct
import warnings
import zipfile
import zlib
from pathlib import PurePosixPath

from inspector.core.errors import Invalid, Question, TooLarge
from inspector.core.zips import open_zip
from inspector.gis.geojson import WHAT_TO_SEND, outline_of, read_geojson
from inspector.gis.layer import CLIP_IT, EXPANDED_LIMIT, Layer, check_counts, check_size

PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")


class _Archive:
    """A zip's files by their lower-case paths, without those that a Mac adds."""

    def __init__(self, data: bytes) -> None:
        self.zip = open_zip(data, "")
        self.files = {
            path: info
            for info in self.zip.infolist()
            if not re.search(r"(^|/)(__macosx/|\._)", path := self.key(info.filename))
        }

    @staticmethod
    def key(name: str) -> str:
        return name.replace("\\", "/").lower()

    def read(self, path: str) -> bytes:
        if (info := self.files.get(path)) is None:
            return b""
        if info.flag_bits & 1:
            raise Invalid.field("", "The zip has a password. Zip it again without one.")
        with self.zip.open(info) as file:
            return file.read(info.file_size)


def read_zip(data: bytes, wanted: str = "") -> Layer:
    try:
        archive = _Archive(data)
        paths = [path for path in archive.files if path.endswith((".shp", ".geojson"))]
        paths = paths or [path for path in archive.files if path.endswith(".json")]
        names = [archive.files[path].filename for path in paths]
        name = _choose(names, wanted)
        if (path := archive.key(name)).endswith(".shp"):
            layer = _read_shapefile(archive, path.removesuffix(".shp"))
        else:
            check_size(archive.files[path].file_size)
            layer = read_geojson(archive.read(path))
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
        raise Invalid.field("", "The zip is damaged or cut short. Download it again.") from None
    layer.name, layer.names = name, names
    return layer


def _choose(names: list[str], wanted: str) -> str:
    if not names:
        raise Invalid.field("", f"The zip holds no shapefile. {WHAT_TO_SEND}")
    stems = {name: PurePosixPath(_Archive.key(name)).stem for name in names}
    if wanted:
        likely = [name for name in names if name == wanted or stems[name] == wanted.lower()]
    else:
        likely = [name for name in names if len(names) == 1 or "parcel" in stems[name]]
    if len(likely) != 1:
        raise Question("layer", "Which layer holds the parcels?", {name: name for name in names})
    return likely[0]


def _encoding(cpg: bytes, dbf: bytes) -> str:
    """Return the codec that the .cpg names. One that says UTF-8 is often wrong, so check that."""
    named = cpg.decode("ascii", "ignore").strip().upper()
    named = re.sub(r"^(?:ANSI|OEM)? ?(\d{3,4})$", r"cp\1", re.sub(r"^8859-?", "iso8859-", named))
    if named.replace("-", "") not in ("", "UTF8", "65001", "SYSTEM", "ANSI"):
        try:
            b" ".decode(named, "replace")
        except (LookupError, ValueError):
            raise Invalid.field(
                "", f"The .cpg names an unknown encoding, {named[:30]!r}."
            ) from None
        return "cp1252" if codecs.lookup(named).name == "iso8859-1" else named
    records = memoryview(dbf)[int.from_bytes(dbf[8:10], "little") :]
    accents = b" ".join(re.findall(rb"[\x80-\xff]+", records)).decode(errors="replace")
    # A field's width may cut a letter of UTF-8 in two, so a few faults prove nothing.
    return "cp1252" if 2 * accents.count("\ufffd") > len(accents.replace(" ", "")) else "utf-8"


def _read_shapefile(archive: _Archive, stem: str) -> Layer:
    import shapefile

    infos = [archive.files[stem + part] for part in PARTS if stem + part in archive.files]
    if sum(info.file_size for info in infos) > EXPANDED_LIMIT:
        raise TooLarge(f"A shapefile may be {EXPANDED_LIMIT >> 20} MB unzipped. {CLIP_IT}")
    shp, shx, dbf, prj, cpg = (archive.read(stem + part) for part in PARTS)
    if not dbf:
        raise Invalid.field("", "The shapefile's .dbf is missing. It has the parcels' numbers.")
    # A corner takes 16 bytes, or 32 with its height and measure.
    check_counts(int.from_bytes(dbf[4:8], "little"), len(shp) // 48)
    layer = Layer([], projection=prj.decode("utf-8-sig", "replace").strip() or None)
    shapefile.VERBOSE, corners = False, 0
    try:
        with warnings.catch_warnings(action="ignore"):
            reader = shapefile.Reader(
                shp=io.BytesIO(shp),
                shx=io.BytesIO(shx) if shx else None,
                dbf=io.BytesIO(dbf),
                encoding=_encoding(cpg, dbf),
                encodingErrors="ignore",
            )
            layer.attributes = [field.name for field in reader.fields[1:]]
            records = reader.iterRecords(deleted_as_None=True)
            for shape, record in zip(reader.iterShapes(), records, strict=True):
                if record is None:
                    continue
                points = shape.points if shape else []
                check_counts(len(layer.values), corners := corners + len(points))
                layer.values.append(dict(zip(layer.attributes, record, strict=True)))
                layer.outlines.append(
                    outline_of(shape.__geo_interface__) if shape and points else []
                )
    except (
        shapefile.ShapefileException,
        shapefile.GeoJSON_Error,
        shapefile.RingSamplingError,
        struct.error,
        LookupError,
        ValueError,
    ):
        raise Invalid.field(
            "", "The shapefile is damaged, or its .shp and .dbf do not belong together."
        ) from None
    return layer
