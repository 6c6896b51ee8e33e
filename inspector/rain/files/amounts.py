"""Parses a gauge file's rain amounts, and decides their unit."""

import re
from collections.abc import Collection
from decimal import ROUND_CEILING, Decimal
from typing import NamedTuple

from inspector.core.errors import Invalid, Question
from inspector.rain.files.layouts import LCD, RAIN, TIP, Layout
from inspector.rain.files.options import MILLIMETERS, TIPS, UNITS, GaugeFileOptions
from inspector.tabular.numbers import THOUSANDS, parse_decimal

DRY = re.compile(r"t|tr|trace|<\s?0?[.,]0?1\D*|none|nil|dry|no rain|zero")
UNKNOWN = re.compile(
    r"|[-\u2013\u2014*?]+|n/?a|nan|m|missing|null|unknown|no data|not read|eqp|ice|ssn|mnt|dis|"
    r"#.*"
    r"|-99+(?:[.,]\d+)?|9999+(?:[.,]0+)?|999[.,]9+|99[.,]99"
)
_INCH = r"""inch(?:es)?|in\b\.?|["”]|''|\u2032\u2032"""
_AMOUNT = re.compile(
    r"\+?(?:(?P<number>(?:\d{1,9}[.,]?\d{0,20}|[.,]\d{1,20})(?:e[-+]?\d{1,2})?)"
    r"|(?:(?P<whole>\d{1,2})[ -]+)?(?P<top>\d{1,2})[/\u2044](?P<bottom>2|4|5|8|10|16|20|32|100))"
    rf" ?(?:(?P<in>{_INCH})|(?P<mm>mm)|s)?"
)
_SCALE = r"(0?[.,]\d+ ?|1/10+ ?|tenths?\W+(?:of\W+)?(?:an?\W+)?|hundredths?\W+(?:of\W+)?(?:an\W+)?)"
_UNIT = re.compile(rf"{_SCALE}?(?<![a-z])(mm\b|millimet|cm\b|centimet|{_INCH})(?! [a-z]{{3}})")


class Amount(NamedTuple):
    number: Decimal | None
    unit: str | None = None


class Unit(NamedTuple):
    millimeters: Decimal
    name: str

    @classmethod
    def named(cls, unit: str) -> "Unit":
        return cls(MILLIMETERS[unit], UNITS[unit])

    def inches(self, number: Decimal) -> Decimal:
        # Rounded up, so that 12.7 mm in many small steps still adds up to the half inch.
        exact = number * self.millimeters / MILLIMETERS["in"]
        return Decimal(f"{exact.quantize(Decimal('1e-9'), ROUND_CEILING).normalize():f}")


def parse_amount(text: str) -> Amount:
    """Parse a rain cell, or raise ValueError with the reason."""
    text = text.lower()
    if UNKNOWN.fullmatch(text):
        return Amount(None)
    if DRY.fullmatch(text.rstrip(".")) or text == "ts":
        return Amount(Decimal(0))
    found = _AMOUNT.fullmatch(text)
    if found is None:
        raise ValueError("is not an amount of rain. Give a number, T for a trace, or nothing")
    unit = "in" if found["in"] else "mm" if found["mm"] else None
    if not found["number"]:
        return Amount(int(found["whole"] or 0) + Decimal(found["top"]) / int(found["bottom"]), unit)
    number = parse_decimal(found["number"], thousands=False)
    if number >= 10**9:
        raise ValueError("is too large to be rain")
    return Amount(Decimal(f"{number:.12g}"), unit)


def has_thousands(text: str, texts: Collection[str]) -> bool:
    """Return True if, judging by its column, the comma in "1,234" could separate thousands."""
    grouped = re.compile(THOUSANDS)
    return bool(grouped.fullmatch(text)) and all(grouped.fullmatch(t) for t in texts if "," in t)


def unit_in(words: str, *, whole: bool) -> Unit | None:
    """Find the unit in a heading like "Rain (in)", "Tips (0.2 mm)" or "hundredths of an inch".

    A scale applies only if all amounts are `whole`, and not in a remark like "if over 0.5 in".
    """
    found = list(_UNIT.finditer(words))
    if len({match[2][0] in "mc" for match in found}) != 1:
        return None
    scale, name = (found[-1][1] or "").strip(), found[-1][2]
    base = {"m": Unit.named("mm"), "c": Unit(Decimal(10), "centimeters")}.get(name[0])
    base = base or Unit.named("in")
    if re.search("tenth|hundredth|100|10th", words[found[-1].end() :]):
        return None
    remark = scale[:1] in "0.," and re.search(
        r"[a-z] $", re.sub("(in|of|x) $", "", words[: found[-1].start()])
    )
    if scale and (remark or not whole):
        return base
    if not scale:
        return None if re.search("tenth|hundredth|100|10th", words) else base
    parts = {"t": "0.1", "h": "0.01", "1": f"1e-{scale.count('0')}"}
    factor = parse_decimal(parts.get(scale[0], scale))
    return Unit(base.millimeters * factor, f"steps of {factor} {base.name}") if factor else None


def parse_tip(size: str) -> Unit:
    found = re.fullmatch(r"(\d?[.,]?\d{1,4}) ?(in|mm)", size.lower())
    if not found or not (number := parse_decimal(found[1], thousands=False)):
        raise Invalid.field("tip", "Give the size of a tip like 0.01in or 0.2mm.")
    return Unit(number * MILLIMETERS[found[2]], f"tips of {number} {found[2]}")


def counts_tips(layout: Layout) -> bool:
    heading = layout.heading
    if layout.rain is None or re.search(r"\btips?\b|pulse", heading):
        return True
    return bool(TIP.search(heading) and not RAIN.search(heading))


def decide_unit(
    layout: Layout,
    units_row: str,
    amounts: Collection[Amount],
    station: str,
    answers: GaugeFileOptions,
) -> Unit:
    whole = not any(amount.number % 1 for amount in amounts if amount.number)
    stated = unit_in(layout.heading, whole=whole) or unit_in(units_row.lower(), whole=whole)
    if not stated and (answers.tip or counts_tips(layout)):
        if not answers.tip:
            raise Question("tip", "It counts tips of a bucket. How much rain is one tip?", TIPS)
        return parse_tip(answers.tip)
    given = Unit.named(answers.unit) if answers.unit else None
    if stated and given and stated.millimeters != given.millimeters:
        raise Invalid.field("file", f"Its heading says {stated.name}, not {given.name}.")
    if unit := stated or given or _implied(layout, station):
        return unit
    marks = {amount.unit for amount in amounts if amount.number}
    if len(marks) == 1 and (mark := marks.pop()):
        return Unit.named(mark)
    name = layout.header.cell(layout.rain)
    raise Question("unit", f"The file does not say what unit the column “{name}” is in.", UNITS)


def _implied(layout: Layout, station: str) -> Unit | None:
    unit = layout.brand.unit
    if layout.brand is LCD:  # LCD v2 is in mm and v1 in inches. Only the station id tells.
        unit = "mm" if station[:2].isalpha() else "in" if len(station) == 11 else None
    return Unit.named(unit) if unit else None
