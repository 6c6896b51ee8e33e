"""Entries about work on the site: controls, inspections, rain, defects and repairs."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from pydantic import Field, StrictBool, ValidationInfo, field_validator

from inspector.models.entries.base import (
    DEMANDS,
    Entry,
    FollowUp,
    RecordedBy,
    Side,
    Spanning,
    Unit,
    Units,
)
from inspector.models.site import SiteProfile
from inspector.models.values import (
    Day,
    Digest,
    EntryId,
    Feet,
    FrozenModel,
    Inches,
    Instant,
    Name,
    Note,
    Number,
    Statement,
    Text,
)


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
    recorded_by = RecordedBy.ANYONE
    is_construction = True
    kind: Literal["work_started"]


class Work(Entry):
    recorded_by = RecordedBy.ANYONE
    is_construction = True
    kind: Literal["work"]
    area: Name | None = None


class WorkStopped(Entry):
    """Earthwork has ended, or will stay idle for so long that the ground must be stabilized."""

    kind: Literal["work_stopped"]
    area: Name | None = None


class StabilizationStarted(Entry):
    kind: Literal["stabilization_started"]
    area: Name | None = None


class Stabilized(Entry):
    recorded_by = RecordedBy.ANYONE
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


class CheckRetired(Entry):
    """Takes a site-wide check that never applies off the site's inspections."""

    kind: Literal["check_retired"]
    practice: Name
    note: Statement


class CheckRestored(FollowUp):
    recorded_by = RecordedBy.ANYONE
    follows = ("check_retired",)
    kind: Literal["check_restored"]


class Check(FrozenModel):
    """One item of an inspection: a control (`ref`), a site-wide `practice` or a `lot`."""

    ref: EntryId | None = None
    practice: Name | None = None
    lot: Name | None = None
    result: Literal["ok", "needs_repair", "not_applicable"]
    units: Units = Field(default=(), description="Of like controls, those meant. The rest are OK")
    found: EntryId | None = Field(
        default=None, description="The defect or sediment behind needs_repair"
    )

    @field_validator("result")
    @classmethod
    def _names_one_thing(cls, result: str, info: ValidationInfo) -> str:
        if [*map(info.data.get, ("ref", "practice", "lot"))].count(None) != 2:
            raise ValueError("A check names either a control (ref), a practice or a lot.")
        return result

    def relinked(self, ids: Mapping[str, str]) -> "Check":
        named = {name: old for name in ("ref", "found") if (old := getattr(self, name))}
        return self.model_copy(update={name: ids.get(old, old) for name, old in named.items()})


