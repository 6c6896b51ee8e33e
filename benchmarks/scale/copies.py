"""Grows a generated database by copying its sites, crews and cells under new ids.

Generating 10,000 sites entry by entry takes 25 minutes. The tables are read from the database
itself, so any release's can be copied.
"""

from sqlalchemy import Column, Integer, MetaData, Table, create_engine, text

# Each is SQL for copy number `n` of a value.
SITE = "left({}, 7) || to_char(n, 'FM000')"
CELL = "{} || '-' || n"
USER = "{} + n * 1000"
ADDRESS = "replace({}, '@example.org', '.' || n || '@example.org')"
CHANGES = {
    "site_id": SITE,
    "sites.id": SITE,
    "sites.name": "{} || '-' || n",
    "sites.profile_json": f"({ADDRESS.format('{}::text')})::json",
    "cell_id": CELL,
    "cells.id": CELL,
    "user_id": USER,
    "author_id": USER,
    "users.id": USER,
    "users.email": ADDRESS,
    "reminders.recipient": ADDRESS,
}


def _is_copied(table: Table) -> bool:
    owned = bool({"site_id", "cell_id"} & set(table.columns.keys())) and table.name != "credentials"
    return owned or table.name in ("sites", "cells", "users")


def _copied_value(column: Column) -> str | None:
    name = f'"{column.name}"'
    if change := CHANGES.get(f"{column.table.name}.{column.name}", CHANGES.get(column.name)):
        return change.format(name)
    return None if column.name == "id" and isinstance(column.type, Integer) else name


def _copying(table: Table, copies: int) -> str:
    values = {f'"{c.name}"': value for c in table.columns if (value := _copied_value(c))}
    only = "WHERE role = 'contractor'" if table.name == "users" else ""
    return (
        f"INSERT INTO {table.name} ({', '.join(values)}) SELECT {', '.join(values.values())} "
        f"FROM generate_series(1, {copies}) AS n, {table.name} {only} ORDER BY n"
    )


def multiply(database_url: str, times: int) -> None:
    engine = create_engine(database_url.replace("postgresql:", "postgresql+psycopg:"))
    (found := MetaData()).reflect(engine)
    with engine.begin() as db:
        # Checking each row's foreign keys would take most of the time.
        db.execute(text("SET LOCAL session_replication_role = replica"))
        for table in filter(_is_copied, found.tables.values()):
            db.execute(text(_copying(table, times - 1)))
    engine.dispose()
