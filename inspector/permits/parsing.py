"""Parses and formats the answers on a permit application."""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from inspector.core.formatting import dollars, full_date
from inspector.core.languages import tr
from inspector.logbook.forms.spec import FormField
from inspector.models.values import NAME_LIMIT, NOTE_LIMIT, parse_day, public_email
from inspector.permits.spec import NUMERIC
from inspector.rules.books.translating import tr_book
from inspector.tabular.numbers import SQUARE_FEET, THOUSANDS, parse_decimal, parse_position
from inspector.tabular.rows import clean, key_of

_NUMBER = re.compile(rf"\$? ?({THOUSANDS}(?!\d)|\d+,\d+|\d+\.?\d*|\.\d+) ?(.*)", re.ASCII)
_RATIO = re.compile(r"([\d.]+ ?h?) ?(?::|to) ?1 ?v?|1 ?v ?: ?([\d.]+ ?h)", re.ASCII)
# The accepted spellings of each unit. Any other unit is refused, never dropped.
UNITS = {
    "ac": "ac|acres?",
    "ac-ft": "ac-?ft|ac ft|acre-f[eo]*t|af|acres?-pie",
    "cfs": "cfs|ft3/s|pies3/s",
    "ft": "ft|f[eo][eo]t|'|pies?",
    "ft/s": "ft/s|ft/sec|fps|pies/s",
    "h": "h|hrs?|hours?|horas?",
    "in": 'in|inch|inches|"|pulg(adas?)?',
    "min": "mins?|minutes?|minutos?",
    "sq ft": f"{SQUARE_FEET}|pies2|pies cuadrados",
    "%": "%|percent",
    "-year": "-? ?(yr|year|año)s?",
}
SYNONYMS = {
    "yes_no": {"y": "yes", "true": "yes", "sí": "yes", "si": "yes", "n": "no", "false": "no"},
    "material": {"reinforcedconcrete": "concrete"}
    | dict.fromkeys(("hdpe", "pvc", "cmp", "pp", "dip", "steel", "plastic"), "other"),
}


def parse(field: FormField, typed: str) -> Any:
    """Parse one answer. Raise ValueError with a message for the applicant."""
    limit = NOTE_LIMIT if field.widget == "note" else NAME_LIMIT
    if len(typed) > limit:
        raise ValueError(tr("Use at most {limit:,} characters.", limit=limit))
    if field.widget in NUMERIC:
        return _parse_numeric(field, clean(typed).lower())
    if field.choices:
        key = option_of(field, typed)
        return key == "yes" if field.widget == "yes_no" else key
    readers: dict[str, Callable[[str], Any]] = {
        "email": public_email,
        "day": parse_day,
        "position": parse_position,
    }
    return readers.get(field.widget, str)(typed)


def years_in(typed: str) -> str | None:
    """Return the storm's return period from "100", "Q100" or "100-yr, 24-hr"."""
    found = re.fullmatch(
        r"q?(\d+)(?:\.0+)?(?:[- ]?(?:y|yrs?|years?|años)\b.*)?", clean(typed).lower()
    )
    return found[1] if found else None


def option_of(field: FormField, typed: str) -> str:
    normalized = (years_in(typed) or "") if field.widget == "storm" else key_of(typed)
    known = {key_of(word): key for key, label in field.choices.items() for word in (key, label)}
    if key := (SYNONYMS.get(field.widget, {}) | known).get(normalized):
        return key
    options = ", ".join(map(tr_book, field.choices.values()))
    raise ValueError(tr("Choose one of: {options}.", options=options))


def _parse_numeric(field: FormField, text: str) -> Decimal:
    if field.widget == "ratio" and not re.fullmatch(r"[\d.,]+", text):
        if not (ratio := _RATIO.fullmatch(text)):
            raise ValueError(tr("Give it as so many to one, like 4 or 4:1."))
        text = (ratio[1] or ratio[2]).rstrip(" h")
    found = _NUMBER.fullmatch(text)
    if not found or (
        found[2] and not re.fullmatch(UNITS.get(field.unit, ""), found[2].rstrip("."))
    ):
        if field.unit[:1].isalpha():
            raise ValueError(tr("Give a number of {unit}, like 12.5.", unit=tr_book(field.unit)))
        raise ValueError(tr("Give a number, like 12.5."))
    amount = parse_decimal(found[1])
    if not field.least <= amount <= (most := field.most or 10**9):
        raise ValueError(
            tr("Give a number from {least:,} to {most:,}.", least=field.least, most=most)
        )
    if field.widget == "whole" and amount % 1:
        raise ValueError(tr("Give a whole number."))
    if field.widget == "dollars" and amount * 100 % 1:
        raise ValueError(tr("Give dollars and cents, like 25,000.00."))
    return amount


def format_answer(field: FormField, value: Any) -> str:
    if isinstance(value, bool):
        return tr("Yes") if value else tr("No")
    if field.widget == "dollars":
        return dollars(value)
    if isinstance(value, Decimal):
        unit = tr_book(field.unit)
        return f"{value:,f}{' ' if unit[:1].isalpha() else ''}{unit}"
    if isinstance(value, date):
        return full_date(value)
    if field.widget == "position":
        return f"{value[0]}, {value[1]}"
    return tr_book(field.choices[value]) if value in field.choices else str(value)
