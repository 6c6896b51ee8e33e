"""A rule's terms: its figures and words under one edition, with one site's choices applied."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import cached_property

from inspector.core.calendar import HOUR
from inspector.models.logfile import Edition
from inspector.rules.books.loader import book_of
from inspector.rules.books.schema import Figure, Rulebook, RuleSpec
from inspector.rules.books.translating import tr_book
from inspector.rules.books.validation import PLACEHOLDER


def options_chosen(book: Rulebook, choices: Mapping[str, str]) -> dict[str, str | None]:
    """Return the option that holds for each of an edition's choices."""
    given = {name: choices.get(f"{book.id}.{name}") for name in book.choices}
    return {
        name: given[name] if given[name] in choice.options else choice.default
        for name, choice in book.choices.items()
    }


@dataclass(frozen=True)
class Terms:
    edition: Edition
    name: str
    chosen: Mapping[str, str | None]

    @cached_property
    def book(self) -> Rulebook:
        return book_of(self.edition)

    @cached_property
    def spec(self) -> RuleSpec:
        return self.book.all_rules[self.name]

    @property
    def id(self) -> str:
        return f"{self.book.id}.{self.name}"

    @cached_property
    def english_title(self) -> str:
        return self.spec.title or self.spec.type.title

    @cached_property
    def english_action(self) -> str:
        return self.spec.action or self.spec.type.action

    @property
    def title(self) -> str:
        return tr_book(self.english_title)

    @property
    def summary(self) -> str:
        return PLACEHOLDER.sub(lambda found: str(self.amount(found[1])), tr_book(self.spec.summary))

    @property
    def is_chosen(self) -> bool:
        return all(self.chosen.get(name) in one for name, one in self.spec.only_for.items())

    @cached_property
    def figures(self) -> dict[str, Figure]:
        found = {}
        for name, parameter in self.spec.type.figures.items():
            if figure := self.spec.figures.get(name):
                amount = figure.instead.get(
                    self.chosen.get(figure.choice or "") or "", figure.value
                )
                found[name] = figure.model_copy(update={"value": parameter.written(amount)})
            elif parameter.default is not None:
                found[name] = Figure.model_validate({"value": parameter.default, "assumed": True})
        return found

    def amount(self, name: str) -> Decimal:
        return self.figures[name].value

    def whole(self, name: str) -> int:
        return int(self.figures[name].value)

    def hours(self, name: str) -> timedelta:
        return self._hours[name]

    @cached_property
    def _hours(self) -> dict[str, timedelta]:
        return {name: HOUR * self.whole(name) for name in self.figures if name.endswith("hours")}

    def option(self, name: str) -> str | None:
        """Return an option's value, or None if the clock has no such option."""
        return self._options.get(name)

    @cached_property
    def _options(self) -> dict[str, str]:
        offered = self.spec.type.options.items()
        return {name: self.spec.options.get(name, some[0]) for name, some in offered if some}

    @cached_property
    def allowed(self) -> tuple[int, str]:
        """The time that the rule allows, as an amount and its unit."""
        unit = next(unit for unit in self.spec.type.units if unit in self.figures)
        return self.whole(unit), unit

    @cached_property
    def threshold(self) -> Decimal:
        """The least rain that calls for an inspection."""
        inches = self.amount("inches")
        return inches.next_plus() if self.option("threshold") == "more_than" else inches

    @cached_property
    def assumed(self) -> bool:
        """Whether the deadline rests on an assumed figure."""
        parameters = self.spec.type.figures
        return any(f.assumed and parameters[n].sets_deadline for n, f in self.figures.items())
