"""The addresses of pages that mail links to. They stay valid for as long as mail is kept."""

from urllib.parse import quote_plus, urlencode

from inspector.models.actor import Actor
from inspector.models.entries import KINDS
from inspector.models.tables import Site
from inspector.rules.duty import Duty
from inspector.rules.site.priority_reasons import Reason


def site_path(site_id: str) -> str:
    return f"/sites/{site_id}"


def form_path(kind: str, site_id: str, **fields: str) -> str:
    return f"/record/{kind}?{urlencode({'site': site_id, **fields})}"


def duty_path(site_id: str, key: str) -> str:
    return f"{site_path(site_id)}/duty?key={quote_plus(key)}"


def entry_path(site_id: str, entry_id: str) -> str:
    return f"{site_path(site_id)}/log/find?id={quote_plus(entry_id)}"


def draft_path(site_id: str, draft_id: str) -> str:
    return f"{site_path(site_id)}/orders/{draft_id}"


def application_path(application_id: str) -> str:
    return f"/applications/{application_id}"


def reason_path(site_id: str, reason: Reason) -> str:
    if reason.duty:
        return duty_path(site_id, reason.duty)
    if reason.entry:
        return entry_path(site_id, reason.entry)
    return draft_path(site_id, reason.draft) if reason.draft else f"{site_path(site_id)}/city"


def closing_kinds(site: Site, duty: Duty, actor: Actor) -> list[str]:
    """List the entry kinds that the actor can close a duty with. A stopped site gets no `work`."""
    allowed = (kind for kind in duty.closes_with if actor.may_record(kind))
    return [kind for kind in allowed if not (site.stopped and kind == "work")]


def closing_path(kind: str, site_id: str, duty: Duty) -> str:
    fields = {name: v for name, v in duty.form_fields.items() if name in KINDS[kind].model_fields}
    return form_path(kind, site_id, **fields)


def settling_path(site: Site, duty: Duty, actor: Actor) -> str:
    """Return the form that closes a duty, or the duty's page if the actor cannot close it."""
    # A reported fix is judged on the duty's page, where its photo is.
    kinds = [] if duty.reported else closing_kinds(site, duty, actor)
    return closing_path(kinds[0], site.id, duty) if kinds else duty_path(site.id, duty.key)
