from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field

from inspector.models.tables.base import Numbered, Table


class DutyRow(Table, table=True):
    """A cached result of `rules.assess`. It can be deleted and recomputed."""

    __tablename__ = "duties"
    __table_args__ = (Index(None, "site_id", "unclosed"), Index(None, "site_id", "rain_opened"))

    site_id: str = Field(foreign_key="sites.id", primary_key=True)
    key: str = Field(primary_key=True)
    unclosed: bool
    rain_opened: datetime | None = Field(default=None, index=True)
    settled: datetime | None = None  # See `rules.checkpoint.settled_at`.
    body: str


class StormRow(Table, table=True):
    """A rain duty that has been shown, kept so that its key survives revisions."""

    __tablename__ = "storms"

    site_id: str = Field(foreign_key="sites.id", primary_key=True)
    key: str = Field(primary_key=True)
    body: dict[str, Any] = Field(sa_type=JSON)


class DutyChange(Numbered, table=True):
    """A duty that was withdrawn, reopened, or better after its deadline, with both versions."""

    __tablename__ = "duty_changes"

    site_id: str = Field(foreign_key="sites.id", index=True)
    key: str
    kind: str  # "withdrawn", "after_deadline", "reopened" or "retracted"
    noticed: datetime
    before: str
    after: str | None = None
    # Of a withdrawn storm: what its source then showed, and for how many hours it had no figure.
    inches_now: str | None = None
    unknown_hours: int | None = None
