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
    next_read: datetime | None = Field(default=None, index=True)  # None while no site needs it.


class Coverage(Numbered, table=True):
    """The period for which a site takes its rain from one place. A move starts another."""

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
    asked: datetime = Field(index=True)
    answered: datetime | None = None
    error: str | None = None
    filled: datetime | None = None  # When the other services were last asked for its holes.
    known_hours: int = 0  # Bit n is set once the hour that starts at n:00 has a figure.


class ReadingRow(Numbered, table=True):
    """A cell's one figure for an hour, or a site's own reading from a file or a logger."""

    __tablename__ = "readings"
    __table_args__ = (
        UniqueConstraint("cell_id", "source", "end"),
        Index(None, "cell_id", "dry", "end"),
        Index(None, "site_id", "dry", "end"),
        CheckConstraint("(cell_id IS NULL) <> (site_id IS NULL)", name="one_owner"),
    )

    cell_id: str | None = Field(default=None, foreign_key="cells.id")
    site_id: str | None = Field(default=None, foreign_key="sites.id")
    source: str
    start: datetime
    end: datetime
    inches: str | None  # Text, because SQLite would turn a decimal into a float.
    dry: bool  # Zero and never revised, so the rules can skip it.
    known: datetime | None = None
    earlier: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)
    via: str | None = None
    entry: str | None = None


class CityReading(Table, table=True):
    """One reading of the city's gauge, which every site takes. A withdrawn one has no figure."""

    __tablename__ = "city_readings"

    id: str = Field(primary_key=True)  # From the form, so a double tap saves one row.
    start: datetime
    end: datetime = Field(index=True)
    inches: str | None
    author: str
    known: datetime
    earlier: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)
    earlier_authors: list[str] = Field(default_factory=list, sa_type=JSON)


class FeedState(Table, table=True):
    """How one outside service has been answering."""

    __tablename__ = "feed_states"

    name: str = Field(primary_key=True)
    tried: datetime | None = None
    succeeded: datetime | None = None
    newest: datetime | None = None  # The end of the latest hour that it has given.
    silent_since: datetime | None = None
    admins_told: bool = False
    error: str | None = None
    failures: int = 0
    backoffs: int = 0
    backoff_until: datetime | None = None


class ForecastGrid(Table, table=True):
    """The latest forecast for one square of the weather service's grid."""

    __tablename__ = "forecast_grids"

    path: str = Field(primary_key=True)
    asked: datetime | None = Field(default=None, index=True)
    forecast: dict[str, Any] | None = Field(default=None, sa_type=JSON)


class ForecastPlace(Table, table=True):
    """A site's forecast grid square, and the storms that have been forecast for it."""

    __tablename__ = "forecast_places"

    site_id: str = Field(foreign_key="sites.id", primary_key=True)
    latitude: float
    longitude: float
    grid: str | None = Field(default=None, foreign_key="forecast_grids.path", index=True)
    ask_after: datetime = Field(index=True)
    # Each storm's start and end as last forecast, by its name.
    storms: dict[str, list[str]] = Field(default_factory=dict, sa_type=JSON)
