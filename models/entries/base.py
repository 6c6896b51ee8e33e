"""Base classes of the entry kinds."""

from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, StrictBool, ValidationInfo, field_validator

from inspector.core.languages import tr
from inspector.models.values import Digest, EntryId, FrozenModel, Instant, Name, Note, Number, Text

PHOTOS_PER_ENTRY = 100
# Fields that the server sets. A log file carries them; a client may not send them.
STAMP = frozenset({"author", "received", "hash", "side", "heading"})

Unit = Annotated[int, Field(strict=True, ge=1, le=200)]
Units = Annotated[tuple[Unit, ...], Field(max_length=200)]
Permit = Literal["erosion", "stormwater"]
Side = Literal["city", "permittee"]
# The letters that say what must be put right.
DEMANDS = ("written_warning", "violation_notice")


class RecordedBy(Enum):
    """Who may record a kind."""

    PERMITTEE = "permittee"
    ANYONE = "anyone"
    STAFF = "staff"
    DESIGNEE = "designee"
    SERVER = "server"
    LINK = "link"  # Whoever holds a repair link.


class Position(FrozenModel):
    latitude: Annotated[Number, Field(ge=-90, le=90)]
    longitude: Annotated[Number, Field(ge=-180, le=180)]
    accuracy_m: Annotated[Number, Field(ge=0)] | None = None


class Entry(FrozenModel):
    recorded_by: ClassVar[RecordedBy] = RecordedBy.PERMITTEE
    # Whether someone with no account may record it too, through a link.
    also_by_link: ClassVar[bool] = False
    # Whether it may be dated after close-out.
    outlives_close_out: ClassVar[bool] = False
    # Whether a stop-work order or a revoked permit forbids it.
    is_construction: ClassVar[bool] = False
    # For kinds that excuse a duty: the phrase shown before the date, like "it was waived on".
    excuses: ClassVar[str | None] = None

    id: EntryId
    kind: str
    untimed: StrictBool | None = Field(
        default=None,
        description="The source gave only a date. `at` holds a stand-in: noon of that day, or the "
        "time of import if that was earlier",
    )
    at: Instant
    note: Note | None = None
    photos: tuple[Digest, ...] = Field(default=(), max_length=PHOTOS_PER_ENTRY)
    captions: dict[Digest, Text] = Field(default={}, max_length=PHOTOS_PER_ENTRY)
    position: Position | None = Field(default=None, description="The phone's, if it was allowed")
    corrects: EntryId | None = None
    based_on: EntryId | None = Field(
        default=None,
        description="The latest version that its author saw of the entry that it corrects or "
        "voids. On a review, the latest repair or rejection. It is refused if there is a later one",
    )
    visit: EntryId | None = Field(default=None, description="The round that it was recorded in")
    device_time: Instant | None = Field(default=None, description="The phone's clock at signing")
    author: Text | None = Field(default=None, json_schema_extra={"readOnly": True})
    received: Instant | None = Field(default=None, json_schema_extra={"readOnly": True})
    hash: Digest | None = Field(default=None, json_schema_extra={"readOnly": True})

    @property
    def is_finding(self) -> bool:
        """Return whether this is a defect or sediment that the city found."""
        return False

    @property
    def is_reviewed(self) -> bool:
        """Return whether the city must accept its fix, as for a finding, warning or notice."""
        return self.is_finding

    @property
    def amends(self) -> str | None:
        """Return the id of the entry that this one corrects or voids."""
        return self.corrects

    def stated(self) -> dict[str, Any]:
        """Return the fields as their author gave them, ready for JSON."""
        return self.model_dump(mode="json", exclude_unset=True, exclude=set(STAMP))

    def timing(self) -> dict[str, Any]:
        """Return the fields that date another entry as this one is dated."""
        return {"at": self.at, "untimed": True} if self.untimed else {"at": self.at}

    def stamped(self, **stamp: Any) -> Self:
        """Return a copy with those of the server's fields that this kind has."""
        fields = vars(self)
        own = {name: stamp[name] for name in stamp if name in fields}
        return self.from_checked(fields | own, {*self.model_fields_set, *own})

    def says_the_same(self, other: "Entry") -> bool:
        aside = {*STAMP, "device_time"}
        return self.model_dump(exclude=aside) == other.model_dump(exclude=aside)

    def files(self) -> tuple[str, ...]:
        """Return the digest of every stored file that the entry names."""
        own = getattr(self, "file", None)
        return (*self.photos, *([own] if own else []), *getattr(self, "sheets", ()))

    def links(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        """Yield (field, id, allowed kinds) for each reference to another entry."""
        if self.visit is not None:
            yield "visit", self.visit, ("inspection", "city_visit")

    def relinked(self, ids: Mapping[str, str]) -> dict[str, Any]:
        """Return the fields that refer to other entries, with their ids mapped through `ids`."""
        names = {name for name, _, _ in self.links()}
        return {name: _relinked(getattr(self, name), ids) for name in names}


def _relinked(value: Any, ids: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        return ids.get(value, value)
    if isinstance(value, tuple):
        return tuple(_relinked(part, ids) for part in value)
    return value.relinked(ids)


class FollowUp(Entry):
    """An entry about an earlier one."""

    follows: ClassVar[tuple[str, ...]]
    ref: EntryId

    def links(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        yield from super().links()
        yield "ref", self.ref, self.follows


class Spanning(Entry):
    """An entry that covers the period from `start` to `at`."""

    start: Instant

    @field_validator("start")
    @classmethod
    def _not_after_the_end(cls, start: Instant, info: ValidationInfo) -> Instant:
        if "at" in info.data and start > info.data["at"]:
            raise ValueError(tr("The start must come before the entry's own time."))
        return start


class Heading(FrozenModel):
    """What a paper said of the city, the site and its signer when it was issued.

    It is sealed with the entry, so that no later change of settings alters a reprint.
    """

    number: Text | None = None
    city: Text
    letterhead: Note | None = None
    logo: Digest | None = None
    site: Text
    address: Text | None = None
    parcel: Text | None = None
    owner: Text | None = None
    permittee: Text | None = None
    signer_title: Note | None = None
    duties: tuple[Note, ...] = Field(default=(), description="Those that it names, in words")
    wording: tuple[tuple[Name, Note], ...] = Field(
        default=(), description="The ordinance's terms, each with its label"
    )
    opens_duty: bool = Field(
        default=False, description="Whether a warning's or notice's deadline is a duty"
    )


class Paper(Entry):
    """A document that the city issues. Papers in a `series` are numbered within each year."""

    recorded_by = RecordedBy.DESIGNEE
    series: ClassVar[str | None] = None
    heading: Heading | None = Field(default=None, json_schema_extra={"readOnly": True})
