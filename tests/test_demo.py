import re
from collections import Counter
from math import asinh, pi, radians, tan
from xml.etree import ElementTree

import pytest
from sqlmodel import select

from inspector.binder.document_checks import missing_documents
from inspector.core.runtime import utc_now
from inspector.demo import open_demo
from inspector.demo.sites import SITES
from inspector.demo.streets import LOTS
from inspector.demo.tiles import tile
from inspector.demo.weather import SampleWeather
from inspector.duties.load import load_rows, load_state
from inspector.logbook.chain import verify
from inspector.models.logfile import Link
from inspector.models.tables import Message, Site
from tests.support.client import CheckedClient
from tests.support.pdfs import pictures_in, words_of

FLAGS = [
    "Stop-work order", "Violation", "Overdue", "Advisory", "Due soon", "Up to date", "Not started",
    "Closed out", "Rain unknown", "No start logged", "Changed after a deadline", "Withdrawn",
    "Learned of late", "Corrected", "Void", "Excused", "Late", "Assumed",
    "Under an order", "Violation", "Overdue", "Visit due", "Waits for us",
    "Check the log", "Work under stop-work order", "Used before", "was received only",
    "Paper log", "Seen on paper", "taken from paper by the city",
]  # fmt: skip


def crawl(client):
    """Follows links from the first page, to a few of each sort of page on each site."""
    seen, words, queue = Counter(), [], ["/"]
    while queue:
        reply = client.get(queue.pop(), follow_redirects=True)
        assert reply.status_code == 200, reply.request.url
        if reply.mimetype == "text/html":
            words.append(reply.words)
            assert "Sample data" in reply.words
            for link in reply.tree.xpath("//a/@href[starts-with(., '/')]"):
                sort = re.sub(r"/\d+$|(%3A|site=|year=).*", "", link)
                seen[sort] += 1
                queue += [link] if seen[sort] == 1 else []
    return " ".join(words)


@pytest.mark.long
@pytest.mark.usefixtures("clock")
def test_the_demo_shows_every_flag_and_touches_nothing_real(tmp_path, monkeypatch, smtp, feed):
    monkeypatch.setenv("INSPECTOR_SMTP_URL", smtp.url)
    monkeypatch.setenv("INSPECTOR_IEM_URL", feed.url)
    monkeypatch.setenv("INSPECTOR_DATABASE_URL", f"sqlite:///{tmp_path}/real.sqlite3")
    app, context = open_demo(tmp_path / "demo", "http://127.0.0.1:8000")
    app.test_client_class = CheckedClient
    client = app.test_client()
    doors = client.get("/", follow_redirects=True).page.select("button[name=role]")
    assert [door["value"] for door in doors] == [
        "contractor",
        "manager",
        "inspector",
        "designee",
        "admin",
    ]
    for door in reversed(doors):
        assert (
            client.submit("/demo", {"role": door["value"]}, follow_redirects=True).status_code
            == 200
        )
    assert "of rain" in client.get("/").words
    assert client.get("/company/clients").status_code == 403
    client.submit("/demo", {"role": "manager"})
    assert "Summary on" in client.get("/company/clients").words
    with context.runtime.database.read() as db:
        summary = db.exec(select(Message).where(Message.recipient == "land@example.org")).one()
        subdivision = db.exec(select(Site).where(Site.name == "Meadowlark Estates")).one()
        state = load_state(db, subdivision, utc_now())
    assert [lack.title for lack in missing_documents(state)] == ["Erosion control plan"]
    lots = Counter(lot.state for lot in state.lots)
    assert lots == {"active": 8, "stabilized": 9, "sold": 5, "not_started": 38}
    attached = client.get(f"/demo/mail/{summary.id}/attachment.pdf").data
    assert ("Lot 18: Silt fence" in words_of(attached), pictures_in(attached)) == (True, 5)
    client.submit("/demo", {"role": "admin"})
    words = crawl(client)
    assert [flag for flag in FLAGS if flag not in words] == []
    assert "Stop-work order: Quarry Road Storage" in client.get("/demo/mail").words

    sites = client.get("/api/v1/sites").json["sites"]
    assert len(sites) >= 12
    galleries = {site["name"]: client.get(f"/sites/{site['id']}/pictures") for site in sites}
    bare = [name for name, reply in galleries.items() if not reply.page.select(".prints img")]
    assert bare == ["Juniper Ridge Phase 2"]  # Where work has not begun.
    with context.runtime.database.read() as db:
        for site in sites:
            verify([Link(sealed=row.sealed, hash=row.hash) for row in load_rows(db, site["id"])])
    assert (smtp.messages, feed.asked["stage4"], [p.name for p in tmp_path.iterdir()]) == (
        [],
        [],
        ["demo"],
    )


def test_a_real_server_has_no_demo_doors(town):
    assert town.stranger().submit("/demo", {"role": "admin"}, page="/sign-in").status_code == 404


def test_each_sample_site_has_a_lot_in_its_own_radar_cell():
    weather = SampleWeather(utc_now())
    for site in SITES:
        found = weather.day(*LOTS[site.name].position, utc_now().date())
        assert site.cell in (None, found.cell_id), site.name


def test_a_sample_tile_shows_the_part_of_town_that_its_address_names():
    latitude, longitude = LOTS["Depot Street Café"].position
    x = int((longitude + 180) / 360 * 2**17)
    y = int((1 - asinh(tan(radians(latitude))) / pi) / 2 * 2**17)
    drawn = ElementTree.fromstring(tile(17, x, y))
    left, top, side, _ = map(float, drawn.get("viewBox").split())
    east, north = LOTS["Depot Street Café"].at
    assert (left <= east <= left + side, top <= -north <= top + side) == (True, True)
    assert "Depot Street" in drawn.itertext()
