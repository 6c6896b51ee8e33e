"""What a column can be taken for, and the one way in which that is guessed."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from inspector.tabular.rows import key_of

SKIP = "skip"
NOTE = "note-only"
# Given a heading and some cells under it, says how well they suit a role: 0 is best, None not.
Rank = Callable[[str, Sequence[str]], int | None]


@dataclass(frozen=True)
class Role:
    label: str
    rank: Rank
    parse: Callable[[str], Any] | None = None  # Converts a cell, or raises ValueError.
    needed: bool = False  # A heading row names a column for this.
    joined: bool = False  # It may take several columns, as an address does.
    # Given the sample cells of each role so far, says that a vague heading is not this role.
    unless: Callable[[Mapping[str, Sequence[str]]], object] = lambda found: False


def most(cells: Sequence[str], fits: Callable[[str], object]) -> bool:
    """Return whether at least half of the cells fit. One that raises ValueError does not."""

    def passes(cell: str) -> bool:
        try:
            return fits(cell) is not False
        except ValueError:
            return False

    return sum(map(passes, cells)) * 2 >= len(cells)


def named(exact: str | None, *vague: str, fits: Callable[[str], object] = str) -> Rank:
    """Rank by patterns for a heading's `key_of`. A vague one needs cells that fit as well."""
    patterns = [re.compile("(?!)" if p is None else p) for p in (exact, *vague)]

    def rank(heading: str, cells: Sequence[str]) -> int | None:
        key = key_of(heading.replace("#", "no"))
        found = next((n for n, pattern in enumerate(patterns) if pattern.fullmatch(key)), None)
        return found if not found or (bool(key or cells) and most(cells, fits)) else None

    return rank


def guess_roles(
    roles: Mapping[str, Role],
    columns: Mapping[int, tuple[str, Sequence[str]]],
    chosen: Mapping[int, str],
) -> dict[int, str]:
    """Give the columns that are not `chosen` a role each: exact headings first, then vague ones."""
    found = dict(chosen)
    for exact in (True, False):
        for name, role in roles.items():
            samples = {taken: columns[n][1] for n, taken in found.items()}
            # A role that joins columns keeps its other parts when the person adds one.
            adding = role.joined and not exact and name in chosen.values()
            if (name in samples and not adding) or (not exact and role.unless(samples)):
                continue
            ranks = {n: role.rank(*column) for n, column in columns.items() if n not in found}
            best = min((rank for rank in ranks.values() if rank is not None), default=None)
            if best is not None and (best == 1 if adding else best == 0 or not exact):
                tied = [n for n, rank in ranks.items() if rank == best]
                found |= dict.fromkeys(tied if role.joined and best else tied[:1], name)
    return {n: name for n, name in found.items() if n not in chosen}
