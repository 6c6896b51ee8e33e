"""The permit desk's own forms, and what a page of an application sends back."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from wtforms import BooleanField, FileField, HiddenField, RadioField, SelectField
from wtforms.validators import Regexp

from inspector.models.values import parse_day
from inspector.permits.answers import Row, keys_of
from inspector.permits.cases import TITLES
from inspector.permits.documents import ROLES
from inspector.permits.parsing import parse
from inspector.permits.spec import Field, Page, Section
from inspector.permits.terms import ACCEPTANCE, CAPACITIES
from inspector.web.desk.base import REQUIRED, DeskForm, choices, once, prose, text
from inspector.web.desk.sites import PlaceForm

FEE = Field(key="fee", label="Fee received", kind="dollars")


def counter() -> HiddenField:
    """What the page was opened on, so that nobody acts on something that they have not seen."""
    return HiddenField("Form", [Regexp(r"[0-9]{1,6}\Z", message="Reload the page.")])


class StartForm(DeskForm):
    id = once()
    permit = RadioField("Which permit?", [REQUIRED], choices=choices(TITLES))
    basis = SelectField(
        "For which project?",
        [REQUIRED],
        description="What is known of it is filled in for you.",
        default="new",
    )


class DocumentForm(DeskForm):
    role = SelectField("What is it?", [REQUIRED], choices=choices(ROLES))
    file = FileField("File", description="50 MB at most. A file of the same name is replaced.")


class ReceiptForm(DeskForm):
    received = text("Date received", required=True, check=parse_day, type="date")
    fee = text(FEE.label, "In dollars.", check=lambda typed: parse(FEE, typed), inputmode="decimal")
    reviewer = SelectField("Reviewer")


class DecisionForm(DeskForm):
    version = counter()
    seen = counter()
    text = prose(
        "To the applicant",
        "On approval, this becomes the permit's special conditions. Otherwise give your reasons.",
    )
    advice = prose("To the designee", "The applicant does not see this.")


class AcceptanceForm(DeskForm):
    version = counter()
    capacity = RadioField("Signed as", [REQUIRED], choices=choices(CAPACITIES))
    name = text("Full name", required=True, autocomplete="name")
    address = text("Address", required=True, limit=900)
    agreed = BooleanField(ACCEPTANCE, [REQUIRED])


class IssueForm(PlaceForm):
    tracked_from = None  # type: ignore[assignment]


def as_typed(sent: str) -> str:
    return sent.replace("\0", "").replace("\r\n", "\n").strip()


def typed_on(page: Page, sent: Mapping[str, str]) -> dict[str, Any]:
    """Every answer of the page, with nothing judged and nothing cut."""
    typed: dict[str, Any] = {key: as_typed(sent.get(key, "")) for key in keys_of(page)}
    return typed | {s.table: _rows(s, sent) for s in page.sections if s.table}


def _rows(section: Section, sent: Mapping[str, str]) -> list[Row]:
    columns, numbered = {field.key for field in section.fields}, dict[int, Row]()
    for name, value in sent.items():
        found = re.fullmatch(rf"{section.table}\.([0-9]{{1,3}})\.(\w+)", name)
        if found and found[2] in columns and as_typed(value):
            numbered.setdefault(int(found[1]), {})[found[2]] = as_typed(value)
    rows, first = [row for _, row in sorted(numbered.items())], section.fields[0].key
    if not section.by_storm:
        return rows
    # An outfall is named once, on its first row. A spare row comes with its storm chosen.
    for above, row in pairwise(rows):
        if first in above:
            row.setdefault(first, above[first])
    return [row for row in rows if set(row) - {first, "storm"}]
