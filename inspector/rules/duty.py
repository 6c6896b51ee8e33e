"""A duty: what is owed, by when, and why."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from operator import not_
from typing import Any, Literal, Self, cast

from pydantic import ConfigDict, Field, computed_field

from inspector.core.languages import ENGLISH, speaking, tr, tr_context
from inspector.models.entries import KINDS, Entry
from inspector.models.logfile import KnownStorm
from inspector.models.values import Exact, FrozenModel, Moment, is_none
from inspector.rules.books.clock_types import CLOCK_TYPES, UNKNOWN_CLOCK, ClockType, Reminders
from inspector.rules.books.translating import tr_book
from inspector.rules.messages import VERBATIM, Message
from inspector.rules.rain.sources import AIRPORT, source_name
from inspector.rules.wording import WORDS

Status = Literal["open", "overdue", "met", "late", "excused"]
DutyTime = Literal["opened", "due", "closed", "reported"]
# Why a duty ended with no entry to close it, as a phrase that a date can follow.
ENDINGS = {
    "rule_ended": "the rule ended for this site on",
    "on_paper": "the log moved to paper on",
    "later_rain": "more rain fell on",
    "work_resumed": "work resumed on",
}
# A total of up to this long is a daily reading, though not made at the same hour each day.
LONGEST_DAILY = timedelta(hours=36)
# Release 0.1.0 stored no clock. Its other rules have their clock's name.
CLOCKS_OF_OLD_RULES = {"weekly": "routine", "stabilization": "stabilization_order"}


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
        return tr(" and ").join(map(source_name, [*own, AIRPORT]))


def _list_the_words(schema: dict[str, Any]) -> None:
    """Add the computed fields to the API's description, which lists only those that are read."""
    schema["properties"] |= {
        name: {"type": "string", "readOnly": True} for name in ("why", "about")
    }
    schema["properties"]["rejection"] = {"type": ["string", "null"], "readOnly": True}


