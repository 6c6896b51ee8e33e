"""Finds a gauge file's heading row, and which of its columns hold what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from inspector.core.calendar import DAY
from inspector.core.errors import Invalid, Question
from inspector.core.formatting import one_line
from inspector.rain.files.options import TIPS, GaugeFileOptions
from inspector.tabular.dates import is_date, split_stamp
from inspector.tabular.rows import Row, key_of


@dataclass(frozen=True)
class Brand:
    """A known layout. Each pattern in `marks` must match a heading; the first is the rain."""

    name: str
    marks: tuple[str, ...] = ()
    unit: str | None = None
    step: timedelta | None = None
    reports: bool = False  # Rows are METARs, which repeat the hour's running amount.


LCD = Brand("NOAA LCD", ("hourlyprecipitation", "reporttype"), reports=True)
AIRPORT = Brand("Airport", ("p01i", "valid"), "in", reports=True)
OWN = Brand("Gauge sheet")
BRANDS = (
    LCD,
    AIRPORT,
    Brand("CoCoRaHS", ("totalprecipamt",), "in", DAY),
    Brand("CoCoRaHS", (r"gaugecatch\w*", "stationnumber"), "in", DAY),
    Brand("GHCN daily", ("prcp", "station"), step=DAY),
    Brand("USGS", (r"rain|precipinst|x?\d*00045(\d{5})?", "agencycd"), "in"),
    Brand("Ambient", (r"dailyrain\w*", r"(hourlyrain|rainrate)\w*")),
    Brand("Davis", ("rain(in|mm)", r"(high)?rainrate\w*", "datetime")),
)

# Patterns for headings as normalized by `key_of`, in order of preference.
WHEN = (
    r"((period|interval)?end(ed|ing|date|time|datetime)?|to|until)(utc|local)?",
    r"(observation|obs|reading|local)?date(and)?(time)?",
    r"(?!entry|start|from|last|export)\w*(date|timestamp|datum|fecha)\w*|valid\w*|when|read(at|on)?|day",
    r"\w*time\w*",
)
_OF = "(time)?(period|interval|rain|storm)?"
START = (rf"{_OF}(start(ed)?|beg[ia]n|from)(date|time|datetime)?(utc|local)?",)
CLOCK = (
    rf"{_OF}(end(ed)?|stop(ped)?|to|until)(time)?",
    rf"(?!{START[0]}$)(observation|obs|reading|read|local)?(time(?!zone|stamp)|hour$|hora$)\w*",
)
STATION = (r"station(id|number|no|code)?|siteno|gau?geid", r"stationname|site|gau?ge|location")
ZONE = (r"tzcd|tz|timezone|zone|utcoffset",)

RAIN = re.compile(r"rain|precip|prcp|\bppt\b|lluvia|regen|niederschlag|pluie")
TIP = re.compile(r"\btips?\b|bucket|\bevents?\b|\bcount|pulse")
AMOUNT = re.compile(r"^\W*(in|inch(es)?|mm|millimet\w+)\W*$|amount|gau?ge|reading|^total")
DEPTH = re.compile(r"\b(in|inch|inches|mm)\b")
NOT_RAIN = re.compile(
    r"\brate|rate\b|intensity|/ ?h|per h|snow|flag|attrib|\bcd\b|quality|prob|chance|%|type"
    r"|duration|^last rain$|[<>≥≤]|forecast|predict|expect|normal"
    r"|\bdate|\btime|days|note|comment|\bid\b|name|\bby\b|\?|(?<!\w)drain|terrain"
)
LONG_COUNT = re.compile(r"cumul|running|year|month|week|season|to date|ytd")
DAILY_COUNT = re.compile(r"daily|today|since midnight")
MAY_COUNT = re.compile(r"total|accum|event|storm|count")


@dataclass(frozen=True)
class Layout:
    brand: Brand
    header: Row
    when: tuple[int, ...]  # One column, or those of the year, the month and the day.
    rain: int | None  # None means that each row is one tip of a bucket.

    def column(self, patterns: Sequence[str], but: int | None = None) -> int | None:
        return _column(self.header, patterns, but=(*self.when, self.rain, but))

    @property
    def heading(self) -> str:
        return _words(self.header.cell(self.rain))


def _words(heading: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading).lower()


def _column(row: Row, patterns: Sequence[str], but: Sequence[int | None] = ()) -> int | None:
    keys = [(n, key_of(cell)) for n, cell in enumerate(row.cells) if n not in but]
    return next((n for p in patterns for n, key in keys if re.fullmatch(p, key)), None)


def date_text(row: Row, when: Sequence[int]) -> str:
    return "-".join(map(row.cell, when)) if len(when) > 1 else row.cell(when[0])


def _dated(row: Row, when: Sequence[int]) -> bool:
    return is_date(split_stamp(date_text(row, when))[0])


def _when(header: Row, below: Sequence[Row]) -> tuple[int, ...] | None:
    parts = [_column(header, [name]) for name in ("year", "month", "day")]
    if None not in parts:
        return tuple(part or 0 for part in parts)
    named = [n for pattern in WHEN if (n := _column(header, [pattern])) is not None]
    spelt = [n for n in range(len(header.cells)) if any(not r.cell(n).isdigit() for r in below)]
    found = (n for n in (*named, *spelt[:20]) if any(_dated(row, [n]) for row in below))
    column = next(found, named[0] if named else None)
    return None if column is None else (column,)


def _rain_columns(header: Row) -> list[int]:
    """Return the columns that could be the rain, from the most likely group that has any."""
    headings = {n: _words(header.cell(n)) for n in range(len(header.cells))}
    usable = {n: h for n, h in headings.items() if not NOT_RAIN.search(h)}
    rain = [n for n, heading in usable.items() if RAIN.search(heading)]
    counted = {n for n in rain for p in (LONG_COUNT, MAY_COUNT, DAILY_COUNT) if p.search(usable[n])}
    measured = [n for n, h in usable.items() if AMOUNT.search(h) and DEPTH.search(h)]
    plain = [n for n in rain if n not in counted]
    sorts = (
        plain
        and sorted({*plain, *(n for n in measured if not MAY_COUNT.search(usable[n]))} - counted),
        [n for n in rain if DAILY_COUNT.search(usable[n])],
        rain,
        [n for n, heading in usable.items() if TIP.search(heading)],
        [n for n, heading in usable.items() if AMOUNT.search(heading)],
    )
    return next(filter(None, sorts), [])


def find_header(head: Sequence[Row]) -> tuple[Row, tuple[int, ...]] | None:
    """Return the heading row and its date columns, preferring a row that names a rain column."""
    found: list[tuple[tuple[bool, bool, bool, int], Row, tuple[int, ...]]] = []
    rows = [row for row in head if not row.cell(0).startswith("# ")]
    for index, row in enumerate(rows):
        below = rows[index + 1 : index + 5]
        if any(_dated(row, [n]) for n in range(min(len(row.cells), 20))):
            if found and found[-1][0][0] and _dated(row, found[-1][2]):
                break
        elif when := _when(row, below):
            dated = any(_dated(other, when) for other in below)
            named = _column(row, WHEN) is not None
            rainy = _brand(row) is not OWN or bool(set(_rain_columns(row)) - set(when))
            if (dated and (named or rainy)) or (named and rainy):
                found.append(((dated, rainy, named, index), row, when))
    return max(found, key=lambda candidate: candidate[0])[1:] if found else None


def _brand(header: Row) -> Brand:
    known = (m for m in BRANDS if all(_column(header, [mark]) is not None for mark in m.marks))
    return next(known, OWN)


def lay_out(header: Row, when: tuple[int, ...], answers: GaugeFileOptions) -> Layout:
    brand, keys = _brand(header), [key_of(cell) for cell in header.cells]
    if keys[when[0]] and keys.count(keys[when[0]]) > 1:
        raise Invalid.field("file", "It has two tables side by side. Put one below the other.")
    if answers.column:
        named = _column(header, [re.escape(key_of(answers.column))])
        if named is None:
            raise Invalid.field("file", f"It has no column {answers.column!r}. {_has(header)}")
        return Layout(
            brand if named == _column(header, brand.marks[:1]) else OWN, header, when, named
        )
    if brand is not OWN:
        return Layout(brand, header, when, _column(header, brand.marks[:1]))
    columns = [n for n in _rain_columns(header) if n not in when]
    if len(columns) > 1:
        choices = {header.cell(n): header.cell(n) for n in columns}
        if len(choices) < len(columns):
            raise Invalid.field("file", "Two rain columns have the same name. Delete one.")
        raise Question("column", "More than one column could be the rain.", choices)
    if not columns and not answers.tip:
        raise _no_rain_column(Layout(OWN, header, when, None))
    return Layout(OWN, header, when, columns[0] if columns else None)


def _has(header: Row) -> str:
    return one_line(f"Its columns are: {', '.join(filter(None, header.cells))}.", 300)


def _no_rain_column(layout: Layout) -> Invalid:
    header, taken = layout.header, (*layout.when, layout.column(CLOCK))
    others = [header.cell(n) for n in range(len(header.cells)) if n not in taken]
    choices = {name: name for name in others if key_of(name)}
    if not choices:
        return Question("tip", "It has no rain column. Is each row one tip of a bucket?", TIPS)
    return Question("column", "It has no rain column that can be told by its name.", choices)
