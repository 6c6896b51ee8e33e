"""The words in which the applications are described, and the pages that `forms.toml` gives."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from inspector.logbook.forms.stormwater import GUARANTEES
from inspector.models.entries import Permit
from inspector.models.values import FrozenModel
from inspector.rules.books.checklist import checklist

Kind = Literal[
    "text",
    "note",
    "email",
    "phone",
    "position",
    "day",
    "number",
    "whole",
    "ratio",
    "dollars",
    "choice",
    "yes_no",
    "storm",
    "control",
    "material",
    "guarantee",
    "item",
]
# Shown only while each named field has one of the listed answers.
Gate = dict[str, tuple[str, ...]]
STORMS = ("2", "5", "10", "25", "50", "100")
NUMERIC = ("number", "whole", "ratio", "dollars")
_CHOICES: dict[str, Mapping[str, str]] = {
    "yes_no": {"yes": "Yes", "no": "No"},
    "storm": {years: f"{years}-year" for years in STORMS},
    "control": {key: practice.name for key, practice in checklist().controls.items()},
    "material": {"concrete": "RCP", "other": "Other"},
    "guarantee": GUARANTEES,
    "item": {"included": "Included", "na": "Not applicable", "waiver": "Ask for a waiver"},
}


class ApplicationField(FrozenModel):
    """One answer, or one column of a table. `aliases` are other headings for that column."""

    key: str
    label: str
    kind: Kind = "text"
    required: bool = False
    hint: str = ""
    unit: str = ""
    choices: dict[str, str] = {}
    least: int = 0
    most: int = 10**9
    at_most: str | None = None  # Another field, which this one may not exceed.
    positive: bool = False  # Zero is refused.
    years_ahead: int | None = None  # A date later than this many years from today is refused.
    # Anything outside this range is asked about once. For a date it is in years from today.
    usual: tuple[int, int] | None = None
    aliases: tuple[str, ...] = ()
    permit: Permit | None = None
    when: Gate = {}
    short: bool = False

    @property
    def options(self) -> Mapping[str, str]:
        return _CHOICES.get(self.kind, self.choices)

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def note_key(self) -> str:
        """A checklist item's place in the plan, or its explanation."""
        return f"{self.key}_note"


class Section(FrozenModel):
    """With a `table`, its fields are that table's columns, and the first names each row."""

    title: str
    source: str
    intro: str = ""
    fields: tuple[ApplicationField, ...]
    table: str | None = None
    joins: str | None = None  # A table whose 100-year row of the same name adds to each row.
    fillers: tuple[str, ...] = ()  # Words that tell none of its columns from another.
    on_drawings: bool = False  # What is left out, the reviewer reads from the drawings.
    permit: Permit | None = None
    when: Gate = {}

    @property
    def by_storm(self) -> bool:
        return any(field.kind == "storm" for field in self.fields)


class ApplicationPage(FrozenModel):
    key: str
    title: str
    intro: str = ""
    sections: tuple[Section, ...]
    permit: Permit | None = None
    only_if: str | None = None
    shared: bool = False  # Its answers carry over to the project's other application.

    def asks(self, gate: Gate) -> bool:
        """Whether the answers that open this gate are given on this page."""
        return any(field.key in gate for section in self.sections for field in section.fields)


def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads((files("inspector.permits") / f"{name}.toml").read_text("utf-8"))


@cache
def pages_of(permit: str) -> tuple[ApplicationPage, ...]:
    data = read_data("forms")

    def own(parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [part for part in parts if part.get("permit", permit) == permit]

    def section(raw: dict[str, Any]) -> dict[str, Any]:
        listed = _unfolded(raw.get("fields") or raw["items"], data["blocks"])
        kept = {name: part for name, part in raw.items() if name in Section.model_fields}
        return kept | {"fields": [_placed(field, raw) for field in own(list(listed))]}

    return tuple(
        ApplicationPage.model_validate(
            page | {"sections": [section(raw) for raw in own(page["sections"])]}
        )
        for page in own(data["pages"])
    )


def _unfolded(fields: list[dict[str, Any]], blocks: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for field in fields:
        yield from _unfolded(blocks[field["block"]], blocks) if "block" in field else [field]


def _placed(field: dict[str, Any], section: dict[str, Any]) -> dict[str, Any]:
    key = field["key"]
    if "items" in section:
        label = f"{'.'.join(key)} {field['label']}"
        return {"key": f"item_{key}", "label": label, "kind": "item", "required": True}
    return field | {
        "key": f"{section['prefix']}_{key}" if "prefix" in section else key,
        "required": field.get("required", False) and not section.get("optional"),
    }
