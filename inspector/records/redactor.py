"""Removes words from text, whatever their case, accents, spacing or punctuation."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

from inspector.logbook.display.redaction import contacts_in
from inspector.logbook.search import (
    DIRECTIONS,
    STANDARD,
    letters,
    letters_of,
    parse_address,
)
from inspector.records.items import Complainant

# Shorter words match only whole, so that "Ann" leaves "annual" alone.
MATCHES_INSIDE_WORDS = 8
LOCAL_NUMBER = 7
DATE = re.compile(r"(?:[A-Z][a-z]{2}, )?[A-Z][a-z]{2} \d\d?, \d{4}")
NOT_NAMES = re.compile(
    "mr|mrs|ms|miss|dr|sr|sra|jr|an|the|and|of|at|on|in|to|from|who|de|del|la|el|un|una|no|not|"
    "name|none|given|unknown|anonymous|anonimo|neighbou?r|vecin[oa]|residente?|caller|next|door"
)
# Names that are also words of a site's log. Without a capital, they are taken for the word.
ORDINARY = re.compile(
    "(?:hill|stone|rock|sand|sandy|clay|field|brook|wood|forest|lake|river|pond|marsh|bank|park|"
    "lane|street|road|wall|gate|bush|reed|berry|house|yard|barn|mill|well|water|storm|rain|snow|"
    "frost|north|south|east|west|black|white|brown|gr[ae]y|green|long|short|little|small|young|"
    "good|best|day|week|winter|spring|summer|may|will|mark|bill|grant|rose|price|cook|page|post|"
    "city|county|public|work|crew|staff|site|owner|homeowner|driver|concerned|citizen|local|"
    "campo|rio|piedra|calle|blanco|luz|cruz)s?"
)


@dataclass(frozen=True)
class Phrase:
    words: str
    reason: str
    partial: bool = False  # One word of a name, which others may share.
    ordinary: bool = False  # Such as "Hill". In formal records it counts only with a capital.


def phrases_of(complainant: Complainant, reason: str) -> Iterator[Phrase]:
    name, contact = complainant.name, complainant.contact
    contacts = contacts_in(f"{name}\n{contact}")
    numbers = [letters(one)[-LOCAL_NUMBER:] for one in contacts if "@" not in one]
    parts = [part for part in re.split(r"[,;\n]", contact) if re.search(r"\d.*[^\W\d]{3}", part)]
    words = re.findall(r"[^\W\d_]{2,}", name) + re.findall(r"\w+['\u2019]\w{2,}", name)
    names = [word for word in words if not _is_common(word)]
    # "A neighbor" and "By phone" are also ordinary words.
    yield Phrase(name, reason, partial=not names, ordinary=True)
    yield Phrase(contact, reason, partial=not re.search(r"[\d@]", contact), ordinary=True)
    addresses = (spelling for part in parts for spelling in _address_spellings(part))
    yield from (Phrase(one, reason) for one in (*contacts, *numbers, *parts, *addresses))
    for word in names:
        # In "Man across the road", the small words describe and do not name.
        describes = word.islower() and len(name.split()) > 2
        ordinary = describes or bool(ORDINARY.fullmatch(letters(word)))
        yield Phrase(word, reason, partial=True, ordinary=ordinary)


def _address_spellings(text: str) -> Iterator[str]:
    """Yield "12 Oak", "12 N Oak St" and the like for "12 North Oak Street"."""
    if (address := parse_address(text)) is None:
        return

    def spellings(word: str, known: dict[str, str]) -> list[str]:
        return [one for one, standard in known.items() if standard == word] or [word]

    directions = ["", *spellings(address.direction, DIRECTIONS)]
    street = [spellings(word, STANDARD) for word in address.street[:4]]
    types = ["", *spellings(address.street_type, STANDARD)]
    yield from map(" ".join, product(sorted(address.numbers), directions, *street, types))


def _is_common(word: str) -> bool:
    return bool(NOT_NAMES.fullmatch(letters(word)))


class Redactor:
    def __init__(self, phrases: Iterable[Phrase], other_names: Iterable[str] = ()) -> None:
        """One word of a name stays in `other_names` and dates: "[…] Street" would give it away."""
        wanted = ((letters(phrase.words), phrase) for phrase in dict.fromkeys(phrases))
        self.phrases = [(plain, phrase) for plain, phrase in wanted if plain]
        self.reasons = list(dict.fromkeys(phrase.reason for _, phrase in self.phrases))
        partial = [plain for plain, phrase in self.phrases if phrase.partial]
        shared = {
            name
            for name in other_names
            if len(re.findall(r"\w+", name)) > 1 and any(word in letters(name) for word in partial)
        }
        self.namesakes = [DATE, *(re.compile(re.escape(name), re.IGNORECASE) for name in shared)]

    def find(self, text: str, *, informal: bool = False) -> list[tuple[int, int, Phrase]]:
        """Return the start and end in `text` of each phrase's appearances."""
        if not self.phrases:
            return []
        plain = letters(text)
        present = [pair for pair in self.phrases if pair[0] in plain or "…" in text]
        places = [n for n, c in enumerate(text) for _ in letters_of(c)] if present else []
        cuts = [bisect_left(places, cut.start()) for cut in re.finditer("…", text)]
        found = []
        for wanted, phrase in present:
            for first, last in _spans(plain, wanted, cuts):
                start, end = places[first], places[last - 1] + 1
                whole = _is_edge(text, start) and (
                    _is_edge(text, end) or (text[end] == "s" and _is_edge(text, end + 1))
                )
                least = LOCAL_NUMBER if wanted.isdigit() else MATCHES_INSIDE_WORDS
                inside = last - first == len(wanted) >= least
                if wanted[0].isdigit() and not wanted.isdigit():
                    inside = inside and _is_edge(text, start)  # 112 Larch St is not 12 Larch St.
                if (whole or inside) and (
                    informal or not phrase.partial or self._is_name(text, start, end, phrase)
                ):
                    found.append((start, end, phrase))
        return sorted(found, key=lambda span: (span[0], -span[1]))

    def _is_name(self, text: str, start: int, end: int, phrase: Phrase) -> bool:
        # "In a" is not Ina.
        if not text[start].isupper() and (phrase.ordinary or " " in text[start:end]):
            return False
        others = (found for pattern in self.namesakes for found in pattern.finditer(text))
        return not any(other.start() <= start < other.end() for other in others)

    def redact(self, text: str, *, informal: bool = False) -> tuple[str, set[str]]:
        """Return the text with a numbered mark for each phrase, and the reasons that were used."""
        parts, reasons, done = [], set(), 0
        for start, end, phrase in self.find(text, informal=informal):
            if start >= done:
                parts += [text[done:start], f"[redacted {self.reasons.index(phrase.reason) + 1}]"]
            reasons.add(phrase.reason)
            done = max(done, end)
        return "".join([*parts, text[done:]]), reasons

    def __call__(self, text: str) -> str:
        return self.redact(text)[0]


def _spans(plain: str, wanted: str, cuts: list[int]) -> Iterator[tuple[int, int]]:
    """Yield where `wanted` stands, and where it begins in a quotation that was cut short."""
    start = plain.find(wanted)
    while start >= 0:
        yield start, start + len(wanted)
        start = plain.find(wanted, start + 1)
    for cut in cuts:
        sizes = range(2, min(len(wanted), cut + 1))
        yield from ((cut - size, cut) for size in sizes if plain.endswith(wanted[:size], 0, cut))


def _is_edge(text: str, place: int) -> bool:
    if place in (0, len(text)):
        return True
    before, after = text[place - 1], text[place]
    if not (before.isalnum() and after.isalnum()):
        return True
    return before.isdigit() != after.isdigit() or (before.islower() and after.isupper())
