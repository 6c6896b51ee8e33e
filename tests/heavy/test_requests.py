"""Heavy requests, answered by a real worker."""

import io
import uuid
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
import pytest

from inspector.core.runtime import utc_now
from inspector.models.tables import PacketRow, Site
from inspector.ops.heavy_work import DOCUMENTS
from inspector.web.app import create_app
from inspector.web.heavy import handing_off, tickets
from inspector.web.threads import WORKING
from tests.support.commands import eventually

pytestmark = pytest.mark.long  # Each starts a process that imports the whole app.


@pytest.fixture(autouse=True)
def _no_patience(monkeypatch):
    monkeypatch.setattr(handing_off, "BROWSER_WAITS", 0)


def browsing(client):
    client.environ_base["HTTP_ACCEPT"] = "text/html,*/*;q=0.8"
    return client


def defect():
    at = (utc_now() - timedelta(minutes=1)).isoformat()
    return {"id": str(uuid.uuid4()), "kind": "defect", "at": at, "note": "Torn fence"}


def test_a_browser_sees_progress_and_then_a_file_that_is_its_own_and_current(town, worker_busy):
    crew, path = browsing(town.browser()), f"/sites/{town.site}/packet.zip"
    with worker_busy():
        ticket = crew.get(path).location
        assert crew.get(path).location == ticket
        waiting = crew.get(ticket)
        assert (waiting.status_code, "1 other is ahead of it." in waiting.words) == (202, True)
        assert waiting.page.select_one("meta[http-equiv=refresh]")["content"] == "1"
    file = crew.get(ticket).page.select_one("#collect")["href"]
    assert browsing(town.browser("staff")).get(file).location == path
    assert town.browser("rival").get(file).status_code == 404
    assert town.stranger().get(file).location.startswith("/sign-in")
    for _ in range(2):
        assert "log.pdf" in zipfile.ZipFile(io.BytesIO(crew.get(file).data)).namelist()
    assert len(town.rows(PacketRow)) == 1
    assert town.post(defect()).status_code == 201
    assert crew.get(file).location == path
    assert crew.get(f"/api/v1/sites/{town.site}/log").json["entries"][-1]["note"] == "Torn fence"

    crew.submit(f"/sites/{town.site}/evidence")
    link = crew.get(f"/sites/{town.site}/evidence").text.partition("/shared/")[2]
    shared = "/shared/" + link.partition('"')[0].partition("<")[0] + "/log.pdf"
    visitor = browsing(town.stranger())
    visitor.environ_base["HTTP_ACCEPT_LANGUAGE"] = "es"
    with worker_busy():
        ticket = visitor.get(shared).location
        assert "Esperando su turno" in visitor.get(ticket).words
    file = visitor.get(ticket).page.select_one("#collect")["href"]
    assert visitor.get(file).data.startswith(b"%PDF")
    crew.submit(f"/sites/{town.site}/evidence", {"revoke": "1"})
    assert visitor.get(file).status_code == 404


def test_links_and_second_tasks_wait_behind_others_and_leave_them_room(
    town, worker_busy, monkeypatch
):
    def ask(client, path, day):
        return client.get(f"{path}/log.pdf?from=2020-01-0{day}&to=2020-01-09")

    monkeypatch.setattr(tickets, "MOST_TASKS_IN_ALL", 6)
    site, visitor = f"/sites/{town.site}", browsing(town.stranger())
    crew, staff = browsing(town.browser()), browsing(town.browser("staff"))
    shared = crew.submit(f"{site}/evidence", follow_redirects=True).page.code.text
    with worker_busy():
        links = [ask(visitor, shared, day) for day in (1, 2, 3, 4)]
        assert [reply.status_code for reply in links] == [303, 303, 303, 503]
        first, second = (ask(staff, site, day).location for day in (1, 2))
        own = ask(crew, site, 1).location
        in_turn = (staff, first), (crew, own), (staff, second), (visitor, links[0].location)
        for ahead, (client, ticket) in enumerate(in_turn, 1):
            assert f" {ahead} other" in client.get(ticket).words


