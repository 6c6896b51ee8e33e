"""With no signal, and over a link that fails."""

import json
import random
from base64 import b64decode
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from inspector.core.runtime import utc_now
from inspector.models.entries import KINDS
from inspector.models.tables import Photo
from inspector.web import assets
from tests.browser.steps import (
    all_clear,
    all_sent,
    attach,
    check_named,
    choose,
    draft_stored,
    mark,
    open_form,
    press,
    ready_for_no_signal,
    save,
    send_now,
    sign_in,
    sign_offline,
    tap,
)  # fmt: skip
from tests.support.chromium import phone_with_storage
from tests.support.commands import eventually
from tests.support.link import LOSE_REPLY, LOSE_REQUEST
from tests.support.logs import ZONE
from tests.support.town import MAKERS, Town, digest, jpeg


def started(town, site=None):
    town.start_work(f"{(utc_now() - timedelta(days=3)).astimezone(ZONE):%F %R}", site)


def original(town, data, site=None):
    return town.api().get(f"/api/v1/sites/{site or town.site}/photos/{digest(data)}").data


def queue_defect(page, town, note, *photos, site=None):
    open_form(page, town, "defect", site=site)
    page.get_by_label("What is wrong").fill(note)
    if photos:
        attach(page, "entry", *photos)
    sign_offline(page)


def notes(town, site=None):
    return [entry["note"] for entry in town.entries("defect", site)]


@pytest.fixture
def page(stranded):
    return stranded


@pytest.mark.core
def test_three_offline_inspections_survive_a_closed_browser_and_a_lossy_link(
    town, browser, link, tmp_path
):
    chance = random.Random(2026)
    sites = [town.site, town.add_site(name="Oak Lane"), town.add_site(name="Elm Court")]
    photos = {site: [jpeg() + chance.randbytes(300_000) for _ in range(2)] for site in sites}
    for site in sites:
        started(town, site)
    with phone_with_storage(browser, tmp_path / "profile", link.url) as page:
        page.goto("/")
        sign_in(page)
        ready_for_no_signal(page)
        page.context.set_offline(True)
        link.cut()
        for done, site in enumerate(sites, 1):
            page.goto("/")
            page.locator(f".duty a[href='/record/inspection?site={site}']").click()
            all_clear(page)
            attach(page, "entry", *photos[site])
            sign_offline(page)
            expect(page.locator(".duty.settled", has_text="weekly")).to_contain_text(
                "Only on this phone"
            )
            mark(page).to_contain_text(f"{done} entr")
    assert [town.entries("inspection", site) for site in sites] == [[], [], []]

    # Each request has its own seeded fates, so their order does not matter. Each loses a reply.
    fates = {}

    def fate(method, path):
        plan = fates.setdefault((method, path), [LOSE_REPLY] if method != "GET" else [])
        if not plan:
            plan += chance.sample([None, None, None, None, LOSE_REQUEST, LOSE_REPLY], 6)
        return plan.pop(0)

    link.fate = fate
    with phone_with_storage(browser, tmp_path / "profile", link.url) as page:
        page.goto("/phone")
        mark(page).to_contain_text("Only on this phone")
        pending = "() => (dispatchEvent(new Event('online')), unsent.innerText)"
        eventually(lambda: "Nothing is waiting" in page.evaluate(pending), 120)
    assert len(link.sent("POST")) >= 6
    assert len(link.sent("PUT")) >= 12
    for site in sites:
        (inspection,) = town.entries("inspection", site)
        assert inspection["photos"] == [digest(photo) for photo in photos[site]]
        assert [original(town, photo, site) for photo in photos[site]] == photos[site]
        assert len(town.entries("work", site)) == 1


def test_every_form_opens_offline_and_a_defect_found_offline_is_repaired_offline(town, phone, link):
    started(town)
    town.add("stop_work")
    page = phone(url=link.url)
    ready_for_no_signal(page)
    link.cut()
    page.goto(f"/sites/{town.site}")
    expect(page.get_by_text("As of ")).to_be_visible()
    expect(page.locator("#order")).to_be_visible()
    expect(page.get_by_role("link", name="Record a repair")).to_have_count(0)
    listed = page.locator("#menu [data-form]").evaluate_all(
        "(items) => items.map((item) => [item.dataset.kind, item.firstChild.href])"
    )
    forms = [form for kind, form in listed if KINDS[kind].recorded_by not in MAKERS]
    assert len(forms) == 36
    for form in forms:
        page.goto(form)
        expect(page.locator("#entry")).to_be_visible()
        expect(page.locator("#as-of")).to_contain_text("as of")
        expect(page.locator("#order")).to_be_visible()

    queue_defect(page, town, "Fence down")
    tap(page, "Record a repair")
    expect(page.get_by_label("Fence down")).to_be_checked()
    sign_offline(page)
    link.mend()
    send_now(page)
    all_sent(page)
    assert [duty["status"] for duty in town.duties("repair")] == ["met"]


