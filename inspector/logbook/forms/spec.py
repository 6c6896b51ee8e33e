"""The words in which a field form is described."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Widget = Literal[
    "text",
    "note",
    "number",
    "moment",
    "day",
    "choice",
    "choices",
    "yes_no",
    "flag",
    "pick",
    "picks",
]


@dataclass(frozen=True)
class FormField:
    """`source` names one of the bundle's lists, and `offer` one of its offered values."""

    name: str
    label: str
    widget: Widget = "text"
    required: bool = False
    hint: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    source: str = ""
    offer: str = ""
    unit: str = ""
    only_when: tuple[str, str] | None = None
    when_empty: str = ""
    keypad: bool = False  # Inches of rain by two taps.
    city_only: bool = False
    # A number from this on is queried, as is a day this many days from today.
    unusual_from: int | None = None
    most: int | None = None


NOTE = FormField("note", "Note", "note")


def when(label: str = "When") -> FormField:
    return FormField("at", label, "moment", required=True, offer="now")


def pick(label: str, source: str, when_empty: str) -> FormField:
    return FormField("ref", label, "pick", True, source=source, when_empty=when_empty)


def statement(label: str, hint: str = "") -> FormField:
    return FormField("note", label, "note", True, hint)


@dataclass(frozen=True)
class EntryForm:
    """`title` names the entry in the log. `task` names the form. `lead` opens it on paper."""

    kind: str
    group: str
    title: str
    task: str
    fields: tuple[FormField, ...]
    intro: str = ""
    submit: str = "Save to the log"
    grave: bool = False
    template: str = "form"
    lead: str = ""
    photos: Literal["optional", "required", "none"] = "optional"
    offline: bool = True  # Phones keep its page.
    page: str = ""  # The name of its page, if it is a second form for its kind.
    desk: str = ""  # A page under the site's address that staff use instead.

    @property
    def needs(self) -> str:
        """The list that must hold something for this form to be of any use, if there is one."""
        return next((f.source for f in self.fields if f.widget == "pick" and f.required), "")

    def __getitem__(self, name: str) -> FormField:
        return next(found for found in self.fields if found.name == name)
