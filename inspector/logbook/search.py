"""How a name or an address is found, however it is written."""

import unicodedata

_STREET_WORDS = (
    "street st, road rd, avenue ave, drive dr, lane ln, court ct, boulevard blvd, place pl, "
    "highway hwy, parkway pkwy, circle cir, trail trl"
)
# Each with the space before it, so that "st" is not found inside every other word.
SPELLINGS = {
    word: [word, *(f" {other}" for other in pair.split())]
    for pair in _STREET_WORDS.split(",")
    for word in pair.split()
}


def searchable(text: str) -> str:
    """Without case or accents, so that every database finds Peña under "pena"."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("\0", ""))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
