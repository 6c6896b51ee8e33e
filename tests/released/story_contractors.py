"""The contractors' part of the story: a company, EPA's permit, lots, a repair link, a phone."""

from urllib.parse import urlsplit

from tests.released.story_city import NO_RADAR, saved, upload
from tests.support.logs import iso
from tests.support.mail import link_in
from tests.support.repair_links import Holder
from tests.support.rulebooks import FEDERAL
from tests.support.town import PASSWORD, jpeg, pdf

DOCUMENTS = {
    "permit_coverage": {"number": "SAMPLE-1"},
    "prevention_plan": {},
    "plan_amendment": {"dated": "2026-06-02", "changes": "A basin", "authorized_by": "Boss Sample"},
    "qualification": {"holder": "Boss Sample", "title": "EPA's course"},
    "other_document": {"title": "Spill plan"},
}
SIGNED = {"inspector_title": "Foreman", "certification": "I certify it."}


def tell_contractors(town, services):
    """Return the links that were given out, by name."""
    _applicant_registers(town, services.smtp)
    town.add_user("boss", role="contractor")
    town.add_user("ana", role="contractor")
    federal = _under_epa(town)
    _company(town, federal)
    _spanish_phone(town, services)
    return {"repair": _repair_by_link(town, _subdivision(town))}


def _applicant_registers(town, smtp):
    admin, visitor = town.browser("admin"), town.stranger()
    saved(admin.submit("/admin/settings/registration", {"open": "yes"}, page="/account"))
    visitor.fill("/register", email="eden@example.org")
    town.tick()
    link = link_in(smtp.to("eden@example.org")[0])
    saved(visitor.fill(link, name="Eden Sample", password=PASSWORD))


def _under_epa(town):
    site = town.add_site("boss", name="Mesa Lot", **FEDERAL)
    boss = {"by": "boss", "site": site}
    town.add("work_started", "06-01 07:00", **boss)
    town.add("gauge", "06-02 09:00", start=iso("06-02 06:00"), inches=0.3, **boss)
    look = town.add("inspection", "06-02 12:00", qualification="EPA's course", **SIGNED, **boss)
    town.add("defect", "06-02 12:00", significant=True, visit=look, **boss)
    binder = town.browser("boss")
    for kind, typed in DOCUMENTS.items():
        saved(binder.fill(f"/sites/{site}/binder/{kind}", file=upload(pdf(1), "a.pdf"), **typed))
    return site


def _company(town, kept):
    boss, sold = town.browser("boss"), town.add_site("boss", name="Sold Acre", **NO_RADAR)
    saved(boss.fill("/account/company", company_name="Sample Homes"))
    saved(boss.submit("/company/people", {"people": "Ana Sample, ana@example.org"}))
    saved(town.browser("ana").submit("/account/company/answer", {"accept": 1}, page="/account"))
    saved(boss.submit("/company/assign/add", {"sites": [kept, sold]}))
    ticked = {"sites": [kept, sold], "inspector": town.users["ana"].id}
    saved(boss.submit("/company/assign", ticked | {"client": "Sample Land"}))
    form = boss.get(client := "/company/clients/1").page.select_one("main form")
    shown = {tag["name"]: tag["value"] for tag in form.select("input:not([type=checkbox])")}
    saved(boss.post(client, data=shown | {"emails": "land@example.org", "summary_on": "y"}))
    town.add("permit_issued", site=sold)
    buyer = {"permittee_name": "Rival Sample", "permittee_email": "rival@example.org"}
    saved(town.browser("designee").fill(f"/sites/{sold}/transfer", **buyer))


def _spanish_phone(town, services):
    phone = town.browser("ana")
    spanish = phone.get("/account").page.find("button", string="Español")["formaction"]
    saved(phone.submit(spanish, page="/account"))
    key = phone.get("/account/mail").page.select_one("#push")["data-key"]
    saved(phone.submit("/account/push", services.push.subscribe(key)))
    saved(phone.submit("/account/texts", {"number": "(262) 555-0117"}))
    town.tick()
    ((_, text),) = services.texts.take()
    saved(phone.submit("/account/texts/confirm", {"code": text[:6]}))


def _subdivision(town):
    site = town.add_site(name="Birch Court", rulebooks=["wisconsin"], **NO_RADAR)
    crew = town.browser()
    town.start_work(site=site)
    saved(crew.fill(f"/sites/{site}/lots/add", lots="1-3", state="active"))
    sale = {"lots": ["2"], "buyer": "Rival Sample", "buyer_email": "rival@example.org"}
    saved(crew.fill(f"/sites/{site}/lots/sell", **sale))
    return site


def _repair_by_link(town, site):
    crew, defect = town.browser(), town.add("defect", site=site, lot="1", note="Fence down")
    page = saved(crew.fill("/repairs", repair=[f"{site}:{defect}"]))
    link = urlsplit(crew.get(page).page.select_one("code.secret").text).path
    Holder(town, link).fix(jpeg("green"))
    answer = {"report": town.entries("repair_reported", site)[0]["id"], "why": "Not trenched in"}
    saved(crew.submit(f"/sites/{site}/repairs/reject", answer, page="/account"))
    return link
