"""The routes of pages that mail links to, and their URLs.

Blueprints register these routes, and jobs build URLs from them without Flask. Old mail still
links to them, so they must not change.
"""

import re
from urllib.parse import quote_plus, urlencode

from inspector.models.actor import Actor
from inspector.models.entries import KINDS
from inspector.models.tables import Site
from inspector.rules.duty import Duty
from inspector.rules.site.priority_reasons import Reason

SITE = "/sites/<site_id>"
API_PREFIX, PREVIEW = "/api/v1", f"{SITE}/photos/<sha256>/preview"
FORM = "/record/<kind>"
APPLICATIONS, APPLICATION = "/applications", "/<application_id>"
# Under SITE.
CITY, DRAFT, DUTY = "/city", "/orders/<draft_id>", "/duty"
LOG, FIND_ENTRY = "/log", "/find"
REPAIRS, REPAIR_LINK = "/repairs", "/fix/<secret>"
OWNER_LINK = "/owner/<secret>"
BINDER = "/binder"
STOP_SUMMARY = "/weekly-summary/<secret>"
RESIDENT_REPORTS = "/residents"
RAIN_REMINDERS, PAPER_CONTACT = "/rain-reminders", "/rain-reminders/<secret>"
# One-time links.
ACCEPT, PASSWORD, SETUP = "/accept/<secret>", "/password/<secret>", "/setup/<secret>"
REGISTER, CONFIRM = "/register", "/<secret>"


def fill(route: str, **values: str) -> str:
    """Replace each `<name>` in a route with its value."""
    return re.sub(r"<(\w+)>", lambda match: values[match[1]], route)


def site_path(site_id: str) -> str:
    return SITE.replace("<site_id>", site_id)


def form_path(kind: str, site_id: str, **fields: str) -> str:
    return f"{FORM.replace('<kind>', kind)}?{urlencode({'site': site_id, **fields})}"


def duty_path(site_id: str, key: str) -> str:
    return f"{site_path(site_id)}{DUTY}?key={quote_plus(key)}"


def thumbnail_path(site_id: str, digest: str) -> str:
    return f"{API_PREFIX}{fill(PREVIEW, site_id=site_id, sha256=digest)}?size=thumbnail"


def repairs_path(site_id: str) -> str:
    return f"{REPAIRS}?site={site_id}"


def entry_path(site_id: str, entry_id: str) -> str:
    return f"{site_path(site_id)}{LOG}{FIND_ENTRY}?id={quote_plus(entry_id)}"


def draft_path(site_id: str, draft_id: str) -> str:
    return fill(SITE + DRAFT, site_id=site_id, draft_id=draft_id)


def application_path(application_id: str) -> str:
    return fill(APPLICATIONS + APPLICATION, application_id=application_id)


def reason_path(site_id: str, reason: Reason) -> str:
    if reason.duty:
        return duty_path(site_id, reason.duty)
    if reason.entry:
        return entry_path(site_id, reason.entry)
    return draft_path(site_id, reason.draft) if reason.draft else site_path(site_id) + CITY


def closing_kinds(site: Site, duty: Duty, actor: Actor) -> list[str]:
    """List the entry kinds that the actor can close a duty with. A stopped site gets no `work`."""
    allowed = (kind for kind in duty.closes_with if actor.may_record(kind))
    return [kind for kind in allowed if not (site.stopped and kind == "work")]


def closing_path(kind: str, site_id: str, duty: Duty) -> str:
    fields = {name: v for name, v in duty.form_fields.items() if name in KINDS[kind].model_fields}
    return form_path(kind, site_id, **fields)


def action_path(site: Site, duty: Duty, actor: Actor) -> str:
    """Return the form that closes a duty, or the duty's page if the actor cannot close it."""
    if duty.reported_by and actor.may_record("repair"):
        return repairs_path(site.id)
    # A reported fix is judged on the duty's page, where its photo is.
    kinds = [] if duty.reported else closing_kinds(site, duty, actor)
    return closing_path(kinds[0], site.id, duty) if kinds else duty_path(site.id, duty.key)
