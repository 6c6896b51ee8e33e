"""What the API takes and gives."""

from pydantic import Field

from inspector.models.entries import AnyEntry
from inspector.models.site import SiteProfile
from inspector.models.values import Digest, Instant, Shape
from inspector.rules.duty import Duty
from inspector.web.api.bundle import SiteBundle

ENTRIES_PER_VISIT = 500


class Visit(Shape):
    entries: list[AnyEntry] = Field(min_length=1, max_length=ENTRIES_PER_VISIT)


class Stamp(Shape):
    id: str
    hash: Digest
    received: Instant


class Receipt(Shape):
    """The entries as sent, then any that the server added because of them."""

    entries: list[Stamp]


class ListedSite(SiteProfile):
    id: str
    standing: str
    stopped: bool


class SiteList(Shape):
    sites: list[ListedSite]
    next: str | None = Field(description="The address of the next page")


class Duties(Shape):
    duties: list[Duty]


class Caller(Shape):
    id: int
    name: str
    email: str
    role: str
    designee: bool
    admin: bool
    csrf_token: str | None = Field(description="For X-CSRFToken. Null with an API token")


class BundleUser(Shape):
    email: str
    name: str
    staff: bool
    has_city: bool
    may_record: list[str]


class Bundle(Shape):
    now: Instant
    user: BundleUser
    sites: list[SiteBundle]
    next: str | None = Field(description="The address of the next page")


class CurrentEntry(Shape):
    """An entry as its latest correction has it, under its first id."""

    label: str
    void: bool
    entry: AnyEntry


class StoredPhoto(Shape):
    sha256: Digest


class FaultShape(Shape):
    field: str
    message: str
    entry: str | None


class Problem(Shape):
    type: str
    title: str
    status: int
    detail: str
    errors: list[FaultShape]
