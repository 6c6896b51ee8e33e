"""Every kind of entry that a log can hold.

Stored entries are read back through these classes, so a kind may gain optional fields but never
a stricter check. Checks on new entries alone belong in `inspector.logbook.checks`.
"""

from collections.abc import Iterator
from enum import Enum
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, get_args

from pydantic import Field, StrictBool, TypeAdapter, ValidationInfo, field_validator

from inspector.models.site import SiteProfile
from inspector.models.values import (
    Day,
    Digest,
    EntryId,
    Feet,
    Inches,
    Instant,
    Name,
    Note,
    Number,
    Shape,
    Statement,
    Text,
)

PHOTOS_PER_ENTRY = 100
# The server's stamp. A log file carries it; a client may not send it.
STAMP = frozenset({"author", "received", "hash"})

Unit = Annotated[int, Field(strict=True, ge=1, le=200)]
Units = Annotated[tuple[Unit, ...], Field(max_length=200)]
Permit = Literal["erosion", "stormwater"]
Ground = Literal["no_permit", "plan_not_followed", "conditions_not_met"]


class Maker(Enum):
    """Who may record a kind."""

    PERMITTEE = "permittee"
    ANYONE = "anyone"
    STAFF = "staff"
    DESIGNEE = "designee"


class Position(Shape):
    latitude: Annotated[Number, Field(ge=-90, le=90)]
    longitude: Annotated[Number, Field(ge=-180, le=180)]
    accuracy_m: Annotated[Number, Field(ge=0)] | None = None


