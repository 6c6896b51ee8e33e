"""The admin's page of jobs, outbox and storage."""

import tempfile

import pytest

from inspector.ops.metrics import in_bytes
from tests.support.disks import filled, small_disk
from tests.support.town import OWNER, PERMITTEE, Town, jpeg


def figures(town):
    page = town.browser("admin").get("/admin/status").page
    return {term.text: " ".join(term.find_next("dd").text.split()) for term in page.select("dt")}


def test_it_shows_what_waits_and_what_is_kept(town, smtp, places):
    smtp.refusals = {OWNER: ["550 No such mailbox"], PERMITTEE: ["451 Try later"]}
    town.add("stop_work")
    town.tick()
    town.go("06-01 15:00")
    town.add("inspection")
    town.put_photo(jpeg().ljust(1500, b"\0"))
    town.put_photo(jpeg().ljust(2500, b"\0"))
    shown = figures(town)
    assert ("PostgreSQL" if places.postgres else "SQLite") in shown.pop("Database")
    assert "temporary files" in shown.pop("Free disk")
    assert shown == {
        "Sites to check": "1",
        "Previews to make": "2",
        "Photos and files": f"2 originals, 4.0 kB In {'S3' if places.s3 else 'a folder'}",
        "Waiting": "1 The oldest was written 3 hours ago",
        "Refused": "1",
        "Sent": "1",
        "Dropped": "0",
    }
    job = town.browser("admin").get("/admin/status").page.select_one("[data-job=mail]")
    assert " ".join(job.text.split()) == "Stalled Mail Last ran 3 hours ago. 1 message sent."


def test_it_shows_no_secret(town, smtp, monkeypatch):
    monkeypatch.setenv("INSPECTOR_SMTP_URL", smtp.url.replace("//", "//mailer:hunter2@"))
    town.add("stop_work")
    (other := Town()).tick()
    page, settings = other.browser("admin").get("/admin/status").text, other.runtime.settings
    assert "could not be used" in page
    for secret in ("hunter2", other.runtime.secret_key, settings.database_url, settings.photos_url):
        assert not secret or secret not in page


def test_it_warns_of_a_disk_that_is_nearly_full(town, monkeypatch):
    with small_disk() as disk:
        monkeypatch.setattr(tempfile, "tempdir", str(disk))
        assert figures(town)["Free disk"] == "25.2 MB of 25.2 MB For temporary files"
        with filled(disk, spare=2**20):
            assert "1.0 MB of 25.2 MB Nearly full" in figures(town)["Free disk"]


@pytest.mark.parametrize(
    ("size", "words"),
    [(0, "0 bytes"), (999, "999 bytes"), (1000, "1.0 kB"), (2 * 10**15, "2000.0 TB")],
)
def test_sizes(size, words):
    assert in_bytes(size) == words
