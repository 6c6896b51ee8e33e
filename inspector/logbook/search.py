"""Compare and search names, addresses, parcels and papers' numbers, however they are written."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from holidays.countries.united_states import UnitedStates
from sqlalchemy import ColumnElement, false, func, or_
from sqlalchemy.orm import Mapped

_BETWEEN_PARCELS = re.compile(r"[,;\n&]|\band\b|\bpart of\b|\(part\)", re.IGNORECASE)


def _spellings(groups: str) -> dict[str, str]:
    """Map each spelling in a comma-separated group to the group's first."""
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


DIRECTIONS = _spellings(
    "n north no, s south so, e east, w west, ne northeast, nw northwest, se southeast, sw southwest"
)
STREET_TYPES = _spellings(
    "st street str saint, rd road, ave avenue av, dr drive, ln lane, ct court, blvd boulevard, "
    "pl place, hwy highway, pkwy parkway pky, cir circle, trl trail tr, ter terrace terr, way wy, "
    "sq square, xing crossing, aly alley, plz plaza, cv cove, expy expressway, tpke turnpike"
)
STANDARD = DIRECTIONS | STREET_TYPES
STANDARD |= _spellings(
    "1st first, 2nd second, 3rd third, 4th fourth, 5th fifth, 6th sixth, 7th seventh, 8th eighth, "
    "9th ninth, 10th tenth, 11th eleventh, 12th twelfth, mt mount, ft fort, co county cty"
)
# Left out of words, so that "N.W." is "NW" and "O'Brien" is "OBrien".
_UNSPOKEN = ".'\u2019"
_UNIT = re.compile(
    r"(?:\b(?:apt|apartment|unit|suite|ste|lot|bldg|building)\b\W*|#\s*)(\w*\d[\w-]*|[a-z]\b)"
)
# Some rural counties have "N1234" and "N56 W1234". A range, "900-904", names both of its ends.
_HOUSE = re.compile(r"\s*((?:[nsew]\d+ ?)?[nsew]?\d+(?: 1/2)?(?: ?- ?\d+)?)(?:-?([a-z]))?\s+(.+)")
_ROUTE = re.compile(
    r"(?:(?:co|state|us) (?:trunk )?(?:rd |hwy )?|(?:hwy|cth|sth|ush|cr|route|rte) )"
    r"(\d+|[a-z]{1,2})\b"
)
# A state's name may be a street's too, so it counts as the state only before a ZIP code.
_STATES = {name.lower(): code.lower() for name, code in UnitedStates.subdivisions_aliases.items()}
_STATE_AND_ZIP = re.compile(
    rf"(?: (?:{'|'.join(_STATES.values())}|wis|(?:{'|'.join(_STATES)})(?= \d{{5}})))?"
    r"(?: \d{5}(?: \d{4})?)?$"
)


def searchable(text: str) -> str:
    """Remove case and accents, so that every database finds Peña under "pena"."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("\0", ""))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def letters_of(character: str) -> str:
    return "".join(filter(str.isalnum, searchable(character)))


def letters(text: str) -> str:
    return "".join(map(letters_of, text))


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=\w\w)\.|\.(?=\w\w)", " ", searchable(text))
    return re.findall(r"[^\W_]+", re.sub(f"[{_UNSPOKEN}]", "", spaced))


def _run_together(number: str) -> str:
    return "".join(_words(number))


def searchable_numbers(numbers: Iterable[str]) -> str:
    """Join papers' numbers for `number_condition`, each unpunctuated and between spaces."""
    return "".join(f" {number} " for number in sorted(set(map(_run_together, numbers))))


def number_condition(column: Mapped[str], search: str) -> ColumnElement[bool]:
    """Match a number by its start or its end: "SWO-2026", "2026-014" or "swo 2026 014"."""
    wanted = _run_together(search)
    # A house number or a name alone must not bring up every permit that begins with it.
    if not re.search(r"\d", wanted):
        return column.contains(f" {wanted} ") if wanted else false()
    ends = column.contains(f"{wanted} " if len(wanted) > 4 else f" {wanted} ")
    return ends if wanted.isdigit() else ends | column.contains(f" {wanted}")


def standard_words(text: str) -> tuple[str, ...]:
    """Split text into words, with one spelling for each direction and street type."""
    return tuple(STANDARD.get(word, word) for word in _words(text))


@dataclass(frozen=True)
class Address:
    """A numbered street address without its town. A part that was not given is empty."""

    numbers: frozenset[str]
    street: tuple[str, ...]
    direction: str
    street_type: str
    units: frozenset[str]