class Round(Entry):
    """The fields that a permittee's inspection and a city visit share."""

    inspector: Name
    weather: Text | None = None
    earth_worked: StrictBool | None = None
    checks: tuple[Check, ...] = Field(default=(), max_length=1000)
    certification: Note | None = Field(default=None, description="The words that its author signed")
    from_paper: StrictBool | None = Field(default=None, description="Entered from a paper record")

    def links(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        yield from super().links()
        for check in self.checks:
            if check.ref is not None:
                yield "checks", check.ref, ("control_installed",)
            if check.found is not None:
                yield "checks", check.found, ("defect", "sediment")


class Inspection(Round):
    kind: Literal["inspection"]
    phase: Name
    type: Literal["weekly", "rain", "other"] | None = None
    inspector_title: Text | None = None
    qualification: Text | None = Field(
        default=None, description="A course passed, or a certificate"
    )
    unsafe_areas: Note | None = Field(default=None, description="Which were left out, and why")
    discharge: Note | None = Field(default=None, description="Where water left, and how it looked")
    snow_covered: StrictBool | None = Field(
        default=None, description="A short inspection, of what can be seen with snow on the ground"
    )


class Gauge(Spanning):
    recorded_by = RecordedBy.ANYONE
    kind: Literal["gauge"]
    inches: Inches | None


class RainFile(Entry):
    """An uploaded gauge file. Its readings name this entry, and count while it is not void."""

    recorded_by = RecordedBy.ANYONE
    kind: Literal["rain_file"]
    name: Name
    file: Digest
    gauge: Name
    covers: tuple[Instant, Instant] | None = Field(
        default=None, description="The span in which it replaces the gauge's earlier files"
    )
    understood: tuple[tuple[Name, Note], ...] = Field(
        default=(), max_length=30, description="How it was read, each part with its label"
    )


class RainSealed(Entry):
    """Carries into the chain the rain and editions that were unsealed when a packet was made."""

    recorded_by = RecordedBy.SERVER
    outlives_close_out = True
    kind: Literal["rain_sealed"]


class NoRunoff(Spanning):
    excuses = "a no-runoff statement on"
    kind: Literal["no_runoff"]
    snow: StrictBool | None = None


class Defect(Entry):
    recorded_by = RecordedBy.ANYONE
    kind: Literal["defect"]
    note: Statement
    ref: EntryId | None = None
    practice: Name | None = Field(default=None, description="The site-wide practice at fault")
    lot: Name | None = Field(default=None, description="The name of the lot that it is on")
    units: Units = ()
    off_site: StrictBool | None = None
    significant: StrictBool | None = Field(
        default=None, description="It needs a new control or a major repair"
    )
    delay: Note | None = Field(
        default=None, description="Why it cannot be mended in the usual time"
    )
    fix_by: Day | None = Field(default=None, description="The city's deadline. Staff only")
    side: Side | None = Field(default=None, json_schema_extra={"readOnly": True})

    @property
    def is_finding(self) -> bool:
        """Return whether the city raised this defect, in which case only the city closes it."""
        return self.side == "city" or self.fix_by is not None

    def links(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        yield from super().links()
        if self.ref is not None:
            yield "ref", self.ref, ("control_installed",)


class Fix(FollowUp):
    report: EntryId | None = Field(
        default=None, description="The `repair_reported` that it accepts"
    )

    def links(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        yield from super().links()
        if self.report is not None:
            yield "report", self.report, ("repair_reported",)


class Repair(Fix):
    follows = ("defect", *DEMANDS)
    kind: Literal["repair"]


class CorrectiveAction(FollowUp):
    """The signed record of what was done about a defect that counts as corrective action."""

    follows = ("defect",)
    kind: Literal["corrective_action"]
    note: Statement
    plan_must_change: StrictBool
    inspector_title: Text | None = None
    certification: Note | None = Field(default=None, description="The words that its author signed")


class RepeatExplained(FollowUp):
    """Says why a fix that keeps recurring is still routine maintenance."""

    follows = ("defect",)
    kind: Literal["repeat_explained"]
    note: Statement


class Sediment(Entry):
    recorded_by = RecordedBy.ANYONE
    kind: Literal["sediment"]
    cause: Literal["storm", "work", "unknown"]
    lot: Name | None = Field(default=None, description="The name of the lot that it is on")
    side: Side | None = Field(default=None, json_schema_extra={"readOnly": True})

    @property
    def is_finding(self) -> bool:
        """Return whether the city found this sediment, and so reviews its clean-up."""
        return self.side == "city"


class Cleanup(Fix):
    follows = ("sediment",)
    kind: Literal["cleanup"]


class StreetSwept(Entry):
    kind: Literal["street_swept"]


class Plan(Entry):
    """The erosion control plan: its file as uploaded, and a picture of each sheet."""

    recorded_by = RecordedBy.ANYONE
    kind: Literal["plan"]
    name: Name
    file: Digest
    sheets: tuple[Digest, ...] = Field(min_length=1, max_length=100)


class Pin(FollowUp):
    """A position on the plan, as fractions of a sheet's width and height from its top left."""

    recorded_by = RecordedBy.ANYONE
    follows = ("control_installed", "stockpile", "defect")
    kind: Literal["pin"]
    sheet: Digest
    x: Annotated[Number, Field(ge=0, le=1)]
    y: Annotated[Number, Field(ge=0, le=1)]


class Stockpile(Entry):
    recorded_by = RecordedBy.ANYONE
    is_construction = True
    kind: Literal["stockpile"]
    name: Name
    lot: Name | None = Field(default=None, description="The name of the lot that it is on")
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
    outlives_close_out = True
    is_construction = True
    kind: Literal["stormwater_started"]


class StormwaterCompleted(Entry):
    recorded_by = RecordedBy.ANYONE
    outlives_close_out = True
    kind: Literal["stormwater_completed"]


class Void(Entry):
    """Cancels the entry `ref`, which stays in the log. Who may void it depends on that entry."""

    recorded_by = RecordedBy.ANYONE
    outlives_close_out = True
    kind: Literal["void"]
    ref: EntryId
    note: Statement

    @property
    def amends(self) -> str:
        return self.ref


class SiteChanged(Entry):
    """A new version of the site's whole profile, in effect from this entry on."""

    recorded_by = RecordedBy.ANYONE
    outlives_close_out = True
    kind: Literal["site_changed"]
    site: SiteProfile
    position_was_wrong: bool = Field(
        default=False, description="The old position was mistyped, so past rain is read again"
    )
    rules_were_wrong: bool = Field(
        default=False,
        description="The old rulebooks or choices were a mistake, so the new ones judge the past. "
        "Otherwise a change of either counts from this entry",
    )
