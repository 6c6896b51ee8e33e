from datetime import date, datetime
from typing import Any

from sqlalchemy import JSON, CheckConstraint, Index, UniqueConstraint, false
from sqlmodel import Field

from inspector.models.tables.base import Numbered, Table

GRID_CELL = "mrms "  # How the id of an MRMS cell starts.


class Cell(Table, table=True):
    """One square of a radar grid, and the point at which we ask about it."""

    __tablename__ = "cells"

    id: str = Field(primary_key=True)
    latitude: float
    longitude: float
    latest_unknown: datetime | None = None
    next_read: datetime | None = Field(default=None, index=True)  # None while it has no holes.
    domain: str | None = Field(default=None, index=True)  # None unless MRMS is read for it.
    stage4_id: str | None = None  # The Stage IV cell that fills an MRMS cell's holes.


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
    started: datetime | None = None  # When the row was added.
    # It has hours that no GridSpan asks for yet.
    needs_span: bool = Field(default=True, index=True, sa_column_kwargs={"server_default": false()})
    # Its position was wrong. Its rain stands until `replaced`, when the right one's has been read.
    mistyped: bool = Field(default=False, index=True, sa_column_kwargs={"server_default": false()})
    replaced: datetime | None = None


class GridSpan(Numbered, table=True):
    """Hours of a cell that are read from MRMS. Ids only rise, and a span never grows.

    So one id tells which cells a file has been read for, and a dry cell needs no row.
    """

    __tablename__ = "grid_spans"

    coverage_id: int = Field(foreign_key="coverages.id", index=True)
    cell_id: str = Field(foreign_key="cells.id", index=True)
    domain: str
    since: datetime
    until: datetime | None = None


class GridFile(Table, table=True):
    """One pass of one hour of MRMS, which has been read or was found to be bad."""

    __tablename__ = "grid_files"

    domain: str = Field(primary_key=True)
    end: datetime = Field(primary_key=True)
    pass_number: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    time: datetime | None = None  # In its name, which may be some minutes off the hour.
    digest: str | None = None
    known: datetime | None = None
    read_through: int = 0  # It has been read for every GridSpan up to this id.
    tried: datetime | None = None
    error: str | None = None


class GridDay(Table, table=True):
    """How far one UTC day of one MRMS domain has been read."""

    __tablename__ = "grid_days"

    domain: str = Field(primary_key=True)
    day: date = Field(primary_key=True)
    since: datetime  # No span needs an earlier hour.
    due: datetime | None = Field(default=None, index=True)
    # For each hour, the highest `read_through` of its files.
    read_through: list[int] = Field(default_factory=lambda: [0] * 24, sa_type=JSON)
    reported: int = 0  # Bit n is set once hour n's holes have been handed to the other feeds.


class FeedDay(Table, table=True):
    """How far one UTC day of one cell has been read from Stage IV and the airport."""

    __tablename__ = "feed_days"

    cell_id: str = Field(foreign_key="cells.id", primary_key=True)
    day: date = Field(primary_key=True)
    asked: datetime = Field(index=True)
    answered: datetime | None = None
    error: str | None = None
    filled: datetime | None = None  # When the airport was last asked for its holes.
    known_hours: int = 0  # Bit n is set once the hour that starts at n:00 has a figure.
    # Likewise, the hours whose grid file had no figure for this cell.
    grid_gaps: int = Field(default=0, sa_column_kwargs={"server_default": "0"})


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
    grid: str | None = None  # The SHA-256 of its grid file.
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