def parse_address(text: str) -> Address | None:
    """Return the numbered street address in `text`, or None if it has none."""
    text = searchable(text)
    units = set(_UNIT.findall(text))
    parts = re.split(r"[,;(\n]", re.sub(r"^(\s*\d+),", r"\1 ", _UNIT.sub(",", text)))
    house = next(filter(None, map(_HOUSE.match, parts)), None)
    if house is None or not (words := standard_words(house[3])):
        return None
    numbers = frozenset(house[1].replace(" ", "").split("-"))
    return Address(numbers, *_split_street(words), frozenset(filter(None, {*units, house[2]})))


def _split_street(words: tuple[str, ...]) -> tuple[tuple[str, ...], str, str]:
    """Return a street's name, direction and type. Whatever follows them is the town."""
    direction = ""
    # In "West St" the direction is the name, but not in "W Court St" or "W St Paul Ave".
    if words[0] in DIRECTIONS and words[1:]:
        typed = [word in STREET_TYPES for word in words[1:]]
        if not typed[0] or any(typed[1:]) or _ROUTE.match(" ".join(words[1:])):
            direction, words = words[0], words[1:]
    if route := _ROUTE.match(" ".join(words)):
        return (route[1],), direction, "hwy"
    end = next((n for n, word in enumerate(words) if n and word in STREET_TYPES), None)
    if end is None:
        return tuple(_STATE_AND_ZIP.sub("", " ".join(words)).split()), direction, ""
    while words[end + 1 :] and words[end + 1] in STREET_TYPES:
        end += 1
    if not direction and words[end + 1 :] and words[end + 1] in DIRECTIONS:
        direction = words[end + 1]
    return words[:end], direction, words[end]


def same_address(a: str, b: str) -> bool:
    """Return whether two typed addresses seem to name one place.

    A direction, street type or unit tells them apart only if both give one. The town is ignored.
    Text with no house number must match word for word, up to its first comma.
    """
    one, other = parse_address(a), parse_address(b)
    if one is None or other is None:
        places = [
            (standard_words(text.partition(",")[0]), _UNIT.findall(searchable(text)))
            for text in (a, b)
        ]
        return bool(places[0][0]) and places[0] == places[1]
    short, long = sorted((one, other), key=lambda address: len(address.street))
    # With no street type to end it, a street's name may run on into the town's.
    street = long.street if long.street_type else long.street[: len(short.street)]
    optional = [
        (one.direction, other.direction),
        (one.street_type, other.street_type),
        (one.units, other.units),
    ]
    return (
        bool(one.numbers & other.numbers)
        and "".join(short.street) in ("".join(street), "".join(long.street))
        and all(ours == theirs for ours, theirs in optional if ours and theirs)
    )


def split_parcels(typed: str | None) -> list[str]:
    return [one.strip() for one in _BETWEEN_PARCELS.split(typed or "") if letters(one)]


def parcel_keys(typed: str | None) -> set[str]:
    """Return a field's parcel numbers without their punctuation. "Pending" is not one."""
    return {letters(one) for one in split_parcels(typed) if re.search(r"\d", one)}


def search_conditions(column: Mapped[str], search: str) -> Iterator[ColumnElement[bool]]:
    """Yield the conditions under which a column of `searchable` text matches a search."""
    text = func.replace(func.replace(column, "'", ""), "\u2019", "")

    def has_word(standards: Iterable[str]) -> ColumnElement[bool]:
        wanted = set(standards)
        spellings = wanted | {word for word, standard in STANDARD.items() if standard in wanted}
        dotted = (r"\.?".join(word) if len(word) == 2 else word for word in sorted(spellings))
        return text.regexp_match(f"(^|[^a-z0-9])({'|'.join(dotted)})([^a-z0-9]|$)")

    def has(word: str) -> ColumnElement[bool]:
        part = text.contains(word, autoescape=True)
        if word not in STANDARD:
            return part
        # "West" may be the start of "Westfield", but "st" is inside too many words.
        return has_word([STANDARD[word]]) if len(word) < 3 else part | has_word([STANDARD[word]])

    words = _words(search)
    if not words:
        yield from (column.contains(marks, autoescape=True) for marks in searchable(search).split())
    elif (address := parse_address(search)) is None:
        street = _words(search.partition(",")[0])
        yield from map(has, street if street[1:] and street[-1] in STREET_TYPES else words)
    else:
        for number in sorted(address.numbers)[:1]:
            yield from map(has, re.findall(r"[nsew]?\d+", number.removesuffix("1/2")))
        yield from map(has, address.street)
        for part, kind in ((address.direction, DIRECTIONS), (address.street_type, STREET_TYPES)):
            if part and part != "hwy":  # A highway is also written "County Road" or "CTH".
                yield or_(has_word([part]), ~has_word(kind.values()))
