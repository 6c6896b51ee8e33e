"""A site's profile, which is the log file's `site` block."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from inspector.models.values import Day, Email, FrozenModel, Instant, Name, Number, Text, Zone

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
Holiday = Literal[
    "New Year's Day",
    "Martin Luther King Jr. Day",
    "Washington's Birthday",
    "Memorial Day",
    "Juneteenth National Independence Day",
    "Independence Day",
    "Labor Day",
    "Columbus Day",
    "Veterans Day",
    "Thanksgiving Day",
    "Christmas Day",
]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
SQ_FT_PER_ACRE = 43_560

# These fields affect deadlines, so only the city may change them once a site has entries.
CLOCK_FIELDS = ("timezone", "rulebooks", "latitude", "longitude", "tracked_from", "calendars")


class Calendar(FrozenModel):
    """The days that count as working days, from `since` until the next calendar begins."""

    since: Day | None = None
    weekdays: tuple[Weekday, ...] = Field(default=WEEKDAYS[:5], min_length=1, max_length=7)
    holidays: tuple[Holiday, ...] = (
        "New Year's Day",
        "Memorial Day",
        "Independence Day",
        "Labor Day",
        "Thanksgiving Day",
        "Christmas Day",
    )
    days_off: tuple[Day, ...] = Field(default=(), max_length=1000)


class SiteProfile(FrozenModel):
    name: Name
    timezone: Zone
    rulebooks: tuple[Name, ...] = Field(min_length=1, max_length=10)
    latitude: Annotated[Number, Field(ge=-90, le=90)] | None = None
    longitude: Annotated[Number, Field(ge=-180, le=180)] | None = None
    tracked_from: Instant | None = None
    calendars: tuple[Calendar, ...] = Field(default=(), max_length=200)
    address: Text | None = None
    parcel: Text | None = None
    disturbed_sq_ft: Annotated[Number, Field(ge=0, le=1e9)] | None = None
    owner_name: Text | None = None
    owner_email: Email | None = None
    permittee_name: Text | None = None
    permittee_email: Email | None = None
    backup_name: Text | None = None
    backup_email: Email | None = None

    @model_validator(mode="after")
    def _whole_position(self) -> Self:
        if (self.latitude is None) != (self.longitude is None):
            raise ValueError("Give both latitude and longitude, or neither.")
        return self

    def moves_clocks(self, other: "SiteProfile") -> bool:
        return any(getattr(self, name) != getattr(other, name) for name in CLOCK_FIELDS)
