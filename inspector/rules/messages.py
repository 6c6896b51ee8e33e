"""What a duty says. It stores a message's id and figures, and is worded when it is shown."""

from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, tzinfo
from decimal import Decimal
from operator import not_
from typing import Any, Literal

from pydantic import Field

from inspector.core import formatting
from inspector.core.formatting import TimeFormatter
from inspector.core.languages import tr, tr_later, tr_plural
from inspector.models.values import FrozenModel, is_none
from inspector.rules.books.listed import tr_listed, tr_lot
from inspector.rules.rain.sources import source_names
from inspector.rules.wording import DUTIES, WORDS

# The id of a message that an earlier release stored as English. Its figures are its text.
VERBATIM = "verbatim"


class Sentence(FrozenModel):
    id: str
    figures: dict[str, Any] = Field(description="Times and amounts are text, as in a log file")
    year: int | None = Field(
        default=None,
        exclude_if=is_none,
        description="The year in which it was worked out, if any of its dates is in another",
    )

    def worded(self, part: Literal["about", "why"]) -> str:
        if self.id == VERBATIM:
            return str(self.figures[part])
        figures = {name: _Figure(value, self.year) for name, value in self.figures.items()}
        return tr(getattr(DUTIES[self.id], part)).format_map(figures)


class Message(Sentence):
    notes: tuple[Sentence, ...] = Field(default=(), exclude_if=not_)

    @property
    def about(self) -> str:
        return self.worded("about")

    @property
    def why(self) -> str:
        return " ".join(sentence.worded("why") for sentence in (self, *self.notes))

    def noting(self, *notes: Sentence) -> "Message":
        return self.model_copy(update={"notes": (*self.notes, *notes)}) if notes else self


def _time(text: str) -> date:
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


_SPANS: Mapping[str, Callable[[int], str]] = {
    "hours": lambda n: tr_plural("{n} hour", "{n} hours", n),
    "days": lambda n: tr_plural("{n} day", "{n} days", n),
    "working_days": lambda n: tr_plural("{n} working day", "{n} working days", n),
    "months": lambda n: tr_plural("{n} month", "{n} months", n),
    "calendar_weeks": lambda n: tr_plural("{n} calendar week", "{n} calendar weeks", n),
    "calendar_months": lambda n: tr_plural("{n} calendar month", "{n} calendar months", n),
}
_THE_NEXT = {
    "working_days": tr_later("by the end of the next working day"),
    "calendar_weeks": tr_later("by the end of the next calendar week"),
    "calendar_months": tr_later("by the end of the next calendar month"),
}


def _within(amount: int, unit: str) -> str:
    if amount == 1 and unit in _THE_NEXT:
        return tr(_THE_NEXT[unit])
    return tr("within {span}", span=_SPANS[unit](amount))


_AMOUNTS: Mapping[str, Callable[[Any], str]] = {
    "inches": lambda amount: formatting.inches(Decimal(amount)),
    "date": lambda day: formatting.full_date(_time(day)),
    "within": lambda allowed: _within(*allowed),
    "span": lambda allowed: _SPANS[allowed[1]](allowed[0]),
    "sources": source_names,
    "area": lambda area: tr_lot(area) if area else tr(WORDS["whole_site"]),
    "listed": tr_listed,
    "lot": tr_lot,
    "word": lambda key: tr(WORDS[key]),
    "Word": lambda key: formatting.sentence(WORDS[key]),
}


class _Figure:
    """Fills `{figure:kind}`, where the kind is in `_AMOUNTS` or is a method of `TimeFormatter`."""

    def __init__(self, value: Any, year: int | None) -> None:
        self.value, self.year = value, year

    def __format__(self, format_spec: str) -> str:
        value = self.value
        if not format_spec:
            return str(value)
        if format_spec in _AMOUNTS:
            return _AMOUNTS[format_spec](value)
        when = _time(value)  # A stored time carries the site's own offset.
        zone: tzinfo = getattr(when, "tzinfo", None) or UTC
        return str(getattr(TimeFormatter(zone, year=self.year), format_spec)(when))
