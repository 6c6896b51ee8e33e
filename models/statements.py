"""Bulk and fast-path SQL that bypasses the ORM, and works on both SQLite and PostgreSQL."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, cast

from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Dialect,
    Executable,
    Insert,
    Result,
    Row,
    any_,
    bindparam,
    select,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Mapped, class_mapper, load_only
from sqlalchemy.orm.attributes import flag_modified
from sqlalchemy.orm.interfaces import ORMOption
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlmodel import Session, SQLModel

AnyRow = Row[*tuple[Any, ...]]
ROWS_AT_ONCE = 5000


def columns_of(table: type[SQLModel], *names: str) -> list[ColumnElement[Any]]:
    return [class_mapper(table).columns[name] for name in names]


def only(table: type[SQLModel], *names: str) -> ORMOption:
    """Load these columns of each row. Any other is read when it is used, at a query for each."""
    return load_only(*(getattr(table, name) for name in names))


class _Among(FunctionElement[bool]):
    inherit_cache = True


def among(column: Mapped[str] | Mapped[str | None], name: str) -> ColumnElement[bool]:
    """Match a column against the list that `fetch` is given under this name.

    PostgreSQL takes it as one array, so the statement is prepared once for lists of any length.
    """
    return _Among(column, bindparam(name)).as_comparison(1, 2)


@compiles(_Among)
def _compile_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, given = cast(Any, element.clauses)
    if compiler.dialect.name == "postgresql":
        # In a subquery its length is hidden, or the statement would be planned anew for each.
        array = select(bindparam(given.key, type_=ARRAY(column.type))).scalar_subquery()
        return compiler.process(column == any_(array.cast(ARRAY(column.type))), **options)
    return compiler.process(column.in_(bindparam(given.key)), **options)


def fetch(db: Session, query: Executable, **values: Any) -> Sequence[AnyRow]:
    """Run a prebuilt query and return plain rows, in a third of the ORM's time."""
    return _execute(db, query, [values]).all()


def insert_once(db: Session, row: SQLModel) -> bool:
    """Insert a row unless it conflicts with a unique constraint. Return True if it was inserted."""
    values = {name: value for name, value in row.model_dump().items() if value is not None}
    statement = _inserting_one(db.get_bind().dialect.name, type(row))
    return _execute(db, statement, [values]).first() is not None


def insert_new(db: Session, table: type[SQLModel], rows: Sequence[dict[str, Any]]) -> None:
    """Insert many rows, skipping those that conflict with a unique constraint."""
    if rows:
        _execute(db, _inserting(db.get_bind().dialect.name, table), rows)


def upsert(db: Session, table: type[SQLModel], rows: Sequence[dict[str, Any]]) -> None:
    """Insert many rows, updating any that have the same primary key."""
    if rows:
        _execute(db, _inserting(db.get_bind().dialect.name, table, *rows[0]), rows)


class EncodedRows:
    """New rows in the driver's own form. Encoding is slower than inserting, and needs no lock."""

    def __init__(self, dialect: Dialect, table: type[SQLModel], names: Sequence[str]) -> None:
        self.dialect, self.table, self.names = dialect, table, names
        types = (column.type.dialect_impl(dialect) for column in columns_of(table, *names))
        self._encoders = [one.bind_processor(dialect) for one in types]
        self._rows: list[tuple[Any, ...]] = []

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, row: Mapping[str, Any]) -> None:
        columns = zip(self.names, self._encoders, strict=True)
        self._rows.append(tuple(encode(row[n]) if encode else row[n] for n, encode in columns))

    def insert(self, db: Session, **shared: str) -> None:
        """Move the rows to the database, each with these further columns."""
        names = ", ".join(map(self.dialect.identifier_preparer.quote, (*shared, *self.names)))
        mark = "?" if self.dialect.paramstyle == "qmark" else "%s"
        marks = ", ".join([mark] * (len(shared) + len(self.names)))
        sql = f"INSERT INTO {self.table.__tablename__} ({names}) VALUES ({marks})"
        db.flush()
        while self._rows:
            rows = [(*shared.values(), *row) for row in self._rows[:ROWS_AT_ONCE]]
            del self._rows[:ROWS_AT_ONCE]
            db.connection().exec_driver_sql(sql, rows)


def batch_updates(rows: Iterable[SQLModel], *names: str) -> None:
    """Mark the same columns as changed in every row, so that the ORM updates them in one batch."""
    for row in rows:
        for name in names:
            flag_modified(row, name)


@cache
def _inserting_one(dialect: str, table: type[SQLModel]) -> Executable:
    return _inserting(dialect, table).returning(text("1"))


@cache
def _inserting(dialect: str, table: type[SQLModel], *replaced: str) -> Insert:
    statement = (postgresql if dialect == "postgresql" else sqlite).insert(table)
    if not replaced:
        return cast(Insert, statement.on_conflict_do_nothing())
    given, key = {n: statement.excluded[n] for n in replaced}, class_mapper(table).primary_key
    return cast(Insert, statement.on_conflict_do_update(index_elements=key, set_=given))


def _execute(
    db: Session, statement: Executable, rows: Sequence[dict[str, Any]]
) -> Result[*tuple[Any, ...]]:
    if db.autoflush:
        db.flush()
    return db.connection().execute(statement, rows)
