"""Forms for a site's profile."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, time
from typing import Any, get_args
from zoneinfo import ZoneInfo

from wtforms import (
    RadioField,
    SelectChoice,
    SelectField,
    SelectMultipleField,
    StringField,
)

from inspector.core.calendar import Workdays, day_of, local_moment
from inspector.core.errors import Invalid
from inspector.core.languages import tr, tr_later
from inspector.logbook.display.site_profile import DAY_NAMES, position_text
from inspector.models.parsing import validate
from inspector.models.site import PARTIES, SQ_FT_PER_ACRE, WEEKDAYS, Calendar, Holiday, SiteProfile
from inspector.models.values import parse_day
from inspector.tabular.numbers import SQUARE_FEET, parse_number, parse_position
from inspector.web.forms.base import REQUIRED, PostForm, email, text, worded_later
from inspector.web.forms.time_zones import home_zone, zone_choices
from inspector.web.forms.unlikely_dates import day_questions
from inspector.web.maps import far_position_questions
from inspector.web.sites.contacts import check_phone
from inspector.web.sites.permit_fields import PermitsForm

TEXT_FIELDS = (
    "name",
    "address",
    "parcel",
    *(f"{p}_{n}" for p in PARTIES for n in ("name", "phone")),
)
EMAIL_FIELDS = tuple(f"{party}_email" for party in PARTIES)
HOURS = ("day_starts", "day_ends")
# From a small shed to a square mile.
USUAL_SQ_FT = (100, 640 * SQ_FT_PER_ACRE)


def parse_area(typed: str) -> float:
    """Parse square feet. A decimal comma is refused, as it is more likely a typo."""
    with suppress(ValueError):
        area = parse_number(typed, SQUARE_FEET)
        if area == parse_number(typed.replace(",", ""), SQUARE_FEET) and 0 <= area < 1e9:
            return area
    raise ValueError(tr("Give square feet as a number, like 52,000."))


def parse_days(typed: str) -> tuple[date, ...]:
    return tuple(sorted({parse_day(day) for day in typed.replace(",", " ").split()}))


def parse_time(typed: str) -> time:
    with suppress(ValueError):
        return time.fromisoformat(typed)
    raise ValueError(tr("Give a time of day like 07:00."))


def zone_field() -> SelectField:
    return SelectField(tr_later("Time zone"), [REQUIRED], choices=zone_choices, default=home_zone)


def position_field(hint: str) -> StringField:
    def described() -> str:
        return " ".join([tr("Latitude and longitude, like 42.8336, -88.7323."), tr(hint)])

    return text(tr_later("Position"), worded_later(described), check=parse_position)


class DetailsForm(PostForm):
    name = text(tr_later("Site name"), required=True)
    address = text(tr_later("Address"))
    parcel = text(tr_later("Parcel number"))
    disturbed_sq_ft = text(
        tr_later("Area disturbed, in square feet"),
        tr_later("An acre is 43,560."),
        check=parse_area,
        inputmode="decimal",
    )
    owner_name = text(tr_later("Owner"), tr_later("Who holds title to the land."))
    owner_email = email(
        tr_later("Owner's email"), tr_later("Told of overdue duties and stop-work orders.")
    )
    owner_phone = text(tr_later("Owner's telephone"), check=check_phone, type="tel")
    permittee_name = text(tr_later("Permittee"), tr_later("Who holds the permit."))
    permittee_email = email(tr_later("Permittee's email"), tr_later("Told the same."))
    permittee_phone = text(tr_later("Permittee's telephone"), check=check_phone, type="tel")
    backup_name = text(
        tr_later("Backup person"), tr_later("Who inspects when the usual person cannot.")
    )
    backup_email = email(
        tr_later("Backup's email"),
        tr_later(
            "Told when a rain inspection has under six hours left. Invite them to the crew as "
            "well, so that they can log it."
        ),
    )
    backup_phone = text(tr_later("Backup's telephone"), check=check_phone, type="tel")

    @staticmethod
    def values_of(profile: SiteProfile) -> dict[str, Any]:
        area = profile.disturbed_sq_ft
        values = profile.model_dump(include={*TEXT_FIELDS, *EMAIL_FIELDS})
        return values | {"disturbed_sq_ft": "" if area is None else f"{area:,}".removesuffix(".0")}

    def area_questions(self, old: SiteProfile | None = None) -> list[str]:
        """Return a question about a new area that is unlikely. Raises Invalid for 0."""
        area = self.details()["disturbed_sq_ft"]
        if area is None or (old and area == old.disturbed_sq_ft):
            return []
        if area == 0:
            raise Invalid.field("disturbed_sq_ft", tr("Give more than 0, or leave it empty."))
        if USUAL_SQ_FT[0] <= area <= USUAL_SQ_FT[1]:
            return []
        figure = f"{area:,.10g}"
        if area < USUAL_SQ_FT[0]:
            return [tr("{area} square feet is a very small site. An acre is 43,560.", area=figure)]
        return [tr("{area} square feet is a very large site. An acre is 43,560.", area=figure)]

    def details(self) -> dict[str, Any]:
        area = self.disturbed_sq_ft.data
        return {
            **self.given(*TEXT_FIELDS, *EMAIL_FIELDS),
            "disturbed_sq_ft": parse_area(area) if area else None,
        }


class PlaceForm(PostForm):
    position = position_field(tr_later("Radar rainfall is read for this point."))
    timezone = zone_field()
    tracked_from = text(
        tr_later("Start the clocks no earlier than"),
        tr_later("For a site that joins mid-project: its earlier weeks are not counted as missed."),
        check=parse_day,
        type="date",
    )

    def tracking_questions(self, today: date, old: SiteProfile | None = None) -> list[str]:
        since = self.place(old)["tracked_from"]
        if since is None or (old and since == old.tracked_from):
            return []
        return day_questions(self.tracked_from, parse_day(self.tracked_from.data), today, ahead=30)

    def position_questions(self, old: SiteProfile | None = None) -> list[str]:
        longitude, zone = self.place(old)["longitude"], self.timezone.data
        if old and (longitude, zone) == (old.longitude, old.timezone):
            return []
        return far_position_questions(self.position.data, zone)

    def place(self, old: SiteProfile | None = None) -> dict[str, Any]:
        typed, zone = self.position.data, ZoneInfo(self.timezone.data)
        latitude, longitude = parse_position(typed) if typed else (None, None)
        since = self.data.get("tracked_from")
        day = parse_day(since) if since else None
        kept = old.tracked_from if old else None
        same_day = kept and day_of(kept, zone) == day
        return {
            "latitude": latitude,
            "longitude": longitude,
            "timezone": zone.key,
            "tracked_from": kept if same_day else day and local_moment(day, time.min, zone),
        }


class NewSiteForm(DetailsForm, PlaceForm, PermitsForm):
    pass


class CalendarForm(PostForm):
    weekdays = SelectMultipleField(
        tr_later("Days worked"),
        [REQUIRED],
        choices=[SelectChoice(day, DAY_NAMES[day]) for day in WEEKDAYS],
    )
    holidays = SelectMultipleField(
        tr_later("Holidays not worked"), choices=[SelectChoice(n) for n in get_args(Holiday)]
    )
    days_off = text(
        tr_later("Other days off"),
        tr_later("Dates like 2026-11-27, with commas between."),
        check=parse_days,
        limit=5000,
    )

    @staticmethod
    def days_of(calendars: Sequence[Calendar], day: date) -> dict[str, Any]:
        calendar = Workdays(calendars).in_force(day)
        days_off = ", ".join(off.isoformat() for off in calendar.days_off)
        days = {"weekdays": calendar.weekdays, "holidays": calendar.holidays, "days_off": days_off}
        return days | {name: f"{getattr(calendar, name):%H:%M}" for name in HOURS}

    def days_off_questions(self, old: Sequence[Calendar], today: date) -> list[str]:
        known = {day for calendar in old for day in calendar.days_off}
        return [
            question
            for day in parse_days(self.days_off.data or "")
            if day not in known
            for question in day_questions(self.days_off, day, today, back=366, ahead=731)
        ]

    def calendars(
        self, old: Sequence[Calendar], since: date, *, keep_history: bool
    ) -> list[Calendar]:
        """Add this form's calendar from `since`, or replace all if not `keep_history`."""
        current = Workdays(old).in_force(since)
        chosen = {
            "weekdays": self.weekdays.data or (),
            "holidays": self.holidays.data or (),
            "days_off": parse_days(self.days_off.data or ""),
        }
        typed = {name: self.data.get(name, "") for name in HOURS}
        hours = {n: parse_time(typed[n]) if typed[n] else getattr(current, n) for n in HOURS}
        same_days = all(set(days) == set(getattr(current, name)) for name, days in chosen.items())
        if same_days and hours == current.model_dump(include=set(HOURS)):
            return list(old)
        new = validate(Calendar, {"since": since if keep_history else None, **chosen, **hours})
        return [*(c for c in old if keep_history and c.since != since), new]


