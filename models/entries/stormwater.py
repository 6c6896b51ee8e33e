"""Finishing a stormwater permit. All of it may come after the site's close-out."""

from typing import Literal

from pydantic import Field, StrictBool

from inspector.models.entries.base import Entry, Maker, Paper
from inspector.models.values import Day, Digest, Dollars, Name, Note, Text


class Finishing(Entry):
    maker = Maker.STAFF
    outlives_close_out = True


class AsBuiltCertified(Finishing):
    maker = Maker.ANYONE
    kind: Literal["as_built_certified"]
    engineer: Name
    license: Name
    departures: Note | None = None
    file: Digest | None = Field(default=None, description="The stamped certificate, a PDF")


class StormwaterInspected(Finishing, Paper):
    """The city's final inspection of the finished practices."""

    kind: Literal["stormwater_inspected"]
    passed: StrictBool


class GuaranteeHeld(Finishing):
    """The financial guarantee from here on. A renewal or a reduction is another of these."""

    kind: Literal["guarantee_held"]
    form: Literal[
        "performance_bond", "maintenance_bond", "surety_bond", "letter_of_credit", "other"
    ]
    amount: Dollars
    expires: Day | None = None
    issuer: Text | None = None


class GuaranteeReleased(Finishing, Paper):
    maker = Maker.DESIGNEE
    kind: Literal["guarantee_released"]


class MaintenanceAssigned(Finishing, Paper):
    kind: Literal["maintenance_assigned"]
    facility: Name
    keeper: Name
