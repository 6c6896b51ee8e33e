"""The form of each entry kind. The same labels describe entries in the log and on paper."""

from inspector.forms import enforcement, permits, site, stormwater
from inspector.forms.spec import FieldForm
from inspector.models.actor import Actor
from inspector.models.entries import KINDS, Request

FORMS = {
    form.kind: form for part in (site, permits, enforcement, stormwater) for form in part.FORMS
}
# One page for each form, and one more that adds many controls at once.
SHELLS = FORMS | {"controls": site.CATALOGUE}
# A tap from the home page, for each site.
QUICK = {"inspection": "Inspect", "gauge": "Gauge", "street_swept": "Swept"}
CITY_FIRST = (enforcement.VISITS, enforcement.LADDER, enforcement.AFTER, permits.PERMITS)


def offered(kind: str, actor: Actor) -> bool:
    """Staff draft orders that they may not sign. With no city, there is nobody to ask."""
    if kind == "stop_work" and actor.staff:
        return True
    return actor.may_record(kind) and (actor.has_city or not issubclass(KINDS[kind], Request))


def menu(actor: Actor | None = None) -> dict[str, dict[str, FieldForm]]:
    """The forms that someone can start, by group and page name. With nobody, those kept offline."""
    groups: dict[str, dict[str, FieldForm]] = {g: {} for g in CITY_FIRST if actor and actor.staff}
    for name, form in SHELLS.items():
        if form.group and (offered(form.kind, actor) if actor else form.offline):
            groups.setdefault(form.group, {})[name] = form
    return {group: forms for group, forms in groups.items() if forms}
