"""Real servers and workers: what they log, and how they stop."""

import json
import re
import signal
import socket
import threading
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import httpx
import pytest
from flask import Flask
from sqlalchemy import update

from inspector.models.tables import JobRun, Message, Site
from inspector.notify.delivery import deliver
from inspector.web.server import Server, listen
from tests.support.commands import eventually, printed, started, succeed
from tests.support.logs import entry
from tests.support.town import PASSWORD, digest, jpeg, serving

PRIVATE = "Mrs-Ortega-complained"


@contextmanager
def running(tmp_path, *arguments):
    with (tmp_path / "log").open("a") as log, started(*arguments, stderr=log) as process:
        process.url = printed(process, r"http://\S+|running")
        yield process


def lines(tmp_path, message):
    whole = (tmp_path / "log").read_text().rpartition("\n")[0]
    return [line for line in map(json.loads, whole.splitlines()) if line["message"] == message]


def sign_in(http):
    token = re.search(r'name="csrf_token" value="([^"]+)', http.get("/sign-in").text)[1]
    given = {"csrf_token": token, "email": "crew@example.org", "password": PASSWORD}
    assert http.post("/sign-in", data=given).status_code == 302
    return token


def break_entries(town):
    """Make inserting a defect fail with a database error that quotes the user's text."""
    with town.runtime.database.engine.begin() as db:
        if town.runtime.database.is_postgresql:
            rule = "ALTER TABLE entries ADD CHECK (kind <> 'defect') NOT VALID"
        else:
            rule = (
                "CREATE TRIGGER broken BEFORE INSERT ON entries WHEN NEW.kind = 'defect' "
                f"BEGIN SELECT RAISE(ABORT, '{PRIVATE}'); END"
            )
        db.exec_driver_sql(rule)


@pytest.mark.long
def test_the_log_tells_of_each_request_and_job_and_holds_no_secret(
    open_town, smtp, tmp_path, monkeypatch
):
    town = open_town().with_cast()
    town.add("stop_work", note=PRIVATE)
    link = urlsplit(succeed("user", "link", "rival@example.org").split()[-1]).path
    break_entries(town)
    monkeypatch.setenv("INSPECTOR_SMTP_URL", smtp.url.replace("//", "//mailer:hunter2@"))
    bearer, api = {"Authorization": f"Bearer {town.tokens['crew']}"}, f"/api/v1/sites/{town.site}"
    with (
        running(tmp_path, "serve", "--port", "0") as server,
        httpx.Client(base_url=server.url, timeout=60) as http,
    ):
        csrf = sign_in(http)
        searched = http.get(f"/sites?q={PRIVATE}")
        assert [http.get(path).status_code for path in (link, f"/{PRIVATE}")] == [200, 404]
        http.request(PRIVATE.upper(), "/")
        visit = {"entries": [entry("defect", note=PRIVATE)]}
        failed = http.post(f"{api}/entries?{PRIVATE}", json=visit, headers=bearer)
        with town.runtime.database.engine.begin() as db:
            db.execute(update(Site).values(profile_json={"name": [PRIVATE]}))
        page = http.get(f"/sites/{town.site}")
        eventually(lambda: [line for line in lines(tmp_path, "job") if line["trouble"]])
        server.terminate()
        assert server.wait(60) == 0
        hidden = [PASSWORD, csrf, *http.cookies.values(), link.split("/")[-1], "hunter2"]
    logged = (tmp_path / "log").read_text().lower()
    for secret in (*hidden, town.tokens["crew"], PRIVATE, "@example.org", "Prairie"):
        assert secret.lower() not in logged
    requests = {line["request_id"]: line for line in lines(tmp_path, "request")}
    line = requests[searched.headers["X-Request-Id"]]
    assert len(requests) == 8
    assert [line[name] for name in ("method", "route", "status", "user")] == [
        "GET", "/sites", 200, town.users["crew"].id,
    ]  # fmt: skip
    assert line["ms"] > 0
    (fault,) = lines(tmp_path, "A request failed")
    assert (failed.status_code, fault["request_id"]) == (500, failed.headers["X-Request-Id"])
    assert fault["errors"][0]["type"] == "sqlalchemy.exc.IntegrityError"
    assert any("add_entries" in frame for frame in fault["errors"][0]["frames"])
    assert (page.status_code, page.headers["X-Request-Id"] in page.text) == (500, True)
    assert "previews" not in {line["job"] for line in lines(tmp_path, "job")}


