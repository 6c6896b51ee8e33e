"""Forms for a site's profile, and how they map to it."""

import re
from datetime import date, time
from typing import Any, get_args
from zoneinfo import ZoneInfo

from wtforms import BooleanField, SelectChoice, SelectField, SelectMultipleField

from inspector.models.parsing import validate
from inspector.models.site import WEEKDAYS, Calendar, Holiday, SiteProfile
from inspector.models.values import parse_day, zone_names
from inspector.rules.calendar import Workdays, day_of, local_moment
from inspector.web.desk.base import REQUIRED, DeskForm, email, text
from inspector.web.profile import position_text

STATE = "wisconsin"
HOME_ZONE = "America/Chicago"
TEXT_FIELDS = ("name", "address", "parcel", "owner_name", "permittee_name", "backup_name")
EMAIL_FIELDS = ("owner_email", "permittee_email", "backup_email")
_DEGREES = r"([-+]?\d{1,3}(?:\.\d+)?)\s*°?\s*"
_POSITION = re.compile(rf"\(?{_DEGREES}([NS])?(?:\s*[,;]\s*|\s+){_DEGREES}([EW])?\)?", re.ASCII)


def parse_position(typed: str) -> tuple[float, float]:
    found = _POSITION.fullmatch(typed.upper().replace("\N{MINUS SIGN}", "-"))
    if found:
        latitude = -abs(float(found[1])) if found[2] == "S" else float(found[1])
        longitude = -abs(float(found[3])) if found[4] == "W" else float(found[3])
        if abs(latitude) <= 90 and abs(longitude) <= 180:
            return latitude, longitude
    raise ValueError("Give latitude, then longitude, like 42.8336, -88.7323.")


def parse_area(typed: str) -> float:
    if not re.fullmatch(r"(\d{1,9}|\d{1,3}(,\d{3}){1,2})(\.\d+)?", typed, re.ASCII):
        raise ValueError("Give square feet as a number, like 52,000.")
    return float(typed.replace(",", ""))


def parse_days(typed: str) -> tuple[date, ...]:
    return tuple(sorted({parse_day(day) for day in typed.replace(",", " ").split()}))


def _zones() -> list[SelectChoice]:
    return [SelectChoice(name) for name in (HOME_ZONE, *sorted(zone_names() - {HOME_ZONE}))]


class DetailsForm(DeskForm):
    name = text("Site name", required=True)
    address = text("Address")
    parcel = text("Parcel number")
    disturbed_sq_ft = text(
        "Area disturbed, in square feet",
        "An acre is 43,560.",
        check=parse_area,
        inputmode="decimal",
    )
    owner_name = text("Owner", "Who holds title to the land.")
    owner_email = email("Owner's email", "Told of overdue duties and stop-work orders.")
    permittee_name = text("Permittee", "Who holds the permit.")
    permittee_email = email("Permittee's email", "Told the same.")
    backup_name = text("Backup person", "Who inspects when the usual person cannot.")
    backup_email = email(
        "Backup's email",
        "Told when a rain inspection has under six hours left. Invite them to the crew as well, "
        "so that they can log it.",
    )

    @staticmethod
    def values_of(profile: SiteProfile) -> dict[str, Any]:
        area = profile.disturbed_sq_ft
        values = profile.model_dump(include={*TEXT_FIELDS, *EMAIL_FIELDS})
        return values | {"disturbed_sq_ft": "" if area is None else f"{area:,}".removesuffix(".0")}

    def details(self) -> dict[str, Any]:
        area = self.disturbed_sq_ft.data
        return {
            **{name: self[name].data or None for name in TEXT_FIELDS},
            **{name: self[name].data or None for name in EMAIL_FIELDS},
            "disturbed_sq_ft": parse_area(area) if area else None,
        }


class PlaceForm(DeskForm):
    position = text(
        "Position",
        "Latitude and longitude, like 42.8336, -88.7323. Radar rainfall is read for this point.",
        check=parse_position,
    )
    timezone = SelectField("Time zone", [REQUIRED], choices=_zones, default=HOME_ZONE)
    state_permit = BooleanField(
        "The site has state permit coverage",
        description="Sites of an acre or more. This adds Wisconsin's rules to the city's.",
    )
    tracked_from = text(
        "Start the clocks no earlier than",
        "For a site that joins mid-project: its earlier weeks are not counted as missed.",
        check=parse_day,
        type="date",
    )

    def place(self, old: SiteProfile | None = None) -> dict[str, Any]:
        typed, zone = self.position.data, ZoneInfo(self.timezone.data)
        latitude, longitude = parse_position(typed) if typed else (None, None)
        books = [book for book in (old.rulebooks if old else ["whitewater"]) if book != STATE]
        day = parse_day(self.tracked_from.data) if self.tracked_from.data else None
        kept = old.tracked_from if old else None
        same_day = kept and day_of(kept, zone) == day
        return {
            "latitude": latitude,
            "longitude": longitude,
            "timezone": zone.key,
            "rulebooks": [*books, STATE] if self.state_permit.data else books or ["whitewater"],
            "tracked_from": kept if same_day else day and local_moment(day, time.min, zone),
        }


class NewSiteForm(DetailsForm, PlaceForm):
    pass


class ClocksForm(PlaceForm):
    weekdays = SelectMultipleField(
        "Days worked", [REQUIRED], choices=[SelectChoice(day, day.capitalize()) for day in WEEKDAYS]
    )
    holidays = SelectMultipleField(
        "Holidays not worked", choices=[SelectChoice(n) for n in get_args(Holiday)]
    )
    days_off = text(
        "Other days off",
        "Dates like 2026-11-27, with commas between.",
        check=parse_days,
        limit=5000,
    )

    @staticmethod
    def values_of(profile: SiteProfile, today: date) -> dict[str, Any]:
        calendar, tracked = Workdays(profile.calendars).in_force(today), profile.tracked_from
        return {
            "position": position_text(profile),
            "timezone": profile.timezone,
            "state_permit": STATE in profile.rulebooks,
            "tracked_from": tracked and day_of(tracked, ZoneInfo(profile.timezone)).isoformat(),
            "weekdays": calendar.weekdays,
            "holidays": calendar.holidays,
            "days_off": ", ".join(day.isoformat() for day in calendar.days_off),
        }

    def calendars(self, old: SiteProfile, today: date, *, keep_history: bool) -> list[Calendar]:
        """A changed calendar counts from today, unless the site has no history to keep."""
        current = Workdays(old.calendars).in_force(today)
        chosen = {
            "weekdays": self.weekdays.data or (),
            "holidays": self.holidays.data or (),
            "days_off": parse_days(self.days_off.data or ""),
        }
        if all(set(days) == set(getattr(current, name)) for name, days in chosen.items()):
            return list(old.calendars)
        new = validate(Calendar, {"since": today if keep_history else None, **chosen})
        return [*(c for c in old.calendars if keep_history and c.since != today), new]
