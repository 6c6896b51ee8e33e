"""Cell parsers and the preview type that both imports share."""

import re
from dataclasses import dataclass, field
from datetime import datetime, time, tzinfo
from typing import Generic, TypeVar

from inspector.models.values import NAME_LIMIT, NOTE_LIMIT
from inspector.tabular.numbers import SQUARE_FEET, parse_number
from inspector.tabular.records import RowFault, TableRecord, TableRecords, When

T = TypeVar("T")
NOON = time(12)


@dataclass
class ImportPreview(Generic[T]):
    """What an import would do. `ready` holds what the valid rows would add."""

    records: TableRecords
    ready: list[T] = field(default_factory=list)
    already: int = 0
    faults: list[RowFault] = field(default_factory=list)


def name(text: str) -> str:
    if len(text) > NAME_LIMIT:
        raise ValueError(f"Use at most {NAME_LIMIT} characters.")
    return " ".join(text.split())


def acres(text: str) -> float:
    if re.match(r"[1-9]\d{0,2},\d{3}(?![\d.,])", text):
        raise ValueError("Its comma could be a decimal one. Write it with a point, or with none.")
    return _area(parse_number(text, "ac|acres?"))


def square_feet(text: str) -> float:
    return _area(parse_number(text, SQUARE_FEET))


def _area(amount: float) -> float:
    if amount == 0:
        raise ValueError("Give more than 0, or leave it empty.")
    return amount


def latitude(text: str) -> float:
    return _within(parse_number(text, "°? ?n?", thousands=False), 17, 72)


def longitude(text: str) -> float:
    degrees = parse_number(text, "°? ?w?", thousands=False)
    return _within(-abs(degrees) if text.lower().endswith("w") else degrees, -180, -64)


def _within(degrees: float, least: int, most: int) -> float:
    """Check a coordinate's range, to catch a dropped sign or swapped columns."""
    if not least <= degrees <= most:
        raise ValueError(f"In the United States this is from {least} to {most}.")
    return degrees


def yes_or_no(text: str) -> bool:
    word = text.lower().rstrip(".")
    if word not in ("y", "yes", "x", "true", "1", "n", "no", "false", "0"):
        raise ValueError("Give yes or no.")
    return word[0] in "yxt1"


def instant(when: When, zone: tzinfo, now: datetime) -> datetime:
    """Return a cell's time. A bare date means noon, or now if that is today before noon."""
    if when.has_time:
        return when.moment
    noon = datetime.combine(when.moment.date(), NOON, zone)
    return min(noon, now) if when.moment <= now else noon


def notes_of(record: TableRecord, *more: str | None) -> str | None:
    """Join a row's note and its unrecognized columns, so that nothing in the row is lost."""
    others = (f"{heading}: {text}" for heading, text in record.others.items())
    note = "\n".join(filter(None, [record.values.get("note"), *others, *more]))
    if len(note) > NOTE_LIMIT:
        record.faults.append(
            RowFault(record.line, "", f"Its notes are over {NOTE_LIMIT:,} characters.")
        )
    return note[:NOTE_LIMIT] or None
