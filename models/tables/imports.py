"""What is remembered about the tables that people bring in."""

from sqlalchemy import JSON
from sqlmodel import Field

from inspector.models.tables.base import Table


class RememberedChoices(Table, table=True):
    """How one person had a file read, for their next file with the same headings."""

    __tablename__ = "remembered_choices"

    user_id: int = Field(primary_key=True, foreign_key="users.id")
    importer: str = Field(primary_key=True)
    headings: str = Field(primary_key=True)  # A digest.
    choices: dict[str, str] = Field(default_factory=dict, sa_type=JSON)
