"""Which column of a table a pasted heading names. One that is only nearly right names none."""

import re

from inspector.permits.parsing import UNITS
from inspector.permits.spec import Field, Section

SAME = {
    "before": "pre predev predevelopment predeveloped existing exist",
    "after": "post postdev postdevelopment postdeveloped proposed future",
    "with": "w",
    "curve": "cn rcn",
    "time": "tc",
    "detention": "det",
    "elevation": "elev",
}
SPELLINGS = {word: usual for usual, words in SAME.items() for word in words.split()}
FILLERS = {"peak", "no", "number", "of", "the", "dev", "development", "developed", "concentration"}


def _gist(heading: str, field: Field, section: Section) -> frozenset[str]:
    """Its telling words, less the column's own unit. Any other unit stays, and so never matches."""
    unit = r"h ?: ?v|: ?1" if field.kind == "ratio" else UNITS.get(field.unit, "(?!)")
    text = re.sub(rf"(?<![\w/-])(?:{unit})(?![\w/-])", " ", heading.lower())
    words = (SPELLINGS.get(word, word) for word in re.findall(r"\w+|%", text))
    return frozenset(words) - FILLERS - set(section.fillers)


def column_named(heading: str, section: Section) -> Field | None:
    for field in section.fields:
        names = (_gist(name, field, section) for name in (field.label, *field.aliases))
        if (gist := _gist(heading, field, section)) and gist in names:
            return field
    return None


def columns_under(lines: list[list[str]], section: Section) -> dict[int, Field | str]:
    """Each place's column, or its heading if that names none. A heading may have several lines."""
    found: dict[int, Field | str] = {}
    spanning = ""
    for place in range(max(map(len, lines))):
        top, *below = (cells[place] if place < len(cells) else "" for cells in lines)
        own, spanning = " ".join(filter(None, [top, *below])), top or spanning
        # A merged cell comes as its text and then blanks.
        tries = [own] if top else [f"{spanning} {own}", own]
        field = next(filter(None, (column_named(text, section) for text in tries)), None)
        if own:
            found[place] = field if field and field not in found.values() else own
    return found
