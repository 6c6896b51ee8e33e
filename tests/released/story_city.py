"""The city's part of the story: its rules, parcels, facilities, paper logs and the public."""

import io
from urllib.parse import urlsplit

from inspector.models.tables import PaperContact, ResidentReport, SheetLink
from inspector.paper_sheets.links import secret_of
from tests.support.commands import succeed
from tests.support.logs import iso
from tests.support.parcels import geojson, parcel, square
from tests.support.rulebooks import BOOK, add
from tests.support.tables import bring_in
from tests.support.town import jpeg, pdf

# A week of hourly readings in every log would make the folder large.
NO_RADAR = {"latitude": None, "longitude": None}


def upload(data, name):
    return io.BytesIO(data), name


def saved(reply):
    assert reply.status_code == 302, reply.words
    return reply.location


def tell_city(town, scratch):
    """Return the links that were given out, by name."""
    admin, staff = town.browser("admin"), town.browser("staff")
    _own_rules(town, admin, scratch)
    _parcels(scratch)
    _resident(town, admin, staff)
    layer = staff.submit("/account/layers", {"layer": "sites"}).page.code.text
    links = {"layer": urlsplit(layer).path, **_facilities(town, staff), **_paper_log(town, staff)}
    _records_request(staff)
    return links


def _own_rules(town, admin, scratch):
    add(scratch, BOOK)
    site = town.add_site(name="Sampleton Yard", rulebooks=["sampleton"], **NO_RADAR)
    town.add("work_started", "06-01 07:00", site=site)
    saved(admin.amend("/admin/settings/rules/sampleton.look", days="5", since="2026-06-04"))


def _parcels(scratch):
    land = parcel("SAMPLE-1", "1 Sample Street", "Owner Sample", [square(-88.7328, 42.8331)])
    (path := scratch / "sample-county.geojson").write_bytes(geojson([land]))
    succeed("parcels", "load", path)


def _resident(town, admin, staff):
    saved(admin.submit("/admin/settings/residents", {"on": "yes"}, page="/account"))
    photo = upload(jpeg("gray"), "mud.jpg")
    saved(town.stranger().fill("/tell-us", words="Mud again", place="Sample Street", photo=photo))
    saved(staff.submit(f"/residents/{town.rows(ResidentReport)[0].id}", {"site": town.site}))


def _facilities(town, staff):
    owner = {"owner_name": "Sample HOA", "owner_email": "hoa@example.org", "owner_language": "es"}
    owner["owner_address"] = "2 Sample Street"
    page = saved(staff.fill("/facilities/new", name="North Pond", kind="wet_pond", **owner))
    pond = page.rpartition("/")[2]
    saved(staff.fill(f"{page}/document", file=upload(pdf(1), "agreement.pdf")))
    town.add("defect", by="staff", site=pond, practice="inlets", fix_by="2026-07-01")
    saved(staff.fill("/facilities/letters", facility=[pond]))
    link = urlsplit(staff.get(page).page.select_one("#owner-link a")["href"]).path
    sent = {"finding": "", "made_by": "Pat Sample", "file": upload(pdf(2), "certified.pdf")}
    saved(town.stranger().submit(link, sent))
    (certified,) = town.entries("owner_certification", pond)
    saved(staff.fill(f"{page}/certification?id={certified['id']}", outcome="accepted"))

    bring_in(staff, "/facilities/import", "Name,Type,Owner\nMill Pond,Wet pond,Sample HOA")
    slip = saved(staff.fill("/facilities/new", name="South Pond", kind="wet_pond"))
    saved(town.browser("designee").fill(f"{slip}/remove", reason="mistake"))
    return {"owner": link}


def _paper_log(town, staff):
    site = town.add_site("staff", name="Paper Lane", parcel="SAMPLE-2", **NO_RADAR)
    town.add("permit_issued", "05-28 09:00", site=site)
    town.add("work_started", "06-01 07:00", by="staff", site=site)
    town.add("log_kept", site=site, medium="paper", since="2026-06-01")
    town.add("gauge", "06-03 08:00", by="staff", site=site, inches=0.8, start=iso("06-03 05:00"))
    saved(staff.fill(f"/sites/{site}/rain-reminders", email="foreman@example.org", language="es"))
    saved(staff.submit(f"/sites/{site}/checklist"))
    sheet = f"/sheet/{secret_of(town.rows(SheetLink)[0], town.runtime.secret_key)}"
    saved(town.stranger().fill(sheet, name="Foreman Sample", photo=upload(jpeg("white"), "a.jpg")))
    return {"sheet": sheet, "reminders": f"/rain-reminders/{town.rows(PaperContact)[0].secret}"}


def _records_request(staff):
    page = saved(
        staff.fill("/report/requests/new", requester="Reporter Sample", parcels="SAMPLE-2")
    )
    saved(staff.fill(f"{page}/redact", words="Foreman Sample", why="A sample reason"))
    saved(staff.fill(page))
