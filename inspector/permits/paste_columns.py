"""Which column of a table a pasted heading names. One that is only nearly right names none."""

import re
from typing import NamedTuple

from inspector.logbook.forms.spec import FormField
from inspector.permits.parsing import UNITS
from inspector.permits.spec import NUMERIC, Section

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
OTHER_UNITS = r"m3/s|cms|l/s|gpm|mgd|cf|ft3|cu(bic|\.)?[ -]?f[eo]*t|cy|m[23]?|[cm]m|m/s|ha|days?"
ANY_UNIT = re.compile("|".join([*UNITS.values(), OTHER_UNITS]))


class PasteColumn(NamedTuple):
    """One pasted column, and the table's column that it is taken for."""

    place: int
    heading: str = ""
    field: FormField | None = None
    sample: str = ""

    @property
    def key(self) -> str:
        """Name it with its heading, so that a match made for one paste never fits another."""
        return f"{self.place}:{self.heading}"


def _gist(heading: str, field: FormField, section: Section) -> frozenset[str]:
    """Its telling words, less the column's own unit. Any other unit stays, and so never matches."""
    unit = r"h ?: ?v|: ?1" if field.widget == "ratio" else UNITS.get(field.unit, "(?!)")
    text = re.sub(rf"(?<![\w/-])(?:{unit})(?![\w/-])", " ", heading.lower())
    words = (SPELLINGS.get(word, word) for word in re.findall(r"\w+|%", text))
    return frozenset(words) - FILLERS - set(section.fillers)


def column_named(heading: str, section: Section) -> FormField | None:
    for field in section.fields:
        names = (_gist(name, field, section) for name in (field.label, *field.aliases))
        if (gist := _gist(heading, field, section)) and gist in names:
            return field
    return None


def in_another_unit(heading: str, field: FormField) -> bool:
    """Say whether a heading's brackets give a unit that is not the column's."""
    if field.widget not in NUMERIC:
        return False
    units = [text.strip(" .") for text in re.findall(r"[(\[](.*?)[)\]]", heading.lower())]
    units += ["%"] if "%" in heading else []
    own = UNITS.get(field.unit, "(?!)")
    return any(ANY_UNIT.fullmatch(unit) and not re.fullmatch(own, unit) for unit in units)


def columns_under(lines: list[list[str]], section: Section) -> dict[int, PasteColumn]:
    """Find the column that each place's heading names. A heading may have several lines."""
    found: dict[int, PasteColumn] = {}
    spanning = ""
    for place in range(max(map(len, lines))):
        top, *below = (cells[place] if place < len(cells) else "" for cells in lines)
        own, spanning = " ".join(filter(None, [top, *below])), top or spanning
        # A merged cell comes as its text and then blanks.
        tries = [own] if top else [f"{spanning} {own}".strip(), own]
        field = next(filter(None, (column_named(text, section) for text in tries)), None)
        if own:
            taken = field in (column.field for column in found.values())
            found[place] = PasteColumn(place, tries[0], None if taken else field)
    return found