def test_a_city_inspector_records_a_visit_offline_and_it_meets_no_clock(town, phone, link):
    started(town)
    town.add("control_installed")
    page = phone("staff", link.url)
    ready_for_no_signal(page)
    link.cut()
    page.goto("/")
    tap(page, "Visit")
    fence = check_named(page, "South line")
    choose(fence, "Needs repair")
    expect(fence.get_by_label("Fixed on the spot")).to_be_hidden()
    fence.get_by_label("What is wrong").fill("Torn")
    choose(page, "No")
    sign_offline(page)
    link.mend()
    all_sent(page, 60)
    assert (len(town.entries("city_visit")[0]["checks"]), notes(town)) == (1, ["Torn"])
    assert [duty["status"] for duty in town.duties("weekly")] == ["open"]


def test_only_a_receipt_that_names_the_entry_clears_it(town, page, link):
    queue_defect(page, town, "Fence down")
    html, as_json = [("Content-Type", "text/html")], [("Content-Type", "application/json")]
    stranger = json.dumps({"entries": [{"id": "another", "hash": "0"}]}).encode()
    for answer, said in [
        ((500, html, b"Oops"), "server is down"),
        ((200, html, b"<h1>Join the Wi-Fi</h1>"), "Something other than the server"),
        ((502, html, b"Bad gateway"), "server is down"),
        ((302, [("Location", "/forgot")], b""), "Something other than the server"),
        ((503, html, b""), "server is down"),
        ((201, as_json, stranger), "Something other than the server"),
    ]:
        link.fate = lambda method, _, answer=answer: answer if method == "POST" else None
        send_now(page)
        mark(page).to_contain_text(said)
        mark(page).to_contain_text("1 entry")
    link.mend()
    send_now(page)
    all_sent(page)
    assert notes(town) == ["Fence down"]


def test_an_invalid_visit_stays_to_be_mended_or_saved_while_the_others_arrive(town, page, link):
    open_form(page, town, "gauge")
    page.get_by_label("Rain in the gauge").fill("0.5")
    page.get_by_label("Note").fill(too_long := "x" * 10_001)
    attach(page, "entry", jpeg())
    sign_offline(page)
    queue_defect(page, town, "Second")
    queue_defect(page, town, "Third")
    link.mend()
    send_now(page)
    mark(page).to_contain_text("1 entry, 1 photo. Refused")
    expect(page.locator("#queue")).to_contain_text("at most 10")
    assert notes(town) == ["Second", "Third"]
    with page.expect_download() as download:
        press(page, "Save to a file")
    saved = json.loads(download.value.path().read_text())
    assert (
        saved["entries"][0]["note"],
        b64decode(saved["photos"][digest(jpeg())].split(",")[1]),
    ) == (too_long, jpeg())
    tap(page, "Mend it")
    expect(page.get_by_role("alert")).to_contain_text("Note: Use at most 10")
    page.get_by_label("Note").fill("Shorter")
    page.locator("#save").click()
    all_sent(page)
    assert ([g["inches"] for g in town.entries("gauge")], original(town, jpeg())) == ([0.5], jpeg())


def test_a_known_id_with_other_content_stays_and_goes_as_a_correction(town, page, link):
    queue_defect(page, town, "The phone's words")
    with page.expect_download() as download:
        press(page, "Save to a file")
    (entry,) = json.loads(download.value.path().read_text())["entries"]
    town.post(entry | {"note": "Other words"})
    link.mend()
    send_now(page)
    press(page, "Send as a correction")
    all_sent(page)
    assert [(e["note"], e.get("corrects")) for e in town.entries()] == [
        ("Other words", None),
        ("The phone's words", entry["id"]),
    ]


