"""Entries that finish a stormwater permit. All may be dated after the site's close-out."""

from typing import Literal

from pydantic import Field, StrictBool

from inspector.models.entries.base import Entry, Paper, RecordedBy
from inspector.models.values import Day, Digest, Dollars, Name, Note, Text


class StormwaterStep(Entry):
    recorded_by = RecordedBy.STAFF
    outlives_close_out = True


class AsBuiltCertified(StormwaterStep):
    recorded_by = RecordedBy.ANYONE
    kind: Literal["as_built_certified"]
    engineer: Name
    license: Name
    departures: Note | None = None
    file: Digest | None = Field(default=None, description="The stamped certificate, a PDF")


class StormwaterInspected(StormwaterStep, Paper):
    """The city's final inspection of the finished practices."""

    kind: Literal["stormwater_inspected"]
    passed: StrictBool


class GuaranteeHeld(StormwaterStep):
    """The financial guarantee now held. Record a renewal or a reduction as a new entry."""

    kind: Literal["guarantee_held"]
    form: Literal[
        "performance_bond", "maintenance_bond", "surety_bond", "letter_of_credit", "other"
    ]
    amount: Dollars
    expires: Day | None = None
    issuer: Text | None = None


class GuaranteeReleased(StormwaterStep, Paper):
    recorded_by = RecordedBy.DESIGNEE
    kind: Literal["guarantee_released"]


class MaintenanceAssigned(StormwaterStep, Paper):
    kind: Literal["maintenance_assigned"]
    facility: Name
    keeper: Name
