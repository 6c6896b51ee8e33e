"""Merges a site's rulebooks into one checklist, so that one inspection serves them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar, cast

from inspector.core.languages import ENGLISH, current_language, speaking, tr
from inspector.models.values import name_key
from inspector.rules.books.schema import ControlType, Rulebook, SiteCheck
from inspector.rules.books.translating import tr_book

Item = TypeVar("Item", bound=ControlType | SiteCheck)


@dataclass(frozen=True)
class Checklist:
    controls: dict[str, ControlType]
    controls_note: str
    checks: dict[str, SiteCheck]
    checks_source: str
    certification: dict[str, str]
    report_shows: frozenset[str]
    report_statement: str
    _books: tuple[Sequence[Rulebook], Sequence[Rulebook]] = field(repr=False, compare=False)

    @classmethod
    @speaking(ENGLISH)
    def of(cls, books: Sequence[Rulebook], fallbacks: Sequence[Rulebook] = ()) -> "Checklist":
        """Merge `books`. The `fallbacks` supply any part that none of them has."""
        return cls._merge(books, fallbacks)

    def translated(self) -> "Checklist":
        """Return it in the reader's language, with the same keys and its defects in order."""
        return self if current_language.get() == ENGLISH else self._merge(*self._books)

    def translated_certification(self) -> dict[str, str]:
        return _certification(*self._books)

    @classmethod
    def _merge(cls, books: Sequence[Rulebook], fallbacks: Sequence[Rulebook]) -> "Checklist":
        with_controls = [book for book in books if book.controls] or fallbacks
        with_checks = [book for book in books if book.checks] or fallbacks
        return cls(
            controls=_merged(book.controls for book in with_controls),
            controls_note=_joined(book.controls_note for book in with_controls),
            checks=_merged(book.checks for book in with_checks),
            checks_source=_joined((book.checks_source for book in with_checks), tr(" and ")),
            certification=_certification(books, fallbacks),
            report_shows=frozenset(part for book in books for part in book.report.shows),
            report_statement=_joined(book.report.statement for book in books),
            _books=(books, fallbacks),
        )


def _certification(books: Sequence[Rulebook], fallbacks: Sequence[Rulebook]) -> dict[str, str]:
    return {
        kind: _joined(book.certification.get(kind) for book in some)
        for some in (fallbacks, books)
        for kind in {kind for book in some for kind in book.certification}
    }


def _joined(texts: Iterable[str | None], joint: str = " ") -> str:
    return joint.join(map(tr_book, dict.fromkeys(filter(None, texts))))


def _merged(tables: Iterable[dict[str, Item]]) -> dict[str, Item]:
    """Items with the same key or the same name are one, under the first's key and name."""
    found: dict[str, Item] = {}
    for table in tables:
        for key, item in table.items():
            namesakes = (
                k for k, held in found.items() if name_key(held.name) == name_key(item.name)
            )
            key = key if key in found else next(namesakes, key)
            found[key] = _both(found[key], item) if key in found else item
    return {key: _translated(item) for key, item in found.items()}


def _translated(item: Item) -> Item:
    texts = ("name", "look_for", "maintain")
    words = {name: tr_book(text) for name in texts if (text := getattr(item, name, None))}
    return cast(Item, item.model_copy(update={**words, "defects": (*map(tr_book, item.defects),)}))


def _both(first: Item, second: Item) -> Item:
    both: dict[str, object] = {
        "source": "; ".join(dict.fromkeys(filter(None, (first.source, second.source)))) or None,
        "defects": tuple(dict.fromkeys(first.defects + second.defects)),
    }
    if isinstance(first, SiteCheck) and isinstance(second, SiteCheck):
        both["look_for"] = _joined((first.look_for, second.look_for), ". ") or None
        both["under_snow"] = first.under_snow or second.under_snow
        both["opens"] = "sediment" if "sediment" in (first.opens, second.opens) else "defect"
    elif isinstance(first, ControlType) and isinstance(second, ControlType):
        both["maintain"] = first.maintain or second.maintain
    return cast(Item, first.model_copy(update=both))