def test_ten_large_photos_go_after_the_text_one_at_a_time_and_resume(town, page, link, tmp_path):
    chance = random.Random(7)
    photos = [jpeg() + chance.randbytes(8 * 2**20) for _ in range(10)]
    for number, photo in enumerate(photos):
        (tmp_path / f"{number}").mkdir()
        (tmp_path / f"{number}" / "image.jpg").write_bytes(photo)
    open_form(page, town, "work")
    page.get_by_label("Choose photo").set_input_files(
        [tmp_path / f"{n}" / "image.jpg" for n in range(10)]
    )
    sign_offline(page)  # At once: the photos are still being read.
    link.fate = lambda method, _: (
        LOSE_REQUEST if method == "PUT" and len(link.sent("PUT")) == 4 else None
    )
    send_now(page)
    expect(page.locator("#queue")).to_contain_text("Photos: 4 of 10 received")
    assert "Photos: 4 of 10 received" in town.page("/log", "staff").words
    link.cut()
    page.reload()
    link.mend()
    all_sent(page, 90)
    writes = [
        method for method, path in link.passed if method != "GET" and path.startswith("/api/")
    ]
    assert (writes, len(town.rows(Photo))) == (["POST"] + ["PUT"] * 10, 10)
    assert original(town, photos[-1]) == photos[-1]


def test_work_for_a_site_that_was_taken_away_or_closed_is_kept_with_the_reason(town, phone, link):
    closing = town.add_site(name="Oak Lane")
    page = phone(url=link.url)
    ready_for_no_signal(page)
    link.cut()
    path = f"/sites/{town.site}/crew"
    town.browser("staff").submit(f"{path}/{town.users['crew'].id}/remove", page=path)
    town.add("closed_out", at=(utc_now() - timedelta(hours=1)).isoformat(), site=closing)
    queue_defect(page, town, "Taken away")
    queue_defect(page, town, "Closed", site=closing)
    link.mend()
    page.goto("/phone")
    expect(page.locator("#queue .error")).to_contain_text(
        ["no such site among yours", "was closed out"]
    )
    assert notes(town) == notes(town, closing) == []
    town.browser("staff").submit(path, {"name": "Crew", "email": "crew@example.org"})
    press(page, "Send now")
    mark(page).to_contain_text("1 entry")
    assert notes(town) == ["Taken away"]


def test_no_signal_server_down_and_signed_out_differ_and_the_queue_outlives_a_session(
    town, page, link
):
    page.context.set_offline(True)
    queue_defect(page, town, "From Friday")
    mark(page).to_contain_text("This phone has no signal")
    page.context.set_offline(False)
    mark(page).to_contain_text("The server cannot be reached")
    page.context.clear_cookies(name="inspector")
    link.mend()
    send_now(page)
    mark(page).to_contain_text("You are signed out")
    queue_defect(page, town, "While signed out")
    tap(page, "Sign in")
    sign_in(page)
    all_sent(page)
    assert notes(town) == ["From Friday", "While signed out"]


def test_one_persons_work_is_never_shown_or_credited_to_the_next(town, page, link):
    queue_defect(page, town, "The first person's")
    open_form(page, town, "work")
    page.get_by_label("Note").fill("A private draft")
    mark(page).to_contain_text("1 draft")
    link.fate = lambda method, path: LOSE_REQUEST if method == "POST" and "/api/" in path else None
    page.goto("/account")
    press(page, "Sign out")
    expect(page.get_by_role("alert")).to_contain_text("only on this phone")
    press(page, "Sign out anyway")
    page.wait_for_url("**/sign-in")
    link.mend()
    sign_in(page, "staff")
    open_form(page, town, "work")
    expect(page.get_by_label("Note")).to_have_value("")
    all_sent(page)
    page.goto("/account")
    press(page, "Sign out")
    page.wait_for_url("**/sign-in")
    assert town.entries() == []
    sign_in(page)
    mark(page).to_have_text("Only on this phone: 1 draft.")
    assert [entry["author"] for entry in town.entries()] == ["Crew Sample"]


def test_a_kept_page_knows_of_a_new_sign_in_without_asking_the_server(town, page, link):
    page.context.clear_cookies(name="inspector")
    link.fate = lambda _, path: LOSE_REQUEST if "/api/" in path else None
    page.goto(f"/sign-in?next=/record/work%3Fsite={town.site}")
    sign_in(page, "rival")
    expect(page.get_by_role("alert")).to_contain_text("could not be opened")
    expect(page.locator("body")).not_to_contain_text("Prairie View")


