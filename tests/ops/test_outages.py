"""When the database or the photo store fails, the reply is a 503 that names the cause."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import timedelta

import httpx
import pytest
from sqlalchemy import QueuePool, event, text
from sqlalchemy.exc import OperationalError

from inspector.core import store
from inspector.core.errors import MissingFile, Unavailable, UserError
from inspector.core.store import Store
from inspector.jobs import previews
from inspector.logbook.photos import imaging
from inspector.models.tables import Photo
from tests.support.commands import eventually, run
from tests.support.link import Link
from tests.support.logs import entry
from tests.support.town import digest, jpeg

OTHERS = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


def bearer(town):
    return {"Authorization": f"Bearer {town.tokens['crew']}"}


def cut_connections(town, postgres):
    name = town.runtime.database.engine.url.database
    postgres.execute(f"SELECT pg_terminate_backend(pid, 10000) {OTHERS}", name)


@pytest.mark.parametrize("committed", [False, True])
def test_a_connection_lost_in_the_commit_claims_nothing_and_a_retry_settles_it(
    on_postgresql, postgres, committed
):
    town, defect = on_postgresql, entry("defect")

    def lose(connection):
        if committed:
            connection.connection.driver_connection.commit()
            connection.connection.driver_connection.execute("SELECT 1")
        cut_connections(town, postgres)

    town.add("inspection")
    event.listen(town.runtime.database.engine, "commit", lose, once=True)
    with town.served() as url:
        path = f"{url}/api/v1/sites/{town.site}/entries"
        refused = httpx.post(path, json={"entries": [defect]}, headers=bearer(town), timeout=60)
    assert (refused.status_code, refused.json()["detail"]) == (
        503,
        "The database did not answer. What you sent may not have been saved. Try again shortly.",
    )
    assert town.post(defect).status_code == (200 if committed else 201)
    assert len(town.entries("defect")) == 1


def test_the_loser_of_a_deadlock_is_told_to_try_again(on_postgresql):
    town, defect = on_postgresql, entry("defect")
    engine = town.runtime.database.engine
    with engine.connect() as rival, ThreadPoolExecutor() as threads:
        # Whoever looks for a deadlock is the one to give way.
        rival.execute(text("SET LOCAL deadlock_timeout = '5min'; LOCK entries IN EXCLUSIVE MODE"))
        waiting = []

        @event.listens_for(engine, "before_cursor_execute")
        def cross(_connection, _cursor, statement, *_):
            if statement.startswith("INSERT INTO entries"):
                waiting.append(threads.submit(rival.execute, text("SELECT FROM sites FOR UPDATE")))
                with engine.connect() as onlooker:
                    blocked = text("SELECT count(*) FROM pg_locks WHERE NOT granted")
                    eventually(lambda: onlooker.scalar(blocked))

        refused = town.post(defect)
        event.remove(engine, "before_cursor_execute", cross)
        waiting[0].result()
    assert (refused.status_code, "clashed with another" in refused.json["detail"]) == (503, True)
    assert town.post(defect).status_code == 201


def test_with_no_connection_to_spare_pages_and_the_api_say_so(open_town, monkeypatch):
    town = open_town().with_cast()  # A stopped clock would never end the wait.
    engine, browser = town.runtime.database.engine, town.browser()
    one = QueuePool(engine.pool._creator, pool_size=1, max_overflow=0, timeout=0.01)
    monkeypatch.setattr(engine, "pool", one)
    with engine.connect():
        refused = town.post(entry("defect"))
        pages = [browser.get("/"), town.stranger().get("/nowhere")]
    assert (refused.status_code, "too busy" in refused.json["detail"]) == (503, True)
    for page in pages:
        assert page.status_code == 503
        assert "The database is too busy. Try again shortly." in page.words


def test_a_database_lost_as_a_request_ends_costs_no_reply(on_postgresql, postgres):
    town = on_postgresql
    town.app.teardown_request(lambda _: cut_connections(town, postgres))
    with town.served() as url:
        reply = httpx.get(f"{url}/api/v1/sites", headers=bearer(town), timeout=60)
    assert reply.json()["sites"][0]["id"] == town.site


def test_an_outage_that_gets_past_the_apps_handlers_is_still_a_503(town):
    def fail(_error):
        raise OperationalError("ROLLBACK", None, OSError())

    town.app.teardown_request(fail)
    with town.served() as url:
        reply = httpx.get(f"{url}/api/v1/sites", headers=bearer(town), timeout=60)
    assert (reply.status_code, "did not answer" in reply.json()["detail"]) == (503, True)


@pytest.fixture
def bucket(s3, monkeypatch):
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    Store(place := s3.new_place()).put("kept", b"photo")
    return place


def why_unavailable(url):
    with pytest.raises(Unavailable) as raised:
        Store(url).get("kept")
    assert not isinstance(raised.value, MissingFile)
    return str(raised.value)


def test_only_a_store_that_answers_can_have_lost_a_photo(bucket, monkeypatch, tmp_path):
    with pytest.raises(MissingFile):
        Store(bucket).get("other")
    assert "bucket does not exist" in why_unavailable("s3://misspelt/photos")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    assert "refused the server's credentials" in why_unavailable(bucket)
    monkeypatch.delenv("AWS_ALLOW_HTTP")
    assert "AWS_ALLOW_HTTP" in why_unavailable(bucket)
    folder = Store(str(tmp_path / "volume"))
    (tmp_path / "volume").rmdir()
    with pytest.raises(Unavailable, match="cannot be reached"):
        folder.get("kept")


def test_s3_with_no_credentials_is_refused_before_anything_is_asked(monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY", raising=False)
    # With this, a refusal that failed would still make no client.
    monkeypatch.setattr(store, "S3Store", None)
    with pytest.raises(UserError, match="AWS_SECRET_ACCESS_KEY"):
        Store("s3://photos")


def test_a_failing_bucket_and_a_silent_one_are_soon_given_up(bucket, s3, monkeypatch):
    with Link(s3.endpoint) as link:
        tries = []
        link.fate = lambda *asked: tries.append(asked) or (503, [("Content-Length", "0")], b"")
        monkeypatch.setenv("AWS_ENDPOINT_URL", link.url)
        assert "cannot be reached" in why_unavailable(bucket)
        assert 1 <= len(tries) <= 3
    monkeypatch.setattr(store, "READ_TIMEOUT", timedelta(seconds=0.1))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert "cannot be reached" in why_unavailable(bucket)


def test_the_doctor_notices_a_store_that_is_not_this_databases(town, monkeypatch, tmp_path):
    town.put_photo(jpeg())
    assert "The latest photo is there" in run("doctor").stdout
    monkeypatch.setenv("INSPECTOR_PHOTOS_URL", str(tmp_path / "another"))
    assert "FAILED Photo store: It works, but lacks the latest photo" in run("doctor").stdout


def test_the_doctor_notices_a_postgresql_that_would_lose_receipted_entries(on_postgresql):
    assert "fsync is off" in run("doctor").stdout.splitlines()[0]


def test_a_second_worker_leaves_the_previews_to_the_first(town, monkeypatch):
    make_previews, meanwhile = imaging.make_previews, []
    for colour in ("red", "blue"):
        town.put_photo(jpeg(colour))

    def watched(*given):
        with ThreadPoolExecutor() as threads:
            meanwhile.append(threads.submit(previews.run, town.context).result(60))
        return make_previews(*given)

    monkeypatch.setattr(imaging, "make_previews", watched)
    monkeypatch.setattr(
        "inspector.logbook.photos.originals._decoding", nullcontext()
    )  # As in two processes.
    assert previews.run(town.context).summary == "2 photos looked at"
    assert meanwhile == [None, None]


def test_one_lost_photo_holds_up_no_other_preview(town):
    for colour in ("red", "blue"):
        town.put_photo(jpeg(colour))
    lost = digest(jpeg("red"))
    town.runtime.store.delete(f"original/{lost[:2]}/{lost}")
    assert "has lost" in previews.run(town.context).trouble[0]
    assert sorted(photo.preview for photo in town.rows(Photo)) == ["pending", "ready"]
