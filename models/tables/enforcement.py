"""The city's own records. They stand outside the chain, and contractors never see them."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field

from inspector.models.tables.base import Numbered, Table


class StaffNote(Table, table=True):
    """A note, a complaint, or a pointer to an earlier record. None is ever changed."""

    __tablename__ = "staff_notes"

    id: str = Field(primary_key=True)  # From the form, so a double tap saves one row.
    site_id: str = Field(foreign_key="sites.id", index=True)
    kind: str  # "note", "complaint", "dismissal", "misfiled", "earthwork" or "link"
    at: datetime
    recorded: datetime | None = None  # Set on a complaint that is dated before it was typed in.
    author: str
    text: str
    complainant: str | None = None
    contact: str | None = None
    photos: list[str] = Field(default_factory=list, sa_type=JSON)
    ref: str | None = None  # The complaint or entry that is answered, or the site that is linked.


class OrderDraft(Table, table=True):
    """A stop-work order before it is signed. Its id becomes the entry's."""

    __tablename__ = "order_drafts"

    id: str = Field(primary_key=True)
    site_id: str = Field(foreign_key="sites.id", index=True)
    terms: dict[str, Any] = Field(sa_type=JSON)
    version: int = 1
    state: str = "draft"  # or "submitted", "issued", "discarded"
    author: str
    author_id: int | None = None
    updated: datetime


class PaperNumber(Table, table=True):
    """A number that has been given out. The key is what keeps two papers from sharing one."""

    __tablename__ = "paper_numbers"

    series: str = Field(primary_key=True)
    serial: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})


class SettingChange(Numbered, table=True):
    __tablename__ = "setting_changes"

    at: datetime
    author: str
    summary: str
    city_json: str


class SentForm(Table, table=True):
    """A recently saved form, and the page that a repeat submission redirects to."""

    __tablename__ = "sent_forms"

    key: str = Field(primary_key=True)
    at: datetime
    location: str
