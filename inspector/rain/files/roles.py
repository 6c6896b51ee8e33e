"""What a gauge file's columns can hold, and which heading suggests what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from inspector.core.languages import tr_later
from inspector.rain.files.spans import DAY, HOUR
from inspector.tabular.dates import has_date, is_midnight, parse_clock, split_stamp
from inspector.tabular.roles import Role, most, named
from inspector.tabular.rows import key_of
from inspector.tabular.table import Table

RAIN = re.compile(r"rain|precip|prcp|prectot|\bppt\b|lluvia|regen|niederschlag|pluie")
TIP = re.compile(r"\btips?\b|bucket|\bevents?\b|\bcount|pulse")
AMOUNT = re.compile(
    r"amount|gau?ge|reading|^total|^\W*(in|inch(es)?|pulg(adas)?|mm|millimet\w+)\W*$"
)
DEPTH = re.compile(r"\b(in|inch|inches|pulg|pulgadas|mm)\b")
NOT_RAIN = re.compile(
    r"\brate|rate\b|intensity|/ ?h|per h|snow|flag|attrib|\bcd\b|quality|\bqc\b|prob|chance|%|type"
    r"|duration|^last rain$|[<>≥≤]|forecast|predict|expect|normal|cover|battery|status"
    r"|\bdate|\btime|days|note|comment|\bid\b|name|\bby\b|\?|(?<!\w)drain|terrain"
    r"|intensidad|nieve|pron[oó]stico"
)
DAILY_TOTAL = re.compile(r"daily|today|since (local )?midnight|\bday\b")
LONG_TOTAL = re.compile(r"cumul|running|year|month|week|season|to date|ytd")
MAY_BE_TOTAL = re.compile(r"total|accum|event|storm|count")
# The rain of a trailing period, or per one: "24 hour rain", "Regen/Stunde".
WINDOW = re.compile(r"(\d+)[ -]?(?:h|hrs?|hours?)\b|hourly|(?:last|one) hour")
_PER_PERIOD = re.compile(rf"(?:{RAIN.pattern})\w*/(?!mm|in|day)")


class Likely(IntEnum):
    """Why a heading suggests the rain, most telling first."""

    KNOWN_NAME = 0
    PLAIN = 1
    DAILY_TOTAL = 2
    OTHER_TOTAL = 3
    WINDOW = 4
    TIPS = 5
    ANY_AMOUNT = 6


@dataclass(frozen=True)
class Publisher:
    """A layout that implies what its headings leave out. Each of `marks` matches a heading."""

    name: str
    rain: str = ""
    marks: tuple[str, ...] = ()
    unit: str | None = None
    step: int | None = None  # The seconds that a row covers, however far apart the rows are.
    reports: bool = False  # Rows are METARs, which repeat the hour's running amount.


LCD = Publisher("NOAA LCD", "hourlyprecipitation", ("reporttype",), reports=True)
AIRPORT = Publisher("Airport", "p01i", ("valid",), "in", reports=True)
CAMPBELL = Publisher("Campbell", r"\w+", ("timestamp", "record"))
GHCN = Publisher("GHCN daily", "prcp", ("station",), step=DAY)
OWN = Publisher("Gauge sheet")
PUBLISHERS = (
    LCD,
    AIRPORT,
    Publisher("CoCoRaHS", r"totalprecipamt|gaugecatch\w*", (), "in", step=DAY),
    GHCN,
    Publisher("NOAA hourly", "hpcp", step=HOUR),
    Publisher("NOAA 15-minute", "qpcp|qgag", step=HOUR // 4),
    CAMPBELL,
    Publisher("USGS", r"rain|precipinst|x?\d*00045(\d{5})?", ("agencycd",), "in"),
    Publisher("Ambient", r"dailyrain\w*", (r"(hourlyrain|rainrate)\w*",)),
    Publisher("Davis", "rain(in|mm)", (r"(high)?rainrate\w*", "datetime")),
)
_KNOWN_NAME = re.compile(
    r"hourlyprecipitation|p01i|totalprecipamt|gaugecatch\w*|[hq]pcp|precipinst|x?\d*00045(\d{5})?"
)


def publisher_of(table: Table) -> Publisher:
    rain = key_of(table.header.cell(table.column("rain")))
    keys = [key_of(heading) for heading in table.header.cells]
    for known in PUBLISHERS:
        marked = all(any(re.fullmatch(mark, key) for key in keys) for mark in known.marks)
        if marked and re.fullmatch(known.rain, rain):
            return known
    return OWN


def words_of(heading: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_|(?<=rain)(?=(in|mm)\b)", " ", heading[:200]).lower()


def rain_rank(heading: str, cells: Sequence[str] = ()) -> Likely | None:
    words = words_of(heading)
    if _KNOWN_NAME.fullmatch(key_of(heading)):
        return Likely.KNOWN_NAME
    if NOT_RAIN.search(words):
        return None
    if RAIN.search(words) or (AMOUNT.search(words) and DEPTH.search(words)):
        ranks = (
            (WINDOW, Likely.WINDOW),
            (_PER_PERIOD, Likely.WINDOW),
            (DAILY_TOTAL, Likely.DAILY_TOTAL),
            (LONG_TOTAL, Likely.OTHER_TOTAL),
            (MAY_BE_TOTAL, Likely.OTHER_TOTAL),
        )
        return next((rank for pattern, rank in ranks if pattern.search(words)), Likely.PLAIN)
    return Likely.TIPS if TIP.search(words) else Likely.ANY_AMOUNT if AMOUNT.search(words) else None


_OF = "(time)?(period|interval|rain|storm)?"
_START = rf"{_OF}(start(ed)?|beg[ia]n|from)(date|time|datetime)?(utc|local)?"
_NAMED_DATE = named(
    None,
    r"((period|interval)?end(ed|ing|date|time|datetime)?|to|until)(utc|local)?",
    r"(observation|obs|reading|local)?date(and)?(time)?",
    r"(?!entry|start|from|last|export)\w*(date|timestamp|datum|fecha)\w*|valid\w*|when|read(at|on)?|day",
    r"\w*time\w*",
    fits=has_date,
)


def _date_rank(heading: str, cells: Sequence[str]) -> int | None:
    if (rank := _NAMED_DATE(heading, cells)) is not None:
        return rank
    # A bare number may be a spreadsheet's date, but is more likely a station's id.
    if cells and most(cells, lambda cell: has_date(cell) and not re.fullmatch(r"[\d.]{,9}", cell)):
        return 8
    return 9 if key_of(heading) == "date" else None


_NAMED_TIME = named(
    None,
    rf"{_OF}(end(ed)?|stop(ped)?|to|until)(time)?",
    rf"(?!{_START}$)(observation|obs|reading|read|local)?time(?!zone|stamp|of(?!day|read|obs))\w*",
    r"(hour|hr|hora|uhrzeit|hhmm|hrmn)(utc|[a-z][sd]t)?",
)


def _time_rank(heading: str, cells: Sequence[str]) -> int | None:
    """One time of day is enough under such a heading, so that its other cells are refused."""
    clocks = [cell for cell in cells if most([cell], _is_clock)]
    if (rank := _NAMED_TIME(heading, cells)) is not None and (clocks or not cells):
        return rank
    return (
        8
        if cells and sum(":" in clock for clock in clocks) * 2 > len(cells) and not heading
        else None
    )


def _is_clock(cell: str) -> object:
    return parse_clock(split_stamp(cell)[1] or cell)


def _has_clocks(cells: Sequence[str]) -> bool:
    return not all(is_midnight(split_stamp(cell)[1]) for cell in cells)


def _date_part(label: str, heading: str) -> Role:
    rank = named(None, heading, fits=lambda cell: re.fullmatch(r"\w{1,9}", cell) is not None)
    return Role(label, rank, unless=lambda found: "date" in found)


ROLES = {
    "date": Role(tr_later("Date"), _date_rank, needed=True),
    "year": _date_part(tr_later("Year"), "year|yr|yyyy|yy"),
    "month": _date_part(tr_later("Month"), "month|mon?|mm"),
    "day": _date_part(tr_later("Day of the month"), "day|dy|dd"),
    "day_of_year": _date_part(tr_later("Day of the year"), "doy|yday|dayofyear|julian(day)?"),
    "time": Role(
        tr_later("Time of day"),
        _time_rank,
        # Half of one timestamp is never joined to half of another.
        unless=lambda found: _has_clocks(found.get("date", ())),
    ),
    "minute": Role(
        tr_later("Minute"),
        named(None, "min(utes?)?", fits=str.isdigit),
        unless=lambda found: _has_clocks(found.get("date", ())),
    ),
    "half": Role(
        tr_later("AM or PM"),
        named("ampm", "", fits=lambda cell: bool(re.fullmatch("(?i)[ap]m?", cell))),
    ),
    "start": Role(tr_later("Start of the reading"), named(None, _START), joined=True),
    "rain": Role(tr_later("Rain"), rain_rank, needed=True),
    "station": Role(
        tr_later("Station"),
        named(r"station(id|number|no|code)?|siteno|gau?geid", r"stationname|site|gau?ge|location"),
    ),
    "zone": Role(tr_later("Time zone"), named(r"tzcd|tz|timezone|zone|utcoffset")),
    "metar": Role(tr_later("Airport report"), named(r"metar|rem")),
    "report_type": Role(tr_later("Type of report"), named(r"reporttype")),
}
