"""The log file: the one JSON format of import, export, the API and `inspector audit`."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from inspector.models.entries import AnyEntry
from inspector.models.site import Calendar, SiteProfile
from inspector.models.values import (
    Day,
    Digest,
    EntryId,
    Exact,
    FrozenModel,
    Inches,
    Instant,
    Moment,
    Name,
    Statement,
    Text,
)

FORMAT: Literal[1] = 1


class Revision(FrozenModel):
    inches: Inches
    known: Instant
    via: Name | None = None
    grid: Digest | None = None


class Reading(FrozenModel):
    """The rain that one source reports for a period. Null `inches` means unknown, not zero."""

    source: Name
    start: Instant
    end: Instant
    inches: Inches | None
    known: Instant | None = Field(default=None, description="When this figure arrived")
    earlier: tuple[Revision, ...] = Field(default=(), description="Replaced figures, oldest first")
    via: Name | None = Field(default=None, description="The feed or airport that gave it")
    grid: Digest | None = Field(default=None, description="The SHA-256 of its grid file")
    entry: EntryId | None = Field(default=None, description="The `rain_file` that brought it")

    @field_validator("end")
    @classmethod
    def _not_before_the_start(cls, end: datetime, info: ValidationInfo) -> datetime:
        if "start" in info.data and end < info.data["start"]:
            raise ValueError("A reading must end after it starts.")
        return end


class KnownStorm(FrozenModel):
    """A rain duty that has been shown, so that it keeps its key when the figures are revised."""

    key: Name
    rule: Name
    source: Name
    start: Moment
    opened: Moment
    stop: Moment
    inches: Exact


class RuleValue(FrozenModel):
    """The city's own figure for one of a rule's values, from a date on.

    The name `in_force`, with 0 or 1, turns the whole rule off or on.
    """

    rule: Name
    name: Name
    value: Annotated[Exact, Field(ge=0, le=3650)]
    since: Day
    source: Text | None = None


class RuleText(FrozenModel):
    """The city's own citation and summary for a rule."""

    rule: Name
    citation: Name
    summary: Statement


class CityRules(FrozenModel):
    values: tuple[RuleValue, ...] = ()
    texts: tuple[RuleText, ...] = ()
    calendars: tuple[Calendar, ...] = Field(default=(), max_length=200)


class Link(FrozenModel):
    """One record of the hash chain, with the exact text that was hashed."""

    sealed: str
    hash: Digest


class LogFile(FrozenModel):
    format: Literal[1]
    site: SiteProfile
    entries: list[AnyEntry]
    rain: list[Reading] = []
    storms: list[KnownStorm] = []
    city: CityRules = CityRules()
    chain: list[Link] = []
