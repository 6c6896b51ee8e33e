"""The classes that describe a form. Entry forms and permit applications share `FormField`.

An entry form's words are English, as papers print them. A page shows any of them with `tr`, as in
`tr(form.task)` or `tr(field.label)`. They need no `tr_later`: the catalogue takes their `words`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Widget = Literal[
    "text", "note", "number", "day", "choice", "yes_no",
    # Entry forms only.
    "moment", "choices", "flag", "pick", "picks",
    # Applications only. An "item" is a checklist item.
    "email", "phone", "position", "whole", "ratio", "dollars", "storm", "material", "item",
]  # fmt: skip
# Another field's name, then each of its answers that shows this one. Empty means always shown.
OnlyWhen = tuple[str, ...]


@dataclass(frozen=True)
class FormField:
    """One input of a form, or one column of an application's table."""

    name: str
    label: str
    widget: Widget = "text"
    required: bool = False
    hint: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    source: str = ""  # The name of a list that supplies its options.
    unit: str = ""
    only_when: OnlyWhen = ()
    most: int | None = None

    # Entry forms only.
    offer: str = ""  # The name of a default value in the phone's bundle.
    when_empty: str = ""  # Shown if `source` has no options.
    keypad: bool = False  # Enter inches of rain with two taps.
    city_only: bool = False
    by_rule: bool = False  # Shown only where the site's rulebooks ask for it.
    unusual_from: int | None = None  # Confirm a number this large, or a date this many days away.

    # Applications only.
    least: int = 0
    positive: bool = False  # Refuse zero.
    at_most: str | None = None  # The name of a field that this one may not exceed.
    years_ahead: int | None = None  # Refuse a date more than this many years away.
    usual: tuple[int, int] | None = None  # Confirm anything outside it. Dates: years from today.
    short: bool = False  # Share a row with its neighbors.
    aliases: tuple[str, ...] = ()  # Other headings that a pasted column may have.

    @property
    def words(self) -> list[str]:
        texts = (self.label, self.hint, self.when_empty, *self.choices.values())
        return [text for text in texts if text]

    @property
    def note_name(self) -> str:
        """Return the name of the note that goes with a checklist item."""
        return f"{self.name}_note"


NOTE = FormField("note", "Note", "note")


def when(label: str = "When") -> FormField:
    return FormField("at", label, "moment", required=True, offer="now")


def pick(label: str, source: str, when_empty: str) -> FormField:
    return FormField("ref", label, "pick", True, source=source, when_empty=when_empty)


def statement(label: str, hint: str = "") -> FormField:
    return FormField("note", label, "note", True, hint)


@dataclass(frozen=True)
class EntryForm:
    """The form for one kind of entry."""

    kind: str
    group: str
    title: str  # The entry's name in the log.
    task: str  # The form's heading.
    fields: tuple[FormField, ...]
    intro: str = ""
    submit: str = "Save to the log"
    signed: bool = False  # It ends with the statement that the site's rulebooks give for its kind.
    grave: bool = False  # Style its button as a serious action.
    template: str = "form"
    lead: str = ""  # The opening paragraph of its letter.
    photos: Literal["optional", "required", "none"] = "optional"
    offline: bool = True  # Phones cache its page.
    page: str = ""  # The name of its page, if it is a second form for its kind.
    staff_page: str = ""  # A path under the site's URL that staff are redirected to instead.
    # A facility's own `title` and `task`. Only staff read them.
    facility_title: str = ""
    facility_task: str = ""

    @property
    def needs(self) -> str:
        """Return the option list that must not be empty for this form to be usable, if any."""
        return next((f.source for f in self.fields if f.widget == "pick" and f.required), "")

    @property
    def words(self) -> list[str]:
        """Return all that has a translation. `lead` has none, since it is part of a paper."""
        own = [self.group, self.title, self.task, self.intro, self.submit]
        return [text for text in own if text] + [text for f in self.fields for text in f.words]

    def __getitem__(self, name: str) -> FormField:
        return next(found for found in self.fields if found.name == name)
