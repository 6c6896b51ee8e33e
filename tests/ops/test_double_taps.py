"""Two requests at once. SQLite's one writer hides much of this, so it runs on PostgreSQL."""

import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest
from sqlalchemy import event

from inspector.core.runtime import utc_now
from inspector.duties.cache import all_duties
from inspector.models.tables import (
    ApplicationEvent,
    CityReading,
    Message,
    OrderDraft,
    ReadingRow,
    Site,
    StaffNote,
)
from tests.support.logs import entry
from tests.support.permits import Applicant
from tests.support.town import pdf

OVERLAP = 0.05


@pytest.fixture
def town(clock, on_postgresql):
    on_postgresql.clock = clock
    return on_postgresql


@contextmanager
def slow_locks(engine):
    """Delay each row lock and commit, so that two requests are sure to overlap."""

    def after_statement(_connection, _cursor, statement, *_):
        time.sleep(OVERLAP * statement.endswith("UPDATE"))

    hooks = {"after_cursor_execute": after_statement, "commit": lambda _: time.sleep(2 * OVERLAP)}
    for hook in hooks.items():
        event.listen(engine, *hook)
    yield
    for hook in hooks.items():
        event.remove(engine, *hook)


def together(town, early, late):
    """Run two requests so that both read before either writes, and `late` writes first."""
    database, come, go = town.runtime.database, threading.Semaphore(0), threading.Event()
    write, waited = database.write, []

    def held_back():
        if (thread := threading.current_thread()) not in waited:
            waited.append(thread)
            come.release()
            assert go.wait(60)
            time.sleep(OVERLAP / 2 * (thread is waited[0]))
        return write()

    with pytest.MonkeyPatch.context() as patch, slow_locks(database.engine):
        patch.setattr(database, "write", held_back)
        with ThreadPoolExecutor(2) as threads:
            replies = []
            for request in (early, late):
                replies.append(threads.submit(request))
                assert come.acquire(timeout=60)
                town.clock.shift(1)
            go.set()
            return [reply.result() for reply in replies]


def tap(town, by, path, page=None, **typed):
    browser = town.browser(by)
    return partial(browser.post, path, data=browser.form(page or path) | typed)


def twice(town, by, path, page=None, **typed):
    """Each tap must end as a single one does."""
    request = tap(town, by, path, page, **typed)
    replies = together(town, request, request)
    assert [reply.status_code for reply in replies] == [302, 302], path
    assert replies[0].location == replies[1].location
    return replies[0].location


@pytest.mark.long
def test_each_step_of_an_application_happens_once(town):
    case = Applicant(town, "erosion")
    twice(town, "crew", f"{case.path}/submit")
    twice(town, "staff", f"{case.path}/receipt", fee="100")
    boxes = town.browser("designee").get(f"{case.path}/review").page.select("main [type=checkbox]")
    ticks = {box["name"]: "on" for box in boxes}
    twice(town, "designee", f"{case.path}/review", step="approved", **ticks)
    twice(town, "crew", f"{case.path}/accept", name="Olive", capacity="owner", agreed="y")
    twice(town, "designee", f"{case.path}/issue")
    steps = [(one.kind, one.item) for one in town.rows(ApplicationEvent)]
    assert (len(steps), case.row.state) == (len(set(steps)), "issued")
    kinds = [one["kind"] for one in town.entries(site=case.row.site_id)]
    assert (kinds.count("permit_issued"), kinds.count("plan"), len(town.rows(Site))) == (1, 1, 2)


@pytest.mark.long
def test_a_projects_two_permits_issued_at_once_share_a_site_and_the_erosion_plan(town):
    erosion = Applicant(town, "erosion")
    stormwater = Applicant(town, "stormwater", id="b" * 32, basis=erosion.id)
    stormwater.attach(pdf(4))  # Slower to draw, so that it comes last.
    for case in (erosion, stormwater):
        case.submit().approve().accept()
    taps = [tap(town, "designee", f"{case.path}/issue") for case in (erosion, stormwater)]
    assert [reply.status_code for reply in together(town, *taps)] == [302, 302]
    assert erosion.row.site_id == stormwater.row.site_id
    assert len(town.entries("permit_issued", erosion.row.site_id)) == 2
    assert len(town.entries("plan", erosion.row.site_id)[-1]["sheets"]) == 2


def test_a_complaint_opens_one_record_and_is_linked_once(town):
    town.add("permit_issued")
    staff_page = twice(town, "staff", "/complaints/new", address="9 Oak Lane", words="Mud")
    (complaint,) = town.rows(StaffNote)
    twice(town, "staff", staff_page, words="Nothing in it", dismisses=complaint.id)
    assert (len(town.rows(Site)), len(town.rows(StaffNote))) == (2, 2)
    twice(town, "designee", f"/sites/{complaint.site_id}/link", staff_page, to=town.site)
    assert len(town.entries("record_linked", complaint.site_id)) == 1