NOT_A_MOVE = tr_later(
    "Give the right position. If an earlier move was really a correction, put the old position "
    "back as “It was wrong”, and then correct it."
)


class ClocksForm(PlaceForm, CalendarForm):
    day_starts = text(tr_later("Work starts at"), check=parse_time, type="time")
    day_ends = text(tr_later("Work ends at"), check=parse_time, type="time")
    old_position = RadioField(
        tr_later("If you change the position"),
        choices=[
            SelectChoice("wrong", tr_later("It was wrong. Read past rain again.")),
            SelectChoice("moved", tr_later("The site moved. Keep past rain.")),
        ],
        validate_choice=False,
    )

    def correction(self, old: SiteProfile) -> dict[str, bool]:
        """Return the entry's field that says that the old position was wrong, if it was."""
        place = self.place(old)
        changed = (place["latitude"], place["longitude"]) != (old.latitude, old.longitude)
        if not changed and old.latitude is not None and self.old_position.data == "wrong":
            raise Invalid.field("position", tr(NOT_A_MOVE))
        if not changed or old.latitude is None:
            return {}
        if self.old_position.data not in ("wrong", "moved"):  # Either guess could lose a storm.
            raise Invalid.field("old_position", tr("Say whether it was wrong, or the site moved."))
        return {"position_was_wrong": True} if self.old_position.data == "wrong" else {}

    @classmethod
    def values_of(cls, profile: SiteProfile, today: date) -> dict[str, Any]:
        tracked = profile.tracked_from
        return {
            "position": position_text(profile),
            "timezone": profile.timezone,
            "tracked_from": tracked and day_of(tracked, ZoneInfo(profile.timezone)).isoformat(),
            **cls.days_of(profile.calendars, today),
        }
