from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import JSON, ColumnElement, Index, UniqueConstraint, false, literal_column, true
from sqlmodel import Field, col, or_

from inspector.core.languages import tr
from inspector.models.record import NO_HASH, Record
from inspector.models.site import SiteProfile
from inspector.models.tables.base import Numbered, Table


class Site(Table, table=True):
    """A site's row. Nearly every column is derived from its log."""

    __tablename__ = "sites"
    __table_args__ = (
        Index(None, "standing", "next_due", "id"),
        Index(None, "rank", "name", "id"),
        Index(None, "visit_rank", "name", "id"),
        Index(None, "desk_rank", "name", "id"),
    )

    id: str = Field(primary_key=True)
    created: datetime
    quota_id: int | None = None  # Its opener's `Quota`, while that limits it.
    # The keys of duties that were overdue when it was imported. Nobody is mailed about those.
    imported_lapses: list[str] = Field(default_factory=list, sa_type=JSON)

    # The chain's head. `chain_id` differs from `id` where a chain was imported intact.
    chain_id: str
    length: int = 0
    head: str = NO_HASH
    sealed_editions: str | None = None  # A digest of the editions' digests that it last sealed.

    # The latest profile in the chain, and the parts of it that queries need.
    profile_json: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    name: str = ""
    search_text: str = ""
    latitude: float | None = None
    longitude: float | None = None
    # A pond or other finished practice. Lists and counts of sites leave these out.
    is_facility: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    inspection_due: datetime | None = None  # A facility's next, which the city owes.

    # Written by inspector.duties.summary and inspector.duties.priority.
    watch_start: datetime | None = None
    closed_at: datetime | None = None
    permitted_at: datetime | None = None
    last_inspected: datetime | None = None
    stopped: bool = False
    stayed: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    on_paper: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    frozen_at: datetime | None = None  # When it was marked frozen, unless it has thawed.
    wet_while_frozen: datetime | None = None  # The latest rain since then that may mean a thaw.
    latest_photos: list[str] = Field(
        default_factory=list, sa_type=JSON, sa_column_kwargs={"server_default": "[]"}
    )
    # Pairs of a duty's key and the kind of an unanswered request about it.
    requests: list[list[str]] = Field(
        default_factory=list, sa_type=JSON, sa_column_kwargs={"server_default": "[]"}
    )
    standing: int = 0
    next_due: datetime | None = None
    rain_due: datetime | None = Field(default=None, index=True)  # Of a rain inspection it owes.
    paper_numbers: str = Field(default="", sa_column_kwargs={"server_default": ""})
    # For the city alone: why the site needs its attention. The lowest rank comes first.
    reasons: list[dict[str, Any]] = Field(
        default_factory=list, sa_type=JSON, sa_column_kwargs={"server_default": "[]"}
    )
    concerns: int = Field(default=0, index=True, sa_column_kwargs={"server_default": "0"})
    rank: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    # Its places under Go there and Desk work, if it is on those lists.
    visit_rank: int | None = None
    desk_rank: int | None = None
    digested_reasons: list[str] = Field(
        default_factory=list, sa_type=JSON, sa_column_kwargs={"server_default": "[]"}
    )
    # Of the last week's rain. Kept by the deadlines job.
    unknown_hours: int = Field(default=0, index=True)
    # The gauge readings that would cover those hours.
    gauge_requests: list[dict[str, Any]] = Field(
        default_factory=list, sa_type=JSON, sa_column_kwargs={"server_default": "[]"}
    )

    # See inspector.rules.checkpoint. Any change to earlier rain clears it.
    checkpoint: datetime | None = None
    # When its settled duties were worked out. Their words name every year but that one.
    checkpoint_year: int | None = None
    # An earlier checkpoint that still holds, up to which the chain has sealed every storm.
    sealed_until: datetime | None = None

    # Whether the rain job has yet to act on its position, its start of work or its close-out.
    needs_coverage: bool = Field(
        default=True, index=True, sa_column_kwargs={"server_default": true()}
    )
    needs_forecast: bool = Field(
        default=True, index=True, sa_column_kwargs={"server_default": true()}
    )

    # Whether release 0.1.0 stored it, and the deadlines job has yet to run `upgrade_site` on it.
    check_crew: bool = Field(default=False, index=True, sa_column_kwargs={"server_default": true()})

    # When the deadlines job next has to look, and what went wrong when it last did.
    next_change: datetime | None = Field(default=None, index=True)
    rain_changed_at: datetime | None = Field(default=None, index=True)  # Only rain is new.
    next_reminder: datetime | None = Field(default=None, index=True)
    sweep_error: str | None = Field(default=None, index=True)
    # The latest clock reading behind any of the above. None until checked by a version after 0.1.0.
    checked_at: datetime | None = Field(default=None, index=True)

    @property
    def profile(self) -> SiteProfile:
        return SiteProfile.model_validate(self.profile_json)

    @classmethod
    def awaits_sweep(cls, now: datetime) -> ColumnElement[bool]:
        return or_(
            *(col(at) <= now for at in (cls.next_change, cls.next_reminder, cls.rain_changed_at))
        )

    def note_check(self, now: datetime) -> None:
        """Move `checked_at` forward. Only a full refresh may move it back."""
        self.checked_at = self.checked_at and max(self.checked_at, now)

    def crew_changed(self, now: datetime) -> None:
        """Have reminders planned again, and the city asked whether a paper log should move."""
        self.next_reminder = now
        if self.on_paper:
            self.next_change = now

    def mark_moved(self) -> None:
        self.needs_coverage = self.needs_forecast = True

    @property
    def receipt(self) -> str:
        """A line for mail that proves what the log held when it was sent."""
        return tr(
            "Receipt: the log has {n:,} records, and its latest hash is {hash}",
            n=self.length,
            hash=self.head,
        )

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.profile_json["timezone"])


