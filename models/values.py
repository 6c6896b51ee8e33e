"""The value types that entries, sites and readings are made of, with their limits."""

import unicodedata
from contextlib import suppress
from datetime import date, datetime, timezone
from decimal import Decimal
from functools import cache, lru_cache, partial
from operator import is_
from typing import Annotated, Any, Self
from zoneinfo import available_timezones

import email_validator
from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    WithJsonSchema,
)

from inspector.core.languages import tr

NAME_LIMIT = 200
NOTE_LIMIT = 10_000
# Wide enough for a phone whose clock has reset, and narrow enough for safe date arithmetic.
YEARS = range(1900, 2100)

# One gauge reading: more than MOST_INCHES is refused, and forms ask about HEAVY_INCHES or more.
MOST_INCHES, HEAVY_INCHES = 50, 4

# A city's own mail server may deliver to .local or localhost.
email_validator.SPECIAL_USE_DOMAIN_NAMES.clear()


class FrozenModel(BaseModel):
    """An immutable model that rejects unknown fields, so that a misspelt one is never dropped."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def from_checked(cls, fields: dict[str, Any], given: set[str]) -> Self:
        """Do as `model_construct` does, but faster. `fields` has them all, in order."""
        model = cls.__new__(cls)
        model.__setstate__(
            {
                "__dict__": fields,
                "__pydantic_fields_set__": given,
                "__pydantic_extra__": None,
                "__pydantic_private__": None,
            }
        )
        return model


# For `exclude_if`. Pydantic calls it for each field of each duty, and this needs no Python frame.
is_none = partial(is_, None)


def storable(text: str) -> str:
    if "\0" in text:
        raise ValueError(tr("Remove the NUL character from this text."))
    return text


def name_key(name: str) -> str:
    """Return the form in which typed names are compared: case and spacing do not matter."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError(tr("This is required."))
    return text


def _in_range(day: date) -> None:
    if day.year not in YEARS:
        raise ValueError(
            tr("The year must be from {first} to {last}.", first=YEARS[0], last=YEARS[-1])
        )


def parse_instant(value: object) -> datetime:
    try:
        value = datetime.fromisoformat(value.strip().upper()) if isinstance(value, str) else value
    except ValueError:
        value = None
    if not isinstance(value, datetime) or (offset := value.utcoffset()) is None:
        raise ValueError(
            tr("Give a date and time with its offset, like 2026-06-01T07:00:00-05:00.")
        )
    _in_range(value)
    # A fixed offset, because times in a named zone add and compare by the wall clock.
    return value if isinstance(value.tzinfo, timezone) else value.replace(tzinfo=timezone(offset))


def parse_day(value: object) -> date:
    if isinstance(value, str):
        with suppress(ValueError):
            value = date.fromisoformat(value.strip())
    if not isinstance(value, date) or isinstance(value, datetime):
        raise ValueError(tr("Give a date like 2026-06-01."))
    _in_range(value)
    return value


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(tr("Give a number, like 0.5."))
    return value


def _as_written(amount: Decimal) -> Decimal:
    """Round an amount as JSON will, so that the stored value equals the one assessed."""
    return Decimal(repr(float(amount)))


@lru_cache(maxsize=256)  # One request reads a site's profile several times.
def clean_email(text: str) -> str:
    try:
        checked = email_validator.validate_email(
            text.strip(),
            check_deliverability=False,
            globally_deliverable=False,
            allow_smtputf8=False,
        )
    except email_validator.EmailNotValidError:
        raise ValueError(tr("Give an email address like name@example.com.")) from None
    return str(checked.ascii_email).lower()


def public_email(typed: str) -> str:
    """Clean someone else's address. One at "gmail" is a slip, though an account may be local."""
    address = clean_email(typed)
    if "." not in address.partition("@")[2]:
        raise ValueError(tr("Give an email address like name@example.com."))
    return address


@cache
def zone_names() -> frozenset[str]:
    return frozenset(available_timezones() - {"localtime", "Factory"})


def _known_zone(name: str) -> str:
    if name not in zone_names():
        raise ValueError(tr("Give a time zone like America/Chicago."))
    return name


Text = Annotated[str, StringConstraints(max_length=NAME_LIMIT), AfterValidator(storable)]
Name = Annotated[Text, AfterValidator(_filled)]
Note = Annotated[str, StringConstraints(max_length=NOTE_LIMIT), AfterValidator(storable)]
Statement = Annotated[Note, AfterValidator(_filled)]
EntryId = Annotated[str, StringConstraints(min_length=1, max_length=64), AfterValidator(storable)]
Digest = Annotated[str, StringConstraints(pattern=r"^[0-9a-fA-F]{64}$", to_lower=True)]
Email = Annotated[str, StringConstraints(max_length=254), AfterValidator(clean_email)]
Zone = Annotated[str, AfterValidator(_known_zone)]
Day = Annotated[date, BeforeValidator(parse_day)]
Instant = Annotated[
    datetime,
    BeforeValidator(parse_instant),
    PlainSerializer(datetime.isoformat, return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
# A time that the rules compute. Unlike an Instant, it may fall just outside YEARS.
Moment = Annotated[
    AwareDatetime,
    PlainSerializer(datetime.isoformat, return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_not_boolean)]
Feet = Annotated[Number, Field(ge=0, le=100_000)]
Exact = Annotated[Decimal, PlainSerializer(float, return_type=float, when_used="json")]
Inches = Annotated[
    Exact,
    Field(ge=0, le=100, allow_inf_nan=False),
    AfterValidator(_as_written),
    WithJsonSchema({"type": "number", "minimum": 0, "maximum": 100}),
]
Dollars = Annotated[
    Exact,
    Field(ge=0, le=10**9, decimal_places=2, allow_inf_nan=False),
    WithJsonSchema({"type": "number", "minimum": 0, "maximum": 10**9}),
]