@pytest.mark.parametrize(("shift", "said"), [(-3, "behind"), (1, "ahead"), (-20_000, "behind")])
def test_a_clock_that_goes_wrong_offline_is_kept_and_flagged(town, page, link, shift, said):
    page.clock.set_system_time(utc_now() + timedelta(days=shift))
    open_form(page, town, "defect")
    expect(page.locator("#clock")).to_be_visible(visible=shift < 0)
    queue_defect(page, town, "Fence down")
    link.mend()
    send_now(page)
    all_sent(page)
    opened = datetime.fromisoformat(town.duties("repair")[0]["opened"])
    assert abs(opened - utc_now()) < timedelta(minutes=5)
    words = town.page("/log/1").words
    assert all(
        part in words for part in (f"clock was {said}", "Stated time", "Phone's clock", "Received")
    )


@pytest.mark.parametrize("moment", ["load", "online", "visible", "timer", "button"])
def test_the_queue_is_sent_without_background_sync(town, page, link, moment):
    if moment != "timer":
        page.add_init_script("window.setTimeout = window.setInterval = () => 0")
    queue_defect(page, town, "Fence down")
    mark(page).to_contain_text("cannot be reached")
    link.mend()
    {
        "load": page.reload,
        "online": lambda: page.evaluate("dispatchEvent(new Event('online'))"),
        "visible": lambda: page.evaluate("document.dispatchEvent(new Event('visibilitychange'))"),
        "timer": lambda: None,
        "button": lambda: press(page, "Send now"),
    }[moment]()
    eventually(lambda: page.title() and notes(town))


def test_a_signal_that_flickers_does_not_pile_up_refreshes(town, page, link):
    page.goto("/phone")
    expect(page.locator("#trouble")).to_contain_text("cannot be reached")
    town.add_site(name="Oak Lane")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    link.mend()
    page.evaluate("for (let n = 0; n < 30; n++) dispatchEvent(new Event('online'))")
    expect(page.get_by_role("heading", name="Oak Lane")).to_be_visible()
    assert sum(url.endswith("/bundle") for url in asked) == 1


def test_an_upgrade_keeps_the_queue_the_drafts_and_the_sites(town, page, link, monkeypatch):
    queue_defect(page, town, "Before the upgrade", jpeg())
    open_form(page, town, "work")
    page.get_by_label("Note").fill("Half written")
    mark(page).to_contain_text("1 draft")
    monkeypatch.setattr(assets, "version", lambda: "next")
    with Town().served() as link.target:
        link.fate = lambda _, path: LOSE_REQUEST if "/api/" in path else None
        page.goto("/rules")
        eventually(lambda: page.evaluate("caches.keys()") == ["inspector-next-en"])
        link.cut()
        open_form(page, town, "work")
        expect(page.locator("script[src*='/next/']")).to_have_count(1)
        expect(page.get_by_label("Note")).to_have_value("Half written")
        link.mend()
        page.reload()
        mark(page).to_have_text("Only on this phone: 1 draft.")
    assert (notes(town), original(town, jpeg())) == (["Before the upgrade"], jpeg())


# Rewrites the phone's database as release 0.1.0 kept it: version 1, without the later fields.
AS_FIRST_RELEASED = """async () => {
    const done = (asked) => new Promise((give) => (asked.onsuccess = () => give(asked.result)));
    const current = await done(indexedDB.open("inspector")), records = {};
    for (const name of current.objectStoreNames) {
        const store = current.transaction(name).objectStore(name);
        records[name] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
    }
    current.close();
    await done(indexedDB.deleteDatabase("inspector"));
    const later = ["void", "start_violations", "rejection", "stayed", "follow_up_after",
        "version", "gaugeVersion", "gauge", "based_on"];
    const strip = (key, value) => {
        if (later.includes(key) || (key === "opened" && value?.fields)) return undefined;
        if (key === "gauge_start") return { typed: "" };
        return key === "gauge_inches" ? "" : value;
    };
    const opening = indexedDB.open("inspector", 1);
    opening.onupgradeneeded = () => Object.entries(records).forEach(([name, [keys, values]]) => {
        const store = opening.result.createObjectStore(name);
        const old = (one) => (name === "files" ? one : JSON.parse(JSON.stringify(one, strip)));
        keys.forEach((key, index) => store.put(old(values[index]), key));
    });
    (await done(opening)).close();
}"""
DATABASE_VERSION = "indexedDB.databases().then(([{ version }]) => version)"