class Entry(Shape):
    maker: ClassVar[Maker] = Maker.PERMITTEE

    id: EntryId
    kind: str
    at: Instant
    note: Note | None = None
    photos: tuple[Digest, ...] = Field(default=(), max_length=PHOTOS_PER_ENTRY)
    captions: dict[Digest, Text] = Field(default={}, max_length=PHOTOS_PER_ENTRY)
    position: Position | None = Field(default=None, description="The phone's, if it was allowed")
    corrects: EntryId | None = None
    visit: EntryId | None = Field(default=None, description="The round that it was recorded in")
    device_time: Instant | None = Field(default=None, description="The phone's clock at signing")
    author: Text | None = Field(default=None, json_schema_extra={"readOnly": True})
    received: Instant | None = Field(default=None, json_schema_extra={"readOnly": True})
    hash: Digest | None = Field(default=None, json_schema_extra={"readOnly": True})

    def stated(self) -> dict[str, Any]:
        """The fields as their author gave them, ready for JSON."""
        return self.model_dump(mode="json", exclude_unset=True, exclude=set(STAMP))

    def says_the_same(self, other: "Entry") -> bool:
        aside = {*STAMP, "device_time"}
        return self.model_dump(exclude=aside) == other.model_dump(exclude=aside)

    def links(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        """Each (field, id, kinds it may name) that points at another entry."""
        if self.visit is not None:
            yield "visit", self.visit, ("inspection", "city_visit")


class FollowUp(Entry):
    """An entry about an earlier one."""

    follows: ClassVar[tuple[str, ...]]
    ref: EntryId

    def links(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        yield from super().links()
        yield "ref", self.ref, self.follows


class Spanning(Entry):
    """An entry about the stretch from `start` to `at`."""

    start: Instant

    @field_validator("start")
    @classmethod
    def _not_after_the_end(cls, start: Instant, info: ValidationInfo) -> Instant:
        if "at" in info.data and start > info.data["at"]:
            raise ValueError("The start must come before the entry's own time.")
        return start


class PermitIssued(Entry):
    maker = Maker.DESIGNEE
    kind: Literal["permit_issued"]
    permit: Permit
    number: Text | None = None
    building_permit_expires: Day | None = None
    special_conditions: Note | None = None


class PermitExtended(Entry):
    maker = Maker.DESIGNEE
    kind: Literal["permit_extended"]
    permit: Permit
    until: Day
    special_conditions: Note | None = None


class Notice(Entry):
    kind: Literal["notice"]
    about: Literal["start", "installation", "stormwater_start", "stormwater_completion"]
    refs: tuple[EntryId, ...] = Field(default=(), max_length=1000)
    send: StrictBool | None = Field(default=None, description="Email it to the city")

    def links(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        yield from super().links()
        for ref in self.refs:
            yield "refs", ref, ("control_installed",)


class WorkStarted(Entry):
    maker = Maker.ANYONE
    kind: Literal["work_started"]


class Work(Entry):
    maker = Maker.ANYONE
    kind: Literal["work"]
    area: Name | None = None


class Stabilized(Entry):
    kind: Literal["stabilized"]
    area: Name | None = None


class ControlInstalled(Entry):
    kind: Literal["control_installed"]
    practice: Name
    name: Name
    count: Unit | None = Field(default=None, description="Like controls, numbered from 1")

    @property
    def label(self) -> str:
        return f"{self.name} 1 to {self.count}" if (self.count or 1) > 1 else self.name


class ControlRemoved(FollowUp):
    follows = ("control_installed",)
    kind: Literal["control_removed"]


class Check(Shape):
    """One line of an inspection: a control (`ref`) or a site-wide `practice`."""

    ref: EntryId | None = None
    practice: Name | None = None
    result: Literal["ok", "needs_repair", "not_applicable"]
    units: Units = Field(default=(), description="Of like controls, those meant. The rest are OK")
    finding: EntryId | None = Field(
        default=None, description="The defect or sediment behind needs_repair"
    )

    @field_validator("result")
    @classmethod
    def _names_one_thing(cls, result: str, info: ValidationInfo) -> str:
        if (info.data.get("ref") is None) == (info.data.get("practice") is None):
            raise ValueError("A check names either a control (ref) or a practice.")
        return result


class Round(Entry):
    """A walk of the site, checking its controls."""

    inspector: Name
    weather: Text | None = None
    earth_worked: StrictBool | None = None
    checks: tuple[Check, ...] = Field(default=(), max_length=1000)
    certification: Note | None = Field(default=None, description="The words that its author signed")
    paper: StrictBool | None = Field(default=None, description="Entered from a paper record")

    def links(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        yield from super().links()
        for check in self.checks:
            if check.ref is not None:
                yield "checks", check.ref, ("control_installed",)
            if check.finding is not None:
                yield "checks", check.finding, ("defect", "sediment")


class Inspection(Round):
    kind: Literal["inspection"]
    phase: Name
    type: Literal["weekly", "rain", "other"] | None = None


class CityVisit(Round):
    """It meets none of the permittee's clocks."""

    maker = Maker.STAFF
    kind: Literal["city_visit"]


class Gauge(Spanning):
    maker = Maker.ANYONE
    kind: Literal["gauge"]
    inches: Inches | None


class NoRunoff(Spanning):
    kind: Literal["no_runoff"]
    snow: StrictBool | None = None


class Defect(Entry):
    maker = Maker.ANYONE
    kind: Literal["defect"]
    note: Statement
    ref: EntryId | None = None
    practice: Name | None = Field(default=None, description="The site-wide practice at fault")
    units: Units = ()
    off_site: StrictBool | None = None

    def links(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        yield from super().links()
        if self.ref is not None:
            yield "ref", self.ref, ("control_installed",)


class Repair(FollowUp):
    follows = ("defect",)
    kind: Literal["repair"]


class Sediment(Entry):
    maker = Maker.ANYONE
    kind: Literal["sediment"]
    cause: Literal["storm", "work", "unknown"]


class Cleanup(FollowUp):
    follows = ("sediment",)
    kind: Literal["cleanup"]


class StreetSwept(Entry):
    kind: Literal["street_swept"]


class Plan(Entry):
    """The erosion control plan: its file as uploaded, and a picture of each sheet."""

    maker = Maker.ANYONE
    kind: Literal["plan"]
    name: Name
    file: Digest
    sheets: tuple[Digest, ...] = Field(min_length=1, max_length=100)


class Pin(FollowUp):
    """Where something is, as fractions of a sheet's width and height from its top left."""

    maker = Maker.ANYONE
    follows = ("control_installed", "stockpile", "defect")
    kind: Literal["pin"]
    sheet: Digest
    x: Annotated[Number, Field(ge=0, le=1)]
    y: Annotated[Number, Field(ge=0, le=1)]


class Stockpile(Entry):
    maker = Maker.ANYONE
    kind: Literal["stockpile"]
    name: Name
    setback_ft: Feet | None = None


class StockpileMoved(FollowUp):
    follows = ("stockpile",)
    kind: Literal["stockpile_moved"]
    setback_ft: Feet


class StockpileSecured(FollowUp):
    follows = ("stockpile",)
    kind: Literal["stockpile_secured"]
    method: Literal["mulch", "vegetation", "tarp", "other", "removed"]


class StormwaterStarted(Entry):
    kind: Literal["stormwater_started"]


class StormwaterCompleted(Entry):
    kind: Literal["stormwater_completed"]


class ClosedOut(Entry):
    maker = Maker.DESIGNEE
    kind: Literal["closed_out"]


class StopWork(Entry):
    maker = Maker.DESIGNEE
    kind: Literal["stop_work"]
    grounds: tuple[Ground, ...] = Field(min_length=1, max_length=3)
    note: Statement


class StopWorkLifted(FollowUp):
    maker = Maker.DESIGNEE
    follows = ("stop_work",)
    kind: Literal["stop_work_lifted"]


class Void(Entry):
    """Takes an entry out of the reckoning. Who may do so depends on that entry."""

    maker = Maker.ANYONE
    kind: Literal["void"]
    ref: EntryId
    note: Statement


class SiteChanged(Entry):
    """The site's whole profile from here on."""

    maker = Maker.ANYONE
    kind: Literal["site_changed"]
    site: SiteProfile


_EveryKind = Annotated[
    PermitIssued
    | PermitExtended
    | Notice
    | WorkStarted
    | Work
    | Stabilized
    | ControlInstalled
    | ControlRemoved
    | Inspection
    | CityVisit
    | Gauge
    | NoRunoff
    | Defect
    | Repair
    | Sediment
    | Cleanup
    | StreetSwept
    | Plan
    | Pin
    | Stockpile
    | StockpileMoved
    | StockpileSecured
    | StormwaterStarted
    | StormwaterCompleted
    | ClosedOut
    | StopWork
    | StopWorkLifted
    | Void
    | SiteChanged,
    Field(discriminator="kind"),
]

# Pydantic needs the union to pick a class. Code that handles any entry needs only their base.
if TYPE_CHECKING:
    AnyEntry = Entry
else:
    AnyEntry = _EveryKind

ENTRY: TypeAdapter[Entry] = TypeAdapter(AnyEntry)
KINDS: dict[str, type[Entry]] = {
    get_args(kind.model_fields["kind"].annotation)[0]: kind
    for kind in get_args(get_args(_EveryKind)[0])
}
