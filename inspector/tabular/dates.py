"""Parses dates and times of day. The day-month order is decided once for a whole column."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser

from inspector.core.errors import Question
from inspector.models.values import YEARS

ORDERS = {"mdy": "month first", "dmy": "day first", "ymd": "year first"}
ZONES = {
    f"{letter}{kind}T": timedelta(hours=hours + (kind == "D"))
    for letter, hours in {"E": -5, "C": -6, "M": -7, "P": -8, "AK": -9, "H": -10}.items()
    for kind in "SD"
} | dict.fromkeys(("UTC", "GMT", "Z"), timedelta())
SERIAL_ZERO = datetime(1899, 12, 30, tzinfo=UTC)

_OFFSET = r"(?:UTC|GMT)?\s?([+-])(\d{1,2})(?::?(\d{2}))?"
_ZONE = rf"(?:{_OFFSET}|{'|'.join(ZONES)})"
_CLOCK = re.compile(
    r"(?:(?<=\d)T|(?<![\w:+./-])(?:at )?)"
    r"(?P<clock>\d{1,2}:\d{2}(?::\d{2})?|\d{1,2}(?= ?[ap]\.?m\b)|noon|midnight)(?:\.\d+)?"
    rf"(?P<rest> ?(?:[ap](?:\.? ?m)?\b\.?)? ?(?:{_ZONE}(?![\w/.-]))?)",
    re.IGNORECASE,
)
_BARE_CLOCK = re.compile(r"(\d+[-/.]\d+[-/.]\d+|\d{8})[ T](\d{1,2}[.h]?\d{2}Z?)")
_ZONE_AT_END = re.compile(rf"{_ZONE}$", re.IGNORECASE)
_THREE_NUMBERS = re.compile(r"(?:[A-Za-z]+,? )?(\d{1,2}) ?[-/.] ?(\d{1,2}) ?[-/.] ?(\d{4}|\d{2})")
_NUMBER = re.compile(r"\d{5,14}(?:[.,]\d+)?")


class TimeOfDay(NamedTuple):
    since_midnight: timedelta
    offset: timedelta | None


def split_stamp(text: str) -> tuple[str, str]:
    """Split a cell into its date and its time of day. Either may be empty."""
    if _NUMBER.fullmatch(text):
        return _from_number(text.replace(",", "."))
    found = _CLOCK.search(text)
    if found is None:
        bare = _BARE_CLOCK.fullmatch(text)
        return (bare[1], bare[2]) if bare else (text, "")
    day = f"{text[: found.start()].strip(' ,-@')} {text[found.end() :].strip(' ,')}".strip()
    return day, (found["clock"] + found["rest"]).strip()


def _from_number(text: str) -> tuple[str, str]:
    whole = text.partition(".")[0]
    if len(whole) == 5:  # An Excel serial date.
        moment = SERIAL_ZERO + timedelta(seconds=round(float(text) * 86_400))
        return f"{moment:%F}", f"{moment:%T}"
    if len(whole) in (10, 13) and not whole.startswith("20"):  # Unix time, in s or ms.
        moment = datetime.fromtimestamp(int(whole[:10]), UTC)
        return f"{moment:%F}", f"{moment:%T}Z"
    return whole[:8], ":".join(re.findall("..?", whole[8:]))


def parse_offset(text: str) -> timedelta | None:
    """Return the UTC offset of a zone written as CST, UTC or -05:00."""
    if found := re.fullmatch(_OFFSET, text.upper()):
        span = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return None if span > timedelta(hours=14) else span if found[1] == "+" else -span
    return ZONES.get(text.upper())


@lru_cache(maxsize=2**17)
def parse_clock(text: str) -> TimeOfDay:
    """Parse a time of day with an optional zone, or raise ValueError."""
    zone = _ZONE_AT_END.search(text)
    clock = text[: zone.start() if zone else None].strip().lower()
    offset = parse_offset(zone[0].strip()) if zone else None
    if zone and offset is None:
        raise ValueError(text)
    if re.fullmatch(r"0[.,]\d{3,}", clock):  # A spreadsheet's fraction of a day.
        return TimeOfDay(timedelta(seconds=round(float(clock.replace(",", ".")) * 86_400)), offset)
    clock = re.sub(r"^(\d{1,2})[.h]?(\d{2})(?![\d:])", r"\1:\2", clock)
    clock = {"noon": "12:00", "midnight": "24:00"}.get(clock, clock + ":00" * clock.isdigit())
    if clock in ("24:00", "24:00:00"):
        return TimeOfDay(timedelta(days=1), offset)
    if not _CLOCK.fullmatch(clock):
        raise ValueError(text)
    found = parser.parse(clock)
    return TimeOfDay(
        timedelta(hours=found.hour, minutes=found.minute, seconds=found.second), offset
    )


def parse_date(text: str, order: str) -> date | None:
    if numbers := _THREE_NUMBERS.fullmatch(text):
        part = dict(zip(order, map(int, numbers.groups()), strict=True))
        year = part["y"] + (0 if part["y"] > 99 else 2000 if part["y"] < 70 else 1900)
        with suppress(ValueError):
            return date(year, part["m"], part["d"]) if year in YEARS else None
        return None
    return _parse_unambiguous(text)


@lru_cache(maxsize=2**15)
def _parse_unambiguous(text: str) -> date | None:
    if len(text) > 60 or not re.search(r"\d{4}|[A-Za-z]{3}", text):
        return None
    # dateutil takes missing parts from `default`. Two defaults give one date only if none is
    # missing, and one hour only if the text holds a time that `split_stamp` did not recognize.
    defaults = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, 1, tzinfo=UTC))
    try:
        one, other = (parser.parse(text, default=day, ignoretz=True) for day in defaults)
    except (ValueError, OverflowError, ArithmeticError):
        return None
    whole = one.date() == other.date() and one.hour != other.hour
    return one.date() if whole and one.year in YEARS else None


def is_date(text: str) -> bool:
    return any(parse_date(text, order) for order in ORDERS)


def decide_order(texts: Collection[str], *, american: bool, twelve_hour: bool) -> str:
    """Return the day-month order of a column of dates, or raise a Question if it is ambiguous.

    If both orders parse, an `american` file is month first when that makes its date range four
    times shorter, or as short and its clock is `twelve_hour`. Dotted dates are day first when that
    makes the range four times shorter, or as short and the file is not `american`.
    """
    numeric = [text for text in texts if _THREE_NUMBERS.fullmatch(text)]
    read = {order: [parse_date(text, order) for text in numeric] for order in ORDERS}
    spans = {order: _span(days) for order, days in read.items() if days and all(days)}
    # Year first is rare, so it is a candidate only where it fits better than any other.
    if "ymd" in spans and any(spans[o] <= spans["ymd"] for o in ("mdy", "dmy") if o in spans):
        del spans["ymd"]
    if not spans:
        return max(("mdy", "dmy"), key=lambda order: sum(map(bool, read[order])))
    if "ymd" not in spans:
        if len(spans) == 1 or read["mdy"] == read["dmy"]:
            return next(iter(spans))
        month_first, day_first = spans["mdy"], spans["dmy"]
        dotted = all("." in text for text in numeric)
        if dotted and (day_first * 4 < month_first or (day_first == month_first and not american)):
            return "dmy"
        if american and (month_first * 4 < day_first or (twelve_hour and month_first == day_first)):
            return "mdy"
    raise _which_order(numeric, list(spans))


def _span(days: Sequence[date | None]) -> timedelta:
    return max(filter(None, days)) - min(filter(None, days))


def _which_order(texts: Sequence[str], orders: Sequence[str]) -> Question:
    example = max(texts, key=lambda text: len({parse_date(text, order) for order in orders}))
    choices = {
        order: f"{ORDERS[order]}: {day:%B} {day.day}, {day.year}"
        for order in orders
        if (day := parse_date(example, order))
    }
    return Question("date_order", f"The order of day and month is ambiguous in {example}.", choices)