def is_refused(address):
    with suppress(ConnectionError), socket.create_connection(address):
        return False
    return True


def begin_upload(town, address, data):
    line = HTTPConnection(*address, timeout=60)
    line.request("GET", "/api/v1/openapi.json")  # So that the connection is surely accepted.
    line.getresponse().read()
    line.putrequest("PUT", f"/api/v1/sites/{town.site}/photos/{digest(data)}")
    line.putheader("Authorization", f"Bearer {town.tokens['crew']}")
    line.putheader("Content-Length", str(len(data)))
    line.endheaders(data[:100])
    return closing(line)


@pytest.mark.long
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stopping_server_takes_no_more_and_finishes_a_slow_upload(
    open_town, tmp_path, monkeypatch, stop
):
    town = open_town().with_cast()
    monkeypatch.setenv("INSPECTOR_LOG_LEVEL", "WARNING")
    with running(tmp_path, "serve", "--port", "0") as server:
        address = ("127.0.0.1", urlsplit(server.url).port)
        with (
            socket.create_connection(address, 60) as idle,
            begin_upload(town, address, jpeg()) as upload,
        ):
            server.send_signal(stop)
            eventually(lambda: is_refused(address))
            assert idle.recv(1) == b""
            upload.send(jpeg()[100:])
            reply = upload.getresponse()
            assert (reply.status, reply.headers["Connection"]) == (201, "close")
            assert json.load(reply) == {"sha256": digest(jpeg())}
            assert server.wait(60) == 0
    assert (tmp_path / "log").read_text() == ""


def test_an_upload_that_never_ends_cannot_keep_a_server_up(town, caplog):
    listener, stopping = listen("127.0.0.1", 0), threading.Event()
    server = Server(town.app, listener)
    thread = threading.Thread(target=server.run_until, args=(stopping, 1), daemon=True)
    thread.start()
    with begin_upload(town, listener.getsockname(), jpeg()):
        stopping.set()
        thread.join(60)
    assert (thread.is_alive(), "cut short" in caplog.text) == (False, True)


@pytest.mark.long
def test_a_stopping_worker_ends_its_step_and_gives_up_its_lease(open_town, feed, tmp_path):
    town = open_town().with_cast()
    for latitude in (42, 43, 44):
        town.add("work_started", site=town.add_site(latitude=latitude))
    town.settle()
    asked, told = threading.Event(), threading.Event()

    def hold(body):
        asked.set()
        told.wait(60)
        return 200, body

    feed.faults["stage4"] = hold
    with running(tmp_path, "worker") as worker:
        assert asked.wait(60)
        assert [run.name for run in town.rows(JobRun) if run.holder] == ["rain"]
        worker.terminate()
        eventually(lambda: lines(tmp_path, "stopping"))
        told.set()
        assert worker.wait(60) == 0
    assert (len(feed.asked["stage4"]), [run for run in town.rows(JobRun) if run.holder]) == (1, [])


def test_a_stopping_sender_ends_its_message_and_claims_no_other(town, smtp):
    town.add("stop_work")
    smtp.on_data = (stopping := threading.Event()).set
    assert deliver(town.runtime, "mail", stopping=stopping).sent == 1
    left = sorted((m.state, m.tries, m.leased_until) for m in town.rows(Message))
    assert left == [("sent", 1, None), ("waiting", 0, None), ("waiting", 0, None)]


def test_a_stream_that_fails_is_a_500_or_is_cut_off_and_never_looks_whole():
    def broken(chunks):
        yield from [b"begun"] * chunks
        raise RuntimeError(PRIVATE)

    app = Flask(__name__)
    app.get("/<int:chunks>")(lambda chunks: broken(chunks))
    with serving(app) as url:
        reply = httpx.get(f"{url}/0")
        with pytest.raises(httpx.RemoteProtocolError):
            httpx.get(f"{url}/1")
    assert (reply.status_code, reply.json()["status"]) == (500, 500)
    assert (len(reply.headers["X-Request-Id"]), PRIVATE in reply.text) == (16, False)
