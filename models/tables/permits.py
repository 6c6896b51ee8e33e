"""Permit applications. They come before a site has a log, so they stand outside the chain."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field

from inspector.models.tables.base import Numbered, Table


class Application(Table, table=True):
    __tablename__ = "applications"
    __table_args__ = (Index(None, "state", "updated"),)

    id: str = Field(primary_key=True)  # From the form, so a double tap saves one row.
    permit: str
    project: str = Field(index=True)  # Applications of one project end at one site.
    site_id: str | None = Field(default=None, foreign_key="sites.id", index=True)
    applicant_id: int = Field(foreign_key="users.id", index=True)
    state: str = "draft"
    updated: datetime
    # The applicant's working copy, as typed. The city sees only what is submitted.
    answers: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    # The last submitted version's count and project name.
    version: int = 0
    name: str = ""
    # For the city's use.
    number: str | None = Field(default=None, unique=True)
    received: date | None = None
    fee: str | None = None
    reviewer_id: int | None = Field(default=None, foreign_key="users.id")
    permit_number: str | None = None


class ApplicationEvent(Numbered, table=True):
    """Append-only, like entries: a submitted version, a comment, a tick, a decision."""

    __tablename__ = "application_events"

    application_id: str = Field(foreign_key="applications.id", index=True)
    version: int
    kind: str
    at: datetime
    author: str
    item: str = ""  # The standard, checklist item or page that it is about.
    text: str = ""
    data: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