IS_FACILITY = col(Site.is_facility) == true()
IS_CONSTRUCTION = col(Site.is_facility) == false()
# Partial, or SQLite would prefer it to the indexes that order the lists of sites.
Index("ix_sites_facilities", col(Site.rank), sqlite_where=IS_FACILITY, postgresql_where=IS_FACILITY)


class Member(Table, table=True):
    __tablename__ = "members"

    site_id: str = Field(foreign_key="sites.id", primary_key=True)
    user_id: int = Field(foreign_key="users.id", primary_key=True, index=True)


class CrewTransfer(Table, table=True):
    """A transfer that changed the crew, kept so that correcting or voiding it can undo that."""

    __tablename__ = "crew_transfers"

    site_id: str = Field(foreign_key="sites.id", primary_key=True)
    entry_id: str = Field(primary_key=True)
    replaces_crew: bool
    # The addresses of affected people who were already on the crew, not through a transfer.
    former_crew: list[str] = Field(default_factory=list, sa_type=JSON)
    # People whom earlier transfers had added or restored, and who had since left.
    departed: list[str] = Field(default_factory=list, sa_type=JSON)


class EntryRow(Table, table=True):
    """Append-only: triggers refuse UPDATE and DELETE. The columns only index `sealed`."""

    __tablename__ = "entries"
    __table_args__ = (
        UniqueConstraint("site_id", "entry_id"),
        # For reading a few entries of many sites.
        Index(None, "kind", "site_id"),
        Index(None, "site_id", "received"),
    )

    site_id: str = Field(foreign_key="sites.id", primary_key=True)
    seq: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    entry_id: str
    kind: str
    at: datetime
    author_id: int | None = Field(default=None, foreign_key="users.id")
    received: datetime = Field(index=True)
    sealed: str
    hash: str

    @property
    def record(self) -> Record:
        return Record.model_validate_json(self.sealed)


def _sealed_with(name: str, text: str) -> ColumnElement[bool]:
    """Match, and index, the few records that hold a piece of JSON. It saves parsing them all.

    People's own text cannot match, since its quotation marks are escaped.
    """
    # Not a parameter: a partial index is used only for the very same condition.
    holds = col(EntryRow.sealed).like(literal_column(f"'%{text}%'"))
    Index(f"ix_entries_{name}", col(EntryRow.site_id), sqlite_where=holds, postgresql_where=holds)
    return holds


IMPORTED = _sealed_with("imported", '"imported_by":"')
UNTIMED = _sealed_with("untimed", '"untimed":true')
CORRECTS = _sealed_with("correcting", '"corrects"')


class PacketRow(Numbered, table=True):
    """An evidence packet that was downloaded. Its seal is known only once it has been sent."""

    __tablename__ = "packets"

    site_id: str = Field(foreign_key="sites.id", index=True)
    made: datetime
    author: str
    seal: str


class Photo(Table, table=True):
    """One stored file, however many entries name it."""

    __tablename__ = "photos"

    digest: str = Field(primary_key=True)
    size: int
    media_type: str
    preview: str = Field(default="pending", index=True)  # or "ready", or "none"
    width: int | None = None
    height: int | None = None
    taken: str | None = None  # As the camera wrote it: it may have no offset.
    latitude: float | None = None
    longitude: float | None = None


class SitePhoto(Numbered, table=True):
    """Records that a photo was uploaded to a site. Naming its digest alone gives no access."""

    __tablename__ = "site_photos"
    __table_args__ = (UniqueConstraint("site_id", "digest"),)

    site_id: str = Field(foreign_key="sites.id")
    digest: str = Field(foreign_key="photos.digest", index=True)
    sender_id: int | None = Field(default=None, foreign_key="users.id")
    received: datetime
