"""A duty: what is owed, by when, and why."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Literal

from pydantic import Field

from inspector.models.entries import KINDS, Entry
from inspector.models.logfile import KnownStorm
from inspector.models.values import Exact, FrozenModel, Moment
from inspector.rules.rain.sources import AIRPORT, source_name

Status = Literal["open", "overdue", "met", "late", "excused"]
DutyTime = Literal["opened", "due", "closed", "reported"]
# A total of up to this long is a daily reading, though not made at the same hour each day.
LONGEST_DAILY = timedelta(hours=36)


class Rainfall(FrozenModel):
    """The rain behind a rain duty."""

    source: str
    start: Moment
    stop: Moment
    inches: Exact
    timing_known: bool
    learned_late: Moment | None = Field(default=None, description="When, if the figures came late")
    airport_inches: Exact | None = Field(default=None, description="The part an airport measured")

    @property
    def measured_by(self) -> str:
        if not self.airport_inches:
            return source_name(self.source)
        own = [self.source] if self.inches > self.airport_inches else []
        return " and ".join(map(source_name, [*own, AIRPORT]))


class Duty(FrozenModel):
    """Stored duties are read back through this class, so a new field needs a default."""

    key: str
    rule: str
    subject: str | None
    opened: Moment
    due: Moment
    closed: Moment | None
    status: Status
    cite_after: Moment | None
    citation: str
    why: str
    title: str
    action: str
    about: str
    advisory: bool
    assumed: bool = Field(description="The deadline rests on a reading, not on the rule's text")
    closes_with: tuple[str, ...]
    form_fields: dict[str, str] = Field(description="What a closing entry must name")
    opened_by: str | None
    closed_by: str | None
    rain: Rainfall | None
    closed_kind: str | None = Field(default=None, description="The kind of entry that closed it")
    reported: Moment | None = Field(default=None, description="A repair awaits the city since then")
    rejection: str | None = Field(default=None, description="What the city rejected, and why")
    unverified: bool = Field(
        default=False,
        description="It cannot be cited: the city has yet to look, or it needs an airport's figure",
    )
    untimed: tuple[DutyTime, ...] = Field(
        default=(),
        exclude_if=lambda names: not names,
        description="Its times that are the stand-in of an entry with only a date",
    )

    def when(self, name: DutyTime) -> date:
        """Return one of the duty's times for display: a plain date, if no time of day is known."""
        moment: datetime = getattr(self, name)
        return moment.date() if name in self.untimed else moment

    @property
    def name(self) -> str:
        """The rule's id without its rulebook."""
        return self.rule.partition(".")[2]

    @property
    def is_reviewed(self) -> bool:
        """Whether only the city's acceptance closes it."""
        return "fix_accepted" in self.closes_with

    @property
    def label(self) -> str:
        """The duty's title and subject, without repeating a word."""
        about = self.about.removeprefix("weekly, ").removeprefix(f"{self.title.lower()} ")
        return f"{self.title} ({about})"

    @property
    def timing_unknown(self) -> bool:
        """Whether it was met after a total so long that it may have been owed days earlier."""
        if self.status != "met" or self.name != "rain" or not self.rain or self.rain.timing_known:
            return False
        return self.rain.stop - self.rain.start > LONGEST_DAILY

    @property
    def outcome(self) -> str:
        """The status as people are shown it."""
        return "inspected, timing unknown" if self.timing_unknown else self.status

    @property
    def ending(self) -> str:
        """How the duty closed, as a phrase that a date can follow."""
        excuse = KINDS[self.closed_kind].excuses if self.closed_kind else None
        return f"not done before {excuse}" if excuse and self.name != "erosion_permit" else "done"

    @property
    def storm(self) -> KnownStorm | None:
        if self.rain is None:
            return None
        fall = self.rain.model_dump(include={"source", "start", "stop", "inches"})
        return KnownStorm(key=self.key, rule=self.rule, opened=self.opened, **fall)

    def as_of(self, now: datetime) -> "Duty":
        """Return this stored duty, marked overdue if its deadline has passed since."""
        lapsed = self.status == "open" and (self.reported or now) > self.due
        return self.model_copy(update={"status": "overdue"}) if lapsed else self

    def citable(self, now: datetime) -> bool:
        """Return whether the duty lapsed under the lenient interpretation too."""
        lapsed = self.status in ("overdue", "late") and not (self.advisory or self.unverified)
        return lapsed and (self.closed or self.reported or now) > (self.cite_after or self.due)


def duties_json(duties: Sequence[Duty]) -> str:
    return json.dumps({"duties": [duty.model_dump(mode="json") for duty in duties]}, indent=1)


@dataclass
class DutyDraft:
    """A duty as a clock finds it. `assess` adds the rule's text, any close-out and the status."""

    tag: str
    opened: datetime
    due: datetime
    closer: Entry | None
    about: str
    why: str
    opener: Entry | None = None
    subject: str | None = None
    cite_after: datetime | None = None
    nothing_owed: bool = False
    rain: Rainfall | None = None
    reported: datetime | None = None
    rejection: str | None = None
    unverified: bool = False
    closes_with: tuple[str, ...] | None = None
    assumed: bool | None = None  # Overrides `Rule.assumed_on`.
    form_fields: dict[str, str] = field(default_factory=dict)
