"""Restores a backup into an empty installation, in one transaction."""

import json
from collections.abc import Callable, Iterator
from datetime import date, datetime
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Date, DateTime, Integer, MetaData, Table, func, select, text
from sqlmodel import Session

from inspector.core.errors import Invalid, UserError
from inspector.core.runtime import Runtime
from inspector.core.secret_key import record_key
from inspector.evidence import backup
from inspector.evidence.archive import Archive, open_archive
from inspector.logbook import chain
from inspector.logbook.log_files import LOG_FILE_LIMIT
from inspector.logbook.photos.originals import key_of
from inspector.models.database import known_revisions, upgrade
from inspector.models.logfile import Link
from inspector.models.parsing import parse_json, validate
from inspector.models.tables import Installation
from inspector.tabular.rows import TABLE_LIMIT

# With no row in any of these, an installation has only been started, never used.
SIGNS_OF_USE = ("users", "sites", "photos", "city_readings", "setting_changes", "editions")


def restore(runtime: Runtime, path: Path, progress: backup.Progress) -> backup.Contents:
    with runtime.database.engine.connect() as connection:
        _refuse_if_used(connection)
    with open_archive(path) as archive:
        contents = _checked_contents(archive, progress)
        key = _checked_secret_key(runtime, archive)
        with runtime.database.write() as db:
            connection = db.connection()
            _refuse_if_used(connection)
            _recreate_schema(connection, contents.revision)
            for table in backup.tables_of(connection):
                progress(f"table {table.name}")
                _load(connection, table, archive, contents)
            upgrade(connection, "head")
            check_chains(connection)
            # Previews are made again from the originals.
            connection.execute(
                text("UPDATE photos SET preview = 'pending' WHERE preview = 'ready'")
            )
            connection.execute(text("UPDATE job_runs SET holder = NULL, leased_until = NULL"))
            _restore_photos(runtime, archive, contents, progress)
            _restore_key(runtime, db, key)
    return contents


def is_used(connection: Connection) -> bool:
    return any(connection.scalar(text(f"SELECT 1 FROM {name} LIMIT 1")) for name in SIGNS_OF_USE)


def _refuse_if_used(connection: Connection) -> None:
    if is_used(connection):
        raise UserError(
            "This installation already holds data, which a restore never overwrites. "
            "Point INSPECTOR_DATA, and any database address, at an empty place."
        )


def _checked_contents(archive: Archive, progress: backup.Progress) -> backup.Contents:
    if backup.CONTENTS not in archive.names:
        raise UserError("it is not a backup made by `inspector backup`.")
    try:
        contents = validate(
            backup.Contents, parse_json(archive.read(backup.CONTENTS, LOG_FILE_LIMIT * 10))
        )
    except Invalid as error:
        raise UserError(f"{backup.CONTENTS}: {error}") from None
    if contents.revision not in known_revisions():
        raise UserError("it was made by a newer Erosion Inspector. Upgrade first.")
    for number, (name, digest) in enumerate(contents.files.items(), 1):
        progress(f"checking file {number:,} of {len(contents.files):,}")
        named = name.removeprefix("photos/") if name.startswith("photos/") else digest
        if not archive.digest(name) == digest == named:
            raise UserError(f"{name!a} does not match its digest.")
    return contents


def _recreate_schema(connection: Connection, revision: str) -> None:
    """Recreate the schema at the backup's revision. It is migrated after the rows are loaded."""
    schema = MetaData()
    schema.reflect(connection)
    schema.drop_all(connection)
    if connection.dialect.name == "postgresql":
        connection.execute(text("DROP FUNCTION IF EXISTS refuse_change"))
    upgrade(connection, revision)
    connection.execute(text("DELETE FROM installation"))


def _load(
    connection: Connection, table: Table, archive: Archive, contents: backup.Contents
) -> None:
    name = f"tables/{table.name}.jsonl"
    if name not in contents.files:
        raise UserError(f"{name} is missing.")
    with archive.member(name) as lines:
        rows = _parse_dates(map(json.loads, lines), table)
        while batch := list(islice(rows, backup.ROWS_AT_ONCE)):
            connection.execute(table.insert(), batch)
    if connection.scalar(select(func.count()).select_from(table)) != contents.rows.get(table.name):
        raise UserError(f"{name} has lost or gained rows.")
    numbered = "id" in table.c and isinstance(table.c.id.type, Integer)
    if numbered and connection.dialect.name == "postgresql":
        counter = func.pg_get_serial_sequence(table.name, "id")
        connection.execute(select(func.setval(counter, func.max(table.c.id))))


def _parse_dates(rows: Iterator[dict[str, Any]], table: Table) -> Iterator[dict[str, Any]]:
    parsers: dict[str, Callable[[str], object]] = {
        column.name: (datetime if isinstance(column.type, DateTime) else date).fromisoformat
        for column in table.columns
        if isinstance(column.type, Date | DateTime)
    }
    for row in rows:
        yield row | {name: parse(row[name]) for name, parse in parsers.items() if row[name]}


def check_chains(connection: Connection) -> None:
    """Verify every site's hash chain against the length and latest hash in its `sites` row."""
    sites = connection.execute(text("SELECT id, name, length, head FROM sites")).all()
    unchecked = {site.id: site for site in sites}
    query = text("SELECT site_id, sealed, hash FROM entries ORDER BY site_id, seq")
    rows = connection.execute(query.execution_options(yield_per=backup.ROWS_AT_ONCE))
    for site_id, own in groupby(rows, key=lambda row: row.site_id):
        site, links = unchecked.pop(site_id), [Link(sealed=r.sealed, hash=r.hash) for r in own]
        try:
            chain.verify(links)
            if (len(links), links[-1].hash) != (site.length, site.head):
                raise chain.BrokenChain("its end is missing")
        except chain.BrokenChain as fault:
            raise UserError(f"the log of {site.name!a} ({site_id}) is broken: {fault}.") from None
    for site in unchecked.values():
        raise UserError(f"the log of {site.name!a} ({site.id}) is missing.")


def _restore_photos(
    runtime: Runtime, archive: Archive, contents: backup.Contents, progress: backup.Progress
) -> None:
    names = [name for name in contents.files if name.startswith("photos/")]
    if len(names) + len(contents.lost) != contents.rows["photos"]:
        raise UserError("a photo is missing.")
    for number, name in enumerate(names, 1):
        progress(f"photo {number:,} of {len(names):,}")
        runtime.store.put(key_of("original", contents.files[name]), archive.read(name, TABLE_LIMIT))


def _checked_secret_key(runtime: Runtime, archive: Archive) -> str:
    """Return the backup's secret key, which sessions, second factors and shared links need."""
    key, given = archive.read(backup.SECRET_KEY, 1024).decode(), runtime.settings.secret_key
    if given and given.get_secret_value() != key:
        raise UserError(
            "it was made with another secret key. Unset INSPECTOR_SECRET_KEY, or set it to the "
            f"text of the file {backup.SECRET_KEY} in the backup."
        )
    return key


def _restore_key(runtime: Runtime, db: Session, key: str) -> None:
    settings = runtime.settings
    # A fleet that kept its key in the database has it nowhere else, and must start again.
    is_fleet = runtime.database.is_postgresql and not settings.secret_key
    record_key(Installation.of(db), key, is_held_outside=not is_fleet)
    if not settings.secret_key:
        settings.secret_key_file.touch(0o600)
        settings.secret_key_file.write_text(key)
