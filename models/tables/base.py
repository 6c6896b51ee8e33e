"""What the tables share."""

from sqlmodel import Field, SQLModel

# Named constraints, because SQLite can alter a table only by rebuilding it from their names.
SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "ck": "ck_%(table_name)s_%(constraint_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}


class Table(SQLModel):
    pass


class Numbered(Table):
    """The database gives the id when the row is flushed."""

    id: int = Field(default=None, primary_key=True)
