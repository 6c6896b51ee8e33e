"""Connections, transactions and migration."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep
from typing import TYPE_CHECKING, Any, TypeVar, cast

from sqlalchemy import URL, Connection, Engine, NullPool, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError
from sqlmodel import Session, create_engine

from inspector.core.errors import UserError

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).parent / "migrations"
MIGRATION_LOCK = 0x45524F53
# Each of a server's 8 threads may hold a reader and a writer at once.
POOL = {"pool_size": 16, "max_overflow": 4, "pool_timeout": 10, "pool_use_lifo": True}
# Timeouts for an unresponsive PostgreSQL host. The database URL may override them.
TIMEOUTS = {"connect_timeout": "5", "keepalives_idle": "30", "tcp_user_timeout": "30000"}
# SQLite has no queue of writers. One that waits tries again ten times a second.
PAUSE_FOR_WRITERS = 0.11
T = TypeVar("T")


class Database:
    def __init__(self, place: str | Path, **session_info: object) -> None:
        self.engine, self._info = _engine(place), session_info
        self.is_postgresql = self.engine.dialect.name == "postgresql"
        self._writer = self.engine.execution_options(writes=True)
        # Readers autocommit: a closing ROLLBACK would discard the connection's prepared statements.
        autocommit = {"isolation_level": "AUTOCOMMIT"} if self.is_postgresql else {}
        self._reader = self.engine.execution_options(**autocommit)

    def read(self) -> Session:
        """Open a session that holds no lock between statements, so it can overlap a write."""
        return Session(self._reader, info=self._info, expire_on_commit=False, autoflush=False)

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Open a transaction, which commits unless the block raises."""
        with Session(self._writer, info=self._info, expire_on_commit=False) as db, db.begin():
            yield db

    def in_turns(self, work: Iterable[T]) -> Iterator[T]:
        """Yield each transaction's work, and let any waiting writer in between them."""
        for number, item in enumerate(work):
            if number and not self.is_postgresql:
                sleep(PAUSE_FOR_WRITERS)
            yield item

    @contextmanager
    def snapshot(self, scratch: Path) -> Iterator[Connection]:
        """Yield a consistent snapshot of the whole database, without blocking writers."""
        if self.is_postgresql:
            repeatable = self.engine.execution_options(isolation_level="REPEATABLE READ")
            with repeatable.begin() as connection:
                yield connection
            return
        with TemporaryDirectory(dir=scratch, prefix="snapshot-") as folder:
            self._copy_to(copy := Path(folder) / "copy.sqlite3")
            with create_engine(
                URL.create("sqlite", database=str(copy)), poolclass=NullPool
            ).connect() as connection:
                yield connection

    def _copy_to(self, path: Path) -> None:
        path.touch(0o600)
        with self.engine.connect() as source, closing(sqlite3.connect(path)) as copy:
            cast(sqlite3.Connection, source.connection.driver_connection).backup(copy)

    def migrate(self) -> None:
        with self.engine.connect() as connection:
            if _revision(connection) == known_revisions()[0]:
                return
        with self._writer.begin() as connection:
            if connection.dialect.name == "postgresql":
                connection.execute(text(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"))
            # Recheck under the lock: another process may have migrated the database meanwhile.
            old = _revision(connection)
            if old and old != known_revisions()[0] and connection.dialect.name == "sqlite":
                self._keep_a_copy(old)
            upgrade(connection, "head")

    def _keep_a_copy(self, revision: str) -> None:
        copy = Path(f"{self.engine.url.database}.version-{revision}")
        try:
            self._copy_to(copy)
        except (OSError, sqlite3.Error) as error:
            raise UserError(
                f"The database was not upgraded, as {copy} could not be written: {error}."
            ) from None


@cache
def known_revisions() -> tuple[str, ...]:
    """Return the migrations' numbers, newest first, from their file names."""
    numbers = (path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    return tuple(sorted(numbers, reverse=True))


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found and found not in known_revisions():
        raise UserError("This database was made by a newer Erosion Inspector. Upgrade first.")
    return found


def upgrade(connection: Connection, revision: str) -> None:
    # Imported late: Alembic takes 10 MB, and an up-to-date database does not need it.
    from alembic import command

    config = alembic_config()
    config.attributes["connection"] = connection
    command.upgrade(config, revision)


def alembic_config() -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def _engine(place: str | Path) -> Engine:
    try:
        url = (
            make_url(place) if isinstance(place, str) else URL.create("sqlite", database=str(place))
        )
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        engine = create_engine(
            url, connect_args={"timeout": 30}, max_overflow=-1, hide_parameters=True
        )
        event.listen(engine, "connect", _prepare_sqlite)
        event.listen(engine, "begin", _begin_sqlite)
        return engine
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise UserError(
            "INSPECTOR_DATABASE_URL is not usable: give sqlite:///FILE or postgresql://…"
        )
    url = url.set(drivername="postgresql+psycopg", query={**TIMEOUTS, **url.query})
    try:
        engine = create_engine(url, pool_pre_ping=True, hide_parameters=True, **POOL)
    except ImportError:
        raise UserError("PostgreSQL needs the `postgres` extra of erosion-inspector.") from None
    event.listen(engine, "connect", _prepare_postgresql)
    return engine


def _prepare_postgresql(connection: Any, _record: Any) -> None:
    # JIT compilation takes far longer than any of our queries runs.
    connection.execute("SET TIME ZONE 'UTC'; SET jit = off")
    connection.commit()


def wal_is_safe(version: tuple[int, ...]) -> bool:
    """Return whether this SQLite has the fix for the WAL-reset corruption bug."""
    backports = {(3, 50): 7, (3, 44): 6}
    return version >= (3, 51, 3) or version[2] >= backports.get((version[0], version[1]), 99)


def _prepare_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None
    journal = "WAL" if wal_is_safe(sqlite3.sqlite_version_info) else "DELETE"
    connection.execute(f"PRAGMA journal_mode={journal}")
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA foreign_keys=ON")
    # Without this, INSERT OR REPLACE could delete an entry without firing the append-only trigger.
    connection.execute("PRAGMA recursive_triggers=ON")


def _begin_sqlite(connection: Connection) -> None:
    # A deferred transaction that later writes fails at once under contention, without waiting.
    if connection.get_execution_options().get("writes"):
        connection.exec_driver_sql("BEGIN IMMEDIATE")