def test_an_import_is_previewed_and_stored_by_the_worker(town, worker_busy):
    staff, table = town.browser("staff"), io.BytesIO(b"Name,Parcel\nOak Hill,P-1\n")
    check = staff.fill("/sites/import", file=(table, "list.csv")).location
    form = staff.form(check)
    with worker_busy():
        ticket = browsing(staff).post(check, data=form).location
        assert staff.post(check, data=form).location == ticket
        assert len(town.rows(Site)) == 1
    assert "Imported 1 site." in staff.get(ticket, follow_redirects=True).words
    assert len(town.rows(Site)) == 2
    assert staff.get(ticket).location == f"{check}&unfinished=1"
    staff.environ_base.pop("HTTP_ACCEPT")
    again = staff.get(ticket, follow_redirects=True).words
    assert ("1 row already here" in again, "did not finish" in again) == (True, False)


def test_an_import_that_a_stopped_server_dropped_says_so(town, worker_busy, monkeypatch):
    monkeypatch.setattr(tickets, "SILENT_SECONDS", 0)
    staff, table = town.browser("staff"), io.BytesIO(b"Name,Parcel\nOak Hill,P-1\n")
    check = staff.fill("/sites/import", file=(table, "list.csv")).location
    form = staff.form(check)
    assert "did not finish" not in staff.get(check).words
    with worker_busy():
        ticket = staff.post(check, data=form, headers={"Accept": "text/html"}).location
        dropped = DOCUMENTS._queue.pop()
    town.app.extensions["tickets"] = tickets.Tickets(town.runtime)
    told = staff.get(ticket).location
    dropped.set_result(None)
    assert "The import did not finish" in staff.get(told).words
    assert len(town.rows(Site)) == 1
    assert "Imported 1 site." in staff.post(told, data=form, follow_redirects=True).words


def test_programs_wait_for_the_file_within_limits_and_never_hold_up_a_post(town, worker_busy):
    def cookies(name):
        return {"inspector": town.browser(name).get_cookie("inspector").value}

    jars, known = (
        {name: cookies(name) for name in ("crew", "staff")},
        town.app.extensions["tickets"],
    )
    with town.served() as url, ThreadPoolExecutor(30) as programs:

        def fetch(name, day):
            address = f"{url}/sites/{town.site}/log.pdf?from=2020-01-0{day}&to=2020-01-09"
            return httpx.get(
                address, cookies=jars[name], timeout=120, trust_env=False, verify=False
            )

        with worker_busy():
            asked = [("crew", 1)] * tickets.MOST_WAITING
            asked += [("staff", day + 1) for day in range(tickets.MOST_TASKS)]
            assert len(asked) > WORKING
            replies = [programs.submit(fetch, *one) for one in asked]
            eventually(lambda: known._waiting.total() == len(asked))
            eventually(lambda: len(DOCUMENTS._queue) == 2 + tickets.MOST_TASKS)
            for refused in (fetch("crew", 1), fetch("staff", 9)):
                assert (refused.status_code, refused.headers["Retry-After"]) == (429, "15")
            posted = httpx.post(
                f"{url}/api/v1/sites/{town.site}/entries",
                json={"entries": [defect()]},
                headers={"Authorization": f"Bearer {town.tokens['crew']}"},
                timeout=60,
                trust_env=False,
            )
            assert posted.status_code == 201
        files = [reply.result().content for reply in replies]
        assert all(file.startswith(b"%PDF") and b"%%EOF" in file[-9:] for file in files)
    assert town.browser().get(f"/sites/{town.site}/log.pdf?from=2999-01-01").status_code == 422


@pytest.mark.usefixtures("real_workers")
def test_another_server_shows_the_progress_and_hands_over_the_file(on_postgresql, worker_busy):
    town = on_postgresql
    here, there = browsing(town.browser()), browsing(create_app(town.runtime).test_client())
    there.set_cookie("inspector", here.get_cookie("inspector").value)
    with worker_busy():
        ticket = here.get(f"/sites/{town.site}/log.pdf").location
        assert "1 other is ahead of it." in there.get(ticket).text
    eventually(lambda: "Your file is ready" in there.get(ticket).text)
    file = here.get(ticket).page.select_one("#collect")["href"]
    assert there.get(file).data == here.get(file).data
    assert there.get(file).data.startswith(b"%PDF")
    DOCUMENTS._end_process()
