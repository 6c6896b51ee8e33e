"""Four weeks of a town under release 0.1.0, all through its pages and its API."""

import io
import re
from types import SimpleNamespace
from urllib.parse import urlsplit

from tests.support.logs import entry
from tests.support.mail import text_of
from tests.support.permits import Applicant
from tests.support.town import CREW, OWNER, PASSWORD, PERMITTEE, digest, jpeg
from tests.support.two_step import Enrolled

FIRST_DAY, CREW_LEAVES = -28, -10
PEOPLE = {
    "crew": {"role": "contractor"},
    "rival": {"role": "contractor"},
    "staff": {"role": "city"},
    "designee": {"role": "city", "designee": "y"},
}
# Each site, with who opens it.
SITES = {
    **dict.fromkeys(("Kept well", "Slips", "Gauges", "Letters", "Sold"), "crew"),
    **dict.fromkeys(("No crew", "Crew left"), "staff"),
}


def live(town, feed, smtp, now):
    """Return what people still hold at the end."""
    held = SimpleNamespace(receipts=[])
    _set_up(town)
    for day in (-24, -15, -6):
        feed.rain(town.moment(day, 4), 0.7)
    events = {-27: _permits, -22: _slips, -20: _letters, -17: _gauge_files, -14: _transfers}
    events |= {CREW_LEAVES: _crew_leaves, -8: _complaint, -3: _orders}
    for day in range(FIRST_DAY + 1, 0):
        if day in events or day % 3 == 0:
            town.tick(town.moment(day, 8))
            events.get(day, lambda _: None)(town)
        if day % 3 == 0:
            held.receipts.append(_inspect(town, day))
    town.tick(town.moment(-1, 8))
    town.tick(now())
    _hand_out(town, smtp, held)
    return held


def _secret(reply):
    return reply.page.select_one(".secret").text.strip()


def _set_up(town):
    form = {"role": "city", "organization": "Sampleton", "name": "Admin Sample"}
    admin, link = town.stranger(), town.machines[0].says(r"/setup/\S+")
    admin.submit(link, form | {"email": "admin@example.org", "password": PASSWORD})
    for name, role in PEOPLE.items():
        person = {"name": f"{name.title()} Sample", "email": f"{name}@example.org", **role}
        link, own = _secret(admin.submit("/admin/people/new", person)), town.stranger()
        own.submit(urlsplit(link).path, {"password": PASSWORD})
        town.tokens[name] = _secret(own.submit("/account/tokens", {"label": "Office"}))
    browsers = {name: town.browser(name) for name in set(SITES.values())}
    for name, by in SITES.items():
        told = {"owner_email": OWNER, "permittee_email": PERMITTEE, "permittee_name": "First Co"}
        placed = {"position": "42.8336, -88.7323"} if name != "Gauges" else {}
        state = {"state_permit": "y"} if name == "Kept well" else {}
        opened = browsers[by].fill("/sites/new", name=name, **told, **placed, **state)
        town.sites[name] = re.search(r"/sites/(\w+)", opened.location)[1]
    town.site = town.sites["Kept well"]
    rival = {"name": "Rival", "email": "rival@example.org"}
    browsers["staff"].submit(f"/sites/{town.sites['Crew left']}/crew", rival)


def _permits(town):
    for name, site in town.sites.items():
        town.add("permit_issued", f"{town.moment(-34, 9):%F %R}", site=site)
        town.add("work_started", by=SITES[name], site=site)
        if SITES[name] == "crew":
            town.add("notice", f"{town.moment(-33, 9):%F %R}", about="start", site=site)
            town.add("control_installed", id="fence", site=site)
    town.add("inspection", by="rival", site=town.sites["Crew left"])
    Applicant(town, "erosion").submit()


def _inspect(town, day):
    town.put_photo(photo := jpeg((-day * 9, 90, 40)))
    checks = [{"ref": "fence", "result": "ok"}]
    made = entry("inspection", checks=checks, photos=[digest(photo)], earth_worked=True)
    return made, town.post(made).json


