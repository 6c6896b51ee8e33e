"""Writes a backup: a snapshot of every table as JSON Lines, and every original photo."""

import json
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime
from typing import Literal

from sqlalchemy import Connection, MetaData, Table, text

from inspector.core.runtime import Runtime
from inspector.evidence.archive import ArchiveWriter
from inspector.logbook.photos.originals import intact_original
from inspector.models.values import Digest, FrozenModel, Instant, Text

CONTENTS, SECRET_KEY = "backup.json", "secret-key"
ROWS_AT_ONCE = 2000
Progress = Callable[[str], None]


class Contents(FrozenModel):
    format: Literal[1]
    exported: Instant
    revision: Text
    rows: dict[str, int]
    files: dict[str, Digest]
    lost: list[Digest]


def tables_of(connection: Connection) -> list[Table]:
    """Reflect the database's tables, parents first, so that any schema version works."""
    schema = MetaData()
    schema.reflect(connection)
    return [table for table in schema.sorted_tables if table.name != "alembic_version"]


def _isoformat(value: object) -> str:
    if isinstance(value, datetime):
        return value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC).isoformat()
    if isinstance(value, date):
        return value.isoformat()
    raise TypeError(type(value))


class Backup:
    def __init__(self, runtime: Runtime, now: datetime, progress: Progress) -> None:
        self.runtime, self.now, self.progress = runtime, now, progress
        self.rows: dict[str, int] = {}
        self.lost: list[str] = []

    def stream(self) -> Iterator[bytes]:
        archive, key = ArchiveWriter(), self.runtime.secret_key  # A wrong key fails at once.
        with self.runtime.database.snapshot(self.runtime.settings.data) as connection:
            revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
            digests = connection.scalars(text("SELECT digest FROM photos ORDER BY digest")).all()
            for table in tables_of(connection):
                self.progress(f"table {table.name}")
                yield from archive.add(f"tables/{table.name}.jsonl", self._lines(connection, table))
        # A photo is stored before its row and never removed, so the snapshot is not needed here.
        for number, digest in enumerate(digests, 1):
            self.progress(f"photo {number:,} of {len(digests):,}")
            yield from self._photo(archive, digest)
        yield from archive.add(SECRET_KEY, key.encode())
        contents = Contents(
            format=1,
            exported=self.now,
            revision=revision,
            rows=self.rows,
            files=dict(archive.digests),
            lost=self.lost,
        )
        yield from archive.add(CONTENTS, contents.model_dump_json(indent=1).encode())
        yield from archive.finish()

    def _lines(self, connection: Connection, table: Table) -> Iterator[bytes]:
        query = (
            table.select().order_by(*table.primary_key).execution_options(yield_per=ROWS_AT_ONCE)
        )
        self.rows[table.name] = 0
        for rows in connection.execute(query).mappings().partitions():
            self.rows[table.name] += len(rows)
            yield "".join(json.dumps(dict(row), default=_isoformat) + "\n" for row in rows).encode()

    def _photo(self, archive: ArchiveWriter, digest: str) -> Iterator[bytes]:
        if (data := intact_original(self.runtime, digest)) is not None:
            yield from archive.add(f"photos/{digest}", data, compress=False)
        else:
            self.lost.append(digest)
