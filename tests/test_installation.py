"""Settings, the database, and the limits of the server."""

import socket
from urllib.parse import urlsplit

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from inspector.models.database import wal_is_safe
from inspector.models.tables import Site
from tests.support.commands import fail, started, succeed


def test_the_migrations_make_exactly_the_tables_of_the_code(places, empty_database):
    places.move(empty_database)
    with places.database().engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Site.metadata) == []


@pytest.mark.long
def test_commands_that_start_together_migrate_once():
    with started("sweep") as one, started("sweep") as other:
        assert (one.wait(60), other.wait(60)) == (0, 0)


def test_a_database_from_a_newer_version_is_refused(places):
    succeed("sweep")
    with places.database().engine.begin() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    assert "newer" in fail("sweep")


def test_a_damaged_database_gets_one_line(tmp_path, monkeypatch):
    monkeypatch.delenv("INSPECTOR_DATABASE_URL")
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "inspector.sqlite3").write_text("not a database" * 100)
    assert "not a database" in fail("sweep")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SMTP_URL", "mail.example.org"),
        ("SMTP_URL", "smtp://user:hunter2@127.0.0.1:port"),
        ("BASE_URL", "log.example.org"),
        ("BASE_URL", "https://example.org/log"),
        ("IEM_URL", "none"),
        ("SECRET_KEY", "hunter2"),
        ("MAIL_FROM", "nobody"),
        ("DATABASE_URL", "mysql://user:hunter2@127.0.0.1/log"),
        ("PHOTOS_URL", "ftp://127.0.0.1/photos"),
    ],
)
def test_a_bad_setting_is_named_and_its_password_is_not(monkeypatch, name, value):
    monkeypatch.setenv(f"INSPECTOR_{name}", value)
    line = fail("sweep")
    assert (f"INSPECTOR_{name}" in line, "hunter2" in line) == (True, False)


def test_bad_arguments_and_a_busy_port_get_one_line():
    assert "--role" in fail("user", "add", "a@example.org", "--name", "A")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen" in fail("serve", "--port", taken.getsockname()[1])


@pytest.mark.parametrize(
    ("version", "safe"),
    [((3, 40, 1), False), ((3, 44, 6), True), ((3, 50, 6), False), ((3, 50, 7), True),
     ((3, 51, 2), False), ((3, 51, 3), True), ((3, 52, 0), True)],
)  # fmt: skip
def test_wal_is_used_only_where_its_reset_fault_is_fixed(version, safe):
    assert wal_is_safe(version) is safe


def test_a_huge_upload_is_refused_before_it_is_read(town):
    with (
        town.served() as url,
        socket.create_connection(("127.0.0.1", urlsplit(url).port), 30) as line,
    ):
        line.sendall(
            b"PUT /api/v1/x HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n"
        )
        reply = line.makefile("rb").read().decode()
    assert all(part in reply for part in (" 413 ", "exceeds max_body of 104923136"))
