"""The forms of the register."""

from datetime import date
from typing import Any

from wtforms import FileField, RadioField, SelectField

from inspector.core.errors import Invalid
from inspector.facilities.register import OWN_FIELDS, PLACE_FIELDS
from inspector.logbook.display.facility_fields import REMOVALS
from inspector.models.site import FACILITY_KINDS, SiteProfile
from inspector.models.values import parse_day, public_email
from inspector.tabular.numbers import parse_position
from inspector.web.forms.base import REQUIRED, PostForm, choices, email, prose, text
from inspector.web.sites.contacts import check_phone


def _months(typed: str) -> int:
    if not (typed.isascii() and typed.isdigit() and 1 <= int(typed) <= 120):
        raise ValueError("Give a whole number of months, from 1 to 120.")
    return int(typed)


DOCUMENTS = ("Maintenance agreement", "As-built", "Maintenance plan", "Other document")
PARSERS: dict[str, Any] = {
    "interval_months": _months,
    "inspected_before": parse_day,
    "owner_email": public_email,
}


class FacilityForm(PostForm):
    name = text("Name", required=True)
    kind = SelectField("Kind", [REQUIRED], choices=choices(FACILITY_KINDS))
    address = text("Address")
    parcel = text("Parcel number")
    position = text(
        "Position", "Latitude and longitude, like 42.8336, -88.7323.", check=parse_position
    )
    owner_name = text("Owner", "Whoever must maintain it. A new name ends the old owner's link.")
    owner_address = prose("Owner's address", "For letters.", limit=200)
    owner_email = email("Owner's email", "Reminded of each finding and its deadline.")
    owner_phone = text("Owner's telephone", check=check_phone, type="tel")
    owner_language = SelectField(
        "Language of their mail",
        [REQUIRED],
        choices=choices({"en": "English", "es": "Spanish"}),
        default="en",
    )
    agreement = text("Maintenance agreement", "Its recording number or date.")
    as_built = text("As-built", "Who certified it, or where it is kept.")
    interval_months = text(
        "Months between inspections",
        "Only if its agreement sets them. Otherwise the rulebook's figure is used.",
        check=_months,
        inputmode="numeric",
    )
    inspected_before = text("Last inspected, before this log", check=parse_day, type="date")

    @staticmethod
    def values_of(profile: SiteProfile) -> dict[str, Any]:
        assert profile.facility
        held = profile.model_dump(include={*PLACE_FIELDS} - {"latitude", "longitude"})
        held |= profile.facility.model_dump(include=set(OWN_FIELDS))
        if profile.latitude is not None:
            held["position"] = f"{profile.latitude}, {profile.longitude}"
        return {"position": ""} | {name: str(value or "") for name, value in held.items()}

    def values(self, today: date) -> dict[str, Any]:
        values = {n: PARSERS.get(n, str)(typed) for n, typed in self.data.items() if typed}
        if values.get("inspected_before", today) > today:
            raise Invalid.field("inspected_before", "This day has not come yet.")
        if "position" in values:
            values["latitude"], values["longitude"] = parse_position(values["position"])
        return values


class DocumentForm(PostForm):
    title = SelectField(
        "What it is",
        [REQUIRED],
        choices=choices({title: title for title in DOCUMENTS}),
    )
    file = FileField("File", description="A PDF or a photo.")
    note = prose("Note")


class RemovalForm(PostForm):
    reason = RadioField("Why", [REQUIRED], choices=choices(REMOVALS))
    note = prose("Note", "Its inspections and its owner's link end. Its log is kept.")


class ReviewForm(PostForm):
    outcome = RadioField(
        "Your answer",
        [REQUIRED],
        choices=choices(
            {
                "accepted": "Accept it",
                "accepted_as_inspection": "Accept it in place of our inspection",
                "rejected": "Reject it",
            }
        ),
    )
    note = prose("Note to the owner", "Needed if you reject it.")
