"""A few days in a small town, with something in each table and an entry of every kind."""

import io

from inspector.logbook.display.document_fields import TITLES as DOCUMENTS
from tests.released.services import ADDRESS
from tests.released.story_city import tell_city
from tests.released.story_contractors import tell_contractors
from tests.support.commands import succeed
from tests.support.examples import EXAMPLES
from tests.support.logs import at, entry, iso, reading
from tests.support.permits import Applicant
from tests.support.town import Town, digest, jpeg, pdf
from tests.support.two_step import Enrolled

GAUGE_FILE = b"Time,Rain (in)\n2026-06-01 08:00,0\n2026-06-01 09:00,0.05\n2026-06-01 10:00,0.1\n"
# These come with their files, through their own pages.
UPLOADED = ("plan", "rain_file", "pin", "paper_sheet", *DOCUMENTS)


def tell(town, services, scratch):
    """Returns the secrets that someone would still hold."""
    _settings(town)
    _at_work(town, services.feed)
    _every_kind(town, town.add_site(name="Oak Lane"))
    for kind, fields in (
        ("record_closed", {"reason": "exempt"}),
        ("record_linked", {"site_id": town.site, "site_name": "Prairie View"}),
    ):
        town.add(kind, site=town.add_site(by="staff", name=f"Sample {kind[7:]} record"), **fields)
    Applicant(town, "erosion").all_the_way()
    _at_the_desk(town)
    named = tell_contractors(town, services) | tell_city(town, scratch)
    _wrong_clock(town)
    secrets = _secrets(town)
    _next_monday(town, services)
    return secrets | {"named_links": named}


def _settings(town):
    seal = (io.BytesIO(jpeg("navy")), "seal.jpg")
    town.browser("admin").fill("/admin/settings/letterhead", name="City of Sample", file=seal)


def _at_work(town, feed):
    crew, site = town.browser(), f"/sites/{town.site}"
    town.start_work()
    fence = town.add("control_installed", "06-01 08:00")
    crew.submit(f"{site}/plan", {"file": (io.BytesIO(pdf(1)), "plan.pdf")})
    town.add("pin", ref=fence, sheet=town.entries("plan")[0]["sheets"][0], x=0.25, y=0.5)
    preview = crew.submit(f"{site}/rain/files", {"file": (io.BytesIO(GAUGE_FILE), "trailer.csv")})
    crew.submit(preview.location, page="/account")
    feed.rain(at("06-02 09:00"), 0.62)
    feed.expect(at("06-03 12:00"), 8, 12)
    town.tick("06-02 12:00")
    town.tick("06-03 12:00")
    town.put_photo(jpeg())
    checks = [{"ref": fence, "result": "needs_repair"}]
    photo = {"photos": [digest(jpeg())], "captions": {digest(jpeg()): "Peña's fence"}}
    late = town.add("inspection", checks=checks, earth_worked=True, **photo)
    town.add("inspection", "06-03 08:00", corrects=late, checks=checks, earth_worked=True, **photo)
    town.add("void", ref=town.add("stockpile"))
    logged = reading("06-03 10:00", "06-03 11:00", 0.02)
    del logged["source"]
    town.api().post(f"/api/v1/sites/{town.site}/readings", json={"readings": [logged]})


def _every_kind(town, site):
    for kind, (allowed, fields) in EXAMPLES.items():
        if kind == "as_built_certified":
            town.add("permit_issued", permit="stormwater", site=site)
        if kind == "fix_rejected":
            town.add("defect", id="defect-staff", by="staff", site=site)
        if kind == "fix_accepted":
            fields = {"ref": "defect-staff"}
        if kind not in UPLOADED:
            reply = town.post(entry(kind, **fields, id=kind), by=min(allowed), site=site)
            assert reply.status_code == 201, reply.json


def _at_the_desk(town):
    staff, site = town.browser("staff"), f"/sites/{town.site}"
    staff.fill(f"{site}/complaint", words="Mud in the street", complainant="Neighbor Sample")
    staff.fill(f"{site}/orders/new", note="Mud", grounds="conditions_not_met", lifts="A new fence")
    staff.fill("/gauge", inches="0.4", start=iso("06-02 07:00")[:16])
    town.add("stop_work")


def _wrong_clock(town):
    town.go("06-05 12:00")
    town.add("street_swept")
    town.tick("06-04 12:00")


def _next_monday(town, services):
    """The server restarts with MRMS, the client's summary goes, and the text provider fails."""
    town.tick("06-08 06:00")
    services.turn_on_mrms()
    restarted = Town(town.clock)
    restarted.tick()
    services.grids.rain(at("06-08 08:00"), {(42.8336, -88.7323): 20})
    services.texts.replies = [401]
    restarted.tick("06-08 10:00")
    assert town.page("/packet.zip").data


def _secrets(town):
    crew = town.browser()
    calendar = crew.submit("/account/calendar", page="/account").page.select_one(".secret").text
    shared = crew.submit(f"/sites/{town.site}/evidence", follow_redirects=True).page.code.text
    town.stranger().submit("/sign-in", {"email": "rival@example.org", "password": "mistyped"})
    key = Enrolled(town, "designee").key  # This ends the designee's earlier token.
    town.tokens["designee"] = succeed("token", "designee@example.org")
    return {
        "tokens": town.tokens,
        "cookie": crew.get_cookie("inspector").value,
        "device_cookie": crew.get_cookie("inspector_device").value,
        "links": [link.removeprefix(ADDRESS) for link in (calendar, shared)],
        "two_step_key": key,
    }
