"""Formats a site's profile as text."""

from zoneinfo import ZoneInfo

from inspector.core.formatting import TimeFormatter, full_date, sentence
from inspector.models.site import SQ_FT_PER_ACRE, Calendar, SiteProfile
from inspector.rules.books.loader import CITY_BOOK, STATE_BOOK

BOOKS = {CITY_BOOK: "the city's", STATE_BOOK: "Wisconsin's"}


def describe_profile(profile: SiteProfile) -> dict[str, str]:
    """Return the text of each filled-in part of a profile, by label."""
    area, tracked = profile.disturbed_sq_ft, profile.tracked_from
    parts = {
        "Name": profile.name,
        "Address": profile.address,
        "Parcel": profile.parcel,
        "Area disturbed": area and f"{area:,.0f} sq ft ({area / SQ_FT_PER_ACRE:.2f} acres)",
        "Owner": _party(profile.owner_name, profile.owner_email),
        "Permittee": _party(profile.permittee_name, profile.permittee_email),
        "Backup": _party(profile.backup_name, profile.backup_email),
        "Position": position_text(profile),
        "Time zone": profile.timezone,
        "Rules": sentence(" and ".join(BOOKS.get(book, book) for book in profile.rulebooks)),
        "Tracked from": tracked and TimeFormatter(ZoneInfo(profile.timezone)).stamp(tracked),
        "Working days": " ".join(map(calendar_text, profile.calendars)),
    }
    return {label: str(value) for label, value in parts.items() if value}


def position_text(profile: SiteProfile) -> str:
    return "" if profile.latitude is None else f"{profile.latitude}, {profile.longitude}"


def _party(name: str | None, email: str | None) -> str:
    return ", ".join(filter(None, [name, email]))


def calendar_text(calendar: Calendar) -> str:
    since = f"From {full_date(calendar.since)}: " if calendar.since else ""
    days = ", ".join(day.capitalize() for day in calendar.weekdays)
    off = "; ".join([*calendar.holidays, *map(full_date, calendar.days_off)])
    return f"{since}{days}{f', except {off}' if off else ''}."