def test_a_phone_from_the_first_release_upgrades_with_nothing_lost(town, phone, link, monkeypatch):
    town.add("control_installed", name="North fence")
    page = phone(url=link.url)
    ready_for_no_signal(page)
    open_form(page, town, "inspection")
    all_clear(page)
    page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    page.locator("[data-field=gauge_inches] input").fill("0.3")
    save(page)
    correction = f"&corrects={town.entries('inspection')[0]['id']}"
    open_form(page, town, "inspection", correction)
    page.get_by_label("Phase of construction").fill("Paving")
    mark(page).to_contain_text("1 draft")
    link.cut()
    queue_defect(page, town, "Before the upgrade", jpeg())
    open_form(page, town, "inspection")
    all_clear(page)
    mark(page).to_contain_text("2 drafts")
    draft_stored(page)
    page.goto(f"/static/{assets.version()}/icon.svg")  # It runs no script, and is cached.
    page.evaluate(AS_FIRST_RELEASED)

    monkeypatch.setattr(assets, "version", lambda: "next")
    with Town().served() as link.target:
        # The signal fails before the new forms arrive, so the old ones must still find their data.
        link.fate = lambda _, path: LOSE_REQUEST if "/api/" in path or "/record/" in path else None
        page.goto("/rules")
        mark(page).to_contain_text("1 entry, 1 photo, 2 drafts")
        assert page.evaluate(DATABASE_VERSION) == 1
        link.fate = lambda _, path: LOSE_REQUEST if "/api/" in path else None
        update = "navigator.serviceWorker.ready.then((w) => w.update()).then(() => caches.keys())"
        eventually(lambda: page.evaluate(update) == ["inspector-next-en"])
        link.cut()
        open_form(page, town, "inspection")
        assert page.evaluate(DATABASE_VERSION) == 2
        expect(page.get_by_label("Phase of construction")).to_have_value("Rough grading")
        expect(check_named(page, "North fence").get_by_label("OK", exact=True)).to_be_checked()
        sign_offline(page)
        link.mend()
        send_now(page)
        mark(page).to_have_text("Only on this phone: 1 draft.")
        open_form(page, town, "inspection", correction)
        expect(page.locator("[data-field=gauge_inches] input")).to_have_value("0.3")
        save(page)
    assert (notes(town), original(town, jpeg())) == (["Before the upgrade"], jpeg())
    phases = [entry["phase"] for entry in town.entries("inspection")]
    assert phases == ["Rough grading", "Rough grading", "Paving"]
    assert town.entries("void") == []


def test_a_tab_left_open_neither_shows_nor_signs_for_someone_who_has_gone(town, page, link):
    queue_defect(page, town, "The first person's")
    form, door = page.context.new_page(), page.context.new_page()
    open_form(form, town, "work")
    page.context.clear_cookies(name="inspector")
    link.fate = lambda method, path: LOSE_REQUEST if method == "POST" and "/api/" in path else None
    door.goto("/sign-in")
    sign_in(door, "rival")
    expect(page.locator("#queue li")).to_have_count(0)
    expect(form.get_by_role("alert")).to_contain_text("no such site among yours")


def test_mending_keeps_the_checks_and_the_position_that_were_signed(town, phone, link):
    here = {"latitude": 42.83, "longitude": -88.73}
    page = phone(url=link.url, permissions=["geolocation"], geolocation=here)
    open_form(page, town, "inspection")
    all_clear(page)
    page.get_by_label("Phase of construction").fill("x" * 201)
    expect(page.locator("#position")).to_contain_text("position goes with the entry")
    page.locator("#save").click()
    mark(page).to_contain_text("Refused")
    town.add("control_installed")
    page.context.set_geolocation({"latitude": 43.07, "longitude": -89.4})
    page.goto("/phone")
    tap(page, "Mend it")
    page.get_by_label("Phase of construction").fill("Paving")
    page.locator("#save").click()
    all_sent(page)
    (inspection,) = town.entries("inspection")
    assert (len(inspection["checks"]), inspection["position"]["latitude"]) == (12, 42.83)


@pytest.mark.parametrize("status", [413, 500])
def test_one_photo_that_cannot_get_through_blocks_no_other(town, page, link, status):
    stuck, other = jpeg("red"), jpeg("blue")
    queue_defect(page, town, "First", stuck)
    queue_defect(page, town, "Second", other)
    link.fate = lambda _, path: (status, [], b"<h1>No</h1>") if digest(stuck) in path else None
    send_now(page)
    mark(page).to_contain_text("Only on this phone: 1 photo.")
    assert original(town, other) == other
