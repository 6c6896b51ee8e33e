from datetime import date, datetime
from typing import Any

from sqlalchemy import JSON, CheckConstraint, Index, UniqueConstraint
from sqlmodel import Field

from inspector.models.tables.base import Numbered, Table


class Cell(Table, table=True):
    """One square of the radar grid, and the point at which we ask about it."""

    __tablename__ = "cells"

    id: str = Field(primary_key=True)
    latitude: float
    longitude: float
    latest_unknown: datetime | None = None


class Coverage(Numbered, table=True):
    """The stretch for which a site takes its rain from one place. A move starts another."""

    __tablename__ = "coverages"

    site_id: str = Field(foreign_key="sites.id", index=True)
    latitude: float
    longitude: float
    since: datetime
    until: datetime | None = None
    cell_id: str | None = Field(default=None, foreign_key="cells.id", index=True)
    asked: datetime | None = None
    error: str | None = None


class FeedDay(Table, table=True):
    """How far one UTC day of one cell has been read."""

    __tablename__ = "feed_days"

    cell_id: str = Field(foreign_key="cells.id", primary_key=True)
    day: date = Field(primary_key=True)
    asked: datetime
    answered: datetime | None = None
    error: str | None = None
    known_hours: int = 0  # Bit n is set once the hour that starts at n:00 has a figure.


class ReadingRow(Numbered, table=True):
    """A cell's reading from the feed, or a site's own from a file."""

    __tablename__ = "readings"
    __table_args__ = (
        UniqueConstraint("cell_id", "source", "end"),
        Index(None, "cell_id", "dry", "end"),
        Index(None, "site_id", "end"),
        CheckConstraint("(cell_id IS NULL) <> (site_id IS NULL)", name="one_owner"),
    )

    cell_id: str | None = Field(default=None, foreign_key="cells.id")
    site_id: str | None = Field(default=None, foreign_key="sites.id")
    source: str
    start: datetime
    end: datetime
    inches: str | None  # Text, because SQLite would turn a decimal into a float.
    dry: bool  # Zero, and never anything else: the rules have no need of it.
    known: datetime | None = None
    earlier: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)
