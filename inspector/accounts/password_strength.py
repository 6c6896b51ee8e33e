"""Refusing passwords that are among the first to be guessed."""

import re
import threading
from collections.abc import Iterable

from inspector.core.errors import Invalid

OUR_WORDS = ("Erosion Inspector", "erosion control", "silt fence", "stormwater", "public works")
LEAST_SCORE = 3  # About a hundred million guesses.
JUDGED = 64  # The work grows steeply with length.
_judging = threading.Lock()  # zxcvbn keeps the caller's words in a global.


def refuse_if_guessable(password: str, about: Iterable[str]) -> None:
    """`about` is what a guesser would know: the person's name and address, and the town's name."""
    # Its word lists take 13 MB, which a server at rest need not hold.
    from zxcvbn import zxcvbn  # type: ignore[import-untyped]

    phrases = [phrase.lower() for phrase in (*about, *OUR_WORDS)]
    words = [re.findall(r"[^\W_]+", phrase) for phrase in phrases]
    known = [*phrases, *map("".join, words), *(word for each in words for word in each)]
    with _judging:
        score = zxcvbn(password[:JUDGED], known)["score"]
    if score < LEAST_SCORE:
        raise Invalid.field("password", "That is too easy to guess. Try a few unrelated words.")