class Duty(FrozenModel):
    """Stored duties are read back through this class, so a new field needs a default."""

    model_config = ConfigDict(json_schema_extra=_list_the_words, serialize_by_alias=True)

    key: str
    rule: str
    subject: str | None
    opened: Moment
    due: Moment
    closed: Moment | None
    status: Status
    cite_after: Moment | None
    citation: str
    english_title: str = Field(alias="title")
    english_action: str = Field(alias="action")
    clock: str = Field(description="The kind of clock that its rule names")
    message: Message = Field(description="What `why` and `about` are worded from")
    advisory: bool
    assumed: bool = Field(description="The deadline rests on a reading, not on the rule's text")
    closes_with: tuple[str, ...]
    form_fields: dict[str, str] = Field(description="What a closing entry must name")
    opened_by: str | None
    closed_by: str | None
    rain: Rainfall | None
    closed_kind: str | None = Field(default=None, description="The kind of entry that closed it")
    reported: Moment | None = Field(default=None, description="A repair awaits the city since then")
    reported_by: str | None = Field(
        default=None,
        exclude_if=is_none,
        description="Who reported a repair by link that the crew has yet to answer",
    )
    rejected: Message | None = Field(default=None, exclude_if=is_none)
    ended: str | None = Field(
        default=None, exclude_if=is_none, description="Why it closed, if no entry closed it"
    )
    paper: Literal["not_seen", "seen", "missing", "not_owed"] | None = Field(
        default=None,
        exclude_if=is_none,
        description="What the city knows of it, if it fell while the log was kept on paper",
    )
    soon_days: int | None = Field(default=None, exclude_if=is_none)
    remind: Reminders | None = Field(default=None, exclude_if=is_none)
    unverified: bool = Field(
        default=False,
        description="It cannot be cited: the city has yet to look, or it needs an airport's figure",
    )
    untimed: tuple[DutyTime, ...] = Field(
        default=(),
        exclude_if=not_,
        description="Its times that are the stand-in of an entry with only a date",
    )

    @classmethod
    def model_validate_json(cls, json_data: Any, **options: Any) -> Self:
        """Read a stored duty. A validator for those with words would halve the speed of all."""
        if '"why":' in json_data:
            return cls.from_words(json.loads(json_data))
        return cast(Self, cls.__pydantic_validator__.validate_json(json_data, **options))

    @classmethod
    def from_words(cls, given: dict[str, Any]) -> Self:
        """Read a duty that has its words: one from the API, or one that release 0.1.0 stored."""
        if "why" not in given:
            return cls.model_validate(given)
        rest = dict(given)
        words = {name: rest.pop(name) for name in ("why", "about")}
        if rejection := rest.pop("rejection", None):
            rest.setdefault("rejected", Message(id=VERBATIM, figures={"why": rejection}))
        name = rest["rule"].partition(".")[2]
        clock = CLOCKS_OF_OLD_RULES.get(name, name)
        verbatim = Message(id=VERBATIM, figures=words)
        return cls.model_validate({"message": verbatim, "clock": clock} | rest)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def why(self) -> str:
        return self.message.why

    @computed_field  # type: ignore[prop-decorator]
    @property
    def about(self) -> str:
        return self.message.about

    @computed_field(description="What the city rejected, and why")  # type: ignore[prop-decorator]
    @property
    def rejection(self) -> str | None:
        return self.rejected.why if self.rejected else None

    @property
    def title(self) -> str:
        return tr_book(self.english_title)

    @property
    def action(self) -> str:
        # "Repair" is both a title and an action, which other languages tell apart.
        usual = self.english_action == self.type.action
        return tr_context("action", self.type.action) if usual else tr_book(self.english_action)

    def stored(self) -> str:
        """Return the JSON that the database keeps, which has figures but no sentences."""
        return self.model_dump_json(exclude_computed_fields=True)

    @property
    def type(self) -> ClockType:
        return CLOCK_TYPES.get(self.clock, UNKNOWN_CLOCK)

    def when(self, name: DutyTime) -> date:
        """Return one of the duty's times for display: a plain date, if no time of day is known."""
        moment: datetime = getattr(self, name)
        return moment.date() if name in self.untimed else moment

    @property
    def name(self) -> str:
        """The rule's id without its rulebook."""
        return self.rule.partition(".")[2]

    @property
    def is_repair(self) -> bool:
        return "repair" in self.closes_with or "cleanup" in self.closes_with

    @property
    def is_reviewed(self) -> bool:
        """Whether only the city's acceptance closes it."""
        return "fix_accepted" in self.closes_with

    @property
    def label(self) -> str:
        """The duty's title and subject, without repeating a word."""
        about = self.about
        for pace in ("weekly", "routine"):
            about = about.removeprefix(tr(WORDS[pace]) + ", ")
        about = about.removeprefix(f"{self.title.lower()} ")
        return f"{self.title} ({about})"

    @property
    def timing_unknown(self) -> bool:
        """Whether it was met after a total so long that it may have been owed days earlier."""
        if self.status != "met" or self.clock != "rain" or not self.rain or self.rain.timing_known:
            return False
        return self.rain.stop - self.rain.start > LONGEST_DAILY

    @property
    def outcome(self) -> str:
        """The status as papers and exports give it."""
        return "inspected, timing unknown" if self.timing_unknown else self.status

    @property
    def ending(self) -> str:
        """How the duty closed, as a phrase that a date can follow."""
        excuse = KINDS[self.closed_kind].excuses if self.closed_kind else None
        excuse = ENDINGS[self.ended] if self.ended else excuse
        asked_for = self.closed_kind and self.type.close_out == "meets"
        return f"not done before {excuse}" if excuse and not asked_for else "done"

    @property
    def storm(self) -> KnownStorm | None:
        if self.rain is None:
            return None
        return KnownStorm(
            key=self.key,
            rule=self.rule,
            source=self.rain.source,
            start=self.rain.start,
            opened=self.opened,
            stop=self.rain.stop,
            inches=self.rain.inches,
        )

    def as_of(self, now: datetime) -> "Duty":
        """Return this stored duty, marked overdue if its deadline has passed since."""
        lapsed = self.status == "open" and not self.paper and (self.reported or now) > self.due
        return self.model_copy(update={"status": "overdue"}) if lapsed else self

    def citable(self, now: datetime) -> bool:
        """Return whether the duty lapsed under the lenient interpretation too."""
        lapsed = self.status in ("overdue", "late") and not (self.advisory or self.unverified)
        if self.closed and "closed" in self.untimed:  # It may have been done early that day.
            return lapsed and self.closed.replace(hour=0, minute=0) >= (self.cite_after or self.due)
        return lapsed and (self.closed or self.reported or now) > (self.cite_after or self.due)


@speaking(ENGLISH)
def duties_json(duties: Sequence[Duty]) -> str:
    return json.dumps({"duties": [duty.model_dump(mode="json") for duty in duties]}, indent=1)


@dataclass
class DutyDraft:
    """A duty as a clock finds it. `assess` adds the rule's text, any close-out and the status."""

    tag: str
    opened: datetime
    due: datetime
    closer: Entry | None
    message: Message
    opener: Entry | None = None
    subject: str | None = None
    cite_after: datetime | None = None
    nothing_owed: bool = False
    rain: Rainfall | None = None
    reported: datetime | None = None
    rejected: Message | None = None
    ends: tuple[datetime, str] | None = None  # When it is excused with no entry, and why.
    citation: str | None = None  # In place of the rule's.
    unverified: bool = False
    closes_with: tuple[str, ...] | None = None
    assumed: bool | None = None  # Overrides `Terms.assumed`.
    form_fields: dict[str, str] = field(default_factory=dict)