def _slips(town):
    """Visits that found a defect, and were then voided, corrected, redated or repaired."""
    site, hour_ago = town.sites["Slips"], f"{town.moment(-22, 7):%F %R}"
    failed = {"checks": [{"ref": "fence", "result": "needs_repair"}], "site": site}
    town.add("void", ref=town.add("inspection", id="voided", **failed), site=site)
    town.add("inspection", id="passed", **failed)
    town.add("inspection", corrects="passed", checks=[{"ref": "fence", "result": "ok"}], site=site)
    town.add("inspection", f"{town.moment(-26, 7):%F %R}", id="redated", **failed)
    town.add("inspection", hour_ago, corrects="redated", **failed)
    town.add("inspection", id="repaired", **failed)
    town.add("repair", ref=town.entries("defect", site)[-1]["id"], site=site)
    town.add("void", ref="repaired", site=site)
    town.add("void", ref=town.add("city_visit", id="visit", **failed), by="staff", site=site)


def _letters(town):
    letter = {"note": "Mud", "remedy": "Sweep", "site": town.sites["Letters"]}
    town.add("written_warning", fix_by=f"{town.moment(-16, 0):%F}", **letter)
    town.tick(town.moment(-20, 10))
    town.add("city_visit", site=letter["site"])
    town.tick(town.moment(-20, 12))
    town.add("violation_notice", fix_by=f"{town.moment(-12, 0):%F}", **letter)


def _gauge_files(town):
    """The second repeats the first one's storm."""
    crew, path = town.browser(), f"/sites/{town.sites['Gauges']}/rain/files"
    for name, days in (("first.csv", range(-26, -20)), ("second.csv", range(-25, -17))):
        rows = (f"{town.moment(day, 7):%F %R},{0.8 if day == -23 else 0}\n" for day in days)
        file = io.BytesIO(("Time,Rain (in)\n" + "".join(rows)).encode())
        preview = crew.submit(path, {"file": (file, name)})
        assert crew.submit(preview.location, page="/account").status_code == 302


def _transfers(town):
    designee, site = town.browser("designee"), town.sites["Sold"]
    to = {"permittee_name": "Rival Co", "permittee_email": "rival@example.org", "keep_crew": "y"}
    designee.fill(f"/sites/{site}/transfer", **to)
    town.add(
        "void", ref=town.entries("permit_transferred", site)[0]["id"], by="designee", site=site
    )


def _crew_leaves(town):
    staff, page = town.browser("staff"), f"/sites/{town.sites['Crew left']}/crew"
    staff.submit(staff.get(page).page.select_one("form[action$=remove]")["action"], page=page)


def _complaint(town):
    """It is typed in days late, after the visit that answered it."""
    site, day = town.sites["No crew"], town.moment(-11, 15)
    town.add("city_visit", f"{day:%F %R}", site=site)
    town.browser("staff").fill(f"/sites/{site}/complaint", words="Mud", received=f"{day:%F}")


def _orders(town):
    town.add("served", ref=town.add("stop_work"), recipient="Owner Sample", method="hand")


def _hand_out(town, smtp, held):
    held.crew, site = town.browser(), f"/sites/{town.site}"
    calendar = _secret(held.crew.submit("/account/calendar", page="/account"))
    shared = held.crew.submit(f"{site}/evidence", follow_redirects=True).page.code.text
    held.links = [urlsplit(link).path for link in (calendar, shared)]
    held.logger = _secret(held.crew.submit(f"{site}/rain/logger", {"label": "Trailer"}))
    held.packet = held.crew.get(f"{site}/packet.zip").data
    held.two_step = Enrolled(town, "admin")
    held.crew.submit(f"{site}/crew", {"name": "Noa", "email": "noa@example.org"})
    town.stranger().submit("/forgot", {"email": "rival@example.org"})
    town.tick()
    mailed = (re.search(r"/password/\S+", text_of(message)) for message in smtp.messages)
    held.password_links = [found[0] for found in mailed if found][-2:]
    assert len(held.password_links) == 2
    with smtp.down():
        due = town.moment(5, 0)
        town.add("written_warning", note="Queued", fix_by=f"{due:%F}", site=town.sites["Letters"])
        town.tick()
    held.queued_for = {CREW, OWNER, PERMITTEE}