@pytest.mark.long
def test_an_order_and_a_transfer_are_made_once(town):
    town.add("permit_issued")
    site, terms = f"/sites/{town.site}", {"grounds": "no_permit", "note": "Mud", "lifts": "Fence"}
    draft = twice(town, "staff", f"{site}/orders/new", **terms)
    twice(town, "staff", draft, action="submit")
    twice(town, "designee", draft, action="sign")
    twice(town, "designee", f"{site}/transfer", permittee_name="A", permittee_email="a@example.org")
    made = [town.rows(OrderDraft), town.entries("stop_work"), town.entries("permit_transferred")]
    assert list(map(len, made)) == [1, 1, 1]


def taken_in(town, by, path, table):
    check = town.browser(by).fill(path, file=(io.BytesIO(table.encode()), "list.csv")).location
    twice(town, by, check)


@pytest.mark.long
def test_lists_and_gauge_files_are_taken_in_once(town):
    town.start_work()
    sites = "Name,Parcel,Permit issued,Notes\nOak Hill,P-1,2026-05-01,New\n"
    taken_in(town, "designee", "/sites/import", sites)
    later = "Name,Parcel,Work started,Notes\nOak Hill,P-1,2026-05-20,Begun\n"
    taken_in(town, "designee", "/sites/import", later)
    assert (len(town.rows(Site)), len(town.rows(StaffNote))) == (2, 2)
    site = f"/sites/{town.site}"
    taken_in(town, "crew", f"{site}/inspections/import", "Date,Inspector\n2026-05-30,Al\n")
    rain = "Time,Rain (in)\n2026-06-01 08:00,0.1\n2026-06-01 09:00,0.3\n2026-06-01 10:00,0.2\n"
    taken_in(town, "crew", f"{site}/rain/files", rain)
    made = [town.entries("inspection"), town.entries("rain_file"), town.rows(ReadingRow)]
    assert list(map(len, made)) == [1, 1, 3]


def test_the_citys_gauge_takes_a_reading_and_its_correction_once(town):
    twice(town, "staff", "/gauge", inches="0.6")
    twice(town, "staff", f"/gauge/{town.rows(CityReading)[0].id}", inches="0.7")
    assert [(one.inches, len(one.earlier)) for one in town.rows(CityReading)] == [("0.7", 1)]


def test_the_citys_rain_reaches_a_site_whose_start_is_logged_at_that_moment(town):
    town.tick()  # The first one checks every site anyway.
    reading = tap(town, "staff", "/gauge", inches="0.9")
    start = partial(town.post, entry("work_started", "05-29 07:00"))
    assert [reply.status_code for reply in together(town, reading, start)] == [302, 201]
    town.tick()
    with town.runtime.database.read() as db:
        assert "rain" in [duty.name for duty in all_duties(db, town.site, utc_now())]


@pytest.mark.long
def test_a_site_an_invitation_and_a_plan_are_made_once(town):
    site = twice(town, "crew", "/sites/new", name="Depot")
    twice(town, "crew", f"{site}/crew", name="Al", email="al@example.org")
    twice(town, "crew", f"{site}/details", name="Yard", disturbed_sq_ft="52000")
    crew, drawing = town.browser(), pdf(1)
    form = crew.form(f"{site}/plan")

    def upload():
        return crew.post(f"{site}/plan", data=form | {"file": (io.BytesIO(drawing), "plan.pdf")})

    assert [reply.status_code for reply in together(town, upload, upload)] == [302, 302]
    kinds = [one["kind"] for one in town.entries(site=site.rpartition("/")[2])]
    assert kinds == ["site_changed", "plan"]
    assert (len(town.rows(Site)), len(town.rows(Message))) == (2, 1)


@pytest.mark.parametrize(
    ("path", "typed"),
    [
        ("/sites/new", {"name": "Depot"}),
        ("/complaints/new", {"address": "9 Oak Lane"}),
        (
            "/sites/{}/letters/written_warning",
            {"note": "Mud", "remedy": "Sweep", "action": "issue"},
        ),
    ],
)
def test_of_two_people_who_make_the_same_thing_at_once_one_is_asked(town, path, typed):
    taps = [tap(town, by, path.format(town.site), **typed) for by in ("staff", "designee")]
    assert sorted(reply.status_code for reply in together(town, *taps)) == [302, 422]
    assert len(town.rows(Site)) + len(town.entries("written_warning")) == 2


def test_of_two_people_who_edit_at_once_neither_undoes_the_other(town):
    path = f"/sites/{town.site}/details"
    taps = [tap(town, "staff", path, parcel="1"), tap(town, "crew", path, backup_name="Al")]
    assert sorted(reply.status_code for reply in together(town, *taps)) == [302, 422]
