"""Loads the rulebooks, with their cited and dated values, from the TOML files in this folder."""

import hashlib
import tomllib
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from functools import cache, lru_cache
from importlib.metadata import version
from importlib.resources import files
from typing import Literal

from inspector.core.errors import Invalid
from inspector.models.logfile import CityRules, RuleText, RuleValue
from inspector.models.values import FrozenModel

FOLDER = files("inspector.rules.books")
CITY_BOOK, STATE_BOOK, VISITS_BOOK = "whitewater", "wisconsin", "ms4"
CITY_RAIN = f"{CITY_BOOK}.rain"
IN_FORCE = "in_force"
SHIPPED = CityRules()
# Raise this when a change to the code changes any duty, standing or priority reason. Every site
# is then refreshed from its first entry. tests/rules/test_engine_version.py checks it.
ENGINE_VERSION = 2


class DatedValue(FrozenModel):
    """A value from `since` on. With no date it holds from the beginning."""

    value: Decimal
    since: date | None = None
    source: str | None = None
    assumed: bool = False


class Value(FrozenModel):
    label: str
    figures: tuple[DatedValue, ...]
    least: Decimal = Decimal(1)
    most: Decimal = Decimal(3650)
    lenient: bool = False  # It affects when a lapse can be cited, but not the deadline.

    def check(self, value: Decimal) -> None:
        """Raise ValueError if `value` is out of range, or fractional where the default is whole."""
        whole = self.figures[0].value.as_tuple().exponent == 0
        if not self.least <= value <= self.most or (whole and value % 1):
            kind = "a whole number" if whole else "a number"
            raise ValueError(f"Give {kind} from {self.least} to {self.most}.")

    def plus(self, change: RuleValue) -> "Value":
        """Add a city's own figure, which is marked as assumed unless it names a source."""
        self.check(change.value)
        value = change.value if change.value % 1 else Decimal(int(change.value))
        figure = DatedValue(
            value=value, since=change.since, source=change.source, assumed=not change.source
        )
        return self.model_copy(update={"figures": (*self.figures, figure)})

    def on(self, day: date) -> DatedValue:
        if len(self.figures) == 1:
            return self.figures[0]
        in_force = [figure for figure in self.figures if (figure.since or date.min) <= day]
        return max(reversed(in_force), key=lambda figure: figure.since or date.min)


class Reminders(FrozenModel):
    on_opening: bool = False
    days_before: tuple[int, ...] = (1,)
    days_after_opening: tuple[int, ...] = ()


class Rule(FrozenModel):
    book: str
    name: str
    title: str
    action: str
    citation: str
    summary: str
    closes_with: tuple[str, ...]
    advisory: bool = False
    # False where its assumed figures only help to find a duty, and the text gives the deadline.
    figures_set_the_deadline: bool = True
    assumptions: tuple[str, ...] = ()
    close_out: Literal["excuses", "meets", "ignored"] = "excuses"
    listed_when_kept: bool = True
    snow_only: bool = False
    every_site: bool = False  # The rule applies whichever rulebooks a site has.
    waivable: bool = True
    suspendable: bool = False
    soon_days: int = 2
    remind: Reminders = Reminders()
    values: dict[str, Value] = {}
    switch: Value = Value(
        label="In force", figures=(DatedValue(value=Decimal(1)),), least=Decimal(0), most=Decimal(1)
    )

    @property
    def id(self) -> str:
        return f"{self.book}.{self.name}"

    def amount(self, name: str, day: date) -> Decimal:
        return self.values[name].on(day).value

    def whole(self, name: str, day: date) -> int:
        return int(self.amount(name, day))

    def hours(self, name: str, day: date) -> timedelta:
        return timedelta(hours=float(self.amount(name, day)))

    def in_force(self, day: date) -> bool:
        return bool(self.switch.on(day).value)

    def assumed_on(self, day: date) -> bool:
        """Return whether a deadline that starts on this day rests on an assumed figure."""
        figures = (value.on(day) for value in self.values.values() if not value.lenient)
        return any(f.assumed and (self.figures_set_the_deadline or f.since) for f in figures)

    def amended(self, change: RuleValue) -> "Rule":
        if change.name == IN_FORCE:
            return self.model_copy(update={"switch": self.switch.plus(change)})
        if change.name not in self.values:
            raise ValueError("There is no such value.")
        value = self.values[change.name].plus(change)
        return self.model_copy(update={"values": self.values | {change.name: value}})

    def reworded(self, text: RuleText) -> "Rule":
        return self.model_copy(update=text.model_dump(exclude={"rule"}))


class Rulebook(FrozenModel):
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
    names = {f.name[:-5] for f in FOLDER.iterdir() if f.name.endswith(".toml")} - {"checklist"}
    return {name: _read(name) for name in sorted(names)}


@lru_cache(maxsize=16)
def city_rules(city: CityRules) -> dict[str, Rule]:
    """Return every rule by its id, with the city's own values and wording applied."""
    rules = {rule.id: rule for book in rulebooks().values() for rule in book.rules.values()}
    changes: list[RuleValue | RuleText] = [*city.values, *city.texts]
    for change in changes:
        if change.rule not in rules:
            raise Invalid.field("city", f"There is no rule {change.rule!r}.")
        rule = rules[change.rule]
        if isinstance(change, RuleText):
            rules[rule.id] = rule.reworded(change)
            continue
        try:
            rules[rule.id] = rule.amended(change)
        except ValueError as error:
            raise Invalid.field("city.values", f"{rule.id}, {change.name!r}: {error}") from None
    return rules


def find_rule(rule_id: str) -> Rule:
    """Return a rule as shipped. `SiteState.rule` applies the city's own values."""
    book, _, name = rule_id.partition(".")
    return rulebooks()[book].rules[name]


def rules_for(books: Sequence[str], city: CityRules = SHIPPED) -> list[Rule]:
    """Return the rules that apply to a site with these rulebooks."""
    known = [book for book in rulebooks() if book != VISITS_BOOK]
    for book in books:
        if book not in known:
            message = f"There is no rulebook {book!r}. The rulebooks are {', '.join(known)}."
            raise Invalid.field("site.rulebooks", message)
    return [rule for rule in city_rules(city).values() if rule.book in books or rule.every_site]


@cache
def rules_stamp() -> str:
    """Return a digest of what decides duties: the engine, the holidays and the rulebooks."""
    books = (book.model_dump_json() for book in rulebooks().values())
    parts = [str(ENGINE_VERSION), version("holidays"), *books]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()
