"""Rulebooks: cited, dated values, read from `rulebooks/*.toml`."""

import tomllib
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Literal

from inspector.errors import Invalid
from inspector.models.logfile import RuleValue
from inspector.models.values import Shape

FOLDER = files("inspector.rules") / "rulebooks"


class Figure(Shape):
    """A value from `since` on. With no date it holds from the beginning."""

    value: Decimal
    since: date | None = None
    source: str | None = None
    assumed: bool = False


class Value(Shape):
    label: str
    figures: tuple[Figure, ...]

    def on(self, day: date) -> Figure:
        in_force = [figure for figure in self.figures if (figure.since or date.min) <= day]
        return max(reversed(in_force), key=lambda figure: figure.since or date.min)


class Reminders(Shape):
    on_opening: bool = False
    days_before: tuple[int, ...] = (1,)
    days_after_opening: tuple[int, ...] = ()


class Rule(Shape):
    book: str
    name: str
    title: str
    action: str
    citation: str
    summary: str
    closes_with: tuple[str, ...]
    advisory: bool = False
    deadline_assumed: bool = False
    assumptions: tuple[str, ...] = ()
    close_out: Literal["excuses", "meets", "ignored"] = "excuses"
    listed_when_kept: bool = True
    snow_only: bool = False
    soon_days: int = 2
    remind: Reminders = Reminders()
    values: dict[str, Value] = {}

    @property
    def id(self) -> str:
        return f"{self.book}.{self.name}"

    def amount(self, name: str, day: date) -> Decimal:
        return self.values[name].on(day).value

    def whole(self, name: str, day: date) -> int:
        return int(self.amount(name, day))

    def hours(self, name: str, day: date) -> timedelta:
        return timedelta(hours=float(self.amount(name, day)))

    def amended(self, change: RuleValue) -> "Rule":
        old = self.values[change.name]
        figure = Figure(value=change.value, since=change.since, source=change.source)
        new = Value(label=old.label, figures=(*old.figures, figure))
        return self.model_copy(update={"values": self.values | {change.name: new}})


class Rulebook(Shape):
    id: str
    title: str
    applies_to: str
    rules: dict[str, Rule]


def _read(book: str) -> Rulebook:
    data = tomllib.loads((FOLDER / f"{book}.toml").read_text("utf-8"), parse_float=Decimal)
    rules = {name: {"book": book, "name": name, **rule} for name, rule in data["rules"].items()}
    return Rulebook.model_validate({**data, "id": book, "rules": rules})


@cache
def rulebooks() -> dict[str, Rulebook]:
    names = sorted(f.name[:-5] for f in FOLDER.iterdir() if f.name.endswith(".toml"))
    return {name: _read(name) for name in names}


def find_rule(rule_id: str) -> Rule:
    book, _, name = rule_id.partition(".")
    return rulebooks()[book].rules[name]


def rules_for(books: Sequence[str], changes: Sequence[RuleValue] = ()) -> list[Rule]:
    """The rules of these rulebooks, with the city's own values laid over them."""
    known = rulebooks()
    for book in books:
        if book not in known:
            message = f"There is no rulebook {book!r}. The rulebooks are {', '.join(known)}."
            raise Invalid.field("site.rulebooks", message)
    rules = {rule.id: rule for book in known.values() for rule in book.rules.values()}
    for change in changes:
        if change.rule not in rules or change.name not in rules[change.rule].values:
            raise Invalid.field("city.values", f"{change.rule!r} has no value {change.name!r}.")
        rules[change.rule] = rules[change.rule].amended(change)
    return [rule for rule in rules.values() if rule.book in books]
