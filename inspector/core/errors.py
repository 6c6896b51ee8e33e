"""Refusals that people can act on. Commands print them; the web turns them into replies."""

import errno
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
DISK_FULL = "The server's disk is full."


class UserError(Exception):
    """Something was not done, and the message says why in plain words."""

    @property
    def reason(self) -> str:
        """For a place that has no field to show it beside."""
        return str(self)


class NotFound(UserError):
    """It does not exist, or it is not this person's to see."""


class Forbidden(UserError):
    """This person's role may not do that."""


class TooLarge(UserError):
    """Past one of the stated limits."""


class Throttled(UserError):
    """Too many tries in a short time."""


class Unavailable(UserError):
    """A part of the server has failed for now."""


class MissingFile(Unavailable):
    """The store answered, and does not have the file."""


@dataclass(frozen=True)
class FieldError:
    """One thing wrong with one field. `entry` is the entry's id, where there is one."""

    field: str
    message: str
    entry: str | None = None

    def __str__(self) -> str:
        place = [f"entry {self.entry!r}"] if self.entry is not None else []
        place += [self.field] if self.field else []
        return f"{', '.join(place)}: {self.message}" if place else self.message


class Invalid(UserError):
    """Bad input, field by field."""

    NAMED = 3

    def __init__(self, faults: Sequence[FieldError]) -> None:
        self.faults = list(faults)
        message = " ".join(str(fault) for fault in self.faults[: self.NAMED])
        more = len(self.faults) - self.NAMED
        super().__init__(f"{message} ({more} more)" if more > 0 else message)

    @property
    def reason(self) -> str:
        return self.faults[0].message

    @classmethod
    def field(cls, field: str, message: str, entry: str | None = None) -> "Invalid":
        return cls([FieldError(field, message, entry)])


class Conflict(Invalid):
    """Known ids arrived with other content."""


class Question(Invalid):
    """A file can be read more than one way. `choices` gives each possible answer its words."""

    def __init__(self, topic: str, doubt: str, choices: Mapping[str, str]) -> None:
        super().__init__([FieldError(topic, doubt)])
        self.topic, self.doubt, self.choices = topic, doubt, choices
